//! Chooses the views that a search uses.
//!
//! Each view costs a look-up for nearly every node, so more than four do not pay. But a view that
//! knows much about a board stays the better one far down its tree, and so it does pay to have many
//! to choose from: on 5x5, the best four of 14 take some 40% less work than a fixed four.

use crate::{
    puzzle::Position,
    tables::{Recipe, TableSet, View, additive::Placement},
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

/// Up to [`Recipe::MAX_VIEWS`], the best first.
pub fn choose<'a>(position: &Position, tables: &'a TableSet) -> Vec<ViewEstimate<'a>> {
    let candidate = |view: &'a View| {
        let (tiles, blank) = (view.tiles(position), view.image(position.blank()));
        let walks = view.groups.iter().map(|&(_, table)| tables.additive[table].descend(&tiles, blank));
        let (placements, lengths): (_, Vec<_>) =
            walks.map(|(placement, route)| (placement, route.len() as u32)).unzip();
        ViewEstimate { view, placements, estimate: lengths.iter().sum() }
    };
    let mut left: Vec<_> = tables.views.iter().map(candidate).collect();
    let (mut chosen, mut used) = (Vec::new(), Vec::new());
    while chosen.len() < Recipe::MAX_VIEWS {
        let shared = |group: u32| used.iter().map(|other| (group & other).count_ones()).max().unwrap_or(0) as i32;
        let worth = |candidate: &ViewEstimate<'_>| {
            WORTH_OF_MOVE * candidate.estimate as i32
                - candidate.view.real_groups().map(|group| shared(group).pow(2)).sum::<i32>()
        };
        let Some(best) = (0..left.len()).min_by_key(|&at| -worth(&left[at])) else { break };
        used.extend(left[best].view.real_groups());
        chosen.push(left.remove(best));
    }
    chosen
}
