//! Holds a card's kind and the keys of its inputs against what Flowise reads.

use super::builder::Builder;
use super::canvas::Card;
use super::kinds::{self, KINDS, Kind};
use crate::diagnostic::{Finding, Rule, Severity, words};
use crate::frontend::index::OfferKind;
use crate::frontend::tree::{Node, suggest};

/// The documentation of a fork gives the Sequential Loop these, and no release reads them.
const DOCUMENTED_FOR_LOOP: [&str; 3] = ["loopCondition", "maxIterations", "condition"];

pub fn check(builder: &mut Builder) {
    let card = builder.card();
    let Some(kind) = kinds::find(card.kind) else { return builder.report(unknown_kind(card)) };
    builder.names.offer(card.inputs, OfferKind::Key, kind.inputs());
    let mut misspelt = Vec::new();
    for (key, value) in
        card.inputs.entries().filter(|&(key, value)| value.is_truthy() && !is_read(kind, key.text()))
    {
        let meant = meant_key(kind, key.text())
            .filter(|&meant| card.inputs.get(meant).is_none_or(|own| !own.is_truthy()));
        misspelt.extend(meant);
        if let Some(finding) = stray_key(card, kind, key, value, meant) {
            builder.report(finding);
        }
    }
    for key in kind.required.iter().filter(|key| !misspelt.contains(key)) {
        if let Some(finding) = missing(card, key) {
            builder.report(finding);
        }
    }
}

/// The finding for a required input that has no value.
pub fn missing(card: &Card, key: &str) -> Option<Finding> {
    let value = Some(card.input(key)).filter(|value| value.is_null() || value.str() == Some(""))?;
    let span = card.inputs.entry(key).map_or(card.span(), |(key, _)| key.span());
    let finding = |why| {
        card.finding(Rule::InvalidNode, span, format!("`{}` fails {why}", card.name()))
            .help(format!("give `{key}` a value in its `inputs`"))
    };
    // A template leaves these blank for whoever imports it.
    let is_setting = key == "url" || key.ends_with("Model") || key.ends_with("Tool");
    Some(match value.str() {
        Some(_) if is_setting => finding(format!("until its `{key}` is filled in")).severity(Severity::Note),
        _ => finding(format!("because it has no `{key}`")),
    })
}

/// Whether a key that a card lacks is there under a wrong name, which is reported as that.
pub fn is_misspelt(card: &Card, key: &str) -> bool {
    let Some(kind) = kinds::find(card.kind) else { return false };
    let mut strays =
        card.inputs.entries().filter(|(own, value)| value.is_truthy() && !is_read(kind, own.text()));
    strays.any(|(own, _)| meant_key(kind, own.text()) == Some(key))
}

/// The editor itself saves a few keys that no schema has.
fn is_read(kind: &Kind, key: &str) -> bool {
    kind.inputs().any(|own| own == key)
        || matches!(key, "undefined" | "credential" | "FLOWISE_CREDENTIAL_ID")
        || key.starts_with("selected") && key.contains("Tab_")
}

/// A slip, or the name without the prefix of its kind, such as `messages` for `llmMessages`.
fn meant_key(kind: &Kind, key: &str) -> Option<&'static str> {
    let lower = key.to_lowercase();
    let ends_alike = |own: &&str| lower.len() >= 4 && own.to_lowercase().ends_with(&lower);
    let is_cap = kind.name == "loopAgentflow" && lower.starts_with("max");
    words::closest(key, kind.inputs())
        .or_else(|| kind.inputs().find(ends_alike))
        .or(is_cap.then_some("maxLoopCount"))
}

fn stray_key(card: &Card, kind: &Kind, key: Node, value: Node, meant: Option<&str>) -> Option<Finding> {
    let name = key.text();
    if card.kind == "seqLoop" && DOCUMENTED_FOR_LOOP.contains(&name) {
        let message = format!("a Loop node does not read `{name}`: it always goes back");
        let finding = Finding::new(Rule::PlatformMismatch, key.span(), message);
        return Some(finding.help("put a Condition node before the Loop, and count the rounds in the state"));
    }
    let finding = |then: &str| {
        Finding::new(
            Rule::IgnoredKey,
            key.span(),
            format!("{} nodes do not read `{name}`, so {then}", kind.label),
        )
    };
    let Some(meant) = meant else {
        // A saved schema that has the key may come from a later release.
        let is_saved = card.saved_param(name.strip_suffix("Config").unwrap_or(name)).is_some();
        let level =
            if value.text().len() > 40 || value.is_list() { Severity::Warning } else { Severity::Note };
        let help = format!("delete it; the node reads {}", words::names(kind.inputs(), "and"));
        return (!is_saved).then(|| finding("its value has no effect").severity(level).help(help));
    };
    let mut finding = match kind.required.contains(&meant) {
        true => finding(&format!("this one fails for want of `{meant}`")).severity(Severity::Error),
        false => finding("its value has no effect"),
    };
    finding = suggest(finding, key, meant);
    // Renaming beside an empty key of that name would give it twice.
    finding.fix.take_if(|_| card.inputs.get(meant).is_some());
    Some(finding)
}

fn unknown_kind(card: &Card) -> Finding {
    let (name, span) = (card.kind, card.kind_node.inner_span());
    let stem = |name: &'static str| name.strip_suffix("Agentflow");
    let own = name.strip_suffix("Agentflow").unwrap_or(name);
    let close = words::closest(own, KINDS.iter().filter_map(|kind| stem(kind.name))).unwrap_or(own);
    let meant = KINDS.iter().find(|kind| stem(kind.name) == Some(close)).map(|kind| kind.name);
    let invalid =
        Finding::new(Rule::InvalidNode, span, format!("Flowise has no kind `{name}`, so the run fails here"));
    match meant.or_else(|| words::closest(name, KINDS.iter().map(|kind| kind.name)).filter(|_| own == name)) {
        Some(meant) => suggest(invalid, card.kind_node, meant),
        None if own == "end" => invalid.help("delete the node: a flow ends where no edge leads on"),
        None => Finding::new(
            Rule::UnknownNodeType,
            span,
            format!("`{name}` is no kind of Flowise 3.1, so it counts as one call"),
        )
        .help("if your Flowise lacks this kind too, a run fails when it gets here"),
    }
}
