//! Bringing every tile of a large board near its home, at little more than the cost of making the moves.
//!
//! The blank crosses the board again and again, along each axis in turn. While it never turns back
//! it enters no cell twice, so each move's gain can be read off the board beforehand, and the best
//! crossing within a band is a longest path in an acyclic graph, found as by Viterbi's algorithm.
//!
//! The gain is that of a convex cost. By the Manhattan distance alone, near tiles would arrive
//! first, and then be in the way of all the others.

use std::array;

use itertools::iproduct;

use super::pace::STEP_WORK;
use crate::{
    puzzle::{Direction, Metric, scramble::Random},
    search::constructive::{Construction, Point},
};

/// The cells swept that make one unit of work, and the work of a crossing apart from those.
const CELLS_PER_WORK: usize = 3;
const CROSSING_WORK: usize = 80;
/// The most lanes of a band, and the most in the single-tile metric. A lane is a row or column along it.
const LANES: usize = 32;
const SINGLE_TILE_LANES: usize = 16;
const UNREACHED: i32 = i32::MIN / 2;
/// Sweeping ends at this mean distance from home, in tenths of a cell. After that, beams gain more a move.
const NEAR_TENTHS: i32 = 36;
const NEAR_TENTHS_WITH_DRIFT: i32 = 28;
/// It also ends after this many crossings that gain nothing.
const PATIENCE: usize = 40;
/// The end of a crossing is drawn from a margin beyond the edges too, and then moved onto the edge, whose tiles would
/// otherwise lag behind. The margin is the square of the side, divided by this and by the mean distance from home.
const MARGIN_DIVISOR: i32 = 50;
/// The drift of a band is the sum of its tiles' offsets along it. One lane in so many is read for that.
const DRIFT_STRIDE: usize = 4;
/// The weight of the drift in choosing an end. It was tuned on 60x60 boards, grouped by fringes and by rows.
const DRIFT_PERCENT: i32 = 35;
/// What a move across the band must gain, in tenths of the mean distance from home, and what a run across it must gain
/// in the multi-tile metric, in mean distances. They were tuned on 40x40 and 100x100 boards.
const MOVE_COST_TENTHS: i32 = 11;
const RUN_COST: i32 = 7;

/// The best gains with which the blank gets to each lane, at one place along the band.
#[derive(Clone, Copy)]
struct CrossSection {
    /// From the section before.
    entered: [i32; LANES],
    /// After moving across from a lower lane, or from a higher one.
    rising: [i32; LANES],
    falling: [i32; LANES],
}

/// The way of one crossing. In its frame `x` is along the band and `y` across it, from the corner of the region.
#[derive(Clone, Copy)]
struct Band {
    corner: Point,
    is_vertical: bool,
    start: Point,
    end: i32,
    first_lane: i32,
    lanes: usize,
}

pub struct Sweep {
    random: Random,
    metric: Metric,
    minds_drift: bool,
    is_vertical: bool,
    sections: Vec<CrossSection>,
    cells: i32,
    /// The Manhattan sum.
    distance: i32,
    /// The least that it has been, and the crossings since.
    least_distance: i32,
    crossings_without_gain: usize,
}

/// What a tile's move takes off the square of its distance, when its home is this far ahead of it.
#[inline(always)]
fn gain(ahead: i32) -> i32 {
    2 * ahead - 1
}

impl Band {
    /// Takes an offset on the board to one in the frame, or back.
    fn turn(self, point: Point) -> Point {
        if self.is_vertical { Point::new(point.y, point.x) } else { point }
    }

    fn home(self, board: &Construction, cell: Point) -> Point {
        self.turn(board.workspace().tile_at(self.corner + self.turn(cell)) - self.corner)
    }
}

impl Sweep {
    /// It keeps to the board's region, which must not change until it is done.
    pub fn new(board: &Construction, metric: Metric, seed: u64) -> Self {
        let workspace = board.workspace();
        let region = board.region();
        let tiles = region.cells().filter(|&cell| cell != workspace.blank());
        let distance = tiles.map(|cell| workspace.tile_at(cell).distance(cell)).sum();
        Self {
            random: Random::new(seed),
            metric,
            minds_drift: false,
            is_vertical: true,
            sections: Vec::new(),
            cells: region.width * region.height,
            distance,
            least_distance: distance,
            crossings_without_gain: 0,
        }
    }

    /// Tiles that have been matched to cells drift together, round the board. Only a sweep undoes that cheaply: filling
    /// lines would pile it up. A uniform board has no drift, and minding it there costs 1 or 2%.
    pub fn minding_drift(self) -> Self {
        Self { minds_drift: true, ..self }
    }

    pub fn is_done(&self) -> bool {
        let near_tenths = if self.minds_drift { NEAR_TENTHS_WITH_DRIFT } else { NEAR_TENTHS };
        10 * self.distance <= near_tenths * self.cells || self.crossings_without_gain > PATIENCE
    }

    /// The Manhattan sum.
    pub fn distance(&self) -> i32 {
        self.distance
    }

    /// Makes the crossings of one step, or fewer if it is done.
    pub fn step(&mut self, board: &mut Construction) {
        let mut work = 0;
        while work < STEP_WORK && !self.is_done() {
            work += self.cross(board) / CELLS_PER_WORK + CROSSING_WORK;
        }
    }

    /// Makes one crossing, and returns the cells that it looked at.
    fn cross(&mut self, board: &mut Construction) -> usize {
        let mean = (self.distance / self.cells).max(1);
        let band = self.choose_band(board, mean);
        let move_cost = if self.metric == Metric::SingleTile { mean * MOVE_COST_TENTHS / 10 } else { 0 };
        let run_cost = if self.metric == Metric::MultiTile { RUN_COST * mean } else { 0 };
        let best = self.fill_sections(board, band, move_cost, run_cost);
        let last_lane = (0..band.lanes).max_by_key(|&lane| best[lane]).expect("the band has a lane");
        for direction in self.path_to(band, last_lane, run_cost).into_iter().rev() {
            let cell = board.workspace().blank();
            let next = cell + Point::unit(direction);
            let tile = board.workspace().tile_at(next);
            self.distance += tile.distance(cell) - tile.distance(next);
            board.slide(direction);
        }
        self.crossings_without_gain =
            if self.distance < self.least_distance { 0 } else { self.crossings_without_gain + 1 };
        self.least_distance = self.least_distance.min(self.distance);
        band.lanes * self.sections.len()
    }

    /// Of two random ends, takes the one with more disorder, which is how far apart the homes of neighbours lie. With
    /// drift, it also favours the end for which the blank goes against that.
    fn choose_band(&mut self, board: &Construction, mean: i32) -> Band {
        self.is_vertical ^= true;
        let corner = board.region().corner;
        let band = Band { corner, is_vertical: self.is_vertical, start: corner, end: 0, first_lane: 0, lanes: 0 };
        let size = band.turn(Point::new(board.region().width, board.region().height));
        let lanes = size.y.min(if self.metric == Metric::SingleTile { SINGLE_TILE_LANES } else { LANES } as i32);
        let start = band.turn(board.workspace().blank() - corner);
        let first_lane = (start.y - lanes / 2).clamp(0, size.y - lanes);
        let margin = (size.x * size.x / (MARGIN_DIVISOR * mean)).min(size.x);
        let ends = [(); 2].map(|()| self.random.below((size.x + 2 * margin) as usize) as i32 - margin);
        let disorder = |&x: &i32| -> i32 {
            let home = |y| band.home(board, Point::new(x, y));
            (first_lane + 1..first_lane + lanes).map(|y| home(y).distance(home(y - 1))).sum()
        };
        let drift = |x: i32| -> i32 {
            let cells =
                iproduct!(x.min(start.x)..x.max(start.x), (first_lane..first_lane + lanes).step_by(DRIFT_STRIDE));
            let offsets = cells.map(|(x, y)| band.home(board, Point::new(x, y)).x - x);
            offsets.sum::<i32>() * (start.x - x).signum()
        };
        let ends = ends.map(|x| x.clamp(0, size.x - 1)).into_iter();
        let merit = |x: &i32| disorder(x) + if self.minds_drift { drift(*x) * DRIFT_PERCENT / 100 } else { 0 };
        let end = ends.max_by_key(merit).expect("there are two");
        Band { start, end, first_lane, lanes: lanes as usize, ..band }
    }

    /// The forward pass. Returns the best gain with which each lane of the last section is reached.
    fn fill_sections(&mut self, board: &Construction, band: Band, move_cost: i32, run_cost: i32) -> [i32; LANES] {
        let heading = (band.end - band.start.x).signum();
        let lanes = band.lanes.min(LANES);
        let mut best = [UNREACHED; LANES];
        best[(band.start.y - band.first_lane) as usize] = 0;
        self.sections.clear();
        for along in 0..(band.end - band.start.x).abs() + 1 {
            let mut section = CrossSection { entered: best, rising: [UNREACHED; LANES], falling: [UNREACHED; LANES] };
            // A tile moves against the blank.
            let mut across = [0; LANES];
            for (lane, across) in across.iter_mut().enumerate().take(lanes) {
                let cell = Point::new(band.start.x + heading * along, band.first_lane + lane as i32);
                let offset = band.home(board, cell) - cell;
                *across = offset.y;
                section.entered[lane] += gain(-heading * offset.x);
            }
            let mut rising = UNREACHED;
            let mut falling = UNREACHED;
            for up in 1..lanes {
                let down = lanes - 1 - up;
                rising = rising.max(section.entered[up - 1] - run_cost) + gain(-across[up]) - move_cost;
                falling = falling.max(section.entered[down + 1] - run_cost) + gain(across[down]) - move_cost;
                section.rising[up] = rising;
                section.falling[down] = falling;
            }
            best = array::from_fn(|lane| section.entered[lane].max(section.rising[lane]).max(section.falling[lane]));
            self.sections.push(section);
        }
        best
    }

    /// The backward pass. Returns the moves from the last to the first.
    fn path_to(&self, band: Band, mut lane: usize, run_cost: i32) -> Vec<Direction> {
        let turn = |direction: Direction| if band.is_vertical { direction.transposed() } else { direction };
        let mut backwards = Vec::with_capacity(4 * self.sections.len());
        for CrossSection { entered, rising, falling } in self.sections.iter().rev() {
            let (gains, direction, back) =
                if rising[lane] > falling[lane] { (rising, Direction::Down, -1) } else { (falling, Direction::Up, 1) };
            let mut goes_across = gains[lane] > entered[lane];
            while goes_across {
                backwards.push(turn(direction));
                lane = lane.wrapping_add_signed(back);
                goes_across = gains[lane] > entered[lane] - run_cost;
            }
            backwards.push(turn(if band.end > band.start.x { Direction::Right } else { Direction::Left }));
        }
        // The blank starts in the first section.
        backwards.pop();
        backwards
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::puzzle::{Shape, oracle};

    #[test]
    fn most_moves_of_a_sweep_bring_a_tile_nearer() {
        for (width, height, metric) in
            [(40, 40, Metric::SingleTile), (9, 70, Metric::SingleTile), (40, 40, Metric::MultiTile)]
        {
            let mut position = oracle::random_position(Shape::of(width, height), 17, 1);
            let mut board = Construction::new(&position);
            let before = position.manhattan();
            let mut sweep = Sweep::new(&board, metric, 1);
            while !sweep.is_done() {
                sweep.cross(&mut board);
            }
            let moves = board.into_moves();
            moves.iter().for_each(|direction| position.slide(direction));
            assert_eq!(sweep.distance, position.manhattan() as i32);
            assert!(
                position.manhattan() < before / 4 && metric.length(&moves) < 2 * before,
                "{width}x{height} {metric:?}"
            );
        }
    }
}
