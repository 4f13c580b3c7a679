//! Expands the nodes below the top, each of which has the views that were chosen for its subtree.
//!
//! As in `additive`, children are filtered by one view after another, in two lists that take turns.

use std::{array, iter};

use super::{
    margins::Margins,
    state::{State, VIEWS, is_goal_with_two_left, pattern},
    top::Top,
};
use crate::{
    platform::memory::prefetch,
    puzzle::Direction,
    search::exact::{
        children::{CHILDREN, Children, WAYS},
        path_tree::Run,
        stack::{BATCH, Batch, Node, Stack},
    },
    tables::{
        Automaton,
        additive::Entry,
        dynamic::{DynamicIndex, EntryFinder, Lookup, TaggedPlacement},
        geometry::MAX_CELLS,
    },
};

/// The most children in a list, which has half of a batch's.
const LIST: usize = WAYS * BATCH / 2;

/// A child that is being judged. Each view in turn moves its placement, and takes the move off its slack.
#[derive(Clone, Copy, Default)]
struct Child {
    /// By view: the placement of the moved tile's pattern.
    placed: [TaggedPlacement; VIEWS],
    slack: [i8; VIEWS],
    /// The cell that the blank moves to.
    cell: u8,
    /// The moved tile's pattern in each view.
    patterns: u8,
    /// Its parent's place in the batch, and then its direction.
    origin: u8,
}

/// Some children, and the look-ups that they wait for. Each step of those may miss the cache.
struct List<'a> {
    numbers: Children,
    lookups: [Lookup<'a>; LIST],
    entries: [Entry<'a>; LIST],
}

impl<'a> List<'a> {
    fn new() -> Self {
        Self { numbers: Children::new(), lookups: [Lookup::NONE; _], entries: [Entry { byte: &0, bit: 0 }; _] }
    }

    /// Starts a view's look-ups.
    #[inline(always)]
    fn ask_for_zones(&mut self, finder: &EntryFinder<'a>, view: usize, children: &mut [Child; CHILDREN]) {
        for (&number, lookup) in iter::zip(&*self.numbers, &mut self.lookups) {
            let child = &mut children[usize::from(number)];
            (child.placed[view], *lookup) = finder.moved(child.placed[view]);
            prefetch(lookup.zones);
        }
    }

    #[inline(always)]
    fn ask_for_entries(&mut self, finder: &EntryFinder<'a>) {
        for (&lookup, entry) in iter::zip(&self.lookups, &mut self.entries).take(self.numbers.len()) {
            *entry = finder.entry(lookup);
            prefetch(entry.byte);
        }
    }

    /// Reads the entries, and drops the children that they rule out.
    #[inline(always)]
    fn filter(&mut self, view: usize, children: &mut [Child; CHILDREN]) {
        self.numbers.retain(|number, place| {
            let Child { placed, slack, .. } = &mut children[number];
            slack[view] += i8::from(placed[view].settle(self.entries[place % LIST])) - 1;
            slack[view] >= 0
        });
    }
}

/// What expands batches. It takes about as long to make as one batch does to expand.
pub struct SubtreeExpander<'a> {
    finder: EntryFinder<'a>,
    automaton: &'a Automaton,
    /// By the blank's cell and direction: the cell that it moves to.
    neighbours: &'a [[u8; WAYS]; MAX_CELLS],
    margins: Margins,
    children: [Child; CHILDREN],
    lists: [List<'a>; 2],
}

impl<'a> SubtreeExpander<'a> {
    pub fn below(top: &'a Top, margins: Margins) -> Self {
        let children = [Child::default(); _];
        let lists = [List::new(), List::new()];
        Self { finder: top.finder(), automaton: &top.automaton, neighbours: &top.neighbours, margins, children, lists }
    }

    /// Pushes each child that its views allow within the bound, and returns the number generated.
    pub fn expand(&mut self, batch: &Batch<State>, stack: &mut Stack<State>) -> u64 {
        expand(self, batch, stack)
    }
}

#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn expand(expander: &mut SubtreeExpander<'_>, batch: &Batch<State>, stack: &mut Stack<State>) -> u64 {
    let SubtreeExpander { finder, automaton, neighbours, margins, children, lists: [first, second] } = expander;

    // 1. Generate the moves that the automaton allows, and deal them to the two lists.
    let mut origins = Children::new();
    batch.parents(WAYS).for_each(|(number, parent)| origins.push_set(number, parent.state.automaton.open()));
    for (&origin, child) in iter::zip(&*origins, &mut *children) {
        let parent = &batch.parent(origin.into(), WAYS).state;
        let direction = Direction::from_bits(origin.into());
        let blank = usize::from(parent.blank) % MAX_CELLS;
        let edge = DynamicIndex::edge(blank, direction);
        let cell = neighbours[blank][direction as usize];
        let patterns = parent.patterns[usize::from(cell) % MAX_CELLS];
        let placed = array::from_fn(|view| parent.placed[view][pattern(patterns, view)].before(edge));
        *child = Child { placed, slack: parent.slack, cell, patterns, origin };
    }
    let generated = origins.len() as u8;
    first.numbers.set(0..generated / 2);
    second.numbers.set(generated / 2..generated);

    // 2. Prune by each view. What one list has asked for arrives while the other takes a step.
    first.ask_for_zones(finder, 0, children);
    for view in 0..VIEWS {
        if view > 0 {
            second.filter(view - 1, children);
        }
        second.ask_for_zones(finder, view, children);
        first.ask_for_entries(finder);
        second.ask_for_entries(finder);
        first.filter(view, children);
        if view + 1 < VIEWS {
            first.ask_for_zones(finder, view + 1, children);
        }
    }
    second.filter(VIEWS - 1, children);
    first.numbers.extend(second.numbers.iter().copied());

    // 3. Make the moves of the rest. Subtrees are small, so the order within them does not matter.
    stack.push_in_order(
        &first.numbers,
        |number| batch.parent(children[number].origin.into(), WAYS),
        #[inline(always)]
        |number, state| {
            let child = &children[number];
            let direction = Direction::from_bits(child.origin.into());
            let Node { state: parent, left, .. } = batch.parent(child.origin.into(), WAYS);
            // What the margin gives back is added to all views at once. None is negative, so none carries.
            let released = margins.at(u32::from(*left)) - margins.at(u32::from(*left) - 1);
            let slack = bytemuck::cast::<_, u32>(child.slack) + released * 0x0101_0101;
            for (view, &placed) in child.placed.iter().enumerate() {
                state.placed[view][pattern(child.patterns, view)] = placed;
            }
            state.patterns[usize::from(parent.blank) % MAX_CELLS] = child.patterns;
            state.slack = bytemuck::cast(slack);
            state.blank = child.cell;
            state.automaton = automaton.advance(parent.automaton, direction);
            Run { direction, count: 1 }
        },
    );
    stack.note_early_solutions(first.numbers.len(), is_goal_with_two_left);
    generated.into()
}
