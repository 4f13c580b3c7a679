//! Learning the network's weights from its own searches on random boards.
//!
//! Each round plays a segment of some [`game`]s with the current weights while the [`model`] is
//! fitted to earlier ones. The small set starts from nothing, on boards that begin at 3x3 and grow,
//! because a beam that never reaches the goal teaches little. The other sets start from it. Each
//! set is then refined by a second [`course`].
//!
//! The result depends on the seed alone. Every game has its own seed, the fitting runs on one
//! thread, and its arithmetic is only what IEEE 754 specifies exactly, in a fixed order.

mod course;
mod game;
mod gradient;
mod model;
mod terms;

use std::collections::VecDeque;

use rayon::prelude::*;
use slided::internals::{
    Layout, Metric, Random, Shape,
    weights::{WeightSet, Weights},
};

use course::Course;
use game::{Game, GameResult, Lesson};
use model::Model;

/// The games that are played side by side.
const GAMES: usize = 16;
/// The rounds over which the learning rate rises from nothing. From there it falls to nothing at the end.
const WARM_UP: usize = 50;
/// Mastery is a mean over about this many games, divided by their height. Until the largest boards
/// are mastered, half of all games are of that size.
const MASTERY_GAMES: f32 = 750.0;
/// The lessons kept. More are drawn from more boards, but were labelled by older weights.
const KEPT_LESSONS: usize = 20_000;
/// The lessons in one step of the optimiser, and how often each is used on average.
const BATCH: usize = 64;
const REUSE: usize = 2;
/// About the runs of a solution for each of its single moves, which scales the first score in that metric.
const RUNS_PER_MOVE: f32 = 0.45;
/// About one game in so many is on a board that is not square, and one in so many has the blank's home anywhere.
const OBLONG_EVERY: usize = 4;
const MOVED_HOME_EVERY: usize = 3;
/// The summaries that a course reports.
const REPORTS: usize = 20;

/// The name and the contents of each file of weights. The shipped ones were made with seed 1.
/// Progress goes to `report`, a line at a time.
pub fn train(seed: u64, report: &(dyn Fn(&str) + Sync)) -> Vec<(String, Vec<u8>)> {
    let small = follow(Course::first(WeightSet::Small), Start::Nothing, seed, report);
    let from_small = |set| follow(Course::first(set), Start::Small(&small), seed, report);
    let (large, multi_tile) = rayon::join(|| from_small(WeightSet::Large), || from_small(WeightSet::LargeMultiTile));
    let refine = |(set, file): (WeightSet, &Vec<u8>)| {
        (format!("{}.bin", set.name()), follow(Course::second(set), Start::Trained(file), seed + 1, report))
    };
    WeightSet::ALL.into_par_iter().zip([&small, &large, &multi_tile, &multi_tile]).map(refine).collect()
}

/// The weights with which a course begins.
#[derive(Clone, Copy)]
enum Start<'a> {
    Nothing,
    /// The file of the small single-tile set.
    Small(&'a [u8]),
    /// A file that has mastered the course's metric and all its sizes.
    Trained(&'a [u8]),
}

fn follow(course: Course, start: Start, seed: u64, report: &(dyn Fn(&str) + Sync)) -> Vec<u8> {
    let Course { set, heights, rounds, .. } = course;
    let mut random = Random::new(seed);
    let gain = if set.metric() == Metric::MultiTile { RUNS_PER_MOVE } else { 1.0 };
    let (mut model, mut side, mut mastery) = match start {
        Start::Nothing => (Model::new(set, &mut random), 3, 0.0),
        Start::Small(file) => (Model::from_file(set, file, gain), WeightSet::Small.side(), 0.0),
        Start::Trained(file) => (Model::from_file(set, file, 1.0), set.side(), 1.0),
    };
    let mut games = Vec::new();
    let mut lessons = VecDeque::<Lesson>::new();
    let mut fresh = 0;
    let mut ended = Vec::new();
    for round in 1..=rounds {
        let report = |news: &str| report(&format!("{}, round {round} of {rounds}: {news}", set.name()));
        if mastery > course.mastery && heights.last() > Some(&side) {
            model.extend_to(side);
            side += 1;
            mastery = 0.0;
            report(&format!("boards grow to {side}x{side}"));
        }
        while games.len() < GAMES {
            let is_newest = mastery <= course.mastery && random.below(2) == 0;
            let height = if is_newest { side } else { heights[random.below(heights.len())].min(side) };
            games.push(new_game(course, &mut random, height));
        }
        let rate = course.rate * (round as f32 / WARM_UP as f32).min(1.0 - round as f32 / rounds as f32);
        let weights = Weights::read(set, &model.to_bytes());
        let learn = || {
            for _ in 0..(fresh * REUSE).div_ceil(BATCH) {
                model.learn((0..BATCH).map(|_| &lessons[random.below(lessons.len())]), rate);
            }
        };
        let play = || games.par_iter_mut().with_max_len(1).flat_map_iter(|game| game.play(&weights)).collect();
        let ((), new): (_, Vec<_>) = rayon::join(learn, play);

        fresh = new.len();
        lessons.extend(new);
        lessons.drain(..lessons.len().saturating_sub(KEPT_LESSONS));
        for game in games.extract_if(.., |game| game.is_over()) {
            if game.height == side {
                mastery += (f32::from(game.result.stalls == 0) - mastery) / (MASTERY_GAMES / side as f32);
            }
            ended.push(game.result);
        }
        if round % rounds.div_ceil(REPORTS) == 0 {
            report(&summary(&std::mem::take(&mut ended)));
        }
    }
    model.to_bytes()
}

/// Mostly a square with the blank's home in a corner, like the boards that people bring.
fn new_game(course: Course, random: &mut Random, height: usize) -> Game {
    let width = if random.below(OBLONG_EVERY) == 0 { 2 + random.below(height - 1) } else { height };
    let mut goal = Layout::BlankFirst.board(Shape::of(width, height));
    if random.below(MOVED_HOME_EVERY) == 0 {
        goal.swap(0, random.below(width * height));
    }
    Game::new(course, &goal, random.below(u32::MAX as usize) as u64)
}

fn summary(games: &[GameResult]) -> String {
    let sum = |of: fn(&GameResult) -> usize| games.iter().map(of).sum::<usize>();
    let ratio = sum(|game| game.moves) as f64 / sum(|game| game.manhattan) as f64;
    let stalls = sum(|game| game.stalls);
    format!("{} boards took {ratio:.3} times their Manhattan sum, with {stalls} stalls", games.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_depend_on_the_seed_and_not_on_the_threads() {
        let train = |seed, threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| {
                follow(Course { rounds: 4, ..Course::first(WeightSet::Small) }, Start::Nothing, seed, &|_| ())
            })
        };
        assert!(train(1, 1) == train(1, 3));
        assert!(train(1, 1) != train(2, 1));
    }

    #[test]
    fn a_short_course_learns_to_solve_small_boards() {
        let course = Course { heights: &[3], rounds: 40, ..Course::first(WeightSet::Small) };
        let moves = |file: &[u8]| -> usize {
            let weights = Weights::read(WeightSet::Small, file);
            let mut random = Random::new(2);
            let play = |mut game: Game| {
                while !game.is_over() {
                    game.play(&weights);
                }
                game.result.moves
            };
            (0..40).map(|_| new_game(course, &mut random, 3)).map(play).sum()
        };
        let untrained = Model::new(WeightSet::Small, &mut Random::new(1)).to_bytes();
        assert!(moves(&follow(course, Start::Nothing, 1, &|_| ())) < moves(&untrained) * 9 / 10);
    }
}
