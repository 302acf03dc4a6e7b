//! `objanim info` of a folder or a tile

use std::io;

use super::InfoArgs;
use crate::Severity;
use crate::base::text::{byte_size, escape_csv_formula, plural};
use crate::cli::output::{self, Output, TableFormat};
use crate::cli::table::{row, table};
use crate::cli::{Abort, Status};
use crate::tools::cost::{Cost, Figures, Ranking, Sight};

impl InfoArgs {
    pub(super) fn rank(&self, out: &mut Output) -> Result<Status, Abort> {
        let settings = self.source.without.settings();
        let airport = self.source.airport.to_options(&self.systems);
        let mut ranking = Ranking::new(&self.source.file, &settings, &airport, self.sort)?;
        if let Some(viewpoint) = &self.from {
            ranking.look_from(viewpoint.as_deref(), self.sort)?;
        }
        output::tell_some(Severity::Warning, &ranking.warnings);
        output::tell_some(Severity::Error, &ranking.errors);
        match self.format {
            TableFormat::Text => print(&ranking, self.all, out)?,
            TableFormat::Json => out.json(&ranking)?,
            TableFormat::Csv => write_csv(&ranking, out)?,
        }
        Ok(if ranking.errors.is_empty() { Status::Fine } else { Status::Faulty })
    }
}

fn print(ranking: &Ranking, all: bool, out: &mut Output) -> io::Result<()> {
    out.line(ranking.totals())?;
    if let Some(placed) = &ranking.placed {
        out.line(placed)?;
    }
    if let Some(sight) = &ranking.sight {
        let stands = ranking.stands.iter().map(|stand| {
            row![
                stand.vertices,
                stand.draws,
                byte_size(stand.texture_bytes),
                stand.near_vertices,
                stand.from
            ]
        });
        table(">vertices|>draws|>textures|>vertices nearby|stand", stands).print_start(all, out)?;
        if matches!(&ranking.stands[..], [first, second, ..] if first.vertices == second.vertices) {
            out.line("An object without LODs counts from any distance, so stands that tie are ranked by what is nearby.")?;
        }
        return print_sight(sight, all, out);
    }
    let rows =
        ranking.objects.iter().map(|Cost { path, figures, texture_bytes, placements, .. }| {
            let Figures { vertices, triangles, draws, lods, obstacles, .. } = figures;
            let [count, in_all, all_draws] = [1, *vertices, *draws]
                .map(|each| placements.map_or(String::new(), |count| (count * each).to_string()));
            let textures = byte_size(*texture_bytes);
            row![
                in_all,
                all_draws,
                count,
                vertices,
                triangles,
                draws,
                textures,
                lods,
                path.display(),
                obstacles.join(", ")
            ]
        });
    let headings = ">vertices as placed|>draws as placed|>placements|>vertices|>triangles|>draws|>textures|>LODs|object|not instanced because of";
    table(headings, rows).print_start(all, out)
}

fn print_sight(sight: &Sight, all: bool, out: &mut Output) -> io::Result<()> {
    out.line(format_args!(
        "From {}: {} with {} vertices, {} and {} of textures.",
        sight.from,
        plural(sight.placements, "placement"),
        sight.vertices,
        plural(sight.draws, "draw"),
        byte_size(sight.texture_bytes)
    ))?;
    let rows = sight.savings.iter().map(|saving| {
        row![
            saving.vertices,
            saving.draws,
            saving.placements,
            format!("{} m", saving.beyond),
            saving.path.display()
        ]
    });
    table(">vertices saved|>draws saved|>placements|>if its LODs ended at|object", rows)
        .print_start(all, out)
}

fn write_csv(ranking: &Ranking, out: &mut Output) -> io::Result<()> {
    let rows =
        ranking.objects.iter().map(|Cost { path, figures, texture_bytes, placements, .. }| {
            let Figures { vertices, triangles, draws, transforms, lods, file_bytes, .. } = figures;
            let path = escape_csv_formula(&path.to_string_lossy());
            let mut row = row![path, vertices, triangles, draws, transforms, lods, file_bytes];
            row.extend(row![texture_bytes, figures.instanced, figures.obstacles.join("; ")]);
            row.extend(placements.map(|count| count.to_string()));
            row
        });
    let headings = "path,vertices,triangles,draws,transforms,lods,file_bytes,texture_bytes,instanced,obstacles";
    let placements = if ranking.placed.is_some() { ",placements" } else { "" };
    out.csv(&[headings, placements].concat(), rows.collect())
}
