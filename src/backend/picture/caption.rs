//! Users' text as it may stand in a picture.

use unicode_width::UnicodeWidthChar;

/// `text` as one line of at most `columns`, without what XML refuses or what reorders the text around it.
pub(super) fn caption(text: &str, columns: usize) -> String {
    let is_shown = |character: &char| {
        !character.is_control()
            && !matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    let spaced = text.split_whitespace().flat_map(|word| [' '].into_iter().chain(word.chars())).skip(1);
    let (mut line, mut used) = (String::new(), 0);
    for character in spaced.filter(is_shown) {
        used += character.width().unwrap_or(0).max(1);
        if used > columns {
            line.pop();
            line.push('…');
            break;
        }
        line.push(character);
    }
    line
}
