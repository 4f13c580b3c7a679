//! Which tables serve which space.
//!
//! Each space has a ladder of *quick* recipes, from one that builds in milliseconds to one that
//! takes seconds, and perhaps a *full* one and a *large* one. Partitions were chosen by node
//! counts on seeded random boards.

use super::{
    additive::AdditiveRecipe, dynamic::DynamicRecipe, geometry::MAX_CELLS, grouped::GroupedRecipe,
    merged::MergedRecipe, partition::Partitioning, recipe::Recipe, sequence, signposts::SignpostRecipe,
    subject::Subject,
};
use crate::puzzle::{Metric, Problem, Shape, Space};

impl Recipe {
    /// Every recipe of a subject, weakest first.
    pub fn all(subject: &Subject) -> Vec<Self> {
        let larger = [Self::compact(subject), Self::full(subject), Self::large(subject)];
        Self::quick(subject).into_iter().chain(larger.into_iter().flatten()).collect()
    }

    /// The quick recipes of a subject, weakest first.
    pub fn quick(subject: &Subject) -> Vec<Self> {
        let partitionings = match subject.metric {
            _ if subject.space.shape.is_line() => vec![],
            _ if subject.groups.is_some() => {
                return GroupedRecipe::all(subject).into_iter().map(Self::Grouped).collect();
            }
            Metric::SingleTile => quick_patterns(subject.space),
            Metric::MultiTile => quick_classes(subject.space),
        };
        partitionings.into_iter().map(|partitioning| Self::usual(subject.metric, partitioning)).collect()
    }

    /// The full recipe of a subject, unless its quick tables are all that it needs or can have.
    pub fn full(subject: &Subject) -> Option<Self> {
        let space @ Space { shape, home } = subject.space;
        let cut = |sizes: &[usize]| Self::usual(subject.metric, Partitioning::cut(space, sizes));
        let drawn = |drawings: &[&str]| Self::usual(subject.metric, Partitioning::drawn(space, drawings));
        let tiled = |pictures: &[&str]| Self::usual(subject.metric, Partitioning::tiled(space, pictures));
        Some(match (subject.metric, shape.width(), shape.cells()) {
            _ if subject.groups.is_some() => return None,
            (_, 1, _) | (_, _, ..=12) => return None,
            (Metric::SingleTile, 4, 16) => {
                let halves: &[&str] = match home {
                    4 => &["AAAA .AAA BBBB BBBB", "A.AA AAAA BBBB BBBB"],
                    _ => &[".AAA AAAA BBBB BBBB"],
                };
                Self::Signposts(SignpostRecipe(Partitioning::drawn(space, halves)))
            }
            (Metric::SingleTile, _, ..=16) => cut(&[8, 7]),
            (Metric::SingleTile, 4, 20) => drawn(&[
                ".AAA AAAA BBCC BBCC BBCC",
                ".AAB AABB ACBB CCCB CCCB",
                ".ABB AABB ACCB ACCB ACCC",
                ".ABB AABB AABB ACCC CCCC",
                ".AAA AAAA BBBB CCBB CCCC",
                ".AAA AAAA BBBC BBBC CCCC",
            ]),
            (Metric::SingleTile, 4, 24) => drawn(&[
                ".ABB AABB AABB CCDD CCDD CCDD",
                ".AAA AABB CCBB CCBB CCDD DDDD",
                ".AAB AABB ABBB CCCD CCDD CDDD",
                ".AAA ABBB ABBB CCCD CCCD DDDD",
                ".AAA AABB BBBB CCDD CCDD CCDD",
            ]),
            (Metric::SingleTile, _, 25) => {
                Self::Dynamic(DynamicRecipe(Partitioning::of_patterns(space, &PATTERNS_OF_SIX)))
            }
            (Metric::SingleTile, _, ..=24) => cut(&[7, 7, 7, 3]),
            // From here a pattern of seven would take a gigabyte or more.
            (Metric::SingleTile, 4, 28) => drawn(&[
                ".EEE AABB AABB AABB CCDD CCDD CCDD",
                ".ABB AABB AABB EEEE CCDD CCDD CCDD",
                ".ABB AABB AABB CCDD CCDD CCDD EEEE",
                ".EEE AAAA AABB BBBB CCCC CCDD DDDD",
                ".ABB AABB AABB EEEE CCCC CCDD DDDD",
            ]),
            (Metric::SingleTile, 5, 30) => drawn(&[
                ".ABBB AABBB AACCC DDCCC DDEEE DDEEE",
                ".AABB AAABB CCCBB CCCDD EEEDD EEEDD",
                ".AABB AABBB AABCC DDDCC DDDCC EEEEE",
            ]),
            (Metric::SingleTile, 4, 32) => drawn(&[
                ".ABB AABB AABB CCDD CCDD CCDD EEFF EEFF",
                ".FFF EEEE AABB AABB AABB CCDD CCDD CCDD",
                ".AAA AABB BBBB CCCC CCDD DDDD EEEE EFFF",
            ]),
            (Metric::SingleTile, _, ..=MAX_CELLS) => {
                let cuts = [&[6; 6][..], &[3, 6, 6, 6, 6, 6]].map(|sizes| Partitioning::cut(space, sizes).partitions);
                Self::Additive(AdditiveRecipe(Partitioning { space, partitions: cuts.concat() }))
            }
            (Metric::MultiTile, 4, 16) => drawn(&[".AAA BBBB CCCC DEDE", QUARTERS]),
            (Metric::MultiTile, _, ..=sequence::MAX_CELLS) => Self::Merged(MergedRecipe(Partitioning::even(space, 5))),
            (Metric::MultiTile, _, ..=MAX_CELLS_FOR_THREE_CLASSES) => {
                tiled(&[&THREE_CLASSES, &TWO_CLASSES[..5]].concat())
            }
            (Metric::MultiTile, _, ..=MAX_CELLS_FOR_TWO_CLASSES) => tiled(&TWO_CLASSES),
            _ => return None,
        })
    }

    /// The full recipe that serves a problem.
    pub fn full_for(problem: &Problem) -> Option<Self> {
        Self::full(&Subject::of(&problem.position, problem.metric)?)
    }

    /// What users name `:compact`: a smaller and slower set in place of the full one, for the subjects that have one.
    pub fn compact(subject: &Subject) -> Option<Self> {
        let partitioning = match Self::full(subject)? {
            Self::Signposts(SignpostRecipe(halves)) => halves,
            Self::Dynamic(_) => Partitioning::drawn(subject.space, sixes(subject.space.home)),
            _ => return None,
        };
        Some(Self::Additive(AdditiveRecipe(partitioning)))
    }

    /// What users name `:large`. Only the multi-tile 15-puzzle gains enough from one.
    pub fn large(subject: &Subject) -> Option<Self> {
        let has_one =
            subject.space.shape == Shape::of(4, 4) && subject.metric == Metric::MultiTile && subject.groups.is_none();
        has_one
            .then(|| Self::Merged(MergedRecipe(Partitioning::drawn(subject.space, &[".AAA BBBB CDCD EFEF", QUARTERS]))))
    }

    /// The kind that a metric has unless another is chosen: additive tables, or merged ones.
    pub fn usual(metric: Metric, partitioning: Partitioning) -> Self {
        match metric {
            Metric::SingleTile => Self::Additive(AdditiveRecipe(partitioning)),
            Metric::MultiTile => Self::Merged(MergedRecipe(partitioning)),
        }
    }

    pub fn is_quick(&self) -> bool {
        matches!(self, Self::Grouped(_)) || Self::quick(&self.subject()).contains(self)
    }
}

fn quick_patterns(space: Space) -> Vec<Partitioning> {
    let Space { shape, home } = space;
    let cut = |sizes: &[usize]| Partitioning::cut(space, sizes);
    let drawn = |drawings: &[&str]| Partitioning::drawn(space, drawings);
    let up_to = |tiles| Partitioning::even(space, (shape.cells() - 1).div_ceil(tiles));
    match shape.cells() {
        ..=9 => vec![up_to(8)],
        10 => vec![up_to(5), up_to(9)],
        12 => vec![up_to(6), cut(&[8, 3])],
        16 if shape.width() == 4 => match home {
            0 => {
                vec![drawn(&[".AAA BBAA BBCC BCCC"]), drawn(&[".ABB AABB AABB ACCC"]), drawn(&[".AAA AAAA BBBC BBBB"])]
            }
            4 => {
                vec![up_to(5), drawn(&["CCAA .CAA BBAA BBBB"]), drawn(&["AAAA .AAA BBBC BBBB", "A.AA AAAA BBBC BBBB"])]
            }
            _ => vec![up_to(5), drawn(&["CCAA C.AA BBAA BBBB"]), drawn(&["AAAA A.AA BBBC BBBB"])],
        },
        14 => vec![up_to(5), up_to(7)],
        15 | 16 => vec![up_to(5), cut(&[7, 7, 1])],
        25 => vec![up_to(4), drawn(&sixes(home)[..1])],
        17..=MAX_CELLS => vec![up_to(4), up_to(6)],
        _ => vec![],
    }
}

fn quick_classes(space: Space) -> Vec<Partitioning> {
    let even = |classes| Partitioning::even(space, classes);
    let tiled = |pictures| Partitioning::tiled(space, &TWO_CLASSES[..pictures]);
    match space.shape.cells() {
        cells @ ..=9 => vec![even(cells - 1)],
        10..=12 => vec![even(3), even(6)],
        16 if space.shape.width() == 4 => {
            vec![even(3), even(4), Partitioning::drawn(space, &[".AAA BBBB CCCC DDDD", QUARTERS])]
        }
        13..=sequence::MAX_CELLS => vec![even(3), even(4)],
        17..=MAX_CELLS_FOR_THREE_CLASSES => vec![tiled(1), tiled(TWO_CLASSES.len())],
        21..=MAX_CELLS_FOR_TWO_CLASSES => vec![tiled(1), tiled(4)],
        _ => vec![],
    }
}

/// On 4x4, classes that are rows, with the transposed view's columns, beat these by far. But these know what both of
/// those miss, and so save two thirds of their nodes.
const QUARTERS: &str = ".ABB AABB CCDD CCDD";

/// The most cells at which a merged table takes a few hundred megabytes with three classes, and some twenty with two.
const MAX_CELLS_FOR_THREE_CLASSES: usize = 20;
const MAX_CELLS_FOR_TWO_CLASSES: usize = 25;

/// Pictures of classes, chosen on lightly mixed 5x5 boards. Alternate rows come
/// first, because they notice a tile that is one step from home.
const TWO_CLASSES: [&str; 8] =
    ["A B A B A", "A B B A A", "B A A A B", "B B A A A", "B A A B A", "AB AB BA BA", "A A A B B", "B A B A A"];
/// On uniform boards the tiles are far from home, and broad bands know far more than alternate rows do.
const THREE_CLASSES: [&str; 2] = ["A A B C C", "A B B C C"];

/// Partitions of 5x5 into four patterns of six, the best first. Patterns of seven take twenty times
/// the memory, which is better spent on a choice of partitions. The second is Korf and Felner's
/// (2002), and the first, third and fourth are from Clausecker's catalogue.
fn sixes(home: usize) -> &'static [&'static str] {
    match home {
        12 => &["AAABB AAABB DD.BB DDCCC DDCCC", "AAAAA BBADD BB.DD BBCDD CCCCC"],
        _ => &[
            ".AABB AABBB AABCC DDDCC DDDCC",
            ".ABBB AABBB AAACC DDDCC DDDCC",
            ".ABBB AABBB ACCDD ACCDD ACCDD",
            ".AABB AABBB AABCC CCCCD DDDDD",
            ".AAAA AABBB BBBCC CCCCD DDDDD",
            ".AABB AAABB CADBB CCDDD CCCDD",
            ".AABB AABBB ACCBD ACCDD CCDDD",
        ],
    }
}

/// The patterns of the dynamic 5x5 set, which make over a hundred partitions for each home. Of the 147
/// connected patterns of six that are in any partition, the one whose loss lowered the greatest sums of 1,200
/// random boards least was dropped, again and again. Three times as many save a fifth of the nodes, and no time.
const PATTERNS_OF_SIX: [&str; 32] = [
    "AAAA. AA--- ----- ----- -----",
    "AAA.- AAA-- ----- ----- -----",
    "AAAAA A.--- ----- ----- -----",
    "AAAA. A---- A---- ----- -----",
    "AA.-- AAA-- A---- ----- -----",
    "AAA.- -AA-- --A-- ----- -----",
    ".AAA- AA--- A---- ----- -----",
    "AA.-- AAA-- --A-- ----- -----",
    "AA.-- AAAA- ----- ----- -----",
    "AAA.- AA--- A---- ----- -----",
    "AAA.- -AA-- -A--- ----- -----",
    "AAAAA .A--- ----- ----- -----",
    ".AA-- AAA-- A---- ----- -----",
    "AAA.- A-A-- --A-- ----- -----",
    "AA.-- -AA-- -AA-- ----- -----",
    ".AA-- -AA-- -AA-- ----- -----",
    "AAAA. -AA-- ----- ----- -----",
    "AAA.- A-A-- A---- ----- -----",
    "AAAA. A-A-- ----- ----- -----",
    "AAA.- -AAA- ----- ----- -----",
    "AAAA. -A--- -A--- ----- -----",
    ".AAA- AAA-- ----- ----- -----",
    "AAA.- A-AA- ----- ----- -----",
    "A.AA- AAA-- ----- ----- -----",
    "A.--- AAA-- A-A-- ----- -----",
    ".---- -AAA- -AAA- ----- -----",
    "AA.-- AAA-- -A--- ----- -----",
    ".---- AAAA- AA--- ----- -----",
    ".---A --AAA -AA-- ----- -----",
    ".AA-- AAAA- ----- ----- -----",
    ".---- -AA-- -AAA- -A--- -----",
    ".---- --AA- -AAA- -A--- -----",
];

#[cfg(test)]
mod tests {
    use itertools::{Itertools, iproduct};

    use super::*;
    use crate::puzzle::oracle;

    #[test]
    fn every_recipe_of_every_space_is_sound_has_a_label_of_its_own_and_is_faster_than_the_last() {
        for (width, height, metric) in iproduct!(1..=6, 1..=17, Metric::ALL) {
            for home in 0..width * height {
                let subject = Subject::new(Space::of(&oracle::goal(Shape::of(width, height), home)), metric);
                let recipes = Recipe::all(&subject);
                assert!(recipes.iter().all(|recipe| recipe.is_sound()), "{recipes:?}");
                assert!(recipes.iter().map(|recipe| recipe.label()).all_unique(), "{recipes:?}");
                assert!(recipes.iter().map(|recipe| recipe.costs().speedup).is_sorted_by(|a, b| a < b), "{recipes:?}");
            }
        }
    }
}
