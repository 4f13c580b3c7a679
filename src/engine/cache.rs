//! The transposition cache: the bounds known for positions, shared by all requests.
//!
//! A store writes a *path*: a position and those along its solution, which share one list of
//! moves. Paths are evicted whole, oldest first, by walking them again, so the eviction queue
//! holds no second copy of the keys. An entry belongs to the path whose moves it points to.
//!
//! The map's guards never leave this file, so none is held across an `await`.

use std::{collections::VecDeque, sync::Arc};

use dashmap::{DashMap, Entry};

use super::bounds::{Bounds, KnownSolution, Replayed};
use crate::{
    platform::Mutex,
    puzzle::{Direction, Metric, Moves, Position},
};

/// Enough shards that the growth of one stalls a writer for microseconds only.
const SHARDS: usize = 256;
/// The most tiles in the keys of one path, which keeps huge boards' paths short.
const PATH_TILES: usize = 1 << 17;
/// The most positions in the path of an unproven solution. They spare a player's next few hints
/// the first pass, but each still needs a search.
const UNPROVEN_PATH: usize = 8;
/// What an entry costs with its control byte, in a hash table that has just doubled and so is 7/16 full.
const ENTRY_BYTES: usize = (size_of::<(Key, Stored)>() + 1) * 16 / 7;
/// What a heap allocation costs beyond its contents.
const ALLOCATION_BYTES: usize = 32;
/// A key of up to so many cells fits in 128 bits.
const MAX_PACKED_CELLS: usize = 25;
const BITS_PER_CELL: u32 = 5;

/// A whole position and a metric. A hash alone could give one board another's proof.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Key {
    metric: Metric,
    width: u8,
    home: u16,
    tiles: Tiles,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Tiles {
    /// Each cell's tile, under a leading 1.
    Packed([u64; 2]),
    Listed(Box<[u16]>),
    /// The group of each cell with that of the tile in it, so that boards which differ within groups are one.
    Grouped(Box<[[u16; 2]]>),
}

impl Key {
    pub fn new(position: &Position, metric: Metric) -> Self {
        let tiles = if let Some(groups) = position.groups() {
            let pair = |(cell, &home): (usize, &u16)| {
                [
                    groups.of(cell) as u16,
                    if cell == position.blank() { u16::MAX } else { groups.of(home.into()) as u16 },
                ]
            };
            Tiles::Grouped(position.tiles().iter().enumerate().map(pair).collect())
        } else if position.tiles().len() <= MAX_PACKED_CELLS {
            let packed = position.tiles().iter().fold(1, |packed, &tile| packed << BITS_PER_CELL | u128::from(tile));
            Tiles::Packed([packed as u64, (packed >> 64) as u64])
        } else {
            Tiles::Listed(position.tiles().into())
        };
        Self { metric, width: position.shape().width() as u8, home: position.space().home as u16, tiles }
    }

    fn bytes(&self) -> usize {
        match &self.tiles {
            Tiles::Packed(_) => ENTRY_BYTES,
            Tiles::Listed(tiles) => ENTRY_BYTES + size_of_val(&**tiles) + ALLOCATION_BYTES,
            Tiles::Grouped(pairs) => ENTRY_BYTES + size_of_val(&**pairs) + ALLOCATION_BYTES,
        }
    }
}

struct Stored {
    bounds: Bounds,
    /// The id of the path whose bytes include this entry.
    owner: u64,
}

struct StoredPath {
    id: u64,
    root: Position,
    metric: Metric,
    moves: Arc<Moves>,
    /// The entries after the root's.
    steps: usize,
    bytes: usize,
}

#[derive(Default)]
struct EvictionQueue {
    paths: VecDeque<StoredPath>,
    bytes: usize,
    next_id: u64,
}

pub struct Cache {
    entries: DashMap<Key, Stored>,
    queue: Mutex<EvictionQueue>,
    budget: usize,
}

impl Cache {
    /// A cache of up to `budget` bytes. With 0 it holds nothing.
    pub fn new(budget: usize) -> Self {
        Self { entries: DashMap::with_shard_amount(SHARDS), queue: Mutex::default(), budget }
    }

    #[cfg(any(test, feature = "service"))]
    pub fn bytes(&self) -> usize {
        self.queue.lock().bytes
    }

    pub fn get(&self, key: &Key) -> Option<Bounds> {
        self.entries.get(key).map(|stored| stored.bounds.clone())
    }

    /// What the entries of a position's neighbours say about it. Probing deeper costs more than
    /// searching does.
    pub fn around(&self, position: &Position, metric: Metric) -> Bounds {
        let mut bounds = Bounds::default();
        let mut next = position.clone();
        for (direction, _) in position.shape().neighbours(position.blank()) {
            next.slide(direction);
            if let Some(Bounds { lower, best }) = self.get(&Key::new(&next, metric)) {
                let through =
                    |solution: KnownSolution| KnownSolution::new(solution.trimmed().all.preceded_by(direction), metric);
                bounds.merge(Bounds { lower: lower.saturating_sub(1), best: best.map(through) });
            }
            next.slide(direction.opposite());
        }
        bounds
    }

    /// Records a position's bounds, and what follows from them along its solution.
    pub fn store(&self, position: &Position, metric: Metric, replayed: &Replayed) {
        self.insert(position, metric, replayed.bounds());
    }

    pub fn store_bound(&self, position: &Position, metric: Metric, lower: u32) {
        self.insert(position, metric, &Bounds { lower, best: None });
    }

    fn insert(&self, position: &Position, metric: Metric, bounds: &Bounds) {
        let key = Key::new(position, metric);
        if self.budget == 0 || self.get(&key).is_some_and(|mut known| !known.merge(bounds.clone())) {
            return;
        }
        let solution = bounds.best.clone().map(KnownSolution::trimmed);
        let moves = solution.as_ref().map(|solution| solution.all.clone()).unwrap_or_default();
        let longest = if bounds.is_proven() { usize::MAX } else { UNPROVEN_PATH };
        let steps = moves.len().saturating_sub(1).min(longest).min(PATH_TILES / position.tiles().len());
        // The queue may have just doubled. The root and the moves take up to two allocations each.
        let fixed =
            2 * size_of::<StoredPath>() + size_of_val(position.tiles()) + moves.heap_bytes() + 4 * ALLOCATION_BYTES;
        // The root's groups are counted as two more keys, which is never too little.
        let bytes = fixed + (steps + 1 + 2 * usize::from(position.groups().is_some())) * key.bytes();
        if bytes > self.budget {
            return;
        }
        let id = {
            let mut queue = self.queue.lock();
            queue.next_id += 1;
            queue.next_id
        };

        let mut here = position.clone();
        let mut bounds = Bounds { lower: bounds.lower, best: solution };
        self.put(key, &bounds, id);
        for (index, direction) in moves.iter().enumerate().take(steps) {
            // A multi-tile move lowers the bound as soon as it is begun, and the length once it is over.
            let counts = |other: Option<Direction>| u32::from(metric == Metric::SingleTile || other != Some(direction));
            bounds.lower = bounds.lower.saturating_sub(counts(index.checked_sub(1).and_then(|last| moves.get(last))));
            if let Some(solution) = &mut bounds.best {
                solution.skip += 1;
                solution.length -= counts(moves.get(index + 1));
            }
            here.slide(direction);
            self.put(Key::new(&here, metric), &bounds, id);
        }
        self.enqueue(StoredPath { id, root: position.clone(), metric, moves, steps, bytes });
    }

    fn put(&self, key: Key, bounds: &Bounds, owner: u64) {
        match self.entries.entry(key) {
            Entry::Vacant(vacant) => drop(vacant.insert(Stored { bounds: bounds.clone(), owner })),
            Entry::Occupied(mut occupied) => {
                let stored = occupied.get_mut();
                stored.bounds.raise(bounds.lower);
                // On a tie the newer path takes over, so that all of it lasts equally long.
                if bounds.upper().unwrap_or(u32::MAX) <= stored.bounds.upper().unwrap_or(u32::MAX) {
                    stored.bounds.best = bounds.best.clone();
                    stored.owner = owner;
                }
            }
        }
    }

    /// Enters a path in the queue, and evicts until the budget holds.
    fn enqueue(&self, path: StoredPath) {
        let mut queue = self.queue.lock();
        queue.bytes += path.bytes;
        queue.paths.push_back(path);
        let mut evicted = Vec::new();
        while queue.bytes > self.budget
            && let Some(oldest) = queue.paths.pop_front()
        {
            queue.bytes -= oldest.bytes;
            evicted.push(oldest);
        }
        drop(queue);
        for StoredPath { id, root: mut here, metric, moves, steps, .. } in evicted {
            let remove =
                |here: &Position| self.entries.remove_if(&Key::new(here, metric), |_, stored| stored.owner == id);
            remove(&here);
            for direction in moves.iter().take(steps) {
                here.slide(direction);
                remove(&here);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Direction::*, *};
    use crate::puzzle::{Board, Layout, Shape, oracle};

    #[test]
    fn the_middle_of_a_multi_tile_move_is_not_taken_for_optimal() {
        let metric = Metric::MultiTile;
        let cache = Cache::new(1 << 20);
        let goal = Layout::BlankLast.board(Shape::of(3, 3));
        let board = Board::new(None, &[1, 3, 5, 4, 8, 2, 7, 0, 6]).unwrap();
        let distances = oracle::distances(&goal, metric);
        // An optimal solution that begins with a slide of two tiles, found by walking downhill.
        let mut moves = Moves::from_iter([Up, Up]);
        let mut here = board.after([Up, Up]).unwrap();
        while here != goal {
            let mut slides = Direction::ALL.into_iter().flat_map(|way| [vec![way], vec![way; 2]]);
            let nearer =
                |slide: &Vec<_>| here.after(slide.clone()).is_some_and(|next| distances[&next] < distances[&here]);
            let slide = slides.find(nearer).unwrap();
            here = here.after(slide.clone()).unwrap();
            moves.extend(slide);
        }
        let (position, symmetry) = Position::canonical(&board, &goal);
        cache.insert(
            &position,
            metric,
            &Bounds { lower: 7, best: Some(KnownSolution::new(symmetry.inward(&moves), metric)) },
        );

        for played in 0..moves.len() {
            let here = board.after(moves.iter().take(played)).unwrap();
            let position = Position::canonical(&here, &goal).0;
            let Bounds { lower, best } = cache.get(&Key::new(&position, metric)).unwrap();
            let solution = best.unwrap();
            assert!(oracle::solves(&position, solution.moves()) && lower <= distances[&here]);
            assert_eq!(solution.length, metric.length(&solution.moves().collect()));
            assert!(played != 1 || (lower, solution.length) == (6, 7));
        }
    }

    #[test]
    fn the_oldest_entries_make_room() {
        let metric = Metric::SingleTile;
        let cache = Cache::new(100_000);
        let positions: Vec<_> = (0..2000).map(|seed| oracle::random_position(Shape::of(6, 6), 0, seed)).collect();
        for position in &positions {
            cache.store_bound(position, metric, position.manhattan());
            assert!(
                cache.entries.len() * Key::new(position, metric).bytes() <= cache.bytes() && cache.bytes() <= 100_000
            );
        }
        let known = |position| cache.get(&Key::new(position, metric)).is_some();
        assert!(!known(&positions[0]) && positions[1900..].iter().all(known));
    }
}
