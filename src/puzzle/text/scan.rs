//! Turns text into [`TextRow`]s, a line at a time.
//!
//! Slashes and brackets cut a line into stretches. A stretch is one row, unless it has two kinds of
//! separator, as `1 2 3; 4 5 6` does: then the stronger kind separates rows.

use std::{borrow::Cow, collections::VecDeque, mem};

use itertools::Itertools;

use super::{
    Cause, MAX_CELLS, TextError, line,
    word::{self, Mark, words},
};
use crate::puzzle::{BoardError, Shape, ShapeError};

/// The separators other than spaces, the strongest first.
const DELIMITERS: [char; 5] = ['|', ';', ',', ':', '\t'];
/// The rows of one board's text: enough for 100x100 at one tile a line.
const MAX_ROWS: usize = 20_000;
/// The titles and comments between two rows, or in the whole of one board's text. It makes prose quick to refuse.
const MAX_PROSE: usize = 100_000;
/// A longer line is scanned in parts, since a program may have written a whole list of boards on it.
const PART_BYTES: usize = 1 << 14;

/// Cells that were written together: a row of a board, a whole flat board or a heading.
#[derive(Clone, Default)]
pub struct TextRow {
    pub line: usize,
    /// Whether no other row comes before it on that line.
    pub begins_line: bool,
    /// With any empty cells at its ends.
    pub text: String,
    /// One for each word. Never empty.
    pub marks: Vec<Mark>,
    /// What is written between its cells, other than spaces.
    pub delimiter: Option<char>,
    /// What separates it from the row before.
    pub after: Break,
    pub enclosure: Enclosure,
    /// The size in a `4x3:` before it.
    pub size: Option<Shape>,
    /// A shape that a title or the breaking of a list into lines suggests, should it be a flat board.
    pub hint: Option<Shape>,
    /// The last title or label since the row before.
    pub caption: Option<Box<Caption>>,
}

impl TextRow {
    /// Its cells. If it is one word such as `413705826`, each character is one.
    pub fn cells(&self) -> Cow<'_, [Mark]> {
        // Two characters are also how a tile looks.
        let word = (self.marks.len() == 1).then(|| words(&self.text).next()).flatten();
        let unpacked = word.filter(|word| word.text.len() > 2).and_then(|word| word::unpack(word.text));
        unpacked.map_or(Cow::Borrowed(&self.marks), Cow::Owned)
    }
}

/// What separates two rows, from the weakest to the strongest.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Break {
    /// `/` or the like. No board ends here.
    #[default]
    Slash,
    /// A line break or a bracket.
    Line,
    /// An empty line, a rule or `]]`.
    Gap,
    /// A title. No board goes on past it.
    Title,
}

/// What surrounds a row, which says how surely it is a row and not a flat list.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Enclosure {
    #[default]
    Bare,
    /// Brackets.
    List,
    /// Brackets within brackets.
    Nested,
    /// The sides of a box.
    Drawn,
}

/// Text that is not cells.
#[derive(Clone)]
pub struct Caption {
    pub line: usize,
    pub text: String,
    pub kind: CaptionKind,
    /// How many rows come before it in the whole text.
    pub row: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CaptionKind {
    /// A line of words.
    Title,
    /// A line that is only a comment.
    Comment,
    /// A comment after something else.
    Remark,
    /// What stands before cells and ends with a sign, as `goal =` does.
    Label,
    /// Words before cells with no sign, which may also be a mistaken tile.
    Name,
}

/// A list in brackets that has not been closed, so that its row may go on in the next line.
#[derive(Clone, Copy)]
struct OpenList {
    first_line_cells: usize,
    has_even_lines: bool,
}

/// What the text of one board may still have.
#[derive(Clone, Copy)]
struct Room {
    rows: usize,
    cells: usize,
}

#[derive(Default)]
pub struct Scanner {
    /// The caller takes these from the front.
    pub rows: VecDeque<TextRow>,
    /// The caller takes these too.
    pub captions: Vec<Caption>,
    /// Whether `* * *` is a row of wildcards, and not a rule. A gap ends that.
    pub stars_are_cells: bool,
    hash_is_blank: bool,
    /// What is known of the next row.
    next: TextRow,
    row_count: usize,
    last_row_line: usize,
    /// `None` in a file, which may have any number of boards.
    room: Option<Room>,
    /// The width and the height that titles last named.
    titled: [Option<i64>; 2],
    /// The captions so far, or in a file those since the last row.
    prose: usize,
    after_rule: bool,
    open_brackets: usize,
    outermost_bracket_line: usize,
    /// Whether a bracket was closed, and none opened since.
    is_closing: bool,
    open_list: Option<OpenList>,
}

impl Scanner {
    pub fn new(hash_is_blank: bool) -> Self {
        Self { next: TextRow { line: 1, after: Break::Gap, ..TextRow::default() }, hash_is_blank, ..Self::default() }
    }

    /// The rows of a text that may hold no more than one board can.
    pub(super) fn of_one_board(mut text: &str, hash_is_blank: bool) -> Result<Vec<TextRow>, TextError> {
        let mut scanner = Self { room: Some(Room { rows: MAX_ROWS, cells: MAX_CELLS }), ..Self::new(hash_is_blank) };
        while !text.is_empty() {
            let part = Self::next_part(text);
            scanner.feed(part)?;
            scanner.captions.clear();
            text = &text[part.len()..];
        }
        scanner.finish().map(|()| scanner.rows.into())
    }

    /// What to [feed](Self::feed) next: a line with its line break, or a part of a long one that ends at a bracket.
    pub fn next_part(text: &str) -> &str {
        let is_end = |(at, byte)| byte == b'\n' || (byte == b']' && at > PART_BYTES);
        text.bytes().enumerate().position(is_end).map_or(text, |end| &text[..=end])
    }

    pub fn feed(&mut self, part: &str) -> Result<(), TextError> {
        let whole = part.trim_end_matches('\n');
        let line = line::uncommented(whole, self.hash_is_blank && line::hash_may_be_blank(whole));
        if line.len() > 2 * MAX_CELLS && words(line).nth(MAX_CELLS).is_some() {
            return Err(Cause::TooMuch.at(self.next.line));
        } else if self.prose > MAX_PROSE {
            return Err(Cause::Prose(MAX_PROSE).at(self.next.line));
        } else if !line.trim_ascii().is_empty() {
            let line = line::without_figure(line);
            self.line(line).map_err(|cause| cause.at(self.next.line))?;
            if whole[line.len()..].contains(char::is_alphabetic) && self.room.is_none() {
                self.caption(&whole[line.len()..], CaptionKind::Remark);
            }
        } else if self.open_brackets == 0 && line.len() == whole.len() {
            self.separate(Break::Gap);
        } else if self.open_brackets == 0 {
            self.caption(whole, CaptionKind::Comment);
        }
        self.next.line += usize::from(whole.len() < part.len());
        Ok(())
    }

    /// The number of rows at hand that no later line can add to.
    pub fn whole_rows(&self) -> usize {
        self.rows.len().saturating_sub(self.open_list.is_some().into())
    }

    /// Whether nothing that has been scanned bears on the next line.
    pub fn is_at_rest(&self) -> bool {
        self.rows.is_empty() && self.open_brackets == 0 && self.titled == [None; 2] && self.next.after <= Break::Line
    }

    /// Passes over a line that was read without it, and gives its number.
    pub fn skip_line(&mut self) -> usize {
        self.next.line += 1;
        self.next.line - 1
    }

    /// The number of the line that comes next.
    pub fn next_line(&self) -> usize {
        self.next.line
    }

    pub fn finish(&self) -> Result<(), TextError> {
        if self.open_brackets == 0 { Ok(()) } else { Err(Cause::Unclosed.at(self.outermost_bracket_line)) }
    }

    /// Puts a break before the next row, unless it has a stronger one.
    fn separate(&mut self, with: Break) {
        self.stars_are_cells &= with < Break::Gap || self.next.after == Break::Title;
        self.next.after = self.next.after.max(with);
    }

    fn caption(&mut self, text: &str, kind: CaptionKind) {
        self.prose += 1;
        let caption = Caption { line: self.next.line, text: text.to_owned(), kind, row: self.row_count };
        if !matches!(kind, CaptionKind::Comment | CaptionKind::Remark) {
            self.next.caption = Some(Box::new(caption.clone()));
        }
        self.captions.push(caption);
    }

    fn line(&mut self, line: &str) -> Result<(), Cause> {
        self.separate(Break::Line);
        let is_wildcards = || self.stars_are_cells && words(line).all(|word| word.text == "*");
        if self.open_brackets == 0 && line::is_rule(line) && !is_wildcards() {
            // One rule under a drawn row may be inside its box. A second is the top of the next box.
            let inside = !self.after_rule && self.rows.back().is_some_and(|row| row.enclosure == Enclosure::Drawn);
            self.separate(if inside { Break::Line } else { Break::Gap });
            self.after_rule = true;
            return Ok(());
        }
        self.after_rule = false;
        if line::is_blank_in_box(line) {
            return self.stretch("|_|");
        }
        if self.open_brackets > 0 || line.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b' ' | b',' | b'/' | b'\t')) {
            return self.cells(line);
        }
        if line::is_title(line) {
            self.title(line);
            return Ok(());
        }
        // R assigns with an arrow.
        let line = line::without_row_mark(line).replace(" <- ", " = ");
        for part in line::labelled_parts(&line) {
            // As in `1 2 3 0 goal=spiral` and `[1, 2, 3, 0], cost=14`.
            if part.len() < line.len() && line::is_title(part) { self.title(part) } else { self.labelled(part)? }
        }
        Ok(())
    }

    fn labelled(&mut self, line: &str) -> Result<(), Cause> {
        let start = line::log_prefix_end(line);
        let message = &line[start..];
        let sign_end = line::sign_end(message).or_else(|| line::number_end(message)).map(|end| start + end);
        let words_start = sign_end.unwrap_or(start);
        let words_end = line::words_end(&line[words_start..]).map(|end| words_start + end);
        let end = words_end.unwrap_or(words_start);
        if end == 0 {
            return self.cells(line);
        }
        let label = line[..end].trim_end_matches([':', '=']);
        self.next.size = match label.parse() {
            Ok(shape) => Some(shape),
            Err(ShapeError::Syntax) => words(label).find_map(|word| word.text.parse().ok()),
            Err(error) => return Err(BoardError::from(error).into()),
        };
        self.separate(Break::Line);
        if let Some(sign_end) = sign_end {
            self.caption(&line[..sign_end], CaptionKind::Label);
            return self.cells(&line[end..]);
        }
        self.caption(label, CaptionKind::Name);
        let rest = line[end..].trim_start_matches(['"', '\'']);
        self.cells(rest.strip_prefix(DELIMITERS).unwrap_or(rest))
    }

    fn title(&mut self, line: &str) {
        let mut previous = "";
        for word in words(line) {
            let follows = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(previous));
            match (word.text.parse::<Shape>(), word.mark) {
                (Ok(shape), _) => self.titled = [shape.width(), shape.height()].map(|side| Some(side as i64)),
                (_, Mark::Number(side)) if follows(&["width", "columns", "cols"]) => self.titled[0] = Some(side.into()),
                (_, Mark::Number(side)) if follows(&["height", "rows"]) => self.titled[1] = Some(side.into()),
                _ => {}
            }
            previous = word.text;
        }
        self.caption(line, CaptionKind::Title);
        self.separate(Break::Title);
    }

    /// Cuts a line at its slashes and brackets.
    fn cells(&mut self, line: &str) -> Result<(), Cause> {
        if self.open_brackets == 0 && line::has_bracketed_cells(line) {
            return self.row(line, Some(']'), Enclosure::Bare);
        }
        if self.open_brackets == 0 && words(line).next().is_none() && line::inside_box(line).is_none() {
            self.separate(Break::Gap);
        }
        let mut from = 0;
        for (at, sign) in line.bytes().map(char::from).enumerate() {
            let opens = line::OPENING.contains(&sign);
            // A closing bracket with no opening one is that of `1)`.
            let closes = self.open_brackets > 0 && line::CLOSING.contains(&sign);
            if !(opens || closes || sign == '/' || sign == '\\') {
                continue;
            }
            if from < at {
                self.stretch(&line[from..at])?;
            }
            from = at + 1 + usize::from(line[at..].starts_with("\\n"));
            self.open_list = None;
            if opens || closes {
                self.bracket(opens);
            }
        }
        // The full stop of `goal([1, 2, 3, 0]).` is no blank.
        let ends_sentence = line[..from].ends_with(line::CLOSING) && line[from..].trim_end() == ".";
        if ends_sentence { Ok(()) } else { self.stretch(&line[from..]) }
    }

    fn bracket(&mut self, opens: bool) {
        if self.open_brackets == 0 {
            self.outermost_bracket_line = self.next.line;
        }
        self.separate(if !opens && self.is_closing { Break::Gap } else { Break::Line });
        self.open_brackets = if opens { self.open_brackets + 1 } else { self.open_brackets - 1 };
        self.is_closing = !opens;
    }

    /// Makes one row of a stretch, or one of each of its fields.
    fn stretch(&mut self, text: &str) -> Result<(), Cause> {
        let (text, enclosure) = match (self.open_brackets, line::inside_box(text)) {
            (0, Some(inside)) => (inside, Enclosure::Drawn),
            (0, None) => (text, Enclosure::Bare),
            (1, _) => (text, Enclosure::List),
            _ => (text, Enclosure::Nested),
        };
        let strongest = |text: &str| DELIMITERS.into_iter().find(|&delimiter| text.contains(delimiter));
        let delimiter = strongest(text);
        match delimiter.and_then(|delimiter| row_separator(text, delimiter)) {
            Some(separator) => text.split(separator).try_for_each(|field| self.row(field, strongest(field), enclosure)),
            None => self.row(text, delimiter, enclosure),
        }
    }

    /// Makes a row of some cells, or adds them to a list that began on an earlier line.
    fn row(&mut self, text: &str, delimiter: Option<char>, enclosure: Enclosure) -> Result<(), Cause> {
        let marks = words(text).map(|word| word.mark).collect_vec();
        let count = marks.len();
        if count == 0 {
            return Ok(());
        }
        let unknown = TextRow { line: self.next.line, ..TextRow::default() };
        let row =
            TextRow { text: text.to_owned(), marks, delimiter, enclosure, ..mem::replace(&mut self.next, unknown) };
        let list = self.rows.back_mut().filter(|list| row.after != Break::Slash && list.after != Break::Slash);
        let rows_before = self.row_count;
        if let (Some(open), Some(list)) = (&mut self.open_list, list) {
            list.marks.extend(row.marks);
            list.text.extend([" ", text]);
            open.has_even_lines &= count == open.first_line_cells;
            let lines = Shape::counted(count, list.marks.len() / count).ok();
            list.hint = lines.filter(|_| open.has_even_lines && count > 1).or(list.hint);
        } else {
            let open = OpenList { first_line_cells: count, has_even_lines: true };
            self.open_list = (self.open_brackets > 0).then_some(open);
            let hint = self.titled[0].zip(self.titled[1]).and_then(|(width, height)| Shape::new(width, height).ok());
            let begins_line = mem::replace(&mut self.last_row_line, row.line) != row.line;
            self.rows.push_back(TextRow { hint, begins_line, ..row });
            self.row_count += 1;
        }
        match &mut self.room {
            Some(room) => {
                room.rows = room.rows.checked_sub(self.row_count - rows_before).ok_or(Cause::TooMuch)?;
                room.cells = room.cells.checked_sub(count).ok_or(Cause::TooMuch)?;
            }
            None => self.prose = 0,
        }
        let longest = self.rows.back().map_or(0, |row| row.marks.len()).max(self.rows.len());
        if longest > MAX_CELLS { Err(Cause::TooMuch) } else { Ok(()) }
    }
}

/// The rows of each line. A list in brackets counts as a line.
pub fn lines(rows: &[TextRow]) -> impl Iterator<Item = &[TextRow]> + Clone {
    rows.chunk_by(|_, next| next.after == Break::Slash)
}

/// What separates the rows of a stretch, if it is not one row.
fn row_separator(text: &str, delimiter: char) -> Option<char> {
    let mut cells = 1;
    let mut fields = 1;
    let mut is_spaced = false;
    for gap in words(text).tuple_windows().map(|(before, after)| &text[before.end()..after.at]) {
        let is_delimited = gap.contains(delimiter);
        cells += 1;
        fields += usize::from(is_delimited);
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
