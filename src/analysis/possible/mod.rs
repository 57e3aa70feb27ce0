//! The values that something can have: a few that are listed, and a shape for the rest.

mod apply;
mod describe;
mod ints;
mod narrow;
mod shape;

use std::sync::Arc;

use smallvec::SmallVec;

use crate::ir::{Kinds, Type, Value};
pub(super) use apply::{apply, apply_exactly, is_small, may_fail};
pub(super) use ints::Ints;
pub(super) use narrow::narrow;
pub(super) use shape::Shape;

/// How many values are listed before they become a shape.
const MOST_LISTED: usize = 24;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Possible {
    listed: SmallVec<[Value; 2]>,
    /// It is of at least one kind.
    rest: Option<Arc<Shape>>,
}

impl From<Value> for Possible {
    fn from(value: Value) -> Self {
        Self { listed: SmallVec::from_iter([value]), rest: None }
    }
}

impl From<Shape> for Possible {
    fn from(shape: Shape) -> Self {
        match shape.ints.single() {
            Some(number) if shape.kinds == Kinds::INT => Value::Int(number).into(),
            _ => {
                Self { listed: SmallVec::new(), rest: (shape.kinds != Kinds::NONE).then(|| Arc::new(shape)) }
            }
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
        let few = [Value::Unset, Value::Null, Value::Bool(false), Value::Bool(true)];
        let listed = few.into_iter().filter(|value| kinds.meets(value.kind())).collect();
        Self { listed, ..Shape::new(kinds).into() }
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
        values.into_iter().for_each(|value| possible.add(value));
        possible
    }
}

impl Possible {
    /// None at all where no run gets here, or the expression always fails.
    pub fn kinds(&self) -> Kinds {
        let rest = self.rest.as_ref().map_or(Kinds::NONE, |shape| shape.kinds);
        self.listed.iter().fold(rest, |kinds, value| kinds | value.kind())
    }

    /// Every value, where they are few.
    pub fn values(&self) -> Option<Vec<Value>> {
        self.few().map(<[Value]>::to_vec)
    }

    pub fn can_be(&self, truth: bool) -> bool {
        let shape_can = |shape: &Shape| truth || shape.may_be_false();
        self.listed.iter().any(|value| value.is_truthy() == truth)
            || self.rest.as_deref().is_some_and(shape_can)
    }

    /// Whether it can be of every kind.
    pub fn is_anything(&self) -> bool {
        Kinds::SET.is_within(self.kinds()) && self.rest.is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.listed.is_empty() && self.rest.is_none()
    }

    pub fn admits(&self, value: &Value) -> bool {
        let is_same =
            |own: &Value| own == value || own.kind() == value.kind() && is_nan(own) && is_nan(value);
        self.listed.iter().any(is_same) || self.rest.as_ref().is_some_and(|shape| shape.admits(value))
    }

    pub(super) fn booleans(can_be_true: bool, can_be_false: bool) -> Self {
        let truths = [(false, can_be_false), (true, can_be_true)].into_iter().filter(|(_, can_be)| *can_be);
        Self { listed: truths.map(|(truth, _)| truth.into()).collect(), rest: None }
    }

    pub(super) fn few(&self) -> Option<&[Value]> {
        self.rest.is_none().then_some(&self.listed)
    }

    pub(super) fn single(&self) -> Option<&Value> {
        if let [only] = self.few()? { Some(only) } else { None }
    }

    pub(super) fn is(&self, kinds: Kinds) -> bool {
        self.kinds().is_within(kinds)
    }

    /// The integers among them, a boolean counting as one.
    pub(super) fn ints(&self) -> Option<Ints> {
        let rest = self.rest.iter().filter(|shape| shape.kinds.meets(Kinds::INT)).map(|shape| shape.ints);
        self.listed.iter().filter_map(Value::as_int).map(Ints::just).chain(rest).reduce(Ints::join)
    }

    /// The lengths of those that have one.
    pub(super) fn length(&self) -> Option<Ints> {
        let rest = self.rest.iter().filter(|shape| shape.kinds.meets(Shape::SIZED)).map(|shape| shape.length);
        let listed =
            self.listed.iter().filter_map(|value| shape::length_of(value).or((!value.is_set()).then_some(0)));
        listed.map(Ints::just).chain(rest).reduce(Ints::join)
    }

    /// The items of the lists among them.
    pub(super) fn items(&self) -> Self {
        let listed: Self = self.listed.iter().filter_map(Value::as_list).flatten().cloned().collect();
        match self
            .rest
            .as_deref()
            .filter(|shape| shape.kinds.meets(Kinds::LIST))
            .map(|shape| shape.ty.as_deref())
        {
            None => listed,
            Some(Some(Type::List(item))) if !item.is_any() => listed.join(&(&**item).into()),
            Some(_) => Kinds::ALL.into(),
        }
    }

    pub(super) fn join(&self, other: &Self) -> Self {
        let mut both = self.clone();
        if let Some(shape) = &other.rest {
            both.add_shape(shape);
        }
        other.listed.iter().for_each(|value| both.add(value.clone()));
        both
    }

    pub(super) fn meet(&self, other: &Self) -> Self {
        let mut both = match (&self.rest, &other.rest) {
            (Some(own), Some(others)) if others.is_open() && own.kinds.is_within(others.kinds) => {
                Self { listed: SmallVec::new(), rest: Some(own.clone()) }
            }
            (Some(own), Some(others)) => own.meet(others).into(),
            _ => Self::default(),
        };
        let own = self.listed.iter().filter(|value| other.admits(value));
        own.chain(other.listed.iter().filter(|value| self.admits(value)))
            .for_each(|value| both.add(value.clone()));
        both
    }

    /// Keeps the listed values that pass, and what `rest` makes of the others.
    pub(super) fn filter(&self, passes: impl Fn(&Value) -> bool, rest: impl FnOnce(&Shape) -> Self) -> Self {
        let mut kept = self.rest.as_deref().map(rest).unwrap_or_default();
        self.listed.iter().filter(|value| passes(value)).for_each(|value| kept.add(value.clone()));
        kept
    }

    pub(super) fn only(&self, kinds: Kinds) -> Self {
        if self.is(kinds) {
            return self.clone();
        }
        self.filter(|value| kinds.meets(value.kind()), |shape| shape.meet(&Shape::new(kinds)).into())
    }

    /// All values that are true, or all that are false.
    pub(super) fn that_are(truth: bool) -> Self {
        if truth {
            let length = Ints::between(1, i64::MAX);
            let shape = Shape { length, except: vec![0.into()], ..Shape::new(Kinds::ALL) };
            return Self { listed: SmallVec::from_iter([true.into()]), ..shape.into() };
        }
        let scalars = [Value::Unset, Value::Null, false.into(), 0.into(), 0.0.into()];
        let empty = ["".into(), Value::list([]), Value::record::<String>([])];
        Self { listed: scalars.into_iter().chain(empty).collect(), rest: None }
    }

    pub(super) fn list(length: Ints) -> Self {
        Shape { length, ..Shape::new(Kinds::LIST) }.into()
    }

    /// All values that have a length among these.
    pub(super) fn of_length(length: Ints) -> Self {
        let listed = length.contains(0).then_some(Value::Unset).into_iter().collect();
        Self { listed, ..Shape { length, ..Shape::new(Shape::SIZED) }.into() }
    }

    /// Gives up whatever has moved since `before`, but keeps texts listed while `keeps_texts`.
    pub(super) fn widened_from(mut self, before: &Self, keeps_texts: bool) -> Self {
        let kinds = if keeps_texts { Shape::KINDS.without(Kinds::STR) } else { Shape::KINDS };
        let mut before = before.clone();
        self.unlist(kinds);
        before.unlist(kinds);
        if let (Some(shape), Some(before)) = (&mut self.rest, &before.rest) {
            *shape = Arc::new(Shape::clone(shape).widened_from(before));
        }
        self
    }

    fn add(&mut self, value: Value) {
        if !self.admits(&value) {
            self.listed.push(value);
        }
        if self.listed.len() > MOST_LISTED {
            self.unlist(Shape::KINDS);
        }
    }

    fn add_shape(&mut self, shape: &Arc<Shape>) {
        let joined = match &self.rest {
            Some(own) if own.is_open() && shape.kinds.is_within(own.kinds) => return,
            Some(own) if own != shape => Arc::new(own.join(shape)),
            _ => shape.clone(),
        };
        self.listed.retain(|value| !joined.admits(value));
        self.rest = Some(joined);
    }

    fn unlist(&mut self, kinds: Kinds) {
        let shapes = self.listed.iter().filter(|value| kinds.meets(value.kind())).map(Shape::around);
        if let Some(shape) = shapes.reduce(|a, b| a.join(&b)) {
            self.add_shape(&Arc::new(shape));
        }
    }
}

fn is_nan(value: &Value) -> bool {
    value.as_number().is_some_and(f64::is_nan)
}
