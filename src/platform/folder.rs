//! What differs between systems about folders.

use std::{fs::File, io, path::Path};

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
