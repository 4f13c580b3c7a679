//! Cuts text into boards, as its dialect says. Memory follows the size of a board, and not that of the file.

use std::{
    borrow::Cow,
    collections::VecDeque,
    io::{BufRead, Read},
    mem,
};

use itertools::Itertools;

use super::{Figure, LinesDialect, SizeLines, extent};
use crate::{
    input::{
        MAX_RECORD_BYTES,
        caption::{self, Meaning},
        error::{Cause, Error},
        names::Role,
        options::Options,
    },
    puzzle::{
        Board, Layout, Shape,
        text::{
            self,
            fold::normalise,
            grid::{Grid, misplaced},
            line::FEWEST_CELLS,
            quote,
            scan::{Break, Caption, CaptionKind, Enclosure, Scanner, TextRow, lines},
            size::{self, Stated},
            word::words,
        },
    },
};

/// The most rows that are looked at for the end of a board with a mistake in it.
const MAX_BLOCK: usize = 10_000;

/// A start or a goal.
pub struct Item {
    pub line: usize,
    pub name: String,
    /// As it is written, or for a valid start as slided writes it.
    pub text: String,
    /// A size that is stated for it.
    pub size: Option<Shape>,
    pub board: Result<Board, Error>,
    pub is_goal: bool,
    /// Whether its line, with any figure, has each tile once. Then it has no number to spare.
    pub has_each_tile_once: bool,
}

pub enum Event {
    Board(Item),
    Layout(usize, Layout),
    /// A caption that may mark the next board as a goal, or gives one that is not read.
    Doubt {
        error: Error,
        needs_second_board: bool,
    },
}

/// The board before, if nothing parts it from the next.
#[derive(Clone, Copy)]
struct Previous {
    lines: usize,
    /// The cells of its first line.
    width: usize,
    is_valid: bool,
}

pub struct Boards<R> {
    /// Until it ends.
    source: Option<R>,
    dialect: LinesDialect,
    options: Options,
    /// The line being scanned, and how much of it has been.
    text: String,
    scanned: usize,
    scanner: Scanner,
    /// The rows that have been taken from the scanner.
    taken: usize,
    /// The captions that mean something, for rows that have not been taken.
    captions: VecDeque<(Caption, Meaning)>,
    previous: Option<Previous>,
    /// A size holds for the boards after the first too, where it fits.
    size: Option<Stated>,
    /// The number of boards that the first line gives, and that line.
    count: Option<(usize, usize)>,
    starts: usize,
    goals: usize,
    has_labelled_start: bool,
    /// Whether the last start listed the cell of each tile, as Burns's `.tile` files do.
    lists_cells: bool,
    /// The line and the cells of the last board in a title, and the cells of the last that was read.
    titled: Option<(usize, usize)>,
    last_cells: usize,
    ready: VecDeque<Event>,
    is_finished: bool,
}

impl<R: BufRead> Boards<R> {
    pub fn new(source: R, dialect: LinesDialect, options: &Options) -> Self {
        Self {
            source: Some(source),
            dialect,
            options: options.clone(),
            text: String::new(),
            scanned: 0,
            scanner: Scanner::new(dialect.hash_is_blank),
            taken: 0,
            captions: VecDeque::new(),
            previous: None,
            size: None,
            count: None,
            starts: 0,
            goals: 0,
            has_labelled_start: false,
            lists_cells: false,
            titled: None,
            last_cells: 0,
            ready: VecDeque::new(),
            is_finished: false,
        }
    }

    /// The next line or part of one, which is empty at the end of the text.
    fn peek(&mut self) -> Result<&str, Error> {
        if let Some(source) = self.source.as_mut().filter(|_| self.scanned == self.text.len()) {
            self.scanned = 0;
            self.text.clear();
            match source.take(MAX_RECORD_BYTES as u64 + 1).read_line(&mut self.text)? {
                0 => self.source = None,
                1..=MAX_RECORD_BYTES => {}
                _ => return Err(Cause::TooLong.at(self.scanner.place())),
            }
            if let Cow::Owned(folded) = normalise(&self.text) {
                self.text = folded;
            }
        }
        Ok(Scanner::next_part(&self.text[self.scanned..]))
    }

    /// Scans until there are so many whole rows, or the text ends.
    fn fill(&mut self, rows: usize) -> Result<(), Error> {
        while self.source.is_some() && self.scanner.whole_rows() < rows {
            let length = self.peek()?.len();
            if length > 0 {
                self.scanner.feed(&self.text[self.scanned..][..length])?;
            }
            self.scanned += length;
            mem::take(&mut self.scanner.captions).into_iter().try_for_each(|caption| self.note(caption))?;
        }
        Ok(if self.source.is_none() { self.scanner.finish() } else { Ok(()) }?)
    }

    fn note(&mut self, caption: Caption) -> Result<(), Error> {
        let meaning = caption::meaning(&caption.text, &self.options).map_err(|cause| cause.at(caption.line))?;
        if let Some(cells) = caption::board_in(&caption.text).filter(|_| caption.kind == CaptionKind::Title) {
            self.titled = Some((caption.line, cells));
        }
        if let Some(meaning) = meaning {
            self.scanner.stars_are_cells = meaning == Meaning::Goal;
            // Of many that mean the same, the first does for all.
            let is_repeat = |(other, known): &(Caption, Meaning)| other.row == caption.row && *known == meaning;
            if !self.captions.iter().any(is_repeat) {
                self.captions.push_back((caption, meaning));
            }
        }
        Ok(())
    }

    /// A short cut for the next of many lines that each hold a board as programs write it.
    fn plain_line(&mut self) -> Result<Option<Item>, Error> {
        let is_in_list = self.previous.is_some_and(|previous| previous.lines == 1 && previous.is_valid);
        let has_nothing_else = self.size.is_none() && self.dialect.figure.is_none() && self.captions.is_empty();
        if !(is_in_list && has_nothing_else && self.scanner.is_at_rest()) || self.options.pairs || self.lists_cells {
            return Ok(None);
        }
        let size = self.options.size;
        let part = self.peek()?;
        let length = part.len();
        let board = part.strip_suffix('\n').and_then(|line| text::plain(line, size));
        let Some(board) = board.filter(|board| board.shape().cells() == self.last_cells) else { return Ok(None) };
        self.scanned += length;
        let line = self.scanner.skip_line();
        let text = board.to_string();
        Ok(Some(Item {
            line,
            name: String::new(),
            text,
            size,
            board: Ok(board),
            is_goal: false,
            has_each_tile_once: true,
        }))
    }

    /// Reads what comes before the next board, and that board.
    fn step(&mut self) -> Result<(), Error> {
        if let Some(item) = self.plain_line()? {
            return self.add(item);
        }
        // In a list of boards that each have a line, looking ahead would keep the short cut from being taken.
        let is_in_list = self.previous.is_some_and(|previous| previous.lines == 1);
        self.fill(1)?;
        if !is_in_list || self.scanner.rows.front().is_some_and(|row| row.marks.len() < FEWEST_CELLS) {
            self.fill(3)?;
        }
        if self.scanner.rows.is_empty() {
            return self.finish();
        }
        let mut label = self.take_captions();
        if self.dialect.has_count && self.taken == 0 {
            let row = &self.scanner.rows[0];
            self.count = row.marks[0].tile().map(|count| (count as usize, row.line));
            self.take_rows(1);
            label = self.take_captions().or(label);
        }
        let has_own_size = self.take_size()?;
        label = self.take_captions().or(label);
        let is_goal = self.is_goal(label)?;
        // Two lists on a line, as two columns of a table have, may be a start and its goal.
        let row = &self.scanner.rows[0];
        let is_beside = !row.begins_line && row.frame == Enclosure::List;
        if is_beside && row.caption.is_none() && !self.options.pairs {
            return Err(Cause::SideBySide.at(row.line));
        }
        let (end, item) = self.board(is_goal, label.is_some(), has_own_size)?;
        self.take_rows(end);
        self.add(item)
    }

    fn take_rows(&mut self, count: usize) {
        self.scanner.rows.drain(..count);
        self.taken += count;
    }

    /// Passes on the captions before the next row. Returns what they label it as.
    fn take_captions(&mut self) -> Option<Meaning> {
        let mut label = None;
        while let Some((caption, meaning)) = self.captions.pop_front_if(|(caption, _)| caption.row <= self.taken) {
            let doubt = |needs_second_board| Event::Doubt { error: doubtful(&caption), needs_second_board };
            match meaning {
                Meaning::Layout(layout) => self.ready.push_back(Event::Layout(caption.line, layout)),
                Meaning::UnreadGoal => self.ready.push_back(doubt(false)),
                Meaning::MayLabelGoal if self.scanner.rows.is_empty() => {}
                Meaning::MayLabelGoal => self.ready.push_back(doubt(true)),
                Meaning::Solved if !self.has_labelled_start => {}
                Meaning::Start | Meaning::Goal | Meaning::Solved => label = Some(meaning),
            }
        }
        label
    }

    /// Takes a line that gives the next board's size, if there is one.
    fn take_size(&mut self) -> Result<bool, Error> {
        if self.scanner.rows.front().is_some_and(|row| row.marks.len() < FEWEST_CELLS) {
            self.fill(2)?;
        }
        let rows = self.scanner.rows.make_contiguous();
        let is_size = match self.dialect.sizes {
            SizeLines::First if self.starts + self.goals == 0 => true,
            SizeLines::Short | SizeLines::First => size::stands_out(rows),
            SizeLines::All => true,
            SizeLines::None => false,
        };
        let Some(size) = size::heading(rows).filter(|_| is_size) else { return Ok(false) };
        self.size = Some(size);
        self.previous = None;
        self.take_rows(1);
        Ok(true)
    }

    fn is_goal(&mut self, label: Option<Meaning>) -> Result<bool, Error> {
        let is_labelled_goal = matches!(label, Some(Meaning::Goal | Meaning::Solved));
        let row = self.scanner.rows.front().ok_or(Cause::NO_BOARD)?;
        if self.options.pairs {
            let is_goal = self.starts > self.goals;
            return match label {
                Some(_) if is_labelled_goal != is_goal => {
                    Err(Cause::Unpaired("board is labelled otherwise").at(row.line))
                }
                _ => Ok(is_goal),
            };
        }
        // After `start = ..`, a board with another label, such as `end = ..`, is something other than a start.
        if let Some(caption) = row.caption.as_ref().filter(|_| label.is_none() && self.has_labelled_start) {
            self.ready.push_back(Event::Doubt { error: doubtful(caption), needs_second_board: true });
        }
        self.has_labelled_start |= label == Some(Meaning::Start);
        Ok(is_labelled_goal)
    }

    /// Whether the row at a place cannot be of the same board as the one before.
    fn begins_block(&self, at: usize) -> bool {
        let after = self.scanner.rows[at].after;
        let is_label = |(caption, meaning): &(Caption, Meaning)| {
            caption.row == self.taken + at && matches!(meaning, Meaning::Start | Meaning::Goal)
        };
        after == Break::Title
            || (after == Break::Gap && self.dialect.gaps_end_boards)
            || self.captions.iter().any(is_label)
    }

    /// Scans until `extent`, which is given the block at the front, ends within what has been scanned.
    fn end_by(&mut self, extent: impl Fn(&[TextRow]) -> usize) -> Result<usize, Error> {
        let mut wanted = 4;
        loop {
            self.fill(wanted)?;
            let whole = if self.source.is_some() { self.scanner.whole_rows() } else { self.scanner.rows.len() };
            let rows = self.scanner.rows.make_contiguous();
            // Rows that are parted by slashes go together.
            let limit = (wanted..whole).find(|&at| rows[at].after != Break::Slash).unwrap_or(whole);
            let block = (1..limit).find(|&at| self.begins_block(at)).unwrap_or(limit);
            let end = extent(&self.scanner.rows.as_slices().0[..block]);
            let is_all = block < limit || (self.source.is_none() && limit == whole);
            // A size is known by the row after it.
            if is_all || end + 2 <= block {
                return Ok(end);
            }
            wanted = 2 * limit;
        }
    }

    /// The board in some rows. A size from above an earlier board counts only if it fits.
    fn read(&self, rows: &[TextRow], has_own_size: bool) -> Result<Board, Error> {
        let is_alone = self.taken == 0 && self.source.is_none() && rows.len() == self.scanner.rows.len();
        let grid = |size| Grid { rows, size, rules: self.options.rules(), is_alone };
        let board = match self.size {
            Some(_) if !has_own_size => grid(self.size).board().or_else(|_| grid(None).explained_board()),
            size => grid(size).explained_board(),
        };
        board.map_err(|error| match error.cause {
            text::Cause::Several => Error { line: error.line, cause: Cause::SideBySide },
            _ => error.into(),
        })
    }

    fn front(&self, count: usize) -> &[TextRow] {
        &self.scanner.rows.as_slices().0[..count]
    }

    /// The next board, and the number of its rows.
    fn board(&mut self, is_goal: bool, is_labelled: bool, has_own_size: bool) -> Result<(usize, Item), Error> {
        let first_line = extent::rows_of(self.scanner.rows.make_contiguous(), 1);
        let first_cells = extent::cells(self.front(first_line));
        let is_parted = self.begins_block(0) || is_labelled || self.scanner.rows[0].caption.is_some();
        let previous = self.previous.filter(|_| !is_parted);
        let (end, board, figure) = match self.dialect.figure.filter(|_| !is_goal) {
            Some(figure) => {
                let (board, figure) = self.beside_figure(first_line, figure, has_own_size);
                (first_line, board, figure)
            }
            None => {
                let (end, board) = self.whole_lines(previous, first_cells.len(), is_goal, is_labelled, has_own_size)?;
                (end, board, None)
            }
        };
        let lines = lines(self.front(end)).count();
        self.previous = (!is_goal).then_some(Previous { lines, width: first_cells.len(), is_valid: board.is_ok() });
        let has_each_tile_once = lines == 1 && first_cells.len() >= FEWEST_CELLS && misplaced(&first_cells) == 0;
        Ok((end, Item { has_each_tile_once, ..self.item(end, board, figure, is_goal) }))
    }

    /// A board that has all the cells of its lines, of which the first has `width`.
    fn whole_lines(
        &mut self,
        previous: Option<Previous>,
        width: usize,
        is_goal: bool,
        is_labelled: bool,
        has_own_size: bool,
    ) -> Result<(usize, Result<Board, Error>), Error> {
        // Boards of one width with nothing between them have one height. A row may lack its blank.
        if let Some(Previous { lines: height, .. }) = previous.filter(|it| it.width.abs_diff(width) <= 1) {
            let end = match height {
                1 => extent::rows_of(self.scanner.rows.make_contiguous(), 1),
                _ => self.end_by(|block| extent::rows_of(block, height))?,
            };
            let rows = self.front(end);
            let found = lines(rows).count();
            let board = if found < height {
                Err(Cause::Truncated { found, height }.at(rows[0].line))
            } else {
                self.read(rows, false)
            };
            if board.is_ok() || previous.is_some_and(|it| it.width == width) {
                return Ok((end, board));
            }
        }
        if let Some(shape) = self.options.size.filter(|_| self.options.repeats) {
            let end = self.end_by(|block| extent::of_shape(block, shape))?;
            return Ok((end, self.read(self.front(end), has_own_size)));
        }
        let end = self.end_by(extent::before_repeat)?;
        if let Ok(board) = self.read(self.front(end), has_own_size)
            && self.is_followed_by_board(end)?
        {
            return Ok((end, Ok(board)));
        }
        let block = self.end_by(|block| extent::rows_of(block, MAX_BLOCK))?;
        let is_before_goal =
            |(caption, meaning): &(Caption, Meaning)| *meaning == Meaning::Goal && caption.row == self.taken + block;
        let may_repeat = is_labelled || self.goals > 0 || self.captions.iter().any(is_before_goal);
        Ok(self.refused(block, previous, is_goal, may_repeat, has_own_size))
    }

    /// The extent and the refusal of a board with a mistake in it, or of one that repeats tiles as its goal does.
    fn refused(
        &self,
        block: usize,
        previous: Option<Previous>,
        is_goal: bool,
        may_repeat: bool,
        has_own_size: bool,
    ) -> (usize, Result<Board, Error>) {
        let rows = self.scanner.rows.as_slices().0;
        let next_size = (1..block).find(|&at| self.size.is_some() && extent::is_size(&rows[at..]));
        let block = &rows[..next_size.unwrap_or(block)];
        let end = match previous {
            _ if is_goal => extent::of_goal(block),
            Some(previous) => extent::rows_of(block, previous.lines),
            None => self
                .options
                .size
                .map_or_else(|| extent::by_counting(block, may_repeat), |shape| extent::of_shape(block, shape)),
        };
        let board = self.read(&rows[..end], has_own_size);
        if board.is_ok() || is_goal || may_repeat || previous.is_some() {
            return (end, board);
        }
        // The cause may lie in more rows: boards side by side, or a title among the rows of one.
        let is_side_by_side = |error: &Error| error.cause == Cause::SideBySide;
        let wider = match extent::before_repeat(rows) {
            past_title if past_title > block.len() && rows[block.len()].after == Break::Title => past_title,
            _ if misplaced(&extent::cells(&rows[..end])) == 0 => end,
            _ if self.read(block, has_own_size).is_err_and(|error| is_side_by_side(&error)) => block.len(),
            _ => end,
        };
        if wider == end { (end, board) } else { (wider, self.read(&rows[..wider], has_own_size)) }
    }

    /// Whether a block ends after so many rows, or goes on with another board. If not, those rows are more likely the
    /// top of a board with a mistake further down, as `1 2 3 4` is.
    fn is_followed_by_board(&mut self, end: usize) -> Result<bool, Error> {
        let after = |block: &[TextRow]| end + extent::before_repeat(&block[end.min(block.len())..]);
        let next_end = self.end_by(|block| after(block).min(block.len()))?;
        let next = &self.scanner.rows.as_slices().0[end..];
        let has_size = self.dialect.sizes != SizeLines::None && size::heading(next).is_some();
        Ok(next_end <= end
            || (has_size && (self.dialect.sizes == SizeLines::All || size::stands_out(next)))
            || self.read(&next[..next_end - end], false).is_ok())
    }

    /// A board that has a line to itself, apart from one figure. After a name, that may be left out.
    fn beside_figure(&self, end: usize, figure: Figure, has_own_size: bool) -> (Result<Board, Error>, Option<String>) {
        let line = self.front(end);
        if let Some(Ok(board)) =
            line[0].caption.as_ref().filter(|it| it.line == line[0].line).map(|_| self.read(line, has_own_size))
        {
            return (Ok(board), None);
        }
        let mut rows = line.to_vec();
        let at = if figure == Figure::Before { 0 } else { end - 1 };
        let row = &line[at];
        let word = if figure == Figure::Before { words(&row.text).next() } else { words(&row.text).last() };
        let word = word.expect("a row has a word");
        let rest = match figure {
            Figure::Before => {
                row.text[word.end()..].strip_prefix([',', ';', '|', '\t']).unwrap_or(&row.text[word.end()..])
            }
            Figure::After => row.text[..word.at].strip_suffix([',', ';', '|', '\t']).unwrap_or(&row.text[..word.at]),
        };
        rows[at].marks = words(rest).map(|word| word.mark).collect();
        rows[at].text = rest.to_owned();
        rows.retain(|row| !row.marks.is_empty());
        let is_figure = matches!(row.frame, Enclosure::Bare | Enclosure::Drawn)
            && !word.mark.is_blank()
            && (figure == Figure::Before || word.mark.is_number() || word.text.parse::<f64>().is_ok());
        // `7 1230` is two figures.
        let is_long = rows.iter().map(|row| row.marks.len()).sum::<usize>() >= FEWEST_CELLS
            || extent::cells(&rows).len() > 2 * FEWEST_CELLS;
        if is_figure && is_long {
            (self.read(&rows, has_own_size), Some(word.text.to_owned()))
        } else {
            (self.read(line, has_own_size).and(Err(Cause::WhichFigure.at(row.line))), None)
        }
    }

    fn item(&mut self, end: usize, board: Result<Board, Error>, figure: Option<String>, is_goal: bool) -> Item {
        let rows = &self.scanner.rows.as_slices().0[..end];
        let first = &rows[0];
        let caption = first.caption.as_deref().map_or("", |caption| &caption.text);
        let lower = caption.to_lowercase();
        let is_plural = lower.contains("positions") || lower.contains("locations");
        self.lists_cells = is_plural && (lower.contains("each") || (is_goal && self.lists_cells));
        let inverse =
            |list: Board| Board::new(Some(list.shape()), &list.cells_by_tile()).expect("each cell comes once");
        let board = board.map(|board| if self.lists_cells { inverse(board) } else { board });
        let text = match &board {
            Ok(board) if self.lists_cells || !is_goal => board.to_string(),
            _ => rows
                .iter()
                .flat_map(|row| [if row.after == Break::Slash { "/" } else { "\n" }, &row.text])
                .skip(1)
                .collect(),
        };
        // Neither `Start` nor the header of a table with one column names a board, unlike `Board 1`.
        let role = Role::of(caption);
        let is_header = role == Some(Role::Board) && caption.trim().chars().all(char::is_alphabetic);
        let is_label = role.is_some_and(|role| role == Role::Start || role.is_goal());
        let is_on_line = first.caption.as_ref().is_some_and(|caption| caption.line == first.line);
        let caption = Some(caption.trim_matches([' ', ':', '=', ',', ';', '\t', '"']))
            .filter(|caption| !caption.is_empty() && !is_header && !is_label && (figure.is_none() || is_on_line));
        let name = caption.into_iter().chain(figure.as_deref()).join(" ");
        let size = self.options.size.or(first.size);
        Item { line: first.line, name, text, size, board, is_goal, has_each_tile_once: false }
    }

    fn add(&mut self, item: Item) -> Result<(), Error> {
        *if item.is_goal { &mut self.goals } else { &mut self.starts } += 1;
        if let Ok(board) = &item.board {
            self.last_cells = board.shape().cells();
        }
        self.ready.push_back(Event::Board(item));
        self.check_titles()
    }

    /// Refuses a title that holds a board like those that were read. Any other is a figure, such as the year 2031.
    fn check_titles(&self) -> Result<(), Error> {
        match self.titled {
            Some((line, cells)) if cells == self.last_cells || cells > FEWEST_CELLS => {
                Err(Cause::BoardInTitle.at(line))
            }
            _ => Ok(()),
        }
    }

    fn finish(&mut self) -> Result<(), Error> {
        self.is_finished = true;
        self.take_captions();
        self.check_titles()?;
        let found = if self.starts == 0 { self.goals } else { self.starts };
        match self.count {
            _ if self.options.pairs && self.starts > self.goals => {
                Err(Cause::Unpaired("file ends with a start").into())
            }
            Some((stated, line)) if stated > 0 && 2 * stated == found => Err(Cause::CountOfPairs { stated }.at(line)),
            Some((stated, line)) if stated != found => Err(Cause::Count { stated, found }.at(line)),
            _ => Ok(()),
        }
    }
}

fn doubtful(caption: &Caption) -> Error {
    Cause::DoubtfulGoal(quote(caption.text.trim())).at(caption.line)
}

impl<R: BufRead> Iterator for Boards<R> {
    type Item = Result<Event, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_empty() && !self.is_finished {
            if let Err(error) = self.step() {
                self.is_finished = true;
                self.ready.clear();
                return Some(Err(error));
            }
        }
        self.ready.pop_front().map(Ok)
    }
}
