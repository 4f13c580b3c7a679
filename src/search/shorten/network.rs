//! The learned estimate of the moves that a board still needs.
//!
//! It is the sum of three things:
//!
//! - a cost for each tile, by its offset from home: a refined Manhattan distance;
//! - a cost for each of the [`pairs`] of tiles that may be in each other's way;
//! - one hidden layer of rectified units, which sees the board as a whole: which areas are done,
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

use bytemuck::{cast_slice, cast_slice_mut};
use itertools::iproduct;

use super::{
    pairs::{self, Around, BLANK_CODE, BYTE_VALUES, Codes, DUAL_WAYS, WALL_CODE, WAYS},
    score::{Block, MAX_CELLS, MOVE, Root, Score, Step, key},
    simd::{Factors, Kernels, Row, UNITS, product},
    weights::{self, OUTPUT_BITS, SUM_BITS, Weights},
};
use crate::puzzle::{Position, Shape, Space};

const SUM_BLOCKS: usize = size_of::<Row>() / size_of::<Block>();

#[derive(Clone, Copy, Default)]
#[repr(align(16))]
struct Site {
    /// What lies beyond the edges is one more cell, the wall, which is numbered after the board's.
    around: Around,
    xy: [u8; 2],
}

/// The arrays of a state. The first three have a byte for each cell and the wall. Their types run on into the rest of
/// the state, so that any byte can index them with no check.
struct Arrays<'a> {
    /// The home of the tile in each cell, and that tile's code.
    homes: &'a [u8; BYTE_VALUES],
    codes: &'a Codes,
    /// The code of the tile of each home.
    codes_by_home: &'a Codes,
    /// What the tiles add to each unit beyond what they add in the goal.
    sums: &'a Row,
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
    cells: Box<[Site; BYTE_VALUES]>,
    /// The bytes from one array of a state to the next.
    stride: usize,
    /// The blocks of a state before its sums.
    byte_blocks: usize,
    blanks: Vec<Blank>,
}

impl<'a> Network<'a> {
    pub fn new(weights: &'a Weights, Space { shape, home }: Space) -> Self {
        let xy = |cell| <[usize; 2]>::from(shape.xy(cell));
        let mut cells = Box::new([Site::default(); BYTE_VALUES]);
        for cell in 0..shape.cells() {
            cells[cell] = Site { xy: xy(cell).map(|at| at as u8), around: pairs::around(shape, cell, shape.cells()) };
        }
        let stride = shape.cells() + 1;
        let byte_blocks = (3 * stride).div_ceil(size_of::<Block>());
        let blanks = (0..shape.cells()).map(|cell| Blank::new(weights, xy(cell), xy(home))).collect();
        Self { weights, shape, kernels: Kernels::detect(), cells, stride, byte_blocks, blanks }
    }

    /// A position of this space as the start of a search for its goal, and its score.
    pub fn root(&self, position: &Position) -> (Root, i32) {
        let blank = position.blank();
        let wall = self.shape.cells();
        let mut state = vec![Block::default(); self.byte_blocks + SUM_BLOCKS];
        let mut sum = 0;
        let mut hash = 0_u64;
        let ([homes, codes, codes_by_home], sums) = self.arrays_mut(&mut state);
        codes[blank] = BLANK_CODE as u8;
        codes_by_home[position.space().home] = BLANK_CODE as u8;
        codes[wall] = WALL_CODE as u8;
        codes_by_home[wall] = WALL_CODE as u8;
        for (cell, &home) in position.tiles().iter().enumerate().filter(|&(cell, _)| cell != blank) {
            let at = self.xy(cell);
            let home_at = self.xy(home.into());
            let offset = self.weights.offset(at, home_at);
            homes[cell] = home as u8;
            codes[cell] = offset.code;
            codes_by_home[usize::from(home)] = offset.code;
            sum += i32::from(offset.cost);
            hash = hash.wrapping_add(key(number(home_at), cell)).wrapping_sub(key(number(home_at), home.into()));
            // The tile goes from its home along one axis, and then along the other.
            let corner = [at[0], home_at[1]];
            let factor = |axis, at| self.weights.tile_factor(axis, at, home_at);
            for (axis, from, to) in [(0, home_at, corner), (1, corner, at)] {
                let moved = Factors { old: factor(axis, from), new: factor(axis, to), across: factor(1 - axis, to) };
                self.kernels.shift(sums, moved);
            }
        }
        // Every other way, so that each pair counts once.
        for (cell, way) in iproduct!(0..wall, (1..WAYS).step_by(2)) {
            let beside = usize::from(self.cells[cell].around[way]);
            sum += self.weights.pairs.cost(way, codes[cell], codes[beside]);
            if way < DUAL_WAYS {
                sum += self.weights.pairs.cost(WAYS + way, codes_by_home[cell], codes_by_home[beside]);
            }
        }
        // Any factors that are the same before and after move nothing.
        let nonlinear_term = self.output(sums, Factors { old: sums, new: sums, across: sums }, blank);
        (Root { state, blank, sum, hash }, sum + nonlinear_term)
    }

    #[inline(always)]
    fn arrays<'s>(&self, state: &'s [Block]) -> Arrays<'s> {
        let state = &state[..self.byte_blocks + SUM_BLOCKS];
        let array = |index: usize| cast_slice(state)[index * self.stride..].first_chunk().expect("the sums follow");
        Arrays {
            homes: array(0),
            codes: array(1),
            codes_by_home: array(2),
            sums: &cast_slice(&state[self.byte_blocks..])[0],
        }
    }

    #[inline(always)]
    fn arrays_mut<'s>(&self, state: &'s mut [Block]) -> ([&'s mut [u8]; 3], &'s mut Row) {
        let (bytes, sums) = state.split_at_mut(self.byte_blocks);
        let (homes, rest) = cast_slice_mut(bytes).split_at_mut(self.stride);
        let (codes, codes_by_home) = rest.split_at_mut(self.stride);
        ([homes, codes, codes_by_home], &mut cast_slice_mut(&mut sums[..SUM_BLOCKS])[0])
    }

    #[inline(always)]
    fn xy(&self, cell: usize) -> [usize; 2] {
        let [x, y] = self.cells[cell % BYTE_VALUES].xy;
        [x.into(), y.into()]
    }

    #[inline(always)]
    fn factors(&self, home: [usize; 2], step: Step) -> Factors<'_> {
        let axis = usize::from(step.direction.is_vertical());
        let factor = |axis, cell| self.weights.tile_factor(axis, self.xy(cell), home);
        Factors { old: factor(axis, step.to), new: factor(axis, step.from), across: factor(1 - axis, step.to) }
    }

    #[inline(always)]
    fn output(&self, sums: &Row, moved: Factors, blank: usize) -> i32 {
        let Blank { biases, outputs } = &self.blanks[blank];
        self.kernels.output(sums, moved, biases, outputs) >> (SUM_BITS + OUTPUT_BITS - MOVE.ilog2())
    }
}

/// A tile's number, by its home.
#[inline(always)]
fn number([x, y]: [usize; 2]) -> usize {
    x + MAX_CELLS.isqrt() * y
}

impl Blank {
    fn new(weights: &Weights, at: [usize; 2], home: [usize; 2]) -> Self {
        let [x, y] = [0, 1].map(|axis| &weights.blank_factor(axis, at, home).0);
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
        number(self.xy(self.arrays(state).homes[cell % BYTE_VALUES].into()))
    }

    #[inline(always)]
    fn change(&self, state: &[Block], step: Step) -> i32 {
        let Arrays { homes, codes, codes_by_home, .. } = self.arrays(state);
        let weights = self.weights;
        let home = usize::from(homes[step.to % BYTE_VALUES]);
        let [old, new] = [step.to, step.from].map(|cell| weights.offset(self.xy(cell), self.xy(home)));
        let moved = [old.code, new.code];
        let around = |cell: usize| &self.cells[cell % BYTE_VALUES].around;
        i32::from(new.cost) - i32::from(old.cost)
            + weights.pairs.change(codes, step.direction, moved, [step.to, step.from].map(around))
            + weights.pairs.dual_change(codes_by_home, moved, around(home))
    }

    #[inline(always)]
    fn nonlinear_term(&self, state: &[Block], step: Step) -> i32 {
        let Arrays { homes, sums, .. } = self.arrays(state);
        self.output(sums, self.factors(self.xy(homes[step.to % BYTE_VALUES].into()), step), step.to)
    }

    #[inline(always)]
    fn slide(&self, state: &mut [Block], step: Step) {
        let ([homes, codes, codes_by_home], sums) = self.arrays_mut(state);
        let home = homes[step.to];
        let code = self.weights.offset(self.xy(step.from), self.xy(home.into())).code;
        self.kernels.shift(sums, self.factors(self.xy(home.into()), step));
        homes[step.from] = home;
        codes[step.from] = code;
        codes[step.to] = BLANK_CODE as u8;
        codes_by_home[usize::from(home)] = code;
    }
}
