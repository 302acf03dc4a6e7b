-- What every version of XLua gives a module.

---@type table<string, any>
local native = ...

XLuaReloadOnFlightChange = function() end
isnan = function(value) return value ~= value end

---@param value any
---@return string
function dump(value)
    if type(value) ~= "table" then return tostring(value) end
    local fields = {}
    for key, field in pairs(value) do fields[#fields + 1] = ("[%s] = %s"):format(key, dump(field)) end
    return "{ " .. table.concat(fields, ", ") .. " }"
end

-- Timers: one for each function.

---@type table<function, integer>
local timers = {}

for _, name in ipairs({ "CreateTimer", "RunTimer", "IsTimerScheduled", "GetTimerRemaining" }) do
    _G["XLua" .. name] = native[name]
end

---@param action function
---@return integer?
function XLuaFindTimer(action)
    return timers[action]
end

---@param action function
---@param delay number
---@param interval number
function run_timer(action, delay, interval)
    if not tonumber(delay) or not tonumber(interval) then
        error("a timer needs a number of seconds", 0)
    end
    if type(action) ~= "function" then
        error(("a handler must be a function, not %s"):format(type(action)), 0)
    end
    timers[action] = timers[action] or native.CreateTimer(action)
    native.RunTimer(timers[action], delay, interval)
end

---@param action function
---@param delay number
function run_after_time(action, delay)
    run_timer(action, delay, -1)
end

---@param action function
---@param interval number
function run_at_interval(action, interval)
    run_timer(action, interval, interval)
end

---@param action function
function stop_timer(action)
    if timers[action] then native.RunTimer(timers[action], -1, -1) end
end

---@param action function
---@return boolean
function is_timer_scheduled(action)
    return timers[action] ~= nil and native.IsTimerScheduled(timers[action])
end

---@param action function
---@return number|false
function get_timer_remaining(action)
    return timers[action] ~= nil and native.GetTimerRemaining(timers[action])
end
