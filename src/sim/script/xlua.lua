-- What XLua gives a module: globals that are datarefs, commands and timers.

---@type table<string, any>, string
local native, module_folder = ...

---@param path string from the module's folder
---@return function
local function compile(path)
    local chunk, problem = loadfile(module_folder .. path)
    return chunk or error(problem, 0)
end

for name, call in pairs(native) do
    if type(call) == "function" and name ~= "Suspect" then
        _G["XLua" .. name], _G["XTLua" .. name] = call, call
    end
end
XlLuaReplaceCommand = native.ReplaceCommand
XLuaGetCode, XTLuaGetCode = compile, compile
XLuaGetPath = function() return module_folder end

local pairs, ipairs = pairs, ipairs

-- The host keeps these true: what a dataref reads, and what need not be written to it again.
---@type table<number, number|false>, table<number, number>, number
local known_values, known_writes, element_stride = native.values, native.written, native.element_stride
local get_number, set_number = native.GetNumber, native.SetNumber
-- A global that is a dataref keeps a copy of its value, which the host removes when that changes.
---@type table<any, any>, table<number, string>
local global_values, copied_names = native.globals, native.names

-- The dataref of each handle that is a single number, so that a namespace can do without its functions.
---@type table<Handle, integer>
local numbers = setmetatable({}, { __mode = "k" })

-- Namespaces: a module's globals, and the plain tables that it assigns to them.

---@class Handle a table that a namespace reads and writes through
---@field __get fun(self: Handle): any
---@field __set fun(self: Handle, value: any)

---@param value any
---@return boolean
local function is_handle(value)
    return type(value) == "table" and type(rawget(value, "__get")) == "function"
        and type(rawget(value, "__set")) == "function"
end

---@param value any
---@return boolean
local function is_plain_table(value)
    if type(value) ~= "table" or getmetatable(value) ~= nil then
        return false
    end
    for _, field in pairs(value) do
        if type(field) == "function" then return false end
    end
    return true
end

-- The namespaces that stand for plain tables, each with the key that it was assigned to.
---@type table<table, any>
local wrapped = setmetatable({}, { __mode = "k" })

-- A wrapped table seems empty, but for its two inner tables.
---@param list any
---@param needs_elements boolean
local function notice_walk(list, needs_elements)
    local hides = wrapped[list] ~= nil and rawget(list, 1) == nil
    if hides and (not needs_elements or rawget(list.values, 1) or list.functions[1]) then
        native.Suspect("WrappedTable", tostring(wrapped[list]))
    end
end

for name, walk in pairs({ pairs = pairs, ipairs = ipairs }) do
    _G[name] = function(list)
        if wrapped[list] ~= nil then notice_walk(list, name == "ipairs") end
        return walk(list)
    end
end

---@param list table
---@return integer
local function measure(list)
    notice_walk(list, true)
    return table.getn(list) ---@diagnostic disable-line: deprecated
end

local no_fallback = setmetatable({}, {
    __index = function(_, key)
        error(("the key `%s` is absent from a table that was assigned to a global, which in XLua overflows the "
            .. "stack; make the table local, or declare it with raw_table"):format(tostring(key)), 0)
    end,
})

-- The result is always empty but for its two inner tables, so that every access is seen.
---@param fields table what it starts with
---@param fallback table gives the value of an absent key
---@param raw_keys table<any, boolean> the keys whose tables are stored as they are
---@param values table where it keeps all that is no handle
---@return table
local function new_namespace(fields, fallback, raw_keys, values)
    local handles = {}
    for key, value in pairs(fields) do
        local inner = is_handle(value) and handles or values
        inner[key] = value
    end
    setmetatable(values, {
        __index = function(_, key)
            local handle = handles[key]
            if not handle then return fallback[key] end
            local dataref = numbers[handle]
            if not dataref then return handle:__get() end
            local value = known_values[dataref]
            if not value then return get_number(dataref) end
            if values == global_values and type(key) == "string" and (copied_names[dataref] or key) == key then
                copied_names[dataref], values[key] = key, value
            end
            return value
        end,
    })
    local function assign(_, key, value)
        local handle = handles[key]
        if handle then
            -- XTLua finds a name only after its scripts have loaded, and until then ignores another.
            if native.is_xtlua and type(value) == "table" then return end
            local dataref = numbers[handle]
            if not dataref or value == nil or known_writes[dataref] ~= value then handle:__set(value) end
        elseif type(value) ~= "table" or raw_keys[key] then
            values[key] = value
        elseif is_handle(value) then
            handles[key], values[key] = value, nil
        elseif is_plain_table(value) then
            values[key] = new_namespace(value, no_fallback, {}, {})
            wrapped[values[key]] = key
        else
            values[key] = value
        end
    end
    local metatable = { __index = values, __newindex = assign, __len = measure }
    return setmetatable({ functions = handles, values = values }, metatable)
end

local raw_globals = {}
local globals = new_namespace({}, _G, raw_globals, global_values)

---@param name string
function raw_table(name)
    raw_globals[name] = true
end

---@param name string
---@param value table
function real_table(name, value)
    raw_globals[name] = true
    globals[name] = value
end

---@param name string
---@param handle Handle
function make_prop(name, handle)
    globals.functions[name], globals.values[name] = handle, nil
end

---@param path string from the module's folder
function dofile(path)
    setfenv(compile(path), globals)()
end

-- Datarefs

---@param value any
---@return number
local function to_number(value)
    return tonumber(value) or error(("a dataref takes a number, not %s"):format(type(value)), 0)
end

---@param value any
---@return string
local function to_text(value)
    if type(value) ~= "string" and type(value) ~= "number" then
        error(("a string dataref takes a string, not %s"):format(type(value)), 0)
    end
    return tostring(value)
end

---@param dataref integer
---@return Handle
function wrap_dref_number(dataref)
    local handle = setmetatable({
        dref = dataref,
        __get = function() return known_values[dataref] or get_number(dataref) end,
        __set = function(_, value) set_number(dataref, to_number(value)) end,
    }, { __index = function(_, key) return type(key) == "number" and get_number(dataref)[key] or nil end })
    numbers[handle] = dataref
    return handle
end

---@param dataref integer
---@return Handle
function wrap_dref_string(dataref)
    return {
        dref = dataref,
        __get = function() return native.GetString(dataref) end,
        __set = function(_, value) native.SetString(dataref, to_text(value)) end,
    }
end

---@param dataref integer
---@param length integer
---@return table
function wrap_dref_array(dataref, length)
    return setmetatable({ dref = dataref, len = length }, {
        __index = function(_, index)
            index = tonumber(index)
            return index and (known_values[dataref + (index + 1) * element_stride] or native.GetArray(dataref, index))
        end,
        __newindex = function(_, index, value)
            index = tonumber(index)
            if index and (value == nil or known_writes[dataref + (index + 1) * element_stride] ~= value) then
                native.SetArray(dataref, index, to_number(value))
            end
        end,
    })
end

---@param dataref integer
---@param kind string as XLuaGetDataRefType gives it
---@return table?
local function wrap_known(dataref, kind)
    local length = tonumber(kind:match("^array%[%s*(%d+)"))
    return kind == "number" and wrap_dref_number(dataref) or kind == "string" and wrap_dref_string(dataref)
        or length and wrap_dref_array(dataref, length) or nil
end

-- A name without an owner reads 0. What it is will be settled when it is used.
---@param dataref integer
---@param name string?
---@return Handle
local function wrap_unknown(dataref, name)
    local known
    local handle = { dref = dataref }
    local function settle()
        known = known or wrap_known(dataref, native.GetDataRefType(dataref))
        numbers[handle] = known and numbers[known]
        return known
    end
    function handle.__get()
        if not settle() then return 0 end
        return is_handle(known) and known:__get() or known
    end
    function handle.__set(_, value)
        if is_handle(settle()) then
            known:__set(value)
        elseif known then
            error(("`%s` is an array, so only its elements can be written"):format(name or "?"), 0)
        elseif not native.is_second_stage then
            error(("`%s` cannot be written, since nobody owns it"):format(name or "?"), 0)
        end
    end
    return handle
end

---@param dataref integer
---@param kind string
---@param name string?
---@return table
function wrap_dref_any(dataref, kind, name)
    return wrap_known(dataref, kind) or wrap_unknown(dataref, name)
end

---@param name string
---@return table
function find_dataref(name)
    local dataref = native.FindDataRef(name)
    return wrap_dref_any(dataref, native.GetDataRefType(dataref), name)
end

---@param name string
---@param kind string
---@param notifier function? lets others write it, and is called when they change it
---@return table
function create_dataref(name, kind, notifier)
    if type(kind) ~= "string" or notifier and type(notifier) ~= "function" then
        error("create_dataref takes a name, a type such as \"number\", and perhaps a function", 0)
    end
    local dataref = native.CreateDataRef(name, kind, notifier and "yes" or "no", notifier)
    return wrap_dref_any(dataref, native.GetDataRefType(dataref), name)
end

-- Commands

---@alias Handler fun(phase: integer, seconds: number)

---@param command integer?
---@param name string?
---@return integer
local function known_command(command, name)
    return command or error(("there is no command `%s`"):format(name or "?"), 0)
end

---@param command integer?
---@param name string?
---@return table
function make_command_obj(command, name)
    ---@type table<string, any>
    local object = { cmd = command }
    for method, fire in pairs({ once = native.CommandOnce, start = native.CommandStart, stop = native.CommandStop }) do
        object[method] = function() fire(known_command(command, name)) end
    end
    return object
end

---@param handler any
---@return function
local function to_handler(handler)
    if type(handler) ~= "function" then
        error(("a handler must be a function, not %s"):format(type(handler)), 0)
    end
    return handler
end

---@param name string
---@return table
function find_command(name)
    return make_command_obj(native.FindCommand(name), name)
end

---@param name string
---@param handler Handler
---@return table
function replace_command(name, handler)
    native.ReplaceCommand(known_command(native.FindCommand(name), name), to_handler(handler))
    return find_command(name)
end

---@param name string
---@param handler Handler
---@return table
function create_command(name, _, handler)
    native.CreateCommand(name)
    return replace_command(name, handler)
end

---@param name string
---@param before Handler
---@param after Handler
---@return table
function wrap_command(name, before, after)
    native.WrapCommand(known_command(native.FindCommand(name), name), to_handler(before), to_handler(after))
    return find_command(name)
end

---@param name string
---@param filter fun(): boolean
---@return table
function filter_command(name, filter)
    native.FilterCommand(known_command(native.FindCommand(name), name), to_handler(filter))
    return find_command(name)
end

-- The host makes every call but a filter's through this.
---@param period number
---@param in_replay integer
---@param target function|string a function, or the name of a global that may hold one
local function enter(period, in_replay, target, ...)
    globals.SIM_PERIOD, globals.IN_REPLAY = period, in_replay
    local action = type(target) == "string" and globals[target] or target
    if type(action) == "function" then action(...) end
end

return dofile, enter
