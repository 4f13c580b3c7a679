//! One random board solved by a narrow beam, and what there is to learn from it.
//!
//! A beam only ever compares states that are near each other, so the differences between such
//! states matter more than their level. The two get their labels in different ways:
//!
//! - Within a [`Lesson`], a handful of states from around one part of the path, each is labelled by
//!   a short look ahead. Such labels are cheap and have little noise.
//! - The lesson as a whole is shifted to the moves that the path still took, blended with the later
//!   estimates as in TD(λ). A look ahead cannot set the level: where it is stuck, its labels rise
//!   without end, and flatten the score everywhere else.

use super::super::{
    beam::{Beam, Limits, MOVE, Progress},
    network::Network,
    weights::Weights,
};
use crate::puzzle::{Board, Direction, Metric, Position, scramble::Random};

/// The width of the beam that solves the board. Wider ones play better but yield no more lessons.
const PATH_WIDTH: usize = 20;
/// The look ahead. One of half the width and depth taught about as well; neither is critical.
const LOOK_AHEAD: Limits = Limits { width: 4, depth: 8, metric: Metric::SingleTile };
/// One state in this many along the path is an example, after up to `MAX_DETOUR` random moves.
/// Without those, every example would be one that the search had chosen for its luck.
const SPACING: usize = 2;
const MAX_DETOUR: usize = 3;
/// The weight of the path's own length against the next lesson's estimate.
const LAMBDA: f32 = 0.75;
/// A path that does not arrive is charged this much for each unit of Manhattan sum left, and a fine
/// besides: a rough price of mending it, which matters only while a size is new.
const STRANDED_COST: usize = 3;
const STRANDED_FINE: usize = 30;

pub const LESSON_SIZE: usize = 8;

pub struct Example {
    pub position: Position,
    pub moves: f32,
}

/// [`LESSON_SIZE`] examples.
pub type Lesson = Vec<Example>;

pub struct Episode {
    pub lessons: Vec<Lesson>,
    /// The length of the solution, if one was found.
    pub moves: Option<usize>,
    pub manhattan: usize,
}

struct Search {
    path: Vec<Direction>,
    /// The estimated moves from the start, and from the end of the path.
    estimate: f32,
    rest: f32,
}

struct Sample {
    example: Example,
    /// The moves along the path to where it was taken.
    time: f32,
    estimate: f32,
}

pub fn play(weights: Weights, goal: &Board, seed: u64) -> Episode {
    let mut random = Random::new(seed);
    let (mut position, _) = Position::canonical(&random.uniform(goal), goal);
    let (network, mut beam) = (Network::new(weights, position.space()), Beam::default());
    let manhattan = position.manhattan() as usize;
    let limits = Limits { width: PATH_WIDTH, depth: 5 * manhattan / 2 + 40, metric: Metric::SingleTile };
    let Some(Search { mut path, rest, .. }) = search(&network, &mut beam, &position, limits) else {
        return Episode { lessons: Vec::new(), moves: None, manhattan };
    };
    let moves = (rest == 0.0).then_some(path.len());
    let total = moves.unwrap_or_else(|| cut_losses(&position, &mut path));

    let mut samples = Vec::new();
    for (time, direction) in path.into_iter().enumerate() {
        if random.below(SPACING) == 0 {
            let position = detour(&position, &mut random);
            if let Some(Search { path, estimate, rest }) = search(&network, &mut beam, &position, LOOK_AHEAD) {
                let example = Example { position, moves: path.len() as f32 + rest };
                samples.push(Sample { example, time: time as f32, estimate });
            }
        }
        position.slide(direction);
    }
    Episode { lessons: into_lessons(samples, total as f32), moves, manhattan }
}

/// None if the position is solved already, or the beam dies out.
fn search(network: &Network, beam: &mut Beam<Network>, position: &Position, limits: Limits) -> Option<Search> {
    if position.is_solved() {
        return None;
    }
    let (root, estimate) = network.root(position, limits);
    beam.start(network, root);
    let mut work = usize::MAX;
    let (end, rest) = loop {
        if let Progress::Solved(goal) = beam.advance(network, limits.width, &mut work) {
            break (goal, 0);
        }
        if beam.depth() >= limits.depth {
            let best = beam.best()?;
            break (best, (estimate.sum + best.score()).max(MOVE));
        }
    };
    let [estimate, rest] = [estimate.sum + estimate.outlook, rest].map(|score| score as f32 / MOVE as f32);
    Some(Search { path: beam.path_to(end), estimate, rest })
}

/// Ends a path that did not arrive where it was last worth following, and returns its charge.
fn cut_losses(start: &Position, path: &mut Vec<Direction>) -> usize {
    let mut position = start.clone();
    let charges = (1..).zip(path.iter()).map(|(length, &direction)| {
        position.slide(direction);
        (length + STRANDED_COST * position.manhattan() as usize + STRANDED_FINE, length)
    });
    let (charge, length) = charges.min().expect("the path has a move");
    path.truncate(length);
    charge
}

fn detour(position: &Position, random: &mut Random) -> Position {
    let mut position = position.clone();
    for _ in 0..random.below(MAX_DETOUR + 1) {
        let direction = Direction::from_bits(random.below(4));
        if position.shape().step(position.blank(), direction).is_some() {
            position.slide(direction);
        }
    }
    position
}

/// Groups the samples from the goal backwards, and sets the level of each group.
fn into_lessons(mut samples: Vec<Sample>, mut arrival: f32) -> Vec<Lesson> {
    let mut lessons = Vec::new();
    while let Some(start) = samples.len().checked_sub(LESSON_SIZE) {
        let mean = |of: fn(&Sample) -> f32| samples[start..].iter().map(of).sum::<f32>() / LESSON_SIZE as f32;
        let (time, estimate) = (mean(|sample| sample.time), mean(|sample| sample.estimate));
        let shift = arrival - time - mean(|sample| sample.example.moves);
        let shifted = |Sample { example, .. }| Example { moves: example.moves + shift, ..example };
        lessons.push(samples.drain(start..).map(shifted).collect());
        arrival = LAMBDA * arrival + (1.0 - LAMBDA) * (time + estimate);
    }
    lessons
}
