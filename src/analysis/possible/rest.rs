//! A shape that is cheap to make and to copy. Most are open, and need no memory of their own.

use std::ops::Deref;
use std::sync::{Arc, LazyLock};

use super::Shape;
use crate::ir::Kinds;

/// The kinds that have shapes are the highest bits.
const SHIFT: u32 = Shape::KINDS.0.trailing_zeros();

static OPEN: LazyLock<[Shape; 1 << Shape::KINDS.0.count_ones()]> =
    LazyLock::new(|| std::array::from_fn(|bits| Shape::new(Kinds((bits as u8) << SHIFT))));

/// It is of at least one kind.
#[derive(Clone, Debug, PartialEq)]
pub enum Rest {
    /// Every value of these kinds.
    Open(Kinds),
    Narrow(Arc<Shape>),
}

impl Rest {
    pub fn open(kinds: Kinds) -> Option<Self> {
        kinds.meets(Shape::KINDS).then_some(Self::Open(kinds.only(Shape::KINDS)))
    }

    pub fn of(shape: Shape) -> Option<Self> {
        match shape.kinds == Kinds::NONE || shape.is_open() {
            true => Self::open(shape.kinds),
            false => Some(Self::Narrow(Arc::new(shape))),
        }
    }

    pub fn kinds(&self) -> Kinds {
        match self {
            Self::Open(kinds) => *kinds,
            Self::Narrow(shape) => shape.kinds,
        }
    }

    /// Whether it holds all that the other does, as far as that shows at a glance.
    pub fn covers(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Open(kinds), _) => other.kinds().is_within(*kinds),
            (Self::Narrow(own), Self::Narrow(others)) => Arc::ptr_eq(own, others) || own == others,
            (Self::Narrow(_), Self::Open(_)) => false,
        }
    }
}

impl Deref for Rest {
    type Target = Shape;

    fn deref(&self) -> &Shape {
        match self {
            Self::Open(kinds) => &OPEN[usize::from(kinds.0 >> SHIFT)],
            Self::Narrow(shape) => shape,
        }
    }
}
