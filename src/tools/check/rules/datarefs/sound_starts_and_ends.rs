use super::*;
use crate::formats::sounds;
use crate::formats::threshold::Threshold;

rule! {
    /// A sound's start condition and its end condition hold at once.
    ///
    /// At that value the sound is started and stopped again and again, or is never heard. Only conditions on the same dataref are compared.
    /// It is only a note if the sound ends in a part of the range in which it starts, as one that plays while a value rises does.
    "sound-starts-and-ends", Warning,
    bad: "
        TRIS 0 3
        --- plane.acf
        P _obja/0/_obj_flags 2048
        P _obja/0/_v10_att_file_stl ../example.obj
        --- fmod/plane.snd
        BEGIN_SOUND_ATTACHMENT
        EVENT_START_COND sim/cockpit2/switches/beacon_on > 0
        EVENT_END_COND sim/cockpit2/switches/beacon_on < 2
        END_SOUND_ATTACHMENT",
    good: "
        --- fmod/plane.snd
        BEGIN_SOUND_ATTACHMENT
        EVENT_START_COND sim/cockpit2/switches/beacon_on > 0
        EVENT_END_COND sim/cockpit2/switches/beacon_on <= 0
        END_SOUND_ATTACHMENT",
    Sounds(check),
}

/// No real sound has more.
const MOST_CONDITIONS: usize = 30;

fn check(cx: &AircraftContext<'_>, findings: &mut Findings<'_>) {
    let Some(path) = cx.aircraft.sound_file(&cx.package.finder) else { return };
    for conditions in sounds::conditions(&file::read_text(&path).unwrap_or_default()) {
        let conditions = &conditions[..conditions.len().min(MOST_CONDITIONS)];
        for end in conditions.iter().filter(|condition| condition.is_end) {
            let starts =
                conditions.iter().filter(|start| !start.is_end && start.dataref == end.dataref);
            let wanted =
                Vec::from_iter(starts.chain([end]).map(|condition| (condition.threshold, true)));
            if wanted.len() > 1
                && let Some(value) = Threshold::find_value(&wanted)
                && (value.fract() == 0.0 || may_have_fraction(cx, &end.dataref))
            {
                let message = format!(
                    "the sound both starts and ends while {} is {value}",
                    quote(&end.dataref)
                );
                let mut only_starting = wanted.clone();
                only_starting[wanted.len() - 1].1 = false;
                let ends_within = Threshold::find_value(&only_starting).is_some()
                    && wanted.iter().all(|&(start, _)| {
                        Threshold::find_value(&[(start, false), (end.threshold, true)]).is_none()
                    });
                findings.add((end.line, 0), message).in_file(&path).harmless_if(ends_within);
            }
        }
    }
}

/// A dataref of an unknown type may well be a switch.
fn may_have_fraction(cx: &AircraftContext<'_>, dataref: &str) -> bool {
    let entry = cx.names.stock(false).and_then(|stock| stock.resolve(dataref));
    entry.and_then(|(entry, _)| entry.ty).is_some_and(|ty| !ty.is_integer())
}
