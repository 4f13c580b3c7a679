//! How a command ends, and the exit status for that.

use std::io::{self, Write};

use tonic::{Code, Status};

use crate::rpc::proto;

/// An exit status. Of several boards' outcomes, the greatest stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Yes,
    No,
    BadInput,
    Failed,
}

impl Outcome {
    pub fn yes_if(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

#[derive(Debug)]
pub enum Failure {
    /// A call or an item of a batch failed.
    Call(proto::Error),
    BadInput(anyhow::Error),
    /// Whoever read the output has had enough, which is no error.
    ClosedPipe,
    Other(anyhow::Error),
}

impl Failure {
    pub fn bad_input(error: impl Into<anyhow::Error>) -> Self {
        Self::BadInput(error.into())
    }

    pub fn other(error: impl Into<anyhow::Error>) -> Self {
        Self::Other(error.into())
    }

    /// Says what went wrong on standard error.
    pub fn report(self) -> Outcome {
        let (outcome, message) = match self {
            Self::ClosedPipe => return Outcome::Yes,
            Self::BadInput(error) if !is_disk_fault(&error) => (Outcome::BadInput, format!("{error:#}")),
            Self::BadInput(error) | Self::Other(error) => (Outcome::Failed, format!("{error:#}")),
            Self::Call(error) => match Code::from(error.code) {
                Code::FailedPrecondition => (Outcome::No, error.message),
                Code::InvalidArgument => (Outcome::BadInput, naming_flag(error)),
                _ => (Outcome::Failed, error.message),
            },
        };
        // With standard error closed too, the exit status is all that is left.
        let _ = writeln!(io::stderr(), "slided: {}", super::output::plain(&message));
        outcome
    }
}

/// A refusal, in terms of the command line. Each field of a request has a flag of its name, but for those of a board.
fn naming_flag(proto::Error { field, cause, message, .. }: proto::Error) -> String {
    let flag = match field.split('.').collect::<Vec<_>>()[..] {
        [] | [""] => return message,
        ["board" | "width" | "height", ..] => return cause,
        ["goal", flag @ ("groups" | "grouping"), ..] | [flag, ..] => flag.replace('_', "-"),
    };
    format!("--{flag}: {cause}")
}

/// Whether an input could not be read for a reason that says nothing against it or its path, such as a network disk
/// that is away. Schedulers try such a command again, and give up on bad input.
fn is_disk_fault(error: &anyhow::Error) -> bool {
    use io::ErrorKind::*;
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| {
        let blames_path =
            matches!(cause.kind(), NotFound | PermissionDenied | IsADirectory | NotADirectory | InvalidFilename);
        cause.raw_os_error().is_some() && !blames_path
    })
}

impl From<Status> for Failure {
    fn from(status: Status) -> Self {
        let message = match std::iter::successors(std::error::Error::source(&status), |error| error.source()).last() {
            Some(cause) => format!("{}: {cause}", status.message()),
            None if status.code() == Code::Unimplemented => "that address does not serve this call".to_owned(),
            None if status.message().is_empty() => status.code().description().to_owned(),
            None => status.message().to_owned(),
        };
        Self::Call(proto::Error { message, ..(&status).into() })
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::BrokenPipe { Self::ClosedPipe } else { Self::other(error) }
    }
}
