//! What each set of weights is trained on, and how its examples are labelled.

use slided::internals::weights::WeightSet;

/// A beam's width, and the most layers that it has.
#[derive(Clone, Copy)]
pub struct Size {
    pub width: usize,
    pub depth: usize,
}

#[derive(Clone, Copy)]
pub struct Course {
    pub set: WeightSet,
    /// The heights of its boards in ascending order, each as often as it should come up.
    pub heights: &'static [usize],
    pub rounds: usize,
    /// The fraction of the full learning rates at which it starts.
    pub rate: f32,
    /// Boards grow once this fraction of the largest are solved with no stall.
    pub mastery: f32,
    /// The beam that plays a segment of a game. Wider ones play better but yield no more lessons.
    pub segment: Size,
    /// The beam that labels an example. A deeper one gives better labels, and so fewer in the time.
    pub look_ahead: Size,
    /// The moves of the path that one lesson covers, and the most random ones that lead off it.
    pub lesson_moves: usize,
    pub max_detour: usize,
    /// The most that a stall adds to the moves expected. On large boards its true cost would drown all else.
    pub max_penalty: f32,
}

impl Course {
    /// The course in which a set learns to play. The small multi-tile set shares that of the large one.
    pub const fn first(set: WeightSet) -> Self {
        let small = Self {
            set,
            heights: &[4, 5, 5, 5, 6, 6, 7, 7],
            rounds: 24_000,
            rate: 1.0,
            mastery: 0.7,
            segment: Size { width: 16, depth: 300 },
            look_ahead: Size { width: 5, depth: 10 },
            lesson_moves: 9,
            max_detour: 3,
            max_penalty: f32::INFINITY,
        };
        match set {
            WeightSet::Small => small,
            WeightSet::Large => Self {
                heights: &[8, 9, 10, 10, 10, 11, 11, 12],
                rounds: 6000,
                rate: 0.25,
                mastery: 0.8,
                max_penalty: 10.0,
                ..small
            },
            WeightSet::SmallMultiTile | WeightSet::LargeMultiTile => Self {
                set: WeightSet::LargeMultiTile,
                heights: &[4, 5, 5, 5, 6, 6, 6, 7, 8, 9, 10, 10],
                rounds: 4500,
                rate: 0.25,
                mastery: 0.8,
                segment: Size { width: 14, depth: 300 },
                look_ahead: Size { width: 3, depth: 7 },
                max_detour: 1,
                max_penalty: 5.0,
                ..small
            },
        }
    }

    /// The course that refines a set, on its own sizes. Labels are noisy, so it gains by many of them at a low rate.
    pub const fn second(set: WeightSet) -> Self {
        let first = Self { set, rate: 0.15, ..Self::first(set) };
        match set {
            WeightSet::Small => Self { rounds: 9000, rate: 0.1, ..first },
            WeightSet::Large => Self { rounds: 6000, ..first },
            WeightSet::SmallMultiTile => Self { heights: &[5, 5, 6, 6, 6, 7], rounds: 12_000, ..first },
            WeightSet::LargeMultiTile => Self { heights: &[8, 9, 10, 10], rounds: 4500, ..first },
        }
    }
}
