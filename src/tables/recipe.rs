//! Everything that decides the contents of a set of tables.

use std::ops::Deref;

use super::{
    additive::AdditiveRecipe, dynamic::DynamicRecipe, grouped::GroupedRecipe, kind::Kind, merged::MergedRecipe,
    signposts::SignpostRecipe,
};

/// It has the methods of [`Kind`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Recipe {
    Additive(AdditiveRecipe),
    Signposts(SignpostRecipe),
    Dynamic(DynamicRecipe),
    Merged(MergedRecipe),
    Grouped(GroupedRecipe),
}

impl Deref for Recipe {
    type Target = dyn Kind;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Additive(recipe) => recipe,
            Self::Signposts(recipe) => recipe,
            Self::Dynamic(recipe) => recipe,
            Self::Merged(recipe) => recipe,
            Self::Grouped(recipe) => recipe,
        }
    }
}
