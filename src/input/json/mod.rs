//! JSON as a container, in which each object is a record.
//!
//! An object may instead hold many, in an array, under their names or as the rows of a [`frame`]. A first object that
//! has only settings, such as a goal, gives those of all the others.

mod frame;
mod keys;
mod values;

use std::{
    io::{Cursor, Read},
    ops::Range,
    sync::Arc,
    vec,
};

use csv::StringRecord;
use itertools::Itertools;
use serde_json::value::RawValue;

use self::{
    frame::Frame,
    keys::Keys,
    values::{TopValue, TopValues},
};
use super::{
    error::{Cause, Error},
    names::Role,
    options::Options,
    record::{Container, Given, Record, Records},
    roles::{Field, Roles},
    source::Source,
};
use crate::puzzle::{
    Board, Shape,
    text::{
        self,
        fold::normalise,
        line::FEWEST_CELLS,
        message::{self, MAX_DEPTH, Object},
        quote,
    },
};

/// The first rows of a frame, of which most must have a board. Otherwise the frame may be the grid of one.
const ROWS_TRIED: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct JsonDialect {
    /// Whether it was copied from a page, and has that page's spaces between its values.
    pub is_pasted: bool,
}

/// What an object says of all the boards within it.
#[derive(Clone, Default, PartialEq)]
struct Outer {
    given: Given,
    size: Option<Shape>,
}

/// A value within the file's present one, and the key that names it.
struct Member {
    name: Option<String>,
    place: Range<usize>,
}

/// Boards in an array or under their names, as far as they have not been read.
struct Collection {
    members: vec::IntoIter<Member>,
    outer: Outer,
    /// Whether `--board-columns` has named it, and so names no key within it.
    is_chosen: bool,
}

struct Reader<R> {
    /// Until they end.
    values: Option<TopValues<R>>,
    options: Options,
    /// What `--board-columns` names at the top.
    board_key: Option<String>,
    /// What holds for every value at the top.
    outer: Outer,
    /// The number of those that have been begun.
    top_values: usize,
    /// The present one.
    text: String,
    is_alone: bool,
    /// The bytes of it whose line breaks have been counted, and the line that they end in.
    counted: usize,
    line: usize,
    /// The innermost last.
    collections: Vec<Collection>,
    /// The last object's keys, and its paths with their roles. The next most likely has the same.
    names: Arc<StringRecord>,
    roles: Option<(StringRecord, Roles)>,
}

impl<R: Read> Reader<R> {
    fn next_record(&mut self) -> Result<Option<Record>, Error> {
        loop {
            let (member, outer) = match self.collections.last_mut() {
                Some(Collection { members, outer, .. }) => match members.next() {
                    Some(member) => (member, outer.clone()),
                    None => {
                        self.collections.pop();
                        continue;
                    }
                },
                None => {
                    let Some(value) = self.values.as_mut().map(TopValues::next).transpose()?.flatten() else {
                        return Ok(None);
                    };
                    if let Some(fault) = value.fault {
                        let text = serde_json::json!(value.text).to_string();
                        return Ok(Some(record(Container::Json, value.line, [("line", &text)], Err(fault))));
                    }
                    self.begin(value);
                    if self.is_alone && self.open_frame() {
                        continue;
                    }
                    (Member { name: None, place: 0..self.text.len() }, self.outer.clone())
                }
            };
            self.line += self.text[self.counted..member.place.start].matches('\n').count();
            self.counted = member.place.start;
            let text = std::mem::take(&mut self.text);
            let read = self.read(&text, &member, &outer);
            self.text = text;
            if let Some(record) = read.map_err(|cause| cause.at(self.line))? {
                return Ok(Some(record));
            }
        }
    }

    fn begin(&mut self, value: TopValue) {
        self.options.board_columns.clone_from(&self.board_key);
        self.top_values += 1;
        self.text = value.text;
        self.is_alone = value.is_alone;
        self.counted = 0;
        self.line = value.line;
    }

    /// Opens the present value as a collection if it is a frame of boards, and returns whether it is.
    fn open_frame(&mut self) -> bool {
        let Some(Frame { text, rows }) = Object::parse(&self.text).as_ref().and_then(Frame::of) else { return false };
        let first_rows = rows.iter().take(ROWS_TRIED).filter_map(|row| Object::parse(&text[row.place.clone()]));
        if 2 * first_rows.filter(|row| self.has_board(row, &self.outer)).count() <= rows.len().min(ROWS_TRIED) {
            return false;
        }
        self.text = text;
        self.collections.push(Collection { members: rows.into_iter(), outer: self.outer.clone(), is_chosen: false });
        true
    }

    /// The record of a member, unless it is a collection, which is then opened.
    fn read(&mut self, whole: &str, member: &Member, outer: &Outer) -> Result<Option<Record>, Cause> {
        let value = &whole[member.place.clone()];
        let mut record = match Object::parse(value) {
            Some(object) => match self.of_object(whole, &object, outer)? {
                Some(record) => record,
                None => return Ok(None),
            },
            None => {
                let board = self.bare_board(value, outer);
                let text = board.as_ref().map_or_else(|_| message::contents(value).into_owned(), Board::to_string);
                let fields = [("name", ""), ("board", &text), ("goal", "")];
                Record { given: outer.given.clone(), ..record(Container::Lines, self.line, fields, board) }
            }
        };
        let Given { goal, groups, metric } = &outer.given;
        record.inherit("name", member.name.as_deref());
        record.inherit("goal", goal.as_deref().filter(|_| record.given.goal == *goal));
        for groups in groups.iter().filter(|_| record.given.groups == *groups).collect_vec() {
            let is_name = groups.parse().is_ok_and(|it: text::GroupText| !matches!(it, text::GroupText::Cells(..)));
            record.inherit(if is_name { "grouping" } else { "groups" }, Some(groups));
        }
        record.inherit("metric", metric.as_deref());
        Ok(Some(record))
    }

    /// A string or an array as a board.
    fn bare_board(&self, value: &str, outer: &Outer) -> Result<Board, Cause> {
        outer.given.board(&message::contents(value), outer.size, &self.options)
    }

    fn of_object(&mut self, whole: &str, object: &Object, outer: &Outer) -> Result<Option<Record>, Cause> {
        let keys = Keys::of(object);
        let cells = |at| keys.cell(at);
        let read = |roles: &Roles| {
            let given = roles.given(&cells).or(&outer.given);
            (roles.board(&cells, &given, outer.size, &self.options), given)
        };
        let known = self.roles.as_ref().filter(|(paths, _)| *paths == keys.paths).map(|(_, roles)| read(roles));
        let (board, given) = match known.filter(|(board, _)| board.is_ok()) {
            Some(found) => found,
            None => {
                let roles = keys.roles(|roles| read(roles).0.is_ok_and(|it| is_large(&it)), &self.options);
                let found = roles.as_ref().map_or_else(|cause| (Err(cause.clone()), Given::default()), read);
                // Beside a list of boards, one that no name vouches for may as well be their numbers.
                let is_doubtful = roles.as_ref().is_ok_and(|roles| roles.board.role.is_none())
                    && Roles::told(&keys.paths, &self.options).is_none()
                    && object
                        .0
                        .iter()
                        .any(|(_, value)| self.is_list(value, outer) && self.holds_boards(value, outer, 1));
                if (found.0.is_err() || is_doubtful)
                    && let Some(collection) = self.collection(whole, object, outer)?
                {
                    self.options.board_columns.take_if(|_| collection.is_chosen);
                    self.collections.push(collection);
                    return Ok(None);
                } else if let Err(cause @ Cause::WhichColumn(..)) = roles {
                    return Err(cause);
                } else if let Some(settings) = self.lone_settings(object) {
                    if self.top_values > 1 {
                        return Err(Cause::LateSettings);
                    }
                    self.outer = settings;
                    return Ok(None);
                }
                self.roles = roles.ok().map(|roles| (keys.paths.clone(), roles));
                found
            }
        };
        if let (Ok(board), Some((_, roles))) = (&board, &self.roles) {
            roles.check_others(&cells, board, &given)?;
        }
        if !self.names.iter().eq(object.0.iter().map(|(key, _)| key)) {
            self.names = Arc::new(object.0.iter().map(|(key, _)| key).collect());
        }
        let values = object.0.iter().map(|&(_, value)| value).collect();
        let board = board.map_err(|cause| cause.at(self.line));
        Ok(Some(Record {
            container: Container::Json,
            line: self.line,
            names: self.names.clone(),
            values,
            board,
            given,
        }))
    }

    /// An object's keys that hold no boards, and then an empty one that stands for the boards.
    fn keys_beside_boards<'a>(&self, object: &Object<'a>, outer: &Outer) -> Keys<'a> {
        let is_beside = |(key, value): &&(String, &str)| {
            is_setting(key) || (value.starts_with('{') && !self.holds_boards(value, outer, 1))
        };
        Keys::of(&Object(object.0.iter().filter(is_beside).cloned().chain([Default::default()]).collect()))
    }

    /// What such keys say of the boards, unless their size is bad.
    fn outer_of(&self, keys: &Keys, outer: &Outer) -> Option<Outer> {
        let roles = keys.roles_beside(Field::unnamed([keys.paths.len() - 1]), false, &self.options);
        let cells = |at| keys.cell(at);
        Some(Outer { given: roles.given(&cells).or(&outer.given), size: roles.size(&cells, outer.size).ok()? })
    }

    /// The settings of an object that has nothing else, and stands among others at the top.
    fn lone_settings(&self, object: &Object) -> Option<Outer> {
        // `rows` may be a board.
        let is_lone = |(key, value): &(String, &str)| {
            is_remark(key) || (is_setting(key) && !(Role::of(key) == Some(Role::Height) && value.starts_with('[')))
        };
        if self.is_alone || !self.collections.is_empty() || !object.0.iter().all(is_lone) {
            return None;
        }
        let none = Outer { size: self.options.size, ..Outer::default() };
        let keys = self.keys_beside_boards(object, &none);
        self.outer_of(&keys, &none).filter(|settings| *settings != none && keys.inner_goal().is_none())
    }

    /// The boards that an object holds under one key, or under a name each, if it has no board of its own.
    fn collection(&self, whole: &str, object: &Object, outer: &Outer) -> Result<Option<Collection>, Cause> {
        if self.collections.len() == MAX_DEPTH {
            return Ok(None);
        }
        let keys = self.keys_beside_boards(object, outer);
        let Some(outer) = self.outer_of(&keys, outer) else { return Ok(None) };

        let is_told =
            |key: &str| self.options.board_columns.as_ref().is_some_and(|told| told.eq_ignore_ascii_case(key));
        let holds = |(key, value): &&(String, &str)| {
            !is_setting(key) && (key.eq_ignore_ascii_case("boards") || self.holds_boards(value, &outer, 1))
        };
        let mut holders = object.0.iter().filter(holds).collect_vec();
        let is_chosen = holders.iter().any(|(key, _)| is_told(key));
        if is_chosen {
            holders.retain(|(key, _)| is_told(key));
        }
        let member = |name, value: &str| {
            let start = value.as_ptr().addr() - whole.as_ptr().addr();
            Member { name, place: start..start + value.len() }
        };
        let is_list = |value: &str| self.is_list(value, &outer);
        let has_board_key = object.0.iter().any(|(key, _)| Role::of(key).is_some_and(Role::is_board));
        let members = match holders[..] {
            [(_, list)] if is_list(list) => elements(list).into_iter().map(|value| member(None, value)).collect_vec(),
            [(key, inner)] if (inner.starts_with('{') && !has_board_key) || key.eq_ignore_ascii_case("boards") => {
                vec![member(None, inner)]
            }
            [(one, _), (other, _), ..] if holders.iter().any(|(_, value)| is_list(value)) => {
                return Err(Cause::WhichColumn(quote(one), quote(other)));
            }
            [_, _, ..] if self.is_alone && !has_board_key => {
                // An entry like the others whose board is bad gets its refusal.
                let is_like = |value: &str| holders[0].1.starts_with(&value[..1]) && value.contains(char::is_numeric);
                let is_entry = |entry: &&(String, &str)| {
                    !is_setting(&entry.0) && ((is_like(entry.1) && !is_remark(&entry.0)) || holds(entry))
                };
                object.0.iter().filter(is_entry).map(|(key, value)| member(Some(key.clone()), value)).collect()
            }
            _ => return Ok(None),
        };
        if let Some(path) = keys.inner_goal().filter(|_| outer.given.goal.is_none() && self.options.goal.is_none()) {
            return Err(Cause::OtherBoard(quote(path)));
        }
        Ok(Some(Collection { members: members.into_iter(), outer, is_chosen }))
    }

    /// Whether a value is an array, and not one board.
    fn is_list(&self, value: &str, outer: &Outer) -> bool {
        value.starts_with('[') && self.bare_board(value, outer).is_err()
    }

    /// Whether an object has a board of its own.
    fn has_board(&self, object: &Object, outer: &Outer) -> bool {
        let keys = Keys::of(object);
        let cells = |at| keys.cell(at);
        let is_board = |roles: &Roles| {
            roles.board(&cells, &roles.given(&cells).or(&outer.given), outer.size, &self.options).is_ok()
        };
        keys.roles(is_board, &self.options).is_ok_and(|roles| is_board(&roles))
    }

    /// Whether a value is a board, or has one within it.
    fn holds_boards(&self, value: &str, outer: &Outer, depth: usize) -> bool {
        let holds = |value: &str| depth < MAX_DEPTH && self.holds_boards(value, outer, depth + 1);
        match Object::parse(value) {
            Some(object) => {
                self.has_board(&object, outer) || object.0.iter().any(|(key, value)| !is_setting(key) && holds(value))
            }
            None if !value.starts_with(['[', '"']) => false,
            None if self.bare_board(value, outer).is_ok_and(|board| is_large(&board)) => true,
            None => {
                // Most of the first three decide, so one of them may be bad.
                let first = elements(value).into_iter().take(3).collect_vec();
                2 * first.iter().filter(|element| holds(element)).count() > first.len()
            }
        }
    }
}

/// Whether a key says something of all the boards beside it.
fn is_setting(key: &str) -> bool {
    Role::of(key).is_some_and(|role| role.is_goal() || role >= Role::Width)
}

/// Whether a key is about the file, and not about its boards.
fn is_remark(key: &str) -> bool {
    ["meta", "metadata", "info", "version", "date", "title"].contains(&&*key.to_lowercase())
}

/// A smaller board is more likely a figure or a list of them.
fn is_large(board: &Board) -> bool {
    board.shape().cells() >= FEWEST_CELLS
}

/// The values of an array, or none for anything else.
fn elements(value: &str) -> Vec<&str> {
    serde_json::from_str::<Vec<&RawValue>>(value).unwrap_or_default().into_iter().map(RawValue::get).collect()
}

fn record<const N: usize>(
    container: Container,
    line: usize,
    fields: [(&str, &str); N],
    board: Result<Board, Cause>,
) -> Record {
    let (names, values): (StringRecord, _) = fields.into_iter().unzip();
    let board = board.map_err(|cause| cause.at(line));
    Record { container, line, names: names.into(), values, board, given: Given::default() }
}

pub(super) fn records(source: &Source, dialect: JsonDialect, options: &Options) -> Result<Records, Error> {
    let text: Box<dyn Read + Send> = match dialect.is_pasted {
        true => Box::new(Cursor::new(normalise(&source.whole_text().map_err(|it| *it.error)?).into_owned())),
        false => Box::new(source.text()?),
    };
    let mut reader = Reader {
        values: Some(TopValues::new(text)),
        options: options.clone(),
        board_key: options.board_columns.clone(),
        outer: Outer { size: options.size, ..Outer::default() },
        top_values: 0,
        text: String::new(),
        is_alone: false,
        counted: 0,
        line: 1,
        collections: Vec::new(),
        names: Arc::default(),
        roles: None,
    };
    Ok(Box::new(std::iter::from_fn(move || {
        let record = reader.next_record();
        if record.is_err() {
            reader.values = None;
            reader.collections.clear();
        }
        record.transpose()
    })))
}
