//! The network in floating point, and the gradient of its error on a lesson.

use itertools::izip;
use multiversion::multiversion;
use slided::internals::{simd::UNITS, weights};

use super::{
    game::Lesson,
    terms::{Boundary, ExampleTerms, Terms},
};

/// What an error in a lesson's level counts for, against errors within it. More drowns the small
/// differences in noise, and less lets the scale drift: in short runs, both 0.02 and 0.3 did worse.
const LEVEL_WEIGHT: f32 = 0.08;
/// Errors are clipped to these, so that a stalled beam does not outweigh the others.
const MAX_ERROR: f32 = 6.0;
const MAX_LEVEL_ERROR: f32 = 5.0;
/// A unit's sum is pushed back from beyond this, well before its fixed-point form would wrap.
const MAX_SUM: f32 = 200.0;
const PUSH_BACK: f32 = 0.01;
/// The numbers that are added side by side, in an order that is the same on every processor.
const LANES: usize = 16;
const HALF: usize = UNITS / 2;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct FloatRow([f32; UNITS]);

const ZEROS: FloatRow = FloatRow([0.0; UNITS]);

/// The values within the network for one example.
struct Pass {
    sums: FloatRow,
    outputs: FloatRow,
    estimate: f32,
}

/// The buffers for one lesson after another.
#[derive(Default)]
pub struct Learner {
    terms: Terms,
    passes: Vec<Pass>,
    errors: Vec<f32>,
}

/// Adds a lesson's gradient to `gradient`.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub fn accumulate(learner: &mut Learner, values: &[f32], lesson: &Lesson, gradient: &mut [f32]) {
    learner.forward(values, lesson);
    let errors = izip!(&learner.passes, &lesson.examples).map(|(pass, example)| pass.estimate - example.label);
    let level = errors.clone().sum::<f32>() / lesson.examples.len() as f32;
    let shared = LEVEL_WEIGHT * level.clamp(-MAX_LEVEL_ERROR, MAX_LEVEL_ERROR);
    learner.errors.clear();
    learner.errors.extend(errors.map(|error| (error - level).clamp(-MAX_ERROR, MAX_ERROR) + shared));
    learner.backward(values, gradient);
}

/// The rows that are added to an example's sums, and to its outputs, each with the axis that uses it.
#[inline(always)]
fn plain_rows(example: &ExampleTerms) -> [impl Iterator<Item = (usize, usize)>; 2] {
    let [x, y] = example.blank.map(weights::gate);
    let rows = |start, count| [(start, 0), (start, 1), (x, 0), (y, 1)].into_iter().take(count);
    [rows(weights::BIASES.start, 2), rows(weights::OUTPUTS.start, 4)]
}

#[inline(always)]
fn activity(sum: f32) -> f32 {
    if sum > 0.0 { sum } else { 0.0 }
}

impl Learner {
    #[inline(always)]
    fn forward(&mut self, values: &[f32], lesson: &Lesson) {
        self.terms.list(lesson);
        self.passes.clear();
        let mut path_sums = ZEROS;
        let mut path_cost = 0.0;
        for example in &self.terms.examples {
            let [start, middle, end] = example.boundaries;
            path_cost += self.add_terms(values, start, middle, &mut path_sums);
            let mut sums = path_sums;
            let mut outputs = ZEROS;
            let cost = path_cost + self.add_terms(values, middle, end, &mut sums);
            for (total, rows) in izip!([&mut sums, &mut outputs], plain_rows(example)) {
                for (start, axis) in rows {
                    add_row(&mut total.0, row(values, start), axis);
                }
            }
            let mut lanes = [0.0; LANES];
            for (sums, outputs) in izip!(sums.0.as_chunks::<LANES>().0, outputs.0.as_chunks::<LANES>().0) {
                for lane in 0..LANES {
                    lanes[lane] += activity(sums[lane]) * outputs[lane];
                }
            }
            self.passes.push(Pass { sums, outputs, estimate: cost + lanes.iter().sum::<f32>() });
        }
    }

    /// Adds the products between two boundaries to `sums`, and returns the costs between them.
    #[inline(always)]
    fn add_terms(&self, values: &[f32], start: Boundary, end: Boundary, sums: &mut FloatRow) -> f32 {
        let mut total = *sums;
        for &([x, y], sign) in &self.terms.products[start.products..end.products] {
            let (x, y) = (row(values, x), row(values, y));
            for unit in 0..HALF {
                total.0[unit] += sign * x[unit] * y[unit + HALF];
                total.0[unit + HALF] += sign * x[unit + HALF] * y[unit];
            }
        }
        *sums = total;
        self.terms.costs[start.costs..end.costs].iter().map(|&(index, sign)| sign * values[usize::from(index)]).sum()
    }

    #[inline(always)]
    fn backward(&self, values: &[f32], gradient: &mut [f32]) {
        let mut by_path_sum = ZEROS;
        let mut path_error = 0.0;
        for (example, pass, &error) in izip!(&self.terms.examples, &self.passes, &self.errors).rev() {
            let mut by_sum = ZEROS;
            let mut by_output = ZEROS;
            for unit in 0..UNITS {
                let sum = pass.sums.0[unit];
                let excess = if sum.abs() > MAX_SUM { sum - MAX_SUM.copysign(sum) } else { 0.0 };
                let slope = if sum >= 0.0 { pass.outputs.0[unit] } else { 0.0 };
                by_sum.0[unit] = error * slope + PUSH_BACK * excess;
                by_output.0[unit] = error * activity(sum);
                by_path_sum.0[unit] += by_sum.0[unit];
            }
            for (by, rows) in izip!([&by_sum, &by_output], plain_rows(example)) {
                for (start, axis) in rows {
                    add_row(row_mut(gradient, start), &by.0, axis);
                }
            }
            path_error += error;
            let [start, middle, end] = example.boundaries;
            self.charge_terms(values, [middle, end], &by_sum, error, gradient);
            self.charge_terms(values, [start, middle], &by_path_sum, path_error, gradient);
        }
    }

    /// Adds to the gradient of the terms between two boundaries, given that of the sums and of the estimate.
    #[inline(always)]
    fn charge_terms(
        &self,
        values: &[f32],
        [start, end]: [Boundary; 2],
        by: &FloatRow,
        error: f32,
        gradient: &mut [f32],
    ) {
        for &(index, sign) in &self.terms.costs[start.costs..end.costs] {
            gradient[usize::from(index)] += sign * error;
        }
        for &([x, y], sign) in &self.terms.products[start.products..end.products] {
            let to = row_mut(gradient, x);
            let other = row(values, y);
            for unit in 0..HALF {
                to[unit] += sign * by.0[unit] * other[unit + HALF];
                to[unit + HALF] += sign * by.0[unit + HALF] * other[unit];
            }
            let to = row_mut(gradient, y);
            let other = row(values, x);
            for unit in 0..HALF {
                to[unit + HALF] += sign * by.0[unit] * other[unit];
                to[unit] += sign * by.0[unit + HALF] * other[unit + HALF];
            }
        }
    }
}

#[inline(always)]
fn row(values: &[f32], start: usize) -> &[f32; UNITS] {
    values[start..].first_chunk().expect("the row is within the weights")
}

#[inline(always)]
fn row_mut(values: &mut [f32], start: usize) -> &mut [f32; UNITS] {
    values[start..].first_chunk_mut().expect("the row is within the weights")
}

/// Adds a row, with its halves swapped for the vertical axis.
#[inline(always)]
fn add_row(total: &mut [f32; UNITS], row: &[f32; UNITS], axis: usize) {
    let (first, second) = (&row[axis * HALF..][..HALF], &row[(1 - axis) * HALF..][..HALF]);
    for unit in 0..HALF {
        total[unit] += first[unit];
        total[unit + HALF] += second[unit];
    }
}

#[cfg(test)]
mod tests {
    use slided::internals::{
        Layout, Shape,
        network::Network,
        score::{MOVE, Root},
        weights::WeightSet,
    };

    use super::*;
    use crate::training::{course::Course, game::Game, model::Model};

    fn lesson(set: WeightSet, shape: Shape, home: usize) -> Lesson {
        let mut goal = Layout::BlankFirst.board(shape);
        goal.swap(0, home);
        Game::new(Course::second(set), &goal, 5).play(set.shipped()).swap_remove(2)
    }

    #[test]
    fn floating_and_fixed_point_networks_agree_along_a_lesson() {
        for (set, width, height, home) in
            [(WeightSet::Small, 2, 7, 0), (WeightSet::SmallMultiTile, 5, 5, 12), (WeightSet::Large, 9, 12, 7)]
        {
            let lesson = lesson(set, Shape::of(width, height), home);
            let mut learner = Learner::default();
            learner.forward(Model::from_file(set, set.file(), 1.0).values(), &lesson);
            let network = Network::new(set.shipped(), lesson.start.space());
            let (mut root, _) = network.root(&lesson.start);
            let mut moves = lesson.moves.iter();
            for (example, pass) in izip!(&lesson.examples, &learner.passes) {
                let mut follow = |root: &mut Root, count: u8| {
                    moves.by_ref().take(count.into()).fold(None, |_, &way| Some(root.slide(&network, way)))
                };
                let on_path = follow(&mut root, example.moves);
                let fixed = follow(&mut root.clone(), example.detour).or(on_path).unwrap();
                // Each tile's products are rounded down to a 64th.
                let error = pass.estimate - fixed as f32 / MOVE as f32;
                assert!(error.abs() < 0.5 + (width * height) as f32 / 25.0, "{error} in {set:?}");
            }
        }
    }

    #[test]
    fn the_gradient_agrees_with_finite_differences() {
        const STEP: f32 = 1.0 / 512.0;
        let lesson = lesson(WeightSet::Small, Shape::of(4, 5), 1);
        let mut learner = Learner::default();
        let mut values = Model::from_file(WeightSet::Small, WeightSet::Small.file(), 1.0).values().to_vec();
        let mut gradient = vec![0.0; values.len()];
        learner.forward(&values, &lesson);
        learner.errors = vec![1.0; lesson.examples.len()];
        learner.backward(&values, &mut gradient);
        assert!(gradient.iter().step_by(23).filter(|slope| slope.abs() > 1.0).count() > 10);
        for index in (0..values.len()).step_by(23) {
            let [low, high] = [-STEP, STEP].map(|step| {
                values[index] += step;
                learner.forward(&values, &lesson);
                values[index] -= step;
                learner.passes.iter().map(|pass| pass.estimate).sum::<f32>()
            });
            assert!(((high - low) / (2.0 * STEP) - gradient[index]).abs() < 0.3, "weight {index}");
        }
    }
}
