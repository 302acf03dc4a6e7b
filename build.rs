//! Builds the program in which a compiled plugin runs, and the library of the SDK that the plugin links to. objanim
//! carries both inside itself, so that nothing else has to be installed. The command also carries the samples.

use std::env::var;
use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

const TABLE: &str = "src/formats/sdk/functions.txt";
const CHILD: &str = "src/sim/sdk/native/child";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed={TABLE}\ncargo::rerun-if-changed={CHILD}");
    if var("CARGO_FEATURE_SCENES").is_err() {
        return Ok(());
    }
    let out = var("OUT_DIR")?;
    let out = Path::new(&out);
    fs::write(out.join("exports.rs"), exports(&fs::read_to_string(TABLE)?)?)?;
    if var("CARGO_FEATURE_CLI").is_ok() {
        println!("cargo::rerun-if-changed=objs");
        fs::write(out.join("samples.rs"), format!("&[{}]", samples("")?))?;
    }
    let system = var("CARGO_CFG_TARGET_OS")?;
    for (name, kind) in [("launcher", "bin"), ("library", "cdylib")] {
        if !["linux", "windows"].contains(&system.as_str()) {
            fs::write(out.join(name), "")?;
            continue;
        }
        // Under clippy the wrapper is its driver, which so lints these two as well.
        let wrapper = var("RUSTC_WORKSPACE_WRAPPER").ok().filter(|wrapper| !wrapper.is_empty());
        let programs = Vec::from_iter(wrapper.into_iter().chain([var("RUSTC")?]));
        let mut rustc = Command::new(&programs[0]);
        rustc.args(&programs[1..]).arg(format!("{CHILD}/{name}.rs"));
        rustc.args(["--edition=2024", "--crate-type", kind, "--target", &var("TARGET")?]);
        rustc.args(["-Copt-level=s", "-Cpanic=abort", "-Cstrip=symbols"]);
        rustc.args(var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
        // The linkers of Windows add an extension to a name without one.
        let built = out.join(name).with_extension("built");
        if !rustc.arg("-o").arg(&built).status()?.success() {
            return Err(format!("cannot compile {name}.rs").into());
        }
        fs::rename(built, out.join(name))?;
    }
    Ok(())
}

/// A function for each name in the table, which passes the bits of its arguments on.
fn exports(table: &str) -> Result<String, std::fmt::Error> {
    let class = |word: &str| match word.split('=').next() {
        Some("f") => "f32",
        Some("d") => "f64",
        _ => "u64",
    };
    let mut code = String::new();
    let functions = table.find("[datarefs]").unwrap_or(0);
    let lines = table[functions..].lines().filter(|line| !line.starts_with('#'));
    for (names, types) in lines.filter_map(|line| line.split_once(" :")) {
        let (parameters, result) = types.split_once("->").unwrap_or((types, ""));
        let mut declared = String::new();
        let mut passed = String::new();
        for (place, word) in parameters.split_whitespace().enumerate() {
            write!(declared, "a{place}: {},", class(word))?;
            write!(passed, "a{place}.bits(),")?;
        }
        let result = class(result.trim());
        for name in names.split(' ') {
            writeln!(
                code,
                "#[unsafe(no_mangle)] extern \"C\" fn {name}({declared}) -> {result} {{"
            )?;
            writeln!(code, "Bits::of(forward(\"{name}\", &[{passed}])) }}")?;
        }
    }
    Ok(code)
}

/// The name and the content of each file in a folder of `objs`, as the elements of a list.
fn samples(folder: &str) -> std::io::Result<String> {
    let mut elements = Vec::new();
    for entry in fs::read_dir(Path::new("objs").join(folder))? {
        let entry = entry?;
        let name = format!("{folder}{}", entry.file_name().display());
        elements.push(match entry.file_type()?.is_dir() {
            true => samples(&format!("{name}/"))?,
            false => {
                format!("({name:?}, include_bytes!({:?})),", std::path::absolute(entry.path())?)
            }
        });
    }
    elements.sort();
    Ok(elements.concat())
}
