//! What is known of a symbol without looking into it: its kinds, and what it may share with others.

use std::ops::{BitOr, BitOrAssign};

use crate::ir::Kinds;

pub const CONTAINERS: Kinds = Kinds(Kinds::LIST.0 | Kinds::RECORD.0);

/// A set of lists, dicts and objects, each bit standing for some of them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Regions(u128);

impl Regions {
    pub const NONE: Self = Self(0);
    /// Anything that is not followed. It need not be JSON, and may change at any time.
    pub const WILD: Self = Self(1);
    /// A tuple, which is a list only once it is returned.
    pub const TUPLE: Self = Self(2);
    /// A dict that the program builds, the order of whose keys is not followed.
    pub const BUILT: Self = Self(4);
    const MARKS: u32 = 3;

    /// When the bits run out they are used again, which only makes more values seem related.
    pub fn numbered(number: u32) -> Self {
        Self(1 << (Self::MARKS + number % (u128::BITS - Self::MARKS)))
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn marks(self) -> Self {
        Self(self.0 & !self.places().0)
    }

    /// Without the marks that only tell a type.
    pub fn places(self) -> Self {
        Self(self.0 & !(Self::TUPLE.0 | Self::BUILT.0))
    }
}

impl BitOr for Regions {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Regions {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

#[derive(Clone, Copy, Default)]
pub struct Traits {
    pub kinds: Kinds,
    /// What it may be.
    pub own: Regions,
    /// What it may hold, at any depth.
    pub inner: Regions,
    /// The arguments that it comes from: bit `n` for each whose number is `n` modulo 64.
    pub reads: u64,
}

impl Traits {
    pub fn all(self) -> Regions {
        self.own | self.inner
    }

    pub fn or(self, other: Self) -> Self {
        Self {
            kinds: self.kinds | other.kinds,
            own: self.own | other.own,
            inner: self.inner | other.inner,
            reads: self.reads | other.reads,
        }
    }

    /// Narrowed to these kinds. What cannot be a container is in no region.
    pub fn of(self, kinds: Kinds) -> Self {
        if kinds.meets(CONTAINERS) {
            Self { kinds, ..self }
        } else {
            Self { kinds, reads: self.reads, ..Self::default() }
        }
    }
}
