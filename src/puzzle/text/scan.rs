//! Turns text into [`TextRow`]s, a line at a time.
//!
//! Slashes and brackets cut a line into stretches. A stretch is one row, unless it has two kinds of
//! separator, as `1 2 3; 4 5 6` does: then the stronger kind parts rows.

use std::collections::VecDeque;

use itertools::Itertools;

use super::{
    Cause, GROUP_FIELDS, MAX_CELLS, TextError, line,
    role::Role,
    word::{Mark, words},
};
use crate::puzzle::{BoardError, Layout, Shape, ShapeError};

/// The separators other than spaces, the strongest first.
const DELIMITERS: [char; 5] = ['|', ';', ',', ':', '\t'];
/// The rows of a client's text: enough for 100x100 at one tile a line.
const MAX_ROWS: usize = 20_000;
/// The titles and comments between two rows, or in the whole of a client's text. It makes prose quick to refuse.
const MAX_PROSE: usize = 100_000;

/// Cells that were written together: a row of a board, a whole flat board or a heading.
#[derive(Default)]
pub(super) struct TextRow {
    pub line: usize,
    /// With any empty cells at its ends.
    pub text: String,
    /// One for each word. Never empty.
    pub marks: Vec<Mark>,
    /// What is written between its cells, other than spaces.
    pub delimiter: Option<char>,
    pub joint: Joint,
    pub frame: Enclosure,
    /// The size in a `4x3:` before it.
    pub label: Option<Shape>,
    /// A shape that a title or the breaking of a list into lines suggests, should it be a flat board.
    pub hint: Option<Shape>,
    /// The last title or label since the row before, and its line.
    pub caption: Option<Box<(String, usize)>>,
    /// What a caption says that it begins: a start or a goal.
    pub role: Option<Role>,
}

/// What parts a row from the one before it, from the weakest to the strongest.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Joint {
    /// `/` or the like. No board ends here.
    #[default]
    Slash,
    /// A line break or a bracket.
    Line,
    /// An empty line, a rule or `]]`. A board is likely to end here.
    Gap,
    /// A title. No board goes on past it.
    Title,
}

/// What surrounds a row, which says how surely it is a row and not a flat list.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Enclosure {
    #[default]
    Bare,
    /// Brackets.
    List,
    /// Brackets within brackets.
    Nested,
    /// The sides of a box.
    Drawn,
}

#[derive(Default)]
pub(super) struct Scanner {
    pub rows: VecDeque<TextRow>,
    /// The layouts that titles name as goals, each with its line.
    pub layouts: VecDeque<(usize, Layout)>,
    /// A note on a title that may have been meant as something else.
    pub doubt: Option<String>,
    /// What is known of the next row.
    next: TextRow,
    hash_is_blank: bool,
    /// How many more rows and cells the text may have, if it is one board.
    room: Option<(usize, usize)>,
    /// The width and the height that titles last named.
    titled: [Option<i64>; 2],
    prose: usize,
    has_start: bool,
    /// Whether the rows are those of a goal, in which a line of stars is no rule.
    in_goal: bool,
    after_rule: bool,
    /// The open brackets, and the line of the first.
    depth: usize,
    outermost: usize,
    /// Whether a bracket was closed, and none opened since.
    closing: bool,
    /// While the last row could go on in the next line: the cells in its first line, and whether all have as many.
    wrap: Option<(usize, bool)>,
}

impl Scanner {
    pub fn new(hash_is_blank: bool, is_one_board: bool) -> Self {
        let next = TextRow { line: 1, joint: Joint::Gap, ..TextRow::default() };
        Self { next, hash_is_blank, room: is_one_board.then_some((MAX_ROWS, MAX_CELLS)), ..Self::default() }
    }

    /// Takes a line with its line break, or a part of a long one that ends at a bracket.
    pub fn feed(&mut self, part: &str) -> Result<(), TextError> {
        let whole = part.trim_end_matches('\n');
        let line = line::uncommented(whole, self.hash_is_blank && line::hash_may_be_blank(whole));
        if line.len() > 2 * MAX_CELLS && words(line).nth(MAX_CELLS).is_some() {
            return Err(Cause::TooMuch.at(self.next.line));
        } else if self.prose > MAX_PROSE {
            return Err(Cause::Prose(MAX_PROSE).at(self.next.line));
        } else if !line.trim_ascii().is_empty() {
            self.line(line).map_err(|cause| cause.at(self.next.line))?;
        } else if self.depth == 0 && line.len() == whole.len() {
            self.part(Joint::Gap);
        } else if self.depth == 0 && whole.len() < 100 {
            self.take_role(whole);
        }
        self.next.line += usize::from(whole.len() < part.len());
        Ok(())
    }

    /// Whether nothing that has been scanned bears on the next line.
    pub fn is_at_rest(&self) -> bool {
        self.depth == 0 && self.titled == [None; 2]
    }

    /// Passes over a line that was read without it, and gives its number.
    pub fn skip_line(&mut self) -> usize {
        self.next.line += 1;
        self.next.line - 1
    }

    /// The line that comes next.
    pub fn place(&self) -> usize {
        self.next.line
    }

    pub fn finish(&self) -> Result<(), TextError> {
        if self.depth == 0 { Ok(()) } else { Err(Cause::Unclosed("bracket").at(self.outermost)) }
    }

    fn note(&mut self, doubt: &str) {
        self.doubt = Some(format!("line {} {doubt}", self.next.line));
    }

    fn part(&mut self, joint: Joint) {
        self.next.joint = self.next.joint.max(joint);
        self.in_goal &= joint < Joint::Gap || self.next.role.is_some();
    }

    fn line(&mut self, line: &str) -> Result<(), Cause> {
        self.part(Joint::Line);
        if self.depth == 0 && line::is_rule(line) && !(self.in_goal && words(line).all(|word| word.text == "*")) {
            // One rule under a drawn row may be inside its box. A second is the top of the next box.
            let inside = !self.after_rule && self.rows.back().is_some_and(|row| row.frame == Enclosure::Drawn);
            self.part(if inside { Joint::Line } else { Joint::Gap });
            self.after_rule = true;
            return Ok(());
        }
        self.after_rule = false;
        if line::is_blank_in_box(line) {
            return self.stretch("|_|");
        }
        if self.depth > 0 || line.bytes().all(|byte| byte.is_ascii_digit() || b" ,/\t".contains(&byte)) {
            return self.cells(line);
        }
        if line::is_title(line) {
            self.take_title(line);
            return Ok(());
        }
        // `Input: start = [..], goal = [..]`
        let mut from = 0;
        for (sign, _) in line.match_indices([':', '=']).skip(1).take(4) {
            let at = line[..sign].trim_end_matches(|c: char| c.is_alphabetic() || " _".contains(c)).len();
            if Role::of(&line[at..sign]).is_some_and(|role| role <= Role::End) {
                let before = &line[std::mem::replace(&mut from, at)..at];
                if line::is_title(before) { self.take_title(before) } else { self.labelled(before)? }
            }
        }
        self.labelled(&line[from..])
    }

    fn labelled(&mut self, line: &str) -> Result<(), Cause> {
        // `goal 1 2 3 0` needs no sign.
        let words_end = line.find(|c: char| !c.is_alphabetic() && !" _\"".contains(c)).unwrap_or(0);
        let is_named = Role::of(&line[..words_end]).is_some_and(|role| role != Role::Board && role <= Role::Target);
        let Some(end) = line::label_end(line).or(is_named.then_some(words_end)) else { return self.cells(line) };
        let text = line[..end].trim_end_matches([':', '=']);
        self.next.label = match text.parse() {
            Ok(shape) => Some(shape),
            Err(ShapeError::Syntax) => words(text).find_map(|word| word.text.parse().ok()),
            Err(error) => return Err(BoardError::from(error).into()),
        };
        self.next.caption = Some(Box::new((text.to_owned(), self.next.line)));
        self.take_role(text.split([':', '=']).next().unwrap_or(text));
        self.cells(if is_named { line[end..].trim_start_matches([',', ';', '\t']) } else { &line[end..] })
    }

    fn take_title(&mut self, line: &str) {
        let mut previous = "";
        for word in words(line) {
            let follows = |role| Role::of(previous) == Some(role);
            match (word.text.parse::<Shape>(), word.mark) {
                (Ok(shape), _) => self.titled = [shape.width(), shape.height()].map(|side| Some(side as i64)),
                (_, Mark::Number(side)) if follows(Role::Width) => self.titled[0] = Some(side.into()),
                (_, Mark::Number(side)) if follows(Role::Height) => self.titled[1] = Some(side.into()),
                _ => {}
            }
            if line::may_be_packed_tiles(word.text) {
                self.note("may hold tiles, but is passed over as a title; put spaces between tiles");
            }
            previous = word.text;
        }
        self.next.caption = Some(Box::new((line.to_owned(), self.next.line)));
        self.part(Joint::Title);
        self.take_role(line);
    }

    /// Notes what a title, a label or a comment says of starts and goals.
    fn take_role(&mut self, text: &str) {
        self.prose += 1;
        let is_goal = |role: Role| role.is_goal() && (role != Role::End || self.has_start);
        let last = words(text).last().map_or(0, |word| word.at);
        let layout = Layout::named(text[last..].trim_end_matches([' ', '.', ',', ';']));
        let has_figure = text.split_once([':', '=']).is_some_and(|(_, rest)| rest.contains(char::is_numeric));
        match (layout, Role::of(text).filter(|_| !has_figure)) {
            (Some(layout), _) if Role::of(&text[..last]).is_some_and(is_goal) => {
                self.layouts.push_back((self.next.line, layout));
            }
            (_, Some(role)) if role == Role::Start || is_goal(role) => {
                (self.next.role, self.next.joint) = (Some(role), Joint::Title);
                (self.has_start, self.in_goal) = (self.has_start || role == Role::Start, role != Role::Start);
            }
            _ if words(text).any(|word| word.text.eq_ignore_ascii_case("goal")) => {
                self.note("speaks of a goal, but is passed over; a goal's label is \"Goal:\"")
            }
            _ if text.split_once(':').is_some_and(|(label, _)| GROUP_FIELDS.contains(&label.to_lowercase().trim())) => {
                self.note("speaks of groups, but is passed over; give them with --grouping or --groups")
            }
            _ => {}
        }
    }

    /// Cuts a line at its slashes and brackets.
    fn cells(&mut self, line: &str) -> Result<(), Cause> {
        if self.depth == 0 && line::has_bracketed_cells(line) {
            return self.row(line, Some(']'), Enclosure::Bare);
        }
        if self.depth == 0 && words(line).next().is_none() && line::inside_box(line).is_none() {
            self.part(Joint::Gap);
        }
        let mut from = 0;
        for (at, sign) in line.bytes().map(char::from).enumerate() {
            // A closing bracket with no opening one is that of `1)`.
            let (opens, closes) = (line::OPENING.contains(&sign), self.depth > 0 && line::CLOSING.contains(&sign));
            if !(opens || closes || sign == '/' || sign == '\\') {
                continue;
            }
            if from < at {
                self.stretch(&line[from..at])?;
            }
            (from, self.wrap) = (at + 1 + usize::from(line[at..].starts_with("\\n")), None);
            if opens || closes {
                self.outermost = if self.depth == 0 { self.next.line } else { self.outermost };
                self.part(if closes && self.closing { Joint::Gap } else { Joint::Line });
                (self.depth, self.closing) = (if opens { self.depth + 1 } else { self.depth - 1 }, closes);
            }
        }
        self.stretch(&line[from..])
    }

    /// Makes one row of a stretch, or one of each of its fields.
    fn stretch(&mut self, text: &str) -> Result<(), Cause> {
        let (text, frame) = match (self.depth, line::inside_box(text)) {
            (0, Some(inside)) => (inside, Enclosure::Drawn),
            (0, None) => (text, Enclosure::Bare),
            (depth, _) => (text, if depth == 1 { Enclosure::List } else { Enclosure::Nested }),
        };
        let strongest = |text: &str| DELIMITERS.into_iter().find(|&delimiter| text.contains(delimiter));
        match strongest(text).and_then(|delimiter| row_separator(text, delimiter)) {
            Some(separator) => text.split(separator).try_for_each(|field| self.row(field, strongest(field), frame)),
            None => self.row(text, strongest(text), frame),
        }
    }

    /// Makes a row of some cells, or adds them to a list that began on an earlier line.
    fn row(&mut self, text: &str, delimiter: Option<char>, frame: Enclosure) -> Result<(), Cause> {
        let marks = words(text).map(|word| word.mark).collect_vec();
        let count = marks.len();
        if count == 0 {
            return Ok(());
        }
        let blank = TextRow { line: self.next.line, ..TextRow::default() };
        let mut row =
            TextRow { text: text.to_owned(), marks, delimiter, frame, ..std::mem::replace(&mut self.next, blank) };
        let list = self.rows.back_mut().filter(|list| row.joint != Joint::Slash && list.joint != Joint::Slash);
        let is_new = usize::from(self.wrap.is_none() || list.is_none());
        if let (Some((width, even)), Some(list)) = (&mut self.wrap, list) {
            list.marks.extend(row.marks);
            list.text.extend([" ", text]);
            *even &= count == *width;
            let lines = Shape::new(count as i64, (list.marks.len() / count) as i64).ok();
            list.hint = lines.filter(|_| *even && count > 1).or(list.hint);
        } else {
            self.wrap = (self.depth > 0).then_some((count, true));
            row.hint = self.titled[0].zip(self.titled[1]).and_then(|(width, height)| Shape::new(width, height).ok());
            self.rows.push_back(row);
        }
        match self.room {
            Some((rows, cells)) => {
                self.room = Some(rows.checked_sub(is_new).zip(cells.checked_sub(count)).ok_or(Cause::TooMuch)?)
            }
            None => self.prose = 0,
        }
        let longest = self.rows.back().map_or(0, |row| row.marks.len()).max(self.rows.len());
        if longest > MAX_CELLS { Err(Cause::TooMuch) } else { Ok(()) }
    }
}

/// What parts the rows of a stretch, if it is not one row.
fn row_separator(text: &str, delimiter: char) -> Option<char> {
    let gaps = words(text).tuple_windows().map(|(a, b)| &text[a.at + a.text.len()..b.at]);
    let (mut cells, mut fields, mut is_spaced) = (1, 1, false);
    for gap in gaps {
        let is_delimited = gap.contains(delimiter);
        (cells, fields) = (cells + 1, fields + usize::from(is_delimited));
        is_spaced |= is_delimited && gap.contains(' ');
    }
    match fields {
        _ if fields == cells => None,
        // `1 2; 3 0`. Rows have two cells or more, though one may be a line's number or lack its blank.
        _ if 2 * fields <= cells + 1 => Some(delimiter),
        // `1,2 3,0`.
        _ => (!is_spaced).then_some(' '),
    }
}
