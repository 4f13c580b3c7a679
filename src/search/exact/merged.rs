//! Expands nodes in the multi-tile metric, with merged tables.
//!
//! Horizontal and vertical moves alternate, since two along one line could be one. As in
//! `additive`, children are filtered by one view after another. Merged tables cannot tell the goal
//! from other boards of the same classes, so a node also carries its tiles.

use std::sync::Arc;

use itertools::{Itertools, iproduct};

use super::{
    Iteration,
    batched::{Batched, Expander, Node, Stack, nearest_last},
};
use crate::{
    puzzle::{Direction, Position},
    tables::{
        TableSet,
        merged::{MAX_CELLS, Sequence, Slide, Table, line},
        prefetch,
    },
};

pub fn iteration(position: &Position, tables: Arc<TableSet>) -> Box<dyn Iteration> {
    match tables.merged.len() * tables.mirrors().len() {
        ..=2 => Batched::boxed(Merged::<2>::new(position, tables)),
        3..=4 => Batched::boxed(Merged::<4>::new(position, tables)),
        _ => Batched::boxed(Merged::<8>::new(position, tables)),
    }
}

#[derive(Clone, Copy)]
struct State<const VIEWS: usize> {
    tiles: Sequence,
    sequences: [Sequence; VIEWS],
    distances: [u8; VIEWS],
    /// The range of `Merged::edges` that is open from here.
    edges: (u16, u16),
}

/// A move of the blank along its row or column.
struct Edge<const VIEWS: usize> {
    direction: Direction,
    count: u8,
    at_home: bool,
    slide: Slide,
    /// By view: the same move in the mirror, and the cell where it ends.
    seen: [(Slide, u8); VIEWS],
    /// The moves across this one, which may follow it.
    next: (u16, u16),
}

struct Child<const VIEWS: usize> {
    parent: u8,
    edge: u16,
    sequences: [Sequence; VIEWS],
    distances: [u8; VIEWS],
}

struct Merged<const VIEWS: usize> {
    tables: Arc<TableSet>,
    /// The table of each view.
    views: Vec<usize>,
    /// For each cell, its horizontal moves and then its vertical ones.
    edges: Vec<Edge<VIEWS>>,
    root: State<VIEWS>,
    goal: Sequence,
}

impl<const VIEWS: usize> Merged<VIEWS> {
    fn new(position: &Position, tables: Arc<TableSet>) -> Self {
        let (shape, home, mirrors) = (position.shape(), position.space().home, tables.mirrors());
        let views = iproduct!(0..tables.merged.len(), &mirrors).collect_vec();
        let (across, per_cell) = (shape.width() as u16 - 1, (shape.width() + shape.height() - 2) as u16);
        let edges_of = |cell: usize| (cell as u16 * per_cell, (cell as u16 + 1) * per_cell);

        let moves = iproduct!(0..shape.cells(), [false, true]);
        let moves = moves.flat_map(|(from, vertical)| line(shape, from, vertical).map(move |to| (from, to, vertical)));
        let edges = moves.map(|(from, to, vertical)| {
            let mut seen = [(Slide::default(), 0); VIEWS];
            for (seen, (_, mirror)) in seen.iter_mut().zip(&views) {
                *seen = (Slide::new(shape, mirror[from].into(), mirror[to].into()), mirror[to]);
            }
            let (first, end) = edges_of(to);
            Edge {
                direction: Direction::from_bits(usize::from(!vertical) * 2 + usize::from(from < to)),
                count: shape.distance(from, to) as u8,
                at_home: to == home,
                slide: Slide::new(shape, from, to),
                seen,
                next: if vertical { (first, first + across) } else { (first + across, end) },
            }
        });

        let real = |tiles: &[u16]| {
            Sequence::of(tiles.iter().filter(|&&tile| usize::from(tile) != home).map(|&tile| tile as u8))
        };
        let (tiles, blank) = (position.tiles(), position.blank());
        let mut root = State {
            tiles: real(tiles),
            sequences: [Sequence::default(); _],
            distances: [0; _],
            edges: edges_of(blank),
        };
        for (index, &(table, mirror)) in views.iter().enumerate() {
            let seen = mirror.iter().map(|&cell| usize::from(mirror[usize::from(tiles[usize::from(cell)])]));
            root.sequences[index] = tables.merged[table].merging.sequence(seen);
            root.distances[index] = tables.merged[table].distance(root.sequences[index], mirror[blank].into());
        }
        let (goal, edges) = (real(Position::solved(position.space()).tiles()), edges.collect());
        Self { views: views.iter().map(|&(table, _)| table).collect(), tables, edges, root, goal }
    }
}

impl<const VIEWS: usize> Expander for Merged<VIEWS> {
    type State = State<VIEWS>;
    type Scratch = Vec<Child<VIEWS>>;

    fn estimate(&self) -> u32 {
        self.root.distances.into_iter().max().unwrap_or(0).into()
    }

    fn root(&self, _: u32) -> Self::State {
        self.root
    }

    fn expand(
        &self,
        parents: &[Node<Self::State>],
        children: &mut Self::Scratch,
        stack: &mut Stack<Self::State>,
    ) -> u64 {
        children.clear();
        for (parent, &Node { state: State { sequences, distances, edges, .. }, .. }) in (0..).zip(parents) {
            children.extend((edges.0..edges.1).map(|edge| Child { parent, edge, sequences, distances }));
        }

        // A board of 16 cells has at most 7 moves along a line, and 8 from the root.
        const CHILDREN: usize = super::batched::BATCH * MAX_CELLS / 2;
        let (mut alive, mut count): ([u8; CHILDREN], _) = (std::array::from_fn(|index| index as u8), children.len());
        let mut entries = [(&0, 0); CHILDREN];
        for (index, &table) in self.views.iter().enumerate().take(VIEWS) {
            let table = &self.tables.merged[table];
            for (&child, entry) in alive[..count].iter().zip(&mut entries) {
                let child = &mut children[usize::from(child)];
                let (slide, blank) = &self.edges[usize::from(child.edge)].seen[index];
                child.sequences[index] = child.sequences[index].after(slide);
                *entry = (table.entry(child.sequences[index], (*blank).into()), *blank);
                prefetch(entry.0);
            }
            let mut kept = 0;
            for (at, &(&entry, blank)) in entries[..count].iter().enumerate() {
                let child = &mut children[usize::from(alive[at])];
                child.distances[index] = Table::decode(entry, blank.into(), child.distances[index]);
                alive[kept % CHILDREN] = alive[at];
                kept += usize::from(u16::from(child.distances[index]) < parents[usize::from(child.parent)].left);
            }
            count = kept;
        }

        let total = |distances: [u8; VIEWS]| distances.into_iter().map(i32::from).sum::<i32>();
        let reference = total(parents[0].state.distances);
        let nearness = |child: u8| (reference - total(children[usize::from(child)].distances)) * 2 / VIEWS as i32;
        for &child in &nearest_last(&alive, count, nearness)[..count] {
            let Child { parent, edge, sequences, distances } = children[usize::from(child)];
            let (parent, edge) = (&parents[usize::from(parent)], &self.edges[usize::from(edge)]);
            let tiles = parent.state.tiles.after(&edge.slide);
            if parent.left > 1 || (tiles == self.goal && edge.at_home) {
                let child = State { tiles, sequences, distances, edges: edge.next };
                stack.push(parent, edge.direction, edge.count, |state| *state = child);
            }
        }
        children.len() as u64
    }
}
