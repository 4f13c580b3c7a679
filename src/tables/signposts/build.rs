//! Makes signposts: builds a one-bit table, and compares its entries across each move.
//!
//! A bit of a post is the XOR of two entries of the one-bit table. Which two is the same in every
//! order, up to the change of order that the move makes. So the work is bit-sliced: a *band* of 64
//! rows is transposed, so that a word holds one block's entries for 64 orders, and one XOR serves
//! them all. The results are transposed back into the band's entries.

use std::{array, io, iter};

use super::table::{ENTRY_BYTES, bytes, stored_moves};
use crate::platform::{
    Mutex,
    memory::{Pages, Purpose},
};
use crate::tables::{
    additive::{
        self, Pattern, Table, order,
        squares::{LANES, SIDE, Squares, transpose},
    },
    geometry::Occupancy,
    schedule::Schedule,
};

/// A one-bit table's share of the work on its posts, for the progress bar.
const ONE_BIT_SHARE: f64 = 0.6;
/// The bands between two reports of progress.
const REPORT_BANDS: usize = 32;
/// The blocks that are transposed together, and the bits of an entry.
const CHUNK_BLOCKS: usize = LANES * SIDE;
const ENTRY_BITS: usize = 8 * ENTRY_BYTES;
/// The transpositions that one step makes, each with the work on its results: 100 microseconds or so.
const STEP_CHUNKS: usize = 64;

/// Which entries of the one-bit table each bit of the posts is made of.
struct BitSources {
    chunks: Vec<Chunk>,
    /// By occupancy: the bits to invert. Adding one to an even distance keeps its bit 1, as does
    /// taking one from an odd distance.
    inverted: Vec<u64>,
}

/// Neighbouring blocks, in the orders that follow one kind of move.
struct Chunk {
    /// The tile's place in the order before the move, and after.
    places: [usize; 2],
    first_block: usize,
    /// A block within the chunk, and the word of a band's sums that it goes into.
    terms: Vec<(u8, u32)>,
}

/// The work on the entries of 64 orders.
struct Band<'a> {
    first_rank: usize,
    entries: &'a mut [u8],
    /// By some occupancies, a bit of their posts, and one of those: that bit in each order.
    sums: Vec<[[u64; LANES]; ENTRY_BITS]>,
    /// The chunks that have been summed, and then also the sums that have been written.
    done: usize,
}

/// If the pattern's one-bit table is `at_hand`, it is not built again.
pub async fn build(pattern: &Pattern, at_hand: &[Table], schedule: &dyn Schedule) -> io::Result<Pages> {
    let built;
    let one_bit =
        match at_hand.iter().find(|table| (table.pattern.space, table.pattern.tiles) == (pattern.space, pattern.tiles))
        {
            Some(table) => table,
            None => {
                built = Table {
                    pattern: pattern.clone(),
                    entries: additive::build::build(pattern, &schedule.stage(0.0, ONE_BIT_SHARE)).await?,
                };
                &built
            }
        };
    schedule.release_workers();
    let sources = BitSources::new(pattern);
    let spare_sums = Mutex::new(Vec::new());
    let mut entries = Pages::new(bytes(pattern), Purpose::Tables)?;
    let row_bytes = sources.inverted.len() * ENTRY_BYTES;
    let bands = entries.bytes_mut()[..pattern.orders() * row_bytes].chunks_mut(SIDE * row_bytes);
    let mut bands = iter::zip((0..).step_by(SIDE), bands).map(|(first_rank, entries)| {
        let fresh = || vec![[[0; LANES]; ENTRY_BITS]; sources.inverted.len().div_ceil(LANES)];
        Band { first_rank, entries, sums: spare_sums.lock().pop().unwrap_or_else(fresh), done: 0 }
    });
    let step = |mut band| {
        let Band { done, ref sums, .. } = band;
        match done.checked_sub(sources.chunks.len()) {
            None => sum(&mut band, one_bit, &sources),
            Some(first) if first < sums.len() => write(&mut band, first, &sources),
            Some(_) => {
                spare_sums.lock().push(band.sums);
                return None;
            }
        }
        Some(band)
    };
    for first_rank in (0..pattern.orders()).step_by(REPORT_BANDS * SIDE) {
        schedule.report(ONE_BIT_SHARE + (1.0 - ONE_BIT_SHARE) * first_rank as f64 / pattern.orders() as f64);
        schedule.for_each_in_steps(bands.by_ref().take(REPORT_BANDS), step).await?;
    }
    Ok(entries)
}

impl BitSources {
    fn new(pattern: &Pattern) -> Self {
        let Pattern { space, tiles, zones, .. } = pattern;
        let stored = stored_moves(space.shape);
        let mut terms = Vec::new();
        let mut inverted = Vec::new();
        let occupancies = (0..1_u32 << (space.shape.cells() - 1)).filter(|set| set.count_ones() == tiles.count_ones());
        for (number, occupied) in occupancies.enumerate() {
            inverted.push(0);
            for &(bit, to, from) in &stored {
                let block = Occupancy { map: (occupied % (1 << to)) | (occupied >> to << (to + 1)), zone: 1 << to };
                if block.map >> from & 1 == 1 {
                    let sum = ((number / LANES * ENTRY_BITS + usize::from(bit)) * LANES + number % LANES) as u32;
                    let places = Some(block.places(from, to)).filter(|[before, after]| before != after);
                    terms.push(([0, 0], zones.block(block.map, to), sum));
                    terms.push((places.unwrap_or([0, 0]), zones.block(block.map_after(from, to), from), sum));
                    inverted[number] |= u64::from(pattern.parity(block.map) == 0) << bit;
                }
            }
        }
        let chunk_of = |&(places, block, _): &([usize; 2], usize, u32)| (places, block - block % CHUNK_BLOCKS);
        terms.sort_by_key(chunk_of);
        let chunks = terms.chunk_by(|a, b| chunk_of(a) == chunk_of(b)).map(|terms| {
            let (places, first_block) = chunk_of(&terms[0]);
            Chunk {
                places,
                first_block,
                terms: terms.iter().map(|&(_, block, sum)| ((block - first_block) as u8, sum)).collect(),
            }
        });
        Self { chunks: chunks.collect(), inverted }
    }
}

/// Adds the next few chunks' entries to a band's sums.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2"))]
fn sum(band: &mut Band<'_>, one_bit: &Table, sources: &BitSources) {
    let chunks = &sources.chunks[band.done..];
    let pattern = &one_bit.pattern;
    let [from, to] = chunks[0].places;
    let rows: [&[u8]; SIDE] = array::from_fn(|row| {
        // The last band may have fewer orders.
        let rank = (band.first_rank + row).min(pattern.orders() - 1) as u32;
        one_bit.row(rank.wrapping_add_signed(order::shift(&order::unrank(rank, pattern.len()), from, to)))
    });
    let sums = band.sums.as_flattened_mut().as_flattened_mut();
    for chunk in chunks.iter().take_while(|chunk| chunk.places == [from, to]).take(STEP_CHUNKS) {
        let mut squares: Squares = [[0; LANES]; SIDE];
        for (words, row) in iter::zip(&mut squares, rows) {
            let bytes = row[chunk.first_block / 8..].as_chunks().0;
            match bytes.first_chunk() {
                Some(whole) => *words = whole.map(u64::from_le_bytes),
                None => iter::zip(words, bytes).for_each(|(word, &bytes)| *word = u64::from_le_bytes(bytes)),
            }
        }
        transpose(&mut squares);
        for &(block, sum) in &chunk.terms {
            sums[sum as usize] ^= squares[usize::from(block) % SIDE][usize::from(block) / SIDE];
        }
        band.done += 1;
    }
}

/// Turns the next few sums into entries, and leaves them at 0.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2"))]
fn write(band: &mut Band<'_>, first: usize, sources: &BitSources) {
    let row_bytes = sources.inverted.len() * ENTRY_BYTES;
    let chunks = iter::zip(&mut band.sums, sources.inverted.chunks(LANES)).enumerate();
    for (chunk, (sums, inverted)) in chunks.skip(first).take(STEP_CHUNKS) {
        let mut squares: Squares = [[0; LANES]; SIDE];
        squares[..ENTRY_BITS].swap_with_slice(sums);
        transpose(&mut squares);
        for (row, posts) in iter::zip(band.entries.chunks_exact_mut(row_bytes), &squares) {
            for (lane, (posts, inverted)) in iter::zip(posts, inverted).enumerate() {
                let at = (chunk * LANES + lane) * ENTRY_BYTES;
                row[at..at + ENTRY_BYTES].copy_from_slice(&(posts ^ inverted).to_le_bytes()[..ENTRY_BYTES]);
            }
        }
        band.done += 1;
    }
}
