//! Finds whose output a path names, or why it names nothing that the reader can see.

use super::builder::{Builder, Owner};
use super::missing::Missing;
use super::outputs::structured_output;
use super::path::{Step, dotted};
use crate::diagnostic::{Finding, Rule, Severity};
use crate::frontend::dify::canvas::Kind;
use crate::frontend::dify::fixes;
use crate::source::Span;

impl<'a> Builder<'a> {
    pub(super) fn resolve(
        &mut self,
        path: &[Step<'a>],
        span: Span,
        missing: Missing,
    ) -> Result<Owner, Box<Finding>> {
        let (head, name, effect) = (path[0], path[1], missing.wording());
        let Some(owner) = self.owner(head.text) else {
            let message = format!("`{}` names a node that is not in the graph, so {effect}", dotted(path));
            let finding = Finding::new(Rule::UndefinedVariable, head.span, message)
                .label("no node has this id")
                .help("choose the variable again; its node may have been deleted or copied");
            let ids = ["sys", "env", "conversation"].into_iter().chain(self.canvas.ids_like(head.text));
            return Err(fixes::suggest(finding, head.text, ids, |meant| head.replace(meant)).into());
        };
        self.outputs[owner].references.push(head.span);
        let outputs = &self.outputs[owner];
        if !outputs.is_open && !outputs.by_name.contains_key(name.text) {
            return Err(self.unknown_output(owner, name, effect).into());
        }
        match self.leak(owner, name.text, span, effect).or_else(|| self.unknown_field(owner, path, effect)) {
            Some(finding) => {
                self.outputs[owner].by_name.entry(name.text).or_default().is_read = true;
                Err(finding.into())
            }
            None => Ok(owner),
        }
    }

    fn unknown_output(&self, owner: Owner, name: Step, effect: &str) -> Finding {
        let (head, text) = (self.names_of(owner).1, name.text);
        let card = self.canvas.cards.get(owner);
        let cause = match card {
            Some(_) => format!("`{head}` has no output `{text}`"),
            None if head != "sys" => format!("`{head}.{text}` is not declared"),
            None if Self::is_chat_only(text) => format!("`sys.{text}` exists only in a chat app"),
            None => format!("there is no `sys.{text}`"),
        };
        let finding = Finding::new(Rule::UndefinedVariable, name.span, format!("{cause}, so {effect}"));
        let finding = match (card.map(|card| card.kind), head, text) {
            (Some(_), _, "error_message" | "error_type") => {
                finding.help("give that node an `error_strategy`")
            }
            (Some(Kind::Llm), _, "structured_output") => {
                finding.help("turn on that node's structured output")
            }
            (Some(Kind::Start), ..) => finding.help("add it to the start node's `variables`"),
            (None, "env", _) => finding.help("add it to `environment_variables`"),
            (None, "conversation", _) => finding.help("add it to `conversation_variables`"),
            (None, ..) if Self::is_chat_only(text) => finding.help("read an input of the start node instead"),
            _ if self.outputs[owner].by_name.is_empty() => {
                finding.help("read another node; this one has none")
            }
            _ => finding,
        };
        fixes::suggest(finding, text, self.outputs[owner].names(), |meant| name.replace(meant))
    }

    /// A field that a model's schema rules out.
    fn unknown_field(&self, owner: Owner, path: &[Step], effect: &str) -> Option<Finding> {
        let card = self.canvas.cards.get(owner).filter(|_| path[1].text == "structured_output")?;
        let mut schema = structured_output(card.data)?;
        for step in &path[2..] {
            let fields =
                schema.get("properties").filter(|_| !schema.at("additionalProperties").is_truthy())?;
            let Some(field) = fields.get(step.text) else {
                let message =
                    format!("the schema of `{}` has no field `{}`, so {effect}", card.name(), step.text);
                let finding = Finding::new(Rule::UndefinedVariable, step.span, message);
                let names = fields.entries().map(|(name, _)| name.text());
                return Some(fixes::suggest(finding, step.text, names, |meant| step.replace(meant)));
            };
            schema = field;
        }
        None
    }

    /// A read across the border of a body.
    fn leak(&self, owner: Owner, name: &str, span: Span, effect: &str) -> Option<Finding> {
        let cards = &self.canvas.cards;
        let source = cards.get(owner)?;
        let is_inside = |container| self.canvas.outwards(self.scope).any(|around| around == container);
        let is_iteration = source.kind == Kind::Iteration;
        let hidden_by = self.canvas.outwards(source.parent).take_while(|&around| !is_inside(around)).last();
        let hidden_by =
            hidden_by.or(Some(owner).filter(|_| is_iteration && name != "output" && !is_inside(owner)));
        let is_too_early = is_iteration && name == "output" && is_inside(owner);
        let container = &cards[hidden_by.or(is_too_early.then_some(owner))?];
        let (value, body) = (format!("{}.{name}", source.name()), container.name());
        let (message, help) = match container.kind {
            _ if hidden_by.is_none() => (
                format!("`{value}` exists only after the last item, so {effect}"),
                "read `item`, or move this node behind the iteration".into(),
            ),
            Kind::Iteration => (
                format!("`{value}` exists only inside the iteration `{body}`, so {effect}"),
                format!("make it the iteration's `output_selector`, and read `{body}.output`"),
            ),
            _ => (
                format!("`{value}` does not outlast the loop `{body}` on current Dify, so {effect}"),
                "assign it to a loop variable, and read that".into(),
            ),
        };
        let finding = Finding::new(Rule::ScopeLeak, span, message).help(help);
        let finding = finding.related(container.entry.at("id").span(), "its body has variables of its own");
        // Older engines leave the last round's outputs readable.
        Some(if container.kind == Kind::Loop { finding.severity(Severity::Warning) } else { finding })
    }
}
