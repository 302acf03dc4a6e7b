//! Finds the mistakes in objects, aircraft and scenery packs.
//!
//! ```
//! use objanim::Severity;
//! use objanim::check::{Checker, Config};
//!
//! let report = Checker::new(Config::default())?.check(&["objs"]);
//! for finding in &report.findings {
//!     println!("{}:{}: {}", finding.path.display(), finding.line, finding.message);
//! }
//! assert_eq!(report.summary.count(Severity::Error), 0);
//! # Ok::<(), objanim::Error>(())
//! ```

mod baseline;
mod checker;
mod config;
mod context;
mod finding;
mod fix;
mod inspect;
mod inspect_pack;
mod inspect_script;
mod names;
#[cfg(feature = "cli")]
mod open_package;
mod reporter;
mod rule;
mod rules;
mod scripted;
mod summary;
mod suppressions;
mod walk;

pub use baseline::Baseline;
pub use checker::{Checker, Progress, Report};
pub use config::Config;
pub use finding::Finding;
pub use fix::Fixing;
pub(crate) use fix::Mended;
#[cfg(feature = "cli")]
pub(crate) use open_package::OpenPackage;
pub use rule::Rule;
pub use summary::Summary;
