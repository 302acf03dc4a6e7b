use super::*;
use crate::formats::lua::writes::WriteAnalysis;

rule! {
    /// A script publishes a dataref that objects or instruments read, but nothing can ever write it.
    ///
    /// No manipulator or instrument writes it, and the scripts only read it, so the part never
    /// moves. It needs `--scripts`. It is a note, since some authors keep such a dataref as a setting
    /// that users change with a dataref editor.
    "unwritten-dataref", Note,
    bad: "
        ANIM_begin
        ANIM_rotate 0 1 0 0 90 0 1 acme/door
        TRIS 0 3
        ANIM_end
        --- plane.acf
        P _obja/0/_obj_flags 2048
        P _obja/0/_v10_att_file_stl ../example.obj
        --- plugins/xlua/scripts/m/m.lua
        door = create_dataref(\"acme/door\", \"number\")",
    good: "
        --- plugins/xlua/scripts/m/m.lua
        door = create_dataref(\"acme/door\", \"number\")
        function after_physics() door = 1 end",
    Aircraft(check),
}

fn check(cx: &AircraftContext<'_>, findings: &mut Findings<'_>) {
    let Some(run) = cx.run else { return };
    let connections = &run.connections;
    let trace = &run.connections.trace;
    let analysis = WriteAnalysis::new(cx.package.programs.files().map(|file| &**file.script()));

    for (name, uses) in &connections.object_uses {
        let (Some(publication), [created]) = (
            connections.describe(name).filter(|owned| owned.is_plugins()),
            &trace.lines(name, NameUsage::Create)[..],
        ) else {
            continue;
        };
        let is_writable = publication.access == Access::Writable;
        let is_operated = uses.iter().any(|(role, _)| *role == Role::Manipulator);
        // A custom light's dataref may well be constant.
        let Some((_, reader)) = uses.iter().find(|(role, _)| *role != Role::Light) else {
            continue;
        };
        let has_unseen_writer = is_writable
            && (connections.unrun_plugins.iter().any(|plugin| plugin.may_supply(name))
                || !run.has_cockpit);
        if is_operated
            || has_unseen_writer
            || !trace.opaque.is_empty() && (is_writable || trace.is_created_opaquely(name))
            || !trace.lines(name, NameUsage::Write).is_empty()
            || !analysis.is_never_written(name)
        {
            continue;
        }
        let reader = format!("{}:{}", connections.relative(&reader.path).display(), reader.line);
        findings
            .add(
                (created.line, 0),
                format!("nothing can write {}, so the part at {reader} never changes", quote(name)),
            )
            .in_file(&created.path)
            .help("write it in a script, or give it a manipulator");
    }
}
