//! The editor saves text as HTML, which the engine turns into Markdown before it looks for references.

use std::borrow::Cow;

const BLOCKS: [&str; 13] =
    ["p", "div", "h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "blockquote", "pre", "table"];

pub fn to_markdown(text: &str) -> Cow<'_, str> {
    let first = text.trim_start().strip_prefix('<').map(tag_name);
    if !first.is_some_and(|first| BLOCKS.iter().any(|block| block.eq_ignore_ascii_case(first))) {
        return text.into();
    }
    let mut writer = Writer::default();
    let mut rest = text;
    while let Some(start) = next_tag(rest) {
        let Some(length) = rest[start..].find('>') else { break };
        writer.text(&rest[..start]);
        let tag = &rest[start + 1..start + length];
        writer.tag(&tag_name(tag.trim_start_matches('/')).to_ascii_lowercase(), !tag.starts_with('/'));
        rest = &rest[start + length + 1..];
    }
    writer.text(rest);
    writer.out.truncate(writer.out.trim_end().len());
    writer.out.into()
}

fn next_tag(text: &str) -> Option<usize> {
    let opens =
        |&at: &usize| text[at + 1..].starts_with(|next: char| next == '/' || next.is_ascii_alphabetic());
    memchr::memchr_iter(b'<', text.as_bytes()).find(opens)
}

fn tag_name(tag: &str) -> &str {
    &tag[..tag.find(|character: char| !character.is_ascii_alphanumeric()).unwrap_or(tag.len())]
}

#[derive(Default)]
struct Writer {
    out: String,
    /// What separates the next text from the last; the longest that a tag asks for wins.
    gap: &'static str,
    /// Marks that open with the next text.
    opening: String,
    /// For each open list, the number of its last item if it is numbered.
    lists: Vec<Option<u32>>,
    is_preformatted: bool,
}

impl Writer {
    fn tag(&mut self, name: &str, opens: bool) {
        match name {
            "strong" | "b" => self.mark("**", opens),
            "em" | "i" => self.mark("_", opens),
            "code" if !self.is_preformatted => self.mark("`", opens),
            "br" => self.out += "  \n",
            "ul" | "ol" if opens => self.lists.push((name == "ol").then_some(0)),
            "ul" | "ol" => drop(self.lists.pop()),
            "li" if opens => {
                let indentation = "    ".repeat(self.lists.len().saturating_sub(1).min(8));
                self.opening = match self.lists.last_mut() {
                    Some(Some(number)) => {
                        *number += 1;
                        format!("{indentation}{number}.  ")
                    }
                    _ => format!("{indentation}*   "),
                };
            }
            "pre" => self.is_preformatted = opens,
            _ => {}
        }
        if BLOCKS.contains(&name) {
            self.gap = "\n\n";
        } else if name == "li" && self.gap != "\n\n" {
            self.gap = "\n";
        }
    }

    fn mark(&mut self, mark: &str, opens: bool) {
        match self.opening.strip_suffix(mark) {
            _ if opens => self.opening += mark,
            Some(without) => self.opening.truncate(without.len()),
            None => self.out += mark,
        }
    }

    fn text(&mut self, html: &str) {
        let text = html_escape::decode_html_entities(html);
        if self.is_preformatted {
            return self.word(&text);
        }
        for (index, word) in text.split([' ', '\t', '\r', '\n']).enumerate() {
            if index > 0 && self.gap.is_empty() && !self.out.ends_with('\n') {
                self.gap = " ";
            }
            self.word(word);
        }
    }

    fn word(&mut self, word: &str) {
        if word.is_empty() {
            return;
        }
        let gap = std::mem::take(&mut self.gap);
        self.out += if self.out.is_empty() { "" } else { gap };
        self.out.extend(self.opening.drain(..));
        self.out += word;
    }
}
