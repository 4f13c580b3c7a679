//! The least sum of distances over the ways to give each tile a cell of its group.

use super::{Groups, Shape};

type Point = [i32; 2];

/// Takes the group of the tile in each cell, with none for the blank. Gives up once it has compared
/// a tile with a cell `budget` times: a group of n misplaced tiles takes from n² to n³ of those.
pub fn least_distance(groups: &Groups, tiles: impl Iterator<Item = Option<usize>>, mut budget: usize) -> Option<usize> {
    // A tile that is in a cell of its group loses nothing by keeping it.
    let mut astray = Vec::new();
    let mut open = Vec::new();
    for (cell, group) in tiles.enumerate().filter(|&(cell, group)| group != Some(groups.of(cell))) {
        astray.extend(group.map(|group| (group, point(groups.shape(), cell))));
        open.push((groups.of(cell), point(groups.shape(), cell)));
    }
    astray.sort_unstable();
    open.sort_unstable();
    let by_group = || astray.chunk_by(|a, b| a.0 == b.0);
    if by_group().map(|tiles| (tiles.len() as u64).pow(2)).sum::<u64>() > budget as u64 {
        return None;
    }
    let sums = by_group().map(|tiles| {
        let group = tiles[0].0;
        let cells = &open[open.partition_point(|cell| cell.0 < group)..open.partition_point(|cell| cell.0 <= group)];
        let [tiles, cells] = [tiles, cells].map(|list| list.iter().map(|&(_, point)| point).collect::<Vec<_>>());
        assign(&tiles, &cells, &mut budget)
    });
    sums.sum()
}

fn point(shape: Shape, cell: usize) -> Point {
    <[usize; 2]>::from(shape.xy(cell)).map(|along| along as i32)
}

fn distance(a: Point, b: Point) -> i32 {
    (a[0] - b[0]).abs() + (a[1] - b[1]).abs()
}

/// The Hungarian method, by shortest augmenting paths (Jonker and Volgenant 1987). It needs no matrix
/// of costs and can stop early, which those of the libraries cannot.
fn assign(tiles: &[Point], cells: &[Point], budget: &mut usize) -> Option<usize> {
    let mut prices = vec![0; cells.len()];
    let mut owners = vec![None; cells.len()];
    for newcomer in 0..tiles.len() {
        // Dijkstra's search from the new tile, through taken cells and their owners, to a free cell.
        let mut lengths = vec![i32::MAX; cells.len()];
        let mut came_from = vec![None; cells.len()];
        let mut unsettled: Vec<_> = (0..cells.len()).collect();
        let mut settled = Vec::new();
        let mut tile = newcomer;
        let mut through = None;
        let mut offset = 0;
        let free = loop {
            *budget = budget.checked_sub(unsettled.len())?;
            // Distances tie very often, and a free cell ends the search.
            let mut nearest = (i32::MAX, true, 0);
            for (place, &cell) in unsettled.iter().enumerate() {
                let length = offset + distance(tiles[tile], cells[cell]) + prices[cell];
                if length < lengths[cell] {
                    (lengths[cell], came_from[cell]) = (length, through);
                }
                nearest = nearest.min((lengths[cell], owners[cell].is_some(), place));
            }
            let cell = unsettled.swap_remove(nearest.2);
            let Some(owner) = owners[cell] else { break cell };
            settled.push(cell);
            (tile, through) = (owner, Some(cell));
            offset = lengths[cell] - distance(tiles[owner], cells[cell]) - prices[cell];
        };
        settled.into_iter().for_each(|cell| prices[cell] += lengths[free] - lengths[cell]);
        let mut cell = free;
        while let Some(before) = came_from[cell] {
            (owners[cell], cell) = (owners[before], before);
        }
        owners[cell] = Some(newcomer);
    }
    let distances = cells.iter().zip(owners).filter_map(|(&cell, owner)| Some(distance(tiles[owner?], cell)));
    Some(distances.sum::<i32>() as usize)
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::puzzle::scramble::Random;

    #[test]
    fn the_sum_is_the_least_of_all_assignments() {
        let mut random = Random::new(1);
        for round in 0..300 {
            let count = 1 + round % 6;
            let [tiles, cells] = [count, count + round / 6 % 2]
                .map(|count| (0..count).map(|_| [(); 2].map(|()| random.below(9) as i32)).collect_vec());
            let sum = |order: Vec<&Point>| tiles.iter().zip(order).map(|(&a, &b)| distance(a, b) as usize).sum();
            assert_eq!(assign(&tiles, &cells, &mut 1000), cells.iter().permutations(count).map(sum).min());
        }
    }

    #[test]
    fn a_matching_beyond_its_budget_is_given_up() {
        let groups = Groups::new(Shape::of(4, 2), [0, 0, 0, 0, 1, 1, 1, 1]);
        let tiles =
            || [1, 1, 1, 1, 0, 0, 0, 0].into_iter().enumerate().map(|(cell, group)| (cell > 0).then_some(group));
        assert_eq!([10, 1000].map(|budget| least_distance(&groups, tiles(), budget)), [None, Some(7)]);
    }
}
