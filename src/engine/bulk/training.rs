//! Training sets: different boards, divided evenly over some distances, each with its optimal moves.
//!
//! A distance that has few boards is listed by breadth-first search, and its rows are drawn from that list. The others
//! are filled by *descents*. A descent finds a board at one distance by rejection, which is dear, and then follows
//! optimal moves, each of which gives a row at the next distance for less than the last.
//!
//! Every choice is made by the seed from true distances, and descents are taken in the order of their numbers. So the
//! rows depend on neither the tables nor the workers. They do depend on each constant here.

use std::{ops::RangeInclusive, sync::Arc, time::Duration};

use itertools::Itertools;

use super::{
    optimal,
    prover::{Optimum, Prover, Stop},
    quota,
    run::{self, Options, Questions},
};
use crate::{
    engine::{
        engine::Engine,
        error::Error,
        offload::{Work, cost},
    },
    platform::{self, memory},
    puzzle::{
        Board, Goal, Metric, Problem,
        scramble::{self, Candidate, Candidates, Dealt, Level, Random},
    },
};

/// The most tiles in all the rows of a set, which then take 1 GiB.
const MAX_CELLS: usize = 1 << 28;
/// The memory that a process must have for each tile of a set, which it holds in several copies beside its tables.
const BYTES_PER_CELL: usize = 32;

/// Listing ends at a distance that has this many times the boards that are wanted of any. Descents seldom repeat there.
const PLENTY: usize = 2;
/// A puzzle whose boards have up to so many tiles in all is listed whole, since its farthest distances have few boards
/// too. That includes 3x3 and 5x2.
const MOST_CELLS_LISTED_WHOLE: usize = 20_000_000;
/// The rows of one descent are related, so descents are kept short enough that there are at least this many. Up to so
/// many rows, each has its own.
const FEWEST_DESCENTS: usize = 1000;
/// The tiles in the rows of one round of descents, which bounds its memory.
const CELLS_PER_ROUND: usize = 1 << 22;
/// The nanoseconds for each tile of a board that is listed, kept or shuffled.
const HANDLING_PER_CELL: u64 = 20;

/// The uses of random numbers. With the seed and a serial number, each has numbers of its own.
#[derive(Clone, Copy)]
enum Draw {
    Sample = 16,
    Start,
    Moves,
    Shuffle,
}

/// The most tiles that a set may have in this process.
pub fn max_training_cells() -> usize {
    MAX_CELLS.min(memory::limit() / BYTES_PER_CELL)
}

#[derive(Clone)]
pub struct TrainingRequest {
    pub goal: Goal,
    pub metric: Metric,
    pub seed: u64,
    pub count: usize,
    /// It is not empty, and ends at [`scramble::MAX_DISTANCE`] at most.
    pub distances: RangeInclusive<u32>,
    /// That of each row.
    pub time_limit: Duration,
}

impl TrainingRequest {
    fn random(&self, draw: Draw, number: u64) -> Random {
        Random::keyed([self.seed, draw as u64, number, 0])
    }

    fn handling(&self, boards: usize) -> Duration {
        cost(boards.saturating_mul(self.goal.shape().cells()).min(MAX_CELLS), HANDLING_PER_CELL)
    }
}

#[derive(Default)]
pub struct TrainingRows {
    /// The labels of one board after another.
    pub tiles: Vec<u32>,
    pub distances: Vec<u32>,
    /// Whether moving a tile up, down, left or right begins an optimal solution.
    pub optimal_moves: Vec<[bool; 4]>,
}

pub async fn training_set(engine: Arc<Engine>, request: TrainingRequest) -> Result<TrainingRows, Error> {
    engine.tables().expect_boards(request.count);
    let rows = fill(&engine, Arc::new(request)).await;
    engine.tables().expect_boards(0);
    rows
}

async fn fill(engine: &Arc<Engine>, request: Arc<TrainingRequest>) -> Result<TrainingRows, Error> {
    let offload = engine.offload();
    let options = Options { time_limit: request.time_limit, uses_cache: false };
    let begin = {
        let request = request.clone();
        move || Filling::new(request)
    };
    let mut set = offload.run(Work::Admitted, request.handling(usize::MAX), begin).await??;
    let mut last_gain = engine.runtime().now();
    while set.rows.distances.len() < request.count {
        let descents = run::answer_all(engine, set.next_round(), options).await;
        let descents =
            descents.map_err(|(_, error)| if error.is_time_out() { Error::ScrambleUnfinished } else { error })?;
        let rows_before = set.rows.distances.len();
        let keeping = request.handling(descents.iter().map(Vec::len).sum());
        set = offload.run(Work::Admitted, keeping, move || set.keep(descents)).await?;
        let now = engine.runtime().now();
        if set.rows.distances.len() > rows_before {
            last_gain = now;
        } else if now - last_gain > request.time_limit {
            return Err(Error::ScrambleUnfinished);
        }
    }
    offload.run(Work::Admitted, request.handling(request.count), move || set.shuffled()).await
}

/// A set that is being made.
struct Filling {
    request: Arc<TrainingRequest>,
    rows: TrainingRows,
    dealt: Dealt,
    /// The boards that were drawn from lists, with their distances, until their optimal moves are found.
    sampled: Vec<(Board, u32)>,
    /// By distance, the rows that are still to come from descents.
    missing: Vec<usize>,
    descents_begun: u64,
}

impl Filling {
    fn new(request: Arc<TrainingRequest>) -> Result<Self, Error> {
        let (lists, mut missing) = list_scarce_distances(&request);
        let total = missing.iter().sum();
        if total < request.count {
            return Err(Error::TooFewBoards { wanted: request.count, boards: total });
        }
        let mut random = request.random(Draw::Sample, 0);
        let mut sampled = Vec::new();
        for (distance, mut boards) in (0..).zip(lists) {
            let quota = std::mem::take(&mut missing[distance as usize]);
            sampled.extend((0..quota).map(|_| (boards.swap_remove(random.below(boards.len())), distance)));
        }
        let dealt = Dealt::new(&request.goal);
        Ok(Self { request, rows: TrainingRows::default(), dealt, sampled, missing, descents_begun: 0 })
    }

    /// The descents that would complete the set if none met a board twice, as far as a round has room.
    fn next_round(&mut self) -> Round {
        let mut room = (CELLS_PER_ROUND / self.request.goal.shape().cells()).max(1);
        let mut descents = Vec::new();
        while room > 0
            && let Some((board, distance)) = self.sampled.pop()
        {
            descents.push(Descent { number: 0, start: Some(board), distances: distance..=distance });
            room -= 1;
        }
        let most_rows = self.request.count.div_ceil(FEWEST_DESCENTS);
        let mut missing = self.missing.clone();
        while room > 0
            && let Some(top) = missing.iter().rposition(|&rows| rows > 0)
        {
            missing.truncate(top + 1);
            let rows = missing.iter().rev().take(most_rows.min(room)).take_while(|&&rows| rows > 0).count();
            let bottom = top + 1 - rows;
            missing[bottom..].iter_mut().for_each(|rows| *rows -= 1);
            descents.push(Descent { number: self.descents_begun, start: None, distances: bottom as u32..=top as u32 });
            self.descents_begun += 1;
            room -= rows;
        }
        Round { request: self.request.clone(), descents }
    }

    /// Adds the rows whose boards are new.
    fn keep(mut self, descents: Vec<Vec<Row>>) -> Self {
        for Row { board, distance, optimal_moves } in descents.into_iter().flatten() {
            if self.dealt.insert(&board) {
                // Nothing is missing at a distance that was listed.
                let missing = &mut self.missing[distance as usize];
                *missing = missing.saturating_sub(1);
                self.rows.tiles.extend(board.shown());
                self.rows.distances.push(distance);
                self.rows.optimal_moves.push(optimal_moves);
            }
        }
        self
    }

    fn shuffled(self) -> TrainingRows {
        let Self { request, mut rows, .. } = self;
        let cells = request.goal.shape().cells();
        let mut random = request.random(Draw::Shuffle, 0);
        for last in (1..rows.distances.len()).rev() {
            let other = random.below(last + 1);
            (0..cells).for_each(|cell| rows.tiles.swap(last * cells + cell, other * cells + cell));
            rows.distances.swap(last, other);
            rows.optimal_moves.swap(last, other);
        }
        rows
    }
}

/// The boards at each distance from 0, for as long as those are few, and the rows that are wanted at every distance.
fn list_scarce_distances(request: &TrainingRequest) -> (Vec<Vec<Board>>, Vec<usize>) {
    let TrainingRequest { goal, metric, count, distances, .. } = request;
    let farthest = scramble::farthest(goal, *metric).unwrap_or(u32::MAX);
    let may_have_rows = |distance| distances.contains(&distance) && distance <= farthest;
    let mut available = (0..=*distances.end()).map(|it| if may_have_rows(it) { usize::MAX } else { 0 }).collect_vec();
    let is_small =
        scramble::solvable_boards(goal).is_some_and(|all| all <= MOST_CELLS_LISTED_WHOLE / goal.shape().cells());
    let most_listed = |available: &[usize]| match is_small {
        true => usize::MAX,
        false => PLENTY * quota::divide(*count, available).into_iter().max().unwrap_or(0),
    };

    let mut lists = Vec::new();
    let mut next = Level::first(goal, *metric, most_listed(&available));
    while let Some(level) = next {
        let distance = lists.len();
        if level.boards().is_empty() {
            available[distance..].fill(0);
            break;
        }
        available[distance] = available[distance].min(level.boards().len());
        lists.push(if available[distance] > 0 { level.boards().to_vec() } else { Vec::new() });
        next = (lists.len() < available.len()).then(|| level.next(most_listed(&available))).flatten();
    }
    (lists, quota::divide(*count, &available))
}

struct Round {
    request: Arc<TrainingRequest>,
    descents: Vec<Descent>,
}

struct Descent {
    number: u64,
    /// Its first board, unless that has to be found.
    start: Option<Board>,
    /// It gives a row for each, from the farthest.
    distances: RangeInclusive<u32>,
}

struct Row {
    board: Board,
    distance: u32,
    optimal_moves: [bool; 4],
}

impl Round {
    async fn start(&self, descent: &Descent, prover: &mut Prover) -> Result<(Problem, Optimum), Stop> {
        let TrainingRequest { goal, metric, .. } = &*self.request;
        let distance = *descent.distances.end();
        if let Some(board) = &descent.start {
            let problem = Problem::if_solvable(board.clone(), goal, *metric).expect("moves can be undone");
            let optimum = prover.optimum_within(&problem, 0..=distance).await?.filter(|it| it.length == distance);
            return Ok((problem, optimum.ok_or(Error::Internal("a listed board is at another distance"))?));
        }
        let random = self.request.random(Draw::Start, descent.number);
        let mut candidates = Candidates::unguided(random, goal.clone(), *metric, distance);
        loop {
            if let Candidate::Board(problem, _) = candidates.propose()
                && problem.position.parity(*metric).is_none_or(|parity| parity == distance % 2)
                && let Some(optimum) = prover.optimum_within(&problem, 0..=distance).await?
                && optimum.length == distance
            {
                return Ok((problem, optimum));
            } else if prover.is_out_of_time() {
                return Err(Error::ScrambleUnfinished.into());
            }
            platform::yield_now().await;
        }
    }
}

impl Questions for Round {
    type Answer = Vec<Row>;

    fn count(&self) -> usize {
        self.descents.len()
    }

    async fn answer(&self, index: usize, prover: &mut Prover) -> Result<Vec<Row>, Stop> {
        let descent = &self.descents[index];
        let (mut problem, mut optimum) = self.start(descent, prover).await?;
        let mut random = self.request.random(Draw::Moves, descent.number);
        let mut last = None;
        let mut rows = Vec::new();
        loop {
            let mut moves = optimal::find(prover, &problem, &optimum, last).await?;
            let optimal_moves = optimal::tile_directions(&moves);
            rows.push(Row { board: problem.board, distance: optimum.length, optimal_moves });
            if optimum.length == *descent.distances.start() {
                return Ok(rows);
            }
            let chosen = moves.swap_remove(random.below(moves.len()));
            problem = chosen.problem;
            optimum = chosen.optimum;
            last = Some(chosen.blank_direction);
            prover.begin_row().await;
        }
    }
}
