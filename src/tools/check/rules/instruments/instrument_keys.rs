use super::*;

rule! {
    /// The key frames of an instrument or a group are not in order.
    ///
    /// Their inputs must rise or fall all the way, or else one value has two outputs. A rotary is not
    /// checked, since X-Plane matches its inputs exactly when they are not in order.
    "instrument-keys", Warning,
    bad: "
        TRIS 0 3
        --- plane.acf
        P _obja/0/_v10_att_file_stl ../example.obj
        PANEL_3D_BEGIN
        gen_needle Timer
          DATAREF sim/time/total_running_time_sec
          KEY_FRAME 0 0 1
          KEY_FRAME 150 90 1
          KEY_FRAME 30 180
        PANEL_3D_END",
    good: "
        --- plane.acf
        P _obja/0/_v10_att_file_stl ../example.obj
        PANEL_3D_BEGIN
        gen_needle Timer
          DATAREF sim/time/total_running_time_sec
          KEY_FRAME 0 0 1
          KEY_FRAME 15 90 1
          KEY_FRAME 30 180
        PANEL_3D_END",
    Aircraft(check),
}

fn check(cx: &AircraftContext<'_>, findings: &mut Findings<'_>) {
    for item in cx.panel().sections.items() {
        let inputs = Vec::from_iter(item.key_frames().map(|frame| frame[0]));
        let is_in_order = (inputs.is_sorted() || inputs.iter().rev().is_sorted())
            && (inputs.len() < 2 || inputs.first() != inputs.last());
        if !is_in_order && item.kind != "gen_rotary" && item.dataref().is_some() {
            let inputs = Vec::from_iter(inputs.iter().map(f64::to_string)).join(", ");
            findings
                .add(
                    (item.line, 1),
                    format!(
                        "the key frames of {} have inputs that neither rise nor fall: {inputs}",
                        quote(&item.label)
                    ),
                )
                .help("sort them by their inputs, or correct the one that is mistyped");
        }
    }
}
