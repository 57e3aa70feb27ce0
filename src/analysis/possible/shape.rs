//! Numbers, texts, lists and records that are too many to list.

use std::sync::Arc;

use super::Ints;
use crate::ir::{Kinds, Type, Value};

/// How many exclusions of each sort a shape remembers.
const MOST_NOTES: usize = 16;

/// A field says nothing about the kinds that it does not apply to, nor about those not in `kinds`.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub kinds: Kinds,
    pub ints: Ints,
    pub floats: Floats,
    pub length: Ints,
    pub text: Text,
    /// Of a list or record.
    pub ty: Option<Arc<Type>>,
    /// It equals none of these.
    pub except: Vec<Value>,
}

/// The floats from `lo` to `hi`, which may be none, and perhaps NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Floats {
    pub lo: f64,
    pub hi: f64,
    pub has_nan: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Text {
    pub is_lower: bool,
    pub is_upper: bool,
    pub is_trimmed: bool,
    pub has: Vec<Part>,
    pub lacks: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub text: Arc<String>,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Anywhere,
    Start,
    End,
}

impl Floats {
    pub const ALL: Self = Self { lo: f64::NEG_INFINITY, hi: f64::INFINITY, has_nan: true };

    fn meet(self, other: Self) -> Option<Self> {
        let has_nan = self.has_nan && other.has_nan;
        let both = Self { lo: self.lo.max(other.lo), hi: self.hi.min(other.hi), has_nan };
        (both.lo <= both.hi || has_nan).then_some(both)
    }

    pub fn join(self, other: Self) -> Self {
        Self { lo: self.lo.min(other.lo), hi: self.hi.max(other.hi), has_nan: self.has_nan || other.has_nan }
    }
}

impl Part {
    fn is_in(&self, text: &str) -> bool {
        match self.place {
            Place::Anywhere => text.contains(self.text.as_str()),
            Place::Start => text.starts_with(self.text.as_str()),
            Place::End => text.ends_with(self.text.as_str()),
        }
    }

    fn follows_from(&self, other: &Self) -> bool {
        (self.place == Place::Anywhere || self.place == other.place) && self.is_in(&other.text)
    }
}

impl Text {
    /// Whether a text that has this part can be one of these.
    pub fn may_have(&self, part: &Part) -> bool {
        let is_lacked = |lacked: &Part| lacked.follows_from(part);
        self.has_case_of(&part.text) && !self.lacks.iter().any(is_lacked)
    }

    pub fn may_lack(&self, part: &Part) -> bool {
        !part.text.is_empty() && !self.has.iter().any(|had| part.follows_from(had))
    }

    fn has_case_of(&self, text: &str) -> bool {
        let has = |case: fn(&u8) -> bool| text.as_bytes().iter().any(case);
        !(self.is_lower && has(u8::is_ascii_uppercase) || self.is_upper && has(u8::is_ascii_lowercase))
    }

    fn admits(&self, text: &str) -> bool {
        self.has_case_of(text)
            && (!self.is_trimmed || text.trim_ascii() == text)
            && self.has.iter().all(|part| part.is_in(text))
            && !self.lacks.iter().any(|part| part.is_in(text))
    }

    fn meet(&self, other: &Self) -> Option<Self> {
        let both = Self {
            is_lower: self.is_lower || other.is_lower,
            is_upper: self.is_upper || other.is_upper,
            is_trimmed: self.is_trimmed || other.is_trimmed,
            has: union(&self.has, &other.has),
            lacks: union(&self.lacks, &other.lacks),
        };
        both.has.iter().all(|part| both.may_have(part)).then_some(both)
    }

    fn join(self, other: Self) -> Self {
        let common =
            |own: Vec<Part>, others: &[Part]| own.into_iter().filter(|p| others.contains(p)).collect();
        Self {
            is_lower: self.is_lower && other.is_lower,
            is_upper: self.is_upper && other.is_upper,
            is_trimmed: self.is_trimmed && other.is_trimmed,
            has: common(self.has, &other.has),
            lacks: common(self.lacks, &other.lacks),
        }
    }
}

fn union<T: Clone + PartialEq>(own: &[T], others: &[T]) -> Vec<T> {
    own.iter().chain(others.iter().filter(|each| !own.contains(each))).take(MOST_NOTES).cloned().collect()
}

pub fn length_of(value: &Value) -> Option<i64> {
    match value {
        Value::Str(text) => Some(text.chars().count() as i64),
        Value::List(items) => Some(items.len() as i64),
        Value::Record(fields) => Some(fields.len() as i64),
        _ => None,
    }
}

impl Shape {
    pub const NESTED: Kinds = Kinds(Kinds::LIST.0 | Kinds::RECORD.0);
    pub const SIZED: Kinds = Kinds(Kinds::STR.0 | Self::NESTED.0);
    /// The other kinds have so few values that they are always listed.
    pub const KINDS: Kinds = Kinds(Kinds::NUMBER.0 | Self::SIZED.0);

    pub fn new(kinds: Kinds) -> Self {
        Self {
            kinds: kinds.only(Self::KINDS),
            ints: Ints::ALL,
            floats: Floats::ALL,
            length: Ints::NATURAL,
            text: Text::default(),
            ty: None,
            except: Vec::new(),
        }
    }

    /// A shape that holds this value, and what is like it.
    pub fn around(value: &Value) -> Self {
        let shape = Self::new(value.kind());
        match *value {
            Value::Int(number) => Self { ints: Ints::just(number), ..shape },
            Value::Float(number) if !number.is_nan() => {
                Self { floats: Floats { lo: number, hi: number, has_nan: false }, ..shape }
            }
            _ => Self { length: length_of(value).map_or(Ints::NATURAL, Ints::just), ..shape },
        }
    }

    /// Whether it holds every value of its kinds.
    pub fn is_open(&self) -> bool {
        let is_free = self.ints == Ints::ALL && self.floats == Floats::ALL && self.length == Ints::NATURAL;
        is_free && self.except.is_empty() && self.ty.is_none() && self.text == Text::default()
    }

    pub fn may_be_false(&self) -> bool {
        let is_excepted = |kind| self.except.iter().any(|value| value.kind() == kind && !value.is_truthy());
        let may_be_empty = |kind| {
            self.kinds.meets(kind) && !is_excepted(kind) && (kind != Kinds::STR || self.text.has.is_empty())
        };
        self.may_equal(&Value::Int(0))
            || self.length.contains(0)
                && [Kinds::STR, Kinds::LIST, Kinds::RECORD].into_iter().any(may_be_empty)
    }

    pub fn admits(&self, value: &Value) -> bool {
        let ty = self.ty.as_ref().filter(|_| Self::NESTED.meets(value.kind()));
        self.admits_untyped(value) && ty.is_none_or(|ty| ty.holds(value))
    }

    fn admits_untyped(&self, value: &Value) -> bool {
        let fits = || match value {
            Value::Int(number) => self.ints.contains(*number),
            Value::Float(number) if number.is_nan() => self.floats.has_nan,
            Value::Float(number) => (self.floats.lo..=self.floats.hi).contains(number),
            Value::Str(text) if !self.text.admits(text) => false,
            _ => {
                self.length == Ints::NATURAL || length_of(value).is_some_and(|own| self.length.contains(own))
            }
        };
        self.kinds.meets(value.kind()) && fits() && !self.except.iter().any(|other| other.equals(value))
    }

    /// Whether it holds a value that equals this one, as `1.0` equals `1`.
    pub fn may_equal(&self, value: &Value) -> bool {
        match value.as_number() {
            Some(number) if number.abs() > 1e15 => self.kinds.meets(Kinds::NUMBER),
            Some(number) => {
                self.admits(&Value::Float(number))
                    || number.fract() == 0.0 && self.admits(&Value::Int(number as i64))
            }
            // Lists that are equal need not be of one type.
            None => self.admits_untyped(value),
        }
    }

    pub fn meet(&self, other: &Self) -> Self {
        let mut both = Self::new(self.kinds.only(other.kinds));
        both.except = union(&self.except, &other.except);
        both.ty = self.ty.clone().or_else(|| other.ty.clone());
        let (mut ints, mut length) = (self.ints.meet(other.ints), self.length.meet(other.length));
        for value in &both.except {
            match value {
                Value::Int(number) => ints = ints.and_then(|ints| ints.without(*number)),
                _ if length_of(value) == Some(0) && both.kinds.only(Self::SIZED) == value.kind() => {
                    length = length.and_then(|length| length.without(0));
                }
                _ => {}
            }
        }
        fn keep<T>(kinds: &mut Kinds, of: Kinds, field: &mut T, met: Option<T>) {
            match met {
                Some(met) if kinds.meets(of) => *field = met,
                _ => *kinds = kinds.without(of),
            }
        }
        keep(&mut both.kinds, Kinds::INT, &mut both.ints, ints);
        keep(&mut both.kinds, Kinds::FLOAT, &mut both.floats, self.floats.meet(other.floats));
        keep(&mut both.kinds, Self::SIZED, &mut both.length, length);
        keep(&mut both.kinds, Kinds::STR, &mut both.text, self.text.meet(&other.text));
        both
    }

    pub fn join(&self, other: &Self) -> Self {
        fn field<T>(shapes: [&Shape; 2], of: Kinds, read: fn(&Shape) -> T, join: fn(T, T) -> T) -> T {
            let present = shapes.into_iter().filter(|shape| shape.kinds.meets(of));
            present.map(read).reduce(join).unwrap_or_else(|| read(&Shape::new(Kinds::NONE)))
        }
        let both = [self, other];
        let mut except = union(&self.except, &other.except);
        except.retain(|value| !self.may_equal(value) && !other.may_equal(value));
        Self {
            kinds: self.kinds | other.kinds,
            ints: field(both, Kinds::INT, |shape| shape.ints, Ints::join),
            floats: field(both, Kinds::FLOAT, |shape| shape.floats, Floats::join),
            length: field(both, Self::SIZED, |shape| shape.length, Ints::join),
            text: field(both, Kinds::STR, |shape| shape.text.clone(), Text::join),
            ty: field(
                both,
                Self::NESTED,
                |shape| shape.ty.clone(),
                |a, b| a.filter(|a| Some(a) == b.as_ref()),
            ),
            except,
        }
    }

    /// Gives up whatever has moved since `before`, so that a loop's values settle.
    pub fn widened_from(self, before: &Self) -> Self {
        Self {
            ints: self.ints.widened_from(before.ints),
            floats: if self.floats == before.floats { self.floats } else { Floats::ALL },
            length: self.length.widened_from(before.length),
            except: self.except.into_iter().filter(|value| before.except.contains(value)).collect(),
            ..self
        }
    }
}
