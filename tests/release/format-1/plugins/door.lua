--[==[ create_dataref("acme/old", "number") ]==]
latch = create_dataref("acme/latch", "number", function() end) -- writable
knock = create_command('acme/knock', [[Knock]], handler)
for i = 1, 4 do createGlobalPropertyf("acme/bolt_" .. i, 0) end
