//! Calls: of the program's own functions, of the library, and of anything else.

use super::{Binding, Conduct, Effects, MAX_WORK, Run};
use crate::frontend::code::effects::conduct;
use crate::frontend::code::graph::{Fields, Id};
use crate::frontend::code::traits::{Regions, Traits};
use crate::frontend::code::tree::{Call, Form, FunctionId, Slot};
use crate::ir::Kinds;
use crate::source::Span;

const MAX_CALL_DEPTH: usize = 8;

impl<'a> Run<'a> {
    pub(super) fn call(&mut self, call: &'a Call<'a>) -> Id {
        let values = self.values([&call.callee].into_iter().chain(call.arguments));
        if let Some(function) = self.tree.function_at(&call.callee).filter(|_| call.method.is_none()) {
            return self.call_own(function, call, &values[1..]);
        }
        let is_given =
            |name| self.binding(self.tree.slot(name)).value.is_some() && self.tree.variable(name).writes == 0;
        let outside = self
            .tree
            .outside_name(&call.callee)
            .filter(|_| !matches!(call.callee.form, Form::Name(name) if is_given(name)));
        let conduct = conduct(call, self.tree, self.dialect.library());
        let known = match (outside, call.method) {
            _ if !call.keywords.is_empty() || call.arguments.iter().any(|argument| argument.is_spread()) => {
                None
            }
            (Some(name), member) => self.dialect.function(self, name, member, &values[1..]),
            (None, Some(method)) => self.dialect.method(self, &call.callee, method, &values),
            (None, None) => None,
        };
        known.unwrap_or_else(|| {
            let all = self.graph.union(&values);
            if conduct == Conduct::Unknown {
                self.release(all);
            }
            self.may_raise();
            match self
                .dialect
                .result_kinds(outside, call.method)
                .filter(|_| outside.is_some() || self.graph.is_json(values[0]))
            {
                Some(kinds) => {
                    let result = self.graph.unknown(kinds, &values);
                    let traits = self.graph.traits(result);
                    let held = if conduct == Conduct::Inspects { Regions::NONE } else { all.all() };
                    self.graph.with_traits(result, Traits { inner: traits.inner | held, ..traits }.of(kinds))
                }
                None if conduct == Conduct::Inspects => {
                    self.anything(Traits { reads: all.reads, ..Traits::default() })
                }
                None => self.anything(all),
            }
        })
    }

    fn call_own(&mut self, id: FunctionId, call: &'a Call<'a>, arguments: &[Id]) -> Id {
        let function = &self.tree.functions[id.0];
        let (positional, named) = arguments.split_at(arguments.len() - call.keywords.len());
        let named: Vec<_> = call.keywords.iter().copied().zip(named.iter().copied()).collect();
        // Half the allowance is kept for what follows the calls.
        let is_followed = !function.is_indirect
            && (call.is_awaited || !function.is_async)
            && !call.arguments.iter().any(|argument| argument.is_spread())
            && !self.calls.contains(&id)
            && self.calls.len() < MAX_CALL_DEPTH
            && self.graph.work < MAX_WORK / 2;
        if is_followed && let Some(bound) = self.match_parameters(id, positional, &named) {
            return self.enter(id, bound).unwrap_or(self.guard);
        }
        let given = self.graph.union(arguments);
        self.release(given);
        let mut effects = Effects::of_calling(vec![id], self.tree, self.dialect.library());
        effects.mutates = true;
        let read = self.forget(&effects);
        self.anything(read.or(given))
    }

    /// `None` where Python refuses the call, or a default is not followed.
    fn match_parameters(
        &mut self,
        id: FunctionId,
        positional: &[Id],
        named: &[(&str, Id)],
    ) -> Option<Vec<(Slot, Id)>> {
        let function = &self.tree.functions[id.0];
        let parameters = (!function.has_irregular_parameters).then_some(function.parameters)?;
        self.graph.work += parameters.len() * named.len();
        let (mut bound, mut taken) = (Vec::new(), 0);
        for (index, (name, default)) in parameters.iter().enumerate() {
            let by_name = || named.iter().find(|(keyword, _)| *keyword == self.tree.variable(*name).name);
            let given = positional.get(index).or_else(|| Some(&by_name()?.1)).copied();
            taken += usize::from(given.is_some());
            let value = match (given, default) {
                (Some(value), Some(default)) => {
                    let default = self.value(default);
                    self.graph.first_set(value, default)
                }
                (Some(value), None) => value,
                (None, Some(default)) => self.value(default),
                (None, None) if self.is_python() => return None,
                (None, None) => self.nothing(),
            };
            bound.push((self.tree.slot(*name), value));
        }
        (!self.is_python() || taken == positional.len() + named.len()).then_some(bound)
    }

    fn enter(&mut self, id: FunctionId, parameters: Vec<(Slot, Id)>) -> Option<Id> {
        parameters.into_iter().for_each(|(slot, value)| self.bind_argument(slot, value));
        self.calls.push(id);
        let result = self.body(self.tree.functions[id.0].body);
        self.calls.pop();
        self.graph.work += self.tree.variables.len() / 4;
        let variables = self.state.iter_mut().flatten().zip(&self.tree.variables);
        variables
            .filter(|(_, each)| each.owner == Some(id))
            .for_each(|(binding, _)| *binding = Binding::default());
        result.map(|result| self.settle(result))
    }

    /// Python's `main` takes the arguments by name, and JavaScript's as one object.
    pub(super) fn call_main(&mut self, main: FunctionId, arguments: &[(&'a str, Id)]) -> Option<Id> {
        let function = &self.tree.functions[main.0];
        let bound = if self.is_python() {
            self.match_parameters(main, &[], arguments).filter(|_| !function.is_async)
        } else {
            let fields: Fields =
                arguments.iter().map(|(name, value)| (*name, (*value, Span::default()))).collect();
            let own = self.graph.region();
            let object = self.graph.dict(None, fields, own);
            self.match_parameters(main, &[object], &[])
        };
        let all =
            arguments.iter().fold(Traits::default(), |all, (_, value)| all.or(self.graph.traits(*value)));
        if function.is_indirect {
            return Some(self.graph.wild(all.of(Kinds::SET)));
        }
        // A call that does not fit is the front end's to report; what `main` returns is still worth knowing.
        let unbound = function.parameters.iter().map(|(name, _)| self.tree.slot(*name));
        let bound = bound.unwrap_or_else(|| unbound.map(|slot| (slot, self.graph.wild(all))).collect());
        self.enter(main, bound)
    }
}
