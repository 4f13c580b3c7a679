//! Expands nodes in the single-tile metric, with additive tables. This is the hot loop.
//!
//! The heuristic is the maximum over several *views*: each a partition, seen through a mirror. A
//! batch's children are filtered by one view after another, so most cost a single look-up, and
//! only those that pass them all are ever written out. Filters keep or drop without branching,
//! because which it will be cannot be predicted.

use std::{array, sync::Arc};

use itertools::{Itertools, iproduct};

use super::{
    Iteration, Wanted,
    batched::{BATCH, Batched, Expander, Node, Stack, nearest_last},
};
use crate::{
    puzzle::{Direction, Moves, Position, Shape},
    tables::{
        Automaton, Recipe, TableSet,
        additive::{Placement, Table, cells, order},
        prefetch,
    },
};

/// Room for any cell or tile, as a power of two so that indexing needs no bounds check.
const CELLS: usize = 32;
const CHILDREN: usize = 4 * BATCH;

pub fn iteration(position: &Position, tables: Arc<TableSet>, wanted: Wanted) -> Box<dyn Iteration> {
    let automaton = match wanted {
        Wanted::One => tables.automaton.clone(),
        Wanted::All => Arc::new(Automaton::new(position.shape(), Automaton::LOSSLESS)),
    };
    let partitions = &tables.recipe.partitions;
    let views = partitions.len() * tables.mirrors().len();
    let patterns = partitions.iter().map(|partition| Recipe::groups(partition).count()).max().unwrap_or(0);
    // Nodes are copied, so each common case gets a node of just its size.
    match (views, patterns) {
        (..=2, ..=2) => Batched::boxed(Additive::<2, 2>::new(position, tables, automaton)),
        (..=2, 3) => Batched::boxed(Additive::<2, 3>::new(position, tables, automaton)),
        (..=2, _) => Batched::boxed(Additive::<2, { Recipe::MAX_PATTERNS }>::new(position, tables, automaton)),
        (..=4, ..=4) => Batched::boxed(Additive::<4, 4>::new(position, tables, automaton)),
        (_, ..=4) => Batched::boxed(Additive::<8, 4>::new(position, tables, automaton)),
        _ => Batched::boxed(Additive::<8, { Recipe::MAX_PATTERNS }>::new(position, tables, automaton)),
    }
}

/// An optimal solution with no search, if one table holds every tile.
pub fn read_off(position: &Position, tables: &TableSet) -> Option<Moves> {
    let [table] = &tables.additive[..] else { return None };
    let tiles = position.tiles().iter().map(|&tile| tile as u8).collect_vec();
    let (_, route) = table.descend(&tiles, position.blank());
    let cells = [position.blank()].into_iter().chain(route);
    let direction = |(from, to)| position.shape().neighbours(from).find(|&(_, cell)| cell == to).map(|(way, _)| way);
    cells.tuple_windows().map(direction).collect()
}

#[derive(Clone, Copy)]
struct State<const VIEWS: usize, const PATTERNS: usize> {
    tiles: [u8; CELLS],
    placements: [[Placement; PATTERNS]; VIEWS],
    /// By view: how many more moves may lead away from the goal. Each spends two of the bound.
    slack: [i8; VIEWS],
    blank: u8,
    automaton: u32,
}

/// A move of the blank, as one view sees it.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
struct Edge {
    /// The two cells of the move.
    toggle: u32,
    /// The real cells of the tiles that the moved one passes in the view's reading order, padded
    /// with the blank's, which counts for nothing.
    passed: [u8; 4],
    /// 1 if the tile moves forwards in that order, -1 if backwards.
    sign: i8,
    /// The cell that the blank moves to: really, and in the view.
    cell: u8,
    blank: u8,
}

struct View {
    /// By the blank's real cell and direction.
    edges: [Edge; 4 * CELLS],
    /// By tile: its pattern within the view, and that pattern's table within the set.
    patterns: [(u8, u8); CELLS],
    /// The change in rank when one tile passes another, which is 0 across patterns.
    passing: [[i32; CELLS]; CELLS],
}

impl View {
    fn new(shape: Shape, tables: &[Table], partition: &[u8], mirror: &[u8]) -> Self {
        let mut view = Self { edges: [Edge::default(); _], patterns: [(0, 0); _], passing: [[0; _]; _] };
        // A reflection is its own inverse, so `mirror` maps both ways.
        let image = |cell: usize| usize::from(mirror[cell]);
        for (pattern, homes) in (0..).zip(Recipe::groups(partition)) {
            let table = tables.iter().position(|table| table.pattern.tiles == homes).expect("each pattern has a table");
            for (number, home) in (0..).zip(cells(homes)) {
                view.patterns[image(home)] = (pattern, table as u8);
                for (other_number, other) in (0..).zip(cells(homes)) {
                    view.passing[image(home)][image(other)] = order::passing(number, other_number);
                }
            }
        }
        for blank in 0..shape.cells() {
            for (direction, cell) in shape.neighbours(blank) {
                let (from, to) = (image(cell), image(blank));
                let mut between = (from.min(to) + 1..from.max(to)).map(image);
                view.edges[4 * blank + direction as usize] = Edge {
                    toggle: 1 << from | 1 << to,
                    passed: array::from_fn(|_| between.next().unwrap_or(blank) as u8),
                    sign: if from < to { 1 } else { -1 },
                    cell: cell as u8,
                    blank: from as u8,
                };
            }
        }
        view
    }
}

/// A child that has been generated but not yet accepted.
#[derive(Clone, Copy, Default)]
#[repr(align(8))]
struct Child {
    automaton: u32,
    parent: u8,
    /// The blank's cell and direction, as an index of edges.
    edge: u8,
}

/// What one view makes of a child.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
struct Verdict {
    /// The moved tile's pattern, and its new placement.
    placement: Placement,
    pattern: u8,
    slack: i8,
}

struct Scratch<const VIEWS: usize> {
    children: [Child; CHILDREN],
    verdicts: [[Verdict; CHILDREN]; VIEWS],
}

impl<const VIEWS: usize> Default for Scratch<VIEWS> {
    fn default() -> Self {
        Self { children: [Child::default(); _], verdicts: [[Verdict::default(); _]; _] }
    }
}

struct Additive<const VIEWS: usize, const PATTERNS: usize> {
    tables: Arc<TableSet>,
    automaton: Arc<Automaton>,
    views: Vec<View>,
    root: State<VIEWS, PATTERNS>,
    estimates: [u32; VIEWS],
}

impl<const VIEWS: usize, const PATTERNS: usize> Additive<VIEWS, PATTERNS> {
    fn new(position: &Position, tables: Arc<TableSet>, automaton: Arc<Automaton>) -> Self {
        let (shape, blank) = (position.shape(), position.blank());
        let mut root = State {
            tiles: array::from_fn(|cell| position.tiles().get(cell).map_or(0, |&tile| tile as u8)),
            placements: [[Placement::default(); _]; _],
            slack: [0; _],
            blank: blank as u8,
            automaton: blank as u32,
        };
        let (mut views, mut estimates) = (Vec::with_capacity(VIEWS), [0; VIEWS]);
        for (index, (partition, mirror)) in iproduct!(&tables.recipe.partitions, &tables.mirrors()).enumerate() {
            let view = View::new(shape, &tables.additive, partition, mirror);
            let seen = mirror.iter().map(|&cell| mirror[usize::from(root.tiles[usize::from(cell)])]).collect_vec();
            let others = (0..shape.cells()).filter(|&tile| tile != position.space().home);
            for (pattern, table) in others.map(|tile| view.patterns[tile]).sorted().dedup() {
                let (placement, route) = tables.additive[usize::from(table)].descend(&seen, mirror[blank].into());
                root.placements[index][usize::from(pattern)] = placement;
                estimates[index] += route.len() as u32;
            }
            views.push(view);
        }
        Self { tables, automaton, views, root, estimates }
    }
}

impl<const VIEWS: usize, const PATTERNS: usize> Expander for Additive<VIEWS, PATTERNS> {
    type State = State<VIEWS, PATTERNS>;
    type Scratch = Scratch<VIEWS>;

    fn estimate(&self) -> u32 {
        self.estimates.into_iter().max().unwrap_or(0)
    }

    fn root(&self, bound: u32) -> Self::State {
        State { slack: self.estimates.map(|estimate| ((bound - estimate) / 2).min(127) as i8), ..self.root }
    }

    fn expand(
        &self,
        parents: &[Node<Self::State>],
        scratch: &mut Self::Scratch,
        stack: &mut Stack<Self::State>,
    ) -> u64 {
        expand(self, parents, scratch, stack)
    }
}

#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2"))]
fn expand<const VIEWS: usize, const PATTERNS: usize>(
    search: &Additive<VIEWS, PATTERNS>,
    parents: &[Node<State<VIEWS, PATTERNS>>],
    scratch: &mut Scratch<VIEWS>,
    stack: &mut Stack<State<VIEWS, PATTERNS>>,
) -> u64 {
    let (Scratch { children, verdicts }, mut generated) = (scratch, 0);
    for (parent, Node { state, .. }) in (0..).zip(parents) {
        for (edge, &automaton) in (4 * state.blank..).zip(search.automaton.next(state.automaton)) {
            children[generated % CHILDREN] = Child { automaton, parent, edge };
            generated += usize::from(automaton != Automaton::DEAD);
        }
    }

    let (mut alive, mut count): ([u8; CHILDREN], _) = (array::from_fn(|index| index as u8), generated);
    let (mut maps, mut entries) = ([(&search.tables.additive[0], &0, 0); CHILDREN], [&0; CHILDREN]);
    for (index, (view, verdicts)) in search.views.iter().zip(&mut *verdicts).enumerate() {
        for (&number, map) in alive[..count].iter().zip(&mut maps) {
            let child = children[usize::from(number) % CHILDREN];
            let (parent, edge) =
                (&parents[usize::from(child.parent)].state, &view.edges[usize::from(child.edge) % (4 * CELLS)]);
            let tile_in = |cell: u8| usize::from(parent.tiles[usize::from(cell) % CELLS]) % CELLS;
            let tile = tile_in(edge.cell);
            let shift =
                edge.passed.iter().map(|&cell| view.passing[tile][tile_in(cell)]).sum::<i32>() * i32::from(edge.sign);
            let (pattern, table) = view.patterns[tile];
            let placement = parent.placements[index][usize::from(pattern)].moved(edge.toggle, shift);
            verdicts[usize::from(number) % CHILDREN] = Verdict { placement, pattern, slack: parent.slack[index] };
            let table = &search.tables.additive[usize::from(table)];
            *map = (table, table.map_entry(placement), edge.blank);
            prefetch(map.1);
        }
        for ((&number, &(table, map, blank)), entry) in alive[..count].iter().zip(&maps).zip(&mut entries) {
            *entry =
                table.entry_in(*map, verdicts[usize::from(number) % CHILDREN].placement, usize::from(blank) % CELLS);
            prefetch(*entry);
        }
        let mut kept = 0;
        for (at, &entry) in entries[..count].iter().enumerate() {
            let verdict = &mut verdicts[usize::from(alive[at]) % CHILDREN];
            verdict.slack -= i8::from(verdict.placement.settle(*entry));
            alive[kept % CHILDREN] = alive[at];
            kept += usize::from(verdict.slack >= 0);
        }
        count = kept;
    }

    let nearness = |number: u8| {
        let number = usize::from(number) % CHILDREN;
        let slack: i32 = verdicts.iter().map(|verdicts| i32::from(verdicts[number].slack)).sum();
        let deeper = i32::from(parents[0].left) - i32::from(parents[usize::from(children[number].parent)].left);
        2 * slack / VIEWS as i32 + deeper
    };
    for &number in &nearest_last(&alive, count, nearness)[..count] {
        let number = usize::from(number) % CHILDREN;
        let Child { automaton, parent, edge } = children[number];
        let (parent, to) = (&parents[usize::from(parent)], search.views[0].edges[usize::from(edge) % (4 * CELLS)].cell);
        stack.push(parent, Direction::from_bits(edge.into()), 1, |state| {
            let (from, cell) = (usize::from(edge) / 4 % CELLS, usize::from(to) % CELLS);
            (state.tiles[from], state.tiles[cell]) = (parent.state.tiles[cell], parent.state.tiles[from]);
            for (index, verdicts) in verdicts.iter().enumerate() {
                let Verdict { placement, pattern, slack } = verdicts[number];
                (state.placements[index][usize::from(pattern)], state.slack[index]) = (placement, slack);
            }
            (state.blank, state.automaton) = (to, automaton);
        });
        prefetch(search.automaton.next(automaton));
    }
    generated as u64
}
