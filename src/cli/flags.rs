//! Flags that several commands share.

use std::{path::PathBuf, time::Duration};

use clap::{
    Args, ValueEnum,
    builder::{BoolishValueParser, PossibleValue},
};

use crate::{
    engine::TableSettings,
    puzzle::{Metric, notation},
    rpc::{self, proto},
    tables,
};

/// The longest time that a flag takes. It keeps every deadline within the clock's range.
pub const MAX_DURATION: Duration = Duration::from_secs(365 * 24 * 3600);
pub const MAX_WORKERS: i64 = 1024;

/// Reads `100ms`, `1.5s`, `2m` and the like. A bare number is seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    let duration = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).map_err(|error| error.to_string())?,
        Err(_) => humantime::parse_duration(text).map_err(|error| error.to_string())?,
    };
    if duration <= MAX_DURATION { Ok(duration) } else { Err("it is longer than a year".to_owned()) }
}

#[derive(Args, Clone)]
pub struct TableDir {
    /// The folder of tables [default: slided in the user's cache folder]
    #[arg(long, env = "SLIDED_TABLE_DIR", value_name = "DIR")]
    table_dir: Option<PathBuf>,
}

impl TableDir {
    pub fn path(&self) -> Option<PathBuf> {
        self.table_dir.clone().or_else(tables::user_folder)
    }
}

/// How a process that searches looks after its tables.
#[derive(Args)]
pub struct TableUse {
    #[command(flatten)]
    folder: TableDir,
    /// The memory for tables, in MiB [default: half of what the process may have, up to 4096]
    #[arg(long, env = "SLIDED_TABLE_MB", value_name = "N", value_parser = clap::value_parser!(u32).range(..1 << 24))]
    table_mb: Option<u32>,
    /// Save no tables, and change nothing in their folder
    #[arg(long, env = "SLIDED_NO_TABLE_WRITES", value_parser = BoolishValueParser::new())]
    no_table_writes: bool,
}

impl TableUse {
    pub fn settings(&self) -> TableSettings {
        let memory = self.table_mb.map(|mebibytes| (mebibytes as usize).saturating_mul(1 << 20));
        TableSettings { folder: self.folder.path(), save: !self.no_table_writes, memory, ..TableSettings::default() }
    }
}

impl ValueEnum for Metric {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let value = PossibleValue::new(self.name());
        Some(match self {
            Self::SingleTile => value.alias("single").help("Each tile moved counts as one"),
            Self::MultiTile => value.alias("multi").help("A run of moves in one direction counts as one"),
        })
    }
}

/// Its number in a request.
impl From<Metric> for i32 {
    fn from(metric: Metric) -> Self {
        proto::Metric::from(metric).into()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Quality {
    /// The shortest solution found within the time limit
    Best = proto::Quality::Best as isize,
    /// A proven shortest solution, or an error
    Optimal = proto::Quality::Optimal as isize,
    /// The first solution there is
    First = proto::Quality::First as isize,
}

impl Quality {
    pub fn name(self) -> String {
        self.to_possible_value().expect("none is skipped").get_name().to_owned()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Notation {
    /// Where each tile goes: RRUUL
    TileDirection = proto::Notation::TileDirection as isize,
    /// Where the blank goes: LLDDR
    BlankDirection = proto::Notation::BlankDirection as isize,
    /// Where each tile goes, with counts: R2U2L
    TileRuns = proto::Notation::TileRuns as isize,
    /// The tiles moved: 8 7 4 1 2
    TileNumbers = proto::Notation::TileNumbers as isize,
    /// The tiles to click, each of which slides a whole run: 24 9 7
    Clicks = proto::Notation::Clicks as isize,
    /// No text
    None = proto::Notation::None as isize,
}

impl Notation {
    /// What the text of moves means, since tools disagree.
    pub fn convention(self) -> &'static str {
        match self {
            Self::TileDirection | Self::TileRuns | Self::None => "where each tile goes",
            Self::BlankDirection => "where the blank goes",
            Self::TileNumbers => "the tiles to move",
            Self::Clicks => "the tiles to click",
        }
    }
}

impl From<Notation> for notation::Notation {
    fn from(flag: Notation) -> Self {
        rpc::notation(flag as i32).expect("each flag has the number of a notation")
    }
}

/// How moves are counted, and for how long to search.
#[derive(Args)]
pub struct Effort {
    /// How moves are counted [default: single-tile, unless a file of boards has a metric]
    #[arg(long)]
    pub metric: Option<Metric>,
    /// How long to search, such as 50ms or 2m [default: with --quality best 1s, or 100ms for a hint; otherwise 60s]
    #[arg(long, value_parser = duration, value_name = "TIME")]
    pub time_limit: Option<Duration>,
}

impl Effort {
    /// The metric where no file gives one.
    pub fn metric(&self) -> Metric {
        self.metric.unwrap_or(Metric::SingleTile)
    }

    pub fn limit(&self) -> Option<pbjson_types::Duration> {
        self.time_limit.map(Into::into)
    }
}
