//! Finds a table's delimiter, its header and the columns of its boards, from its first rows.

use std::{cmp::Reverse, iter, ops::Range};

use csv::StringRecord;
use itertools::Itertools;

use super::{Table, filled, joined, rows, select};
use crate::puzzle::{
    Shape,
    text::{
        Cause, Options, TextError,
        error::quote,
        line,
        piece::misplaced,
        read_board,
        record::SAMPLE,
        role::Role,
        word::{Mark, words},
    },
};

/// In order of preference. Runs of spaces count as one.
const DELIMITERS: [u8; 5] = *b"\t;,| ";
/// The most columns that may stand before a run of tiles, unless as few stand after it.
const MAX_OTHER_COLUMNS: usize = 32;

impl Table {
    /// The table in which most rows of a file's head hold a board.
    pub fn find(head: &str, options: &Options) -> Result<Option<Self>, TextError> {
        let tried = DELIMITERS.into_iter().filter_map(|delimiter| {
            let rows = rows(head.as_bytes(), delimiter).take(SAMPLE).map_while(Result::ok).collect_vec();
            let mut table = Self::with_header(&rows, delimiter, options)?;
            let found = table.find_columns(&rows[table.skipped..]).transpose()?;
            let merit = (found.as_ref().ok().copied(), table.has_header && table.width > 1);
            Some((merit, found.map(|_| table)))
        });
        tried.min_by_key(|(merit, _)| Reverse(*merit)).map(|(_, table)| table).transpose()
    }

    /// A table with its titles and its header known, but not yet its columns.
    fn with_header(rows: &[StringRecord], delimiter: u8, options: &Options) -> Option<Self> {
        let is_wordy = |row: &&StringRecord| {
            let text = row.iter().join(" ");
            let are_names = text.trim_start().starts_with(char::is_alphabetic)
                && words(&text).all(|word| line::tiles_in(word) == 0);
            let is_board =
                |cell: &str| cell.len() >= 4 && !line::has_year(cell) && read_board(cell, options.size).is_ok();
            (are_names || line::is_title(&text)) && !row.iter().any(is_board)
        };
        let wordy = rows.iter().take_while(is_wordy).count().min(rows.len().checked_sub(1)?);
        let width = usual(rows[wordy..].iter().map(filled));
        let is_full = |row: &StringRecord| {
            filled(row) >= width
                && (row[0].is_empty() || 2 * row.iter().filter(|cell| !cell.is_empty()).count() > width)
        };
        let names_board = |row: &StringRecord| {
            is_full(row) && row.iter().any(|name| Role::of(name).is_some_and(|role| role <= Role::Board))
        };
        // R gives the index no cell in the header.
        let lacks_index = |row: &StringRecord| width > 2 && row.len() + 1 == width && filled(row) == row.len();
        let find = |test: &dyn Fn(&StringRecord) -> bool| rows[..wordy].iter().position(test);
        let header = find(&names_board).or(find(&is_full)).or(find(&lacks_index).filter(|_| delimiter != b' '));
        let header = match options.header {
            Some(true) => header.or(Some(wordy)),
            Some(false) => None,
            None => header.or(Some(wordy).filter(|_| numbers_columns(&rows[wordy..], options.size))),
        };
        let columns = usual(rows[wordy..].iter().map(StringRecord::len)).max(width);
        let index = header.filter(|&at| lacks_index(&rows[at])).map(|_| "");
        let mut names: StringRecord = index.into_iter().chain(header.iter().flat_map(|&at| &rows[at])).collect();
        names.extend((names.len() + 1..=columns).map(|number| format!("column{number}")));
        let titles = rows[..wordy].iter().take_while(|row| options.header.is_none() || !is_full(row)).count();
        (width > 1 || options.board_columns.is_some() || options.header == Some(true)).then(|| Self {
            delimiter,
            has_header: header.is_some(),
            options: options.clone(),
            skipped: header.map_or(titles, |at| at + 1),
            names: names.into(),
            width,
            board: Vec::new(),
            goal: None,
            sizes: Vec::new(),
        })
    }

    /// Gives the columns their roles. Returns how many of the rows then hold a board, unless it is no such table.
    fn find_columns(&mut self, rows: &[StringRecord]) -> Result<Option<usize>, TextError> {
        let roles = self.names.iter().map(Role::of).collect_vec();
        let named = |role| roles.iter().positions(|&other| other == Some(role)).collect_vec();
        let is_size = |at: usize| {
            rows.first().and_then(|row| row.get(at)).is_some_and(|cell| cell.trim().parse::<Shape>().is_ok())
        };
        self.sizes = match (named(Role::Width).first(), named(Role::Height).first()) {
            (Some(&width), Some(&height)) => vec![(Role::Width, width), (Role::Height, height)],
            _ => named(Role::Size).into_iter().filter(|&at| is_size(at)).map(|at| (Role::Size, at)).collect(),
        };
        let holds_goals = |(role, columns): &(Role, Vec<usize>)| {
            !columns.is_empty() && rows.iter().any(|row| role.holds_goal(joined(row, columns).trim(), None))
        };
        self.goal = match &self.options.goal_column {
            Some(names) => Some((Role::Goal, select(&self.names, names)?)),
            None => [Role::Goal, Role::Target, Role::End].map(|role| (role, named(role))).into_iter().find(holds_goals),
        };
        let boards = |columns: &[usize]| rows.iter().filter_map(|row| self.board(row, columns).ok()).collect_vec();
        // A name counts most, then the size of the boards. Runs that overlap differ in how many they have.
        let judge = |columns: Vec<usize>| {
            let is_label = |row: &StringRecord| {
                columns.len() > 1 && row.get(columns[0]).is_some_and(|cell| cell.contains([':', '=']))
            };
            // Where the highest tile may be the blank, the first tiles of any board in order would be a smaller one.
            let has_blank = |row: &StringRecord| {
                let mut cells = columns.iter().filter_map(|&at| row.get(at));
                self.has_header
                    || columns.len() == 1
                    || columns.len() >= self.width
                    || cells.any(|cell| words(cell).all(|word| word.mark.tile() == Some(0)))
            };
            let mut first = rows.iter().take(4).filter(|row| !is_label(row) && has_blank(row));
            let cells = first.find_map(|row| self.board(row, &columns).ok())?.shape().cells();
            let (count, role) = (boards(&columns).len(), roles[columns[0]].filter(|&role| role <= Role::Board));
            let merit = (role.map(Reverse), cells, if columns.len() > 1 { count } else { rows.len() });
            (cells >= 4 && 2 * count + usize::from(self.has_header) > rows.len()).then_some((merit, columns))
        };
        let could_be_meant =
            |columns: &Vec<usize>| !columns.is_empty() && boards(columns).iter().all(|board| board.shape().cells() > 1);
        let board = match &self.options.board_columns {
            Some(names) => select(&self.names, names)?,
            None => match &self.candidates(rows).filter_map(judge).max_set_by_key(|&(merit, _)| merit)[..] {
                [(_, columns)] => self.by_number(columns),
                [(_, a), (_, b), ..] => {
                    return Err(Cause::WhichColumn(quote(&self.names[a[0]]), quote(&self.names[b[0]])).into());
                }
                [] => [Role::Start, Role::Board].map(named).into_iter().find(could_be_meant).unwrap_or_default(),
            },
        };
        let count = (!board.is_empty()).then(|| boards(&board).len());
        (self.goal, self.board) = (self.goal.take().filter(|(_, goal)| *goal != board), board);
        Ok(count)
    }

    /// Columns such as `t0`, `t1`, `t10` and `t2` in the order of their numbers, and any others as they stand.
    fn by_number(&self, columns: &[usize]) -> Vec<usize> {
        let stem = self.names[columns[0]].trim_end_matches(char::is_numeric);
        let number = |&at: &usize| self.names[at].strip_prefix(stem)?.parse::<u32>().ok();
        let are_numbered = !stem.is_empty() && columns.iter().all(|at| number(at).is_some());
        columns.iter().copied().sorted_by_key(|at| number(at).filter(|_| are_numbered)).collect()
    }

    /// The columns that could hold the board: each alone, and the runs of a square number or of the given size.
    fn candidates(&self, rows: &[StringRecord]) -> impl Iterator<Item = Vec<usize>> {
        let cells = self.options.size.map(Shape::cells);
        let width = self.width.max(cells.unwrap_or(0).min(self.names.len()));
        let squares = (2..=width.isqrt()).map(|side| side * side).filter(move |_| cells.is_none());
        let lengths = iter::once(1).chain(squares).chain(cells).filter(move |&length| length <= width).dedup();
        let runs = lengths.flat_map(move |length| (0..=width - length).map(move |at| at..at + length));

        // A part of a board, whole or damaged, must not pass for a smaller board and some figures.
        let marks = |row: &StringRecord| row.iter().flat_map(words).map(|word| word.mark).collect_vec();
        let numbered_board = |row| Some(marks(row)).filter(|marks| misplaced(marks.get(1..).unwrap_or(&[])) == 0);
        let is_whole = 2 * rows.iter().filter(|row| misplaced(&marks(row)) == 0).count() > rows.len();
        let cells_after_number = rows.iter().filter_map(numbered_board).map(|marks| marks.len()).collect_vec();
        let is_part =
            move |cells: usize| 2 * cells_after_number.iter().filter(|&&all| all > cells + 1).count() > rows.len();
        let stem = |at: usize| self.names.get(at).map(|name| name.trim_end_matches(char::is_numeric));
        let stands_out = move |run: &Range<usize>| {
            let is_apart = stem(run.start.wrapping_sub(1)) != stem(run.start)
                && (run.end == width || stem(run.end) != stem(run.end - 1));
            let is_most = !is_whole
                && !is_part(run.len())
                && rows.len() > 1
                && width - run.len() <= MAX_OTHER_COLUMNS.min(run.len() / 2);
            (run.len() == 1 && (rows.len() > 1 || self.delimiter != b' ')) || is_apart || is_most
        };
        let is_goal = |at: usize| self.goal.as_ref().is_some_and(|(_, goal)| goal.contains(&at));
        let is_near_an_end = move |run: &Range<usize>| run.start.min(width - run.end) <= MAX_OTHER_COLUMNS;
        runs.filter(move |run| is_near_an_end(run) && stands_out(run) && !is_goal(run.start)).map(Iterator::collect)
    }
}

/// Whether the first row is a header that numbers the columns of tiles, and cannot be a board with other cells.
fn numbers_columns(rows: &[StringRecord], size: Option<Shape>) -> bool {
    let [first, second, ..] = rows else { return false };
    let number = |cell: &str| Some(Mark::of(cell.trim())).filter(|mark| mark.is_number())?.tile();
    let numbers = first.iter().filter_map(number).collect_vec();
    let is_name = |(name, cell): (&str, &str)| {
        let is_usual = ["", "id", "index", "name", "label"].iter().any(|usual| usual.eq_ignore_ascii_case(name.trim()));
        number(name).is_none() && !cell.is_empty() && (is_usual || cell.trim().parse::<f64>().is_ok())
    };
    let is_board = size.map_or(numbers.len().isqrt().pow(2), Shape::cells) == numbers.len();
    let counts_up = numbers.len() >= 4 && numbers[0] <= 1 && numbers.array_windows().all(|&[a, b]| a + 1 == b);
    let has_name = first.iter().zip(second).any(is_name);
    // A row that counts from 1 is also the goal, with its blank written as a mark.
    counts_up
        && if numbers[0] == 0 { has_name || (!is_board && numbers.len() == first.len()) } else { has_name && is_board }
}

/// The commonest of some numbers, and the greatest of those.
fn usual(numbers: impl Iterator<Item = usize>) -> usize {
    numbers.counts().into_iter().map(|(number, count)| (count, number)).max().map_or(0, |(_, number)| number)
}
