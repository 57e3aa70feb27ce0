//! The values of a run on symbols, which share their parts.

use std::ops::Index;

use indexmap::IndexMap;
use smallvec::SmallVec;

use super::traits::{CONTAINERS, Regions, Traits};
use crate::ir::{Expr, Kinds, Op, Value};
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Id(u32);

/// A field that may be unset is one that may be absent. The span is its key's, in the file.
pub type Fields<'a> = IndexMap<&'a str, (Id, Span), rustc_hash::FxBuildHasher>;

#[derive(Clone)]
pub enum Symbol<'a> {
    Constant(Value),
    Text(&'a str),
    Argument(&'a Expr),
    Unknown,
    List(Vec<Id>),
    /// These fields, over those of another record.
    Dict(Option<Id>, Fields<'a>),
    Op(Op, SmallVec<[Id; 3]>),
    And(Id, Id),
    Or(Id, Id),
    Choose(Id, Id, Id),
    /// Whether all of these evaluate without failing.
    Succeeds(Vec<Id>),
    /// That value if it is no container. If it is, one with other contents.
    Changed {
        of: Id,
        keeps_length: bool,
    },
}

pub struct Node<'a> {
    pub symbol: Symbol<'a>,
    pub traits: Traits,
    pub span: Span,
}

#[derive(Default)]
pub struct Graph<'a> {
    nodes: Vec<Node<'a>>,
    pub arguments: Vec<&'a Expr>,
    regions: u32,
    /// The place in the program's text of the nodes being added.
    pub span: Span,
    /// Counts what has been done, so that a run can give up.
    pub work: usize,
}

impl<'a> Index<Id> for Graph<'a> {
    type Output = Node<'a>;

    fn index(&self, id: Id) -> &Node<'a> {
        &self.nodes[id.0 as usize]
    }
}

impl<'a> Graph<'a> {
    pub fn add(&mut self, symbol: Symbol<'a>, traits: Traits) -> Id {
        self.work += 8 + match &symbol {
            Symbol::Dict(_, fields) => fields.len(),
            Symbol::List(items) => items.len(),
            _ => 0,
        };
        self.nodes.push(Node { symbol, traits, span: self.span });
        Id(self.nodes.len() as u32 - 1)
    }

    /// Gives meaning to an unknown that was added before that was known.
    pub fn define(&mut self, id: Id, symbol: Symbol<'a>, reads: u64) {
        let node = &mut self.nodes[id.0 as usize];
        (node.symbol, node.traits.reads) = (symbol, reads);
    }

    /// Sets the kinds of a node that has just been added.
    pub fn narrow(&mut self, id: Id, kinds: Kinds) -> Id {
        if id.0 as usize + 1 == self.nodes.len() {
            self.nodes[id.0 as usize].traits.kinds = kinds;
        }
        id
    }

    pub fn shallow_copy(&mut self, id: Id) -> Id {
        let traits = self.traits(id);
        let own = self.region() | traits.own.marks();
        self.with_traits(id, Traits { own, ..traits }.of(traits.kinds))
    }

    /// The parts as one text. Only those of these kinds are written as the IR writes them.
    pub fn written(&mut self, parts: &[Id], kinds: Kinds) -> Id {
        // A long text is for people, and no proof rests on it.
        const MOST_PARTS: usize = 4;
        let is_followed = |part: &Id| {
            self.is(*part, kinds)
                && self.is_json_throughout(*part)
                && !self.traits(*part).all().meets(Regions::BUILT)
                && !matches!(self[*part].symbol, Symbol::Unknown)
        };
        match parts {
            [only] if self.is(*only, Kinds::STR) => *only,
            _ if parts.len() <= MOST_PARTS && parts.iter().all(is_followed) => {
                self.op(Op::Text, parts, Kinds::STR)
            }
            _ => self.unknown(Kinds::STR, parts),
        }
    }

    /// JSON writes an `undefined` in a list as null.
    pub fn without_holes(&mut self, list: Id) -> Id {
        let Symbol::List(items) = &self[list].symbol else { return list };
        if !self.union(items).kinds.meets(Kinds::UNSET) {
            return list;
        }
        let traits = self.traits(list);
        self.add(Symbol::Unknown, Traits { inner: traits.inner | Regions::WILD, ..traits })
    }

    pub fn with_traits(&mut self, id: Id, traits: Traits) -> Id {
        self.add(self[id].symbol.clone(), traits)
    }

    pub fn region(&mut self) -> Regions {
        self.regions += 1;
        Regions::numbered(self.regions)
    }

    pub fn traits(&self, id: Id) -> Traits {
        self[id].traits
    }

    pub fn union(&self, ids: &[Id]) -> Traits {
        ids.iter().fold(Traits::default(), |all, id| all.or(self.traits(*id)))
    }

    pub fn kinds(&self, id: Id) -> Kinds {
        self[id].traits.kinds
    }

    pub fn is(&self, id: Id, kinds: Kinds) -> bool {
        self.kinds(id).is_within(kinds) && self.is_json(id)
    }

    /// Whether the IR's operators take it as the language does, as long as they do not look inside.
    pub fn is_json(&self, id: Id) -> bool {
        !self[id].traits.own.meets(Regions::WILD | Regions::TUPLE)
    }

    pub fn is_json_throughout(&self, id: Id) -> bool {
        !self[id].traits.all().meets(Regions::WILD | Regions::TUPLE)
    }

    pub fn constant(&mut self, value: impl Into<Value>) -> Id {
        let value = value.into();
        let traits = Traits { kinds: value.kind(), ..Traits::default() };
        self.add(Symbol::Constant(value), traits)
    }

    pub fn text(&mut self, text: &'a str) -> Id {
        self.add(Symbol::Text(text), Traits { kinds: Kinds::STR, ..Traits::default() })
    }

    pub fn as_text(&self, id: Id) -> Option<&'a str> {
        if let Symbol::Text(text) = self[id].symbol { Some(text) } else { None }
    }

    pub fn as_constant(&self, id: Id) -> Option<Value> {
        match &self[id].symbol {
            Symbol::Constant(value) => Some(value.clone()),
            Symbol::Text(text) => Some((*text).into()),
            _ => None,
        }
    }

    pub fn as_truth(&self, id: Id) -> Option<bool> {
        match &self[id].symbol {
            Symbol::Constant(value) => Some(value.is_truthy()),
            Symbol::Text(text) => Some(!text.is_empty()),
            _ => None,
        }
    }

    /// A value of these kinds that is no part of what it is computed from.
    pub fn unknown(&mut self, kinds: Kinds, from: &[Id]) -> Id {
        let own = if kinds.meets(CONTAINERS) { self.region() } else { Regions::NONE };
        self.add(
            Symbol::Unknown,
            Traits { kinds, own, inner: Regions::WILD, reads: self.union(from).reads }.of(kinds),
        )
    }

    /// Any value at all, which may be or hold what it is computed from.
    pub fn wild(&mut self, from: Traits) -> Id {
        let all = from.all() | Regions::WILD;
        self.add(Symbol::Unknown, Traits { kinds: Kinds::SET, own: all, inner: all, reads: from.reads })
    }

    /// An operator whose result is of these kinds, and holds at most what its operands hold.
    pub fn op(&mut self, op: Op, operands: &[Id], kinds: Kinds) -> Id {
        let values = operands.iter().map(|id| self.as_constant(*id)).collect::<Option<SmallVec<[_; 3]>>>();
        if !kinds.meets(CONTAINERS | Kinds::STR)
            && let Some(Ok(value)) = values.map(|values| op.apply(&values))
        {
            return self.constant(value);
        }
        let own = if kinds.meets(CONTAINERS) { self.region() } else { Regions::NONE };
        self.add(Symbol::Op(op, operands.into()), Traits { own, ..self.union(operands) }.of(kinds))
    }

    pub fn test(&mut self, op: Op, operands: &[Id]) -> Id {
        self.op(op, operands, Kinds::BOOL)
    }

    pub fn has_kind(&mut self, id: Id, kinds: Kinds) -> Id {
        match self.kinds(id) {
            own if own.is_within(kinds) => self.constant(true),
            own if !own.meets(kinds) => self.constant(false),
            _ => self.test(Op::Is(kinds), &[self.unchanged(id)]),
        }
    }

    /// The value before any change to it, for where only a value that is no container matters.
    pub fn unchanged(&self, id: Id) -> Id {
        if let Symbol::Changed { of, .. } = self[id].symbol { of } else { id }
    }

    /// A value of the same length.
    pub fn same_length(&self, id: Id) -> Id {
        if let Symbol::Changed { of, keeps_length: true } = self[id].symbol { of } else { id }
    }

    pub fn and(&mut self, first: Id, second: Id) -> Id {
        match self.as_truth(first) {
            Some(true) => second,
            Some(false) => first,
            None => self.add(Symbol::And(first, second), self.union(&[first, second])),
        }
    }

    pub fn or(&mut self, first: Id, second: Id) -> Id {
        match self.as_truth(first) {
            Some(true) => first,
            Some(false) => second,
            None => self.add(Symbol::Or(first, second), self.union(&[first, second])),
        }
    }

    pub fn choose(&mut self, test: Id, then: Id, otherwise: Id) -> Id {
        let is_unknown = |id: Id| matches!(self[id].symbol, Symbol::Unknown);
        let symbol = match self.as_truth(test) {
            Some(holds) => return if holds { then } else { otherwise },
            None if then == otherwise => return then,
            None if is_unknown(then) && is_unknown(otherwise) => Symbol::Unknown,
            None if test == then => Symbol::Or(test, otherwise),
            None if test == otherwise => Symbol::And(test, then),
            None => Symbol::Choose(test, then, otherwise),
        };
        let traits = self.union(&[then, otherwise]);
        self.add(symbol, Traits { reads: traits.reads | self.traits(test).reads, ..traits })
    }

    /// As `choose`, but two dicts become one, so that the keys set after an `if` do not multiply.
    pub fn merge(&mut self, test: Id, then: Id, otherwise: Id) -> Id {
        let (base, keys) = match (&self[then].symbol, &self[otherwise].symbol) {
            (Symbol::Dict(base, first), Symbol::Dict(other, second))
                if then != otherwise && base == other =>
            {
                (*base, second.iter().chain(first).map(|(key, field)| (*key, *field)).collect::<Fields>())
            }
            _ => return self.choose(test, then, otherwise),
        };
        let mut fields = keys;
        for (key, (field, _)) in &mut fields {
            let sides = [then, otherwise].map(|dict| self.field(dict, key));
            *field = self.choose(test, sides[0], sides[1]);
        }
        self.dict(base, fields, self.union(&[then, otherwise]).own)
    }

    pub fn list(&mut self, items: Vec<Id>, own: Regions) -> Id {
        let held = self.union(&items);
        self.add(
            Symbol::List(items),
            Traits { kinds: Kinds::LIST, own, inner: held.all(), reads: held.reads },
        )
    }

    pub fn dict(&mut self, base: Option<Id>, fields: Fields<'a>, own: Regions) -> Id {
        let held = fields.values().fold(Traits::default(), |all, (field, _)| all.or(self.traits(*field)));
        let under = self.union(base.as_slice());
        let (inner, reads) = (held.all() | under.inner, held.reads | under.reads);
        self.add(
            Symbol::Dict(base, fields),
            Traits { kinds: Kinds::RECORD, own: own | Regions::BUILT, inner, reads },
        )
    }

    /// A record as a base and the fields over it.
    pub fn open(&self, record: Id) -> (Option<Id>, Fields<'a>) {
        match &self[record].symbol {
            Symbol::Dict(base, fields) => (*base, fields.clone()),
            _ => (Some(record), Fields::default()),
        }
    }

    /// The field of a record, or unset.
    pub fn field(&mut self, record: Id, key: &'a str) -> Id {
        let base = match &self[record].symbol {
            Symbol::Dict(_, fields) if let Some((field, _)) = fields.get(key) => return *field,
            Symbol::Dict(None, _) => return self.constant(Value::Unset),
            Symbol::Dict(Some(base), _) => *base,
            _ => record,
        };
        let key = self.text(key);
        self.part(Op::Lookup, base, key)
    }

    /// `Index` or `Lookup`.
    pub fn part(&mut self, op: Op, whole: Id, key: Id) -> Id {
        let Traits { inner, own, .. } = self.traits(whole);
        let kinds = if op == Op::Lookup { Kinds::ALL } else { Kinds::SET };
        let traits = Traits { kinds, own: inner, inner, reads: self.union(&[whole, key]).reads };
        // What is not followed may have keys that are no text.
        if (own | inner).meets(Regions::WILD) || !self.is_json(key) {
            let all = inner | Regions::WILD;
            return self.add(Symbol::Unknown, Traits { own: all, inner: all, ..traits });
        }
        self.add(Symbol::Op(op, [whole, key][..].into()), traits)
    }

    pub fn first_set(&mut self, value: Id, fallback: Id) -> Id {
        let mut traits = self.union(&[value, fallback]);
        traits.kinds = self.kinds(value).without(Kinds::UNSET) | self.kinds(fallback);
        match self[value].symbol {
            _ if !self.kinds(value).meets(Kinds::UNSET) => value,
            _ if self.kinds(value) == Kinds::UNSET => fallback,
            Symbol::Unknown => self.add(Symbol::Unknown, traits),
            Symbol::Changed { of, keeps_length }
                if !matches!(self[fallback].symbol, Symbol::Changed { .. }) =>
            {
                let of = self.add(Symbol::Op(Op::FirstSet, [of, fallback][..].into()), traits);
                self.add(Symbol::Changed { of, keeps_length }, traits)
            }
            _ => self.add(Symbol::Op(Op::FirstSet, [value, fallback][..].into()), traits),
        }
    }

    /// The value after whatever is in `regions` has been changed, perhaps to hold `added`.
    pub fn change(&mut self, id: Id, regions: Regions, added: Traits) -> Id {
        let traits = self.traits(id);
        if !traits.all().meets(regions) {
            return id;
        }
        let keeps_length = !traits.own.meets(regions);
        let inner = traits.inner | added.all() | Regions::WILD;
        let changed = Traits { inner, reads: traits.reads | added.reads, ..traits };
        match self[id].symbol.clone() {
            _ if self.work > super::MAX_WORK => self.add(Symbol::Unknown, changed),
            Symbol::Dict(base, mut fields) if keeps_length => {
                fields.values_mut().for_each(|(field, _)| *field = self.change(*field, regions, added));
                let base = base.map(|base| self.change(base, regions, added));
                self.dict(base, fields, traits.own)
            }
            Symbol::List(items) if keeps_length => {
                let items = items.into_iter().map(|item| self.change(item, regions, added)).collect();
                self.list(items, traits.own)
            }
            Symbol::Choose(test, then, otherwise) if traits.own.meets(Regions::BUILT) => {
                let [then, otherwise] = [then, otherwise].map(|side| self.change(side, regions, added));
                self.choose(test, then, otherwise)
            }
            Symbol::Changed { of, keeps_length: kept } => {
                self.add(Symbol::Changed { of, keeps_length: kept && keeps_length }, changed)
            }
            // A new unknown each time, so that two reads of it do not seem equal.
            Symbol::Unknown | Symbol::Dict(..) | Symbol::List(_) => self.add(Symbol::Unknown, changed),
            _ => self.add(Symbol::Changed { of: id, keeps_length }, changed),
        }
    }
}
