//! The records of a file, and the choice of its container.

use std::{
    borrow::Cow,
    io::{BufRead, Cursor, Read},
    sync::Arc,
};

use csv::StringRecord;
use itertools::Itertools;

use super::{
    Cause, Numbering, Rules, TextError,
    fold::normalise,
    json::{self, Messages},
    labelled::Labelled,
    line, read_board_with_repeats, read_goal,
    table::{Table, select},
    word::{Mark, words},
};
use crate::puzzle::{Board, Shape};

/// How much of a file decides what it is: enough for the header and some rows of 100x100 boards.
const HEAD_BYTES: u64 = 1 << 18;
/// The records of it that are compared.
pub(super) const SAMPLE: usize = 32;

/// The names of the fields that give a goal's groups.
pub const GROUP_FIELDS: [&str; 2] = ["grouping", "groups"];

/// What the user says of a file.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub size: Option<Shape>,
    /// Whether the goal of all its boards repeats numbers, so that they may too.
    pub repeats: bool,
    pub header: Option<bool>,
    /// Names or numbers, and ranges such as `first:last`, parted by commas.
    pub board_columns: Option<String>,
    pub goal_column: Option<String>,
}

impl Options {
    pub(super) fn rules(&self) -> Rules {
        let numbering = if self.repeats { Numbering::Repeated } else { Numbering::Distinct };
        Rules { size: self.size, numbering, is_one_board: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    /// The fields are a name, a board and a goal, of which the first and the last may be empty.
    Text,
    Table,
    /// The values are JSON.
    Json,
}

/// A board, with the fields that it came among.
pub struct Record {
    pub container: Container,
    pub line: usize,
    pub names: Arc<StringRecord>,
    pub values: StringRecord,
    pub board: Result<Board, TextError>,
    /// A layout's name, a board, or a goal's message in JSON.
    pub goal: Option<String>,
    /// What the user should know of how the file was read.
    pub note: Option<String>,
    /// The text and the size of a board that was refused.
    pub(super) refused: Option<(String, Option<Shape>)>,
}

impl Record {
    pub(super) fn new(
        container: Container,
        line: usize,
        names: &Arc<StringRecord>,
        values: StringRecord,
        board: Result<Board, TextError>,
    ) -> Self {
        Self { container, line, names: names.clone(), values, board, goal: None, note: None, refused: None }
    }

    /// Takes on a field of a message that this record lies within or holds, unless it has one of that name.
    pub(super) fn inherit(&mut self, name: &str, text: Option<&str>) {
        let Some(text) = text.filter(|_| self.named(name).is_none()) else { return };
        let value = if self.container == Container::Json { serde_json::json!(text).to_string() } else { text.into() };
        let others = self.names.iter().zip(&self.values).filter(|(other, _)| !other.eq_ignore_ascii_case(name));
        let (names, values): (StringRecord, _) = others.chain([(name, &*value)]).unzip();
        (self.names, self.values) = (names.into(), values);
    }

    /// Reads a refused board again if its own goal repeats numbers.
    fn with_repeats(mut self) -> Self {
        if let Some(((text, size), goal)) = self.refused.take().zip(self.goal.as_ref())
            && let Ok(board) = read_board_with_repeats(&text, size)
            && read_goal(goal, Some(board.shape())).is_ok_and(|goal| goal.board().labels().is_some())
        {
            self.board = Ok(board);
        }
        self
    }

    /// The text of the field at a place.
    pub fn text(&self, at: usize) -> Cow<'_, str> {
        let value = self.values.get(at).unwrap_or_default();
        if self.container == Container::Json { json::text(value) } else { value.into() }
    }

    /// The text under a name, unless that is missing or empty.
    pub fn named(&self, name: &str) -> Option<Cow<'_, str>> {
        let at = self.names.iter().position(|other| other.trim_ascii().eq_ignore_ascii_case(name))?;
        Some(self.text(at)).filter(|text| !text.trim().is_empty())
    }

    /// The text of the field that has a name or a number. That of several is joined by commas.
    pub fn field(&self, name: &str) -> Result<String, TextError> {
        Ok(select(&self.names, name)?.into_iter().map(|at| self.text(at)).join(","))
    }
}

/// An error here is the last item. One that concerns a single record is in its `board`.
pub(super) type Records<'a> = Box<dyn Iterator<Item = Result<Record, TextError>> + Send + 'a>;

/// Reads a file of UTF-8 text, a record at a time.
pub fn records<'a>(mut source: impl BufRead + Send + 'a, options: &Options) -> Result<Records<'a>, TextError> {
    let mut bytes = Vec::new();
    let is_whole = source.by_ref().take(HEAD_BYTES).read_to_end(&mut bytes)? < HEAD_BYTES as usize;
    let lines = bytes.iter().rposition(|byte| b"\r\n".contains(byte)).filter(|_| !is_whole).unwrap_or(bytes.len());
    let head = String::from_utf8_lossy(&bytes[..lines]).into_owned();
    let (source, folded) = (Cursor::new(bytes).chain(source), normalise(&head));
    let rules = options.rules();
    let is_told = options.header == Some(true) || options.board_columns.is_some() || options.goal_column.is_some();
    if !is_told && json::holds_strings(&folded) {
        let listed = is_whole.then(|| json::listed_boards(&folded, rules.size)).flatten();
        let source: Box<dyn BufRead + Send> = match listed {
            Some(lines) => Box::new(Cursor::new(lines)),
            None => Box::new(source),
        };
        return Ok(Box::new(Labelled::new(source, rules, hash_is_blank(&folded, rules)?)));
    }
    if json::holds_messages(&folded) {
        // JSON that was pasted from a page may have that page's spaces.
        let is_malformed =
            |text: &str| Messages::new(text.as_bytes(), rules, options, 0).any(|it| json::is_malformed(&it));
        let is_pasted = is_whole && !head.is_ascii() && is_malformed(&head) && !is_malformed(&folded);
        let source: Box<dyn BufRead + Send> =
            if is_pasted { Box::new(Cursor::new(folded.into_owned())) } else { Box::new(source) };
        return Ok(Box::new(Messages::new(source, rules, options, 0).map_ok(Record::with_repeats)));
    }
    let (table, hash_is_blank) = (Table::find(&head, options), hash_is_blank(&folded, rules));
    let text = |hash_is_blank| Sample::of(Labelled::new(head.as_bytes(), rules, hash_is_blank));
    let text = || text(hash_is_blank == Ok(true));
    let table = match table {
        Err(_) if !is_told && text().is_clean() => None,
        Ok(None) if is_told => return Err(Cause::NoBoardColumn.into()),
        table => {
            table?.filter(|table| is_told || Sample::of(table.clone().records(head.as_bytes())).beats(&text(), table))
        }
    };
    if table.as_ref().is_some_and(|table| table.delimiter == b' ') && has_hash_for_blank_and_comment(&folded) {
        return Err(Cause::WhichHash.into());
    }
    let mut note = match &table {
        Some(table) if table.has_header => None,
        _ if options.header.is_none() && numbers_columns(&folded) => {
            Some("the first line is read as a board; if it names the columns, give --header".to_owned())
        }
        table => table.as_ref().filter(|_| !is_told).and_then(Table::note),
    };
    let records = match table {
        Some(table) => table.records(source),
        None => Box::new(Labelled::new(source, rules, hash_is_blank?)),
    };
    Ok(Box::new(records.map_ok(move |record| Record { note: note.take().or(record.note), ..record }.with_repeats())))
}

/// The records of one field, which lies `depth` JSON messages deep.
pub(super) fn in_text(
    text: Cow<'_, str>,
    rules: Rules,
    options: &Options,
    depth: usize,
) -> Result<Records<'static>, TextError> {
    Ok(match json::holds_messages(&text) {
        true => Box::new(Messages::new(Cursor::new(text.into_owned()), rules, options, depth)),
        false => {
            let hash_is_blank = hash_is_blank(&text, rules)?;
            Box::new(Labelled::new(Cursor::new(text.into_owned()), rules, hash_is_blank))
        }
    })
}

/// Whether a `#` that could be either is the blank, and not the start of a comment.
fn hash_is_blank(text: &str, rules: Rules) -> Result<bool, TextError> {
    if !text.contains('#') || !text.lines().any(line::hash_may_be_blank) {
        return Ok(false);
    }
    let [comment, blank] = [false, true].map(|is_blank| Sample::of(Labelled::new(text.as_bytes(), rules, is_blank)));
    if comment.is_clean() && blank.is_clean() && comment.boards != blank.boards {
        return Err(Cause::WhichHash.into());
    }
    Ok((blank.is_clean(), blank.boards.len()) > (comment.is_clean(), comment.boards.len()))
}

/// Whether `#` stands among the tiles of one line, and begins another that has nothing but tiles.
fn has_hash_for_blank_and_comment(text: &str) -> bool {
    let of_tiles = text.lines().filter(|line| line.contains('#') && words(line).all(|word| word.mark.tile().is_some()));
    let place = |line: &str| {
        let mut rest = words(line).skip_while(|word| word.text != "#");
        let hash = rest.next()?;
        rest.nth(2).map(|_| line[..hash.at].trim().is_empty())
    };
    of_tiles.filter_map(place).unique().count() == 2
}

/// Whether the first of several lines counts up, as the header that pandas gives to an array does.
fn numbers_columns(text: &str) -> bool {
    let Some((first, _)) = text.trim().split_once('\n').filter(|(first, _)| !first.contains('/')) else { return false };
    let numbers =
        words(first).filter(|word| word.mark.is_number()).filter_map(|word| Mark::tile(word.mark)).collect_vec();
    let is_board = numbers.len() > 5 || (numbers.len() == 4 && numbers[0] == 0);
    is_board && numbers[0] <= 1 && numbers.array_windows().all(|&[a, b]| a + 1 == b)
}

/// What one way of reading makes of the first records.
#[derive(Default)]
struct Sample {
    boards: Vec<Board>,
    has_errors: bool,
    has_goals: bool,
}

impl Sample {
    fn of(records: impl Iterator<Item = Result<Record, TextError>>) -> Self {
        let mut sample = Self::default();
        let is_title = |record: &Record| record.board.as_ref().is_err_and(TextError::is_no_board);
        for record in records.filter_ok(|record| !is_title(record)).map_ok(Record::with_repeats).take(SAMPLE) {
            sample.has_goals |= record.as_ref().is_ok_and(|record| record.goal.is_some());
            match record.and_then(|record| record.board) {
                Ok(board) => sample.boards.push(board),
                Err(_) => sample.has_errors = true,
            }
        }
        sample
    }

    fn is_clean(&self) -> bool {
        !self.has_errors && !self.boards.is_empty()
    }

    /// Whether a file is better read as a table, of which this is the sample, than as text.
    fn beats(&self, text: &Self, table: &Table) -> bool {
        let ties = table.delimiter != b' ';
        match text.is_clean() {
            _ if text.has_goals && !table.has_header => false,
            true => self.is_clean() && (table.has_header || (ties && self.boards == text.boards)),
            false if !table.has_other_columns() => ties && !self.boards.is_empty() && self.boards == text.boards,
            false => table.has_header || self.boards.len() + usize::from(ties) > text.boards.len(),
        }
    }
}
