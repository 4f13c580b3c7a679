//! A list of some of a batch's children, by the numbers that their expander gives them.
//!
//! Whether a child survives cannot be predicted, so nothing here branches on it: a number is always
//! written, and the length decides whether it counts.

use std::{
    iter, mem,
    ops::{Deref, Range},
};

use crate::puzzle::Direction;

/// In the single-tile metric, a child's number is its parent's times this, plus its direction.
pub const WAYS: usize = Direction::ALL.len();
/// A byte can index an array of this length with no check.
pub const CHILDREN: usize = 256;

pub struct Children {
    /// With room for a write of four at the end.
    numbers: [u8; CHILDREN + 3],
    len: u8,
}

impl Children {
    #[inline(always)]
    pub fn new() -> Self {
        Self { numbers: [0; _], len: 0 }
    }

    #[inline(always)]
    pub fn push_if(&mut self, number: u8, wanted: bool) {
        self.numbers[usize::from(self.len)] = number;
        self.len += u8::from(wanted);
    }

    /// Pushes `first + n` for each bit `n` of a set of four. `first` is a multiple of four.
    #[inline(always)]
    pub fn push_set(&mut self, first: u8, set: u8) {
        /// The members of each set, a byte each.
        #[rustfmt::skip]
        const MEMBERS: [u32; 16] = [
            0, 0, 0x01, 0x0100, 0x02, 0x0200, 0x0201, 0x02_0100,
            0x03, 0x0300, 0x0301, 0x03_0100, 0x0302, 0x03_0200, 0x03_0201, 0x0302_0100,
        ];
        let numbers = MEMBERS[usize::from(set % 16)] | (u32::from(first) * 0x0101_0101);
        self.numbers[usize::from(self.len)..][..4].copy_from_slice(&numbers.to_le_bytes());
        self.len += (set % 16).count_ones() as u8;
    }

    #[inline(always)]
    pub fn extend(&mut self, numbers: impl ExactSizeIterator<Item = u8>) {
        let first = usize::from(self.len);
        let count = numbers.len();
        self.numbers[first..first + count].iter_mut().zip(numbers).for_each(|(slot, number)| *slot = number);
        self.len += count as u8;
    }

    #[inline(always)]
    pub fn set(&mut self, numbers: Range<u8>) {
        self.len = 0;
        self.extend(numbers);
    }

    /// A stable counting sort, which tells the keys from -4 to 11 apart.
    #[inline(always)]
    pub fn sort_by_key(&mut self, key_of: impl Fn(usize) -> i32) {
        const KEYS: usize = 16;
        const LEAST_KEY: i32 = -4;
        let mut keyed = [[0; 2]; CHILDREN];
        let mut places = [0_u8; KEYS];
        for (&number, keyed) in iter::zip(&**self, &mut keyed) {
            let key = (key_of(number.into()) - LEAST_KEY).clamp(0, KEYS as i32 - 1) as u8;
            places[usize::from(key)] += 1;
            *keyed = [key, number];
        }
        places.iter_mut().fold(0, |before, place| before + mem::replace(place, before));
        for &[key, number] in &keyed[..self.len.into()] {
            let place = &mut places[usize::from(key) % KEYS];
            self.numbers[usize::from(*place)] = number;
            *place += 1;
        }
    }

    /// Keeps some, given each one's number and its place in the list.
    #[inline(always)]
    pub fn retain(&mut self, mut keep: impl FnMut(usize, usize) -> bool) {
        let mut kept = 0;
        for place in 0..usize::from(self.len) {
            let number = self.numbers[place];
            self.numbers[usize::from(kept)] = number;
            kept += u8::from(keep(number.into(), place));
        }
        self.len = kept;
    }
}

impl Deref for Children {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        &self.numbers[..self.len.into()]
    }
}
