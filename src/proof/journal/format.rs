//! The lines of a journal. Each is a checksum, a tab and a JSON object.
//!
//! Readers pass over fields that they do not know, so one that has a default can be added within a format.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    engine::TableChecksum,
    puzzle::{
        Moves, Problem, Solution,
        notation::{self, Notation},
    },
    search::exact::prefixes::Subpart,
};

pub const FORMAT: u32 = 1;
const CHECKSUM_DIGITS: usize = 16;

/// What is to be proven.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Statement {
    pub board: String,
    pub goal: String,
    pub metric: String,
}

impl Statement {
    pub fn of(Problem { board, goal, metric, .. }: &Problem) -> Self {
        Self { board: board.to_string(), goal: goal.to_string(), metric: metric.name().to_owned() }
    }

    /// The name of the first field that differs from another statement's, and its value in this one.
    pub fn difference_from(&self, other: &Self) -> Option<(&'static str, &str)> {
        let fields = [
            ("board", &self.board, &other.board),
            ("goal", &self.goal, &other.goal),
            ("metric", &self.metric, &other.metric),
        ];
        fields.into_iter().find(|(_, own, other)| own != other).map(|(name, own, _)| (name, own.as_str()))
    }
}

/// How the proof is divided, and what was known at its start.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Header {
    #[serde(flatten)]
    pub statement: Statement,
    pub scheme: String,
    pub parts: u32,
    /// Whether parts search from the goal to the board.
    pub backwards: bool,
    /// Whether the proof is long enough for full tables to save time.
    pub full_tables: bool,
    pub lower_bound: u32,
    /// The solution to beat.
    pub moves: String,
    /// Of the solver that proved the lower bound. 0.2.0 gave none.
    pub version: Option<String>,
}

/// A part, or a subpart with its index and count. The two differ in type so that no reader takes one for the other.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum PartName {
    Whole(u32),
    Divided(u32, u32, u32),
}

impl PartName {
    pub fn new(part: u32, subpart: Subpart) -> Self {
        if subpart == Subpart::WHOLE { Self::Whole(part) } else { Self::Divided(part, subpart.index, subpart.count) }
    }

    /// The part and the subpart, if a proof of so many parts has them.
    pub fn among(self, parts: u32) -> Option<(u32, Subpart)> {
        let (part, subpart) = match self {
            Self::Whole(part) => (part, Subpart::WHOLE),
            Self::Divided(part, index, count) => (part, Subpart::new(index, count)?),
        };
        (part < parts).then_some((part, subpart))
    }
}

/// A part that has been searched up to a length, and the shortest solution that it held.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub part: PartName,
    pub max_length: u32,
    pub moves: Option<String>,
    pub nodes: u64,
    pub seconds: f64,
    /// Of the solver that searched it. 0.2.0 gave neither this nor its tables.
    pub version: Option<String>,
    #[serde(default)]
    pub tables: Vec<TableRecord>,
}

#[cfg(test)]
impl Record {
    /// Of a search that found nothing, in no time.
    pub fn empty(part: PartName, max_length: u32) -> Self {
        Self { part, max_length, moves: None, nodes: 0, seconds: 0.0, version: None, tables: Vec::new() }
    }
}

/// A set of tables that the search of a part used.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableRecord {
    pub name: String,
    /// In hexadecimal, since many readers of JSON round a number of 64 bits.
    pub checksum: String,
}

impl From<TableChecksum> for TableRecord {
    fn from(TableChecksum { name, checksum }: TableChecksum) -> Self {
        Self { name, checksum: hexadecimal(checksum) }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Versioned<T> {
    pub format: u32,
    #[serde(flatten)]
    pub rest: T,
}

#[derive(Serialize, Deserialize)]
pub struct LogLine<R> {
    /// The checksum of the header that the record belongs to.
    pub proof: String,
    #[serde(flatten)]
    pub record: R,
}

fn hexadecimal(checksum: u64) -> String {
    format!("{checksum:0CHECKSUM_DIGITS$x}")
}

pub fn checksum(json: &[u8]) -> String {
    hexadecimal(xxh3_64(json))
}

pub fn line(value: &impl Serialize) -> String {
    let json = serde_json::to_string(value).expect("every key is a string");
    format!("{}\t{json}\n", checksum(json.as_bytes()))
}

/// The JSON of a line whose checksum holds.
pub fn intact(line: &[u8]) -> Option<&[u8]> {
    let (sum, rest) = line.trim_ascii_end().split_at_checked(CHECKSUM_DIGITS)?;
    rest.strip_prefix(b"\t").filter(|json| checksum(json).as_bytes() == sum)
}

/// Moves as a journal has them: the blank's, from the board to the goal.
pub fn write_moves(problem: &Problem, moves: &Moves) -> String {
    notation::write(Notation::BlankDirection, &problem.board, moves, usize::MAX).expect("there is no limit")
}

/// The solution that such text stands for, if it passes its replay. It has no lower bound yet.
pub fn read_solution(problem: &Problem, text: &str) -> Option<Solution> {
    let played = notation::read(Notation::BlankDirection, problem.metric, &problem.board, text).ok()?;
    Solution::replayed(problem, played.moves, 0).filter(|_| !played.illegal)
}
