//! state_modifier nodes.

use crate::diagnostic::{Finding, Rule};
use crate::frontend::elitea::lowering::{Lowering, is};
use crate::frontend::elitea::mentions::Use;
use crate::frontend::elitea::template::Sight;
use crate::frontend::jinja;
use crate::frontend::tree::Node;
use crate::ir::op::jinja::JinjaOp;
use crate::ir::op::pipeline::{PipelineOp, read_as};
use crate::ir::{Evaluator, Expr, ExprKind, Kinds, LocalId, Op, Record, Statement, Value, VarId};

impl<'a> Lowering<'a> {
    pub(super) fn modifier(&mut self) {
        let (node, written) = (self.step().node, self.field("template"));
        let text = self.template(written, node, self.field("input"), Sight::Modifier);
        let mut outputs = self.field("output").items();
        let output = outputs.next();
        self.lose(
            outputs,
            "a state_modifier writes only its first output",
            "use one state_modifier for each variable",
        );
        let cleaned = self.field("variables_to_clean");
        self.mention_all(cleaned, Use::Listed);
        output.inspect(|output| self.mention_name(*output, Use::Converted));
        let kept = output.map(Node::text).filter(|name| !cleaned.items().any(|each| each.text() == *name));
        let mut statements = Vec::new();
        match kept.and_then(|name| Some((name, self.variable(name)?))) {
            Some((name, variable)) => {
                self.check_conversion(name, &text, written);
                let is_counter = self.state.type_of(name).kinds() == Kinds::INT;
                self.write(&mut statements, name, converted(text, variable, is_counter).at(written.span()));
            }
            None => statements.push(Statement::Set(self.temporaries.value, text)),
        }
        for name in cleaned.items() {
            let variable = self.variable(name.text());
            statements
                .extend(variable.map(|variable| Statement::Set(variable, emptied(variable).at(name.span()))));
        }
        self.assign(statements);
    }

    /// Reports a template whose text does not read back as the value that it stands for.
    fn check_conversion(&mut self, name: &str, text: &Expr, written: Node) {
        let Some(held) = self
            .sample(name)
            .filter(|held| name != "messages" && !held.kind().meets(Kinds::STR | Kinds::NULL))
        else {
            return;
        };
        for outcome in jinja::outcomes(text) {
            let (is_padded, value) = unwrapped(&outcome.text);
            let Some(value) = self.on_samples(value) else { continue };
            let stored = read_as(&value, &held);
            let (message, help) = match (&held, &value) {
                (Value::Int(_), Value::Float(_)) => (
                    format!(
                        "`{name}` becomes text, since a number with a decimal point does not read as an `int`"
                    ),
                    "add `| int`, divide with `//`, or declare the variable as a `float`",
                ),
                (Value::List(_) | Value::Record(_), Value::List(_) | Value::Record(_))
                    if stored.as_str().is_some() =>
                {
                    (
                        format!("`{name}` becomes text, since Jinja writes this as Python does, not as JSON"),
                        "put the expression in brackets and add `| tojson`",
                    )
                }
                (Value::Bool(_), _) if is_lost_truth(&value, is_padded) => (
                    format!("`{name}` is false even where this gives true, because of the space around it"),
                    "take out the spaces and line breaks, or trim them with `{%-` and `-%}`",
                ),
                _ => continue,
            };
            let span = if outcome.text.span.is_empty() { written.span() } else { outcome.text.span };
            return self.report(Finding::new(Rule::SurprisingValue, span, message).help(help));
        }
    }

    /// A value such as the variable may hold.
    fn sample(&self, name: &str) -> Option<Value> {
        let initial = &self.workflow.variable(self.state.known(name)?).initial;
        Some(if name == "input" { "".into() } else { initial.clone() })
    }

    fn on_samples(&self, value: &Expr) -> Option<Value> {
        let mut is_simple = true;
        value.walk(&mut |part| {
            is_simple &= !matches!(part.kind, ExprKind::Op(Op::Range | Op::Mul, _) | ExprKind::Map(_))
        });
        let mut samples = Vec::new();
        value.for_each_read(|variable, _| {
            samples.resize(samples.len().max(variable.index() + 1), Value::Unset);
            samples[variable.index()] =
                self.sample(&self.workflow.variable(variable).name).unwrap_or_default();
        });
        is_simple.then(|| Evaluator::new(&samples, 0).eval(value).ok())?
    }
}

fn is_lost_truth(value: &Value, is_padded: bool) -> bool {
    let is_true = |value: &Value| read_as(value, &false.into()).is_truthy();
    match value {
        Value::Bool(_) => is_padded,
        Value::Str(text) => is_true(&text.trim().into()) && (is_padded || !is_true(value)),
        _ => false,
    }
}

/// The one expression that a text is made of, if there is only one, and whether space stands around it.
fn unwrapped(text: &Expr) -> (bool, &Expr) {
    let ExprKind::Op(Op::Text, parts) = &text.kind else { return (false, text) };
    fn constant(part: &Expr) -> Option<&str> {
        part.as_constant()?.as_str()
    }
    let mut filled = parts.iter().filter(|part| constant(part).is_none_or(|text| !text.trim().is_empty()));
    match (filled.next(), filled.next()) {
        (Some(only), None) => {
            let (is_padded, inner) = unwrapped(only);
            let blanks = parts.iter().filter(|part| !std::ptr::eq(*part, only)).filter_map(constant);
            (is_padded || blanks.into_iter().any(|blank| !blank.is_empty()), inner)
        }
        _ => (false, text),
    }
}

/// The text as the variable stores it. The conversion goes as close to each value as it can, an integer
/// skips its trip through text and a list takes it item by item, so that the analysis follows both.
fn converted(text: Expr, variable: VarId, is_counter: bool) -> Expr {
    let read = |value: Expr| {
        let span = value.span;
        Expr::op(PipelineOp::ReadAs, [value, variable.into()]).at(span)
    };
    let branch = |text: Expr| match unwrapped(&text) {
        (_, value) if let Some((to_json, list)) = as_json(value) => {
            let (local, item) = (LocalId(0), LocalId(1));
            let reread = Expr::op(Op::FromJson, [Expr::op(to_json.clone(), [item.into()])]);
            let are_lists = Expr::and([is(Kinds::LIST, variable), is(Kinds::LIST, local)]);
            let items = Expr::map(item, local.into(), None, reread).at(value.span);
            Expr::bind(local, list.clone(), Expr::choose(are_lists, items, read(text.clone())))
        }
        (false, value) => read(value.clone()),
        (true, value) if is_counter => {
            let local = LocalId(0);
            let are_integers = Expr::and([is(Kinds::INT, variable), is(Kinds::INT, local)]);
            Expr::bind(local, value.clone(), Expr::choose(are_integers, local.into(), read(text.clone())))
        }
        _ => read(text),
    };
    let mut outcomes = jinja::outcomes(&text);
    let Some(last) = outcomes.pop().filter(|_| !outcomes.is_empty()) else { return branch(text) };
    let arms = outcomes.into_iter().filter_map(|outcome| Some((outcome.when?, branch(outcome.text))));
    ExprKind::If(arms.collect(), branch(last.text).into()).into()
}

/// The operator and operand of `operand | tojson`.
fn as_json(value: &Expr) -> Option<(&Op, &Expr)> {
    let ExprKind::Op(op @ Op::Jinja(JinjaOp::Call(call)), operands) = &value.kind else { return None };
    (call.name == "tojson" && operands.len() == 1).then(|| (op, &operands[0]))
}

fn emptied(variable: VarId) -> Expr {
    let empties = [
        (Kinds::NUMBER | Kinds::BOOL, Value::Int(0)),
        (Kinds::STR, "".into()),
        (Kinds::LIST, Value::list([])),
        (Kinds::RECORD, Record::default().into()),
    ];
    let arms = empties.map(|(kinds, empty)| (is(kinds, variable), Expr::constant(empty)));
    ExprKind::If(arms.into(), Box::new(variable.into())).into()
}
