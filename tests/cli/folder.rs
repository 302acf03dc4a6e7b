//! A scratch folder to run the command in.

use std::path::Path;

use assert_cmd::cargo::cargo_bin_cmd;

/// Nine lines that make one triangle, so a body starts on line 10.
pub const HEAD: &str = "I\n800\nOBJ\nVT 0 0 0 0 0 1 0 0\nVT 1 0 0 0 0 1 1 0\nVT 0 1 0 0 0 1 0 1\nIDX 0\nIDX 2\nIDX 1\n";

pub struct Folder(tempfile::TempDir);

#[derive(Debug)]
pub struct Outcome {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Outcome {
    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    /// Each line of JSON.
    pub fn frames(&self) -> Vec<serde_json::Value> {
        assert_eq!(self.status, 0, "{self:?}");
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// One column of CSV, without its heading.
    #[track_caller]
    pub fn column(&self, index: usize) -> Vec<f64> {
        assert_eq!(self.status, 0, "{self:?}");
        self.out
            .lines()
            .skip(1)
            .map(|row| row.split(',').nth(index).unwrap().parse().unwrap())
            .collect()
    }

    #[track_caller]
    pub fn assert_tells(&self, status: i32, message: &str) {
        assert!(self.status == status && self.err.contains(message), "{self:?}");
    }
}

pub fn run_in<'a>(folder: &Path, words: impl Iterator<Item = &'a str>) -> Outcome {
    let mut command = cargo_bin_cmd!("objanim");
    command.current_dir(folder).args(words).env_remove("XPLANE_DIR").env_remove("CLICOLOR_FORCE");
    let output = command.timeout(std::time::Duration::from_secs(300)).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Outcome {
        status: output.status.code().unwrap_or(-1),
        out: text(output.stdout),
        err: text(output.stderr),
    }
}

/// Runs in the project's root, for the files in `objs/`.
pub fn run(line: &str) -> Outcome {
    run_in(Path::new("."), line.split(' '))
}

/// Real objects are other people's, and are kept outside the project.
pub fn corpus() -> Vec<std::path::PathBuf> {
    let paths = walkdir::WalkDir::new("../shared/corpus").sort_by_file_name().into_iter();
    let paths = paths.map(|entry| std::path::absolute(entry.unwrap().path()).unwrap());
    paths
        .filter(|path| {
            path.extension().is_some_and(|extension| extension == "obj")
                && objanim::Object::open(path).is_ok()
        })
        .collect()
}

/// A file in `objs/`, for a command that runs elsewhere.
pub fn own(name: &str) -> String {
    format!("{}/objs/{name}", env!("CARGO_MANIFEST_DIR"))
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With a sample of each format.
    pub fn samples() -> Self {
        let folder = Self::new();
        crate::formats::lay_out(Path::new("."), folder.path());
        folder
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path().join(name)).unwrap()
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    /// Lays out a small X-Plane folder, with catalogues of our own, in `name`.
    pub fn xplane(&self, name: &str) -> &Self {
        let datarefs = "2 1200 made for the tests\n\n\
            sim/flightmodel2/gear/deploy_ratio\tfloat[10]\tn\tratio\tGear travel\t\n\
            sim/flightmodel2/engines/prop_rotation_angle_deg\tfloat[16]\ty\tdegrees\tPropeller\t\n\
            sim/operation/override/override_wheel_steer\tint\ty\tboolean\tOverride\t\n\
            sim/cockpit2/engine/actuators/throttle_ratio_all\tfloat\ty\tratio\tLevers\t\n\
            sim/operation/prefs/startup_running\tint\ty\tboolean\tSetting\t\n\
            sim/time/total_running_time_sec\tfloat\ty\tseconds\tClock\t\n\
            sim/cockpit2/switches/beacon_on\tint\ty\tboolean\tSwitch\t\n\
            sim/cockpit2/controls/gear_handle_down\tint\ty\tboolean\tSwitch\t\n\
            sim/cockpit2/controls/flap_ratio\tfloat\ty\tratio\tSee flap_handle_request_ratio.\tREPLACED\n\
            sim/cockpit2/controls/flap_handle_request_ratio\tfloat\ty\tratio\tHandle\t\n\
            sim/weather/cloud_type[1]\tint\ty\tenum\tA scalar\t\n\
            sim/aircraft/view/acf_tailnum\tbyte[40]\ty\tstring\tText\t\n";
        let lights = "BILLBOARD_HW lamp 1 1 1\nLIGHT_PARAM_DEF flood 4 R G B SIZE # wide\nSPILL_SW flood R G B\n";
        self.file(&format!("{name}/Resources/plugins/DataRefs.txt"), datarefs)
            .file(
                &format!("{name}/Resources/plugins/Commands.txt"),
                "sim/lights/beacon_lights_toggle   Beacon\n",
            )
            .file(&format!("{name}/Resources/bitmaps/world/lites/lights.txt"), lights)
    }

    /// Writes the triangle with `body` after it, where `;` ends a line.
    pub fn object(&self, name: &str, body: &str) -> &Self {
        self.file(name, format!("{HEAD}{}\n", body.replace("; ", "\n")))
    }

    /// Writes `plane/P.acf`, with these properties and one object that has `body`.
    pub fn aircraft(&self, body: &str, properties: &[&str]) -> &Self {
        let lines: String = properties.iter().map(|line| format!("P {line}\n")).collect();
        let acf = format!(
            "I\n1200 Version\nACF\nPROPERTIES_BEGIN\nP _obja/0/_v10_att_file_stl a.obj\nP _obja/0/_obj_flags 2048\n{lines}PROPERTIES_END\n"
        );
        self.object("plane/objects/a.obj", body).file("plane/P.acf", acf)
    }

    /// Adds an XLua module to that aircraft.
    pub fn module(&self, name: &str, source: impl AsRef<[u8]>) -> &Self {
        self.file(&format!("plane/plugins/xlua/scripts/{name}/{name}.lua"), source)
    }

    /// Runs one test of that aircraft, and returns each failure as `expected / actual`.
    #[track_caller]
    pub fn failures(&self, settings: &str, steps: &str) -> Vec<String> {
        self.file(
            "plane/P.test.toml",
            format!("object = 'P.acf'\n{settings}\n[[test]]\nsteps = [\n{steps}\n]"),
        );
        let xplane = if self.path().join("xp").exists() { " --xplane xp" } else { "" };
        let result = self.run(&format!("test plane --format json{xplane}")).json();
        let failures = result["tests"][0]["failures"].as_array().unwrap().iter();
        failures
            .map(|failure| {
                format!(
                    "{} / {}",
                    failure["expected"].as_str().unwrap(),
                    failure["actual"].as_str().unwrap()
                )
            })
            .collect()
    }

    #[track_caller]
    pub fn assert_passes(&self, settings: &str, steps: &str) {
        assert_eq!(self.failures(settings, steps), [""; 0]);
    }

    pub fn run(&self, line: &str) -> Outcome {
        self.run_on(line, "")
    }

    /// With `{}` in place of a path that may hold blanks.
    pub fn run_on(&self, line: &str, path: impl AsRef<Path>) -> Outcome {
        run_in(
            self.path(),
            line.split(' ')
                .map(|word| if word == "{}" { path.as_ref().to_str().unwrap() } else { word }),
        )
    }
}

/// A DXT1 texture of 4 by 4 pixels, which is one block of 8 bytes.
pub fn dds() -> Vec<u8> {
    let mut header = [0u32; 34];
    header[..5].copy_from_slice(&[u32::from_le_bytes(*b"DDS "), 124, 0x1007, 4, 4]);
    header[19..22].copy_from_slice(&[32, 4, u32::from_le_bytes(*b"DXT1")]);
    header.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// As Windows saves "Unicode".
pub fn utf16(text: &str) -> Vec<u8> {
    "\u{FEFF}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}
