-- A SASL project as a tree of components. A component is the environment of its script. It sees its
-- parent's variables, and an unknown name that is a script on the search path makes a child.

---@type table, table<string, any>
local native, api = ...

local project = native.project_folder
local search_path = { project, project .. "/Custom Module", project .. "/Custom Avionics" }

-- The names that are known to be nothing. It is emptied when the search path grows.
---@type table<string, boolean>
local unknown = {}

-- The component whose script or callback is running.
---@type table
local current

---@type table<table, boolean>
local stopped = {}

-- The components that are not in the tree, but in windows.
---@type table[]
local windows = {}

-- `require` looks on the search path too.
---@param folder string
local function add_to_package_path(folder)
    local pattern = folder .. "/?.lua"
    if not package.path:find(pattern, 1, true) then package.path = package.path .. ";" .. pattern end
end

for _, folder in ipairs(search_path) do add_to_package_path(folder) end

---@param folder string
function api.addSearchPath(folder)
    table.insert(search_path, folder)
    add_to_package_path(folder)
    unknown = {}
end

---@param folder string?
function api.popSearchPath(folder)
    for index = #search_path, 1, -1 do
        if not folder or search_path[index] == folder then
            table.remove(search_path, index)
            return
        end
    end
end

-- A script `NAME` is `NAME.lua`, or `NAME/NAME.lua` with its own components beside it.
---@param name string
---@return string? path
---@return string? own_folder
local function find_script(name)
    local file = name:find("%.lua$") and name or name .. ".lua"
    for index = #search_path, 1, -1 do
        local folder = search_path[index]
        if native.IsFile(folder .. "/" .. file) then
            return folder .. "/" .. file, nil
        elseif native.IsFile(folder .. "/" .. name .. "/" .. file) then
            return folder .. "/" .. name .. "/" .. file, folder .. "/" .. name
        end
    end
    return native.IsFile(file) and file or nil, nil
end

---@param path string
---@return function
local function compile(path)
    local chunk, problem = loadfile(path)
    return chunk or error(problem, 0)
end

-- An error is logged, and ends only this call. A component that runs away is never called again.
---@param component table
---@param action function
---@return boolean
local function run_as(component, action)
    local outer = current
    current = component
    local succeeded, ran_away = native.Guard(action)
    current = outer
    stopped[component] = stopped[component] or ran_away or nil
    return succeeded
end

---@param component table
---@param action function
function api.run_as(component, action)
    if not stopped[component] then run_as(component, action) end
end

---@param name string
---@return function?
function api.openFile(name)
    local path = find_script(name)
    return path and compile(path)
end

---@param name string
function api.include(name)
    local chunk = api.openFile(name) or error(("cannot find the script `%s` on the search path"):format(name), 0)
    return setfenv(chunk, current)()
end

local requested = {}

---@param name string
---@param is_new_instance boolean?
---@return any
function api.request(name, is_new_instance)
    if is_new_instance or requested[name] == nil then
        requested[name] = api.include(name) or true
    end
    return requested[name]
end

-- Pictures, fonts and sounds are looked for beside the scripts, and then here.
---@type string[]
local resource_path = { native.aircraft_folder .. "/plugins/sasl/data/components" }

api.addSearchResourcesPath = function(folder) table.insert(resource_path, folder) end

-- Each folder's `images` is searched too. Windows ignores blanks at the end of a name.
---@param name string
---@return string?
function api.findResourceFile(name)
    name = name:gsub(" +$", "")
    for _, folders in ipairs({ search_path, resource_path }) do
        for index = #folders, 1, -1 do
            for _, path in ipairs({ folders[index] .. "/" .. name, folders[index] .. "/images/" .. name }) do
                if native.IsFile(path) then return path end
            end
        end
    end
    return native.IsFile(name) and name or nil
end

-- Whether a file that is not found may be one of X-Plane's own, which scripts cannot read here.
---@param name string
---@return boolean
function api.may_be_outside(name)
    local places = table.concat(search_path, " ") .. table.concat(resource_path, " ") .. name
    return places:find("Resources/") ~= nil
end

-- What the parent gives outranks this default.
---@param name string
---@param value any
function api.defineProperty(name, value)
    if rawget(current, name) == nil then
        current[name] = type(value) == "function" and value or api.createProperty(value)
    end
end

---@param name string
---@param parent table
---@param given table?
---@return table
local function new_component(name, parent, given)
    local component = { name = name, components = {} }
    -- These are used so often that finding them in the parents would take a third of a frame.
    component.get, component.set, component.math = parent.get, parent.set, parent.math
    for key, value in pairs(given or {}) do
        local is_plain = key == "components" or key == "size" or key == "name" or type(value) == "function"
        component[key] = is_plain and value or api.createProperty(value)
    end
    return setmetatable(component, { __index = parent })
end

-- In SASL 2 a component is 100 units square. In SASL 3 it fills its parent, and counts in the parent's units.
---@param component table
---@param parent table
local function give_place(component, parent)
    local usual = native.is_version_2 and { 100, 100 } or api.get(parent.size)
    if type(usual) ~= "table" then usual = { 100, 100 } end
    component.position = rawget(component, "position") or api.createProperty({ 0, 0, usual[1], usual[2] })
    local position = not native.is_version_2 and type(component.position) ~= "function" and api.get(component.position)
    component.size = rawget(component, "size") or position and { position[3], position[4] } or { usual[1], usual[2] }
end

-- A component whose script fails is left out of the frames, but the children that it made are not.
---@param name string
---@param path string?
---@param own_folder string?
---@return fun(given: table?): table
local function constructor(name, path, own_folder)
    return function(given)
        local component = new_component(name, current, given)
        give_place(component, current)
        if own_folder then api.addSearchPath(own_folder) end
        if path and not run_as(component, function() setfenv(compile(path), component)() end) then
            component.update, component.draw = nil, nil
        elseif not path and api.standard_components[name] then
            api.standard_components[name](component)
        end
        if own_folder then api.popSearchPath(own_folder) end
        return component
    end
end

setmetatable(api, {
    __index = function(_, name)
        if type(name) ~= "string" or unknown[name] or _G[name] ~= nil then return _G[name] end
        local path, own_folder = find_script(name)
        if path or native.IsInSection("sasl-components", name) then return constructor(name, path, own_folder) end
        api[name] = api.find_harmless(name)
        unknown[name] = true
        return rawget(api, name)
    end,
})

-- The standard library is copied in, so that finding it takes no call.
for name, value in pairs(_G) do
    if rawget(api, name) == nil then api[name] = value end
end

-- Modules that are loaded with `require` have Lua's own globals, and see SASL through those.
setmetatable(_G, { __index = function(_, name) return rawget(api, name) end })

---@param given table
---@return table
local function new_window(given)
    local window = new_component("window", api.harmless_table({}), given)
    table.insert(windows, window)
    api.make_window(window, given)
    return window
end
api.subpanel, api.avionicsDevice, api.avionicsDeviceOverride = new_window, new_window, new_window
api.avionicsDeviceBuiltin = function() return api.harmless_table({}) end

---@param given table
---@return table
function api.contextWindow(given)
    local _, _, width, height = api.sasl.windows.getScreenBoundsGlobal()
    local place = type(given.position) == "table" and given.position or {}
    if given.visible == true and given.noDecore and place[3] == width and place[4] == height then
        native.Suspect("CoveringWindow", given.name or "")
    end
    return new_window(given)
end

-- A component that has its own `update` must call this for its children.
---@param components table[]?
function api.updateAll(components)
    for _, component in ipairs(components or {}) do
        local update = rawget(component, "update")
        if not update then
            api.updateAll(rawget(component, "components"))
        elseif not stopped[component] then
            run_as(component, update)
        end
    end
end

-- Calls a callback of each of these components and of all below them.
---@param components table[]?
---@param name string
---@param argument any
local function call_all(components, name, argument)
    for _, component in ipairs(components or {}) do
        local callback = rawget(component, name)
        if callback and not stopped[component] then
            run_as(component, function() callback(argument) end)
        end
        call_all(rawget(component, "components"), name, argument)
    end
end

api.usual_root_size = { 2048, 2048 }
local root = new_component("main", api, { size = api.usual_root_size })
api.position, api.visible = api.createProperty({ 0, 0, 100, 100 }), api.createProperty(true)
current = root

-- SASL 3 calls `update` before the flight model unless it is told otherwise, and SASL 2 after it.
local update_phase = api.SASL_UPDATE_AFTER_FM
api.setUpdatePhase = function(phase) update_phase = phase end

---@param script string
---@return boolean
local function run_root(script)
    if script == "main.lua" then update_phase = api.SASL_UPDATE_BEFORE_FM end
    local settings = {}
    for _, name in ipairs({ "configuration", "ovrdconfiguration" }) do
        local path = ("%s/configuration/%s.ini"):format(project, name)
        for key, value in pairs(native.IsFile(path) and api.readConfig(path, "ini").project or {}) do
            settings[key] = value
        end
    end
    api.getProjectName = function() return tostring(settings.name or "aircraft") end
    if settings.startDisabled == 1 then
        native.Remark("`configuration.ini` says that this project starts disabled, so it is not run")
        return false
    end
    return run_as(root, function() setfenv(compile(project .. "/" .. script), root)() end)
end

-- SASL's callbacks at each moment that the host names in XLua's words.
local CALLBACKS = {
    aircraft_load = { "onModuleInit", "onPlaneLoaded" },
    flight_start = { "onAirportLoaded", "onSceneryLoaded" },
    aircraft_unload = { "onPlaneUnloaded", "onModuleShutdown", "onModuleDone", "onAvionicsDone" },
}

---@param period number
---@param target function|string
local function enter(period, _, target, ...)
    if type(target) == "function" then
        native.Guard(target)
    elseif target:find("_display$") then
        api[target](root, ...)
    elseif target == "before_physics" or target == "after_physics" or target == "after_replay" then
        local phase = target == "before_physics" and api.SASL_UPDATE_BEFORE_FM or api.SASL_UPDATE_AFTER_FM
        if phase == update_phase or target == "after_replay" then
            api.hold_mouse(period)
            api.updateAll({ root })
            api.updateAll(windows)
        end
        api.run_flight_loops(phase, period)
        if phase == api.SASL_UPDATE_AFTER_FM then
            for _, refresh in ipairs(api.refreshers) do native.Guard(refresh) end
        end
    end
    for _, name in ipairs(CALLBACKS[target] or {}) do
        -- One is told whether an error is the cause, and another the number of the flight.
        local argument = name ~= "onModuleShutdown" and 0
        call_all({ root }, name, argument)
        call_all(windows, name, argument)
    end
end

return run_root, enter
