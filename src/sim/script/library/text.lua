-- LuaJIT's way of turning values into text, and the string functions that depend on it.

---@type Natives
local host = ...

local type, select, unpack, pairs, pcall = type, select, unpack, pairs, pcall
local format, luau_tostring, luau_concat = string.format, tostring, table.concat
local luau_find, luau_gmatch, luau_gsub, luau_rep = string.find, string.gmatch, string.gsub, string.rep
local luau_match, luau_sub = string.match, string.sub

-- LuaJIT rounds a number that lies exactly halfway away from 0, and the C library to the even digit.
-- Gives the text of such a number, and nothing for any other.
---@param conversion string such as `%5.2f`
---@param number number
---@param decimals integer after the point, or for `e` after the first digit
---@param letter "e"|"f"
---@return string?
local function rounded_half(conversion, number, decimals, letter)
    if number * 2 ^ (letter == "f" and decimals + 1 or 2 * decimals + 2) % 1 ~= 0 or decimals > 60 then return nil end
    local exact = format("%." .. decimals + 31 .. letter, number)
    local last = luau_match(exact, "(%d)%.?5" .. luau_rep("0", 30) .. "%f[e%z]")
    if not last then return nil end
    local text = format(conversion, number)
    -- A fraction of two or more digits ends in 25 or 75, and the C library rounds 75 up too.
    if last == "2" and decimals > 0 then return (luau_gsub(text, "2%f[^%d.]", "3", 1)) end
    return last % 2 == 1 and text or format(conversion, number * (1 + 2 ^ -52))
end

---@param number number
---@return string
local function digits(number)
    if number % 1 == 0 and number < 1e14 and number > -1e14 then return luau_tostring(number) end
    if number ~= number then return "nan" end
    return rounded_half("%.14g", number, 13, "e") or format("%.14g", number)
end

-- What a function that takes a string makes of a number.
---@param value any
---@return any
local function coerced(value)
    if type(value) == "number" then return digits(value) end
    return value
end

-- An address would differ from run to run, so tables and functions are numbered.
local numbers, last_number = setmetatable({}, { __mode = "k" }), 0

---@param value any
---@return string
local function text_of(value)
    local kind = type(value)
    if kind == "number" then return digits(value) end
    local text = luau_tostring(value)
    if kind == "string" or not luau_find(text, "^" .. kind .. ": 0x%x+$") then
        return text
    end
    if not numbers[value] then
        last_number = last_number + 1
        numbers[value] = last_number
    end
    return format("%s: 0x%08x", kind, numbers[value])
end

---@return string
function tostring(...)
    return select("#", ...) > 0 and text_of((...)) or luau_tostring()
end

-- For each pattern, the letter, the precision and the place of each conversion, and the pattern for Luau.
---@alias Conversion { letter: string, decimals: integer, from: integer, to: integer }
---@type table<string, { [integer]: Conversion, pattern: string }?>
local conversions = setmetatable({}, { __mode = "v" })

---@param value any
---@return string
local function quoted(value)
    local text = luau_gsub(text_of(value), '[\\"\n]', "\\%0")
    return '"' .. luau_gsub(text, "()([%z\1-\9\11-\31\127])", function(at, control)
        return format(luau_find(text, "^%d", at + 1) and "\\%03d" or "\\%d", string.byte(control))
    end) .. '"'
end

---@param pattern string
---@return string
function string.format(pattern, ...)
    if type(pattern) ~= "string" then return format(coerced(pattern), ...) end
    local wanted = conversions[pattern]
    if not wanted then
        wanted = {}
        for from, point, decimals, to, letter in luau_gmatch(pattern, "()%%[-+ #%d]*(%.?)(%d*)()(.)") do
            local conversion = { letter = letter, from = from, to = to }
            conversion.decimals = tonumber(decimals) or point == "." and 0 or 6
            if letter ~= "%" then wanted[#wanted + 1] = conversion end
        end
        wanted.pattern = luau_gsub(pattern, "%%.", { ["%q"] = "%s" })
        conversions[pattern] = wanted
    end
    local values, count = { ... }, select("#", ...)
    pattern = wanted.pattern
    for index = math.min(count, #wanted), 1, -1 do
        local value, letter = values[index], wanted[index].letter
        if letter == "s" then
            values[index] = text_of(value)
        elseif letter == "q" then
            values[index] = quoted(value)
        elseif type(value) == "number" and value ~= value then
            values[index] = math.abs(value)
        elseif type(value) == "number" and (letter == "f" or letter == "e" or letter == "g") then
            local from, to, decimals = wanted[index].from, wanted[index].to, wanted[index].decimals
            if letter == "g" then letter, decimals = "e", math.max(decimals - 1, 0) end
            local text = rounded_half(luau_sub(pattern, from, to), value, decimals, letter)
            if text then
                values[index], pattern = text, luau_sub(pattern, 1, from) .. "s" .. luau_sub(pattern, to + 1)
            end
        end
    end
    return format(pattern, unpack(values, 1, count))
end

---@param separator string
---@return string
function host.joined(separator, ...)
    local values = { ... }
    for index = 1, select("#", ...) do
        values[index] = text_of(values[index])
    end
    return luau_concat(values, separator)
end

function print(...)
    host.print(host.joined("\t", ...))
end

---@param list table
---@param separator string?
---@return string
function table.concat(list, separator, first, last)
    local copy = type(list) == "table" and {} or list
    for index = first or 1, last or #list do
        copy[index] = coerced(rawget(list, index))
        if copy[index] == nil then break end
    end
    return luau_concat(copy, coerced(separator), first, last or #list)
end

for name, luau in pairs({ byte = string.byte, len = string.len, lower = string.lower, reverse = string.reverse,
    sub = string.sub, upper = string.upper }) do
    string[name] = function(text, ...) return luau(coerced(text), ...) end
end

---@param text string
---@param count integer
---@param separator string?
---@return string
function string.rep(text, count, separator)
    text = coerced(text)
    if not separator or count < 1 then return luau_rep(text, count) end
    return luau_rep(text .. coerced(separator), count - 1) .. text
end

-- Luau cannot be interrupted while it tests a whole text against one set of characters.
---@param text any
---@param pattern any
---@return any, any
local function searchable(text, pattern)
    text, pattern = coerced(text), coerced(pattern)
    local is_long = type(pattern) == "string" and type(text) == "string" and #pattern > 16 and #pattern * #text > 2 ^ 31
    if is_long and luau_find(pattern, "[", 1, true) then error("pattern too complex for so long a text", 3) end
    return text, pattern
end

for name, luau in pairs({ match = string.match, gmatch = luau_gmatch, gfind = luau_gmatch }) do
    string[name] = function(text, pattern, first)
        text, pattern = searchable(text, pattern)
        return luau(text, pattern, first)
    end
end

---@param replacement string|table|function
function string.gsub(text, pattern, replacement, most)
    text, pattern = searchable(text, pattern)
    local replace = coerced(replacement)
    if type(replacement) == "function" then
        replace = function(...) return coerced((replacement(...))) end
    elseif type(replacement) == "table" then
        replace = function(key) return coerced(replacement[key]) end
    end
    return luau_gsub(text, pattern, replace, most)
end

-- Nor can it be interrupted in a plain search, which the host does in linear time.
---@param first integer?
---@param is_plain boolean?
function string.find(text, pattern, first, is_plain)
    local is_long = type(pattern) == "string" and #pattern > 32
    if not is_long or not is_plain and luau_find(pattern, "[%^$*+?.([%%-]") then
        text, pattern = searchable(text, pattern)
        return luau_find(text, pattern, first, is_plain)
    end
    local rest = string.sub(text, first or 1)
    local offset = host.find(rest, pattern)
    if not offset then return nil end
    local skipped = #coerced(text) - #rest + offset
    return skipped + 1, skipped + #pattern
end

-- An operand of `..` that Luau would treat wrongly waits in a box until the other one is known. A
-- fraction then becomes text, unless the other has a `__concat`, which is given the number.
local Box = {}

---@return any
function Box.__concat(left, right)
    local problem
    if getmetatable(right) == Box then right, problem = right[1], right.problem end
    if getmetatable(left) == Box then left, problem = left[1], left.problem or problem end
    if type(left) == "table" and getmetatable(left) or type(right) == "table" and getmetatable(right) then
        return left .. right
    end
    if problem then error(problem, 0) end
    for _, side in ipairs({ type(left), type(right) }) do
        if side ~= "string" and side ~= "number" then error("attempt to concatenate a " .. side .. " value", 2) end
    end
    return coerced(left) .. coerced(right)
end

-- The translation passes each operand of `..` through this.
---@param value any
---@return any
function host.operand(value)
    local kind = type(value)
    if kind == "string" or kind == "number" and value % 1 == 0 and value < 1e14 and value > -1e14 then return value end
    if value ~= nil then return setmetatable({ value }, Box) end
    -- Only here is the line known that tells which operand is nil.
    return setmetatable({ problem = select(2, pcall(error, "attempt to concatenate a nil value", 3)) }, Box)
end
