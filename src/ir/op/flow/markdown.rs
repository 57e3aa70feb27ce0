//! Takes the common Markdown out of a text, as a Condition node does before it compares.

use std::sync::LazyLock;

use regex::Regex;

/// Each pattern with what is kept of it, in order.
static MARKUP: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    let rules = [
        (r"(?m)^ {0,3}(?:(?:-[\t ]*){3,}|(?:_[\t ]*){3,}|(?:\*[\t ]*){3,})(?:\n+|$)", ""),
        (r"(?m)^(\s*)(?:[*+-]|[0-9]+\.)\s+", "$1"),
        (r"```.*\n\s*((?s:.)*?)\s*```", "$1"),
        (r"~~|<[^>]*>", ""),
        (r"!?\[([^\]]*)\]\s*[(\[].*?[)\]]", "$1"),
        (r"(?m)^ {0,3}> ?", ""),
        (r"(?m)^[\t ]*#{1,6}(?: +|$)", ""),
        (r"\*\*(\S(?:.*?\S)??)\*\*", "$1"),
        (r"\*(\S(?:.*?\S)??)\*", "$1"),
        (r"(^|[^0-9A-Za-z_])_+([^\s_](?:.*?\S)??)_+($|[^0-9A-Za-z_])", "$1$2$3"),
        (r"`+(.+?)`+", "$1"),
        (r"~(.*?)~", "$1"),
    ];
    rules.map(|(pattern, kept)| (Regex::new(pattern).expect("the patterns are valid"), kept)).into()
});

pub fn remove(text: &str) -> String {
    if !may_be_marked(text) {
        return text.into();
    }
    MARKUP.iter().fold(text.into(), |text, (pattern, kept)| pattern.replace_all(&text, *kept).into_owned())
}

/// Spares `check` the compiling of patterns for words such as `needs_review`.
fn may_be_marked(text: &str) -> bool {
    let starts_item = |line: &str| {
        let rest = line.trim_start().trim_start_matches(|digit: char| digit.is_ascii_digit());
        rest.starts_with(['-', '+']) || rest.starts_with(". ")
    };
    let opens_emphasis =
        |(at, _): (usize, _)| !text[..at].ends_with(|last: char| last.is_ascii_alphanumeric());
    text.contains(['*', '`', '~', '<', '>', '[', '#'])
        || text.match_indices('_').any(opens_emphasis)
        || text.lines().any(starts_item)
}
