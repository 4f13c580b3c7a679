//! Numbers the boards of a few classes of tile.
//!
//! Read row by row without the blank, a board is a permutation of a multiset, and has a *rank* among
//! those in dictionary order. Each tile adds a term to the rank that depends only on its class and on
//! what is left of the multiset. So a horizontal move keeps the rank, and a vertical one changes the
//! terms of the tiles that it passes and no others.

use super::goal::GroupedGoal;
use crate::{
    platform::memory::{Charge, Purpose},
    puzzle::{Direction, Shape},
    tables::subject::MAX_CELLS_WITH_GROUPS as MAX_CELLS,
};

/// The most terms of an index, which keeps it within 4 MiB.
const MAX_TERMS: usize = 1 << 19;

/// Where a board lies in an [`Index`].
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub rank: u64,
    /// The multiset of the tiles after the blank.
    rest: usize,
}

/// A multiset is named by where its terms begin, which is the sum of its tiles' `weights`.
pub struct Index {
    shape: Shape,
    /// The class of each group.
    pub classes: Vec<u8>,
    weights: Vec<usize>,
    /// The multiset of all tiles.
    all: usize,
    /// For each multiset and class, its permutations that begin with an earlier class. One more term counts them all.
    terms: Vec<u64>,
    _charge: Charge,
}

impl Index {
    /// The most entries. It leaves a byte of a word free.
    pub const MAX_ENTRIES: u64 = 1 << 56;
    pub const MAX_BYTES: usize = MAX_TERMS * size_of::<u64>();

    /// `None` if the classes make too many boards.
    pub fn new(goal: &GroupedGoal, classes: &[u8]) -> Option<Self> {
        let counts = goal.tiles_by_class(classes);
        let mut weights = Vec::new();
        let mut length = counts.len() + 1;
        for count in &counts {
            weights.push(length);
            length = length.checked_mul(count + 1).filter(|&length| length <= MAX_TERMS)?;
        }
        if goal.entries(classes) >= Self::MAX_ENTRIES as f64 {
            return None;
        }
        let mut terms = vec![0; length];
        let total = counts.len();
        terms[total] = 1;
        for multiset in (0..length).step_by(total + 1).skip(1) {
            for (class, (&weight, count)) in weights.iter().zip(&counts).enumerate() {
                let beginning_so =
                    if multiset / weight % (count + 1) > 0 { terms[multiset - weight + total] } else { 0 };
                terms[multiset + class + 1] = terms[multiset + class] + beginning_so;
            }
        }
        let _charge = Charge::new(Purpose::Tables, size_of_val(&terms[..]));
        Some(Self {
            _charge,
            shape: goal.groups.shape(),
            classes: classes.into(),
            weights,
            all: length - total - 1,
            terms,
        })
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.terms[..])
    }

    pub fn ranks(&self) -> u64 {
        self.permutations(self.all)
    }

    fn permutations(&self, multiset: usize) -> u64 {
        self.terms[multiset + self.weights.len()]
    }

    #[inline(always)]
    pub fn entry(&self, place: Place, blank: usize) -> u64 {
        place.rank * self.shape.cells() as u64 + blank as u64
    }

    /// The place of a board, given the class in each cell but the blank's.
    pub fn place(&self, class_at: impl Fn(usize) -> u8, blank: usize) -> Place {
        let before = self.add_up(self.all, (0..blank).map(&class_at));
        let after = self.add_up(before.rest, (blank + 1..self.shape.cells()).map(&class_at));
        Place { rank: before.rank + after.rank, rest: before.rest }
    }

    /// The place after a legal move, given the board before it.
    #[inline(always)]
    pub fn after(&self, place: Place, class_at: impl Fn(usize) -> u8, blank: usize, direction: Direction) -> Place {
        let width = self.shape.width();
        let weight = |cell| self.weights[usize::from(class_at(cell))];
        match direction {
            Direction::Left => Place { rest: place.rest + weight(blank - 1), ..place },
            Direction::Right => Place { rest: place.rest - weight(blank + 1), ..place },
            Direction::Up => {
                let moved = blank - width;
                let passed = blank - width + 1..blank;
                let rest = place.rest + (moved..blank).map(weight).sum::<usize>();
                let [first, last] = self.ranks_around(rest, class_at(moved), passed.map(&class_at));
                Place { rank: place.rank - first.rank + last.rank, rest }
            }
            Direction::Down => {
                let moved = blank + width;
                let passed = blank + 1..blank + width;
                let [first, last] = self.ranks_around(place.rest, class_at(moved), passed.map(&class_at));
                Place { rank: place.rank - last.rank + first.rank, rest: first.rest }
            }
        }
    }

    /// The sums of the terms of some tiles with one more before them, and with that one after them.
    #[inline(always)]
    fn ranks_around(&self, multiset: usize, moved: u8, passed: impl Iterator<Item = u8>) -> [Place; 2] {
        let start = Place { rank: 0, rest: multiset };
        let both = |[first, last]: [Place; 2], class| [self.add(first, class), self.add(last, class)];
        let [first, last] = passed.fold([self.add(start, moved), start], both);
        [first, self.add(last, moved)]
    }

    fn add_up(&self, multiset: usize, classes: impl Iterator<Item = u8>) -> Place {
        classes.fold(Place { rank: 0, rest: multiset }, |sum, class| self.add(sum, class))
    }

    #[inline(always)]
    fn add(&self, Place { rank, rest }: Place, class: u8) -> Place {
        Place { rank: rank + self.terms[rest + usize::from(class)], rest: rest - self.weights[usize::from(class)] }
    }
}

/// The permutation of a rank. Ranks that follow each other share a beginning, which is not worked out again.
pub struct Permutation<'a> {
    index: &'a Index,
    pub classes: [u8; MAX_CELLS],
    /// Before each tile, and after the last: the terms so far, and what is left.
    sums: [Place; MAX_CELLS],
    /// The tiles that have been worked out.
    known: usize,
}

impl<'a> Permutation<'a> {
    pub fn new(index: &'a Index) -> Self {
        Self { index, classes: [0; _], sums: [Place { rank: 0, rest: index.all }; _], known: 0 }
    }

    /// Goes to a rank that is not below the last.
    #[inline(always)]
    pub fn advance_to(&mut self, rank: u64) {
        let index = self.index;
        let tiles = self.index.shape.cells() - 1;
        let holds = |sum: &Place| rank < sum.rank + index.permutations(sum.rest);
        let kept = self.sums[..=self.known].iter().rposition(holds).expect("the rank is in the index");
        let mut sum = self.sums[kept];
        for (class, after) in self.classes[kept..tiles].iter_mut().zip(&mut self.sums[kept + 1..]) {
            // Counting has no branch to mispredict, as searching would.
            let terms = &index.terms[sum.rest + 1..][..index.weights.len() - 1];
            *class = terms.iter().map(|&term| u8::from(term <= rank - sum.rank)).sum();
            sum = index.add(sum, *class);
            *after = sum;
        }
        self.known = tiles;
    }

    /// The place of this permutation with the blank in a cell.
    pub fn place(&self, blank: usize) -> Place {
        Place { rank: self.sums[self.known].rank, rest: self.sums[blank].rest }
    }

    /// The rank after the blank has gone up or down between a cell and the one below it.
    #[inline(always)]
    pub fn rank_after(&self, upper: usize, is_down: bool) -> u64 {
        let index = self.index;
        let width = self.index.shape.width();
        let tiles = &self.classes[upper..upper + width];
        let add = |sum, &class: &u8| index.add(sum, class);
        let (before, after) = tiles.split_at(if is_down { width - 1 } else { 1 });
        let rotated = before.iter().fold(after.iter().fold(self.sums[upper], add), add);
        rotated.rank + (self.sums[self.known].rank - self.sums[upper + width].rank)
    }
}
