//! The keys of the state, and the paths by which tables read them.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::graph::{Graph, has_tab};
use super::state_code::{self, Channel, Reducer};
use crate::diagnostic::{Finding, Rule, words};
use crate::frontend::flowise::builder::{Builder, opaque};
use crate::frontend::flowise::canvas::Card;
use crate::frontend::flowise::code::{STATE, Scope, Script};
use crate::frontend::flowise::{model, path};
use crate::frontend::request::message;
use crate::frontend::tree::Node;
use crate::ir::{Expr, Input, Kinds, Op, Type, Value, VarId, Variable};
use crate::source::Span;

pub struct State {
    pub keys: IndexMap<String, Key, FxBuildHasher>,
    /// Whether there may be keys that could not be read.
    pub is_open: bool,
    pub messages: VarId,
    /// The last message's text.
    pub reply: VarId,
    /// The structured output of each card.
    pub schemas: Vec<Type>,
    vars: VarId,
    contents: FxHashMap<usize, VarId>,
}

pub struct Key {
    pub variable: VarId,
    pub reducer: Reducer,
    /// The cards that may write it, each with the declared type of what it writes.
    pub writers: Vec<(usize, Type)>,
}

/// The code or the table by which a card updates the state.
pub fn update_input<'a>(card: &Card<'a>) -> (bool, Node<'a>) {
    let is_code = has_tab(card, "selectedUpdateStateMemoryTab", "updateStateMemoryCode");
    (is_code, card.input(if is_code { "updateStateMemoryCode" } else { "updateStateMemoryUI" }))
}

impl State {
    pub fn declare(builder: &mut Builder, graph: &Graph) -> Self {
        let canvas = builder.canvas;
        let span = builder.workflow.span;
        let messages =
            Variable { is_declared: true, initial: Value::list([]), ..Variable::new("messages", span) };
        let messages = builder.workflow.add_variable(messages);
        let mut state = Self {
            keys: IndexMap::default(),
            is_open: false,
            messages,
            reply: builder.workflow.add_temporary("reply"),
            schemas: Vec::new(),
            vars: builder.record_input("vars"),
            contents: FxHashMap::default(),
        };
        if let Some(card) = canvas.of_kind("seqState").next() {
            builder.current = card;
            state.declare_keys(builder);
        }
        state.keys.insert(
            "messages".into(),
            Key { variable: messages, reducer: Reducer::Append, writers: Vec::new() },
        );
        for position in 0..canvas.cards.len() {
            builder.current = position;
            state.find_writes(builder);
        }
        // With memory, the state is what the last message left.
        if graph.start.is_some_and(|start| canvas.cards[start].input("agentMemory").is_truthy()) {
            for key in state.keys.values().filter(|key| !key.writers.is_empty() || key.variable == messages) {
                let variable = &mut builder.workflow.variables[key.variable.index()];
                let ty = if key.reducer == Reducer::Append { Type::list(Type::Any) } else { Type::Any };
                variable.input = Some(Input { ty, ..Input::default() });
            }
        }
        state
    }

    fn declare_keys(&mut self, builder: &mut Builder) {
        let card = builder.card();
        let channels = match has_tab(card, "selectedStateTab", "stateMemoryCode") {
            true => state_code::channels(builder, card.input("stateMemoryCode")),
            false => Some(
                builder.with_json(card.input("stateMemoryUI"), |_, rows| rows.items().map(channel).collect()),
            ),
        };
        self.is_open = channels.is_none() || builder.workflow.is_incomplete;
        for Channel { name, span, reducer, initial } in
            channels.into_iter().flatten().filter(|own| own.name != "messages")
        {
            builder.names.key_at(&name, span);
            // A default that only running the code would tell is left to the caller.
            let input = initial.is_none().then(Input::default);
            let variable = Variable {
                is_declared: true,
                initial: initial.unwrap_or_default(),
                input,
                ..Variable::new(&name, span)
            };
            self.keys.insert(
                name,
                Key { variable: builder.workflow.add_variable(variable), reducer, writers: Vec::new() },
            );
        }
    }

    fn find_writes(&mut self, builder: &mut Builder) {
        let (card, position) = (builder.card(), builder.current);
        let rows = card.input(if card.kind == "seqConditionAgent" {
            "conditionAgentStructuredOutput"
        } else {
            "llmStructuredOutput"
        });
        let schema = builder.with_json(rows, |_, rows| model::structured(rows));
        let (is_code, update) = update_input(card);
        if is_code && update.is_truthy() || card.input("returnValueAs").text() == "stateObj" {
            let code = if is_code { update } else { card.input("javascriptFunction") };
            let result = Script::outline(code).result;
            let is_written =
                |name: &String| result.is_open || result.keys.iter().any(|key| key.name.text == *name);
            self.keys
                .iter_mut()
                .filter(|(name, _)| is_written(name))
                .for_each(|(_, key)| key.writers.push((position, Type::Any)));
        } else {
            builder.with_json(update, |_, rows| {
                for row in rows.items() {
                    let field = row.at("value").text().strip_prefix("$flow.output.");
                    let ty = field.map_or(&Type::Any, |field| path::type_at(&schema, field));
                    if let Some(key) = self.keys.get_mut(row.at("key").text()) {
                        key.writers.push((position, ty.clone()));
                    }
                }
            });
        }
        self.schemas.push(schema);
    }

    /// The text of a card's latest message.
    pub fn content(&mut self, builder: &mut Builder, card: usize) -> VarId {
        let named = &builder.canvas.cards[card];
        *self
            .contents
            .entry(card)
            .or_insert_with(|| builder.workflow.add_variable(Variable::new(named.id, named.span())))
    }

    /// Adds a message of the card being lowered.
    pub fn say(&mut self, builder: &mut Builder, role: &str, content: Expr) {
        let own = self.content(builder, builder.current);
        builder.set(own, content);
        builder.set(self.reply, own.into());
        builder.set(
            self.messages,
            Expr::op(Op::Add, [self.messages.into(), Expr::list([message(role, own.into())])]),
        );
    }

    pub fn script<'a>(
        &self,
        builder: &mut Builder,
        source: Node<'a>,
        output: Option<Expr>,
        variables: Vec<(String, Expr)>,
    ) -> Script<'a> {
        let state = match builder.may_copy(self.keys.len()) {
            true => Expr::record(self.keys.iter().map(|(name, key)| (name.as_str(), key.variable.into()))),
            false => Expr::unknown(Kinds::RECORD, []),
        };
        let script = Script::read(builder, source, Scope { state, vars: self.vars, output, variables });
        for (name, read) in script.program.keys_under(STATE) {
            if self.keys.contains_key(&name.text) {
                builder.names.key_at(&name.text, name.span);
            } else if !read.is_guarded && !read.is_write && !self.is_open {
                builder.report(self.undeclared(
                    Rule::UndefinedVariable,
                    "is always undefined",
                    source,
                    &name.text,
                    name.span,
                ));
            }
        }
        script
    }

    /// A finding about a key that the State node lacks, which stands at `span` in the string `within`.
    pub fn undeclared(&self, rule: Rule, then: &str, within: Node, key: &str, span: Span) -> Finding {
        let finding = Finding::new(rule, span, format!("`{key}` {then}: the state has no such key"));
        match words::closest(key, self.keys.keys().map(String::as_str)) {
            Some(meant) => finding.did_you_mean(meant, within.splice(span, meant)),
            None => finding.help(format!("declare `{key}` in a State node")),
        }
    }

    /// What a cell such as `$flow.state.plan[0]` stands for. `None` if it is no such path.
    pub fn read(&mut self, builder: &mut Builder, cell: Node, output: Option<&Expr>) -> Option<Expr> {
        let (root, rest) = path::split(cell.text().strip_prefix('$')?);
        let (field, below) = path::split(rest.trim_start_matches('.'));
        let value = match (root, field) {
            ("flow", "state") if !below.is_empty() => self.read_key(builder, cell, &below[1..]),
            ("flow", "output") => self.read_output(builder, cell, below, output),
            ("flow", "input") => builder.question.into(),
            ("flow", "vars") => path::follow(self.vars.into(), below),
            ("flow", _) => opaque(Expr::constant("")),
            ("vars", _) => path::follow(self.vars.into(), rest),
            _ => self.content(builder, builder.canvas.find(root)?).into(),
        };
        Some(value.at(cell.inner_span()))
    }

    fn read_key(&self, builder: &mut Builder, cell: Node, path: &str) -> Expr {
        let (name, rest) = path::split(path);
        let at = cell.text().len() - path.len();
        let span = cell.snippet().span(at..at + name.len());
        let Some(key) = self.keys.get(name) else {
            if !self.is_open {
                builder.report(self.undeclared(
                    Rule::UndefinedVariable,
                    "is always undefined",
                    cell,
                    name,
                    span,
                ));
            }
            return opaque(Expr::constant(Value::Unset));
        };
        if name != "messages" {
            builder.names.key_at(name, span);
        }
        path::follow(key.variable.into(), rest)
    }

    fn read_output(&self, builder: &mut Builder, cell: Node, below: &str, output: Option<&Expr>) -> Expr {
        let (schema, field) = (&self.schemas[builder.current], path::steps(below).next().unwrap_or_default());
        let is_there = schema.is_any()
            || field.is_empty()
            || field == "additional_kwargs"
            || model::fields(schema).any(|own| own == field);
        let (why, help) = match output {
            Some(output) if is_there => return path::follow(output.clone(), below),
            Some(_) => (
                format!("the structured output has no `{field}`"),
                format!("it has {}", words::names(model::fields(schema), "and")),
            ),
            None => (
                "this node has no output".into(),
                "let the node before it write the value to the state".into(),
            ),
        };
        let message = format!("`{}` is always undefined: {why}", cell.text());
        builder.report(Finding::new(Rule::UndefinedVariable, cell.inner_span(), message).help(help));
        opaque(Expr::constant(Value::Unset))
    }

    /// The declared type of what a cell of the card at `position` stands for.
    pub fn type_of(&self, position: usize, cell: &str) -> &Type {
        if let Some(field) = cell.strip_prefix("$flow.output.") {
            return path::type_at(&self.schemas[position], field);
        }
        match cell
            .strip_prefix("$flow.state.")
            .and_then(|name| self.keys.get(name))
            .map(|key| &key.writers[..])
        {
            Some([(_, first), others @ ..]) if others.iter().all(|(_, ty)| ty == first) => first,
            _ => &Type::Any,
        }
    }
}

fn channel(row: Node) -> Channel {
    let default = row.at("defaultValue");
    let (reducer, initial) = match row.at("type").text() {
        "Append" => (Reducer::Append, Value::from_json(default.text()).unwrap_or_else(|_| Value::list([]))),
        _ => (Reducer::Replace, default.to_value()),
    };
    Channel {
        name: row.at("key").text().into(),
        span: row.at("key").inner_span(),
        reducer,
        initial: Some(initial),
    }
}
