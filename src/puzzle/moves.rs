//! Moves, lists of them and the ways to count them.
//!
//! Throughout the crate a bare [`Direction`] is where the *blank* goes. The tile's direction
//! appears only in notations and replies.

use std::fmt;

use itertools::Itertools;

use super::Direction;

/// One tile sliding into the blank.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    /// Its label.
    pub tile: u32,
    pub from: usize,
    pub to: usize,
    pub blank_direction: Direction,
}

/// One move of the multi-tile metric: a tile slides towards the blank, with every tile between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Click {
    /// The label of the farthest tile that moves, and the cell that it leaves.
    pub tile: u32,
    pub cell: usize,
    pub count: usize,
    pub blank_direction: Direction,
}

impl Click {
    pub fn moves(self) -> impl Iterator<Item = Direction> {
        std::iter::repeat_n(self.blank_direction, self.count)
    }
}

/// How moves are counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Metric {
    SingleTile,
    /// A run of moves in one direction counts as one.
    MultiTile,
}

impl Metric {
    pub const ALL: [Self; 2] = [Self::SingleTile, Self::MultiTile];

    pub const fn name(self) -> &'static str {
        match self {
            Self::SingleTile => "single-tile",
            Self::MultiTile => "multi-tile",
        }
    }

    /// Whether a move may come next on a shortest path: it neither undoes the last, nor lies along its run.
    pub fn may_follow(self, last: Option<Direction>, next: Direction) -> bool {
        last.is_none_or(|last| match self {
            Self::SingleTile => next != last.opposite(),
            Self::MultiTile => next.is_vertical() != last.is_vertical(),
        })
    }

    /// The most tiles that one move may slide.
    pub fn longest_run(self) -> usize {
        if self == Self::MultiTile { usize::MAX } else { 1 }
    }

    pub fn length(self, moves: &Moves) -> u32 {
        match self {
            Self::SingleTile => moves.len() as u32,
            Self::MultiTile => moves.iter().dedup().count() as u32,
        }
    }
}

/// Moves of the blank, four to a byte: a 100x100 solution has millions.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Moves {
    /// The bits past the last move are zero, so that equal lists compare equal.
    packed: Vec<u8>,
    len: usize,
}

impl Moves {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The memory that the list holds.
    pub fn heap_bytes(&self) -> usize {
        self.packed.capacity()
    }

    pub fn get(&self, index: usize) -> Option<Direction> {
        (index < self.len).then(|| self.at(index))
    }

    fn at(&self, index: usize) -> Direction {
        Direction::from_bits(usize::from(self.packed[index / 4]) >> (index % 4 * 2))
    }

    pub fn last(&self) -> Option<Direction> {
        self.get(self.len.checked_sub(1)?)
    }

    pub fn push(&mut self, direction: Direction) {
        if self.len.is_multiple_of(4) {
            self.packed.push(0);
        }
        self.packed[self.len / 4] |= (direction as u8) << (self.len % 4 * 2);
        self.len += 1;
    }

    /// Appends a move, or removes the last one if this undoes it.
    pub fn push_cancelling(&mut self, direction: Direction) {
        if self.last() == Some(direction.opposite()) {
            self.len -= 1;
            self.packed[self.len / 4] &= !(3 << (self.len % 4 * 2));
            self.packed.truncate(self.len.div_ceil(4));
        } else {
            self.push(direction);
        }
    }

    /// Appends moves a byte at a time, but for the first few that undo the last of these.
    pub fn append(&mut self, other: &Self) {
        let undoes = |(mine, theirs): &(Direction, Direction)| *mine == theirs.opposite();
        let cancelled = self.iter().rev().zip(other.iter()).take_while(undoes).count();
        let whole_bytes = cancelled.next_multiple_of(4).min(other.len);
        other.iter().take(whole_bytes).for_each(|direction| self.push_cancelling(direction));
        let shift = self.len % 4 * 2;
        let rest = &other.packed[whole_bytes.div_ceil(4)..];
        let mut carry = if shift == 0 { 0 } else { self.packed.pop().unwrap_or(0) };
        self.packed.extend(rest.iter().chain(&[0]).map(|&byte| {
            let [low, high] = (u16::from(byte) << shift).to_le_bytes();
            std::mem::replace(&mut carry, high) | low
        }));
        self.len += other.len - whole_bytes;
        self.packed.truncate(self.len.div_ceil(4));
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Direction> + ExactSizeIterator + Clone {
        self.iter_from(0)
    }

    pub fn iter_from(&self, start: usize) -> impl DoubleEndedIterator<Item = Direction> + ExactSizeIterator + Clone {
        (start..self.len).map(|index| self.at(index))
    }

    /// The moves that take these back.
    pub fn undoing(&self) -> impl Iterator<Item = Direction> {
        self.iter().rev().map(Direction::opposite)
    }

    /// A move and then these, with opposite neighbours cancelled.
    pub fn preceded_by(&self, first: Direction) -> Self {
        Self::cancelled([first].into_iter().chain(self.iter()))
    }

    /// Collects moves, dropping each pair of which the second undoes the first.
    pub fn cancelled(directions: impl IntoIterator<Item = Direction>) -> Self {
        let mut moves = Self::default();
        directions.into_iter().for_each(|direction| moves.push_cancelling(direction));
        moves
    }
}

impl Extend<Direction> for Moves {
    fn extend<I: IntoIterator<Item = Direction>>(&mut self, directions: I) {
        let directions = directions.into_iter();
        self.packed.reserve(directions.size_hint().0.div_ceil(4));
        directions.for_each(|direction| self.push(direction));
    }
}

impl FromIterator<Direction> for Moves {
    fn from_iter<I: IntoIterator<Item = Direction>>(directions: I) -> Self {
        let mut moves = Self::default();
        moves.extend(directions);
        moves
    }
}

impl fmt::Debug for Moves {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.iter().map(Direction::letter).format(""))
    }
}

#[cfg(test)]
mod tests {
    use super::{Direction::*, *};

    #[test]
    fn opposite_moves_cancel_from_the_inside_out() {
        let moves = Moves::cancelled([Up, Up, Left, Down, Right, Right, Left, Left, Up, Left]);
        assert_eq!(moves, Moves::from_iter([Up, Up, Left, Left]));
        assert_eq!(Metric::SingleTile.length(&moves), 4);
        assert_eq!(Metric::MultiTile.length(&moves), 2);
    }

    #[test]
    fn appending_cancels_at_the_joint() {
        let walk = Moves::from_iter([Up, Left, Left, Down, Right, Down, Left, Up, Up, Right, Up, Left]);
        for (kept, undone, more) in itertools::iproduct!(0..12, 0..7, 0..10) {
            let mut first: Moves = walk.iter().take(kept).collect();
            let second = Moves::cancelled(first.undoing().take(undone).chain(walk.iter().take(more)));
            let whole = Moves::cancelled(first.iter().chain(second.iter()));
            first.append(&second);
            assert_eq!(first, whole);
        }
    }
}
