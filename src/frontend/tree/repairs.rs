//! What PyYAML and `JSON.parse` accept and the parsers refuse. Such a text is parsed again from a
//! copy of the same length in which the spot is harmless, so that every span still fits.

use std::ops::Range;

use super::arena::Arena;
use super::inside::line_length;
use super::wording::{Fault, Repair};

/// Each repair costs a whole parse.
const MOST_REPAIRS: usize = 20;

/// Fills an arena with what stands before any fault.
pub type Reader = for<'a> fn(&'a str, &mut Arena<'a>) -> Result<(), Fault>;

pub fn read(text: &str, reader: Reader) -> (Arena<'_>, Option<Fault>) {
    let mut arena = Arena::for_text(text);
    let mut fault = reader(text, &mut arena).err();
    let mut copy = None;
    for _ in 0..MOST_REPAIRS {
        let Some((repair, at)) =
            fault.as_ref().and_then(|fault| Some((fault.repair?, fault.span.start as usize)))
        else {
            break;
        };
        let copy = copy.get_or_insert_with(|| text.to_owned());
        if !repair.apply(copy, at) {
            break;
        }
        let mut repaired = Arena::for_text(copy);
        fault = reader(copy, &mut repaired).err();
        arena = repaired.rebased(copy, text);
    }
    (arena, fault)
}

impl Repair {
    /// Tells whether it changed anything.
    fn apply(self, text: &mut String, at: usize) -> bool {
        let rest = &text[at..];
        let spots: Vec<(Range<usize>, String)> = match self {
            Self::Comment
                if rest.starts_with('#') && text[..at].ends_with(['\'', '"', '[', ']', '{', '}', ',']) =>
            {
                let length = line_length(rest).0;
                vec![(at..at + length, " ".repeat(length))]
            }
            Self::Dash if rest.starts_with('-') => vec![(at..at + 1, "x".into())],
            Self::JsonSurrogates => lone_surrogates(text, 0, None),
            Self::YamlSurrogates => lone_surrogates(text, at + 1, Some(b'"')),
            _ => Vec::new(),
        };
        spots.iter().for_each(|(range, harmless)| text.replace_range(range.clone(), harmless));
        !spots.is_empty()
    }
}

/// Each up to the closing quote, or with none to the end, and the escape that stands in for it.
fn lone_surrogates(text: &str, mut from: usize, closing: Option<u8>) -> Vec<(Range<usize>, String)> {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut found = Vec::new();
    while let Some(&byte) = text.as_bytes().get(from).filter(|&&byte| Some(byte) != closing) {
        if byte != b'\\' {
            from += 1;
            continue;
        }
        from += match (unit(from), unit(from + 6)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => 12,
            (Some(0xd800..=0xdfff), _) => {
                found.push((from..from + 6, "\\ufffd".into()));
                6
            }
            _ => 2,
        };
    }
    found
}
