//! Judges a control by where its names lead, and by what was seen of it.

use serde::Serialize;

use super::trial::Circumstances;
use super::{Place, Report, ScriptError};
use crate::base::text::{SourceLine, quote};
use crate::dataref::{Access, Ownership, split_index};
use crate::formats::lua::flow::Outlet;
use crate::obj8::Role;
use crate::scene::Control;
use crate::sim::{Endpoint, NameUsage, Observation, simulator};

/// From the worst to the best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// Its command or dataref leads nowhere, or it takes no clicks.
    Dead,
    /// Operating it makes a script fail.
    Fails,
    /// Its outcome depends on the frame rate, or on how many frames it is held.
    Unreliable,
    /// Only a sound is attached to its command, or depends on its dataref.
    SoundOnly,
    /// A script puts its dataref back.
    Undone,
    /// It leads nowhere here, but something that was not run may supply it.
    Unverified,
    /// It is connected, but nothing came of it.
    NoEffectSeen,
    /// It moves its own part, and nothing else depends on it.
    MovesOnlyItself,
    /// It fires a command of the simulator's that the stand-in does not imitate.
    LeftToSimulator,
    /// It changed another part, a display, a value beyond its own, or what another control does.
    Works,
    /// It is only meant to take clicks, or to pass them to a device.
    Passive,
}

pub(super) struct Judgement {
    pub(super) verdict: Verdict,
    pub(super) reason: Option<String>,
    /// The reason is about one line of a script, and so is this control's alone.
    pub(super) blames_line: bool,
}

impl Verdict {
    fn because(self, reason: impl Into<String>) -> Judgement {
        Judgement { verdict: self, reason: Some(reason.into()), blames_line: false }
    }

    fn blaming(self, reason: String) -> Judgement {
        Judgement { blames_line: true, ..self.because(reason) }
    }

    fn plainly(self) -> Judgement {
        Judgement { verdict: self, reason: None, blames_line: false }
    }
}

/// The line of a script that takes back what a control writes, so that nothing is left after the release.
fn undoing_line<'a>(control: &Control, seen: &'a Observation) -> Option<&'a SourceLine> {
    if control.fires_commands() || control.kind() == "push" {
        return None;
    }
    let Some(effect) = seen.effects.values().next() else { return seen.undone_by.as_ref() };
    let is_back =
        effect.course.iter().all(|&(value, is_pressed)| is_pressed || Some(value) == effect.from);
    effect.by.as_ref().filter(|_| is_back && seen.effects.len() == 1)
}

impl Report {
    /// What is wrong with the control or its names, whatever was seen.
    pub(super) fn fault(&self, control: &Control) -> Option<Judgement> {
        let connections = &self.connections;
        if !control.takes_clicks() && !control.names().is_empty() {
            return Some(
                Verdict::Dead.because("it is not in the cockpit object, so it takes no clicks"),
            );
        }
        let mut faults = Vec::new();
        for key in control.keys() {
            if connections.describe(&key).is_some_and(|owned| owned.access == Access::ReadOnly) {
                faults.push((Verdict::Dead, format!("{} is read-only", quote(&key))));
            }
            let Some(mut fault) = connections.fault(&key) else { continue };
            if control.fires_commands()
                && let Some(created) = self.places(&key, NameUsage::Create).first()
            {
                fault += &format!(", which {created} creates");
            }
            faults.push(match connections.excuse(&key) {
                Some(excuse) => (Verdict::Unverified, format!("{fault}; {excuse}")),
                None if connections.endpoint(&key) == Endpoint::Sound => {
                    (Verdict::SoundOnly, fault)
                }
                None => (Verdict::Dead, fault),
            });
        }
        faults.dedup();
        let worst = faults.iter().map(|(verdict, _)| *verdict).min()?;
        Some(worst.because(Vec::from_iter(faults.into_iter().map(|(_, fault)| fault)).join("; ")))
    }

    /// Whether nothing but a sound can come of what a control has changed, in any conditions.
    pub(super) fn is_dead_end(&self, control: &Control, seen: &Observation) -> bool {
        !seen.effects.is_empty()
            && self.other_use(seen).is_none()
            && self.connections.outlet(&seen.keys_with(control)).0 < Outlet::Other
    }

    /// A line outside the scripts that may light, show or emit something by one of the effects.
    fn other_use(&self, seen: &Observation) -> Option<&SourceLine> {
        let uses = seen
            .effects
            .values()
            .filter_map(|effect| self.connections.object_uses.get(split_index(&effect.name).0));
        let other = uses
            .flatten()
            .find(|(role, _)| !matches!(role, Role::Rotate | Role::Translate | Role::Manipulator));
        other.map(|(_, line)| line)
    }

    /// Whether something here could answer the control.
    pub(super) fn may_act(&self, control: &Control) -> bool {
        let is_answered =
            |key: String| match (self.connections.endpoint(&key), key.strip_prefix("CMND=")) {
                (Endpoint::Simulator, Some(command)) => simulator::imitates(command),
                (endpoint, _) => matches!(endpoint, Endpoint::Simulator | Endpoint::Script),
            };
        control.takes_clicks() && control.keys().any(is_answered)
    }

    /// For a control whose names all lead somewhere.
    pub(super) fn judge(
        &self,
        control: &Control,
        seen: &Observation,
        handlers: &[Place],
        circumstances: &Circumstances,
    ) -> Judgement {
        let names = control.names();
        let is_command = control.fires_commands();
        if let Some(fault) = seen.errors.first() {
            let error = self.script_error(fault);
            let verdict = if error.is_sandbox_limit { Verdict::Unverified } else { Verdict::Fails };
            let line = error.line.unwrap_or(1);
            return verdict.because(format!("{}:{line}: {}", error.path, error.message));
        }
        if names.is_empty() {
            let has_acted =
                control.kind() == "display" && (seen.reaches_beyond() || !seen.effects.is_empty());
            return if has_acted { Verdict::Works } else { Verdict::Passive }.plainly();
        }
        let may_be_read_only = |name: &&String| {
            self.connections.ownership(name) == Some(Ownership::Presumed)
                && !simulator::operates(name)
        };
        if !is_command && let Some(name) = names.iter().find(may_be_read_only) {
            let name = quote(name);
            return Verdict::Unverified
                .because(format!("only X-Plane's lists can tell whether {name} takes a write"));
        }
        if let Some(reason) = &circumstances.unreliability {
            return Verdict::Unreliable.because(reason);
        }
        if seen.reaches_beyond() {
            return Verdict::Works.plainly();
        }
        if let Some(other) = &circumstances.enables {
            return Verdict::Works.because(format!("{other} acts only after it"));
        }
        if is_command && handlers.is_empty() && !names.iter().any(|name| simulator::imitates(name))
        {
            return Verdict::LeftToSimulator.plainly();
        }
        if let Some(line) = undoing_line(control, seen) {
            return Verdict::Undone
                .blaming(format!("{} writes its dataref back at once", self.place(line)));
        }
        if let Some(error) = self.sandbox_error_in(handlers).filter(|_| seen.parts.is_empty()) {
            return Verdict::Unverified.because(format!(
                "its script could not run to its end: {}:{}",
                error.path,
                error.line.unwrap_or(1)
            ));
        }
        if seen.effects.is_empty() {
            Verdict::NoEffectSeen.because("nothing changed")
        } else {
            self.judge_readers(control, seen)
        }
    }

    /// One that comes in the script of a handler although nothing is touched.
    fn sandbox_error_in(&self, handlers: &[Place]) -> Option<ScriptError> {
        let mut errors = self.connections.faults.iter().map(|fault| self.script_error(fault));
        errors.find(|error| {
            error.is_sandbox_limit && handlers.iter().any(|handler| handler.path == error.path)
        })
    }

    /// For a control that has changed only datarefs of its own.
    fn judge_readers(&self, control: &Control, seen: &Observation) -> Judgement {
        let (outlet, line) = self.connections.outlet(&seen.keys_with(control));
        if let Some(line) =
            line.as_ref().filter(|_| outlet == Outlet::Other).or(self.other_use(seen))
        {
            return Verdict::NoEffectSeen
                .blaming(format!("{} depends on it, but nothing came of that", self.place(line)));
        }
        match (line, seen.parts.is_empty()) {
            (Some(sound), has_no_part) => {
                let verdict =
                    if has_no_part { Verdict::SoundOnly } else { Verdict::MovesOnlyItself };
                verdict.blaming(format!("only the sound at {} depends on it", self.place(&sound)))
            }
            (None, true) => Verdict::NoEffectSeen.because("nothing reads what it changes"),
            (None, false) => Verdict::MovesOnlyItself.because("nothing else reads what it changes"),
        }
    }
}

#[cfg(all(test, feature = "scripts"))]
mod tests {
    use super::Verdict::*;
    use crate::sim::fixture::{aircraft, with_panel};

    #[test]
    fn a_switch_is_judged_by_what_its_script_makes_of_it() {
        for (script, verdict, reason) in [
            ("function after_physics() on = 0 end", Undone, "writes its dataref back"),
            ("function after_physics() lamp = on end", Works, ""),
            ("function heard() lamp = on end", NoEffectSeen, "m0.lua:2 depends on it"),
            (
                "function heard() run_after_time(print, 99) end",
                NoEffectSeen,
                "m0.lua:2 depends on it",
            ),
            ("function heard() end", NoEffectSeen, "nothing reads"),
            ("function heard() lamp = on.x end", Fails, "m0.lua:2"),
            ("function heard() require('ffi').C.beep() end", Unverified, "native code"),
            (
                "function after_physics() if on then require('ffi').C.beep() end end",
                Unverified,
                "to its end",
            ),
        ] {
            let names = "lamp = create_dataref('a/lamp', 'number') on = create_dataref('a/on', 'number', heard or function() end)";
            let (_folder, scene) = aircraft(
                "ATTR_manip_toggle hand 1 0 a/on; TRIS 0 3",
                &[&format!("\n{script}\n{names}")],
            );
            let control = &crate::wiring::run(&scene, &Default::default()).unwrap().controls[0];
            let told = control.reason.as_deref().unwrap_or_default();
            assert!(control.verdict == verdict && told.contains(reason), "{script}: {control:?}");
        }
    }

    #[test]
    fn a_key_that_changes_only_a_display_works_and_a_clock_on_it_is_no_effect() {
        let script = "size = { 1024, 1024 } local font, page, frames = loadFont('none.ttf'), 'MENU', 0
            registerCommandHandler(createCommand('a/next', ''), 0, function() page = 'FUEL' end)
            registerCommandHandler(createCommand('a/idle', ''), 0, function() math.random() end)
            function update() frames = frames + 1 end
            function draw() for y, text in pairs { page, frames, math.random() } do drawText(font, 0, 300 * y, text, 9) end end";
        let keys = ["gen_trigger Next; COMMAND a/next", "gen_trigger Idle; COMMAND a/idle"];
        let (_folder, scene) =
            with_panel(&keys, &[("plugins/sasl/data/modules/main.lua", script.as_bytes())]);
        let controls = crate::wiring::run(&scene, &Default::default()).unwrap().controls;
        assert_eq!([controls[0].verdict, controls[1].verdict], [Works, NoEffectSeen]);
        assert_eq!(controls[0].displays[0].to_string(), "the panel, which shows `FUEL`");
    }
}
