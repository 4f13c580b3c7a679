//! Divides the paths from a position into parts that can be searched anywhere.
//!
//! The top of the tree is cut into prefixes, of which every solution begins with one, and these are
//! dealt out to the parts in turn. The cut depends on the position, the metric and the number of
//! parts, and never on tables or a bound, so all machines make the same one.
//!
//! A search of a part still prunes by its own tables and automaton, from the root on. That loses
//! nothing: every automaton keeps the earliest optimal solution, and one part has its prefix. That holds
//! across machines only while all agree on which is earliest, so the order of moves and the way in which a board is
//! turned into a position belong to the scheme too.
//!
//! A subtree's size goes mainly by how many moves have led away from the goal, so a cut at one depth
//! would give a few prefixes most of the work. This cut is at one *weight*, to which such moves add more.
//!
//! A part that is too long can be halved again and again, into [`Subpart`]s.

#[cfg(test)]
mod tests;

use std::ops::ControlFlow;

use super::heuristic::{Conflicts, Grid, Heuristic};
use crate::puzzle::{Direction, Metric, Moves, Position};

/// Names the way in which the tree is cut and dealt. Results of different schemes prove nothing
/// together, so any change to what this module returns needs a new name.
pub const SCHEME: &str = "weighted-prefixes-2";

/// The weight of a single-tile move that adds to the Manhattan sum with linear conflicts, for a goal without groups.
/// Any other move weighs 1. Without the conflicts, the largest of 64 shares is up to two thirds larger.
const AWAY_WEIGHT: u32 = 9;
/// The heaviest cut. Only a board with very few paths gets this far.
const MAX_WEIGHT: u32 = 200;

/// The prefixes that a cut may have for each part, and in all. More even the parts out, and take longer to count.
const PREFIXES_PER_PART: u32 = 128;
const MAX_PREFIXES: u32 = 1 << 22;
/// So few prefixes are counted in a moment, so a cut may have them in any case, up to so many for each part.
const CHEAP_PREFIXES: u32 = 1 << 16;
const MAX_PREFIXES_PER_PART: u32 = 1024;

/// The most prefixes of a cut.
fn budget(parts: u32) -> u32 {
    (PREFIXES_PER_PART * parts).clamp(CHEAP_PREFIXES, MAX_PREFIXES).min(MAX_PREFIXES_PER_PART * parts)
}

/// A cut's outline ends at subtrees of up to so many prefixes, which a part walks through to find one of its own. Fewer
/// would take more memory. This alone can change without changing the scheme.
const SMALL_SUBTREE: u32 = 128;

/// A half of a part is cut deeper first if it would have fewer prefixes than this.
const FEWEST_PREFIXES: usize = 64;

/// One of the pieces that halving a part some times gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Subpart {
    /// From its low bit up: which half is taken each time.
    pub index: u32,
    /// A power of two.
    pub count: u32,
}

impl Subpart {
    pub const WHOLE: Self = Self { index: 0, count: 1 };
    pub const MAX_COUNT: u32 = 1 << 30;

    pub fn new(index: u32, count: u32) -> Option<Self> {
        (index < count && count <= Self::MAX_COUNT && count.is_power_of_two()).then_some(Self { index, count })
    }

    pub fn halves(self) -> [Self; 2] {
        [self.index, self.index + self.count].map(|index| Self { index, count: 2 * self.count })
    }

    /// The one that this is a half of.
    pub fn parent(self) -> Option<Self> {
        let count = self.count / 2;
        Some(Self { index: self.index.checked_rem(count)?, count })
    }
}

/// Where the tree of a position is cut for some number of parts.
pub struct TreeCut {
    position: Position,
    metric: Metric,
    parts: u32,
    weight: u32,
    /// The top of the tree, in preorder. With it, a part finds its own prefixes without walking through all the others.
    outline: Vec<Subtree>,
}

/// A node of a cut's outline. The nodes of its children's subtrees follow it, unless it is small.
#[derive(Clone, Copy, Default)]
struct Subtree {
    prefixes: u32,
    /// How many nodes of the outline it has, with this one.
    nodes: u32,
}

impl TreeCut {
    /// The position must be unsolved, and the parts from one to a million.
    pub fn new(position: &Position, metric: Metric, parts: u32) -> Self {
        let mut cut = Self { position: position.clone(), metric, parts, weight: 0, outline: Vec::new() };
        let mut walk = Walk::after(position, metric, &Moves::default());
        // The weight rises in steps that give up to three times as many prefixes, for as long as they fit the budget.
        let step = if metric == Metric::SingleTile { 2 } else { 1 };
        for weight in (1..=MAX_WEIGHT).step_by(step).filter(|_| parts > 1) {
            let mut outline = Vec::new();
            if walk.count(weight, budget(parts), &mut outline).is_break() {
                break;
            }
            cut = Self { weight, outline, ..cut };
        }
        cut
    }

    pub fn is_of(&self, position: &Position, metric: Metric, parts: u32) -> bool {
        (&self.position, self.metric, self.parts) == (position, metric, parts)
    }

    pub fn prefixes(&self, part: u32, subpart: Subpart) -> Vec<Moves> {
        let mut prefixes =
            self.below(&Moves::default(), self.weight, &self.outline, Selection::every(self.parts, part));
        let deeper = if has_weights(&self.position, self.metric) { AWAY_WEIGHT } else { 1 };
        for halving in 0..subpart.count.ilog2() {
            if prefixes.len() < 2 * FEWEST_PREFIXES {
                let extensions = |prefix| self.below(prefix, deeper, &[], Selection::every(1, 0));
                prefixes = prefixes.iter().flat_map(extensions).collect();
            }
            prefixes = prefixes.into_iter().skip((subpart.index >> halving) as usize % 2).step_by(2).collect();
        }
        prefixes
    }

    /// Some of the prefixes that go on from one for some more weight.
    fn below(&self, prefix: &Moves, weight: u32, outline: &[Subtree], mut selection: Selection) -> Vec<Moves> {
        Walk::after(&self.position, self.metric, prefix).select(weight, outline, &mut selection);
        selection.kept
    }
}

/// Whether moves that lead away from the goal weigh more than others.
fn has_weights(position: &Position, metric: Metric) -> bool {
    metric == Metric::SingleTile && position.groups().is_none()
}

/// Keeps every so many of the prefixes that a walk comes to.
struct Selection {
    stride: u32,
    /// How many come before the next that is kept.
    to_skip: u32,
    kept: Vec<Moves>,
}

impl Selection {
    fn every(stride: u32, first: u32) -> Self {
        Self { stride, to_skip: first, kept: Vec::new() }
    }
}

/// A depth-first walk down to a cut.
struct Walk {
    position: Position,
    metric: Metric,
    path: Vec<Direction>,
    /// The cells that keep the position from being solved.
    astray: usize,
    /// What tells the moves that lead away from the goal, if any are told apart.
    estimate: Option<(Grid, Conflicts)>,
}

impl Walk {
    fn after(start: &Position, metric: Metric, prefix: &Moves) -> Self {
        let position = start.after(prefix);
        let grid = has_weights(&position, metric).then(|| Grid::new(&position));
        let estimate = grid.map(|grid| (grid.clone(), Conflicts::new(&grid)));
        Self { astray: position.astray(), position, metric, path: prefix.iter().collect(), estimate }
    }

    /// Whether the path is a prefix, with so much weight left to the cut.
    fn is_at_cut(&self, weight: u32) -> bool {
        weight == 0 || self.astray == 0
    }

    /// Counts the prefixes from here on and adds their outline, or breaks off if there are more than `most`.
    fn count(&mut self, weight: u32, most: u32, outline: &mut Vec<Subtree>) -> ControlFlow<(), u32> {
        let own = outline.len();
        outline.push(Subtree::default());
        let mut prefixes = 0;
        if self.is_at_cut(weight) {
            prefixes = 1;
        } else {
            self.each_move(weight, |walk, weight| {
                prefixes += walk.count(weight, most - prefixes, outline)?;
                ControlFlow::Continue(())
            })?;
        }
        if prefixes <= SMALL_SUBTREE {
            outline.truncate(own + 1);
        }
        outline[own] = Subtree { prefixes, nodes: (outline.len() - own) as u32 };
        if prefixes > most { ControlFlow::Break(()) } else { ControlFlow::Continue(prefixes) }
    }

    /// Goes through the prefixes from here on. It passes over those subtrees of the outline, which may be empty, that
    /// have none to keep.
    fn select(&mut self, weight: u32, outline: &[Subtree], selection: &mut Selection) {
        let known = outline.first().map(|own| own.prefixes).or(self.is_at_cut(weight).then_some(1));
        if let Some(to_skip) = known.and_then(|prefixes| selection.to_skip.checked_sub(prefixes)) {
            selection.to_skip = to_skip;
        } else if self.is_at_cut(weight) {
            selection.kept.push(self.path.iter().copied().collect());
            selection.to_skip = selection.stride - 1;
        } else {
            let mut children = outline.get(1..).unwrap_or_default();
            let _ = self.each_move(weight, |walk, weight| {
                let (child, rest) = children.split_at(children.first().map_or(0, |child| child.nodes as usize));
                children = rest;
                walk.select(weight, child, selection);
                ControlFlow::Continue(())
            });
        }
    }

    /// Makes each move that may come next, in order, and visits it with the weight that is then left.
    fn each_move(&mut self, weight: u32, mut visit: impl FnMut(&mut Self, u32) -> ControlFlow<()>) -> ControlFlow<()> {
        let metric = self.metric;
        let last = self.path.last().copied();
        let depth = self.path.len();
        for direction in Direction::ALL.into_iter().filter(|&way| metric.may_follow(last, way)) {
            let mut flow = ControlFlow::Continue(());
            // In the multi-tile metric, each length of a run is a move.
            while flow.is_continue() && self.position.shape().step(self.position.blank(), direction).is_some() {
                let cost = if self.slide(direction) { AWAY_WEIGHT } else { 1 };
                self.path.push(direction);
                flow = visit(self, weight.saturating_sub(cost));
                if metric == Metric::SingleTile {
                    break;
                }
            }
            while self.path.len() > depth {
                self.path.pop();
                self.slide(direction.opposite());
            }
            flow?;
        }
        ControlFlow::Continue(())
    }

    /// Makes a legal move, and says whether it leads away from the goal.
    fn slide(&mut self, direction: Direction) -> bool {
        self.position.slide_counting(direction, &mut self.astray);
        self.estimate.as_mut().is_some_and(|(grid, conflicts)| {
            let before = conflicts.remaining(None);
            let shift = grid.slide(direction);
            conflicts.update(grid, &shift);
            conflicts.remaining(None) > before
        })
    }
}
