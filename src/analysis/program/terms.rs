//! Terms: expressions with every variable replaced by what was put in it. Equal terms are one term.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::analysis::flow::PointId;
use crate::analysis::possible::Possible;
use crate::ir::{Kinds, NodeId, Op, Value, VarId};

/// A term's number is greater than those of its parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TermId(pub u32);

pub type Operands = SmallVec<[TermId; 2]>;

#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Const(Value),
    /// What a caller gives, or the default.
    Input(VarId),
    /// A variable's value as a point starts, which depends on the move that led there.
    Merged(PointId, VarId),
    /// A variable at a place that is yet to be chosen.
    Hole(VarId),
    /// The number tells it from all others.
    Opaque(u32, Box<Opaque>),
    /// Outside `Works`, `Ne`, `Gt` and `Ge` are written with `Not`, `Eq`, `Lt` and `Le`.
    Op(Op, Operands),
    List(Vec<TermId>),
    Record(Vec<(String, TermId)>),
    If(TermId, TermId, TermId),
    /// Whether this `Op` does not fail.
    Works(TermId),
    /// It fails.
    Never,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Opaque {
    pub origin: Origin,
    pub possible: Possible,
    /// What it is computed from.
    pub reads: Vec<TermId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// What this call or for-each gave, or its failure.
    Outside(NodeId),
    /// Code that was not followed, or a write that races with the read.
    Unknown,
    Clock,
    /// How far a node got before it failed.
    Failure,
    /// An item of the list that it reads first.
    Item,
    /// A list with an item for each of the list that it reads first, or for some.
    Mapped {
        keeps_all: bool,
    },
}

#[derive(Clone, Copy, Debug, Default)]
struct Traits {
    birth: u32,
    depth: u32,
    has_shape: bool,
}

#[derive(Debug, Default)]
pub struct Terms {
    terms: IndexSet<Term, FxBuildHasher>,
    traits: Vec<Traits>,
    /// What an operator on a choice has been rewritten to.
    pub(super) rewritten: FxHashMap<TermId, TermId>,
}

// A constant that is NaN differs from itself, which only costs a second copy.
impl Eq for Term {}

impl Hash for Term {
    fn hash<H: Hasher>(&self, state: &mut H) {
        discriminant(self).hash(state);
        match self {
            Self::Const(Value::Str(text)) => text.hash(state),
            Self::Const(Value::List(items)) => items.len().hash(state),
            Self::Const(value) => value.as_number().map(f64::to_bits).hash(state),
            Self::Input(variable) | Self::Hole(variable) => variable.hash(state),
            Self::Merged(point, variable) => (point, variable).hash(state),
            Self::Opaque(number, _) => number.hash(state),
            Self::Op(op, operands) => (discriminant(op), operands).hash(state),
            Self::List(_) | Self::Record(_) | Self::If(..) | Self::Works(_) => {
                self.for_each_part(|part| part.hash(state))
            }
            Self::Never => {}
        }
    }
}

impl Term {
    pub fn for_each_part(&self, mut visit: impl FnMut(TermId)) {
        match self {
            Self::Const(_) | Self::Input(_) | Self::Merged(..) | Self::Hole(_) | Self::Never => {}
            Self::Opaque(_, opaque) => opaque.reads.iter().copied().for_each(visit),
            Self::Works(op) => visit(*op),
            Self::Op(_, operands) => operands.iter().copied().for_each(visit),
            Self::List(items) => items.iter().copied().for_each(visit),
            Self::Record(fields) => fields.iter().for_each(|(_, field)| visit(*field)),
            Self::If(test, then, otherwise) => [*test, *then, *otherwise].into_iter().for_each(visit),
        }
    }
}

impl TermId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl std::ops::Index<TermId> for Terms {
    type Output = Term;

    fn index(&self, term: TermId) -> &Term {
        &self.terms[term.index()]
    }
}

impl Terms {
    pub fn len(&self) -> usize {
        self.terms.len()
    }

    /// Adds a term as it is.
    pub fn add(&mut self, term: Term) -> TermId {
        let (index, is_new) = self.terms.insert_full(term);
        if is_new {
            self.traits.push(self.traits_of(&self.terms[index]));
        }
        TermId(index as u32)
    }

    fn traits_of(&self, term: &Term) -> Traits {
        let mut traits = Traits::default();
        term.for_each_part(|part| {
            let part = self.traits[part.index()];
            traits = Traits {
                birth: traits.birth.max(part.birth),
                depth: traits.depth.max(part.depth + 1),
                ..traits
            };
        });
        match *term {
            Term::Merged(point, _) => traits.birth = point as u32,
            Term::Hole(_) => traits.birth = u32::MAX,
            Term::Const(_) | Term::List(_) | Term::Record(_) | Term::Never | Term::Op(Op::Merge, _) => {
                traits.has_shape = true
            }
            Term::If(_, then, otherwise) => {
                traits.has_shape = self.has_shape(then) || self.has_shape(otherwise)
            }
            _ => {}
        }
        traits
    }

    pub fn find(&self, term: &Term) -> Option<TermId> {
        self.terms.get_index_of(term).map(|index| TermId(index as u32))
    }

    pub fn constant(&mut self, value: impl Into<Value>) -> TermId {
        self.add(Term::Const(value.into()))
    }

    /// A value that is made anew each time that `birth` runs, or any of its reads changes.
    pub fn opaque(
        &mut self,
        birth: PointId,
        origin: Origin,
        possible: Possible,
        reads: Vec<TermId>,
    ) -> TermId {
        let term = self.add(Term::Opaque(self.len() as u32, Box::new(Opaque { origin, possible, reads })));
        let traits = &mut self.traits[term.index()];
        traits.birth = traits.birth.max(birth as u32);
        if matches!(origin, Origin::Outside(_) | Origin::Unknown) {
            traits.depth = 0;
        }
        term
    }

    pub fn unknown(&mut self, birth: PointId) -> TermId {
        self.opaque(birth, Origin::Unknown, Kinds::ALL.into(), Vec::new())
    }

    /// The last point at which a part of it is made. It keeps its value in a cycle that starts later.
    pub fn birth(&self, term: TermId) -> PointId {
        self.traits[term.index()].birth as PointId
    }

    pub fn depth(&self, term: TermId) -> u32 {
        self.traits[term.index()].depth
    }

    /// Whether it is, on some arm of its choices, a constant, list or record that is spelled out.
    pub fn has_shape(&self, term: TermId) -> bool {
        self.traits[term.index()].has_shape
    }

    pub fn as_constant(&self, term: TermId) -> Option<&Value> {
        if let Term::Const(value) = &self[term] { Some(value) } else { None }
    }
}
