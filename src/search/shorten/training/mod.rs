//! Learning the network's weights from its own searches on random boards.
//!
//! Each round plays some [`episode`]s with the current weights while the [`model`] is fitted to
//! earlier ones. Boards begin at 3x3 and grow, because a beam that never reaches the goal teaches
//! nothing.
//!
//! The result depends on the seed alone. Every episode has its own seed, the fitting runs on one
//! thread, and its arithmetic is only what IEEE 754 specifies exactly, in a fixed order.

mod episode;
mod gradient;
mod model;

use std::collections::VecDeque;

use rayon::prelude::*;

use super::weights::{MAX_SIDE, SMALL_SIDE, Weights};
use crate::puzzle::{Board, Layout, Shape, scramble::Random};
use episode::{Episode, Lesson};
use model::Model;

const EPISODES_PER_ROUND: usize = 16;
/// The rounds over which the learning rate rises from nothing.
const WARM_UP: usize = 50;
/// Boards grow once this part of the largest are solved, as a mean over about `MASTERY_EPISODES`.
/// Until then, half of all episodes are of that size.
const MASTERY: f32 = 0.85;
const MASTERY_EPISODES: f32 = 150.0;
/// The lessons kept. More are drawn from more boards, but were labelled by older weights.
const MEMORY: usize = 6000;
/// The lessons in one step of the optimiser, and how often each is used on average.
const BATCH: usize = 48;
const REUSE: usize = 2;

/// What one set of weights is trained on.
struct Curriculum {
    /// The heights of its boards in ascending order, each as often as it should come up.
    heights: &'static [usize],
    rounds: usize,
}

/// Small boards have a curriculum of their own: in a shared one, the long solutions of large boards
/// would be most of the lessons. The second curriculum is short because it is not stable: over 1800
/// rounds, with the learning rate high for longer, it stopped solving large boards.
const CURRICULA: [Curriculum; 2] = [
    Curriculum { heights: &[4, 5, 5, 5, 5, 6, 6, 6, SMALL_SIDE, SMALL_SIDE], rounds: 4000 },
    Curriculum { heights: &[6, 7, 8, 9, MAX_SIDE], rounds: 480 },
];

/// The contents of `weights.bin`, which was made with seed 1. Progress goes to `report`, a line at a time.
pub fn train(seed: u64, report: &mut dyn FnMut(&str)) -> Vec<u8> {
    CURRICULA.iter().flat_map(|curriculum| follow(curriculum, seed, report)).collect()
}

fn follow(&Curriculum { heights, rounds }: &Curriculum, seed: u64, report: &mut dyn FnMut(&str)) -> Vec<u8> {
    let mut random = Random::new(seed);
    let mut model = Model::new(&mut random);
    let mut lessons = VecDeque::<Lesson>::new();
    let (mut side, mut mastery, mut fresh, mut tally) = (3, 0.0, 0, Tally::default());
    for round in 1..=rounds {
        if mastery > MASTERY && heights.last() > Some(&side) {
            model.extend_to(side);
            (side, mastery) = (side + 1, 0.0);
            report(&format!("round {round} of {rounds}: boards grow to {side}x{side}"));
        }
        let goals: Vec<_> = (0..EPISODES_PER_ROUND)
            .map(|_| {
                let is_newest = mastery <= MASTERY && random.below(2) == 0;
                let height = if is_newest { side } else { heights[random.below(heights.len())].min(side) };
                (choose_goal(&mut random, height), random.below(u32::MAX as usize) as u64)
            })
            .collect();
        let rate = (round as f32 / WARM_UP as f32).min(1.0 - round as f32 / rounds as f32);
        let bytes = model.to_bytes();
        let learn = || {
            for _ in 0..(fresh * REUSE).div_ceil(BATCH) {
                model.learn((0..BATCH).map(|_| &lessons[random.below(lessons.len())]), rate);
            }
        };
        let play = || -> Vec<_> {
            goals.par_iter().with_max_len(1).map(|(goal, seed)| episode::play(Weights(&bytes), goal, *seed)).collect()
        };
        let ((), episodes) = rayon::join(learn, play);

        fresh = episodes.iter().map(|episode| episode.lessons.len()).sum();
        for (episode, (goal, _)) in episodes.into_iter().zip(&goals) {
            if goal.shape().height() == side {
                mastery += (f32::from(episode.moves.is_some()) - mastery) / MASTERY_EPISODES;
            }
            tally.add(&episode);
            lessons.extend(episode.lessons);
        }
        lessons.drain(..lessons.len().saturating_sub(MEMORY));
        if round % rounds.div_ceil(10) == 0 {
            report(&format!("round {round} of {rounds}: {}", std::mem::take(&mut tally).summary()));
        }
    }
    model.to_bytes()
}

/// Mostly a square with the blank in a corner, like the boards that people bring.
fn choose_goal(random: &mut Random, height: usize) -> Board {
    let width = if random.below(4) == 0 { 2 + random.below(height - 1) } else { height };
    let mut goal = Layout::BlankFirst.board(Shape::of(width, height));
    if random.below(3) == 0 {
        goal.swap(0, random.below(width * height));
    }
    goal
}

#[derive(Default)]
struct Tally {
    episodes: usize,
    solved: usize,
    moves: usize,
    manhattan: usize,
}

impl Tally {
    fn add(&mut self, episode: &Episode) {
        self.episodes += 1;
        if let Some(moves) = episode.moves {
            self.solved += 1;
            self.moves += moves;
            self.manhattan += episode.manhattan;
        }
    }

    fn summary(&self) -> String {
        let ratio = self.moves as f64 / self.manhattan as f64;
        format!("solved {} of {} boards, in {ratio:.3} times their Manhattan sum", self.solved, self.episodes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_depend_on_the_seed_and_not_on_the_threads() {
        let train = |seed, threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| follow(&Curriculum { heights: &[4], rounds: 4 }, seed, &mut |_| ()))
        };
        assert!(train(1, 1) == train(1, 3));
        assert!(train(1, 1) != train(2, 1));
    }
}
