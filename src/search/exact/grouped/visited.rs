//! The boards that an iteration has come to, and at what cost: a transposition table (Reinefeld and Marsland 1994).
//!
//! Among tiles that are alike, the blank has very many ways to the same board. A board that some worker
//! of the iteration has come to at no greater cost is searched by that worker, so another may pass it
//! over. A slot holds a board's whole number, so the table can forget a board but never mistake one.

use std::sync::{
    Arc,
    atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
};

use crate::{
    platform::memory::{self, Charge, Purpose, prefetch},
    tables::grouped::Index,
};

/// The slots of one table, from 4 KiB to 32 MiB.
const LEAST_SLOTS: usize = 1 << 9;
const MOST_SLOTS: usize = 1 << 22;
/// The bytes that all tables of more than the least slots may have together: so many, or the process's memory divided
/// by the divisor if that is less.
const ALL_BYTES: usize = 256 << 20;
const LIMIT_DIVISOR: usize = 16;
/// A table takes at most this fraction of what is left, so that there is some for the next.
const ROOM_DIVISOR: usize = 4;
/// The slots for each board that the last iteration kept. The next has about four times as many.
const GROWTH: usize = 8;
/// The slots that are read to see how full a table is.
const SAMPLE: usize = 256;
const COST_BITS: u32 = Index::MAX_ENTRIES.leading_zeros() + 1;

static SLOTS_IN_USE: AtomicUsize = AtomicUsize::new(0);

/// Each slot is zero, or has a board's number above its cost plus one.
pub struct Visited {
    slots: Box<[AtomicU64]>,
    _charge: Charge,
}

impl Visited {
    /// An empty table, large enough for the iteration after another. Without memory for it, a search only repeats more boards.
    pub fn after(last: Option<Arc<Self>>) -> Option<Self> {
        let kept = last.map_or(0, |last| {
            last.slots[..SAMPLE].iter().filter(|slot| slot.load(Relaxed) != 0).count() * last.slots.len() / SAMPLE
        });
        let wanted = (GROWTH * kept).next_power_of_two().clamp(LEAST_SLOTS, MOST_SLOTS);
        let all_slots = ALL_BYTES.min(memory::limit() / LIMIT_DIVISOR) / size_of::<AtomicU64>();
        let room = all_slots.saturating_sub(SLOTS_IN_USE.load(Relaxed)) / ROOM_DIVISOR;
        let slots = bytemuck::try_zeroed_slice_box(wanted.min(1 << room.max(LEAST_SLOTS).ilog2())).ok()?;
        SLOTS_IN_USE.fetch_add(slots.len(), Relaxed);
        Some(Self { _charge: Charge::new(Purpose::Searches, size_of_val(&*slots)), slots })
    }

    #[inline(always)]
    fn slot(&self, board: u64) -> &AtomicU64 {
        &self.slots[(board.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize & (self.slots.len() - 1)]
    }

    #[inline(always)]
    pub fn prefetch(&self, board: u64) {
        prefetch(self.slot(board));
    }

    /// Whether the board has been come to at no greater cost. If not, it has now.
    #[inline(always)]
    pub fn is_repeat(&self, board: u64, cost: u32) -> bool {
        if cost + 1 >= 1 << COST_BITS {
            return false;
        }
        let slot = self.slot(board);
        let new = board << COST_BITS | u64::from(cost + 1);
        let is_repeat = (board << COST_BITS | 1..=new).contains(&slot.load(Relaxed));
        if !is_repeat {
            slot.store(new, Relaxed);
        }
        is_repeat
    }
}

impl Drop for Visited {
    fn drop(&mut self) {
        SLOTS_IN_USE.fetch_sub(self.slots.len(), Relaxed);
    }
}
