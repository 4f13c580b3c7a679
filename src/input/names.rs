//! What the name of a column, a key or a label says of its value.

use std::iter;

use csv::StringRecord;
use itertools::Itertools;

use super::error::Cause;
use crate::puzzle::text::quote;

/// A longer name is a sentence, and has no role.
const MAX_NAME_BYTES: usize = 100;
/// The most fillers that are taken off a name.
const MAX_FILLERS: usize = 5;

/// The words that may stand before or after a name, as in `the goal state is`. Longer ones come first.
#[rustfmt::skip]
const FILLERS: [&str; 23] = [
    "states", "state", "boards", "board", "configuration", "config", "positions", "position", "locations", "puzzle",
    "grid", "tiles", "tile", "layout", "matrix", "node", "arrangement", "foreach", "the", "of", "is", "enter", "your",
];

/// Of two names for a board or for a goal, the earlier role is believed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Start,
    Board,
    Goal,
    /// A goal, or else what a model should learn.
    Target,
    /// A goal, or else a verdict.
    Solved,
    /// A goal, or the place where a player stopped. It is never taken for either unasked.
    End,
    Scramble,
    Width,
    Height,
    Size,
    Groups,
    Metric,
}

impl Role {
    pub fn of(name: &str) -> Option<Self> {
        let mut letters = Some(name).filter(|name| name.len() < MAX_NAME_BYTES)?.to_ascii_lowercase();
        letters.retain(char::is_alphabetic);
        let cores = iter::successors(Some(&*letters), |core| {
            FILLERS.iter().find_map(|filler| core.strip_suffix(filler).or(core.strip_prefix(filler)))
        });
        cores.take(1 + MAX_FILLERS).find_map(|core| match core {
            "start" | "starting" | "initial" | "init" | "begin" | "scrambled" | "shuffled" => Some(Self::Start),
            "state" | "board" | "puzzle" | "grid" | "tiles" | "tile" => Some(Self::Board),
            "goal" => Some(Self::Goal),
            "target" | "desired" => Some(Self::Target),
            "solved" => Some(Self::Solved),
            "end" | "ending" | "final" | "finish" => Some(Self::End),
            "width" | "columns" | "cols" => Some(Self::Width),
            "height" | "rows" => Some(Self::Height),
            _ if core != letters => None,
            "scramble" => Some(Self::Scramble),
            "size" => Some(Self::Size),
            "grouping" | "groups" => Some(Self::Groups),
            "metric" => Some(Self::Metric),
            _ => None,
        })
    }

    pub fn is_board(self) -> bool {
        matches!(self, Self::Start | Self::Board)
    }

    pub fn is_goal(self) -> bool {
        matches!(self, Self::Goal | Self::Target | Self::Solved)
    }
}

/// Whether a name is that of what tells rows apart. No board is called so.
pub(super) fn is_index(name: &str) -> bool {
    ["", "id", "index", "name", "label"].iter().any(|index| index.eq_ignore_ascii_case(name.trim()))
}

/// The words of a text in lower case, with a name such as `goalBoard` or `GOAL_STATE` taken apart.
pub(super) fn words(text: &str) -> impl Iterator<Item = String> {
    let letters = text.split(|c: char| !c.is_ascii_alphabetic()).map(str::as_bytes);
    let humps = letters.flat_map(|word| word.chunk_by(|a, b| a.is_ascii_uppercase() || b.is_ascii_lowercase()));
    humps.map(|word| String::from_utf8_lossy(word).to_ascii_lowercase())
}

/// Whether a text speaks of a goal, other than as what something is far from.
pub(super) fn mentions_goal(text: &str) -> bool {
    let mut before_from = words(text).take_while(|word| word != "from");
    before_from.any(|word| ["goal", "goals", "target", "desired"].contains(&&*word))
}

/// The columns that a list of names, numbers from 1 and ranges stands for. A name wins over a number.
pub(super) fn select(names: &StringRecord, list: &str) -> Result<Vec<usize>, Cause> {
    let named = |name: &str| {
        let exact = names.iter().position(|other| other == name);
        exact.or_else(|| names.iter().position(|other| other.trim().eq_ignore_ascii_case(name.trim())))
    };
    let column = |name: &str| {
        let numbered = || name.trim().parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < names.len());
        named(name).or_else(numbered).ok_or_else(|| Cause::NoColumn {
            name: quote(name),
            first: quote(names.get(0).unwrap_or_default()),
            count: names.len(),
        })
    };
    let range = |item: &str| match item.split_once(':').or(item.split_once("..")).filter(|_| named(item).is_none()) {
        Some((first, last)) => Ok(column(first)?.min(column(last)?)..=column(last)?.max(column(first)?)),
        None => column(item).map(|at| at..=at),
    };
    named(list).map_or_else(|| list.split(',').map(range).flatten_ok().collect(), |at| Ok(vec![at]))
}
