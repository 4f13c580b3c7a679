//! A random board being solved by a narrow beam, a segment at a time, and what there is to learn from it.
//!
//! A beam only ever compares states that are near each other, so the differences between such
//! states matter more than their level. The two get their labels in different ways:
//!
//! - Within a [`Lesson`], states from around one stretch of the path, each is labelled by a short look
//!   ahead. Such labels are cheap and have little noise.
//! - The lesson as a whole is shifted to the moves that the path still took, blended with the later
//!   estimates as in TD(λ). A look ahead cannot set the level: where it is stuck, its labels rise
//!   without end, and flatten the score everywhere else.
//!
//! Where the beam stalls, the constructive solver fills the outer lines and the game goes on with
//! the rest. So every game ends, and a stall is charged for.

use slided::internals::{
    Board, Construction, Direction, Metric, Position, Random,
    beam::{Beam, Leaf, Limits},
    finish::BestLeaf,
    network::Network,
    score::{MOVE, Root, Score},
    staging::core_of,
    weights::Weights,
};

use super::course::{Course, Size};

/// One state in this many along the path leads to an example.
const SPACING: usize = 2;
/// The weight of the path's own length against the next lesson's estimate.
const LAMBDA: f32 = 0.85;

pub struct Example {
    /// The moves along the path since the last example, and then those off it.
    pub moves: u8,
    pub detour: u8,
    pub label: f32,
}

pub struct Lesson {
    pub start: Position,
    /// Those of each example in turn.
    pub moves: Vec<Direction>,
    pub examples: Vec<Example>,
}

/// A lesson whose level is yet to be set.
struct Draft {
    lesson: Lesson,
    /// The sums over its examples of the moves made before each, and of the estimate.
    time: f32,
    estimate: f32,
}

pub struct Game {
    course: Course,
    position: Position,
    random: Random,
    beam: Beam,
    /// That of the whole board.
    pub height: usize,
    pub result: GameResult,
}

#[derive(Clone, Copy, Default)]
pub struct GameResult {
    pub moves: usize,
    pub manhattan: usize,
    pub stalls: usize,
}

fn in_moves(score: i32) -> f32 {
    score as f32 / MOVE as f32
}

impl Game {
    pub fn new(course: Course, goal: &Board, seed: u64) -> Self {
        let mut random = Random::new(seed);
        let (position, _) = Position::canonical(&random.uniform(goal), goal);
        let result = GameResult { manhattan: position.manhattan() as usize, ..GameResult::default() };
        Self { course, position, random, beam: Beam::default(), height: goal.shape().height(), result }
    }

    pub fn is_over(&self) -> bool {
        self.position.is_solved()
    }

    /// Plays a segment.
    pub fn play(&mut self, weights: &Weights) -> Vec<Lesson> {
        if self.is_over() {
            return Vec::new();
        }
        let network = Network::new(weights, self.position.space());
        let mut beam = std::mem::take(&mut self.beam);
        let (root, _) = network.root(&self.position);
        let limits = self.limits(self.course.segment);
        beam.start(&network, &root, limits);
        let mut record = BestLeaf::new(&beam, limits.metric);
        while !record.is_final() && record.depth() < limits.depth {
            beam.advance(&network, limits.width, &mut { usize::MAX });
            record.note(&beam);
        }
        let end = record.leaf();
        let drafts = self.follow(&network, &mut beam, root, end);
        self.beam = beam;
        let mut rest = in_moves(end.score).max(0.0);
        self.result.moves += end.depth;
        if record.is_final() && !end.is_goal {
            let moves = self.fill_outer_lines();
            let (_, estimate) = Network::new(weights, self.position.space()).root(&self.position);
            let after = if self.is_over() { 0.0 } else { in_moves(estimate).max(0.0) };
            rest = (moves as f32 + after).min(rest + self.course.max_penalty);
            self.result.moves += moves;
            self.result.stalls += 1;
        }
        set_levels(drafts, end.depth as f32 + rest)
    }

    fn limits(&self, Size { width, depth }: Size) -> Limits {
        Limits { width, depth, metric: self.course.set.metric() }
    }

    /// Makes the moves to a leaf, and takes examples on the way.
    fn follow(&mut self, network: &Network, beam: &mut Beam, mut root: Root, end: Leaf) -> Vec<Draft> {
        let path = beam.path_to(end);
        let look_ahead = self.limits(self.course.look_ahead);
        let moves: Vec<_> = (1..).zip(path.chunk_by(|a, b| look_ahead.metric == Metric::MultiTile && a == b)).collect();
        let mut drafts = Vec::new();
        let mut aside = root.clone();
        for stretch in moves.chunks(self.course.lesson_moves) {
            let lesson = Lesson { start: self.position.clone(), moves: Vec::new(), examples: Vec::new() };
            let mut draft = Draft { lesson, time: 0.0, estimate: 0.0 };
            let mut taken = 0;
            for &(time, run) in stretch {
                let Lesson { moves, examples, .. } = &mut draft.lesson;
                let mut estimate = 0;
                for &direction in run {
                    estimate = root.slide(network, direction);
                    self.position.slide(direction);
                    moves.push(direction);
                }
                if self.random.below(SPACING) == 0 {
                    aside.copy_from(&root);
                    let on_path = moves.len();
                    let estimate = in_moves(self.detour(network, &mut aside, moves).unwrap_or(estimate));
                    let label = look(network, beam, &aside, look_ahead).unwrap_or(estimate);
                    examples.push(Example {
                        moves: (on_path - taken) as u8,
                        detour: (moves.len() - on_path) as u8,
                        label,
                    });
                    draft.time += time as f32;
                    draft.estimate += estimate;
                    taken = moves.len();
                }
            }
            drafts.extend((taken > 0).then_some(draft));
        }
        drafts
    }

    /// Adds a few random moves, and returns the score after them. Without those, every example would
    /// be one that the search had chosen for its luck.
    fn detour(&mut self, network: &Network, root: &mut Root, moves: &mut Vec<Direction>) -> Option<i32> {
        let shape = network.shape();
        let mut estimate = None;
        for _ in 0..self.random.below(self.course.max_detour + 1) {
            let mut direction = Direction::from_bits(self.random.below(4));
            let mut tiles = 1;
            if self.course.set.metric() == Metric::MultiTile {
                if moves.last().is_some_and(|last| last.is_vertical() == direction.is_vertical()) {
                    direction = direction.transposed();
                }
                tiles += self.random.below(shape.height() - 1);
            }
            for _ in 0..tiles {
                if shape.step(root.blank, direction).is_some() {
                    estimate = Some(root.slide(network, direction));
                    moves.push(direction);
                }
            }
        }
        estimate
    }

    /// Leaves a smaller board, and returns the moves that took.
    fn fill_outer_lines(&mut self) -> usize {
        let mut construction = Construction::new(&self.position);
        let metric = self.course.set.metric();
        let Some(core) = (2..self.position.shape().height()).rev().find(|&core| construction.next_gap(core).is_some())
        else {
            self.position = Position::solved(self.position.space());
            return metric.length(&construction.step().expect("one block is left")) as usize;
        };
        while construction.next_gap(core).is_some() {
            construction.place_next(core);
        }
        let (board, goal) = core_of(&construction);
        self.position = Position::canonical(&board, &goal).0;
        metric.length(construction.workspace().moves()) as usize
    }
}

/// The moves from a state by a look ahead, unless that dies out. It may take back the moves that led
/// here, which teaches that no move changes the distance by more than one. Without that, training fails.
fn look(network: &Network, beam: &mut Beam, root: &Root, limits: Limits) -> Option<f32> {
    if root.hash == 0 {
        return Some(0.0);
    }
    beam.start(network, root, limits);
    loop {
        match beam.best()? {
            Leaf { depth, is_goal: true, .. } => return Some(depth as f32),
            Leaf { depth, score, .. } if depth == limits.depth => return Some(depth as f32 + in_moves(score).max(1.0)),
            _ => beam.advance(network, limits.width, &mut { usize::MAX }),
        };
    }
}

/// Shifts each lesson's labels, from the last lesson backwards, given when the game is expected to end.
fn set_levels(drafts: Vec<Draft>, mut arrival: f32) -> Vec<Lesson> {
    let shifted = |Draft { mut lesson, time, estimate }| {
        let count = lesson.examples.len() as f32;
        let shift = arrival - (time + lesson.examples.iter().map(|example| example.label).sum::<f32>()) / count;
        lesson.examples.iter_mut().for_each(|example| example.label += shift);
        arrival = LAMBDA * arrival + (1.0 - LAMBDA) * (time + estimate) / count;
        lesson
    };
    drafts.into_iter().rev().map(shifted).collect()
}
