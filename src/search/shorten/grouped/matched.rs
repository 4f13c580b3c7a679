//! Shortening towards one board that meets the goal, which is chosen again as tiles move.
//!
//! Each attempt keeps a beginning of the best solution, matches the tiles to cells from there, and
//! gives that plain problem to a [`Shortener`] for some of the time. A large board has time for one
//! attempt only. It is first swept, and matched again whenever that has brought its tiles nearer.

use std::{task::Poll, time::Duration};

use super::{
    super::{Shorten, Shortener, Time, comparison::Comparison, staging::core_of, sweep::Sweep},
    matching::Matching,
    random_prefix,
};
use crate::{
    puzzle::{Metric, Moves, Position, scramble::Random},
    search::constructive::Construction,
};

/// Boards of more cells have time for one attempt only, and solutions that are too long to replay in a step.
const MAX_CELLS_TO_REPEAT: usize = 144;
/// An attempt gets this fraction of the time left, but no more than all attempts before it had together. It gets
/// `LEAST_TIME` in any case.
const TIME_DIVISOR: u32 = 6;
const LEAST_TIME: Duration = Duration::from_millis(5);
/// About one attempt in so many keeps none of the best solution, in case that began badly.
const WHOLE_ATTEMPT_EVERY: usize = 4;
/// The percent of its Manhattan sum that a large board has left when it is matched again.
const REMATCH_AT: i32 = 70;
/// The exchanges that a matching tries for each tile of a small board and of a large one.
const TRIES_PER_TILE: usize = 200;
const SWEPT_TRIES_PER_TILE: usize = 20;
/// The number of seeds that matchings and sweeps draw from.
const SEEDS: usize = 1 << 30;

pub struct Matched {
    position: Position,
    metric: Metric,
    variant: usize,
    max_bytes: usize,
    random: Random,
    /// The moves that the present attempt keeps.
    kept: Moves,
    /// The time spent at which it ends, unless it is the only one.
    ends_at: Option<Duration>,
    is_swept: bool,
    phase: Phase,
    comparison: Option<Comparison>,
    earlier_nodes: u64,
}

enum Phase {
    Idle,
    Matching(Box<Matching>),
    Sweeping {
        sweep: Box<Sweep>,
        board: Box<Construction>,
        /// The Manhattan sum at which the tiles are matched again.
        until: i32,
    },
    /// Making a first solution of the matched position.
    Constructing {
        plain: Position,
        construction: Box<Construction>,
    },
    Shortening {
        shortener: Box<Shortener>,
        /// The solution to beat.
        known: Moves,
        /// The time spent when it began.
        began: Duration,
    },
}

impl Matched {
    pub fn new(position: &Position, metric: Metric, variant: usize, max_bytes: usize) -> Self {
        Self {
            position: position.clone(),
            metric,
            variant,
            max_bytes,
            random: Random::new(variant as u64),
            kept: Moves::default(),
            ends_at: None,
            is_swept: false,
            phase: Phase::Idle,
            comparison: None,
            earlier_nodes: 0,
        }
    }

    fn may_repeat(&self) -> bool {
        self.position.tiles().len() <= MAX_CELLS_TO_REPEAT
    }

    fn seed(&mut self) -> u64 {
        self.random.below(SEEDS) as u64
    }

    fn begin(&mut self, best: &Moves, time: Time) -> Phase {
        let is_whole = self.ends_at.is_none() || self.random.below(WHOLE_ATTEMPT_EVERY) == 0;
        self.kept = if is_whole { Moves::default() } else { random_prefix(best, &mut self.random) };
        let share = (time.left / TIME_DIVISOR).min(time.spent).max(LEAST_TIME);
        self.ends_at = self.may_repeat().then_some(time.spent + share);
        self.match_from(self.position.after(&self.kept))
    }

    fn match_from(&mut self, start: Position) -> Phase {
        let tries = if self.may_repeat() { TRIES_PER_TILE } else { SWEPT_TRIES_PER_TILE };
        Phase::Matching(Matching::new(start, tries, Random::new(self.seed())).into())
    }

    fn sweep(&mut self, plain: &Position, best: &Moves, time: Time) -> Phase {
        let board = Construction::new(plain);
        let sweep = Sweep::new(&board, self.metric, self.seed()).minding_drift();
        if sweep.is_done() || self.is_swept {
            // A large board's shortener only compares lengths with the solution that it is given.
            return self.shorten(plain, best.clone(), time);
        }
        let until = sweep.distance() * REMATCH_AT / 100;
        Phase::Sweeping { sweep: sweep.into(), board: board.into(), until }
    }

    fn keep_swept(&mut self, construction: Construction) -> Phase {
        let (board, goal) = core_of(&construction);
        self.kept.append(&construction.into_moves());
        self.match_from(Position::canonical(&board, &goal).0.with_groups(self.position.groups().cloned()))
    }

    fn shorten(&self, plain: &Position, known: Moves, time: Time) -> Phase {
        let shortener = Shortener::new(plain, self.metric, self.variant, self.max_bytes).into();
        Phase::Shortening { shortener, known, began: time.spent }
    }

    fn compare(&mut self, found: &Moves) {
        let mut whole = self.kept.clone();
        whole.append(found);
        let whole = if self.may_repeat() { self.position.until_solved(whole.iter()) } else { whole };
        self.comparison = Some(Comparison::new(whole, self.metric));
    }
}

impl Shorten for Matched {
    fn step(&mut self, best: &Moves, time: Time) -> Option<Moves> {
        if let Some(comparison) = &mut self.comparison {
            let Poll::Ready(shorter) = comparison.step(best) else { return None };
            self.comparison = None;
            return shorter;
        }
        self.phase = match std::mem::replace(&mut self.phase, Phase::Idle) {
            Phase::Idle => self.begin(best, time),
            Phase::Matching(mut matching) => match matching.step() {
                Some(plain) if self.may_repeat() => {
                    Phase::Constructing { construction: Construction::new(&plain).into(), plain }
                }
                Some(plain) => self.sweep(&plain, best, time),
                None => Phase::Matching(matching),
            },
            Phase::Sweeping { mut sweep, mut board, until } => {
                sweep.step(&mut board);
                self.is_swept = sweep.is_done();
                if self.is_swept || sweep.distance() <= until {
                    self.keep_swept(*board)
                } else {
                    Phase::Sweeping { sweep, board, until }
                }
            }
            Phase::Constructing { plain, mut construction } => match construction.step() {
                Some(first) => self.shorten(&plain, first, time),
                None => Phase::Constructing { plain, construction },
            },
            Phase::Shortening { shortener, .. } if self.ends_at.is_some_and(|end| time.spent >= end) => {
                self.earlier_nodes += shortener.nodes();
                Phase::Idle
            }
            Phase::Shortening { mut shortener, known, began } => {
                let left = self.ends_at.map_or(time.left, |end| time.left.min(end - time.spent));
                let shorter = shortener.step(&known, Time { spent: time.spent - began, left });
                if let Some(found) = &shorter {
                    self.compare(found);
                }
                Phase::Shortening { shortener, known: shorter.unwrap_or(known), began }
            }
        };
        None
    }

    fn nodes(&self) -> u64 {
        self.earlier_nodes + if let Phase::Shortening { shortener, .. } = &self.phase { shortener.nodes() } else { 0 }
    }
}
