//! Chooses the views that a search uses.
//!
//! Each view costs a look-up for nearly every node, so more than four cost more than they prune. But a view that
//! knows much about a board stays the better one far down its tree, and so it helps to have many
//! to choose from: on 5x5, the best four of 14 take some 40% less work than a fixed four.

use crate::{
    puzzle::Position,
    tables::{
        View,
        additive::{self, AdditiveSet, Placement},
    },
};

/// A view's worth is this for each move of its estimate, less the square of the tiles that each of
/// its patterns shares with a chosen one: views that are alike prune the same nodes. So a pattern
/// of six that is used already takes about the worth of two moves. Tuned on random 5x5 and 4x5 boards.
const WORTH_OF_MOVE: i32 = 20;

/// What a view makes of the position to solve.
pub struct ViewEstimate<'a> {
    pub view: &'a View,
    pub placements: Vec<Placement>,
    pub estimate: u32,
}

/// Up to [`View::MAX_PER_SEARCH`], the best first.
pub fn choose<'a>(position: &Position, set: &'a AdditiveSet) -> Vec<ViewEstimate<'a>> {
    let candidate = |view: &'a View| {
        let tiles = view.tiles(position);
        let blank = view.image(position.blank());
        let walks = view.subsets.iter().map(|subset| additive::walk_home(&set.tables[subset.table], &tiles, blank));
        let (placements, lengths): (_, Vec<_>) =
            walks.map(|(placement, route)| (placement, route.len() as u32)).unzip();
        ViewEstimate { view, placements, estimate: lengths.iter().sum() }
    };
    let mut left: Vec<_> = set.views.iter().map(candidate).collect();
    let mut chosen = Vec::new();
    let mut used = Vec::new();
    while chosen.len() < View::MAX_PER_SEARCH {
        let shared = |pattern: u32| used.iter().map(|other| (pattern & other).count_ones()).max().unwrap_or(0) as i32;
        let worth = |candidate: &ViewEstimate<'_>| {
            WORTH_OF_MOVE * candidate.estimate as i32
                - candidate.view.real_subsets().map(|pattern| shared(pattern).pow(2)).sum::<i32>()
        };
        let Some(best) = (0..left.len()).min_by_key(|&at| -worth(&left[at])) else { break };
        used.extend(left[best].view.real_subsets());
        chosen.push(left.remove(best));
    }
    chosen
}
