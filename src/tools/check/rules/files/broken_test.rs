use super::*;
use crate::formats::toml_file::Toml;
use crate::sim::step::COMMAND_KEYS;
use crate::tools::pose_test;

rule! {
    /// A file of tests cannot be run, or has a slip in a name.
    ///
    /// The tests are only read. `objanim test` runs them.
    "broken-test", Warning,
    bad: "
        TRIS 0 3
        --- example.test.toml
        object = \"example.obj\"
        [[test]]
        steps = [{ expcet = { \"acme/door\" = 1 } }]",
    good: "
        --- example.test.toml
        object = \"example.obj\"
        [[test]]
        steps = [{ expect = { \"acme/door\" = 1 } }]",
}

pub(in crate::tools::check) fn report(
    toml: &Toml<'_>,
    names: PublishedNames<'_>,
    findings: &mut Findings<'_>,
) {
    if let Err(error) = pose_test::validate(toml) {
        findings.add((error.line().unwrap_or(1), 0), error.message());
    }
    let mut key = String::new();
    for (text, offset) in toml.keys_and_strings() {
        let name = text.trim_start_matches("CMND=").trim_end_matches("[*]");
        let is_command = text.starts_with("CMND=") || COMMAND_KEYS.contains(&&*key);
        // A control is named by either, and a test by anything.
        let is_known = |is_command| {
            matches!(names.look_up(name, is_command), Standing::Stock(..) | Standing::Declared(..))
        };
        if name.contains('/')
            && NameParts::flaw(name).is_none()
            && key != "name"
            && !is_known(!is_command)
        {
            let start = offset + text.find(name).unwrap_or(0);
            names.report_slip(name, is_command, toml.position(start).into(), findings);
        }
        key = text;
    }
}
