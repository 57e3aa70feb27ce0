//! What each reference stands for, and why one stays in the text as it was typed.

use super::flow::Flow;
use super::template::{Reference, stays, with_closest, with_meant};
use crate::diagnostic::{Finding, Rule, words};
use crate::frontend::flowise::builder::opaque;
use crate::frontend::flowise::{model, path};
use crate::ir::{Expr, Kinds, LocalId, Op, Type};

const RUN_VALUES: [&str; 6] = [
    "question",
    "chat_history",
    "file_attachment",
    "current_date_time",
    "runtime_messages_length",
    "loop_count",
];
const FLOW_FIELDS: [&str; 8] = [
    "state",
    "sessionId",
    "chatId",
    "chatflowId",
    "chatflowid",
    "apiMessageId",
    "chatHistory",
    "runtimeChatHistoryLength",
];
/// The value, or the finding if it is a fault that there is none. `None` for braces that are plain text.
pub type Resolved = Option<Result<Expr, Box<Finding>>>;

impl Flow<'_, '_> {
    pub fn resolve(&mut self, reference: &Reference) -> Resolved {
        let (root, rest) = path::split(reference.path);
        let below = rest.strip_prefix('.').unwrap_or(rest);
        let is_path = |character: char| character.is_alphanumeric() || "_$.[]-\\\"' ".contains(character);
        let is_known = RUN_VALUES.contains(&root) || root.starts_with('$') || self.card_named(root).is_some();
        // A key may hold any character.
        let key = reference.path.strip_prefix("$flow.state.");
        if let Some((key, variable)) = key.and_then(|key| Some((key, self.state.get(key)?.variable))) {
            self.note_key(reference, key);
            return Some(Ok(variable.into()));
        }
        if !reference.path.chars().all(is_path) || reference.path.contains(" - ") {
            let word = reference.path.split([' ', '|', '+', '.']).next().unwrap_or_default();
            let finding =
                stays(Rule::BadTemplate, reference, "braces hold one name, and no operator or filter");
            let finding = finding.help("compute the value in a Custom Function node");
            return (is_known || RUN_VALUES.contains(&word) || self.card_named(word).is_some())
                .then(|| Err(finding.into()));
        }
        Some(match root {
            "$flow" => self.flow_field(reference, below),
            "$form" => self.field_of_form(reference, below),
            "$vars" | "$webhook" => {
                Ok(path::follow(self.given(if root == "$vars" { "vars" } else { "webhook" }).into(), below))
            }
            "$iteration" => self.item(reference, below),
            _ if RUN_VALUES.contains(&reference.path) => Ok(self.run_value(root)),
            _ => {
                let (id, field) = reference.path.split_once(".output.").unwrap_or((reference.path, ""));
                match self.card_named(id) {
                    Some(card) => self.result_of(reference, card, id, field),
                    None => return self.unknown(reference, root, below).map(|finding| Err(finding.into())),
                }
            }
        })
    }

    fn note_key(&mut self, reference: &Reference, key: &str) {
        reference.places_of(key).into_iter().for_each(|span| self.builder.names.key_at(key, span));
    }

    fn run_value(&mut self, name: &str) -> Expr {
        const MESSAGE: LocalId = LocalId(0);
        let scope = self.scope();
        match name {
            "question" => self.builder.question.into(),
            "file_attachment" => self.given("file_attachment").into(),
            "current_date_time" => self.given("current_date_time").into(),
            "runtime_messages_length" => scope.answers.into(),
            // A lone Loop's own counter lets the analysis relate the test to the cap.
            "loop_count" => match self.counters.first().filter(|_| self.counters.len() == 1) {
                Some((&card, &counter))
                    if self.shape.scope[card] == self.shape.scope[self.builder.current] =>
                {
                    counter.into()
                }
                _ => scope.loop_count.into(),
            },
            _ => {
                let field = |name| Expr::from(MESSAGE).lookup(name);
                let line = Expr::op(Op::Text, [field("role"), Expr::constant(": "), field("content")]);
                Expr::op(
                    Op::Join,
                    [Expr::map(MESSAGE, scope.history.into(), None, line), Expr::constant("\n")],
                )
            }
        }
    }

    fn flow_field(&mut self, reference: &Reference, below: &str) -> Result<Expr, Box<Finding>> {
        let (field, rest) = path::split(below);
        let (key, inside) = path::split(rest.strip_prefix('.').unwrap_or(rest));
        match field {
            "state" if rest.is_empty() => Ok(self.state_record()),
            "state" => match self.state.get(key).map(|found| found.variable) {
                Some(variable) => {
                    self.note_key(reference, key);
                    Ok(path::follow(variable.into(), inside))
                }
                None if self.has_open_state || key.is_empty() => {
                    Ok(opaque(Expr::constant(reference.written)))
                }
                None => {
                    let finding = stays(
                        Rule::UndefinedVariable,
                        reference,
                        format!("nothing writes the state key `{key}`"),
                    );
                    let keys = self.state.keys().map(String::as_str);
                    Err(with_closest(
                        finding,
                        reference,
                        key,
                        keys,
                        "add the key to the Start node's flow state",
                    ))
                }
            },
            "chatHistory" => Ok(path::follow(self.scope().history.into(), rest)),
            "runtimeChatHistoryLength" => Ok(self.scope().answers.into()),
            _ if FLOW_FIELDS.contains(&field) => Ok(Expr::from(self.given("flow")).lookup(field)),
            _ => {
                let finding = stays(Rule::UndefinedVariable, reference, format!("`$flow` has no `{field}`"));
                Err(match field {
                    "input" | "question" => with_meant(finding, reference, reference.path, "question"),
                    _ if self.state.contains_key(field) => {
                        with_meant(finding, reference, reference.path, &format!("$flow.state.{below}"))
                    }
                    _ => with_closest(
                        finding,
                        reference,
                        field,
                        FLOW_FIELDS,
                        "read the state as `$flow.state.key`",
                    ),
                })
            }
        }
    }

    fn field_of_form(&mut self, reference: &Reference, below: &str) -> Result<Expr, Box<Finding>> {
        let (name, rest) = if self.form.contains_key(below) { (below, "") } else { path::split(below) };
        if self.form.contains_key(name) {
            return Ok(path::follow(self.form_field(name), rest));
        }
        let finding =
            stays(Rule::UndefinedVariable, reference, format!("the Start node has no form field `{name}`"));
        Err(with_closest(
            finding,
            reference,
            name,
            self.form.keys().copied(),
            "add the field to the Start node's form",
        ))
    }

    fn item(&mut self, reference: &Reference, below: &str) -> Result<Expr, Box<Finding>> {
        let Some(iteration) = self.shape.scope[self.builder.current] else {
            let finding = stays(Rule::ScopeLeak, reference, "this node is outside every Iteration");
            return Err(finding.help("move the node inside, or read the Iteration's own output").into());
        };
        let (variable, field) = (self.scope().item, path::split(below).0);
        let item = || Expr::from(variable);
        let value = match &self.item_types[&iteration] {
            _ if below.is_empty() => item(),
            Type::Str => {
                let message = format!(
                    "`{}` gives the whole item: the items are texts, and have no `{field}`",
                    reference.written
                );
                return Err(with_meant(
                    Finding::new(Rule::BadTemplate, reference.span(), message),
                    reference,
                    reference.path,
                    "$iteration",
                ));
            }
            ty @ Type::Record(fields) if !fields.is_empty() && !model::fields(ty).any(|own| own == field) => {
                let message = format!(
                    "`{}` gives the word \"undefined\": the items have no `{field}`",
                    reference.written
                );
                let finding = Finding::new(Rule::UndefinedVariable, reference.span(), message);
                let help = format!("the items have {}", words::names(model::fields(ty), "and"));
                return Err(with_closest(finding, reference, field, model::fields(ty), &help));
            }
            _ => {
                let inside =
                    Expr::op(Op::FirstSet, [path::follow(item(), below), Expr::constant("undefined")]);
                let is = |kinds| Expr::op(Op::Is(kinds), [item()]);
                let of_scalar = Expr::choose(is(Kinds::STR), item(), Expr::constant(reference.written));
                Expr::choose(is(Kinds::LIST | Kinds::RECORD), inside, of_scalar)
            }
        };
        let is_there = Expr::or([item(), Expr::op(Op::Is(Kinds::LIST | Kinds::RECORD), [item()])]);
        Ok(Expr::choose(is_there, value, Expr::constant(reference.written)))
    }

    fn unknown(&self, reference: &Reference, root: &str, below: &str) -> Option<Finding> {
        let (canvas, whole) = (self.builder.canvas, reference.path);
        let fault = |rule, why: &str| stays(rule, reference, why);
        if let Some(card) = self.card_named(root) {
            let meant = if matches!(below, "output" | "content" | "text") {
                root.into()
            } else {
                format!("{root}.output.{below}")
            };
            let why =
                format!("`{}` is named alone, or with `.output.` and a field", canvas.cards[card].name());
            return Some(*with_meant(fault(Rule::UndefinedVariable, &why), reference, whole, &meant));
        }
        let key =
            if matches!(root, "state" | "$state") { below } else { whole.trim_start_matches("flow.state.") };
        let meant = (self.state.contains_key(key).then(|| format!("$flow.state.{key}")))
            .or_else(|| self.form.contains_key(whole).then(|| format!("$form.{whole}")))
            .or_else(|| words::closest(whole, RUN_VALUES).map(String::from));
        let is_sure = reference.mention().is_some()
            || root.contains("Agentflow")
            || root.starts_with('$')
            || below.starts_with("output");
        let rule = if is_sure { Rule::UndefinedVariable } else { Rule::BadTemplate };
        let finding = fault(rule, &format!("no node or variable has the name `{root}`"));
        match (meant, canvas.meant(root).filter(|meant| meant.id != self.builder.card().id)) {
            (Some(meant), _) => Some(*with_meant(finding, reference, whole, &meant)),
            (None, Some(card)) => Some(*with_meant(finding, reference, root, card.id)),
            _ if whole == "output" => {
                Some(finding.help("only a state update has `{{ output }}`; name the node here"))
            }
            _ if !is_sure && (whole.contains([' ', '"']) || !whole.starts_with(char::is_alphabetic)) => None,
            _ => Some(finding.help("name `question`, a node's id or `$flow.state.key`")),
        }
    }

    /// The declared type of what a path stands for.
    pub fn type_of(&self, reference: &str) -> &Type {
        if let Some(key) = reference.strip_prefix("$flow.state.") {
            return self.state.get(key).map_or(&Type::Any, |key| &key.ty);
        }
        let named =
            reference.split_once(".output.").and_then(|(id, field)| Some((self.card_named(id)?, field)));
        named.map_or(&Type::Any, |(card, field)| path::type_at(&self.schemas[card], field))
    }
}
