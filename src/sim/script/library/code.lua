-- Errors, the loading of code, and the libraries that only LuaJIT has.

---@class Natives
---@field time fun(): number
---@field print fun(text: string)
---@field joined fun(separator: string, ...): string
---@field operand fun(value: any): any
---@field find fun(text: string, part: string): integer? gives the offset of the first match
---@field explain fun(error: userdata|string): string gives it in LuaJIT's words, with the script's own lines
---@field compile fun(source: string): function?, string?
---@field compile_file fun(path: string): function?, string?
---@field meet_limit fun() notes that the running line has asked for what the sandbox lacks
---@field has_file fun(path: string): boolean
---@field read_file fun(path: string): string?, string?
---@field replace_file fun(path: string, content: string?)
---@field write_file fun(path: string, offset: integer, text: string)
---@field random fun(): number
---@field seed fun(seed: number)
---@field names table<string, boolean> the globals that LuaJIT has, and the fields of its libraries
local host = ...

local luau_pcall, luau_xpcall, luau_resume, luau_traceback = pcall, xpcall, coroutine.resume, debug.traceback
local luau_info, getfenv, type = rawget(debug, "info"), getfenv, type

-- Errors

-- The host's own errors are userdata, and scripts expect strings.
---@param problem any
---@return any
local function explained(problem)
    if type(problem) ~= "userdata" and type(problem) ~= "string" then return problem end
    local is_explained, text = luau_pcall(host.explain, problem)
    return is_explained and text or problem
end

---@param succeeded boolean
local function results(succeeded, ...)
    if succeeded then return true, ... end
    return false, explained((...))
end

function pcall(...) return results(luau_pcall(...)) end
function coroutine.resume(...) return results(luau_resume(...)) end
function debug.traceback(...) return explained(luau_traceback(...)) end

---@param body function
---@param handler function
function xpcall(body, handler, ...)
    return luau_xpcall(body, function(problem) return handler(explained(problem)) end, ...)
end

---@param level integer|function
---@return table?
function debug.getinfo(level)
    local chunk, line, func = luau_info(type(level) == "number" and level + 1 or level, "slf")
    if not chunk then return nil end
    local source, own_line = host.explain(chunk .. ":" .. math.max(line, 0) .. ":"):match("^(.*):(%d+):")
    return { source = "@" .. (source or "?"), short_src = source, currentline = tonumber(own_line), func = func }
end

-- What needs native code

local function native_code()
    host.meet_limit()
    error("this needs native code, which cannot be run", 0)
end

---@return table
local function native_library()
    return setmetatable({}, { __index = function() return native_code end })
end

local function nothing() end

jit = {
    on = nothing, off = nothing, flush = nothing, opt = { start = nothing }, status = function() return false end,
    version = "LuaJIT 2.1", version_num = 20100, os = "Linux", arch = "x64",
}
local ffi = native_library()
ffi.cdef, ffi.os, ffi.arch, ffi.C, ffi.load = nothing, jit.os, jit.arch, native_library(), native_library
ffi.abi = function(what) return what == "64bit" or what == "le" end
ffi.typeof = function() return native_code end
ffi.metatype, string.dump = ffi.typeof, native_code
for name in pairs(host.names) do
    local field = name:match("^debug%.(.*)")
    if field then debug[field] = debug[field] or rawget(_G, field) or native_code end
end

-- Code

---@param iterator any
local function callable(iterator, ...)
    if type(iterator) ~= "function" and not (getmetatable(iterator) or {}).__call then
        error(("attempt to call a %s value"):format(type(iterator)), 2)
    end
    return iterator, ...
end

-- For a method whose name Luau cannot spell.
---@return function
local function bound(object, name)
    local method = object[name]
    return function(...) return method(object, ...) end
end

-- Tail calls are plain calls while the stack is shallow. Below that, a function that `trampoline`
-- has called hands its tail call back, and `trampoline` makes it.
local DEEP, HANDED_BACK, pack = 1000, {}, rawget(table, "pack")
local calls_to_next_look = DEEP

local function trampoline(...)
    local call = pack(...)
    repeat
        call = pack(call[2](unpack(call, 3, call.n)))
    until not rawequal(call[1], HANDED_BACK)
    return unpack(call, 1, call.n)
end

---@param callee any
---@return any
local function tail(callee)
    calls_to_next_look = calls_to_next_look - 1
    if calls_to_next_look > 0 then return callee end
    if not luau_info(DEEP, "l") then
        calls_to_next_look = DEEP
        return callee
    end
    if luau_info(3, "f") == trampoline then return function(...) return HANDED_BACK, callee, ... end end
    return function(...) return trampoline(HANDED_BACK, callee, ...) end
end

-- A translation takes its helpers, and gives the script's function.
---@param translation function?
---@param problem string?
---@return function?, string?
local function script_of(translation, problem)
    if not translation then return nil, problem end
    return translation(host.operand, callable, bound, native_code, getfenv, tail, 3)
end

function loadstring(source) return script_of(host.compile(source)) end
function loadfile(path) return script_of(host.compile_file(path)) end
local loadstring, loadfile = loadstring, loadfile

---@param source string|fun(): string?
---@param environment table?
---@return function?, string?
function load(source, _, _, environment)
    local pieces = { type(source) == "string" and source or nil }
    while type(source) == "function" do
        local piece = source()
        if piece == nil or piece == "" then break end
        pieces[#pieces + 1] = piece
    end
    local chunk, problem = loadstring(table.concat(pieces))
    if not chunk then return nil, problem end
    return environment and setfenv(chunk, environment) or chunk
end

---@param path string
function dofile(path)
    local chunk, problem = loadfile(path)
    return (chunk or error(problem, 0))()
end

package = { path = "./?.lua", cpath = "", config = "/\n;\n?\n!\n-\n", preload = {} }
package.loaded, package.loadlib = { _G = _G, ffi = ffi, jit = jit }, native_code
package.seeall = function(exports) setmetatable(exports, { __index = _G }) end

---@param name string
---@return function
local function find_module(name)
    for pattern in package.path:gmatch("[^;]+") do
        local path = pattern:gsub("%?", function() return (name:gsub("%.", "/")) end)
        if host.has_file(path) then
            local chunk, problem = loadfile(path)
            return chunk or error(problem, 0)
        end
    end
    if name:find("^jit") or name:find("^socket") then host.meet_limit() end
    error(("module `%s` is not a Lua file in the aircraft's folder, and native code cannot be run"):format(name), 0)
end

---@param name string
---@return any
function require(name)
    if package.loaded[name] == nil then
        local module = (package.preload[name] or find_module(name))(name)
        package.loaded[name] = module or package.loaded[name] or true
    end
    return package.loaded[name]
end

---@param name string
function module(name, ...)
    local exports = type(package.loaded[name]) == "table" and package.loaded[name] or {}
    package.loaded[name], _G[name], exports._M, exports._NAME = exports, exports, exports, name
    setfenv(2, exports)
    for _, option in ipairs({ ... }) do option(exports) end
end

_VERSION = "Lua 5.1"

local luau_collectgarbage = collectgarbage

---@param option string?
function collectgarbage(option, ...)
    if option == "setpause" or option == "setstepmul" then return 200 end
    return luau_collectgarbage(option, ...) or 0
end

-- Tables: Luau cannot be interrupted inside these functions, so each is given a way to end in time.

local luau_move, luau_sort = table.move, table.sort

---@param first integer
---@param last integer
---@return table
function table.move(from, first, last, ...)
    if last - first >= 2 ^ 24 then error("too many elements to move", 2) end
    return luau_move(from, first, last, ...)
end

---@param list table
---@param is_less function?
function table.sort(list, is_less)
    luau_sort(list, is_less or function(a, b) return a < b end)
end

-- Numbers

local luau_tonumber = tonumber

---@param base integer?
---@return number?
function tonumber(value, base)
    local number = luau_tonumber(value, base)
    if number or base or type(value) ~= "string" then return number end
    local sign, bits = value:match("^%s*([-+]?)0[bB]([01]+)%s*$")
    return bits and luau_tonumber(bits, 2) * (sign == "-" and -1 or 1)
end

math.mod, math.randomseed = math.fmod, host.seed

-- Luau divides here, which gives another last digit.
local luau_deg = math.deg
function math.deg(radians) return (radians or luau_deg(radians)) * 57.29577951308232 end

local random, floor = host.random, math.floor

---@param low number?
---@param high number?
---@return number
math.random = function(low, high) ---@diagnostic disable-line: redundant-parameter
    if high then return floor(random() * (high - low + 1)) + low end
    return low and floor(random() * low) + 1 or random()
end

local bit32 = bit32

-- LuaJIT rounds to the nearest whole number, and to the even one from halfway.
---@param value number
---@return integer
local function whole(value) return (value + 1.5 * 2 ^ 52 - 1.5 * 2 ^ 52) % 2 ^ 32 end

bit = {
    tohex = function(value, digits)
        digits = digits or 8
        return (digits < 0 and "%08X" or "%08x"):format(whole(value)):sub(-math.abs(digits))
    end,
}
local BIT32_NAMES = {
    tobit = "bor", bnot = "bnot", band = "band", bor = "bor", bxor = "bxor", bswap = "byteswap",
    lshift = "lshift", rshift = "rshift", arshift = "arshift", rol = "lrotate", ror = "rrotate",
}
for name, luau_name in pairs(BIT32_NAMES) do
    local unsigned, is_shift = bit32[luau_name], name:find("shift")
    bit[name] = function(...)
        local values = { ... }
        for index, value in ipairs(values) do
            values[index] = whole(value) % (is_shift and index == 2 and 32 or 2 ^ 32)
        end
        return (unsigned(unpack(values)) + 2 ^ 31) % 2 ^ 32 - 2 ^ 31
    end
end
