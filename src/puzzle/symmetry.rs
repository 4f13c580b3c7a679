//! The ways to turn and flip a grid, with its cells, moves and groups.

use itertools::iproduct;

use super::{Board, Direction, Groups, Moves, Shape};

/// Reflections of a grid, followed by a transposition.
#[derive(Clone, Copy, Debug)]
pub struct Symmetry {
    from: Shape,
    flip_x: bool,
    flip_y: bool,
    transpose: bool,
}

impl Symmetry {
    pub(super) fn canonical(goal: &Board) -> Self {
        let from = goal.shape();
        let (x, y) = from.xy(goal.blank());
        let far_x = from.width() - 1 - x;
        let far_y = from.height() - 1 - y;
        let transpose = (from.width(), x.min(far_x)) > (from.height(), y.min(far_y));
        Self { from, flip_x: far_x < x, flip_y: far_y < y, transpose }
    }

    /// The reflections and rotations that keep a shape, from the identity on.
    pub fn all(from: Shape) -> impl Iterator<Item = Self> {
        let kinds = iproduct!([false, true], [false, true], [false, true]);
        let all = kinds.map(move |(flip_x, flip_y, transpose)| Self { from, flip_x, flip_y, transpose });
        all.filter(move |symmetry| symmetry.shape() == from)
    }

    pub(super) fn shape(self) -> Shape {
        if self.transpose { self.from.transposed() } else { self.from }
    }

    pub fn cell(self, cell: usize) -> usize {
        let (x, y) = self.from.xy(cell);
        let x = if self.flip_x { self.from.width() - 1 - x } else { x };
        let y = if self.flip_y { self.from.height() - 1 - y } else { y };
        if self.transpose { self.shape().cell(y, x) } else { self.from.cell(x, y) }
    }

    pub(super) fn groups(self, groups: &Groups) -> Groups {
        let mut names = vec![0; self.from.cells()];
        (0..names.len()).for_each(|cell| names[self.cell(cell)] = groups.of(cell));
        Groups::new(self.shape(), names)
    }

    fn reflect(self, direction: Direction) -> Direction {
        let flip = if direction.is_vertical() { self.flip_y } else { self.flip_x };
        if flip { direction.opposite() } else { direction }
    }

    fn turn(self, direction: Direction) -> Direction {
        if self.transpose { direction.transposed() } else { direction }
    }

    /// Moves on the user's board, as moves on the position.
    pub fn inward(self, moves: &Moves) -> Moves {
        moves.iter().map(|way| self.turn(self.reflect(way))).collect()
    }

    /// Moves on the position, as moves on the user's board.
    pub fn outward(self, moves: impl Iterator<Item = Direction>) -> Moves {
        let ways = Direction::ALL.map(|way| self.reflect(self.turn(way)));
        moves.map(|way| ways[way as usize]).collect()
    }
}
