-- The components that SASL supplies. Each function gives a new component its behaviour.

---@type table, table<string, any>
local _, api = ...

local get, set, floor = api.get, api.set, math.floor

---@type table<string, fun(component: table)>
local standard = {}
api.standard_components = standard

-- A component's own value, never one that it would inherit.
---@param component table
---@param name string
---@return any
local function own(component, name, default)
    local value = rawget(component, name)
    if value ~= nil then value = get(value) end
    if value == nil then return default end
    return value
end

-- Gives a component a `draw`. `paint` gets the component's size, and after that its colour.
---@param names string the plain component, and then the one that shines by itself
---@param paint fun(component: table, width: number, height: number, ...)
local function drawn(names, paint)
    for name in names:gmatch("%S+") do
        local light = name:find("Lit$") and { 1, 1, 1, 1 } or nil
        standard[name] = function(component)
            component.draw = function()
                local size = own(component, "size")
                paint(component, size[1], size[2], light)
                api.drawAll(component.components)
            end
        end
    end
end

drawn("texture textureLit button", function(component, width, height, light)
    api.drawTexture(own(component, "image"), 0, 0, width, height, light)
end)

drawn("freeTexture free_texture", function(component, width, height, light)
    api.drawTexture(own(component, "image"), own(component, "position_x", 0), own(component, "position_y", 0),
        own(component, "width", width), own(component, "height", height), light)
end)

drawn("rectangle", function(component, width, height)
    api.drawRectangle(0, 0, width, height, own(component, "color", { 1, 1, 1 }))
end)

drawn("frame", function(component, width, height)
    api.drawFrame(0, 0, width, height, own(component, "color", { 1, 1, 1 }))
end)

drawn("needle needleLit", function(component, width, height, light)
    local image = own(component, "image")
    local across, up = api.getTextureSize(image)
    local longer = math.max(across, up, 1)
    across, up = width * across / longer, height * up / longer
    local angle = own(component, "angle", 0)
    api.drawRotatedTexture(image, angle, (width - across) / 2, (height - up) / 2, across, up, light)
end)

drawn("switch switchLit", function(component, width, height, light)
    api.drawTexture(own(component, own(component, "state") and "btnOn" or "btnOff"), 0, 0, width, height, light)
end)

drawn("lamp", function(component, width, height)
    api.drawTexture(own(component, own(component, "state") and "lightOn" or "lightOff"), 0, 0, width, height, 1, 1, 1)
end)

drawn("tape tapeLit rotatedTape rotatedTapeLit", function(component, width, height, light)
    local window = own(component, "window", { 1, 1 })
    api.saveGraphicsContext()
    api.setTranslateTransform(width / 2, height / 2)
    api.setRotateTransform(own(component, "angle", 0))
    api.draw_fraction(own(component, "image"), -width / 2, -height / 2, width, height,
        own(component, "scrollX", 0), own(component, "scrollY", 0), window[1], window[2], light)
    api.restoreGraphicsContext()
end)

-- The tape has 14 rows. From the top, digit d is row 11 - d, the sign row 12 and the point row 13.
drawn("digitstape digitstapeLit", function(component, width, height, light)
    local value, digits = own(component, "value", 0), math.min(own(component, "digits", 1), 32)
    local fractional, image = own(component, "fractional", 0), own(component, "image")
    local cells = digits + (fractional > 0 and 1 or 0)
    local left, rest = width, math.abs(value) * 10 ^ fractional
    local function cell(row)
        left = left - width / cells
        if row then api.draw_fraction(image, left, 0, width / cells, height, 0, row / 14, 1, 1 / 14, light) end
    end
    if own(component, "allowNonRound") then rest = floor(rest + 0.5) end
    local rolled, has_sign = rest % 1, value < 0 and own(component, "showSign")
    for place = 1, own(component, "valueEnabler", true) and digits or 0 do
        local digit = floor(rest) % 10
        local is_leading = floor(rest) == 0 and rolled == 0 and place > fractional + 1
        if is_leading and not own(component, "showLeadingZeros") then
            cell(has_sign and 12)
            has_sign = false
        else
            cell(11 - digit - rolled)
        end
        rest, rolled = rest / 10, digit == 9 and rolled or 0
        if place == fractional then cell(13) end
    end
    api.drawTexture(own(component, "overlayImage"), 0, 0, width, height, light)
end)

---@param component table
function standard.rotary(component)
    standard.texture(component)
    component.onMouseClick = function(_, x)
        local step = own(component, "step", 1)
        local value = own(component, "value", 0) + (x < own(component, "size")[1] / 2 and -step or step)
        local adjuster = rawget(component, "adjuster")
        set(component.value, adjuster and adjuster(value) or value)
        return true
    end
end
