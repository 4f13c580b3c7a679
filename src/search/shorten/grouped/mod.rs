//! Ever shorter solutions for goals with groups.
//!
//! Where most tiles matter, [`matched`] gives each a cell of its group, and the learned score aims at
//! that board. Where many do not, putting them anywhere in particular would waste most of the moves,
//! so a beam aims at the groups themselves, with the [`nearest`] score.

mod matched;
mod nearest;
mod widening;

use matched::Matched;
use widening::Widening;

use super::Shorten;
use crate::puzzle::{Groups, Metric, Position};

pub fn shortener(
    position: &Position,
    groups: &Groups,
    metric: Metric,
    variant: usize,
    bytes: usize,
) -> Box<dyn Shorten> {
    // With a large background, such as a picture's sky, either may do better.
    let is_sparse = groups.background().is_some_and(|group| 2 * groups.size(group) >= position.tiles().len() - 2);
    let prefers_beam = is_sparse || (groups.background().is_some() && variant % 2 == 1);
    if prefers_beam && position.tiles().len() <= nearest::MAX_CELLS {
        Box::new(Widening::new(position, metric, variant, bytes))
    } else {
        Box::new(Matched::new(position, metric, variant, bytes))
    }
}
