//! Names that are not variables: undeclared, of an unknown type, or fields of a loop's items.

use super::lowering::Lowering;
use super::mentions::{Mention, Use};
use super::state::TYPES;
use super::step::{StepKind, has_input, has_substitution};
use crate::diagnostic::{Finding, Fix, Rule, Severity, words};
use crate::frontend::tree::{Node, suggest};
use crate::ir::op::pipeline::is_internal;
use crate::source::Span;

impl<'a> Lowering<'a> {
    pub fn check_variables(&mut self) {
        let by_name = std::mem::take(&mut self.mentions.by_name);
        for (name, mentions) in &by_name {
            if self.state.exists(name) {
                self.check_losses(mentions);
                self.check_stays_null(name, mentions);
                self.check_shadowed_field(name, mentions);
            } else if !self.state.void.contains_key(&**name)
                && !has_substitution(name)
                && name != "last_message"
            {
                self.check_undeclared(name, mentions);
            }
        }
        for (name, ty) in self.state.void.clone() {
            let read = by_name.get(name).and_then(|all| all.iter().find(|mention| mention.how.is_read()));
            self.report(unknown_type(name, ty, read.map(|read| read.span)));
        }
        self.mentions.by_name = by_name;
    }

    /// Gives one finding for each step that reads the name or, if none does, one note.
    fn check_undeclared(&mut self, name: &str, mentions: &[Mention<'a>]) {
        let write = mentions.iter().find(|mention| mention.how.is_write());
        let field = self.mentions.item_fields.get(name).copied().filter(|_| write.is_none());
        // With no sign that a variable was meant, a placeholder is a fault of its template alone.
        let as_typed = |mention: &Mention| match &mention.how {
            Use::Placeholder(finding) if write.is_none() && field.is_none() => Some((**finding).clone()),
            _ => None,
        };
        let mut is_told = false;
        for in_step in mentions.chunk_by(|a, b| a.step == b.step) {
            let read = in_step.iter().find(|mention| mention.how.is_read() && as_typed(mention).is_none());
            let undefined = read.map(|read| match field {
                Some((position, field)) if !self.is_in_item_mapping(read) => {
                    self.leak(name, read, position, field)
                }
                _ => self.undefined(name, read, in_step, write, !is_told),
            });
            for finding in undefined.into_iter().chain(in_step.iter().find_map(as_typed)) {
                is_told = true;
                self.report_in(Some(in_step[0].step), finding);
            }
        }
        if let Some(first) = mentions.iter().find(|mention| !is_told && !matches!(mention.how, Use::Returned))
        {
            let effect = if matches!(first.how, Use::Listed) {
                "and nothing here reads it"
            } else {
                "so the write is dropped"
            };
            let help = match words::closest(name, self.state.offered()) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "declare it, or take it out".into(),
            };
            let message = format!("`{name}` is not in `state`, {effect}");
            let finding = Finding::new(Rule::UndefinedVariable, first.span, message);
            self.report_in(Some(first.step), finding.severity(Severity::Note).help(help));
        }
    }

    fn undefined(
        &self,
        name: &str,
        read: &Mention,
        in_step: &[Mention],
        write: Option<&Mention>,
        may_declare: bool,
    ) -> Finding {
        let (effect, input, is_guarded) = match read.how {
            Use::Read { effect, input, is_guarded } => (effect, input, is_guarded),
            _ => ("so it stays as typed", None, false),
        };
        let finding =
            Finding::new(Rule::UndefinedVariable, read.span, format!("`{name}` is not in `state`, {effect}"));
        let is_given = |other: &str| input.is_none_or(|list| has_input(list, name) || has_input(list, other));
        let step = &self.steps[read.step];
        if let Some(write) = write {
            let fix = self.declaration(name).filter(|_| may_declare && is_given(name));
            return finding
                .related(write.span, "this write is dropped")
                .help(format!("declare `{name}` in `state`"))
                .fix(fix);
        }
        match words::closest(name, self.state.offered()) {
            Some(meant) => {
                let edits =
                    in_step.iter().map(|each| each.host.splice(each.span, meant).filter(|_| is_given(meant)));
                finding
                    .help(format!("did you mean `{meant}`?"))
                    .fix(Fix::of_edits(format!("change it to `{meant}`"), edits))
            }
            None if self.is_in_item_mapping(read) => {
                let mut entries = step.node.at("variables_mapping").entries().map(|(_, entry)| entry);
                let entry =
                    entries.find(|entry| entry.span().covers(read.span) && entry.get("source").is_none());
                let edit = entry.and_then(|entry| entry.insert("source", &entry.quote("tool")));
                finding
                    .help("add `source: tool` to read the item's field")
                    .fix(Fix::of_edits("read the item's field", [edit]))
            }
            None if is_guarded => finding
                .severity(Severity::Note)
                .help(format!("declare `{name}` in `state`; until then the fallback always holds")),
            None => finding.help(format!("declare `{name}` in `state`, and have a node write it")),
        }
    }

    fn is_in_item_mapping(&self, read: &Mention) -> bool {
        let step = &self.steps[read.step];
        let mapping = step.node.get("variables_mapping").filter(|_| step.kind == StepKind::LoopFromTool);
        mapping.is_some_and(|mapping| mapping.span().covers(read.span))
    }

    fn declaration(&self, name: &str) -> Option<Fix> {
        let (root, block) = (self.pipeline.root, self.pipeline.root.at("state"));
        let body = format!("{{{}: {}}}", root.quote("type"), root.quote("str"));
        Fix::of_edits(format!("declare `{name}`"), [block.insert(name, &body).filter(|_| block.is_truthy())])
    }

    fn leak(&self, name: &str, read: &Mention, position: usize, field: Span) -> Finding {
        let id = self.steps[position].id;
        let message = format!("`{name}` is a field of the items of `{id}`, so it has no value here");
        let help =
            "do this work in the loop's tool, or keep the list in a variable and go through it with a router";
        Finding::new(Rule::ScopeLeak, read.span, message)
            .label("read outside the loop")
            .related(field, "it exists only here, for one item at a time")
            .help(help)
    }

    /// Declaring an item's field in `state` does not make the loop write it.
    fn check_shadowed_field(&mut self, name: &str, mentions: &[Mention]) {
        let Some(&(position, field)) = self.mentions.item_fields.get(name) else { return };
        let has_value =
            self.state.declarations.get(name).is_none_or(|each| each.body.at("value").is_truthy());
        if has_value
            || is_internal(name)
            || mentions.iter().any(|mention| mention.how.is_write() || mention.step == position)
        {
            return;
        }
        let readers = mentions.iter().filter(|mention| mention.how.is_read());
        let is_all_later =
            readers.clone().all(|read| self.first_reached(position, [read], |_| false).is_some());
        if let Some(read) = readers.clone().next().filter(|_| is_all_later) {
            self.report_in(Some(read.step), self.leak(name, read, position, field));
        }
    }
}

fn unknown_type(name: &str, ty: Node, read: Option<Span>) -> Finding {
    let message = format!("`{}` is not a type, so `{name}` does not exist", ty.text());
    let finding = Finding::new(Rule::UndefinedVariable, ty.span(), message);
    let finding = match read {
        Some(span) => finding.related(span, "it is empty here"),
        None => finding.severity(Severity::Note),
    };
    let written = ty.text().to_lowercase();
    let meant = match written.split('[').next().unwrap_or_default() {
        "boolean" => Some("bool"),
        "integer" => Some("int"),
        "array" => Some("list"),
        "json" | "object" | "map" => Some("dict"),
        "text" => Some("str"),
        other => TYPES.into_iter().find(|each| *each == other).or(words::closest(other, TYPES)),
    };
    match meant {
        Some(meant) => suggest(finding, ty, meant),
        None => finding.help(format!("use {}", words::names(&TYPES[..6], "or"))),
    }
}
