//! Selectors: from `[node, output, field…]` to the value that it names.

use super::builder::{Builder, Owner, Reading, failure, is};
use super::missing::{Effect, Missing};
use super::outputs::groups;
use super::path::{Path, Step, dotted};
use crate::diagnostic::{Finding, Rule, Severity};
use crate::frontend::dify::canvas::Kind;
use crate::frontend::tree::Node;
use crate::ir::{Expr, Input, Kinds, Need, Op, Type, Value, Variable};
use crate::source::Span;

/// Keeps an expression within the depth that the IR allows; no JSON that a run takes is deeper.
const MAX_FIELDS: usize = 150;

pub struct Read<'a> {
    /// Unset where the value is missing.
    pub value: Expr,
    pub ty: Type,
    /// Whether it always has a value of that type.
    pub is_sure: bool,
    /// As the author knows it.
    pub name: String,
    /// `None` if it names nothing.
    pub owner: Option<Owner>,
    path: Path<'a>,
    missing: Missing,
}

impl Read<'_> {
    /// The value, or what the reader takes in its place.
    pub fn or_missing(self) -> Expr {
        let fallback = match self.missing.effect {
            _ if self.is_sure => return self.value,
            Effect::LeftOut => return self.value,
            Effect::Fails => {
                let fails = failure(format!("`{}` has no value", self.name));
                return Expr::choose(is(Kinds::UNSET, &self.value), fails, self.value);
            }
            Effect::Null => Value::Null,
            Effect::Printed => dotted(&self.path).into(),
        };
        Expr::op(Op::FirstSet, [self.value, Expr::constant(fallback)])
    }

    /// The failure of a reader that needs a value of these kinds.
    pub fn refusal(&self, kinds: Kinds) -> Expr {
        failure(match kinds.without(Kinds::NULL) {
            _ if kinds == Kinds::SET => format!("`{}` has no value", self.name),
            kinds => format!("`{}` has no value, or is not {kinds}", self.name),
        })
    }

    pub fn is_surely(&self, kinds: Kinds) -> bool {
        self.is_sure && self.ty.kinds().is_within(kinds)
    }
}

impl<'a> Builder<'a> {
    /// Reads a selector that the node cannot do without.
    pub fn read_required(&mut self, map: Node<'a>, key: &str, missing: Missing) -> Read<'a> {
        if map.at(key).items().len() < 2 {
            self.report_lacking(map.at(key), key, "choose a variable: `[node id, output]`");
            return self.nothing(Path::new(), missing);
        }
        self.read(map.at(key), missing)
    }

    /// Reads a selector if one has been chosen.
    pub fn read_chosen(&mut self, selector: Node<'a>, missing: Missing) -> Option<Read<'a>> {
        selector.is_truthy().then(|| self.read(selector, missing))
    }

    pub fn read(&mut self, selector: Node<'a>, missing: Missing) -> Read<'a> {
        let mut path = Path::new();
        for scalar in selector.items() {
            self.require_text(scalar);
            path.push(Step { text: scalar.text(), span: scalar.inner_span(), scalar });
        }
        if path.len() < 2 {
            let message = format!("no variable is chosen here, so {}", missing.wording());
            let finding = Finding::new(Rule::UndefinedVariable, self.span_of(selector), message);
            self.report(finding.severity(Severity::Warning).help("choose a variable: `[node id, output]`"));
            return self.nothing(path, missing);
        }
        self.read_path(path, selector.span(), missing)
    }

    /// Reads a path of at least two names.
    pub fn read_path(&mut self, mut path: Path<'a>, span: Span, missing: Missing) -> Read<'a> {
        self.drop_start_prefix(&mut path);
        match self.resolve(&path, span, missing) {
            Ok(owner) => self.read_output(owner, path, span, missing),
            Err(finding) => {
                let is_mild = missing.severity == Severity::Note;
                self.report(if is_mild { finding.severity(Severity::Warning) } else { *finding });
                self.nothing(path, missing)
            }
        }
    }

    /// The start node hands on the reserved variables, so `[start, sys.query]` is `sys.query`.
    fn drop_start_prefix(&mut self, path: &mut Path<'a>) {
        let start = self.canvas.find(path[0].text).filter(|&card| self.canvas.cards[card].kind.is_root());
        let Some(start) = start.filter(|&start| !self.outputs[start].by_name.contains_key(path[1].text))
        else {
            return;
        };
        let (head, step) = (path[0].span, path[1]);
        match step.text.split_once('.') {
            Some((reserved @ ("sys" | "env" | "conversation"), name)) => {
                let dot = step.span.start as usize + reserved.len();
                path[0] = Step { text: reserved, span: Span::new(step.span.start as usize, dot), ..step };
                path[1] = Step { text: name, span: Span::new(dot + 1, step.span.end as usize), ..step };
            }
            None if step.text == "sys" && path.len() > 2 => _ = path.remove(0),
            _ => return,
        }
        self.outputs[start].references.push(head);
    }

    fn read_output(&mut self, owner: Owner, path: Path<'a>, span: Span, missing: Missing) -> Read<'a> {
        let variable = self.variable(owner, path[1].text);
        let declared = self.workflow.variable(variable);
        let name = declared.name.clone();
        self.has_read_secret |= declared.is_secret;
        let mut value = Expr::from(variable).at(span);
        let card = self.canvas.cards.get(owner);
        if card.is_some_and(|card| card.kind != Kind::Start) {
            let Missing { severity, .. } = missing;
            let (value, name, otherwise) = (value.clone(), name.clone(), missing.wording());
            self.needs.push(Need { value, name, kinds: Kinds::SET, otherwise, severity });
            self.reads.push(Reading { reader: self.current, source: owner, head: path[0] });
        }
        let mut fields = &path[2..];
        // The variable of an aggregator's group holds the group's `output` itself.
        if card.is_some_and(|card| card.kind == Kind::Aggregator && groups(card.data).is_some()) {
            match fields {
                [first, rest @ ..] if first.text == "output" => fields = rest,
                _ => {
                    value = Expr::choose(
                        is(Kinds::UNSET, &value),
                        value.clone(),
                        Expr::record([("output", value)]),
                    )
                }
            }
        }
        let output = &mut self.outputs[owner].by_name[path[1].text];
        output.is_read = true;
        output.references.push(path[1].span);
        let (ty, is_sure) =
            if fields.is_empty() { (output.ty.clone(), output.is_sure) } else { (Type::Any, false) };
        let name = fields.iter().fold(name, |name, field| name + "." + field.text);
        let value =
            fields.iter().take(MAX_FIELDS).fold(value, |value, field| value.lookup(field.text).at(span));
        Read { value, ty, is_sure, name, owner: Some(owner), path, missing }
    }

    /// A value that is missing in a run and unknown to the analysis, so that it causes no more findings.
    fn nothing(&mut self, path: Path<'a>, missing: Missing) -> Read<'a> {
        let name = dotted(&path);
        let unknown = Variable::new(format!("{name} (undefined)"), Span::default());
        let value = self.workflow.add_variable(Variable { input: Some(Input::default()), ..unknown }).into();
        Read { value, ty: Type::Any, is_sure: false, name, owner: None, path, missing }
    }
}
