//! Checks a folder from a program, and prints what is more than a note.

use objanim::Severity;
use objanim::check::{Checker, Config};

fn main() -> Result<(), objanim::Error> {
    let folder = std::env::args().nth(1).unwrap_or("objs".into());
    let report = Checker::new(Config::discover(&folder)?)?.check(&[&folder]);

    for finding in report.findings.iter().filter(|finding| finding.severity > Severity::Note) {
        println!("{}:{}: {}", finding.path.display(), finding.line, finding.message);
    }
    println!("{} objects, {} errors", report.summary.files, report.summary.count(Severity::Error));
    Ok(())
}
