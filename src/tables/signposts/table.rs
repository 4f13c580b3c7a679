//! One pattern's signposts, and where a position's entry lies in them.

use crate::{
    platform::{Lazy, memory::Pages},
    puzzle::{Direction, Shape},
    tables::{
        additive::{Pattern, walk::Walk},
        geometry::cells,
        sequence::Sequence,
    },
};

/// The bytes of an entry, little-endian.
pub const ENTRY_BYTES: usize = 5;

/// The moves that have a bit of an entry: the bit, and the blank's cell before and after. Each row
/// of the board starts at a multiple of four bits, so that its posts lie within two bytes.
pub fn stored_moves(shape: Shape) -> Vec<(u8, usize, usize)> {
    let mut moves = Vec::new();
    let mut bit = 0_u8;
    for cell in 0..shape.cells() {
        bit = bit.next_multiple_of(if cell % shape.width() == 0 { 4 } else { 1 });
        for (_, next) in shape.neighbours(cell).filter(|&(way, _)| way != Direction::Left) {
            moves.push((bit, cell, next));
            bit += 1;
        }
    }
    moves
}

/// The four bits of an entry that speak for one cell of the blank.
#[derive(Clone, Copy)]
pub struct Post {
    /// Where the two bytes of the cell's row lie in an entry, and where the four bits lie in those.
    pub row: u8,
    pub shift: u8,
    cell: u8,
    /// For each of the four, the cell that the blank moves to.
    ends: [u8; 4],
}

impl Post {
    /// The post of each cell.
    fn all(shape: Shape) -> Vec<Self> {
        let moves = stored_moves(shape);
        let bits_of = |cell: usize| {
            let own = moves.iter().filter(move |&&(_, from, to)| from == cell || (to, from + 1) == (cell, cell));
            own.map(move |&(bit, from, to)| (bit, (from + to - cell) as u8))
        };
        let first_bit = |cell| bits_of(cell).map(|(bit, _)| bit).min().expect("every cell has a move");
        let post = |cell: usize| {
            let first = first_bit(cell);
            let row = first_bit(cell - cell % shape.width()) / 8;
            let mut post = Self { row, shift: first - 8 * row, cell: cell as u8, ends: [cell as u8; _] };
            bits_of(cell).for_each(|(bit, end)| post.ends[usize::from(bit - first)] = end);
            post
        };
        (0..shape.cells()).map(post).collect()
    }

    /// Which of the four bits judges the blank's move to a cell, and whether the move leads away
    /// from home if it is set or if it is clear.
    pub fn sign(self, to: usize) -> (u8, bool) {
        let bit = self.ends.iter().position(|&end| usize::from(end) == to).expect("the cell is a neighbour");
        (bit as u8, to + 1 != usize::from(self.cell))
    }
}

/// The posts of a row, given a table's entries and where the row lies in them.
#[inline(always)]
pub fn row(entries: &[u8], at: u32) -> u16 {
    let at = at as usize;
    u16::from_le_bytes(entries[at..at + 2].try_into().expect("it has two"))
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
static RANKS: Lazy<[u16; 1 << 15]> = Lazy::new(|| {
    let mut ranks = Box::new([0; _]);
    let mut counts = [0; 16];
    for places in 0..1_u32 << 15 {
        let count = &mut counts[places.count_ones() as usize];
        ranks[key(marking(places))] = std::mem::replace(count, *count + 1);
    }
    ranks
});

/// Numbers the sets of places that a pattern's tiles can have.
#[derive(Clone, Copy)]
pub struct Occupancies {
    ranks: &'static [u16; 1 << 15],
    count: u32,
}

impl Occupancies {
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

/// The size of a pattern's signposts, padded so that the last row can be read as two bytes.
pub fn bytes(pattern: &Pattern) -> usize {
    (pattern.orders() * Occupancies::new(pattern).count as usize * ENTRY_BYTES + 1).next_multiple_of(8)
}

/// The places of a map's tiles in the sequence, with the blank in a cell.
fn places(map: u32, blank: usize) -> u32 {
    (map % (1 << blank)) | (map >> (blank + 1) << blank)
}

pub struct Table {
    pub pattern: Pattern,
    pub occupancy: Occupancies,
    pub posts: Vec<Post>,
    pub entries: Pages,
}

impl Table {
    pub fn new(pattern: Pattern, entries: Pages) -> Self {
        Self { occupancy: Occupancies::new(&pattern), posts: Post::all(pattern.space.shape), pattern, entries }
    }

    /// The rank of the pattern's order in a position, and its distance, given the tile in each cell.
    pub fn walk_home(&self, tiles: &[u8], blank: usize) -> (u32, u32) {
        let walk = Walk::new(&self.pattern, &self.entries, tiles, blank);
        let rank = walk.rank;
        let entries = self.entries.bytes();
        let route = walk.finish(|tried| {
            let [entry, _] = self.occupancy.entries(marking(places(tried.map, tried.to)), tried.rank);
            let post = self.posts[tried.to];
            let (bit, away) = post.sign(tried.from);
            (row(entries, entry + u32::from(post.row)) >> (post.shift + bit) & 1 == 1) != away
        });
        (rank, route.len() as u32)
    }
}
