//! The nodes near the root, which know their distance by every pattern.

use std::{array, iter, sync::Arc};

use itertools::{Itertools, izip};

use super::{
    junction::Junction,
    state::{State, VIEWS},
};
use crate::{
    platform::memory::prefetch,
    puzzle::{Direction, Moves, Position, Shape},
    search::exact::{children::WAYS, iteration::slack},
    tables::{
        Automaton, automaton,
        dynamic::{DynamicIndex, DynamicSet, EntryFinder, Image, PATTERNS, Partitions, TaggedPlacement},
        geometry::MAX_CELLS,
    },
};

/// A partition's worth is this for each move of its estimate, less the square of the tiles that each
/// of its patterns shares with a chosen one: partitions that are alike prune the same nodes. From 10
/// to 40 it makes little difference.
const WORTH_OF_MOVE: i32 = 16;
/// Of equal estimates, those of dense patterns that share the distance evenly hold up best in the moves to come. So
/// a pattern gains the first of these for each two of its tiles that have adjacent homes, and loses the square of its
/// distance divided by the second. Together they save about 6% of the nodes on twelve of Korf's 50.
const WORTH_OF_NEIGHBOURS: i32 = 6;
const SQUARES_TO_A_POINT: i32 = 24;
/// Only partitions that come within so many moves of the best are chosen from.
const MOST_BEHIND: u32 = 4;

/// One end of a solution: the moves that have been made from the board, or from the goal.
#[derive(Clone)]
struct End {
    moves: Moves,
    automaton: automaton::State,
}

/// What lies between two ends. Moves are made at the near one, and the far one is their goal.
#[derive(Clone)]
pub struct TopNode {
    /// For each cell at the near end, where its tile lies at the far end.
    tiles: [u8; MAX_CELLS],
    blank: usize,
    near: End,
    far: End,
    /// Whether the near end is the goal's.
    is_backwards: bool,
    /// By pattern. The distances end with a 0, for the partitions that are padded.
    placed: Vec<TaggedPlacement>,
    distances: Vec<u8>,
    /// The greatest sum of any partition.
    pub estimate: u32,
    /// The slack with which the two ends were last compared.
    pub compared_with_slack: u32,
}

impl TopNode {
    pub fn depth(&self) -> u32 {
        (self.near.moves.len() + self.far.moves.len()) as u32
    }

    /// See [`Junction`].
    pub fn path(&self) -> Moves {
        self.far.moves.iter().chain(self.near.moves.iter()).collect()
    }

    pub fn junction(&self) -> Junction {
        Junction { far_moves: self.far.moves.len() as u16, is_backwards: self.is_backwards }
    }
}

/// The rules for top nodes.
pub struct Top {
    set: Arc<DynamicSet>,
    pub automaton: Arc<Automaton>,
    /// By the blank's cell and direction: the cell that it moves to.
    pub neighbours: [[u8; WAYS]; MAX_CELLS],
}

impl Top {
    pub fn new(set: Arc<DynamicSet>, automaton: Arc<Automaton>) -> Self {
        let shape = set.recipe.0.space.shape;
        let neighbour = |cell, way| (cell < shape.cells()).then(|| shape.step(cell, way)).flatten();
        let neighbours = array::from_fn(|cell| Direction::ALL.map(|way| neighbour(cell, way).unwrap_or(cell) as u8));
        Self { set, automaton, neighbours }
    }

    pub fn finder(&self) -> EntryFinder<'_> {
        self.index().finder(&self.set.tables)
    }

    fn index(&self) -> &DynamicIndex {
        &self.set.index
    }

    fn shape(&self) -> Shape {
        self.set.recipe.0.space.shape
    }

    fn partitions(&self, node: &TopNode) -> &Partitions {
        self.index().partitions(&self.set.tables, node.tiles[node.blank].into())
    }

    /// `None` if the tables have no partition for the position's home.
    pub fn root(&self, position: &Position) -> Option<TopNode> {
        let end = |automaton| End { moves: Moves::default(), automaton };
        self.looked_up(TopNode {
            tiles: array::from_fn(|cell| position.tiles().get(cell).map_or(0, |&home| home as u8)),
            blank: position.blank(),
            near: end(self.automaton.start(position.blank())),
            far: end(self.automaton.start_backwards(position.space().home)),
            is_backwards: false,
            placed: Vec::new(),
            distances: Vec::new(),
            estimate: 0,
            compared_with_slack: u32::MAX,
        })
    }

    /// The same node from its other end, if the tables have a partition for that.
    pub fn turned(&self, node: &TopNode) -> Option<TopNode> {
        let mut turned =
            TopNode { blank: node.tiles[node.blank].into(), is_backwards: !node.is_backwards, ..node.clone() };
        (0..self.shape().cells()).for_each(|cell| turned.tiles[usize::from(node.tiles[cell])] = cell as u8);
        std::mem::swap(&mut turned.near, &mut turned.far);
        self.looked_up(turned)
    }

    fn looked_up(&self, mut node: TopNode) -> Option<TopNode> {
        let tiles = &node.tiles[..self.shape().cells()];
        let patterns = &self.partitions(&node).patterns;
        (node.placed, node.distances) = self.index().look_up(&self.set.tables, patterns, tiles, node.blank);
        node.distances.push(0);
        node.estimate = self.sums(&node).max()?;
        Some(node)
    }

    /// A node's children, whatever their estimates.
    pub fn children(&self, parent: &TopNode) -> impl Iterator<Item = TopNode> {
        Direction::ALL.into_iter().filter_map(move |direction| self.after(parent, iter::once(direction)))
    }

    /// The node after some moves, unless the automaton prunes them.
    pub fn after(&self, start: &TopNode, moves: impl Iterator<Item = Direction> + Clone) -> Option<TopNode> {
        let advance = |state: automaton::State, direction| {
            (state.open() >> direction as u8 & 1 == 1).then(|| self.automaton.advance(state, direction))
        };
        let automaton = moves.clone().try_fold(start.near.automaton, advance)?;
        let mut node = start.clone();
        moves.for_each(|direction| slide(self, &mut node, direction));
        node.near.automaton = automaton;
        node.estimate = self.sums(&node).max()?;
        Some(node)
    }

    /// The estimate of each partition.
    #[inline(always)]
    fn sums(&self, node: &TopNode) -> impl Iterator<Item = u32> {
        let distance = |at: u16| u32::from(node.distances[usize::from(at)]);
        self.partitions(node).all.iter().map(move |&[a, b, c, d]| distance(a) + distance(b) + distance(c) + distance(d))
    }

    /// Chooses the views for a node's subtree, which has so many moves left.
    pub fn narrow(&self, node: &TopNode, left: u32) -> State {
        narrow(self, node, left)
    }
}

#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn narrow(top: &Top, node: &TopNode, left: u32) -> State {
    let Partitions { patterns, all, .. } = top.partitions(node);
    let mut candidates = vec![([0; PATTERNS], 0); all.len()];
    let mut count = 0;
    for (&partition, estimate) in iter::zip(all, top.sums(node)) {
        candidates[count] = (partition, estimate);
        count += usize::from(estimate + MOST_BEHIND >= node.estimate);
    }
    // By pattern: its tiles, its own worth, and the square of the most that it shares with a chosen one.
    let tiles = patterns.iter().map(|pattern| pattern.tiles).chain([0]).collect_vec();
    let own_worth = |(pattern, &distance): (&Image, &u8)| {
        WORTH_OF_NEIGHBOURS * i32::from(pattern.neighbours) - i32::from(distance).pow(2) / SQUARES_TO_A_POINT
    };
    let worths = iter::zip(patterns, &node.distances).map(own_worth).chain([0]).collect_vec();
    let mut overlaps = vec![0; tiles.len()];
    let mut state = State::new(node.blank, node.near.automaton, node.junction());
    for view in 0..VIEWS {
        let mut best = 0;
        let mut best_worth = i32::MIN;
        for (number, &(partition, estimate)) in candidates[..count].iter().enumerate() {
            let of_patterns = partition.iter().map(|&at| worths[usize::from(at)] - overlaps[usize::from(at)]);
            let worth = WORTH_OF_MOVE * estimate as i32 + of_patterns.sum::<i32>();
            (best, best_worth) = if worth > best_worth { (number, worth) } else { (best, best_worth) };
        }
        let (partition, estimate) = candidates[best];
        let mut members = [0; PATTERNS];
        let mut placed = [TaggedPlacement::default(); PATTERNS];
        for (at, members, placed) in izip!(partition, &mut members, &mut placed) {
            *members = tiles[usize::from(at)];
            *placed = node.placed.get(usize::from(at)).copied().unwrap_or_default();
        }
        state.set_view(view, &node.tiles, members, placed, slack(left, estimate));
        for member in members.into_iter().filter(|_| view + 1 < VIEWS) {
            for (overlap, tiles) in iter::zip(&mut overlaps, &tiles) {
                *overlap = (*overlap).max((member & tiles).count_ones().pow(2) as i32);
            }
        }
    }
    state
}

/// Moves the blank, and looks up each pattern that has the moved tile. Each pass asks for what the next will read.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn slide(top: &Top, node: &mut TopNode, direction: Direction) {
    let finder = top.finder();
    let to = node.blank;
    let from = top.shape().step(to, direction).expect("the automaton keeps the blank on the board");
    let patterns = &top.partitions(node).with_tile[usize::from(node.tiles[from])];
    let mut moved = Vec::with_capacity(patterns.len());
    let mut entries = Vec::with_capacity(patterns.len());
    for &at in patterns {
        let (placed, lookup) = finder.moved(node.placed[usize::from(at)].before(DynamicIndex::edge(to, direction)));
        prefetch(lookup.zones);
        moved.push((placed, lookup));
    }
    for &(_, lookup) in &moved {
        let entry = finder.entry(lookup);
        prefetch(entry.byte);
        entries.push(entry);
    }
    for (&at, (mut placed, _), entry) in izip!(patterns, moved, entries) {
        let distance = &mut node.distances[usize::from(at)];
        *distance = *distance + 1 - 2 * u8::from(placed.settle(entry));
        node.placed[usize::from(at)] = placed;
    }
    node.tiles.swap(from, to);
    node.near.moves.push(direction);
    node.blank = from;
}
