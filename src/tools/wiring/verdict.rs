//! Judges a control by where its names lead, and by what was seen of it.

use serde::Serialize;

use super::{Place, Report};
use crate::base::text::quote;
use crate::dataref::{Access, Ownership, split_index};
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
    /// It leads nowhere here, but something that was not run may supply it.
    Unverified,
    /// It is connected, but at most its own dataref changed.
    NoEffectSeen,
    /// It fires a command of the simulator's that the stand-in does not imitate, or plays a sound.
    LeftToSimulator,
    /// It moved a part, or changed a display or another dataref than its own.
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

    fn plainly(self) -> Judgement {
        Judgement { verdict: self, reason: None, blames_line: false }
    }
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
                None => (Verdict::Dead, fault),
            });
        }
        faults.dedup();
        let worst = faults.iter().map(|(verdict, _)| *verdict).min()?;
        Some(worst.because(Vec::from_iter(faults.into_iter().map(|(_, fault)| fault)).join("; ")))
    }

    /// For a control whose names all lead somewhere.
    pub(super) fn judge(
        &self,
        control: &Control,
        seen: &Observation,
        handlers: &[Place],
    ) -> Judgement {
        let (names, is_command) = (control.names(), control.fires_commands());
        if let Some(fault) = seen.errors.first() {
            let error = self.script_error(fault);
            let verdict = if error.is_sandbox_limit { Verdict::Unverified } else { Verdict::Fails };
            let line = error.line.unwrap_or(1);
            return verdict.because(format!("{}:{line}: {}", error.path, error.message));
        }
        if names.is_empty() {
            let has_acted =
                control.kind() == "display" && (seen.is_visible() || !seen.effects.is_empty());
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
        let leads_to =
            |endpoint| control.keys().any(|key| self.connections.endpoint(&key) == endpoint);
        let is_own =
            |changed: &str| names.iter().any(|name| split_index(name).0 == split_index(changed).0);
        let changes_others = seen.effects.values().any(|effect| !is_own(&effect.name));
        let sets_simulator = !seen.effects.is_empty() && leads_to(Endpoint::Simulator);
        if changes_others || sets_simulator || seen.is_visible() {
            return Verdict::Works.plainly();
        }
        if leads_to(Endpoint::Sound) {
            return Verdict::LeftToSimulator.because("no script handles it, but it plays a sound");
        }
        if is_command && handlers.is_empty() && !names.iter().any(|name| simulator::imitates(name))
        {
            return Verdict::LeftToSimulator.plainly();
        }
        let blaming =
            |reason| Judgement { blames_line: true, ..Verdict::NoEffectSeen.because(reason) };
        match (&seen.undone_by, self.places(&names[0], NameUsage::Find).first()) {
            (Some(line), _) if seen.effects.is_empty() && !is_command => {
                blaming(format!("{} writes its dataref back at once", self.place(line)))
            }
            _ if seen.effects.is_empty() => Verdict::NoEffectSeen.because("nothing changed"),
            _ if !handlers.is_empty() => {
                Verdict::NoEffectSeen.because("only its own dataref changed")
            }
            (_, Some(finder)) => blaming(format!(
                "only its own dataref changed, which {finder} names but was not seen to read"
            )),
            (_, None) => Verdict::NoEffectSeen
                .because("only its own dataref changed, and no script asks for that"),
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
            ("function after_physics() on = 0 end", NoEffectSeen, "writes its dataref back"),
            ("function heard() lamp = on end", Works, ""),
            ("function heard() lamp = on.x end", Fails, "m0.lua:2"),
            ("function heard() require('ffi').C.beep() end", Unverified, "native code"),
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
