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
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use itertools::Itertools;

use super::{
    packing::{agreeing, filled_with},
    table::Merging,
};
use crate::{
    platform::memory::{Pages, Purpose, prefetch},
    tables::{schedule::Schedule, sequence::Sequence},
};

/// The fewest sequences that one step scans.
const STEP_SEQUENCES: usize = 2048;
/// The entries that are fetched ahead before any is marked.
const FETCHED_AHEAD: usize = 128;

struct BreadthFirst<'a> {
    merging: &'a Merging,
    /// Each holds one word, or two of 32 bits.
    words: &'a [AtomicU64],
    /// The low bits of all entries of a word.
    entries: u64,
    /// For the first eight rows and for the next, by a set of them: the low bits of their entries.
    rows: [[u64; 256]; 2],
    /// The row and the column of each cell.
    points: Vec<[u8; 2]>,
}

/// An entry's rank, and its blank's cell.
type Place = (usize, usize);

pub async fn build(merging: &Merging, schedule: &dyn Schedule) -> io::Result<Pages> {
    let ranking = &merging.ranking;
    let shape = merging.packing.shape;
    let home = merging.home;
    let mut table = Pages::new(merging.bytes(), Purpose::Tables)?;
    // For each sequence, the set of its rows that are finished.
    let mut finished = Pages::new(merging.working_bytes(), Purpose::Tables)?;
    let entries_of = |rows: usize| {
        (0..shape.cells()).filter(|cell| rows >> (cell / shape.width()) & 1 == 1).map(|cell| 1 << (2 * cell)).sum()
    };
    let search = BreadthFirst {
        merging,
        words: table.atomics(),
        entries: entries_of(usize::MAX),
        rows: [0, 8].map(|first| std::array::from_fn(|rows| entries_of(rows << first))),
        points: (0..shape.cells()).map(|cell| shape.xy(cell)).map(|(x, y)| [y as u8, x as u8]).collect(),
    };
    let goal = merging.goal();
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
        let share = |(runs, len): &(Range<usize>, usize)| {
            Some((runs.clone(), rest.split_off_mut(..len * merging.row_set_bytes())?))
        };
        let steps = steps.iter().filter_map(share);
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
        table.bytes_mut().chunks_mut(size_of::<u64>()).for_each(<[u8]>::reverse);
    }
    Ok(table)
}

/// Finishes the rows of some runs that have an entry one short of `distance`. Returns their number.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn pass(search: &BreadthFirst<'_>, runs: Range<usize>, mut finished: &mut [u8], distance: u32) -> u64 {
    let last = filled_with(distance - 1);
    let this = filled_with(distance);
    let set_bytes = search.merging.row_set_bytes();
    let mut reached = Vec::with_capacity(2 * FETCHED_AHEAD);
    let mut count = 0;
    for run in runs.map(|run| search.merging.ranking.run(run)) {
        let finished = finished.split_off_mut(..run.len * set_bytes).expect("a step has a set for each sequence");
        for (at, finished) in finished.chunks_exact_mut(set_bytes).enumerate() {
            let (word, shift) = search.word(run.first + at);
            let sources = agreeing(word.load(Relaxed) >> shift, last) & search.entries & !search.entries_of(finished);
            if sources == 0 {
                continue;
            }
            let rows = cells(sources).fold(0_u16, |rows, cell| rows | 1 << search.points[cell][0]).to_le_bytes();
            let others = search.entries_of(&rows) & !sources;
            let mask = (3 * others) << shift;
            let (Ok(before) | Err(before)) =
                word.fetch_update(Relaxed, Relaxed, |word| Some(word & !mask | this & mask));
            // An entry that had a mark was reached along its column, which is therefore expanded.
            for cell in cells(agreeing(before >> shift, 0) & others) {
                search.reach(run.sequence(at), cell, &mut reached);
            }
            if reached.len() >= FETCHED_AHEAD {
                search.mark(&mut reached, distance + 1);
            }
            iter::zip(finished, rows).for_each(|(finished, rows)| *finished |= rows);
            count += u64::from(u16::from_le_bytes(rows).count_ones());
        }
    }
    search.mark(&mut reached, distance + 1);
    count
}

/// The cells of some entries, given their low bits.
#[inline(always)]
fn cells(mut entries: u64) -> impl Iterator<Item = usize> {
    iter::from_fn(move || {
        let cell = (entries != 0).then(|| entries.trailing_zeros() as usize / 2);
        entries &= entries.wrapping_sub(1);
        cell
    })
}

impl BreadthFirst<'_> {
    /// What holds a sequence's word, and the bit where that begins.
    #[inline(always)]
    fn word(&self, rank: usize) -> (&AtomicU64, usize) {
        let byte = rank * self.merging.packing.word_bytes;
        (&self.words[byte / 8], byte % 8 * 8)
    }

    /// The low bits of the entries of a set of rows.
    #[inline(always)]
    fn entries_of(&self, rows: &[u8]) -> u64 {
        iter::zip(rows, &self.rows).fold(0, |all, (&rows, entries)| all | entries[usize::from(rows)])
    }

    /// Lists the other entries of a column, and starts to fetch them, since they may lie far off.
    #[inline(always)]
    fn reach(&self, sequence: Sequence, blank: usize, reached: &mut Vec<Place>) {
        let Merging { packing, ranking, .. } = self.merging;
        let [from, column] = self.points[blank];
        for other in 1..packing.shape.height() as u8 {
            let row = other - u8::from(other <= from);
            let rank = ranking.rank(sequence.after(packing.slide(blank as u8, row)));
            prefetch(self.word(rank).0);
            reached.push((rank, packing.shape.cell(column.into(), row.into())));
        }
    }

    /// Gives a distance to those entries that have none yet.
    #[inline(always)]
    fn mark(&self, reached: &mut Vec<Place>, distance: u32) {
        for (rank, blank) in reached.drain(..) {
            let (word, shift) = self.word(rank);
            let entry = 3 << (shift + 2 * blank);
            let mark = |word: u64| (word & entry == 0).then_some(word | filled_with(distance) & entry);
            let _ = word.fetch_update(Relaxed, Relaxed, mark);
        }
    }
}
