//! `objanim info --format csv`

use std::io;

use super::{Contents, joined};
use crate::base::text::escape_csv_formula as cell;
use crate::cli::output::Output;
use crate::cli::table::row;
use crate::scene::Scene;

pub(super) fn write(scene: &Scene, contents: &Contents<'_>, out: &mut Output) -> io::Result<()> {
    let file = cell(&scene.path().display().to_string());
    let mut rows = Vec::new();
    if let Some(character) = &contents.character {
        for joint in &character.joints {
            rows.push(row![file, "joint", cell(joint.name)]);
        }
        for clip in &character.clips {
            rows.push(row![file, "clip", cell(clip.name), "", "", clip.duration, clip.controls]);
        }
        for layer in &character.layers {
            rows.push(row![file, "layer", cell(layer.name), cell(layer.clip.unwrap_or(""))]);
        }
        for dataref in &character.datarefs {
            rows.push(row![file, "dataref", cell(&dataref.name), dataref.role]);
        }
    }
    for instrument in &contents.instruments {
        let names = cell(&Vec::from_iter(instrument.names.clone()).join(" "));
        rows.push(row![
            file,
            "instrument",
            names,
            cell(instrument.kind),
            "",
            "",
            "",
            instrument.line,
            cell(instrument.label)
        ]);
    }
    let ends = |range: Option<[f64; 2]>| range.map(|ends| ends.map(|end| end.to_string()));
    for object in &contents.objects {
        let file = cell(&object.path);
        for placed in contents.attachments.iter().filter(|placed| placed.path == object.path) {
            let name = cell(placed.hidden_by.unwrap_or_default());
            rows.push(row![file, "attachment", name, placed.role(), "", "", "", placed.line]);
        }
        for (name, count) in &object.counts {
            rows.push(row![file, "count", name, "", "", "", count]);
        }
        for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
            let tidy = |end: f32| (f64::from(end) * 1e6).round() / 1e6;
            let range = object.bounds.as_ref().map(|bounds| [bounds.min[axis], bounds.max[axis]]);
            let [min, max] = ends(range.map(|range| range.map(tidy))).unwrap_or_default();
            rows.push(row![file, "bounds", name, "", min, max]);
        }
        for (index, level) in object.lods.iter().enumerate() {
            let lod = level.lod;
            rows.push(row![file, "lod", index, "", lod.near, lod.far, level.triangles, lod.line]);
        }
        for texture in &object.textures {
            let path = cell(texture.path);
            rows.push(row![file, "texture", path, texture.directive, "", "", "", texture.line]);
        }
        for (section, uses) in [("dataref", &object.datarefs), ("command", &object.commands)] {
            for used in uses {
                let [min, max] = ends(used.range).unwrap_or_default();
                let role = <&str>::from(used.role);
                let lines = joined(&used.lines, " ");
                rows.push(row![
                    file,
                    section,
                    cell(used.name),
                    role,
                    min,
                    max,
                    used.lines.len(),
                    lines
                ]);
            }
        }
        for control in &object.manipulators {
            let names = cell(&[&control.datarefs[..], &control.commands].concat().join(" "));
            let [min, max] = ends(control.range).unwrap_or_default();
            let line = control.line;
            let tooltip = cell(control.tooltip);
            rows.push(row![file, "manipulator", names, control.kind, min, max, "", line, tooltip]);
        }
    }
    for part in &contents.parts {
        let lines = joined(&part.lines, " ");
        rows.push(row![file, "part", cell(&part.selector), "", "", "", part.lines.len(), lines]);
    }
    out.csv("file,section,name,role,min,max,count,lines,tooltip", rows)
}
