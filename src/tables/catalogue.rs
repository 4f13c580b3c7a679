//! Which tables serve which space.
//!
//! Each space has a ladder of *quick* recipes, from one that builds in milliseconds to one that
//! takes seconds, and perhaps a *full* one and a *large* one. Partitions were chosen by node
//! counts on seeded random boards.

use itertools::Itertools;

use super::{
    Form, Recipe, Subject, additive,
    recipe::{NO_GROUP, UNUSED},
    sequence,
};
use crate::puzzle::{Metric, Shape, Space};

impl Recipe {
    /// The quick recipes of a subject, weakest first.
    pub fn quick(subject: Subject) -> Vec<Self> {
        let Space { shape, home } = subject.space;
        let cut = |sizes: &[usize]| Self::cut(subject, sizes);
        let drawn = |drawings: &[&str]| Self::drawn(subject, drawings);
        let even = |largest| Self::even(subject, (shape.cells() - 1).div_ceil(largest));
        match (subject.metric, shape.cells()) {
            _ if shape.is_line() => vec![],
            (Metric::SingleTile, ..=9) => vec![even(8)],
            (Metric::SingleTile, 10) => vec![even(5), even(9)],
            (Metric::SingleTile, 12) => vec![even(6), cut(&[8, 3])],
            (Metric::SingleTile, 16) if shape.width() == 4 => match home {
                0 => vec![
                    drawn(&[".AAA BBAA BBCC BCCC"]),
                    drawn(&[".ABB AABB AABB ACCC"]),
                    drawn(&[".AAA AAAA BBBC BBBB"]),
                ],
                4 => vec![
                    even(5),
                    drawn(&["CCAA .CAA BBAA BBBB"]),
                    drawn(&["AAAA .AAA BBBC BBBB", "A.AA AAAA BBBC BBBB"]),
                ],
                _ => vec![even(5), drawn(&["CCAA C.AA BBAA BBBB"]), drawn(&["AAAA A.AA BBBC BBBB"])],
            },
            (Metric::SingleTile, 14) => vec![even(5), even(7)],
            (Metric::SingleTile, ..=16) => vec![even(5), cut(&[7, 7, 1])],
            (Metric::SingleTile, 25) => vec![even(4), drawn(&sixes(home)[..1])],
            (Metric::SingleTile, ..=additive::MAX_CELLS) => vec![even(4), even(6)],
            (Metric::MultiTile, ..=9) => vec![Self::even(subject, shape.cells() - 1)],
            (Metric::MultiTile, ..=12) => vec![Self::even(subject, 3), Self::even(subject, 6)],
            (Metric::MultiTile, ..=sequence::MAX_CELLS) => vec![Self::even(subject, 3), Self::even(subject, 4)],
            _ => vec![],
        }
    }

    /// The full recipe of a subject, unless its quick tables are all that it needs or can have.
    pub fn full(subject: Subject) -> Option<Self> {
        let Space { shape, home } = subject.space;
        let cut = |sizes: &[usize]| Self::cut(subject, sizes);
        let drawn = |drawings: &[&str]| Self::drawn(subject, drawings);
        Some(match (subject.metric, shape.width(), shape.cells()) {
            (_, 1, _) | (_, _, ..=12) => return None,
            (Metric::SingleTile, 4, 16) => {
                let halves = match home {
                    4 => drawn(&["AAAA .AAA BBBB BBBB", "A.AA AAAA BBBB BBBB"]),
                    _ => drawn(&[".AAA AAAA BBBB BBBB"]),
                };
                Self { form: Form::Signposts, ..halves }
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
            (Metric::SingleTile, _, 25) => Self::of_patterns(subject, &PATTERNS_OF_SIX),
            (Metric::SingleTile, _, ..=additive::MAX_CELLS) => cut(&[7, 7, 7, 3]),
            // Classes that are rows, with the transposed view's columns, beat compact ones by far.
            (Metric::MultiTile, 4, 16) => Self::drawn(subject, &[".AAA BBBB CCCC DEDE"]),
            (Metric::MultiTile, _, ..=sequence::MAX_CELLS) => Self::even(subject, 5),
            _ => return None,
        })
    }

    /// What serves in place of the full recipe where memory is short, for the subjects that have such a one.
    pub fn compact(subject: Subject) -> Option<Self> {
        let full = Self::full(subject)?;
        match full.form {
            Form::Compact => None,
            Form::Signposts => Some(Self { form: Form::Compact, ..full }),
            Form::Dynamic => Some(Self::drawn(subject, sixes(subject.space.home))),
        }
    }

    /// The large recipe of a subject, which only the multi-tile 15-puzzle gains enough from.
    pub fn large(subject: Subject) -> Option<Self> {
        let has_one = (subject.space.shape, subject.metric) == (Shape::of(4, 4), Metric::MultiTile);
        has_one.then(|| Self::drawn(subject, &[".AAA BBBB CDCD EFEF"]))
    }

    /// Every recipe of a subject, weakest first.
    pub fn all(subject: Subject) -> Vec<Self> {
        let larger = [Self::compact(subject), Self::full(subject), Self::large(subject)];
        Self::quick(subject).into_iter().chain(larger.into_iter().flatten()).collect()
    }

    /// From pictures: a letter for each cell, with spaces between rows and a dot for the blank. A dot
    /// in the first cell changes places with the tile at the subject's home. Any other stays, and the
    /// partition serves through a reflection.
    pub fn drawn(subject: Subject, drawings: &[&str]) -> Self {
        let group = |letter| if letter == b'.' { NO_GROUP } else { letter - b'A' };
        let read = |drawing: &&str| {
            let mut partition = drawing.bytes().filter(|&letter| letter != b' ').map(group).collect_vec();
            if partition[0] == NO_GROUP {
                partition.swap(0, subject.space.home);
            }
            partition
        };
        Self { subject, form: Form::Compact, partitions: drawings.iter().map(read).collect() }
    }

    /// A dynamic recipe, from pictures of its patterns: an `A` for each tile, and a dot for one home of the blank.
    pub fn of_patterns(subject: Subject, drawings: &[&str]) -> Self {
        let group = |letter| match letter {
            b'A' => Some(0),
            b'.' => Some(NO_GROUP),
            b'-' => Some(UNUSED),
            _ => None,
        };
        let partitions = drawings.iter().map(|drawing| drawing.bytes().filter_map(group).collect()).collect();
        Self { subject, form: Form::Dynamic, partitions }
    }

    /// Groups of some sizes, cut from the bottom row upwards, which keeps them compact on a narrow
    /// board. The last may be short.
    fn cut(subject: Subject, sizes: &[usize]) -> Self {
        let Space { shape, home } = subject.space;
        let mut partition = vec![NO_GROUP; shape.cells()];
        let groups = (0..).zip(sizes).flat_map(|(group, &size)| std::iter::repeat_n(group, size));
        for (cell, group) in (0..shape.cells()).rev().filter(|&cell| cell != home).zip(groups) {
            partition[cell] = group;
        }
        Self { subject, form: Form::Compact, partitions: vec![partition] }
    }

    /// A number of groups, as near to one size as can be.
    fn even(subject: Subject, groups: usize) -> Self {
        let tiles = subject.space.shape.cells() - 1;
        Self::cut(subject, &(0..groups).map(|group| (tiles + groups - 1 - group) / groups).collect_vec())
    }
}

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
    use itertools::iproduct;

    use super::*;
    use crate::puzzle::oracle;

    #[test]
    fn every_recipe_of_every_space_is_sound_and_has_a_label_of_its_own() {
        for (width, height, metric) in iproduct!(1..=6, 1..=13, [Metric::SingleTile, Metric::MultiTile]) {
            for home in 0..width * height {
                let subject = Subject { space: Space::of(&oracle::goal(Shape::of(width, height), home)), metric };
                let recipes = Recipe::all(subject);
                assert!(recipes.iter().all(Recipe::is_sound), "{recipes:?}");
                assert!(recipes.iter().map(Recipe::label).all_unique(), "{recipes:?}");
            }
        }
    }
}
