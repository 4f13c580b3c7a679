//! Finds entries in the tables of a dynamic set, and the partitions that their patterns make.

use std::{
    array,
    sync::{Arc, OnceLock},
};

use itertools::{Itertools, iproduct};

use crate::{
    puzzle::{Direction, Shape, Symmetry},
    tables::{
        additive::{
            Entry, MapZones, Pattern, Placement, PlacementDelta, Table,
            downhill::{self, DownhillWalk},
            order,
            zones::{Zones, ZonesByMap},
        },
        geometry::{MAX_CELLS, cells},
    },
};

/// The most tiles of a pattern, and the most patterns of a partition.
pub const MAX_TILES: usize = 6;
pub const PATTERNS: usize = 4;
/// The most tables of a set.
pub const MAX_TABLES: usize = 128;
/// The most partitions for a home. All connected patterns of six make 2,182 on 5x5.
const MAX_PARTITIONS: usize = 4096;
const SYMMETRIES: usize = 8;
/// These and [`MAX_CELLS`] are powers of two, so that an index needs no check.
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

/// Where a pattern's tiles are, as its table sees them. It is a [`Placement`] with more in the bits that its rank leaves
/// free: the table, an [edge](DynamicIndex::edge) while one of its tiles is about to move, and the symmetry.
#[derive(Clone, Copy, Default)]
pub struct TaggedPlacement(Placement);

impl TaggedPlacement {
    const TABLE: u32 = ORDERS.ilog2();
    const EDGE: u32 = Self::SYMMETRY - EDGES.ilog2();
    const SYMMETRY: u32 = Placement::MAP - SYMMETRIES.ilog2();

    /// What [`EntryFinder::moved`] takes.
    #[inline(always)]
    pub fn before(self, edge: u8) -> Self {
        Self(Placement(self.0.0 | u64::from(edge) << Self::EDGE))
    }

    /// See [`Placement::settle`].
    #[inline(always)]
    pub fn settle(&mut self, entry: Entry<'_>) -> bool {
        self.0.settle(entry)
    }
}

/// A tile's move into the blank, as a table sees it.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct SeenMove {
    /// What the move adds to a placement. That also clears the bits in which the placement held the edge.
    step: PlacementDelta,
    /// The cells that come before the tile in reading order, before the move and after it. Neither has the cell that it leaves.
    before: [u32; 2],
    from: u8,
}

/// A look-up that has taken its first step.
#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    pub zones: &'a MapZones,
    /// The rank and the table.
    row: u32,
    blank: u8,
}

impl Lookup<'_> {
    pub const NONE: Self = Self { zones: &MapZones::NONE, row: 0, blank: 0 };
}

/// Looks entries up. It holds direct pointers to all that they need, and is worth making for a hundred look-ups or more.
pub struct EntryFinder<'a> {
    moves: &'a [[SeenMove; EDGES]; SYMMETRIES],
    shifts: &'a [[i16; PLACES * PLACES]; ORDERS],
    zones: ZonesByMap<'a>,
    stride: usize,
    entries: [&'a [u8]; MAX_TABLES],
}

impl<'a> EntryFinder<'a> {
    /// The first step of a look-up. Until [`TaggedPlacement::settle`], the new placement takes the move to lead away from home.
    #[inline(always)]
    pub fn moved(&self, TaggedPlacement(before): TaggedPlacement) -> (TaggedPlacement, Lookup<'a>) {
        let seen = &self.moves.as_flattened()[(before.rank() >> TaggedPlacement::EDGE) as usize];
        let [from, to] = seen.before.map(|cells| (before.map() & cells).count_ones() as usize);
        let shift = self.shifts[before.rank() as usize % ORDERS][(PLACES * from + to) % PLACES.pow(2)];
        let after = before.moved(seen.step, shift.into());
        (TaggedPlacement(after), Lookup { zones: self.zones.of(after.map()), row: after.rank(), blank: seen.from })
    }

    /// The second step.
    #[inline(always)]
    pub fn entry(&self, Lookup { zones, row, blank }: Lookup<'_>) -> Entry<'a> {
        let index = row as usize % ORDERS * self.stride + zones.block(usize::from(blank) % MAX_CELLS);
        Entry {
            byte: &self.entries[(row >> TaggedPlacement::TABLE) as usize % MAX_TABLES][index / 8],
            bit: index as u8 % 8,
        }
    }
}

/// Finds entries in the tables of a set, whose patterns are all of one size.
pub struct DynamicIndex {
    shape: Shape,
    zones: Arc<Zones>,
    stride: usize,
    /// By symmetry: the table's cell for each real one.
    images: [[u8; MAX_CELLS]; SYMMETRIES],
    /// By symmetry and [edge](Self::edge).
    moves: Box<[[SeenMove; EDGES]; SYMMETRIES]>,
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

    /// Takes any one of the set's patterns, whose size [suits](Self::suits) its shape.
    pub fn new(pattern: &Pattern) -> Self {
        let shape = pattern.space.shape;
        let tiles = pattern.len();
        let mut images = [[0; MAX_CELLS]; SYMMETRIES];
        for (images, symmetry) in images.iter_mut().zip(Symmetry::all(shape).collect_vec().into_iter().cycle()) {
            (0..shape.cells()).for_each(|cell| images[cell] = symmetry.cell(cell) as u8);
        }
        let mut moves = Box::new([[SeenMove::default(); EDGES]; SYMMETRIES]);
        for (blank, (symmetry, images)) in iproduct!(0..shape.cells(), images.iter().enumerate()) {
            for (direction, next) in shape.neighbours(blank) {
                let (from, to) = (images[next], images[blank]);
                let edge = Self::edge(blank, direction);
                let PlacementDelta(step) = PlacementDelta::new(from.into(), to.into());
                let step = PlacementDelta(step - (u64::from(edge) << TaggedPlacement::EDGE));
                let before = [from, to].map(|cell| ((1 << cell) - 1) & !(1 << from));
                moves[symmetry][usize::from(edge)] = SeenMove { step, before, from };
            }
        }
        let mut shifts = vec![[0; PLACES * PLACES]; ORDERS];
        for (rank, from, to) in iproduct!(0..pattern.orders(), 0..tiles, 0..tiles) {
            shifts[rank][PLACES * from + to] = order::shift(&order::unrank(rank as u32, tiles), from, to) as i16;
        }
        let zones = pattern.zones.clone();
        let partitions = (0..shape.cells()).map(|_| OnceLock::new()).collect();
        let shifts = shifts.try_into().expect("it has a row for each order");
        Self { shape, zones, stride: pattern.stride, images, moves, shifts, partitions }
    }

    /// The partitions for a home of the blank, in any cell. There may be none.
    pub fn partitions(&self, tables: &[Table], home: usize) -> &Partitions {
        self.partitions[home].get_or_init(|| {
            let image =
                |((table, Table { pattern, .. }), (symmetry, images)): ((u8, &Table), (u8, &[u8; MAX_CELLS]))| {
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

    /// Looks up a position that has no parent, given the home of what lies in each cell. Returns the placement of each
    /// pattern, and its distance.
    pub fn look_up(
        &self,
        tables: &[Table],
        patterns: &[Image],
        tiles: &[u8],
        blank: usize,
    ) -> (Vec<TaggedPlacement>, Vec<u8>) {
        let seen = self.images.map(|images| {
            let mut seen = [0; MAX_CELLS];
            tiles.iter().zip(images).for_each(|(&tile, cell)| seen[usize::from(cell)] = images[usize::from(tile)]);
            (seen, images[blank])
        });
        let begin = |image: &Image| {
            let (seen, blank) = &seen[usize::from(image.symmetry)];
            DownhillWalk::new(&tables[usize::from(image.table)], &seen[..tiles.len()], usize::from(*blank))
        };
        let mut walks = patterns.iter().map(begin).collect_vec();
        downhill::advance_together(&mut walks);
        let result = |(image, (placement, route)): (&Image, (Placement, Vec<usize>))| {
            let tag = u64::from(image.table) << TaggedPlacement::TABLE
                | u64::from(image.symmetry) << TaggedPlacement::SYMMETRY;
            (TaggedPlacement(Placement(placement.0 | tag)), route.len() as u8)
        };
        patterns.iter().zip(walks.into_iter().map(DownhillWalk::finish)).map(result).unzip()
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
        let mut covers = Vec::new();
        let mut open = vec![(tiles, Vec::new())];
        while let Some((left, chosen)) = open.pop().filter(|_| covers.len() < MAX_PARTITIONS) {
            let fitting = by_first.get(&left.trailing_zeros()).into_iter().flatten().rev();
            let fitting = fitting.filter(|(_, image)| image.tiles & !left == 0);
            open.extend(fitting.map(|&(number, image)| (left ^ image.tiles, [&chosen[..], &[number]].concat())));
            covers.extend((left == 0).then_some(chosen));
        }
        let used: Vec<usize> = covers.iter().flatten().copied().sorted_unstable().dedup().collect();
        let renumbered = |number: Option<&usize>| number.map_or(used.len(), |old| used.partition_point(|n| n < old));
        let all = covers.iter().map(|cover| array::from_fn(|slot| renumbered(cover.get(slot)) as u16)).collect();
        let patterns = used.iter().map(|&number| images[number]).collect_vec();
        let mut with_tile = vec![vec![]; MAX_CELLS];
        for (number, image) in (0..).zip(&patterns) {
            cells(image.tiles).for_each(|tile| with_tile[tile].push(number));
        }
        Self { patterns, all, with_tile }
    }
}
