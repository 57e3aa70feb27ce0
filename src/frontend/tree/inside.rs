//! Where the parts of a decoded scalar stand in the text that it was decoded from.

use std::ops::Range;

use super::arena::{Slot, Style};
use crate::source::Snippet;

pub const BLANK: [char; 4] = [' ', '\t', '\r', '\n'];

/// A scalar's range without its quotes or its header's line.
pub fn content(source: &str, slot: &Slot) -> Range<usize> {
    let Range { start, end } = slot.span.range();
    match slot.style {
        Style::SingleQuoted | Style::DoubleQuoted => start + 1..end - 1,
        Style::Literal | Style::Folded => start + line_length(&source[start..end]).1..end,
        _ => start..end,
    }
}

/// The length of the first line, without and with its break.
pub fn line_length(text: &str) -> (usize, usize) {
    match memchr::memchr2(b'\n', b'\r', text.as_bytes()) {
        Some(at) => (at, at + if text[at..].starts_with("\r\n") { 2 } else { 1 }),
        None => (text.len(), text.len()),
    }
}

pub fn snippet<'a>(source: &str, slot: &'a Slot) -> Snippet<'a> {
    let range = content(source, slot);
    let (raw, text) = (&source[range.clone()], &*slot.text);
    let mut jumps = match slot.style {
        _ if raw == text => Vec::new(),
        Style::Literal => literal_jumps(raw, text),
        style => folding_jumps(raw, text, style),
    };
    for jump in &mut jumps {
        jump.1 += range.start as u32;
    }
    Snippet::with_jumps(text, range.start, jumps)
}

/// Each line of the text is the tail of a raw line.
fn literal_jumps(raw: &str, text: &str) -> Vec<(u32, u32)> {
    let (mut jumps, mut from, mut at) = (Vec::new(), 0, 0);
    while from < raw.len() && at < text.len() {
        let (written, with_break) = line_length(&raw[from..]);
        let (kept, with_feed) = line_length(&text[at..]);
        // The raw text ends before any blanks at the end of its last line.
        let kept =
            if written == with_break { text[at..at + kept].trim_end_matches(BLANK).len() } else { kept };
        jumps.push((at as u32, (from + written.saturating_sub(kept)) as u32));
        from += with_break;
        at += with_feed;
    }
    jumps
}

/// The text follows the raw text but at escapes and in the white space around line breaks.
fn folding_jumps(raw: &str, text: &str, style: Style) -> Vec<(u32, u32)> {
    let escape = match style {
        Style::DoubleQuoted => b'\\',
        Style::SingleQuoted => b'\'',
        _ => b'\n',
    };
    let (mut jumps, mut from, mut at) = (Vec::new(), 0, 0);
    if style == Style::Folded {
        (from, at) = (leading_blanks(raw), leading_blanks(text));
        jumps.push((at as u32, from as u32));
    }
    while let Some(ahead) = memchr::memchr3(escape, b'\n', b'\r', &raw.as_bytes()[from..]) {
        let is_break = matches!(raw.as_bytes()[from + ahead], b'\n' | b'\r');
        let same = if is_break { raw[from..from + ahead].trim_end_matches(BLANK).len() } else { ahead };
        (from, at) = (from + same, at + same);
        let Some(decoded) = text.get(at..) else { break };
        let (written, kept) = match style {
            Style::Folded => (leading_blanks(&raw[from..]), leading_blanks(decoded)),
            _ if is_break => folded_break(&raw[from..], 1),
            Style::SingleQuoted => (2, 1),
            _ => escape_lengths(&raw[from..], decoded),
        };
        (from, at) = (raw.ceil_char_boundary(from + written), at + kept);
        jumps.push((at as u32, from as u32));
    }
    jumps
}

fn leading_blanks(text: &str) -> usize {
    text.len() - text.trim_start_matches(BLANK).len()
}

/// The raw and decoded lengths of the white space that starts `raw`: its first break is dropped.
fn folded_break(raw: &str, at_least: usize) -> (usize, usize) {
    let blanks = &raw[..leading_blanks(raw)];
    let breaks = blanks.matches(['\r', '\n']).count() - blanks.matches("\r\n").count();
    (blanks.len(), breaks.saturating_sub(1).max(at_least))
}

/// The raw and decoded lengths of the backslash escape that starts `raw`.
fn escape_lengths(raw: &str, decoded: &str) -> (usize, usize) {
    let character = decoded.chars().next().unwrap_or_default();
    let written = match raw.as_bytes().get(1) {
        Some(b'\n' | b'\r') => {
            let (written, kept) = folded_break(&raw[1..], 0);
            return (written + 1, kept);
        }
        Some(b'x') => 4,
        Some(b'u') => 6 * character.len_utf16(),
        Some(b'U') => 10,
        _ => 2,
    };
    (written, character.len_utf8())
}
