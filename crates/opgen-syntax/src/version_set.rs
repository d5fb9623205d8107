//! The torch versions in which a part of a spec, or a warning about it, holds.

use std::ops::{BitAnd, BitOr, Sub};

/// A bit for each version that the specs list. The model's timeline says which is which.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct VersionSet(pub u128);

impl VersionSet {
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn meets(self, other: Self) -> bool {
        !(self & other).is_empty()
    }
}

impl BitAnd for VersionSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for VersionSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Sub for VersionSet {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl FromIterator<VersionSet> for VersionSet {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::default(), BitOr::bitor)
    }
}
