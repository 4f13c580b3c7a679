//! Expands nodes in the single-tile metric, with additive tables.
//!
//! The heuristic is the maximum over several views. A batch's children are filtered by one view
//! after another, and only those that pass them all are ever written out.
//!
//! A move along a view's rows passes no tile, so its entry is quick to find and most often cached.
//! Vertical and horizontal moves therefore have a list each, which meets such views first. The two
//! lists take turns, so that one's entries arrive while the other's are worked out.

mod choice;
mod lens;

use std::{array, iter, sync::Arc};

use itertools::Itertools;

use self::{
    choice::Candidate,
    lens::{CELLS, Cell, Lens, at, cell},
};
use super::{
    Iteration,
    batched::{Batched, Expander},
    children::Children,
    slack,
    stack::{BATCH, Batch, Stack},
    trail::Run,
};
use crate::{
    puzzle::{Direction, Moves, Position},
    tables::{
        Automaton, Recipe, TableSet,
        additive::{Entry, MapZones, Placement, Table},
        automaton, prefetch,
    },
};

/// A child's number is its parent's, then its direction.
const WAYS: usize = 4;
const NUMBERS: usize = WAYS * BATCH;

pub fn iteration(position: &Position, tables: Arc<TableSet>, automaton: Arc<Automaton>) -> Box<dyn Iteration> {
    let chosen = choice::choose(position, &tables);
    // Nodes are copied, so each common case gets a node of just its size.
    let boxed = match (chosen.len(), chosen.iter().map(|candidate| candidate.placements.len()).max().unwrap_or(0)) {
        (..=2, ..=2) => Additive::<2, 2>::boxed,
        (..=2, ..=4) => Additive::<2, 4>::boxed,
        (_, ..=4) => Additive::<{ Recipe::MAX_VIEWS }, 4>::boxed,
        _ => Additive::<{ Recipe::MAX_VIEWS }, { Recipe::MAX_PATTERNS }>::boxed,
    };
    boxed(position, tables.clone(), &chosen, automaton)
}

/// An optimal solution with no search, if one table holds every tile.
pub fn read_off(position: &Position, tables: &TableSet) -> Option<Moves> {
    let [table] = &tables.additive[..] else { return None };
    let tiles = position.tiles().iter().map(|&tile| tile as u8).collect_vec();
    let (_, route) = table.descend(&tiles, position.blank());
    let cells = [position.blank()].into_iter().chain(route);
    Some(cells.tuple_windows().map(|(from, to)| position.shape().direction(from, to)).collect())
}

#[derive(Clone, Copy)]
struct State<const VIEWS: usize, const PATTERNS: usize> {
    tiles: [Cell; CELLS],
    placements: [[Placement; PATTERNS]; VIEWS],
    /// By view: how many more moves may lead away from the goal. Each spends two of the bound.
    slack: [i8; VIEWS],
    blank: Cell,
    automaton: automaton::State,
}

/// What one view makes of a child.
#[derive(Clone, Copy, Default)]
struct Verdict {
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
struct Line<'a> {
    children: Children,
    lookups: [Lookup<'a>; 2 * BATCH],
}

struct Additive<const VIEWS: usize, const PATTERNS: usize> {
    tables: Arc<TableSet>,
    automaton: Arc<Automaton>,
    lenses: Vec<Lens>,
    /// The views in the order in which vertical and horizontal moves meet them.
    turns: Vec<[usize; 2]>,
    root: State<VIEWS, PATTERNS>,
    estimates: [u32; VIEWS],
}

impl<const VIEWS: usize, const PATTERNS: usize> Additive<VIEWS, PATTERNS> {
    fn boxed(
        position: &Position,
        tables: Arc<TableSet>,
        chosen: &[Candidate<'_>],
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
        for (index, Candidate { placements, estimate, .. }) in chosen.iter().enumerate() {
            root.placements[index][..placements.len()].copy_from_slice(placements);
            estimates[index] = *estimate;
        }
        let lenses = chosen.iter().map(|candidate| Lens::new(position.shape(), candidate.view)).collect_vec();
        let order = |transposed| (0..lenses.len()).sorted_by_key(|&view| lenses[view].transposed != transposed);
        let turns = iter::zip(order(true), order(false)).map(Into::into).collect();
        Batched::boxed(Self { tables, automaton, lenses, turns, root, estimates })
    }

    /// Starts a view's look-ups for a line. Only with `PASSES` can its moves change a rank.
    #[inline(always)]
    fn ask<'a, const PASSES: bool>(
        &'a self,
        view: usize,
        batch: &Batch<State<VIEWS, PATTERNS>>,
        Line { children, lookups }: &mut Line<'a>,
        verdicts: &mut [Verdict; NUMBERS],
    ) {
        let (lens, tables) = (&self.lenses[view], &self.tables.additive[..]);
        for (child, lookup) in iter::zip(children.iter().map(|&child| usize::from(child)), &mut *lookups) {
            let parent = &batch.parent(child, WAYS).state;
            let edge = &lens.edges[at(parent.blank)][child % WAYS];
            let tile = at(parent.tiles[at(edge.cell)]);
            let passed = edge.passed.iter().map(|&cell| lens.passing[tile][at(parent.tiles[at(cell)])]);
            let shift = if PASSES { passed.sum::<i32>() * i32::from(edge.sign) } else { 0 };
            let (pattern, table) = lens.patterns[tile];
            let placement = parent.placements[view][usize::from(pattern) % PATTERNS].moved(edge.step, shift);
            let (slack, blank) = (parent.slack[view] - 1, edge.blank.get());
            verdicts[child % NUMBERS] = Verdict { pattern, placement, slack, blank, bit: 0 };
            lookup.table = &tables[usize::from(table)];
            lookup.zones = lookup.table.zones(placement);
            prefetch(lookup.zones);
        }
        for (&child, lookup) in iter::zip(&**children, lookups) {
            let verdict = &mut verdicts[usize::from(child) % NUMBERS];
            let block = lookup.zones.block(usize::from(verdict.blank) % CELLS);
            Entry { byte: lookup.byte, bit: verdict.bit } = lookup.table.entry(verdict.placement, block);
            prefetch(lookup.byte);
        }
    }
}

impl Line<'_> {
    /// Reads the entries that were asked for, and drops the children that they rule out.
    #[inline(always)]
    fn filter(&mut self, verdicts: &mut [Verdict; NUMBERS]) {
        self.children.retain(|child, place| {
            let Verdict { placement, slack, bit, .. } = &mut verdicts[child % NUMBERS];
            *slack += i8::from(placement.settle(Entry { byte: self.lookups[place % (2 * BATCH)].byte, bit: *bit }));
            *slack >= 0
        });
    }
}

impl<const VIEWS: usize, const PATTERNS: usize> Expander for Additive<VIEWS, PATTERNS> {
    type State = State<VIEWS, PATTERNS>;
    type Scratch = [[Verdict; NUMBERS]; VIEWS];

    fn estimate(&self) -> u32 {
        self.estimates.into_iter().max().unwrap_or(0)
    }

    fn root(&self, bound: u32) -> Self::State {
        State { slack: self.estimates.map(|estimate| slack(bound, estimate) as i8), ..self.root }
    }

    fn scratch(&self) -> Self::Scratch {
        [[Verdict::default(); _]; _]
    }

    fn expand(&self, batch: &Batch<Self::State>, scratch: &mut Self::Scratch, stack: &mut Stack<Self::State>) -> u64 {
        expand(self, batch, scratch, stack)
    }
}

#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn expand<const VIEWS: usize, const PATTERNS: usize>(
    search: &Additive<VIEWS, PATTERNS>,
    batch: &Batch<State<VIEWS, PATTERNS>>,
    verdicts: &mut [[Verdict; NUMBERS]; VIEWS],
    stack: &mut Stack<State<VIEWS, PATTERNS>>,
) -> u64 {
    let table = &search.tables.additive[0];
    let idle = Lookup { table, zones: &MapZones::NONE, byte: &0 };
    let mut lines = [(); 2].map(|()| Line { children: Children::new(), lookups: [idle; _] });
    for (first, parent) in batch.parents(WAYS) {
        lines[0].children.push_set(first, parent.state.automaton.open() & 0b0011);
        lines[1].children.push_set(first, parent.state.automaton.open() & 0b1100);
    }
    let generated = lines[0].children.len() + lines[1].children.len();

    for turn in 0..=search.turns.len() {
        for (axis, line) in lines.iter_mut().enumerate() {
            if let Some(last) = turn.checked_sub(1) {
                line.filter(&mut verdicts[search.turns[last][axis]]);
            }
            match search.turns.get(turn).map(|views| views[axis]) {
                Some(view) if search.lenses[view].transposed == (axis == 0) => {
                    search.ask::<false>(view, batch, line, &mut verdicts[view]);
                }
                Some(view) => search.ask::<true>(view, batch, line, &mut verdicts[view]),
                None => {}
            }
        }
    }

    let [Line { children, .. }, horizontal] = &mut lines;
    children.extend(horizontal.children.iter().copied());
    let (automaton, edges, views) = (&*search.automaton, &search.lenses[0].edges, search.lenses.len());
    let parent = |child| batch.parent(child, WAYS);
    let promise = |child: usize| {
        let slack: i32 = verdicts.iter().map(|verdicts| i32::from(verdicts[child % NUMBERS].slack)).sum();
        slack * (32 / views as i32) / 16 + i32::from(parent(0).left) - i32::from(parent(child).left)
    };
    stack.push(children, parent, promise, |child, state| {
        let (parent, direction) = (&parent(child).state, Direction::from_bits(child));
        state.blank = edges[at(parent.blank)][direction as usize].cell;
        state.tiles[at(parent.blank)] = parent.tiles[at(state.blank)];
        state.tiles[at(state.blank)] = parent.tiles[at(parent.blank)];
        for (view, verdicts) in verdicts.iter().enumerate() {
            let Verdict { placement, pattern, slack, .. } = verdicts[child % NUMBERS];
            (state.placements[view][usize::from(pattern) % PATTERNS], state.slack[view]) = (placement, slack);
        }
        state.automaton = automaton.advance(parent.automaton, direction);
        Run { direction, count: 1 }
    });
    generated as u64
}
