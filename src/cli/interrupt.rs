//! What a command does on Ctrl-C or SIGTERM.

use std::io::{self, IsTerminal, Write};

use futures_util::FutureExt;

use super::output::plain;
use crate::platform::Mutex;

/// The statuses that a shell gives a process that SIGINT or SIGTERM ended.
const INTERRUPTED: i32 = 130;
#[cfg(unix)]
const TERMINATED: i32 = 143;

/// What is printed if Ctrl-C or SIGTERM ends the process.
static LAST_WORDS: Mutex<String> = Mutex::new(String::new());

/// Sets what there is to show for the work so far, should Ctrl-C or SIGTERM end it.
pub fn set_last_words(text: String) {
    *LAST_WORDS.lock() = text + "\n";
}

/// Ends the process on Ctrl-C or SIGTERM, whatever it is doing, without leaving a progress bar behind.
pub fn exit_on_signal() {
    let mut watch = Box::pin(async {
        if let Ok(status) = stop_signal().await {
            if io::stderr().is_terminal() {
                eprint!("\r\x1b[2K");
            }
            let _ = write!(io::stderr(), "{}", plain(&LAST_WORDS.lock()));
            std::process::exit(status);
        }
    });
    // The first poll installs the handler, which must be there before the command prints anything.
    if watch.as_mut().now_or_never().is_none() {
        tokio::spawn(watch);
    }
}

/// Waits for a signal to stop, and gives the exit status for it. As process 1, in a container, a command gets only the
/// signals that it handles.
async fn stop_signal() -> io::Result<i32> {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let mut terminate = signal(SignalKind::terminate())?;
        tokio::select! {
            handled = tokio::signal::ctrl_c() => handled.map(|()| INTERRUPTED),
            _ = terminate.recv() => Ok(TERMINATED),
        }
    }
    #[cfg(not(unix))]
    tokio::signal::ctrl_c().await.map(|()| INTERRUPTED)
}
