//! `objanim render`

use image::AnimationDecoder;
use image::codecs::{gif::GifDecoder, png::PngDecoder};

use crate::folder::Folder;

/// A square that faces +Z, with the whole texture on it.
const SQUARE: &str = "I\n800\nOBJ\nVT 0 0 0 0 0 1 0 0\nVT 1 0 0 0 0 1 1 0\nVT 1 1 0 0 0 1 1 1\nVT 0 1 0 0 0 1 0 1\n\
    IDX 0\nIDX 2\nIDX 1\nIDX 0\nIDX 3\nIDX 2\n";

fn square(folder: &Folder, body: &str) {
    folder.file("a.obj", format!("{SQUARE}{}\n", body.replace("; ", "\n")));
}

/// Red, green, blue or nothing, in the middle of each quarter from the top left.
fn quarters(picture: &image::RgbaImage) -> String {
    let letter = |at: (u32, u32)| match picture[at].0 {
        [.., 0] => '.',
        [100..=255, 0..40, 0..40, _] => 'R',
        [0..40, 100..=255, 0..40, _] => 'G',
        [0..40, 0..40, 100..=255, _] => 'B',
        _ => '?',
    };
    [(10, 10), (30, 10), (10, 30), (30, 30)].map(letter).iter().collect()
}

const FLAGS: &str = "--size 40x40 --background transparent";

fn rendered(folder: &Folder, flags: &str) -> image::RgbaImage {
    let outcome = folder.run(&format!("render a.obj -o out.png {FLAGS} {flags}"));
    assert_eq!(outcome.status, 0, "{outcome:?}");
    image::open(folder.path().join("out.png")).unwrap().into_rgba8()
}

/// Red and green above, and blue and clear below.
fn save_png(folder: &Folder, name: &str) {
    let colors = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0; 4]];
    let texture =
        image::RgbaImage::from_fn(8, 8, |x, y| colors[(y / 4 * 2 + x / 4) as usize].into());
    texture.save(folder.path().join(name)).unwrap();
}

#[test]
fn a_texture_is_upright_and_a_back_is_seen_only_without_culling() {
    let folder = Folder::new();
    save_png(&folder, "Skin.PNG");
    for (attribute, view, expected) in [
        ("", "back", "RGB."),
        ("", "front", "...."),
        ("ATTR_no_cull", "front", "GR.B"),
        ("ATTR_draw_disable", "back", "...."),
    ] {
        square(&folder, &format!("TEXTURE skin.png; {attribute}; TRIS 0 6"));
        assert_eq!(
            quarters(&rendered(&folder, &format!("--view {view}"))),
            expected,
            "{attribute} {view}"
        );
    }
}

#[test]
fn a_dds_is_taken_before_the_png_and_a_broken_one_is_grey_and_told() {
    let folder = Folder::new();
    save_png(&folder, "skin.png");
    square(&folder, "TEXTURE skin.png; TRIS 0 6");
    let mut header = [0u32; 32];
    header[..5].copy_from_slice(&[u32::from_le_bytes(*b"DDS "), 124, 0x1007, 8, 8]);
    header[19..22].copy_from_slice(&[32, 4, u32::from_le_bytes(*b"DXT1")]);
    // Four blocks of one colour each: blue, red, green and green.
    let dds: Vec<_> = header
        .into_iter()
        .chain([0x1F, 0, 0xF800, 0, 0x7E0, 0, 0x7E0, 0])
        .flat_map(u32::to_le_bytes)
        .collect();
    assert_eq!(quarters(&rendered(folder.file("skin.dds", &dds), "--view back")), "BRGG");
    folder
        .file("skin.dds", &dds[..140])
        .run("render a.obj -o out.png")
        .assert_tells(0, "skin.dds: cannot read this texture");
    assert_eq!(quarters(&rendered(&folder, "--view back")), "????");
}

#[test]
fn a_lit_texture_shows_at_night_or_by_its_level() {
    let folder = Folder::new();
    save_png(&folder, "lit.png");
    for (level, flags, expected) in [
        ("", "--night", "RGB?"),
        ("", "--fps 1", "????"),
        ("ATTR_light_level 0 1 a/b", "--set a/b=1", "RGB?"),
        ("ATTR_light_level 0 1 a/b", "--night", "????"),
    ] {
        square(&folder, &format!("TEXTURE_LIT lit.png; ATTR_diffuse_rgb 0 0 0; {level}; TRIS 0 6"));
        assert_eq!(
            quarters(&rendered(&folder, &format!("--view back {flags}"))),
            expected,
            "{level} {flags}"
        );
    }
}

#[test]
fn the_nearer_face_and_the_chosen_lod_are_drawn_and_edges_are_smooth() {
    let folder = Folder::new();
    square(
        &folder,
        "ATTR_LOD 0 9; ATTR_diffuse_rgb 1 0 0; TRIS 0 6; ANIM_begin; ANIM_trans 0 0 -0.01 0 0 -0.01; \
        ATTR_diffuse_rgb 0 1 0; TRIS 0 6; ANIM_end; ATTR_LOD 9 99; ATTR_diffuse_rgb 0 0 1; TRIS 0 3",
    );
    assert_eq!(quarters(&rendered(&folder, "--view back")), "RRRR");
    let far = rendered(&folder, "--view back --distance 9");
    assert!(quarters(&far).starts_with('.') && quarters(&far).ends_with('B'));
    assert!((5..35).all(|it| (1..255).contains(&far[(it, 39 - it)][3])));
}

#[test]
fn a_sweep_goes_there_and_back_within_one_framing() {
    let folder = Folder::new();
    square(
        &folder,
        "ANIM_begin; ANIM_trans 0 0 0 1 1 0 5 7 a/b; ATTR_diffuse_rgb 1 0 0; TRIS 0 6; ANIM_end",
    );
    for name in ["out.gif", "out.png"] {
        folder.run(&format!(
            "render a.obj -o {name} {FLAGS} --view back --sweep a/b --seconds 2 --fps 2"
        ));
        let file = std::io::Cursor::new(std::fs::read(folder.path().join(name)).unwrap());
        let frames = if name == "out.gif" {
            GifDecoder::new(file).unwrap().into_frames()
        } else {
            PngDecoder::new(file).unwrap().apng().unwrap().into_frames()
        };
        let frames = frames.collect_frames().unwrap();
        assert_eq!(
            (frames.len(), std::time::Duration::from(frames[1].delay()).as_millis()),
            (4, 500)
        );
        assert_eq!([0, 2].map(|it| quarters(frames[it].buffer())), ["..R.", ".R.."], "{name}");
    }
    folder.run("render a.obj -o out.gif --sweep a/c").assert_tells(2, "did you mean `a/b`?");
}

#[test]
fn a_folder_gives_thumbnails_and_no_input_is_replaced() {
    let folder = Folder::new();
    save_png(&folder, "a.png");
    square(&folder, "TEXTURE a.png; TRIS 0 6");
    folder.run("render a.obj -o a.png").assert_tells(2, "which is an input");
    folder
        .object("sub/b.obj", "TRIS 0 3")
        .file("empty.obj", "")
        .run("render . -o .")
        .assert_tells(1, "empty.obj");
    let size = |name| image::image_dimensions(folder.path().join(name)).unwrap();
    assert_eq!(["a.png", "a.obj.png", "sub/b.obj.png"].map(size), [(8, 8), (256, 256), (256, 256)]);
}

#[test]
fn a_time_without_a_clip_is_a_moment_of_the_first_clip() {
    let folder = Folder::new();
    let picture = |flags: &str| {
        folder.run_on(
            &format!("render {{}} -o a.png --size 48x48{flags}"),
            crate::folder::own("crew.glb"),
        );
        folder.read("a.png")
    };
    let moment = picture(" --time 0.5");
    assert!(moment == picture(" --time 0.5 --clip 0") && moment != picture(""));
}
