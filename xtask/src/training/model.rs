//! The weights in floating point: their first values, and the optimiser (Adam) that moves them.

use std::ops::Range;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use itertools::{iproduct, izip};
use multiversion::multiversion;
use slided::internals::{
    Random,
    score::MOVE,
    simd::UNITS,
    weights::{self, FACTOR_BITS, OUTPUT_BITS, SUM_BITS, WeightSet},
};

use super::{
    game::Lesson,
    gradient::{self, Learner},
};

/// How fast Adam's means of the gradient and of its square follow.
const MEAN_RATE: f32 = 0.1;
const SQUARE_RATE: f32 = 0.005;
/// Added to every gradient, so that the means of unused weights never become slow subnormal numbers.
const TINY: f32 = 1e-12;
const EPSILON: f32 = 1e-3;

/// Weights that share a fixed-point scale and a learning rate.
struct ParameterGroup {
    range: Range<usize>,
    scale: f32,
    rate: f32,
}

/// In the order of the file. The rates are lower where a weight acts on more of the score.
fn parameter_groups(set: WeightSet) -> [ParameterGroup; 6] {
    let group = |range, bits: u32, rate| ParameterGroup { range, scale: (1 << bits) as f32, rate };
    [
        group(weights::BIASES, SUM_BITS, 0.008),
        group(weights::OUTPUTS, OUTPUT_BITS, 0.003),
        group(weights::GATES, OUTPUT_BITS, 0.001),
        group(weights::OFFSETS, MOVE.ilog2(), 0.008),
        group(weights::PAIRS, MOVE.ilog2(), 0.004),
        group(weights::FIRST_FACTOR..set.count(), FACTOR_BITS, 0.008),
    ]
}

/// Numbers that begin on a cache line, as rows then do.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([f32; 16]);

pub struct Model {
    set: WeightSet,
    values: Vec<CacheLine>,
    gradient: Vec<CacheLine>,
    means: Vec<CacheLine>,
    squares: Vec<CacheLine>,
    /// How much of `squares` is still their first value of zero.
    unfilled: f32,
    learner: Learner,
}

impl Model {
    fn zeros(set: WeightSet) -> Self {
        let lines = set.count() * size_of::<f32>() / size_of::<CacheLine>();
        let [values, gradient, means, squares] = [(); 4].map(|()| vec![CacheLine::default(); lines]);
        Self { set, values, gradient, means, squares, unfilled: 1.0, learner: Learner::default() }
    }

    /// A score that is mostly distance, and units that each watch some kind of tile near some place.
    pub fn new(set: WeightSet, random: &mut Random) -> Self {
        let mut model = Self::zeros(set);
        let values: &mut [f32] = cast_slice_mut(&mut model.values);
        let side = set.side();
        let mut uniform = |low: f32, high: f32| low + (high - low) * random.below(1 << 16) as f32 / 65536.0;
        for unit in 0..UNITS {
            let (centre, radius) = (uniform(-0.5, 4.0), uniform(1.0, 3.0));
            let bump = |distance: f32| 0.6 * (1.0 - distance.abs() / radius).max(0.0);
            for (at, home) in iproduct!(0..side, 0..side) {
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
        for (dx, dy) in iproduct!(0..side, 0..side) {
            values[weights::offset(dx, dy)] = 0.7 * (dx + dy) as f32 + ((dx * dx + dy * dy) as f32).sqrt();
        }
        model
    }

    /// Starts from the file of any set, with its score multiplied by `gain`.
    pub fn from_file(set: WeightSet, file: &[u8], gain: f32) -> Self {
        let mut model = Self::zeros(set);
        let values: &mut [f32] = cast_slice_mut(&mut model.values);
        for ParameterGroup { range, scale, .. } in parameter_groups(set) {
            let gain = if (weights::OUTPUTS.start..weights::FIRST_FACTOR).contains(&range.start) { gain } else { 1.0 };
            for (value, &word) in izip!(&mut values[range.clone()], &file.as_chunks().0[range.start..]) {
                *value = gain * f32::from(i16::from_le_bytes(word)) / scale;
            }
        }
        model
    }

    /// Gives a coordinate that no board has had yet the weights of the one before it.
    pub fn extend_to(&mut self, new: usize) {
        let values: &mut [f32] = cast_slice_mut(&mut self.values);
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

    #[cfg(test)]
    pub fn values(&self) -> &[f32] {
        cast_slice(&self.values)
    }

    /// Takes one step, at a fraction `rate` of the full learning rates.
    pub fn learn<'a>(&mut self, lessons: impl Iterator<Item = &'a Lesson>, rate: f32) {
        let gradient = cast_slice_mut(&mut self.gradient);
        for lesson in lessons {
            gradient::accumulate(&mut self.learner, cast_slice(&self.values), lesson, gradient);
        }
        gradient[weights::NO_COST] = 0.0;
        self.unfilled = (self.unfilled * (1.0 - SQUARE_RATE)).max(TINY);
        for group in parameter_groups(self.set) {
            let [values, gradients, means, squares] =
                [&mut self.values, &mut self.gradient, &mut self.means, &mut self.squares]
                    .map(|all| &mut cast_slice_mut(all)[group.range.clone()]);
            adam(values, gradients, means, squares, rate * group.rate * (1.0 - self.unfilled).sqrt());
        }
    }

    /// The weights as they are in the file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut words = vec![[0; 2]; self.set.count()];
        for ParameterGroup { range, scale, .. } in parameter_groups(self.set) {
            round(&cast_slice(&self.values)[range.clone()], scale, &mut words[range]);
        }
        words.into_flattened()
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn adam(values: &mut [f32], gradients: &mut [f32], means: &mut [f32], squares: &mut [f32], rate: f32) {
    for (value, gradient, mean, square) in izip!(values, gradients, means, squares) {
        let gradient = std::mem::take(gradient) + TINY;
        *mean += MEAN_RATE * (gradient - *mean);
        *square += SQUARE_RATE * (gradient * gradient - *square);
        *value -= rate * *mean / (square.sqrt() + EPSILON);
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn round(values: &[f32], scale: f32, words: &mut [[u8; 2]]) {
    for (value, word) in izip!(values, words) {
        *word = ((value * scale).round_ties_even() as i16).to_le_bytes();
    }
}
