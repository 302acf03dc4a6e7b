use super::*;

rule! {
    /// An instrument has a type that X-Plane lacks, or a word where a number belongs.
    ///
    /// Plane Maker writes neither, so they come from editing the `.acf` by hand. The instrument is then
    /// left out, or has a wrong place or value.
    "bad-instrument", Warning,
    bad: "
        TRIS 0 3
        --- plane.acf
        P _obja/0/_v10_att_file_stl ../example.obj
        PANEL_3D_BEGIN
        gen_led Flaps
          POS 1O0 50
        PANEL_3D_END",
    good: "
        --- plane.acf
        P _obja/0/_v10_att_file_stl ../example.obj
        PANEL_3D_BEGIN
        gen_LED Flaps
          POS 100 50
        PANEL_3D_END",
    Aircraft(check),
}

const TYPES: &str =
    "annun handle LED needle pie pointer radiofreq rheostat rolling rotary tape text trigger";

fn check(cx: &AircraftContext<'_>, findings: &mut Findings<'_>) {
    for item in cx.panel().sections.items() {
        if let Some(kind) =
            item.generic().filter(|&kind| !TYPES.split(' ').any(|known| known == kind))
        {
            let meant = TYPES
                .split(' ')
                .collect::<Speller>()
                .suggest(kind)
                .map(|known| format!("gen_{known}"));
            if meant.is_some() {
                findings
                    .add((item.line, 1), format!("X-Plane has no instrument {}", quote(&item.kind)))
                    .suggest(meant.as_deref());
            }
        }
        for key in &item.keys {
            if matches!(&*key.name, "POS" | "SIZE" | "KEY_FRAME" | "DIGITS") && !key.text.is_empty()
            {
                findings.add(
                    key.position,
                    format!("`{}` takes numbers, not {}", key.name, quote(&key.text)),
                );
            }
        }
    }
}
