//! What PyYAML refuses and the parser, which follows YAML 1.2, lets through.

use super::arena::{Arena, Style};
use super::inside::{self, line_length};
use super::wording::{Fault, character};

pub fn unprintable(text: &str) -> Result<(), Fault> {
    let Some(at) = first_unprintable(text) else { return Ok(()) };
    let code = text[at..].chars().next().map_or(0, u32::from);
    let fault = Fault::new(character(text, at), format!("YAML does not allow the character U+{code:04X}"));
    Err(fault.help("delete it, or write it as an escape in double quotes"))
}

/// `arena` holds all of the text.
pub fn tabs(text: &str, arena: &Arena) -> Result<(), Fault> {
    stray_tab(text, arena).map_or(Ok(()), |at| Err(Fault::tab(at)))
}

fn first_unprintable(text: &str) -> Option<usize> {
    const CHUNK: usize = 64;
    let is_control =
        |byte: u8| (byte < 0x20) & (byte != b'\t') & (byte != b'\n') & (byte != b'\r') | (byte == 0x7f);
    // With no early exit inside a chunk, the compiler tests many bytes at once.
    let is_suspect = |chunk: &[u8]| {
        chunk.iter().fold(false, |any, &byte| any | is_control(byte) | (byte == 0xc2) | (byte == 0xef))
    };
    let bytes = text.as_bytes();
    let suspects = bytes.chunks(CHUNK).enumerate().filter(|(_, chunk)| is_suspect(chunk));
    suspects.flat_map(|(index, chunk)| index * CHUNK..index * CHUNK + chunk.len()).find(|&at| {
        is_control(bytes[at])
            || matches!(bytes[at..], [0xc2, 0x80..=0x84 | 0x86..=0x9f, ..] | [0xef, 0xbf, 0xbe | 0xbf, ..])
    })
}

/// A tab outside quotes, the lines of a block text, and comments.
fn stray_tab(text: &str, arena: &Arena) -> Option<usize> {
    memchr::memchr(b'\t', text.as_bytes())?;
    let mut from = 0;
    for slot in arena
        .slots()
        .iter()
        .filter(|slot| !matches!(slot.style, Style::Flow | Style::Block) && !slot.span.is_empty())
    {
        let content = inside::content(text, slot);
        let own = (slot.style == Style::Plain).then(|| text[content.clone()].find('\t')).flatten();
        if let Some(at) =
            outside_comments(text, from, content.start).or(own.map(|ahead| content.start + ahead))
        {
            return Some(at);
        }
        from = match slot.style {
            Style::Literal | Style::Folded => block_end(text, content.end, &slot.text),
            _ => content.end,
        };
    }
    outside_comments(text, from, text.len())
}

/// A block's span leaves out the white space at its end, of which some tabs are part of its text.
fn block_end(text: &str, end: usize, decoded: &str) -> usize {
    let tabs = decoded[decoded.trim_end_matches(inside::BLANK).len()..].matches('\t').count();
    text[end..].match_indices('\t').take(tabs).last().map_or(end, |(ahead, _)| end + ahead + 1)
}

fn outside_comments(text: &str, mut from: usize, to: usize) -> Option<usize> {
    while let Some(ahead) = memchr::memchr2(b'\t', b'#', text.as_bytes().get(from..to)?) {
        from += ahead;
        if text.as_bytes()[from] == b'\t' {
            return Some(from);
        }
        from += line_length(&text[from..]).0;
    }
    None
}
