//! The variables of a flow while it is lowered.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::shape::Shape;
use crate::frontend::flowise::builder::{Builder, input};
use crate::frontend::flowise::canvas::Card;
use crate::frontend::flowise::model;
use crate::frontend::tree::Node;
use crate::ir::op::flow::FlowOp;
use crate::ir::{Expr, Kinds, NodeId, Op, Type, Value, VarId, Variable};
use crate::source::Span;

pub struct Flow<'f, 'a> {
    pub builder: &'f mut Builder<'a>,
    pub shape: &'f Shape<'a>,
    pub state: IndexMap<String, Key, FxBuildHasher>,
    /// Whether code may write keys that the file does not name.
    pub has_open_state: bool,
    /// The structured output of each card.
    pub schemas: Vec<Type>,
    /// The declared type of the items of each Iteration.
    pub item_types: FxHashMap<usize, Type>,
    /// The IR node of each Iteration.
    pub for_each: IndexMap<usize, NodeId, FxBuildHasher>,
    pub form: IndexMap<&'a str, VarId, FxBuildHasher>,
    /// How often each Loop has gone back.
    pub counters: IndexMap<usize, VarId, FxBuildHasher>,
    results: Vec<Option<Results>>,
    scopes: FxHashMap<Option<usize>, Scope>,
    given: FxHashMap<&'static str, VarId>,
}

pub struct Key {
    pub variable: VarId,
    /// Whether any node but the Start may write it.
    pub is_updated: bool,
    /// The declared type of what is written, if all writers agree.
    pub ty: Type,
}

/// Of a card's latest run.
#[derive(Clone, Copy)]
pub struct Results {
    pub content: VarId,
    pub outputs: VarId,
}

/// What the flow has once, and each item of an Iteration has afresh.
#[derive(Clone, Copy)]
pub struct Scope {
    /// The content of the node that ran last.
    pub last: VarId,
    /// The question and each answer since.
    pub history: VarId,
    pub answers: VarId,
    /// The counter of the Loop that ran last.
    pub loop_count: VarId,
    pub item: VarId,
}

impl<'f, 'a> Flow<'f, 'a> {
    pub fn new(builder: &'f mut Builder<'a>, shape: &'f Shape<'a>) -> Self {
        let canvas = builder.canvas;
        let schema = |card: &Card| match card.kind {
            "llmAgentflow" => model::structured(card.input("llmStructuredOutput")),
            "agentAgentflow" => model::structured(card.input("agentStructuredOutput")),
            _ => Type::Any,
        };
        let counter = |card: usize| {
            (card, builder.counter(format!("{}.count", canvas.cards[card].id), Span::default()))
        };
        let mut flow = Self {
            counters: canvas.of_kind("loopAgentflow").map(counter).collect(),
            builder,
            shape,
            state: IndexMap::default(),
            has_open_state: false,
            schemas: canvas.cards.iter().map(schema).collect(),
            item_types: FxHashMap::default(),
            for_each: IndexMap::default(),
            form: IndexMap::default(),
            results: vec![None; canvas.cards.len()],
            scopes: FxHashMap::default(),
            given: FxHashMap::default(),
        };
        flow.declare_form();
        flow
    }

    /// The Start node's input.
    pub fn start_input(&self, key: &str) -> Node<'a> {
        self.builder.canvas.cards[self.shape.start.unwrap_or(0)].input(key)
    }

    fn declare_form(&mut self) {
        let rows = match self.start_input("startInputType").text() {
            "formInput" => self.start_input("formInputTypes"),
            "scheduleInput" => self.start_input("scheduleFormInputTypes"),
            _ => return,
        };
        for name in rows.items().map(|row| row.at("name")) {
            let field = input(name.text(), Type::Any, Value::Unset, name.inner_span());
            self.form.insert(name.text(), self.builder.workflow.add_variable(field));
        }
    }

    /// An input that the platform gives any flow, such as `vars`.
    pub fn given(&mut self, name: &'static str) -> VarId {
        *self.given.entry(name).or_insert_with(|| match name {
            "file_attachment" | "current_date_time" => {
                self.builder.workflow.add_variable(input(name, Type::Str, "".into(), Span::default()))
            }
            _ => self.builder.record_input(name),
        })
    }

    pub fn results(&mut self, card: usize) -> Results {
        let (workflow, card_of) = (&mut self.builder.workflow, &self.builder.canvas.cards[card]);
        *self.results[card].get_or_insert_with(|| Results {
            content: workflow.add_variable(Variable::new(card_of.id, card_of.span())),
            outputs: workflow.add_variable(Variable::new(format!("{}.output", card_of.id), card_of.span())),
        })
    }

    pub fn own_results(&mut self) -> Results {
        self.results(self.builder.current)
    }

    pub fn scope_of(&mut self, iteration: Option<usize>) -> Scope {
        let builder = &mut *self.builder;
        *self.scopes.entry(iteration).or_insert_with(|| {
            let span = builder.workflow.span;
            Scope {
                last: builder.workflow.add_temporary("reply"),
                history: builder.workflow.add_temporary("chat_history"),
                answers: builder.counter("runtime_messages_length", span),
                loop_count: builder.counter("loop_count", span),
                item: builder.workflow.add_temporary("$iteration"),
            }
        })
    }

    pub fn scope(&mut self) -> Scope {
        self.scope_of(self.shape.scope[self.builder.current])
    }

    /// An older editor escaped the `_` of an id.
    pub fn card_named(&self, id: &str) -> Option<usize> {
        let canvas = self.builder.canvas;
        canvas.find(id).or_else(|| id.contains('\\').then(|| canvas.find(&id.replace('\\', "")))?)
    }

    pub fn state_record(&mut self) -> Expr {
        if !self.builder.may_copy(self.state.len()) {
            return Expr::unknown(Kinds::RECORD, []);
        }
        Expr::record(self.state.iter().map(|(name, key)| (name.as_str(), key.variable.into())))
    }

    /// Sets what the card says, which is the reply if no node runs after it.
    pub fn say(&mut self, content: Expr) {
        let (own, last) = (self.own_results().content, self.scope().last);
        self.builder.set(own, content);
        self.builder.set(last, own.into());
    }

    pub fn say_nothing(&mut self) {
        let last = self.scope().last;
        self.builder.set(last, Expr::constant(Value::Unset));
    }

    /// The user's input as a model gets it: the question, or the form line by line.
    pub fn input_text(&mut self) -> Expr {
        let mut parts = vec![self.builder.question.into()];
        for (index, name) in self.form.keys().copied().collect::<Vec<_>>().into_iter().enumerate() {
            parts.push(Expr::constant(format!("{}{name}: ", if index == 0 { "" } else { "\n" })));
            parts.push(Expr::op(FlowOp::Shown, [self.form_field(name), Expr::constant("")]));
        }
        Expr::op(Op::Text, parts)
    }

    /// A caller gives a field by its name, or inside `form` as the API does.
    pub fn form_field(&mut self, name: &str) -> Expr {
        let inside = Expr::from(self.given("form")).lookup(name);
        Expr::op(Op::FirstSet, self.form.get(name).map(|&field| field.into()).into_iter().chain([inside]))
    }
}
