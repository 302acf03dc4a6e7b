//! The benchmark files: real ones where they can be found, and generated ones of like size otherwise.

use std::fmt::Write;
use std::path::PathBuf;

use tempfile::TempDir;

/// A real file, and the vertices, moving parts, keys a track and datarefs of its stand-in.
pub struct File(&'static str, usize, usize, usize, usize);

pub const ANIMATED: [File; 4] = [
    File("tu154/tu154_cockpit.obj", 12_000, 90, 2, 60),
    File("m18/objects/m18_cockpit.obj", 10_000, 120, 3, 80),
    File("tu154/objects/wings.obj", 14_000, 60, 4, 20),
    File("tu154/objects/gears.obj", 31_000, 60, 12, 20),
];
pub const LARGE: File = File("piper-j3/objects/Interior1.obj", 40_000, 10, 14, 6);
pub const JETWAY: File = File("autogate/Jetways-Glass/AutoGate-26m-glass.obj", 12_000, 10, 5, 3);

pub struct Inputs {
    corpus: PathBuf,
    scratch: TempDir,
}

/// One object of about so many megabytes.
pub fn huge(megabytes: usize) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, generate(&File("", megabytes * 10_100, megabytes * 10, 4, 50))).unwrap();
    file
}

impl Inputs {
    pub fn find() -> Self {
        let corpus =
            std::env::var_os("OBJANIM_CORPUS").map_or("../shared/corpus".into(), PathBuf::from);
        Self { corpus, scratch: TempDir::new().unwrap() }
    }

    /// The folder of real files, or else of stand-ins.
    pub fn folder(&self) -> &std::path::Path {
        ANIMATED.iter().for_each(|file| _ = self.get(file));
        if self.corpus.is_dir() { &self.corpus } else { self.scratch.path() }
    }

    /// A label and a path.
    pub fn get(&self, file: &File) -> (String, PathBuf) {
        let name = file.0.rsplit('/').next().unwrap();
        if self.corpus.join(file.0).is_file() {
            return (name.into(), self.corpus.join(file.0));
        }
        let path = self.scratch.path().join(name);
        std::fs::write(&path, generate(file)).unwrap();
        (format!("generated, like {name}"), path)
    }
}

fn generate(&File(_, vertices, parts, keys, datarefs): &File) -> String {
    let mut rng = fastrand::Rng::with_seed(vertices as u64);
    let mut numbers =
        |count| (0..count).map(|_| format!("\t{:.6}", rng.f32() * 4.0 - 2.0)).collect::<String>();
    let mut text = format!("I\n800\nOBJ\n\nPOINT_COUNTS {vertices} 0 0 {}\n", vertices * 3);
    for _ in 0..vertices {
        writeln!(text, "VT{}", numbers(8)).unwrap();
    }
    for row in 0..vertices * 3 / 10 {
        let indices = (0..10).map(|i| format!(" {}", (row * 3 + i * 7) % vertices));
        writeln!(text, "IDX10{}", indices.collect::<String>()).unwrap();
    }
    for part in 0..parts {
        let pivot = numbers(3);
        writeln!(text, "ANIM_begin\nANIM_trans{pivot}{pivot} 0 0 no_ref").unwrap();
        let (kind, axis, outputs) = if part % 4 == 0 { ("trans", 0, 3) } else { ("rotate", 3, 1) };
        writeln!(text, "ANIM_{kind}_begin{} demo/part{}", numbers(axis), part % datarefs).unwrap();
        for key in 0..keys {
            writeln!(text, "ANIM_{kind}_key {key}{}", numbers(outputs)).unwrap();
        }
        writeln!(text, "ANIM_{kind}_end\nTRIS {} 36", part * 36).unwrap();
        text += if part % 2 == 1 { "ANIM_end\nANIM_end\n" } else { "" };
    }
    text
}
