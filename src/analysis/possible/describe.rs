//! Possible values in words.

use std::fmt;

use super::{Ints, Possible, Shape};
use crate::ir::{Kinds, Value};

const MOST_SHOWN: usize = 8;
const MOST_CHARACTERS: usize = 40;

/// `an integer from 0 to 3`, `"bug" or "idea"`, `anything`.
impl fmt::Display for Possible {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.is_anything() {
            return out.write_str("anything");
        }
        let mut shown = self.clone();
        if self.listed().filter(|value| value.kind() == Kinds::INT).count() > 3 {
            shown.unlist(Kinds::INT);
        }
        let mut parts: Vec<_> = shown.listed().take(MOST_SHOWN).map(value).collect();
        if let more @ 1.. = shown.listed().skip(MOST_SHOWN).count() {
            parts.push(format!("{more} more"));
        }
        parts.extend(shown.rest.iter().flat_map(|shape| describe(shape)));
        match parts.split_last() {
            None => out.write_str("nothing"),
            Some((only, [])) => out.write_str(only),
            Some((last, others)) => write!(out, "{} or {last}", others.join(", ")),
        }
    }
}

fn value(value: &Value) -> String {
    if !value.is_set() {
        return "undefined".into();
    }
    let json = value.to_json();
    match json.char_indices().nth(MOST_CHARACTERS) {
        Some((cut, _)) => format!("{}…", &json[..cut]),
        None => json,
    }
}

fn describe(shape: &Shape) -> impl Iterator<Item = String> {
    let number = if shape.kinds.meets(Kinds::FLOAT) { "a number".into() } else { integer(shape.ints) };
    let text = match &shape.text {
        text if text.is_lower => "text in lower case",
        text if text.is_upper => "text in upper case",
        text if text.is_trimmed => "text with no space around it",
        _ => "text",
    };
    let list = match (shape.length.lo, shape.length.most()) {
        (lo, Some(hi)) if lo == hi => format!("a list of {hi}"),
        (_, Some(hi)) => format!("a list of at most {hi}"),
        (0, None) => "a list".into(),
        (lo, None) => format!("a list of at least {lo}"),
    };
    let all = [
        (Kinds::NUMBER, number),
        (Kinds::STR, text.into()),
        (Kinds::LIST, list),
        (Kinds::RECORD, "a record".into()),
    ];
    all.into_iter().filter(|(kinds, _)| shape.kinds.meets(*kinds)).map(|(_, words)| words)
}

fn integer(ints: Ints) -> String {
    match (ints.least(), ints.most()) {
        (Some(lo), Some(hi)) if lo == hi => lo.to_string(),
        (Some(lo), Some(hi)) => format!("an integer from {lo} to {hi}"),
        (Some(lo), None) => format!("an integer of at least {lo}"),
        (None, Some(hi)) => format!("an integer of at most {hi}"),
        (None, None) => "an integer".into(),
    }
}
