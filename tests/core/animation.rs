use objanim::anim::Bounds;
use objanim::glam::Vec3;
use objanim::obj8::{Directive, Group, Settings};

use crate::fixture::{assert_near, object, pose};

/// Checks where each draw puts the point (1, 0, 0) when `d` has a value.
#[track_caller]
fn assert_tips(body: &str, d: f64, tips: &[[f32; 3]]) {
    let pose = pose(&object(body), &[("d", d)]);
    assert_eq!(pose.len(), tips.len());
    pose.draws()
        .zip(tips)
        .for_each(|(draw, &tip)| assert_near(draw.matrix.transform_point3(Vec3::X), tip));
}

fn visible(body: &str, d: f64) -> Vec<bool> {
    pose(&object(body), &[("d", d)]).draws().map(|draw| draw.visible).collect()
}

#[test]
fn extrapolates_past_both_keys() {
    assert_tips("ANIM_trans 0 0 0 0 2 0 0 1 d; TRIS 0 3", 3.0, &[[1.0, 6.0, 0.0]]);
    assert_tips("ANIM_rotate 0 0 1 0 45 0 1 d; TRIS 0 3", -2.0, &[[0.0, -1.0, 0.0]]);
}

#[test]
fn a_transform_affects_only_what_follows_until_its_block_ends() {
    let body = "ANIM_begin; TRIS 0 3; ANIM_trans 0 0 0 0 0 1 0 1 d; TRIS 0 3; ANIM_end; TRIS 0 3";
    assert_tips(body, 1.0, &[[1.0, 0.0, 0.0], [1.0, 0.0, 1.0], [1.0, 0.0, 0.0]]);
}

#[test]
fn a_pivot_is_translate_rotate_translate_back() {
    let body =
        "ANIM_trans 3 0 0 3 0 0; ANIM_rotate 0 0 5 0 90 0 1 d; ANIM_trans -3 0 0 -3 0 0; TRIS 0 3";
    assert_tips(body, 1.0, &[[3.0, -2.0, 0.0]]);
}

#[test]
fn the_later_key_wins_in_a_two_key_form() {
    assert_tips("ANIM_trans 0 1 0 0 2 0 5 5 d; TRIS 0 3", 0.0, &[[1.0, 2.0, 0.0]]);
}

#[test]
fn a_zero_axis_and_an_empty_table_do_not_move() {
    let body = "ANIM_rotate 0 0 0 0 90 0 1 d; ANIM_trans_begin d; ANIM_trans_end; TRIS 0 3";
    assert_tips(body, 1.0, &[[1.0, 0.0, 0.0]]);
}

#[test]
fn without_a_dataref_the_keys_apply_at_zero() {
    for name in ["", "none", "no_ref", "NULL", "nobody/publishes"] {
        assert_tips(
            &format!("ANIM_trans 0 0 0 0 4 0 -1 1 {name}; TRIS 0 3"),
            9.0,
            &[[1.0, 2.0, 0.0]],
        );
    }
}

#[test]
fn a_loop_belongs_to_the_latest_transform_even_a_static_one() {
    let moving = "ANIM_trans 0 0 0 0 1 0 0 1 d";
    assert_tips(&format!("{moving}; ANIM_keyframe_loop 2; TRIS 0 3"), -5.0, &[[1.0, -1.0, 0.0]]);
    let body = format!("{moving}; ANIM_trans 0 0 0 0 0 0; ANIM_keyframe_loop 2; TRIS 0 3");
    assert_tips(&body, 5.0, &[[1.0, 5.0, 0.0]]);
}

#[test]
fn large_times_and_angles_are_as_exact_as_small_ones() {
    let body = "ANIM_rotate 0 0 1 0 360 0 1 d; TRIS 0 3";
    for turns in [0.0, 1e4, 1e6] {
        assert_tips(body, turns + 1.0 / 12.0, &[[0.75f32.sqrt(), 0.5, 0.0]]);
    }
}

#[test]
fn a_value_that_is_not_finite_reads_zero() {
    for value in [f64::NAN, f64::INFINITY] {
        assert_tips("ANIM_trans 0 1 0 0 2 0 0 1 d; TRIS 0 3", value, &[[1.0, 1.0, 0.0]]);
    }
}

#[test]
fn a_lod_closes_blocks_and_resets_attributes() {
    let body = "ATTR_LOD 0 10; ANIM_begin; ANIM_trans 0 1 0 0 1 0; ATTR_no_blend; TRIS 0 3; ATTR_LOD 10 20; TRIS 0 3";
    assert_tips(body, 0.0, &[[1.0, 1.0, 0.0], [1.0, 0.0, 0.0]]);
    let object = object(body);
    let states = object
        .draws()
        .map(|draw| (draw.attributes().get(Group::Blending).is_some(), draw.is_drawn_at(10.0)));
    assert_eq!(states.collect::<Vec<_>>(), [(true, false), (false, true)]);
    assert!(!object.has_errors());
}

#[test]
fn attributes_outlast_their_block_and_a_panel_replaces_a_manipulator() {
    let object = object(
        "ANIM_begin; ATTR_manip_noop; ANIM_end; TRIS 0 3; ATTR_cockpit; TRIS 0 3; ATTR_no_cockpit; TRIS 0 3",
    );
    let found = object
        .draws()
        .map(|draw| draw.attributes().get(Group::Manipulator).map(|line| line.directive()));
    assert_eq!(
        found.collect::<Vec<_>>(),
        [Some(Directive::ManipNoop), Some(Directive::Cockpit), None]
    );
}

#[test]
fn show_and_hide_compare_as_floats_and_the_last_match_wins() {
    assert_eq!(visible("ANIM_hide 0.1 0.1 d; TRIS 0 3", f64::from(0.1f32)), [false]);
    assert_eq!(visible("ANIM_hide 2 1 d; TRIS 0 3", 1.5), [true]);
    assert_eq!(visible("ANIM_show 1 2 d; TRIS 0 3", 0.0), [true]);
    let nested = "ANIM_begin; ANIM_hide 0 9 d; ANIM_begin; ANIM_show 1 1 d; TRIS 0 3; ANIM_end; TRIS 0 3; ANIM_end; TRIS 0 3";
    assert_eq!(visible(nested, 1.0), [true, false, true]);
    assert_eq!(visible("ANIM_hide 0 1 d; ANIM_keyframe_loop 10; TRIS 0 3", 30.5), [false]);
}

#[test]
fn light_level_is_clamped_and_reaches_lights() {
    let object = object(
        "ATTR_light_level 2 6 d; TRIS 0 3; LIGHT_NAMED lamp 0 0 0; ATTR_light_level_reset; TRIS 0 3",
    );
    for (d, level) in [(0.0, 0.0), (3.0, 0.25), (9.0, 1.0)] {
        let levels: Vec<_> =
            pose(&object, &[("d", d)]).draws().map(|draw| draw.light_level).collect();
        assert_eq!(levels, [Some(level), Some(level), None]);
    }
}

#[test]
fn conditionals_follow_the_settings() {
    let body = "IF A; IF NOT B; TRIS 0 3; ENDIF; ELSE IF B; TRIS 0 3; ELSE; TRIS 0 3; ENDIF";
    let lines = |off: &[&str]| {
        let object = object(body)
            .with_settings(&off.iter().copied().fold(Settings::default(), Settings::without));
        object.draws().map(|draw| draw.statement().line()).collect::<Vec<_>>()
    };
    assert_eq!(
        [lines(&[]), lines(&["B"]), lines(&["A"]), lines(&["A", "B"])],
        [vec![], vec![12], vec![15], vec![17]]
    );
}

#[test]
fn bounds_follow_the_pose_and_leave_out_what_is_not_seen() {
    let object = object(
        "ANIM_rotate 0 0 1 0 90 0 1 d; TRIS 0 3; LIGHT_NAMED lamp 0 0 2; ANIM_trans 9 9 9 9 9 9; \
         ATTR_draw_disable; TRIS 0 3; ATTR_draw_enable; ANIM_hide 1 1 d; TRIS 0 3",
    );
    let bounds = Bounds::posed(&object, pose(&object, &[("d", 1.0)]).draws()).unwrap();
    assert_near(bounds.min, [-1.0, 0.0, 0.0]);
    assert_near(bounds.max, [0.0, 1.0, 2.0]);
}

#[test]
fn the_changed_draws_are_those_under_a_value_that_changed() {
    let object = crate::fixture::object(
        "TRIS 0 3; ANIM_begin; ANIM_rotate 0 1 0 0 90 0 1 d/arm; TRIS 0 3; \
         ANIM_begin; ANIM_hide 1 2 d/hand; TRIS 0 3; TRIS 0 3; ANIM_end; TRIS 0 3; ANIM_end; \
         ATTR_light_level 0 1 d/lamp; TRIS 0 3; ATTR_light_level_reset; TRIS 0 3",
    );
    let mut registry = objanim::Registry::new();
    let mut pose = objanim::Animator::new(&object, &mut registry).pose(&registry);
    for (names, value, expected) in [
        (&["d/arm"][..], 0.5, &[1, 2, 3, 4][..]),
        (&["d/arm", "d/unread"], 0.5, &[]),
        (&["d/hand"], 1.0, &[2, 3]),
        (&["d/hand", "d/lamp", "d/arm"], 0.25, &[1, 2, 3, 4, 5]),
    ] {
        let slots: Vec<_> = names.iter().map(|name| registry.slot(name)).collect();
        registry.set_each(&slots, &[value; 3]);
        pose.update(&registry);
        assert_eq!(Vec::from_iter(pose.changed_draws()), expected, "{names:?}");
    }
}

#[test]
fn many_rotations_of_one_dataref_keep_their_own_keys_when_few_values_change() {
    let rotation = |part: u32| {
        let (first, dataref) = (part % 7, part % 150);
        let keys = format!("{first} {} d/{dataref}", first + 4);
        format!("ANIM_begin; ANIM_rotate 0 0 1 0 {part} {keys}; TRIS 0 3; ANIM_end")
    };
    let object = crate::fixture::object(&Vec::from_iter((0..900).map(rotation)).join("; "));
    let mut registry = objanim::Registry::new();
    let mut pose = objanim::Animator::new(&object, &mut registry).pose(&registry);
    for dataref in [3, 77, 149] {
        let slot = registry.slot(&format!("d/{dataref}"));
        registry.set(slot, 2.0);
        pose.update(&registry);
    }
    for (part, matrix) in (0..).zip(pose.matrices()) {
        let input = if [3, 77, 149].contains(&(part % 150)) { 2.0 } else { 0.0 };
        let degrees = f64::from(part) * (input - f64::from(part % 7)) / 4.0;
        let (sin, cos) = degrees.to_radians().sin_cos();
        let expected = objanim::glam::vec4(cos as f32, sin as f32, 0.0, 0.0);
        assert!(matrix.x_axis.abs_diff_eq(expected, 1e-5), "part {part}");
    }
}
