//! Enough of an airport's ground to find one's way: pavement, draped polygons and lines, and facades as plain blocks.

use earcut::Earcut;
use glam::{DVec2, Mat4, Vec2, Vec3};
use indexmap::{IndexMap, IndexSet};

use super::{
    Alpha, Batch, BatchCopy, BatchOrigin, Drawing, DrawnVertex, Material, MeshBuffer, Texture,
};
use crate::base::file::{below, has_extension};
use crate::formats::scenery::OutlineNode;
use crate::formats::scenery::apt::{AptAirport, Runway};
use crate::formats::scenery::art::{Art, GroundLevel, level};
use crate::formats::scenery::dsf::TilePolygon;
use crate::scene::airport::{Airport, ArtFile, OutlinePoint, TangentPlane};

/// sRGB and alpha.
type GroundColor = [f32; 4];
const GRASS: GroundColor = [0.47, 0.56, 0.4, 1.0];
const WHITE: GroundColor = [1.0; 4];
const YELLOW: GroundColor = [0.95, 0.8, 0.2, 1.0];
const WALL: GroundColor = [0.86, 0.84, 0.8, 1.0];
/// Of what has no texture, and of fences, which are mostly air.
const FAINT: GroundColor = [0.6, 0.6, 0.6, 0.4];
const MISSING: GroundColor = [1.0, 0.2, 0.9, 1.0];

/// In metres: how far the grass reaches past the airport, and the width of a painted line.
const GRASS_MARGIN: f32 = 5000.0;
const PAINT_WIDTH: f64 = 0.3;

/// All that is drawn of one file, or with one colour.
struct GroundLayer {
    name: String,
    /// What stands up has none.
    level: Option<GroundLevel>,
    material: Material,
    mesh: MeshBuffer,
}

struct GroundLayers<'a> {
    plane: &'a TangentPlane,
    /// Those of `apt.dat`, by name.
    plain: IndexMap<&'static str, GroundLayer>,
}

impl Drawing {
    pub(super) fn add_ground(&mut self, airport: &Airport, textures: &mut IndexSet<Texture>) {
        let mut layers = GroundLayers { plane: &airport.plane, plain: IndexMap::new() };
        self.extent = airport.extent;
        if let Some(extent) = airport.extent {
            let [low, high] = [extent.min - GRASS_MARGIN, extent.max + GRASS_MARGIN]
                .map(|corner| DVec2::new(corner.x.into(), corner.z.into()));
            let corners = [low, low.with_x(high.x), high, low.with_y(high.y)];
            layers
                .mesh("the ground", ("terrain", -9), GRASS)
                .add_quad(corners.map(|corner| on_ground(corner, DVec2::ZERO)));
        }
        for apt in &airport.apt {
            layers.add_apt(apt);
        }
        let mut layers = Vec::from_iter(layers.plain.into_values());
        layers.extend(
            airport.art.iter().map(|file| GroundLayer::of_art(file, &airport.plane, textures)),
        );
        layers.sort_by_key(|layer| layer.level);
        for GroundLayer { name, material, mesh, .. } in
            layers.into_iter().filter(|layer| !layer.mesh.indices.is_empty())
        {
            let batch = Batch::whole(
                BatchOrigin::Ground(self.ground_names.len()),
                (self.buffers.len(), &mesh),
                material,
            );
            self.batches.push(Batch {
                still: Some([BatchCopy::new(Mat4::IDENTITY, true)].into()),
                ..batch
            });
            self.buffers.push(mesh);
            self.ground_names.push(name);
        }
    }
}

impl GroundLayers<'_> {
    fn mesh(
        &mut self,
        name: &'static str,
        (group, offset): (&str, i32),
        color: GroundColor,
    ) -> &mut MeshBuffer {
        &mut self
            .plain
            .entry(name)
            .or_insert_with(|| GroundLayer::new(name, level(group, offset), color))
            .mesh
    }

    fn add_apt(&mut self, airport: &AptAirport) {
        let plane = self.plane;
        for pavement in &airport.pavements {
            let windings = pavement
                .windings
                .iter()
                .map(|winding| plane.flatten(&winding.nodes, winding.is_closed));
            let windings = Vec::from_iter(windings);
            if let Some(([name, _], color)) = pavement.surface.and_then(surface) {
                self.mesh(name, ("taxiways", 0), color).add_polygon(&windings, 0.0);
            }
            for (winding, points) in pavement.windings.iter().zip(&windings) {
                for piece in points.windows(2) {
                    let (name, color) = match winding.paints[piece[0].node] {
                        0 => continue,
                        20..=29 => ("white lines of apt.dat", WHITE),
                        _ => ("yellow lines of apt.dat", YELLOW),
                    };
                    self.mesh(name, ("markings", 0), color).add_paint(piece, PAINT_WIDTH);
                }
            }
        }
        for Runway { ends, width, surface: code } in &airport.runways {
            let Some(([_, name], color)) = surface(*code) else { continue };
            let ends = ends.map(|end| OutlinePoint {
                position: plane.point(end),
                uv: DVec2::ZERO,
                node: 0,
            });
            self.mesh(name, ("runways", 0), color).add_paint(&ends, *width);
            self.mesh("white lines of apt.dat", ("markings", 0), WHITE)
                .add_paint(&ends, 3.0 * PAINT_WIDTH);
        }
    }
}

/// What pavement and a runway with this code in `apt.dat` are called, and their colour. A clear surface has none.
fn surface(code: u32) -> Option<([&'static str; 2], GroundColor)> {
    Some(match code {
        15 => return None,
        2 | 50..=57 => (["concrete of apt.dat", "concrete runways"], [0.68, 0.68, 0.66, 1.0]),
        3 => (["turf of apt.dat", "turf runways"], [0.52, 0.64, 0.42, 1.0]),
        4 | 5 | 12 => (["gravel of apt.dat", "gravel runways"], [0.62, 0.55, 0.44, 1.0]),
        13 => (["water of apt.dat", "water runways"], [0.35, 0.5, 0.65, 1.0]),
        14 => (["snow of apt.dat", "snow runways"], WHITE),
        _ => (["asphalt of apt.dat", "asphalt runways"], [0.36, 0.36, 0.38, 1.0]),
    })
}

impl GroundLayer {
    fn new(name: &str, level: Option<GroundLevel>, color: GroundColor) -> Self {
        let is_draped = level.is_some();
        let material = Material {
            color,
            alpha: Alpha::Blend,
            is_draped,
            is_two_sided: !is_draped,
            ..Material::default()
        };
        Self { name: name.into(), level, material, mesh: MeshBuffer::default() }
    }

    fn of_art(file: &ArtFile, plane: &TangentPlane, textures: &mut IndexSet<Texture>) -> Self {
        let art = file.art.as_ref();
        let is = |extension| has_extension(file.name.as_ref(), extension);
        if is("fac") {
            return Self::of_facade(file, plane);
        }
        let color = match &file.texture {
            Some(_) => WHITE,
            None if is("str") => MISSING,
            None if is("lin") && file.name.to_lowercase().contains("yellow") => YELLOW,
            None if is("lin") => WHITE,
            None => FAINT,
        };
        let mut layer =
            Self::new(&file.name, art.and_then(|art| art.level).or(level("markings", 0)), color);
        layer.material.texture =
            file.texture.clone().map(|path| textures.insert_full(Texture::File(path)).0);
        if let (None, Some(written)) = (&file.texture, art.and_then(|art| art.texture.as_ref())) {
            textures.insert(Texture::Missing(below(&file.folder, written)));
        }
        for polygon in &file.polygons {
            let is_closed = is("pol") || is("lin") && polygon.parameter != 0;
            let flatten = |nodes: &Vec<OutlineNode>| plane.flatten(nodes, is_closed);
            let mut windings = Vec::from_iter(polygon.windings.iter().map(flatten));
            if is("pol") {
                project_texture(
                    &mut windings,
                    polygon.parameter,
                    art.map_or(DVec2::ONE, |art| art.scale),
                );
                layer.mesh.add_polygon(&windings, 0.0);
                continue;
            }
            for points in &windings {
                match art.filter(|_| is("str") || file.texture.is_some()) {
                    Some(art) => layer.mesh.add_line(points, art),
                    None => layer.mesh.add_paint(points, PAINT_WIDTH),
                }
            }
        }
        for (tile, spot) in art
            .and_then(|art| art.tile)
            .iter()
            .flat_map(|tile| file.spots.iter().map(move |spot| (tile, spot)))
        {
            layer.mesh.add_quad(
                tile.map(|[offset, uv]| on_ground(spot.beside(offset, 0.0, 0.0).point(), uv)),
            );
        }
        layer
    }

    fn of_facade(file: &ArtFile, plane: &TangentPlane) -> Self {
        let is_ring = file.art.as_ref().is_some_and(|art| art.is_ring);
        let mut layer = Self::new(&file.name, None, if is_ring { WALL } else { FAINT });
        for polygon in &file.polygons {
            let height = f32::from(polygon.parameter.max(1));
            let windings =
                Vec::from_iter(polygon.windings.iter().map(|nodes| plane.flatten(nodes, is_ring)));
            for wall in windings.iter().flat_map(|points| points.windows(2)) {
                let [start, end] =
                    [wall[0], wall[1]].map(|point| on_ground(point.position, DVec2::ZERO).position);
                let normal = (end - start).cross(Vec3::Y).normalize_or(Vec3::Y);
                let corners = [start, end, end.with_y(height), start.with_y(height)];
                layer.mesh.add_quad(corners.map(|position| DrawnVertex {
                    position,
                    normal,
                    uv: Vec2::ZERO,
                }));
            }
            if is_ring {
                layer.mesh.add_polygon(&windings, height);
            }
        }
        layer
    }
}

/// Gives a draped polygon its texture coordinates, unless it has its own. Its parameter is the texture's heading: whole
/// degrees, plus 360 for each 128th of a degree.
fn project_texture(windings: &mut [Vec<OutlinePoint>], parameter: u16, scale: DVec2) {
    if parameter == TilePolygon::HAS_UVS {
        return;
    }
    let heading = f64::from(parameter % 360) + f64::from(parameter / 360) / 128.0;
    let turn = DVec2::from_angle(heading.to_radians());
    for point in windings.iter_mut().flatten() {
        point.uv = turn.rotate(point.position.with_y(-point.position.y)) / scale;
    }
}

/// `uv` is from the bottom left.
fn on_ground(point: DVec2, uv: DVec2) -> DrawnVertex {
    let position = Vec3::new(point.x as f32, 0.0, point.y as f32);
    DrawnVertex { position, normal: Vec3::Y, uv: uv.with_y(1.0 - uv.y).as_vec2() }
}

impl MeshBuffer {
    /// It is turned to face the way of its normals.
    fn add_triangle(&mut self, [a, b, c]: [u32; 3]) {
        let [first, second, third] = [a, b, c].map(|index| self.vertices[index as usize]);
        let facing = (second.position - first.position).cross(third.position - first.position);
        self.indices.extend(if facing.dot(first.normal) < 0.0 { [a, c, b] } else { [a, b, c] });
    }

    fn add_quad(&mut self, corners: [DrawnVertex; 4]) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(corners);
        self.add_triangle([first, first + 1, first + 2]);
        self.add_triangle([first, first + 2, first + 3]);
    }

    /// The windings after the first are holes.
    fn add_polygon(&mut self, windings: &[Vec<OutlinePoint>], height: f32) {
        let first = self.vertices.len();
        let mut holes = Vec::new();
        let mut triangles = Vec::new();
        let windings = windings.iter().filter(|points| points.len() > 2);
        for points in windings.clone() {
            holes.push((self.vertices.len() - first) as u32);
            let vertices = points.iter().map(|point| on_ground(point.position, point.uv));
            self.vertices.extend(
                vertices.map(|vertex| DrawnVertex {
                    position: vertex.position.with_y(height),
                    ..vertex
                }),
            );
        }
        let points = windings.flatten().map(|point| point.position.to_array());
        Earcut::new().earcut(points, holes.get(1..).unwrap_or_default(), &mut triangles);
        for triangle in triangles.as_chunks::<3>().0 {
            self.add_triangle(triangle.map(|index| first as u32 + index));
        }
    }

    fn add_paint(&mut self, points: &[OutlinePoint], width: f64) {
        self.add_strip(points, [[-width / 2.0, 0.0], [width / 2.0, 0.0]], 1.0);
    }

    fn add_line(&mut self, points: &[OutlinePoint], art: &Art) {
        for &[left, centre, right] in &art.strips {
            self.add_strip(
                points,
                [left, right].map(|edge| [(edge - centre) * art.scale.x, edge]),
                art.scale.y,
            );
        }
    }

    /// Each edge is so many metres to the right of the points, and at some place across the texture. The texture
    /// repeats after `repeat` metres.
    fn add_strip(&mut self, points: &[OutlinePoint], edges: [[f64; 2]; 2], repeat: f64) {
        let right_of = |leg: usize| {
            Some((points.get(leg + 1)?.position - points[leg].position).normalize_or_zero().perp())
        };
        let mut along = 0.0;
        let mut previous = None;
        for (index, point) in points.iter().enumerate() {
            let before =
                index.checked_sub(1).and_then(right_of).or(right_of(index)).unwrap_or_default();
            let after = right_of(index).unwrap_or(before);
            // A mitre keeps the width round a corner, unless that is very sharp.
            let right = (before + after) / (1.0 + before.dot(after)).max(0.25);
            along += point.position.distance(points[index.saturating_sub(1)].position) / repeat;
            let [left, right] = edges.map(|[metres, across]| {
                on_ground(point.position + right * metres, DVec2::new(across, along))
            });
            if let Some([last_left, last_right]) = previous.replace([left, right]) {
                self.add_quad([last_left, last_right, right, left]);
            }
        }
    }
}
