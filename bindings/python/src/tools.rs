//! The tools. Each works without holding the interpreter's lock, and gives its result as JSON.

use std::path::PathBuf;

use objanim::check::{Checker, Config, Fixing};
use objanim::pose_test;
use pyo3::prelude::*;
use serde_json::json;

use crate::error::{self, Failure, Result};
use crate::feeds::{AirportArguments, FeedArguments, state_named};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct CheckArguments {
    xplane: Option<PathBuf>,
    datarefs: Vec<PathBuf>,
    scripts: Option<bool>,
    native: bool,
    select: Vec<String>,
    ignore: Vec<String>,
    park: Vec<String>,
    fix: bool,
    unsafe_fixes: bool,
}

#[pyfunction]
pub(crate) fn check(
    python: Python<'_>,
    paths: Vec<PathBuf>,
    given: CheckArguments,
) -> Result<String> {
    let mut fixing = Fixing::default();
    fixing.includes_unsafe = given.unsafe_fixes;
    python.detach(|| {
        let mut findings = Vec::new();
        let mut passed = true;
        let mut fixed = 0;
        for (mut config, paths) in Config::discover_each(&paths)? {
            config.xplane = given.xplane.clone().or(config.xplane);
            config.datarefs.extend_from_slice(&given.datarefs);
            config.scripts = given.scripts.unwrap_or(config.scripts || given.native);
            config.native = given.native;
            config.park.extend(given.park.iter().cloned().map(Into::into));
            config.select_only(&given.select);
            config.ignore.extend_from_slice(&given.ignore);
            config.fixing = given.fix.then_some(fixing);
            let mut report = Checker::new(config)?.check(&paths);
            if let Some(error) = report.summary.unwritten.pop() {
                return Err(error.into());
            }
            findings.extend(report.findings);
            passed &= !report.summary.has_failed;
            fixed += report.summary.fixed();
        }
        Ok(json!({ "findings": findings, "passed": passed, "fixed": fixed }).to_string())
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct WiringArguments {
    xplane: Option<PathBuf>,
    datarefs: Vec<PathBuf>,
    state: Option<String>,
    controls: Vec<String>,
    after: Option<(PathBuf, String)>,
    native: bool,
    thorough: bool,
    seed: u64,
    write_tests: Option<PathBuf>,
    force: bool,
}

#[pyfunction]
pub(crate) fn wiring(python: Python<'_>, path: PathBuf, given: WiringArguments) -> Result<String> {
    let mut options = objanim::wiring::Options::default();
    options.xplane = given.xplane;
    options.datarefs = given.datarefs;
    options.state = given.state.as_deref().map(state_named).transpose()?;
    options.controls = given.controls;
    options.after = given.after;
    options.native = given.native;
    options.thorough = given.thorough;
    options.seed = given.seed;
    options.write_tests = given.write_tests;
    options.force = given.force;
    python.detach(|| {
        let scene = objanim::scene::Scene::open(&path, &Default::default())?;
        let report = objanim::wiring::run(&scene, &options)?;
        Ok(json!([report, report.findings(&path), report.notes(), report.passes()]).to_string())
    })
}

#[pyfunction]
pub(crate) fn diff(
    python: Python<'_>,
    paths: [PathBuf; 2],
    tolerance: f32,
    appearance: bool,
    scripts: bool,
    xplane: Option<PathBuf>,
) -> Result<String> {
    python.detach(|| {
        let mut options = objanim::diff::Options::default();
        (options.scripts, options.xplane) = (scripts, xplane);
        (options.tolerance, options.appearance) = (tolerance, appearance);
        let mut all = Vec::new();
        for file in objanim::diff::compare(&paths[0], &paths[1], &options)? {
            let [old, new] =
                file.paths.each_ref().map(|path| Some(path.as_ref()?.to_string_lossy()));
            all.extend(file.differences?.iter().map(|difference| json!([old, new, difference])));
        }
        Ok(json!(all).to_string())
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct ExportArguments {
    feeds: FeedArguments,
    airport: AirportArguments,
    seconds: Option<f64>,
    distance: Option<f64>,
    dataref: Option<String>,
    picks: Vec<String>,
    driver: Option<PathBuf>,
    loops: Option<bool>,
    tolerance_mm: Option<f64>,
    method: Option<String>,
    frames: Option<usize>,
    megabytes: Option<f64>,
    lods: bool,
    scale: Option<f64>,
    heading: Option<f64>,
    joint_datarefs: Option<String>,
    outside_textures: bool,
    force: bool,
}

#[pyfunction]
pub(crate) fn export(
    python: Python<'_>,
    paths: [PathBuf; 2],
    given: ExportArguments,
) -> Result<String> {
    use objanim::export::{Method, Options, convert};

    let mut options = Options::default();
    options.feeds = given.feeds.try_into()?;
    options.airport = given.airport.into_options(&options.feeds);
    options.seconds = given.seconds;
    options.distance = given.distance;
    options.outside_textures = given.outside_textures;
    options.force = given.force;
    options.bake.dataref = given.dataref;
    options.bake.picks = given.picks;
    options.bake.driver = given.driver;
    options.bake.loops = given.loops;
    options.bake.tolerance = given.tolerance_mm.map(|millimetres| millimetres / 1000.0);
    options.bake.frames = given.frames;
    options.bake.no_lods = !given.lods;
    options.bake.megabytes = given.megabytes;
    options.bake.scale = given.scale;
    options.bake.heading = given.heading;
    options.bake.joint_datarefs = given.joint_datarefs;
    options.bake.method = match given.method.as_deref() {
        None => None,
        Some("rigid") => Some(Method::Rigid),
        Some("shapes") => Some(Method::Shapes),
        Some("flipbook") => Some(Method::Flipbook),
        Some(_) => return Err(Failure::new("`method` must be `rigid`, `shapes` or `flipbook`")),
    };
    let report = python.detach(|| convert(&paths[0], &paths[1], &options))?;
    Ok(json!([report, report.warnings]).to_string())
}

#[pyfunction]
pub(crate) fn test(
    python: Python<'_>,
    paths: Vec<PathBuf>,
    xplane: Option<PathBuf>,
    datarefs: Vec<PathBuf>,
    native: bool,
    coverage: Option<PathBuf>,
) -> Result<String> {
    let mut options = pose_test::Options::default();
    options.xplane = xplane;
    options.datarefs = datarefs;
    options.native = native;
    options.coverage = coverage.is_some();
    python.detach(|| {
        let mut outcomes = Vec::new();
        for file in pose_test::find(&paths)? {
            outcomes.extend(options.run(file));
        }
        if let Some(path) = coverage {
            pose_test::write_lcov(&pose_test::coverage(&outcomes), &path, false)?;
        }
        Ok(json!(outcomes).to_string())
    })
}

#[pyfunction]
pub(crate) fn rename(
    python: Python<'_>,
    names: Vec<(String, String)>,
    paths: Vec<PathBuf>,
    everywhere: bool,
    objects_only: bool,
    merge: bool,
    write: bool,
) -> Result<String> {
    use objanim::rename::{Map, Options, Plan};

    python.detach(|| {
        let mut map = Map::default();
        let mut options = Options::default();
        (options.everywhere, options.objects_only, options.merge) =
            (everywhere, objects_only, merge);
        for (old, new) in &names {
            map.add(old, new)?;
        }
        let plan = Plan::new(&map, &paths, &options)?;
        let mut changes = plan.changes();
        changes.extend(plan.unchanged.iter().cloned());
        changes.extend(plan.built.iter().filter(|piece| piece.new.is_none()).cloned());
        if write {
            plan.write()?;
        }
        Ok(json!(changes).to_string())
    })
}

#[pyfunction]
pub(crate) fn optimize(
    python: Python<'_>,
    paths: Vec<PathBuf>,
    write: bool,
    lods: bool,
) -> Result<String> {
    let mut options = objanim::optimize::Options::default();
    options.lods = lods;
    options.write = write;
    let report = python.detach(|| objanim::optimize::run(&paths, &options))?;
    let savings =
        report.objects.iter().map(|(path, saving)| json!([path.to_string_lossy(), saving]));
    let left_alone = report.left_alone.iter().map(|(_, error)| error::to_json(error));
    Ok(json!([Vec::from_iter(savings), Vec::from_iter(left_alone)]).to_string())
}
