//! The lines of a `.pol`, `.lin`, `.str`, `.agp` or `.fac` file that X-Plane would skip or misread.
//!
//! X-Plane gains keywords with each version, so an unknown one counts only if it is nearly a known one.

use super::art::{LAYER_GROUPS, SURFACES};
use crate::base::spelling::Speller;
use crate::base::text::{plural, quote};
use crate::formats::word_file::{self, Mistake, Word};

/// For each extension: the third line of its header, the keywords that it must have, and the others.
///
/// After a keyword and a colon comes a letter for each argument that it needs: `n` a number, `p` a number above
/// 0, `w` any word, `s` a surface, `g` a layer group, `l` an offset from that, and `o` the number of an object.
const GRAMMARS: [(&str, &str, &str, &str); 5] = [
    (
        "pol",
        "DRAPED_POLYGON",
        "TEXTURE:w SCALE:pp",
        "LOAD_CENTER:nnnn TEXTURE_TILE:nnnn RUNWAY_TILE:nnnn",
    ),
    (
        "lin",
        "LINE_PAINT",
        "TEXTURE:w SCALE:pp S_OFFSET:nnnn",
        "TEX_WIDTH:p TEX_HEIGHT:p MIRROR ALIGN:n START_CAP:nnnnnn END_CAP:nnnnnn",
    ),
    ("str", "OBJECT_STRING", "OBJECT:nnw", "OFFSET:n"),
    (
        "agp",
        "AG_POINT",
        "TILE:nnnn",
        "TEXTURE:w TEXTURE_SCALE:pp TEXTURE_WIDTH:n TEXTURE_HEIGHT:n HIDE_TILES ROTATION:n ANCHOR_PT:nn \
         GROUND_PT:nn CROP_POLY OBJECT:w FACADE:w VEGETATION:w OBJ_DRAPED:nnno OBJ_GRADED:nnno \
         OBJ_SCRAPER:nnno OBJ_DELTA:nnnno FAC FAC_WALLS TREE TREE_LINE TILE_ID",
    ),
    (
        "fac",
        "FACADE",
        "",
        "TEXTURE:w RING:n GRADED DRAPED SHADER_WALL SHADER_ROOF TEX_SIZE:nn FLOOR WALL WALL_RULE ROOF \
         ROOF_HEIGHT:n ROOF_SCALE:n ROOF_SLOPE:n ROOF_OBJ ROOF_OBJ_HEADING SEGMENT:n SEGMENT_CURVED:n MESH:nn \
         VERTEX:nnnnnnnn IDX:n SPELLING:n OBJ:w ATTACH_DRAPED:onnnn ATTACH_GRADED:onnnn SCALE:nn LEFT:nn \
         CENTER:nn RIGHT:nn BOTTOM:nn MIDDLE:nn TOP:nn BASEMENT_DEPTH FLOORS_MIN FLOORS_MAX DOUBLED \
         TWO_SIDED HARD_ROOF HARD_WALL",
    ),
];
/// The keywords of every kind.
const SHARED: &str = "LAYER_GROUP:gl SURFACE:s LOD:n TEXTURE_NOWRAP:w TEXTURE_LIT TEXTURE_LIT_NOWRAP \
    TEXTURE_NORMAL TEXTURE_NORMAL_NOWRAP DECAL_LIB:w DECAL NO_ALPHA NO_BLEND NO_SHADOW SPECULAR BUMP_LEVEL \
    NORMAL_METALNESS GLOBAL_specular WEATHER";

fn entries(list: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    list.split_ascii_whitespace().map(|entry| entry.split_once(':').unwrap_or((entry, "")))
}

pub(crate) fn mistakes(file: &str, extension: &str) -> Vec<Mistake> {
    let Some(&(_, kind, needed, others)) = GRAMMARS.iter().find(|grammar| grammar.0 == extension)
    else {
        return Vec::new();
    };
    let keywords = Vec::from_iter([needed, others, SHARED].into_iter().flat_map(entries));
    let speller = Speller::from_iter(keywords.iter().map(|(keyword, _)| *keyword));
    let mut lacking = Vec::from_iter(entries(needed).map(|(keyword, _)| keyword));
    let mut mistakes = Vec::new();
    let mut objects = 0;
    for (index, line) in word_file::lines(file).enumerate() {
        let Word { text: keyword, position, .. } = &line[0];
        if index == 2 && keyword != kind && GRAMMARS.iter().any(|grammar| grammar.1 == keyword) {
            mistakes.push((*position, format!("the header of a `.{extension}` must say `{kind}`")));
        }
        objects += usize::from(keyword == "OBJECT" || keyword == "OBJ");
        let mut known = keywords.iter().find(|(known, _)| known == keyword).copied();
        if let Some((_, arguments)) = known {
            mistakes.extend(bad_argument(&line, arguments, objects));
        } else if let Some((meant, help)) = meant_keyword(&line, &keywords, &speller) {
            let cause =
                format!("this line has no effect: {} is no keyword; {help}", quote(keyword));
            mistakes.push((*position, cause));
            known = Some((meant, ""));
        }
        if let Some((keyword, _)) = known {
            lacking.retain(|&needed| needed != keyword.trim_end_matches("_NOWRAP"));
        }
    }
    let whole =
        |keyword| ((1, 1), format!("a `.{extension}` needs a line `{keyword}`, and this has none"));
    lacking.into_iter().map(whole).chain(mistakes).collect()
}

/// The keyword that the first word of a line is nearly, and what to do about that.
fn meant_keyword(
    line: &[Word],
    keywords: &[(&'static str, &str)],
    speller: &Speller,
) -> Option<(&'static str, String)> {
    let typed = &line[0].text;
    for &(keyword, _) in keywords.iter().filter(|(_, arguments)| !arguments.is_empty()) {
        let rest = typed.strip_prefix(keyword).unwrap_or_default().trim_start_matches('_');
        if rest.starts_with(|first: char| !first.is_ascii_uppercase()) {
            return Some((keyword, format!("did you mean `{keyword} {rest}`?")));
        }
    }
    // Authors write remarks without a `#`, and those have many words.
    let is_remark = line.len() > 4 && typed.contains(char::is_lowercase);
    let near = speller.within(typed, usize::from(typed.len() > 4)).filter(|_| !is_remark)?;
    let (keyword, _) = keywords.iter().find(|(keyword, _)| *keyword == near)?;
    Some((keyword, format!("did you mean `{keyword}`?")))
}

/// `objects` have been named so far.
fn bad_argument(line: &[Word], kinds: &str, objects: usize) -> Option<Mistake> {
    let keyword = &line[0];
    // The offset from a layer group may be left out.
    let least = kinds.trim_end_matches('l').len();
    if line.len() <= least {
        let cause = format!("`{}` needs {}", keyword.text, plural(least, "argument"));
        return Some((keyword.position, cause));
    }
    for (kind, Word { text, position, .. }) in kinds.chars().zip(&line[1..]) {
        let one_of = |noun: &str, words: &str| {
            let near = Speller::from_iter(words.split(' ')).suggest(text).map(quote);
            let help = near.map(|near| format!("; did you mean {near}?")).unwrap_or_default();
            (!words.split(' ').any(|word| word.eq_ignore_ascii_case(text)))
                .then(|| format!("no {noun}{help}"))
        };
        let fault = match (kind, text.parse::<f64>()) {
            ('w', _) => None,
            ('s', _) => one_of("surface", SURFACES),
            ('g', _) => one_of("layer group", LAYER_GROUPS),
            (_, Err(_)) => Some("no number".into()),
            ('p', Ok(..=0.0)) => Some("not above 0".into()),
            ('l', Ok(offset)) if offset.abs() > 5.0 => Some("not an offset from -5 to 5".into()),
            ('o', Ok(number)) if !(0.0..objects as f64).contains(&number) => Some(format!(
                "not among the {} before it, which count from 0",
                plural(objects, "object")
            )),
            _ => None,
        };
        if let Some(fault) = fault {
            return Some((*position, format!("{} is {fault}", quote(text))));
        }
    }
    None
}
