//! Where the two ends of a dual search meet.

use crate::puzzle::Moves;

/// Tells the two ends apart in a path that has the far one's moves and then the near one's.
#[derive(Clone, Copy)]
pub struct Junction {
    pub far_moves: u16,
    pub is_backwards: bool,
}

impl Junction {
    /// The moves from the board to the goal, unless one undoes another where the ends meet.
    pub fn solution(self, path: &Moves) -> Option<Moves> {
        let far = usize::from(self.far_moves);
        let mut ends: [Moves; 2] = [path.iter_from(far).collect(), path.iter().take(far).collect()];
        ends.rotate_left(self.is_backwards.into());
        Some(Moves::cancelled(ends[0].iter().chain(ends[1].undoing()))).filter(|moves| moves.len() == path.len())
    }
}
