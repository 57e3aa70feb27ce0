//! Assigner nodes, in both versions.

use crate::diagnostic::{Finding, Rule, Severity};
use crate::frontend::dify::canvas::Kind;
use crate::frontend::dify::lower::value_type::{describe, item, overlap, zero};
use crate::frontend::dify::lower::{Builder, Lowered, Missing, Read, is};
use crate::frontend::tree::Node;
use crate::ir::{Expr, ExprKind, Kinds, Op, Statement, Type, Value};

#[derive(Clone, Copy)]
enum Operation {
    Overwrite,
    Set,
    Clear,
    Append,
    Extend,
    Arithmetic(&'static Op),
    RemoveFirst,
    RemoveLast,
}

/// The first three are those of the first version.
const OPERATIONS: &[(&str, Operation)] = &[
    ("over-write", Operation::Overwrite),
    ("append", Operation::Append),
    ("clear", Operation::Clear),
    ("set", Operation::Set),
    ("extend", Operation::Extend),
    ("+=", Operation::Arithmetic(&Op::Add)),
    ("-=", Operation::Arithmetic(&Op::Sub)),
    ("*=", Operation::Arithmetic(&Op::Mul)),
    ("/=", Operation::Arithmetic(&Op::Div)),
    ("remove-first", Operation::RemoveFirst),
    ("remove-last", Operation::RemoveLast),
];

impl Operation {
    /// The kinds of variable that it can change, given a constant or not.
    fn targets(self, is_constant: bool) -> Kinds {
        match (self, is_constant) {
            (Self::Overwrite | Self::Set, true) => Kinds::SET.without(Kinds::LIST),
            (Self::Arithmetic(_), true) => Kinds::NUMBER,
            (_, true) | (Self::Set | Self::Arithmetic(_), false) => Kinds::NONE,
            (Self::Overwrite | Self::Clear, false) => Kinds::SET,
            (_, false) => Kinds::LIST,
        }
    }

    fn takes_value(self) -> bool {
        !matches!(self, Self::Clear | Self::RemoveFirst | Self::RemoveLast)
    }

    /// The new value of `target`. An operation that takes no value ignores `value`.
    fn applied(self, target: &Read, value: Expr) -> Expr {
        let old = target.value.clone();
        let slice = |start: Value, stop: Value| {
            Expr::op(Op::Slice, [old.clone(), Expr::constant(start), Expr::constant(stop)])
        };
        match self {
            Self::Overwrite | Self::Set => value,
            Self::Clear => zero(&target.ty).map_or_else(|| emptied(&old), Expr::constant),
            Self::Append => Expr::op(Op::Add, [old, Expr::list([value])]),
            Self::Extend => Expr::op(Op::Add, [old, value]),
            Self::Arithmetic(op) => Expr::op(op.clone(), [old, value]),
            Self::RemoveFirst => slice(1.into(), Value::Null),
            Self::RemoveLast => slice(Value::Null, (-1).into()),
        }
    }
}

pub fn lower<'a>(builder: &mut Builder<'a>) -> Lowered<'a> {
    let data = builder.data();
    let statements = if builder.card().is_first_assigner() {
        assign(builder, data, "assigned_variable_selector", first_version).into_iter().collect()
    } else {
        let items = data.at("items").items();
        items.filter_map(|item| assign(builder, item, "variable_selector", second_version)).collect()
    };
    builder.just(statements)
}

fn assign<'a>(
    builder: &mut Builder<'a>,
    item: Node<'a>,
    target_key: &str,
    new_value: fn(&mut Builder<'a>, Node<'a>, &Read) -> Option<Expr>,
) -> Option<Statement> {
    let target = builder.read_required(item, target_key, Missing::FAILS);
    let value = new_value(builder, item, &target).unwrap_or_else(|| Expr::unknown(Kinds::SET, []));
    let ExprKind::Var(variable) = target.value.kind else {
        let message = format!("`{}` is a field, which Dify cannot assign to, so the node fails", target.name);
        let finding = Finding::new(Rule::InvalidNode, target.value.span, message);
        builder.report(finding.help("build the whole value in a code node, and assign that"));
        return None;
    };
    check_scope(builder, &target);
    let value = if target.owner.is_some() { value } else { Expr::unknown(Kinds::SET, []) };
    Some(Statement::Set(variable, value.at(item.span())))
}

fn first_version<'a>(builder: &mut Builder<'a>, data: Node<'a>, target: &Read) -> Option<Expr> {
    let operation = builder.choice(data, "write_mode", &OPERATIONS[..3])?;
    check_operation(builder, data.at("write_mode"), operation, false, target)?;
    let source = operation
        .takes_value()
        .then(|| builder.read_required(data, "input_variable_selector", Missing::FAILS));
    Some(operation.applied(target, source.map_or(Expr::constant(Value::Null), Read::or_missing)))
}

fn second_version<'a>(builder: &mut Builder<'a>, entry: Node<'a>, target: &Read) -> Option<Expr> {
    let operation = builder.choice(entry, "operation", OPERATIONS)?;
    let is_constant = builder.choice(entry, "input_type", &[("constant", true), ("variable", false)])?;
    let source = (operation.takes_value() && !is_constant)
        .then(|| builder.read_required(entry, "value", Missing::FAILS));
    check_operation(builder, entry.at("operation"), operation, is_constant, target)?;
    let wanted = match operation {
        Operation::Append => item(&target.ty),
        Operation::Arithmetic(_) => &Type::Float,
        _ => &target.ty,
    };
    let written = entry.at("value");
    let Some(source) = source else {
        let value =
            if operation.takes_value() { constant(builder, written, wanted, target)? } else { Value::Null };
        return Some(operation.applied(target, Expr::constant(value)));
    };
    if !overlap(&source.ty, wanted) {
        let found = format!("`{}` is {}", source.name, describe(&source.ty));
        report_mismatch(builder, written, &found, wanted, target);
        return None;
    }
    let kinds = wanted.kinds().without(Kinds::NULL);
    if source.is_surely(kinds) {
        return Some(operation.applied(target, source.value));
    }
    // A null leaves the variable as it is.
    let or_else = |value, unchanged| {
        let arms = vec![(is(kinds, &source.value), value), (is(Kinds::NULL, &source.value), unchanged)];
        Expr::from(ExprKind::If(arms, source.refusal(kinds).into()))
    };
    let value = source.value.clone();
    Some(match operation {
        Operation::Append => Operation::Extend.applied(target, or_else(Expr::list([value]), Expr::list([]))),
        Operation::Extend => operation.applied(target, or_else(value, Expr::list([]))),
        _ => or_else(value, target.value.clone()),
    })
}

fn constant(builder: &mut Builder, written: Node, wanted: &Type, target: &Read) -> Option<Value> {
    let value = written.to_value();
    let admitted = if wanted.kinds() == Kinds::RECORD { wanted.admit(value) } else { wanted.conform(&value) };
    if admitted.is_err() {
        report_mismatch(builder, written, &format!("this value is {}", written.kind()), wanted, target);
    }
    admitted.ok()
}

fn report_mismatch(builder: &mut Builder, written: Node, found: &str, wanted: &Type, target: &Read) {
    let wanted = describe(wanted);
    let message = format!("{found} where `{}` takes {wanted}, so the node fails", target.name);
    builder.report(
        Finding::new(Rule::TypeMismatch, builder.span_of(written), message).help(format!("give it {wanted}")),
    );
}

fn check_operation(
    builder: &mut Builder,
    written: Node,
    operation: Operation,
    is_constant: bool,
    target: &Read,
) -> Option<()> {
    let (kinds, name) = (target.ty.kinds().without(Kinds::NULL), written.text());
    if operation.targets(is_constant).meets(kinds) {
        return Some(());
    }
    let finding = if operation.targets(!is_constant).meets(kinds) {
        let (given, wanted) = if is_constant { ("constant", "variable") } else { ("variable", "constant") };
        let message = format!("`{name}` on `{}` cannot take a {given}, so the node fails", target.name);
        Finding::new(Rule::InvalidNode, written.span(), message)
            .help(format!("it needs `input_type: {wanted}`"))
    } else {
        let message = format!(
            "`{}` is {}, which has no `{name}`, so the node fails",
            target.name,
            describe(&target.ty)
        );
        Finding::new(Rule::TypeMismatch, written.span(), message)
            .help("choose another operation, such as `over-write`")
    };
    builder.report(finding);
    None
}

/// Reports a write that an iteration keeps to its item's copy.
fn check_scope(builder: &mut Builder, target: &Read) {
    let canvas = builder.canvas;
    let Some(owner) = target.owner else { return };
    let home = Some(owner).filter(|&owner| owner < canvas.cards.len());
    let crossed =
        canvas.outwards(builder.scope).take_while(|&around| !canvas.outwards(home).any(|own| own == around));
    let Some(iteration) =
        crossed.map(|around| &canvas.cards[around]).find(|card| card.kind == Kind::Iteration)
    else {
        return;
    };
    let (severity, effect) = if iteration.data.at("is_parallel").is_truthy() {
        (Severity::Error, "whose items run at once, so the writes are lost or undo each other")
    } else {
        (Severity::Warning, "so the write lasts on some versions of Dify and is lost on others")
    };
    let message =
        format!("`{}` is written inside the iteration `{}`, {effect}", target.name, iteration.name());
    let finding = Finding::new(Rule::ScopeLeak, target.value.span, message)
        .severity(severity)
        .related(iteration.entry.at("id").span(), "each item works on a copy of the variables")
        .help("collect the values with `output_selector` and assign after the iteration, or use a loop");
    builder.report(finding);
}

/// The empty value of whatever kind `value` is.
fn emptied(value: &Expr) -> Expr {
    let types = [Type::Str, Type::Float, Type::Bool, Type::list(Type::Any)];
    let arms = types.iter().filter_map(|ty| Some((is(ty.kinds(), value), Expr::constant(zero(ty)?))));
    ExprKind::If(arms.collect(), Expr::record::<&str>([]).into()).into()
}
