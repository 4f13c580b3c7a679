//! JSON as a container: messages one after another, in an array, or in an array within a message.
//!
//! Values are kept as raw text and handed to the grammar, so a board takes every form that it can in a file.

use std::{
    borrow::Cow,
    fmt,
    io::{BufRead, Read},
    sync::Arc,
};

use csv::StringRecord;
use itertools::Itertools;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::{
    Cause, Container, GROUP_FIELDS, MAX_RECORD_BYTES, Options, Record, Rules, TextError, plain,
    record::{Records, in_text},
    role::{self, Role},
    table::select,
};
use crate::puzzle::Shape;

/// Enough for a batch item's request's board. Each level reads its text again, so there must be few.
const MAX_DEPTH: usize = 4;
const READ_BYTES: usize = 1 << 16;
/// The keys of the API's own messages and the like. Beside one of these, no other is taken for the board.
const BOARD_KEYS: [&str; 6] = ["tiles", "text", "board", "boards", "grid", "request"];

/// Whether a text starts with an object, as opposed to a list in braces.
pub(super) fn holds_messages(text: &str) -> bool {
    let first = text[between_messages(text.as_bytes())..].strip_prefix('{').map(str::trim_ascii_start);
    let key = first.and_then(|rest| rest.strip_prefix('"')?.split_once('"'));
    key.is_some_and(|(_, rest)| rest.trim_ascii_start().starts_with(':'))
}

/// Whether a text starts with an array of strings, whose quotes and commas would pass for a table's.
pub(super) fn holds_strings(text: &str) -> bool {
    text.trim_start().strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['"', '\'']))
}

/// The strings of an array, one a line, if each is a whole board.
pub(super) fn listed_boards(text: &str, size: Option<Shape>) -> Option<String> {
    let strings: Vec<String> = serde_json::from_str(text).ok()?;
    (strings.len() > 1 && strings.iter().all(|text| plain(text, size).is_some())).then(|| strings.join("\n"))
}

/// The length of the comment lines, Markdown fences and punctuation of an array that a text begins with.
fn between_messages(text: &[u8]) -> usize {
    let mut in_comment = false;
    let is_skipped = |&(at, &byte): &(usize, &u8)| {
        in_comment = byte != b'\n'
            && (in_comment || ["#", "//", "```"].iter().any(|start| text[at..].starts_with(start.as_bytes())));
        in_comment || byte <= b' ' || b",[]".contains(&byte)
    };
    text.iter().enumerate().take_while(is_skipped).count()
}

pub(super) fn is_malformed(record: &Result<Record, TextError>) -> bool {
    record.as_ref().map_or(true, |record| matches!(record.board, Err(TextError { cause: Cause::Json(_), .. })))
}

pub(super) struct Messages<R> {
    /// Until it ends.
    source: Option<R>,
    buffer: Vec<u8>,
    /// How much of the buffer has been read, and the line that this is.
    at: usize,
    line: usize,
    open_arrays: isize,
    rules: Rules,
    options: Options,
    depth: usize,
    /// The keys of the last message, which the next most likely has too, and their roles.
    keys: (Arc<StringRecord>, Vec<Option<Role>>),
    /// The records that the last message holds.
    inner: Records<'static>,
}

impl<R: BufRead> Messages<R> {
    pub fn new(source: R, rules: Rules, options: &Options, depth: usize) -> Self {
        let (source, options, inner) = (Some(source), options.clone(), Box::new(None.into_iter()));
        Self {
            source,
            buffer: Vec::new(),
            at: 0,
            line: 1,
            open_arrays: 0,
            rules,
            options,
            depth,
            keys: Default::default(),
            inner,
        }
    }

    fn advance(&mut self, bytes: usize) {
        self.line += self.buffer[self.at..][..bytes].iter().filter(|&&byte| byte == b'\n').count();
        self.at += bytes;
    }

    /// Doubles what is at hand. Returns whether the text had not yet ended.
    fn read_more(&mut self) -> Result<bool, TextError> {
        let Some(source) = &mut self.source else { return Ok(false) };
        self.buffer.drain(..std::mem::take(&mut self.at));
        if self.buffer.len() > MAX_RECORD_BYTES {
            return Err(Cause::TooLong { max_bytes: MAX_RECORD_BYTES }.at(self.line));
        }
        let wanted = self.buffer.len().min(MAX_RECORD_BYTES - self.buffer.len()).max(READ_BYTES);
        if source.take(wanted as u64).read_to_end(&mut self.buffer)? == 0 {
            self.source = None;
        }
        Ok(true)
    }

    /// The records of the next message.
    fn message(&mut self) -> Result<Option<Records<'static>>, TextError> {
        let skipped = loop {
            let skipped = between_messages(&self.buffer[self.at..]);
            if self.at + skipped + READ_BYTES / 2 < self.buffer.len() || !self.read_more()? {
                break skipped;
            }
        };
        let count = |sign| self.buffer[self.at..][..skipped].iter().filter(|&&byte| byte == sign).count() as isize;
        self.open_arrays += count(b'[') - count(b']');
        self.advance(skipped);
        loop {
            let (rest, line) = (&self.buffer[self.at..], self.line);
            if rest.is_empty() {
                return if self.open_arrays > 0 { Err(Cause::Unclosed("bracket").at(1)) } else { Ok(None) };
            }
            let mut stream = serde_json::Deserializer::from_slice(rest).into_iter();
            let error = match Some(&mut stream).filter(|_| rest[0] == b'{').and_then(Iterator::next) {
                Some(Ok(Fields { names, values })) => {
                    self.advance(stream.byte_offset());
                    if names != *self.keys.0 {
                        let roles = names.iter().map(Role::of).collect();
                        self.keys = (names.into(), roles);
                    }
                    return Ok(Some(self.records(line, values)));
                }
                Some(Err(error)) if error.is_eof() && self.source.is_some() => {
                    self.read_more()?;
                    continue;
                }
                Some(Err(error)) => malformed(&error, line),
                None => Cause::Message("was expected here, starting with {").at(line),
            };
            // Where each message has a line, a bad one spoils no other.
            let text = rest.split(|&byte| byte == b'\n').next().unwrap_or_default();
            if self.open_arrays > 0
                || rest[text.len()..].trim_ascii_start().first().map_or(self.source.is_some(), |&next| next != b'{')
            {
                return Err(error);
            }
            let values =
                [serde_json::json!(String::from_utf8_lossy(text).trim_end()).to_string()].into_iter().collect();
            self.advance(text.len());
            let record = Record::new(
                Container::Json,
                line,
                &Arc::new(["line"].into_iter().collect()),
                values,
                Err(error.cause.at(line)),
            );
            return Ok(Some(Box::new([Ok(record)].into_iter())));
        }
    }

    /// The message as one record, or the several that its board turns out to be.
    fn records(&self, line: usize, values: StringRecord) -> Records<'static> {
        let mut record = Record::new(Container::Json, line, &self.keys.0, values, Err(Cause::Empty.into()));
        let inner = self.open(&mut record).unwrap_or_else(|error| {
            record.board = Err(error);
            None
        });
        let shift = move |error: TextError| error.cause.at(line + error.line.unwrap_or(1) - 1);
        let Some(inner) = inner else {
            return Box::new([Ok(Record { board: record.board.map_err(shift), ..record })].into_iter());
        };
        Box::new(inner.map(move |inner| {
            let mut inner = inner.map_err(shift)?;
            // As fields, they reach a data set's output.
            inner.inherit("goal", record.goal.as_deref().filter(|_| inner.goal.is_none()));
            GROUP_FIELDS.into_iter().for_each(|name| inner.inherit(name, record.named(name).as_deref()));
            let (board, goal) = (inner.board.map_err(shift), inner.goal.or(record.goal.clone()));
            Ok(Record { board, goal, line: line + inner.line - 1, ..inner })
        }))
    }

    /// Fills in a record's board and goal, unless it holds several, which are returned.
    fn open(&self, record: &mut Record) -> Result<Option<Records<'static>>, TextError> {
        let (names, values) = (&record.names, &record.values);
        let is_board_key = |at: usize| BOARD_KEYS.iter().any(|key| key.eq_ignore_ascii_case(names[at].trim()));
        let role = |at: usize| match self.keys.1[at] {
            Some(Role::Height) if values[at].starts_with('[') => Some((None, at)),
            _ if is_board_key(at) => Some((None, at)),
            role => role.map(|_| (role, at)),
        };
        // In protobuf's JSON, a field that has its default value is not set.
        let is_set = |&at: &usize| !matches!(&values[at], "null" | "0" | "\"\"" | "[]");
        let roles = (0..names.len()).filter(is_set).filter_map(role).sorted().collect_vec();
        let is_repeat =
            |[(a, _), (b, _)]: &[(Option<Role>, usize); 2]| a == b && a.is_none_or(|role| role >= Role::Width);
        let board = match (&self.options.board_columns, roles.first()) {
            _ if self.depth == MAX_DEPTH => return Err(Cause::Message("is nested too deeply").into()),
            (Some(keys), _) => select(names, keys)?,
            _ if roles.array_windows().any(is_repeat) => {
                return Err(Cause::Message("gives its tiles or its size twice").into());
            }
            (_, Some(&(role, at))) if role <= Some(Role::Board) => vec![at],
            _ => return Err(Cause::Message("needs \"tiles\", \"text\", \"board\" or \"start\"").into()),
        };
        let joined = |keys: &[usize]| {
            if let &[at] = keys { text(&values[at]) } else { keys.iter().map(|&at| text(&values[at])).join(",").into() }
        };
        let size =
            role::size(|role| roles.iter().find(|it| it.0 == Some(role)).map(|it| &values[it.1]), self.rules.size)?;
        let (source, mut groups) = (joined(&board), [None, None]);
        let (board, several) = if let Some(board) = plain(&source, size) {
            (Ok(board), None)
        } else {
            let source = listed_boards(&source, size).map_or(source, Cow::Owned);
            let is_list = source.starts_with('[') && holds_messages(&source);
            let options = Options { goal_column: self.options.goal_column.clone(), ..Options::default() };
            let mut inner = in_text(source, Rules { size, ..self.rules }, &options, self.depth + 1)?.peekable();
            let first = inner.next().ok_or(Cause::Empty)??;
            if is_list || inner.peek().is_some() {
                (first.board.clone(), Some(Box::new([Ok(first)].into_iter().chain(inner)) as Records))
            } else {
                groups = GROUP_FIELDS.map(|name| first.named(name).map(Cow::into_owned));
                (record.goal, record.refused) = (first.goal, first.refused);
                (first.board, None)
            }
        };
        let goal = match &self.options.goal_column {
            Some(keys) => select(names, keys).ok().filter(|keys| keys.iter().any(is_set)).map(|keys| joined(&keys)),
            None => roles.iter().find_map(|&(role, at)| {
                Some(joined(&[at])).filter(|text| role.is_some_and(|role| role.holds_goal(text, board.as_ref().ok())))
            }),
        };
        (record.goal, record.board) = (record.goal.take().or(goal.map(Cow::into_owned)), board);
        GROUP_FIELDS.into_iter().zip(groups).for_each(|(name, text)| record.inherit(name, text.as_deref()));
        Ok(several)
    }
}

impl<R: BufRead> Iterator for Messages<R> {
    type Item = Result<Record, TextError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.inner.next().or_else(|| match self.message() {
            Ok(records) => {
                self.inner = records?;
                self.inner.next()
            }
            Err(error) => {
                (self.source, self.at, self.open_arrays) = (None, self.buffer.len(), 0);
                Some(Err(error))
            }
        })
    }
}

/// The contents of a string, nothing for null, and any other value as it is written.
pub(super) fn text(value: &str) -> Cow<'_, str> {
    let string =
        (value.starts_with('"') || value == "null").then(|| serde_json::from_str::<Option<String>>(value).ok());
    string.flatten().map_or(value.into(), |string| string.unwrap_or_default().into())
}

/// A syntax error in a message that begins at a line. Such errors quote nothing of the text.
fn malformed(error: &serde_json::Error, line: usize) -> TextError {
    let cause = error.to_string().split(" at line ").next().unwrap_or_default().to_owned();
    Cause::Json(cause).at(line + error.line().saturating_sub(1))
}

/// An object's keys and raw values, in their order.
struct Fields {
    names: StringRecord,
    values: StringRecord,
}

impl<'de> Deserialize<'de> for Fields {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let [names, values] = [64, 128].map(|bytes| StringRecord::with_capacity(bytes, 8));
        deserializer.deserialize_map(Self { names, values })
    }
}

impl<'de> Visitor<'de> for Fields {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((name, value)) = map.next_entry::<String, &RawValue>()? {
            self.names.push_field(&name);
            self.values.push_field(value.get());
        }
        Ok(self)
    }
}
