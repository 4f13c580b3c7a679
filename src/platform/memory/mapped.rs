//! Files that are read in place, and that another program may change meanwhile.
//!
//! A mapping shows whatever is written to its file, and reading beyond the end of a file that has shrunk raises
//! SIGBUS. Neither can be prevented. So the signal is handled by putting zeros in the mapping's place, and whoever
//! reads a mapping asks [`MappedFile::is_intact`] *after* reading and before believing what was read. The system sets
//! a file's times before it changes its bytes, so that answer is never too late.
#![allow(unsafe_code)]

use std::{
    fs::{File, Metadata},
    io::{self, BufWriter, Write},
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    time::{Duration, SystemTime},
};

use super::mapping::{self, Mapping};

pub(super) const HUGE_PAGE: usize = 2 << 20;
/// File systems keep time in ticks, and a second change within one tick would not show. So a file is mapped only
/// when its last change is this old: with times of whole seconds, and with finer ones.
const COARSE_TICK: Duration = Duration::from_secs(2);
const FINE_TICK: Duration = Duration::from_millis(50);

pub struct MappedFile {
    file: File,
    version: Version,
    has_changed: AtomicBool,
}

/// What any change to a file changes. Unlike the time of modification, that of the last change of status cannot be set back.
#[derive(PartialEq, Eq)]
pub struct Version {
    bytes: u64,
    changed: SystemTime,
}

impl Version {
    pub fn of(metadata: &Metadata) -> io::Result<Self> {
        #[cfg(unix)]
        let changed = {
            use std::os::unix::fs::MetadataExt;
            SystemTime::UNIX_EPOCH + Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32)
        };
        #[cfg(not(unix))]
        let changed = metadata.modified()?;
        Ok(Self { bytes: metadata.len(), changed })
    }

    fn tick(&self) -> Duration {
        let is_coarse = self.changed.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|time| time.subsec_nanos() == 0);
        if is_coarse { COARSE_TICK } else { FINE_TICK }
    }

    fn is_older_than_a_tick(&self) -> bool {
        self.changed.elapsed().is_ok_and(|age| age > self.tick())
    }
}

impl MappedFile {
    /// `None` where changes could not be noticed or survived, so that the file has to be copied into memory.
    pub fn open(file: &File) -> Option<Arc<Self>> {
        let version = Version::of(&file.metadata().ok()?).ok().filter(Version::is_older_than_a_tick)?;
        let file = file.try_clone().ok().filter(|_| faults::are_handled())?;
        Some(Arc::new(Self { file, version, has_changed: AtomicBool::new(false) }))
    }

    /// Sleeps for a tick if a file has been written too recently to be mapped.
    pub fn wait_until_old_enough(path: &Path) {
        let version = path.metadata().and_then(|metadata| Version::of(&metadata));
        if let Some(version) = version.ok().filter(|version| !version.is_older_than_a_tick()) {
            std::thread::sleep(version.tick());
        }
    }

    /// Whether all that has been read from it so far was as it was when it was opened. It costs a system call.
    pub fn is_intact(&self) -> bool {
        let version = self.file.metadata().and_then(|metadata| Version::of(&metadata));
        if !version.is_ok_and(|version| version == self.version) {
            self.has_changed.store(true, SeqCst);
        }
        !self.is_known_to_have_changed()
    }

    /// Whether a fault or [`Self::is_intact`] has shown a change.
    pub fn is_known_to_have_changed(&self) -> bool {
        self.has_changed.load(SeqCst)
    }

    /// Maps some bytes. The guard must live as long as the mapping is read, and be dropped before it.
    pub(super) fn map(self: &Arc<Self>, offset: u64, bytes: usize) -> io::Result<(FaultGuard, Mapping)> {
        // SAFETY: the bytes may change under a shared reference, which Rust does not allow and no program that maps
        // a file can rule out. Every index that is made from them is checked, and nothing is concluded from them
        // unless the file is intact afterwards.
        let map = unsafe { mapping::of_file(&self.file, offset, bytes) }?;
        Ok((FaultGuard::new(&map, self.clone())?, map))
    }
}

/// Writes a file a whole huge page at a time. Linux then caches it in such pages, where the file system allows, and a
/// mapping of it is searched as fast as a copy. It must be flushed.
pub struct HugePageWriter<W: Write>(BufWriter<W>);

impl<W: Write> HugePageWriter<W> {
    pub fn new(file: W) -> Self {
        Self(BufWriter::with_capacity(HUGE_PAGE, file))
    }
}

impl<W: Write> Write for HugePageWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // The buffer is written when the next bytes do not fit, so it must be full by then.
        let room = HUGE_PAGE - self.0.buffer().len() % HUGE_PAGE;
        self.0.write(&bytes[..bytes.len().min(room)])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Keeps a mapping in the list that the handler of SIGBUS looks through.
pub(super) struct FaultGuard {
    pub file: Arc<MappedFile>,
    slot: usize,
}

impl FaultGuard {
    fn new(map: &[u8], file: Arc<MappedFile>) -> io::Result<Self> {
        let slot =
            faults::watch(map, &file.has_changed).ok_or_else(|| io::Error::other("too many tables are mapped"))?;
        Ok(Self { file, slot })
    }
}

impl Drop for FaultGuard {
    fn drop(&mut self) {
        faults::forget(self.slot);
    }
}

#[cfg(unix)]
use super::faults;

#[cfg(not(unix))]
mod faults {
    pub fn are_handled() -> bool {
        false
    }

    pub fn watch(_: &[u8], _: &std::sync::atomic::AtomicBool) -> Option<usize> {
        None
    }

    pub fn forget(_: usize) {}
}
