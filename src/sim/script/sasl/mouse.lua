-- Hands the mouse's events down a tree of components.

---@type table, table<string, any>
local native, api = ...

api.MB_LEFT, api.MB_RIGHT, api.MB_MIDDLE = 1, 2, 3

-- `onMouseClick` comes again after the first of these seconds, and from then on after the second.
local FIRST_REPEAT, LATER_REPEATS = 0.15, 0.05

local is_interactive = true
api.setInteractivity = function(is_on) is_interactive = is_on end

---@class Pointer
---@field path table[] the components from the display's own down to the one that is asked
---@field x number in the units that the first of them lies in
---@field y number
---@field notches integer?
---@field is_heard boolean? a handler has been called

---@type Pointer? what has taken the press
local pressed

-- Where the display's bottom left corner was at the press, and the seconds until `onMouseClick` repeats.
local origin_x, origin_y, until_repeat = 0, 0, 0

-- Where the pointer is in the last component, and in its parent. A hidden component has no place.
---@param pointer Pointer
---@return number? x, number? y, number? parent_x, number? parent_y
local function locate(pointer)
    local x, y, parent_x, parent_y = pointer.x, pointer.y, 0, 0
    for _, component in ipairs(pointer.path) do
        local left, bottom, across, up = api.placement(component)
        if not left then return nil end
        x, y, parent_x, parent_y = (x - left) / across, (y - bottom) / up, x, y
    end
    return x, y, parent_x, parent_y
end

-- Returns whether the handler has consumed the event.
---@param pointer Pointer
---@param name string
---@return boolean
local function tell(pointer, name)
    local component = pointer.path[#pointer.path]
    local handler, is_consumed = rawget(component, name), false
    if type(handler) ~= "function" then return false end
    local x, y, parent_x, parent_y = locate(pointer)
    pointer.is_heard = true
    api.run_as(component, function()
        is_consumed = handler(component, x or 0, y or 0, api.MB_LEFT, parent_x or 0, parent_y or 0, pointer.notches)
    end)
    return is_consumed and true or false
end

-- Asks the children under the pointer from the last to the first, and then the component. Returns the
-- pointer with the path to the one that has consumed the event.
---@param pointer Pointer
---@param component table
---@param name string
---@return Pointer?
local function offer(pointer, component, name)
    table.insert(pointer.path, component)
    local x, y = locate(pointer)
    local size = api.get(component.size)
    if x and x >= 0 and y >= 0 and x < size[1] and y < size[2] then
        local children = rawget(component, "components") or {}
        for index = #children, 1, -1 do
            if offer(pointer, children[index], name) then return pointer end
        end
        if tell(pointer, name) then return pointer end
    end
    table.remove(pointer.path)
    return nil
end

-- Offers an event, and tells the host what came of it.
---@param component table
---@param name string
---@param notches integer?
---@return Pointer?
local function send(component, name, x, y, notches)
    local pointer = { path = {}, x = x, y = y, notches = notches }
    local taken = offer(pointer, component, name)
    if pointer.is_heard then native.AnswerMouse(taken ~= nil) end
    return taken
end

---@param root table
---@param event "open"|"close"|"press"|"move"|"release"|"wheel"
---@param display string
---@param x number
---@param y number
---@param notches integer
function api.point_at_display(root, event, display, x, y, notches)
    if pressed and event == "move" then
        pressed.x, pressed.y = origin_x + x, origin_y + y
        tell(pressed, "onMouseMove")
    elseif pressed and event == "release" then
        tell(pressed, "onMouseUp")
        pressed = nil
    end
    local component, left, bottom = api.find_display(root, display)
    if not component then return end
    if event == "open" or event == "close" then
        if component ~= root then api.set(component.visible, event == "open") end
    elseif event == "wheel" and is_interactive then
        send(component, "onMouseWheel", left + x, bottom + y, notches)
    elseif event == "press" and is_interactive then
        local down = send(component, "onMouseDown", left + x, bottom + y)
        local click = send(component, "onMouseClick", left + x, bottom + y)
        pressed, origin_x, origin_y, until_repeat = down or click, left, bottom, FIRST_REPEAT
    end
end

---@param period number
function api.hold_mouse(period)
    if not pressed then return end
    tell(pressed, "onMouseHold")
    until_repeat = until_repeat - period
    if until_repeat <= 0 then
        until_repeat = LATER_REPEATS
        tell(pressed, "onMouseClick")
    end
end
