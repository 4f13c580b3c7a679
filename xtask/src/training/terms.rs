//! Which weights a lesson's examples use.
//!
//! Examples lie a few moves apart, so each is listed as a change from the path before it. That makes
//! the work for an example about the same on any size of board.

use slided::internals::{
    Direction,
    pairs::{self, AROUND, BLANK_CODE, DUAL_WAYS, WALL_CODE, WAYS},
    weights,
};

use super::game::Lesson;

/// The cells in a row of [`WalledBoard`], and those around the board on each side.
const ROW: usize = 16;
const MARGIN: usize = 2;
const _: () = assert!(weights::WeightSet::Large.side() + 2 * MARGIN <= ROW);

/// Where one list of terms ends, and the next begins.
#[derive(Clone, Copy, Default)]
pub struct Boundary {
    pub products: usize,
    pub costs: usize,
}

pub struct ExampleTerms {
    /// The bounds of two lists. The first counts for this example and all later ones, and the second for this one alone.
    pub boundaries: [Boundary; 3],
    pub blank: [usize; 2],
}

#[derive(Default)]
pub struct Terms {
    /// A horizontal row and a vertical one, with the sign of their product.
    pub products: Vec<([usize; 2], f32)>,
    pub costs: Vec<(u16, f32)>,
    pub examples: Vec<ExampleTerms>,
}

/// A board with walls around it.
struct WalledBoard {
    homes: [[u8; 2]; ROW * ROW],
    codes: [u8; ROW * ROW],
    codes_by_home: [u8; ROW * ROW],
    blank: [usize; 2],
    pairs: &'static pairs::Table<u16>,
}

fn cell([x, y]: [usize; 2]) -> usize {
    (y + MARGIN) * ROW + x + MARGIN
}

fn factors(is_blank: bool, at: [usize; 2], home: [usize; 2]) -> [usize; 2] {
    [0, 1].map(|axis| weights::factor(is_blank, at[axis], home[axis]))
}

impl WalledBoard {
    fn put(&mut self, at: [usize; 2], home: [usize; 2]) {
        let [dx, dy] = [0, 1].map(|axis| home[axis] as isize - at[axis] as isize);
        self.homes[cell(at)] = home.map(|at| at as u8);
        self.codes[cell(at)] = pairs::code(dx, dy) as u8;
        self.codes_by_home[cell(home)] = self.codes[cell(at)];
    }

    #[inline(always)]
    fn pair(&self, at: [usize; 2], way: usize) -> u16 {
        let beside = cell(at).wrapping_add_signed(AROUND[way][1] * ROW as isize + AROUND[way][0]);
        weights::pair(self.pairs[way][usize::from(self.codes[cell(at)])][usize::from(self.codes[beside])])
    }

    #[inline(always)]
    fn dual_pair(&self, home: [usize; 2], way: usize) -> u16 {
        let beside = cell(home).wrapping_add_signed(AROUND[way][1] * ROW as isize + AROUND[way][0]);
        weights::pair(
            self.pairs[WAYS + way][usize::from(self.codes_by_home[cell(home)])]
                [usize::from(self.codes_by_home[beside])],
        )
    }

    fn next(&self, direction: Direction) -> [usize; 2] {
        [0, 1].map(|axis| self.blank[axis].wrapping_add_signed(AROUND[direction as usize][axis]))
    }

    fn slide(&mut self, direction: Direction) {
        let next = self.next(direction);
        self.put(self.blank, self.homes[cell(next)].map(usize::from));
        self.blank = next;
        self.codes[cell(next)] = BLANK_CODE as u8;
    }
}

impl Terms {
    /// Replaces the lists with those of a lesson.
    pub fn list(&mut self, Lesson { start, moves, examples }: &Lesson) {
        self.products.clear();
        self.costs.clear();
        self.examples.clear();
        let xy = |cell| <[usize; 2]>::from(start.shape().xy(cell));
        let blank = xy(start.blank());
        let blank_home = xy(start.space().home);
        let homes = [[0; 2]; ROW * ROW];
        let codes = [WALL_CODE as u8; ROW * ROW];
        let mut grid = WalledBoard { homes, codes, codes_by_home: codes, blank, pairs: &pairs::NUMBERS };
        for (at, &home) in start.tiles().iter().enumerate() {
            let at = xy(at);
            let home = xy(home.into());
            grid.put(at, home);
            if at != home && at != blank {
                self.tile(at, home, 1.0);
                self.tile(home, home, -1.0);
            }
        }
        grid.codes[cell(blank)] = BLANK_CODE as u8;
        grid.codes_by_home[cell(blank_home)] = BLANK_CODE as u8;
        for at in (0..start.shape().cells()).map(xy) {
            self.costs.extend((1..WAYS).step_by(2).map(|way| (grid.pair(at, way), 1.0)));
            self.costs.extend((1..DUAL_WAYS).step_by(2).map(|way| (grid.dual_pair(at, way), 1.0)));
        }

        let mut moves = &moves[..];
        let mut before = Boundary::default();
        for example in examples {
            let mut take = |count: u8| moves.split_off(..count.into()).expect("the lesson has its moves");
            let path = take(example.moves);
            let detour = take(example.detour);
            path.iter().for_each(|&direction| self.slide(&mut grid, direction));
            let middle = self.boundary();
            detour.iter().for_each(|&direction| self.slide(&mut grid, direction));
            self.products.push((factors(true, grid.blank, blank_home), 1.0));
            self.examples.push(ExampleTerms { boundaries: [before, middle, self.boundary()], blank: grid.blank });
            detour.iter().rev().for_each(|direction| grid.slide(direction.opposite()));
            before = self.boundary();
        }
    }

    fn boundary(&self) -> Boundary {
        Boundary { products: self.products.len(), costs: self.costs.len() }
    }

    fn tile(&mut self, at: [usize; 2], home: [usize; 2], sign: f32) {
        self.products.push((factors(false, at, home), sign));
        self.costs.push((weights::offset(at[0].abs_diff(home[0]), at[1].abs_diff(home[1])) as u16, sign));
    }

    fn slide(&mut self, grid: &mut WalledBoard, direction: Direction) {
        let (from, to) = (grid.blank, grid.next(direction));
        let home = grid.homes[cell(to)].map(usize::from);
        let mut list = |grid: &WalledBoard, at, sign| {
            self.tile(at, home, sign);
            self.costs.extend((0..WAYS).map(|way| (grid.pair(from, way), sign)));
            self.costs.extend((0..DUAL_WAYS).map(|way| (grid.dual_pair(home, way), sign)));
            let others = (0..WAYS).filter(|&way| way != direction.opposite() as usize);
            self.costs.extend(others.map(|way| (grid.pair(to, way), sign)));
        };
        list(grid, to, -1.0);
        grid.slide(direction);
        list(grid, from, 1.0);
    }
}
