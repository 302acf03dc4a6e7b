//! Writes a DSF from text as DSFTool prints it, by Laminar's specification.

/// A command of the DSF, with the points of its own pool.
struct Placed {
    definition: u8,
    /// An object has none.
    parameter: Option<u16>,
    points: Vec<Vec<f64>>,
}

fn atom(name: &str, content: &[u8]) -> Vec<u8> {
    let size = content.len() as u32 + 8;
    name.bytes().rev().chain(size.to_le_bytes()).chain(content.iter().copied()).collect()
}

/// Without `PROPERTY` lines, it is an overlay for the degree of its first point. A polygon has one winding.
pub fn dsf(text: &str) -> Vec<u8> {
    let [mut properties, mut objects, mut polygons] = [const { String::new() }; 3];
    let mut placed = Vec::<Placed>::new();
    for line in text.split(['\n', ';']) {
        let (keyword, rest) = line.trim().split_once(' ').unwrap_or_default();
        let numbers = Vec::from_iter(rest.split(' ').filter_map(|word| word.parse::<f64>().ok()));
        let start = |parameter, points| Placed { definition: numbers[0] as u8, parameter, points };
        match keyword {
            "PROPERTY" => properties += &format!("{}\0", rest.replacen(' ', "\0", 1)),
            "OBJECT_DEF" => objects += &format!("{rest}\0"),
            "POLYGON_DEF" => polygons += &format!("{rest}\0"),
            "OBJECT" => placed.push(start(None, vec![numbers[1..].to_vec()])),
            "BEGIN_POLYGON" => placed.push(start(Some(numbers[1] as u16), Vec::new())),
            "POLYGON_POINT" => placed.last_mut().unwrap().points.push(numbers),
            _ => {}
        }
    }
    if properties.is_empty() {
        let [west, south] = [0, 1].map(|axis| placed[0].points[0][axis].floor());
        let (east, north) = (west + 1.0, south + 1.0);
        properties = format!(
            "sim/overlay 1 sim/west {west} sim/east {east} sim/south {south} sim/north {north} "
        )
        .replace(' ', "\0");
    }
    let (mut pools, mut commands) = (Vec::new(), Vec::new());
    for (number, Placed { definition, parameter, points }) in placed.iter().enumerate() {
        pools.extend(pool(points));
        commands.extend([&[1][..], &(number as u16).to_le_bytes(), &[3, *definition]].concat());
        commands.extend(match parameter {
            None => vec![7, 0, 0],
            Some(parameter) => {
                [&[13][..], &parameter.to_le_bytes(), &[0, 0, points.len() as u8, 0]].concat()
            }
        });
    }
    let names = [atom("OBJT", objects.as_bytes()), atom("POLY", polygons.as_bytes())].concat();
    [
        b"XPLNEDSF\x01\0\0\0".to_vec(),
        atom("HEAD", &atom("PROP", properties.as_bytes())),
        atom("DEFN", &names),
        atom("GEOD", &pools),
        atom("CMDS", &commands),
    ]
    .concat()
}

/// Its scales and offsets are in 1024ths, which a 32-bit float holds exactly.
fn pool(points: &[Vec<f64>]) -> Vec<u8> {
    let mut pool = Vec::from((points.len() as u32).to_le_bytes());
    let mut scales = Vec::new();
    pool.push(points[0].len() as u8);
    for plane in 0..points[0].len() {
        let values = points.iter().map(|point| point[plane] * 1024.0);
        let offset = values.clone().fold(f64::MAX, f64::min).floor();
        let scale = values.clone().fold(f64::MIN, f64::max).floor() + 1.0 - offset;
        pool.push(0);
        for value in values {
            pool.extend((((value - offset) / scale * 65535.0).round() as u16).to_le_bytes());
        }
        scales
            .extend([scale, offset].map(|number| (number as f32 / 1024.0).to_le_bytes()).concat());
    }
    [atom("POOL", &pool), atom("SCAL", &scales)].concat()
}
