local function heard() end

lamp = create_dataref("acme/lamp", "number")
horn = create_dataref("acme/horn_on", "number")
seconds = create_dataref("acme/seconds_lit", "number")
display = create_dataref("acme/display", "string")
dimmer = create_dataref("acme/dimmer", "number", heard)
stick = create_dataref("acme/stick", "array[2]", heard)
on_ground = find_dataref("sim/flightmodel/failures/onground_any")

create_command("acme/toggle", "", function(phase)
    if phase == 0 then lamp = 1 - lamp end
end)
create_command("acme/horn", "", function(phase)
    horn = phase == 2 and 0 or 1
end)
create_command("acme/break", "", function() error("broken") end)

function after_physics()
    seconds = seconds + lamp * SIM_PERIOD
    display = on_ground == 1 and "GND" or "AIR"
end
