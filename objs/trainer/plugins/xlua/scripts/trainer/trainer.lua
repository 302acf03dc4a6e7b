-- The trainer's systems: a beacon that needs power, a squat switch, a canopy and lamps.

bus_volts = find_dataref("sim/cockpit2/electrical/bus_volts[0]")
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
    local is_powered = beacon_switch == 1 and bus_volts > 20
    beacon_light = is_powered and 1 - beacon_light or 0
end

function flight_start()
    run_at_interval(flash_beacon, 0.5)
end

gear_ratio = find_dataref("sim/flightmodel2/gear/deploy_ratio[0]")
volts = create_dataref("trainer/gauges/volts", "number")
gear_lamp = create_dataref("trainer/lights/gear", "number")
canopy_lamp = create_dataref("trainer/lights/canopy", "number")
panel_light = create_dataref("trainer/lights/panel", "number")
panel_knob = create_dataref("trainer/switches/panel_light", "number", function() end)

-- A command's phase is 0 at the press, 1 while it is held, and 2 at the release.
local is_testing = false
create_command("trainer/lamp_test", "Light every lamp", function(phase)
    is_testing = phase < 2
end)

local function update_panel()
    local power = bus_volts > 20 and 1 or 0
    volts = bus_volts
    gear_lamp = (is_testing or gear_ratio == 1) and power or 0
    canopy_lamp = (is_testing or canopy_ratio > 0) and power or 0
    panel_light = panel_knob * power
end

-- The canopy takes two seconds to slide.
function after_physics()
    local reach = SIM_PERIOD / 2
    canopy_ratio = canopy_ratio + math.max(-reach, math.min(canopy_handle - canopy_ratio, reach))
    update_panel()
end
