-- SASL's properties: a component's own values, and datarefs. An index that is given to `get` or
-- `set` counts from 1, but one inside a dataref's name counts from 0.

---@type table, table<string, any>
local native, api = ...

local get_number, set_number = native.GetNumber, native.SetNumber
local type, rawget = type, rawget

-- The host keeps these true: what a dataref reads, and what need not be written to it again.
---@type table<integer, number|false>, table<integer, number>
local known_values, known_writes = native.values, native.written

---@class Property
---@field __property true
---@field get fun(first: integer?, count: integer?): any
---@field set fun(value: any, first: integer?, count: integer?)
---@field size (fun(): integer)?
---@field __is_integer boolean?
---@field value any of a property that is no dataref
---@field raw fun(): table stands for a pointer to the dataref

-- The handle of each property that is a single number. With thousands of properties, one lookup here is
-- much quicker than a look into the property, which is seldom in the CPU's cache.
---@type table<any, integer>
local handles = {}

---@param value any
---@return boolean
local function is_property(value)
    return type(value) == "table" and rawget(value, "__property") == true
end
api.isProperty = is_property

local function raw() return {} end

---@param get function
---@param set function
---@param size function?
---@return Property
local function new_property(get, set, size)
    return { __property = true, get = get, set = set, size = size, raw = raw }
end

-- A function is called for its value, and any other value stands for itself.
---@param property any
---@param first integer?
---@param count integer?
---@return any
function api.get(property, first, count)
    local dataref = handles[property]
    if dataref then
        local value = known_values[dataref] or get_number(dataref)
        return value % 1 ~= 0 and property.__is_integer and (math.modf(value)) or value
    end
    if type(property) ~= "table" then
        if type(property) == "function" then return property() end
        if property == nil then native.Suspect("NilProperty", "get") end
        return property
    end
    if rawget(property, "__property") then return property.get(first, count) end
    return property
end

---@param value any
---@return number
local function to_number(value)
    return tonumber(value) or value == true and 1 or 0
end

---@param property any
---@param value any
---@param first integer?
---@param count integer?
function api.set(property, value, first, count)
    local dataref = handles[property]
    if dataref then
        if value == nil or known_writes[dataref] ~= value then set_number(dataref, to_number(value)) end
    elseif is_property(property) then
        property.set(value, first, count)
    elseif property == nil then
        native.Suspect("NilProperty", "set")
    end
end

---@param value any
---@return Property
function api.createProperty(value)
    if is_property(value) then return value end
    local property
    property = new_property(
        function() return property.value and api.get(property.value) end,
        function(new_value) property.value = new_value end
    )
    property.value = value
    return property
end

-- All components that name one dataref share its property, as an integer or not.
---@type table<boolean, table<integer, Property>>
local number_properties = { [true] = {}, [false] = {} }

---@param dataref integer
---@param is_integer boolean
---@return Property
local function number_property(dataref, is_integer)
    local property = number_properties[is_integer][dataref]
    if property then return property end
    property = new_property(function() return api.get(property) end, function(value) api.set(property, value) end)
    property.__is_integer = is_integer
    number_properties[is_integer][dataref], handles[property] = property, dataref
    return property
end

---@param dataref integer
---@return Property
local function string_property(dataref)
    return new_property(
        function() return native.GetString(dataref) end,
        function(value) native.SetString(dataref, tostring(value)) end,
        function() return #native.GetString(dataref) end
    )
end

---@param dataref integer
---@return Property
local function array_property(dataref)
    local function size() return tonumber(native.GetDataRefType(dataref):match("%d+")) or 0 end
    local function get(first, count)
        if first and not count then
            return first >= 1 and native.GetArray(dataref, first - 1) or 0
        end
        local values = {}
        for index = 1, count or size() do
            values[index] = native.GetArray(dataref, (first or 1) + index - 2)
        end
        return values
    end
    local function set(value, first, count)
        local values = type(value) == "table" and value or { value }
        for index = 1, math.min(count or #values, #values) do
            local element = (first or 1) + index - 2
            if element >= 0 then native.SetArray(dataref, element, to_number(values[index])) end
        end
    end
    return new_property(get, set, size)
end

-- The type of each suffix of `globalProperty`.
local TYPES = { i = "int", f = "float", d = "double", s = "string", ia = "int", fa = "float" }

-- A name that nobody owns reads 0 and drops writes, until somebody creates it.
---@param suffix string
---@param name string
---@return Property
local function find(suffix, name)
    local dataref = native.FindDataRef(name)
    if suffix == "s" then return string_property(dataref) end
    return #suffix == 2 and array_property(dataref) or number_property(dataref, suffix == "i")
end

---@param name string
---@return Property
function api.globalProperty(name)
    local kind = native.GetDataRefType(native.FindDataRef(name))
    return find(kind == "string" and "s" or kind:find("^array") and "fa" or "d", name)
end

-- A name that has an owner already is only found.
---@param suffix string
---@param name string
---@param default any the first value, or the length of an array
---@param is_read_only boolean?
---@param on_write function?
---@return Property
local function create(suffix, name, default, is_read_only, on_write)
    if native.IsOwned(name) then return find(suffix, name) end
    local is_array, kind = #suffix == 2, TYPES[suffix]
    if is_array then
        kind = ("%s[%d]"):format(kind, type(default) == "table" and #default or default or 0)
    end
    native.CreateDataRef(name, kind, is_read_only and "no" or "yes", on_write)
    local property = find(suffix, name)
    if default ~= nil and (type(default) == "table" or not is_array) then
        property.set(default)
    end
    return property
end

-- Objects cannot call a getter, so its dataref is given the getter's value at the end of each frame.
---@type function[]
api.refreshers = {}

---@param suffix string
---@param name string
---@param getter function
---@param setter function?
---@param size_getter function?
---@return Property
local function create_functional(suffix, name, getter, setter, size_getter)
    local function get() return getter(0, size_getter and size_getter() or 1024) end
    local function set(value) if setter then setter(value, 0) end end
    local stored
    local length = #suffix == 2 and (size_getter and size_getter() or #get()) or nil
    stored = create(suffix, name, length, setter == nil, function() set(stored.get()) end)
    table.insert(api.refreshers, function() stored.set(get()) end)
    return new_property(function(first, count)
        stored.set(get())
        return stored.get(first, count)
    end, set, stored.size)
end

for suffix in pairs(TYPES) do
    api["globalProperty" .. suffix] = function(name) return find(suffix, name) end
    api["createGlobalProperty" .. suffix] = function(name, default, _, _, is_read_only)
        return create(suffix, name, default, is_read_only)
    end
    api["createFunctionalProperty" .. suffix] = function(name, getter, setter, _, size_getter)
        return create_functional(suffix, name, getter, setter, size_getter)
    end
end

for _, suffix in ipairs({ "i", "f" }) do
    api["globalProperty" .. suffix .. "ae"] = function(name, index)
        return find(suffix, ("%s[%d]"):format(name, math.max(index - 1, 0)))
    end
end

-- SASL 2. A string has its greatest length before its first value.
---@param name string
---@param kind string
---@return Property
function api.createProp(name, kind, ...)
    return create(kind:sub(1, 1), name, (select(kind == "string" and 2 or 1, ...)))
end
