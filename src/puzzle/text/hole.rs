//! Finds a blank that is written as nothing: an empty field, or a gap in aligned columns.
//!
//! A blank that was merely forgotten could have been anywhere, so a hole must be seen to be there.

use std::ops::Range;

use itertools::Itertools;

use super::sheet::{Row, Sheet};

/// Where a row's cells lie across the page. Fields count as if each were one character wide.
struct Columns {
    cells: Vec<Range<usize>>,
    width: usize,
}

impl Columns {
    fn of(sheet: &Sheet, row: &Row, delimiter: Option<u8>) -> Self {
        let (span, cells) = (row.span(), sheet.cells_of(std::slice::from_ref(row)).iter());
        let Some(delimiter) = delimiter else {
            let cells = cells.map(|cell| cell.start() - span.start..cell.end() - span.start);
            return Self { cells: cells.collect(), width: span.len() };
        };
        let (mut at, mut column) = (span.start, 0);
        let mut advance = |to: usize| {
            column += 2 * sheet.text.as_bytes()[at..to].iter().filter(|&&byte| byte == delimiter).count();
            at = to;
            column..column + 1
        };
        Self { cells: cells.map(|cell| advance(cell.start())).collect(), width: advance(span.end).end }
    }
}

/// The column of `full` under which `short`, a row with one cell fewer, has nothing.
pub(super) fn in_row(sheet: &Sheet, short: &Row, full: &Row) -> Option<usize> {
    let (short, full) = (Columns::of(sheet, short, full.delimiter), Columns::of(sheet, full, full.delimiter));
    let overlap = |(a, b): &(&Range<usize>, &Range<usize>)| a.start < b.end && b.start < a.end;
    let hole = short.cells.iter().zip(&full.cells).take_while(overlap).count();
    let ((before, after), column) = (short.cells.split_at(hole), &full.cells[hole]);
    let aligned = after.iter().zip(&full.cells[hole + 1..]).all(|pair| overlap(&pair));
    let clear_before = before.last().is_none_or(|cell| cell.end < column.start);
    let clear_after = after.first().map_or(short.width >= full.width, |cell| column.end < cell.start);
    (aligned && clear_before && clear_after).then_some(hole)
}

/// The place of the one empty field of a list that has no other row to be held against.
pub(super) fn in_list(sheet: &Sheet, list: &Row) -> Option<usize> {
    let Columns { cells, width } = Columns::of(sheet, list, Some(list.delimiter?));
    let inner = cells.array_windows().positions(|[a, b]| b.start > a.start + 2).at_most_one().ok()?;
    let (leading, trailing) = (cells.first()?.start, width - cells.last()?.end);
    inner.map(|before| before + 1).or((leading != trailing).then_some(if leading > trailing { 0 } else { cells.len() }))
}
