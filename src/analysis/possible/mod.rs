//! The values that something can have: a few that are listed, and a shape for the rest.

mod apply;
mod atoms;
mod describe;
mod ints;
mod narrow;
mod rest;
mod shape;

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use crate::ir::{Kinds, Type, Value};
pub(super) use apply::{apply, apply_exactly, is_small, may_fail};
use atoms::Atoms;
pub(super) use ints::Ints;
pub(super) use narrow::narrow;
use rest::Rest;
use shape::Shape;

/// How many values are listed before they become a shape.
const MOST_LISTED: usize = 24;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Possible {
    atoms: Atoms,
    /// Numbers, texts, lists and records that `rest` lacks.
    others: smallvec::SmallVec<[Value; 1]>,
    rest: Option<Rest>,
}

impl From<Value> for Possible {
    fn from(value: Value) -> Self {
        match Atoms::of(&value) {
            Some(atom) => atom.into(),
            None => Self { others: [value].into(), ..Self::default() },
        }
    }
}

impl From<Atoms> for Possible {
    fn from(atoms: Atoms) -> Self {
        Self { atoms, ..Self::default() }
    }
}

impl From<Shape> for Possible {
    fn from(shape: Shape) -> Self {
        match shape.ints.single() {
            Some(number) if shape.kinds == Kinds::INT => Value::Int(number).into(),
            _ => Self { rest: Rest::of(shape), ..Self::default() },
        }
    }
}

impl From<Ints> for Possible {
    fn from(ints: Ints) -> Self {
        Shape { ints, ..Shape::new(Kinds::INT) }.into()
    }
}

impl From<Kinds> for Possible {
    fn from(kinds: Kinds) -> Self {
        Self { atoms: Atoms::of_kinds(kinds), rest: Rest::open(kinds), ..Self::default() }
    }
}

impl From<&Type> for Possible {
    fn from(ty: &Type) -> Self {
        match ty {
            Type::Choice(choices) => choices.iter().map(|choice| choice.as_str().into()).collect(),
            Type::Optional(inner) => Self::from(&**inner).join(&Value::Null.into()),
            Type::List(_) | Type::Record(_) => {
                Shape { ty: Some(Arc::new(ty.clone())), ..Shape::new(ty.kinds()) }.into()
            }
            _ => ty.kinds().into(),
        }
    }
}

impl FromIterator<Value> for Possible {
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Self {
        let mut possible = Self::default();
        values.into_iter().for_each(|value| possible.add(&value));
        possible
    }
}

impl Possible {
    /// None at all where no run gets here, or the expression always fails.
    pub fn kinds(&self) -> Kinds {
        let rest = self.rest.as_ref().map_or(Kinds::NONE, Rest::kinds);
        self.others.iter().fold(self.atoms.kinds() | rest, |kinds, value| kinds | value.kind())
    }

    /// Every value, where they are few.
    pub fn values(&self) -> Option<Vec<Value>> {
        self.few().map(Cow::into_owned)
    }

    pub fn can_be(&self, truth: bool) -> bool {
        self.atoms.meets(if truth { Atoms::TRUTHY } else { Atoms::FALSY })
            || self.others.iter().any(|value| value.is_truthy() == truth)
            || self.rest.as_ref().is_some_and(|rest| truth || rest.may_be_false())
    }

    /// Whether it can be of every kind.
    pub fn is_anything(&self) -> bool {
        Kinds::SET.is_within(self.kinds()) && self.rest.is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.lists_nothing() && self.rest.is_none()
    }

    pub fn admits(&self, value: &Value) -> bool {
        let is_same = |own: &Value| own == value || is_nan(own) && is_nan(value);
        match Atoms::of(value) {
            Some(atom) => self.atoms.meets(atom),
            None => self.rest_admits(value) || self.others.iter().any(is_same),
        }
    }

    fn rest_admits(&self, value: &Value) -> bool {
        self.rest.as_ref().is_some_and(|rest| match rest {
            Rest::Open(kinds) => kinds.meets(value.kind()),
            Rest::Narrow(shape) => shape.admits(value),
        })
    }

    fn listed(&self) -> impl Iterator<Item = &Value> + Clone {
        self.others.iter().chain(self.atoms.values())
    }

    fn lists_nothing(&self) -> bool {
        self.atoms == Atoms::NONE && self.others.is_empty()
    }

    pub(super) fn booleans(can_be_true: bool, can_be_false: bool) -> Self {
        Atoms::booleans(can_be_true, can_be_false).into()
    }

    pub(super) fn few(&self) -> Option<Cow<'_, [Value]>> {
        self.rest.is_none().then(|| match self.single() {
            Some(only) => std::slice::from_ref(only).into(),
            None if self.atoms == Atoms::NONE => self.others[..].into(),
            None => self.listed().cloned().collect(),
        })
    }

    pub(super) fn single(&self) -> Option<&Value> {
        match (&self.rest, &self.others[..]) {
            (None, []) => self.atoms.single(),
            (None, [only]) if self.atoms == Atoms::NONE => Some(only),
            _ => None,
        }
    }

    pub(super) fn is(&self, kinds: Kinds) -> bool {
        self.kinds().is_within(kinds)
    }

    /// The integers among them, a boolean counting as one.
    pub(super) fn ints(&self) -> Option<Ints> {
        let rest = self.shape_of(Kinds::INT).map(|shape| shape.ints);
        self.listed().filter_map(Value::as_int).map(Ints::just).chain(rest).reduce(Ints::join)
    }

    /// The lengths of those that have one.
    pub(super) fn length(&self) -> Option<Ints> {
        let rest = self.shape_of(Shape::SIZED).map(|shape| shape.length);
        let listed =
            self.listed().filter_map(|value| shape::length_of(value).or((!value.is_set()).then_some(0)));
        listed.map(Ints::just).chain(rest).reduce(Ints::join)
    }

    /// The items of the lists among them.
    pub(super) fn items(&self) -> Self {
        let listed: Self = self.others.iter().filter_map(Value::as_list).flatten().cloned().collect();
        match self.shape_of(Kinds::LIST).map(|shape| shape.ty.as_deref()) {
            None => listed,
            Some(Some(Type::List(item))) if !item.is_any() => listed.join(&(&**item).into()),
            Some(_) => Kinds::ALL.into(),
        }
    }

    /// The shape of the rest, if that can be of one of these kinds.
    fn shape_of(&self, kinds: Kinds) -> Option<&Shape> {
        self.rest.as_deref().filter(|shape| shape.kinds.meets(kinds))
    }

    pub(super) fn join(&self, other: &Self) -> Self {
        let mut both = Self { atoms: self.atoms | other.atoms, ..self.clone() };
        other.rest.iter().for_each(|rest| both.add_rest(rest));
        other.others.iter().for_each(|value| both.add(value));
        both
    }

    pub(super) fn meet(&self, other: &Self) -> Self {
        let only = |rest: Option<Rest>| Self { rest, ..Self::default() };
        let mut both = match (&self.rest, &other.rest) {
            (Some(Rest::Open(own)), Some(Rest::Open(others))) => only(Rest::open(own.only(*others))),
            (Some(own), Some(others)) if others.covers(own) => only(Some(own.clone())),
            (Some(own), Some(others)) if own.covers(others) => only(Some(others.clone())),
            (Some(own), Some(others)) => own.meet(others).into(),
            _ => Self::default(),
        };
        both.atoms = self.atoms & other.atoms;
        self.others.iter().filter(|value| other.admits(value)).for_each(|value| both.add(value));
        other.others.iter().filter(|value| self.rest_admits(value)).for_each(|value| both.add(value));
        both
    }

    /// Keeps the listed values that pass, and what `rest` makes of the others.
    fn filter(&self, passes: impl Fn(&Value) -> bool, rest: impl FnOnce(&Shape) -> Self) -> Self {
        let mut kept = self.rest.as_deref().map(rest).unwrap_or_default();
        self.listed().filter(|value| passes(value)).for_each(|value| kept.add(value));
        kept
    }

    pub(super) fn only(&self, kinds: Kinds) -> Self {
        if self.is(kinds) { self.clone() } else { self.meet(&kinds.into()) }
    }

    /// All values that are true, or all that are false.
    pub(super) fn that_are(truth: bool) -> &'static Self {
        static BY_TRUTH: LazyLock<[Possible; 2]> = LazyLock::new(|| {
            let empty = [0.into(), 0.0.into(), "".into(), Value::list([]), Value::record::<String>([])];
            let length = Ints::between(1, i64::MAX);
            let filled = Shape { length, except: vec![0.into()], ..Shape::new(Kinds::ALL) };
            [
                Possible { atoms: Atoms::FALSY, ..empty.into_iter().collect() },
                Possible { atoms: Atoms::TRUTHY, ..filled.into() },
            ]
        });
        &BY_TRUTH[usize::from(truth)]
    }

    pub(super) fn list(length: Ints) -> Self {
        Shape { length, ..Shape::new(Kinds::LIST) }.into()
    }

    /// All values that have a length among these.
    pub(super) fn of_length(length: Ints) -> Self {
        let atoms = Atoms::of_kinds(if length.contains(0) { Kinds::UNSET } else { Kinds::NONE });
        Self { atoms, ..Shape { length, ..Shape::new(Shape::SIZED) }.into() }
    }

    /// Gives up whatever has moved since `before`, but keeps texts listed while `keeps_texts`.
    pub(super) fn widened_from(mut self, before: &Self, keeps_texts: bool) -> Self {
        let kinds = if keeps_texts { Shape::KINDS.without(Kinds::STR) } else { Shape::KINDS };
        let mut before = before.clone();
        self.unlist(kinds);
        before.unlist(kinds);
        if let (Some(rest), Some(before)) = (&self.rest, &before.rest) {
            self.rest = Rest::of(Shape::clone(rest).widened_from(before));
        }
        self
    }

    fn add(&mut self, value: &Value) {
        match Atoms::of(value) {
            Some(atom) => self.atoms = self.atoms | atom,
            None if self.admits(value) => {}
            None => self.others.push(value.clone()),
        }
        if self.others.len() > MOST_LISTED {
            self.unlist(Shape::KINDS);
        }
    }

    fn add_shape(&mut self, shape: Shape) {
        Rest::of(shape).iter().for_each(|rest| self.add_rest(rest));
    }

    fn add_rest(&mut self, rest: &Rest) {
        self.rest = match (&self.rest, rest) {
            (Some(own), _) if own.covers(rest) => return,
            (Some(Rest::Open(own)), Rest::Open(kinds)) => Rest::open(*own | *kinds),
            (Some(own), _) if !rest.covers(own) => Rest::of(own.join(rest)),
            _ => Some(rest.clone()),
        };
        let mut others = std::mem::take(&mut self.others);
        others.retain(|value| !self.rest_admits(value));
        self.others = others;
    }

    fn unlist(&mut self, kinds: Kinds) {
        let shapes = self.others.iter().filter(|value| kinds.meets(value.kind())).map(Shape::around);
        if let Some(shape) = shapes.reduce(|a, b| a.join(&b)) {
            self.add_shape(shape);
        }
    }
}

fn is_nan(value: &Value) -> bool {
    matches!(value, Value::Float(number) if number.is_nan())
}
