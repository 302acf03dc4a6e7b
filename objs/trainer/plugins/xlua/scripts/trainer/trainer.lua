-- The trainer's systems: a beacon that needs the battery, a squat switch and a sliding canopy.

battery_on = find_dataref("sim/cockpit2/electrical/battery_on[0]")
on_ground = find_dataref("sim/flightmodel/failures/onground_any")

beacon_switch = create_dataref("trainer/switches/beacon", "number")
beacon_light = create_dataref("trainer/lights/beacon", "number")
canopy_ratio = create_dataref("trainer/canopy/open_ratio", "number")

-- Manipulators may write a dataref that has a function, which then hears of each change.
canopy_handle = create_dataref("trainer/canopy/handle", "number", function()
    if on_ground == 0 then
        print("The canopy is locked in flight.")
        canopy_handle = 0
    end
end)

create_command("trainer/beacon_toggle", "Toggle the beacon", function(phase)
    if phase == 0 then beacon_switch = 1 - beacon_switch end
end)

-- The gear handle does not move while there is weight on the wheels.
filter_command("sim/flight_controls/landing_gear_toggle", function() return on_ground == 0 end)

local function flash_beacon()
    local is_powered = beacon_switch == 1 and battery_on == 1
    beacon_light = is_powered and 1 - beacon_light or 0
end

function flight_start()
    run_at_interval(flash_beacon, 0.5)
end

-- The canopy takes two seconds to slide.
function after_physics()
    local reach = SIM_PERIOD / 2
    canopy_ratio = canopy_ratio + math.max(-reach, math.min(canopy_handle - canopy_ratio, reach))
end
