//! The `objanim` command.

fn main() -> std::process::ExitCode {
    objanim::cli::main(std::env::args_os())
}
