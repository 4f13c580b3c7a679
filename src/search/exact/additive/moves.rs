//! What the additive expander works out in advance about one view.

use std::array;

use deranged::RangedU8;

use crate::{
    puzzle::Shape,
    tables::{
        Subset, View,
        additive::{PlacementDelta, order},
        geometry::{MAX_CELLS, cells},
    },
};

/// A cell, or the tile whose home it is. The compiler knows its range, so it indexes with no check.
pub type Cell = RangedU8<0, { MAX_CELLS as u8 - 1 }>;

pub fn cell(number: usize) -> Cell {
    Cell::new(number as u8).expect("shapes with tables are small")
}

#[inline(always)]
pub fn at(cell: Cell) -> usize {
    cell.get().into()
}

/// A move of the blank, as the view sees it.
#[derive(Clone, Copy)]
pub struct Edge {
    pub step: PlacementDelta,
    /// The real cells of the tiles that the moved one passes in the view's reading order, padded
    /// with the blank's, which counts for nothing.
    pub passed: [Cell; 4],
    /// 1 if the tile moves forwards in that order, -1 if backwards.
    pub sign: i8,
    /// The cell that the blank moves to: really, and in the view.
    pub cell: Cell,
    pub blank: Cell,
}

pub struct ViewMoves {
    /// By the blank's real cell and direction.
    pub edges: [[Edge; 4]; MAX_CELLS],
    /// By tile: its pattern within the view, and that pattern's table within the set.
    pub patterns: [(u8, u8); MAX_CELLS],
    /// The change in rank when one tile passes another, which is 0 across patterns.
    pub passing: [[i32; MAX_CELLS]; MAX_CELLS],
    pub transposed: bool,
}

impl ViewMoves {
    pub fn new(shape: Shape, view: &View) -> Self {
        let none = Edge {
            step: PlacementDelta::default(),
            passed: [Cell::MIN; _],
            sign: 0,
            cell: Cell::MIN,
            blank: Cell::MIN,
        };
        let edges = [[none; _]; _];
        let transposed = view.is_transposed();
        let mut moves = Self { edges, patterns: [(0, 0); _], passing: [[0; _]; _], transposed };
        for (pattern, &Subset { homes, table }) in (0..).zip(&view.subsets) {
            for (number, home) in (0..).zip(cells(homes)) {
                moves.patterns[view.real(home)] = (pattern, table as u8);
                for (other_number, other) in (0..).zip(cells(homes)) {
                    moves.passing[view.real(home)][view.real(other)] = order::passing(number, other_number);
                }
            }
        }
        for blank in 0..shape.cells() {
            for (direction, next) in shape.neighbours(blank) {
                let (from, to) = (view.image(next), view.image(blank));
                let mut between = (from.min(to) + 1..from.max(to)).map(|seen| view.real(seen));
                moves.edges[blank][direction as usize] = Edge {
                    step: PlacementDelta::new(from, to),
                    passed: array::from_fn(|_| cell(between.next().unwrap_or(blank))),
                    sign: if from < to { 1 } else { -1 },
                    cell: cell(next),
                    blank: cell(from),
                };
            }
        }
        moves
    }
}
