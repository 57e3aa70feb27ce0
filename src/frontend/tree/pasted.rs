//! Syntax errors whose cause is not where the parser stops: what comes along when text is pasted from a
//! chat or a web page, or typed with another keyboard.

use super::arena::{Arena, Style};
use super::inside::line_length;
use super::typing::Kind;
use super::wording::{Fault, character};
use crate::source::{Span, line_start};

/// The likelier cause of a fault, or else the fault itself. `arena` holds what stands before it.
pub fn explain(fault: Fault, text: &str, arena: &Arena) -> Fault {
    let own = line_start(text, fault.span.start as usize);
    // A line that is no `key: value` runs on into the next, so the parser may stop a line late.
    let earlier = line_start(text, text[..own].trim_end().len());
    let is_in_text = |odd: &Fault| {
        let mut texts =
            arena.slots().iter().filter(|slot| slot.kind == Kind::Str && slot.style != Style::Plain);
        texts.any(|slot| slot.span.covers(odd.span))
    };
    let odd =
        [earlier, own].into_iter().filter_map(|start| lookalike(text, start)).find(|odd| !is_in_text(odd));
    fence(text, own).or(odd).unwrap_or(fault)
}

fn line_at(text: &str, start: usize) -> &str {
    &text[start..start + line_length(&text[start..]).0]
}

fn fence(text: &str, start: usize) -> Option<Fault> {
    let line = Some(line_at(text, start)).filter(|line| line.starts_with("```"))?;
    let help =
        "delete the fence and any text outside it; if it belongs to a `|` text, indent it like that text";
    Some(
        Fault::new(Span::new(start, start + line.len()), "a Markdown code fence cannot stand here")
            .help(help),
    )
}

/// An odd space in a line's indentation or after its key, or an odd colon after its key.
fn lookalike(text: &str, start: usize) -> Option<Fault> {
    let line = line_at(text, start);
    let content = line.trim_start_matches([' ', '-']);
    let after_key =
        content.trim_start_matches(|each: char| each.is_ascii_alphanumeric() || "_-\"".contains(each));
    let has_key = after_key.len() < content.len();
    let rest = after_key.strip_prefix(':').filter(|_| has_key).unwrap_or(after_key);
    let odd = rest.chars().next().filter(|odd| !odd.is_ascii())?;
    let (what, help) = match odd {
        '：' if has_key && rest == after_key => ("colon", "type a plain `:` and a space"),
        _ if odd.is_whitespace() => ("space", "type a plain space in its place"),
        _ => return None,
    };
    let message = format!("this is U+{:04X}, which only looks like a {what}", u32::from(odd));
    Some(Fault::new(character(text, start + line.len() - rest.len()), message).help(help))
}
