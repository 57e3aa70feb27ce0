//! The report of `wfc cost`.

use std::fmt::Write;

use serde_json::json;
use unicode_width::UnicodeWidthStr;

use super::terminal;
use crate::analysis::{self, Bound, Cost, Loop};
use crate::check::Analysed;
use crate::diagnostic::words;
use crate::ir::{Callee, Workflow};
use crate::source::Source;

pub fn json(source: &Source, analysed: &Analysed) -> String {
    let Analysed { workflow, facts } = analysed;
    let bound = |bound: &Bound| json!({"max": bound.max(), "formula": bound.to_string()});
    let of_loop = |each: &Loop| {
        json!({
            "model_calls": bound(&each.cost.model_calls),
            "tool_calls": bound(&each.cost.tool_calls),
            "steps": bound(&each.cost.steps),
            "line": source.line(each.span.start),
            "name": name_of(workflow, each),
            "depth": each.depth,
            "verdict": each.verdict.name(),
            "rounds": bound(&each.rounds),
        })
    };
    let cost = facts.cost(workflow);
    let report = json!({
        "model_calls": bound(&cost.model_calls),
        "tool_calls": bound(&cost.tool_calls),
        "steps": bound(&cost.steps),
        "step_limit": workflow.habits.step_limit,
        "loops": facts.loops.iter().map(of_loop).collect::<Vec<_>>(),
        "assumes": assumptions(analysed, &cost),
    });
    format!("{report:#}\n")
}

pub fn text(source: &Source, analysed: &Analysed) -> String {
    let (workflow, cost) = (&analysed.workflow, analysed.facts.cost(&analysed.workflow));
    let limit = workflow.habits.step_limit.map_or(String::new(), |limit| format!("the limit is {limit}"));
    let totals = [
        ("model calls", &cost.model_calls, ""),
        ("tool calls", &cost.tool_calls, ""),
        ("steps", &cost.steps, &limit[..]),
    ];
    let mut out = format!("One run of {} takes at most:\n", terminal::one_line(source.name()));
    out += &table(&totals.map(|(unit, bound, note)| vec![unit.into(), figure(bound), note.into()]));
    if !analysed.facts.loops.is_empty() {
        let row = |each: &Loop| {
            let name = format!(
                "{}{}",
                "  ".repeat(each.depth.min(8) as usize - 1),
                terminal::shortened(name_of(workflow, each), 32)
            );
            let figures =
                [&each.rounds, &each.cost.model_calls, &each.cost.tool_calls, &each.cost.steps].map(figure);
            [source.line(each.span.start).to_string(), name, each.verdict.name().into()]
                .into_iter()
                .chain(figures)
                .collect()
        };
        let head = ["line", "loop", "verdict", "rounds", "model calls", "tool calls", "steps"]
            .map(String::from)
            .to_vec();
        out += "\nEach time that a loop is entered:\n";
        out += &table(&[head].into_iter().chain(analysed.facts.loops.iter().map(row)).collect::<Vec<_>>());
    }
    out += "\nThis assumes that:\n";
    for assumption in assumptions(analysed, &cost) {
        let _ = writeln!(out, "  - {}", terminal::one_line(&assumption));
    }
    out
}

/// `12`, `3 * len(files) ≤ 600` or `unbounded`.
pub fn figure(bound: &Bound) -> String {
    match (bound.constant(), bound.max()) {
        (None, Some(max)) => format!("{bound} ≤ {max}"),
        _ => bound.to_string(),
    }
}

fn table(rows: &[Vec<String>]) -> String {
    let rows: Vec<Vec<_>> =
        rows.iter().map(|row| row.iter().map(|cell| terminal::one_line(cell)).collect()).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
    let widths: Vec<_> = (0..rows[0].len()).map(width).collect();
    let line = |row: &Vec<std::borrow::Cow<str>>| {
        let cells = row
            .iter()
            .zip(&widths)
            .map(|(cell, width)| format!("  {cell}{}", " ".repeat(width - cell.width())));
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

fn name_of<'a>(workflow: &'a Workflow, each: &Loop) -> &'a str {
    each.site(workflow).map_or("loop", |site| site.name())
}

fn assumptions(analysed: &Analysed, cost: &Cost) -> Vec<String> {
    let Analysed { workflow, facts } = analysed;
    let mut all = vec!["each call returns, and code does not raise".to_owned()];
    if workflow.is_incomplete {
        all.push("a part with an error may take anything; `wfc check` shows it".into());
    }
    let kept = facts.kept_defaults.iter().map(|&variable| workflow.variable(variable));
    let kept: Vec<_> = kept
        .map(|variable| {
            format!(
                "{} = {}",
                variable.name,
                terminal::shortened(&variable.initial.to_json().to_string(), 60)
            )
        })
        .collect();
    all.extend(
        (!kept.is_empty()).then(|| format!("the caller keeps the defaults {}", words::names(kept, "and"))),
    );
    let defaults = [&cost.model_calls, &cost.tool_calls, &cost.steps].into_iter().flat_map(Bound::quantities);
    all.extend(
        defaults.filter_map(|quantity| {
            Some(format!("`{}` is {}, as by default", quantity.name, quantity.default?))
        }),
    );
    for node in workflow.graph.node_indices().filter(|&node| facts.is_live(node)) {
        let Some(call) = workflow.graph[node].action.as_call() else { continue };
        let Some(turns) = analysis::turns(workflow, &call.callee).and_then(|turns| turns.max()) else {
            continue;
        };
        let name = workflow.site_of(node).map_or(call.callee.label(), |site| site.name());
        let rest = if matches!(call.callee, Callee::Agent { .. }) {
            ", and changes no counter"
        } else {
            ", with one tool call in each"
        };
        all.push(format!("`{name}` keeps to its limit of {}{rest}", words::count(turns, "turn")));
    }
    all.extend(workflow.assumptions.iter().cloned());
    all.into_iter().collect::<indexmap::IndexSet<_>>().into_iter().collect()
}
