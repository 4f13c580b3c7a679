//! Signposts: an additive table in a form that is seven times as large and twice as fast.
//!
//! They are for square boards of up to 16 cells, divided into two patterns. An entry belongs to a
//! [`Sequence`]: the order of the pattern's tiles, and their *occupancy*, the places that they have
//! among all tiles. For each cell of the blank it has a [`Post`], with a bit for the moves up, down
//! and right: whether that takes a tile of the pattern away from home. The move left takes back the
//! move right of the cell before. So two entries, one of each pattern, judge all of a node's moves.

mod build;

use std::sync::LazyLock;

pub use build::Builder;
use itertools::Itertools;

use super::{Pattern, Walk};
use crate::{
    puzzle::{Direction, Shape},
    tables::{Pages, geometry::cells, sequence::Sequence},
};

/// The bytes of an entry, little-endian. On 4x4 it has 36 bits.
const ENTRY_BYTES: usize = 5;

/// The moves that have a bit of an entry, in order.
fn stored_moves(shape: Shape) -> impl Iterator<Item = (usize, usize)> {
    let moves = move |cell| shape.neighbours(cell).filter(|&(way, _)| way != Direction::Left);
    (0..shape.cells()).flat_map(move |cell| moves(cell).map(move |(_, next)| (cell, next)))
}

/// The four bits of an entry that speak for one cell of the blank.
#[derive(Clone, Copy, Default)]
pub struct Post {
    first_bit: u8,
    cell: u8,
    /// For each of the four, the cell that the blank moves to.
    ends: [u8; 4],
}

impl Post {
    /// The post of each cell.
    pub fn all(shape: Shape) -> Vec<Self> {
        let mut posts =
            (0..shape.cells() as u8).map(|cell| Self { first_bit: u8::MAX, cell, ends: [cell; _] }).collect_vec();
        for (bit, (cell, next)) in (0..).zip(stored_moves(shape)) {
            for (cell, end) in [(cell, next), (next, cell)].into_iter().take(if next == cell + 1 { 2 } else { 1 }) {
                let post = &mut posts[cell];
                post.first_bit = post.first_bit.min(bit);
                post.ends[usize::from(bit - post.first_bit)] = end as u8;
            }
        }
        posts
    }

    /// The post's bits, at the low end, given a table's entries and where one lies.
    #[inline(always)]
    pub fn read(self, entries: &[u8], entry: u32) -> usize {
        let at = entry as usize + usize::from(self.first_bit / 8);
        usize::from(u16::from_le_bytes(entries[at..at + 2].try_into().expect("it has two"))) >> (self.first_bit % 8)
    }

    /// Whether the blank's move to a cell leads away, given the bits of the moved tile's pattern.
    pub fn leads_away(self, bits: usize, to: usize) -> bool {
        let bit = self.ends.iter().position(|&end| usize::from(end) == to).expect("the cell is a neighbour");
        (bits >> bit & 1 == 1) != (to + 1 == usize::from(self.cell))
    }
}

/// Gathers the top bit of each of a sequence's 15 places into a number below `1 << 15`, in some
/// fixed order. The four copies that the product adds up have no bit in common.
#[inline(always)]
fn key(Sequence(places): Sequence) -> usize {
    ((places & 0x0888_8888_8888_8888).wrapping_mul(1 | 1 << 15 | 1 << 30 | 1 << 45) >> 48) as usize % (1 << 15)
}

/// A sequence that has the top bit in a set of places.
fn marking(places: u32) -> Sequence {
    Sequence(cells(places).map(|place| 8 << (4 * place)).sum())
}

/// By its key: the number of smaller sets of as many places.
static RANKS: LazyLock<Box<[u16; 1 << 15]>> = LazyLock::new(|| {
    let (mut ranks, mut counts) = (Box::new([0; _]), [0; 16]);
    for places in 0..1_u32 << 15 {
        let count = &mut counts[places.count_ones() as usize];
        ranks[key(marking(places))] = std::mem::replace(count, *count + 1);
    }
    ranks
});

/// Numbers the sets of places that a pattern's tiles can have.
#[derive(Clone, Copy)]
pub struct Occupancy {
    ranks: &'static [u16; 1 << 15],
    count: u32,
}

impl Occupancy {
    fn new(pattern: &Pattern) -> Self {
        let places = pattern.space.shape.cells() as u32 - 1;
        Self {
            ranks: &RANKS,
            count: (0..pattern.len() as u32).fold(1, |count, tile| count * (places - tile) / (tile + 1)),
        }
    }

    /// Where a sequence's entries lie: that of the pattern whose tiles have the top bit, and that of
    /// the other, whose places are the rest and so rank in reverse. `ranks` has 16 bits for each order.
    #[inline(always)]
    pub fn entries(self, sequence: Sequence, ranks: u32) -> [u32; 2] {
        let occupancy = u32::from(self.ranks[key(sequence)]);
        [(ranks & 0xFFFF) * self.count + occupancy, ((ranks >> 16) + 1) * self.count - 1 - occupancy]
            .map(|entry| entry * ENTRY_BYTES as u32)
    }
}

/// The size of a pattern's signposts, padded so that the last post can be read as two bytes.
pub fn bytes(pattern: &Pattern) -> usize {
    (pattern.orders() * Occupancy::new(pattern).count as usize * ENTRY_BYTES + 1).next_multiple_of(8)
}

/// The places of a map's tiles in the sequence, with the blank in a cell.
fn places(map: u32, blank: usize) -> u32 {
    (map % (1 << blank)) | (map >> (blank + 1) << blank)
}

pub struct Table {
    pub pattern: Pattern,
    pub occupancy: Occupancy,
    pub posts: Vec<Post>,
    pub entries: Pages,
}

impl Table {
    pub fn new(pattern: Pattern, entries: Pages) -> Self {
        Self { occupancy: Occupancy::new(&pattern), posts: Post::all(pattern.space.shape), pattern, entries }
    }

    /// The rank of the pattern's order in a position, and its distance, given the tile in each cell.
    pub fn descend(&self, tiles: &[u8], blank: usize) -> (u32, u32) {
        let walk = Walk::new(&self.pattern, tiles, blank);
        let (rank, entries) = (walk.rank, self.entries.bytes());
        let route = walk.finish(|stride| {
            let [entry, _] = self.occupancy.entries(marking(places(stride.map, stride.to)), stride.rank);
            !self.posts[stride.to].leads_away(self.posts[stride.to].read(entries, entry), stride.from)
        });
        (rank, route.len() as u32)
    }
}
