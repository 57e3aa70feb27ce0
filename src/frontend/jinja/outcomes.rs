//! The texts that a template can give, each with its condition.

use crate::ir::{Expr, ExprKind, Op};
use crate::source::Span;

/// Conditions in a row multiply, so past this many a part counts as one computed text.
const MAX_COMBINATIONS: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// Holds for this outcome where no earlier one does; `None` for the last.
    pub when: Option<Expr>,
    /// A constant where the branch is plain text. Its span is that text without the space around it,
    /// and is empty for an `else` that is not written.
    pub text: Expr,
}

impl Outcome {
    pub fn as_str(&self) -> Option<&str> {
        self.text.as_constant()?.as_str()
    }

    fn always(text: Expr) -> Self {
        Self { when: None, text }
    }
}

/// Flattens [`super::Template::text`] to a list in which the first outcome that holds wins.
pub fn outcomes(text: &Expr) -> Vec<Outcome> {
    match &text.kind {
        ExprKind::If(arms, otherwise) => {
            let guarded = arms.iter().flat_map(|(test, value)| {
                let guard = |inner: Outcome| Outcome { when: both(Some(test), inner.when.as_ref()), ..inner };
                outcomes(value).into_iter().map(guard)
            });
            guarded.chain(outcomes(otherwise)).collect()
        }
        ExprKind::Let(bound, body) => {
            let within = |inner: Expr| match inner.kind {
                ExprKind::Const(_) => inner,
                _ => Expr { span: inner.span, kind: ExprKind::Let(bound.clone(), Box::new(inner)) },
            };
            let inner = outcomes(body);
            // A lone constant would drop the bindings, which may fail.
            if inner.len() == 1 || inner.len() > MAX_COMBINATIONS {
                return vec![Outcome::always(text.clone())];
            }
            let bind = |each: Outcome| Outcome { when: each.when.map(within), text: within(each.text) };
            inner.into_iter().map(bind).collect()
        }
        ExprKind::Op(Op::Text, parts) => {
            combinations(parts).unwrap_or_else(|| vec![Outcome::always(text.clone())])
        }
        _ => vec![Outcome::always(text.clone())],
    }
}

fn combinations(parts: &[Expr]) -> Option<Vec<Outcome>> {
    if parts.len() > MAX_COMBINATIONS {
        return None;
    }
    let mut all = vec![Outcome::always(Expr::constant(""))];
    for part in parts {
        let next = outcomes(part);
        if all.len().min(next.len()) > 1 && all.len() * next.len() > MAX_COMBINATIONS {
            return None;
        }
        let pairs = all.iter().flat_map(|first| next.iter().map(move |second| (first, second)));
        let combine = |(first, second): (&Outcome, &Outcome)| Outcome {
            when: both(first.when.as_ref(), second.when.as_ref()),
            text: joined(&first.text, &second.text),
        };
        all = pairs.map(combine).collect();
    }
    Some(all)
}

fn both(first: Option<&Expr>, second: Option<&Expr>) -> Option<Expr> {
    match (first, second) {
        (Some(first), Some(second)) => Some(Expr::and([first.clone(), second.clone()]).at(second.span)),
        _ => first.or(second).cloned(),
    }
}

fn joined(first: &Expr, second: &Expr) -> Expr {
    let written = [first.span, second.span].into_iter().filter(|span| !span.is_empty());
    let text = match (first.as_constant(), second.as_constant()) {
        (Some(first), Some(second)) => {
            Expr::constant(first.python_text().into_owned() + &second.python_text())
        }
        _ => Expr::op(Op::Text, [first.clone(), second.clone()]),
    };
    text.at(written.reduce(Span::to).unwrap_or_default())
}
