//! From a file or a buffer to an [`Object`], through a small reused buffer or on several threads.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use fearless_simd::dispatch;

use super::scan::{ScannedLines, Scanner};
use super::{Object, Settings, header};
use crate::Error;
use crate::base::{text, vector};

/// Positions in an object are 32-bit.
pub(crate) const LARGEST_FILE: u64 = 2_000_000_000;

/// The header must lie within this many bytes.
const HEAD: usize = 16 << 10;

impl Object {
    /// Reads an object from a file. One in UTF-8 is never held in memory whole.
    ///
    /// It fails only if the file cannot be read or is not OBJ8 at all. Whatever is wrong inside
    /// is in [`faults`](Self::faults).
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        open(path).map_err(|error| error.in_file(path))
    }

    /// Reads an object from memory, as [`open`](Self::open) does from a file.
    pub fn parse(bytes: impl AsRef<[u8]>) -> Result<Self, Error> {
        check_size(bytes.as_ref().len())?;
        Self::parse_text(&text::decode(bytes.as_ref()))
    }

    pub(crate) fn parse_text(text: &str) -> Result<Self, Error> {
        check_size(text.len())?;
        let bytes = text.as_bytes();
        let header = header::parse(&bytes[..HEAD.min(bytes.len())])?;
        Ok(read(header, bytes.len() as u64, ByteSource::Memory(bytes))?)
    }
}

/// Where an object's bytes are. Each thread reads its own run of them.
#[derive(Clone, Copy)]
enum ByteSource<'a> {
    File(&'a Path),
    Memory(&'a [u8]),
}

impl ByteSource<'_> {
    fn scan(self, run: Range<u64>, scanner: Scanner) -> io::Result<ScannedLines> {
        match self {
            Self::File(path) => scanner.read(open_run(path, &run)?, (run.end - run.start) as usize),
            Self::Memory(bytes) => {
                scanner.read_in_place(&bytes[run.start as usize..run.end as usize])
            }
        }
    }

    /// Up to 4 KiB from `start` on.
    fn sample(self, start: u64) -> io::Result<Vec<u8>> {
        let mut sample = Vec::new();
        match self {
            Self::File(path) => open_run(path, &(start..start + 4096))?.read_to_end(&mut sample)?,
            Self::Memory(bytes) => bytes[start as usize..].take(4096).read_to_end(&mut sample)?,
        };
        Ok(sample)
    }
}

fn open_run(path: &Path, run: &Range<u64>) -> io::Result<impl Read + use<>> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(run.start))?;
    Ok(file.take(run.end - run.start))
}

fn check_size(size: impl TryInto<u64>) -> Result<(), Error> {
    match size.try_into() {
        Ok(..=LARGEST_FILE) => Ok(()),
        _ => Err(Error::invalid("the file is over 2 GB, the limit for an object")),
    }
}

fn open(path: &Path) -> Result<Object, Error> {
    let mut file = File::open(path)?;
    let metadata = file.metadata()?;
    check_size(metadata.len())?;
    let mut bytes = Vec::with_capacity(HEAD);
    file.by_ref().take(HEAD as u64).read_to_end(&mut bytes)?;
    if bytes.len() < HEAD {
        return Object::parse(bytes);
    }
    // The header comes first, so that an endless device is refused at once.
    let head = text::decode(&bytes);
    let header = header::parse(head.as_bytes())?;
    if metadata.is_file() && bytes.starts_with(&head.as_bytes()[..header.1]) {
        match read(header, metadata.len(), ByteSource::File(path)) {
            // It is not UTF-8, so it must be decoded as a whole.
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {}
            result => return Ok(result?),
        }
    }
    file.take(LARGEST_FILE).read_to_end(&mut bytes)?;
    Object::parse(bytes)
}

/// Reads a source of `size` bytes, of which the header has taken the first `start`.
fn read(
    (header, start): (ScannedLines, usize),
    size: u64,
    source: ByteSource<'_>,
) -> io::Result<Object> {
    let cuts = cut(start as u64, size, threads(size), source)?;
    let mut piece = scan(&header, &cuts, None, source)?;
    let limit = piece.tables.index_limit();
    let indices = piece.tables.indices.iter();
    let highest =
        dispatch!(vector::level(), _simd => indices.fold(0, |highest, &index| highest.max(index)));
    if highest as usize >= limit && !piece.tables.indices.is_empty() {
        // Rows keep no positions. A bad index is rare, so a second reading finds where it stands.
        drop(piece);
        piece = scan(&header, &cuts, Some(limit), source)?;
    }
    Ok(Object::link(piece, &Settings::default()))
}

/// How many threads a file is worth. Real scenery packs are many small files, which do better
/// with a thread each.
fn threads(size: u64) -> u64 {
    const SMALLEST_SHARE: u64 = 4 << 20;
    match size / SMALLEST_SHARE {
        #[cfg(feature = "parallel")]
        shares @ 2.. => shares.min(rayon::current_num_threads() as u64),
        _ => 1,
    }
}

/// The bounds of up to `count` runs of whole lines between `start` and `end`.
fn cut(start: u64, end: u64, count: u64, source: ByteSource<'_>) -> io::Result<Vec<u64>> {
    let mut cuts = vec![start];
    for share in 1..count {
        let near = start + (end - start) * share / count;
        let sample = source.sample(near)?;
        let (_, rest) = text::split_line(&sample);
        if !rest.is_empty() {
            cuts.push(near + (sample.len() - rest.len()) as u64);
        }
    }
    cuts.push(end.max(start));
    Ok(cuts)
}

fn scan(
    header: &ScannedLines,
    cuts: &[u64],
    index_limit: Option<usize>,
    source: ByteSource<'_>,
) -> io::Result<ScannedLines> {
    let file_size = cuts[cuts.len() - 1];
    let run = |run: usize| {
        let piece = if run == 0 { header.clone() } else { ScannedLines::default() };
        source.scan(cuts[run]..cuts[run + 1], Scanner { piece, file_size, index_limit })
    };
    let runs = 0..cuts.len() - 1;
    if runs.len() == 1 {
        return run(0);
    }
    #[cfg(feature = "parallel")]
    use rayon::prelude::*;
    #[cfg(feature = "parallel")]
    let runs = runs.into_par_iter();
    let pieces: Vec<ScannedLines> = runs.map(run).collect::<io::Result<_>>()?;
    let whole = pieces.into_iter().reduce(|mut whole, next| {
        whole.append(next);
        whole
    });
    Ok(whole.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_read_in_runs_equals_one_read_whole() {
        for ending in ["\n", "\r\n", "\r"] {
            let lines = (0..2000).map(|i| match i % 5 {
                0 => format!("VT {i} 0 0 0 1 0 0.5 0.25"),
                1 => format!("IDX {i}"),
                2 => format!("ANIM_hide 0 {i} demo/é{i}"),
                3 => "TRIS 0,5".into(),
                _ => String::new(),
            });
            let file = lines.collect::<Vec<_>>().join(ending);
            let saved = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&saved, &file).unwrap();
            let sources = [ByteSource::File(saved.path()), ByteSource::Memory(file.as_bytes())];
            let scan = |runs, source| {
                let cuts = cut(0, file.len() as u64, runs, source).unwrap();
                assert_eq!(cuts.len() as u64, runs + 1);
                let piece = scan(&ScannedLines::default(), &cuts, Some(400), source).unwrap();
                let statements: Vec<_> = piece.statements.iter().collect();
                format!("{:?} {statements:?} {:?}", piece.tables, piece.faults)
            };
            for runs in [1, 2, 3, 7, 31] {
                assert!(
                    sources.iter().all(|&source| scan(runs, source) == scan(1, sources[0])),
                    "{runs} runs, {ending:?}"
                );
            }
        }
    }
}
