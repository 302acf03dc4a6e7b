//! Writes an object again as differently as it can be without a change in what it does.

use std::fmt::Write;

use objanim::Object;
use objanim::glam::{DAffine3, DVec3};
use objanim::obj8::{Animation, Directive, Draw, DrawKind, Group, Motion};

/// Each draw gets a block of its own, in a random order, with its vertices and keys in another
/// order too, its last static transforms folded into them, and other numbers of decimals.
pub fn shuffled(object: &Object) -> String {
    let (mut rng, mut draws): (_, Vec<_>) = (fastrand::Rng::with_seed(7), object.draws().collect());
    rng.shuffle(&mut draws);
    draws.sort_by_key(Draw::lod);
    let (mut vertices, mut body) = (Vec::new(), String::new());
    for lod in 0..object.lods().len().max(1) {
        if let Some(range) = object.lods().get(lod) {
            writeln!(body, "ATTR_LOD {} {}", range.near, range.far).unwrap();
        }
        for draw in draws.iter().filter(|draw| draw.lod() == lod) {
            let folded = write_state(object, draw, &mut body);
            let mut triangles = draw.indices().as_chunks::<3>().0.to_vec();
            rng.shuffle(&mut triangles);
            match draw.kind() {
                DrawKind::Tris => writeln!(body, "TRIS {} {}", vertices.len(), 3 * triangles.len()),
                _ => writeln!(body, "{}", draw.statement()),
            }
            .unwrap();
            for mut triangle in triangles {
                triangle.rotate_left(rng.usize(..3));
                vertices.extend(triangle.map(|index| object.vertices()[index as usize]).map(
                    |vertex| (folded.transform_point3(vertex.position.as_dvec3()), vertex.uv),
                ));
            }
            body += "ANIM_end\n";
        }
    }
    let rows = vertices.iter().rev().map(|(p, uv)| {
        format!("VT\t{:.5} {:.5} {:.5} 0 1 0 {:.4} {:.4}\n", p.x, p.y, p.z, uv.x, uv.y)
    });
    let indices = (0..vertices.len()).rev().map(|index| format!("IDX {index}\n"));
    let acts = |keyword: &str| {
        let starts = [
            "COCKPIT_REGION",
            "ATTR_LOD_draped",
            "SLOPE_",
            "TILTED",
            "REQUIRE_",
            "slung_",
            "EXPORT",
            "LOAD_",
            "PARTICLE_",
            "THERMAL_",
            "WIPER_",
            "RAIN_",
            "GLOBAL_",
        ];
        starts.iter().any(|start| keyword.starts_with(start))
    };
    let globals = object.statements().filter(|line| acts(line.directive().keyword()));
    let globals: String = globals.map(|line| format!("{line}\n")).collect();
    format!("A\n800\nOBJ\n{globals}{}{body}", rows.chain(indices).collect::<String>())
}

/// Opens a draw's block, and returns the transform that is left for its vertices.
fn write_state(object: &Object, draw: &Draw<'_>, body: &mut String) -> DAffine3 {
    *body +=
        "ANIM_begin\nATTR_no_cockpit\nATTR_manip_none\nATTR_light_level_reset\nATTR_draw_enable\n";
    *body += "ATTR_no_hard\nATTR_no_solid_camera\nATTR_no_draped\nATTR_hud_reset\n";
    let manipulator = draw.attributes().get(Group::Manipulator);
    let mut chain: Vec<_> = draw.animations().collect();
    let may_fold = draw.kind() == DrawKind::Tris && manipulator.is_none();
    let folded: Vec<_> =
        chain.iter().map_while(|animation| still(*animation).filter(|_| may_fold)).collect();
    chain.drain(..folded.len());
    for animation in chain.into_iter().rev() {
        write_animation(animation, body);
    }
    for attribute in draw.attributes().iter() {
        writeln!(body, "{attribute}").unwrap();
    }
    let later = object
        .statements()
        .filter(|statement| manipulator.is_some_and(|own| statement.line() > own.line()));
    for statement in later.filter(|statement| statement.directive() != Directive::ManipNone) {
        match statement.directive().keyword() {
            "ATTR_manip_wheel"
            | "ATTR_manip_keyframe"
            | "ATTR_axis_detented"
            | "ATTR_axis_detent_range" => writeln!(body, "{statement}").unwrap(),
            keyword if keyword.starts_with("ATTR_manip") => break,
            _ => {}
        }
    }
    if manipulator.is_none() {
        *body += "ATTR_manip_none\n";
    }
    folded.into_iter().rev().fold(DAffine3::IDENTITY, |all, transform| all * transform)
}

fn still(animation: Animation<'_>) -> Option<DAffine3> {
    let output = animation.keys().next()?.output;
    let transform = match animation.motion() {
        Motion::Rotate { axis } => {
            DAffine3::from_axis_angle(axis.try_normalize()?, output.x.to_radians())
        }
        _ => DAffine3::from_translation(output),
    };
    animation.keys().all(|key| key.output == output).then_some(transform)
}

fn write_animation(animation: Animation<'_>, body: &mut String) {
    let (name, mut keys) =
        (animation.dataref().unwrap_or("none"), Vec::from_iter(animation.keys()));
    // Keys of one input keep their order, since the later wins.
    keys.sort_by(|a, b| b.input.partial_cmp(&a.input).unwrap());
    let triple = |vector: DVec3| format!("{:.6} {:.6} {:.6}", vector.x, vector.y, vector.z);
    let table = |output: &dyn Fn(DVec3) -> String, kind| {
        keys.iter()
            .map(|key| format!("ANIM_{kind}_key {} {}\n", key.input, output(key.output)))
            .collect::<String>()
    };
    *body += &match animation.motion() {
        Motion::Translate => {
            format!("ANIM_trans_begin {name}\n{}ANIM_trans_end\n", table(&triple, "trans"))
        }
        Motion::Rotate { axis } => format!(
            "ANIM_rotate_begin {} {name}\n{}ANIM_rotate_end\n",
            triple(-axis),
            table(&|output| (-output.x).to_string(), "rotate")
        ),
        _ => format!("{}\n", animation.statement()),
    };
    if let Some(period) = animation.period() {
        writeln!(body, "ANIM_keyframe_loop {period}").unwrap();
    }
}
