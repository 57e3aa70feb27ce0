//! Work whose result goes nowhere.

use rustc_hash::FxHashMap;

use super::Regions;
use crate::diagnostic::{Finding, Rule, Severity};
use crate::frontend::dify::canvas::{CardId, Kind};
use crate::frontend::dify::fixes;
use crate::frontend::dify::lower::{Builder, Reading};

pub fn check(builder: &mut Builder, regions: &Regions) {
    let cards = &builder.canvas.cards;
    // A node of an unknown type may read anything.
    if cards.iter().any(|card| card.kind == Kind::Unknown) {
        return;
    }
    let mut shown_models = FxHashMap::default();
    for &read in &builder.reads {
        if cards[read.reader].kind.responds() && cards[read.source].kind == Kind::Llm {
            shown_models.entry(read.reader).or_insert_with(Vec::new).push(read);
        }
    }
    // A read that names nothing may have been meant for the unread node, and has its finding.
    let has_stray_read = builder.findings.iter().any(|finding| finding.rule == Rule::UndefinedVariable);
    let mut is_told = vec![false; cards.len()];
    for (id, card) in cards.iter().enumerate() {
        if !regions.runs(id) || builder.outputs[id].is_read() {
            continue;
        }
        let mut next = card.wires.iter().filter(|wire| wire.handle != "fail-branch").map(|wire| wire.target);
        let is_pure = matches!(
            card.kind,
            Kind::Llm | Kind::Extractor | Kind::Template | Kind::Aggregator | Kind::Retrieval
        );
        let is_empty_end =
            |&next: &CardId| cards[next].kind == Kind::End && !cards[next].data.at("outputs").is_truthy();
        if let Some(end) = next.clone().find(is_empty_end).filter(|_| is_pure) {
            if !std::mem::replace(&mut is_told[end], true) {
                report_empty_end(builder, end, id);
            }
        } else if matches!(card.kind, Kind::Llm | Kind::Extractor) {
            let shown = next.find_map(|next| match shown_models.get(&next)?[..] {
                [only] if card.kind == Kind::Llm => Some(only),
                _ => None,
            });
            match shown {
                Some(read) => report_wrong_model(builder, id, read),
                None if has_stray_read => {}
                None => report_unread(builder, id),
            }
        }
    }
}

fn report_empty_end(builder: &mut Builder, end: CardId, before: CardId) {
    builder.current = end;
    let (name, before) = (builder.card().name(), &builder.canvas.cards[before]);
    let message = format!("`{name}` has no outputs, so the result of `{}` is thrown away", before.name());
    let finding = Finding::new(Rule::LostOutput, builder.span_of(builder.data().at("outputs")), message)
        .related(before.entry.at("id").span(), "nothing reads this node")
        .help("add an output that reads it");
    builder.report(finding);
}

/// What copying a model and its answer leaves: the copy of the answer still reads the original.
fn report_wrong_model(builder: &mut Builder, unread: CardId, Reading { reader, source, head }: Reading) {
    builder.current = reader;
    let (unread, shown) = (&builder.canvas.cards[unread], &builder.canvas.cards[source]);
    let message = format!(
        "`{}` gives the answer of an earlier model, so that of `{}` is paid for and thrown away",
        builder.card().name(),
        unread.name()
    );
    let finding = Finding::new(Rule::UnusedOutput, head.span, message)
        .severity(Severity::Warning)
        .label(format!("this is `{}`", shown.name()))
        .related(unread.entry.at("id").span(), "this model runs just before, and nothing reads it")
        .help(format!("did you mean `{}`?", unread.id))
        .fix(fixes::choosing(format!("read `{}`", unread.name()), head.replace(unread.id)));
    builder.report(finding);
}

fn report_unread(builder: &mut Builder, model: CardId) {
    builder.current = model;
    let message =
        format!("nothing reads `{}`, so its answer is paid for and thrown away", builder.card().name());
    builder.report(
        Finding::new(Rule::UnusedOutput, builder.span(), message).help("read its output, or delete the node"),
    );
}
