//! What a solver may use.

use std::path::PathBuf;

use crate::{
    engine::{self, TableSettings},
    platform, tables,
};

/// The threads, memory and files of a [`Solver`](super::Solver). Each is what the command's flag of that name sets.
///
/// ```
/// use slided::{Settings, Solver};
///
/// # let folder = tempfile::tempdir()?;
/// let mut settings = Settings::default();
/// settings.table_dir = Some(folder.path().to_owned());
/// settings.table_writes = true;
/// settings.table_mb = Some(512);
/// let solver = Solver::with_settings(settings)?;
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// The search threads, at least one. The default is one for each core.
    pub workers: usize,
    /// The folder of saved tables, if any. The default is the command's, in the user's cache folder.
    pub table_dir: Option<PathBuf>,
    /// Whether tables are saved there, so that later runs are faster. Dropping the solver then waits for any that is
    /// being built. The default is to write no files.
    pub table_writes: bool,
    /// The memory for tables, in MiB. The default is half of what the process may have, up to 4096.
    pub table_mb: Option<usize>,
    /// The memory for remembering answers, in MiB. The default is an eighth of what the process may have, up to 256.
    pub cache_mb: Option<usize>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            workers: platform::cores(),
            table_dir: tables::user_folder(),
            table_writes: false,
            table_mb: None,
            cache_mb: None,
        }
    }
}

impl Settings {
    pub(super) fn for_engine(self) -> engine::Settings {
        let bytes = |mebibytes: usize| mebibytes.saturating_mul(1 << 20);
        let default = engine::Settings::default();
        engine::Settings {
            workers: self.workers.max(1),
            cache_bytes: self.cache_mb.map_or(default.cache_bytes, bytes),
            tables: TableSettings {
                folder: self.table_dir,
                save: self.table_writes,
                builds_for_later_runs: self.table_writes,
                memory: self.table_mb.map(bytes),
                ..default.tables
            },
            ..default
        }
    }
}
