//! Which of a package's files the simulator loads.
//!
//! It starts at the files that X-Plane and its plugins look for by themselves: each `.acf` and `.dsf`,
//! `apt.dat`, `library.txt`, `xsb_aircraft.txt` and `GroundTraffic.txt`. From there it follows every link.
//! A false "unused" makes an author delete a file, so every doubt counts for the file: one that a
//! script or an unknown line mentions is taken as loaded, and nothing is unused beside a file that
//! cannot be understood.

use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use super::scripts::ScriptFile;
use super::{Package, Resolved};
use crate::base::file::{self, has_any_extension, has_extension};
use crate::base::lock;
use crate::base::text;
use crate::formats::link::{FileLink, LinkKind, PackFormat, Reading, is_asset, is_picture};
use crate::formats::lua::strings::Literal;
use crate::formats::lua::syntax::{Expression, NodeKind};
use crate::formats::sam;
use crate::formats::word_file::{self, Word};
use crate::obj8::FaultKind;
use crate::{Error, ErrorKind, Object};

/// An object names its textures before its tables as a rule, so only so many bytes of it are read here.
const OBJECT_HEADER: u64 = 16 << 10;

/// The folders of an aircraft whose files X-Plane or a plugin finds by their names alone.
const FOUND_BY_NAME: [&str; 9] = [
    "airfoils",
    "cockpit",
    "cockpit_3d",
    "fmod",
    "liveries",
    "plugins",
    "weapons",
    "custom avionics",
    "prop_disks",
];

/// The folders of the compiled plugins that load only what their scripts or their lists name.
const KNOWN_PLUGINS: [&str; 5] = ["xlua", "xtlua", "sasl", "groundtraffic", "autogate"];

#[derive(Debug, Default)]
pub(crate) struct Usage {
    loaded: HashSet<PathBuf>,
    /// For each traffic model, whether every line that uses it gives it a texture.
    has_livery: HashMap<PathBuf, bool>,
    /// Whether the package has any file that the simulator looks for, and all of those can be read.
    pub(crate) is_known: bool,
    /// The files that may name others and are not understood, each with what it is.
    pub(crate) doubts: Vec<(PathBuf, &'static str)>,
}

/// Without `..`, so that two links to one file give one path.
pub(crate) fn plain(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        if component != Component::ParentDir || !plain.pop() {
            plain.push(component);
        }
    }
    plain
}

fn header_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    let mut head = Vec::new();
    file::size(path)?;
    std::fs::File::open(path)?.take(OBJECT_HEADER).read_to_end(&mut head)?;
    Ok(head)
}

/// The start of an object, up to where its textures are named.
pub(crate) fn object_header(path: &Path) -> Result<Object, Error> {
    Object::parse(header_bytes(path)?)
}

/// Whether it is code that cannot be read, or a text that some program may take file names from.
pub(super) fn may_name_files(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    has_any_extension(path, &["xpl", "luac", "sec"])
        || name.starts_with(b"PI_") && has_extension(path, "py")
        // This updater lists every file, used or not.
        || is_text(path) && !name.starts_with(b"skunkcrafts_")
}

fn is_text(path: &Path) -> bool {
    has_any_extension(path, &["cfg", "ini", "lst", "txt", "xml"])
}

impl Package {
    pub(crate) fn usage(&self) -> &Usage {
        self.usage.get_or_init(|| Usage::new(self))
    }

    /// Whether X-Plane or a plugin finds this file of an aircraft by its name or its folder.
    fn is_found_by_name(&self, path: &Path) -> bool {
        let Ok(inside) = path.strip_prefix(&self.root) else { return false };
        let first = inside.iter().next().unwrap_or_default();
        // An aircraft's icons, and the paint of its Plane Maker parts, lie beside its `.acf`.
        !self.aircraft.is_empty()
            && (is_picture(first.as_ref())
                || first.to_string_lossy().to_lowercase().ends_with("_vrconfig.txt")
                || FOUND_BY_NAME.iter().any(|folder| first.eq_ignore_ascii_case(folder)))
    }

    /// Whether the simulator or a plugin may read a file, which is spelt from the package's root. An
    /// aircraft's icon does not count, since it is a picture of the aircraft rather than a part.
    pub(crate) fn loads(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_part =
            ["_paint", "_prop", "_flame", "_chute"].iter().any(|part| name.contains(part));
        let is_snapshot = name.contains("_icon")
            || is_picture(path) && path.parent() == Some(&self.root) && !is_part;
        self.usage().loads(path) || sam::is_sam(path) || self.is_found_by_name(path) && !is_snapshot
    }

    /// Whether it is a traffic model whose own texture is always replaced.
    pub(crate) fn always_has_livery(&self, object: &Path) -> bool {
        self.flies && self.aircraft.is_empty() && self.usage().has_livery.get(object) == Some(&true)
    }

    /// Takes note of a link in an object that was read whole, since that may lie past its header.
    pub(crate) fn add_link(&self, object: &Path, target: &Path) {
        let mut links = lock(&self.object_links);
        links.push([object.into(), plain(target)]);
    }

    /// The objects, pieces of scenery and textures that nothing is known to load. A picture counts as a
    /// texture if it is a DDS, or lies in a folder that has something that is loaded.
    pub(crate) fn unused_files(&self) -> Vec<&Path> {
        let usage = self.usage();
        let assets = usage.loaded.iter().filter(|path| is_asset(path));
        let used_folders: HashSet<_> = assets.filter_map(|path| path.parent()).collect();
        let links = lock(&self.object_links);
        let linked: HashSet<_> = links
            .iter()
            .filter(|[object, _]| usage.loads(object))
            .map(|[_, target]| target)
            .collect();
        let is_unused = |path: &&PathBuf| {
            let is_among_assets = path.parent().is_some_and(|folder| used_folders.contains(folder));
            let is_texture = has_extension(path, "dds") || is_among_assets;
            usage.is_known
                && is_asset(path)
                && !usage.loads(path)
                && !linked.contains(path)
                && (is_texture || !is_picture(path))
                && !self.is_found_by_name(path)
        };
        self.files.iter().filter(is_unused).map(PathBuf::as_path).collect()
    }
}

/// Follows the links of one package.
struct Search<'a> {
    package: &'a Package,
    /// Its assets, by their [`name_key`].
    by_name: HashMap<String, Vec<&'a PathBuf>>,
    pending: Vec<PathBuf>,
    usage: Usage,
}

/// The last word of a file's name in lower case. A picture's has no extension, since any will do.
fn name_key(written: &str) -> String {
    let name = written.trim().rsplit(['/', '\\', ':', ' ', '\u{A0}']).next().unwrap_or_default();
    match name.rsplit_once('.') {
        Some((stem, _)) if is_picture(name.as_ref()) => stem.to_lowercase(),
        _ => name.to_lowercase(),
    }
}

impl Usage {
    fn new(package: &Package) -> Self {
        let mut search = Search {
            package,
            by_name: HashMap::new(),
            pending: Vec::new(),
            usage: Self::default(),
        };
        for path in &package.files {
            if is_asset(path) {
                search.by_name.entry(name_key(&path.to_string_lossy())).or_default().push(path);
            } else if PackFormat::of(path).is_some() {
                search.pending.push(path.clone());
            }
        }
        search.pending.extend(package.aircraft.iter().map(|(path, _)| path.clone()));
        search.usage.is_known = !search.pending.is_empty()
            && package.aircraft.iter().all(|(_, aircraft)| aircraft.is_ok());
        search.pending.extend(package.attached.keys().cloned());
        for script in package.programs.files() {
            search.read_script(script);
        }
        for path in &package.files {
            if may_name_files(path) && PackFormat::of(path).is_none() {
                search.read_other(path);
            }
        }
        while let Some(path) = search.pending.pop() {
            let path = plain(&path);
            if search.usage.loaded.insert(path.clone()) {
                search.follow(&path);
            }
        }
        search.usage
    }

    /// `path` is spelt from the package's root.
    pub(crate) fn loads(&self, path: &Path) -> bool {
        self.loaded.contains(path)
    }
}

impl Search<'_> {
    /// Only the file's name is compared.
    fn mention(&mut self, written: &str) {
        self.pending
            .extend(self.by_name.get(&name_key(written)).into_iter().flatten().copied().cloned());
    }

    fn follow(&mut self, path: &Path) {
        let reading = match PackFormat::of(path) {
            Some(format) => format.read(path),
            None if has_extension(path, "obj") => self.read_object(path),
            None => return,
        };
        let Ok(Reading { links, mentions, .. }) = reading else {
            self.usage.is_known &= is_asset(path);
            return self.usage.doubts.push((path.into(), "file, which cannot be read,"));
        };
        for mention in mentions {
            self.mention(&mention);
        }
        for (index, link) in links.iter().enumerate() {
            let Resolved::File(found) = self.package.resolve(path, link) else { continue };
            if matches!(link.kind, LinkKind::Model { .. }) && !link.is_texture() {
                let has_livery =
                    links.get(index + 1).is_some_and(|next| next.position.0 == link.position.0);
                *self.usage.has_livery.entry(plain(&found.path)).or_insert(true) &= has_livery;
            }
            self.pending.push(found.path);
        }
    }

    fn read_object(&mut self, path: &Path) -> Result<Reading, Error> {
        let bytes = header_bytes(path)?;
        let file = text::decode(&bytes);
        let object = match Object::parse_text(&file) {
            // An OBJ7 has its texture after its header, without an extension, and may have a lit one.
            Err(error) if error.kind() == ErrorKind::Unsupported => {
                let words = word_file::lines(&file).take(4).flatten();
                let names = words.flat_map(|Word { text, .. }| {
                    ["", "LIT", "_LIT"].map(|end| text.clone() + end)
                });
                return Ok(Reading { mentions: names.collect(), ..Reading::default() });
            }
            result => result?,
        };
        let mut reading = Reading::of_links(FileLink::in_statements(object.statements()));
        let misread = [FaultKind::UnknownKeyword, FaultKind::SurplusArgument, FaultKind::BadNumber];
        let faults = object.faults().iter().filter(|fault| misread.contains(&fault.kind));
        let lines = HashSet::<_>::from_iter(faults.map(|fault| fault.line));
        for (line, _) in text::lines(&file).zip(1..).filter(|(_, number)| lines.contains(number)) {
            let words = line.split_ascii_whitespace().filter(|word| is_asset(word.as_ref()));
            reading.mentions.extend(words.map(String::from));
        }
        Ok(reading)
    }

    /// A script may load an object or a picture itself, and may build its name from pieces.
    fn read_script(&mut self, file: &ScriptFile) {
        if file.script().error.is_some() {
            return self.usage.doubts.push((file.path.clone(), "script, which cannot be read,"));
        }
        let has_dot = |node: &Expression<'_>| matches!(node.kind(), NodeKind::String(text) if text.contains(&b'.'));
        if !file.script().expressions().any(|node| has_dot(&node)) {
            return;
        }
        let literals = Vec::from_iter(file.script().literals());
        for (index, literal) in literals.iter().enumerate() {
            if !literal.text.contains('.') || !is_asset(format!("x{}", literal.text).as_ref()) {
                continue;
            }
            self.mention(literal.text);
            let before = index.checked_sub(1).map(|before| &literals[before]);
            let Some([start, end]) = built_name(literal, before) else { continue };
            for file in self.by_name.values().flatten() {
                let mut name = file.to_string_lossy().to_lowercase();
                if is_picture(file) && is_picture(format!("x{end}").as_ref()) {
                    name.replace_range(name.len() - 3.., &end[end.len() - 3..]);
                }
                if name.ends_with(&end) && name.contains(&start) {
                    self.pending.push(file.to_path_buf());
                }
            }
        }
    }

    fn read_other(&mut self, path: &Path) {
        if is_text(path) {
            let text = file::read_text(path).unwrap_or_default();
            let text = quick_xml::escape::unescape(&text).unwrap_or(text.as_str().into());
            for word in text.split([' ', '\t', '\r', '\n', '"', ',', ';', '=', '|', '<', '>']) {
                if is_asset(word.as_ref()) {
                    self.mention(word);
                }
            }
            return;
        }
        let is_known = |folder: &Path| {
            let name = folder.file_name().unwrap_or_default();
            KNOWN_PLUGINS.iter().any(|known| name.eq_ignore_ascii_case(known))
                || folder.join("data/modules").is_dir()
        };
        if !has_extension(path, "xpl") {
            self.usage.doubts.push((path.into(), "script, which cannot be read,"));
        } else if !path.ancestors().skip(1).take(2).any(is_known) {
            self.usage.doubts.push((path.into(), "compiled plugin"));
        }
    }
}

/// If a string is the end of a name that a script builds: what the file's name holds, and how it ends.
fn built_name(literal: &Literal<'_>, before: Option<&Literal<'_>>) -> Option<[String; 2]> {
    let last_part = |text: &str| text.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
    if let Some((_, end)) = literal.text.rsplit_once('%') {
        let after_letter = end.split_once(char::is_alphabetic).map_or(end, |(_, rest)| rest);
        return Some([last_part(literal.fixed_start()), last_part(after_letter)]);
    }
    if !literal.is_joined[0] && !literal.text.starts_with('.') {
        return None;
    }
    let before = before.filter(|before| before.chain == literal.chain);
    let start = before.map(|before| last_part(before.text));
    Some([start.unwrap_or_default(), last_part(literal.text)])
}
