//! A state declared in JavaScript: `{key: {value: (x, y) => …, default: () => …}}`.

use oxc_allocator::Allocator;
use oxc_ast::ast::{Expression, ObjectExpression, ObjectProperty, ObjectPropertyKind};
use oxc_parser::Parser;
use oxc_span::{GetSpan, SourceType};

use crate::frontend::flowise::builder::Builder;
use crate::frontend::javascript;
use crate::frontend::tree::Node;
use crate::ir::op::flow::lenient_json;
use crate::ir::{CodeForm, Value};
use crate::source::{Snippet, Span};

pub struct Channel {
    pub name: String,
    pub span: Span,
    pub reducer: Reducer,
    /// `None` if it is computed.
    pub initial: Option<Value>,
}

/// How a written value is combined with the one before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reducer {
    Replace,
    Append,
    Add,
    /// A run replaces, and the analysis knows nothing.
    Other,
}

/// `None` if the keys cannot be told without running the code.
pub fn channels(builder: &mut Builder, code: Node) -> Option<Vec<Channel>> {
    let snippet = code.snippet();
    let text = snippet.text().trim_end().trim_end_matches(';');
    if text.is_empty() {
        return Some(Vec::new());
    }
    // The general reader applies the limits on size and depth, and words the errors.
    const RETURN: &str = "return ";
    let returned = Snippet::with_jumps(format!("{RETURN}{text}"), 0, vec![(RETURN.len() as u32, 0)]);
    let program = javascript::read(&snippet.place(returned), CodeForm::Body, &[]);
    if let Some(fault) = program.fault {
        builder.report(fault);
    }
    let allocator = Allocator::default();
    let parsed = program
        .is_read
        .then(|| Parser::new(&allocator, text, SourceType::cjs()).parse_expression().ok())??;
    let Expression::ObjectExpression(object) = parsed.without_parentheses() else { return None };
    properties(object).map(|property| channel(property?, text, &snippet)).collect()
}

fn properties<'o, 'a>(
    object: &'o ObjectExpression<'a>,
) -> impl Iterator<Item = Option<&'o ObjectProperty<'a>>> {
    object.properties.iter().map(|property| match property {
        ObjectPropertyKind::ObjectProperty(property) => Some(&**property),
        ObjectPropertyKind::SpreadProperty(_) => None,
    })
}

fn channel(property: &ObjectProperty, text: &str, snippet: &Snippet) -> Option<Channel> {
    let name = property.key.static_name()?.into_owned();
    let start = property.key.span().start as usize + usize::from(!property.key.is_identifier());
    let span = snippet.span(start..start + name.len());
    let part = |wanted: &str| {
        let Expression::ObjectExpression(object) = &property.value else { return None };
        let found = properties(object).flatten().find(|part| part.key.is_specific_static_name(wanted))?;
        Some(found.value.span().source_text(text))
    };
    let reducer = part("value")
        .or(part("reducer"))
        .map_or(Reducer::Replace, |code| reducer(code).unwrap_or(Reducer::Other));
    let initial = part("default").map_or(Some(Value::Unset), initial);
    Some(Channel { name, span, reducer, initial })
}

/// Knows the usual one-line reducers by their text.
fn reducer(code: &str) -> Option<Reducer> {
    let code = code.replace(char::is_whitespace, "");
    let Some((parameters, body)) = code.split_once("=>") else {
        return (code == "null").then_some(Reducer::Replace);
    };
    let (x, y) = parameters.trim_matches(['(', ')']).split_once(',')?;
    let is = |forms: &[String]| {
        forms.iter().any(|form| body.trim_matches(['(', ')']) == form.trim_matches(['(', ')']))
    };
    if is(&[y.into(), format!("{y}??{x}")]) {
        Some(Reducer::Replace)
    } else if is(&[format!("{x}.concat({y})"), format!("[...{x},...{y}]"), format!("{x}.concat([{y}])")]) {
        Some(Reducer::Append)
    } else {
        is(&[format!("{x}+{y}")]).then_some(Reducer::Add)
    }
}

fn initial(code: &str) -> Option<Value> {
    let body = code.split_once("=>")?.1.trim().trim_start_matches('(').trim_end_matches(')');
    match body.as_bytes() {
        [b'\'', .., b'\''] => Some(body[1..body.len() - 1].into()),
        b"undefined" => Some(Value::Unset),
        _ => lenient_json(body).filter(|_| !body.contains("return")),
    }
}
