//! The named arrangements that a board can be asked to reach.

use std::iter;

use super::{Board, Direction, Shape, is_solvable};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    BlankLast,
    BlankFirst,
    /// Clockwise from the top left, the blank last.
    Spiral,
    /// The top row rightwards, the next leftwards and so on, the blank last.
    Snake,
}

impl Layout {
    pub const ALL: [Self; 4] = [Self::BlankLast, Self::BlankFirst, Self::Spiral, Self::Snake];

    pub const fn name(self) -> &'static str {
        match self {
            Self::BlankLast => "blank-last",
            Self::BlankFirst => "blank-first",
            Self::Spiral => "spiral",
            Self::Snake => "snake",
        }
    }

    /// The layout of a name, in either case and with `_` or `-`. Some call the spiral a snail.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.trim().replace('_', "-").to_ascii_lowercase();
        Self::ALL.into_iter().find(|&layout| layout.name() == name || (layout == Self::Spiral && name == "snail"))
    }

    /// The layouts that a board can reach. One that repeats a number has not the tiles for any.
    pub fn reachable(board: &Board) -> Vec<Self> {
        let layouts = Self::ALL.into_iter().filter(|_| board.labels().is_none());
        layouts.filter(|layout| is_solvable(board, &layout.board(board.shape()))).collect()
    }

    /// The solved board of a shape.
    pub fn board(self, shape: Shape) -> Board {
        match self {
            Self::BlankLast => Board::along(shape, 0..shape.cells()),
            Self::BlankFirst => Board::along(shape, 1..shape.cells()),
            Self::Spiral => Board::along(shape, spiral(shape)),
            Self::Snake => Board::along(shape, snake(shape, 0)),
        }
    }
}

/// Every cell, with rows from top to bottom in alternating directions, such that `rightward_row`
/// runs rightwards.
pub(super) fn snake(shape: Shape, rightward_row: usize) -> impl Iterator<Item = usize> {
    (0..shape.height()).flat_map(move |y| {
        let rightwards = y % 2 == rightward_row % 2;
        (0..shape.width()).map(move |x| shape.cell(if rightwards { x } else { shape.width() - 1 - x }, y))
    })
}

fn spiral(shape: Shape) -> impl Iterator<Item = usize> {
    const TURNS: [Direction; 4] = [Direction::Right, Direction::Down, Direction::Left, Direction::Up];
    let mut visited = vec![false; shape.cells()];
    let mut heading = 0;
    iter::successors(Some(0), move |&cell| {
        visited[cell] = true;
        let ahead = |turn: usize| shape.step(cell, TURNS[turn % 4]).filter(|&next| !visited[next]);
        heading += usize::from(ahead(heading).is_none());
        ahead(heading)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn layouts_are_as_the_api_describes_them() {
        let boards = Layout::ALL.map(|layout| layout.board(Shape::of(4, 3)).to_string());
        let expected = [
            "1 2 3 4/5 6 7 8/9 10 11 0",
            "0 1 2 3/4 5 6 7/8 9 10 11",
            "1 2 3 4/10 11 0 5/9 8 7 6",
            "1 2 3 4/8 7 6 5/9 10 11 0",
        ];
        assert_eq!(boards, expected);
        assert_eq!(Layout::Spiral.board(Shape::of(1, 3)).tiles(), [1, 2, 0]);
    }
}
