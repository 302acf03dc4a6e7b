//! A `.dsf` file, which holds the scenery of one degree by one.
//!
//! It is a list of atoms. Each has four letters, stored backwards, and a size that includes those 8 bytes.
//! `HEAD` has its properties, `DEFN` the names of all that it places, `GEOD` pools of points, and `CMDS`
//! commands that put those together.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;

use glam::{DVec2, I64Vec2};
use sevenz_rust2::{ArchiveEntry, ArchiveReader, EntryDecision, Password};

use super::{LonLat, OutlineNode, dsf_commands};
use crate::Error;
use crate::base::{file, text};

/// The definitions must end within so many bytes of the start, and the commands within so many.
const LARGEST_HEAD: u64 = 16 << 20;
const LARGEST_TILE: u64 = 256 << 20;
/// The memory that an archive may ask for. No tile needs a dictionary that is larger than the tile itself.
const UNPACKING_KIB: usize = 512 << 10;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Tile {
    /// Each name, followed by its value.
    pub(crate) properties: Vec<String>,
    pub(crate) object_names: Vec<String>,
    pub(crate) polygon_names: Vec<String>,
    /// Those of terrain and of roads.
    pub(crate) other_names: Vec<String>,
    pub(crate) objects: Vec<TileObject>,
    pub(crate) polygons: Vec<TilePolygon>,
    /// In degrees: the coarsest step in which the places of its objects are stored, and that of its polygons.
    pub(crate) steps: [f64; 2],
    /// Whether it has a terrain mesh or roads, which are not read.
    pub(crate) has_more: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct TileObject {
    /// Its place among the names of objects.
    pub(crate) name: usize,
    pub(crate) place: LonLat,
    /// In degrees clockwise from north.
    pub(crate) heading: f64,
    pub(crate) elevation: Elevation,
}

/// In metres.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Elevation {
    AboveGround(f64),
    AboveSea(f64),
}

impl Elevation {
    pub(crate) fn metres(self) -> f64 {
        let (Self::AboveGround(metres) | Self::AboveSea(metres)) = self;
        metres
    }
}

/// A draped polygon, a line, a string of objects, a facade or a forest.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct TilePolygon {
    /// Its place among the names of polygons.
    pub(crate) name: usize,
    /// The heading of a texture, whether a line is closed, the spacing of a string, or the height of a facade.
    pub(crate) parameter: u16,
    /// The first is its outline, and the others are holes.
    pub(crate) windings: Vec<Vec<OutlineNode>>,
}

impl TilePolygon {
    /// The parameter of a draped polygon whose points have texture coordinates.
    pub(crate) const HAS_UVS: u16 = u16::MAX;
}

impl Tile {
    pub(crate) fn open(path: &Path) -> Result<Self, Error> {
        Self::open_if(path, |_| true)
    }

    /// Reads its properties and its names. The rest is unpacked only if it `is_wanted`, going by those.
    pub(crate) fn open_if(path: &Path, is_wanted: fn(&Self) -> bool) -> Result<Self, Error> {
        let open = || {
            file::size(path)?;
            let mut reader = BufReader::new(File::open(path)?);
            let is_packed = read_array(&mut reader)? == *b"7z\xBC\xAF";
            reader.rewind()?;
            if is_packed { unpack(reader, is_wanted) } else { read(&mut reader, is_wanted) }
        };
        open().map_err(|error| error.in_file(path))
    }

    pub(crate) fn property(&self, name: &str) -> Option<&str> {
        let mut pairs = self.properties.as_chunks().0.iter();
        pairs.find(|[known, _]| known == name).map(|[_, value]| value.as_str())
    }

    /// Whether it lies over other scenery, and has no terrain of its own.
    pub(crate) fn is_overlay(&self) -> bool {
        self.property("sim/overlay") == Some("1")
    }

    /// Its south-west and its north-east corner, if it gives them.
    pub(crate) fn bounds(&self) -> Option<[LonLat; 2]> {
        let edge = |name| self.property(name)?.trim().parse::<f64>().ok();
        let corner = |x, y| Some(DVec2::new(edge(x)?, edge(y)?));
        Some([corner("sim/west", "sim/south")?, corner("sim/east", "sim/north")?])
    }

    /// Where X-Plane looks for the tile with this south-west corner, from `Earth nav data`.
    pub(crate) fn path_at(corner: I64Vec2) -> String {
        let name = |I64Vec2 { x, y }| format!("{y:+03}{x:+04}");
        format!("{}/{}.dsf", name(corner.div_euclid(I64Vec2::splat(10)) * 10), name(corner))
    }

    /// The south-west corner that a file's name stands for.
    pub(crate) fn corner_of(path: &Path) -> Option<LonLat> {
        let stem = path.file_stem()?.to_str().filter(|stem| stem.len() == 7)?;
        let (south, west) = stem.split_at_checked(3)?;
        Some(I64Vec2::new(west.parse().ok()?, south.parse().ok()?).as_dvec2())
    }
}

pub(super) fn damaged(cause: &str) -> Error {
    Error::invalid(format!("the file is damaged: {cause}"))
}

pub(super) fn cut_short() -> Error {
    Error::invalid("the file is cut short")
}

pub(super) fn read_array<const N: usize>(reader: &mut impl Read) -> Result<[u8; N], Error> {
    let mut bytes = [0; N];
    reader.read_exact(&mut bytes).map(|()| bytes).map_err(unreadable)
}

fn unreadable(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => cut_short(),
        _ => damaged(&error.to_string()),
    }
}

/// Its name, and the length of its content.
fn atom_header(reader: &mut impl Read) -> Result<([u8; 4], u64), Error> {
    let mut name = read_array(reader)?;
    let size = u32::from_le_bytes(read_array(reader)?);
    name.reverse();
    let length =
        size.checked_sub(8).ok_or_else(|| damaged("an atom is shorter than its header"))?;
    Ok((name, length.into()))
}

/// The contents of the atoms of one name inside another atom.
pub(super) fn atoms<'a>(mut parent: &'a [u8], wanted: &[u8; 4]) -> Result<Vec<&'a [u8]>, Error> {
    let mut atoms = Vec::new();
    while !parent.is_empty() {
        let (name, length) = atom_header(&mut parent)?;
        let content = parent.split_off(..length as usize).ok_or_else(cut_short)?;
        if name == *wanted {
            atoms.push(content);
        }
    }
    Ok(atoms)
}

fn strings(parent: &[u8], name: &[u8; 4]) -> Result<Vec<String>, Error> {
    let table = atoms(parent, name)?.first().copied().unwrap_or_default();
    let entries = table.split_inclusive(|&byte| byte == 0);
    Ok(entries
        .map(|entry| text::decode(entry.strip_suffix(&[0]).unwrap_or(entry)).into())
        .collect())
}

fn read(mut reader: &mut dyn Read, is_wanted: fn(&Tile) -> bool) -> Result<Tile, Error> {
    if read_array(&mut reader)? != *b"XPLNEDSF" {
        return Err(Error::invalid("this is not a DSF file: it does not start with `XPLNEDSF`"));
    }
    let _version: [u8; 4] = read_array(&mut reader)?;
    let mut tile = Tile::default();
    let mut end = 0;
    let mut has_names = false;
    let mut pools = None;
    let mut commands = None;
    loop {
        if has_names && let (Some(pools), Some(commands)) = (&pools, &commands) {
            return dsf_commands::run(tile, Vec::as_slice(pools), Vec::as_slice(commands));
        }
        let (name, length) = atom_header(&mut reader)?;
        end += 8 + length;
        if end > if has_names { LARGEST_TILE } else { LARGEST_HEAD } {
            return Err(Error::invalid(
                "its definitions must end within 16 MB and its commands within 256 MB, which are the limits",
            ));
        }
        let mut content = Vec::new();
        if (reader.take(length).read_to_end(&mut content).map_err(unreadable)? as u64) < length {
            return Err(cut_short());
        }
        match &name {
            b"HEAD" => tile.properties = strings(&content, b"PROP")?,
            b"DEFN" => {
                tile.object_names = strings(&content, b"OBJT")?;
                tile.polygon_names = strings(&content, b"POLY")?;
                tile.other_names =
                    [strings(&content, b"TERT")?, strings(&content, b"NETW")?].concat();
                if !is_wanted(&tile) {
                    return Ok(tile);
                }
                has_names = true;
            }
            b"GEOD" => pools = Some(content),
            b"CMDS" => commands = Some(content),
            _ => {}
        }
    }
}

/// A compressed DSF is a 7z archive with one file.
fn unpack(reader: impl Read + Seek, is_wanted: fn(&Tile) -> bool) -> Result<Tile, Error> {
    let archive = ArchiveReader::new_with_memory_limit(reader, Password::empty(), UNPACKING_KIB);
    let mut archive = archive.map_err(not_unpacked)?;
    archive.set_thread_count(1);
    let mut found = None;
    let read_first = |entry: &ArchiveEntry, content: &mut dyn Read| {
        if !entry.has_stream() {
            return Ok(EntryDecision::Continue);
        }
        found = Some(read(content, is_wanted));
        Ok(EntryDecision::Stop)
    };
    archive.for_each_entries_with_decision(read_first).map_err(not_unpacked)?;
    found.unwrap_or_else(|| Err(Error::invalid("this 7z archive is empty")))
}

fn not_unpacked(error: sevenz_rust2::Error) -> Error {
    Error::invalid(match error {
        sevenz_rust2::Error::MaxMemLimited { .. } => {
            "this 7z archive needs more than 512 MB to unpack, which is the limit; pack it with a smaller dictionary"
        }
        _ => "this 7z archive is damaged or cut short, or is not packed with LZMA",
    })
}
