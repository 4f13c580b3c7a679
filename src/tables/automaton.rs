//! A finite automaton that prunes duplicate paths, after Taylor and Korf (1993).
//!
//! Order sequences of moves by length, then by [`Direction`]. A sequence is *redundant* if an
//! earlier one from the same cell has the same effect. The earliest optimal solution contains no
//! redundant sequence, so a search that needs just one solution may skip them all.
//!
//! The automaton knows the blank's cell, so it also says which moves stay on the board.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::puzzle::{Direction, Shape};

/// Up to 16 moves from a cell.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Path {
    start: u8,
    len: u8,
    /// Two bits a move, the first lowest.
    moves: u32,
}

impl Path {
    fn empty(cell: usize) -> Self {
        Self { start: cell as u8, len: 0, moves: 0 }
    }

    fn then(self, direction: Direction) -> Self {
        Self { len: self.len + 1, moves: self.moves | (direction as u32) << (2 * self.len), ..self }
    }

    fn without_first(self, shape: Shape) -> Self {
        let next = shape.step(self.start.into(), Direction::from_bits(self.moves as usize));
        Self { start: next.expect("paths stay on the board") as u8, len: self.len - 1, moves: self.moves >> 2 }
    }
}

pub struct Automaton {
    /// The state after each direction. The state of a search that starts in cell `c` is `c`.
    next: Vec<[u32; 4]>,
}

impl Automaton {
    /// The target of a move that is pruned or leaves the board.
    pub const DEAD: u32 = u32::MAX;
    /// The depth at which only a move that undoes the last is pruned, so no solution is lost.
    pub const LOSSLESS: usize = 2;

    /// Prunes the redundant sequences of up to `depth` moves, at most 16, on up to 25 cells.
    pub fn new(shape: Shape, depth: usize) -> Self {
        let mut redundant = FxHashSet::default();
        (0..shape.cells()).for_each(|cell| find_redundant(shape, cell, depth, &mut redundant));

        // A state is a proper prefix of a redundant path that contains no shorter one.
        let mut states: Vec<_> = (0..shape.cells()).map(|cell| (Path::empty(cell), cell)).collect();
        let mut numbers: FxHashMap<_, _> = states.iter().map(|&(path, cell)| (path, cell as u32)).collect();
        for path in redundant.iter().filter(|path| !redundant.contains(&path.without_first(shape))) {
            let (mut prefix, mut cell) = states[usize::from(path.start)];
            for index in 0..path.len - 1 {
                let direction = Direction::from_bits((path.moves >> (2 * index)) as usize);
                (prefix, cell) =
                    (prefix.then(direction), shape.step(cell, direction).expect("paths stay on the board"));
                numbers.entry(prefix).or_insert_with(|| {
                    states.push((prefix, cell));
                    states.len() as u32 - 1
                });
            }
        }

        // A move leads to the longest suffix that is a state, unless a longer one is redundant.
        let follow = |mut path: Path| loop {
            if redundant.contains(&path) {
                return Self::DEAD;
            }
            if let Some(&state) = numbers.get(&path) {
                return state;
            }
            path = path.without_first(shape);
        };
        let row = |&(path, cell): &(Path, usize)| {
            Direction::ALL.map(|way| shape.step(cell, way).map_or(Self::DEAD, |_| follow(path.then(way))))
        };
        Self { next: states.iter().map(row).collect() }
    }

    #[inline(always)]
    pub fn next(&self, state: u32) -> &[u32; 4] {
        &self.next[state as usize]
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.next[..])
    }
}

/// Searches breadth-first from a cell, and adds each path that reaches a board seen before.
fn find_redundant(shape: Shape, start: usize, depth: usize, redundant: &mut FxHashSet<Path>) {
    // Five bits a cell, with the blank as 0.
    let board: u128 =
        (0..shape.cells()).filter(|&cell| cell != start).map(|cell| (cell as u128 + 1) << (5 * cell)).sum();
    let (mut seen, mut level) = (FxHashSet::from_iter([board]), vec![(board, start, Path::empty(start))]);
    for _ in 0..depth {
        for (board, blank, path) in std::mem::take(&mut level) {
            for (direction, cell) in shape.neighbours(blank) {
                let tile = board >> (5 * cell) & 31;
                let (next, longer) = (board ^ tile << (5 * cell) ^ tile << (5 * blank), path.then(direction));
                let undoes = path.len > 1 && direction.opposite() as u32 == path.moves >> (2 * (path.len - 1));
                if undoes {
                    // Its last two moves are listed already, and such paths are most of all.
                } else if seen.insert(next) {
                    level.push((next, cell, longer));
                } else {
                    redundant.insert(longer);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::puzzle::{Metric, oracle};

    #[test]
    fn every_board_is_still_reached_by_a_shortest_path() {
        for (shape, home, depth) in [(Shape::of(3, 3), 0, 14), (Shape::of(3, 3), 4, 16), (Shape::of(2, 4), 2, 12)] {
            let (goal, automaton) = (oracle::goal(shape, home), Automaton::new(shape, depth));
            let distances = oracle::distances(&goal, Metric::SingleTile);
            let (mut stack, mut reached) = (vec![(goal, home as u32)], FxHashSet::default());
            while let Some((board, state)) = stack.pop() {
                for (way, &next) in Direction::ALL.into_iter().zip(automaton.next(state)) {
                    let child = (next != Automaton::DEAD).then(|| board.after([way]).unwrap());
                    stack.extend(child.filter(|child| distances[child] > distances[&board]).map(|child| (child, next)));
                }
                reached.insert(board);
            }
            assert_eq!(reached.len(), distances.len());
        }
    }

    #[test]
    fn one_of_the_two_ways_half_round_a_square_is_pruned() {
        use Direction::*;
        let survives = |depth, moves: [Direction; 6]| {
            let automaton = Automaton::new(Shape::of(3, 3), depth);
            let step = |state, way| Some(automaton.next(state)[way as usize]).filter(|&next| next != Automaton::DEAD);
            moves.into_iter().try_fold(0, step).is_some()
        };
        let (earlier, later) = ([Down, Right, Up, Left, Down, Right], [Right, Down, Left, Up, Right, Down]);
        assert!(survives(6, earlier) && !survives(6, later) && survives(Automaton::LOSSLESS, later));
    }
}
