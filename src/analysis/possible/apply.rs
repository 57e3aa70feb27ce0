//! What an operator gives for possible operands.

use std::sync::Arc;

use smallvec::SmallVec;

use super::shape::Text;
use super::{Ints, Possible, Shape, narrow};
use crate::ir::op::jinja::JinjaOp;
use crate::ir::op::library::LibraryOp;
use crate::ir::op::pipeline::PipelineOp;
use crate::ir::{Evaluated, Kinds, Op, Type, Value};

/// How many combinations of listed operands are tried one by one.
const MOST_COMBINATIONS: usize = 64;
/// The size, in items or tens of bytes, up to which a computed value is kept as it is.
const SMALL: usize = 256;

const WHOLE: Kinds = Kinds(Kinds::INT.0 | Kinds::BOOL.0);
const NUMERIC: Kinds = Kinds(Kinds::NUMBER.0 | Kinds::BOOL.0);

pub fn is_small(value: &Value) -> bool {
    fn fits(value: &Value, room: &mut usize) -> bool {
        *room = room.saturating_sub(1 + value.as_str().map_or(0, |text| text.len() / 10));
        *room > 0
            && match value {
                Value::List(items) => items.iter().all(|item| fits(item, room)),
                Value::Record(fields) => fields.values().all(|field| fits(field, room)),
                _ => true,
            }
    }
    fits(value, &mut { SMALL })
}

/// What a run would compute, unless that is large.
pub fn apply_exactly(op: &Op, operands: &[Value]) -> Option<Evaluated> {
    if op.may_outgrow(operands, SMALL as u64) {
        return None;
    }
    Some(op.apply(operands)).filter(|result| result.as_ref().ok().is_none_or(is_small))
}

/// Every outcome, where the operands are few.
fn outcomes(op: &Op, operands: &[Possible]) -> Option<SmallVec<[Evaluated; 2]>> {
    if operands.iter().any(|operand| operand.rest.is_some()) {
        return None;
    }
    let choices: SmallVec<[_; 3]> = operands.iter().filter_map(Possible::few).collect();
    let count = choices.iter().try_fold(1usize, |count, values| count.checked_mul(values.len()))?;
    let combination = |mut number: usize| {
        let mut pick = |values: &[Value]| {
            let value = values[number % values.len()].clone();
            number /= values.len();
            value
        };
        apply_exactly(op, &choices.iter().map(|values| pick(values)).collect::<SmallVec<[_; 3]>>())
    };
    (count <= MOST_COMBINATIONS).then(|| (0..count).map(combination).collect())?
}

/// All that the operator can give where it does not fail.
pub fn apply(op: &Op, operands: &[Possible]) -> Possible {
    if operands.iter().any(Possible::is_empty) {
        return Possible::default();
    }
    if let Some(outcomes) = outcomes(op, operands) {
        return outcomes.into_iter().flatten().collect();
    }
    test(op, operands)
        .or_else(|| arithmetic(op, operands))
        .or_else(|| collection(op, operands))
        .or_else(|| conversion(op, operands))
        .unwrap_or_else(|| op.returns().into())
}

/// Leaves out that an integer may overflow, or a text or list outgrow its limit.
pub fn may_fail(op: &Op, operands: &[Possible]) -> bool {
    if let Some(outcomes) = outcomes(op, operands) {
        return outcomes.iter().any(Result::is_err);
    }
    let all = |kinds| operands.iter().all(|operand| operand.is(kinds));
    let is_total = match (op, operands) {
        (Op::Pipeline(PipelineOp::ReadAs | PipelineOp::Unescape), _) | (Op::Int | Op::Float, [_, _]) => true,
        (Op::Add, _) => all(NUMERIC) || all(Kinds::STR) || all(Kinds::LIST),
        (Op::Lt | Op::Le | Op::Gt | Op::Ge, _) | (Op::Min | Op::Max, [_, _, ..]) => {
            all(NUMERIC) || all(Kinds::STR)
        }
        (Op::Sub | Op::Mul | Op::Neg | Op::Float, _) => all(NUMERIC),
        (Op::Div | Op::FloorDiv | Op::Mod, [_, divisor]) => all(NUMERIC) && !divisor.can_be(false),
        (Op::Int | Op::Jinja(JinjaOp::Int), _) => all(WHOLE),
        (Op::Len, _) => all(Shape::SIZED | Kinds::UNSET),
        (Op::In, [_, whole]) => whole.is(Shape::NESTED | Kinds::UNSET) || all(Kinds::STR),
        (Op::Lower | Op::Upper | Op::Trim | Op::StartsWith | Op::EndsWith, _) => all(Kinds::STR),
        (Op::Merge | Op::Pipeline(PipelineOp::CodeFields), _) => all(Kinds::RECORD),
        (Op::Slice, [whole, ends @ ..]) => {
            whole.is(Kinds::STR | Kinds::LIST) && ends.iter().all(|end| end.is(WHOLE | Kinds::NULL))
        }
        (Op::Jinja(JinjaOp::Only(kinds)), [value, _]) => value.is(*kinds),
        _ => false,
    };
    !is_total
}

fn test(op: &Op, operands: &[Possible]) -> Option<Possible> {
    match (op, operands) {
        (Op::Not, [value]) => Some(Possible::booleans(value.can_be(false), value.can_be(true))),
        (Op::Bool, [value]) => Some(Possible::booleans(value.can_be(true), value.can_be(false))),
        (Op::Is(kinds), [value]) => Some(Possible::booleans(value.kinds().meets(*kinds), !value.is(*kinds))),
        _ => {
            let can_be = |truth| {
                (0..operands.len())
                    .try_fold(true, |can, index| Some(can && !narrow(op, operands, index, truth)?.is_empty()))
            };
            (op.returns() == Kinds::BOOL).then(|| Some(Possible::booleans(can_be(true)?, can_be(false)?)))?
        }
    }
}

fn arithmetic(op: &Op, operands: &[Possible]) -> Option<Possible> {
    if !matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Neg | Op::FloorDiv | Op::Mod | Op::Min | Op::Max) {
        return None;
    }
    let ints = operands.iter().map(Possible::ints).collect::<Option<SmallVec<[_; 2]>>>().unwrap_or_default();
    let positive = |divisor: &Ints| divisor.single().filter(|divisor| *divisor > 0);
    let whole = match (op, &ints[..]) {
        (Op::Add, [a, b]) => Some(a.plus(*b)),
        (Op::Sub, [a, b]) => Some(a.minus(*b)),
        (Op::Mul, [a, b]) => Some(a.times(*b)),
        (Op::Neg, [a]) => Some(Ints::just(0).minus(*a)),
        (Op::FloorDiv, [a, b]) => Some(positive(b).map_or(Ints::ALL, |divisor| a.floor_divided(divisor))),
        (Op::Mod, [_, b]) => Some(positive(b).map_or(Ints::ALL, |divisor| Ints::between(0, divisor - 1))),
        (Op::Min | Op::Max, [a, b]) if operands.iter().all(|operand| operand.is(Kinds::INT)) => {
            let pick = if *op == Op::Min { i64::min } else { i64::max };
            return Some(Ints::between(pick(a.lo, b.lo), pick(a.hi, b.hi)).into());
        }
        (Op::Min | Op::Max, _) => return None,
        _ => None,
    };
    let all = |kinds| operands.iter().all(|operand| operand.kinds().meets(kinds));
    let any = |kinds| operands.iter().any(|operand| operand.kinds().meets(kinds));
    let mut result = whole.map(Possible::from).unwrap_or_default();
    if all(NUMERIC) && any(Kinds::FLOAT) {
        result = result.join(&Kinds::FLOAT.into());
    }
    for kind in [Kinds::STR, Kinds::LIST] {
        if *op == Op::Add && all(kind) {
            let length =
                operands.iter().filter_map(|operand| operand.only(kind).length()).reduce(Ints::plus)?;
            result = result.join(&sized(kind, length));
        } else if *op == Op::Mul && any(kind) {
            result = result.join(&kind.into());
        }
    }
    Some(result)
}

fn sized(kinds: Kinds, length: Ints) -> Possible {
    Shape { length, ..Shape::new(kinds) }.into()
}

fn collection(op: &Op, operands: &[Possible]) -> Option<Possible> {
    Some(match (op, operands) {
        (Op::Len, [value]) => value.length().map(Possible::from).unwrap_or_default(),
        (Op::FirstSet, [first, rest @ ..]) if first.kinds().meets(Kinds::UNSET) => {
            first.only(Kinds::SET).join(&apply(op, rest))
        }
        (Op::FirstSet, [first, ..]) => first.clone(),
        (Op::Index, [whole, key]) => part(whole, key)?,
        (Op::Lookup, [whole, key]) => {
            let has_field = whole.is(Kinds::RECORD) && whole.lists_nothing();
            let found = part(whole, key)?;
            if has_field { found } else { found.join(&Value::Unset.into()) }
        }
        (Op::Slice, [whole, start, stop]) => {
            let length = whole.length()?;
            let end = |end: &Possible| end.single().and_then(Value::as_int).filter(|end| *end >= 0);
            let length = match (end(start), end(stop)) {
                (Some(start), _) if stop.is(Kinds::NULL) => {
                    let left = length.minus(Ints::just(start));
                    Ints::between(left.lo.max(0), left.hi.max(0))
                }
                (_, stop) => Ints::between(0, length.hi.min(stop.unwrap_or(i64::MAX))),
            };
            sized(whole.kinds().only(Kinds::STR | Kinds::LIST), length)
        }
        (Op::Range, [start, stop]) => {
            let span = stop.ints()?.minus(start.ints()?);
            list_of(Type::Int, Ints::between(span.lo.max(0), span.hi.max(0)))
        }
        (Op::Library(LibraryOp::Chunks), [list, size]) => {
            let (length, size) =
                (list.only(Kinds::LIST).length()?, size.ints()?.single().filter(|size| *size > 0)?);
            list_of(Type::list(Type::Any), length.plus(Ints::just(size - 1)).floor_divided(size))
        }
        _ => return None,
    })
}

fn list_of(item: Type, length: Ints) -> Possible {
    Shape { length, ty: Some(Arc::new(Type::list(item))), ..Shape::new(Kinds::LIST) }.into()
}

/// The item or field, where a type tells what it is.
fn part(whole: &Possible, key: &Possible) -> Option<Possible> {
    if whole.is(Kinds::LIST) {
        return Some(whole.items());
    }
    let (shape, name) = (whole.rest.as_deref()?, key.single()?.as_str()?);
    let listed: Possible = whole.listed().filter_map(|value| value.get(name)).cloned().collect();
    match shape.ty.as_deref() {
        _ if !shape.kinds.meets(Kinds::RECORD) && whole.lists_nothing() => Some(listed),
        Some(Type::Record(fields)) => {
            let (_, ty) = fields.iter().find(|(field, ty)| field == name && !ty.is_any())?;
            Some(listed.join(&ty.into()))
        }
        _ => None,
    }
}

fn conversion(op: &Op, operands: &[Possible]) -> Option<Possible> {
    let text = |value: &Possible, change: fn(Text) -> Text| {
        let own = value.rest.as_deref().filter(|_| value.lists_nothing()).map(|shape| &shape.text);
        let kept = own.map_or_else(Text::default, |own| Text { has: Vec::new(), lacks: Vec::new(), ..*own });
        Shape { text: change(kept), ..Shape::new(Kinds::STR) }.into()
    };
    Some(match (op, operands) {
        (Op::Lower, [value]) => text(value, |text| Text { is_lower: true, is_upper: false, ..text }),
        (Op::Upper, [value]) => text(value, |text| Text { is_lower: false, is_upper: true, ..text }),
        (Op::Trim, [value]) => text(value, |text| Text { is_trimmed: true, ..text }),
        (Op::Int | Op::Jinja(JinjaOp::Int), [_, fallback @ ..]) => {
            fallback.iter().fold(Kinds::INT.into(), |all: Possible, fallback| all.join(fallback))
        }
        (Op::Float, [_, fallback @ ..]) => {
            fallback.iter().fold(Kinds::FLOAT.into(), |all: Possible, fallback| all.join(fallback))
        }
        (Op::Admit(ty), [_]) if !ty.is_any() => (&**ty).into(),
        (Op::Jinja(JinjaOp::Only(kinds)), [value, _]) => value.only(*kinds),
        (Op::Pipeline(PipelineOp::Unescape), [value]) => {
            let changed = value.kinds().only(Kinds::STR | Kinds::RECORD);
            value.only(Kinds::ALL.without(changed)).join(&changed.into())
        }
        // Only the kind of the current value matters, so one of each kind stands for all.
        (Op::Pipeline(PipelineOp::ReadAs), [written, current]) if let Some(values) = written.few() => {
            let samples = [
                Value::Unset,
                Value::Null,
                false.into(),
                0.into(),
                0.0.into(),
                "".into(),
                Value::list([]),
                Value::record::<&str>([]),
            ];
            let samples = samples.iter().filter(|sample| current.kinds().meets(sample.kind()));
            let read = |sample: &Value| {
                Vec::from_iter(
                    values.iter().filter_map(|value| op.apply(&[value.clone(), sample.clone()]).ok()),
                )
            };
            samples.flat_map(read).collect()
        }
        (Op::Pipeline(PipelineOp::ReadAs), [_, current]) => {
            let kinds = current.kinds();
            let parsed = if kinds.meets(Shape::NESTED) { Kinds::SET } else { kinds.only(Kinds::SET) };
            let null = if kinds.meets(Kinds::UNSET) { Kinds::NULL } else { Kinds::NONE };
            let text = if kinds.meets(Kinds::NUMBER) { Kinds::STR } else { Kinds::NONE };
            (parsed | null | text).into()
        }
        (Op::Pipeline(PipelineOp::Structured(fields)), _) => {
            // The platform converts each field loosely, so only its kind is known.
            let loose =
                |ty: &Type| if ty.kinds().meets(Shape::NESTED) { Type::Any } else { ty.clone().optional() };
            (&Type::Record(fields.iter().map(|(name, ty)| (name.clone(), loose(ty))).collect())).into()
        }
        _ => return None,
    })
}
