//! Expands nodes in the multi-tile metric, with merged tables.
//!
//! Horizontal and vertical moves alternate, since two along one line could be one. A move along a
//! view's rows keeps its sequence, and a node carries that sequence's word of entries, so such a
//! *near* view judges a child with no look-up. Only the survivors meet the *far* views, one after
//! another. Merged tables cannot tell the goal from other boards of the same classes, so a node
//! also carries its tiles.

use std::{array, iter, sync::Arc};

use itertools::iproduct;

use super::{
    batched::{Batched, Expander},
    children::{CHILDREN, Children},
    iteration::Iteration,
    path_tree::Run,
    stack::{Batch, Stack},
};
use crate::{
    platform::memory::prefetch,
    puzzle::{Metric, Position},
    tables::{
        View,
        merged::{MergedSet, PackedEntries, line},
        sequence::{MAX_CELLS, Sequence, Slide},
    },
};

/// A child's number is its parent's, then its edge. A cell has at most 8: 7 along a column of 2x8.
const EDGES: usize = 8;
/// The axes, as a set of bits.
const VERTICAL: u8 = 1 << 0;
const HORIZONTAL: u8 = 1 << 1;

pub fn iteration(position: &Position, set: Arc<MergedSet>) -> Box<dyn Iteration> {
    let views = &set.views[..set.views.len().min(View::MAX_PER_SEARCH)];
    let boxed = match views.len() {
        1 => Merged::<1>::boxed,
        2 => Merged::<2>::boxed,
        _ => Merged::<{ View::MAX_PER_SEARCH }>::boxed,
    };
    boxed(position, set.clone(), views)
}

/// What one view makes of a node.
#[derive(Clone, Copy, Default)]
struct Evaluation {
    sequence: Sequence,
    word: PackedEntries,
    distance: u8,
}

#[derive(Clone, Copy)]
struct State<const VIEWS: usize> {
    tiles: Sequence,
    evaluations: [Evaluation; VIEWS],
    blank: u8,
    /// The axes along which the next move may go.
    axes: u8,
}

/// A move of the blank along its row or column.
#[derive(Clone, Copy)]
struct Edge<const VIEWS: usize> {
    run: Run,
    blank: u8,
    slide: Slide,
    /// By view: the same move in the mirror, and the cell where it ends.
    seen: [(Slide, u8); VIEWS],
}

struct Merged<const VIEWS: usize> {
    set: Arc<MergedSet>,
    /// For vertical moves and for horizontal ones: the near views, and the far ones with their tables.
    near: [Vec<usize>; 2],
    far: [Vec<(usize, usize)>; 2],
    /// For each cell, its vertical moves and then its horizontal ones, and where these begin and end.
    edges: [[Edge<VIEWS>; EDGES]; MAX_CELLS],
    limits: [u8; 3],
    root: State<VIEWS>,
    goal: (Sequence, u8),
}

impl<const VIEWS: usize> Merged<VIEWS> {
    fn boxed(position: &Position, set: Arc<MergedSet>, views: &[View]) -> Box<dyn Iteration> {
        let shape = position.shape();
        let home = position.space().home;
        let blank = position.blank();
        let edge = |from: usize, to: usize| Edge {
            run: Run { direction: shape.direction(from, to), count: shape.distance(from, to) as u8 },
            blank: to as u8,
            slide: Slide::new(shape, from, to),
            seen: array::from_fn(|at| match views.get(at) {
                Some(view) => (Slide::new(shape, view.image(from), view.image(to)), view.image(to) as u8),
                None => Default::default(),
            }),
        };
        let mut edges = [[edge(0, 0); _]; _];
        for (from, edges) in edges.iter_mut().enumerate().take(shape.cells()) {
            let ends = line(shape, from, true).chain(line(shape, from, false));
            iter::zip(edges, ends).for_each(|(slot, to)| *slot = edge(from, to));
        }
        let limits = [0, shape.height() - 1, shape.height() + shape.width() - 2].map(|limit| limit as u8);

        let mut near = [vec![], vec![]];
        let mut far = [vec![], vec![]];
        for (axis, (index, view)) in iproduct!(0..2, views.iter().enumerate()) {
            if view.is_transposed() == (axis == 0) {
                near[axis].push(index);
            } else {
                far[axis].push((index, view.partition));
            }
        }

        let real = |position: &Position| {
            Sequence::of(position.tiles().iter().filter(|&&tile| usize::from(tile) != home).map(|&tile| tile as u8))
        };
        let mut root = State {
            tiles: real(position),
            evaluations: [Evaluation::default(); _],
            blank: blank as u8,
            axes: VERTICAL | HORIZONTAL,
        };
        for (evaluation, view) in iter::zip(&mut root.evaluations, views) {
            let table = &set.tables[view.partition];
            let sequence = table.merging.sequence(view.tiles(position).into_iter().map(usize::from));
            let distance = table.distance(sequence, view.image(blank));
            *evaluation = Evaluation { sequence, word: PackedEntries::from(table.entry(sequence)), distance };
        }
        let goal = (real(&Position::solved(position.space())), home as u8);
        Batched::boxed(Self { set, near, far, edges, limits, root, goal })
    }

    #[inline(always)]
    fn edge(&self, parent: &State<VIEWS>, child: usize) -> &Edge<VIEWS> {
        &self.edges[usize::from(parent.blank) % MAX_CELLS][child % EDGES]
    }
}

impl<const VIEWS: usize> Expander for Merged<VIEWS> {
    type State = State<VIEWS>;
    /// By child and view.
    type Scratch = Box<[[Evaluation; VIEWS]; CHILDREN]>;

    const METRIC: Metric = Metric::MultiTile;

    fn stratum(&self, state: &Self::State) -> u32 {
        state.evaluations.iter().map(|evaluation| u32::from(evaluation.distance)).sum()
    }

    fn estimate(&self) -> u32 {
        self.root.evaluations.iter().map(|evaluation| evaluation.distance).max().unwrap_or(0).into()
    }

    fn root(&self, _: u32) -> Self::State {
        self.root
    }

    fn scratch(&self) -> Self::Scratch {
        Box::new([[Evaluation::default(); _]; _])
    }

    fn expand(&self, batch: &Batch<Self::State>, scratch: &mut Self::Scratch, stack: &mut Stack<Self::State>) -> u64 {
        expand(self, batch, scratch, stack)
    }
}

/// One step of IDA* (Korf 1985), for each node of a batch. The heuristic is the greatest of several
/// views of a pattern database that merges tiles: a domain abstraction (Holte and Hernádvölgyi 1999).
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn expand<const VIEWS: usize>(
    search: &Merged<VIEWS>,
    batch: &Batch<State<VIEWS>>,
    evaluations: &mut [[Evaluation; VIEWS]; CHILDREN],
    stack: &mut Stack<State<VIEWS>>,
) -> u64 {
    let parent = |child| batch.parent(child, EDGES);

    // 1. Generate the moves across the last one, and prune by the views whose entries the node holds.
    let mut lines = [Children::new(), Children::new()];
    let mut generated = 0;
    for (axis, children) in lines.iter_mut().enumerate() {
        let mut parents = Children::new();
        batch.parents(EDGES).for_each(|(first, parent)| parents.push_if(first, parent.state.axes >> axis & 1 == 1));
        for edge in search.limits[axis]..search.limits[axis + 1] {
            children.extend(parents.iter().map(|first| first + edge));
        }
        generated += children.len();
        for &view in &search.near[axis] {
            children.retain(|child, _| {
                let parent = parent(child);
                let evaluation = &mut evaluations[child][view];
                *evaluation = parent.state.evaluations[view];
                evaluation.distance =
                    evaluation.word.distance(search.edge(&parent.state, child).seen[view].1, evaluation.distance);
                u16::from(evaluation.distance) < parent.left
            });
        }
    }

    // 2. Prune by the other views in turn. All of a turn's entries are asked for before any is read.
    let mut entries = [[&[0; 4]; CHILDREN]; 2];
    for turn in 0..search.far[0].len().max(search.far[1].len()) {
        for axis in 0..2 {
            let Some(&(view, table)) = search.far[axis].get(turn) else { continue };
            let table = &search.set.tables[table];
            for (&child, entry) in iter::zip(&*lines[axis], &mut entries[axis]) {
                let child = usize::from(child);
                let parent = &parent(child).state;
                let sequence = parent.evaluations[view].sequence.after(&search.edge(parent, child).seen[view].0);
                evaluations[child][view].sequence = sequence;
                *entry = table.entry(sequence);
                prefetch(*entry);
            }
        }
        for axis in 0..2 {
            let Some(&(view, _)) = search.far[axis].get(turn) else { continue };
            lines[axis].retain(|child, place| {
                let parent = parent(child);
                let evaluation = &mut evaluations[child][view];
                let blank = search.edge(&parent.state, child).seen[view].1;
                evaluation.word = PackedEntries::from(entries[axis][place]);
                evaluation.distance = evaluation.word.distance(blank, parent.state.evaluations[view].distance);
                u16::from(evaluation.distance) < parent.left
            });
        }
    }

    // 3. A last move must reach the real goal, and not only a board of its classes.
    let [children, horizontal] = &mut lines;
    children.extend(horizontal.iter().copied());
    if batch.parents(EDGES).any(|(_, parent)| parent.left == 1) {
        children.retain(|child, _| {
            let parent = parent(child);
            let edge = search.edge(&parent.state, child);
            parent.left > 1 || (parent.state.tiles.after(&edge.slide), edge.blank) == search.goal
        });
    }

    // 4. Order the rest by their distances, and make their moves.
    let total = |evaluations: &[Evaluation; VIEWS]| {
        evaluations.iter().map(|evaluation| i32::from(evaluation.distance)).sum::<i32>()
    };
    let promise = |child: usize| (total(&parent(0).state.evaluations) - total(&evaluations[child])) * 2 / VIEWS as i32;
    stack.push(children, parent, promise, |child, state| {
        debug_assert!(evaluations[child].iter().all(|view| u16::from(view.distance) < parent(child).left));
        let parent = &parent(child).state;
        let &Edge { run, blank, ref slide, .. } = search.edge(parent, child);
        let axes = if run.direction.is_vertical() { HORIZONTAL } else { VERTICAL };
        *state = State { tiles: parent.tiles.after(slide), evaluations: evaluations[child], blank, axes };
        run
    });
    generated as u64
}
