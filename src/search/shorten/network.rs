//! The learned estimate of the moves that a board still needs.
//!
//! It is the sum of three things:
//!
//! - a cost for each tile, by its offset from home: a refined Manhattan distance;
//! - a cost for each of the [`pairs`] of tiles that may be in each other's way;
//! - one hidden layer of rectified units, which sees the board as a whole: which parts are done,
//!   and where the blank still has to go. What a unit is worth depends on where the blank is.
//!
//! A tile adds to each unit the product of two factors, one for its column and its home's column
//! and one for the rows. That can express "the tile's way home crosses this area", and on 10x10
//! needs 100 rows of weights where a row for each tile and cell would need 10,000. A move changes
//! one factor of one tile, so a state carries its units' sums along, as in a chess engine's NNUE.
//!
//! The sums wrap rather than saturate. So they do not depend on the path, and on a board unlike any
//! in training the worst outcome is a poor estimate.

use std::array;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use itertools::iproduct;

use super::{
    pairs::{self, BLANK_CODE, DUAL_WAYS, WALL_CODE, WAYS},
    score::{Block, MOVE, Root, Score, Step, key},
    simd::{Factors, Kernels, Row, UNITS, product},
    weights::{self, OUTPUT_BITS, SUM_BITS, Weights},
};
use crate::puzzle::{Position, Shape, Space};

const SUM_BLOCKS: usize = size_of::<Row>() / size_of::<Block>();

/// Five bits each for the column and the row of a tile's home, and six for its code.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Tile(u16);

impl Tile {
    const BLANK: Self = Self::new([0, 0], BLANK_CODE as u8);
    const WALL: Self = Self::new([0, 0], WALL_CODE as u8);

    const fn new([x, y]: [usize; 2], code: u8) -> Self {
        Self((x | y << 5 | (code as usize) << 10) as u16)
    }

    const fn home(self) -> [usize; 2] {
        [self.number() % 32, self.number() / 32]
    }

    const fn number(self) -> usize {
        self.0 as usize % 1024
    }

    const fn code(self) -> usize {
        self.0 as usize >> 10
    }
}

struct Cell {
    xy: [u8; 2],
    /// Beyond the edges lies one cell more than the board has.
    around: [u16; WAYS],
}

/// All that depends on the blank's cell.
struct Blank {
    biases: Row,
    outputs: Row,
}

/// The weights, with what depends on one space.
pub struct Network<'a> {
    weights: &'a Weights,
    shape: Shape,
    kernels: Kernels,
    cells: Vec<Cell>,
    blanks: Vec<Blank>,
}

impl<'a> Network<'a> {
    pub fn new(weights: &'a Weights, Space { shape, home }: Space) -> Self {
        let xy = |cell| <[usize; 2]>::from(shape.xy(cell));
        let cell = |cell| Cell {
            xy: xy(cell).map(|at| at as u8),
            around: pairs::around(shape, cell).map(|beside| beside.unwrap_or(shape.cells()) as u16),
        };
        let cells = (0..shape.cells()).map(cell).collect();
        let blanks = (0..shape.cells()).map(|cell| Blank::new(weights, xy(cell), xy(home))).collect();
        Self { weights, shape, kernels: Kernels::detect(), cells, blanks }
    }

    /// A position of this space as the start of a search for its goal, and its score.
    pub fn root(&self, position: &Position) -> (Root, i32) {
        let (blank, wall) = (position.blank(), self.cells.len());
        let blocks = SUM_BLOCKS + ((wall + 1) * (size_of::<Tile>() + 1)).div_ceil(size_of::<Block>());
        let (mut state, mut sum, mut hash) = (vec![Block::default(); blocks], 0, 0_u64);
        let (sums, tiles, codes) = self.parts_mut(&mut state);
        (tiles[blank], codes[position.space().home]) = (Tile::BLANK, BLANK_CODE as u8);
        (tiles[wall], codes[wall]) = (Tile::WALL, WALL_CODE as u8);
        for (cell, &home) in position.tiles().iter().enumerate().filter(|&(cell, _)| cell != blank) {
            let (at, home_at) = (self.xy(cell), self.xy(home.into()));
            let offset = self.weights.offset(at, home_at);
            (tiles[cell], codes[usize::from(home)]) = (Tile::new(home_at, offset.code), offset.code);
            sum += i32::from(offset.cost);
            let number = tiles[cell].number();
            hash = hash.wrapping_add(key(number, cell)).wrapping_sub(key(number, home.into()));
            // The tile goes from its home along one axis, and then along the other.
            let (corner, factor) = ([at[0], home_at[1]], |axis, at| self.weights.factor(false, axis, at, home_at));
            for (axis, from, to) in [(0, home_at, corner), (1, corner, at)] {
                let (old, new, across) = (factor(axis, from), factor(axis, to), factor(1 - axis, to));
                self.kernels.shift(sums, Factors { old, new, across });
            }
        }
        for (cell, way) in iproduct!(0..wall, (1..WAYS).step_by(2)) {
            let beside = usize::from(self.cells[cell].around[way]);
            sum += self.weights.pairs.cost(way, tiles[cell].code(), tiles[beside].code());
            if way < DUAL_WAYS {
                sum += self.weights.pairs.cost(WAYS + way, codes[cell].into(), codes[beside].into());
            }
        }
        let outlook = self.output(sums, Factors { old: sums, new: sums, across: sums }, blank);
        (Root { state, blank, sum, hash }, sum + outlook)
    }

    /// The parts of a state: what the tiles add to each unit beyond what they add in the goal, the
    /// tile in each cell, and the code of the tile of each home.
    #[inline(always)]
    fn parts<'s>(&self, state: &'s [Block]) -> (&'s Row, &'s [Tile], &'s [u8]) {
        let (sums, rest) = state.split_at(SUM_BLOCKS);
        let (tiles, codes) = cast_slice(rest).split_at(self.cells.len() + 1);
        (&cast_slice(sums)[0], tiles, cast_slice(codes))
    }

    #[inline(always)]
    fn parts_mut<'s>(&self, state: &'s mut [Block]) -> (&'s mut Row, &'s mut [Tile], &'s mut [u8]) {
        let (sums, rest) = state.split_at_mut(SUM_BLOCKS);
        let (tiles, codes) = cast_slice_mut(rest).split_at_mut(self.cells.len() + 1);
        (&mut cast_slice_mut(sums)[0], tiles, cast_slice_mut(codes))
    }

    #[inline(always)]
    fn xy(&self, cell: usize) -> [usize; 2] {
        let [x, y] = self.cells[cell].xy;
        [x.into(), y.into()]
    }

    #[inline(always)]
    fn factors(&self, home: [usize; 2], step: Step) -> Factors<'_> {
        let axis = usize::from(step.direction.is_vertical());
        let factor = |axis, cell| self.weights.factor(false, axis, self.xy(cell), home);
        Factors { old: factor(axis, step.to), new: factor(axis, step.from), across: factor(1 - axis, step.to) }
    }

    #[inline(always)]
    fn output(&self, sums: &Row, moved: Factors, blank: usize) -> i32 {
        let Blank { biases, outputs } = &self.blanks[blank];
        self.kernels.output(sums, moved, biases, outputs) >> (SUM_BITS + OUTPUT_BITS - MOVE.ilog2())
    }
}

impl Blank {
    fn new(weights: &Weights, at: [usize; 2], home: [usize; 2]) -> Self {
        let [x, y] = [0, 1].map(|axis| &weights.factor(true, axis, at, home).0);
        let mut biases = Row(array::from_fn(|unit| product(x[unit], y[unit])));
        let mut outputs = Row([0; UNITS]);
        for (axis, at) in at.into_iter().enumerate() {
            let add = |sums: &mut Row, start| {
                let terms = &weights.row(start, axis).0;
                sums.0.iter_mut().zip(terms).for_each(|(sum, &term)| *sum = sum.wrapping_add(term));
            };
            add(&mut biases, weights::BIASES.start);
            add(&mut outputs, weights::OUTPUTS.start);
            add(&mut outputs, weights::gate(at));
        }
        Self { biases, outputs }
    }
}

impl Score for Network<'_> {
    #[inline(always)]
    fn shape(&self) -> Shape {
        self.shape
    }

    #[inline(always)]
    fn tile(&self, state: &[Block], cell: usize) -> usize {
        self.parts(state).1[cell].number()
    }

    #[inline(always)]
    fn change(&self, state: &[Block], step: Step) -> i32 {
        let ((_, tiles, codes), weights) = (self.parts(state), self.weights);
        let home = tiles[step.to].home();
        let (old, new) = (weights.offset(self.xy(step.to), home), weights.offset(self.xy(step.from), home));
        let (moved, homes) =
            ([old.code.into(), new.code.into()], &self.cells[self.shape.cell(home[0], home[1])].around);
        i32::from(new.cost) - i32::from(old.cost)
            + weights.pairs.change(step, moved, |cell, way| tiles[usize::from(self.cells[cell].around[way])].code())
            + weights.pairs.dual_change(moved, |way| codes[usize::from(homes[way])].into())
    }

    #[inline(always)]
    fn outlook(&self, state: &[Block], step: Step) -> i32 {
        let (sums, tiles, _) = self.parts(state);
        self.output(sums, self.factors(tiles[step.to].home(), step), step.to)
    }

    #[inline(always)]
    fn slide(&self, state: &mut [Block], step: Step) {
        let (sums, tiles, codes) = self.parts_mut(state);
        let home = tiles[step.to].home();
        let code = self.weights.offset(self.xy(step.from), home).code;
        self.kernels.shift(sums, self.factors(home, step));
        (tiles[step.from], tiles[step.to]) = (Tile::new(home, code), Tile::BLANK);
        codes[self.shape.cell(home[0], home[1])] = code;
    }
}
