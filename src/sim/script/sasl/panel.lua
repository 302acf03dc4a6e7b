-- Draws a project's tree of components on the panel, and its pop-up windows.

---@type table, table<string, any>
local native, api = ...

local get, set = api.get, api.set

-- In pixels.
local LARGEST_WINDOW = 2048

---@param component table
---@param name string
---@return any
local function own(component, name)
    local value = rawget(component, name)
    return value ~= nil and get(value)
end

-- Where a visible component lies in its parent, and how many of those units each of its own has.
---@param component table
---@return number? x, number y, number across, number up
local function placement(component)
    if rawget(component, "visible") ~= nil and not own(component, "visible") then return nil, 0, 0, 0 end
    local position, size = own(component, "position") or { 0, 0, 100, 100 }, get(component.size)
    return position[1], position[2], position[3] / size[1], position[4] / size[2]
end
api.placement = placement

---@param component table
local function draw_component(component)
    local x, y, across, up = placement(component)
    if not x then return end
    native.Transform(x, y, 0, across, up)
    if own(component, "clip") or own(component, "fbo") then
        local size = get(component.size)
        api.setClipArea(unpack(own(component, "clipSize") or { 0, 0, size[1], size[2] }))
    end
    local draw = rawget(component, "draw")
    if draw then draw(component) else api.drawAll(rawget(component, "components")) end
end

-- A component that has its own `draw` must call this for its children.
---@param components table[]?
function api.drawAll(components)
    for _, component in ipairs(components or {}) do
        local depth = native.Save()
        api.run_as(component, function() draw_component(component) end)
        native.Restore(depth)
    end
end

local is_panel_drawn = true
api.setAircraftPanelRendering = function(is_on) is_panel_drawn = is_on end

-- The root covers the panel. One that gives no size of its own counts in the panel's pixels.
---@param root table
local function fit_to_panel(root)
    local width = rawget(root, "panelWidth3d") or rawget(root, "fixedPanelWidth")
    local height = rawget(root, "panelHeight3d") or rawget(root, "fixedPanelHeight")
    local size = get(root.size)
    local has_size = size ~= api.usual_root_size
    local background = native.DisplaySize(width or has_size and size[1] or 0, height or has_size and size[2] or 0)
    local pixels = has_size and (width and height and { width, height } or background) or size
    root.position = { 0, 0, pixels[1], pixels[2] }
end

---@type table<string, table> by the names that the host has given them
local windows = {}

-- Makes a component a pop-up window, with the methods that scripts call on one.
---@param window table
---@param given table
function api.make_window(window, given)
    local size = type(given.size) == "table" and given.size or { 100, 100 }
    local position = own(window, "position") or { 0, 0, size[1], size[2] }
    window.position = rawget(window, "position") or api.createProperty(position)
    window.size = given.size or { position[3], position[4] }
    window.visible = rawget(window, "visible") or api.createProperty(false)
    window.isVisible = function() return get(window.visible) and true or false end
    window.setIsVisible = function(_, is_visible) set(window.visible, is_visible) end
    window.getPosition = function() return unpack(get(window.position)) end
    window.setPosition = function(_, ...) set(window.position, { ... }) end
    if given.command then
        api.registerCommandHandler(api.createCommand(given.command), 0, function(phase)
            if phase == api.SASL_COMMAND_BEGIN then set(window.visible, not get(window.visible)) end
        end)
    end
    local name = native.NewWindow(tostring(given.name or given.id or "window"))
    if name then windows[name] = window end
end

-- The component that fills a display of this project, and where its bottom left corner is in its parent.
---@param root table
---@param name string
---@return table? component, number left, number bottom
function api.find_display(root, name)
    if name == "panel" then
        fit_to_panel(root)
        return root, 0, 0
    end
    local position = windows[name] and get(windows[name].position) or { 0, 0 }
    return windows[name], position[1], position[2]
end

---@param root table
---@param name string
function api.draw_display(root, name)
    local component, left, bottom = api.find_display(root, name)
    if not component or component == root and not is_panel_drawn or not placement(component) then return end
    if component ~= root then
        local position = get(component.position)
        native.DisplaySize(math.min(position[3], LARGEST_WINDOW), math.min(position[4], LARGEST_WINDOW))
        native.Transform(-left, -bottom, 0, 1, 1)
    end
    api.drawAll({ component })
end
