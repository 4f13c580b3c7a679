//! Ever shorter solutions for goals with groups.
//!
//! Where most tiles matter, [`matched`] gives each a cell of its group, and the learned score aims at
//! that board. Where many do not, putting them anywhere in particular would waste most of the moves,
//! so a beam aims at the groups themselves, with the [`nearest`] score.

mod matched;
mod matching;
mod nearest;
mod widening;

use matched::Matched;
use widening::Widening;

use super::{Shorten, score::MAX_CELLS};
use crate::puzzle::{Groups, Metric, Moves, Position, scramble::Random};

pub fn shortener(
    position: &Position,
    groups: &Groups,
    metric: Metric,
    variant: usize,
    bytes: usize,
) -> Box<dyn Shorten> {
    let background = groups.background().map_or(0, |group| groups.size(group));
    let background_quarters = 4 * (background + 1) / position.tiles().len();
    // The first worker takes the beam if half of the cells or more are background. Below three quarters, as with a
    // picture's sky, either search may do better, so every other worker takes the other.
    let prefers_beam = match background_quarters {
        _ if background == 0 => false,
        ..2 => variant % 2 == 1,
        2 => variant.is_multiple_of(2),
        _ => true,
    };
    if prefers_beam && position.tiles().len() <= MAX_CELLS {
        Box::new(Widening::new(position, metric, variant, bytes))
    } else {
        Box::new(Matched::new(position, metric, variant, bytes))
    }
}

/// Up to three quarters of a solution, after which another attempt begins.
fn random_prefix(moves: &Moves, random: &mut Random) -> Moves {
    moves.iter().take(random.below(moves.len() * 3 / 4 + 1)).collect()
}
