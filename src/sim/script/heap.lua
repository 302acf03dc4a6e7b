-- Notes all that an interpreter's scripts can change, so that it can be put back in place.

---@class HeapNatives
---@field get_capture fun(owner: function, index: integer): any gives no value past the last upvalue
---@field set_capture fun(owner: function, index: integer, value: any)
---@field raw_metatable fun(owner: table): table?
local host = ...

local get_capture, set_capture = host.get_capture, host.set_capture
local is_frozen, status = rawget(table, "isfrozen"), coroutine.status

-- Gives nil if a coroutine is under way, since its stack cannot be put back. The function that it gives
-- otherwise tells whether everything is as it was.
---@param roots table
---@param caches table[] whose order no script can see
---@return (fun(): boolean)?
return function(roots, caches)
    local seen, queue, is_unordered = {}, {}, {}
    -- The entries of all tables lie end to end, and so do the captures of all functions.
    local tables, metatables, ends, keys, values, entries = {}, {}, { [0] = 0 }, {}, {}, 0
    local owners, indices, captures = {}, {}, {}

    local function visit(value)
        local kind = type(value)
        if (kind == "table" or kind == "function" or kind == "thread" or kind == "userdata") and not seen[value] then
            seen[value], queue[#queue + 1] = true, value
        end
    end

    local function save_table(object)
        local is_mutable = not is_frozen(object)
        for key, value in next, object do
            visit(key)
            visit(value)
            -- Tables as keys lie in the order of their addresses, which no two runs share.
            is_unordered[object] = is_unordered[object] or type(key) == "table" or type(key) == "function" or nil
            if is_mutable then
                entries = entries + 1
                keys[entries], values[entries] = key, value
            end
        end
        if getmetatable(object) ~= nil then visit(host.raw_metatable(object)) end
        if is_mutable then
            tables[#tables + 1] = object
            metatables[#tables], ends[#tables] = getmetatable(object) or false, entries
        end
    end

    local function save_function(owner)
        local index = 0
        while select("#", get_capture(owner, index)) > 0 do
            local number, value = #owners + 1, get_capture(owner, index)
            owners[number], indices[number], captures[number] = owner, index, value
            if index == 0 then is_unordered[value] = true end
            visit(value)
            index = index + 1
        end
    end

    visit(roots)
    visit(getmetatable(""))
    for _, cache in next, caches do is_unordered[cache] = true end
    for _, object in ipairs(queue) do
        if type(object) == "table" then
            save_table(object)
        elseif type(object) == "function" then
            save_function(object)
        elseif type(object) == "userdata" then
            visit(getmetatable(object))
        elseif status(object) ~= "dead" then
            return nil
        end
    end

    -- Gives false if the table has other keys, or has them in another order.
    local function restore_values(object, at, last)
        for key, value in next, object do
            at = at + 1
            if at > last or not rawequal(key, keys[at]) then return false end
            -- Zero has two signs.
            if value == 0 or not rawequal(value, values[at]) then rawset(object, key, values[at]) end
        end
        return at == last
    end

    return function()
        for number, object in ipairs(tables) do
            local start, last = ends[number - 1], ends[number]
            if not restore_values(object, start, last) then
                for key in next, object do rawset(object, key, nil) end
                for at = start + 1, last do rawset(object, keys[at], values[at]) end
                if not is_unordered[object] and not restore_values(object, start, last) then return false end
            end
            local metatable = metatables[number]
            if not rawequal(getmetatable(object) or false, metatable) then setmetatable(object, metatable or nil) end
        end
        for number, owner in ipairs(owners) do set_capture(owner, indices[number], captures[number]) end
        return true
    end
end
