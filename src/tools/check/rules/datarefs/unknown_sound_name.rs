use super::*;
use crate::dataref::key_of;
use crate::formats::sounds::{self, SoundName};

rule! {
    /// A sound in `fmod/NAME.snd` waits for a dataref or a command that does not exist.
    ///
    /// The dataref reads 0, so the sound never starts or never stops. Names under `sim/` are looked up
    /// in X-Plane's lists. Other names are checked for slips, or with `--scripts` against what the
    /// scripts really create.
    "unknown-sound-name", Warning,
    bad: "
        TRIS 0 3
        --- plane.acf
        P _obja/0/_obj_flags 2048
        P _obja/0/_v10_att_file_stl ../example.obj
        --- fmod/plane.snd
        A
        1000
        ACF_SOUNDS
        BEGIN_SOUND_ATTACHMENT
        EVENT_NAME /horn
        EVENT_START_COND sim/cockpit2/switches/beacon_o > 0
        END_SOUND_ATTACHMENT",
    good: "
        --- fmod/plane.snd
        A
        1000
        ACF_SOUNDS
        BEGIN_SOUND_ATTACHMENT
        EVENT_NAME /horn
        EVENT_START_COND sim/cockpit2/switches/beacon_on > 0
        END_SOUND_ATTACHMENT",
    Sounds(check),
}

fn check(cx: &AircraftContext<'_>, findings: &mut Findings<'_>) {
    let Some(path) = cx.aircraft.sound_file(&cx.package.finder) else { return };
    let mut told = HashSet::new();
    for SoundName { word, is_command } in sounds::names(&file::read_text(&path).unwrap_or_default())
    {
        let name = &word.text;
        if !told.insert(split_index(name).0.to_owned()) {
            continue;
        }
        let connections =
            cx.run.map(|run| &run.connections).filter(|_| !cx.names.is_vouched_for(name));
        let key = key_of(name, is_command);
        let finding = match (
            cx.names.report_slip(name, is_command, word.position.into(), findings),
            connections,
        ) {
            (Some(finding), _) => finding,
            (None, Some(connections)) => match connections.fault(&key) {
                Some(fault) => {
                    findings.add(word.position, fault).unless_excused(connections.excuse(&key))
                }
                None => continue,
            },
            _ => continue,
        };
        finding.in_file(&path);
    }
}
