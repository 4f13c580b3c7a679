//! Ever shorter solutions, for as long as there is time.
//!
//! A [`Shortener`] makes one *attempt* after another, each with a wider beam than the last, and
//! sizes the final one to end just in time. On a board of up to 10x10 an attempt is a single
//! [`beam`] scored by a learned [`network`] (see [`finish`]). A larger board is first brought down
//! to that size by [`staging`], which also takes over when a beam strands a tile and never arrives.
//! [`train`] makes the network's [`weights`].

mod back_pointers;
mod beam;
mod comparison;
mod finish;
mod network;
mod pace;
mod patch;
mod staging;
mod stretch;
#[cfg(test)]
mod tests;
mod training;
mod weights;

use beam::Beam;
use comparison::Comparison;
use finish::{Allowance, Finish, Outcome, STATE_WORK};
use network::Network;
use pace::Pace;
pub use pace::Time;
use staging::Staging;
use stretch::Stretch;
pub use training::train;
use weights::MAX_SIDE;

use crate::puzzle::{Board, Metric, Moves, Position, Shape, scramble::Random};

/// The width of the first attempt, which on a 5x5 board takes under a millisecond.
const FIRST_WIDTH: usize = 16;
/// The ratio of one attempt's width to the last. Length falls with the logarithm of the width, so
/// large steps waste little, and an attempt that would take more than one part in `GROWTH` of the
/// time left is given all of it instead.
const GROWTH: usize = 8;
/// The beam on a staged core is sized as if it had this many layers, about twice what it has. The
/// time saved is for a second try, without which a stranded tile would waste all the staging.
const CORE_LAYERS: usize = 1200;
/// The memory for the network's tables, a working board and other things of fixed size.
const FIXED_BYTES: usize = 384 << 10;

/// One worker's search for a shorter solution.
pub struct Shortener {
    position: Position,
    metric: Metric,
    variant: usize,
    max_bytes: usize,
    pace: Pace,
    phase: Phase,
    /// Kept from one attempt to the next, since freeing a wide one takes longer than a step.
    beam: Beam<Network>,
    /// The width of the latest attempt, and zero before the first.
    width: usize,
    /// Whether time or memory rules out a wider attempt than the latest.
    is_widest: bool,
    random: Random,
    staging_nodes: u64,
}

enum Phase {
    Idle,
    Staging(Box<Staging>),
    Finishing(Box<Finish>, Setting),
    Comparing(Comparison),
}

/// What makes a beam's moves into a whole solution.
enum Setting {
    Stretch(Stretch),
    Core(Box<Staging>),
}

impl Shortener {
    /// The position must be solvable. Each variant searches differently.
    pub fn new(position: &Position, metric: Metric, variant: usize, max_bytes: usize) -> Self {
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

    /// Works for a fraction of a millisecond. `best` is the shortest solution known, and whatever
    /// is returned is shorter still.
    pub fn step(&mut self, best: &Moves, time: Time) -> Option<Moves> {
        let work_left = self.pace.work_left(time);
        self.phase = match std::mem::replace(&mut self.phase, Phase::Idle) {
            Phase::Idle => self.begin(best, work_left),
            Phase::Staging(staging) => self.stage(staging, best, work_left),
            Phase::Finishing(mut finish, setting) => match (finish.step(&mut self.beam, work_left), setting) {
                (Outcome::Working, setting) => Phase::Finishing(finish, setting),
                (Outcome::Solved(moves), setting) => self.judge(setting, &moves),
                (Outcome::NoShorter, _) => Phase::Idle,
                (Outcome::Stranded, setting) => {
                    let mut staging = match setting {
                        Setting::Core(staging) => staging,
                        Setting::Stretch(_) => self.staging(best),
                    };
                    if staging.shrink_core() { Phase::Staging(staging) } else { Phase::Idle }
                }
            },
            Phase::Comparing(comparison) => match comparison.step(best) {
                Ok(shorter) => return shorter,
                Err(comparison) => Phase::Comparing(comparison),
            },
        };
        None
    }

    /// The states scored so far.
    pub fn nodes(&self) -> u64 {
        self.beam.nodes() + self.staging_nodes
    }

    fn begin(&mut self, best: &Moves, work_left: usize) -> Phase {
        let shape = self.position.shape();
        if shape.is_line() || best.is_empty() {
            return Phase::Idle;
        }
        if shape.height() > MAX_SIDE {
            let distances =
                self.position.tiles().iter().enumerate().map(|(cell, &home)| shape.distance(cell, home.into()));
            self.widen(work_left / Staging::work_per_width(Staging::moves_for(shape.width(), distances)));
            return Phase::Staging(self.staging(best));
        }
        let (stretch, board, goal) = if self.is_widest {
            Stretch::random(&self.position, best, &mut self.random)
        } else {
            Stretch::whole(&self.position, self.variant % 2 == 1)
        };
        let known = best.len() - stretch.kept();
        // The first attempt stays narrow whatever the time: `known` is still far too long to plan by.
        self.widen(if self.width == 0 { usize::MAX } else { work_left / (STATE_WORK * known) });
        let allowance = Allowance { width: self.width, bytes: self.beam_bytes(best), known };
        let phase = self.finish(Setting::Stretch(stretch), &board, &goal, allowance);
        self.is_widest |= matches!(&phase, Phase::Finishing(finish, _) if finish.width() < self.width);
        phase
    }

    /// Sets the width of a new attempt, given the width that would take all the time left.
    fn widen(&mut self, affordable: usize) {
        let planned = self.width.saturating_mul(GROWTH).max(FIRST_WIDTH + self.variant % FIRST_WIDTH);
        let is_last = affordable / GROWTH < planned;
        // A beam narrows itself when it runs late, so the last gets room to widen too.
        self.width = if is_last { affordable.saturating_add(affordable / 4).max(1) } else { planned };
        self.is_widest |= is_last;
    }

    /// The memory for a beam. A staged solution takes up to twice its size as it grows, and a comparison
    /// copies the best.
    fn beam_bytes(&self, best: &Moves) -> usize {
        self.max_bytes.saturating_sub(FIXED_BYTES + 3 * best.len().div_ceil(4))
    }

    /// Its beam lives beside the network's, and gets an eighth of the memory.
    fn staging(&self, best: &Moves) -> Box<Staging> {
        Box::new(Staging::new(&self.position, self.metric, self.variant, self.width, self.beam_bytes(best) / 8))
    }

    fn stage(&mut self, mut staging: Box<Staging>, best: &Moves, work_left: usize) -> Phase {
        let nodes = staging.nodes();
        let core = staging.step(work_left);
        self.staging_nodes += staging.nodes() - nodes;
        let Some((board, goal)) = core else { return Phase::Staging(staging) };
        let width = (work_left / (STATE_WORK * CORE_LAYERS)).min(self.width.saturating_mul(GROWTH));
        let known = best.len().saturating_sub(staging.moves());
        let allowance = Allowance { width, bytes: self.beam_bytes(best), known };
        self.finish(Setting::Core(staging), &board, &goal, allowance)
    }

    fn finish(&mut self, setting: Setting, board: &Board, goal: &Board, allowance: Allowance) -> Phase {
        if board == goal {
            return self.judge(setting, &Moves::default());
        }
        let allowance = Allowance { bytes: allowance.bytes / 8 * 7, ..allowance };
        Phase::Finishing(Box::new(Finish::start(&mut self.beam, board, goal, self.metric, allowance)), setting)
    }

    fn judge(&self, setting: Setting, found: &Moves) -> Phase {
        let stretch = match setting {
            Setting::Stretch(stretch) => stretch,
            Setting::Core(staging) => Stretch::after(staging.into_moves()),
        };
        Phase::Comparing(Comparison::new(stretch.splice(found), self.metric))
    }
}

/// A board from the home of what lies in each cell.
fn board(shape: Shape, blank_home: usize, homes: impl IntoIterator<Item = usize>) -> Board {
    let number = |home| if home == blank_home { 0 } else { home as u32 + 1 - u32::from(home > blank_home) };
    let tiles: Vec<_> = homes.into_iter().map(number).collect();
    Board::new(Some(shape), &tiles).expect("the homes are a permutation")
}
