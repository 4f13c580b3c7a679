//! The learned estimate of the moves that a board of up to 10x10 still needs.
//!
//! It is the sum of three things:
//!
//! - a cost for each tile, by its offset from home: a refined Manhattan distance;
//! - a cost for each two neighbours, by their offsets: tiles in each other's way;
//! - one hidden layer of rectified units, which sees the board as a whole: which parts are done,
//!   and where the blank still has to go. What a unit is worth depends on where the blank is.
//!
//! A tile adds to each unit the product of two factors, one for its column and its home's column
//! and one for the rows. That can express "the tile's way home crosses this area", and needs 100
//! rows of weights where a row for each tile and cell would need 10,000. A move changes one factor
//! of one tile, so a state carries its units' sums along, as in a chess engine's NNUE.
//!
//! The sums wrap rather than saturate. So they do not depend on the path, and on a board unlike any
//! in training the worst outcome is a poor estimate.

use std::array;

use itertools::iproduct;

use super::{
    beam::{Limits, Root, Score, Step},
    weights::{self, BLANK_CODE, CODES, FACTOR_BITS, MAX_SIDE, UNITS, Weights},
};
use crate::puzzle::{Direction, Position, Space};

/// Table sizes are powers of two, so that a mask takes the place of a bounds check.
const CELLS: usize = (MAX_SIDE * MAX_SIDE).next_power_of_two();
const CODE_SLOTS: usize = CODES.next_power_of_two();
/// The cell beyond every edge. Its code pairs with any other at no cost.
const WALL: u8 = CELLS as u8 - 1;
const WALL_CODE: u8 = CODES as u8;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Row([i16; UNITS]);

#[derive(Clone)]
pub struct State {
    /// What the tiles add to each unit, beyond what they add in the goal.
    sums: Row,
    /// The blank's cell holds whatever was there last.
    tiles: [u8; CELLS],
}

/// All that depends on the blank's cell.
struct Blank {
    biases: Row,
    outputs: Row,
}

/// A state's score, in the two parts of [`Score`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Estimate {
    pub sum: i32,
    pub outlook: i32,
}

/// The weights, laid out for one space.
pub struct Network {
    space: Space,
    xy: [[u8; 2]; CELLS],
    neighbours: [[u8; 4]; CELLS],
    /// By axis, then the home's coordinate, then the tile's.
    factors: Vec<Row>,
    blanks: Vec<Blank>,
    offsets: [[i16; MAX_SIDE]; MAX_SIDE],
    /// By cell, then tile.
    codes: Box<[[u8; CELLS]; CELLS]>,
    /// By the direction from the first cell to the second, then their codes.
    pairs: Box<[[[i16; CODE_SLOTS]; CODE_SLOTS]; 4]>,
}

impl Network {
    pub fn new(weights: Weights, space: Space) -> Self {
        let (shape, cells) = (space.shape, space.shape.cells());
        let xy: [[usize; 2]; CELLS] = array::from_fn(|cell| shape.xy(cell).into());
        let neighbours = |cell| Direction::ALL.map(|way| shape.step(cell, way).map_or(WALL, |next| next as u8));
        let factors = iproduct!(0..2, 0..MAX_SIDE, 0..MAX_SIDE)
            .map(|(axis, home, at)| Row(weights.row(weights::factor(false, at, home), axis)));

        let mut codes = Box::new([[WALL_CODE; CELLS]; CELLS]);
        for (cell, tile) in iproduct!(0..cells, 0..cells) {
            let [dx, dy] = [0, 1].map(|axis| xy[tile][axis] as isize - xy[cell][axis] as isize);
            codes[cell][tile] = weights::code(dx, dy) as u8;
        }
        let mut pairs = Box::new([[[0; CODE_SLOTS]; CODE_SLOTS]; 4]);
        for (left, right) in iproduct!(0..CODES, 0..CODES) {
            let weight = weights.get(weights::pair(left, right));
            let (upper, lower) = (weights::transposed(left), weights::transposed(right));
            pairs[Direction::Right as usize][left][right] = weight;
            pairs[Direction::Left as usize][right][left] = weight;
            pairs[Direction::Down as usize][upper][lower] = weight;
            pairs[Direction::Up as usize][lower][upper] = weight;
        }
        Self {
            space,
            xy: xy.map(|point| point.map(|at| at as u8)),
            neighbours: array::from_fn(neighbours),
            factors: factors.collect(),
            blanks: xy[..cells].iter().map(|&at| Blank::new(weights, at, xy[space.home])).collect(),
            offsets: array::from_fn(|dx| array::from_fn(|dy| weights.get(weights::offset(dx, dy)))),
            codes,
            pairs,
        }
    }

    /// A position of this space as the start of a search for its goal, and its score.
    pub fn root(&self, position: &Position, limits: Limits) -> (Root<State>, Estimate) {
        let blank = position.blank() as u8;
        let mut state = State { sums: Row([0; UNITS]), tiles: [WALL; CELLS] };
        for (cell, &tile) in (0..).zip(position.tiles()) {
            let tile = tile as u8;
            state.tiles[usize::from(cell)] = tile;
            let [x, y, home_x, home_y] =
                [(0, cell), (1, cell), (0, tile), (1, tile)].map(|(axis, at)| self.factor(axis, tile, at));
            let counts = i16::from(cell != blank);
            for (unit, sum) in state.sums.0.iter_mut().enumerate() {
                let (here, at_home) = (x[unit].wrapping_mul(y[unit]), home_x[unit].wrapping_mul(home_y[unit]));
                *sum = sum.wrapping_add(counts * here).wrapping_sub(at_home);
            }
        }

        let code = |cell| if cell == blank { BLANK_CODE } else { self.code(cell, Self::tile(&state, cell)) };
        let cost = |cell| {
            let pair = |way| self.pair(way as usize, code(cell), code(self.neighbour(cell, way as usize)));
            let offset = if cell == blank { 0 } else { self.offset(cell, Self::tile(&state, cell)) };
            offset + pair(Direction::Right) + pair(Direction::Down)
        };
        let sum = (0..self.space.shape.cells() as u8).map(cost).sum();
        let estimate = Estimate { sum, outlook: self.output(&state.sums, blank) };
        (Root { shape: self.space.shape, state, blank, goal: Some(self.space.home as u8), limits }, estimate)
    }

    #[inline(always)]
    fn coordinate(&self, cell: u8, axis: usize) -> usize {
        self.xy[usize::from(cell) % CELLS][axis].into()
    }

    #[inline(always)]
    fn neighbour(&self, cell: u8, way: usize) -> u8 {
        self.neighbours[usize::from(cell) % CELLS][way]
    }

    #[inline(always)]
    fn code(&self, cell: u8, tile: u8) -> usize {
        usize::from(self.codes[usize::from(cell) % CELLS][usize::from(tile) % CELLS]) % CODE_SLOTS
    }

    #[inline(always)]
    fn pair(&self, way: usize, first: usize, second: usize) -> i32 {
        self.pairs[way][first][second].into()
    }

    #[inline(always)]
    fn offset(&self, cell: u8, tile: u8) -> i32 {
        let distance = |axis| self.coordinate(cell, axis).abs_diff(self.coordinate(tile, axis));
        self.offsets[distance(0)][distance(1)].into()
    }

    #[inline(always)]
    fn factor(&self, axis: usize, tile: u8, cell: u8) -> &[i16; UNITS] {
        &self.factors[(axis * MAX_SIDE + self.coordinate(tile, axis)) * MAX_SIDE + self.coordinate(cell, axis)].0
    }

    #[inline(always)]
    fn sums_after(&self, state: &State, step: Step, direction: Direction) -> Row {
        let (tile, axis) = (Self::tile(state, step.to), usize::from(direction.is_vertical()));
        let (old, new) = (self.factor(axis, tile, step.to), self.factor(axis, tile, step.from));
        let across = self.factor(1 - axis, tile, step.to);
        let mut sums = state.sums;
        for unit in 0..UNITS {
            sums.0[unit] = sums.0[unit].wrapping_add(new[unit].wrapping_sub(old[unit]).wrapping_mul(across[unit]));
        }
        sums
    }

    #[inline(always)]
    fn output(&self, sums: &Row, blank: u8) -> i32 {
        let Blank { biases, outputs } = &self.blanks[usize::from(blank)];
        let mut total = 0_i32;
        for unit in 0..UNITS {
            let activity = sums.0[unit].wrapping_add(biases.0[unit]).max(0);
            total = total.wrapping_add(i32::from(activity) * i32::from(outputs.0[unit]));
        }
        total >> (2 * FACTOR_BITS)
    }
}

impl Blank {
    fn new(weights: Weights, at: [usize; 2], home: [usize; 2]) -> Self {
        let [x, y] = [0, 1].map(|axis| weights.row(weights::factor(true, at[axis], home[axis]), axis));
        let mut biases = Row(array::from_fn(|unit| x[unit].wrapping_mul(y[unit])));
        let mut outputs = Row([0; UNITS]);
        for (axis, at) in at.into_iter().enumerate() {
            let add = |sums: &mut Row, start| {
                sums.0.iter_mut().zip(weights.row(start, axis)).for_each(|(sum, term)| *sum = sum.wrapping_add(term));
            };
            add(&mut biases, weights::BIASES.start);
            add(&mut outputs, weights::OUTPUTS.start);
            add(&mut outputs, weights::gate(at));
        }
        Self { biases, outputs }
    }
}

impl Score for Network {
    type State = State;

    #[inline(always)]
    fn tile(state: &State, cell: u8) -> u8 {
        state.tiles[usize::from(cell) % CELLS]
    }

    #[inline(always)]
    fn change(&self, state: &State, step: Step, direction: Direction) -> i32 {
        let (tile, ahead) = (Self::tile(state, step.to), direction as usize);
        let (old, new) = (self.code(step.to, tile), self.code(step.from, tile));
        let mut change = self.offset(step.from, tile) - self.offset(step.to, tile);
        change += self.pair(ahead, new, BLANK_CODE) - self.pair(ahead, BLANK_CODE, old);
        // Each of the two cells has three other neighbours.
        for turn in 1..4 {
            let ways = [(step.from, ahead ^ turn, BLANK_CODE, new), (step.to, ahead ^ turn ^ 1, old, BLANK_CODE)];
            for (cell, way, before, after) in ways {
                let beside = self.neighbour(cell, way);
                let other = self.code(beside, Self::tile(state, beside));
                change += self.pair(way, after, other) - self.pair(way, before, other);
            }
        }
        change
    }

    #[inline(always)]
    fn outlook(&self, state: &State, step: Step, direction: Direction) -> i32 {
        self.output(&self.sums_after(state, step, direction), step.to)
    }

    #[inline(always)]
    fn slide(&self, state: &State, step: Step, direction: Direction, child: &mut State) {
        child.sums = self.sums_after(state, step, direction);
        child.tiles = state.tiles;
        child.tiles[usize::from(step.from) % CELLS] = Self::tile(state, step.to);
    }
}
