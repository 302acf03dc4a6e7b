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
    let outcome = folder.run(format!("render a.obj -o out.png {FLAGS} {flags}").trim_end());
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
    assert!((5..35).all(|x| (1..255).contains(&far[(x, 39 - x)][3])));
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
        assert_eq!(
            [0, 2].map(|frame| quarters(frames[frame].buffer())),
            ["..R.", ".R.."],
            "{name}"
        );
    }
    folder.run("render a.obj -o out.gif --sweep a/c").assert_tells(2, "did you mean `a/b`?");
}

#[test]
fn a_folder_gives_thumbnails_and_no_input_is_replaced() {
    let folder = Folder::new();
    save_png(&folder, "a.png");
    square(&folder, "TEXTURE a.png; TRIS 0 6");
    folder.run("render a.obj -o a.png").assert_tells(2, "is an input");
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

/// An aircraft whose pilot looks at the square from 1 m away, with the square's middle straight ahead.
fn cockpit(folder: &Folder, body: &str) {
    square(folder, body);
    let eye = [0.5, 0.5, 1.0].map(|metres| metres / 0.3048);
    let mut acf =
        "I\n1200 Version\nACF\nP _obja/0/_obj_flags 2048\nP _obja/0/_v10_att_file_stl ../a.obj\n"
            .to_owned();
    for (axis, feet) in eye.iter().enumerate() {
        acf += &format!("P acf/_pe_xyz/{axis} {feet}\n");
    }
    folder.file("plane.acf", acf + "P acf/_cgZ 10\n");
}

fn seen(folder: &Folder, flags: &str) -> String {
    let outcome = folder.run(format!("render plane.acf -o out.png {FLAGS} {flags}").trim_end());
    assert_eq!(outcome.status, 0, "{outcome:?}");
    quarters(&image::open(folder.path().join("out.png")).unwrap().into_rgba8())
}

#[test]
fn a_seat_is_where_the_aircraft_says_and_a_triangle_may_pass_the_eye() {
    let folder = Folder::new();
    save_png(&folder, "skin.png");
    cockpit(&folder, "TEXTURE skin.png; ATTR_no_cull; TRIS 0 6");
    assert_eq!(seen(&folder, "--view pilot --look 0,0"), "RGB.");
    assert_eq!(seen(&folder, "--view pilot --look 180,0"), "....");
    // The centre of gravity is 3.048 m aft, so this seat is 1 m behind the square.
    let hotspot = "BEGIN_TELEPORT_HOTSPOT SITTING rear\nPRESET_XYZ 0.5 0.5 -4.048\nPRESET_PSI 180\nEND_TELEPORT_HOTSPOT\n";
    folder.file("plane_vrconfig.txt", hotspot);
    assert_eq!(seen(&folder, "--view rear"), "GR.B");
    folder.run("render plane.acf -o out.png --view raer").assert_tells(2, "did you mean `rear`?");
    folder
        .run("render a.obj -o out.png --view pilot")
        .assert_tells(2, "only an aircraft has seats");

    // A floor that reaches from behind the eye to far ahead fills the lower half.
    let floor = "ANIM_begin; ANIM_trans 0 0.45 1.2 0 0.45 1.2; ANIM_rotate 1 0 0 -90 -90; TRIS 0 6; ANIM_end";
    cockpit(&folder, &format!("ATTR_diffuse_rgb 1 0 0; {floor}"));
    assert_eq!(seen(&folder, "--view pilot --look 0,0"), "..RR");
}

#[test]
fn a_livery_replaces_textures_and_objects_can_be_hidden() {
    let folder = Folder::new();
    cockpit(&folder, "TEXTURE skin.png; TRIS 0 6");
    folder.file("liveries/Plain/readme.txt", "").file("liveries/Bright/readme.txt", "");
    image::RgbImage::from_pixel(1, 1, [0, 0, 255].into())
        .save(folder.path().join("skin.png"))
        .unwrap();
    save_png(&folder, "liveries/Bright/SKIN.png");
    for (flags, expected) in [
        ("", "BBBB"),
        ("--livery Plain", "BBBB"),
        ("--livery Bright", "RGB."),
        ("--hide a.obj", "...."),
    ] {
        assert_eq!(seen(&folder, &format!("--view back {flags}")), expected, "{flags}");
    }
    folder
        .run("render plane.acf -o out.png --livery Plane")
        .assert_tells(2, "there is no livery `Plane`");
    folder
        .run("render plane.acf -o out.png --hide b.obj")
        .assert_tells(2, "there is no object `b.obj`");
}

#[test]
fn click_spots_are_drawn_when_asked_for_unless_they_are_hidden() {
    let folder = Folder::new();
    for (hide, flags, expected) in [
        ("", "", "...."),
        ("", "--manipulators", "????"),
        ("ANIM_hide 0 1 a/b", "--manipulators", "...."),
    ] {
        cockpit(
            &folder,
            &format!(
                "ANIM_begin; {hide}; ATTR_draw_disable; ATTR_manip_command hand a/c; TRIS 0 6; ANIM_end"
            ),
        );
        assert_eq!(seen(&folder, &format!("--view pilot --look 0,0 {flags}")), expected);
    }
}

#[test]
fn the_panel_is_clear_where_its_picture_is() {
    let folder = Folder::new();
    cockpit(&folder, "ATTR_cockpit; TRIS 0 6");
    assert_eq!(seen(&folder, "--view back"), "????");
    folder.file("cockpit_3d/-PANELS-/readme.txt", "");
    save_png(&folder, "cockpit_3d/-PANELS-/panel.png");
    assert_eq!(seen(&folder, "--view back"), "RGB.");
}

#[test]
fn the_automatic_view_finds_the_face_of_a_one_sided_sign() {
    let folder = Folder::new();
    square(&folder, "ATTR_diffuse_rgb 1 0 0; TRIS 0 6");
    assert_eq!(rendered(&folder, "")[(20, 20)][3], 0);
    assert_eq!(rendered(&folder, "--view auto")[(20, 20)][3], 255);
}

/// A square DXT1 whose levels each have one colour, given as 5, 6 and 5 bits.
fn dxt1(side: u32, colors: &[u16]) -> Vec<u8> {
    let mut header = [0u32; 32];
    header[..5].copy_from_slice(&[u32::from_le_bytes(*b"DDS "), 124, 0x2_1007, side, side]);
    header[7] = colors.len() as u32;
    header[19..22].copy_from_slice(&[32, 4, u32::from_le_bytes(*b"DXT1")]);
    let mut file = header.map(u32::to_le_bytes).concat();
    for (level, &color) in colors.iter().enumerate() {
        let blocks = (side >> level).div_ceil(4).pow(2) as usize;
        file.extend([color, 0, 0, 0].map(u16::to_le_bytes).concat().repeat(blocks));
    }
    file
}

#[test]
fn a_dds_is_drawn_from_the_level_that_suits_the_picture_or_the_last_that_it_has() {
    const RED: u16 = 0xF800;
    const GREEN: u16 = 0x07E0;
    const BLUE: u16 = 0x001F;
    let folder = Folder::new();
    square(&folder, "TEXTURE skin.dds; TRIS 0 6");
    // The square is 110 samples wide, so it takes the level of 128 texels.
    let whole = dxt1(512, &[RED, BLUE, GREEN, RED, RED]);
    let cut_in_third_level = whole[..128 + 512 * 256 + 256 * 128 + 9].to_vec();
    for (file, expected) in [
        (whole, "GGGG"),
        (cut_in_third_level, "BBBB"),
        (dxt1(512, &[RED]), "RRRR"),
        (dxt1(64, &[BLUE, RED]), "BBBB"),
    ] {
        folder.file("skin.dds", file);
        assert_eq!(quarters(&rendered(&folder, "--view back")), expected);
    }
}

#[test]
fn a_catalogue_shows_each_object_with_its_findings_as_text() {
    let folder = Folder::new();
    folder
        .object("pack/a & #1.obj", "TEXTURE <b>.png; TRIS 0 3")
        .object("pack/hidden.obj", "ANIM_begin; ANIM_hide 0 0 a/b; TRIS 0 3; ANIM_end");
    folder.file("pack/library.txt", "A\n800\nLIBRARY\nEXPORT a/b.obj gone.obj");
    let outcome = folder.run("render pack -o out --catalogue --background transparent");
    assert!(outcome.status == 0 && !outcome.err.contains("empty"), "{outcome:?}");
    let page = String::from_utf8(folder.read("out/index.html")).unwrap();
    for part in [
        "src=\"a%20%26%20%231.obj.png\"",
        "<h2>a &amp; #1.obj</h2>",
        "`&lt;b&gt;.png`",
        "`gone.obj`",
        "3 vertices · 1 draw",
        "1 texture missing",
    ] {
        assert!(page.contains(part), "{part}: {page}");
    }
    // Both triangles face away from the usual view.
    for name in ["a & #1", "hidden"] {
        let picture =
            image::open(folder.path().join(format!("out/{name}.obj.png"))).unwrap().into_rgba8();
        assert!(picture.pixels().filter(|pixel| pixel[3] > 0).count() > 10_000);
    }
    assert!(folder.run("render pack -o out --view front").err.contains("seen from behind"));
    folder
        .file("out/index.html", "mine")
        .run("render pack -o out --catalogue")
        .assert_tells(2, "--force");
}
