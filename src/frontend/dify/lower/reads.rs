//! Selectors: from `[node, output, field…]` to the value that it names.

use smallvec::SmallVec;

use super::outputs::{groups, structured_output};
use super::{Builder, Owner, failure, is};
use crate::diagnostic::{Edit, Finding, Rule, Severity};
use crate::frontend::dify::canvas::Kind;
use crate::frontend::dify::fixes;
use crate::frontend::tree::Node;
use crate::ir::{Expr, Input, Kinds, Need, Op, Type, Value, Variable};
use crate::source::Span;

/// What a reader does where a value is missing.
#[derive(Clone, Copy)]
pub struct Missing {
    effect: Effect,
    /// See [`Need::severity`].
    severity: Severity,
}

#[derive(Clone, Copy)]
enum Effect {
    Fails,
    Null,
    Printed,
    LeftOut,
}

impl Missing {
    pub const FAILS: Self = Self { effect: Effect::Fails, severity: Severity::Error };
    pub const NULL: Self = Self { effect: Effect::Null, severity: Severity::Error };
    pub const PRINTED: Self = Self { effect: Effect::Printed, severity: Severity::Error };
    pub const LEFT_OUT: Self = Self { effect: Effect::LeftOut, severity: Severity::Warning };

    /// For a reader that may well expect the value on some routes only.
    pub fn tolerated(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }

    /// For a reader that does as well without the value.
    pub fn harmless(self) -> Self {
        Self { severity: Severity::Note, ..self }
    }

    fn wording(self) -> &'static str {
        match self.effect {
            Effect::Fails => "the node fails",
            Effect::Null => "it is read as null",
            Effect::Printed => "its path stands in the text instead",
            Effect::LeftOut => "it is silently left out",
        }
    }
}

/// One name of a selector or placeholder.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub text: &'a str,
    pub span: Span,
    /// The string that it is in.
    pub scalar: Node<'a>,
}

pub type Path<'a> = SmallVec<[Step<'a>; 3]>;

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

impl Step<'_> {
    fn replace(self, text: &str) -> Option<Edit> {
        if self.text == self.scalar.text() {
            self.scalar.replace(text)
        } else {
            self.scalar.splice(self.span, text)
        }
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
            if let Some(finding) = fixes::unquoted(scalar) {
                self.report(finding);
            }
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

    fn resolve(&mut self, path: &[Step<'a>], span: Span, missing: Missing) -> Result<Owner, Box<Finding>> {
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
            self.reads.push((self.current, owner, path[0].scalar, path[0].span));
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

/// Keeps an expression within the depth that the IR allows; no JSON that a run takes is deeper.
const MAX_FIELDS: usize = 150;

fn dotted(path: &[Step]) -> String {
    path.iter().map(|step| step.text).collect::<Vec<_>>().join(".")
}
