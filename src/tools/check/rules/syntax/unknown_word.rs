use super::*;
use crate::formats::scenery::art::{LAYER_GROUPS, SURFACES};

rule! {
    /// A cursor, surface, layer group, texture use or setting is not one that X-Plane has.
    ///
    /// Each comes from a fixed list.
    "unknown-word", Warning,
    bad: "
        ATTR_hard concret
        TRIS 0 3",
    good: "
        ATTR_hard concrete
        TRIS 0 3",
    Object(check),
}

/// Each list by the name of the argument that takes it.
const LISTS: [(&str, &str); 5] = [
    (
        "cursor",
        "four_arrows hand button arrow up down up_down left right left_right rotate_small \
      rotate_small_left rotate_small_right rotate_medium rotate_medium_left rotate_medium_right \
      rotate_large rotate_large_left rotate_large_right",
    ),
    ("surface", SURFACES),
    ("layer", LAYER_GROUPS),
    ("use", "normal material_gloss gloss"),
    ("setting", "NOT GLOBAL_LIGHTING GLOBAL_SHADOWS SCENERY_SHADOWS VERSION10"),
];

fn check(cx: &Context<'_>, findings: &mut Findings<'_>) {
    let has_word = |line: &Statement<'_>| {
        line.directive()
            .parameters()
            .first()
            .is_some_and(|parameter| parameter.kind == ArgumentKind::Word)
    };
    for line in cx.object.statements().filter(has_word) {
        for argument in line.arguments().filter(|argument| argument.kind == ArgumentKind::Word) {
            let Some((what, list)) = LISTS.iter().find(|list| list.0 == argument.name) else {
                continue;
            };
            let word = argument.value.text().unwrap_or_default();
            if list.split(' ').all(|known| known != word) {
                findings
                    .add((line, argument), format!("there is no {what} {}", quote(word)))
                    .help(format!(
                        "the choices are {}",
                        list.trim_start_matches("NOT ").replace(' ', ", ")
                    ))
                    .guess(word, list.split(' ').collect::<Speller>().suggest(word));
            }
        }
    }
}
