//! Runs a program on symbols.
//!
//! Both sides of an `if` are run and merged. Nothing is run twice: a loop makes unknown whatever it
//! may touch, and a container that is handed to anything not followed is unknown from then on.

mod calls;
mod memory;
mod statements;
mod terms;

use rustc_hash::FxHashMap;

use super::MAX_WORK;
use super::effects::{self, Effects};
pub use super::effects::{Conduct, Library};
use super::graph::{Fields, Graph, Id, Symbol};
use super::traits::{Regions, Traits};
use super::tree::{FunctionId, Operator, Slot, Term, Tree};
use crate::ir::{Expr, ExprKind, Kinds, Language, Value};
use crate::source::Snippet;

/// What the operators and the library of a language do.
pub trait Dialect {
    fn language(&self) -> Language;

    fn library(&self) -> Library;

    /// Whether reading this name cannot raise, though the program does not define it.
    fn is_predefined(&self, name: &str) -> bool {
        self.library()(Some(name), None) != Conduct::Unknown
    }

    /// What a function or method that is not followed gives, where that is always plain data.
    fn result_kinds(&self, name: Option<&str>, member: Option<&str>) -> Option<Kinds>;

    /// A value that is true for the IR where this one is for the language.
    fn truth(&self, graph: &mut Graph, value: Id) -> Id;

    /// `None` leaves the result unknown, here and below.
    fn operator(&self, run: &mut Run, operator: Operator, operands: &[Id]) -> Option<Id>;

    /// A builtin, or with `member` a function of the module `name`.
    fn function(&self, run: &mut Run, name: &str, member: Option<&str>, arguments: &[Id]) -> Option<Id>;

    /// `values` are the receiver, which is written as `place`, and the arguments.
    fn method<'a>(&self, run: &mut Run<'a>, place: &Term<'a>, name: &str, values: &[Id]) -> Option<Id>;
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Binding {
    value: Option<Id>,
    /// Whether it is bound on every path.
    is_certain: bool,
}

/// The variables on one path, by slot.
type State = Vec<Binding>;

/// A `return`, which is taken if its guard holds and that of no earlier one does.
struct Exit {
    guard: Id,
    value: Id,
    state: State,
}

/// A `try` whose body is running.
struct Attempt {
    /// The states in which it may raise, merged, and the last of them.
    raised: Option<(State, State)>,
    /// The values whose failure is the only way for it to raise, if that is so.
    steps: Option<Vec<Id>>,
    /// `Run::forks` at its start, as long as no path has left it.
    straight_at: Option<usize>,
}

pub struct Run<'a> {
    pub graph: Graph<'a>,
    tree: &'a Tree<'a>,
    dialect: &'a dyn Dialect,
    snippet: &'a Snippet<'a>,
    /// `None` where no path leads.
    state: Option<State>,
    /// The tests that lead here from the start of the function.
    guard: Id,
    /// How many branches are open around this point.
    forks: usize,
    exits: Vec<Exit>,
    attempts: Vec<Attempt>,
    calls: Vec<FunctionId>,
    /// The containers that may change at any time, and what they may be changed by.
    wild: Traits,
    /// Each change made in place so far: to what, and what it may then hold.
    changes: Vec<(Regions, Traits)>,
    /// How many assignments and changes there have been.
    writes: usize,
    /// Whether the first of the operands last evaluated still names the value that it gave.
    is_place_current: bool,
    /// By slot: whether a function that is passed around reads it, and whether one assigns to it.
    is_captured: Vec<bool>,
    is_volatile: Vec<bool>,
}

/// Gives the result, or none if every path raises. Gives nothing at all if it takes too long.
pub(in crate::frontend::code) fn run<'a>(
    tree: &'a Tree<'a>,
    dialect: &'a dyn Dialect,
    snippet: &'a Snippet<'a>,
    main: Option<FunctionId>,
    arguments: &'a [(&'a str, Expr)],
) -> Option<(Graph<'a>, Option<Id>)> {
    let mut run = Run::new(tree, dialect, snippet);
    let mut regions = FxHashMap::default();
    let given: Vec<_> =
        arguments.iter().map(|(name, value)| (*name, run.argument(name, value, &mut regions))).collect();
    let result = match main {
        Some(main) => {
            run.block(tree.body);
            run.call_main(main, &given)
        }
        None => {
            let given: FxHashMap<_, _> = given.into_iter().collect();
            for (slot, variable) in tree.variables.iter().enumerate().filter(|(_, each)| each.is_global) {
                given.get(variable.name).into_iter().for_each(|value| run.bind_argument(Slot(slot), *value));
            }
            run.body(tree.body)
        }
    };
    let result = result.map(|result| run.settle(result));
    (run.graph.work <= MAX_WORK).then_some((run.graph, result))
}

impl<'a> Run<'a> {
    fn new(tree: &'a Tree<'a>, dialect: &'a dyn Dialect, snippet: &'a Snippet<'a>) -> Self {
        let slots = tree.variables.len();
        let unseen = Effects::of_calling(effects::escaping(tree), tree, dialect.library());
        let among = |lists: &[&[Slot]]| {
            let mut flags = vec![false; slots];
            for slot in lists.iter().copied().flatten() {
                flags[slot.0] = tree.variables[slot.0].is_shared;
            }
            flags
        };
        let mut graph = Graph::default();
        Self {
            guard: graph.constant(true),
            graph,
            tree,
            dialect,
            snippet,
            state: Some(vec![Binding::default(); slots]),
            forks: 0,
            exits: Vec::new(),
            attempts: Vec::new(),
            calls: Vec::new(),
            wild: Traits { own: Regions::WILD, ..Traits::default() },
            changes: Vec::new(),
            writes: 0,
            is_place_current: true,
            is_captured: among(&[&unseen.whole, &unseen.parts, &unseen.assigned]),
            is_volatile: among(&[&unseen.assigned]),
        }
    }

    fn is_python(&self) -> bool {
        self.dialect.language() == Language::Python
    }

    /// `None` in Python, and `undefined` in JavaScript.
    fn nothing(&mut self) -> Id {
        self.graph.constant(if self.is_python() { Value::Null } else { Value::Unset })
    }

    /// Values under the same key may be one, as in a dict and its copy.
    fn argument(
        &mut self,
        key: &'a str,
        value: &'a Expr,
        regions: &mut FxHashMap<&'a str, [Regions; 2]>,
    ) -> Id {
        let [own, inner] = *regions.entry(key).or_insert_with(|| [self.graph.region(), self.graph.region()]);
        let kinds = match &value.kind {
            ExprKind::Record(given) => {
                let field = |(key, field): &'a (String, Expr)| {
                    (&**key, (self.argument(key, field, regions), field.span))
                };
                let fields: Fields = given.iter().map(field).collect();
                return self.graph.dict(None, fields, own);
            }
            ExprKind::Const(constant) => constant.kind(),
            ExprKind::Op(op, _) => op.returns(),
            ExprKind::Unknown(unknown) => unknown.kinds,
            _ => Kinds::ALL,
        };
        let reads = 1 << (self.graph.arguments.len() % 64);
        self.graph.arguments.push(value);
        self.graph.add(Symbol::Argument(value), Traits { kinds, own, inner, reads }.of(kinds))
    }

    /// Python raises where it needs an argument that is left out.
    fn bind_argument(&mut self, slot: Slot, value: Id) {
        let value = if self.is_python() { self.present(value) } else { value };
        self.bind(slot, value);
    }

    /// The value, on the paths on which it is set.
    pub fn present(&mut self, value: Id) -> Id {
        let traits = self.graph.traits(value);
        if !traits.kinds.meets(Kinds::UNSET) {
            return value;
        }
        self.requires(|graph| graph.has_kind(value, Kinds::SET));
        self.graph.with_traits(value, Traits { kinds: traits.kinds.only(Kinds::SET), ..traits })
    }
}
