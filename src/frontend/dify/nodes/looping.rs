//! Loop nodes: a counted cycle through the body, inside a block of its own.

use super::Surroundings;
use super::call::whole;
use crate::diagnostic::{Finding, Rule, Severity};
use crate::frontend::dify::canvas::{CardId, Kind};
use crate::frontend::dify::fixes;
use crate::frontend::dify::lower::condition::{combine, needs_all};
use crate::frontend::dify::lower::{Builder, Lowered, Missing, value_type};
use crate::frontend::tree::Node;
use crate::ir::{
    Action, Case, Exit, Expr, ExprKind, Join, Kinds, NodeId, Op, Purpose, Statement, Type, Value, VarId,
    WrittenLoop,
};

pub fn lower<'a>(
    builder: &mut Builder<'a>,
    contents: &[CardId],
    around: Surroundings,
    inside: &mut Surroundings,
    rounds_of_loops: &mut Vec<(CardId, NodeId)>,
) -> Lowered<'a> {
    let (card, cards) = (builder.current, &builder.canvas.cards);
    let has_end =
        contents.iter().any(|&inner| cards[inner].kind == Kind::LoopEnd && cards[inner].parent == Some(card));
    let has_broken = has_end.then(|| builder.temporary("has ended", Value::Unset));
    let rounds = builder.temporary("rounds", Value::Unset);
    let mut statements = loop_variables(builder);
    statements.push(Statement::Set(rounds, Expr::constant(0)));
    statements.extend(has_broken.map(|flag| Statement::Set(flag, Expr::constant(false))));
    let first = builder.add(Action::Assign(statements));
    let whole_loop = builder.add_after(first, Exit::Next, Action::Block);

    let outer = (builder.scope.replace(card), builder.parent.replace(whole_loop));
    let round = builder.add(Action::set(rounds, Expr::op(Op::Add, [rounds.into(), Expr::constant(1)])));
    let body = builder.add_after(round, Exit::Next, Action::Block);
    let (skip, exit) = break_cases(builder, has_end);
    let is_last = Expr::op(Op::Ge, [rounds.into(), Expr::constant(i64::from(cap(builder)))]);
    let cases = has_broken
        .map(|flag| Case::internal(flag.into()))
        .into_iter()
        .chain(exit)
        .chain([Case::internal(is_last)]);
    let test = builder.add_after(body, Exit::Next, Action::Branch(cases.collect()));
    builder.workflow.connect(test, Exit::Next, round);
    let entry = skip.map_or(round, |skip| {
        let entry = builder.add(Action::Branch(vec![skip]));
        builder.workflow.connect(entry, Exit::Next, round);
        entry
    });
    builder.workflow.connect(whole_loop, Exit::Body, entry);
    for node in [entry, round, body, test] {
        builder.workflow.graph[node].join = Join::Any;
    }
    (builder.scope, builder.parent) = outer;

    builder.workflow.loops.push(WrittenLoop { span: builder.span(), round, add_cap: None });
    rounds_of_loops.push((card, round));
    *inside = Surroundings { parent: Some(body), responses: around.responses, has_broken };
    let count = builder
        .set_output("loop_round", Expr::choose(rounds.into(), rounds.into(), Expr::constant(Value::Unset)));
    Lowered::plain(first, builder.add_after(whole_loop, Exit::Next, Action::Assign(vec![count])))
}

/// A `loop-end` node. The rest of the round still runs.
pub fn end<'a>(builder: &mut Builder<'a>, has_broken: Option<VarId>) -> Lowered<'a> {
    if has_broken.is_none() {
        let message = format!("`{}` is not in a loop, so it does nothing", builder.card().name());
        let finding = Finding::new(Rule::InvalidNode, builder.span(), message).severity(Severity::Warning);
        builder.report(finding.help("move it into a loop; an iteration cannot be left early"));
    }
    builder.just(has_broken.map(|flag| Statement::Set(flag, Expr::constant(true))).into_iter().collect())
}

/// No output of the body lasts from one round to the next.
pub fn clear_each_round(builder: &mut Builder, round: NodeId, contents: &[CardId]) {
    let outputs = contents.iter().flat_map(|&card| builder.outputs[card].by_name.values());
    let read = outputs.filter(|output| output.is_read).filter_map(|output| output.variable);
    if let Action::Assign(statements) = &mut builder.workflow.graph[round].action {
        statements.extend(read.map(|variable| Statement::Set(variable, Expr::constant(Value::Unset))));
    }
}

fn cap(builder: &mut Builder) -> u32 {
    let written = builder.data().at("loop_count");
    whole(written).filter(|&count| count > 0).unwrap_or_else(|| {
        let message = "`loop_count` is not a whole number from 1 up, so Dify refuses the node";
        let finding = Finding::new(Rule::InvalidNode, builder.span_of(written), message);
        builder.refuse(finding.help("set it to the most rounds that the loop may take"));
        builder.workflow.is_incomplete = true;
        1
    })
}

/// The break conditions as they are tested before the first round, and after each.
fn break_cases(builder: &mut Builder, has_end: bool) -> (Option<Case>, Option<Case>) {
    let data = builder.data();
    let mut missing = if has_end { Missing::FAILS.tolerated() } else { Missing::FAILS };
    let (mut conditions, mut before_body) = (Vec::<Expr>::new(), None);
    for condition in data.at("break_conditions").items() {
        let reads = builder.reads.len();
        let lowered =
            builder.condition(condition, std::mem::replace(&mut missing, Missing::FAILS.tolerated()));
        let is_in_body = |source: CardId| builder.canvas.cards[source].parent == Some(builder.current);
        if builder.reads[reads..].iter().any(|read| is_in_body(read.source)) {
            before_body.get_or_insert(conditions.len());
        }
        conditions.push(lowered);
    }
    let Some(span) = conditions.first().map(|first| first.span) else { return (None, None) };
    let case = |when, purpose| Case { when, name: "break".into(), span, purpose };
    // On entry, a condition that reads the body fails, and a failure counts as false.
    let on_entry = match before_body {
        Some(_) if needs_all(data) => &[],
        Some(count) => &conditions[..count],
        None => &conditions[..],
    };
    let skip =
        (!on_entry.is_empty()).then(|| case(or_false(combine(data, on_entry.to_vec())), Purpose::LoopSkip));
    (skip, Some(case(combine(data, conditions), Purpose::LoopExit)))
}

fn or_false(test: Expr) -> Expr {
    let mut may_fail = false;
    test.walk(&mut |part| may_fail |= matches!(part.kind, ExprKind::Op(Op::Fail | Op::Float, _)));
    let span = test.span;
    if may_fail { test.or_if_failing(Expr::constant(false)).at(span) } else { test }
}

fn loop_variables(builder: &mut Builder) -> Vec<Statement> {
    let variables = builder.data().at("loop_variables").items().map(|variable| {
        let value = match builder.choice(variable, "value_type", &[("constant", true), ("variable", false)]) {
            Some(true) => constant(builder, variable),
            Some(false) => builder.read_required(variable, "value", Missing::FAILS).or_missing(),
            None => Expr::unknown(Kinds::SET, []),
        };
        builder.set_output(variable.at("label").text(), value.at(variable.at("value").span()))
    });
    variables.collect()
}

fn constant(builder: &mut Builder, variable: Node) -> Expr {
    let (name, written) = (variable.at("label").text(), variable.at("value"));
    let ty = value_type::named(variable.at("var_type").text());
    let needs_json = matches!(&ty, Type::List(item) if **item != Type::Bool);
    if needs_json && written.str().is_none_or(str::is_empty) {
        if written.is_truthy() {
            let message = format!("`{name}` starts as an empty list: Dify reads only JSON text here");
            let json = written.to_value().to_json();
            let edit = written.is_flow().then(|| written.replace(&json)).flatten();
            let finding = Finding::new(Rule::SurprisingValue, written.span(), message)
                .help(format!("write it as text: '{json}'"))
                .fix(fixes::choosing("write it as JSON text", edit));
            builder.report(finding);
        }
        return Expr::list([]);
    }
    ty.admit(written.to_value()).map(Expr::constant).unwrap_or_else(|_| {
        let wanted = value_type::describe(&ty);
        let message = format!("the first value of `{name}` is not {wanted}, so the loop fails");
        builder.report(
            Finding::new(Rule::TypeMismatch, builder.span_of(written), message)
                .help(format!("write {wanted}")),
        );
        Expr::unknown(Kinds::SET, [])
    })
}
