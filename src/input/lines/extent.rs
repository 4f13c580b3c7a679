//! Where a board ends, in a block of lines with nothing between them.
//!
//! No board has a tile twice, so it ends before the first line that repeats one. That settles every block of valid
//! boards. The rest is for a board with a mistake in it, whose refusal should name that mistake.

use std::mem;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::puzzle::{
    Shape,
    text::{
        grid::misplaced,
        line::FEWEST_CELLS,
        scan::{TextRow, lines},
        size,
        word::Mark,
    },
};

/// The tiles that have come so far. Hashing would be most of the cost of reading a large board, so it is only for
/// letters, and for numbers that no square of the first line's width has.
struct SeenTiles {
    by_number: Vec<bool>,
    others: FxHashSet<(u32, bool)>,
}

impl SeenTiles {
    fn for_width(width: usize) -> Self {
        Self { by_number: vec![false; width.min(Shape::MAX_SIDE).pow(2) + 1], others: FxHashSet::default() }
    }

    /// Whether a cell repeats no tile. `b` and `e` may be the blank, beside 11 and 14.
    fn insert(&mut self, mark: Mark) -> bool {
        let Some(tile) = mark.tile() else { return true };
        let is_letter = matches!(mark, Mark::Letter(_));
        match self.by_number.get_mut(tile as usize).filter(|_| !is_letter) {
            Some(seen) => !mem::replace(seen, true),
            None => self.others.insert((tile, is_letter)),
        }
    }
}

/// The cells of a line.
pub fn cells(line: &[TextRow]) -> Vec<Mark> {
    let mut cells = Vec::with_capacity(line.iter().map(|row| row.marks.len()).sum());
    line.iter().for_each(|row| cells.extend_from_slice(&row.cells()));
    cells
}

fn first_width(block: &[TextRow]) -> usize {
    lines(block).next().map_or(0, |line| line.iter().map(|row| row.cells().len()).sum())
}

/// The rows of so many lines.
pub fn rows_of(block: &[TextRow], count: usize) -> usize {
    lines(block).take(count).map(<[TextRow]>::len).sum()
}

/// The rows before the first line that repeats a tile, is a size, or is too wide or narrow to be of the same grid.
pub fn before_repeat(block: &[TextRow]) -> usize {
    let width = first_width(block);
    let mut seen = SeenTiles::for_width(width);
    let mut end = 0;
    for line in lines(block) {
        let cells = cells(line);
        let fits = cells.iter().all(|&mark| seen.insert(mark)) && width.abs_diff(cells.len()) <= 1;
        if end > 0 && (!fits || is_size(&block[end..])) {
            break;
        }
        end += line.len();
    }
    end
}

/// Whether the first row is a size that is shorter than the row below it.
pub fn is_size(rows: &[TextRow]) -> bool {
    size::heading(rows).is_some() && rows[0].cells().len() + 1 < rows[1].cells().len()
}

/// The rows of a board whose shape is known.
pub fn of_shape(block: &[TextRow], shape: Shape) -> usize {
    let width = first_width(block);
    let count = match width {
        _ if width + 1 >= shape.cells() => 1,
        1 if shape.width() > 2 => shape.cells(),
        _ => shape.height(),
    };
    rows_of(block, count)
}

/// The rows of a goal, which may have wildcards or repeats. It goes on until a line that is a whole board.
pub fn of_goal(block: &[TextRow]) -> usize {
    let is_board = |cells: Vec<Mark>| cells.len() > FEWEST_CELLS && misplaced(&cells) == 0;
    rows_of(block, 1 + lines(block).skip(1).take_while(|line| !is_board(cells(line))).count())
}

/// The rows of the first of some boards of one height, going by how often some tiles come.
///
/// One mistake cannot move the median count of three tiles. Where tiles may repeat, only the blank can be counted.
pub fn by_counting(block: &[TextRow], may_repeat: bool) -> usize {
    let counts = lines(block).flat_map(cells).filter_map(Mark::tile).filter(|&tile| tile <= 2).counts();
    let mut counts = [0, 1, 2].map(|tile| counts.get(&tile).copied().unwrap_or(0));
    if !may_repeat {
        counts.sort_unstable();
    }
    let boards = counts[usize::from(!may_repeat)].max(1);
    rows_of(block, ((lines(block).count() + boards / 2) / boards).max(1))
}
