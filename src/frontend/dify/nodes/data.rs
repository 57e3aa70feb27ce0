//! Nodes that only compute: templates, aggregators and list operators.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use crate::diagnostic::{Finding, Rule};
use crate::frontend::dify::fixes;
use crate::frontend::dify::lower::condition::Operand;
use crate::frontend::dify::lower::outputs::candidates;
use crate::frontend::dify::lower::value_type::{describe, item};
use crate::frontend::dify::lower::{Builder, Lowered, Missing, failure};
use crate::frontend::jinja;
use crate::frontend::tree::Node;
use crate::ir::op::canvas::CanvasOp;
use crate::ir::{Expr, Kinds, LocalId, Op, Statement, Type, Value};

const ITEM: LocalId = LocalId(0);
const PLACE: LocalId = LocalId(1);

pub fn template<'a>(builder: &mut Builder<'a>) -> Lowered<'a> {
    let source = builder.data().at("template");
    let text = source.text();
    let chooses = ["{%", " or ", " if ", "default"].iter().any(|sign| text.contains(sign));
    let given = builder.data().at("variables").items().map(|variable| {
        let name = variable.at("variable").text();
        let missing = match text.contains(name) {
            false => Missing::NULL.harmless(),
            true if chooses => Missing::NULL.tolerated(),
            true => Missing::NULL,
        };
        (name, builder.read(variable.at("value_selector"), missing).or_missing())
    });
    let given = given.collect();
    let rendered = render_jinja(builder, source, &given);
    let statement = builder.set_output("output", rendered);
    builder.just(vec![statement])
}

pub fn render_jinja(builder: &mut Builder, source: Node, given: &IndexMap<&str, Expr>) -> Expr {
    let template = jinja::lower(&source.snippet(), &[], |name| given.get(name).cloned());
    template.faults.into_iter().for_each(|fault| builder.report(fault));
    let mut told = FxHashSet::default();
    for read in &template.reads {
        let name = read.name.as_str();
        // One guarded read shows that the author expects it to be missing.
        if !given.contains_key(name) && told.insert(name) && !read.is_guarded {
            let message =
                format!("the template reads `{name}`, which the node is not given, so it is undefined");
            let finding =
                Finding::new(Rule::MissingInput, read.span, message).help("add it to the node's variables");
            builder.report(fixes::suggest(finding, name, given.keys().copied(), |meant| {
                source.splice(read.span, meant)
            }));
        }
    }
    template.text.at(source.span())
}

pub fn aggregator<'a>(builder: &mut Builder<'a>) -> Lowered<'a> {
    let statements = candidates(builder.data()).into_iter().map(|(name, selectors)| {
        let values =
            selectors.items().map(|selector| builder.read(selector, Missing::LEFT_OUT.harmless()).value);
        let first = Expr::op(Op::FirstSet, values.collect::<Vec<_>>());
        builder.set_output(name, first.at(selectors.span()))
    });
    let statements = statements.collect();
    builder.just(statements)
}

pub fn list_operator<'a>(builder: &mut Builder<'a>) -> Lowered<'a> {
    let data = builder.data();
    let read = builder.read_required(data, "variable", Missing::FAILS);
    let item_type = item(&read.ty).clone();
    if !read.ty.kinds().meets(Kinds::LIST) {
        let message = format!("`{}` is {}, not a list, so the node fails", read.name, describe(&read.ty));
        builder.report(Finding::new(Rule::TypeMismatch, read.value.span, message).help("choose a list"));
    }
    let of_files = item_type.kinds() == Kinds::RECORD || data.at("item_var_type").text() == "file";
    let key = |settings: Node<'a>| if of_files { settings.at("key").text() } else { "" };
    let enabled = |name| Some(data.at(name)).filter(|settings| settings.at("enabled").is_truthy());
    let given = read.or_missing();
    let mut list = given.clone();
    if let Some(filter) = enabled("filter_by") {
        let tests = filter.at("conditions").items().map(|condition| {
            let (value, ty) = match key(condition) {
                "" => (ITEM.into(), &item_type),
                key => (Expr::from(ITEM).lookup(key), &Type::Any),
            };
            builder.item_condition(condition, &Operand { value: &value, ty, may_be_null: of_files })
        });
        list = Expr::map(ITEM, list, Some(Expr::and(tests.collect::<Vec<_>>())), ITEM.into());
    }
    if let Some(extract) = enabled("extract_by") {
        let serial = extract
            .get("serial")
            .map_or(Expr::constant(1), |serial| builder.template(serial, Missing::PRINTED));
        list = Expr::list([nth(list, Expr::op(Op::Int, [serial]))]);
    }
    if let Some(order) = enabled("order_by") {
        let sort = CanvasOp::Sort { descending: order.at("value").text() == "desc" };
        list = Expr::op(sort, [list, Expr::constant(key(order))]);
    }
    if let Some(limit) = enabled("limit") {
        let size = Expr::constant(limit.at("size").text().parse().unwrap_or(-1));
        list = Expr::op(Op::Slice, [list, Expr::constant(Value::Null), size]);
    }
    let result = builder.variable(builder.current, "result");
    let record = |index| {
        let item = Expr::op(Op::Lookup, [result.into(), Expr::constant(index)]);
        Expr::op(Op::FirstSet, [item, Expr::constant(Value::Null)])
    };
    let statements = vec![
        Statement::Set(result, Expr::choose(given, list, Expr::list([]))),
        builder.set_output("first_record", record(0)),
        builder.set_output("last_record", record(-1)),
    ];
    builder.just(statements)
}

/// The item at a place that counts from 1.
fn nth(list: Expr, place: Expr) -> Expr {
    let item = Expr::op(Op::Index, [list, Expr::op(Op::Sub, [PLACE.into(), Expr::constant(1)])]);
    let is_valid = Expr::op(Op::Ge, [PLACE.into(), Expr::constant(1)]);
    Expr::bind(PLACE, place, Expr::choose(is_valid, item, failure("`serial` counts from 1".into())))
}
