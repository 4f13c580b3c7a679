//! Keeps what was read from some files, such as a certificate and its key, up to date with them.
//!
//! The files' contents are polled. Notifications and modification times would miss a Kubernetes volume, which swaps a
//! link above the files, and changes on a network disk.

use std::{fs, path::PathBuf, thread, time::Duration};

use anyhow::Result;
use tokio::sync::watch;

/// How often the files are read. A change is taken up once two reads in a row agree, so that a file which is still being
/// written is not: half of a token would be a valid token.
const POLL_EVERY: Duration = Duration::from_millis(500);

/// The latest good value. The files are polled until this is dropped.
pub type Reloaded<T> = watch::Receiver<T>;

/// The bytes of each file. A file that cannot be read has none, and nor has a pipe, which can be read only once.
type Contents = Vec<Option<Vec<u8>>>;

/// Loads a value now, and again whenever one of its files has changed. `name` is what the log calls it.
pub fn start<T: Send + Sync + 'static>(
    name: &'static str,
    paths: Vec<PathBuf>,
    load: impl Fn() -> Result<T> + Send + 'static,
) -> Result<Reloaded<T>> {
    let mut files = Files::new(paths);
    let (sender, receiver) = watch::channel(load()?);
    // A thread of its own, since a read from a network disk can block for any length of time.
    thread::Builder::new().name("reload".to_owned()).spawn(move || {
        while !sender.is_closed() {
            thread::sleep(POLL_EVERY);
            match files.load_if_changed(&load) {
                Some(Ok(value)) => {
                    sender.send_replace(value);
                    tracing::info!("reloaded the {name}");
                }
                Some(Err(error)) => tracing::warn!("keeping the old {name}: {error:#}"),
                None => {}
            }
        }
    })?;
    Ok(receiver)
}

struct Files {
    paths: Vec<PathBuf>,
    /// What they held when they were last loaded, with success or not.
    loaded: Contents,
    /// What they held at the last poll.
    polled: Contents,
}

impl Files {
    fn new(paths: Vec<PathBuf>) -> Self {
        let contents = read(&paths);
        Self { paths, loaded: contents.clone(), polled: contents }
    }

    /// Polls the files, and loads them if they have changed and have stopped changing.
    fn load_if_changed<T>(&mut self, load: impl Fn() -> T) -> Option<T> {
        let before = std::mem::replace(&mut self.polled, read(&self.paths));
        if self.polled == self.loaded || self.polled != before {
            return None;
        }
        let value = load();
        // `load` reads the files for itself, and a writer may have begun since the poll.
        (read(&self.paths) == before).then(|| {
            self.loaded = before;
            value
        })
    }
}

fn read(paths: &[PathBuf]) -> Contents {
    paths.iter().map(|path| path.is_file().then(|| fs::read(path).ok())?).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_is_loaded_once_and_only_when_it_is_complete() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("tokens");
        fs::write(&path, "old").unwrap();
        let mut files = Files::new(vec![path.clone()]);
        let polls = ["old", "old", "", "ne", "new", "new", "new"].map(|text| {
            fs::write(&path, text).unwrap();
            files.load_if_changed(|| text)
        });
        assert_eq!(polls, [None, None, None, None, None, Some("new"), None]);

        fs::write(&path, "newer").unwrap();
        assert_eq!(files.load_if_changed(|| ()), None);
        assert_eq!(files.load_if_changed(|| fs::write(&path, "newe").unwrap()), None);
    }
}
