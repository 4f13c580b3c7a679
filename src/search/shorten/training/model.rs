//! The weights in floating point: their first values, and the optimiser (Adam) that moves them.

use std::ops::Range;

use itertools::{iproduct, izip};

use super::{
    super::{
        beam::MOVE,
        weights::{self, COUNT, FACTOR_BITS, MAX_SIDE, UNITS},
    },
    episode::Lesson,
    gradient,
};
use crate::puzzle::scramble::Random;

/// Weights that share a fixed-point scale and a learning rate.
pub struct Kind {
    pub range: Range<usize>,
    pub scale: f32,
    rate: f32,
}

/// In the order of the file. The rates are lower where a weight acts on more of the score.
pub const KINDS: [Kind; 6] = [
    Kind { range: weights::FACTORS, scale: (1 << FACTOR_BITS) as f32, rate: 0.008 },
    Kind { range: weights::BIASES, scale: (1 << (2 * FACTOR_BITS)) as f32, rate: 0.008 },
    Kind { range: weights::OUTPUTS, scale: MOVE as f32, rate: 0.003 },
    Kind { range: weights::GATES, scale: MOVE as f32, rate: 0.001 },
    Kind { range: weights::OFFSETS, scale: MOVE as f32, rate: 0.008 },
    Kind { range: weights::PAIRS, scale: MOVE as f32, rate: 0.004 },
];

/// How fast Adam's means of the gradient and of its square follow.
const MEAN_RATE: f32 = 0.1;
const SQUARE_RATE: f32 = 0.005;
/// Added to every gradient, so that the means of unused weights never become slow subnormal numbers.
const TINY: f32 = 1e-12;
const EPSILON: f32 = 1e-3;

pub struct Model {
    values: Vec<f32>,
    gradient: Vec<f32>,
    means: Vec<f32>,
    squares: Vec<f32>,
    /// How much of `squares` is still their first value of zero.
    unfilled: f32,
}

impl Model {
    /// A score that is mostly distance, and units that each watch some kind of tile near some place.
    pub fn new(random: &mut Random) -> Self {
        let mut values = vec![0.0; COUNT];
        let mut uniform = |low: f32, high: f32| low + (high - low) * random.below(1 << 16) as f32 / 65536.0;
        for unit in 0..UNITS {
            let (centre, radius) = (uniform(-0.5, 4.0), uniform(1.0, 3.0));
            let bump = |distance: f32| 0.6 * (1.0 - distance.abs() / radius).max(0.0);
            for (at, home) in iproduct!(0..MAX_SIDE, 0..MAX_SIDE) {
                let (from, to) = (at as f32, home as f32);
                let passes = bump(centre - centre.clamp(from.min(to), from.max(to)));
                let travel = 0.5 + 0.1 * (to - from).abs();
                values[weights::factor(false, at, home) + unit] = match unit % 5 {
                    0 => passes,
                    1 => passes * (to - from).abs().min(1.0),
                    2 => passes * (to - from).clamp(-1.0, 1.0),
                    3 => travel * bump(from - centre),
                    _ => travel * bump(to - centre),
                };
                values[weights::factor(true, at, home) + unit] = bump(from - centre);
            }
            values[weights::OUTPUTS.start + unit] = uniform(-0.1, 0.1);
        }
        for (dx, dy) in iproduct!(0..MAX_SIDE, 0..MAX_SIDE) {
            values[weights::offset(dx, dy)] = 0.7 * (dx + dy) as f32 + ((dx * dx + dy * dy) as f32).sqrt();
        }
        let [gradient, means, squares] = [(); 3].map(|()| vec![0.0; COUNT]);
        Self { values, gradient, means, squares, unfilled: 1.0 }
    }

    /// Gives a coordinate that no board has had yet the weights of the one before it.
    pub fn extend_to(&mut self, new: usize) {
        let values = &mut self.values;
        for (other, is_blank) in iproduct!(0..=new, [false, true]) {
            for (at, home) in [(new, other), (other, new)] {
                let source = weights::factor(is_blank, at.saturating_sub(1), home.saturating_sub(1));
                values.copy_within(source..source + UNITS, weights::factor(is_blank, at, home));
            }
        }
        for other in 0..=new {
            let [before, last, next] = [2, 1, 0].map(|back| weights::offset(new - back, other));
            values[next] = 2.0 * values[last] - values[before];
        }
        values.copy_within(weights::gate(new - 1)..weights::gate(new), weights::gate(new));
    }

    /// Takes one step, at a fraction `rate` of the full learning rates.
    pub fn learn<'a>(&mut self, lessons: impl Iterator<Item = &'a Lesson>, rate: f32) {
        lessons.for_each(|lesson| gradient::accumulate(&self.values, lesson, &mut self.gradient));
        self.unfilled = (self.unfilled * (1.0 - SQUARE_RATE)).max(TINY);
        for kind in &KINDS {
            let rate = rate * kind.rate * (1.0 - self.unfilled).sqrt();
            let [values, gradients, means, squares] =
                [&mut self.values, &mut self.gradient, &mut self.means, &mut self.squares]
                    .map(|all| &mut all[kind.range.clone()]);
            for (value, gradient, mean, square) in izip!(values, gradients, means, squares) {
                let gradient = std::mem::take(gradient) + TINY;
                *mean += MEAN_RATE * (gradient - *mean);
                *square += SQUARE_RATE * (gradient * gradient - *square);
                *value -= rate * *mean / (square.sqrt() + EPSILON);
            }
        }
    }

    /// The weights as they are in the file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let scaled =
            KINDS.iter().flat_map(|kind| self.values[kind.range.clone()].iter().map(|value| value * kind.scale));
        scaled.flat_map(|value| (value.round() as i16).to_le_bytes()).collect()
    }
}
