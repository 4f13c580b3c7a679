//! The ways in which a set's partitions apply to a goal.

use itertools::{Itertools, iproduct};

use super::{Form, Recipe, geometry::cells};
use crate::puzzle::{Position, Space, Symmetry};

/// A partition, seen through a symmetry of the grid that takes the goal's blank to the partition's.
/// Each view gives a lower bound.
pub struct View {
    pub partition: usize,
    /// Each group's homes in the view and, in the single-tile metric, its table within the set.
    pub groups: Vec<(u32, usize)>,
    /// The cell in the view of each real cell, and the other way round.
    images: Vec<u8>,
    reals: Vec<u8>,
}

impl View {
    /// The distinct views of a recipe, in the order of its partitions.
    pub fn all(recipe: &Recipe) -> Vec<Self> {
        if recipe.form == Form::Dynamic {
            return Vec::new();
        }
        let Space { shape, home } = recipe.subject.space;
        let images = |symmetry: Symmetry| (0..shape.cells()).map(|cell| symmetry.cell(cell) as u8).collect_vec();
        let (symmetries, patterns) = (Symmetry::all(shape).map(images).collect_vec(), recipe.patterns());
        let fitting = iproduct!(recipe.partitions.iter().enumerate(), &symmetries)
            .filter(|((_, partition), images)| usize::from(images[home]) == Recipe::home(partition));
        let views = fitting.map(|((index, partition), images)| {
            let table = |pattern| patterns.iter().position(|&other| other == pattern).expect("each is listed");
            let groups = recipe.patterns_of(partition).map(|pattern| (pattern.0, table(pattern))).collect();
            let reals = (0..images.len() as u8).sorted_by_key(|&cell| images[usize::from(cell)]).collect();
            Self { partition: index, groups, images: images.clone(), reals }
        });
        views.unique_by(|view| view.real_groups().sorted().collect_vec()).collect()
    }

    /// Each group's real homes.
    pub fn real_groups(&self) -> impl Iterator<Item = u32> {
        self.groups.iter().map(|&(homes, _)| cells(homes).map(|home| 1 << self.real(home)).sum())
    }

    pub fn image(&self, cell: usize) -> usize {
        self.images[cell].into()
    }

    pub fn real(&self, cell: usize) -> usize {
        self.reals[cell].into()
    }

    /// Whether the view's rows are the real columns.
    pub fn is_transposed(&self) -> bool {
        self.image(0).abs_diff(self.image(1)) > 1
    }

    /// The tile in each cell of the view, named by its home there.
    pub fn tiles(&self, position: &Position) -> Vec<u8> {
        self.reals.iter().map(|&cell| self.images[usize::from(position.tiles()[usize::from(cell)])]).collect()
    }
}
