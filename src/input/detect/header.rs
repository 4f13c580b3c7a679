//! Finds a table's titles and its header among its first rows.

use csv::StringRecord;
use itertools::Itertools;

use crate::{
    input::{
        names::{self, Role, select},
        options::Options,
        table::{CsvRow, filled},
    },
    puzzle::{
        Shape,
        notation::{self, Notation},
        text::{
            self,
            fold::normalise,
            line::{self, FEWEST_CELLS},
            word::{Mark, words},
        },
    },
};

pub struct Header {
    pub kind: Kind,
    /// The rows of titles and the header.
    pub skipped: usize,
    /// One for each column, made up where the header has none.
    pub names: StringRecord,
    /// The cells that most rows have, up to their last that is not empty.
    pub width: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    None,
    Sure,
    /// The row counts up, as pandas' header for an array does. It may as well be a board.
    CountsUp,
}

impl Header {
    /// There must be a row.
    pub fn find(rows: &[CsvRow], delimiter: u8, options: &Options) -> Self {
        let wordy = rows.iter().take_while(|row| is_wordy(&row.cells, options)).count().min(rows.len() - 1);
        let width = usual(rows[wordy..].iter().map(|row| filled(&row.cells)));
        let is_full = |row: &StringRecord| {
            let named = row.iter().filter(|cell| !cell.is_empty()).count();
            // Spaces separate the words of any title.
            let fits = if delimiter == b' ' { row.len() == width } else { filled(row) >= width };
            fits && (row[0].is_empty() || 2 * named > width)
        };
        let names_board = |row: &StringRecord| {
            let is_told = |list: &String| !list.contains(char::is_numeric) && select(row, list).is_ok();
            let has_role = row.iter().filter_map(Role::of).any(|role| role.is_board() || role == Role::Scramble);
            // A stray delimiter makes some rows longer.
            let fits_some =
                row.len() > 1 && delimiter != b' ' && rows[wordy..].iter().any(|data| data.cells.len() == row.len());
            (is_full(row) || (fits_some && filled(row) == row.len()))
                && (has_role || options.board_columns.iter().chain(&options.scramble_column).any(is_told))
        };
        // R gives the index no cell in the header.
        let lacks_index = |row: &StringRecord| {
            width > 2
                && filled(row) == row.len()
                && rows[wordy..].iter().all(|data| data.cells.len() != row.len())
                && row.len() + 1 == width
        };
        let find = |test: &dyn Fn(&StringRecord) -> bool| rows[..wordy].iter().position(|row| test(&row.cells));
        let of_words = find(&names_board).or(find(&is_full)).or(find(&lacks_index).filter(|_| delimiter != b' '));
        let (kind, at) = match (options.header, of_words) {
            (Some(false), _) => (Kind::None, None),
            (_, Some(at)) => (Kind::Sure, Some(at)),
            (Some(true), None) => (Kind::Sure, Some(wordy)),
            (None, None) => match of_numbers(&rows[wordy..], options.size) {
                Kind::None => (Kind::None, None),
                kind => (kind, Some(wordy)),
            },
        };
        let header = at.map(|at| &rows[at].cells);
        let index = header.filter(|header| lacks_index(header)).map(|_| "");
        let mut names: StringRecord = index.into_iter().chain(header.into_iter().flatten()).collect();
        let columns = usual(rows[wordy..].iter().map(|row| row.cells.len())).max(width);
        names.extend((names.len() + 1..=columns).map(|number| format!("column{number}")));
        let titles = rows[..wordy].iter().take_while(|row| options.header.is_none() || !is_full(&row.cells)).count();
        Self { kind, skipped: at.map_or(titles, |at| at + 1), names, width }
    }
}

/// Whether a row is a title or a header of words.
fn is_wordy(row: &StringRecord, options: &Options) -> bool {
    let text = row.iter().join(" ");
    let text = normalise(&text);
    let are_names =
        text.trim_start().starts_with(char::is_alphabetic) && words(&text).all(|it| line::tiles_in(it) == 0);
    let is_board = |cell: &str| {
        words(cell).map(line::tiles_in).sum::<usize>() > 0
            && cell.len() >= FEWEST_CELLS
            && text::read_board(cell, options.size).is_ok()
    };
    (are_names || line::is_title(&text)) && !row.iter().any(is_board) && !has_scramble(row, options)
}

/// Whether a row has moves in the column that is given by its number as that of the scrambles. They look like words.
fn has_scramble(row: &StringRecord, options: &Options) -> bool {
    let column = options.scramble_column.as_ref().and_then(|column| column.trim().parse::<usize>().ok());
    let cell = column.and_then(|number| row.get(number.checked_sub(1)?));
    cell.is_some_and(|cell| notation::parse(Notation::TileDirection, cell).is_ok_and(|script| !script.is_empty()))
}

/// Whether the first row numbers the columns of tiles.
fn of_numbers(rows: &[CsvRow], size: Option<Shape>) -> Kind {
    let [first, second, ..] = rows else { return Kind::None };
    let number = |cell: &str| Some(Mark::of(cell.trim())).filter(|mark| mark.is_number())?.tile();
    let numbers = first.cells.iter().filter_map(number).collect_vec();
    let is_blank = |cell: &str| !cell.trim().is_empty() && Mark::of(cell.trim()).is_blank();
    let is_board = first.cells.as_slice().contains([':', '=', '/']) || first.cells.iter().skip(1).any(is_blank);
    if is_board || numbers.len() < FEWEST_CELLS || numbers[0] > 1 || numbers.array_windows().any(|&[a, b]| a + 1 != b) {
        return Kind::None;
    }
    let is_name = |(name, cell): (&str, &str)| {
        number(name).is_none() && !cell.is_empty() && (names::is_index(name) || cell.trim().parse::<f64>().is_ok())
    };
    let has_name = first.cells.iter().zip(&second.cells).any(is_name);
    let has_size_of_board = text::size::fits(numbers.len(), size);
    match (numbers[0], has_name, has_size_of_board) {
        (_, true, true) | (0, true, _) => Kind::Sure,
        (0, _, false) if numbers.len() == first.cells.len() => Kind::Sure,
        (_, _, true) => Kind::CountsUp,
        _ => Kind::None,
    }
}

/// The commonest of some numbers, and the greatest of those.
fn usual(numbers: impl Iterator<Item = usize>) -> usize {
    numbers.counts().into_iter().map(|(number, count)| (count, number)).max().map_or(0, |(_, number)| number)
}
