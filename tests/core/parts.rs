//! Naming a part by its dataref.

use objanim::Registry;
use objanim::anim::{Part, Selector};
use objanim::glam::Vec3;

use crate::fixture::object;

fn pivot(body: &str, selector: Selector) -> Result<Vec3, String> {
    let mut registry = Registry::new();
    let mut part =
        Part::new(&object(body), &selector, &mut registry).map_err(|error| error.to_string())?;
    let slot = registry.slot("a/x");
    registry.set(slot, 1.0);
    part.update(&registry);
    Ok(part.matrix().w_axis.truncate())
}

fn slider(x: f32) -> String {
    format!("ANIM_begin\nANIM_trans {x} 0 0 {x} 1 0 0 1 a/x\nTRIS 0 3\nANIM_end\n")
}

#[test]
fn is_the_frame_after_the_last_line_that_the_dataref_drives_in_its_block() {
    let body = "ANIM_begin\nANIM_trans 0 0 0 1 0 0 0 1 a/x\nANIM_trans 0 0 0 0 2 0 0 1 a/x[0]\n\
                ANIM_trans 0 0 9 0 0 9\nTRIS 0 3\nANIM_end";
    assert_eq!(pivot(body, Selector::new("a/x")), Ok(Vec3::new(1.0, 2.0, 0.0)));
}

#[test]
fn near_picks_among_several_and_an_ambiguity_lists_them() {
    let body = slider(-2.0) + &slider(3.0);
    assert_eq!(pivot(&body, Selector::new("a/x").near(Vec3::X)), Ok(Vec3::new(3.0, 1.0, 0.0)));
    let error = pivot(&body, Selector::new("a/x")).unwrap_err();
    assert!(error.contains("[-2, 0, 0] on line") && error.contains("[3, 0, 0] on line"), "{error}");
    assert!(pivot(&body, Selector::new("a/x").near(Vec3::X * 0.5)).is_err());
}

#[test]
fn a_repeated_chain_is_one_part() {
    assert_eq!(pivot(&slider(3.0).repeat(2), Selector::new("a/x")), Ok(Vec3::new(3.0, 1.0, 0.0)));
}

#[test]
fn no_match_names_what_there_is() {
    let error = pivot(&slider(0.0), Selector::new("other/name")).unwrap_err();
    assert_eq!(error, "`other/name` drives no part; parts are driven by a/x");
}
