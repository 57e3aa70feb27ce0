//! Hover and inlay hints: a loop's bound and cost, and what a name stands for.

use gen_lsp_types::{Contents, Hover, InlayHint, InlayHintParams, Label, MarkupContent, MarkupKind};

use super::document::View;
use super::navigation::symbol_at;
use crate::analysis::{Bound, Cost, Loop, Verdict};
use crate::report::cost::figure;
use crate::report::terminal::{one_line, shortened};
use crate::source::Span;

/// A hint goes at the end of its loop's line, unless that is further on than this.
const FURTHEST_HINT: u32 = 100;
const LONGEST_HINT: usize = 100;

pub fn inlay(view: &View, params: &InlayHintParams) -> Vec<InlayHint> {
    let shown = view.places.span(params.range);
    let hint = |each: &Loop| {
        let line = view.source.line_span(view.source.line(each.span.start));
        let offset =
            if line.end - each.span.start.min(line.end) <= FURTHEST_HINT { line.end } else { each.span.end };
        let verdict = (each.verdict != Verdict::Bounded).then(|| each.verdict.name().to_owned());
        let figures = [
            ("rounds", &each.rounds),
            ("model calls", &each.cost.model_calls),
            ("tool calls", &each.cost.tool_calls),
        ];
        let figures = figures.into_iter().filter(|&(what, bound)| what == "rounds" || bound.max() != Some(0));
        let parts: Vec<_> = verdict
            .into_iter()
            .chain(figures.map(|(what, bound)| format!("{what}: {}", amount(bound))))
            .collect();
        (shown.start <= line.end && line.start <= shown.end).then(|| InlayHint {
            position: view.places.position(offset),
            label: Label::String(one_line(&shortened(&parts.join(" · "), LONGEST_HINT)).into()),
            kind: None,
            text_edits: None,
            tooltip: None,
            padding_left: Some(true),
            padding_right: None,
            data: None,
        })
    };
    loops(view).into_iter().filter_map(hint).collect()
}

pub fn hover(view: &View, offset: usize) -> Option<Hover> {
    let named = symbol_at(&view.checked.index, offset);
    // A node's name stands for the loop that it heads, wherever it is written.
    let is_meant = |span: Span| {
        span.touches(offset)
            || named
                .is_some_and(|(symbol, _)| !symbol.definition.is_empty() && span.covers(symbol.definition))
    };
    let mut parts = Vec::new();
    parts.extend(
        named.map(|(symbol, span)| (span, format!("{} {}", code(&symbol.name), prose(&symbol.detail)))),
    );
    parts.extend(
        loops(view).into_iter().filter(|each| is_meant(each.span)).map(|each| (each.span, about(each))),
    );
    let workflows = view.checked.workflows.iter().filter(|each| !each.workflow.span.is_empty());
    parts.extend(workflows.filter(|each| is_meant(each.workflow.span)).map(|each| {
        (each.workflow.span, format!("**One run**\n{}", rows(&each.facts.cost(&each.workflow))))
    }));
    let range = Some(view.places.range(parts.first()?.0));
    let value = parts.into_iter().map(|(_, text)| text).collect::<Vec<_>>().join("\n\n");
    Some(Hover {
        contents: Contents::MarkupContent(MarkupContent { kind: MarkupKind::Markdown, value }),
        range,
    })
}

/// Each loop once. That of a called workflow is taken from its own declaration, not from one call.
fn loops<'a>(view: &View<'a>) -> Vec<&'a Loop> {
    let mut loops: Vec<_> = (view.checked.workflows.iter())
        .flat_map(|each| each.facts.loops.iter().map(|inner| (inner, each.workflow.span)))
        .filter(|(each, _)| !each.span.is_empty())
        .collect();
    loops.sort_by_key(|(each, owner)| (each.span, each.span.start.wrapping_sub(owner.start)));
    loops.dedup_by_key(|(each, _)| each.span);
    loops.into_iter().map(|(each, _)| each).collect()
}

fn about(each: &Loop) -> String {
    let meaning = match each.verdict {
        Verdict::Bounded => "it is proved to end",
        Verdict::Endless => "no run can leave it once it has gone round",
        Verdict::Unguarded => "nothing in the workflow makes it end",
        Verdict::Person => "it waits for a person in each round",
        Verdict::Unproved => "its end rests on code that the analysis cannot follow",
    };
    format!(
        "**Loop, {}**: {meaning}\n{}{}",
        each.verdict.name(),
        row("rounds", &each.rounds),
        rows(&each.cost)
    )
}

fn rows(cost: &Cost) -> String {
    [row("model calls", &cost.model_calls), row("tool calls", &cost.tool_calls), row("steps", &cost.steps)]
        .concat()
}

fn row(what: &str, bound: &Bound) -> String {
    format!("\n- {what}: {}", code(&amount(bound)))
}

fn amount(bound: &Bound) -> String {
    match bound.constant() {
        Some(most @ 1..) => format!("≤ {most}"),
        _ => figure(bound),
    }
}

fn code(text: &str) -> String {
    format!("`{}`", one_line(text).replace('`', "'"))
}

/// Users' text, in which no sign starts a link, an image or HTML.
fn prose(text: &str) -> String {
    let escape =
        |character: char| character.is_ascii_punctuation().then_some('\\').into_iter().chain([character]);
    one_line(text).chars().flat_map(escape).collect()
}
