-- SASL's drawing functions, in both versions. They take their colour as a table or as numbers.

---@type table, table<string, any>
local native, api = ...

local transform, cos, sin, rad = native.Transform, math.cos, math.sin, math.rad

---@class Image a part of one of the host's textures, in pixels from its bottom left
---@field texture integer
---@field x number
---@field y number
---@field width number
---@field height number

---@class Font
---@field number integer the host's
---@field size number

-- Scripts hold these by their places, as SASL's handles are numbers.
---@type Image[], Font[]
local images, fonts = {}, {}

---@type table<string, integer[]|false> for each file, its texture, its width and its height
local files = {}

-- The size of a bitmap font that is missing.
local USUAL_SIZE = 16

---@return number?, number?, number?, number?
local function colour(red, green, blue, alpha)
    if type(red) == "table" then return red[1], red[2], red[3], red[4] end
    if red and not tonumber(red) then error("a colour must be a table or numbers, not " .. type(red), 0) end
    return red, green, blue, alpha
end

-- Resources

---@param kind string
---@param name any
---@return string?
local function find_resource(kind, name)
    local path = type(name) == "string" and api.findResourceFile(name) or nil
    if not path and type(name) == "string" and not api.may_be_outside(name) then
        local shown = name:sub(1, #native.aircraft_folder) == native.aircraft_folder and name:match("[^/]*$") or name
        native.MissingResource(("cannot find the %s `%s`"):format(kind, shown))
    end
    return path
end

---@param texture integer[]
---@return integer
local function new_image(texture, x, y, width, height)
    if x and y and not width then
        x, y, width, height = (texture[2] - x) / 2, (texture[3] - y) / 2, x, y
    elseif not height then
        x, y, width, height = 0, 0, texture[2], texture[3]
    elseif native.is_version_2 then
        y = texture[3] - y - height
    end
    images[#images + 1] = { texture = texture[1], x = x, y = y, width = width, height = height }
    return #images
end

---@type table<string, integer> each image that has been loaded, by its arguments
local loaded = {}

---@param name string
---@return integer?
function api.loadImage(name, x, y, width, height)
    local path = find_resource("picture", name)
    if not path then return nil end
    if files[path] == nil then files[path] = native.LoadPicture(path) or false end
    local key = ("%s %s %s %s %s"):format(path, x, y, width, height)
    loaded[key] = loaded[key] or files[path] and new_image(files[path], x, y, width, height) or nil
    return loaded[key]
end
api.loadTexture = api.loadImage

---@return integer
function api.createTexture(width, height) return new_image(native.NewTarget(width, height)) end
api.createRenderTarget = api.createTexture

-- A picture in another form is clear here.
---@return integer
function api.loadVectorImage(_, width, height) return api.createTexture(width or 1, height or 1) end

---@param id integer
---@return number, number
function api.getTextureSize(id)
    local image = images[id]
    if not image then return 0, 0 end
    return image.width, image.height
end
api.getTextureSourceSize = api.getTextureSize

---@type table<string, integer> the host's fonts, by their paths
local font_numbers = {}

---@param name string
---@return integer
function api.loadFont(name)
    local path = find_resource("font", name)
    font_numbers[path or ""] = font_numbers[path or ""] or native.LoadFont(path)
    fonts[#fonts + 1] = { number = font_numbers[path or ""], size = USUAL_SIZE }
    return #fonts
end
api.loadFontHinted, api.loadBitmapFont = api.loadFont, api.loadFont

local harmless_sample = api.find_harmless("loadSample")

---@param name string
---@return integer
function api.loadSample(name)
    if type(name) == "string" and not native.IsFile(native.aircraft_folder .. "/" .. name) then
        find_resource("sound", name)
    end
    return harmless_sample()
end

-- Transforms, clipping, masks and targets

api.saveGraphicsContext = function() native.Save() end
api.restoreGraphicsContext = function() native.Restore() end
api.setTranslateTransform = function(x, y) transform(x, y, 0, 1, 1) end
api.setRotateTransform = function(degrees) transform(0, 0, degrees, 1, 1) end
api.setScaleTransform = function(across, up) transform(0, 0, 0, across, up) end

api.drawMaskStart, api.drawMaskEnd, api.resetClipArea = native.BeginMask, native.EndMask, native.EndMask
api.drawUnderMask = function(is_inverted) native.UnderMask(is_inverted == true) end

function api.setClipArea(x, y, width, height)
    native.BeginMask()
    api.drawRectangle(x, y, width, height)
    native.UnderMask(false)
end

---@param id integer
---@param clears boolean?
function api.setRenderTarget(id, clears)
    native.BeginTarget((images[id] or images[api.createTexture(1, 1)]).texture, clears ~= false)
end
api.restoreRenderTarget = native.EndTarget

---@param id integer
function api.clearRenderTarget(id)
    if not images[id] then return end
    api.setRenderTarget(id, true)
    native.EndTarget()
end

-- Calls a function that draws, turned clockwise about a point.
---@param draw function
local function turned(degrees, x, y, draw, ...)
    local depth = native.Save()
    transform(x, y, degrees, 1, 1)
    transform(-x, -y, 0, 1, 1)
    draw(...)
    native.Restore(depth)
end

-- Shapes

local line_width = 1
api.setInternalLineWidth = function(width) line_width = width end

---@param points number[]
local function polygon(points, ...) native.Polygon(points, colour(...)) end

---@param points number[]
function api.drawWidePolyLine(points, width, ...) native.Line(points, width, colour(...)) end
function api.drawPolyLine(points, ...) native.Line(points, line_width, colour(...)) end
function api.drawWideLine(x1, y1, x2, y2, ...) api.drawWidePolyLine({ x1, y1, x2, y2 }, ...) end
function api.drawLine(x1, y1, x2, y2, ...) api.drawPolyLine({ x1, y1, x2, y2 }, ...) end
function api.drawTriangle(x1, y1, x2, y2, x3, y3, ...) polygon({ x1, y1, x2, y2, x3, y3 }, ...) end

function api.drawRectangle(x, y, width, height, ...)
    polygon({ x, y, x + width, y, x + width, y + height, x, y + height }, ...)
end

function api.drawFrame(x, y, width, height, ...)
    api.drawPolyLine({ x, y, x + width, y, x + width, y + height, x, y + height, x, y }, ...)
end

---@param points number[]
---@param is_filled boolean
function api.drawConvexPolygon(points, is_filled, width, ...)
    if is_filled then return polygon(points, ...) end
    local closed = table.move(points, 1, #points, 1, {})
    closed[#closed + 1], closed[#closed + 2] = points[1], points[2]
    api.drawWidePolyLine(closed, width, ...)
end

-- Adds the points of an arc, which runs anticlockwise from the right.
---@param points number[]
---@return number[]
local function arc(points, x, y, radius, start, sweep)
    local steps = math.max(1, math.ceil(math.min(math.abs(sweep), 360) / 5))
    for step = 0, steps do
        local angle = rad(start + sweep * step / steps)
        points[#points + 1], points[#points + 2] = x + radius * cos(angle), y + radius * sin(angle)
    end
    return points
end

function api.drawArcLine(x, y, radius, start, sweep, ...) api.drawPolyLine(arc({}, x, y, radius, start, sweep), ...) end

function api.drawArc(x, y, inner, outer, start, sweep, ...)
    polygon(arc(arc({}, x, y, outer, start, sweep), x, y, inner, start + sweep, -sweep), ...)
end

---@param is_filled boolean
function api.drawCircle(x, y, radius, is_filled, ...)
    (is_filled and polygon or api.drawPolyLine)(arc({}, x, y, radius, 0, 360), ...)
end

-- The lengths of the dashes, and below 0 those of the gaps.
---@type number[]
local pattern = { 5, -5 }
api.setLinePattern = function(lengths) pattern = lengths end

function api.drawLinePattern(x1, y1, x2, y2, _, ...)
    local length, done, place = math.sqrt((x2 - x1) ^ 2 + (y2 - y1) ^ 2), 0, 0
    while done < length and place < 1000 and #pattern > 0 do
        local piece = pattern[place % #pattern + 1]
        local from, to = done / length, math.min(1, (done + math.abs(piece)) / length)
        if piece > 0 then
            api.drawLine(x1 + (x2 - x1) * from, y1 + (y2 - y1) * from, x1 + (x2 - x1) * to, y1 + (y2 - y1) * to, ...)
        end
        done, place = done + math.abs(piece), place + 1
    end
end

-- Pictures

---@param id integer?
function api.drawTexture(id, x, y, width, height, ...)
    local image = images[id]
    if not image then return end
    native.Picture(image.texture, x, y, width, height, image.x, image.y, image.width, image.height, colour(...))
end

-- Draws the part that is given in fractions of the image, from its top left.
---@param id integer?
function api.draw_fraction(id, x, y, width, height, left, top, across, down, ...)
    local image = images[id]
    if not image then return end
    native.Picture(image.texture, x, y, width, height, image.x + left * image.width,
        image.y + (1 - top - down) * image.height, across * image.width, down * image.height, colour(...))
end

-- SASL 2 gives the part in fractions, and SASL 3 in pixels from the bottom left.
---@param id integer?
function api.drawTexturePart(id, x, y, width, height, left, edge, across, up, ...)
    if native.is_version_2 then return api.draw_fraction(id, x, y, width, height, left, edge, across, up, ...) end
    local image = images[id]
    if not image then return end
    native.Picture(image.texture, x, y, width, height, image.x + left, image.y + edge, across, up, colour(...))
end

for _, name in ipairs({ "Texture", "TexturePart" }) do
    local draw = api["draw" .. name]
    api["drawRotated" .. name] = function(id, degrees, x, y, width, height, ...)
        turned(degrees, x + width / 2, y + height / 2, draw, id, x, y, width, height, ...)
    end
    api["drawRotated" .. name .. "Center"] = function(id, degrees, pivot_x, pivot_y, ...)
        turned(degrees, pivot_x, pivot_y, draw, id, ...)
    end
end

-- Text

api.TEXT_ALIGN_LEFT, api.TEXT_ALIGN_RIGHT, api.TEXT_ALIGN_CENTER = 0, 1, 2

-- For each alignment, the part of a text that lies to the left of its place.
local LEFT_PARTS = { [0] = 0, 1, 0.5 }

---@param id integer?
---@param text any
local function draw_text(id, x, y, text, size, align, ...)
    local font = fonts[id]
    if not font or text == nil then return end
    native.Text(font.number, x, y, tostring(text), size or font.size, LEFT_PARTS[align] or 0, colour(...))
end

function api.drawText(id, x, y, text, ...)
    if native.is_version_2 then return draw_text(id, x, y, text, nil, 0, ...) end
    draw_text(id, x, y, text, (...), select(4, ...))
end

function api.drawBitmapText(id, x, y, text, ...) draw_text(id, x, y, text, nil, ...) end
api.drawTextI = api.drawBitmapText

function api.setFontSize(id, size)
    if fonts[id] then fonts[id].size = size end
end

for _, name in ipairs({ "Text", "TextI", "BitmapText" }) do
    local draw = api["draw" .. name]
    api["drawRotated" .. name] = function(id, x, y, pivot_x, pivot_y, degrees, ...)
        turned(degrees, pivot_x, pivot_y, draw, id, x, y, ...)
    end
end

---@param id integer?
---@return number, number
function api.measureText(id, text, size)
    local font = fonts[id]
    if not font then return 0, 0 end
    return native.Measure(font.number, tostring(text), size or font.size)
end
api.measureBitmapText, api.measureTextI = api.measureText, api.measureText

-- Each of these is given a check of the arguments that must be numbers, from the first to the last. One
-- that starts with a picture or a font draws nothing without that.
for name, range in pairs({
    drawRectangle = { 1, 4 }, drawFrame = { 1, 4 }, drawCircle = { 1, 3 }, drawArc = { 1, 6 },
    drawTexture = { 2, 5 }, drawTexturePart = { 2, 9 }, drawRotatedTexture = { 2, 6 }, drawText = { 2, 3 },
}) do
    local draw, first, last = api[name], range[1], range[2]
    api[name] = function(...)
        if first > 1 and not ... then return end
        for place = first, last do
            local value = select(place, ...)
            if not tonumber(value or "") then
                error(("argument %d of `%s` must be a number, not %s"):format(place, name, type(value)), 0)
            end
        end
        return draw(...)
    end
end

-- A name that SASL's manual lacks is probably mistyped.
api.sasl.gl = setmetatable({}, {
    __index = function(_, name)
        if rawget(api, name) == nil and not native.IsInSection("sasl-functions", tostring(name)) then
            native.Remark(("SASL is not known to have `sasl.gl.%s`, so it does nothing"):format(tostring(name)))
        end
        return api.sasl[name]
    end,
})
