//! Makes users' text safe to print: it cannot move the cursor, set a colour, reorder a line or command CI.

use std::borrow::Cow;

/// `text` on one line, with each control character as a visible sign.
pub fn one_line(text: &str) -> Cow<'_, str> {
    without_command(replace_controls(text, |_| false))
}

/// The same, but with its line breaks and tabs kept.
pub fn lines(text: &str) -> Cow<'_, str> {
    let keeps = |character| matches!(character, '\n' | '\t');
    if text.contains("\r\n") {
        return replace_controls(&text.replace("\r\n", "\n"), keeps).into_owned().into();
    }
    replace_controls(text, keeps)
}

/// The same with each line but the first after `indentation`, so that none passes for a message of its own.
pub fn indented(text: &str, indentation: &str) -> String {
    let text = lines(text.trim_end());
    let lines: Vec<_> = text.split('\n').map(|line| without_command(line.into())).collect();
    lines.join(&format!("\n{indentation}"))
}

/// At most `most` characters of `text`, with an ellipsis for the rest.
pub fn shortened(text: &str, most: usize) -> Cow<'_, str> {
    text.char_indices().nth(most).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]).into())
}

/// GitHub Actions obeys a line of its log that starts with `::`, however far that is indented.
fn without_command(line: Cow<'_, str>) -> Cow<'_, str> {
    if line.trim_start().starts_with("::") { line.replacen("::", "∷", 1).into() } else { line }
}

fn replace_controls(text: &str, keeps: impl Fn(char) -> bool) -> Cow<'_, str> {
    let sign = |character| sign_for(character).filter(|_| !keeps(character));
    if text.chars().all(|character| sign(character).is_none()) {
        return text.into();
    }
    text.chars().map(|character| sign(character).unwrap_or(character)).collect()
}

fn sign_for(character: char) -> Option<char> {
    const CONTROL_PICTURES: u32 = 0x2400;
    match character {
        ..' ' => char::from_u32(CONTROL_PICTURES + character as u32),
        '\u{7f}'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            Some(char::REPLACEMENT_CHARACTER)
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_become_signs() {
        assert_eq!(one_line("a\u{1b}[2J\n\u{202e}名"), "a␛[2J␊�名");
        assert_eq!(lines("a\r\n\tb\rc"), "a\n\tb␍c");
        assert_eq!(indented("a::b\n ::error::c\n", "  "), "a::b\n   ∷error::c");
    }
}
