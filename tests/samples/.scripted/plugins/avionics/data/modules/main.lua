local door = globalPropertyf("acme/door")
local counts = createGlobalPropertyia("acme/counts", { 1, 2 })
defineProperty("step", 1)

sasl.registerCommandHandler(sasl.createCommand("acme/reset", "Reset"), 0, function() return 1 end)

function update()
    set(counts, get(counts, 1) + get(step) * get(door), 1)
end
