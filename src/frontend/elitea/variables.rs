//! Every place that names a variable, and the faults that show only when all of them are known.

use std::borrow::Cow;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::history::Left;
use super::lowering::{Lowering, suggest};
use super::state::TYPES;
use super::step::{StepKind, has_input, has_substitution};
use crate::diagnostic::{Finding, Fix, Rule, Severity, words};
use crate::frontend::tree::Node;
use crate::ir::op::pipeline::PipelineOp;
use crate::ir::{Expr, Statement};
use crate::source::Span;

/// How many steps all searches for a later reader may pass, so that a huge file stays linear.
const SEARCH_BUDGET: usize = 200_000;

#[derive(Default)]
pub(super) struct Mentions<'a> {
    pub by_name: IndexMap<Cow<'a, str>, Vec<Mention<'a>>, FxBuildHasher>,
    /// The fields of each loop's items, with the loop and the place that names the field.
    pub item_fields: FxHashMap<String, (usize, Span)>,
    /// Where `interrupt_after` lists each step.
    pub interrupts: FxHashMap<usize, Span>,
    searched: usize,
}

pub(super) struct Mention<'a> {
    pub step: usize,
    /// The string that it is in.
    pub host: Node<'a>,
    pub span: Span,
    pub how: Use<'a>,
}

#[derive(Clone)]
pub(super) enum Use<'a> {
    /// In an `input` or its like, which alone reads nothing.
    Listed,
    Read {
        /// What happens if it does not exist.
        effect: &'static str,
        /// The list that must have it.
        input: Option<Node<'a>>,
        /// Whether the reader expects that it may be missing.
        is_guarded: bool,
    },
    /// A `{word}` that names no variable, with what to say unless more is known.
    Placeholder(Box<Finding>),
    Written,
    /// Written by a state_modifier, which stores null where it finds null.
    Converted,
    /// A key of a code node's result.
    Returned,
    /// An output that does not get what it seems to, with what to say of that.
    Lost(Box<Finding>),
}

impl Use<'_> {
    pub fn read(effect: &'static str) -> Self {
        Self::Read { effect, input: None, is_guarded: false }
    }

    fn is_read(&self) -> bool {
        matches!(self, Self::Read { .. } | Self::Placeholder(_))
    }

    fn is_write(&self) -> bool {
        matches!(self, Self::Written | Self::Converted | Self::Returned)
    }
}

impl<'a> Lowering<'a> {
    pub fn mention(&mut self, name: impl Into<Cow<'a, str>>, host: Node<'a>, span: Span, how: Use<'a>) {
        let mention = Mention { step: self.position(), host, span, how };
        self.mentions.by_name.entry(name.into()).or_default().push(mention);
    }

    pub fn mention_name(&mut self, name: Node<'a>, how: Use<'a>) {
        if name.str().is_some() {
            self.mention(name.text(), name, name.inner_span(), how);
        }
    }

    pub fn mention_all(&mut self, list: Node<'a>, how: Use<'a>) {
        list.items().for_each(|name| self.mention_name(name, how.clone()));
    }

    /// Records outputs that the node does not write, for this reason.
    pub fn lose(&mut self, outputs: impl IntoIterator<Item = Node<'a>>, reason: &str, help: &str) {
        for output in outputs.into_iter().filter(|output| output.text() != "messages") {
            let message = format!("`{}` is never written here: {reason}", output.text());
            self.mention_name(
                output,
                Use::Lost(Finding::new(Rule::LostOutput, output.span(), message).help(help).into()),
            );
        }
    }

    /// Writes to a variable. The platform drops a write to one that does not exist.
    pub fn write(&mut self, statements: &mut Vec<Statement>, name: &str, value: Expr) {
        if name == "messages" {
            self.put_messages(statements, Expr::op(PipelineOp::Messages, [value]), Left::ANY);
        } else if let Some(variable) = self.variable(name) {
            statements.push(Statement::Set(variable, value));
        }
    }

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

    /// Gives one error for each step that reads the name or, if none does, one note.
    fn check_undeclared(&mut self, name: &str, mentions: &[Mention<'a>]) {
        let write = mentions.iter().find(|mention| mention.how.is_write());
        let mut is_told = false;
        for in_step in mentions.chunk_by(|a, b| a.step == b.step) {
            let Some(read) = in_step.iter().find(|mention| mention.how.is_read()) else { continue };
            let leak = self.mentions.item_fields.get(name).filter(|_| write.is_none());
            let finding = match (&read.how, leak) {
                (_, Some(&(position, field))) if !self.is_in_item_mapping(read) => {
                    self.leak(name, read, position, field)
                }
                (Use::Placeholder(finding), _) if write.is_none() => (**finding).clone(),
                _ => self.undefined(name, read, in_step, write, !is_told),
            };
            is_told = true;
            self.report_in(Some(read.step), finding);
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
            let finding = Finding::new(
                Rule::UndefinedVariable,
                first.span,
                format!("`{name}` is not in `state`, {effect}"),
            );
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
            None if self.is_in_item_mapping(read) =>
            {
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
        Finding::new(
            Rule::ScopeLeak,
            read.span,
            format!("`{name}` is a field of the items of `{id}`, so it has no value here"),
        )
        .label("read outside the loop")
        .related(field, "it exists only here, for one item at a time")
        .help(
            "do this work in the loop's tool, or keep the list in a variable and go through it with a router",
        )
    }

    /// Declaring an item's field in `state` does not make the loop write it.
    fn check_shadowed_field(&mut self, name: &str, mentions: &[Mention]) {
        let Some(&(position, field)) = self.mentions.item_fields.get(name) else { return };
        let has_value =
            self.state.declarations.get(name).is_none_or(|each| each.body.at("value").is_truthy());
        if has_value
            || name == "input"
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

    fn check_losses(&mut self, mentions: &[Mention]) {
        for lost in mentions {
            let Use::Lost(finding) = &lost.how else { continue };
            let reader = if self.mentions.searched < SEARCH_BUDGET {
                self.mentions.searched += mentions.len();
                let writers: FxHashSet<_> = mentions
                    .iter()
                    .filter(|each| each.how.is_write() && each.step != lost.step)
                    .map(|each| each.step)
                    .collect();
                self.first_reached(lost.step, mentions.iter().filter(|each| each.how.is_read()), |step| {
                    writers.contains(&step)
                })
            } else {
                None
            };
            let finding = (**finding).clone();
            self.report_in(
                Some(lost.step),
                match reader {
                    Some(span) => finding.related(span, "read here"),
                    None => finding.severity(Severity::Note),
                },
            );
        }
    }

    /// One of `reads` that a run can come to after `from`, without passing a step that `stops` it.
    fn first_reached<'m, 'n: 'm>(
        &mut self,
        from: usize,
        reads: impl IntoIterator<Item = &'m Mention<'n>>,
        stops: impl Fn(usize) -> bool,
    ) -> Option<Span> {
        let reads: FxHashMap<_, _> = reads.into_iter().map(|read| (read.step, read.span)).collect();
        let (mut pending, mut seen) = (self.steps[from].successors.clone(), FxHashSet::default());
        let inline = self.steps[from].way_out().map(|(_, way)| way.span());
        if let Some(&span) = reads.get(&from).filter(|span| inline.is_some_and(|way| way.covers(**span))) {
            return Some(span);
        }
        while let Some(step) =
            pending.pop().filter(|_| !reads.is_empty() && self.mentions.searched < SEARCH_BUDGET)
        {
            self.mentions.searched += 1;
            if let Some(&span) = reads.get(&step) {
                return Some(span);
            }
            if seen.insert(step) && !stops(step) {
                pending.extend(&self.steps[step].successors);
            }
        }
        None
    }

    fn check_stays_null(&mut self, name: &str, mentions: &[Mention]) {
        let Some(declaration) =
            self.state.declarations.get(name).filter(|_| name != "input" && name != "messages").copied()
        else {
            return;
        };
        let is_null = self
            .state
            .known(name)
            .is_some_and(|variable| self.workflow.variable(variable).initial == crate::ir::Value::Null);
        let mut writes = mentions.iter().filter(|mention| mention.how.is_write());
        let Some(first) = writes
            .clone()
            .next()
            .filter(|_| is_null && writes.all(|each| matches!(each.how, Use::Converted)))
        else {
            return;
        };
        let (body, empty) = (declaration.body, if declaration.ty.starts_with("str") { "\"\"" } else { "0" });
        let edit = body.insert("value", empty).filter(|_| body.get("value").is_none());
        let finding = Finding::new(
            Rule::LostOutput,
            first.span,
            format!(
                "`{name}` stays null: a state_modifier converts its text to the type that the variable holds"
            ),
        )
        .related(declaration.key.span(), format!("a `{}` with no `value` starts as null", declaration.ty))
        .help(format!("give `{name}` a `value`, such as `{empty}`"))
        .fix(Fix::of_edits(format!("start `{name}` from `{empty}`"), [edit]));
        self.report_in(Some(first.step), finding);
    }
}

fn unknown_type(name: &str, ty: Node, read: Option<Span>) -> Finding {
    let finding = Finding::new(
        Rule::UndefinedVariable,
        ty.span(),
        format!("`{}` is not a type, so `{name}` does not exist", ty.text()),
    );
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
