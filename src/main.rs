//! The `objanim` command.

fn main() -> std::process::ExitCode {
    objanim::cli::main()
}
