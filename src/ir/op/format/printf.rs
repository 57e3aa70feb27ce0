//! `format % values`.

use super::spec::{Spec, take, take_number};
use crate::ir::op::text::to_int;
use crate::ir::value::text_fits;
use crate::ir::{Op, Value};

/// A lone record gives the values of places such as `%(name)s` too.
pub fn printf(format: &str, values: &[Value]) -> Result<String, String> {
    let (mut rest, mut unused, mut text) = (format, values.iter(), String::new());
    let mut next = || unused.next().cloned().ok_or("the format has more places than there are values");
    while let Some((plain, place)) = rest.split_once('%') {
        text += plain;
        rest = place;
        if take(&mut rest, "%").is_some() {
            text.push('%');
            continue;
        }
        let named = match (rest.strip_prefix('(').and_then(|named| named.split_once(')')), values) {
            (Some((name, after)), [record]) => {
                rest = after;
                Some(Op::Index.apply(&[record.clone(), name.into()])?)
            }
            _ => None,
        };
        let spec = parse(&mut rest, || next().ok()?.as_int()).ok_or("a `%` in the format starts no place")?;
        let value = named.map_or_else(&mut next, Ok)?;
        let written = &place[..place.len() - rest.len()];
        text += &write(spec, &value)
            .ok_or_else(|| format!("the format `%{written}` does not fit {}", value.kind()))?;
        text_fits(text.len())?;
    }
    // Python takes a lone list or dict for a mapping, of which nothing need be used.
    if unused.next().is_some() && !matches!(values, [Value::List(_) | Value::Record(_) | Value::Unset]) {
        return Err("the format has fewer places than there are values".into());
    }
    Ok(text + rest)
}

/// `given` takes the value for a `*`.
fn parse(rest: &mut &str, mut given: impl FnMut() -> Option<i64>) -> Option<Spec> {
    let flags: String = std::iter::from_fn(|| take(rest, "#0-+ ")).collect();
    let mut number = |rest: &mut &str| match take(rest, "*") {
        Some(_) => given(),
        None => take_number(rest).unwrap_or(0).try_into().ok(),
    };
    let width = number(rest)?;
    let precision = if take(rest, ".").is_some() { Some(number(rest)?.max(0) as usize) } else { None };
    take(rest, "hlL");
    let is_left = flags.contains('-') || width < 0;
    Some(Spec {
        align: is_left.then_some('<'),
        sign: ['+', ' '].into_iter().find(|sign| flags.contains(*sign)),
        is_alternate: flags.contains('#'),
        pads_with_zeros: flags.contains('0') && !is_left,
        width: width.unsigned_abs() as usize,
        precision,
        kind: Some(take(rest, "acdeEfFgGiorsuxX")?),
        ..Spec::default()
    })
}

fn write(spec: Spec, value: &Value) -> Option<String> {
    let Spec { width, precision, .. } = spec;
    let as_text = Spec { align: spec.align.or(Some('>')), width, precision, ..Spec::default() };
    match (spec.kind?, value) {
        ('s', _) => as_text.write(&value.python_text().into_owned().into()),
        ('r' | 'a', _) => as_text.write(&value.python_repr().into()),
        ('c', Value::Str(text)) if text.chars().count() == 1 => as_text.write(value),
        ('d' | 'i' | 'u', Value::Float(_)) => {
            spec.integer(to_int(value).ok()?.as_int()?, precision.unwrap_or(0))
        }
        ('d' | 'i' | 'u' | 'o' | 'x' | 'X', _) => spec.integer(value.as_int()?, precision.unwrap_or(0)),
        _ => spec.write(value),
    }
}
