//! How far from its goal a board can be.

use crate::puzzle::{Goal, Metric, Space};

/// A distance that no board exceeds, where one is known.
pub fn farthest(goal: &Goal, metric: Metric) -> Option<u32> {
    // Groups only bring boards nearer, unless they let in boards that must take the blank to another home.
    if goal.groups().is_some() && (goal.shape().is_line() || goal.alike_cells().is_none()) {
        return None;
    }
    let Space { shape, home } = Space::of(goal.board());
    // For a corner home, from the complete searches of Korf and Schultze (2005) and Tarakanov (2023).
    let (single, multi) = match (shape.width(), shape.height()) {
        (1, height) => {
            let single = (height - 1 - home) as u32;
            return Some(if metric == Metric::SingleTile { single } else { single.min(1) });
        }
        (2, 2) => (6, 6),
        (2, 3) => (21, 20),
        (2, 4) => (36, 25),
        (2, 5) => (55, 36),
        (2, 6) => (80, 41),
        (2, 7) => (108, 52),
        (2, 8) => (140, 57),
        (3, 3) => (31, 24),
        (3, 4) => (53, 33),
        (3, 5) => (84, 44),
        (4, 4) => (80, 43),
        _ => return None,
    };
    // Another home is at most the way from the corner farther; some have been searched too.
    let (x, y) = shape.xy(home);
    Some(match (metric, shape.width(), shape.height()) {
        (Metric::SingleTile, 3, 3) if home == 4 => 30,
        (Metric::SingleTile, 2, 3) | (Metric::SingleTile, 3, 3) | (Metric::SingleTile, 4, 4) => single,
        (Metric::SingleTile, ..) => single + (x + y) as u32,
        (Metric::MultiTile, ..) => multi + u32::from(x > 0) + u32::from(y > 0),
    })
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;

    use super::*;
    use crate::puzzle::{Shape, oracle};

    #[test]
    fn no_board_is_farther_than_the_farthest() {
        let shapes = [Shape::of(1, 1), Shape::of(5, 1), Shape::of(2, 2), Shape::of(3, 2), Shape::of(4, 2)];
        for (shape, metric) in iproduct!(shapes, Metric::ALL) {
            for goal in (0..shape.cells()).map(|home| oracle::goal(shape, home)) {
                let truth = oracle::distances(&goal, metric).into_values().max();
                let bound = farthest(&goal.clone().into(), metric);
                assert!(truth == bound || (truth < bound && Space::of(&goal).home != 0), "{goal}");
            }
        }
    }
}
