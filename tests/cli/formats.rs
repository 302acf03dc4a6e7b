//! Each format that is read: its sample in `tests/samples`, and the commands that read it.
//! The fuzz targets in `.ci/fuzz` use this too.

use std::path::Path;

const CHECK: &str = "check plane.acf --notes";
const DRAW: &str = "render objects/door.obj -o out.png --size 16x16 --night";
const EXPORT: &str = "export objects/door.obj -o out.glb";
const PLAY: &str = "run objects/door.obj --plugin plugin.toml --plugin sam.xml --timeline timeline.csv --seconds 0.5 --fps 8";
const PACK: &[&str] =
    &["check pack --select files,packs --notes --diff", "check pack --only-loaded --notes"];
const MODEL: &[&str] = &[
    "eval arm.gltf --clip 0 --time 0.4 --vertices --format json",
    "info arm.gltf",
    "render arm.gltf -o out.png --size 16x16",
    "export arm.gltf -o out.glb --seconds 0.1",
    "export arm.gltf -o out.obj --seconds 0.1",
];

/// The aircraft with scripts is in a hidden folder, which the commands for the other samples pass over.
const FLY: &str = "test .scripted/plane.test.toml";
const SEARCH: &str = "check .scripted/plane.acf --scripts";
const RENAME: &str = "rename acme/ field/ .scripted --everywhere";

const AIRPORT: &[&str] = &[
    "run .airport/airfield --park .airport/commuter/Commuter.acf --seconds 20 --fps 1",
    "check .airport/airfield --park .airport/commuter/Commuter.acf --select packs",
    "render .airport/airfield -o out.png --size 16x16",
];
const TILE: &[&str] = &[
    AIRPORT[0],
    AIRPORT[1],
    AIRPORT[2],
    "info .airport/airfield --from=-30.5,45.5",
    "export .airport/airfield -o out.glb --seconds 0.1",
];

pub const FORMATS: [(&str, &[&str]); 47] = [
    (
        "objects/door.obj",
        &[
            "check objects/door.obj --notes",
            "eval objects/door.obj --values values.json",
            "info objects/door.obj",
            "diff objects/door.obj before.obj",
            "rename acme/ field/ objects",
            "test",
            DRAW,
            EXPORT,
        ],
    ),
    (
        "every_directive.obj",
        &[
            "check every_directive.obj --notes",
            "info every_directive.obj",
            "diff before.obj every_directive.obj",
            "export every_directive.obj -o out.glb",
        ],
    ),
    (
        "plane.acf",
        &[
            CHECK,
            "eval plane.acf",
            "info plane.acf",
            "export plane.acf -o out.glb",
            "diff plane.acf .scripted/plane.acf",
        ],
    ),
    ("Resources/plugins/DataRefs.txt", &[CHECK, "run objects/door.obj --xplane . --seconds 0.1"]),
    ("Resources/plugins/Commands.txt", &[CHECK]),
    ("Resources/bitmaps/world/lites/lights.txt", &[CHECK]),
    (
        "plugins/door.lua",
        &[CHECK, "rename acme/ field/ .", "diff plugins .scripted/plugins --scripts"],
    ),
    ("names.csv", &[CHECK]),
    ("saved/absent.txt", &["check plane.acf --xplane saved"]),
    ("objanim.toml", &[CHECK]),
    ("baseline.json", &["check plane.acf --baseline baseline.json"]),
    ("values.json", &["eval objects/door.obj --values values.json"]),
    ("renames.csv", &["rename --map renames.csv objects"]),
    ("door.test.toml", &["test"]),
    ("sam.xml", &[CHECK, PLAY]),
    ("pack/library.txt", PACK),
    ("pack/apron.agp", PACK),
    ("pack/xsb_aircraft.txt", PACK),
    ("pack/Earth nav data/apt.dat", PACK),
    ("pack/Earth nav data/plain.dsf", PACK),
    ("pack/Earth nav data/packed.dsf", PACK),
    ("pack/shed.obj", &["optimize pack", "check pack --diff --unsafe-fixes", "info pack"]),
    ("plugin.toml", &[PLAY]),
    ("timeline.csv", &[PLAY]),
    (
        "rig.toml",
        &[
            "run rig.toml --timeline timeline.csv --seconds 0.5",
            "info rig.toml",
            "check rig.toml --select characters",
            "export rig.toml -o out.obj --seconds 0.1",
        ],
    ),
    ("arm.gltf", MODEL),
    ("arm.bin", MODEL),
    ("crew.glb", &["eval crew.glb --clip 0 --time 0.4"]),
    ("objects/paint.png", &[CHECK, DRAW, EXPORT]),
    ("objects/glow.dds", &[CHECK, DRAW, EXPORT]),
    (".scripted/plane.acf", &[FLY, RENAME]),
    (".scripted/plane.test.toml", &[FLY, RENAME]),
    (".scripted/plugins/xlua/scripts/door/door.lua", &[FLY, SEARCH, RENAME]),
    (".scripted/plugins/avionics/data/modules/main.lua", &[FLY, SEARCH]),
    (".scripted/fmod/plane.snd", &[SEARCH, RENAME]),
    (
        ".scripted/plane_vrconfig.txt",
        &[SEARCH, "render .scripted/plane.acf -o out.png --size 16x16 --view rear"],
    ),
    (".scripted/door.glb", &["export .scripted/door.glb -o back.obj --force"]),
    (".airport/airfield/Earth nav data/+40-040/+45-031.dsf", TILE),
    (".airport/airfield/Earth nav data/apt.dat", AIRPORT),
    (".airport/airfield/GroundTraffic.txt", AIRPORT),
    (".airport/airfield/sam.xml", AIRPORT),
    (
        ".airport/marshaller.toml",
        &["run .airport/marshaller.toml --set marshaller/signal=1 --seconds 1"],
    ),
    (".airport/airfield/ground/apron.pol", AIRPORT),
    (".airport/airfield/ground/edge.lin", AIRPORT),
    (".airport/airfield/ground/fuel.agp", AIRPORT),
    (".airport/airfield/ground/hangar.fac", AIRPORT),
    (".airport/airfield/ground/lamps.str", AIRPORT),
];

/// Copies the samples into a folder.
pub fn lay_out(project: &Path, folder: &Path) {
    for (from, to) in [
        ("tests/samples", ""),
        ("objs/airfield", ".airport/airfield"),
        ("objs/commuter", ".airport/commuter"),
    ] {
        let samples = project.join(from);
        for entry in walkdir::WalkDir::new(&samples).into_iter().map(Result::unwrap) {
            let copy = folder.join(to).join(entry.path().strip_prefix(&samples).unwrap());
            match entry.file_type().is_dir() {
                true => std::fs::create_dir_all(copy).unwrap(),
                false => _ = std::fs::copy(entry.path(), copy).unwrap(),
            }
        }
    }
    for (from, to) in [
        ("tests/samples/objects/door.obj", "before.obj"),
        ("tests/core/every_directive.obj", "every_directive.obj"),
        ("objs/crew.glb", "crew.glb"),
        ("objs/crew.glb", ".airport/crew.glb"),
        ("objs/marshaller.toml", ".airport/marshaller.toml"),
        ("objs/wand.obj", ".airport/wand.obj"),
    ] {
        std::fs::copy(project.join(from), folder.join(to)).unwrap();
    }
}
