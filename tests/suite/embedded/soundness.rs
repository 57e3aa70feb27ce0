//! Whatever a program really returns, its summary allows.

use std::path::PathBuf;

use fastrand::Rng;
use wfc::frontend::code::Shape;
use wfc::frontend::{javascript, python};
use wfc::ir::{CodeForm, Expr, ExprKind, Kinds, Language, LocalId, Op, Value, VarId};
use wfc::runtime::sandbox::{Options, Sandbox};
use wfc::source::Snippet;

use super::programs::{self, KEYS};
use crate::support::BINARY;

/// A value in which parts may be unknown.
#[derive(Clone, Debug)]
enum Partial {
    Exact(Value),
    Any(Kinds),
    List(Vec<Partial>),
    Record(Vec<(String, Partial)>),
}

impl Partial {
    fn allows(&self, value: &Value) -> bool {
        match self {
            Self::Exact(own) => own.kind() == value.kind() && own.equals(value),
            Self::Any(kinds) => kinds.meets(value.kind()),
            Self::List(items) => value.as_list().is_some_and(|real| {
                real.len() == items.len() && items.iter().zip(real).all(|(item, real)| item.allows(real))
            }),
            Self::Record(fields) => value.as_record().is_some_and(|real| {
                let field = |key: &String| fields.iter().rfind(|(own, _)| own == key);
                real.keys().all(|key| field(key).is_some())
                    && fields
                        .iter()
                        .all(|(key, _)| field(key).unwrap().1.allows(real.get(key).unwrap_or(&Value::Unset)))
            }),
        }
    }

    fn exact(&self) -> Option<Value> {
        match self {
            Self::Exact(value) => Some(value.clone()),
            Self::Any(_) => None,
            Self::List(items) => items.iter().map(Self::exact).collect::<Option<Vec<_>>>().map(Value::from),
            Self::Record(fields) => {
                let exact = fields.iter().map(|(key, field)| Some((key.clone(), field.exact()?)));
                exact.collect::<Option<Vec<_>>>().map(Value::record)
            }
        }
    }

    fn fields(&self) -> Option<Vec<(String, Self)>> {
        match self {
            Self::Record(fields) => Some(fields.clone()),
            _ => Some(
                self.exact()?
                    .as_record()?
                    .iter()
                    .map(|(key, field)| (key.clone(), Self::Exact(field.clone())))
                    .collect(),
            ),
        }
    }
}

/// Evaluates a summary once, taking at each unknown test the next of `choices`.
struct Walk<'a> {
    variables: &'a [Value],
    locals: Vec<(LocalId, Partial)>,
    choices: Vec<bool>,
    taken: usize,
}

impl Walk<'_> {
    fn holds(&mut self, value: &Partial) -> bool {
        value.exact().map_or_else(
            || {
                self.taken += 1;
                self.choices.resize(self.taken.max(self.choices.len()), false);
                self.choices[self.taken - 1]
            },
            |value| value.is_truthy(),
        )
    }

    fn all(&mut self, all: &[Expr]) -> Option<Vec<Partial>> {
        all.iter().map(|each| self.value(each)).collect()
    }

    fn value(&mut self, expr: &Expr) -> Option<Partial> {
        Some(match &expr.kind {
            ExprKind::Const(value) => Partial::Exact(value.clone()),
            ExprKind::Var(variable) => Partial::Exact(self.variables[variable.index()].clone()),
            ExprKind::Local(local) => {
                self.locals.iter().rfind(|(own, _)| own == local).expect("it is bound").1.clone()
            }
            ExprKind::Unknown(unknown) => Partial::Any(unknown.kinds),
            ExprKind::List(items) => Partial::List(self.all(items)?),
            ExprKind::Record(fields) => Partial::Record(
                fields
                    .iter()
                    .map(|(key, field)| Some((key.clone(), self.value(field)?)))
                    .collect::<Option<_>>()?,
            ),
            ExprKind::Op(op, operands) => apply(op, &self.all(operands)?)?,
            ExprKind::And(both) | ExprKind::Or(both) => {
                let first = self.value(&both[0])?;
                if self.holds(&first) == matches!(expr.kind, ExprKind::Or(_)) {
                    first
                } else {
                    self.value(&both[1])?
                }
            }
            ExprKind::If(arms, otherwise) => {
                for (test, value) in arms {
                    let test = self.value(test)?;
                    if self.holds(&test) {
                        return self.value(value);
                    }
                }
                self.value(otherwise)?
            }
            ExprKind::Let(bound, body) => {
                let outer = self.locals.len();
                let bind = |(local, value): &(LocalId, Expr)| {
                    self.value(value).map(|value| self.locals.push((*local, value)))
                };
                let result = bound.iter().try_for_each(bind).and_then(|()| self.value(body));
                self.locals.truncate(outer);
                result?
            }
            ExprKind::Map(map) => match self.value(&map.list)?.exact() {
                Some(Value::List(items)) => Partial::List(vec![Partial::Any(Kinds::SET); items.len()]),
                _ => Partial::Any(Kinds::LIST),
            },
            ExprKind::Try(both) => self.value(&both.0).or_else(|| self.value(&both.1))?,
            ExprKind::Now => unreachable!("no summary reads the clock"),
        })
    }
}

fn apply(op: &Op, operands: &[Partial]) -> Option<Partial> {
    if let Some(values) = operands.iter().map(Partial::exact).collect::<Option<Vec<_>>>() {
        return op.apply(&values).ok().map(Partial::Exact);
    }
    Some(match (op, operands.iter().map(Partial::fields).collect::<Option<Vec<_>>>()) {
        (Op::Merge, Some(parts)) => Partial::Record(parts.concat()),
        _ => Partial::Any(op.returns()),
    })
}

/// Tries each way through the unknown tests. Gives `None` where there are too many.
fn allows(summary: &Expr, variables: &[Value], result: &Value) -> Option<bool> {
    let mut choices = Vec::new();
    for _ in 0..2000 {
        let mut walk = Walk { variables, locals: Vec::new(), choices, taken: 0 };
        if walk.value(summary).is_some_and(|value| value.allows(result)) {
            return Some(true);
        }
        choices = walk.choices;
        while choices.pop_if(|last| *last).is_some() {}
        match choices.last_mut() {
            Some(last) => *last = true,
            None => return Some(false),
        }
    }
    None
}

fn fits(shape: &Shape, result: &Value) -> bool {
    let listed = |name: &String| shape.keys.iter().find(|key| key.name.text == *name);
    let mut fields = result.as_record().into_iter().flatten();
    shape.kinds.meets(result.kind())
        && shape.keys.iter().all(|key| !key.is_certain || result.get(&key.name.text).is_some())
        && fields.all(|(name, value)| listed(name).map_or(shape.is_open, |key| key.kinds.meets(value.kind())))
}

/// `python` is a real interpreter, or `None` for the sandbox.
pub async fn assert_sound(language: Language, python: Option<PathBuf>, rounds: u64) {
    let sandbox = Sandbox::new(Options { executable: Some(BINARY.into()), python });
    let read = if language == Language::Python { python::read } else { javascript::read };
    let state = Expr::record(KEYS.iter().enumerate().map(|(index, key)| (*key, VarId(index as u32).into())));
    let (mut compared, mut unsound) = (0, Vec::new());
    for seed in 0..rounds {
        let mut rng = Rng::with_seed(seed);
        let source = programs::program(language, &mut rng);
        let program = read(&Snippet::verbatim(&source, 0), CodeForm::Body, &[("state", state.clone())]);
        let variables = programs::state(&mut rng);
        let given = KEYS.iter().zip(&variables).filter(|(_, value)| value.is_set());
        let arguments =
            Value::record([("state", Value::record(given.map(|(key, value)| (*key, value.clone()))))]);
        let ran = sandbox.run(language, CodeForm::Body, &source, arguments.as_record().unwrap()).await;
        let Ok(Ok(result)) = ran.map(|ran| ran.result) else { continue };
        compared += 1;
        if program.fault.is_some()
            || allows(&program.summary, &variables, &result) == Some(false)
            || !fits(&program.result, &result)
        {
            let own = source
                .lines()
                .skip_while(|line| !line.contains("(7)"))
                .skip(1)
                .collect::<Vec<_>>()
                .join("\n");
            unsound.push(format!(
                "seed {seed}: on {}\n{own}\ngives {}\n",
                arguments.to_json(),
                result.to_json()
            ));
        }
    }
    unsound.sort_by_key(String::len);
    assert!(
        unsound.is_empty(),
        "{} of {compared}:\n{}",
        unsound.len(),
        unsound[..unsound.len().min(10)].join("\n")
    );
    assert!(compared > rounds / 5, "only {compared} programs returned");
    println!("{compared} results are allowed by their summaries");
}
