//! Each reader by itself, so that a fuzzer tries thousands of files in the time of one command.

use std::path::Path;

use super::check::{Baseline, Config};
use super::pose_test;
use super::rename::Map;
use crate::base::file;
use crate::dataref::Catalogue;
use crate::drawing::fill_text;
use crate::formats::acf::{Aircraft, PanelSections, Specification};
use crate::formats::font::{BitmapFont, OutlineFont};
use crate::formats::gltf::Model;
use crate::formats::lights::Lights;
use crate::formats::link::PackFormat;
use crate::formats::lua::declarations::declarations;
use crate::formats::lua::flow::DataFlow;
use crate::formats::lua::syntax::Script;
use crate::formats::lua::writes::WriteAnalysis;
use crate::formats::scenery::art::Art;
use crate::formats::scenery::dsf::Tile;
use crate::formats::scenery::ground_traffic::GroundTraffic;
use crate::formats::texture_header::TextureHeader;
use crate::formats::timeline::Timeline;
use crate::formats::toml_file::{Toml, is_test_file};
use crate::formats::{picture, sam, scenery, sounds, vr_config};
use crate::rig::Rig;
use crate::sim::plugin::TextPlugin;
use crate::{Error, Object, Registry};

/// Reads a file with each reader that its name calls for, and throws the results away.
pub fn read(path: &Path) -> Result<(), Error> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let text = || file::read_text(path);
    match (&*name, &*extension) {
        ("apt.dat", _) => _ = scenery::apt::read(&text()?),
        ("GroundTraffic.txt", _) => _ = GroundTraffic::read(&text()?),
        ("lights.txt", _) => _ = Lights::open(path)?,
        ("objanim.toml", _) => _ = Config::open(path)?,
        ("plugin.toml", _) => _ = TextPlugin::open(path)?,
        ("renames.csv", _) => _ = Map::open(path)?,
        ("timeline.csv", _) => _ = Timeline::open(path)?,
        ("library.txt" | "xsb_aircraft.txt", _) => {}
        _ if name.ends_with("_vrconfig.txt") => _ = vr_config::manipulator_blocks(&text()?),
        _ if is_test_file(path) => pose_test::validate(&Toml::read(path)?)?,
        (_, "txt" | "csv") => _ = Catalogue::open(path)?,
        (_, "toml") => _ = Rig::open(path, &Default::default(), &mut Registry::new())?,
        (_, "json") => _ = Baseline::open(path)?,
        (_, "obj") => _ = Object::open(path)?,
        (_, "acf") => {
            _ = (PanelSections::open(path), Specification::open(path), Aircraft::open(path)?)
        }
        (_, "snd") => _ = (sounds::names(&text()?), sounds::conditions(&text()?)),
        (_, "lua") => read_script(file::read(path)?),
        (_, "xml") => _ = sam::read(path)?,
        (_, "dsf") => _ = Tile::open(path)?,
        (_, "gltf" | "glb") => _ = Model::open(path)?,
        (_, "fnt") => _ = BitmapFont::parse(&text()?),
        (_, "ttf") => read_font(file::read(path)?),
        (_, "png" | "dds" | "bmp" | "jpg") => {
            _ = (
                TextureHeader::read(path),
                picture::decode(std::io::Cursor::new(file::read(path)?)),
            )
        }
        _ => _ = Art::read(&text()?, &extension),
    }
    if let Some(format) = PackFormat::of(path) {
        format.read(path)?;
    }
    Ok(())
}

fn read_script(source: Vec<u8>) {
    let script = Script::parse(source);
    _ = (declarations(&script), script.literals().count());
    _ = (DataFlow::new(&script), WriteAnalysis::new([&script].into_iter()));
}

/// A font reads a glyph's outline only to draw it.
fn read_font(bytes: Vec<u8>) {
    const TEXT: &str = "118.90 Äя";
    if let Some(font) = OutlineFont::new(bytes)
        && let Some(mut canvas) = tiny_skia::Pixmap::new(64, 16)
    {
        let transform = tiny_skia::Transform::from_scale(64.0 / font.width(TEXT), 16.0);
        fill_text(&mut canvas, &font, TEXT, &Default::default(), transform);
    }
}
