-- What SASL offers for 3-D drawing, shaders, sound, screens, menus, navigation and the network. None
-- of it does anything here, and each function gives an answer that lets its caller go on.

---@type table, table<string, any>
local native, api = ...

local last_id = 0

---@return integer
local function fresh_id()
    last_id = last_id + 1
    return last_id
end

local function nothing() end

---@return function
local function answer(...)
    local values = { ... }
    return function() return unpack(values) end
end

local NOT_FOUND = -1

-- The first pattern that a function's name matches decides its answer.
local ANSWERS = {
    { "^measure", answer(10, 10) },
    { "Bounds", answer(0, 0, 1920, 1080) },
    { "^getMonitorsIDs", function() return { 0 } end },
    { "^getNavAidInfo$", answer(0, 0, 0, 0, 0, 0, "", "", false) },
    { "^getFMSEntryInfo$", answer(0, "", NOT_FOUND, 0, 0, 0) },
    { "NavAid", answer(NOT_FOUND) },
    { "^findPlugin", answer(NOT_FOUND) },
    { "^getGPSDestination$", answer(NOT_FOUND) },
    { "^probeTerrain$", answer(0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0) },
    { "^getCamera$", answer(0, 0, 0, 0, 0, 0, 1) },
    { "^%l+To%u%l+$", answer(0, 0, 0) },
    { "^deg", function(degrees) return degrees end },
    { "^download.*Sync$", answer(false, "there is no network") },
    { "^getOS$", answer("Linux") },
    { "^getXPVersion$", answer(12000) },
    { "^getClipboardText$", answer("") },
    { "^getEnvVariable$", answer(false, "") },
    { "^is%u", answer(false) },
    { "^create%u", fresh_id },
    { "^load%u", fresh_id },
    { "^append%u", fresh_id },
    { "^register%u", fresh_id },
    { "^get%u", answer(0, 0, 0) },
    { "^count%u", answer(0) },
}

---@param name any
---@return function
local function harmless(name)
    for _, rule in ipairs(ANSWERS) do
        if tostring(name):find(rule[1]) then return rule[2] end
    end
    return nothing
end

-- A table in which every name is a harmless function, unless `known` has it.
---@param known table
---@return table
function api.harmless_table(known)
    return setmetatable({}, { __index = function(_, name) return rawget(known, name) or harmless(name) end })
end

api.sasl = api.harmless_table(api)
for _, group in ipairs({ "gl", "al", "options", "windows", "net" }) do
    api.sasl[group] = api.harmless_table(api)
end

api.NAV_NOT_FOUND, api.NO_PLUGIN_ID, api.PROBE_HIT_TERRAIN = NOT_FOUND, NOT_FOUND, 0

-- Scripts also use SASL's names without `sasl.`, and any other unset global must be nil.
---@param name string
---@return function|integer|nil
function api.find_harmless(name)
    if native.IsInSection("sasl-functions", name) then return harmless(name) end
    return native.IsInSection("sasl-constants", name) and fresh_id() or nil
end
