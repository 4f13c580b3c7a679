//! A score for groups: how far each tile is from the nearest cell of its group, and how far the blank is from the
//! nearest tile that is outside its group.

use bytemuck::{cast_slice, cast_slice_mut};

use super::super::score::{Block, MOVE, NO_GOAL_HASH, Root, Score, Step};
use crate::puzzle::{Position, Shape};

/// The score of a board that meets the goal.
pub const SOLVED: i32 = -1000 * MOVE;

// In moves: what a tile costs for each cell from its group and for the square of those, and what the blank costs for each
// cell from such a tile. They were chosen from a dozen settings on first rows, fringes and checkerboards up to 20x20.
const PER_CELL: i32 = 3 * MOVE;
const PER_SQUARE: i32 = MOVE / 8;
const PULL: i32 = MOVE;

/// A state has the group of the tile in each cell, and then a byte for each cell that is `SETTLED` or
/// zero. The tiles of the background count as settled: they are only ever in the others' way.
const SETTLED: u8 = u8::MAX;

pub struct Nearest {
    shape: Shape,
    groups: Vec<u16>,
    background: usize,
    blank_group: usize,
    /// The distance of every cell from each cell, and from the nearest cell of each group.
    from_cell: Vec<u8>,
    from_group: Vec<u8>,
}

impl Nearest {
    pub fn new(position: &Position) -> Self {
        let groups = position.groups().expect("the position has groups");
        let shape = position.shape();
        let cells = shape.cells();
        let (xs, ys): (Vec<_>, Vec<_>) = (0..cells).map(|cell| shape.xy(cell)).map(|(x, y)| (x as u8, y as u8)).unzip();
        let mut from_cell = Vec::new();
        let mut from_group = vec![u8::MAX; groups.count() * cells];
        for cell in 0..cells {
            from_cell.extend(xs.iter().zip(&ys).map(|(x, y)| x.abs_diff(xs[cell]) + y.abs_diff(ys[cell])));
            let nearest = from_group[groups.of(cell) * cells..].iter_mut();
            nearest.zip(&from_cell[cell * cells..]).for_each(|(nearest, &distance)| *nearest = distance.min(*nearest));
        }
        Self {
            shape,
            groups: (0..cells).map(|cell| groups.of(cell) as u16).collect(),
            background: groups.background().expect("the goal has a background"),
            blank_group: groups.of(position.space().home),
            from_cell,
            from_group,
        }
    }

    pub fn root(&self, position: &Position) -> Root {
        let mut state = vec![Block::default(); (3 * self.groups.len()).div_ceil(size_of::<Block>())];
        let mut sum = 0;
        for (cell, &home) in position.tiles().iter().enumerate() {
            let group = if cell == position.blank() { self.background } else { self.groups[usize::from(home)].into() };
            self.put(&mut state, cell, group);
            sum += self.cost(group, cell);
        }
        // Many boards meet the goal, and the score tells which.
        Root { state, blank: position.blank(), sum, hash: NO_GOAL_HASH }
    }

    #[inline(always)]
    fn cost(&self, group: usize, cell: usize) -> i32 {
        let distance = i32::from(self.from_group[group * self.groups.len() + cell]);
        if group == self.background { 0 } else { (PER_CELL + PER_SQUARE * distance) * distance }
    }

    #[inline(always)]
    fn put(&self, state: &mut [Block], cell: usize, group: usize) {
        cast_slice_mut::<_, u16>(state)[cell] = group as u16;
        let mark = if self.cost(group, cell) == 0 { SETTLED } else { 0 };
        cast_slice_mut::<_, u8>(state)[2 * self.groups.len() + cell] = mark;
    }
}

impl Score for Nearest {
    /// The blank can circle through the background for ever, and a beam that forgets that never leaves a local minimum.
    const LAYERS_SEEN: usize = 64;

    #[inline(always)]
    fn shape(&self) -> Shape {
        self.shape
    }

    #[inline(always)]
    fn tile(&self, state: &[Block], cell: usize) -> usize {
        cast_slice::<_, u16>(state)[cell].into()
    }

    #[inline(always)]
    fn change(&self, state: &[Block], step: Step) -> i32 {
        let group = self.tile(state, step.to);
        self.cost(group, step.from) - self.cost(group, step.to)
    }

    #[inline(always)]
    fn nonlinear_term(&self, state: &[Block], step: Step) -> i32 {
        if self.cost(self.tile(state, step.to), step.from) > 0 {
            return PULL;
        }
        let cells = self.groups.len();
        let marks = &cast_slice::<_, u8>(state)[2 * cells..];
        let distances = &self.from_cell[step.to * cells..][..cells];
        // This is one less than a tile's distance, or `SETTLED` if the tile is. The state still has the moved tile in
        // the blank's new cell, and its distance of zero wraps round to `SETTLED` too.
        let beyond = |(&distance, &mark): (&u8, &u8)| distance.wrapping_sub(1) | mark;
        match distances.iter().zip(marks).map(beyond).fold(SETTLED, u8::min) {
            SETTLED => match self.from_group[self.blank_group * cells + step.to] {
                0 => SOLVED,
                distance => PULL * i32::from(distance),
            },
            beyond => PULL * (i32::from(beyond) + 1),
        }
    }

    #[inline(always)]
    fn slide(&self, state: &mut [Block], step: Step) {
        self.put(state, step.from, self.tile(state, step.to));
        self.put(state, step.to, self.background);
    }
}
