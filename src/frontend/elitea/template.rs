//! Jinja templates, and the variables that each kind of node lets them see.

use rustc_hash::FxHashSet;

use super::lowering::{Lowering, failing, first_set, opaque};
use super::mentions::Use;
use super::step::{has_substitution, input_names, names};
use crate::diagnostic::{Finding, Fix, Rule};
use crate::frontend::jinja;
use crate::frontend::tree::{Kind, Node};
use crate::ir::{Expr, Op, Value};
use crate::source::Span;

const JINJA_GLOBALS: [&str; 6] = ["range", "dict", "namespace", "lipsum", "cycler", "joiner"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sight {
    /// An empty `input` shows the whole state.
    Router,
    /// `last_message` may be listed too.
    Condition,
    /// An empty `input` means `[messages]`.
    Modifier,
}

impl Sight {
    fn filters(self) -> &'static [&'static str] {
        match self {
            Self::Router | Self::Condition => &["json_loads"],
            Self::Modifier => &["from_json", "base64_to_string", "split_by_words", "split_by_regex"],
        }
    }
}

impl<'a> Lowering<'a> {
    /// The text of a template in `block`, which lists its variables in `input`.
    pub fn template(&mut self, written: Node<'a>, block: Node<'a>, input: Node<'a>, sight: Sight) -> Expr {
        self.mention_all(input, Use::Listed);
        if written.str().is_none() && written.kind() != Kind::Absent {
            return self.not_a_template(written, sight);
        }
        let mut given: FxHashSet<_> = input_names(input).collect();
        let sees_all = sight == Sight::Router && given.is_empty();
        if sight == Sight::Modifier && given.is_empty() {
            given.insert("messages");
        }
        let snippet = written.snippet();
        let template = jinja::lower(&snippet, sight.filters(), |name| {
            Some(match name {
                "last_message" if sight == Sight::Condition && given.contains(name) => self.last_message(),
                _ if given.contains(name) && sight != Sight::Modifier => self.value_or(name, ""),
                _ if (sees_all || given.contains(name)) && self.state.exists(name) => {
                    self.variable(name)?.into()
                }
                _ if JINJA_GLOBALS.contains(&name) => return None,
                _ => opaque(Expr::constant(Value::Unset)),
            })
        });
        let mut lacking = Vec::new();
        for read in &template.reads {
            let is_given = sees_all || given.contains(&*read.name);
            let exists =
                self.state.exists(&read.name) || sight == Sight::Condition && read.name == "last_message";
            if !is_given && exists {
                lacking.push((read.name.as_str(), read.span));
            }
            if self.state.exists(&read.name) || !exists && !JINJA_GLOBALS.contains(&&*read.name) {
                let how = Use::Read {
                    effect: "so it is empty here",
                    input: (!sees_all).then_some(input),
                    is_guarded: read.is_guarded,
                };
                self.mention(read.name.clone(), written, read.span, how);
            }
        }
        let key = if sight == Sight::Condition { "condition_input" } else { "input" };
        let keeps_messages = !input.is_truthy() && template.reads.iter().any(|read| read.name == "messages");
        self.report_missing_inputs(&lacking, (block, key), keeps_messages, "so it is empty here");
        if given.contains("messages") || sees_all {
            self.note_last_message(written.text(), &template.reads, sight);
        }
        if has_substitution(written.text()) {
            return opaque(template.text);
        }
        for fault in template.faults {
            self.report(fault);
        }
        template.text
    }

    fn not_a_template(&mut self, written: Node, sight: Sight) -> Expr {
        let reason = format!("this template is {}, not text", written.kind());
        let help = match written.is_flow() {
            true => "put it in quotes; YAML takes a leading `{` for a mapping",
            false => "write it as text, in quotes",
        };
        let finding = Finding::new(Rule::InvalidNode, written.span(), &reason).help(help);
        match sight {
            Sight::Router => self.refuse(finding),
            _ => self.report(Finding { message: format!("{reason}, so the run fails here"), ..finding }),
        }
        failing(reason)
    }

    fn last_message(&self) -> Expr {
        let last = Expr::op(Op::Lookup, [self.state.messages().into(), Expr::constant(-1)]);
        self.unless_plain(first_set(last.lookup("content"), Expr::constant("")))
    }

    /// A template that looks at `messages` only by position fails while it is empty.
    fn note_last_message(&mut self, text: &str, reads: &[jinja::Read], sight: Sight) {
        let mut of_messages = reads.iter().filter(|read| read.name == "messages");
        let indexed = ["messages[-1].", "messages[-1][", "messages[0].", "messages[0]["];
        let count: usize = indexed.iter().map(|form| text.matches(form).count()).sum();
        let is_first = reads.first().is_some_and(|read| read.name == "messages");
        if let Some(read) = of_messages.next().filter(|_| is_first && of_messages.count() + 1 == count) {
            match sight {
                Sight::Condition => self.traffic().needs_some_after = Some(read.span),
                _ => self.traffic().needs_some = Some(read.span),
            }
        }
    }

    /// Reports the first read of each variable that the list under `key` of `block` lacks.
    pub fn report_missing_inputs(
        &mut self,
        reads: &[(&str, Span)],
        (block, key): (Node, &str),
        keeps_messages: bool,
        effect: &str,
    ) {
        let list = block.at(key);
        if list.is_truthy() && !list.is_list() {
            return;
        }
        let mut seen = FxHashSet::default();
        let firsts: Vec<_> = reads.iter().filter(|(name, _)| seen.insert(*name)).collect();
        for (index, &&(name, span)) in firsts.iter().enumerate() {
            let whole = || {
                let all = keeps_messages
                    .then_some("messages")
                    .into_iter()
                    .chain(firsts.iter().map(|(name, _)| *name));
                format!("[{}]", all.map(|name| block.quote(name)).collect::<Vec<_>>().join(", "))
            };
            let edit = match list.kind() {
                _ if list.is_truthy() => list.append(&list.quote(name)),
                _ if index > 0 => None,
                Kind::Absent => block.insert(key, &whole()),
                _ => list.replace_source(&whole()),
            };
            let message = format!("`{name}` is not in this node's `{key}`, {effect}");
            let finding = Finding::new(Rule::MissingInput, span, message)
                .help(format!("add `{name}` to `{key}`"))
                .fix(Fix::of_edits(format!("add `{name}` to `{key}`"), [edit]));
            self.report(match block.entry(key) {
                Some((written, _)) if names(list).next().is_some() => {
                    finding.related(written.span(), "the node sees only these")
                }
                _ => finding.label(format!("with no `{key}`, the node sees only `messages`")),
            });
        }
    }
}
