//! Each board belongs to one lane. Commits in a lane take turns, and those in different lanes run side by side.

use std::ops::{BitOr, BitOrAssign};

/// The number of lanes is part of the stored format.
pub const LANES: u8 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lane(u8);

impl Lane {
    /// Orders changes to boards' settings and to tokens. No board lives in it.
    pub const CATALOG: Self = Self(0);
    pub const OF_DEFAULT_BOARD: Self = Self(1);

    pub fn from_stored(number: i16) -> Self {
        Self(number.rem_euclid(LANES.into()) as u8)
    }

    pub fn stored(self) -> i16 {
        self.0.into()
    }

    pub fn index(self) -> usize {
        self.0.into()
    }

    pub fn of_boards() -> impl Iterator<Item = Self> {
        (1..LANES).map(Self)
    }
}

/// A set of lanes, one bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Lanes(u32);

impl Lanes {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u32::MAX);

    pub fn from_stored(bits: i64) -> Self {
        Self(bits as u32)
    }

    pub fn stored(self) -> i64 {
        self.0.into()
    }

    pub fn contains(self, other: impl Into<Self>) -> bool {
        other.into().without(self) == Self::NONE
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// In ascending order, which is the order in which they are locked.
    pub fn iter(self) -> impl Iterator<Item = Lane> {
        (0..LANES).map(Lane).filter(move |lane| self.contains(*lane))
    }
}

impl From<Lane> for Lanes {
    fn from(lane: Lane) -> Self {
        Self(1 << lane.0)
    }
}

impl<T: Into<Lanes>> BitOr<T> for Lanes {
    type Output = Self;

    fn bitor(self, other: T) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl<T: Into<Lanes>> BitOrAssign<T> for Lanes {
    fn bitor_assign(&mut self, other: T) {
        *self = *self | other;
    }
}

impl<T: Into<Lanes>> FromIterator<T> for Lanes {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        items.into_iter().fold(Self::NONE, BitOr::bitor)
    }
}
