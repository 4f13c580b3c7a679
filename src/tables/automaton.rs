//! A finite automaton that prunes duplicate paths, after Taylor and Korf (1993).
//!
//! Order sequences of moves by length, then by [`Direction`]. A sequence is *redundant* if an
//! earlier one from the same cell has the same effect. The earliest optimal solution contains no
//! redundant sequence, so a search that needs just one solution may skip them all.
//!
//! The automaton knows the blank's cell, so it also says which moves stay on the board.
//!
//! A search from the goal makes a solution's moves last first. States of their own prune the same
//! sequences from that end, so a search may work from both ends and still keep the earliest solution.

use bytemuck::{Pod, Zeroable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::geometry::MAX_CELLS;
use crate::{
    platform::memory::{self, OutOfMemory, PagedSlice, Purpose, prefetch},
    puzzle::{Direction, Shape},
};

/// Finding the redundant sequences takes at most so many bytes of the heap, times that much for each move of their length.
const WORKING_BYTES: f64 = 768.0;
const WORKING_GROWTH: f64 = 2.4;

/// Up to 16 moves from a cell.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Path {
    start: u8,
    is_backwards: bool,
    len: u8,
    /// Two bits a move, the first lowest.
    moves: u32,
}

impl Path {
    fn empty(cell: usize, is_backwards: bool) -> Self {
        Self { start: cell as u8, is_backwards, len: 0, moves: 0 }
    }

    fn directions(self) -> impl DoubleEndedIterator<Item = Direction> {
        (0..self.len).map(move |index| Direction::from_bits((self.moves >> (2 * index)) as usize))
    }

    /// The same moves as a search from the goal makes them.
    fn backwards(self, shape: Shape) -> Self {
        let end = self.directions().try_fold(self.start.into(), |cell, direction| shape.step(cell, direction));
        let empty = Self::empty(end.expect("paths stay on the board"), true);
        self.directions().rev().map(Direction::opposite).fold(empty, Self::then)
    }

    fn then(self, direction: Direction) -> Self {
        Self { len: self.len + 1, moves: self.moves | (direction as u32) << (2 * self.len), ..self }
    }

    fn without_first(self, shape: Shape) -> Self {
        let next = shape.step(self.start.into(), Direction::from_bits(self.moves as usize));
        Self { start: next.expect("paths stay on the board") as u8, len: self.len - 1, moves: self.moves >> 2, ..self }
    }
}

/// A state's number, above four bits for the directions that are open from it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct State(u32);

impl State {
    /// The directions that stay on the board and are not pruned, as a set of bits.
    #[inline(always)]
    pub fn open(self) -> u8 {
        self.0 as u8 % 16
    }
}

pub struct Automaton {
    /// By a state's number: the state after each open direction.
    next: PagedSlice<[State; 4]>,
    /// By the blank's cell: the first state forwards, and backwards.
    starts: Vec<[State; 2]>,
}

impl Automaton {
    /// The depth at which only a move that undoes the last is pruned, so no solution is lost.
    pub const LOSSLESS: usize = 2;

    /// Prunes the redundant sequences of up to `depth` moves, at most 16, on up to [`MAX_CELLS`].
    pub fn new(shape: Shape, depth: usize) -> Result<Self, OutOfMemory> {
        Self::pruning(shape, shortest_redundant(shape, depth)?)
    }

    /// The same from either end, with twice the states. Any other automaton prunes nothing backwards.
    pub fn both_ways(shape: Shape, depth: usize) -> Result<Self, OutOfMemory> {
        let paths = shortest_redundant(shape, depth)?;
        Self::pruning(shape, paths.iter().flat_map(|&path| [path, path.backwards(shape)]).collect())
    }

    fn pruning(shape: Shape, redundant: FxHashSet<Path>) -> Result<Self, OutOfMemory> {
        // A state is a proper prefix of a redundant path.
        let empty = |cell| [false, true].map(|is_backwards| (Path::empty(cell, is_backwards), cell));
        let mut states: Vec<_> = (0..shape.cells()).flat_map(empty).collect();
        let mut numbers: FxHashMap<_, _> = (0..).zip(&states).map(|(number, &(path, _))| (path, number)).collect();
        for path in &redundant {
            let (mut prefix, mut cell) = empty(path.start.into())[usize::from(path.is_backwards)];
            for direction in path.directions().take(usize::from(path.len) - 1) {
                prefix = prefix.then(direction);
                cell = shape.step(cell, direction).expect("paths stay on the board");
                numbers.entry(prefix).or_insert_with(|| {
                    states.push((prefix, cell));
                    states.len() as u32 - 1
                });
            }
        }

        // A move leads to the longest suffix that is a state, unless a longer one is redundant.
        let follow = |mut path: Path| loop {
            if redundant.contains(&path) {
                return None;
            }
            if let Some(&state) = numbers.get(&path) {
                return Some(state);
            }
            path = path.without_first(shape);
        };
        let row = |&(path, cell): &(Path, usize)| {
            Direction::ALL.map(|way| shape.step(cell, way).and_then(|_| follow(path.then(way))))
        };
        let rows: Vec<_> = states.iter().map(row).collect();
        let open =
            |number: u32| rows[number as usize].iter().rfold(0, |set, next| set << 1 | u32::from(next.is_some()));
        let state = |number| State(number << 4 | open(number));
        let mut next = PagedSlice::new(rows.len(), Purpose::Automata)?;
        next.iter_mut().zip(&rows).for_each(|(next, row)| *next = row.map(|next| next.map_or(State(0), state)));
        Ok(Self { next, starts: (0..shape.cells() as u32).map(|cell| [2 * cell, 2 * cell + 1].map(state)).collect() })
    }

    pub fn start(&self, blank: usize) -> State {
        self.starts[blank][0]
    }

    pub fn start_backwards(&self, home: usize) -> State {
        self.starts[home][1]
    }

    /// The state after an open direction. Starts to fetch what will follow that.
    #[inline(always)]
    pub fn advance(&self, State(state): State, direction: Direction) -> State {
        let next = self.next[state as usize / 16][direction as usize];
        prefetch(self.next.as_ptr().wrapping_add(next.0 as usize / 16));
        next
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.next[..])
    }
}

/// The redundant paths that contain no shorter one.
fn shortest_redundant(shape: Shape, depth: usize) -> Result<FxHashSet<Path>, OutOfMemory> {
    memory::check_room((WORKING_BYTES * WORKING_GROWTH.powi(depth as i32)) as usize, Purpose::Automata)?;
    let mut redundant = FxHashSet::default();
    (0..shape.cells()).for_each(|cell| find_redundant(shape, cell, depth, &mut redundant));
    Ok(redundant.iter().copied().filter(|path| !redundant.contains(&path.without_first(shape))).collect())
}

/// Searches breadth-first from a cell, and adds each path that reaches a board seen before.
fn find_redundant(shape: Shape, start: usize, depth: usize, redundant: &mut FxHashSet<Path>) {
    let board: [u8; MAX_CELLS] = std::array::from_fn(|cell| cell as u8);
    let mut seen = FxHashSet::from_iter([board]);
    let mut level = vec![(board, start, Path::empty(start, false))];
    for _ in 0..depth {
        for (board, blank, path) in std::mem::take(&mut level) {
            for (direction, cell) in shape.neighbours(blank) {
                let mut next = board;
                next.swap(blank, cell);
                let longer = path.then(direction);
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
    use crate::puzzle::{Metric, Moves, oracle, scramble::Random};

    #[test]
    fn every_board_is_still_reached_by_a_shortest_path() {
        for (shape, home, depth) in [(Shape::of(3, 3), 0, 14), (Shape::of(3, 3), 4, 16), (Shape::of(2, 4), 2, 12)] {
            let goal = oracle::goal(shape, home);
            let automaton = Automaton::new(shape, depth).unwrap();
            let distances = oracle::distances(&goal, Metric::SingleTile);
            let mut stack = vec![(goal, automaton.start(home))];
            let mut reached = FxHashSet::default();
            while let Some((board, state)) = stack.pop() {
                for way in Direction::ALL.into_iter().filter(|&way| state.open() >> way as u8 & 1 == 1) {
                    let child = Some(board.after([way]).unwrap()).filter(|child| distances[child] > distances[&board]);
                    stack.extend(child.map(|child| (child, automaton.advance(state, way))));
                }
                reached.insert(board);
            }
            assert_eq!(reached.len(), distances.len());
        }
    }

    #[test]
    fn a_path_is_pruned_backwards_just_when_it_is_pruned_forwards() {
        let shape = Shape::of(3, 4);
        let mut random = Random::new(1);
        let automaton = Automaton::both_ways(shape, 12).unwrap();
        let step = |state: State, way| (state.open() >> way as u8 & 1 == 1).then(|| automaton.advance(state, way));
        let survivors = (0..2000).filter(|_| {
            let start = random.below(shape.cells());
            let mut end = start;
            let mut moves = Moves::default();
            while moves.len() < 16 {
                let way = Direction::from_bits(random.below(4));
                shape.step(end, way).inspect(|&next| end = next).inspect(|_| moves.push_cancelling(way));
            }
            let survives = moves.iter().try_fold(automaton.start(start), step).is_some();
            assert_eq!(moves.undoing().try_fold(automaton.start_backwards(end), step).is_some(), survives, "{moves:?}");
            survives
        });
        assert!((200..1800).contains(&survivors.count()));
    }

    #[test]
    fn one_of_the_two_ways_half_round_a_square_is_pruned() {
        use Direction::*;
        let survives = |depth, moves: [Direction; 6]| {
            let automaton = Automaton::new(Shape::of(3, 3), depth).unwrap();
            let step = |state: State, way| (state.open() >> way as u8 & 1 == 1).then(|| automaton.advance(state, way));
            moves.into_iter().try_fold(automaton.start(0), step).is_some()
        };
        let earlier = [Down, Right, Up, Left, Down, Right];
        let later = [Right, Down, Left, Up, Right, Down];
        assert!(survives(6, earlier) && !survives(6, later) && survives(Automaton::LOSSLESS, later));
    }
}
