//! The `objanim` command.

fn main() -> std::process::ExitCode {
    // Windows leaves it to each program to expand `*.obj`.
    objanim::cli::main(wild::args_os())
}
