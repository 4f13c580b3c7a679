//! Holds merged tables against a plain breadth-first search of the merged boards.

use std::collections::VecDeque;

use super::*;
use crate::{
    puzzle::{Direction, Shape, Space},
    tables::{Recipe, TableSet, partition::BLANK, sequence::Sequence},
};

/// The clicks from each arrangement of some classes to the given one.
fn distances(shape: Shape, goal: &[u8]) -> FxHashMap<Vec<u8>, u8> {
    let mut distances = FxHashMap::from_iter([(goal.to_vec(), 0)]);
    let mut queue = VecDeque::from([goal.to_vec()]);
    while let Some(board) = queue.pop_front() {
        let distance = distances[&board] + 1;
        for direction in Direction::ALL {
            let mut next = board.clone();
            let mut blank = board.iter().position(|&class| class == BLANK).unwrap();
            while let Some(cell) = shape.step(blank, direction) {
                next.swap(std::mem::replace(&mut blank, cell), cell);
                if let Entry::Vacant(unseen) = distances.entry(next.clone()) {
                    unseen.insert(distance);
                    queue.push_back(next.clone());
                }
            }
        }
    }
    distances
}

#[test]
fn every_entry_has_the_distance_of_its_merged_board() {
    let spaces = [
        (4, 4, 5, ".AAA AAAB AABA ABAB"),
        (3, 5, 1, ".AA AAA BAC ABA AAD"),
        (3, 6, 0, ".AA BBB AAA AAA AAB AAA"),
        (2, 9, 8, ".A AB AA AA CA AA AD AA AA"),
        (4, 5, 9, ".AAA AABA AAAA ACAA AAAC"),
        (3, 8, 4, ".AA AAA ABA AAA AAA BAA AAA AAB"),
        (2, 12, 22, ".A AA BA AA AA AA AB AA AA AA BA AA"),
        (5, 5, 0, ".AAAA AAAAB AAAAA ABAAA AAAAB"),
        (5, 5, 12, ".BBBB BBBBB BABBB BBBAB BBBBA"),
    ];
    for (width, height, home, drawing) in spaces {
        let shape = Shape::of(width, height);
        let recipe = MergedRecipe(Partitioning::drawn(Space { shape, home }, &[drawing]));
        assert!(recipe.is_sound(), "{drawing}");
        let distances = distances(shape, &recipe.0.partitions[0].0);
        let TableSet::Merged(set) = TableSet::built(Recipe::Merged(recipe)) else { unreachable!() };
        let table = &set.tables[0];
        assert_eq!(distances.len(), table.merging.ranking.len() * shape.cells());
        for (index, (board, &distance)) in distances.iter().enumerate() {
            let classes = board.iter().copied().filter(|&class| class != BLANK);
            let sequence = Sequence::of(classes, table.merging.packing.class_bits);
            let blank = board.iter().position(|&class| class == BLANK).unwrap();
            let (x, y) = shape.xy(blank);
            assert_eq!(table.row(sequence, y as u8).code(x as u8), distance % 3 + 1, "{board:?}");
            if index % 97 == 0 {
                assert_eq!(table.distance(sequence, blank), distance, "{board:?}");
            }
        }
    }
}
