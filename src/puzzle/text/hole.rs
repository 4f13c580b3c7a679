//! Finds a blank that is written as nothing: an empty field, or a gap in aligned columns.
//!
//! A blank that was merely forgotten could have been anywhere, so a hole must be seen to be there.

use std::ops::Range;

use itertools::Itertools;

use super::{scan::TextRow, word::words};

/// Where a row's cells lie across the page, and its width. Fields count as if each were one character wide.
fn columns(TextRow { text, .. }: &TextRow, delimiter: Option<char>) -> (Vec<Range<usize>>, usize) {
    let Some(delimiter) = delimiter else {
        return (words(text).map(|word| word.at..word.end()).collect(), text.len());
    };
    let mut at = 0;
    let mut column = 0;
    let mut advance = |to: usize| {
        (column, at) = (column + 2 * text[at..to].matches(delimiter).count(), to);
        column..column + 1
    };
    (words(text).map(|word| advance(word.at)).collect(), advance(text.len()).end)
}

/// The column of `full` under which `short`, a row with one cell fewer, has nothing.
pub(super) fn in_row(short: &TextRow, full: &TextRow) -> Option<usize> {
    let [(short, short_width), (full, full_width)] = [short, full].map(|row| columns(row, full.delimiter));
    let overlap = |(a, b): &(&Range<usize>, &Range<usize>)| a.start < b.end && b.start < a.end;
    let hole = short.iter().zip(&full).take_while(overlap).count();
    let (before, after) = short.split_at(hole);
    let column = &full[hole];
    let aligned = after.iter().zip(&full[hole + 1..]).all(|pair| overlap(&pair));
    let clear_before = before.last().is_none_or(|cell| cell.end < column.start);
    let clear_after = after.first().map_or(short_width >= full_width, |cell| column.end < cell.start);
    (aligned && clear_before && clear_after).then_some(hole)
}

/// The place of the one empty field of a list that has no other row to be held against.
pub(super) fn in_list(list: &TextRow) -> Option<usize> {
    let (cells, width) = columns(list, Some(list.delimiter?));
    let inner = cells.array_windows().positions(|[a, b]| b.start > a.start + 2).at_most_one().ok()?;
    let (leading, trailing) = (cells.first()?.start, width - cells.last()?.end);
    inner.map(|before| before + 1).or((leading != trailing).then_some(if leading > trailing { 0 } else { cells.len() }))
}
