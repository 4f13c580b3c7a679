//! Transposes squares of bits, several at once so that the compiler can use vector registers.

use std::iter;

pub const SIDE: usize = 64;
pub const LANES: usize = 4;

/// By row, and then by square.
pub type Squares = [[u64; LANES]; SIDE];

/// Exchanges each square's off-diagonal quarters, then theirs, and so on.
#[inline(always)]
pub fn transpose(squares: &mut Squares) {
    exchange::<32>(squares);
    exchange::<16>(squares);
    exchange::<8>(squares);
    exchange::<4>(squares);
    exchange::<2>(squares);
    exchange::<1>(squares);
}

#[inline(always)]
fn exchange<const HALF: usize>(squares: &mut Squares) {
    let low_halves = u64::MAX / ((1 << HALF) + 1);
    for (upper, lower) in squares.chunks_exact_mut(2 * HALF).map(|rows| rows.split_at_mut(HALF)) {
        for (upper, lower) in iter::zip(upper.as_flattened_mut(), lower.as_flattened_mut()) {
            let difference = (*upper >> HALF ^ *lower) & low_halves;
            *upper ^= difference << HALF;
            *lower ^= difference;
        }
    }
}
