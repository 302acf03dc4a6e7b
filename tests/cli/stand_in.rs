//! The stand-in simulator's states and commands.

use objanim::dataref::{Access, Dataref, Type};
use objanim::plugin::{Command, Frame, Input, Phase, Plugin, Setup, StartError};
use objanim::scene::{Playback, Scene, Startup};

use crate::folder::{Folder, own};

fn aircraft() -> Folder {
    let folder = Folder::new();
    let properties = [
        "_gear/0/_cyc_time 8",
        "_gear/1/_gear_can_retract 0",
        "acf/_flap_detents 4",
        "acf/_flap_ext_time 10",
        "acf/_flap1_dn/4 40",
        "acf/_ailn1_up 21",
        "acf/_ailn1_dn 17",
        "acf/_elev1_up 27",
        "acf/_tailnum N1",
    ];
    folder.aircraft("TRIS 0 3", &properties);
    folder
}

#[test]
fn the_gear_follows_its_handle_over_its_cycle_time_unless_it_is_fixed() {
    let steps = |start, half_way| {
        format!(
            "{{ expect = {{ 'sim/flightmodel2/gear/deploy_ratio' = [{start}, 1] }} }},
             {{ press = 'sim/flight_controls/landing_gear_toggle' }}, {{ seconds = 2 }},
             {{ expect = {{ 'sim/aircraft/parts/acf_gear_deploy' = [{half_way}, 1], 'sim/aircraft/view/acf_tailnum' = 'N1' }} }}"
        )
    };
    aircraft().assert_passes("state = 'parked'", &steps(1, 0.75));
    aircraft().assert_passes("state = 'flying'", &steps(0, 0.25));
    aircraft().assert_passes(
        "state = 'zero'",
        "{ sim = { 'sim/flightmodel2/gear/deploy_ratio[0]' = 0 } },
         { press = 'sim/flight_controls/landing_gear_down' }, { seconds = 2 },
         { expect = { 'sim/cockpit2/controls/gear_handle_down' = 1, 'sim/flightmodel2/gear/deploy_ratio[0]' = 0 } }",
    );
}

#[test]
fn flaps_doors_surfaces_and_lights_follow_their_controls() {
    aircraft().assert_passes(
        "state = 'parked'",
        "{ press = 'sim/flight_controls/flaps_down' }, { press = 'sim/flight_controls/door_open_3' },
         { press = 'sim/lights/landing_02_light_on' }, { write = { 'sim/cockpit/electrical/nav_lights_on' = 1 } },
         { write = { 'sim/cockpit2/controls/yoke_roll_ratio' = 1, 'sim/joystick/yoke_pitch_ratio' = 0.5 } },
         { seconds = 1 },
         { expect = { 'sim/flightmodel2/wing/flap1_deg' = 4, 'sim/flightmodel2/misc/door_open_ratio' = [0, 0, 0.5] } },
         { expect = { 'sim/flightmodel2/wing/aileron1_deg' = [17, -21], 'sim/flightmodel2/wing/elevator1_deg[8]' = -13.5 } },
         { expect = { 'sim/flightmodel2/lights/landing_lights_brightness_ratio' = [0, 1] } },
         { expect = { 'sim/flightmodel2/lights/nav_lights_brightness_ratio' = 1 } },
         { seconds = 5 }, { expect = { 'sim/flightmodel2/controls/flap1_deploy_ratio' = 0.25 } }",
    );
}

#[test]
fn each_kind_of_command_acts() {
    for (command, dataref, before, while_held, after) in [
        ("ice/pitot_heat1_tog", "ice/ice_pitot_heat_on_copilot", 1.0, 0.0, 0.0),
        ("fuel/fuel_selector_rgt", "fuel/fuel_tank_selector", 0.0, 3.0, 3.0),
        ("engines/thrust_reverse_toggle_3", "engine/actuators/prop_mode[2]", 1.0, 3.0, 3.0),
        ("starters/engage_starter_2", "engine/actuators/ignition_key[1]", 0.0, 4.0, 0.0),
        (
            "instruments/barometer_down",
            "gauges/actuators/barometer_setting_in_hg_pilot",
            29.92,
            29.91,
            29.91,
        ),
        (
            "radios/stby_com2_coarse_up",
            "radios/actuators/com2_standby_frequency_hz",
            13655.0,
            11855.0,
            11855.0,
        ),
        (
            "transponder/transponder_tens_up",
            "radios/actuators/transponder_code",
            1273.0,
            1203.0,
            1203.0,
        ),
        ("flight_controls/rudder_trim_left", "controls/rudder_trim", 0.0, -0.2, -0.2),
        ("radios/nav1_standy_flip", "radios/actuators/nav1_frequency_hz", 10800.0, 0.0, 0.0),
    ] {
        let value = |value| format!("{{ 'sim/cockpit2/{dataref}' = {value} }}");
        let [before, while_held, after] = [before, while_held, after].map(value);
        aircraft().assert_passes(
            "",
            &format!(
                "{{ sim = {before} }}, {{ begin = 'sim/{command}' }}, {{ seconds = 1 }}, {{ expect = {while_held} }},
                 {{ end = 'sim/{command}' }}, {{ seconds = 1 }}, {{ expect = {after} }}"
            ),
        );
    }
}

#[test]
#[ignore = "needs the fact sheets in ../shared"]
fn each_simple_command_of_real_cockpits_changes_its_dataref() {
    let sheet = std::fs::read_to_string("../shared/facts/manipulators.md").unwrap();
    let rows = sheet.lines().map(|line| line.split('|').map(str::trim).collect::<Vec<_>>());
    let rows: Vec<_> = rows.filter(|cells| cells.len() == 8 && cells[6].starts_with('`')).collect();
    assert_eq!(rows.len(), 91);
    for cells in rows {
        let command = format!("sim/{}", cells[2].trim_matches('`'));
        let dataref = cells[6].split('`').nth(1).unwrap().replace('~', "sim/cockpit2");
        let mut playback =
            Playback::new(Scene::open(own("trainer/Trainer.acf"), &Default::default()).unwrap());
        playback.start(&Startup::default()).unwrap();
        playback.simulate(&dataref, 0.625);
        playback.step(1.0).unwrap();
        playback.begin_command(&command);
        playback.step(2.0).unwrap();
        assert_ne!(playback.read(&dataref), 0.625.into(), "{command}");
    }
}

#[test]
fn a_write_takes_the_type_and_is_dropped_if_the_dataref_is_read_only() {
    aircraft().xplane("xp").assert_passes(
        "",
        "{ sim = { 'sim/flightmodel2/gear/deploy_ratio[0]' = 0 } },
         { write = { 'sim/cockpit2/switches/beacon_on' = 1.9, 'sim/flightmodel2/gear/deploy_ratio[*]' = 1 } },
         { sim = { 'sim/flightmodel2/gear/deploy_ratio[1]' = 0.5 } },
         { expect = { 'sim/cockpit2/switches/beacon_on' = 1, 'sim/flightmodel2/gear/deploy_ratio' = [0, 0.5] } }",
    );
}

/// Opens the trainer's canopy and works its beacon when its own dataref is written, and counts presses.
#[derive(Default)]
struct Copilot {
    order: Dataref,
    presses: (Dataref, f64),
    canopy: Input,
    beacon: Command,
}

impl Plugin for Copilot {
    fn namespace(&self) -> &str {
        "copilot"
    }

    fn start(&mut self, setup: &mut Setup<'_>) -> Result<(), StartError> {
        self.order = setup.publish("copilot/order", Type::Int, Access::Writable)?;
        self.presses.0 = setup.publish("copilot/presses", Type::Int, Access::ReadOnly)?;
        self.canopy = setup.input("trainer/canopy/handle");
        self.beacon = setup.command("trainer/beacon_toggle")?;
        Ok(())
    }

    fn written(&mut self, dataref: Dataref, frame: &mut Frame<'_>) {
        let order = frame.stored(dataref, 0);
        frame.write(self.canopy, order).unwrap();
        for _ in 0..3 {
            frame.begin(self.beacon);
            frame.end(self.beacon);
        }
    }

    fn command(&mut self, _: Command, phase: Phase, frame: &mut Frame<'_>) {
        self.presses.1 += f64::from(phase == Phase::Begin);
        frame.store(self.presses.0, self.presses.1);
    }
}

#[test]
fn a_rust_plugin_hears_of_writes_and_writes_and_fires_in_turn() {
    let mut playback =
        Playback::new(Scene::open(own("trainer/Trainer.acf"), &Default::default()).unwrap());
    playback.load(Copilot::default()).unwrap();
    let mut startup = Startup::default();
    startup.scripts = true;
    playback.start(&startup).unwrap();
    for time in [1.0, 2.0, 3.0] {
        // Only the first write changes it.
        playback.write("copilot/order", 1.5).unwrap();
        playback.step(time).unwrap();
    }
    let names = ["trainer/canopy/open_ratio", "trainer/switches/beacon", "copilot/presses"];
    assert_eq!(names.map(|name| playback.read(name)), [1.0, 1.0, 3.0].map(Into::into));
}

#[test]
fn render_parks_an_aircraft_even_if_the_x_plane_folder_is_gone() {
    let folder = Folder::new();
    folder.aircraft(
        "ANIM_begin; ANIM_hide 0 0 sim/flightmodel2/gear/deploy_ratio[0]; ATTR_no_cull; TRIS 0 3; ANIM_end",
        &[],
    );
    let render = |flags: &str| folder.run(&format!("render plane/P.acf -o a.png --size 8{flags}"));
    render(" --state zero").assert_tells(0, "nothing can be seen");
    folder.file("plane/objanim.toml", "xplane = 'gone'");
    let outcome = render("");
    assert_eq!((outcome.status, &*outcome.err), (0, ""));
    render(" --state parked").assert_tells(2, "not an X-Plane folder");
}
