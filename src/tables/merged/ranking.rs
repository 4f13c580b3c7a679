//! Numbers the sequences that have a given count of each class.
//!
//! A sequence is cut in two and each part read as a number in the base of the class count. The
//! high part fixes which classes are left for the low part, so the rank is the number of sequences
//! with a smaller high part plus the rank of the low part among those of the same classes.

use rustc_hash::FxHashMap;

use crate::tables::sequence::Sequence;

pub struct Ranking {
    base: u64,
    /// The tiles in the low part.
    split: u32,
    high_rank: Vec<u32>,
    low_rank: Vec<u16>,
    /// The low parts, in groups that have the same classes.
    groups: Vec<Vec<u32>>,
    /// Each high part, with the rank of its first sequence and the group that completes it.
    highs: Vec<(u32, u32, usize)>,
    len: usize,
}

impl Ranking {
    /// Takes the class of each tile. Classes are numbered from 0, and there are 15 tiles at most.
    pub fn new(classes: impl Iterator<Item = u8> + Clone) -> Self {
        let base = u64::from(classes.clone().max().unwrap_or(0)) + 1;
        let tiles = classes.clone().count() as u32;
        let split = tiles.div_ceil(2);
        // A census has four bits for the count of each class.
        let total: u64 = classes.map(|class| 1 << (4 * class)).sum();
        let fits = |census: u64| (0..base).all(|class| census >> (4 * class) & 15 <= total >> (4 * class) & 15);
        let parts = |length| {
            let longer = |parts: Vec<(u32, u64)>, _| {
                let each = parts.into_iter().flat_map(|(part, census)| {
                    (0..base).map(move |class| (part << 4 | class as u32, census + (1 << (4 * class))))
                });
                each.filter(|&(_, census)| fits(census)).collect()
            };
            (0..length).fold(vec![(0, 0)], longer)
        };

        let (high_rank, low_rank) = (vec![0; base.pow(tiles - split) as usize], vec![0; base.pow(split) as usize]);
        let mut ranking = Self { base, split, high_rank, low_rank, groups: Vec::new(), highs: Vec::new(), len: 0 };
        let mut group_of = FxHashMap::default();
        for (low, census) in parts(split) {
            let group = *group_of.entry(census).or_insert_with(|| {
                ranking.groups.push(Vec::new());
                ranking.groups.len() - 1
            });
            let number = ranking.numbers(low.into()).0;
            ranking.low_rank[number] = ranking.groups[group].len() as u16;
            ranking.groups[group].push(low);
        }
        for (high, census) in parts(tiles - split) {
            let (number, group) = (ranking.numbers(high.into()).0, group_of[&(total - census)]);
            ranking.high_rank[number] = ranking.len as u32;
            ranking.highs.push((high, ranking.len as u32, group));
            ranking.len += ranking.groups[group].len();
        }
        ranking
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
        let lows: usize = self.groups.iter().map(Vec::len).sum();
        size_of_val(&self.high_rank[..]) + size_of_val(&self.low_rank[..]) + size_of_val(&self.highs[..]) + lows * 4
    }

    /// The number of runs: stretches of ranks that have one high part.
    pub fn runs(&self) -> usize {
        self.highs.len()
    }

    pub fn run(&self, run: usize) -> RankRun<'_> {
        let (high, first, group) = self.highs[run];
        let lows = &self.groups[group];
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
