-- What XLua 2.0 gives a script besides the SDK's functions. Its globals are Lua's own.

---@type table<string, any>, string
local native, module_folder = ...

XLuaMajorVersion, XLuaPluginVersion = 2, "2.0.0"
XPLM_NO_PLUGIN_ID, XPLM_PLUGIN_XPLANE, XPLM_NAV_NOT_FOUND, XPLM_USER_AIRCRAFT, kXPLM_Version = -1, 0, -1, 0, 440

for number, name in ipairs({
    "PLANE_CRASHED", "PLANE_LOADED", "AIRPORT_LOADED", "SCENERY_LOADED", "AIRPLANE_COUNT_CHANGED", "PLANE_UNLOADED",
    "WILL_WRITE_PREFS", "LIVERY_LOADED", "ENTERED_VR", "EXITING_VR", "RELEASE_PLANES", "FMOD_BANK_LOADED",
    "FMOD_BANK_UNLOADING", "DATAREFS_ADDED", "WEATHER_DELIVERED",
}) do
    _G["XPLM_MSG_" .. name] = 100 + number
end

XPLMDataTypeID = {
    xplmType_Unknown = 0, xplmType_Int = 1, xplmType_Float = 2, xplmType_Double = 4,
    xplmType_FloatArray = 8, xplmType_IntArray = 16, xplmType_Data = 32,
}
XPLMCommandPhase = { xplm_CommandBegin = 0, xplm_CommandContinue = 1, xplm_CommandEnd = 2 }
XPLMFlightLoopPhaseType = { xplm_FlightLoop_Phase_BeforeFlightModel = 0, xplm_FlightLoop_Phase_AfterFlightModel = 1 }
XPLMProbeResult = { xplm_ProbeHitTerrain = 0, xplm_ProbeError = 1, xplm_ProbeMissed = 2 }

-- The other constants go only to functions that are pretended, so it is enough that they differ.
local last_constant = 1000

---@param owner table
---@param name any
---@return integer
local function new_constant(owner, name)
    last_constant = last_constant + 1
    rawset(owner, name, last_constant)
    return last_constant
end

---@return table
local function new_table()
    return {}
end

for _, name in ipairs(native.names) do
    -- An enumeration is a table, and a struct's name is a function that makes one.
    if name:find("^XPLM%u.*[^*]$") and rawget(_G, name) == nil then
        _G[name] = setmetatable({}, { __index = new_constant, __call = new_table })
    end
end
setmetatable(_G, {
    __index = function(_, name)
        local is_constant = type(name) == "string" and name:find("^XPLM_") and not name:find("^XPLM_MSG_")
        return is_constant and new_constant(_G, name) or nil
    end,
})

local function nothing() end
imgui = setmetatable({}, { __index = function() return nothing end })
XLuaCreateImguiWindow, XLuaDestroyImguiWindow = rawget(_G, "XPLMCreateWindowEx"), rawget(_G, "XPLMDestroyWindow")
XLuaStoreLoadFile = nothing

-- The files that declare the SDK are XLua's own, and add nothing.
package.path = module_folder .. "../../include/?.lua"
for part in ("Camera DataAccess Defs Display Graphics Instance Map Menus Navigation PanelGraphics Planes Plugin "
    .. "Processing Scenery Sound Store Utilities Weather"):gmatch("%a+") do
    rawset(package.loaded, "XPLM" .. part, true)
end

---@param path string from the module's folder
function dofile(path)
    local chunk, problem = loadfile(module_folder .. path)
    if not chunk then error(problem, 0) end
    chunk()
end

-- The host makes every call that is not the SDK's through this. It holds the SDK's references, so that a checkpoint
-- finds them.
---@param target function|string a function, or the name of a global that may hold one
local function enter(_, _, target, ...)
    local action = type(target) == "string" and rawget(_G, target) or target
    if type(action) == "function" then action(...) end
    return native.references
end

return dofile, enter
