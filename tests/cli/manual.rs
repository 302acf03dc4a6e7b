//! The commands in the README and in `docs/` run as they are written.

use crate::folder::{Folder, run, run_in};

/// The lines of `sh` blocks that run this command, as words.
fn commands(page: &str) -> Vec<Vec<String>> {
    let blocks = page.split("```").skip(1).step_by(2).filter(|block| block.starts_with("sh"));
    let lines = blocks.flat_map(str::lines).filter_map(|line| line.strip_prefix("objanim "));
    let words = |line: &str| {
        let mut words = Vec::new();
        for (place, piece) in line.split(" #").next().unwrap().split(['\'', '"']).enumerate() {
            match place % 2 {
                0 => words.extend(piece.split_whitespace().map(String::from)),
                _ => words.push(piece.into()),
            }
        }
        words
    };
    lines.map(words).collect()
}

fn assert_runs(page: &std::path::Path) -> usize {
    let folder = Folder::new();
    for entry in walkdir::WalkDir::new("objs").into_iter().map(Result::unwrap) {
        if entry.file_type().is_file() {
            folder.file(entry.path().to_str().unwrap(), std::fs::read(entry.path()).unwrap());
        }
    }
    let mut commands = commands(&std::fs::read_to_string(page).unwrap());
    // Servers run in real time, and have tests of their own.
    commands.retain(|words| words[0] != "view" && !words.contains(&"--listen".into()));
    for words in &commands {
        // A debug build is too slow for a whole animation.
        let is_animation = words.iter().any(|word| word.ends_with(".gif"));
        let smaller = ["--size", "16x16", "--fps", "2"].into_iter().filter(|_| is_animation);
        let outcome = run_in(folder.path(), words.iter().map(String::as_str).chain(smaller));
        assert_eq!(outcome.status, 0, "{}: {words:?}: {outcome:?}", page.display());
    }
    commands.len()
}

#[test]
fn the_readmes_commands_run() {
    assert!(assert_runs("README.md".as_ref()) >= 3);
}

#[test]
fn the_manuals_commands_run() {
    let pages = std::fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|page| page.extension().is_some_and(|extension| extension == "md"));
    assert!(pages.map(|page| assert_runs(&page)).sum::<usize>() >= 10);
}

#[test]
fn every_command_has_examples_and_completions() {
    let (help, script) = (run("--help").out, run("completions bash").out);
    let listed = help.split("Commands:").nth(1).unwrap().split("Options:").next().unwrap();
    let names = listed
        .lines()
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|command| !["", "help"].contains(command));
    let names: Vec<_> = names.collect();
    assert!(names.contains(&"diff") && script.contains("--write-baseline"));
    for name in names {
        assert!(
            run(&format!("{name} --help")).out.contains(&format!("Examples:\n  objanim {name}")),
            "{name}"
        );
    }
}

const SCRIPT: &str = "plugins/xlua/scripts/trainer/trainer.lua";
/// Each file, with a right text and the wrong one in its place.
const SLIPS: [(&str, &str, &str); 3] = [
    ("objects/cockpit.obj", "hand trainer/beacon_toggle", "hand trainer/beacon_togle"),
    ("objects/cockpit.obj", "1 0 trainer/canopy/handle", "1 0 trainer/canopy/open_ratio"),
    (SCRIPT, "volts = bus_volts\n", "volts = bus_volt\n"),
];

#[test]
fn the_readmes_findings_are_what_check_says() {
    let (folder, readme) = (Folder::new(), std::fs::read_to_string("README.md").unwrap());
    folder.run("init objs --sample");
    for (file, right, wrong) in SLIPS {
        let file = format!("objs/trainer/{file}");
        let text = String::from_utf8(folder.read(&file)).unwrap();
        folder.file(&file, text.replacen(right, wrong, 1));
    }
    let said =
        run_in(&folder.path().join("objs/trainer"), "check --scripts --format concise".split(' '))
            .out
            .replace('\\', "/");
    let shown = readme.split("```text").nth(1).unwrap().split("```").next().unwrap().trim();
    assert!(
        shown.lines().count() >= SLIPS.len() && shown.lines().all(|line| said.contains(line)),
        "{said}"
    );
}

/// As GitHub makes it.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
    words.replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "")
}

#[test]
fn each_link_leads_to_a_file_and_a_heading() {
    let pages = std::fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path());
    for page in pages.chain(["README.md".into(), "CHANGELOG.md".into()]) {
        let text = std::fs::read_to_string(&page).unwrap_or_default();
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let lines = std::fs::read_to_string(&target).unwrap_or_default();
            let has_heading =
                lines.lines().any(|line| line.starts_with('#') && anchor(line) == heading);
            assert!(
                target.exists() && (heading.is_empty() || has_heading),
                "{}: {link}",
                page.display()
            );
        }
    }
}
