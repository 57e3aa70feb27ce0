//! Reads `# wfc: ignore[rule, rule] reason`, and finds the lines that each covers.

use crate::frontend::Format;
use crate::frontend::tree::{Node, Tree};
use crate::source::{Snippet, Source, Span};

#[derive(Debug)]
pub struct Comment {
    /// From the `#` to the end of the line.
    pub span: Span,
    /// The names in its brackets.
    pub names: Vec<Span>,
    /// The line that it is on, or the one below if it stands alone.
    pub line: Span,
    /// That line and those nested under it.
    pub block: Span,
}

/// JSON has no comments, and one inside a string of a minified export would cover the whole file.
pub fn can_hold_comments(source: &Source) -> bool {
    !source.text().trim_start().starts_with(['{', '['])
}

pub fn read(source: &Source) -> Vec<Comment> {
    if !can_hold_comments(source) {
        return Vec::new();
    }
    let mentions = memchr::memmem::find_iter(source.text().as_bytes(), "wfc:");
    let mut lines: Vec<_> = mentions.map(|at| source.line(at as u32)).collect();
    lines.dedup();
    let mut comments: Vec<Comment> = Vec::new();
    for number in lines {
        let whole = source.line_span(number);
        let Some((span, names)) = parse(source, whole) else { continue };
        let (line, block) = match comments.last() {
            // One of a stack of comments covers what the one above it does.
            Some(above) if above.line.start > whole.start => (above.line, above.block),
            _ => {
                let is_code = |&line: &usize| !is_comment(source.slice(source.line_span(line)));
                let target = (number..=source.line_count()).find(is_code).unwrap_or(number);
                (source.line_span(target), block(source, target))
            }
        };
        comments.push(Comment { span, names, line, block });
    }
    comments
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#')
}

fn parse(source: &Source, line: Span) -> Option<(Span, Vec<Span>)> {
    let text = source.slice(line);
    let (hash, rest) = comment_starts(text).find_map(|hash| {
        let rest = text[hash + 1..].trim_start().strip_prefix("wfc:")?.trim_start().strip_prefix("ignore")?;
        Some((hash, rest.trim_start()))
    })?;
    let mut names = Vec::new();
    if let Some((list, _)) = rest.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        let mut at = line.end as usize - rest.len() + 1;
        for item in list.split(',') {
            let start = at + item.len() - item.trim_start().len();
            names.push(Span::new(start, start + item.trim().len()));
            at += item.len() + 1;
        }
    }
    names.retain(|name| !name.is_empty());
    Some((Span::new(line.start as usize + hash, line.end as usize), names))
}

/// Each `#` of a line that follows white space and is in no quoted string.
fn comment_starts(line: &str) -> impl Iterator<Item = usize> {
    let bytes = line.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        while at < bytes.len() {
            let (here, before) = (at, at.checked_sub(1).map_or(b' ', |before| bytes[before]));
            at += 1;
            match bytes[here] {
                b'#' if before.is_ascii_whitespace() => return Some(here),
                quote @ (b'"' | b'\'')
                    if before.is_ascii() && !before.is_ascii_alphanumeric() && before != b'\\' =>
                {
                    let closes = |&end: &usize| bytes[end] == quote && bytes[end - 1] != b'\\';
                    at = (at..bytes.len()).find(closes).map_or(at, |end| end + 1);
                }
                _ => {}
            }
        }
        None
    })
}

/// The strings that may run over lines, in order. A line in one is text, even if it starts with `#`.
pub fn strings(source: &Source, format: Format) -> Vec<Span> {
    fn collect(node: Node, spans: &mut Vec<Span>) {
        node.items().chain(node.entries().map(|(_, value)| value)).for_each(|inner| collect(inner, spans));
        spans.extend(node.str().map(|_| node.span()));
    }
    if format == Format::Wf {
        let quotes: Vec<_> = source.text().match_indices(r#"""""#).map(|(at, _)| at).collect();
        return quotes.as_chunks().0.iter().map(|&[open, close]| Span::new(open, close + 1)).collect();
    }
    let mut spans = Vec::new();
    collect(Tree::yaml(&Snippet::verbatim(source.text(), 0)).root(), &mut spans);
    spans.sort_unstable();
    spans
}

pub fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn block(source: &Source, first: usize) -> Span {
    let mut block = source.line_span(first);
    let head = source.slice(block);
    if head.trim().is_empty() {
        return block;
    }
    let depth = indentation(head).len();
    // YAML lets the items of a list stand at the depth of its key.
    let is_key = !head.trim_start().starts_with('-');
    for span in (first + 1..=source.line_count()).map(|line| source.line_span(line)) {
        let line = source.slice(span);
        let own = indentation(line).len();
        if own > depth || (own == depth && is_key && line[own..].starts_with("- ")) {
            block = block.to(span);
        } else if !(line.trim().is_empty() || is_comment(line)) {
            break;
        }
    }
    block
}
