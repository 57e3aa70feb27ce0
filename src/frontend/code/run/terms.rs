//! Evaluates terms.

use smallvec::SmallVec;

use super::{Effects, MAX_WORK, Run};
use crate::frontend::code::Name;
use crate::frontend::code::graph::{Fields, Id, Symbol};
use crate::frontend::code::traits::{Regions, Traits};
use crate::frontend::code::tree::{Form, Operator, Term};
use crate::ir::{Kinds, Op};
use crate::source::Span;

pub(super) type Values = SmallVec<[Id; 4]>;

impl<'a> Run<'a> {
    pub(super) fn value(&mut self, term: &'a Term<'a>) -> Id {
        let outer = std::mem::replace(&mut self.graph.span, term.span);
        let value = self.evaluate(term);
        self.graph.span = outer;
        value
    }

    fn place_of(&self, value: Id) -> Span {
        self.snippet.span(self.graph[value].span.range())
    }

    /// Evaluates in order. A later term may change what an earlier one gave.
    pub(super) fn values(&mut self, terms: impl IntoIterator<Item = &'a Term<'a>>) -> Values {
        let evaluate = |term| (self.value(term), self.changes.len(), self.wild.own, self.writes);
        let each: SmallVec<[_; 4]> = terms.into_iter().map(evaluate).collect();
        self.is_place_current = each.first().is_none_or(|(.., writes)| *writes == self.writes);
        let now = (self.changes.len(), self.wild.own);
        let refresh = |(value, changes, wild, _)| {
            if (changes, wild) == now { value } else { self.refresh(value, changes) }
        };
        each.into_iter().map(refresh).collect()
    }

    /// Evaluates a term of which only the truth matters.
    pub(super) fn test(&mut self, term: &'a Term<'a>) -> Id {
        match term.form {
            Form::And(operands) => self.logical(operands, true, true),
            Form::Or(operands) => self.logical(operands, false, true),
            _ => {
                let value = self.value(term);
                self.dialect.truth(&mut self.graph, value)
            }
        }
    }

    fn evaluate(&mut self, term: &'a Term<'a>) -> Id {
        match term.form {
            _ if self.graph.work > MAX_WORK => self.guard,
            Form::Scalar(value) => self.graph.constant(value.clone()),
            Form::Text(text) => {
                self.graph.span = Name::unquoted(text, term.span);
                self.graph.text(text)
            }
            Form::Name(name) => self.read(self.tree.slot(name)),
            Form::List(items) | Form::Tuple(items) => {
                let items = self.values(items).into_vec();
                let own =
                    if matches!(term.form, Form::Tuple(_)) { Regions::TUPLE } else { self.graph.region() };
                let list = self.graph.list(items, own);
                if self.is_python() { list } else { self.graph.without_holes(list) }
            }
            Form::Dict(entries) => self.dict(entries),
            Form::Operator(Operator::Common(Op::Not), [operand]) => {
                let holds = self.test(operand);
                self.graph.test(Op::Not, &[holds])
            }
            Form::Operator(operator, operands) => self.operator(operator, operands),
            Form::And(operands) => self.logical(operands, true, false),
            Form::Or(operands) => self.logical(operands, false, false),
            Form::Choose([test, then, otherwise]) => {
                let test = self.test(test);
                let sides = self.fork(test, |this| this.value(then), |this| this.value(otherwise));
                self.either(test, sides)
            }
            Form::Call(call) => self.call(call),
            Form::Function(_) => self.anything(Traits::default()),
            Form::Assign([target, value]) => {
                let value = self.value(value);
                self.assign(target, value)
            }
            Form::Built(kinds, body) => {
                let read = self.forget(&Effects::of(body, self.tree, self.dialect.library()));
                if kinds == Kinds::SET {
                    return self.anything(read);
                }
                let (own, inner) = (self.graph.region(), read.all() | Regions::WILD);
                self.graph.add(Symbol::Unknown, Traits { kinds, own, inner, reads: read.reads })
            }
        }
    }

    fn either(&mut self, test: Id, sides: [Option<Id>; 2]) -> Id {
        match sides {
            [Some(then), Some(otherwise)] => self.graph.choose(test, then, otherwise),
            [then, otherwise] => then.or(otherwise).unwrap_or(test),
        }
    }

    fn logical(&mut self, operands: &'a [Term<'a>], is_and: bool, is_test: bool) -> Id {
        let Some((first, rest)) = operands.split_first() else { return self.graph.constant(is_and) };
        let value = if is_test { self.test(first) } else { self.value(first) };
        if rest.is_empty() {
            return value;
        }
        let holds = if is_test { value } else { self.dialect.truth(&mut self.graph, value) };
        let go_on = |this: &mut Self| this.logical(rest, is_and, is_test);
        let sides =
            if is_and { self.fork(holds, go_on, |_| value) } else { self.fork(holds, |_| value, go_on) };
        let result = self.either(holds, sides);
        match sides {
            // What is true is neither null nor undefined.
            [Some(_), Some(other)] if !is_and && result != other => self.graph.narrow(
                result,
                self.graph.kinds(value).without(Kinds::NULL | Kinds::UNSET) | self.graph.kinds(other),
            ),
            _ => result,
        }
    }

    fn operator(&mut self, operator: Operator<'a>, terms: &'a [Term<'a>]) -> Id {
        let operands = self.values(terms);
        let all = self.graph.union(&operands);
        let known = match (operator, &operands[..]) {
            (Operator::Sequence, [.., last]) => Some(*last),
            (Operator::InPlace(op), [left, right]) => Some(self.in_place(op, &terms[0], *left, *right)),
            _ => self.dialect.operator(self, operator, &operands),
        };
        known.unwrap_or_else(|| {
            if operator == Operator::Foreign {
                self.release(all);
            }
            self.may_raise();
            match operator {
                Operator::Inspect(kinds) => self.graph.unknown(kinds, &operands),
                Operator::Each | Operator::Item => self.anything(Traits { own: Regions::NONE, ..all }),
                _ => self.anything(all),
            }
        })
    }

    /// Python's `+=` and its like, which change a list, set or dict on their left.
    fn in_place(&mut self, op: Option<&'a Op>, place: &Term<'a>, left: Id, right: Id) -> Id {
        let graph = &self.graph;
        let may_change = graph.kinds(left).meets(Kinds::LIST)
            && match op {
                Some(Op::Add) => !graph.is(right, Kinds::NUMBER),
                Some(op) => *op == Op::Mul,
                None => true,
            };
        // A list takes the items of anything, where `+` takes only a list.
        let is_as_operator = !may_change || op == Some(&Op::Add) && graph.is(right, Kinds::LIST);
        let operands = [left, right];
        if op == Some(&Op::Add) && !is_as_operator {
            self.may_raise();
        }
        let plain = op.and_then(|op| self.dialect.operator(self, Operator::Common(op), &operands));
        let added = Traits { own: Regions::NONE, ..self.graph.traits(right) };
        match plain {
            Some(result) if !may_change => result,
            Some(result) if is_as_operator => self.mutate(place, left, result, added),
            Some(result) => {
                let is_list = self.graph.has_kind(left, Kinds::LIST);
                let longer = self.graph.unknown(Kinds::LIST, &operands);
                let result = self.graph.choose(is_list, longer, result);
                self.mutate(place, left, result, added)
            }
            None => {
                self.release(self.graph.union(&operands));
                self.may_raise();
                self.anything(self.graph.union(&operands))
            }
        }
    }

    fn dict(&mut self, entries: &'a [(Option<Term<'a>>, Term<'a>)]) -> Id {
        let values = self.values(entries.iter().flat_map(|(key, value)| key.iter().chain([value])));
        let own = self.graph.region();
        if let Some((base, fields)) = self.fields(entries, &values) {
            return self.graph.dict(base, fields, own);
        }
        self.may_raise();
        let held = self.graph.union(&values);
        self.graph.add(
            Symbol::Unknown,
            Traits { kinds: Kinds::RECORD, own, inner: held.all() | Regions::WILD, ..held },
        )
    }

    fn fields(
        &mut self,
        entries: &'a [(Option<Term<'a>>, Term<'a>)],
        values: &[Id],
    ) -> Option<(Option<Id>, Fields<'a>)> {
        let (mut base, mut fields, mut values) = (None, Fields::default(), values.iter().copied());
        for (index, (key, _)) in entries.iter().enumerate() {
            let first = values.next()?;
            match key {
                Some(_) => {
                    _ = fields.insert(self.graph.as_text(first)?, (values.next()?, self.place_of(first)))
                }
                None if index == 0 && (self.is_python() || self.graph.is(first, Kinds::RECORD)) => {
                    let record = self.as_record(first)?;
                    (base, fields) = self.graph.open(record);
                }
                None => {
                    let (None, more) = self.graph.open(first) else { return None };
                    let is_certain =
                        more.values().all(|(field, _)| !self.graph.kinds(*field).meets(Kinds::UNSET));
                    fields.extend(is_certain.then_some(more)?);
                }
            }
        }
        // A field that is `undefined` would not hide the one under it.
        let has_hole = fields.values().any(|(field, _)| self.graph.kinds(*field).meets(Kinds::UNSET));
        (self.is_python() || base.is_none() || !has_hole).then_some((base, fields))
    }

    /// The value, where Python raises if it is no dict.
    pub fn as_record(&mut self, value: Id) -> Option<Id> {
        self.graph.is_json(value).then(|| {
            self.requires(|graph| graph.has_kind(value, Kinds::RECORD));
            value
        })
    }

    /// Gives the value as it is afterwards.
    pub(super) fn assign(&mut self, target: &'a Term<'a>, value: Id) -> Id {
        let changes = self.changes.len();
        match target.form {
            Form::Name(name) => {
                self.bind(self.tree.slot(name), value);
                return value;
            }
            Form::Tuple(targets) => self.unpack(targets, value),
            Form::List(targets) => {
                let any = self.anything(self.graph.traits(value));
                self.unpack(targets, any);
            }
            Form::Operator(Operator::Item, parts @ [place, _]) => {
                let parts = self.values(parts);
                let value = self.refresh(value, changes);
                self.store(place, parts[0], parts[1], value);
            }
            _ => {
                let mut parts = Values::from_slice(&[value]);
                target.for_each_child(|part| parts.push(self.value(part)));
                self.release(self.graph.union(&parts));
                self.may_raise();
            }
        }
        self.refresh(value, changes)
    }

    fn unpack(&mut self, targets: &'a [Term<'a>], value: Id) {
        let changes = self.changes.len();
        let items = match &self.graph[value].symbol {
            Symbol::List(items) if items.len() == targets.len() => items.clone(),
            _ => {
                self.may_raise();
                let held = Traits { own: Regions::NONE, ..self.graph.traits(value) };
                targets.iter().map(|_| self.anything(held)).collect()
            }
        };
        for (target, item) in targets.iter().zip(items) {
            let item = self.refresh(item, changes);
            self.assign(target, item);
        }
    }

    /// `place[key] = value`.
    pub fn store(&mut self, place: &Term<'a>, container: Id, key: Id, value: Id) {
        let added = self.graph.traits(value);
        let is_followed = match self.is_python() {
            true => self.graph.as_text(key).and_then(|_| self.as_record(container)).is_some(),
            false => {
                self.graph.is(container, Kinds::RECORD)
                    && (!added.kinds.meets(Kinds::UNSET) || self.graph.open(container).0.is_none())
            }
        };
        match self.graph.as_text(key).filter(|_| is_followed) {
            Some(name) => {
                let (base, mut fields) = self.graph.open(container);
                fields.insert(name, (value, self.place_of(key)));
                let new = self.graph.dict(base, fields, Regions::NONE);
                self.mutate(place, container, new, added);
            }
            None => self.disturb(place, container, added.or(self.graph.traits(key))),
        }
    }
}
