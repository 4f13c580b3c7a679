//! Boards inside JSON messages, one after another or in an array.
//!
//! Values are borrowed as raw text and handed back to the reader, so `tiles` and `text` take every
//! form that a file can, and no tree is built of whatever else a message holds.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::{Cause, Fault, Limits, encoding, read_any};
use crate::puzzle::{Board, BoardError, Shape};

/// Enough for a batch item's request's board. Each level reads its text again, so there must be few.
const MAX_DEPTH: usize = 4;

/// Whether a text starts with an object, as opposed to a list in braces.
pub(super) fn holds_messages(text: &str) -> bool {
    let first = between_messages(text).strip_prefix('{').map(str::trim_ascii_start);
    first
        .and_then(|rest| rest.strip_prefix('"')?.split_once('"'))
        .is_some_and(|(_, rest)| rest.trim_ascii_start().starts_with(':'))
}

/// Skips comment lines, Markdown's fences and the punctuation of an array.
fn between_messages(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches([' ', '\t', '\n', ',', '[', ']']);
        if !["#", "//", "```"].iter().any(|start| text.starts_with(start)) {
            return text;
        }
        text = text.trim_start_matches(|character| character != '\n');
    }
}

pub(super) fn read(text: &str, size: Option<Shape>, limits: Limits, depth: usize) -> Result<Vec<Board>, Fault> {
    let (mut boards, mut rest) = (Vec::new(), between_messages(text));
    if text[..text.len() - rest.len()].trim_ascii_end().ends_with('[') && !text.trim_ascii_end().ends_with(']') {
        return Err(Cause::Unclosed.at(0));
    }
    while boards.len() <= limits.boards {
        let (at, mut stream) = (text.len() - rest.len(), serde_json::Deserializer::from_str(rest).into_iter());
        if !rest.is_empty() && !rest.starts_with('{') {
            return Err(Cause::Message("was expected here, starting with {").at(at));
        }
        let Some(message) = stream.next() else { break };
        let message: Message = message.map_err(|error| malformed(&error, rest, at))?;
        let (value, size) = message.contents(size, depth).map_err(|cause| cause.at(at))?;
        let read = read_value(value, size, limits, depth + 1);
        let value_at = value.as_ptr().addr() - text.as_ptr().addr();
        match read.map_err(|fault| fault.cause.at(value_at + fault.at))? {
            none if none.is_empty() => return Err(Cause::Empty.at(value_at)),
            read => boards.extend(read),
        }
        rest = between_messages(&rest[stream.byte_offset()..]);
    }
    Ok(boards)
}

/// Reads a string's contents, or any other value as it is written.
fn read_value(value: &str, size: Option<Shape>, limits: Limits, depth: usize) -> Result<Vec<Board>, Fault> {
    if !value.starts_with('"') {
        return read_any(value, size, limits, depth);
    }
    let string: String = serde_json::from_str(value).map_err(|error| malformed(&error, value, 0))?;
    read_any(&encoding::normalise(&string), size, limits, depth).map_err(|fault| fault.cause.at(0))
}

/// A syntax error in `rest`, which starts at `at`. Such errors quote nothing of the text.
fn malformed(error: &serde_json::Error, rest: &str, at: usize) -> Fault {
    let lines_before: usize = rest.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let message = error.to_string();
    Cause::Json(message.split(" at line ").next().unwrap_or_default().to_owned()).at(at + lines_before)
}

/// The fields that bear on a board, as raw JSON.
#[derive(Default)]
struct Message<'a> {
    width: Option<&'a str>,
    height: Option<&'a str>,
    size: Option<&'a str>,
    board: Option<&'a str>,
    has_goal: bool,
    /// Whether one of these was given twice, perhaps under two names.
    repeats: bool,
}

impl<'a> Message<'a> {
    /// The value that holds the board, and the size that it must have.
    fn contents(&self, outer: Option<Shape>, depth: usize) -> Result<(&'a str, Option<Shape>), Cause> {
        let board = match self.board {
            _ if depth == MAX_DEPTH => Err("is nested too deeply"),
            _ if self.repeats => Err("gives its tiles or its size twice"),
            _ if self.has_goal => Err("may hold only a board; give its goal separately"),
            board => board.ok_or("needs \"tiles\", \"text\" or \"board\""),
        };
        match (board.map_err(Cause::Message)?, outer, self.shape()?) {
            (_, Some(stated), Some(found)) if stated != found => Err(Cause::Disagrees { stated, found }),
            (board, _, inner) => Ok((board, outer.or(inner))),
        }
    }

    fn shape(&self) -> Result<Option<Shape>, Cause> {
        let sides = match (self.width, self.height, self.size.map(|size| size.trim_matches('"'))) {
            (None, None, None) => return Ok(None),
            (Some(width), Some(height), _) => (width, height),
            (None, None, Some(size)) => size.split_once(['x', 'X']).unwrap_or((size, size)),
            _ => return Err(Cause::Message("needs both a width and a height, or neither")),
        };
        let side = |raw: &str| match raw.trim_matches('"').trim().trim_end_matches(".0").parse() {
            Ok(side) => Ok(side),
            Err(_) => Err(Cause::Message("needs whole numbers for its size")),
        };
        Ok(Some(Shape::new(side(sides.0)?, side(sides.1)?).map_err(BoardError::from)?))
    }
}

impl<'de> Deserialize<'de> for Message<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Message<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((mut key, value)) = map.next_entry::<String, &RawValue>()? {
            // In protobuf's JSON, a field that has its default value is not set.
            if matches!(value.get(), "null" | "0" | "\"\"" | "[]") {
                continue;
            }
            key.make_ascii_lowercase();
            let field = match key.trim() {
                "width" | "columns" | "cols" => &mut self.width,
                "rows" if value.get().starts_with('[') => &mut self.board,
                "height" | "rows" => &mut self.height,
                "size" => &mut self.size,
                "tiles" | "text" | "board" | "boards" | "grid" | "request" => &mut self.board,
                other => {
                    self.has_goal |= other == "goal";
                    continue;
                }
            };
            self.repeats |= field.replace(value.get()).is_some();
        }
        Ok(self)
    }
}
