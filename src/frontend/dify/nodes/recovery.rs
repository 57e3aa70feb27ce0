//! What a node does when it fails: `error_strategy`.

use crate::diagnostic::{Finding, Rule};
use crate::frontend::dify::canvas::ErrorStrategy;
use crate::frontend::dify::lower::{Builder, Leaves, Lowered, Route, canvas_op, value_type};
use crate::ir::op::canvas::CanvasOp;
use crate::ir::{Action, Exit, Expr, NodeId, Statement, Type, Value};

pub fn lower<'a>(builder: &mut Builder<'a>, own: Lowered<'a>) -> Lowered<'a> {
    let key = builder.data().at("error_strategy");
    let Some(strategy) = builder.card().error_strategy() else {
        if key.is_truthy() {
            builder.choice(builder.data(), "error_strategy", &[("fail-branch", ()), ("default-value", ())]);
        }
        return own;
    };
    let mut statements = if strategy == ErrorStrategy::DefaultValue { defaults(builder) } else { Vec::new() };
    let error = builder.temporary("error", Value::Unset);
    statements.push(builder.set_output("error_message", error.into()));
    statements.push(builder.set_output("error_type", canvas_op(CanvasOp::ErrorType, error.into())));
    let parts = own.first.index()..builder.workflow.graph.node_count();
    let recovery = builder.add(Action::Assign(statements));
    for part in parts.map(NodeId::new) {
        let node = &mut builder.workflow.graph[part];
        if part == own.first || node.parent == builder.parent && node.action == Action::Block {
            node.error = Some(error);
            builder.workflow.connect(part, Exit::Error, recovery);
        }
    }
    let route = |handle, name: &str, from| Route {
        handle,
        name: name.into(),
        span: key.span(),
        from,
        exit: Exit::Next,
    };
    let on_failure = route("fail-branch", "fail branch", recovery);
    let leaves = match (strategy, own.leaves) {
        (ErrorStrategy::DefaultValue, Leaves::Plain(last)) => {
            let either = builder.add_after(last, Exit::Next, Action::Assign(Vec::new()));
            builder.workflow.connect(recovery, Exit::Next, either);
            Leaves::Plain(either)
        }
        (ErrorStrategy::DefaultValue, routed) => routed,
        (ErrorStrategy::FailBranch, Leaves::Plain(last)) => {
            Leaves::Routed(vec![route("source", "success", last), on_failure])
        }
        (ErrorStrategy::FailBranch, Leaves::Routed(mut routes)) => {
            routes.push(on_failure);
            Leaves::Routed(routes)
        }
    };
    Lowered { first: own.first, leaves }
}

fn defaults(builder: &mut Builder) -> Vec<Statement> {
    let mut statements = Vec::new();
    for default in builder.data().at("default_value").items() {
        let (ty, written) = (value_type::named(default.at("type").text()), default.at("value"));
        let value = match (&ty, ty.admit(written.to_value())) {
            (Type::Float, Ok(number)) if written.str().is_some() => {
                number.as_number().map_or(number, Value::Float)
            }
            (_, Ok(value)) => value,
            (_, Err(_)) if default.at("type").text() == "array[file]" => Value::list([]),
            (_, Err(_)) => {
                let wanted = value_type::describe(&ty);
                let message = format!("this default value is not {wanted}, so Dify refuses the node");
                let finding = Finding::new(Rule::TypeMismatch, builder.span_of(written), message);
                builder.refuse(finding.help(format!("write {wanted}")));
                Value::Null
            }
        };
        statements
            .push(builder.set_output(default.at("key").text(), Expr::constant(value).at(written.span())));
    }
    statements
}
