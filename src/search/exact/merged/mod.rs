//! Expands nodes in the multi-tile metric, with merged tables.
//!
//! Horizontal and vertical moves alternate, since two along one line could be one. A move across a view's rows needs
//! a look-up, which gives the entries of the whole new row. The next move runs along that row, so the same look-up
//! judges all of the child's own moves. A node therefore carries the set of its moves that are still *open*, and a
//! child with none is dropped before it meets the other views.
//!
//! Merged tables cannot tell the goal from other boards of the same classes, so solutions are replayed.

mod views;

use std::{array, iter, sync::Arc};

use bytemuck::Zeroable;
use views::{ChosenView, HORIZONTAL, VERTICAL};

use super::{
    batched::{Batched, Expander},
    children::{CHILDREN, Children},
    iteration::Iteration,
    path_tree::Run,
    stack::{Batch, Node, Stack},
};
use crate::{
    platform::memory::prefetch,
    puzzle::{Direction, Metric, Moves, Position},
    tables::{
        geometry::MAX_CELLS,
        merged::{LOW_BITS, Limit, MergedSet, RowEntries},
        sequence::Sequence,
    },
};

/// The most views of a search, since more cost more than they prune. Only a square has views for both axes.
const MAX_VIEWS: usize = 8;
/// In ordering children, a move of their views' mean distance counts for so much. The mean is taken in fixed point, to
/// spare a division.
const DISTANCE_WEIGHT: i32 = 2;
const SCALE: i32 = 64;
/// By axis: the direction towards the lower places of a line, and towards the higher.
const DIRECTIONS: [[Direction; 2]; 2] = [[Direction::Up, Direction::Down], [Direction::Left, Direction::Right]];

pub fn iteration(position: &Position, set: Arc<MergedSet>) -> Box<dyn Iteration> {
    let is_square = position.shape().width() == position.shape().height();
    let views = views::choose(position, &set, if is_square { MAX_VIEWS / 2 } else { MAX_VIEWS });
    // Nodes are copied, so each common case gets a node of just its size.
    let boxed = match views[VERTICAL].len().max(views[HORIZONTAL].len()) {
        1 => Merged::<1>::boxed,
        2..=4 => Merged::<4>::boxed,
        _ => Merged::<MAX_VIEWS>::boxed,
    };
    boxed(position, set, views)
}

/// What the views of one axis make of a node.
#[derive(Clone, Copy, Zeroable)]
struct Evaluations<const VIEWS: usize> {
    sequences: [Sequence; VIEWS],
    rows: [RowEntries; VIEWS],
    distances: [u8; VIEWS],
}

#[derive(Clone, Copy)]
struct State<const VIEWS: usize> {
    /// By the axis that crosses their rows.
    evaluations: [Evaluations<VIEWS>; 2],
    /// By axis: the places of the blank's line to which it may move, as the low bits of their entries.
    open: [u32; 2],
    /// The blank's place along each axis: its row and its column.
    blank: [u8; 2],
}

/// A move that is being judged.
#[derive(Clone, Copy, Zeroable)]
struct Child<const VIEWS: usize> {
    /// By the views whose rows it crosses. Each has its parent's until it has judged the move.
    evaluations: Evaluations<VIEWS>,
    /// The distances in the other views.
    distances: [u8; VIEWS],
    open: u32,
    /// The moves that are left after it.
    limit: Limit,
    /// Its parent's place in the batch.
    parent: u8,
    axis: u8,
    /// The blank's cell before the move and after it.
    from: u8,
    to: u8,
    /// The blank's new place along the axis, and its place across it.
    place: u8,
    place_across: u8,
}

/// One axis's children, and the look-ups that they wait for.
struct Axis<'a> {
    children: Children,
    entries: [&'a [u8; 2]; CHILDREN],
}

struct Merged<const VIEWS: usize> {
    set: Arc<MergedSet>,
    position: Position,
    views: [Vec<ChosenView>; 2],
    /// By axis: the places of a line, and what a step along it adds to a cell.
    lengths: [u8; 2],
    steps: [u8; 2],
}

impl<const VIEWS: usize> Merged<VIEWS> {
    fn boxed(position: &Position, set: Arc<MergedSet>, views: [Vec<ChosenView>; 2]) -> Box<dyn Iteration> {
        let [width, height] = [position.shape().width() as u8, position.shape().height() as u8];
        Batched::boxed(Self { set, position: position.clone(), views, lengths: [height, width], steps: [width, 1] })
    }

    /// The places of a line but one.
    #[inline(always)]
    fn other_places(&self, axis: usize, place: u8) -> u32 {
        (LOW_BITS >> (u64::BITS - 2 * u32::from(self.lengths[axis]))) as u32 ^ 1 << (2 * place)
    }

    /// The move of a batch's node to a place of its line, before any view has judged it.
    #[inline(always)]
    fn child(&self, Node { state, left, .. }: &Node<State<VIEWS>>, parent: u8, axis: usize, place: u8) -> Child<VIEWS> {
        let place_across = state.blank[1 - axis];
        let cell = |place: u8| place * self.steps[axis] + place_across * self.steps[1 - axis];
        Child {
            evaluations: state.evaluations[axis],
            distances: [0; _],
            open: self.other_places(1 - axis, place_across),
            limit: Limit::new(left - 1),
            parent,
            axis: axis as u8,
            from: cell(state.blank[axis]),
            to: cell(place),
            place,
            place_across,
        }
    }

    /// Starts a view's look-ups for an axis.
    #[inline(always)]
    fn ask<'a>(&'a self, view: &ChosenView, turn: usize, axis: &mut Axis<'a>, children: &mut [Child<VIEWS>; CHILDREN]) {
        let table = &self.set.tables[view.table];
        let packing = &*table.merging.packing;
        let ranking = &*table.merging.ranking;
        let entries = table.entries.bytes();
        for (&number, entry) in iter::zip(&*axis.children, &mut axis.entries) {
            let child = &mut children[usize::from(number)];
            let [from, _] = view.images[usize::from(child.from) % MAX_CELLS];
            let [_, row] = view.images[usize::from(child.to) % MAX_CELLS];
            let sequence = &mut child.evaluations.sequences[turn];
            *sequence = sequence.after(packing.slide(from, row));
            *entry = packing.row_at(entries, ranking.rank(*sequence), row);
            prefetch(*entry);
        }
    }

    /// Reads the entries that were asked for, and drops the children that they rule out.
    #[inline(always)]
    fn filter(&self, view: &ChosenView, turn: usize, axis: &mut Axis<'_>, children: &mut [Child<VIEWS>; CHILDREN]) {
        let packing = &*self.set.tables[view.table].merging.packing;
        axis.children.retain(|number, at| {
            let Child { evaluations, open, limit, to, place_across, .. } = &mut children[number];
            let mut row = packing.read(axis.entries[at], view.images[usize::from(*to) % MAX_CELLS][1]);
            if view.is_mirrored {
                row = row.reversed(packing.shape.width());
            }
            let distance = row.distance(*place_across, evaluations.distances[turn]);
            evaluations.rows[turn] = row;
            evaluations.distances[turn] = distance;
            *open &= !row.not_below(*limit, distance);
            (u16::from(distance) <= limit.distance) & ((*open != 0) | (limit.distance == 0))
        });
    }
}

impl<const VIEWS: usize> Expander for Merged<VIEWS> {
    type State = State<VIEWS>;
    type Scratch = Box<[Child<VIEWS>; CHILDREN]>;

    const METRIC: Metric = Metric::MultiTile;

    fn stratum(&self, state: &Self::State) -> u32 {
        state.evaluations.iter().map(|evaluations| total(&evaluations.distances) as u32).sum()
    }

    fn estimate(&self) -> u32 {
        self.views.iter().flatten().map(|view| view.distance).max().unwrap_or(0).into()
    }

    fn root(&self, bound: u32) -> Self::State {
        let (x, y) = self.position.shape().xy(self.position.blank());
        let blank = [y as u8, x as u8];
        let evaluations = self.views.each_ref().map(|views| Evaluations {
            sequences: array::from_fn(|at| views.get(at).map(|view| view.sequence).unwrap_or_default()),
            rows: array::from_fn(|at| views.get(at).map(|view| view.row).unwrap_or_default()),
            distances: array::from_fn(|at| views.get(at).map_or(0, |view| view.distance)),
        });
        let open = [VERTICAL, HORIZONTAL].map(|axis| {
            let closed =
                self.views[1 - axis].iter().map(|view| view.row.not_below(Limit::new(bound as u16), view.distance));
            closed.fold(self.other_places(axis, blank[axis]), |open, closed| open & !closed)
        });
        State { evaluations, open, blank }
    }

    fn scratch(&self) -> Self::Scratch {
        Box::new([Child::zeroed(); _])
    }

    fn expand(&self, batch: &Batch<Self::State>, scratch: &mut Self::Scratch, stack: &mut Stack<Self::State>) -> u64 {
        // A byte numbers the children, and on a long board a whole batch may have more. Only a root moves along both
        // axes, and it is alone in its batch.
        let most_parents = (CHILDREN - 1) / usize::from(self.lengths[VERTICAL].max(self.lengths[HORIZONTAL]));
        batch.nodes().chunks(most_parents).map(|parents| expand(self, parents, scratch, stack)).sum()
    }

    fn is_solution(&self, moves: &Moves) -> bool {
        self.position.after(moves).is_solved()
    }
}

#[inline(always)]
fn total(distances: &[u8]) -> i32 {
    distances.iter().map(|&distance| i32::from(distance)).sum()
}

/// One step of IDA* (Korf 1985), for each of some nodes. The heuristic is the greatest of several
/// views of pattern databases that merge tiles: domain abstractions (Holte and Hernádvölgyi 1999).
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn expand<const VIEWS: usize>(
    search: &Merged<VIEWS>,
    parents: &[Node<State<VIEWS>>],
    children: &mut [Child<VIEWS>; CHILDREN],
    stack: &mut Stack<State<VIEWS>>,
) -> u64 {
    // 1. Generate the open moves. Those that their parent's look-ups have closed count as generated too.
    let mut axes = [(); 2].map(|()| Axis { children: Children::new(), entries: [&[0; 2]; _] });
    let mut generated = 0;
    let mut count = 0;
    for axis in [VERTICAL, HORIZONTAL] {
        let mut movers = Children::new();
        (0..)
            .zip(parents)
            .for_each(|(at, parent)| movers.push_if(at, (parent.state.open[axis] != 0) & (parent.left > 0)));
        generated += movers.len() as u64 * u64::from(search.lengths[axis] - 1);
        let mut origins = [[0; 2]; CHILDREN];
        let mut open = 0_u8;
        for place in 0..search.lengths[axis] {
            for &at in &*movers {
                origins[usize::from(open)] = [at, place];
                open += (parents[usize::from(at)].state.open[axis] >> (2 * place)) as u8 % 2;
            }
        }
        for (&[at, place], child) in iter::zip(&origins[..open.into()], &mut children[count.into()..]) {
            *child = search.child(&parents[usize::from(at)], at, axis, place);
        }
        axes[axis].children.set(count..count + open);
        count += open;
    }

    // 2. Prune by each view in turn. One axis's entries arrive while the other's are worked out.
    for turn in 0..=VIEWS {
        for (axis, views) in iter::zip(&mut axes, &search.views) {
            if let Some(view) = turn.checked_sub(1).and_then(|last| views.get(last)) {
                search.filter(view, turn - 1, axis, children);
            }
            if let Some(view) = views.get(turn).filter(|_| turn < VIEWS) {
                search.ask(view, turn, axis, children);
            }
        }
    }

    // 3. Read the distances of the rest off their parents' rows.
    for (axis, Axis { children: numbers, .. }) in axes.iter().enumerate() {
        let views = search.views[1 - axis].len().min(VIEWS);
        for &number in &**numbers {
            let child = &mut children[usize::from(number)];
            let Evaluations { rows, distances, .. } = &parents[usize::from(child.parent)].state.evaluations[1 - axis];
            for view in 0..views {
                child.distances[view] = rows[view].distance(child.place, distances[view]);
            }
        }
    }

    // 4. Order them by their distances, and make their moves.
    let [Axis { children: numbers, .. }, horizontal] = &mut axes;
    numbers.extend(horizontal.children.iter().copied());
    let parent = |number: usize| &parents[usize::from(children[number].parent)];
    let first_total = search.stratum(&parents[0].state) as i32;
    let weight = DISTANCE_WEIGHT * SCALE / (search.views[VERTICAL].len() + search.views[HORIZONTAL].len()) as i32;
    let promise = |number: usize| {
        let child = &children[number];
        (first_total - total(&child.evaluations.distances) - total(&child.distances)) * weight / SCALE
    };
    stack.push(numbers, parent, promise, |number, state| {
        let child = &children[number];
        let axis = usize::from(child.axis) % 2;
        let before = state.blank[axis];
        state.evaluations[axis] = child.evaluations;
        state.evaluations[1 - axis].distances = child.distances;
        state.open[axis] = 0;
        state.open[1 - axis] = child.open;
        state.blank[axis] = child.place;
        Run { direction: DIRECTIONS[axis][usize::from(child.place > before)], count: child.place.abs_diff(before) }
    });
    generated
}
