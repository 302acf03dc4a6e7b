-- SASL's commands, timers, flight loops, paths, configuration files, logging and interpolators.

---@type table, table<string, any>
local native, api = ...

-- Commands

api.SASL_COMMAND_BEGIN, api.SASL_COMMAND_CONTINUE, api.SASL_COMMAND_END = 0, 1, 2
api.findCommand = native.FindCommand
api.createCommand = function(name) return native.CreateCommand(name) end

local FIRINGS = { commandBegin = "CommandStart", commandEnd = "CommandStop", commandOnce = "CommandOnce" }
for name, native_name in pairs(FIRINGS) do
    api[name] = function(command)
        if command then native[native_name](command) end
    end
end

-- Unregistering a command's handlers drops the table that each of them looks for.
---@type table<string, table>
local registrations = {}

---@param command integer
---@param is_before integer|boolean
---@return string
local function registration_key(command, is_before)
    return command .. ((is_before == 1 or is_before == true) and " before" or " after")
end

-- A handler that returns 0 or nothing stops the chain.
---@param command integer?
---@param is_before integer|boolean
---@param handler fun(phase: integer): integer?
function api.registerCommandHandler(command, is_before, handler)
    if not command then return end
    local key = registration_key(command, is_before)
    local registration = registrations[key] or {}
    registrations[key] = registration
    native.AddHandler(command, key:find("before") ~= nil, function(phase)
        local goes_on = true
        if registrations[key] == registration then
            local _, ran_away = native.Guard(function() goes_on = (handler(phase) or 0) ~= 0 end)
            if ran_away then handler = function() return 1 end end
        end
        return goes_on
    end, type(handler) == "function" and handler or nil)
end

---@param command integer?
---@param is_before integer|boolean
function api.unregisterCommandHandler(command, is_before)
    if command then registrations[registration_key(command, is_before)] = nil end
end

-- Timers

---@type { before: number, started: number? }[]
local timers = {}

---@return integer
function api.createTimer()
    table.insert(timers, { before = 0 })
    return #timers
end

---@param id integer
---@return number
function api.getElapsedSeconds(id)
    local timer = timers[id] or { before = 0 }
    return timer.before + (timer.started and os.clock() - timer.started or 0)
end

api.createPerformanceTimer = api.createTimer
api.getElapsedMicroseconds = function(id) return api.getElapsedSeconds(id) * 1e6 end
api.startTimer = function(id) timers[id] = { before = 0, started = os.clock() } end
api.pauseTimer = function(id) timers[id] = { before = api.getElapsedSeconds(id) } end
api.resumeTimer = function(id) timers[id] = { before = api.getElapsedSeconds(id), started = os.clock() } end
api.resetTimer = function(id) timers[id] = { before = 0 } end
api.stopTimer, api.deleteTimer = api.resetTimer, api.resetTimer

-- Flight loops. An interval counts seconds if it is positive, and frames if it is negative.

api.SASL_UPDATE_BEFORE_FM, api.SASL_UPDATE_AFTER_FM = 0, 1

local loops, cycle = {}, 0

api.getCurrentCycle = function() return cycle end
api.unregisterFlightLoop = function(id) loops[id].interval = 0 end

---@param phase integer
---@param callback function
---@return integer
function api.registerFlightLoop(phase, callback)
    table.insert(loops, { phase = phase, callback = callback, interval = 0, time = os.clock(), cycle = cycle })
    return #loops
end

---@param id integer
---@param interval number?
---@param is_from_now boolean?
function api.scheduleFlightLoop(id, interval, is_from_now)
    local loop = loops[id]
    loop.interval = interval or -1
    if is_from_now then loop.time, loop.cycle = os.clock(), cycle end
end

---@param phase integer
---@param period number
function api.run_flight_loops(phase, period)
    cycle = cycle + (phase == api.SASL_UPDATE_BEFORE_FM and 1 or 0)
    for _, loop in ipairs(loops) do
        local waited = os.clock() - loop.time
        local is_due = loop.interval > 0 and waited + 1e-9 >= loop.interval
            or loop.interval < 0 and cycle - loop.cycle >= -loop.interval
        if is_due and loop.phase == phase then
            loop.time, loop.cycle, loop.interval = os.clock(), cycle, 0
            native.Guard(function() loop.interval = tonumber(loop.callback(waited, period, cycle) or 0) or 0 end)
        end
    end
end

-- Paths and files

api.panelDir, api.moduleDirectory = native.aircraft_folder, native.project_folder
api.getAircraftPath = function() return native.aircraft_folder end
api.getAircraft = function() return api.get(api.globalPropertys("sim/aircraft/view/acf_relative_path")) end
api.getProjectPath = function() return native.project_folder end
api.getMyPluginPath = function() return (native.project_folder:gsub("data/modules$", "64")) end
api.getXPlanePath = function() return "./" end
api.isFileExists = function(path) return native.IsFile(path or "") end
api.extractFileName = function(path) return (path:gsub("%.[^./]*$", "")) end

package.path = ("%s/3rd-modules/?.lua;%s/3rd-modules/?/init.lua"):format(native.project_folder, native.project_folder)

---@param path string
---@return { name: string, type: string }[]
function api.listFiles(path)
    local entries = {}
    for index, name in ipairs(native.ListFolder(path)) do
        entries[index] = { name = name, type = native.IsFile(path .. "/" .. name) and "file" or "directory" }
    end
    return entries
end

---@param text string
---@return table
local function parse_ini(text)
    local config = {}
    local section = config
    for line in text:gmatch("[^\r\n]+") do
        local heading, key, value = line:match("^%s*%[(.-)%]"), line:match("^%s*([^;#=][^=]-)%s*=%s*(.-)%s*$")
        if heading then
            section = {}
            config[heading] = section
        elseif key then
            section[key] = value == "true" or value ~= "false" and (tonumber(value) or value)
        end
    end
    return config
end

-- What was written is read back from here, whatever its format.
---@type table<string, table>
local written = {}

---@param value any
---@return any
local function copy(value)
    if type(value) ~= "table" then return value end
    local copied = {}
    for key, field in pairs(value) do copied[key] = copy(field) end
    return copied
end

---@param path string
---@param config table
---@return boolean
function api.writeConfig(path, _, config)
    written[path] = copy(config)
    return io.open(path, "w") ~= nil
end

---@param path string
---@param format string
---@return table?
function api.readConfig(path, format)
    local file, parse = io.open(path), ({ ini = parse_ini, json = native.ParseJson })[format:lower()]
    return copy(written[path]) or file and parse and parse(file:read("*a")) or nil
end

-- Logging

local log_level = 3
api.LOG_DEFAULT, api.LOG_TRACE, api.LOG_DEBUG, api.LOG_INFO, api.LOG_WARN, api.LOG_ERROR = 0, 1, 2, 3, 4, 5
api.getLogLevel = function() return log_level end
api.setLogLevel = function(level) log_level = level end
for _, name in ipairs({ "log", "logTrace", "logDebug", "logInfo", "logWarning", "logError" }) do
    api[name] = print
end

-- Mathematics

api.toboolean = function(value) return value ~= nil and value ~= false and value ~= 0 end
api.isInRect = function(box, x, y)
    return x >= box[1] and x <= box[1] + box[3] and y >= box[2] and y <= box[2] + box[4]
end
api.newStereographicProjection = function()
    local projection = api.harmless_table({})
    projection.LLtoXY = function() return 0, 0 end
    projection.XYtoLL = projection.LLtoXY
    return projection
end

-- Interpolates along one axis of a grid, between the results of the axes after it.
---@param grids number[][]
---@param values any
---@param point number[]
---@param extrapolates boolean
---@param axis integer
---@return number
local function interpolate(grids, values, point, extrapolates, axis)
    local grid = grids[axis]
    if not grid then return values end
    local last = math.min(2, #grid)
    while last < #grid and grid[last] <= point[axis] do last = last + 1 end
    local to = interpolate(grids, values[last], point, extrapolates, axis + 1)
    if last == 1 then return to end
    local from = interpolate(grids, values[last - 1], point, extrapolates, axis + 1)
    local part = (point[axis] - grid[last - 1]) / (grid[last] - grid[last - 1])
    return from + (to - from) * (extrapolates and part or math.max(0, math.min(part, 1)))
end

---@return table
function api.createLinearInterpolator(...)
    local grids = { ... }
    return { values = table.remove(grids), grids = grids }
end

---@param interpolator table
---@return number
function api.interpolateLinear(interpolator, ...)
    local extrapolates, point = ... ~= false, select(select("#", ...), ...)
    point = type(point) == "table" and point or { point }
    return interpolate(interpolator.grids, interpolator.values, point, extrapolates, 1)
end

---@return table
function api.newInterpolator(...)
    local interpolator = api.createLinearInterpolator(...)
    interpolator.values = interpolator.values[1]
    interpolator.interpolate = function(point, is_closed) return api.interpolate(point, interpolator, is_closed) end
    return interpolator
end

api.selfInterpolator = api.newInterpolator
api.interpolate = function(point, interpolator, is_closed)
    return api.interpolateLinear(interpolator, not is_closed, point)
end
