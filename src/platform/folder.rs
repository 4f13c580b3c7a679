//! What differs between systems about folders.

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
};

/// Code that asks this first is left out of WebAssembly, which a page has to download.
pub const HAS_FILES: bool = cfg!(not(target_family = "wasm"));

/// Where this user's programs keep what they can make again.
pub fn cache_folder() -> Option<PathBuf> {
    #[cfg(target_family = "wasm")]
    return None;
    #[cfg(not(target_family = "wasm"))]
    dirs::cache_dir()
}

/// Puts the names in a folder on disk. Until then, a power cut can lose a file whose contents have been synced.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    // Windows opens no folder as a file.
    if cfg!(windows) {
        return Ok(());
    }
    match File::open(folder)?.sync_all() {
        // Some network file systems have no such call.
        Err(error) if matches!(error.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported) => Ok(()),
        outcome => outcome,
    }
}
