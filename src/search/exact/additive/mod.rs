//! Expands nodes in the single-tile metric, with additive tables.
//!
//! The heuristic is the maximum over several views. A batch's children are filtered by one view
//! after another, and only those that pass them all are ever written out.
//!
//! A move along a view's rows passes no tile, so its entry is quick to find and most often cached.
//! Vertical and horizontal moves therefore have a list each, which meets such views first. The two
//! lists take turns, so that one's entries arrive while the other's are worked out.

mod choice;
mod moves;

use std::{array, iter, sync::Arc};

use itertools::Itertools;

use self::{
    choice::ViewEstimate,
    moves::{Cell, ViewMoves, at, cell},
};
use super::{
    batched::{Batched, Expander},
    children::{Children, WAYS},
    iteration::{Iteration, slack},
    path_tree::Run,
    stack::{BATCH, Batch, Stack},
};
use crate::{
    platform::memory::prefetch,
    puzzle::{Direction, Metric, Moves, Position},
    tables::{
        Automaton, View,
        additive::{self, AdditiveSet, Entry, MAX_PATTERNS, MapZones, Placement, Table},
        automaton,
        geometry::MAX_CELLS,
    },
};

const NUMBERS: usize = WAYS * BATCH;
/// In ordering children, a move of their views' mean slack counts for this many moves of depth. The mean is taken in
/// fixed point, to spare a division.
const SLACK_WEIGHT: i32 = 2;
const SCALE: i32 = 16;
/// The directions of each axis, as a set of bits.
const VERTICAL: u8 = 1 << Direction::Up as u8 | 1 << Direction::Down as u8;
const HORIZONTAL: u8 = 1 << Direction::Left as u8 | 1 << Direction::Right as u8;

pub fn iteration(position: &Position, set: Arc<AdditiveSet>, automaton: Arc<Automaton>) -> Box<dyn Iteration> {
    let chosen = choice::choose(position, &set);
    // Nodes are copied, so each common case gets a node of just its size.
    let boxed = match (chosen.len(), chosen.iter().map(|candidate| candidate.placements.len()).max().unwrap_or(0)) {
        (..=2, ..=2) => Additive::<2, 2>::boxed,
        (..=2, ..=4) => Additive::<2, 4>::boxed,
        (_, ..=4) => Additive::<{ View::MAX_PER_SEARCH }, 4>::boxed,
        _ => Additive::<{ View::MAX_PER_SEARCH }, MAX_PATTERNS>::boxed,
    };
    boxed(position, set.clone(), &chosen, automaton)
}

/// An optimal solution with no search, from a table that holds every tile.
pub fn read_off(position: &Position, table: &Table) -> Moves {
    let tiles = position.tiles().iter().map(|&tile| tile as u8).collect_vec();
    let (_, route) = additive::walk_home(table, &tiles, position.blank());
    let cells = [position.blank()].into_iter().chain(route);
    cells.tuple_windows().map(|(from, to)| position.shape().direction(from, to)).collect()
}

#[derive(Clone, Copy)]
struct State<const VIEWS: usize, const PATTERNS: usize> {
    tiles: [Cell; MAX_CELLS],
    placements: [[Placement; PATTERNS]; VIEWS],
    /// By view: how many more moves may lead away from the goal. Each spends two of the bound.
    slack: [i8; VIEWS],
    blank: Cell,
    automaton: automaton::State,
}

/// What one view makes of a child.
#[derive(Clone, Copy, Default)]
struct Evaluation {
    /// The moved tile's pattern, and its new placement.
    pattern: u8,
    placement: Placement,
    slack: i8,
    /// The blank's cell in the view, and then the entry's bit.
    blank: u8,
    bit: u8,
}

/// A look-up under way. Each of its two steps may miss the cache.
#[derive(Clone, Copy)]
struct Lookup<'a> {
    table: &'a Table,
    zones: &'a MapZones,
    byte: &'a u8,
}

/// One axis's children, and the look-ups that they wait for.
struct Axis<'a> {
    children: Children,
    lookups: [Lookup<'a>; 2 * BATCH],
}

struct Additive<const VIEWS: usize, const PATTERNS: usize> {
    set: Arc<AdditiveSet>,
    automaton: Arc<Automaton>,
    views: Vec<ViewMoves>,
    /// The views in the order in which vertical and horizontal moves meet them.
    turns: Vec<[usize; 2]>,
    root: State<VIEWS, PATTERNS>,
    estimates: [u32; VIEWS],
}

impl<const VIEWS: usize, const PATTERNS: usize> Additive<VIEWS, PATTERNS> {
    fn boxed(
        position: &Position,
        set: Arc<AdditiveSet>,
        chosen: &[ViewEstimate<'_>],
        automaton: Arc<Automaton>,
    ) -> Box<dyn Iteration> {
        let mut root = State {
            tiles: array::from_fn(|at| cell(position.tiles().get(at).map_or(0, |&tile| tile.into()))),
            placements: [[Placement::default(); _]; _],
            slack: [0; _],
            blank: cell(position.blank()),
            automaton: automaton.start(position.blank()),
        };
        let mut estimates = [0; VIEWS];
        for (index, ViewEstimate { placements, estimate, .. }) in chosen.iter().enumerate() {
            root.placements[index][..placements.len()].copy_from_slice(placements);
            estimates[index] = *estimate;
        }
        let views = chosen.iter().map(|candidate| ViewMoves::new(position.shape(), candidate.view)).collect_vec();
        let order = |transposed| (0..views.len()).sorted_by_key(|&view| views[view].transposed != transposed);
        let turns = iter::zip(order(true), order(false)).map(Into::into).collect();
        Batched::boxed(Self { set, automaton, views, turns, root, estimates })
    }

    /// Starts a view's look-ups for an axis. Only with `PASSES` can its moves change a rank.
    #[inline(always)]
    fn ask<'a, const PASSES: bool>(
        &'a self,
        view: usize,
        batch: &Batch<State<VIEWS, PATTERNS>>,
        Axis { children, lookups }: &mut Axis<'a>,
        evaluations: &mut [Evaluation; NUMBERS],
    ) {
        let moves = &self.views[view];
        let tables = &self.set.tables[..];
        for (child, lookup) in iter::zip(children.iter().map(|&child| usize::from(child)), &mut *lookups) {
            let parent = &batch.parent(child, WAYS).state;
            let edge = &moves.edges[at(parent.blank)][child % WAYS];
            debug_assert!(edge.sign != 0, "the automaton keeps the blank on the board");
            let tile = at(parent.tiles[at(edge.cell)]);
            let passed = edge.passed.iter().map(|&cell| moves.passing[tile][at(parent.tiles[at(cell)])]);
            let shift = if PASSES { passed.clone().sum::<i32>() * i32::from(edge.sign) } else { 0 };
            debug_assert!(PASSES || passed.sum::<i32>() == 0, "a move along a row passes no tile");
            let (pattern, table) = moves.patterns[tile];
            let placement = parent.placements[view][usize::from(pattern) % PATTERNS].moved(edge.step, shift);
            let slack = parent.slack[view] - 1;
            let blank = edge.blank.get();
            evaluations[child % NUMBERS] = Evaluation { pattern, placement, slack, blank, bit: 0 };
            lookup.table = &tables[usize::from(table)];
            lookup.zones = lookup.table.zones(placement);
            prefetch(lookup.zones);
        }
        for (&child, lookup) in iter::zip(&**children, lookups) {
            let evaluation = &mut evaluations[usize::from(child) % NUMBERS];
            let block = lookup.zones.block(usize::from(evaluation.blank) % MAX_CELLS);
            Entry { byte: lookup.byte, bit: evaluation.bit } = lookup.table.entry(evaluation.placement, block);
            prefetch(lookup.byte);
        }
    }
}

impl Axis<'_> {
    /// Reads the entries that were asked for, and drops the children that they rule out.
    #[inline(always)]
    fn filter(&mut self, evaluations: &mut [Evaluation; NUMBERS]) {
        self.children.retain(|child, place| {
            let Evaluation { placement, slack, bit, .. } = &mut evaluations[child % NUMBERS];
            *slack += i8::from(placement.settle(Entry { byte: self.lookups[place % (2 * BATCH)].byte, bit: *bit }));
            *slack >= 0
        });
    }
}

impl<const VIEWS: usize, const PATTERNS: usize> Expander for Additive<VIEWS, PATTERNS> {
    type State = State<VIEWS, PATTERNS>;
    type Scratch = [[Evaluation; NUMBERS]; VIEWS];

    const METRIC: Metric = Metric::SingleTile;

    fn stratum(&self, state: &Self::State) -> u32 {
        let slack = state.slack[..self.views.len()].iter().map(|&slack| slack as u32);
        slack.clone().min().unwrap_or(0) << 16 | slack.sum::<u32>()
    }

    fn estimate(&self) -> u32 {
        self.estimates.into_iter().max().unwrap_or(0)
    }

    fn root(&self, bound: u32) -> Self::State {
        State { slack: self.estimates.map(|estimate| slack(bound, estimate) as i8), ..self.root }
    }

    fn scratch(&self) -> Self::Scratch {
        [[Evaluation::default(); _]; _]
    }

    fn expand(&self, batch: &Batch<Self::State>, scratch: &mut Self::Scratch, stack: &mut Stack<Self::State>) -> u64 {
        expand(self, batch, scratch, stack)
    }
}

/// One step of IDA* (Korf 1985), for each node of a batch.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn expand<const VIEWS: usize, const PATTERNS: usize>(
    search: &Additive<VIEWS, PATTERNS>,
    batch: &Batch<State<VIEWS, PATTERNS>>,
    evaluations: &mut [[Evaluation; NUMBERS]; VIEWS],
    stack: &mut Stack<State<VIEWS, PATTERNS>>,
) -> u64 {
    // 1. Generate the moves that the automaton of duplicate paths allows (Taylor and Korf 1993).
    let table = &search.set.tables[0];
    let idle = Lookup { table, zones: &MapZones::NONE, byte: &0 };
    let mut axes = [(); 2].map(|()| Axis { children: Children::new(), lookups: [idle; _] });
    for (first, parent) in batch.parents(WAYS) {
        axes[0].children.push_set(first, parent.state.automaton.open() & VERTICAL);
        axes[1].children.push_set(first, parent.state.automaton.open() & HORIZONTAL);
    }
    let generated = axes[0].children.len() + axes[1].children.len();

    // 2. Prune by each view's sum of disjoint pattern databases (Korf and Felner 2002), in which the
    //    blank's zone counts (Clausecker and Reinefeld 2019). A turn reads the entries that the last
    //    asked for, and asks for the next view's on behalf of the children that are left.
    for turn in 0..=search.turns.len() {
        for (axis, list) in axes.iter_mut().enumerate() {
            if let Some(last) = turn.checked_sub(1) {
                list.filter(&mut evaluations[search.turns[last][axis]]);
            }
            match search.turns.get(turn).map(|turn| turn[axis]) {
                Some(view) if search.views[view].transposed == (axis == 0) => {
                    search.ask::<false>(view, batch, list, &mut evaluations[view]);
                }
                Some(view) => search.ask::<true>(view, batch, list, &mut evaluations[view]),
                None => {}
            }
        }
    }

    // 3. Order the rest by their slack, so that the last iteration meets a solution early.
    let [Axis { children, .. }, horizontal] = &mut axes;
    children.extend(horizontal.children.iter().copied());
    let automaton = &*search.automaton;
    let edges = &search.views[0].edges;
    let view_count = search.views.len();
    let parent = |child| batch.parent(child, WAYS);
    let promise = |child: usize| {
        let slack: i32 = evaluations.iter().map(|evaluations| i32::from(evaluations[child % NUMBERS].slack)).sum();
        slack * (SLACK_WEIGHT * SCALE / view_count as i32) / SCALE + i32::from(parent(0).left)
            - i32::from(parent(child).left)
    };

    // 4. Make their moves.
    stack.push(children, parent, promise, |child, state| {
        let parent = &parent(child).state;
        let direction = Direction::from_bits(child);
        state.blank = edges[at(parent.blank)][direction as usize].cell;
        state.tiles[at(parent.blank)] = parent.tiles[at(state.blank)];
        state.tiles[at(state.blank)] = parent.tiles[at(parent.blank)];
        for (view, evaluations) in evaluations.iter().enumerate() {
            let Evaluation { placement, pattern, slack, .. } = evaluations[child % NUMBERS];
            debug_assert!(slack >= 0, "a child that is pushed has passed every view");
            state.placements[view][usize::from(pattern) % PATTERNS] = placement;
            state.slack[view] = slack;
        }
        state.automaton = automaton.advance(parent.automaton, direction);
        Run { direction, count: 1 }
    });
    generated as u64
}
