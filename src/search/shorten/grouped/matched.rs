//! Shortening towards one board that meets the goal, which is chosen again as tiles move.
//!
//! Each attempt keeps a beginning of the best solution, matches the tiles to cells from there, and
//! gives that plain problem to a [`Shortener`] for some of the time. A large board has time for one
//! attempt only. It is first swept, and matched again whenever that has brought its tiles nearer.

use std::time::Duration;

use super::super::{Shorten, Shortener, Time, comparison::Comparison, staging::core_of, sweep::Sweep};
use super::random_prefix;
use crate::{
    puzzle::{Metric, Moves, Position, scramble::Random},
    search::constructive::{Construction, Point},
};

/// Boards of more cells have time for one attempt only, and solutions that are too long to replay in a step.
const MAX_CELLS_TO_REPEAT: usize = 144;
/// An attempt gets this fraction of the time left, but no more than the attempts before it had, or than the least.
const TIME_DIVISOR: u32 = 6;
const LEAST_TIME: Duration = Duration::from_millis(5);
/// About one attempt in so many keeps none of the best solution, in case that began badly.
const WHOLE_ATTEMPT_EVERY: usize = 4;
/// The percent of its Manhattan sum that a large board has left when it is matched again.
const REMATCH_AT: i32 = 70;
/// The exchanges that a matching tries for each tile of a small board and of a large one, and in one step.
const TRIES_PER_TILE: usize = 200;
const SWEPT_TRIES_PER_TILE: usize = 20;
const STEP_TRIES: usize = 10_000;

pub struct Matched {
    position: Position,
    metric: Metric,
    variant: usize,
    max_bytes: usize,
    random: Random,
    /// The moves that the present attempt keeps, and the time spent at which it ends.
    kept: Moves,
    ends_at: Option<Duration>,
    is_swept: bool,
    phase: Phase,
    comparison: Option<Comparison>,
    earlier_nodes: u64,
}

enum Phase {
    Idle,
    Matching(Box<Matching>),
    /// With the Manhattan sum to sweep down to.
    Sweeping(Box<(Sweep, Construction)>, i32),
    Constructing(Position, Box<Construction>),
    /// With the solution to beat, and the time spent when it began.
    Shortening(Box<Shortener>, Moves, Duration),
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

    fn begin(&mut self, best: &Moves, time: Time) -> Phase {
        let is_whole = self.ends_at.is_none() || self.random.below(WHOLE_ATTEMPT_EVERY) == 0;
        self.kept = if is_whole { Moves::default() } else { random_prefix(best, &mut self.random) };
        let share = (time.left / TIME_DIVISOR).min(time.spent).max(LEAST_TIME);
        self.ends_at = self.may_repeat().then_some(time.spent + share);
        self.match_from(self.position.after(&self.kept))
    }

    fn match_from(&mut self, start: Position) -> Phase {
        let tries = if self.may_repeat() { TRIES_PER_TILE } else { SWEPT_TRIES_PER_TILE };
        Phase::Matching(Matching::new(start, tries, Random::new(self.random.below(1 << 30) as u64)).into())
    }

    fn sweep(&mut self, plain: &Position, best: &Moves, time: Time) -> Phase {
        let board = Construction::new(plain);
        let sweep = Sweep::new(&board, self.metric, self.random.below(1 << 30) as u64).minding_drift();
        if sweep.is_done() || self.is_swept {
            // A large board's shortener only compares lengths with the solution that it is given.
            return self.shorten(plain, best.clone(), time);
        }
        let until = sweep.distance() * REMATCH_AT / 100;
        Phase::Sweeping((sweep, board).into(), until)
    }

    fn keep_swept(&mut self, construction: Construction) -> Phase {
        let (board, goal) = core_of(&construction);
        self.kept.append(&construction.into_moves());
        self.match_from(Position::canonical(&board, &goal).0.with_groups(self.position.groups().cloned()))
    }

    fn shorten(&self, plain: &Position, known: Moves, time: Time) -> Phase {
        Phase::Shortening(Shortener::new(plain, self.metric, self.variant, self.max_bytes).into(), known, time.spent)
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
        if let Some(comparison) = self.comparison.take() {
            return comparison.step(best).map_err(|unfinished| self.comparison = Some(unfinished)).ok()?;
        }
        self.phase = match std::mem::replace(&mut self.phase, Phase::Idle) {
            Phase::Idle => self.begin(best, time),
            Phase::Matching(mut matching) => match matching.step() {
                Some(plain) if self.may_repeat() => {
                    Phase::Constructing(plain.clone(), Construction::new(&plain).into())
                }
                Some(plain) => self.sweep(&plain, best, time),
                None => Phase::Matching(matching),
            },
            Phase::Sweeping(mut sweeping, until) => {
                let (sweep, board) = &mut *sweeping;
                sweep.step(board);
                self.is_swept = sweep.is_done();
                if self.is_swept || sweep.distance() <= until {
                    self.keep_swept(sweeping.1)
                } else {
                    Phase::Sweeping(sweeping, until)
                }
            }
            Phase::Constructing(plain, mut construction) => match construction.step() {
                Some(first) => self.shorten(&plain, first, time),
                None => Phase::Constructing(plain, construction),
            },
            Phase::Shortening(shortener, ..) if self.ends_at.is_some_and(|end| time.spent >= end) => {
                self.earlier_nodes += shortener.nodes();
                Phase::Idle
            }
            Phase::Shortening(mut shortener, known, began) => {
                let left = self.ends_at.map_or(time.left, |end| time.left.min(end - time.spent));
                let shorter = shortener.step(&known, Time { spent: time.spent - began, left });
                shorter.iter().for_each(|found| self.compare(found));
                Phase::Shortening(shortener, shorter.unwrap_or(known), began)
            }
        };
        None
    }

    fn nodes(&self) -> u64 {
        self.earlier_nodes + if let Phase::Shortening(shortener, ..) = &self.phase { shortener.nodes() } else { 0 }
    }
}

/// Gives each tile a cell of its group, by exchanges that lower the sum of the squares of their
/// distances. Ways that cross then cost more than ways that do not, as they do in moves.
struct Matching {
    start: Position,
    random: Random,
    /// The homes of each group's tiles, and by home the cell of the tile that is bound for it.
    members: Vec<Vec<usize>>,
    cells: Vec<usize>,
    points: Vec<Point>,
    /// The homes that share their group, and the tries that are left.
    movable: Vec<usize>,
    tries: usize,
    is_odd: bool,
    /// Of the latest tries that lowered nothing, the one that costs least.
    cheapest: Option<(i32, [usize; 2])>,
}

impl Matching {
    fn new(start: Position, tries_per_tile: usize, random: Random) -> Self {
        let mut members = start.groups().expect("the position has groups").members();
        let shape = start.shape();
        members.iter_mut().for_each(|homes| homes.retain(|&home| home != start.space().home));
        let movable: Vec<_> = members.iter().filter(|homes| homes.len() > 1).flatten().copied().collect();
        let mut cells = vec![0; shape.cells()];
        start.tiles().iter().enumerate().for_each(|(cell, &home)| cells[usize::from(home)] = cell);
        let points = (0..shape.cells()).map(|cell| Point::of(shape, cell)).collect();
        let tries = tries_per_tile * movable.len();
        Self { start, random, members, cells, points, movable, tries, is_odd: false, cheapest: None }
    }

    /// Ends with a position that has no groups, and is solvable.
    fn step(&mut self) -> Option<Position> {
        let groups = self.start.groups()?.clone();
        for _ in 0..STEP_TRIES {
            // An odd number of exchanges needs one more, so the tries go on until there is one to make.
            if self.tries == 0 && (!self.is_odd || self.cheapest.is_some()) {
                self.cheapest.filter(|_| self.is_odd).inspect(|&(_, [a, b])| self.cells.swap(a, b));
                return Some(self.start.renamed(&self.cells));
            }
            self.tries = self.tries.saturating_sub(1);
            let a = self.movable[self.tries % self.movable.len()];
            let others = &self.members[groups.of(a)];
            let b = others[self.random.below(others.len())];
            let [homes, tiles] = [[a, b], [self.cells[a], self.cells[b]]].map(|[a, b]| self.points[a] - self.points[b]);
            let rise = homes.x * tiles.x + homes.y * tiles.y;
            if rise < 0 {
                self.cells.swap(a, b);
                self.is_odd = !self.is_odd;
                self.cheapest = None;
            } else if a != b && self.cheapest.is_none_or(|(least, _)| rise < least) {
                self.cheapest = Some((rise, [a, b]));
            }
        }
        None
    }
}
