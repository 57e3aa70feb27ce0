//! Variables, and the containers that they share.

use super::{Binding, Effects, Run};
use crate::frontend::code::graph::{Id, Symbol};
use crate::frontend::code::traits::{CONTAINERS, Regions, Traits};
use crate::frontend::code::tree::{Form, Operator, Slot, Term};
use crate::ir::{Kinds, Op, Value};

impl<'a> Run<'a> {
    pub(super) fn binding(&self, slot: Slot) -> Binding {
        self.state.as_ref().map_or_else(Binding::default, |state| state[slot.0])
    }

    pub(super) fn bind(&mut self, slot: Slot, value: Id) {
        self.writes += 1;
        if self.is_captured[slot.0] {
            self.release(self.graph.traits(value));
        }
        if let Some(state) = &mut self.state {
            state[slot.0] = Binding { value: Some(value), is_certain: true };
        }
    }

    pub(super) fn read(&mut self, slot: Slot) -> Id {
        let Binding { value, is_certain } = self.binding(slot);
        let variable = &self.tree.variables[slot.0];
        if !is_certain && (variable.writes > 0 || !self.dialect.is_predefined(variable.name)) {
            self.may_raise();
        }
        match value {
            Some(value) if !self.is_volatile[slot.0] && (is_certain || self.is_python()) => {
                self.settle(value)
            }
            _ => self.anything(self.graph.union(value.as_slice())),
        }
    }

    /// Any value at all, which may be or hold what it is computed from.
    pub fn anything(&mut self, from: Traits) -> Id {
        let value = self.graph.wild(from);
        let kinds = if self.is_python() { Kinds::SET } else { Kinds::ALL };
        self.graph.narrow(value, kinds)
    }

    /// The value as it may be by now.
    pub(super) fn settle(&mut self, value: Id) -> Id {
        self.graph.change(value, self.wild.own, Traits { reads: self.wild.reads, ..Traits::default() })
    }

    /// From now on these containers, and all in them, may change at any time.
    pub fn release(&mut self, released: Traits) {
        if released.all() != Regions::NONE {
            self.wild.own |= released.all().places();
            self.wild.reads |= released.reads;
        }
    }

    /// Makes unknown all that the effects may touch, and gives what they read.
    pub(super) fn forget(&mut self, effects: &Effects) -> Traits {
        self.graph.work += effects.work;
        let held = |slot: &Slot| self.graph.union(self.binding(*slot).value.as_slice());
        let parts = effects.parts.iter().map(held).map(|traits| Traits { own: Regions::NONE, ..traits });
        let read = effects.whole.iter().map(held).chain(parts).fold(Traits::default(), Traits::or);
        if effects.mutates {
            self.release(read);
        }
        for slot in &effects.assigned {
            let before = self.binding(*slot);
            let value = self.anything(read.or(self.graph.union(before.value.as_slice())));
            self.bind(*slot, value);
            self.state.iter_mut().for_each(|state| state[slot.0].is_certain = before.is_certain);
        }
        self.may_raise();
        read
    }

    /// Changes in place the container `old`, which is written as `place`, to `new` by storing `added`.
    /// Whatever else may be that container, or hold it, is no longer known.
    pub fn mutate(&mut self, place: &Term<'a>, old: Id, new: Id, added: Traits) -> Id {
        let before = self.graph.traits(old);
        let regions = before.own.places();
        // What a released container holds is released with it, and one that holds itself has no value.
        if regions.meets(self.wild.own | added.all()) {
            self.release(before.or(added));
        }
        let traits = self.graph.traits(new);
        let new = self
            .graph
            .with_traits(new, Traits { own: before.own | traits.own.marks(), ..traits }.of(traits.kinds));
        self.changes.push((regions, added));
        self.graph.work += self.tree.variables.len() / 4;
        for value in self.state.iter_mut().flatten().filter_map(|binding| binding.value.as_mut()) {
            *value = self.graph.change(*value, regions, added);
        }
        self.writes += 1;
        if self.is_place_current {
            self.write_back(place, new);
        }
        new
    }

    /// Adds the items of the list `more` to the list at `place`.
    pub fn extend(&mut self, place: &Term<'a>, list: Id, more: Id) {
        let longer = match (&self.graph[list].symbol, &self.graph[more].symbol) {
            (Symbol::List(first), Symbol::List(second)) => {
                self.graph.list([&first[..], second].concat(), Regions::NONE)
            }
            _ => self.graph.op(Op::Add, &[list, more], Kinds::LIST),
        };
        self.mutate(place, list, longer, Traits { own: Regions::NONE, ..self.graph.traits(more) });
    }

    /// Removes the first or last item of the list at `place`, and gives it as `read` does.
    pub fn take_end(&mut self, place: &Term<'a>, list: Id, is_first: bool, read: Op) -> Id {
        let [index, start, stop] = match is_first {
            true => [0.into(), 1.into(), Value::Null],
            false => [(-1).into(), Value::Null, (-1).into()],
        }
        .map(|value: Value| self.graph.constant(value));
        let item = self.graph.part(read, list, index);
        self.raises_with(item);
        let shorter = self.graph.op(Op::Slice, &[list, start, stop], Kinds::LIST);
        self.mutate(place, list, shorter, Traits::default());
        item
    }

    fn write_back(&mut self, place: &Term<'a>, new: Id) {
        match place.form {
            Form::Name(name) if self.binding(self.tree.slot(name)).is_certain => {
                self.bind(self.tree.slot(name), new)
            }
            Form::Operator(Operator::Item, [whole, Term { form: Form::Text(key), .. }]) => {
                let Some(holder) = self.dict_at(whole) else { return };
                let (base, mut fields) = self.graph.open(holder);
                if let Some(field) = fields.get_mut(key) {
                    field.0 = new;
                    let holder = self.graph.dict(base, fields, self.graph.traits(holder).own);
                    self.write_back(whole, holder);
                }
            }
            _ => {}
        }
    }

    fn dict_at(&mut self, place: &Term<'a>) -> Option<Id> {
        let found = match place.form {
            Form::Name(name) => self.binding(self.tree.slot(name)).value?,
            Form::Operator(Operator::Item, [whole, Term { form: Form::Text(key), .. }]) => {
                let holder = self.dict_at(whole)?;
                self.graph.field(holder, key)
            }
            _ => return None,
        };
        matches!(self.graph[found].symbol, Symbol::Dict(..)).then_some(found)
    }

    /// A change in place, of which only what may be stored is known.
    pub fn disturb(&mut self, place: &Term<'a>, container: Id, added: Traits) {
        let new = self.graph.change(container, self.graph.traits(container).own, added);
        self.mutate(place, container, new, added);
        self.may_raise();
    }

    /// Brings values up to date that were evaluated when there had been `changes` changes.
    pub(super) fn refresh(&mut self, value: Id, changes: usize) -> Id {
        if !self.graph.kinds(value).meets(CONTAINERS) {
            return value;
        }
        self.graph.work += self.changes.len() - changes;
        let changed = self.changes[changes..]
            .iter()
            .fold(value, |value, (regions, added)| self.graph.change(value, *regions, *added));
        self.settle(changed)
    }
}
