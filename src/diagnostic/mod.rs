//! What `wfc` tells about a file: findings, their fixes, and the rules that they fall under.
//!
//! One voice: the message says what happens at run time, in lower case with no full stop and
//! the user's names in backticks; labels give the cause; the help says what to do.

mod rule;
pub mod words;

use serde::{Deserialize, Serialize};

use crate::source::Span;
pub use rule::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Harmless or uncertain.
    Note,
    /// A run silently does something other than what is written.
    Warning,
    /// A run breaks.
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub rule: Rule,
    pub severity: Severity,
    pub message: String,
    pub span: Span,
    /// A few words under the underlined text.
    pub label: Option<String>,
    /// The id, as written, of the node that the finding is in.
    pub node: Option<String>,
    /// That node's name on the canvas. Reports show it beside the id.
    pub title: Option<String>,
    pub related: Vec<Label>,
    /// The places that a run passes, in order, to show the fault.
    pub path: Vec<Label>,
    pub help: Option<String>,
    pub fix: Option<Fix>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub span: Span,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub title: String,
    /// Whether it keeps the meaning, as opposed to choosing one.
    pub safe: bool,
    pub edits: Vec<Edit>,
}

/// Replaces the file's bytes under `span` with `text`, which is written as it is.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Finding {
    pub fn new(rule: Rule, span: Span, message: impl Into<String>) -> Self {
        Self {
            rule,
            severity: rule.severity(),
            message: message.into(),
            span,
            label: None,
            node: None,
            title: None,
            related: Vec::new(),
            path: Vec::new(),
            help: None,
            fix: None,
        }
    }

    pub fn severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    pub fn node(self, id: impl Into<String>, title: Option<&str>) -> Self {
        Self { node: Some(id.into()), title: title.map(str::to_owned), ..self }
    }

    pub fn related(mut self, span: Span, message: impl Into<String>) -> Self {
        self.related.push(Label { span, message: message.into() });
        self
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn fix(self, fix: impl Into<Option<Fix>>) -> Self {
        Self { fix: fix.into(), ..self }
    }

    /// Offers a name in place of a slip, with the edit that writes it if there is one.
    pub fn did_you_mean(self, meant: &str, edit: Option<Edit>) -> Self {
        self.help(format!("did you mean `{meant}`?"))
            .fix(Fix::of_edits(format!("change it to `{meant}`"), [edit]))
    }
}

impl Fix {
    /// A one-edit fix that keeps the meaning.
    pub fn keeping(title: impl Into<String>, span: Span, text: impl Into<String>) -> Self {
        Self { title: title.into(), safe: true, edits: vec![Edit { span, text: text.into() }] }
    }

    /// A one-edit fix that chooses a meaning.
    pub fn choosing(title: impl Into<String>, span: Span, text: impl Into<String>) -> Self {
        Self { safe: false, ..Self::keeping(title, span, text) }
    }

    /// A fix that chooses a meaning, from edits that may not be possible.
    pub fn of_edits(title: impl Into<String>, edits: impl IntoIterator<Item = Option<Edit>>) -> Option<Self> {
        Some(Self { title: title.into(), safe: false, edits: edits.into_iter().collect::<Option<_>>()? })
    }

    pub fn and(mut self, span: Span, text: impl Into<String>) -> Self {
        self.edits.push(Edit { span, text: text.into() });
        self
    }
}
