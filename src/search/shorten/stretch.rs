//! The moves of a solution that an attempt searches anew, and the end that it starts from.
//!
//! Any two boards along a solution make a puzzle of their own, from either end. A beam errs most
//! where it starts, far from its goal, so one that starts from the other end or from another place
//! makes other errors. That is what sets variants apart, and what is left to try once a beam is as wide
//! as memory allows.

use crate::puzzle::{Board, Metric, Moves, Position, scramble::Random};

/// The moves that stay, on either side of the stretch.
#[derive(Default)]
pub struct Stretch {
    before: Moves,
    after: Moves,
    backwards: bool,
}

impl Stretch {
    /// The whole way, with the board to search from and the one to reach.
    pub fn whole(position: &Position, backwards: bool) -> (Self, Board, Board) {
        Self { backwards, ..Self::default() }.with_ends(position)
    }

    /// Half or more of a solution, either way.
    pub fn random(position: &Position, best: &Moves, random: &mut Random) -> (Self, Board, Board) {
        let kept = random.below(best.len() / 2 + 1);
        let start = random.below(kept + 1);
        let (before, after) =
            (best.iter().take(start).collect(), best.iter_from(best.len() - (kept - start)).collect());
        Self { before, after, backwards: random.below(2) == 1 }.with_ends(position)
    }

    /// The length of the stretch in the solution that it was taken from.
    pub fn known(&self, best: &Moves, metric: Metric) -> usize {
        let moves = best.iter_from(self.before.len()).take(best.len() - self.before.len() - self.after.len());
        metric.length(&moves.collect()) as usize
    }

    /// Whether this is the whole way forwards, so that what is found needs no splicing.
    pub fn is_plain(&self) -> bool {
        self.before.is_empty() && self.after.is_empty() && !self.backwards
    }

    /// The whole solution, given the moves that the search found.
    pub fn splice(self, found: &Moves) -> Moves {
        let found = if self.backwards { &found.undoing().collect() } else { found };
        let mut moves = self.before;
        found.iter().chain(self.after.iter()).for_each(|direction| moves.push_cancelling(direction));
        moves
    }

    fn with_ends(self, position: &Position) -> (Self, Board, Board) {
        let (mut start, mut end) = (position.clone(), Position::solved(position.space()));
        self.before.iter().for_each(|direction| start.slide(direction));
        self.after.undoing().for_each(|direction| end.slide(direction));
        let ends = if self.backwards { [end, start] } else { [start, end] };
        let [from, to] =
            ends.map(|end| super::board(end.shape(), end.space().home, end.tiles().iter().map(|&home| home.into())));
        (self, from, to)
    }
}
