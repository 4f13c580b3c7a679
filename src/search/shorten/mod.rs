//! Ever shorter solutions, for as long as there is time.
//!
//! A [`Shortener`] makes one *attempt* after another, each with a wider beam than the last, and
//! sizes the final one to end just in time. On a board that a set of [`weights`] knows, an attempt is
//! a single [`beam`] scored by a learned [`network`] (see [`finish`]). A larger board is first brought
//! down to that size by a [`sweep`] and by [`staging`], which also takes over where a beam stalls.
//! `xtask/` makes the weights. Goals with groups have shorteners of their own, in [`grouped`].

mod back_pointers;
pub mod beam;
mod comparison;
pub mod finish;
mod grouped;
mod layer;
mod leg;
pub mod network;
mod pace;
pub mod pairs;
mod patch;
mod projection;
pub mod score;
pub mod simd;
pub mod staging;
mod stretch;
mod successors;
mod sweep;
#[cfg(test)]
mod tests;
pub mod weights;

use std::task::Poll;

use beam::Beam;
use comparison::Comparison;
use finish::{Allowance, BeamStatus, Finish, full_layers, state_work};
use pace::Pace;
pub use pace::Time;
use staging::Staging;
use stretch::Stretch;
use weights::WeightSet;

use crate::puzzle::{Board, Metric, Moves, Position, Shape, Symmetry, scramble::Random};

/// The width of the first attempt, which on a 5x5 board takes under a millisecond. A board of many cells begins
/// narrower, so that the attempt ends within a limit of 10 ms.
const FIRST_WIDTH: usize = 16;
const MANY_CELLS: usize = 64;
const MANY_CELLS_FIRST_WIDTH: usize = 8;
/// The ratio of one attempt's width to the last. Length falls with the logarithm of the width, so
/// large steps waste little. If the next attempt would not fit in the time left, this one gets all of that.
const GROWTH: usize = 8;
/// A beam on a staged core is sized as if it had this many layers for each cell.
const CORE_LAYERS_PER_CELL: usize = 4;
/// The memory for the network's tables, a working board and other things of fixed size.
const FIXED_BYTES: usize = 512 << 10;

/// The beam of staging lives beside the network's, and gets this fraction of the memory.
const STAGING_MEMORY_DIVISOR: usize = 8;
/// The last attempt may be wider than planned by this fraction. A beam narrows itself when it runs late, and this lets
/// it widen when it runs early.
const HEADROOM_DIVISOR: usize = 4;
/// The copies of a solution that an attempt holds: two while a staged one grows, and one to compare with.
const SOLUTION_COPIES: usize = 3;
const MOVES_PER_BYTE: usize = 4;
/// The quarters of the spare time that a beam on a staged core gets. The rest is for a second beam, should it stall.
const CORE_QUARTERS: usize = 3;
/// The number of seeds that an attempt draws from.
const SEEDS: usize = 1 << 16;

/// One worker's search for a shorter solution.
pub trait Shorten: Send {
    /// Works for a fraction of a millisecond. `best` is the shortest solution known, and whatever
    /// is returned is shorter still.
    fn step(&mut self, best: &Moves, time: Time) -> Option<Moves>;

    /// The states scored so far.
    fn nodes(&self) -> u64;
}

/// The position must be solvable. Each variant searches differently.
pub fn shortener(position: &Position, metric: Metric, variant: usize, max_bytes: usize) -> Box<dyn Shorten> {
    // In one row or column tiles cannot pass each other, so groups leave nothing to match.
    match position.groups().filter(|_| !position.shape().is_line()) {
        Some(groups) => grouped::shortener(position, groups, metric, variant, max_bytes),
        None => Box::new(Shortener::new(position, metric, variant, max_bytes)),
    }
}

/// The search for a goal without groups.
struct Shortener {
    position: Position,
    metric: Metric,
    variant: usize,
    max_bytes: usize,
    pace: Pace,
    phase: Phase,
    /// Kept from one attempt to the next, since freeing a wide one takes longer than a step.
    beam: Beam,
    /// The width of the latest attempt, and zero before the first.
    width: usize,
    /// Whether time or memory rules out a wider attempt than the latest.
    is_widest: bool,
    random: Random,
    staging_nodes: u64,
}

enum Phase {
    Idle,
    Staging(Box<Attempt>),
    Finishing(Box<Attempt>, Box<Finish>),
    Comparing(Comparison),
}

/// A search of one stretch, from its first staged move to its last.
struct Attempt {
    stretch: Stretch,
    /// From the stretch's boards to the position that is staged.
    symmetry: Symmetry,
    staging: Staging,
    /// The length of the stretch in the best solution.
    known: usize,
    /// Whether the network is given the whole stretch, with no staging before it.
    is_direct: bool,
    /// The first attempt is worth finishing by any means, since the best solution may still be the constructive one.
    is_first: bool,
}

impl Shorten for Shortener {
    fn step(&mut self, best: &Moves, time: Time) -> Option<Moves> {
        let work_left = self.pace.work_left(time);
        self.phase = match std::mem::replace(&mut self.phase, Phase::Idle) {
            Phase::Idle => self.begin(best, work_left),
            Phase::Staging(attempt) => self.stage(attempt, best, work_left),
            Phase::Finishing(attempt, finish) => self.finish(attempt, finish, work_left),
            Phase::Comparing(mut comparison) => match comparison.step(best) {
                Poll::Ready(shorter) => return shorter,
                Poll::Pending => Phase::Comparing(comparison),
            },
        };
        None
    }

    fn nodes(&self) -> u64 {
        self.beam.nodes() + self.staging_nodes
    }
}

impl Shortener {
    fn new(position: &Position, metric: Metric, variant: usize, max_bytes: usize) -> Self {
        Self {
            position: position.clone(),
            metric,
            variant,
            max_bytes,
            pace: Pace::default(),
            phase: Phase::Idle,
            beam: Beam::default(),
            width: 0,
            is_widest: false,
            random: Random::new(variant as u64),
            staging_nodes: 0,
        }
    }

    fn begin(&mut self, best: &Moves, work_left: usize) -> Phase {
        let shape = self.position.shape();
        if shape.is_line() || best.is_empty() {
            return Phase::Idle;
        }
        let is_first = self.width == 0;
        let is_direct = shape.height() <= WeightSet::of(shape, self.metric).side();
        let stretch = if self.is_widest && is_direct {
            Stretch::random(best, &mut self.random)
        } else {
            Stretch::whole(is_direct && self.variant % 2 == 1)
        };
        let [board, goal] = stretch.ends(&self.position);
        let (position, symmetry) = Position::canonical(&board, &goal);
        let known = if is_direct { stretch.length(best, self.metric) } else { best.len() };
        let affordable = if !is_direct {
            work_left / projection::work_per_width(projection::moves_after_sweep(&position))
        } else if is_first {
            // The first attempt stays narrow whatever the time: `known` is still far too long to plan by.
            usize::MAX
        } else {
            work_left / (state_work(shape, self.metric) * full_layers(known, self.metric))
        };
        self.widen(affordable);
        let seed = self.random.below(SEEDS);
        let bytes = self.beam_bytes(best) / STAGING_MEMORY_DIVISOR;
        let staging = Staging::new(&position, self.metric, seed as u64, self.width, bytes);
        self.stage(Box::new(Attempt { stretch, symmetry, staging, known, is_direct, is_first }), best, work_left)
    }

    /// Sets the width of a new attempt, given the width that would take all the time left.
    fn widen(&mut self, affordable: usize) {
        let first = if self.position.tiles().len() > MANY_CELLS { MANY_CELLS_FIRST_WIDTH } else { FIRST_WIDTH };
        let planned = self.width.saturating_mul(GROWTH).max(first + self.variant % first);
        let is_last = affordable / GROWTH < planned;
        self.width = if is_last { affordable.saturating_add(affordable / HEADROOM_DIVISOR).max(1) } else { planned };
        self.is_widest |= is_last;
    }

    /// The memory that is left for beams.
    fn beam_bytes(&self, best: &Moves) -> usize {
        self.max_bytes.saturating_sub(FIXED_BYTES + SOLUTION_COPIES * best.len().div_ceil(MOVES_PER_BYTE))
    }

    fn stage(&mut self, mut attempt: Box<Attempt>, best: &Moves, work_left: usize) -> Phase {
        let nodes = attempt.staging.nodes();
        let core = attempt.staging.step(work_left);
        self.staging_nodes += attempt.staging.nodes() - nodes;
        let Some((board, goal)) = core else { return Phase::Staging(attempt) };
        if board == goal {
            return self.compare(*attempt, &Moves::default());
        }
        let work_left = work_left.saturating_sub(attempt.staging.last_resort());
        let affordable =
            work_left / (state_work(board.shape(), self.metric) * CORE_LAYERS_PER_CELL * board.shape().cells());
        let width = if attempt.is_direct { self.width } else { affordable.min(self.width.saturating_mul(GROWTH)) };
        let allowance = Allowance {
            width,
            bytes: self.beam_bytes(best) / STAGING_MEMORY_DIVISOR * (STAGING_MEMORY_DIVISOR - 1),
            known: attempt.known,
        };
        let finish = Box::new(Finish::start(&mut self.beam, &board, &goal, self.metric, allowance));
        self.is_widest |= attempt.is_direct && finish.width() < width;
        Phase::Finishing(attempt, finish)
    }

    fn finish(&mut self, mut attempt: Box<Attempt>, mut finish: Box<Finish>, work_left: usize) -> Phase {
        // An attempt that misses the deadline gives nothing, so the constructive solver finishes a late one.
        if (attempt.is_first || !attempt.is_direct)
            && attempt.staging.can_shrink()
            && attempt.staging.is_late(work_left)
        {
            finish.give_up();
        }
        let spare = work_left.saturating_sub(attempt.staging.last_resort()) / 4 * CORE_QUARTERS;
        match finish.step(&mut self.beam, if attempt.is_direct { work_left } else { spare }) {
            BeamStatus::Working => Phase::Finishing(attempt, finish),
            BeamStatus::Solved(moves) => self.compare(*attempt, &moves),
            BeamStatus::Stalled(moves) if attempt.staging.can_shrink() => {
                attempt.staging.shrink_core(&moves);
                attempt.is_direct = false;
                Phase::Staging(attempt)
            }
            BeamStatus::Stalled(_) | BeamStatus::NoShorter => Phase::Idle,
        }
    }

    fn compare(&self, Attempt { stretch, symmetry, staging, .. }: Attempt, last: &Moves) -> Phase {
        let mut found = staging.into_moves();
        last.iter().for_each(|direction| found.push_cancelling(direction));
        // A large board is searched whole and forwards, and copying its moves would take many steps.
        let solution =
            if stretch.is_whole_and_forwards() { found } else { stretch.splice(&symmetry.outward(found.iter())) };
        Phase::Comparing(Comparison::new(solution, self.metric))
    }
}

/// A board from the home of what lies in each cell.
fn board(shape: Shape, blank_home: usize, homes: impl IntoIterator<Item = usize>) -> Board {
    let number = |home| if home == blank_home { 0 } else { home as u32 + 1 - u32::from(home > blank_home) };
    let tiles: Vec<_> = homes.into_iter().map(number).collect();
    Board::new(Some(shape), &tiles).expect("the homes are a permutation")
}
