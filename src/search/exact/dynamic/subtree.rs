//! Expands the nodes below the top, each of which has the views that were chosen for its subtree.
//!
//! As in `additive`, children are filtered by one view after another, in two lists that take turns.

use std::{array, iter, sync::Arc};

use super::top::{Junction, Top};
use crate::{
    puzzle::Direction,
    search::exact::{
        children::Children,
        path_tree::Run,
        stack::{BATCH, Batch, Stack},
    },
    tables::{
        Automaton, TableSet,
        additive::{
            Entry, MapZones, Table,
            dynamic::{DynamicIndex, PATTERNS, Placed},
        },
        automaton, prefetch,
    },
};

/// Each view costs a look-up for most nodes.
pub const VIEWS: usize = 4;
pub const CELLS: usize = 32;
/// A child's number is its parent's, then its direction.
const WAYS: usize = 4;
const NUMBERS: usize = WAYS * BATCH;
/// The directions of each list, as a set of bits.
const LISTS: [u8; 2] = [0b0101, 0b1010];
const PATTERN_BITS: usize = PATTERNS.ilog2() as usize;

#[derive(Clone, Copy)]
pub struct State {
    /// By cell: the pattern of its tile in each view, from the low bits.
    patterns: [u8; CELLS],
    placed: [[Placed; PATTERNS]; VIEWS],
    /// By view: how many more moves may lead away from the goal. Each spends two of the bound.
    slack: [i8; VIEWS],
    blank: u8,
    automaton: automaton::State,
    pub junction: Junction,
}

impl State {
    /// A state that has yet to be given its views.
    pub fn new(blank: usize, automaton: automaton::State, junction: Junction) -> Self {
        Self { patterns: [0; _], placed: Default::default(), slack: [0; _], blank: blank as u8, automaton, junction }
    }

    /// Takes the tile in each cell, and each pattern's tiles and placement.
    #[inline(always)]
    pub fn set_view(
        &mut self,
        view: usize,
        tiles: &[u8; CELLS],
        members: [u32; PATTERNS],
        placed: [Placed; PATTERNS],
        slack: u8,
    ) {
        for (number, members) in (0..).zip(members) {
            for (pattern, tile) in iter::zip(&mut self.patterns, tiles) {
                *pattern |= ((members >> tile & 1) as u8 * number) << (PATTERN_BITS * view);
            }
        }
        self.placed[view] = placed;
        self.slack[view] = slack as i8;
    }

    /// A number that is the same for nodes of one depth whose subtrees are likely of one size.
    pub fn stratum(&self) -> u32 {
        let least = self.slack.into_iter().min().unwrap_or(0);
        (least as u32) << 8 | self.slack.map(|slack| (slack - least).min(2) as u32).iter().sum::<u32>()
    }
}

/// A move of the blank, from one node.
#[derive(Clone, Copy, Default)]
#[repr(align(4))]
struct BlankMove {
    /// Its number in the [`DynamicIndex`], and the cell that the blank moves to.
    edge: u8,
    cell: u8,
    /// The moved tile's pattern in each view.
    patterns: u8,
}

impl BlankMove {
    #[inline(always)]
    fn pattern(self, view: usize) -> usize {
        usize::from(self.patterns >> (PATTERN_BITS * view)) % PATTERNS
    }
}

/// What each view makes of each child: the placement of the moved tile's pattern, and the slack.
pub struct Evaluations {
    placed: [[Placed; VIEWS]; NUMBERS],
    slack: [[i8; VIEWS]; NUMBERS],
    moves: [BlankMove; NUMBERS],
}

impl Default for Evaluations {
    fn default() -> Self {
        Self { placed: [[Placed::default(); _]; _], slack: [[0; _]; _], moves: [BlankMove::default(); _] }
    }
}

/// Some children, and the look-ups that they wait for. Each step of those may miss the cache.
struct List<'a> {
    children: Children,
    zones: [(&'a MapZones, u8); 2 * BATCH],
    entries: [Entry<'a>; 2 * BATCH],
}

impl<'a> List<'a> {
    #[inline(always)]
    fn new() -> Self {
        Self { children: Children::new(), zones: [(&MapZones::NONE, 0); _], entries: [Entry { byte: &0, bit: 0 }; _] }
    }

    /// Starts a view's look-ups.
    #[inline(always)]
    fn ask_for_zones(
        &mut self,
        index: &'a DynamicIndex,
        view: usize,
        batch: &Batch<State>,
        evaluations: &mut Evaluations,
    ) {
        for (child, lookup) in iter::zip(self.children.iter().map(|&child| usize::from(child)), &mut self.zones) {
            let (parent, made) = (&batch.parent(child, WAYS).state, evaluations.moves[child % NUMBERS]);
            let (placed, zones, blank) = index.moved(parent.placed[view][made.pattern(view)], made.edge);
            prefetch(zones);
            (evaluations.placed[child % NUMBERS][view], *lookup) = (placed, (zones, blank));
        }
    }

    #[inline(always)]
    fn ask_for_entries(&mut self, index: &DynamicIndex, tables: &'a [Table], view: usize, evaluations: &Evaluations) {
        for (&child, (&(zones, blank), entry)) in iter::zip(&*self.children, iter::zip(&self.zones, &mut self.entries))
        {
            *entry = index.entry(tables, evaluations.placed[usize::from(child) % NUMBERS][view], zones, blank);
            prefetch(entry.byte);
        }
    }

    /// Reads the entries, and drops the children that they rule out.
    #[inline(always)]
    fn filter(&mut self, view: usize, batch: &Batch<State>, evaluations: &mut Evaluations) {
        self.children.retain(|child, place| {
            let is_nearer = evaluations.placed[child % NUMBERS][view].settle(self.entries[place % (2 * BATCH)]);
            let slack = batch.parent(child, WAYS).state.slack[view] - 1 + i8::from(is_nearer);
            evaluations.slack[child % NUMBERS][view] = slack;
            slack >= 0
        });
    }
}

/// The rules for nodes of subtrees.
pub struct Subtrees {
    tables: Arc<TableSet>,
    automaton: Arc<Automaton>,
    /// By the blank's cell and direction: the cell that it moves to.
    neighbours: [[u8; WAYS]; CELLS],
}

impl Subtrees {
    pub fn below(top: &Top) -> Self {
        let neighbour = |cell, way| (cell < top.shape().cells()).then(|| top.shape().step(cell, way)).flatten();
        let neighbours = array::from_fn(|cell| Direction::ALL.map(|way| neighbour(cell, way).unwrap_or(cell) as u8));
        Self { tables: top.tables.clone(), automaton: top.automaton.clone(), neighbours }
    }
}

/// Pushes each child that its views allow within the bound, and returns the number generated.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
pub fn expand(rules: &Subtrees, batch: &Batch<State>, evaluations: &mut Evaluations, stack: &mut Stack<State>) -> u64 {
    // 1. Generate the moves that the automaton allows.
    let (index, tables) = (rules.tables.dynamic.as_ref().expect("the tables are dynamic"), &rules.tables.additive[..]);
    let (first, second) = (&mut List::new(), &mut List::new());
    for (number, parent) in batch.parents(WAYS) {
        let (blank, open) = (usize::from(parent.state.blank) % CELLS, parent.state.automaton.open());
        first.children.push_set(number, open & LISTS[0]);
        second.children.push_set(number, open & LISTS[1]);
        for (way, made) in evaluations.moves[usize::from(number)..][..WAYS].iter_mut().enumerate() {
            let (edge, cell) = (DynamicIndex::edge(blank, Direction::from_bits(way)), rules.neighbours[blank][way]);
            *made = BlankMove { edge, cell, patterns: parent.state.patterns[usize::from(cell) % CELLS] };
        }
    }
    let generated = first.children.len() + second.children.len();

    // 2. Prune by each view. What one list has asked for arrives while the other takes a step.
    first.ask_for_zones(index, 0, batch, evaluations);
    for view in 0..VIEWS {
        first.ask_for_entries(index, tables, view, evaluations);
        if view > 0 {
            second.filter(view - 1, batch, evaluations);
        }
        second.ask_for_zones(index, view, batch, evaluations);
        second.ask_for_entries(index, tables, view, evaluations);
        first.filter(view, batch, evaluations);
        if view + 1 < VIEWS {
            first.ask_for_zones(index, view + 1, batch, evaluations);
        }
    }
    second.filter(VIEWS - 1, batch, evaluations);
    first.children.extend(second.children.iter().copied());

    // 3. Make the moves of the rest. Subtrees are small, so the order within them does not matter.
    let parent = |child| batch.parent(child, WAYS);
    stack.push_in_order(
        &first.children,
        parent,
        #[inline(always)]
        |child, state| {
            let (parent, direction) = (&parent(child).state, Direction::from_bits(child));
            let made = evaluations.moves[child % NUMBERS];
            for (view, &placed) in evaluations.placed[child % NUMBERS].iter().enumerate() {
                state.placed[view][made.pattern(view)] = placed;
            }
            state.patterns[usize::from(parent.blank) % CELLS] = made.patterns;
            (state.slack, state.blank) = (evaluations.slack[child % NUMBERS], made.cell);
            state.automaton = rules.automaton.advance(parent.automaton, direction);
            Run { direction, count: 1 }
        },
    );
    generated as u64
}
