//! A board as a JSON object, such as `{"width": 2, "height": 2, "tiles": [1, 2, 3, 0]}`.
//!
//! Values are kept as raw text and handed to the grammar, so the tiles may take every form that they can elsewhere.

use std::{borrow::Cow, fmt};

use itertools::Itertools;
use serde::de::{Deserialize, Deserializer, Error, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::{Cause, Rules, TextError, fold, plain, read_lines, size};
use crate::puzzle::Board;

/// Enough for a batch item's request's board. Each level reads its text again, so there must be few.
pub const MAX_DEPTH: usize = 4;
/// The most keys of an object. It bounds the memory that an object takes beside its text.
const MAX_KEYS: usize = 1 << 20;
const BOARD_KEYS: [&str; 7] = ["tiles", "text", "board", "grid", "state", "start", "request"];
const GOAL_KEYS: [&str; 4] = ["goal", "target", "grouping", "groups"];

/// Whether a text starts with an object, as opposed to a list in braces.
pub fn begins(text: &str) -> bool {
    let first = text[preamble(text.as_bytes())..].strip_prefix('{').map(str::trim_start);
    let key = first.and_then(|rest| rest.strip_prefix('"')?.split_once('"'));
    key.is_some_and(|(_, rest)| rest.trim_start().starts_with(':'))
}

/// The length of the comment lines, Markdown fences and punctuation of an array that a text begins with.
pub fn preamble(text: &[u8]) -> usize {
    let mut in_comment = false;
    let is_skipped = |&(at, &byte): &(usize, &u8)| {
        in_comment = byte != b'\n'
            && (in_comment || ["#", "//", "```"].iter().any(|start| text[at..].starts_with(start.as_bytes())));
        in_comment || byte <= b' ' || b",[]".contains(&byte)
    };
    text.iter().enumerate().take_while(is_skipped).count()
}

pub(super) fn read(text: &str, rules: Rules) -> Result<Board, TextError> {
    read_within(text, rules, 0)
}

fn read_within(text: &str, rules: Rules, depth: usize) -> Result<Board, TextError> {
    if depth == MAX_DEPTH {
        return Err(Cause::Fields("the messages are nested too deeply").into());
    }
    let start = preamble(text.as_bytes());
    let mut objects = serde_json::Deserializer::from_str(&text[start..]).into_iter::<Object>();
    let first_line = 1 + text[..start].matches('\n').count();
    let object = objects.next().ok_or(Cause::Empty)?.map_err(|error| malformed(&error, first_line))?;
    let rest = &text.as_bytes()[start + objects.byte_offset()..];
    if preamble(rest) < rest.len() {
        return Err(Cause::Several.into());
    } else if text[..start].contains('[') && !rest.contains(&b']') {
        return Err(Cause::Unclosed.at(first_line));
    }
    let is_goal = |key: &&str| object.get(key).is_some_and(|value| *key != "target" || value.starts_with('['));
    if GOAL_KEYS.iter().any(is_goal) {
        return Err(Cause::HasGoal.into());
    }
    let rows = object.get("rows");
    let listed_rows = rows.filter(|rows| rows.starts_with('['));
    let width = ["width", "cols", "columns"].into_iter().find_map(|key| object.get(key));
    let height = object.get("height").or(rows.filter(|_| listed_rows.is_none()));
    let rules = Rules { size: size::of_fields(width, height, object.get("size"), rules.size)?, ..rules };
    let boards = BOARD_KEYS.into_iter().flat_map(|key| object.all(key)).chain(listed_rows);
    let board = boards.at_most_one().or(Err(Cause::Fields("the message gives its tiles twice")))?;
    let board = contents(board.ok_or(Cause::Fields("a message needs \"tiles\", \"text\" or \"board\""))?);
    let board = fold::normalise(&board);
    match plain(&board, rules.size) {
        Some(board) => Ok(board),
        None if begins(&board) => read_within(&board, rules, depth + 1),
        None => read_lines(&board, rules),
    }
}

/// The contents of a string, nothing for null, and any other value as it is written.
pub fn contents(value: &str) -> Cow<'_, str> {
    match value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inside) if !inside.contains('\\') => inside.into(),
        Some(_) => serde_json::from_str::<String>(value).map_or(value.into(), Cow::Owned),
        None if value == "null" => "".into(),
        None => value.into(),
    }
}

/// Whether a raw value says anything. In protobuf's JSON, a field that has its default value is not set.
pub fn is_set(value: &str) -> bool {
    !matches!(value, "null" | "0" | "\"\"" | "[]" | "{}")
}

/// A syntax error in a value that begins at a line. Such errors quote nothing of the text.
pub fn malformed(error: &serde_json::Error, line: usize) -> TextError {
    let place = format!(" at line {} column {}", error.line(), error.column());
    let cause = error.to_string().trim_end_matches(&place).to_owned();
    Cause::Json(cause).at(line + error.line().saturating_sub(1))
}

/// An object's keys and raw values, in their order.
pub struct Object<'a>(pub Vec<(String, &'a str)>);

impl<'a> Object<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        text.trim_start().starts_with('{').then(|| serde_json::from_str(text).ok())?
    }

    /// The value that is set under a key, in either case.
    pub fn get(&self, key: &str) -> Option<&'a str> {
        self.all(key).next()
    }

    fn all(&self, key: &str) -> impl Iterator<Item = &'a str> {
        let named = self.0.iter().filter(move |(name, _)| name.trim().eq_ignore_ascii_case(key));
        named.map(|&(_, value)| value).filter(|value| is_set(value))
    }
}

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Object<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = map.next_entry::<String, &RawValue>()? {
            if self.0.len() == MAX_KEYS {
                return Err(A::Error::custom(format_args!("an object has more than {MAX_KEYS} keys")));
            }
            self.0.push((key, value.get()));
        }
        Ok(self)
    }
}
