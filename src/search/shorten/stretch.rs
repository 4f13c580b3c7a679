//! The moves of a solution that an attempt searches anew, and the end that it starts from.
//!
//! Any two boards along a solution make a puzzle of their own, from either end. A beam errs most
//! where it starts, far from its goal, so one that starts from the other end or from another place
//! makes other errors. That is what sets variants apart, and what is left to try once a beam is as wide
//! as memory allows.

use crate::puzzle::{Board, Metric, Moves, Position, scramble::Random};

/// The moves that stay, on either side of the stretch.
pub struct Stretch {
    before: Moves,
    after: Moves,
    backwards: bool,
}

impl Stretch {
    pub fn whole(backwards: bool) -> Self {
        Self { before: Moves::default(), after: Moves::default(), backwards }
    }

    /// Half or more of a solution, either way.
    pub fn random(best: &Moves, random: &mut Random) -> Self {
        let kept = random.below(best.len() / 2 + 1);
        let start = random.below(kept + 1);
        Self {
            before: best.iter().take(start).collect(),
            after: best.iter_from(best.len() - (kept - start)).collect(),
            backwards: random.below(2) == 1,
        }
    }

    /// The board to search from and the one to reach, where the whole solution is that of `position`.
    pub fn ends(&self, position: &Position) -> [Board; 2] {
        let start = position.after(&self.before);
        let mut end = Position::solved(position.space());
        self.after.undoing().for_each(|direction| end.slide(direction));
        let ends = if self.backwards { [end, start] } else { [start, end] };
        ends.map(|end| super::board(end.shape(), end.space().home, end.tiles().iter().map(|&home| home.into())))
    }

    /// The length of the stretch in the solution that it was taken from.
    pub fn length(&self, best: &Moves, metric: Metric) -> usize {
        let moves = best.iter_from(self.before.len()).take(best.len() - self.before.len() - self.after.len());
        metric.length(&moves.collect()) as usize
    }

    /// If so, what is found needs no splicing.
    pub fn is_whole_and_forwards(&self) -> bool {
        self.before.is_empty() && self.after.is_empty() && !self.backwards
    }

    /// The whole solution, given the moves that the search found.
    pub fn splice(self, found: &Moves) -> Moves {
        let found = if self.backwards { &found.undoing().collect() } else { found };
        let mut moves = self.before;
        found.iter().chain(self.after.iter()).for_each(|direction| moves.push_cancelling(direction));
        moves
    }
}
