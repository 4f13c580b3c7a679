//! Expands nodes in the single-tile metric, with signposts. This is the hot loop of the 15-puzzle.
//!
//! A node's own entries say which of its moves lead away from the goal, so a child that is pruned
//! costs nothing at all. There are two views, one that reads rows and one that reads columns, and a
//! move changes the sequence of just one: the other keeps its entries.

use std::{array, iter, ops::Range, sync::Arc};

use itertools::iproduct;

use super::{
    Iteration,
    batched::{Batched, Expander},
    children::Children,
    slack,
    stack::{BATCH, Batch, Run, Stack},
};
use crate::{
    puzzle::{Direction, Position, Shape},
    tables::{
        Automaton, TableSet, View,
        additive::{
            order,
            signposts::{Occupancy, Post},
        },
        automaton,
        geometry::cells,
        prefetch,
        sequence::{MAX_CELLS, Sequence, Slide},
    },
};

/// A child's number is its parent's, then its direction.
const WAYS: usize = 4;
const NUMBERS: usize = WAYS * BATCH;
/// What stands in a sequence for the tiles of the larger and the smaller pattern. The top bit tells
/// the patterns apart, and 0 is no tile.
const CODES: [Range<u8>; 2] = [8..16, 1..8];

pub fn iteration(position: &Position, tables: Arc<TableSet>, automaton: Arc<Automaton>) -> Box<dyn Iteration> {
    Batched::boxed(Signposts::new(position, tables, automaton))
}

/// Each array has the view of rows, which vertical moves change, and then that of columns.
#[derive(Clone, Copy)]
struct State {
    sequences: [Sequence; 2],
    /// The ranks of both patterns' orders, 16 bits each.
    ranks: [u32; 2],
    /// Where both patterns' entries lie.
    entries: [[u32; 2]; 2],
    automaton: automaton::State,
    /// How many more moves may lead away from the goal. Each spends two of the bound.
    slack: [u8; 2],
    blank: u8,
}

/// A move of the blank, in the view whose sequence it changes.
#[derive(Clone, Copy, Default)]
struct Edge {
    slide: Slide,
    /// Where the moved tile, and the first that it passes, lie in the sequence.
    shifts: [u8; 2],
    /// 1 if the tile moves forwards in the sequence, -1 if backwards.
    sign: i8,
    blank: u8,
}

/// What is worked out in advance about one view.
struct Lens {
    /// The tables of the larger and the smaller pattern.
    tables: [usize; 2],
    /// By the blank's real cell: its bits within an entry, and the real directions that lead away
    /// for each value of them.
    posts: [(Post, [u8; 16]); MAX_CELLS],
}

struct Signposts {
    tables: Arc<TableSet>,
    automaton: Arc<Automaton>,
    occupancy: Occupancy,
    lenses: [Lens; 2],
    /// By the blank's real cell and direction.
    edges: [[Edge; WAYS]; MAX_CELLS],
    /// By two tiles' codes: the change in the ranks when the first passes the second.
    passing: [[i32; 16]; 16],
    root: State,
    estimates: [u32; 2],
}

impl Lens {
    fn new(shape: Shape, view: &View, groups: Groups, posts: &[Post]) -> Self {
        let posts = array::from_fn(|cell| {
            let cell = cell % shape.cells();
            let post = posts[view.image(cell)];
            let away = |bits| {
                let leading = shape.neighbours(cell).filter(|&(_, next)| post.leads_away(bits, view.image(next)));
                leading.map(|(direction, _)| 1 << direction as u8).sum()
            };
            (post, array::from_fn(away))
        });
        Self { tables: groups.map(|(_, table)| table), posts }
    }
}

/// A view's two patterns, each with its table: the larger first.
type Groups = [(u32, usize); 2];

impl Signposts {
    fn new(position: &Position, tables: Arc<TableSet>, automaton: Arc<Automaton>) -> Self {
        let (shape, blank, occupancy) = (position.shape(), position.blank(), tables.signposts[0].occupancy);
        let views = [false, true].map(|transposed| {
            tables.views.iter().find(|view| view.is_transposed() == transposed).expect("a sound recipe has both")
        });
        let groups: [Groups; 2] = views.map(|view| {
            let mut groups = [view.groups[0], view.groups[1]];
            groups.sort_by_key(|(homes, _)| homes.count_zeros());
            groups
        });

        let (mut sequences, mut ranks, mut estimates) = ([Sequence::default(); 2], [0; 2], [0; 2]);
        for (axis, (view, groups)) in iter::zip(views, groups).enumerate() {
            let (tiles, mut codes) = (view.tiles(position), [0; MAX_CELLS]);
            for (pattern, (homes, table)) in groups.into_iter().enumerate() {
                iter::zip(cells(homes), CODES[pattern].clone()).for_each(|(home, code)| codes[home] = code);
                let (rank, distance) = tables.signposts[table].descend(&tiles, view.image(blank));
                ranks[axis] |= rank << (16 * pattern);
                estimates[axis] += distance;
            }
            let codes = tiles.iter().map(|&tile| codes[usize::from(tile)]);
            sequences[axis] = Sequence::of(codes.filter(|&code| code != 0));
        }
        let entries = [0, 1].map(|axis| occupancy.entries(sequences[axis], ranks[axis]));
        let root =
            State { sequences, ranks, entries, automaton: automaton.start(blank), slack: [0; _], blank: blank as u8 };

        let lenses = [0, 1].map(|axis| Lens::new(shape, views[axis], groups[axis], &tables.signposts[0].posts));
        let edges = edges(shape, views);
        Self { tables, automaton, occupancy, lenses, edges, passing: passing(), root, estimates }
    }

    /// What a move adds to the ranks.
    #[inline(always)]
    fn rank_shift(&self, Sequence(codes): Sequence, edge: &Edge) -> i32 {
        let passing = &self.passing[(codes >> edge.shifts[0]) as usize % 16];
        let passed = (codes & edge.slide.others) >> edge.shifts[1];
        [0, 4, 8].map(|at| passing[(passed >> at) as usize % 16]).iter().sum::<i32>() * i32::from(edge.sign)
    }
}

fn edges(shape: Shape, views: [&View; 2]) -> [[Edge; WAYS]; MAX_CELLS] {
    let mut edges = [[Edge::default(); _]; _];
    for (cell, edges) in edges.iter_mut().enumerate().take(shape.cells()) {
        for (direction, next) in shape.neighbours(cell) {
            let view = views[usize::from(!direction.is_vertical())];
            let slide = Slide::new(shape, view.image(cell), view.image(next));
            let shifts = [slide.tiles, slide.others].map(|mask| mask.trailing_zeros() as u8);
            let sign = if shifts[0] < shifts[1] { 1 } else { -1 };
            edges[direction as usize] = Edge { slide, shifts, sign, blank: next as u8 };
        }
    }
    edges
}

fn passing() -> [[i32; 16]; 16] {
    let mut passing = [[0; _]; _];
    for (pattern, codes) in CODES.into_iter().enumerate() {
        for (tile, other) in iproduct!(codes.clone(), codes.clone()) {
            passing[usize::from(tile)][usize::from(other)] =
                order::passing(tile - codes.start, other - codes.start) << (16 * pattern);
        }
    }
    passing
}

impl Expander for Signposts {
    type State = State;
    /// By parent and view: the directions that lead away.
    type Scratch = [[u8; 2]; BATCH];

    fn estimate(&self) -> u32 {
        self.estimates[0].max(self.estimates[1])
    }

    fn root(&self, bound: u32) -> State {
        State { slack: self.estimates.map(|estimate| slack(bound, estimate)), ..self.root }
    }

    fn scratch(&self) -> Self::Scratch {
        [[0; _]; _]
    }

    fn expand(&self, batch: &Batch<State>, scratch: &mut Self::Scratch, stack: &mut Stack<State>) -> u64 {
        expand(self, batch, scratch, stack)
    }
}

#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn expand(search: &Signposts, batch: &Batch<State>, away: &mut [[u8; 2]; BATCH], stack: &mut Stack<State>) -> u64 {
    let table =
        |view: usize, pattern: usize| search.tables.signposts[search.lenses[view].tables[pattern]].entries.bytes();
    let tables = [[table(0, 0), table(0, 1)], [table(1, 0), table(1, 1)]];
    let (mut children, mut generated) = (Children::new(), 0);
    for ((first, parent), away) in iter::zip(batch.parents(WAYS), &mut *away) {
        let State { entries, slack, automaton, blank, .. } = parent.state;
        let mut open = automaton.open();
        generated += open.count_ones();
        for view in 0..2 {
            let (post, directions) = &search.lenses[view].posts[usize::from(blank) % MAX_CELLS];
            let bits = post.read(tables[view][0], entries[view][0]) | post.read(tables[view][1], entries[view][1]);
            away[view] = directions[bits % 16];
            open &= !away[view] | u8::from(slack[view] > 0).wrapping_neg();
        }
        children.push_set(first, open);
    }

    let parent = |child| batch.parent(child, WAYS);
    let slack = |child: usize| {
        let (slack, away) = (parent(child).state.slack, away[child / WAYS % BATCH]);
        (u16::from_le_bytes(slack) - (u16::from_le_bytes(away) >> (child % WAYS) & 0x0101)).to_le_bytes()
    };
    let promise = |child| {
        let [rows, columns] = slack(child);
        i32::from(rows) + i32::from(columns) + i32::from(parent(0).left) - i32::from(parent(child).left)
    };
    let (automaton, occupancy, mut wanted) = (&*search.automaton, search.occupancy, [[&0; 2]; NUMBERS]);
    stack.push(&mut children, parent, promise, |child, state| {
        let (parent, direction, view) = (&parent(child).state, Direction::from_bits(child), child / 2 % 2);
        let edge = &search.edges[usize::from(parent.blank) % MAX_CELLS][direction as usize];
        state.ranks[view] = parent.ranks[view].wrapping_add_signed(search.rank_shift(parent.sequences[view], edge));
        state.sequences[view] = parent.sequences[view].after(&edge.slide);
        state.entries[view] = occupancy.entries(state.sequences[view], state.ranks[view]);
        let middle = |pattern: usize| &tables[view][pattern][state.entries[view][pattern] as usize + 2];
        wanted[child % NUMBERS] = [middle(0), middle(1)];
        (state.slack, state.blank) = (slack(child), edge.blank);
        state.automaton = automaton.advance(parent.automaton, direction);
        Run { direction, count: 1 }
    });
    // A prefetch that misses the TLB blocks the instructions behind it. In a loop of their own, many
    // wait at once, which makes the search a third faster.
    for &child in &*children {
        wanted[usize::from(child) % NUMBERS].into_iter().for_each(prefetch);
    }
    generated.into()
}
