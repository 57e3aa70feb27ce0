//! The rows of a Condition's table. Each tests one value, and all but `Is Empty` fail on one that is falsy.

use crate::ir::op::flow::FlowOp;
use crate::ir::{Evaluator, Expr, Kinds, Op, Type, Value};

const TEXT_OPERATIONS: [&str; 8] =
    ["Is", "Is Not", "Is Empty", "Is Not Empty", "Contains", "Not Contains", "Start With", "End With"];
const NUMBER_OPERATIONS: [&str; 6] = [
    "Equal To",
    "Not Equal To",
    "Greater Than",
    "Less Than",
    "Greater Than or Equal To",
    "Less Than or Equal To",
];

pub struct Row<'r> {
    pub variable: &'r str,
    pub operation: &'r str,
    pub value: &'r str,
}

/// What becomes of a value that no row matches.
#[derive(PartialEq)]
pub enum Gap {
    None,
    /// With the case in which it happens.
    Certain(String),
    /// It depends on what a model says.
    Possible,
}

pub fn operations() -> impl Iterator<Item = &'static str> {
    TEXT_OPERATIONS.into_iter().chain(NUMBER_OPERATIONS)
}

impl Row<'_> {
    pub fn test(&self, input: &Expr) -> Expr {
        let is_truthy = Expr::or([
            Expr::op(Op::Bool, [input.clone()]),
            Expr::op(Op::Is(Kinds::LIST | Kinds::RECORD), [input.clone()]),
        ]);
        match self.operation {
            "Is Empty" => Expr::or([Expr::op(Op::Not, [is_truthy]), self.comparison(input)]),
            _ if self.variable.ends_with(".length") => {
                Expr::and([Expr::op(Op::Gt, [input.clone(), Expr::constant(0)]), self.comparison(input)])
            }
            _ => Expr::and([is_truthy, self.comparison(input)]),
        }
    }

    fn comparison(&self, input: &Expr) -> Expr {
        let texts = || [Expr::op(FlowOp::Text, [input.clone()]), Expr::constant(self.value)];
        let trimmed = || [Expr::op(Op::Trim, [Expr::op(FlowOp::Text, [input.clone()])]), Expr::constant("")];
        let contains = || Expr::op(Op::In, texts().into_iter().rev());
        let order = |op| match self.number() {
            Some(number) if self.variable.ends_with(".length") => {
                Expr::op(op, [input.clone(), Expr::constant(number)])
            }
            Some(number) => {
                Expr::op(op, [Expr::op(FlowOp::Decimal, [input.clone()]), Expr::constant(number)])
            }
            None => Expr::constant(false),
        };
        let comparison = match self.operation {
            "Is" => Expr::op(Op::Eq, texts()),
            "Is Not" => Expr::op(Op::Ne, texts()),
            "Is Empty" => Expr::op(Op::Eq, trimmed()),
            "Is Not Empty" => Expr::op(Op::Ne, trimmed()),
            "Contains" => contains(),
            "Not Contains" => Expr::op(Op::Not, [contains()]),
            "Start With" => Expr::op(Op::StartsWith, texts()),
            "End With" => Expr::op(Op::EndsWith, texts()),
            "Equal To" => order(Op::Eq),
            "Not Equal To" => Expr::or([order(Op::Lt), order(Op::Gt)]),
            "Greater Than" => order(Op::Gt),
            "Less Than" => order(Op::Lt),
            "Greater Than or Equal To" => order(Op::Ge),
            "Less Than or Equal To" => order(Op::Le),
            _ => Expr::constant(false),
        };
        comparison.at(input.span)
    }

    fn number(&self) -> Option<Value> {
        FlowOp::Decimal
            .apply(&[self.value.into()])
            .ok()
            .filter(|number| number.as_number().is_some_and(f64::is_finite))
    }

    fn holds(&self, value: &Value) -> bool {
        Evaluator::new(&[], 0).test(&self.test(&Expr::constant(value.clone()))) == Ok(true)
    }

    /// Whether it reads as true of the number 0, of which it is false.
    pub fn misses_zero(&self) -> bool {
        let is_numeric = NUMBER_OPERATIONS.contains(&self.operation) || self.operation == "Is";
        is_numeric && Evaluator::new(&[], 0).test(&self.comparison(&Expr::constant(0))) == Ok(true)
    }
}

/// Tries the rows on each value that can make a difference, where all test one variable of type `ty`.
pub fn gap(rows: &[Row], ty: &Type) -> Gap {
    let Some(first) = rows
        .first()
        .filter(|first| rows.len() <= 100 && rows.iter().all(|row| row.variable == first.variable))
    else {
        return Gap::Possible;
    };
    let is_numeric = rows.iter().all(|row| NUMBER_OPERATIONS.contains(&row.operation));
    let samples: Vec<Value> = match ty {
        Type::Choice(choices) => choices.iter().map(|choice| choice.as_str().into()).collect(),
        Type::Bool => vec![true.into(), false.into()],
        _ if is_numeric => {
            let limits = rows.iter().filter_map(|row| row.number()?.as_int());
            limits
                .flat_map(|limit| limit - 1..=limit + 1)
                .filter(|&number| number > 0)
                .map(Value::Int)
                .collect()
        }
        _ => rows.iter().map(|row| row.value.into()).chain(["\0".into()]).filter(Value::is_truthy).collect(),
    };
    match samples.iter().find(|sample| !rows.iter().any(|row| row.holds(sample))) {
        None => Gap::None,
        Some(sample) if is_numeric || matches!(ty, Type::Choice(_) | Type::Bool) => {
            Gap::Certain(format!("`{}` is `{}`", first.variable, sample.text_or_json()))
        }
        Some(_) if rows.len() == 1 => Gap::Certain("its one row does not hold".into()),
        Some(_) => Gap::Possible,
    }
}
