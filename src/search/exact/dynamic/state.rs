//! A node of a subtree, which has the views that were chosen at the subtree's root.

use std::iter;

use super::junction::Junction;
use crate::{
    search::exact::stack::Node,
    tables::{
        automaton,
        dynamic::{PATTERNS, TaggedPlacement},
        geometry::MAX_CELLS,
    },
};

/// Each view costs a look-up for most nodes.
pub const VIEWS: usize = 4;
const PATTERN_BITS: usize = PATTERNS.ilog2() as usize;

#[derive(Clone, Copy)]
pub struct State {
    /// By cell: the pattern of its tile in each view, from the low bits.
    pub patterns: [u8; MAX_CELLS],
    pub placed: [[TaggedPlacement; PATTERNS]; VIEWS],
    /// By view: how many more moves may lead away from the goal, less any margin. Each spends two of the bound.
    pub slack: [i8; VIEWS],
    pub blank: u8,
    pub automaton: automaton::State,
    pub junction: Junction,
}

impl State {
    /// A state that has yet to be given its views.
    pub fn new(blank: usize, automaton: automaton::State, junction: Junction) -> Self {
        Self { patterns: [0; _], placed: Default::default(), slack: [0; _], blank: blank as u8, automaton, junction }
    }

    /// Takes the tile in each cell, and each pattern's tiles and placement.
    #[inline(always)]
    pub fn set_view(
        &mut self,
        view: usize,
        tiles: &[u8; MAX_CELLS],
        members: [u32; PATTERNS],
        placed: [TaggedPlacement; PATTERNS],
        slack: u8,
    ) {
        for (number, members) in (0..).zip(members) {
            for (pattern, tile) in iter::zip(&mut self.patterns, tiles) {
                *pattern |= ((members >> tile & 1) as u8 * number) << (PATTERN_BITS * view);
            }
        }
        self.placed[view] = placed;
        self.slack[view] = slack as i8;
    }

    /// A number that is the same for nodes of one depth whose subtrees are likely of one size.
    pub fn stratum(&self) -> u32 {
        let least = self.slack.into_iter().min().unwrap_or(0);
        (least as u32) << 8 | self.slack.map(|slack| (slack - least).min(2) as u32).iter().sum::<u32>()
    }
}

/// Whether a node is the goal with two moves to spare. Two moves left that are all slack mean an estimate of zero.
#[inline(always)]
pub fn is_goal_with_two_left(node: &Node<State>) -> bool {
    node.left == 2 && node.state.slack[0] == 1
}

/// One view's pattern, of those that a cell of [`State::patterns`] holds.
#[inline(always)]
pub fn pattern(patterns: u8, view: usize) -> usize {
    usize::from(patterns >> (PATTERN_BITS * view)) % PATTERNS
}
