//! Fills a table by breadth-first search from all boards that meet the goal.
//!
//! Within a level every write is of the same value to an empty entry, so threads need no locks.

use std::{
    hint::select_unpredictable,
    io, iter,
    ops::Range,
    sync::atomic::{AtomicBool, AtomicU8, Ordering::Relaxed},
};

use super::{
    index::{Index, Permutation, Place},
    recipe::GroupedRecipe,
};
use crate::{
    platform::memory::{Pages, Purpose},
    puzzle::{Direction, Metric},
    tables::{schedule::Schedule, subject::MAX_CELLS_WITH_GROUPS as MAX_CELLS},
};

/// The entries that one step looks through, of which an eighth at most are in its level.
const STEP_ENTRIES: usize = 1 << 15;

struct BreadthFirst<'a> {
    index: &'a Index,
    entries: &'a [AtomicU8],
    /// For even and odd levels, a 1 for each rank that has an entry in the level.
    frontiers: [&'a [AtomicU8]; 2],
    /// For each cell, the moves that stay on the board and where they lead.
    moves: Vec<Vec<(Direction, usize)>>,
    /// For each cell, those on its left and right, or itself at an edge.
    beside: Vec<[usize; 2]>,
    width: usize,
    has_runs: bool,
    /// In an additive table, the class whose moves cost nothing.
    free: Option<u8>,
}

/// The class in each cell. That of the blank's cell means nothing.
type Classes = [u8; MAX_CELLS];

pub async fn build(recipe: &GroupedRecipe, index: &Index, schedule: &dyn Schedule) -> io::Result<Pages> {
    let groups = &recipe.goal.groups;
    let ranks = index.ranks() as usize;
    let shape = groups.shape();
    let mut pages = Pages::new((ranks * shape.cells()).next_multiple_of(8), Purpose::Tables)?;
    let mut flags = Pages::new((2 * ranks).next_multiple_of(8), Purpose::Tables)?;
    let search = BreadthFirst {
        index,
        entries: pages.atomic_bytes(),
        frontiers: flags.atomic_bytes().split_at(ranks).into(),
        moves: (0..shape.cells()).map(|cell| shape.neighbours(cell).collect()).collect(),
        beside: (0..shape.cells())
            .map(|cell| [Direction::Left, Direction::Right].map(|way| shape.step(cell, way).unwrap_or(cell)))
            .collect(),
        width: shape.width(),
        has_runs: recipe.goal.metric == Metric::MultiTile,
        free: recipe.is_additive.then_some(0),
    };
    let mut goal = [0; MAX_CELLS];
    (0..shape.cells()).for_each(|cell| goal[cell] = index.classes[groups.of(cell)]);
    for blank in groups.cells(recipe.goal.blank_group) {
        search.reach(&mut goal.clone(), index.place(|cell| goal[cell], blank), blank, 1);
    }
    let step = STEP_ENTRIES / shape.cells();
    for level in 1..u8::MAX {
        let goes_on = AtomicBool::new(false);
        schedule
            .for_each((0..ranks).step_by(step), |first| {
                if search.expand(first..ranks.min(first + step), level) {
                    goes_on.store(true, Relaxed);
                }
            })
            .await?;
        if !goes_on.into_inner() {
            break;
        }
    }
    Ok(pages)
}

/// The places of the true ones among up to 64 flags.
#[inline(always)]
fn members(flags: impl DoubleEndedIterator<Item = bool>) -> impl Iterator<Item = usize> {
    let mut set = flags.rfold(0_u64, |set, flag| set << 1 | u64::from(flag));
    iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(lowest)
    })
}

impl BreadthFirst<'_> {
    /// Makes every move from the entries of a level, and returns whether some ranks had any.
    fn expand(&self, ranks: Range<usize>, level: u8) -> bool {
        let frontier = &self.frontiers[usize::from(level % 2)];
        let cells = self.moves.len();
        let mut permutation = Permutation::new(self.index);
        let mut has_any = false;
        for (first, flags) in ranks.clone().step_by(64).zip(frontier[ranks].chunks(64)) {
            for rank in members(flags.iter().map(|flag| flag.load(Relaxed) != 0)).map(|offset| first + offset) {
                frontier[rank].store(0, Relaxed);
                permutation.advance_to(rank as u64);
                has_any = true;
                for blank in members(self.entries[rank * cells..][..cells].iter().map(|it| it.load(Relaxed) == level)) {
                    if self.has_runs || self.free.is_some() {
                        self.follow_moves(&permutation, blank, level + 1);
                    } else {
                        self.reach_neighbours(&permutation, rank, blank, level + 1);
                    }
                }
            }
        }
        has_any
    }

    /// Where each move is one step, no board need be made. Whether an entry is empty cannot be predicted,
    /// so nothing branches on it: a full one is written its own value, and so is a spare flag.
    #[inline(always)]
    fn reach_neighbours(&self, permutation: &Permutation, rank: usize, blank: usize, level: u8) {
        let frontier = &self.frontiers[usize::from(level % 2)];
        let cells = self.moves.len();
        let spare = AtomicU8::new(0);
        let reach = |rank: usize, blank: usize| {
            let entry = &self.entries[rank * cells + blank];
            let old = entry.load(Relaxed);
            entry.store(select_unpredictable(old == 0, level, old), Relaxed);
            select_unpredictable(old == 0, &frontier[rank], &spare).store(1, Relaxed);
        };
        self.beside[blank].into_iter().for_each(|to| reach(rank, to));
        if let Some(above) = blank.checked_sub(self.width) {
            reach(permutation.rank_after(above, false) as usize, above);
        }
        if blank + self.width < cells {
            reach(permutation.rank_after(blank, true) as usize, blank + self.width);
        }
    }

    /// Where a move may be a run, or lead on to free ones.
    fn follow_moves(&self, permutation: &Permutation, blank: usize, level: u8) {
        let mut classes = permutation.classes;
        classes.copy_within(blank..self.moves.len() - 1, blank + 1);
        for &(direction, to) in &self.moves[blank] {
            self.slide(&mut classes, permutation.place(blank), [blank, to], direction, level);
        }
    }

    /// Reaches what lies after a move, or after each run that begins with it, and takes it back.
    #[inline(always)]
    fn slide(&self, classes: &mut Classes, place: Place, [from, to]: [usize; 2], direction: Direction, level: u8) {
        let place = self.index.after(place, |cell| classes[cell % MAX_CELLS], from, direction);
        classes[from] = classes[to];
        self.reach(classes, place, to, level);
        if self.has_runs {
            self.run_on(classes, place, to, direction, level);
        }
        classes[to] = classes[from];
    }

    fn run_on(&self, classes: &mut Classes, place: Place, blank: usize, direction: Direction, level: u8) {
        if let Some(&(_, to)) = self.moves[blank].iter().find(|&&(way, _)| way == direction) {
            self.slide(classes, place, [blank, to], direction, level);
        }
    }

    #[inline(always)]
    fn reach(&self, classes: &mut Classes, place: Place, blank: usize, level: u8) {
        let entry = &self.entries[self.index.entry(place, blank) as usize];
        if entry.load(Relaxed) == 0 {
            entry.store(level, Relaxed);
            self.frontiers[usize::from(level % 2)][place.rank as usize].store(1, Relaxed);
            if self.free.is_some() {
                self.flood(classes, place, blank, level);
            }
        }
    }

    /// Reaches all that free moves lead to.
    fn flood(&self, classes: &mut Classes, place: Place, blank: usize, level: u8) {
        for &(direction, to) in &self.moves[blank] {
            if Some(classes[to]) == self.free {
                self.slide(classes, place, [blank, to], direction, level);
            }
        }
    }
}
