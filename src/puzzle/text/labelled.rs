//! Text as a container: boards one after another, some of which are labelled as the goals of the others.

use std::{
    borrow::Cow,
    cell::Cell,
    collections::VecDeque,
    io::{BufRead, Read},
    mem,
    sync::Arc,
};

use csv::StringRecord;
use itertools::Itertools;

use super::{
    Cause, Container, MAX_RECORD_BYTES, Record, Rules, TextError,
    divide::{Cut, Divider, History},
    fold::normalise,
    plain,
    role::Role,
    scan::{Joint, Scanner},
};
use crate::puzzle::Board;

/// The text of the boards that are held back, in case their goal follows.
const MAX_HELD_BYTES: usize = 1 << 17;
/// A longer line is scanned in parts, since a program may have written a whole list of boards on it.
const PART_BYTES: usize = 1 << 14;

pub(super) struct Labelled<R> {
    /// Until it ends.
    source: Option<R>,
    /// The line being scanned, and how much of it has been.
    text: (String, usize),
    /// Whether the line before was a [`plain`] board. Between two such lines a board surely ends, so the second
    /// waits here, with its length, until the rows before it are read. It then needs no scanning.
    follows_plain: bool,
    waiting: Option<(Board, usize)>,
    scanner: Scanner,
    rules: Rules,
    history: History,
    names: Arc<StringRecord>,
    /// The number of boards that the first line gives, with that line, and the number found.
    count: (Option<(usize, usize)>, usize),
    /// Whether the last start listed the cell of each tile, as Burns's `.tile` files do.
    lists_cells: bool,
    /// A goal that came before its boards, and whether any has followed. If none does, it is a board itself.
    leading: Option<(Record, bool)>,
    has_trailing_goal: bool,
    has_boards_without_goal: bool,
    /// With the bytes of their text.
    held: (Vec<Record>, usize),
    ready: VecDeque<Result<Record, TextError>>,
}

impl<R: BufRead> Labelled<R> {
    pub fn new(source: R, rules: Rules, hash_is_blank: bool) -> Self {
        Self {
            source: Some(source),
            text: Default::default(),
            follows_plain: false,
            waiting: None,
            scanner: Scanner::new(hash_is_blank, rules.is_one_board),
            rules,
            history: History::default(),
            names: Arc::new(["name", "board", "goal"].into_iter().collect()),
            count: (None, 0),
            lists_cells: false,
            leading: None,
            has_trailing_goal: false,
            has_boards_without_goal: false,
            held: Default::default(),
            ready: VecDeque::new(),
        }
    }

    /// Scans until there are so many rows, or the text ends.
    fn fill(&mut self, rows: usize) -> Result<(), TextError> {
        while let Some(source) =
            self.source.as_mut().filter(|_| self.scanner.rows.len() < rows && self.waiting.is_none())
        {
            let (text, at) = &mut self.text;
            if *at == text.len() {
                *at = 0;
                text.clear();
                match source.take(MAX_RECORD_BYTES as u64 + 1).read_line(text)? {
                    0 => self.source = None,
                    1..=MAX_RECORD_BYTES => {
                        if let Cow::Owned(folded) = normalise(text) {
                            *text = folded;
                        }
                    }
                    _ => return Err(Cause::TooLong { max_bytes: MAX_RECORD_BYTES }.at(self.scanner.place())),
                }
            }
            let rest = &text[*at..];
            let end =
                rest.bytes().enumerate().position(|(at, byte)| byte == b'\n' || (byte == b']' && at > PART_BYTES));
            let part = end.map_or(rest, |end| &rest[..=end]);
            let line = part.strip_suffix('\n').filter(|_| self.scanner.is_at_rest() && self.history.is_at_rest());
            let board = line.and_then(|line| plain(line, self.rules.size));
            if mem::replace(&mut self.follows_plain, board.is_some())
                && let Some(board) = board
            {
                self.waiting = Some((board, part.len()));
            } else {
                *at += part.len();
                self.scanner.feed(part)?;
            }
        }
        if self.source.is_none() { self.scanner.finish() } else { Ok(()) }
    }

    /// Reads a board or a goal, if there is one.
    fn step(&mut self) -> Result<(), TextError> {
        let (mut wanted, wants_more) = (16, Cell::new(false));
        let (record, is_goal) = loop {
            self.fill(wanted)?;
            let (rows, rules, history) = (&*self.scanner.rows.make_contiguous(), self.rules, self.history);
            if rows.is_empty() {
                return self.take_waiting();
            }
            let (cut, board) = Divider { rows, rules, history, wants_more: &wants_more }.next();
            if wants_more.take() && self.source.is_some() && self.waiting.is_none() {
                wanted = 2 * rows.len();
                continue;
            }
            let role = rows[..=cut.skipped].iter().find_map(|row| row.role);
            let is_goal = role.is_some_and(Role::is_goal);
            let caption = cut.piece.rows[0].caption.as_ref().map_or(String::new(), |caption| caption.0.to_lowercase());
            let is_plural = caption.contains("positions") || caption.contains("locations");
            self.lists_cells = is_plural && (caption.contains("each") || (is_goal && self.lists_cells));
            let record = record(&self.names, &cut, board, self.lists_cells, is_goal);
            (self.history, self.count.0) = (cut.after(history), self.count.0.or(cut.count.zip(Some(rows[0].line))));
            let end = cut.end();
            self.scanner.rows.drain(..end);
            break (record, is_goal);
        };
        self.take_layouts(record.line)?;
        if is_goal {
            self.take_goal(record)?
        } else {
            self.take_board(record)
        }
        Ok(())
    }

    fn take_waiting(&mut self) -> Result<(), TextError> {
        let Some((board, length)) = self.waiting.take() else { return Ok(()) };
        let line = &self.text.0[self.text.1..][..length];
        self.text.1 += length;
        if !self.history.is_at_rest() {
            return self.scanner.feed(line);
        }
        let mut values = StringRecord::with_capacity(length, self.names.len());
        values.extend(["", line.trim_end()]);
        let record = Record::new(Container::Text, self.scanner.skip_line(), &self.names, values, Ok(board));
        self.take_board(record);
        Ok(())
    }

    /// Takes the layouts that are named before a line.
    fn take_layouts(&mut self, before: usize) -> Result<(), TextError> {
        while let Some((line, layout)) = self.scanner.layouts.pop_front_if(|(line, _)| *line < before) {
            let goal = Record::new(Container::Text, line, &self.names, StringRecord::new(), Err(Cause::Empty.at(line)));
            self.take_goal(Record { goal: Some(layout.name().to_owned()), ..goal })?;
        }
        Ok(())
    }

    /// If the first goal comes before the first board, each is for the boards after it, and otherwise for those before.
    fn take_goal(&mut self, goal: Record) -> Result<(), TextError> {
        if self.leading.is_some() || self.count.1 == 0 {
            self.replace_leading(Some((goal, false)));
        } else if self.held.0.is_empty() || self.has_boards_without_goal {
            return Err(Cause::WhichGoal.at(goal.line));
        } else {
            self.has_trailing_goal = true;
            self.release(goal.goal.as_deref());
            self.held.1 = 0;
        }
        Ok(())
    }

    fn replace_leading(&mut self, leading: Option<(Record, bool)>) {
        if let Some((goal, false)) =
            mem::replace(&mut self.leading, leading).filter(|(goal, _)| !goal.values.is_empty())
        {
            self.count.1 += 1;
            self.held.0.push(goal);
            self.release(None);
        }
    }

    fn take_board(&mut self, record: Record) {
        // A refusal should not wait, but a board that repeats tiles is one until its goal is known.
        self.held.1 += record.values[1].len() + if record.board.is_ok() { 0 } else { MAX_HELD_BYTES / 2 };
        self.count.1 += 1;
        self.held.0.push(record);
        if let Some((goal, is_used)) = &mut self.leading {
            *is_used = true;
            let goal = goal.goal.clone();
            self.release(goal.as_deref());
        } else if self.held.1 > MAX_HELD_BYTES && self.held.0.len() > 1 {
            self.has_boards_without_goal = true;
            let last = self.held.0.pop();
            self.release(None);
            self.held.0.extend(last);
        }
    }

    fn release(&mut self, goal: Option<&str>) {
        for mut record in self.held.0.drain(..) {
            record.values.push_field(goal.unwrap_or_default());
            let note = self.scanner.doubt.take();
            self.ready.push_back(Ok(Record { goal: goal.map(str::to_owned), note, ..record }));
        }
    }

    fn is_at_end(&self) -> bool {
        self.source.is_none() && self.scanner.rows.is_empty()
    }

    fn finish(&mut self) -> Result<(), TextError> {
        self.take_layouts(usize::MAX)?;
        self.replace_leading(None);
        match (self.held.0.first(), self.count) {
            (Some(record), _) if self.has_trailing_goal => Err(Cause::WhichGoal.at(record.line)),
            (_, (Some((stated, line)), found)) if stated != found => Err(Cause::Count { stated, found }.at(line)),
            _ => Ok(()),
        }
    }
}

impl<R: BufRead> Iterator for Labelled<R> {
    type Item = Result<Record, TextError>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_empty() && !self.is_at_end() {
            let outcome = self.step().and_then(|()| if self.is_at_end() { self.finish() } else { Ok(()) });
            if outcome.is_err() || self.is_at_end() {
                self.release(None);
                self.ready.extend(outcome.err().map(Err));
                self.source = None;
                self.scanner.rows.clear();
            }
        }
        self.ready.pop_front()
    }
}

/// The record of a cut, whose fields are its name and its board. A goal has its own text for its goal.
fn record(
    names: &Arc<StringRecord>,
    cut: &Cut,
    board: Result<Board, TextError>,
    lists_cells: bool,
    is_goal: bool,
) -> Record {
    let (piece, first) = (&cut.piece, &cut.piece.rows[0]);
    let inverse = |list: Board| Board::new(Some(list.shape()), &list.cells_by_tile()).expect("each cell comes once");
    let board = board.map(|board| if lists_cells { inverse(board) } else { board });
    let text = match &board {
        Ok(board) if lists_cells || !is_goal => board.to_string(),
        _ if piece.name > 0 && !is_goal => piece.words().skip(piece.name).map(|(_, word)| word.text).join(" "),
        _ => {
            let rows =
                piece.rows.iter().flat_map(|row| [if row.joint == Joint::Slash { "/" } else { "\n" }, &row.text]);
            rows.skip(1).collect()
        }
    };
    // The header of a table with one column names no board, unlike `Board 1`.
    let is_header =
        |title: &str| Role::of(title) == Some(Role::Board) && !title.trim().contains(|c: char| !c.is_alphabetic());
    let name = match &first.caption {
        Some(caption) if piece.name == 0 && first.role.is_none() && !is_header(&caption.0) => {
            caption.0.trim_matches([' ', ':', ',', ';', '\t']).to_owned()
        }
        _ => piece.words().take(piece.name).map(|(_, word)| word.text).join(" "),
    };
    let record = Record::new(Container::Text, first.line, names, [&name, &text].into_iter().collect(), board);
    let refused = record.board.is_err().then(|| (text.clone(), piece.rules.size.or(first.label)));
    Record { goal: is_goal.then_some(text), refused, ..record }
}
