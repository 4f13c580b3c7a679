//! Tables for dynamic partitioning (Felner, Korf and Hanan 2004), in which a search chooses its
//! partitions as it goes.
//!
//! A table serves each turned or mirrored copy of its pattern, for any home of the blank in the zone
//! that it was built for. So a few dozen tables of one size give hundreds of patterns, and those fit
//! together into hundreds of partitions, for every home.

use std::{
    array,
    sync::{Arc, OnceLock},
};

use itertools::{Itertools, iproduct};

use super::{Entry, MapZones, Table, Zones, order, zones::ZonesByMap};
use crate::{
    puzzle::{Direction, Shape, Symmetry},
    tables::geometry::cells,
};

/// The most tiles of a pattern, and the most patterns of a partition.
pub const MAX_TILES: usize = 6;
pub const PATTERNS: usize = 4;
/// The most tables of a set.
pub const MAX_TABLES: usize = 128;
/// The most partitions for a home. All connected patterns of six make 2,182 on 5x5.
const MAX_PARTITIONS: usize = 4096;
const SYMMETRIES: usize = 8;
/// Powers of two, so that an index needs no check.
const CELLS: usize = 32;
const PLACES: usize = 8;
const ORDERS: usize = 1024;
const EDGES: usize = 256;

/// A copy of a table's pattern.
#[derive(Clone, Copy)]
pub struct Image {
    /// The tiles, as the set of their real homes.
    pub tiles: u32,
    /// The pairs of them that are adjacent.
    pub neighbours: u8,
    table: u8,
    symmetry: u8,
}

/// The ways to divide the tiles, for one home of the blank.
#[derive(Default)]
pub struct Partitions {
    pub patterns: Vec<Image>,
    /// Each by the numbers of its patterns. A partition into fewer is padded with the number after the last.
    pub all: Vec<[u16; PATTERNS]>,
    /// By tile: the numbers of the patterns that have it.
    pub with_tile: Vec<Vec<u16>>,
}

/// Where a pattern's tiles are, as its table sees them, and enough of their distance to decode a neighbour's entry.
#[derive(Clone, Copy, Default)]
#[repr(C, align(8))]
pub struct Placed {
    /// The map, with the symmetry in the top bits.
    map: u32,
    /// From the low end: the order's rank, the table, and in the top two bits the distance modulo 4.
    row: u32,
}

impl Placed {
    const SYMMETRY: u32 = u32::BITS - SYMMETRIES.ilog2();
    const TABLE: u32 = 16;
    const DISTANCE: u32 = u32::BITS - 2;

    /// See [`Placement::settle`](super::Placement::settle).
    #[inline(always)]
    pub fn settle(&mut self, entry: Entry<'_>) -> bool {
        let is_nearer = (u32::from(*entry.byte) >> entry.bit ^ self.row >> 31) & 1;
        self.row ^= is_nearer << 31;
        is_nearer == 1
    }
}

/// A tile's move into the blank, as a table sees it.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
struct SeenMove {
    /// The cell that it leaves and the one that it enters.
    cells: u32,
    /// The cells before the one that it leaves, and those before the one that it enters but for that.
    before: [u32; 2],
    /// The bits of a rank that its shift depends on. A move that can pass no tile has none, and so reads no new cache line.
    ranks: u16,
    from: u8,
}

/// A look-up that has taken its first step.
#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    pub zones: &'a MapZones,
    row: u32,
    blank: u8,
}

impl Lookup<'_> {
    pub const NONE: Self = Self { zones: &MapZones::NONE, row: 0, blank: 0 };
}

/// Looks entries up. It holds all that they need at one remove, and is worth making for a hundred or more.
pub struct EntryFinder<'a> {
    moves: &'a [[SeenMove; SYMMETRIES]; EDGES],
    shifts: &'a [[i16; PLACES * PLACES]; ORDERS],
    zones: ZonesByMap<'a>,
    stride: usize,
    entries: [&'a [u8]; MAX_TABLES],
}

impl<'a> EntryFinder<'a> {
    /// The first step of a look-up, when one of a pattern's tiles has moved along an [edge](DynamicIndex::edge).
    /// Until [`Placed::settle`], the new placement takes the move to lead away from home.
    #[inline(always)]
    pub fn moved(&self, Placed { map, row }: Placed, edge: u8) -> (Placed, Lookup<'a>) {
        let seen = &self.moves[usize::from(edge)][(map >> Placed::SYMMETRY) as usize];
        let [from, to] = seen.before.map(|before| (map & before).count_ones() as usize);
        let shifts = &self.shifts[usize::from(row as u16 & seen.ranks) % ORDERS];
        let shift = i32::from(shifts[(PLACES * from + to) % shifts.len()]) + (1 << Placed::DISTANCE);
        let (map, row) = (map ^ seen.cells, row.wrapping_add_signed(shift));
        (Placed { map, row }, Lookup { zones: self.zones.of(map), row, blank: seen.from })
    }

    /// The second step.
    #[inline(always)]
    pub fn entry(&self, Lookup { zones, row, blank }: Lookup<'_>) -> Entry<'a> {
        let index = usize::from(row as u16) * self.stride + zones.block(usize::from(blank) % CELLS);
        Entry { byte: &self.entries[(row >> Placed::TABLE) as usize % MAX_TABLES][index / 8], bit: index as u8 % 8 }
    }
}

/// Finds entries in the tables of a set, whose patterns are all of one size.
pub struct DynamicIndex {
    shape: Shape,
    zones: Arc<Zones>,
    stride: usize,
    /// By symmetry: the table's cell for each real one.
    images: [[u8; CELLS]; SYMMETRIES],
    /// By [edge](Self::edge) and symmetry.
    moves: Box<[[SeenMove; SYMMETRIES]; EDGES]>,
    /// By a rank, and the places that a tile moves from and to: the change in rank.
    shifts: Box<[[i16; PLACES * PLACES]; ORDERS]>,
    /// By home. Each takes about a millisecond to work out.
    partitions: Vec<OnceLock<Partitions>>,
}

impl DynamicIndex {
    /// Whether patterns of so many tiles can make partitions of a shape.
    pub fn suits(shape: Shape, tiles: usize) -> bool {
        let all = shape.cells() - 1;
        (1..=MAX_TILES).contains(&tiles) && all.is_multiple_of(tiles) && all / tiles <= PATTERNS
    }

    /// `None` unless the tables are of one size, which suits their shape.
    pub fn new(tables: &[Table]) -> Option<Self> {
        let pattern = &tables.first()?.pattern;
        let (shape, tiles) = (pattern.space.shape, pattern.len());
        let is_even = tables.iter().all(|table| table.pattern.len() == tiles);
        if !is_even || !Self::suits(shape, tiles) || tables.len() > MAX_TABLES {
            return None;
        }
        let mut images = [[0; CELLS]; SYMMETRIES];
        for (images, symmetry) in images.iter_mut().zip(Symmetry::all(shape).collect_vec().into_iter().cycle()) {
            (0..shape.cells()).for_each(|cell| images[cell] = symmetry.cell(cell) as u8);
        }
        let mut moves = Box::new([[SeenMove::default(); SYMMETRIES]; EDGES]);
        for (blank, (symmetry, images)) in iproduct!(0..shape.cells(), images.iter().enumerate()) {
            for (direction, next) in shape.neighbours(blank) {
                let (from, to) = (images[next], images[blank]);
                moves[usize::from(Self::edge(blank, direction))][symmetry] = SeenMove {
                    cells: 1 << from | 1 << to,
                    before: [from, to].map(|cell| ((1 << cell) - 1) & !(1 << from)),
                    ranks: if from.abs_diff(to) == 1 { 0 } else { u16::MAX },
                    from,
                };
            }
        }
        let mut shifts = vec![[0; PLACES * PLACES]; ORDERS];
        for (rank, from, to) in iproduct!(0..pattern.orders(), 0..tiles, 0..tiles) {
            shifts[rank][PLACES * from + to] = order::shift(&order::unrank(rank as u32, tiles), from, to) as i16;
        }
        let (zones, partitions) = (pattern.zones.clone(), (0..shape.cells()).map(|_| OnceLock::new()).collect());
        Some(Self { shape, zones, stride: pattern.stride, images, moves, shifts: shifts.try_into().ok()?, partitions })
    }

    /// The partitions for a home of the blank, in any cell. There may be none.
    pub fn partitions(&self, tables: &[Table], home: usize) -> &Partitions {
        self.partitions[home].get_or_init(|| {
            let image = |((table, Table { pattern, .. }), (symmetry, images)): ((u8, &Table), (u8, &[u8; CELLS]))| {
                let zone = self.zones.geometry.block(pattern.tiles, pattern.space.home).zone;
                let tiles = (0..self.shape.cells()).map(|cell| (pattern.tiles >> images[cell] & 1) << cell).sum();
                let beside = cells(tiles).flat_map(|cell| self.shape.neighbours(cell));
                let neighbours = beside.filter(|&(_, cell)| tiles >> cell & 1 == 1).count() as u8 / 2;
                (zone >> images[home] & 1 == 1).then_some(Image { tiles, neighbours, table, symmetry })
            };
            let images = iproduct!((0..).zip(tables), (0..).zip(&self.images)).filter_map(image);
            let images = images.unique_by(|image| image.tiles).collect_vec();
            Partitions::of(&images, self.zones.geometry.all ^ 1 << home)
        })
    }

    /// Looks up a position that has no parent, given the home of what lies in each cell. Returns its distance too.
    pub fn descend(&self, tables: &[Table], image: Image, tiles: &[u8], blank: usize) -> (Placed, u8) {
        let (images, mut seen) = (&self.images[usize::from(image.symmetry)], [0; CELLS]);
        tiles.iter().zip(images).for_each(|(&tile, &cell)| seen[usize::from(cell)] = images[usize::from(tile)]);
        let (placement, route) = tables[usize::from(image.table)].descend(&seen[..tiles.len()], images[blank].into());
        let (table, symmetry, distance) = (u32::from(image.table), u32::from(image.symmetry), route.len() as u32);
        let row = placement.rank() | table << Placed::TABLE | distance << Placed::DISTANCE;
        (Placed { map: placement.map() | symmetry << Placed::SYMMETRY, row }, distance as u8)
    }

    /// The number of a move of the blank from a real cell.
    #[inline(always)]
    pub fn edge(blank: usize, direction: Direction) -> u8 {
        4 * blank as u8 + direction as u8
    }

    pub fn finder<'a>(&'a self, tables: &'a [Table]) -> EntryFinder<'a> {
        let entries = array::from_fn(|table| tables.get(table).map_or(&[][..], |table| table.entries.bytes()));
        EntryFinder {
            moves: &self.moves,
            shifts: &self.shifts,
            zones: self.zones.by_map(),
            stride: self.stride,
            entries,
        }
    }
}

impl Partitions {
    /// The exact covers of some tiles, and the patterns that are in any.
    fn of(images: &[Image], tiles: u32) -> Self {
        let by_first = (0..).zip(images).into_group_map_by(|(_, image)| image.tiles.trailing_zeros());
        let (mut covers, mut open) = (Vec::new(), vec![(tiles, Vec::new())]);
        while let Some((left, chosen)) = open.pop().filter(|_| covers.len() < MAX_PARTITIONS) {
            let fitting = by_first.get(&left.trailing_zeros()).into_iter().flatten().rev();
            let fitting = fitting.filter(|(_, image)| image.tiles & !left == 0);
            open.extend(fitting.map(|&(number, image)| (left ^ image.tiles, [&chosen[..], &[number]].concat())));
            covers.extend((left == 0).then_some(chosen));
        }
        let used: Vec<usize> = covers.iter().flatten().copied().sorted_unstable().dedup().collect();
        let renumbered = |number: Option<&usize>| number.map_or(used.len(), |old| used.partition_point(|n| n < old));
        let all = covers.iter().map(|cover| array::from_fn(|slot| renumbered(cover.get(slot)) as u16)).collect();
        let (patterns, mut with_tile) = (used.iter().map(|&number| images[number]).collect_vec(), vec![vec![]; CELLS]);
        for (number, image) in (0..).zip(&patterns) {
            cells(image.tiles).for_each(|tile| with_tile[tile].push(number));
        }
        Self { patterns, all, with_tile }
    }
}
