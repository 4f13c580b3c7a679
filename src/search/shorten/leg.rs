//! What a leg of staging aims at, how its beam weighs the tiles, and how much of the beam's path it follows.

use super::{patch::Lead, score::MOVE};
use crate::{
    puzzle::Direction,
    search::constructive::{Construction, Line, Point},
};

/// How the legs of one kind are searched.
#[derive(Clone, Copy)]
pub struct LegSettings {
    /// The moves that a leg looks ahead, and the most of them that it makes.
    pub depth: usize,
    pub stride: usize,
    /// The moves without progress after which the lead is given up on.
    pub patience: usize,
    /// As in [`Lead`].
    urgency: i32,
    pull: i32,
}

// The numbers for filling were tuned together by an evolution strategy on random 20x20 and 40x40
// boards, for the shortest solutions at equal work. Those for stirring are estimates.
const STIRRING: LegSettings =
    LegSettings { depth: 32, stride: 20, patience: 200, urgency: 5 * MOVE / 2, pull: 4 * MOVE };

/// A narrow beam wanders when it looks far ahead, so the depth and stride of filling grow with its width.
const FILLING: LegSettings =
    LegSettings { depth: 0, stride: 0, patience: 26, urgency: 13 * MOVE / 5, pull: 17 * MOVE / 10 };
const FILLING_DEPTH: Growth = Growth { base: 35, per_doubling: 26, divisor: 10 };
const FILLING_STRIDE: Growth = Growth { base: 10, per_doubling: 5, divisor: 4 };

/// The depth that memory is planned for, which is more than any leg has.
pub const MAX_DEPTH: usize = 2 * STIRRING.depth;

/// The urgency of tiles already in the line, of the few after the lead, and of the rest of two lines.
const PLACED_URGENCY: i32 = 3 * MOVE / 4;
const NEXT_URGENCY: i32 = 3 * MOVE / 10;
const LATER_URGENCY: i32 = 2 * MOVE / 7;
/// How many tiles after the lead get `NEXT_URGENCY`.
const NEXT_TILES: i32 = 3;

/// The costs of far tiles are steep. To keep up with them, a stirred lead that is to be let go further from home than
/// this counts for more, in proportion.
const STEEP_DISTANCE: i32 = 12;
/// It also counts for this percent more with each move that has made no progress.
const PERCENT_PER_IDLE_MOVE: i32 = 3;

/// A number that grows with the logarithm of a beam's width.
struct Growth {
    base: usize,
    per_doubling: usize,
    divisor: usize,
}

impl Growth {
    fn at(self, width: usize) -> usize {
        (self.base + self.per_doubling * width.ilog2() as usize) / self.divisor
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Subgoal {
    /// Take a tile to within a distance of its home.
    Stir { tile: Point, until: i32 },
    /// Fill a place of a line.
    Fill { line: Line, place: usize },
}

impl Subgoal {
    /// The tile that leads.
    pub fn tile(self) -> Point {
        match self {
            Self::Stir { tile, .. } => tile,
            Self::Fill { line, place } => line.cell(place),
        }
    }

    /// The settings for a beam of some width.
    pub fn settings(self, width: usize) -> LegSettings {
        match self {
            Self::Stir { .. } => STIRRING,
            Self::Fill { .. } => {
                LegSettings { depth: FILLING_DEPTH.at(width), stride: FILLING_STRIDE.at(width), ..FILLING }
            }
        }
    }

    pub fn lead(self, width: usize, moves_without_progress: usize) -> Lead {
        let LegSettings { urgency, pull, .. } = self.settings(width);
        let percent = match self {
            Self::Stir { until, .. } => {
                (until * 100 / STEEP_DISTANCE).max(100) + PERCENT_PER_IDLE_MOVE * moves_without_progress as i32
            }
            Self::Fill { .. } => 100,
        };
        Lead { tile: self.tile(), urgency: urgency * percent / 100, pull: pull * percent / 100 }
    }

    /// The urgency of a tile other than the lead.
    pub fn urgency(self, tile: Point) -> i32 {
        let Self::Fill { line, place } = self else { return 0 };
        match line.locate(tile) - Point::new(place as i32, 0) {
            Point { x: ..0, y: 0 } => PLACED_URGENCY,
            Point { x: ..=NEXT_TILES, y: 0 } => NEXT_URGENCY,
            Point { y: ..=1, .. } => LATER_URGENCY,
            _ => 0,
        }
    }

    /// Makes the first moves of the path that a beam of some width has found.
    pub fn follow(self, path: &[Direction], width: usize, construction: &mut Construction) {
        let LegSettings { depth, stride, .. } = self.settings(width);
        let moves = match self {
            // The last tile of a line goes in by a long manoeuvre, which must not be broken off.
            Self::Fill { line, place } if place as i32 == line.length - 1 => path.len(),
            _ => path.len() * stride / depth,
        };
        for &direction in path.iter().take(moves) {
            construction.slide(direction);
            // Once the place is filled, the rest of the path had no lead to guide it.
            if let Self::Fill { line, place } = self
                && (0..=place).rev().all(|place| construction.workspace().tile_at(line.cell(place)) == line.cell(place))
            {
                break;
            }
        }
    }
}
