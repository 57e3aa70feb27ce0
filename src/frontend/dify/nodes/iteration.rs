//! Iteration nodes: a body that runs for each item, on a copy of all variables.

use super::Surroundings;
use super::call::whole;
use super::respond::respond;
use crate::diagnostic::{Finding, Rule, Severity};
use crate::frontend::dify::canvas::CardId;
use crate::frontend::dify::fixes;
use crate::frontend::dify::lower::{Builder, Lowered, Missing, Read, canvas_op, is, value_type};
use crate::ir::op::canvas::CanvasOp;
use crate::ir::{Action, Exit, Expr, ForEach, Kinds, LocalId, OnError, Op, Statement, Value, VarId};

const ERROR_MODES: &[(&str, OnError)] = &[
    ("terminated", OnError::Stop),
    ("continue-on-error", OnError::Null),
    ("remove-abnormal-output", OnError::Skip),
];
const DEFAULT_PARALLEL: u32 = 10;
const PAIR: LocalId = LocalId(0);

pub fn lower<'a>(
    builder: &mut Builder<'a>,
    contents: &[CardId],
    around: Surroundings,
    inside: &mut Surroundings,
) -> Lowered<'a> {
    let (card, data) = (builder.current, builder.data());
    let list = list(builder);
    let outer = builder.scope.replace(card);
    let yielded = builder.read_required(data, "output_selector", Missing::NULL);
    builder.scope = outer;
    let flattens = flattens(builder, &yielded);
    let responds = contents.iter().any(|&inner| builder.canvas.cards[inner].kind.responds());
    let responses = responds.then(|| builder.temporary("responses", Value::record::<&str>([])));
    let [output, item, index] = ["output", "item", "index"].map(|name| builder.variable(card, name));
    let result = if flattens || responds { builder.temporary("results", Value::Unset) } else { output };
    let yields = match responses {
        Some(responses) => Expr::list([yielded.or_missing(), of_last_item(responses, index, &list)]),
        None => yielded.or_missing(),
    };
    let is_parallel = data.at("is_parallel").is_truthy();
    let parallel =
        if is_parallel { whole(data.at("parallel_nums")).unwrap_or(DEFAULT_PARALLEL).max(1) } else { 1 };
    let mode =
        data.get("error_handle_mode").and_then(|_| builder.choice(data, "error_handle_mode", ERROR_MODES));
    let on_error = mode.unwrap_or(OnError::Stop);
    let each =
        ForEach { list, item, index, yields, result, max: None, parallel, on_error, shares_state: false };
    let first = builder.add(Action::ForEach(each.into()));
    *inside = Surroundings {
        parent: Some(first),
        responses: responses.unwrap_or(around.responses),
        has_broken: None,
    };
    if result == output {
        return Lowered::plain(first, first);
    }
    let (mut statements, mut results) = (Vec::new(), Expr::from(result));
    if responds {
        let last = Expr::op(Op::Lookup, [results.clone(), Expr::constant(-1)]);
        statements.push(respond(around.responses, part(last, 1, Value::record::<&str>([]))));
        results = Expr::map(PAIR, results, None, part(PAIR.into(), 0, Value::Null));
    }
    statements
        .push(Statement::Set(output, if flattens { canvas_op(CanvasOp::Flatten, results) } else { results }));
    Lowered::plain(first, builder.add_after(first, Exit::Next, Action::Assign(statements)))
}

/// Null counts as an empty list.
fn list(builder: &mut Builder) -> Expr {
    let read = builder.read_required(builder.data(), "iterator_selector", Missing::FAILS);
    if !read.ty.kinds().meets(Kinds::LIST) {
        let message = format!(
            "`{}` is {}, not a list, so the iteration fails",
            read.name,
            value_type::describe(&read.ty)
        );
        let finding = Finding::new(Rule::TypeMismatch, read.value.span, message);
        builder.report(finding.help("split it into a list first, in a code node or a parameter extractor"));
        return Expr::unknown(Kinds::LIST, [read.value]);
    }
    let span = read.value.span;
    if read.is_sure {
        read.value
    } else {
        Expr::choose(is(Kinds::NULL, &read.value), Expr::list([]), read.value).at(span)
    }
}

fn flattens(builder: &mut Builder, yielded: &Read) -> bool {
    let data = builder.data();
    let setting = data.get("flatten_output");
    if setting.is_none() && yielded.ty.kinds() == Kinds::LIST {
        let message = format!(
            "the lists in `{}` are joined into one, so the results do not line up with the items",
            yielded.name
        );
        let finding = Finding::new(Rule::SurprisingValue, yielded.value.span, message)
            .severity(Severity::Note)
            .help("set `flatten_output` to `false` for one list an item, or to `true` if this is meant")
            .fix(fixes::choosing("keep one list an item", data.insert("flatten_output", "false")));
        builder.report(finding);
    }
    setting.is_none_or(|setting| setting.is_truthy()) && yielded.ty.kinds().meets(Kinds::LIST)
}

/// Every item's answers are shown, but only the last item's are part of the run's result.
fn of_last_item(responses: VarId, index: VarId, list: &Expr) -> Expr {
    let count = Expr::op(Op::Add, [index.into(), Expr::constant(1)]);
    let is_last = Expr::op(Op::Eq, [count, Expr::op(Op::Len, [list.clone()])]);
    Expr::choose(is_last, responses.into(), Expr::record::<&str>([]))
}

/// A half of what an item yielded; a failed item yields no pair.
fn part(pair: Expr, half: i32, otherwise: Value) -> Expr {
    Expr::op(Op::FirstSet, [Expr::op(Op::Lookup, [pair, Expr::constant(half)]), Expr::constant(otherwise)])
}
