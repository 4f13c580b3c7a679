//! The command line: flags and printing. Commands that solve are always gRPC clients, of a daemon
//! or of a service in this process, so there is one path to the engine.

mod batches;
mod bench;
mod check;
mod client;
mod data_set;
mod failure;
mod flags;
mod goal;
mod hint;
mod input;
mod interrupt;
mod log;
mod long_lived;
mod moves;
mod output;
mod prove;
mod render;
mod report;
mod resend;
mod rows;
mod scramble;
mod serve;
mod set_name;
mod solve;
mod source;
mod table_progress;
mod tables;
mod verify;
mod wording;

use std::{ffi::OsString, io::Write, process::ExitCode};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use self::failure::{Failure, Outcome};
pub use self::long_lived::solver_from_environment;

/// Checks and solves sliding-tile puzzles of any shape, towards any goal.
#[derive(Parser)]
#[command(
    name = "slided",
    version,
    after_help = "Examples:
  slided solve '8 6 7/2 5 4/3 0 1'
  slided scramble 4x4 --count 100 | slided solve
  slided serve

Exit status: 0 yes, 1 no (unsolvable, not solved), 2 bad input or usage, 3 any other failure."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Solve(solve::Solve),
    Prove(prove::Prove),
    Check(check::Check),
    Hint(hint::Hint),
    Scramble(scramble::Scramble),
    Verify(verify::Verify),
    Moves(moves::MovesCommand),
    Render(render::Render),
    Serve(serve::Serve),
    Tables(tables::Tables),
    Bench(bench::Bench),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(slided completions bash)")]
    Completions {
        shell: clap_complete::Shell,
    },
}

/// The commands with their flags. Flags that come in a set, but change nothing for a command, are left out of its help.
fn arguments() -> clap::Command {
    const SEARCH: &[&str] = &["workers", "table_dir", "table_mb", "no_table_writes"];
    const DAEMON: &[&str] = &["server", "token_file", "tls_ca", "tls_cert", "tls_key"];
    let hide = |cli: clap::Command, (name, flags): (&str, &[&str])| {
        cli.mut_subcommand(name, |command| {
            command.mut_args(|flag| if flags.contains(&flag.get_id().as_str()) { flag.hide(true) } else { flag })
        })
    };
    [("moves", SEARCH), ("moves", DAEMON), ("check", SEARCH)].into_iter().fold(Cli::command(), hide)
}

/// Runs the `slided` command with this process's arguments.
pub fn main() -> ExitCode {
    run_command(std::env::args_os().collect()).into()
}

/// Runs it with any arguments, of which the first is its name, and gives its exit status. The process must then end.
pub fn run_command(words: Vec<OsString>) -> u8 {
    let command =
        Cli::from_arg_matches(&arguments().get_matches_from(words)).unwrap_or_else(|error| error.exit()).command;
    crate::platform::memory::conserve_address_space();
    let outcome = tokio::runtime::Runtime::new().map_err(Failure::other).and_then(|runtime| {
        let outcome = runtime.block_on(command.run());
        runtime.shutdown_background();
        outcome
    });
    outcome.unwrap_or_else(Failure::report) as u8
}

impl Command {
    async fn run(self) -> Result<Outcome, Failure> {
        // With a handler, a write past the limit on file sizes fails as one to a full disk does.
        #[cfg(unix)]
        let _ = tokio::signal::unix::signal(rustix::process::Signal::XFSZ.as_raw().into())?;
        if !matches!(self, Self::Serve(_)) {
            log::for_commands();
            interrupt::exit_on_signal();
        }
        match self {
            Self::Solve(command) => command.run().await,
            Self::Prove(command) => command.run().await,
            Self::Check(command) => command.run().await,
            Self::Hint(command) => command.run().await,
            Self::Scramble(command) => command.run().await,
            Self::Verify(command) => command.run().await,
            Self::Moves(command) => command.run().await,
            Self::Render(command) => command.run().await,
            Self::Serve(command) => command.run().await,
            Self::Tables(command) => command.run(),
            Self::Bench(command) => command.run().await,
            Self::Completions { shell } => {
                // clap_complete would panic on a closed pipe.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut arguments(), "slided", &mut script);
                std::io::stdout().write_all(&script)?;
                Ok(Outcome::Yes)
            }
        }
    }
}
