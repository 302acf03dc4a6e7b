use std::path::Path;

use super::*;

rule! {
    /// A script looks a name up before the script that creates it has loaded.
    ///
    /// A command is then not found, so its handlers are never called. A dataref reads 0 and takes no write until it is
    /// created. It is only a note for a dataref that is not used while the scripts load. XLua loads its modules in the
    /// order of their folders' names, and SASL its components in the order in which they are listed. The order of two
    /// plugins is not known, so a name that another plugin creates is not reported. It needs `--scripts`.
    "early-lookup", Warning,
    bad: "
        TRIS 0 3
        --- plane.acf
        P _obja/0/_obj_flags 2048
        P _obja/0/_v10_att_file_stl ../example.obj
        --- plugins/xlua/scripts/m/m.lua
        horn = find_command(\"acme/horn\")
        --- plugins/xlua/scripts/n/n.lua
        create_command(\"acme/horn\", \"Horn\", function() end)",
    good: "
        --- plugins/xlua/scripts/m/m.lua
        create_command(\"acme/horn\", \"Horn\", function() end)
        --- plugins/xlua/scripts/n/n.lua
        horn = find_command(\"acme/horn\")",
    Aircraft(check),
}

fn check(cx: &AircraftContext<'_>, findings: &mut Findings<'_>) {
    let Some(connections) = cx.run.map(|run| &run.connections) else { return };
    let used = HashSet::<_>::from_iter(
        suspected(cx, Suspicion::EarlyUse).map(|(at, key)| (&at.path, key)),
    );
    for (at, key) in suspected(cx, Suspicion::EarlyLookup) {
        let Some(&created) = connections.trace.lines(key, NameUsage::Create).first() else {
            continue;
        };
        let name = key.trim_start_matches("CMND=");
        let creator = connections.relative(&created.path).display();
        // A script may look for a name in order to create it if it is missing.
        let is_probe = created.path == at.path && created.line.abs_diff(at.line) <= 3;
        if !is_probe && plugin(&created.path) == plugin(&at.path) {
            findings
                .add_in_script(
                    at,
                    format!(
                        "{} is looked up before {creator}:{} creates it",
                        quote(name),
                        created.line
                    ),
                )
                .harmless_if(name == key && !used.contains(&(&at.path, key)))
                .caused_by(format!("{} {creator}", at.path.display()));
        }
    }
}

/// Its plugin's folder. A SASL project may lie outside that.
fn plugin(script: &Path) -> Option<&Path> {
    script
        .ancestors()
        .find(|folder| folder.parent().is_some_and(|above| above.ends_with("plugins")))
}
