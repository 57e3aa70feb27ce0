//! `{type, value, source}` entries, from which nodes get their arguments.

use super::literal;
use super::lowering::{Lowering, failing, first_set, opaque};
use super::mentions::Use;
use super::step::{StepKind, has_substitution};
use crate::diagnostic::{Finding, Rule, Severity, words};
use crate::frontend::tree::{Kind, Node, suggest};
use crate::ir::{Argument, Expr, ExprKind, Kinds, Op, Parameter, Signature, Statement, Type};

pub(super) const ENTRY_TYPES: [&str; 3] = ["fixed", "variable", "fstring"];

/// What an entry is for.
#[derive(Clone, Copy, Default)]
pub(super) struct Purpose<'p> {
    /// The type that its taker needs, where that is known.
    pub ty: Option<&'p Type>,
    /// The item of a loop, which `source: tool` reads.
    pub item: Option<&'p Expr>,
    pub is_code: bool,
}

impl<'a> Lowering<'a> {
    /// The arguments in the step's `input_mapping`, which passes `messages` if it is left out.
    pub fn arguments(&mut self, signature: Option<&Signature>) -> Vec<Argument> {
        let mapping = self.field("input_mapping");
        self.mention_all(self.field("input"), Use::Listed);
        if mapping.kind() == Kind::Absent {
            return vec![Argument::new("messages", self.state.messages().into())];
        }
        if !mapping.is_map() {
            let (reason, help) = (
                format!("`input_mapping` is {}, not a mapping", mapping.kind()),
                "write `input_mapping: {}` for no arguments",
            );
            let (key, _) = self.step().node.entry("input_mapping").unwrap_or((mapping, mapping));
            if mapping.is_null() && self.step().kind != StepKind::Agent
                || self.step().kind == StepKind::Printer
            {
                return vec![Argument::new("messages", self.crash(key, &reason, help))];
            }
            self.refuse_node(key.span(), reason, help);
        }
        let text = Type::Str;
        let is_text = matches!(self.step().kind, StepKind::Llm | StepKind::Printer | StepKind::Agent);
        let argument = |(key, entry): (Node<'a>, Node<'a>)| {
            let parameter = signature.and_then(|signature| signature.parameter(key.text()));
            if let Some(parameter) = parameter {
                self.check_is_filled(parameter, key, entry);
            }
            let ty = parameter.map(|parameter| &parameter.ty).or(is_text.then_some(&text));
            Argument::new(key.text(), self.entry(key, entry, Purpose { ty, ..Purpose::default() }))
                .at(key.span())
        };
        mapping.entries().map(argument).collect()
    }

    /// The editor writes an entry for each required parameter, which its author may then leave blank.
    pub fn check_is_filled(&mut self, parameter: &Parameter, key: Node, entry: Node) {
        let value = entry.at("value");
        let is_blank = match entry.at("type").text() {
            "variable" => value.kind() == Kind::Null || value.str() == Some(""),
            "fixed" => value.kind() == Kind::Null && !parameter.ty.kinds().meets(Kinds::NULL),
            _ => false,
        };
        if is_blank && parameter.required {
            let message = format!("`{}` is required, and this entry gives it nothing", parameter.name);
            self.report(
                Finding::new(Rule::UnmappedParameter, key.span(), message).help("fill in its `value`"),
            );
        }
    }

    pub fn entry(&mut self, key: Node<'a>, entry: Node<'a>, purpose: Purpose) -> Expr {
        let name = key.text();
        let long =
            || format!("write `{name}: {{type: fixed, value: …}}`, or use the type `variable` or `fstring`");
        if !entry.is_map() {
            let reason = format!("`{name}` is {}, not a mapping with `type` and `value`", entry.kind());
            if matches!(self.step().kind, StepKind::Printer | StepKind::LoopFromTool) {
                return self.crash(key, &reason, &long());
            }
            self.refuse_node(key.span(), &reason, long());
            return failing(reason);
        }
        let (kind, value) = (entry.at("type"), entry.at("value"));
        if let Some(lacking) = ["type", "value"].iter().find(|each| entry.get(each).is_none()) {
            return self.crash(key, &format!("`{name}` has no `{lacking}`"), &long());
        }
        let source = entry.at("source");
        let item = match (source.text(), purpose.item) {
            _ if !source.is_truthy() => None,
            ("state", _) => None,
            ("tool", Some(item)) => Some(item.clone()),
            ("tool", None) => {
                let message = "only `variables_mapping` has an item to read, so this node fails";
                let help = "an item exists only inside its loop_from_tool node; read a variable here";
                self.report(Finding::new(Rule::ScopeLeak, source.span(), message).help(help));
                return failing("there is no item to read");
            }
            (other, _) => {
                return self.crash(
                    source,
                    &format!("`{other}` is no source"),
                    "write `state`, or `tool` in a loop",
                );
            }
        };
        let result = match (kind.text(), item) {
            ("fixed", _) => self.fixed(kind, value, purpose),
            ("fstring", _) if value.str().is_none() => {
                self.crash(value, &format!("this fstring is {}, not text", value.kind()), "put it in quotes")
            }
            ("fstring", Some(item)) => self.item_fstring(value, item),
            ("fstring", None) => {
                let input = Some(self.field("input")).filter(|_| self.step().kind != StepKind::Printer);
                self.fstring(value, input, purpose.is_code)
            }
            _ if value.is_list() || value.is_map() => self.crash(
                value,
                &format!("a variable's name cannot be {}", value.kind()),
                "use `type: fixed` for a value",
            ),
            (_, Some(item)) => first_set(item.lookup(value.text()), Expr::constant("")),
            (_, None) => self.lookup(kind, value),
        };
        result.at(value.span())
    }

    fn fixed(&mut self, kind: Node<'a>, value: Node<'a>, purpose: Purpose) -> Expr {
        let wants_text = purpose.ty.is_some_and(|ty| ty.kinds().without(Kinds::NULL) == Kinds::STR);
        let is_word = value.kind() == Kind::Bool && purpose.ty.is_none();
        if let Some(finding) = literal::misread(value, wants_text || is_word) {
            self.report(if is_word { finding.severity(Severity::Note) } else { finding });
        } else if !purpose.is_code {
            self.check_fixed_text(value, kind);
        }
        Expr::constant(value.to_value())
    }

    /// Any type but `fixed` and `fstring` reads a variable.
    fn lookup(&mut self, kind: Node<'a>, value: Node<'a>) -> Expr {
        let (name, exists) = (value.text(), self.state.exists(value.text()));
        if kind.text() != "variable" {
            let effect = if exists {
                "and is taken for `variable`"
            } else {
                "so its value is taken for a variable's name, and is empty"
            };
            let message = format!("`{}` is no mapping type, {effect}", kind.text());
            let finding = Finding::new(Rule::BadTemplate, kind.span(), message).severity(if exists {
                Severity::Note
            } else {
                Severity::Warning
            });
            let guess = if exists {
                "variable"
            } else if name.contains('{') && self.step().kind != StepKind::Code {
                "fstring"
            } else {
                "fixed"
            };
            let meant =
                words::closest(kind.text(), ENTRY_TYPES).filter(|meant| exists || *meant != "variable");
            self.report(suggest(finding, kind, meant.unwrap_or(guess)));
        }
        if exists || kind.text() == "variable" && value.is_truthy() && !has_substitution(name) {
            self.mention(name, value, value.inner_span(), Use::read("so the value here is empty text"));
        }
        if value.str().is_some() { self.value_or(name, "") } else { opaque(Expr::constant("")) }
    }

    /// Reports a part on which the platform raises when the node runs.
    pub fn crash(&mut self, part: Node, reason: &str, help: &str) -> Expr {
        self.report(
            Finding::new(Rule::InvalidNode, part.span(), format!("{reason}, so this node fails")).help(help),
        );
        failing(reason)
    }

    /// The platform fills a mapping before it starts to catch errors, so a failure in one stops the run.
    pub fn fail_early<'e>(&mut self, values: impl IntoIterator<Item = &'e Expr>) {
        let mut values = values.into_iter().peekable();
        let guard = values.peek().and_then(|_| self.mapping_guard());
        let tried = guard.into_iter().chain(values.filter(|value| can_fail(value)).cloned());
        let statements: Vec<_> = tried.map(|value| Statement::Set(self.temporaries.value, value)).collect();
        if !statements.is_empty() {
            self.assign(statements);
        }
    }
}

fn can_fail(value: &Expr) -> bool {
    let mut found = false;
    value.walk(&mut |part| found |= matches!(part.kind, ExprKind::Op(Op::Fail, _)));
    found
}
