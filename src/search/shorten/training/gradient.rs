//! The network in floating point, and the gradient of its error on a lesson.

use std::array;

use multiversion::multiversion;

use super::{
    super::weights::{self, BLANK_CODE, UNITS},
    episode::{Example, LESSON_SIZE},
};
use crate::puzzle::Position;

/// What an error in a lesson's level counts for, against errors within it. More drowns the small
/// differences in noise, and less lets the scale drift. In short runs on 7x7, 0.1 beat 0.02 and 0.5.
const LEVEL_WEIGHT: f32 = 0.08;
/// Errors are clipped to these, so that a stranded beam does not outweigh the others.
const MAX_ERROR: f32 = 6.0;
const MAX_LEVEL_ERROR: f32 = 20.0;
/// A unit's sum is pushed back from beyond this, well before its fixed-point form would wrap.
const MAX_SUM: f32 = 48.0;
const PUSH_BACK: f32 = 0.05;

type Row = [f32; UNITS];
const ZEROS: Row = [0.0; UNITS];
const ONES: Row = [1.0; UNITS];

/// The weights that a position uses. A pair is a horizontal row and a vertical one.
struct Features {
    factors: Vec<[usize; 2]>,
    outputs: [[usize; 2]; 2],
    costs: Vec<usize>,
    sides: [usize; 2],
}

/// The values within the network for one position.
struct Pass {
    features: Features,
    /// For each axis, the sum of the factors of tiles at home. Their product is the goal's sum.
    at_home: [Row; 2],
    sums: Row,
    outputs: Row,
    estimate: f32,
}

/// Adds a lesson's gradient to `gradient`.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub fn accumulate(values: &[f32], lesson: &[Example], gradient: &mut [f32]) {
    let mut passes = Vec::with_capacity(LESSON_SIZE);
    for example in lesson {
        let pass = Pass::forward(values, &example.position);
        passes.push((pass.estimate - example.moves, pass));
    }
    let level = passes.iter().map(|(error, _)| error).sum::<f32>() / LESSON_SIZE as f32;
    for (error, pass) in &passes {
        let own = (error - level).clamp(-MAX_ERROR, MAX_ERROR);
        pass.backward(values, own + LEVEL_WEIGHT * level.clamp(-MAX_LEVEL_ERROR, MAX_LEVEL_ERROR), gradient);
    }
}

impl Features {
    fn of(position: &Position) -> Self {
        let shape = position.shape();
        let (width, height, at_home) = (shape.width(), shape.height(), weights::code(0, 0));
        let mut factors = Vec::with_capacity(shape.cells());
        let mut costs = Vec::with_capacity(3 * shape.cells());
        let mut codes = Vec::with_capacity(shape.cells());
        for (cell, &tile) in position.tiles().iter().enumerate() {
            let ((x, y), (home_x, home_y)) = (shape.xy(cell), shape.xy(tile.into()));
            let is_blank = cell == position.blank();
            factors.push([weights::factor(is_blank, x, home_x), weights::factor(is_blank, y, home_y)]);
            let (dx, dy) = (home_x as isize - x as isize, home_y as isize - y as isize);
            let code = if is_blank { BLANK_CODE } else { weights::code(dx, dy) };
            codes.push(code);
            // Tiles at home keep their cost of nothing, so finished lines do not change the score.
            if !is_blank && code != at_home {
                costs.push(weights::offset(dx.unsigned_abs(), dy.unsigned_abs()));
            }
            if x > 0 && [codes[cell - 1], code] != [at_home; 2] {
                costs.push(weights::pair(codes[cell - 1], code));
            }
            if y > 0 && [codes[cell - width], code] != [at_home; 2] {
                costs.push(weights::pair(weights::transposed(codes[cell - width]), weights::transposed(code)));
            }
        }
        let gates = <[usize; 2]>::from(shape.xy(position.blank())).map(weights::gate);
        Self { factors, outputs: [[weights::OUTPUTS.start; 2], gates], costs, sides: [width, height] }
    }
}

impl Pass {
    #[inline(always)]
    fn forward(values: &[f32], position: &Position) -> Self {
        let features = Features::of(position);
        let (mut sums, mut outputs, mut at_home) = (ZEROS, ZEROS, [ZEROS; 2]);
        for &[x, y] in &features.factors {
            add_product(&mut sums, row(values, x), row(values, y));
        }
        for (total, side) in at_home.iter_mut().zip(features.sides) {
            for at in 0..side {
                add_product(total, row(values, weights::factor(false, at, at)), &ONES);
            }
        }
        add_product(&mut sums, &negated(&at_home[0]), &at_home[1]);
        let terms = [[weights::BIASES.start; 2], features.outputs[0], features.outputs[1]];
        for (index, [x, y]) in terms.into_iter().enumerate() {
            let total = if index == 0 { &mut sums } else { &mut outputs };
            add_product(total, row(values, x), &ONES);
            add_product(total, &ONES, row(values, y));
        }
        let costs: f32 = features.costs.iter().map(|&index| values[index]).sum();
        let estimate = (0..UNITS).fold(costs, |total, unit| total + sums[unit].max(0.0) * outputs[unit]);
        Self { features, at_home, sums, outputs, estimate }
    }

    #[inline(always)]
    fn backward(&self, values: &[f32], error: f32, gradient: &mut [f32]) {
        for &index in &self.features.costs {
            gradient[index] += error;
        }
        let (mut by_sum, mut by_output, mut swapped) = (ZEROS, ZEROS, ZEROS);
        for unit in 0..UNITS {
            let sum = self.sums[unit];
            let excess = sum - sum.clamp(-MAX_SUM, MAX_SUM);
            by_sum[unit] = if sum > 0.0 { error * self.outputs[unit] } else { 0.0 } + PUSH_BACK * excess;
            by_output[unit] = error * sum.max(0.0);
        }
        add_product(&mut swapped, &ONES, &by_sum);
        for &[x, y] in &self.features.factors {
            add_product(row_mut(gradient, x), &by_sum, row(values, y));
            add_product(row_mut(gradient, y), &swapped, row(values, x));
        }
        for (axis, by) in [&by_sum, &swapped].into_iter().enumerate() {
            let other = negated(&self.at_home[1 - axis]);
            for at in 0..self.features.sides[axis] {
                add_product(row_mut(gradient, weights::factor(false, at, at)), by, &other);
            }
        }
        let [outputs, gates] = self.features.outputs;
        for ([x, y], by) in [([weights::BIASES.start; 2], &by_sum), (outputs, &by_output), (gates, &by_output)] {
            add_product(row_mut(gradient, x), by, &ONES);
            add_product(row_mut(gradient, y), &ONES, by);
        }
    }
}

#[inline(always)]
fn row(values: &[f32], start: usize) -> &Row {
    values[start..].first_chunk().expect("the row is within the weights")
}

#[inline(always)]
fn row_mut(values: &mut [f32], start: usize) -> &mut Row {
    values[start..].first_chunk_mut().expect("the row is within the weights")
}

#[inline(always)]
fn negated(row: &Row) -> Row {
    array::from_fn(|unit| -row[unit])
}

/// Adds the product of a horizontal row and a vertical one, whose halves are swapped.
#[inline(always)]
fn add_product(total: &mut Row, horizontal: &Row, vertical: &Row) {
    const HALF: usize = UNITS / 2;
    for unit in 0..HALF {
        total[unit] += horizontal[unit] * vertical[unit + HALF];
        total[unit + HALF] += horizontal[unit + HALF] * vertical[unit];
    }
}

#[cfg(test)]
mod tests {
    use super::{
        super::super::{
            beam::{Limits, MOVE},
            network::Network,
            weights::Weights,
        },
        super::model::KINDS,
        *,
    };
    use crate::puzzle::{Metric, Shape, oracle};

    fn shipped_values(shape: Shape) -> Vec<f32> {
        let value = |index, scale| f32::from(Weights::shipped(shape).get(index)) / scale;
        KINDS.iter().flat_map(|kind| kind.range.clone().map(|index| value(index, kind.scale))).collect()
    }

    #[test]
    fn floating_and_fixed_point_networks_agree() {
        for (width, height, home) in [(2, 5, 0), (5, 5, 12), (6, 9, 7), (10, 10, 0)] {
            let position = oracle::random_position(Shape::of(width, height), home, 5);
            let values = shipped_values(position.shape());
            let limits = Limits { width: 1, depth: 1, metric: Metric::SingleTile };
            let (_, fixed) = Network::new(Weights::shipped(position.shape()), position.space()).root(&position, limits);
            let floating = Pass::forward(&values, &position).estimate;
            assert!((floating - (fixed.sum + fixed.outlook) as f32 / MOVE as f32).abs() < 0.05);
        }
    }

    #[test]
    fn the_gradient_agrees_with_finite_differences() {
        const STEP: f32 = 1.0 / 512.0;
        let shape = Shape::of(4, 5);
        let (values, position) = (shipped_values(shape), oracle::random_position(shape, 1, 9));
        let mut gradient = vec![0.0; weights::COUNT];
        Pass::forward(&values, &position).backward(&values, 1.0, &mut gradient);
        for index in (0..weights::COUNT).step_by(23) {
            let [low, high] = [-STEP, STEP].map(|step| {
                let mut values = values.clone();
                values[index] += step;
                Pass::forward(&values, &position).estimate
            });
            assert!(((high - low) / (2.0 * STEP) - gradient[index]).abs() < 0.25, "weight {index}");
        }
    }
}
