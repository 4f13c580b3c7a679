//! Numbers the sequences that have a given count of each class.
//!
//! A sequence is cut in two and each half read as a number in the base of the class count. The
//! high half fixes which classes are left for the low half, so the rank is the number of sequences
//! with a smaller high half plus the rank of the low half among those of the same classes.

use rustc_hash::FxHashMap;

use crate::{
    platform::memory::{self, Charge, OutOfMemory, Purpose},
    tables::sequence::Sequence,
};

/// More of the heap than making a ranking takes, for each number that the low half can be.
const WORKING_BYTES_PER_HALF: usize = 64;

pub struct Ranking {
    base: u64,
    /// The tiles in the low half.
    split: u32,
    high_rank: Vec<u32>,
    low_rank: Vec<u16>,
    /// The low halves, in lists that have the same classes.
    lows: Vec<Vec<u32>>,
    /// Each high half, with the rank of its first sequence and the list that completes it.
    highs: Vec<(u32, u32, usize)>,
    len: usize,
    charge: Option<Charge>,
}

impl Ranking {
    /// Takes the class of each tile. Classes are numbered from 0, and there are 15 tiles at most.
    pub fn new(classes: impl Iterator<Item = u8> + Clone) -> Result<Self, OutOfMemory> {
        let base = u64::from(classes.clone().max().unwrap_or(0)) + 1;
        let tiles = classes.clone().count() as u32;
        let split = tiles.div_ceil(2);
        memory::check_room(WORKING_BYTES_PER_HALF * base.pow(split) as usize, Purpose::Tables)?;
        // A census has four bits for the count of each class.
        let total: u64 = classes.map(|class| 1 << (4 * class)).sum();
        let fits = |census: u64| (0..base).all(|class| census >> (4 * class) & 15 <= total >> (4 * class) & 15);
        let halves = |length| {
            let longer = |halves: Vec<(u32, u64)>, _| {
                let each = halves.into_iter().flat_map(|(part, census)| {
                    (0..base).map(move |class| (part << 4 | class as u32, census + (1 << (4 * class))))
                });
                each.filter(|&(_, census)| fits(census)).collect()
            };
            (0..length).fold(vec![(0, 0)], longer)
        };

        let high_rank = vec![0; base.pow(tiles - split) as usize];
        let low_rank = vec![0; base.pow(split) as usize];
        let mut ranking =
            Self { base, split, high_rank, low_rank, lows: Vec::new(), highs: Vec::new(), len: 0, charge: None };
        let mut list_of = FxHashMap::default();
        for (low, census) in halves(split) {
            let list = *list_of.entry(census).or_insert_with(|| {
                ranking.lows.push(Vec::new());
                ranking.lows.len() - 1
            });
            let number = ranking.numbers(low.into()).0;
            ranking.low_rank[number] = ranking.lows[list].len() as u16;
            ranking.lows[list].push(low);
        }
        for (high, census) in halves(tiles - split) {
            let number = ranking.numbers(high.into()).0;
            let list = list_of[&(total - census)];
            ranking.high_rank[number] = ranking.len as u32;
            ranking.highs.push((high, ranking.len as u32, list));
            ranking.len += ranking.lows[list].len();
        }
        ranking.charge = Some(Charge::new(Purpose::Tables, ranking.bytes()));
        Ok(ranking)
    }

    /// Reads each 32-bit half of `digits`, four bits a digit, as a number.
    #[inline(always)]
    fn numbers(&self, digits: u64) -> (usize, usize) {
        let fold = |digits: u64, mask: u64, bits: u32, base: u64| (digits & mask) + (digits >> bits & mask) * base;
        let square = self.base * self.base;
        let pairs = fold(digits, 0x0F0F_0F0F_0F0F_0F0F, 4, self.base);
        let fours = fold(pairs, 0x00FF_00FF_00FF_00FF, 8, square);
        let eights = fold(fours, 0x0000_FFFF_0000_FFFF, 16, square * square);
        (eights as u32 as usize, (eights >> 32) as usize)
    }

    #[inline(always)]
    pub fn rank(&self, Sequence(classes): Sequence) -> usize {
        let bits = 4 * self.split;
        let (low, high) = self.numbers(classes & ((1 << bits) - 1) | classes >> bits << 32);
        self.high_rank[high] as usize + usize::from(self.low_rank[low])
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn bytes(&self) -> usize {
        let lows: usize = self.lows.iter().map(Vec::len).sum();
        size_of_val(&self.high_rank[..]) + size_of_val(&self.low_rank[..]) + size_of_val(&self.highs[..]) + lows * 4
    }

    /// The number of runs: stretches of ranks that have one high half.
    pub fn runs(&self) -> usize {
        self.highs.len()
    }

    pub fn run(&self, run: usize) -> RankRun<'_> {
        let (high, first, list) = self.highs[run];
        let lows = &self.lows[list];
        RankRun { first: first as usize, len: lows.len(), high: u64::from(high) << (4 * self.split), lows }
    }
}

pub struct RankRun<'a> {
    /// The rank of its first sequence.
    pub first: usize,
    pub len: usize,
    high: u64,
    lows: &'a [u32],
}

impl RankRun<'_> {
    #[inline(always)]
    pub fn sequence(&self, at: usize) -> Sequence {
        Sequence(self.high | u64::from(self.lows[at]))
    }
}
