//! Writes the part of a graph that a result rests on as one expression.
//!
//! A shared value is bound where it is first certain to be needed. Any earlier, it could fail on a
//! path on which the program never computes it.

use rustc_hash::FxHashMap;

use super::graph::{Fields, Graph, Id, Symbol};
use super::traits::CONTAINERS;
use crate::ir::{Expr, ExprKind, Kinds, LocalId, MAX_EXPR_DEPTH, Op, Value};
use crate::source::{Snippet, Span};

/// Past these many nodes the rest is unknown. Each field of the result has an allowance of its own,
/// so that a long computation does not crowd out the counter beside it.
const MAX_NODES: usize = 2000;
const MAX_NODES_IN_A_FIELD: usize = 120;

/// A node takes up to four levels of the expression.
const MAX_DEPTH: usize = MAX_EXPR_DEPTH / 6;

pub(super) fn emit(graph: &Graph, snippet: &Snippet, result: Option<Id>) -> Expr {
    let Some(result) = result else { return Expr::op(Op::Fail, [Expr::constant("the code raises")]) };
    let (mut uses, mut pending) = (FxHashMap::default(), vec![result]);
    while let Some(id) = pending.pop() {
        let count = uses.entry(id).or_insert(0);
        *count += 1;
        if *count == 1 {
            add_children(&graph[id].symbol, &mut pending);
        }
    }
    let mut emitter = Emitter {
        graph,
        snippet,
        uses,
        bound: FxHashMap::default(),
        bindings: Vec::new(),
        nodes: 0,
        allowed: MAX_NODES,
        depth: 0,
    };
    let summary = emitter.lazily(result);
    // A result that is `undefined` arrives as null.
    let may_be_unset = graph.kinds(result).meets(Kinds::UNSET);
    if may_be_unset { Expr::op(Op::FirstSet, [summary, Expr::constant(Value::Null)]) } else { summary }
}

fn add_children(symbol: &Symbol, to: &mut Vec<Id>) {
    match symbol {
        Symbol::Constant(_) | Symbol::Text(_) | Symbol::Argument(_) | Symbol::Unknown => {}
        Symbol::List(all) | Symbol::Succeeds(all) => to.extend(all),
        Symbol::Dict(base, fields) => to.extend(fields.values().map(|(field, _)| *field).chain(*base)),
        Symbol::Op(_, operands) => to.extend(operands),
        Symbol::And(first, second) | Symbol::Or(first, second) => to.extend([first, second]),
        Symbol::Choose(test, then, otherwise) => to.extend([test, then, otherwise]),
        Symbol::Changed { of, .. } => to.extend([of, of]),
    }
}

struct Emitter<'g, 'a> {
    graph: &'g Graph<'a>,
    snippet: &'g Snippet<'g>,
    uses: FxHashMap<Id, u32>,
    bound: FxHashMap<Id, LocalId>,
    bindings: Vec<(Id, LocalId, Expr)>,
    nodes: usize,
    allowed: usize,
    depth: usize,
}

impl Emitter<'_, '_> {
    fn lazily(&mut self, id: Id) -> Expr {
        self.scoped(|this| this.value(id))
    }

    fn scoped(&mut self, emit: impl FnOnce(&mut Self) -> Expr) -> Expr {
        let outer = self.bindings.len();
        let body = emit(self);
        let release = |(id, local, value)| {
            self.bound.remove(&id);
            (local, value)
        };
        let mut bindings: Vec<_> = self.bindings.split_off(outer).into_iter().map(release).collect();
        let body = match bindings.last() {
            Some((local, _)) if body.kind == ExprKind::Local(*local) => {
                bindings.pop().map_or(body, |last| last.1)
            }
            _ => body,
        };
        if bindings.is_empty() {
            body
        } else {
            Expr { span: body.span, kind: ExprKind::Let(bindings, Box::new(body)) }
        }
    }

    fn local(&mut self) -> LocalId {
        self.nodes += 1;
        LocalId((2 << 24) + self.nodes as u32)
    }

    fn value(&mut self, id: Id) -> Expr {
        let written = self.graph[id].span;
        let span = if written.is_empty() { Span::default() } else { self.snippet.span(written.range()) };
        if let Some(local) = self.bound.get(&id) {
            return Expr::from(*local).at(span);
        }
        self.nodes += 1;
        self.depth += 1;
        let value = self.unshared(id).at(span);
        self.depth -= 1;
        let is_shared = self.uses.get(&id).is_some_and(|uses| *uses > 1);
        if !is_shared || matches!(value.kind, ExprKind::Const(_) | ExprKind::Var(_) | ExprKind::Local(_)) {
            return value;
        }
        let local = self.local();
        self.bound.insert(id, local);
        self.bindings.push((id, local, value));
        Expr::from(local).at(span)
    }

    fn all(&mut self, ids: &[Id]) -> Vec<Expr> {
        ids.iter().map(|id| self.value(*id)).collect()
    }

    fn unknown(&self, id: Id, kinds: Kinds) -> Expr {
        let reads = self.graph.traits(id).reads;
        let read =
            self.graph.arguments.iter().take(64).enumerate().filter(|(index, _)| reads >> index & 1 == 1);
        let mut variables = Vec::new();
        read.for_each(|(_, argument)| argument.for_each_read(|variable, _| variables.push(variable.into())));
        variables.dedup();
        Expr::unknown(kinds, variables)
    }

    fn unshared(&mut self, id: Id) -> Expr {
        let graph = self.graph;
        match &graph[id].symbol {
            Symbol::Constant(value) => Expr::constant(value.clone()),
            Symbol::Text(text) => Expr::constant(*text),
            Symbol::Argument(argument) => (*argument).clone(),
            Symbol::Unknown => self.unknown(id, graph.kinds(id)),
            _ if self.nodes > self.allowed || self.depth > MAX_DEPTH => self.unknown(id, graph.kinds(id)),
            Symbol::List(items) => Expr::list(self.all(items)),
            Symbol::Dict(base, fields) => self.record(*base, fields),
            Symbol::Op(op, operands) => Expr::op(op.clone(), self.all(operands)),
            Symbol::And(first, second) => Expr::and([self.value(*first), self.lazily(*second)]),
            Symbol::Or(first, second) => Expr::or([self.value(*first), self.lazily(*second)]),
            Symbol::Choose(test, then, otherwise) => match &graph[*test].symbol {
                Symbol::Succeeds(steps) if steps[..] == [*then] => {
                    let (first, second) = (self.scoped(|this| this.unshared(*then)), self.lazily(*otherwise));
                    if is_exact(&first) {
                        first.or_if_failing(second)
                    } else {
                        choose(self.unknown(*test, Kinds::BOOL), first, second)
                    }
                }
                _ => choose(self.value(*test), self.lazily(*then), self.lazily(*otherwise)),
            },
            Symbol::Succeeds(steps) => self.succeeds(id, steps),
            Symbol::Changed { of, keeps_length } => self.changed(id, *of, *keeps_length),
        }
    }

    fn succeeds(&mut self, id: Id, steps: &[Id]) -> Expr {
        let all = self.scoped(|this| Expr::op(Op::Is(Kinds::LIST), [Expr::list(this.all(steps))]));
        if is_exact(&all) { all.or_if_failing(Expr::constant(false)) } else { self.unknown(id, Kinds::BOOL) }
    }

    fn changed(&mut self, id: Id, of: Id, keeps_length: bool) -> Expr {
        let kinds = self.graph.kinds(id);
        if !self.graph.is_json(id) {
            let is_container = Expr::op(Op::Is(CONTAINERS), [self.value(of)]);
            return Expr::choose(is_container, self.unknown(id, kinds), self.value(of));
        }
        let value = self.value(of);
        let is = |kind| Expr::op(Op::Is(kind), [value.clone()]);
        let list = match keeps_length {
            true => Expr::map(self.local(), value.clone(), None, self.unknown(id, Kinds::SET)),
            false => self.unknown(id, Kinds::LIST),
        };
        let arms = [(Kinds::LIST, list), (Kinds::RECORD, self.unknown(id, Kinds::RECORD))];
        let arms = arms
            .into_iter()
            .filter(|(kind, _)| kinds.meets(*kind))
            .map(|(kind, arm)| (is(kind), arm))
            .collect();
        ExprKind::If(arms, Box::new(value)).into()
    }

    fn record(&mut self, base: Option<Id>, fields: &Fields) -> Expr {
        let graph = self.graph;
        let mut parts = self.all(base.as_slice());
        let (mut certain, mut optional) = (Vec::new(), Vec::new());
        let allowed = self.allowed;
        for (key, (field, _)) in fields {
            self.allowed = allowed.min(self.nodes + MAX_NODES_IN_A_FIELD);
            let only = |value| Expr::record([(*key, value)]);
            let nothing = Expr::constant(Value::record::<&str>([]));
            match graph[*field].symbol {
                _ if !graph.kinds(*field).meets(Kinds::UNSET) => certain.push((*key, self.value(*field))),
                _ if graph.kinds(*field) == Kinds::UNSET => {}
                Symbol::Choose(test, then, otherwise)
                    if graph.kinds(otherwise) == Kinds::UNSET && !graph.kinds(then).meets(Kinds::UNSET) =>
                {
                    optional.push(Expr::choose(self.value(test), only(self.lazily(then)), nothing));
                }
                _ => {
                    let (value, local) = (self.value(*field), self.local());
                    let is_set = Expr::op(Op::Is(Kinds::SET), [local.into()]);
                    optional.push(Expr::bind(
                        local,
                        value,
                        Expr::choose(is_set, only(local.into()), nothing),
                    ));
                }
            }
        }
        self.allowed = allowed;
        if parts.is_empty() && optional.is_empty() {
            return Expr::record(certain);
        }
        parts.push(Expr::record(certain));
        Expr::op(Op::Merge, parts.into_iter().chain(optional))
    }
}

/// An `else` that chooses again becomes more arms.
fn choose(test: Expr, then: Expr, otherwise: Expr) -> Expr {
    match otherwise.kind {
        ExprKind::If(mut arms, last) => {
            arms.insert(0, (test, then));
            ExprKind::If(arms, last).into()
        }
        _ => Expr::choose(test, then, otherwise),
    }
}

/// An unknown part, such as a step that was cut short, need not fail where the program raises.
fn is_exact(value: &Expr) -> bool {
    let mut is_exact = true;
    value.walk(&mut |part| is_exact &= !matches!(part.kind, ExprKind::Unknown(_)));
    is_exact
}
