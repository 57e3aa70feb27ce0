//! Runs on minijinja a template that has macros, namespaces or lists that it changes.
//!
//! minijinja's operators and filters accept much that Jinja2 refuses. So the front end writes each
//! as a call of one of our own, and minijinja is left only the flow of control.

use std::sync::{Arc, OnceLock};

use minijinja::value::{Rest, ValueKind, ValueOrKwargs};
use minijinja::{AutoEscape, Environment, Error, ErrorKind, Output, State, Value as Foreign};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bridge::{self, Dict, FUEL_FOR_A_CONTAINER, List, Origins, as_key, failure, give, take, why};
use super::crashes::contained;
use super::{JinjaOp, Role, in_place, methods, sequences, wording};
use crate::ir::op::Work;
use crate::ir::value::{Extent, text_fits};
use crate::ir::{Evaluated, Kinds, Op, Record, Value};

const NAME: &str = "template";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Render {
    /// Jinja, whose only filters are `op(index, operand…)`, `list`, `dict`, `iterable` and `safe`.
    source: String,
    ops: Vec<Op>,
    /// The name of each operand.
    names: Vec<String>,
    #[serde(skip)]
    compiled: Compiled,
}

#[derive(Clone, Debug, Default)]
struct Compiled(Arc<OnceLock<Result<Environment<'static>, String>>>);

/// It follows from the other fields.
impl PartialEq for Compiled {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Render {
    pub fn new(source: String, ops: Vec<Op>, names: Vec<String>) -> Self {
        Self { source, ops, names, compiled: Compiled::default() }
    }

    pub(super) fn apply(&self, operands: &[Value]) -> Evaluated {
        let environment = self.compiled.0.get_or_init(|| self.compile().map_err(why)).as_ref()?;
        let given = self.names.iter().zip(operands).filter(|(_, value)| value.is_set());
        let context = Foreign::from_pairs(given.map(|(name, value)| (name.as_str(), give(value))));
        let text =
            contained(|| environment.get_template(NAME).and_then(|all| all.render(context)).map_err(why))?;
        text_fits(text.len())?;
        Ok(text.into())
    }

    fn compile(&self) -> Result<Environment<'static>, Error> {
        let mut environment = Environment::empty();
        environment.set_fuel(Some(bridge::FUEL));
        environment.set_formatter(emit);
        environment.set_unknown_method_callback(method);
        let ops = self.ops.clone();
        environment.add_filter(
            "op",
            move |state: &State, subject: Foreign, index: usize, rest: Rest<ValueOrKwargs>| {
                let op = ops.get(index).ok_or_else(|| failure("the machine names no such operator"))?;
                apply(state, op, &subject, &rest.into_values())
            },
        );
        environment.add_filter("list", list);
        environment.add_filter("dict", dict);
        environment.add_filter("iterable", iterable);
        environment.add_filter("safe", minijinja::filters::safe);
        environment.add_function("range", range);
        environment.add_function("dict", |state: &State, given: Rest<ValueOrKwargs>| {
            let made = Dict::of([]);
            in_place::apply(state, &made, "update", &given.into_values()).map(|_| made)
        });
        environment.add_function("namespace", minijinja::functions::namespace);
        environment.add_function("joiner", minijinja_contrib::globals::joiner);
        environment
            .add_function("cycler", |items: Rest<Foreign>| minijinja_contrib::globals::cycler(items.0));
        environment.add_template_owned(NAME, self.source.clone())?;
        Ok(environment)
    }
}

fn emit(out: &mut Output, state: &mut State, value: &Foreign) -> Result<(), Error> {
    let taken = take(state, value)?;
    let text = taken.python_text();
    let is_plain = value.is_safe() || matches!(state.auto_escape(), AutoEscape::None);
    Ok(if is_plain { out.write_str(&text) } else { out.write_str(&wording::escape(&text)) }?)
}

fn apply(state: &State, op: &Op, subject: &Foreign, arguments: &[Foreign]) -> Result<Foreign, Error> {
    if let Some(result) = without_converting(op, subject, arguments)? {
        return Ok(result);
    }
    let mut origins = Origins::default();
    // `default` gives an operand itself.
    let depth =
        usize::from(matches!(op, Op::Jinja(JinjaOp::Call(call)) if matches!(&*call.name, "d" | "default")));
    let mut operands = vec![origins.take(state, subject, depth)?];
    let mut keywords = Vec::new();
    for argument in arguments {
        match origins.take(state, argument, depth)? {
            Value::Record(named) if argument.is_kwargs() => {
                keywords.extend(named.keys().cloned());
                operands.extend(named.values().cloned());
            }
            value => operands.push(value),
        }
    }
    let mut work = Work::default();
    let result = match op {
        Op::Jinja(JinjaOp::Call(call)) => {
            work.apply(&JinjaOp::call(call.role, &call.name, keywords).into(), &operands)
        }
        _ => work.apply(op, &operands),
    };
    let result = result.map_err(failure)?;
    state.consume_fuel(work.done().max(Extent::of(&result).bytes()) / bridge::BYTES_A_UNIT)?;
    Ok(origins.give(&result))
}

/// What needs no look at all of a list or dict. To convert one for it would make a loop quadratic.
fn without_converting(op: &Op, subject: &Foreign, arguments: &[Foreign]) -> Result<Option<Foreign>, Error> {
    Ok(match (op, subject.kind(), arguments) {
        (Op::Len, ..) => subject.len().map(Foreign::from),
        (Op::Is(kinds), ValueKind::Seq, _) => Some(kinds.meets(Kinds::LIST).into()),
        (Op::Is(kinds), ValueKind::Map, _) => Some(kinds.meets(Kinds::RECORD).into()),
        (Op::In, _, [whole]) if let Some(dict) = whole.downcast_object_ref::<Dict>() => {
            Some(dict.fields().contains_key(as_key(subject)?).into())
        }
        (Op::Jinja(JinjaOp::Attribute), ValueKind::Map, [name]) => {
            let method = methods::attribute(&Record::default().into(), name.as_str().unwrap_or(""))
                .map_err(failure)?;
            // A namespace has no methods.
            let is_method = method.is_set() && subject.downcast_object_ref::<Dict>().is_some();
            Some(if is_method { give(&method) } else { subject.get_item(name)? })
        }
        _ => None,
    })
}

fn range(state: &State, ends: Rest<Foreign>) -> Result<Foreign, Error> {
    match &ends[..] {
        [start, rest @ ..] if matches!(rest.len(), 1 | 2) => apply(state, &Op::Range, start, rest),
        [_] => apply(state, &Op::Range, &0.into(), &ends),
        _ => Err(failure("`range` takes one to three integers")),
    }
}

fn list(state: &State, items: Foreign) -> Result<Foreign, Error> {
    state.consume_fuel(FUEL_FOR_A_CONTAINER)?;
    Ok(List::of(items.try_iter()?))
}

/// Takes keys and values in turn.
fn dict(state: &State, entries: Vec<Foreign>) -> Result<Foreign, Error> {
    state.consume_fuel(FUEL_FOR_A_CONTAINER)?;
    let fields = entries.chunks_exact(2).map(|entry| Ok((as_key(&entry[0])?.clone(), entry[1].clone())));
    Ok(Dict::of(fields.collect::<Result<Vec<_>, Error>>()?))
}

fn iterable(state: &State, value: Foreign) -> Result<Foreign, Error> {
    if value.as_object().is_none() {
        sequences::items(&take(state, &value)?).map_err(failure)?;
    }
    Ok(value)
}

fn method(state: &mut State, subject: &Foreign, name: &str, arguments: &[Foreign]) -> Result<Foreign, Error> {
    if let Some(result) = in_place::apply(state, subject, name, arguments)? {
        return Ok(result);
    }
    if subject.kind() == ValueKind::Map && !methods::is_method(name) {
        return Err(ErrorKind::UnknownMethod.into());
    }
    apply(state, &JinjaOp::call(Role::Method, name, Vec::new()).into(), subject, arguments)
}
