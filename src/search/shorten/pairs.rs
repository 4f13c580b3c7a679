//! The costs of tiles that are in each other's way.
//!
//! A pair is two tiles that lie near each other, or whose homes do. The second kind is the first on
//! the dual board, which has tiles and cells exchanged. A pair's cost depends on where the one lies
//! from the other, and on each one's way home, so it holds anywhere on a board of any size. Pairs
//! that are reflections of each other share a weight.

use std::array;

use itertools::iproduct;

use crate::{
    platform::Lazy,
    puzzle::{Direction, Shape},
};

/// How far along each axis a tile's [`code`] tells offsets apart.
const REACH: isize = 3;
const SPAN: usize = 2 * REACH as usize + 1;
pub const BLANK_CODE: usize = SPAN * SPAN;
/// The code of what lies beyond every edge. It pairs with any other at no cost.
pub const WALL_CODE: usize = BLANK_CODE + 1;
/// A power of two, so that a mask takes the place of a bounds check.
const CODE_SLOTS: usize = 64;
/// An array of this length can be indexed by any byte, or any cell modulo it, with no bounds check.
pub const BYTE_VALUES: usize = 256;

/// The offsets from a cell to those that it is paired with. The first four are in the order of
/// `Direction`, and each has its opposite beside it. In short runs on 7x7 the diagonals, the cells
/// two away and the dual pairs each saved 2 to 3 moves, and 36 more offsets saved none.
pub const AROUND: [[isize; 2]; WAYS] =
    [[0, -1], [0, 1], [-1, 0], [1, 0], [-1, -1], [1, 1], [1, -1], [-1, 1], [0, -2], [0, 2], [-2, 0], [2, 0]];
pub const WAYS: usize = 12;
/// How many of those offsets pair homes too. These ways are numbered from [`WAYS`] on.
pub const DUAL_WAYS: usize = 8;
/// Room for the weights, in whole cache lines.
pub const COUNT: usize = 3456;

/// By the way from one tile to the other, and then their codes.
pub type Table<T> = [[[T; CODE_SLOTS]; CODE_SLOTS]; WAYS + DUAL_WAYS];

/// A tile's way home in brief: exact when it is near, and only a heading when it is far.
#[inline(always)]
pub fn code(dx: isize, dy: isize) -> usize {
    let clamp = |offset: isize| (offset.clamp(-REACH, REACH) + REACH) as usize;
    clamp(dx) * SPAN + clamp(dy)
}

/// The cell at each offset of [`AROUND`], or `wall` where that is off the grid.
pub fn around(shape: Shape, cell: usize, wall: usize) -> Around {
    let (x, y) = shape.xy(cell);
    AROUND.map(|[dx, dy]| {
        let (x, y) = (x.wrapping_add_signed(dx), y.wrapping_add_signed(dy));
        (if x < shape.width() && y < shape.height() { shape.cell(x, y) } else { wall }) as u8
    })
}

fn zeros<T: Copy + Default>() -> Box<Table<T>> {
    let tables = vec![[[T::default(); CODE_SLOTS]; CODE_SLOTS]; WAYS + DUAL_WAYS];
    tables.try_into().ok().expect("there is a table for each way")
}

/// The number of each pair's weight. The pairs that cost nothing have the first.
pub static NUMBERS: Lazy<Table<u16>> = Lazy::new(|| {
    let reflect = |(x_sign, y_sign, is_transposed): (isize, isize, bool)| {
        let map = |[x, y]: [isize; 2]| if is_transposed { [y_sign * y, x_sign * x] } else { [x_sign * x, y_sign * y] };
        let ways = AROUND.map(|offset| AROUND.iter().position(|&other| other == map(offset)).expect("it is listed"));
        let codes: [usize; WALL_CODE] = array::from_fn(|old| {
            let [x, y] = map([old / SPAN, old % SPAN].map(|at| at as isize - REACH));
            if old == BLANK_CODE { old } else { code(x, y) }
        });
        (ways, codes)
    };
    let reflections: Vec<_> = iproduct!([1, -1], [1, -1], [false, true]).map(reflect).collect();
    let mut numbers = zeros();
    let mut unused = 1..COUNT as u16;
    let (plain, dual) = numbers.split_at_mut(WAYS);
    for numbers in [plain, dual] {
        for (way, first, second) in iproduct!(0..numbers.len(), 0..WALL_CODE, 0..WALL_CODE) {
            let is_free = first == second && [code(0, 0), BLANK_CODE].contains(&first);
            if numbers[way][first][second] == 0 && !is_free {
                let number = unused.next().expect("there is room for every pair");
                for (ways, codes) in &reflections {
                    numbers[ways[way]][codes[first]][codes[second]] = number;
                    numbers[ways[way] ^ 1][codes[second]][codes[first]] = number;
                }
            }
        }
    }
    numbers
});

/// The costs of one code's pairs, by the way to the other tile and then its code.
type Costs = [i16; (WAYS + DUAL_WAYS) * CODE_SLOTS + BYTE_VALUES];

/// The cells around one, as places in [`Codes`].
pub type Around = [u8; WAYS];
/// The code in each cell.
pub type Codes = [u8; BYTE_VALUES];

/// What each pair costs beyond the same pair with the blank as its first. A step puts the blank in
/// a tile's place, so that halves its look-ups.
pub struct Pairs(Box<[Costs; CODE_SLOTS]>);

impl Pairs {
    /// From the weight that each number has.
    pub fn new(weight: impl Fn(usize) -> i16) -> Self {
        let mut table: Box<[Costs; CODE_SLOTS]> = bytemuck::zeroed_box();
        for (way, numbers) in NUMBERS.iter().enumerate() {
            let of_blank = numbers[BLANK_CODE].map(|number| weight(number.into()));
            for (first, second) in iproduct!(0..WALL_CODE, 0..=WALL_CODE) {
                table[first][way * CODE_SLOTS + second] =
                    weight(numbers[first][second].into()).wrapping_sub(of_blank[second]);
            }
        }
        Self(table)
    }

    #[inline(always)]
    fn excess(&self, way: usize, first: u8, second: u8) -> i16 {
        self.0[usize::from(first) % CODE_SLOTS][way * CODE_SLOTS + usize::from(second)]
    }

    /// The whole cost of a pair.
    pub fn cost(&self, way: usize, first: u8, second: u8) -> i32 {
        i32::from(self.excess(way, first, second)) + i32::from(self.excess(way ^ 1, second, BLANK_CODE as u8))
    }

    /// What a step adds to the pairs of cells, given its tile's code and the cells around it, before and after.
    #[inline(always)]
    pub fn change(
        &self,
        codes: &Codes,
        direction: Direction,
        [old, new]: [u8; 2],
        [before, after]: [&Around; 2],
    ) -> i32 {
        // `codes` still has the tile in its old cell, so the loop pairs it with itself. This puts the blank there.
        let ahead = direction as usize;
        let mut change = self.excess(ahead, new, BLANK_CODE as u8).wrapping_sub(self.excess(ahead, new, old));
        for way in 0..WAYS {
            change = change.wrapping_add(self.excess(way, new, codes[usize::from(after[way])]));
            change = change.wrapping_sub(self.excess(way, old, codes[usize::from(before[way])]));
        }
        change.into()
    }

    /// The same for the pairs of homes, given the code of the tile of each home.
    #[inline(always)]
    pub fn dual_change(&self, codes: &Codes, [old, new]: [u8; 2], home: &Around) -> i32 {
        let mut change = 0_i16;
        for way in 0..DUAL_WAYS {
            let beside = codes[usize::from(home[way])];
            change = change.wrapping_add(self.excess(WAYS + way, new, beside));
            change = change.wrapping_sub(self.excess(WAYS + way, old, beside));
        }
        change.into()
    }
}
