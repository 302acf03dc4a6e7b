use super::unknown_dataref::{in_aircraft, in_object, in_rig};
use super::*;

rule! {
    /// A command under `sim/` is not in the simulator's list.
    ///
    /// A manipulator or an instrument that names it does nothing, and `CMND=` reads 0.
    "unknown-command", Warning, needs: Commands,
    bad: "
        ATTR_manip_command hand sim/lights/beacon_light_toggle Beacon
        TRIS 0 3",
    good: "
        ATTR_manip_command hand sim/lights/beacon_lights_toggle Beacon
        TRIS 0 3",
    Object(|cx, findings| in_object(cx, true, findings)),
    Aircraft(|cx, findings| in_aircraft(cx, true, findings)),
    Character(|cx, findings| in_rig(cx, true, findings)),
}
