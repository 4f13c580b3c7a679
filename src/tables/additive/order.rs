//! Ranks the orders in which a pattern's tiles can lie on their cells.
//!
//! Number the tiles from 0. Each pair that is out of order adds the factorial of its larger tile
//! to the rank. So a horizontal move, which passes no tile, keeps the rank, and a vertical one
//! changes it by one [`passing`] term for each tile passed.

/// The most tiles of a pattern.
pub const MAX_PATTERN: usize = 9;

pub const FACTORIAL: [u32; MAX_PATTERN + 1] = [1, 1, 2, 6, 24, 120, 720, 5040, 40_320, 362_880];

pub fn rank(order: &[u8]) -> u32 {
    let terms = order.iter().enumerate().map(|(place, &tile)| {
        let smaller_after = order[place..].iter().filter(|&&other| other < tile).count();
        smaller_after as u32 * FACTORIAL[usize::from(tile)]
    });
    terms.sum()
}

/// The order of `tiles` tiles that has a rank.
pub fn unrank(mut rank: u32, tiles: usize) -> [u8; MAX_PATTERN] {
    let mut order = [0; MAX_PATTERN];
    for tile in 1..tiles {
        let choices = tile as u32 + 1;
        order[tile] = tile as u8;
        order[tile - (rank % choices) as usize..=tile].rotate_right(1);
        rank /= choices;
    }
    order
}

/// The change in rank when `tile` goes from just before `other` to just after it.
pub fn passing(tile: u8, other: u8) -> i32 {
    i32::from(other).cmp(&tile.into()) as i32 * FACTORIAL[usize::from(tile.max(other))] as i32
}

/// The change in rank when the tile at one place of an order moves to another.
pub fn shift(order: &[u8], from: usize, to: usize) -> i32 {
    let passed: i32 = order[from.min(to)..=from.max(to)].iter().map(|&other| passing(order[from], other)).sum();
    if from < to { passed } else { -passed }
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;

    use super::*;

    #[test]
    fn a_shift_gives_the_rank_of_the_shifted_order() {
        for (before, from, to) in iproduct!(0..120, 0..5, 0..5) {
            let order = unrank(before, 5)[..5].to_vec();
            let mut shifted = order.clone();
            let tile = shifted.remove(from);
            shifted.insert(to, tile);
            assert_eq!(rank(&order), before);
            assert_eq!(rank(&shifted), before.wrapping_add_signed(shift(&order, from, to)));
        }
    }
}
