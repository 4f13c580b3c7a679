//! Fills a merged table by breadth-first search from the goal.
//!
//! The entries of a row of the board are all one move apart, and so are those of a column. So each
//! row and each column is expanded once, by the first of its entries to be reached, and not once
//! for every entry. A pass over the table takes two moves: it finishes the rows that were reached
//! at the last distance, and from their new entries it reaches along the columns.
//!
//! That may mark an entry one too far, when its own row comes later in the pass. Finishing a row
//! overwrites such a mark. Threads share the table through atomic updates, and the result does not
//! depend on their order.

use std::{
    io, iter,
    ops::Range,
    sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed},
};

use itertools::Itertools;

use super::table::{Merging, line};
use crate::platform::memory::{Pages, Purpose, prefetch};
use crate::tables::{
    geometry::cells,
    schedule::Schedule,
    sequence::{Sequence, Slide},
};

/// The fewest sequences that one step scans.
const STEP_SEQUENCES: usize = 2048;
/// The entries that are fetched ahead before any is marked.
const FETCHED_AHEAD: usize = 128;
/// The low bit of each entry of a word.
const LOW_BITS: u32 = 0x5555_5555;

struct BreadthFirst<'a> {
    merging: &'a Merging,
    words: &'a [AtomicU32],
    /// The moves along the column of each cell: where the blank goes, and what that does to the sequence.
    columns: Vec<Vec<(usize, Slide)>>,
    /// By a set of rows: the low bits of their entries.
    rows: [u32; 256],
}

/// A word whose entries all hold a distance.
fn filled_with(distance: u32) -> u32 {
    (distance % 3 + 1) * LOW_BITS
}

/// The low bit of each entry in which two words agree.
fn agreeing(a: u32, b: u32) -> u32 {
    !((a ^ b) | (a ^ b) >> 1) & LOW_BITS
}

pub async fn build(merging: &Merging, schedule: &dyn Schedule) -> io::Result<Pages> {
    let ranking = &merging.ranking;
    let shape = merging.space.shape;
    let home = merging.space.home;
    // For each sequence, the set of its rows that are finished.
    let mut table = Pages::new(merging.bytes(), Purpose::Tables)?;
    let mut finished = Pages::new(merging.working_bytes(), Purpose::Tables)?;
    let column = |from| line(shape, from, true).map(|to| (to, Slide::new(shape, from, to))).collect();
    let in_rows = |rows: usize| (0..shape.cells()).filter(move |cell| rows >> (cell / shape.width()) & 1 == 1);
    let search = BreadthFirst {
        merging,
        words: table.atomics(),
        columns: (0..shape.cells()).map(column).collect(),
        rows: std::array::from_fn(|rows| in_rows(rows).map(|cell| 1 << (2 * cell)).sum()),
    };
    let goal = merging.sequence(0..shape.cells());
    let mut reached = Vec::new();
    search.mark(&mut vec![(ranking.rank(goal), home)], 0);
    search.reach(goal, home, &mut reached);
    search.mark(&mut reached, 1);

    // Each step's runs, and their number of sequences.
    let sizes = (0..ranking.runs()).map(|run| (run..run + 1, ranking.run(run).len));
    let join = |a: (Range<usize>, usize), b: (Range<usize>, usize)| {
        if a.1 < STEP_SEQUENCES { Ok((a.0.start..b.0.end, a.1 + b.1)) } else { Err((a, b)) }
    };
    let steps = sizes.coalesce(join).collect_vec();
    // Rows and columns take turns, so the search is over when two passes find nothing.
    let rows = AtomicU64::new(0);
    let mut earlier = [u64::MAX; 2];
    for distance in 1.. {
        let mut rest = finished.bytes_mut();
        let steps = steps.iter().filter_map(|(runs, len)| Some((runs.clone(), rest.split_off_mut(..*len)?)));
        schedule
            .for_each(steps, |(runs, finished)| _ = rows.fetch_add(pass(&search, runs, finished, distance), Relaxed))
            .await?;
        let rows = rows.load(Relaxed);
        schedule.report(rows as f64 / (ranking.len() * shape.height()) as f64);
        if std::mem::replace(&mut earlier[distance as usize % 2], rows) == rows {
            break;
        }
    }
    // Look-ups address bytes, so the words must be little-endian on every machine.
    if cfg!(target_endian = "big") {
        table.bytes_mut().chunks_mut(4).for_each(<[u8]>::reverse);
    }
    Ok(table)
}

/// Finishes the rows of some runs that have an entry one short of `distance`. Returns their number.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn pass(search: &BreadthFirst<'_>, runs: Range<usize>, mut finished: &mut [u8], distance: u32) -> u64 {
    let last = filled_with(distance - 1);
    let this = filled_with(distance);
    let row_of: [u8; 32] = std::array::from_fn(|bit| (bit / 2 / search.merging.space.shape.width()) as u8);
    let mut reached = Vec::with_capacity(2 * FETCHED_AHEAD);
    let mut count = 0;
    for run in runs.map(|run| search.merging.ranking.run(run)) {
        let finished = finished.split_off_mut(..run.len).expect("a step has a byte for each sequence");
        for (at, (word, finished)) in iter::zip(&search.words[run.first..], finished).enumerate() {
            let sources = agreeing(word.load(Relaxed), last) & !search.rows[usize::from(*finished)];
            if sources == 0 {
                continue;
            }
            let rows = cells(sources).fold(0_u8, |rows, bit| rows | 1 << row_of[bit]);
            let others = search.rows[usize::from(rows)] & !sources;
            let finish = |word: u32| Some(word & !(3 * others) | this & (3 * others));
            let (Ok(before) | Err(before)) = word.fetch_update(Relaxed, Relaxed, finish);
            // An entry that had a mark was reached along its column, which is therefore expanded.
            for bit in cells(agreeing(before, 0) & others) {
                search.reach(run.sequence(at), bit / 2, &mut reached);
            }
            if reached.len() >= FETCHED_AHEAD {
                search.mark(&mut reached, distance + 1);
            }
            *finished |= rows;
            count += u64::from(rows.count_ones());
        }
    }
    search.mark(&mut reached, distance + 1);
    count
}

impl BreadthFirst<'_> {
    /// Lists the other entries of a column, and starts to fetch them, since they may lie far off.
    #[inline(always)]
    fn reach(&self, sequence: Sequence, blank: usize, reached: &mut Vec<(usize, usize)>) {
        for (to, slide) in &self.columns[blank] {
            let rank = self.merging.ranking.rank(sequence.after(slide));
            prefetch(self.words.as_ptr().wrapping_add(rank));
            reached.push((rank, *to));
        }
    }

    /// Gives a distance to those entries that have none yet.
    #[inline(always)]
    fn mark(&self, reached: &mut Vec<(usize, usize)>, distance: u32) {
        for (rank, blank) in reached.drain(..) {
            let entry = 3 << (2 * blank);
            let mark = |word: u32| (word & entry == 0).then_some(word | filled_with(distance) & entry);
            let _ = self.words[rank].fetch_update(Relaxed, Relaxed, mark);
        }
    }
}
