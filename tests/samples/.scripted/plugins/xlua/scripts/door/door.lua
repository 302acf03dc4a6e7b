door = create_dataref("acme/door", "number", function() end)
lamps = create_dataref("acme/lamps", "array[2]")
label = create_dataref("acme/label", "string")
state = { knocks = 0 }

create_command("acme/knock", "Knock", function(phase)
    for index = 0, 1 do
        if phase ~= 0 then goto continue end
        lamps[index] = bit.band(state.knocks + 1, 0x3)
        ::continue::
    end
    run_after_time(function() door = 1 end, 0.1)
end)

function after_physics()
    label = ("%5.2f s"):format(SIM_PERIOD):gsub("%s+", [[ ]]) -- größer
    local file = io.open("Output/door.txt", "w")
    file:write(os.date("%Y"), tostring(1e3))
    file:close()
end
