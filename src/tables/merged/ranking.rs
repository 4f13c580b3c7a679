//! Numbers the sequences that have a given count of each class.
//!
//! A sequence is cut in two and each half read as a number in the base of the class count. The
//! high half fixes which classes are left for the low half, so the rank is the number of sequences
//! with a smaller high half plus the rank of the low half among those of the same classes.

use rustc_hash::FxHashMap;

use crate::{
    platform::memory::{self, Charge, OutOfMemory, Purpose},
    tables::{partition::permutations, sequence::Sequence},
};

/// More of the heap than making a ranking takes, for each number that the low half can be.
const WORKING_BYTES_PER_HALF: usize = 64;
/// There is an array with an item for each of those numbers. This allows six classes on 4x4.
const MAX_HALVES: f64 = 6_u32.pow(8) as f64;
/// The counts of all classes are packed into one number, with so many bits for each.
const COUNT_BITS: u64 = 8;

pub struct Ranking {
    base: u64,
    class_bits: u32,
    /// The bits of the low half.
    split: u32,
    high_rank: Vec<u32>,
    low_rank: Vec<u16>,
    /// The low halves, in lists that have the same classes.
    lows: Vec<Vec<u32>>,
    highs: Vec<HighHalf>,
    len: usize,
    charge: Option<Charge>,
}

#[derive(Clone, Copy)]
struct HighHalf {
    classes: u32,
    /// The rank of its first sequence.
    first: u32,
    /// The list of the low halves that complete it.
    list: usize,
}

impl Ranking {
    /// Whether the sequences with so many tiles of each class can be numbered.
    pub fn suits(counts: &[usize]) -> bool {
        let sequences = permutations(counts.iter().copied());
        // The most low halves that can have the same classes: those with as near to the same number of each as can be.
        let low_tiles = counts.iter().sum::<usize>().div_ceil(2);
        let longest_list = permutations((0..counts.len()).map(|class| (low_tiles + class) / counts.len()));
        (counts.len() as f64).powi(low_tiles as i32) <= MAX_HALVES
            && longest_list <= u16::MAX.into()
            && sequences <= u32::MAX.into()
    }

    /// Takes the number of tiles in each class, and the bits that a sequence has for each tile.
    pub fn new(counts: &[usize], class_bits: u32) -> Result<Self, OutOfMemory> {
        let base = counts.len() as u64;
        let tiles = counts.iter().sum::<usize>() as u32;
        let low_tiles = tiles.div_ceil(2);
        memory::check_room(WORKING_BYTES_PER_HALF * base.pow(low_tiles) as usize, Purpose::Tables)?;
        let total = counts.iter().rfold(0, |packed, &count| packed << COUNT_BITS | count as u128);
        let count = |packed: u128, class| (packed >> (COUNT_BITS * class)) as u8;
        let fits = |packed| (0..base).all(|class| count(packed, class) <= count(total, class));
        let halves = |length| {
            let longer = |halves: Vec<(u32, u128)>, _| {
                let each = halves.into_iter().flat_map(|(part, packed)| {
                    (0..base)
                        .map(move |class| (part << class_bits | class as u32, packed + (1 << (COUNT_BITS * class))))
                });
                each.filter(|&(_, packed)| fits(packed)).collect()
            };
            (0..length).fold(vec![(0, 0)], longer)
        };

        let mut ranking = Self {
            base,
            class_bits,
            split: low_tiles * class_bits,
            high_rank: vec![0; base.pow(tiles - low_tiles) as usize],
            low_rank: vec![0; base.pow(low_tiles) as usize],
            lows: Vec::new(),
            highs: Vec::new(),
            len: 0,
            charge: None,
        };
        let mut list_of = FxHashMap::default();
        for (low, packed) in halves(low_tiles) {
            let list = *list_of.entry(packed).or_insert_with(|| {
                ranking.lows.push(Vec::new());
                ranking.lows.len() - 1
            });
            let number = ranking.numbers(low.into()).0;
            ranking.low_rank[number] = ranking.lows[list].len() as u16;
            ranking.lows[list].push(low);
        }
        for (high, packed) in halves(tiles - low_tiles) {
            let number = ranking.numbers(high.into()).0;
            let list = list_of[&(total - packed)];
            ranking.high_rank[number] = ranking.len as u32;
            ranking.highs.push(HighHalf { classes: high, first: ranking.len as u32, list });
            ranking.len += ranking.lows[list].len();
        }
        ranking.charge = Some(Charge::new(Purpose::Tables, ranking.bytes()));
        Ok(ranking)
    }

    /// Reads each 32-bit half of `digits` as a number, by joining neighbouring digits again and again.
    #[inline(always)]
    fn numbers(&self, mut digits: u64) -> (usize, usize) {
        if self.base != 1 << self.class_bits {
            let join = |digits: u64, mask: u64, bits: u32, base: u64| (digits & mask) + (digits >> bits & mask) * base;
            let mut base = self.base;
            if self.class_bits == 2 {
                digits = join(digits, 0x3333_3333_3333_3333, 2, base);
                base *= base;
            }
            digits = join(digits, 0x0F0F_0F0F_0F0F_0F0F, 4, base);
            digits = join(digits, 0x00FF_00FF_00FF_00FF, 8, base.pow(2));
            digits = join(digits, 0x0000_FFFF_0000_FFFF, 16, base.pow(4));
        }
        (digits as u32 as usize, (digits >> 32) as usize)
    }

    #[inline(always)]
    pub fn rank(&self, Sequence(classes): Sequence) -> usize {
        let (low, high) = self.numbers(classes & ((1 << self.split) - 1) | classes >> self.split << 32);
        self.high_rank[high] as usize + usize::from(self.low_rank[low])
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn bytes(&self) -> usize {
        let lows: usize = self.lows.iter().map(|list| size_of_val(&list[..])).sum();
        size_of_val(&self.high_rank[..]) + size_of_val(&self.low_rank[..]) + size_of_val(&self.highs[..]) + lows
    }

    /// The number of runs: stretches of ranks that have one high half.
    pub fn runs(&self) -> usize {
        self.highs.len()
    }

    pub fn run(&self, run: usize) -> RankRun<'_> {
        let HighHalf { classes, first, list } = self.highs[run];
        let lows = &self.lows[list];
        RankRun { first: first as usize, len: lows.len(), high: u64::from(classes) << self.split, lows }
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
