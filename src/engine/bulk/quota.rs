//! Divides the rows of a training set among its distances.

/// The rows at each distance, given how many boards each has: as even as those allow. They add up to `count`, unless
/// there are too few boards in all.
pub fn divide(count: usize, boards: &[usize]) -> Vec<usize> {
    let mut fewest_first: Vec<_> = (0..boards.len()).collect();
    fewest_first.sort_by_key(|&distance| boards[distance]);
    let mut quotas = vec![0; boards.len()];
    let mut rows_left = count;
    let mut open = &mut fewest_first[..];
    while let Some(&distance) = open.first()
        && boards[distance] <= rows_left / open.len()
    {
        quotas[distance] = boards[distance];
        rows_left -= boards[distance];
        open = &mut open[1..];
    }
    // The rows that do not divide evenly are spread over the range, so that a few rows still span it.
    open.sort_unstable();
    let rows_up_to = |place: usize| (place as u64 * rows_left as u64 / open.len() as u64) as usize;
    for (place, &distance) in open.iter().enumerate() {
        quotas[distance] = rows_up_to(place + 1) - rows_up_to(place);
    }
    quotas
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_distance_lacks_goes_evenly_to_the_others() {
        const MANY: usize = usize::MAX;
        assert_eq!(divide(9, &[MANY; 3]), [3, 3, 3]);
        assert_eq!(divide(21, &[2, 4, 8, MANY, 1]), [2, 4, 7, 7, 1]);
        assert_eq!(divide(7, &[3, 3, 3]), [2, 2, 3]);
        assert_eq!(divide(2, &[MANY; 6]), [0, 0, 1, 0, 0, 1]);
        assert_eq!(divide(10, &[2, 0, 3]), [2, 0, 3]);
    }
}
