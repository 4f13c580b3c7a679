//! What the fuzz targets share. The rules are compiled in from source, so the daemon's library need not export them.

use std::fmt::Display;

// What only the daemon and the command call is unused here.
#[allow(dead_code, unused_imports)]
#[path = "../src/input/mod.rs"]
pub mod input;
#[allow(dead_code)]
#[path = "../src/puzzle/mod.rs"]
pub mod puzzle;

/// Checks that a refusal is short, and safe in a log or a terminal.
pub fn check_refusal(error: &impl Display) {
    let message = error.to_string();
    assert!(message.len() < 400 && !message.contains(char::is_control), "{message:?}");
}
