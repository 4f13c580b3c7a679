//! The views that a search with merged tables uses, and what they make of the position to solve.

use std::{array, cmp::Reverse};

use itertools::Itertools;

use crate::{
    puzzle::Position,
    tables::{
        View,
        geometry::MAX_CELLS,
        merged::{MergedSet, RowEntries},
        sequence::Sequence,
    },
};

/// The axes, as indices.
pub const VERTICAL: usize = 0;
pub const HORIZONTAL: usize = 1;

/// A view of one table. A move *across* its rows changes its sequence, and a move along them does not.
pub struct ChosenView {
    pub table: usize,
    /// By real cell: the cell in the view, and that cell's row.
    pub images: [[u8; 2]; MAX_CELLS],
    /// Whether its rows run against the real lines.
    pub is_mirrored: bool,
    pub sequence: Sequence,
    /// The entries of the blank's row, in the order of the real line.
    pub row: RowEntries,
    pub distance: u8,
}

impl ChosenView {
    fn new(position: &Position, set: &MergedSet, view: &View) -> Self {
        let shape = position.shape();
        let table = &set.tables[view.partition];
        let image = |cell: usize| view.image(cell.min(shape.cells() - 1));
        let images = array::from_fn(|cell| [image(cell), image(cell) / shape.width()].map(|number| number as u8));
        let is_mirrored = shape.xy(view.image(0)).0 > 0;
        let sequence = table.merging.sequence(view.tiles(position).into_iter().map(usize::from));
        let row = table.row(sequence, images[position.blank()][1]);
        let row = if is_mirrored { row.reversed(shape.width()) } else { row };
        let distance = table.distance(sequence, view.image(position.blank()));
        Self { table: view.partition, images, is_mirrored, sequence, row, distance }
    }
}

/// For each axis, up to so many of the views whose rows it crosses. Those that know most about the position stay the
/// better ones far down its tree, so they come first.
pub fn choose(position: &Position, set: &MergedSet, most: usize) -> [Vec<ChosenView>; 2] {
    [VERTICAL, HORIZONTAL].map(|axis| {
        let views = set.views.iter().filter(|view| view.is_transposed() == (axis == HORIZONTAL));
        let views = views.map(|view| ChosenView::new(position, set, view));
        views.sorted_by_key(|view| Reverse(view.distance)).take(most).collect()
    })
}
