//! What the outcome of a test tells about its operands.

use super::shape::{Floats, Part, Place, Text};
use super::{Ints, Possible, Shape};
use crate::ir::{Kinds, Op, Value};

/// Past this, floats no longer tell neighbouring integers apart.
const EXACT: f64 = 1e15;

/// The values of operand `index` with which the test can come out as `truth`.
/// `None` for an operator that is no test that this module knows.
pub fn narrow(op: &Op, operands: &[Possible], index: usize, truth: bool) -> Option<Possible> {
    let own = &operands[index];
    Some(match (op, operands) {
        (Op::Is(kinds), [_]) => own.only(if truth { *kinds } else { Kinds::ALL.without(*kinds) }),
        (Op::Eq, [_, _]) if truth => equal(own, &operands[1 - index]),
        (Op::Eq, [_, _]) => {
            operands[1 - index].single().map_or_else(|| own.clone(), |other| unequal(own, other))
        }
        (Op::Lt | Op::Le, [_, _]) => {
            // Where `a < b` is false, `b <= a` holds or one of them is NaN.
            let order = Order {
                is_below: (index == 0) == truth,
                is_strict: (*op == Op::Lt) == truth,
                or_nan: !truth,
            };
            ordered(own, &operands[1 - index], order)
        }
        (Op::In, [part, whole]) => match (index, part.single(), whole.single()) {
            (0, _, Some(Value::List(items))) if truth => equal(own, &items.iter().cloned().collect()),
            (0, _, Some(Value::List(items))) => {
                items.iter().take(16).fold(own.clone(), |own, item| unequal(&own, item))
            }
            (1, Some(part), _) => holding(own, part, Place::Anywhere, truth),
            _ => own.clone(),
        },
        (Op::StartsWith | Op::EndsWith, [_, part]) => match part.single().filter(|_| index == 0) {
            Some(part) => {
                holding(own, part, if *op == Op::StartsWith { Place::Start } else { Place::End }, truth)
            }
            None => own.clone(),
        },
        _ => return None,
    })
}

fn equal(own: &Possible, other: &Possible) -> Possible {
    let may_equal = |value: &Value| {
        other.listed().any(|each| each.equals(value)) || other.rest.iter().any(|shape| shape.may_equal(value))
    };
    own.filter(may_equal, |shape| {
        let mut alike =
            other.rest.as_deref().map_or_else(Possible::default, |other| shape_alike(other).into());
        for value in other.listed() {
            match value.as_number() {
                Some(number) if number.abs() < EXACT => {
                    alike.add(&number.into());
                    alike.add(&if number.fract() == 0.0 { (number as i64).into() } else { number.into() });
                }
                None if !value.kind().meets(Shape::NESTED) => alike.add(value),
                _ => alike.add_shape(shape_alike(&Shape::around(value))),
            }
        }
        Possible::from(shape.clone()).meet(&alike)
    })
}

/// All that equals something of this shape.
fn shape_alike(shape: &Shape) -> Shape {
    let mut alike = Shape { floats: Floats::ALL, ty: None, ..shape.clone() };
    if shape.kinds.meets(Kinds::FLOAT) {
        alike.ints = Ints::ALL;
    }
    if shape.kinds.meets(Kinds::NUMBER) {
        alike.kinds = shape.kinds | Kinds::NUMBER;
    }
    alike
}

fn unequal(own: &Possible, other: &Value) -> Possible {
    let others = || Shape { except: vec![other.clone()], ..Shape::new(Kinds::ALL) };
    own.filter(
        |value| !value.equals(other),
        |shape| if shape.may_equal(other) { shape.meet(&others()) } else { shape.clone() }.into(),
    )
}

#[derive(Clone, Copy)]
struct Order {
    is_below: bool,
    is_strict: bool,
    or_nan: bool,
}

fn ordered(own: &Possible, other: &Possible, order: Order) -> Possible {
    let numeric = Kinds::NUMBER | Kinds::BOOL;
    let mut comparable = other.kinds().only(Kinds::STR | Kinds::LIST);
    let Some(numbers) = as_floats(other) else { return own.only(comparable) };
    comparable = comparable | numeric;
    let (end, has_nan) = (if order.is_below { numbers.hi } else { numbers.lo }, order.or_nan);
    if has_nan && numbers.has_nan || end.abs() > EXACT {
        return own.only(comparable);
    }
    let floats = if order.is_below {
        Floats { hi: if order.is_strict { end.next_down() } else { end }, has_nan, ..Floats::ALL }
    } else {
        Floats { lo: if order.is_strict { end.next_up() } else { end }, has_nan, ..Floats::ALL }
    };
    let ints = Ints::between(floats.lo.ceil() as i64, floats.hi.floor() as i64);
    let allowed = Shape { ints, floats, ..Shape::new(comparable) };
    let passes = |value: &Value| allowed.admits(&value.as_int().map_or_else(|| value.clone(), Value::Int));
    own.filter(passes, |shape| shape.meet(&allowed).into())
}

/// A range that holds all the numbers among them.
fn as_floats(possible: &Possible) -> Option<Floats> {
    let mut floats = possible.only(Kinds::FLOAT);
    floats.unlist(Kinds::FLOAT);
    let ints = possible.ints().map(|ints| Floats { lo: ints.lo as f64, hi: ints.hi as f64, has_nan: false });
    floats.rest.map(|shape| shape.floats).into_iter().chain(ints).reduce(Floats::join)
}

fn holding(own: &Possible, part: &Value, place: Place, truth: bool) -> Possible {
    let holds = |whole: &Value| match place {
        Place::Anywhere => Op::In.apply(&[part.clone(), whole.clone()]),
        Place::Start => Op::StartsWith.apply(&[whole.clone(), part.clone()]),
        Place::End => Op::EndsWith.apply(&[whole.clone(), part.clone()]),
    };
    own.filter(
        |whole| holds(whole) == Ok(truth.into()),
        |shape| {
            let mut allowed = Shape::new(if place == Place::Anywhere { Shape::NESTED } else { Kinds::NONE });
            if let Value::Str(text) = part {
                let part = Part { text: text.clone(), place };
                if truth || shape.text.may_lack(&part) {
                    let (has, lacks) = if truth { (vec![part], vec![]) } else { (vec![], vec![part]) };
                    allowed.kinds = allowed.kinds | Kinds::STR;
                    allowed.text = Text { has, lacks, ..Text::default() };
                }
            }
            shape.meet(&allowed).into()
        },
    )
}
