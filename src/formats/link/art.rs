//! The files that a piece of scenery names: an `.agp`, `.fac`, `.pol`, `.lin`, `.for`, `.str` and the like.
//!
//! The place of each path is that in Laminar's specifications, or else the one that xptools reads.

use std::collections::HashSet;
use std::path::Path;

use super::{FileLink, LinkKind, Reading, is_asset};
use crate::base::text::quote;
use crate::formats::scenery::art_mistakes;
use crate::formats::word_file::{self, Word};

/// The keywords that name a texture, each with the number of arguments before that.
static TEXTURES: &[(&str, usize)] = &[
    ("TEXTURE", 0),
    ("TEXTURE_LIT", 0),
    ("TEXTURE_NORMAL", 1),
    ("TEXTURE_CONTROL", 0),
    ("TEXTURE_MODULATOR", 0),
    ("TEXTURE_DETAIL", 2),
    ("TEXTURE_NORMAL_DETAIL", 2),
    ("TEXTURE_TERRAIN", 2),
    ("TEXTURE_TILE", 4),
    ("TEXTURE_BRIDGE", 1),
    ("WEATHER", 0),
    ("SEASONAL", 0),
    ("DECAL", 1),
    ("DECAL_RGBA", 1),
    ("DECAL_KEYED", 6),
    ("DECAL_PARAMS", 14),
    ("DECAL_PARAMS_PROJ", 15),
    ("NORMAL_DECAL", 1),
    ("NORMAL_DECAL_KEYED", 5),
    ("NORMAL_DECAL_PARAMS", 7),
    ("NORMAL_DECAL_PARAMS_PROJ", 8),
    ("BASE_TEX", 0),
    ("LIT_TEX", 0),
    ("BORDER_TEX", 0),
    ("NORMAL_TEX", 1),
    ("COMPOSITE_TEX", 0),
    ("COMPOSITE_NOISE", 0),
    ("AUTO_SLOPE_HILL", 4),
    ("AUTO_SLOPE_CLIFF", 4),
    ("FAR", 3),
    ("RUNWAY_TILE", 4),
    ("RUNWAY_MARKINGS", 4),
];

/// The keywords that name objects or other pieces of scenery, each with the places of those among its
/// arguments. WorldEditor reads the ones that X-Plane takes for comments.
static ASSETS: &[(&str, &[usize])] = &[
    ("OBJECT", &[0]),
    ("OBJ", &[0]),
    ("FACADE", &[0]),
    ("VEGETATION", &[0]),
    ("DECAL_LIB", &[0]),
    ("#object_wed", &[0]),
    ("#obj_wed", &[0]),
    ("#tunnel", &[0]),
    ("FACADE_SCRAPER_MODEL", &[0, 1]),
    ("FACADE_SCRAPER_MODEL_OFFSET", &[3, 9]),
    ("FACADE_SCRAPER_PAD", &[4]),
    ("OBJECT_DRAPED", &[1]),
    ("OBJECT_GRADED", &[1]),
    ("OBJECT_ALT", &[0]),
    ("CAR_MODEL", &[0]),
    ("JUNC_OBJECT", &[13]),
    ("TRAIN_CAR", &[2]),
];

/// The kind and the places of the paths that a keyword has in a file with this extension.
fn paths(keyword: &str, extension: &str) -> Option<(LinkKind, &'static [usize])> {
    let plain = keyword.trim_end_matches("_NOWRAP").trim_end_matches("_WRAP");
    Some(match (plain, extension) {
        ("OBJECT", "str") => (LinkKind::Asset, &[2]),
        ("TEXTURE", "net") => (LinkKind::Texture, &[1]),
        _ => match TEXTURES.iter().find(|(known, _)| *known == plain) {
            Some((_, place)) => (LinkKind::Texture, std::slice::from_ref(place)),
            None => (LinkKind::Asset, ASSETS.iter().find(|(known, _)| *known == plain)?.1),
        },
    })
}

/// Whether a file without a header is meant for X-Plane all the same.
pub(super) fn has_keyword(line: &[Word]) -> bool {
    line.iter().any(|word| is_asset(word.text.as_ref())) && paths(&line[0].text, "").is_some()
}

pub(super) fn read(file: &str, extension: &str) -> Reading {
    let mut reading = Reading::default();
    for mut line in word_file::lines_with_comments(file) {
        let comment = line.iter().skip(1).position(Word::starts_comment);
        line.truncate(comment.map_or(line.len(), |comment| comment + 1));
        let keyword = &line[0];
        let arguments = &line[1..];
        let known = paths(&keyword.text, extension);
        if known.is_none() && keyword.starts_comment() {
            continue;
        }
        let before = reading.links.len();
        if let Some((kind, places)) = known {
            for &place in places {
                let path = path_at(file, arguments, place, &kind);
                reading.links.extend(path.map(|path| FileLink::new(&path, kind.clone())));
            }
        }
        let named = Vec::from_iter(reading.links[before..].iter().map(|link| link.written.clone()));
        let mut others = arguments.iter().filter(|word| {
            is_asset(word.text.as_ref()) && !named.iter().any(|path| path.ends_with(&word.text))
        });
        let Some(first) = others.next() else { continue };
        reading.mentions.extend([first].into_iter().chain(others).map(|word| word.text.clone()));
        let upper = keyword.text.to_uppercase();
        if upper != keyword.text
            && !keyword.starts_comment()
            && arguments.len() == 1
            && paths(&upper, extension).is_some()
        {
            let cause = format!("keywords are case-sensitive, so write {}", quote(&upper));
            reading.skip(keyword, &cause);
        }
    }
    let told = HashSet::<_>::from_iter(reading.mistakes.iter().map(|(place, _)| *place));
    let others = art_mistakes(file, extension).into_iter();
    reading.mistakes.extend(others.filter(|(place, _)| !told.contains(place)));
    reading
}

/// The path at a place among a line's arguments. A number there shows another form of the line,
/// as older versions have.
fn path_at(file: &str, arguments: &[Word], place: usize, kind: &LinkKind) -> Option<Word> {
    let is_number = |word: &Word| word.text.parse::<f64>().is_ok();
    let (before, rest) = arguments.split_at_checked(place)?;
    let first = rest.first().filter(|word| !is_number(word))?;
    if ["none", "-"].contains(&first.text.as_str())
        || place == 1 && !is_number(&before[0]) && *kind == LinkKind::Texture
    {
        return None;
    }
    // xptools cannot read a path that has blanks, but the author means one file.
    let end = rest.iter().position(|word| Path::new(&word.text).extension().is_some());
    match end {
        Some(end) if is_asset(rest[end].text.as_ref()) => word_file::rest(file, &rest[..=end]),
        _ => (rest.len() == 1 || end == Some(0)).then(|| first.clone()),
    }
}
