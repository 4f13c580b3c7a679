//! A bound for any size: each tile must reach the columns and the rows that its group spans.

use std::sync::Arc;

use super::super::heuristic::{Grid, Heuristic, Shift, alternating_slides};
use crate::puzzle::{Direction, Metric, Position};

/// The group of a cell, and its first and last coordinate along each axis.
#[derive(Clone, Copy)]
struct Span {
    group: u16,
    ends: [[u8; 2]; 2],
}

#[derive(Clone)]
pub struct Spans {
    metric: Metric,
    spans: Arc<[Span]>,
    /// The sums of the tiles' distances from their spans, along each axis.
    distances: [u32; 2],
    /// The tiles that are outside their groups, and those of them that are within their spans.
    astray: u32,
    within: u32,
    sides: [u8; 2],
    /// The parity of every solution's length from the root, if that is fixed.
    parity: Option<u32>,
}

impl Spans {
    pub fn new(position: &Position, metric: Metric, grid: &Grid) -> Self {
        let groups = position.groups().expect("the position has groups");
        let shape = position.shape();
        let mut ends = vec![[[u8::MAX, 0]; 2]; groups.count()];
        for cell in 0..shape.cells() {
            for (ends, along) in ends[groups.of(cell)].iter_mut().zip(<[usize; 2]>::from(shape.xy(cell))) {
                *ends = [ends[0].min(along as u8), ends[1].max(along as u8)];
            }
        }
        let span = |cell| Span { group: groups.of(cell) as u16, ends: ends[groups.of(cell)] };
        let spans = (0..shape.cells()).map(span).collect();
        let sides = grid.sides();
        let parity = position.parity(metric);
        let mut this = Self { metric, spans, distances: [0; 2], astray: 0, within: 0, sides, parity };
        grid.tiles().for_each(|(at, home)| this.count(grid, at, home, 1));
        this
    }

    /// Adds a tile to the sums, or takes it off.
    #[inline(always)]
    fn count(&mut self, grid: &Grid, at: [u8; 2], home: [u8; 2], sign: i32) {
        let Span { group, ends } = self.spans[grid.cell(home)];
        let gaps = [0, 1].map(|axis| ends[axis][0].saturating_sub(at[axis]) + at[axis].saturating_sub(ends[axis][1]));
        let is_astray = self.spans[grid.cell(at)].group != group;
        let add = |sum: &mut u32, term: u8| *sum = sum.wrapping_add_signed(sign * i32::from(term));
        self.distances.iter_mut().zip(gaps).for_each(|(sum, gap)| add(sum, gap));
        add(&mut self.astray, is_astray.into());
        add(&mut self.within, (is_astray && gaps == [0, 0]).into());
    }
}

impl Heuristic for Spans {
    fn metric(&self) -> Metric {
        self.metric
    }

    #[inline(always)]
    fn update(&mut self, grid: &Grid, shift: &Shift) {
        let [from, to] = shift.ends(grid);
        self.count(grid, from, shift.home, -1);
        self.count(grid, to, shift.home, 1);
    }

    #[inline(always)]
    fn remaining(&self, last: Option<Direction>) -> u32 {
        if self.metric == Metric::SingleTile {
            return self.distances[0] + self.distances[1] + self.within;
        }
        let runs = self.astray.div_ceil(u32::from(self.sides[0].max(self.sides[1])).max(2) - 1);
        // A slide moves each tile of a line by one cell at most.
        let needed = [0, 1].map(|axis| self.distances[axis].div_ceil(u32::from(self.sides[axis] - 1).max(1)));
        alternating_slides(needed, last).max(runs.saturating_sub(last.is_some().into()))
    }

    fn at_root(&self, bound: u32) -> u32 {
        bound + self.parity.map_or(0, |parity| (bound + parity) % 2)
    }

    /// With every tile in its group, the cell that is left for the blank is in its own.
    fn is_solved(&self) -> bool {
        self.astray == 0
    }
}
