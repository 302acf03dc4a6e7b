use super::*;
use crate::formats::acf::{PanelItem, PanelKey};

rule! {
    /// The show conditions of an instrument can never all hold.
    ///
    /// Those of the groups around it count too. It is a note, since some authors hide an old instrument
    /// in this way.
    "instrument-never-shown", Note,
    bad: "
        TRIS 0 3
        --- plane.acf
        P _obja/0/_v10_att_file_stl ../example.obj
        PANEL_3D_BEGIN
        gen_LED Flaps
          SHOW_GREATER 20 sim/time/total_running_time_sec
          SHOW_LESS 3 sim/time/total_running_time_sec
        PANEL_3D_END",
    good: "
        --- plane.acf
        P _obja/0/_v10_att_file_stl ../example.obj
        PANEL_3D_BEGIN
        gen_LED Flaps
          SHOW_GREATER 20 sim/time/total_running_time_sec
          SHOW_LESS 30 sim/time/total_running_time_sec
        PANEL_3D_END",
    Aircraft(check),
}

fn check(cx: &AircraftContext<'_>, findings: &mut Findings<'_>) {
    let sections = &cx.panel().sections;
    check_group(&sections.flat, &[], findings);
    check_group(&sections.solid, &[], findings);
}

/// The least and the greatest value for which a condition holds.
fn range(condition: &PanelKey) -> Option<[f64; 2]> {
    let bound = *condition.numbers.first().filter(|_| condition.dataref().is_some())?;
    Some(match &*condition.name {
        "SHOW_LESS" => [f64::MIN, bound],
        "SHOW_GREATER" => [bound, f64::MAX],
        _ => [bound, bound],
    })
}

fn check_group(group: &PanelItem, outer: &[(&PanelKey, [f64; 2])], findings: &mut Findings<'_>) {
    'items: for item in &group.children {
        let mut conditions = outer.to_vec();
        for (key, [least, most]) in item.keys.iter().filter_map(|key| Some((key, range(key)?))) {
            let excludes = |(other, [low, high]): &&(&PanelKey, [f64; 2])| {
                other.text == key.text && (most < *low || *high < least)
            };
            if let Some((other, _)) = conditions.iter().find(excludes) {
                let message = format!(
                    "{} is never shown, since this and line {} cannot both hold",
                    quote(&item.label),
                    other.position.0
                );
                findings
                    .add(key.position, message)
                    .help("an instrument is shown only while all its conditions hold");
                continue 'items;
            }
            conditions.push((key, [least, most]));
        }
        check_group(item, &conditions, findings);
    }
}
