//! Expands nodes in the single-tile metric, with signposts. This is the hot loop of the 15-puzzle.
//!
//! A node's own entries say which of its moves lead away from the goal, so a child that is pruned
//! costs nothing at all. There are two views, one that reads rows and one that reads columns, and a
//! move changes the sequence of just one: the other keeps its entries.

use std::{iter, ops::Range, sync::Arc};

use itertools::iproduct;

use super::{
    batched::{Batched, Expander},
    children::{Children, WAYS},
    iteration::{Iteration, slack},
    path_tree::Run,
    stack::{BATCH, Batch, Node, Stack},
};
use crate::{
    platform::memory::prefetch,
    puzzle::{Direction, Metric, Position, Shape},
    tables::{
        Automaton, Subset, View,
        additive::order,
        automaton,
        geometry::cells,
        sequence::{MAX_CELLS, Sequence, Slide, TILE_BITS},
        signposts::{Occupancies, Post, SignpostSet, row},
    },
};

/// What stands in a sequence for the tiles of the larger and the smaller pattern. The top bit tells
/// the patterns apart, and 0 is no tile.
const CODES: [Range<u8>; 2] = [8..16, 1..8];
/// By the view that a move changes: the posts of the other, which it keeps.
const KEPT_POSTS: [u32; 2] = [0xFFFF_0000, 0x0000_FFFF];
/// The lowest bit of each view's byte.
const ONE_IN_EACH_VIEW: u16 = 0x0101;

pub fn iteration(position: &Position, set: Arc<SignpostSet>, automaton: Arc<Automaton>) -> Box<dyn Iteration> {
    Batched::boxed(Signposts::new(position, set, automaton))
}

/// Each array has the view of rows, which vertical moves change, and then that of columns.
#[derive(Clone, Copy)]
struct State {
    sequences: [Sequence; 2],
    /// The ranks of both patterns' orders, 16 bits each.
    ranks: [u32; 2],
    /// The posts of the blank's row, 16 bits for each view. Those of the view that the last move
    /// `changed` are still 0, and lie in its two tables at `unread`.
    posts: u32,
    changed: u8,
    unread: [u32; 2],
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
    /// The blank's new cell, and where its row lies in an entry.
    blank: u8,
    row: u8,
}

/// How to read one view's post for a cell of the blank.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Decoder {
    /// Where the post lies in [`State::posts`].
    shift: u8,
    /// For each of its values, the real directions that lead away.
    away: [u8; 16],
}

impl Decoder {
    fn new(shape: Shape, view: &View, post: Post, cell: usize) -> Self {
        let mut decoder = Self { shift: post.shift + 16 * u8::from(view.is_transposed()), away: [0; _] };
        for (direction, next) in shape.neighbours(cell) {
            let (bit, sign) = post.sign(view.image(next));
            for (value, away) in (0..).zip(&mut decoder.away) {
                *away |= u8::from((value >> bit & 1 == 1_u8) == sign) << direction as u8;
            }
        }
        decoder
    }

    #[inline(always)]
    fn away(&self, posts: u32) -> u8 {
        self.away[posts.wrapping_shr(self.shift.into()) as usize % 16]
    }
}

/// What a parent has read: all its posts, and by view the directions that lead away.
type Scratch = [(u32, [u8; 2]); BATCH];

struct Signposts {
    set: Arc<SignpostSet>,
    automaton: Arc<Automaton>,
    occupancy: Occupancies,
    /// By view: the tables of the larger and the smaller pattern.
    patterns: [[usize; 2]; 2],
    /// By the blank's real cell and view.
    decoders: [[Decoder; 2]; MAX_CELLS],
    /// By the blank's real cell and direction.
    edges: [[Edge; WAYS]; MAX_CELLS],
    /// By two tiles' codes: the change in the ranks when the first passes the second.
    passing: [[i32; 16]; 16],
    root: State,
    estimates: [u32; 2],
}

impl Signposts {
    fn new(position: &Position, set: Arc<SignpostSet>, automaton: Arc<Automaton>) -> Self {
        let shape = position.shape();
        let blank = position.blank();
        let occupancy = set.tables[0].occupancy;
        let views = [false, true].map(|transposed| {
            set.views.iter().find(|view| view.is_transposed() == transposed).expect("a sound recipe has both")
        });
        // Each view's two patterns, the larger first.
        let pairs = views.map(|view| {
            let mut pair = [view.subsets[0], view.subsets[1]];
            pair.sort_by_key(|subset| subset.homes.count_zeros());
            pair
        });

        let mut sequences = [Sequence::default(); 2];
        let mut ranks = [0; 2];
        let mut estimates = [0; 2];
        for (axis, (view, pair)) in iter::zip(views, pairs).enumerate() {
            let tiles = view.tiles(position);
            let mut codes = [0; MAX_CELLS];
            for (pattern, Subset { homes, table }) in pair.into_iter().enumerate() {
                iter::zip(cells(homes), CODES[pattern].clone()).for_each(|(home, code)| codes[home] = code);
                let (rank, distance) = set.tables[table].walk_home(&tiles, view.image(blank));
                ranks[axis] |= rank << (16 * pattern);
                estimates[axis] += distance;
            }
            let codes = tiles.iter().map(|&tile| codes[usize::from(tile)]);
            sequences[axis] = Sequence::of(codes.filter(|&code| code != 0), TILE_BITS);
        }

        let patterns = pairs.map(|pair| pair.map(|subset| subset.table));
        let posts = &set.tables[0].posts;
        let [unread, columns] = [0, 1].map(|axis| {
            let entries = occupancy.entries(sequences[axis], ranks[axis]);
            entries.map(|entry| entry + u32::from(posts[views[axis].image(blank)].row))
        });
        let read = |pattern: usize| row(set.tables[patterns[1][pattern]].entries.bytes(), columns[pattern]);
        let root = State {
            sequences,
            ranks,
            posts: u32::from(read(0) | read(1)) << 16,
            changed: 0,
            unread,
            automaton: automaton.start(blank),
            slack: [0; _],
            blank: blank as u8,
        };

        let edges = edges(shape, views, posts);
        let mut decoders = [[Decoder::default(); _]; _];
        for (cell, decoders) in decoders.iter_mut().enumerate().take(shape.cells()) {
            *decoders = views.map(|view| Decoder::new(shape, view, posts[view.image(cell)], cell));
        }
        Self { set, automaton, occupancy, patterns, decoders, edges, passing: passing(), root, estimates }
    }

    /// What a move adds to the ranks.
    #[inline(always)]
    fn rank_shift(&self, Sequence(codes): Sequence, edge: &Edge) -> i32 {
        let passing = &self.passing[(codes >> edge.shifts[0]) as usize % 16];
        let passed = (codes & edge.slide.others) >> edge.shifts[1];
        [0, 4, 8].map(|at| passing[(passed >> at) as usize % 16]).iter().sum::<i32>() * i32::from(edge.sign)
    }
}

fn edges(shape: Shape, views: [&View; 2], posts: &[Post]) -> [[Edge; WAYS]; MAX_CELLS] {
    let mut edges = [[Edge::default(); _]; _];
    for (cell, edges) in edges.iter_mut().enumerate().take(shape.cells()) {
        for (direction, next) in shape.neighbours(cell) {
            let view = views[usize::from(!direction.is_vertical())];
            let slide = Slide::new(shape, view.image(cell), view.image(next), TILE_BITS);
            let shifts = [slide.tiles, slide.others].map(|mask| mask.trailing_zeros() as u8);
            let sign = if shifts[0] < shifts[1] { 1 } else { -1 };
            edges[direction as usize] =
                Edge { slide, shifts, sign, blank: next as u8, row: posts[view.image(next)].row };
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
    type Scratch = Scratch;

    const METRIC: Metric = Metric::SingleTile;

    fn stratum(&self, state: &State) -> u32 {
        u16::from_le_bytes(state.slack).into()
    }

    fn estimate(&self) -> u32 {
        self.estimates[0].max(self.estimates[1])
    }

    fn root(&self, bound: u32) -> State {
        State { slack: self.estimates.map(|estimate| slack(bound, estimate)), ..self.root }
    }

    fn scratch(&self) -> Self::Scratch {
        [Default::default(); _]
    }

    fn expand(&self, batch: &Batch<State>, scratch: &mut Self::Scratch, stack: &mut Stack<State>) -> u64 {
        expand(self, batch, scratch, stack)
    }
}

/// One step of IDA* (Korf 1985), for each node of a batch.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn expand(search: &Signposts, batch: &Batch<State>, read: &mut Scratch, stack: &mut Stack<State>) -> u64 {
    let table = |view: usize, pattern: usize| search.set.tables[search.patterns[view][pattern]].entries.bytes();
    let tables = [[table(0, 0), table(0, 1)], [table(1, 0), table(1, 1)]];

    // 1. Prune. The automaton leaves out duplicate paths (Taylor and Korf 1993). The posts, which were
    //    fetched when the node was pushed, leave out the moves that would take the sum of the disjoint
    //    pattern databases (Korf and Felner 2002), or of their reflections, past the moves that are left.
    let mut children = Children::new();
    let mut generated = 0;
    for ((first, parent), read) in iter::zip(batch.parents(WAYS), &mut *read) {
        let State { posts, changed, unread, automaton, slack, blank, .. } = parent.state;
        let [larger, smaller] = tables[usize::from(changed) % 2];
        let posts = posts | u32::from(row(larger, unread[0]) | row(smaller, unread[1])) << (changed % 2 * 16);
        let [rows, columns] = &search.decoders[usize::from(blank) % MAX_CELLS];
        let away = [rows.away(posts), columns.away(posts)];
        let allowed = |view: usize| !away[view] | u8::from(slack[view] > 0).wrapping_neg();
        children.push_set(first, automaton.open() & allowed(0) & allowed(1));
        generated += automaton.open().count_ones();
        *read = (posts, away);
    }

    // 2. Order the children by their slack, so that the last iteration meets a solution early.
    let parent = |child| batch.parent(child, WAYS);
    let read = |child: usize| read[child / WAYS % BATCH];
    let slack = |child: usize| {
        let spent = u16::from_le_bytes(read(child).1) >> (child % WAYS) & ONE_IN_EACH_VIEW;
        (u16::from_le_bytes(parent(child).state.slack) - spent).to_le_bytes()
    };
    let promise = |child| {
        let [rows, columns] = slack(child);
        i32::from(rows) + i32::from(columns) + i32::from(parent(0).left) - i32::from(parent(child).left)
    };

    // 3. Make each move in the one view whose sequence it changes, and find that view's new entries.
    let automaton = &*search.automaton;
    let occupancy = search.occupancy;
    let pushed = stack.push(&mut children, parent, promise, |child, state| {
        let parent = &parent(child).state;
        let direction = Direction::from_bits(child);
        let view = usize::from(!direction.is_vertical());
        let edge = &search.edges[usize::from(parent.blank) % MAX_CELLS][direction as usize];
        debug_assert!(edge.sign != 0, "the automaton keeps the blank on the board");
        state.ranks[view] = parent.ranks[view].wrapping_add_signed(search.rank_shift(parent.sequences[view], edge));
        state.sequences[view] = parent.sequences[view].after(&edge.slide);
        let [larger, smaller] = occupancy.entries(state.sequences[view], state.ranks[view]);
        state.unread = [larger + u32::from(edge.row), smaller + u32::from(edge.row)];
        state.posts = read(child).0 & KEPT_POSTS[view];
        state.changed = view as u8;
        state.slack = slack(child);
        state.blank = edge.blank;
        state.automaton = automaton.advance(parent.automaton, direction);
        Run { direction, count: 1 }
    });

    // 4. Fetch those entries. A prefetch that misses the TLB blocks the instructions behind it. In a
    //    loop of their own, many wait at once, which makes the search a third faster.
    for Node { state: State { changed, unread, slack, .. }, left, .. } in pushed {
        debug_assert!(slack.iter().all(|&slack| 2 * u16::from(slack) <= *left), "no distance is negative");
        for (table, &at) in iter::zip(tables[usize::from(*changed) % 2], unread) {
            prefetch(table.as_ptr().wrapping_add(at as usize));
        }
    }
    generated.into()
}
