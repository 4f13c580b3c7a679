//! The `slided` command.

fn main() -> std::process::ExitCode {
    slided::main()
}
