//! The files that a file names, in each format that can name one.

mod airport;
mod art;
mod library;
mod traffic;

use std::path::Path;

pub(crate) use self::library::LibraryExport;
pub(crate) use self::traffic::package_names;
use super::scenery::dsf::Tile;
use super::word_file::{self, Mistake, Word};
use crate::base::file::{self, has_any_extension, has_extension};
use crate::base::finder::TEXTURE_FORMATS;
use crate::obj8::{ArgumentKind, Directive, Statement};
use crate::{Error, ErrorKind};

/// The text formats that describe a piece of scenery, and name its textures and its objects.
const ART_FORMATS: [&str; 13] =
    ["agp", "fac", "pol", "lin", "for", "str", "ags", "agb", "ter", "net", "bch", "dcl", "pss"];

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct FileLink {
    pub(crate) written: String,
    /// The line and the column. A file that is not text has 1 for both.
    pub(crate) position: (u32, u32),
    pub(crate) kind: LinkKind,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum LinkKind {
    /// From the file's folder, in any of the formats of a texture.
    Texture,
    /// From the file's folder.
    File,
    /// From the file's folder, or else a name that a library exports.
    Asset,
    /// From the root of the pack, or else a name that a library exports.
    Placed,
    /// From the folder of the package of traffic models that has this name.
    Model { package: String },
    /// A texture that replaces one of a traffic model. It is found from that model's folder.
    Livery { model: Box<FileLink> },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum PackFormat {
    Art,
    Dsf,
    Library,
    Traffic,
    Airport,
    GroundTraffic,
}

/// What a file holds, by the grammar of its format.
#[derive(Debug, Default)]
pub(crate) struct Reading {
    pub(crate) links: Vec<FileLink>,
    /// The words that look like files, on lines that were not understood. Those may be in use.
    pub(crate) mentions: Vec<String>,
    /// What X-Plane would skip or misread.
    pub(crate) mistakes: Vec<Mistake>,
    /// Those that it reads, each with its line and its column.
    pub(crate) datarefs: Vec<(String, (u32, u32))>,
}

impl Reading {
    pub(crate) fn of_links(links: Vec<FileLink>) -> Self {
        Self { links, ..Self::default() }
    }

    pub(crate) fn of_tile(tile: &Tile) -> Self {
        Self::of_links(airport::tile_links(tile))
    }

    fn skip(&mut self, keyword: &Word, cause: &str) {
        self.mistakes.push((keyword.position, format!("this line has no effect: {cause}")));
    }
}

impl FileLink {
    fn new(word: &Word, kind: LinkKind) -> Self {
        Self { written: word.text.clone(), position: word.position, kind }
    }

    pub(crate) fn is_texture(&self) -> bool {
        match self.kind {
            LinkKind::Texture | LinkKind::Livery { .. } => true,
            LinkKind::Model { .. } => is_picture(self.written.as_ref()),
            _ => false,
        }
    }

    /// Those of an object's lines.
    pub(crate) fn in_statements<'a>(statements: impl Iterator<Item = Statement<'a>>) -> Vec<Self> {
        let mut links = Vec::new();
        for statement in
            statements.filter(|line| line.directive().section() == crate::obj8::Section::Global)
        {
            for argument in statement.arguments() {
                let Some(written) = argument.value.text() else { continue };
                let kind = match (argument.kind, argument.name) {
                    _ if matches!(written, "" | "none") => continue,
                    (ArgumentKind::Path, "texture") => LinkKind::Texture,
                    (ArgumentKind::Path, _) if statement.directive() == Directive::DecalLib => {
                        LinkKind::Asset
                    }
                    (ArgumentKind::Path, _) => LinkKind::File,
                    // Where the arguments are not documented, a texture is known by its extension.
                    (_, "argument") if is_picture(written.as_ref()) => LinkKind::Texture,
                    _ => continue,
                };
                links.push(Self {
                    written: written.into(),
                    position: (statement.line(), argument.column),
                    kind,
                });
            }
        }
        links
    }
}

pub(crate) fn is_picture(path: &Path) -> bool {
    has_any_extension(path, &TEXTURE_FORMATS)
}

/// Whether it is an object, a picture or a piece of scenery.
pub(crate) fn is_asset(path: &Path) -> bool {
    has_extension(path, "obj") || is_picture(path) || is_art(path)
}

fn is_art(path: &Path) -> bool {
    has_any_extension(path, &ART_FORMATS)
}

impl PackFormat {
    /// By the file's name.
    pub(crate) fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?;
        let named = [
            ("library.txt", Self::Library),
            ("xsb_aircraft.txt", Self::Traffic),
            ("apt.dat", Self::Airport),
            ("GroundTraffic.txt", Self::GroundTraffic),
        ];
        if let Some((_, format)) =
            named.into_iter().find(|(known, _)| name.eq_ignore_ascii_case(known))
        {
            return Some(format);
        }
        is_art(path).then_some(Self::Art).or(has_extension(path, "dsf").then_some(Self::Dsf))
    }

    pub(crate) fn read(self, path: &Path) -> Result<Reading, Error> {
        let text = if self == Self::Dsf { String::new() } else { file::read_text(path)? };
        self.parse(path, &text)
    }

    /// `file` is the text at `path`, if this is a text format.
    pub(crate) fn parse(self, path: &Path, file: &str) -> Result<Reading, Error> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let reading = match self {
            Self::Dsf => Tile::open_if(path, |_| false).map(|tile| Reading::of_tile(&tile)),
            Self::Traffic => Ok(Reading::of_links(traffic::links(file))),
            Self::Airport => Ok(Reading::of_links(airport::links(file))),
            Self::GroundTraffic => Ok(airport::ground_traffic(file)),
            Self::Library => {
                with_header(file, Some("LIBRARY"), library::has_keyword, || library::read(file).1)
            }
            Self::Art => with_header(file, None, art::has_keyword, || art::read(file, &extension)),
        };
        reading.map_err(|error| error.in_file(path))
    }
}

/// X-Plane's text formats start with three lines: `A` or `I`, a version, and the `kind` of file. Other
/// programs use some of their names, so a file without those is X-Plane's only if it has its keywords.
fn with_header(
    file: &str,
    kind: Option<&str>,
    has_keyword: fn(&[Word]) -> bool,
    read: impl FnOnce() -> Reading,
) -> Result<Reading, Error> {
    let header = Vec::from_iter(word_file::lines(file).take(3));
    let first = header.first().ok_or_else(|| Error::invalid("the file is empty"))?;
    let has_mark = ["A", "I"].contains(&first[0].text.as_str());
    if first[0].text == "version" {
        let cause = "this is a Git LFS pointer; fetch the real file with `git lfs pull`";
        return Err(Error::invalid(cause).at_line(1));
    }
    if let [first, version, found] = &header[..]
        && (has_mark && first.len() == 1)
        && version[0].text.parse::<u32>().is_ok()
        && kind.is_none_or(|kind| found[0].text == kind)
    {
        return Ok(read());
    }
    if !(has_mark && first.len() == 1 || word_file::lines(file).any(|line| has_keyword(&line))) {
        return Err(Error::new(ErrorKind::Foreign, "it does not start with the line `A` or `I`"));
    }
    let kind = kind.map_or("the kind of file".into(), |kind| format!("`{kind}`"));
    let cause = format!(
        "X-Plane cannot read this file: it must start with `A` or `I`, a version and {kind}, each on its own line"
    );
    let mut reading = read();
    reading.mistakes.insert(0, (first[0].position, cause));
    Ok(reading)
}
