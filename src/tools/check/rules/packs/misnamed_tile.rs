use super::*;
use crate::base::file::slashed;
use crate::formats::scenery::LonLat;
use crate::project::assets::pack_of;

rule! {
    /// A `.dsf` has a name or a folder under which X-Plane never asks for it, or places something outside its bounds.
    ///
    /// X-Plane loads a tile by the degree of its south-west corner, as in `Earth nav data/+40-080/+45-074.dsf`.
    /// The examples show tiles as DSFTool prints them.
    "misnamed-tile", Warning,
    bad: "
        TRIS 0 3
        --- Earth nav data/+40-070/+45-074.dsf
        OBJECT_DEF example.obj
        OBJECT 0 -73.5 45.5 0",
    good: "
        --- Earth nav data/+40-070/+45-074.dsf
        (no such file)
        --- Earth nav data/+40-080/+45-074.dsf
        OBJECT_DEF example.obj
        OBJECT 0 -73.5 45.5 0",
    Tile(check),
}

fn check(path: &Path, tile: &Tile, findings: &mut Findings<'_>) {
    let Some([low, _]) =
        tile.bounds().filter(|&[low, high]| low == low.floor() && high == low + 1.0)
    else {
        findings.add((1, 1), "its properties do not give the bounds of one whole degree each way");
        return;
    };
    let wanted = format!("Earth nav data/{}", Tile::path_at(low.as_i64vec2()));
    let inside = slashed(path.strip_prefix(pack_of(path)).unwrap_or(path));
    if !inside.eq_ignore_ascii_case(&wanted) {
        let message = format!(
            "X-Plane never asks for {}; by its bounds this tile is {}",
            quote(&inside),
            quote(&wanted)
        );
        findings.add((1, 1), message).source = inside;
    }
    // Rounding may take a point on the edge a little past it.
    let is_outside = |place: LonLat| !place.abs_diff_eq(low + 0.5, 0.50001);
    let objects = tile.objects.iter().map(|object| (&tile.object_names[object.name], object.place));
    // WorldEditor does not cut a facade at the edge, so a polygon may reach into the next tile.
    let polygons = tile.polygons.iter().filter_map(|polygon| {
        let mut places = polygon.windings.iter().flatten().map(|node| node.place);
        let first = places.next().filter(|_| places.all(is_outside))?;
        Some((&tile.polygon_names[polygon.name], first))
    });
    let mut outside = objects.chain(polygons).filter(|&(_, place)| is_outside(place));
    if let Some((name, place)) = outside.next() {
        let message = format!(
            "{} lies outside the tile's bounds, at {:.6},{:.6}",
            quote(name),
            place.x,
            place.y
        );
        findings.add((1, 1), message).source.clone_from(name);
    }
}
