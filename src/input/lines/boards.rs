//! The boards of a text, with what their counts, sizes and labels say of them.

use std::{collections::VecDeque, io::BufRead};

use itertools::Itertools;

use super::{
    LinesDialect, SizeLines,
    cutter::{Cutter, Previous},
    extent,
    rows::ScannedRows,
};
use crate::{
    input::{
        caption::Meaning,
        error::{Cause, Error},
        names::Role,
        options::Options,
    },
    puzzle::{
        Board, Layout, Shape,
        text::{
            grid::misplaced,
            line::FEWEST_CELLS,
            quote,
            scan::{Break, Caption, Enclosure, lines},
            size::{self, Stated},
        },
    },
};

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

pub struct Boards<R> {
    rows: ScannedRows<R>,
    dialect: LinesDialect,
    options: Options,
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
    /// Of the last board that was read.
    last_cells: usize,
    ready: VecDeque<Event>,
    is_finished: bool,
}

impl<R: BufRead> Boards<R> {
    pub fn new(source: R, dialect: LinesDialect, options: &Options) -> Self {
        Self {
            rows: ScannedRows::new(source, dialect, options),
            dialect,
            options: options.clone(),
            previous: None,
            size: None,
            count: None,
            starts: 0,
            goals: 0,
            has_labelled_start: false,
            lists_cells: false,
            last_cells: 0,
            ready: VecDeque::new(),
            is_finished: false,
        }
    }

    /// A short cut for the next of many lines that each hold a board as programs write it.
    fn plain_line(&mut self) -> Result<Option<Item>, Error> {
        let is_in_list = self.previous.is_some_and(|previous| previous.lines == 1 && previous.is_valid);
        let has_nothing_else = self.size.is_none() && self.dialect.figure.is_none();
        if !(is_in_list && has_nothing_else) || self.options.pairs || self.lists_cells {
            return Ok(None);
        }
        let Some((line, board)) = self.rows.plain_line(self.last_cells)? else { return Ok(None) };
        let size = self.options.size;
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
        self.rows.fill(1)?;
        if !is_in_list || self.rows.all().first().is_some_and(|row| row.marks.len() < FEWEST_CELLS) {
            self.rows.fill(3)?;
        }
        if self.rows.all().is_empty() {
            return self.finish();
        }
        let mut label = self.take_captions();
        if self.dialect.has_count && self.rows.taken == 0 {
            let row = &self.rows.all()[0];
            self.count = row.marks[0].tile().map(|count| (count as usize, row.line));
            self.rows.take(1);
            label = self.take_captions().or(label);
        }
        let has_own_size = self.take_size()?;
        label = self.take_captions().or(label);
        let is_goal = self.is_goal(label)?;
        // Two lists on a line, as two columns of a table have, may be a start and its goal.
        let row = &self.rows.all()[0];
        let is_beside = !row.begins_line && row.enclosure == Enclosure::List;
        if is_beside && row.caption.is_none() && !self.options.pairs {
            return Err(Cause::SideBySide.at(row.line));
        }
        let (end, item) = self.board(is_goal, label.is_some(), has_own_size)?;
        self.rows.take(end);
        self.add(item)
    }

    /// Passes on the captions before the next row. Returns what they label it as.
    fn take_captions(&mut self) -> Option<Meaning> {
        let mut label = None;
        while let Some((caption, meaning)) = self.rows.next_caption() {
            let doubt = || Event::Doubt { error: doubtful(&caption), needs_second_board: true };
            match meaning {
                Meaning::Layout(layout) => self.ready.push_back(Event::Layout(caption.line, layout)),
                Meaning::UnreadGoal => {
                    let error = Cause::UNREAD_GOAL.at(caption.line);
                    self.ready.push_back(Event::Doubt { error, needs_second_board: false });
                }
                // It may stand below its board.
                Meaning::Goal if self.rows.all().is_empty() => self.ready.push_back(doubt()),
                _ if self.rows.all().is_empty() => {}
                Meaning::End if !self.has_labelled_start => {}
                // Under --goal it is not solved, whichever it is.
                Meaning::End if self.options.goal.is_some() => label = Some(Meaning::Goal),
                Meaning::Solved if self.has_labelled_start => label = Some(Meaning::Goal),
                Meaning::MayLabelGoal | Meaning::End | Meaning::Solved => self.ready.push_back(doubt()),
                Meaning::Start | Meaning::Goal => label = Some(meaning),
            }
        }
        label
    }

    /// Takes a line that gives the next board's size, if there is one.
    fn take_size(&mut self) -> Result<bool, Error> {
        if self.rows.all().first().is_some_and(|row| row.marks.len() < FEWEST_CELLS) {
            self.rows.fill(2)?;
        }
        let rows = self.rows.all();
        let is_size = match self.dialect.sizes {
            SizeLines::First if self.starts + self.goals == 0 => true,
            SizeLines::Short | SizeLines::First => size::stands_out(rows),
            SizeLines::All => true,
            SizeLines::None => false,
        };
        let Some(size) = size::heading(rows).filter(|_| is_size) else { return Ok(false) };
        self.size = Some(size);
        self.previous = None;
        self.rows.take(1);
        Ok(true)
    }

    fn is_goal(&mut self, label: Option<Meaning>) -> Result<bool, Error> {
        let is_labelled_goal = label == Some(Meaning::Goal);
        let row = self.rows.all().first().ok_or(Cause::NO_BOARD)?;
        if self.options.pairs {
            let is_goal = self.starts > self.goals;
            return match label {
                Some(_) if is_labelled_goal != is_goal => {
                    Err(Cause::Unpaired("board is labelled otherwise").at(row.line))
                }
                _ => Ok(is_goal),
            };
        }
        // After `start = ..`, a board with another label, such as `wanted = ..`, is something other than a start.
        // One with a number, such as `Step 1`, is of a series.
        let caption = row.caption.as_ref().filter(|caption| !caption.text.contains(char::is_numeric));
        if let Some(caption) = caption.filter(|_| label.is_none() && self.has_labelled_start) {
            self.ready.push_back(Event::Doubt { error: doubtful(caption), needs_second_board: true });
        }
        self.has_labelled_start |= label == Some(Meaning::Start);
        Ok(is_labelled_goal)
    }

    /// The next board, and the number of its rows.
    fn board(&mut self, is_goal: bool, is_labelled: bool, has_own_size: bool) -> Result<(usize, Item), Error> {
        let first_line = extent::rows_of(self.rows.all(), 1);
        let first_cells = extent::cells(self.rows.front(first_line));
        let is_separated = self.rows.begins_block(0) || is_labelled || self.rows.all()[0].caption.is_some();
        let previous = self.previous.filter(|_| !is_separated);
        let mut cutter = Cutter {
            rows: &mut self.rows,
            rules: self.options.rules(),
            size_lines: self.dialect.sizes,
            size: self.size,
            has_own_size,
            previous,
            is_goal,
            may_repeat: is_labelled || self.goals > 0,
        };
        let (end, board, figure) = match self.dialect.figure.filter(|_| !is_goal) {
            Some(figure) => {
                let (board, figure) = cutter.beside_figure(first_line, figure);
                (first_line, board, figure)
            }
            None => {
                let (end, board) = cutter.whole_lines(first_cells.len())?;
                (end, board, None)
            }
        };
        let lines = lines(self.rows.front(end)).count();
        self.previous = (!is_goal).then_some(Previous { lines, width: first_cells.len(), is_valid: board.is_ok() });
        let has_each_tile_once = lines == 1 && first_cells.len() >= FEWEST_CELLS && misplaced(&first_cells) == 0;
        Ok((end, Item { has_each_tile_once, ..self.item(end, board, figure, is_goal) }))
    }

    fn item(&mut self, end: usize, board: Result<Board, Error>, figure: Option<String>, is_goal: bool) -> Item {
        let rows = &self.rows.all()[..end];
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
        match self.rows.board_in_title {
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
            Some((stated, line)) if stated > 0 && stated.checked_mul(2) == Some(found) => {
                Err(Cause::CountOfPairs { stated }.at(line))
            }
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
