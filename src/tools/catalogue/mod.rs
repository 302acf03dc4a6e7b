//! One HTML page that shows the objects of a folder, each with its thumbnail, its figures and its findings.

use std::collections::HashMap;
use std::fmt::Write as _;
use std::path::{Path, PathBuf};

use crate::base::file;
use crate::base::text::{byte_size, escape_markup, plural};
use crate::obj8::Settings;
use crate::project::gate::{self, Gate, OutputKind};
use crate::scene::AirportOptions;
use crate::tools::check::{Checker, Config, Finding};
use crate::tools::cost::{Cost, Measure, Ranking};
use crate::tools::render::{Options, thumbnail_name};
use crate::{Error, Severity};

/// Of one object's findings.
const MOST_LISTED: usize = 50;

const STYLE: &str = include_str!("style.css");
const SCRIPT: &str = include_str!("sort.js");
/// Each value is the name of a number that every object has as data.
const CONTROLS: &str = r#"<form><input type="search" name="search" placeholder="Search names and findings" aria-label="Search">
<label>Sort by <select name="order"><option>vertices<option>draws<option value="textures">texture memory<option value="findings">errors and warnings<option>name</select></label>
<label>Show <select name="only"><option value="">all<option value="errors">with errors<option value="findings">with errors or warnings<option value="missing">with missing textures<option value="uninstanced">not instanced</select></label>
<output name="count"></output></form>
"#;

/// Refuses early a page that [`write()`] would not replace.
pub(crate) fn admit(output: &Path, force: bool) -> Result<(), Error> {
    if output.is_dir() {
        Gate::new(force).admit(&output.join("index.html"), OutputKind::Catalogue)
    } else {
        Ok(())
    }
}

/// Writes `index.html` into `output`, beside the [thumbnails](super::render::thumbnails) of `folder`.
/// It returns the page's path.
pub fn write(
    folder: &Path,
    output: &Path,
    settings: &Settings,
    options: &Options,
) -> Result<PathBuf, Error> {
    let xplane = options.feeds.xplane.as_deref();
    let path = output.join("index.html");
    let mut config = Config::discover(folder).map_err(Error::into_usage)?;
    config.xplane = xplane.map(PathBuf::from).or(config.xplane);
    let findings = Checker::new(config)?.check(&[folder]).findings;
    let airport = AirportOptions { xplane: xplane.map(PathBuf::from), ..AirportOptions::default() };
    let mut ranking = Ranking::new(folder, settings, &airport, Measure::Vertices)?;
    // The objects of libraries have no thumbnails.
    let inside = folder.strip_prefix(".").unwrap_or(folder);
    ranking.objects.retain(|cost| {
        cost.path.starts_with(inside) && cost.path.is_absolute() == inside.is_absolute()
    });

    let mut by_object: HashMap<_, _> =
        ranking.objects.iter().map(|cost| (&cost.path, Vec::new())).collect();
    let mut of_pack = Vec::new();
    for finding in &findings {
        for member in finding.members() {
            by_object.entry(&member.path).and_modify(|own| own.push(member));
        }
        if finding.members().any(|member| !by_object.contains_key(&member.path)) {
            of_pack.push(finding);
        }
    }

    let title =
        folder.canonicalize().ok().and_then(|real| Some(real.file_name()?.display().to_string()));
    let title = escape_markup(&title.unwrap_or_default());
    let mut page = Page { html: String::new(), folder };
    _ = writeln!(
        page.html,
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n<title>{title}</title>\n<style>\n{STYLE}\n</style>\n\
         <h1>{title}</h1>\n<p>{}</p>\n<p>{}</p>",
        ranking.totals(),
        counts(&Vec::from_iter(&findings)).unwrap_or("Nothing was found wrong.".into())
    );
    if let Some(placed) = &ranking.placed {
        _ = writeln!(page.html, "<p>{placed}</p>");
    }
    if !of_pack.is_empty() {
        page.html += "<section><h2>The pack's other files</h2>\n";
        page.add_findings(&of_pack, true);
        page.html += "</section>\n";
    }
    page.html += CONTROLS;
    page.html += "<main>\n";
    for cost in &ranking.objects {
        page.add_object(cost, &by_object[&cost.path]);
    }
    _ = writeln!(page.html, "</main>\n<script type=\"module\">\n{SCRIPT}</script>\n</html>");
    gate::make_folder(output)?;
    Gate::new(options.force).write(&path, OutputKind::Catalogue, page.html.into()).map(|()| path)
}

/// How many there are of each severity, if there are any.
fn counts(findings: &[&Finding]) -> Option<String> {
    let mut counts = Vec::new();
    for severity in [Severity::Error, Severity::Warning, Severity::Note] {
        let count = findings.iter().filter(|finding| finding.severity == severity).count();
        if count > 0 {
            let count = plural(count, &severity.to_string());
            counts.push(format!("<span class=\"{severity}\">{count}</span>"));
        }
    }
    (!counts.is_empty()).then(|| counts.join(", "))
}

struct Page<'a> {
    html: String,
    folder: &'a Path,
}

impl Page<'_> {
    fn inside<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(self.folder.strip_prefix(".").unwrap_or(self.folder)).unwrap_or(path)
    }

    fn add_object(&mut self, cost: &Cost, findings: &[&Finding]) {
        let Cost { path, figures, texture_bytes, missing_textures, placements, .. } = cost;
        let placed =
            placements.map_or(String::new(), |count| format!("<br>{}", plural(count, "placement")));
        let name = escape_markup(&self.inside(path).to_string_lossy());
        let picture = file::url(&thumbnail_name(self.inside(path)));
        let instancing = if figures.instanced { "can be instanced" } else { "not instanced" };
        let mut textures = Vec::new();
        if *texture_bytes > 0 {
            textures.push(format!("{} of textures", byte_size(*texture_bytes)));
        }
        if *missing_textures > 0 {
            textures.push(format!(
                "<span class=\"warning\">{} missing</span>",
                plural(*missing_textures, "texture")
            ));
        }
        let at_least =
            |severity| findings.iter().filter(|finding| finding.severity >= severity).count();
        _ = writeln!(
            self.html,
            "<article data-vertices={} data-draws={} data-textures={texture_bytes} data-missing={missing_textures} \
             data-errors={} data-findings={} data-uninstanced={}>",
            figures.vertices * cost.times(),
            figures.draws * cost.times(),
            at_least(Severity::Error),
            at_least(Severity::Warning),
            u8::from(!figures.instanced),
        );
        _ = writeln!(
            self.html,
            "<a href=\"{picture}\"><img src=\"{picture}\" alt=\"\" loading=\"lazy\"></a>\n<h2>{name}</h2>\n\
             <p>{} vertices · {} · {}<br>{} · {instancing}{placed}</p>",
            figures.vertices,
            plural(figures.draws, "draw"),
            plural(figures.lods, "LOD"),
            if textures.is_empty() { "no texture".into() } else { textures.join(", ") },
        );
        self.add_findings(findings, false);
        self.html += "</article>\n";
    }

    fn add_findings(&mut self, findings: &[&Finding], has_places: bool) {
        let Some(counts) = counts(findings) else { return };
        let mut findings = findings.to_vec();
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        let listed = if has_places { findings.len() } else { findings.len().min(MOST_LISTED) };
        _ = writeln!(self.html, "<details><summary>{counts}</summary><ul>");
        for finding in &findings[..listed] {
            let Finding { severity, rule, message, line, .. } = finding;
            let places = if has_places { self.places(finding) } else { format!("line {line}") };
            _ = writeln!(
                self.html,
                "<li><span class=\"{severity}\">{rule}</span>: {} <small>{}</small>",
                escape_markup(message),
                escape_markup(&places)
            );
        }
        if listed < findings.len() {
            _ = writeln!(
                self.html,
                "<li>and {} more, which <code>objanim check</code> lists",
                findings.len() - listed
            );
        }
        self.html += "</ul></details>\n";
    }

    /// The files that a finding is in.
    fn places(&self, finding: &Finding) -> String {
        let paths: indexmap::IndexSet<_> =
            finding.members().map(|member| self.inside(&member.path).to_string_lossy()).collect();
        crate::base::text::listed(paths.iter())
    }
}
