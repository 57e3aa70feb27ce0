//! The Loop node: a counted jump back.

use super::flow::Flow;
use super::routes::Exits;
use super::shape::jump_id;
use crate::diagnostic::{Finding, Fix, Rule};
use crate::frontend::flowise::canvas::{Card, MOST_SEARCHED};
use crate::frontend::tree::{Node, suggest};
use crate::ir::{Action, Case, Exit, Expr, Op, Statement};

const DEFAULT_CAP: i64 = 5;
/// What the server uses where the node gives it 0 or no number.
const SERVER_CAP: i64 = 10;

/// What a Loop says while it goes back.
pub fn announce(flow: &mut Flow) {
    let card = flow.builder.card();
    let label = card.input("loopBackToNode").text().split('-').nth(1).unwrap_or("undefined");
    flow.say(Expr::constant(format!("Loop back to {label} ({})", jump_id(card))));
}

pub fn jump(flow: &mut Flow) -> Exits {
    let (card, own) = (flow.builder.card(), flow.builder.current);
    match flow.shape.jump[own] {
        Some(target) => flow.builder.names.id_in(target, card.input("loopBackToNode")),
        None if card.input("loopBackToNode").is_truthy() => flow.builder.report(no_target(flow, card)),
        None => {}
    }
    let cap = cap(flow, card.input("maxLoopCount"));
    let (counter, scope, content) = (flow.counters[&own], flow.scope(), flow.own_results().content);
    let at_cap = format!("Loop completed after reaching maximum iteration count of {cap}.");
    let fallback = Expr::or([flow.input("fallbackMessage"), Expr::constant(at_cap)]);
    let before = flow.builder.push(Action::set(scope.loop_count, counter.into()));
    let has_room = Expr::op(Op::Lt, [counter.into(), Expr::constant(cap - 1)]);
    let branch = flow.builder.push(Action::Branch(vec![Case::internal(has_room)]));
    let back = flow.builder.aside(Action::Assign(vec![
        Statement::Set(counter, Expr::op(Op::Add, [counter.into(), Expr::constant(1)])),
        Statement::Set(scope.loop_count, counter.into()),
    ]));
    flow.builder.workflow.connect(branch, Exit::Case(0), back);
    flow.builder.set(content, fallback);
    flow.builder.set(scope.last, content.into());
    Exits::Jump { before, back }
}

fn no_target(flow: &Flow, card: &Card) -> Finding {
    let (canvas, written) = (flow.builder.canvas, card.input("loopBackToNode"));
    let (id, label) = written.text().split_once('-').unwrap_or((written.text(), written.text()));
    let finding = |why: String| {
        Finding::new(
            Rule::UnknownTarget,
            written.inner_span(),
            format!("`{}` never goes back: {why}", card.name()),
        )
    };
    if canvas.find(id).is_some() {
        return finding(format!("the edge of an Iteration lies between it and `{id}`"))
            .help("name a node beside the Loop");
    }
    let finding = finding(format!("no node has the id `{id}`"));
    let is_cut = |other: &&Card| other.id.contains('-') && written.text().starts_with(other.id);
    match (
        canvas.cards.iter().take(MOST_SEARCHED).find(is_cut),
        canvas.meant(label).or_else(|| canvas.meant(id)),
    ) {
        (Some(other), _) => {
            finding.help(format!("the name is cut at its first `-`; give `{}` an id without one", other.id))
        }
        (None, Some(meant)) if meant.id != card.id => {
            suggest(finding, written, &format!("{}-{}", meant.id, meant.name()))
        }
        _ => finding.help("write the id of an earlier node, a `-` and its label"),
    }
}

/// How many passes the Loop allows.
fn cap(flow: &mut Flow, written: Node) -> i64 {
    let text = written.text().trim();
    let digits = text
        .bytes()
        .enumerate()
        .take_while(|&(at, byte)| byte.is_ascii_digit() || at == 0 && byte == b'-')
        .count();
    let (cap, then) = match text[..digits].parse::<i64>() {
        _ if written.is_null() || text.is_empty() => return DEFAULT_CAP,
        _ if !written.is_truthy() => (DEFAULT_CAP, format!("makes {DEFAULT_CAP} passes")),
        Ok(cap @ 2..) => return cap,
        Ok(0) | Err(_) => (SERVER_CAP, format!("makes {SERVER_CAP} passes")),
        Ok(_) => (1, "never goes back".into()),
    };
    let message = format!("with a `maxLoopCount` of `{text}`, `{}` {then}", flow.builder.card().name());
    let finding = Finding::new(Rule::SurprisingValue, written.span(), message);
    flow.builder.report(match cap {
        1 => finding
            .help("the count includes the first pass; write 2 for one repeat")
            .fix(Fix::of_edits("write 2", [written.replace_source("2")])),
        _ => {
            let fix = Fix::of_edits(format!("write {cap}"), [written.replace_source(&cap.to_string())]);
            finding
                .help("write the number of passes, at least 2")
                .fix(fix.map(|fix| Fix { safe: true, ..fix }))
        }
    });
    cap
}
