//! The pools of points in a DSF, and the commands that make objects and polygons of them.

use glam::DVec2;

use super::OutlineNode;
use super::dsf::{Elevation, Tile, TileObject, TilePolygon, atoms, cut_short, damaged, read_array};
use crate::Error;

/// A few bytes can stand for thousands of each of these.
const MOST_COORDINATES: usize = 100_000_000;
const MOST_OBJECTS: usize = 1_000_000;
const MOST_POLYGON_POINTS: usize = 4_000_000;

/// One coordinate of every point in a pool.
struct PoolPlane {
    raw: Vec<u16>,
    scale: f64,
    offset: f64,
}

/// What is left of an atom.
struct AtomBytes<'a>(&'a [u8]);

struct CommandRun<'a> {
    tile: Tile,
    bytes: AtomBytes<'a>,
    pools: Vec<Vec<PoolPlane>>,
    pool: usize,
    definition: usize,
    is_above_ground: bool,
    polygon_points: usize,
}

impl<'a> AtomBytes<'a> {
    fn u8(&mut self) -> Result<usize, Error> {
        Ok(u8::from_le_bytes(read_array(&mut self.0)?).into())
    }

    fn u16(&mut self) -> Result<u16, Error> {
        read_array(&mut self.0).map(u16::from_le_bytes)
    }

    fn u32(&mut self) -> Result<usize, Error> {
        Ok(u32::from_le_bytes(read_array(&mut self.0)?) as usize)
    }

    fn f32(&mut self) -> Result<f64, Error> {
        Ok(f32::from_le_bytes(read_array(&mut self.0)?).into())
    }

    fn take(&mut self, count: usize) -> Result<&'a [u8], Error> {
        self.0.split_off(..count).ok_or_else(cut_short)
    }

    /// Numbers that follow their count.
    fn list(&mut self) -> Result<Vec<u16>, Error> {
        (0..self.u8()?).map(|_| self.u16()).collect()
    }

    /// Its first byte says whether it holds differences, and whether it has runs of one number.
    fn plane(&mut self, points: usize) -> Result<Vec<u16>, Error> {
        let encoding = self.u8()?;
        let mut raw = Vec::new();
        while raw.len() < points {
            match if encoding & 2 == 0 { 1 } else { self.u8()? } {
                run @ 128.. => raw.extend(std::iter::repeat_n(self.u16()?, run - 128)),
                singles => {
                    for _ in 0..singles {
                        raw.push(self.u16()?);
                    }
                }
            }
        }
        raw.truncate(points);
        if encoding & 1 == 1 {
            for index in 1..points {
                raw[index] = raw[index].wrapping_add(raw[index - 1]);
            }
        }
        Ok(raw)
    }
}

impl PoolPlane {
    fn get(&self, point: u16) -> Result<f64, Error> {
        let raw = self.raw.get(usize::from(point));
        let raw = f64::from(*raw.ok_or_else(|| damaged("a point lies past the end of its pool"))?);
        Ok(if self.scale == 0.0 { raw } else { raw * self.scale / 65535.0 + self.offset })
    }
}

fn read_pools(geodata: &[u8]) -> Result<Vec<Vec<PoolPlane>>, Error> {
    let mut pools = Vec::new();
    let mut coordinates = 0;
    for (pool, scales) in atoms(geodata, b"POOL")?.into_iter().zip(atoms(geodata, b"SCAL")?) {
        let mut pool = AtomBytes(pool);
        let mut scales = AtomBytes(scales);
        let mut planes = Vec::new();
        let points = pool.u32()?;
        for _ in 0..pool.u8()? {
            coordinates += points;
            if coordinates > MOST_COORDINATES {
                return Err(Error::invalid(
                    "it has over 100 million coordinates, which is the limit",
                ));
            }
            let scale = scales.f32()?;
            let offset = scales.f32()?;
            if !(0.0..1e9).contains(&(scale.abs() + offset.abs())) {
                return Err(damaged("a pool has a scale that is no usable number"));
            }
            planes.push(PoolPlane { raw: pool.plane(points)?, scale, offset });
        }
        pools.push(planes);
    }
    Ok(pools)
}

/// Adds to a tile what its commands place.
pub(super) fn run(tile: Tile, geodata: &[u8], commands: &[u8]) -> Result<Tile, Error> {
    let mut run = CommandRun {
        tile,
        bytes: AtomBytes(commands),
        pools: read_pools(geodata)?,
        pool: 0,
        definition: 0,
        is_above_ground: false,
        polygon_points: 0,
    };
    while !run.bytes.0.is_empty() {
        run.command()?;
    }
    Ok(run.tile)
}

impl CommandRun<'_> {
    fn command(&mut self) -> Result<(), Error> {
        let bytes = &mut self.bytes;
        match bytes.u8()? {
            1 => self.pool = bytes.u16()?.into(),
            3 => self.definition = bytes.u8()?,
            4 => self.definition = bytes.u16()?.into(),
            5 => self.definition = bytes.u32()?,
            7 => {
                let point = bytes.u16()?;
                self.add_object(point)?;
            }
            8 => {
                for point in bytes.u16()?..bytes.u16()? {
                    self.add_object(point)?;
                }
            }
            command @ 12..=15 => {
                let parameter = bytes.u16()?;
                let windings = self.windings(command)?;
                self.add_polygon(parameter, &windings)?;
            }
            command @ 32..=34 => {
                let length = match command {
                    32 => bytes.u8()?,
                    33 => bytes.u16()?.into(),
                    _ => bytes.u32()?,
                };
                // One kind of comment says what the elevations of later objects are measured from.
                if let [2, 0, flag @ ..] = bytes.take(length)?
                    && flag.len() == 4
                {
                    self.is_above_ground = flag != [0; 4];
                }
            }
            command => self.skip(command)?,
        }
        Ok(())
    }

    /// The commands for roads and for the terrain mesh.
    fn skip(&mut self, command: usize) -> Result<(), Error> {
        let length = match command {
            16 => 0,
            6 | 17 => 1,
            2 | 10 | 25 | 28 | 31 => 4,
            18 => 9,
            9 | 23 | 26 | 29 => 2 * self.bytes.u8()?,
            11 | 24 | 27 | 30 => 4 * self.bytes.u8()?,
            _ => return Err(damaged(&format!("it has the unknown command {command}"))),
        };
        self.tile.has_more |= command > 8;
        self.bytes.take(length).map(drop)
    }

    /// The points of each, as lists or as ranges.
    fn windings(&mut self, command: usize) -> Result<Vec<Vec<u16>>, Error> {
        let count = if command < 14 { 1 } else { self.bytes.u8()? };
        let is_range = command % 2 == 1;
        let mut start = if is_range { self.bytes.u16()? } else { 0 };
        let mut windings = Vec::new();
        for _ in 0..count {
            let points = if is_range {
                let end = self.bytes.u16()?;
                Vec::from_iter(std::mem::replace(&mut start, end)..end)
            } else {
                self.bytes.list()?
            };
            self.polygon_points += points.len().max(1);
            if self.polygon_points > MOST_POLYGON_POINTS {
                return Err(Error::invalid(
                    "its polygons have over 4 million points, which is the limit",
                ));
            }
            windings.push(points);
        }
        Ok(windings)
    }

    fn coordinates(&self, point: u16) -> Result<Vec<f64>, Error> {
        let pool = self.pools.get(self.pool).ok_or_else(|| damaged("a command has no pool"))?;
        pool.iter().take(8).map(|plane| plane.get(point)).collect()
    }

    fn note_step(&mut self, kind: usize) {
        for plane in self.pools.get(self.pool).into_iter().flatten().take(2) {
            self.tile.steps[kind] = self.tile.steps[kind].max(plane.scale / 65535.0);
        }
    }

    fn name(&self, names: &[String]) -> Result<usize, Error> {
        let is_defined = self.definition < names.len();
        is_defined.then_some(self.definition).ok_or_else(|| damaged("a command has no definition"))
    }

    fn add_object(&mut self, point: u16) -> Result<(), Error> {
        if self.tile.objects.len() == MOST_OBJECTS {
            return Err(Error::invalid("it places over a million objects, which is the limit"));
        }
        let [longitude, latitude, heading, ref rest @ ..] = self.coordinates(point)?[..] else {
            return Err(damaged("an object has no heading"));
        };
        let elevation = match *rest {
            [metres, ..] if self.is_above_ground => Elevation::AboveGround(metres),
            [metres, ..] => Elevation::AboveSea(metres),
            [] => Elevation::AboveGround(0.0),
        };
        let name = self.name(&self.tile.object_names)?;
        let place = DVec2::new(longitude, latitude);
        self.note_step(0);
        self.tile.objects.push(TileObject { name, place, heading, elevation });
        Ok(())
    }

    fn add_polygon(&mut self, parameter: u16, windings: &[Vec<u16>]) -> Result<(), Error> {
        let node = |&point: &u16| {
            let coordinates = self.coordinates(point)?;
            let pair = |first: usize| DVec2::from_slice(&coordinates[first..]);
            // The third of three or five coordinates picks the wall of a facade.
            Ok(match (coordinates.len(), parameter == TilePolygon::HAS_UVS) {
                (0 | 1, _) => return Err(damaged("a polygon has a point without a place")),
                (4, true) => {
                    OutlineNode { uvs: [pair(2); 2], ..OutlineNode::new(pair(0), pair(0)) }
                }
                (4, false) => OutlineNode::new(pair(0), pair(2)),
                (5, _) => OutlineNode::new(pair(0), pair(3)),
                (8, _) => OutlineNode { place: pair(0), handle: pair(2), uvs: [pair(4), pair(6)] },
                _ => OutlineNode::new(pair(0), pair(0)),
            })
        };
        let windings = windings.iter().map(|points| points.iter().map(node).collect());
        let polygon = TilePolygon {
            name: self.name(&self.tile.polygon_names)?,
            parameter,
            windings: windings.collect::<Result<_, _>>()?,
        };
        self.note_step(1);
        self.tile.polygons.push(polygon);
        Ok(())
    }
}
