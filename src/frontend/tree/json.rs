//! JSON into an arena.

use std::borrow::Cow;

use jiter::{Jiter, JiterError, Peek};

use super::arena::{Arena, MAX_DEPTH, Style, same_part};
use super::typing::Kind;
use super::wording::Fault;
use crate::source::Span;

pub fn read<'a>(text: &'a str, arena: &mut Arena<'a>) -> Result<(), Fault> {
    let mut reader = Reader { text, jiter: Jiter::new(text.as_bytes()), arena };
    reader.document().map_err(|stop| match stop {
        Stop::Syntax(error) => Fault::of_json(&error, text),
        Stop::TooDeep(at) => Fault::too_deep(at),
    })
}

enum Stop {
    Syntax(JiterError),
    TooDeep(usize),
}

impl From<JiterError> for Stop {
    fn from(error: JiterError) -> Self {
        Self::Syntax(error)
    }
}

struct Reader<'a, 'b> {
    text: &'a str,
    jiter: Jiter<'a>,
    arena: &'b mut Arena<'a>,
}

impl<'a> Reader<'a, '_> {
    fn document(&mut self) -> Result<(), Stop> {
        let first = self.jiter.peek()?;
        self.value(first)?;
        Ok(self.jiter.finish()?)
    }

    fn value(&mut self, first: Peek) -> Result<(), Stop> {
        let start = self.jiter.current_index();
        match first {
            Peek::Array | Peek::Object if self.arena.depth() == MAX_DEPTH => {
                return Err(Stop::TooDeep(start));
            }
            Peek::Array => self.list(start)?,
            Peek::Object => self.map(start)?,
            Peek::String => {
                let decoded = borrowed(self.text, self.jiter.known_str()?);
                let span = Span::new(start, self.jiter.current_index());
                self.arena.scalar(Kind::Str, Style::DoubleQuoted, span, decoded);
            }
            _ => {
                self.jiter.known_skip(first)?;
                let span = Span::new(start, self.jiter.current_index());
                let written = &self.text[span.range()];
                let kind = match first {
                    Peek::Null => Kind::Null,
                    Peek::True | Peek::False => Kind::Bool,
                    _ if written.contains(['.', 'e', 'E']) => Kind::Float,
                    _ => Kind::Int,
                };
                self.arena.scalar(kind, Style::Plain, span, written.into());
            }
        }
        Ok(())
    }

    fn list(&mut self, start: usize) -> Result<(), Stop> {
        self.arena.open(Kind::List, Style::Flow, start);
        let mut next = self.jiter.known_array()?;
        while let Some(first) = next {
            self.value(first)?;
            next = self.jiter.array_step()?;
        }
        self.arena.close(self.jiter.current_index(), &[]);
        Ok(())
    }

    fn map(&mut self, start: usize) -> Result<(), Stop> {
        self.arena.open(Kind::Map, Style::Flow, start);
        let (text, mut from) = (self.text, start);
        let mut next = self.jiter.known_object()?.map(|key| borrowed(text, key));
        while let Some(key) = next {
            // The parser has passed the colon too, and gives no place for a key.
            let passed = &text.as_bytes()[..self.jiter.current_index()];
            let end = passed.iter().rposition(|&byte| byte == b'"').unwrap_or(from) + 1;
            let start = match key {
                Cow::Borrowed(key) => end - key.len() - 2,
                Cow::Owned(_) => from + memchr::memchr(b'"', &passed[from..]).unwrap_or(0),
            };
            self.arena.scalar(Kind::Str, Style::DoubleQuoted, Span::new(start, end), key);
            let first = self.jiter.peek()?;
            self.value(first)?;
            from = self.jiter.current_index();
            next = self.jiter.next_key()?.map(|key| borrowed(text, key));
        }
        self.arena.close(self.jiter.current_index(), &[]);
        Ok(())
    }
}

/// A string without escapes is a part of `text`, though the parser lends it only until its next step.
fn borrowed<'a>(text: &'a str, decoded: &str) -> Cow<'a, str> {
    same_part(decoded, text, text)
}
