use super::*;
use crate::dataref::is_stock;
use crate::tools::check::inspect_script::ScriptContext;

rule! {
    /// A script asks for a dataref or a command under `sim/` that X-Plane does not have.
    ///
    /// The dataref reads 0, and the command does nothing. Scripts often ask for more than they need, so
    /// with `--scripts` it is only a note if the script was not seen to use the name. Without that flag, it
    /// is only a note if X-Plane has no name like it.
    "unknown-name-in-script", Warning, needs: Datarefs,
    bad: "
        TRIS 0 3
        --- plane.acf
        P _obja/0/_obj_flags 2048
        P _obja/0/_v10_att_file_stl ../example.obj
        --- plugins/xlua/scripts/m/m.lua
        beacon = find_dataref(\"sim/cockpit2/switches/beacon\")
        function after_physics() lit = beacon end",
    good: "
        --- plugins/xlua/scripts/m/m.lua
        beacon = find_dataref(\"sim/cockpit2/switches/beacon_on\")
        function after_physics() lit = beacon end",
    Aircraft(check), Script(check_text),
}

fn check(cx: &AircraftContext<'_>, findings: &mut Findings<'_>) {
    let Some(connections) = cx.run.map(|run| &run.connections) else { return };
    for key in connections.trace.names.keys() {
        let (name, is_command) =
            key.strip_prefix("CMND=").map_or((key.as_str(), false), |name| (name, true));
        if !is_stock(name)
            || connections.endpoint(key) != Endpoint::Missing
            || cx.names.is_vouched_for(name)
        {
            continue;
        }
        let lines = |usage| connections.trace.lines(key, usage);
        let used_in: HashSet<_> = [NameUsage::Read, NameUsage::Write]
            .into_iter()
            .flat_map(lines)
            .map(|at| &at.path)
            .collect();
        for at in lines(NameUsage::Find) {
            findings
                .add((at.line, 0), connections.fault(key).unwrap_or_default())
                .in_file(&at.path)
                .help(cx.names.help_for_unlisted(name, is_command))
                .harmless_if(
                    !is_command
                        && !used_in.contains(&at.path)
                        && cx.names.xplane.doubt(name).is_none(),
                );
        }
    }
}

fn check_text(cx: &ScriptContext<'_>, findings: &mut Findings<'_>) {
    for (name, is_command, offset) in cx.looked_up_names() {
        if is_stock(name)
            && matches!(cx.names.look_up(name, is_command), Standing::Unlisted)
            && let Some(finding) =
                cx.names.report_slip(name, is_command, cx.place_of(offset), findings)
        {
            let has_guess = finding.fix.is_some();
            finding.harmless_if(!has_guess && cx.names.xplane.doubt(name).is_none());
        }
    }
}
