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
            Self::Surrogates => {
                lone_surrogates(text, at).into_iter().map(|at| (at..at + 6, "\\ufffd".into())).collect()
            }
            _ => Vec::new(),
        };
        spots.iter().for_each(|(range, harmless)| text.replace_range(range.clone(), harmless));
        !spots.is_empty()
    }
}

/// Those on the line of `at`, or failing that on the next line that has one: the error may be at the opening quote.
fn lone_surrogates(text: &str, at: usize) -> Vec<usize> {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut found, mut from) = (Vec::new(), text[..at].rfind('\n').unwrap_or(0));
    while let Some(ahead) = text.as_bytes().get(from..).and_then(|rest| memchr::memchr2(b'\\', b'\n', rest)) {
        from += ahead;
        from += match (unit(from), unit(from + 6)) {
            _ if text.as_bytes()[from] == b'\n' && !found.is_empty() => break,
            _ if text.as_bytes()[from] == b'\n' => 1,
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => 12,
            (Some(0xd800..=0xdfff), _) => {
                found.push(from);
                6
            }
            _ => 2,
        };
    }
    found
}
