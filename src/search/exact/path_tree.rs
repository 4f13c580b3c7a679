//! The paths from the root to the nodes of a batched search, as a tree of moves.
//!
//! A batch mixes nodes of many depths, so paths do not end in the order in which they began. Links
//! are therefore only added, and those that no node needs any more are swept out now and then.

use std::{iter, mem};

use crate::{
    platform::memory::{self, Charge, Purpose},
    puzzle::{Direction, Moves},
};

/// A sweep is due when the links are this many times those that the last one kept.
const GROWTH: usize = 8;
/// Fewer links are not worth a sweep.
const FEWEST_SWEPT: usize = 1 << 14;

/// A move: the blank goes `count` cells in a direction.
#[derive(Clone, Copy)]
pub struct Run {
    pub direction: Direction,
    pub count: u8,
}

/// The move that led to a node, and the index of its parent's link.
#[derive(Clone, Copy)]
pub struct Link {
    pub parent: u32,
    pub run: Run,
}

impl Link {
    /// No move, but only a pointer to where a sweep has put the link. The root's points to itself.
    const fn moved_to(index: u32) -> Self {
        Self { parent: index, run: Run { direction: Direction::Up, count: 0 } }
    }
}

pub struct PathTree {
    /// Longer than its contents, so that a batch checks for room only once.
    links: Vec<Link>,
    len: usize,
    /// The links that the last sweep kept.
    kept: usize,
    charge: Option<Charge>,
}

impl PathTree {
    /// The index of the root's link.
    pub const ROOT: u32 = 0;

    pub fn new() -> Self {
        Self { links: vec![Link::moved_to(Self::ROOT)], len: 1, kept: 1, charge: None }
    }

    pub fn clear(&mut self) {
        self.len = 1;
        self.kept = 1;
    }

    /// Adds links for the caller to fill in. Returns the index of the first, and all of them.
    #[inline(always)]
    pub fn add(&mut self, count: usize) -> (u32, &mut [Link]) {
        let first = self.len;
        self.len += count;
        if self.links.len() < self.len {
            self.grow();
        }
        (first as u32, &mut self.links[first..self.len])
    }

    /// Adds single-tile moves from the root, and returns the index of the last.
    pub fn add_path(&mut self, moves: &Moves) -> u32 {
        let (first, links) = self.add(moves.len());
        iter::zip(first.., iter::zip(links, moves.iter())).fold(Self::ROOT, |parent, (index, (link, direction))| {
            *link = Link { parent, run: Run { direction, count: 1 } };
            index
        })
    }

    #[cold]
    fn grow(&mut self) {
        let filler = self.links[0];
        self.charge = Some(memory::grow(&mut self.links, 2 * self.len, filler, Purpose::Searches));
    }

    pub fn moves_to(&self, mut index: u32) -> Moves {
        let mut backwards = Vec::new();
        while index != Self::ROOT {
            let Link { parent, run } = self.links[index as usize];
            backwards.extend(iter::repeat_n(run.direction, run.count.into()));
            index = parent;
        }
        backwards.into_iter().rev().collect()
    }

    pub fn run(&self, index: u32) -> Run {
        self.links[index as usize].run
    }

    pub fn is_due_a_sweep(&self) -> bool {
        self.len >= FEWEST_SWEPT.max(GROWTH * self.kept)
    }

    /// Keeps only the paths to these links, and gives each its new index. This is Cheney's copying
    /// collector, whose work is in proportion to what it keeps.
    #[cold]
    pub fn sweep<'a>(&mut self, ends: impl Iterator<Item = &'a mut u32>) {
        let mut kept = vec![self.links[0]];
        let mut keep = |index: u32, kept: &mut Vec<Link>| {
            let link = &mut self.links[index as usize];
            if link.run.count > 0 {
                kept.push(mem::replace(link, Link::moved_to(kept.len() as u32)));
            }
            link.parent
        };
        for end in ends {
            *end = keep(*end, &mut kept);
        }
        let mut next = 1;
        while let Some(&Link { parent, .. }) = kept.get(next) {
            kept[next].parent = keep(parent, &mut kept);
            next += 1;
        }
        self.links[..kept.len()].copy_from_slice(&kept);
        self.len = kept.len();
        self.kept = kept.len();
    }

    /// A copy without the spare room.
    pub fn fork(&self) -> Self {
        Self { links: self.links[..self.len].to_vec(), charge: None, ..*self }
    }

    #[cfg(test)]
    pub fn capacity(&self) -> usize {
        self.links.capacity()
    }
}
