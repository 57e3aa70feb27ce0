//! What a file can name: its types, tools and workflows, the built-in calls and the catalog's tools.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::type_names::{Alias, AliasState, BUILT_IN_TYPES};
use super::{Resolver, Wanted, mismatch, syntax};
use crate::diagnostic::{Finding, Rule};
use crate::frontend::index::SymbolKind;
use crate::frontend::wf::ast::{self, Declaration, DeclarationKind, File, Key, Name};
use crate::ir::{Evaluator, ExprKind, Op, Parameter, Signature, Tool, Type, Value};
use crate::source::Span;

pub const BUILT_IN: [&str; 3] = ["llm", "http", "ask"];

/// Each call goes through all of them.
const MAX_PARAMETERS: usize = 255;

#[derive(Clone)]
pub struct Callable {
    pub target: Target,
    pub signature: Arc<Signature>,
    /// One for each parameter.
    pub defaults: Arc<[Option<Value>]>,
    /// Its name in its declaration, if it is declared in the file.
    pub definition: Option<Span>,
}

#[derive(Clone, PartialEq)]
pub enum Target {
    Model,
    Http,
    Person,
    Tool(Tool),
    Routine(usize),
    /// Its signature could not be read.
    Damaged,
}

pub fn duplicate(name: Name, first: Span, noun: &str) -> Finding {
    Finding::new(Rule::DuplicateId, name.span, format!("{noun} `{}` is declared twice", name.text))
        .related(first, "first declared here")
        .help("rename or remove one")
}

fn already_built_in(name: Name) -> Finding {
    Finding::new(Rule::DuplicateId, name.span, format!("`{}` is built in", name.text))
        .help("choose another name")
}

impl<'a> Resolver<'a> {
    /// Gives each tool and workflow of the file with its signature.
    pub(super) fn declare(&mut self, file: &'a File<'a>) -> Vec<(&'a Declaration<'a>, Callable)> {
        self.declare_aliases(file);
        let mut declared = Vec::new();
        let mut routines = 0;
        for declaration in &file.declarations {
            let (name, extent) = (declaration.name, declaration.span);
            let (written, target, kind) = match &declaration.kind {
                DeclarationKind::Type(_) => continue,
                DeclarationKind::Tool(written) => (written, self.tool_named(name.text), SymbolKind::Tool),
                DeclarationKind::Workflow(written, _) => {
                    routines += 1;
                    (written, Target::Routine(routines - 1), SymbolKind::Workflow)
                }
            };
            let target = if declaration.is_damaged { Target::Damaged } else { target };
            let callable = self.callable(name, written, target);
            self.symbols.define(name, kind, extent, None, || describe(&callable));
            match self.callables.get(name.text).and_then(|first| first.definition) {
                Some(first) => self.findings.push(duplicate(name, first, "the name")),
                // Nothing needs to call the first workflow, so any name will do for it.
                None if BUILT_IN.contains(&name.text) && callable.target == Target::Routine(0) => {}
                None if BUILT_IN.contains(&name.text) => self.findings.push(already_built_in(name)),
                None => _ = self.callables.insert(name.text.into(), callable.clone()),
            }
            declared.push((declaration, callable));
        }
        declared
    }

    fn declare_aliases(&mut self, file: &'a File<'a>) {
        let mut declared = Vec::new();
        for declaration in &file.declarations {
            let (DeclarationKind::Type(written), name) = (&declaration.kind, declaration.name) else {
                continue;
            };
            if BUILT_IN_TYPES.contains(&name.text) {
                self.findings.push(already_built_in(name));
            } else if let Some(first) = self.aliases.get(name.text) {
                self.findings.push(duplicate(name, first.name, "type"));
            } else {
                self.aliases
                    .insert(name.text, Alias { name: name.span, state: AliasState::Written(written) });
                declared.push(declaration);
            }
        }
        for Declaration { name, span, .. } in declared {
            let ty = self.resolve_alias(name.text, 0).unwrap_or_default();
            self.symbols.define(*name, SymbolKind::Type, *span, None, || ty.to_string());
        }
    }

    fn callable(&mut self, name: Name, written: &'a ast::Signature<'a>, target: Target) -> Callable {
        if let Some(extra) = written.parameters.items.get(MAX_PARAMETERS) {
            let message = format!("`{}` has more than {MAX_PARAMETERS} parameters", name.text);
            self.findings.push(syntax(extra.span, message).help("pass a record"));
        }
        // A workflow's parameters are held against each other as they are bound.
        if matches!(target, Target::Tool(_)) {
            self.refuse_repeats(
                "parameter",
                written.parameters.items.iter().map(|parameter| &parameter.name),
            );
        }
        let (mut parameters, mut defaults) = (Vec::new(), Vec::new());
        for parameter in written.parameters.items.iter().take(MAX_PARAMETERS) {
            let (Key { text, span }, ty) = (&parameter.name, self.written_type(&parameter.ty));
            let place = format_args!("the default of `{text}`");
            let default = parameter
                .default
                .as_ref()
                .map(|value| self.default(value, Wanted { ty: &ty, place: &place }));
            parameters.push(Parameter {
                name: text.clone(),
                ty,
                required: default.is_none(),
                span: Some(*span),
            });
            defaults.push(default);
        }
        let returns = written.returns.as_ref().map_or(Type::Any, |returns| self.written_type(returns));
        let signature = Arc::new(Signature { name: name.text.into(), parameters, is_open: false, returns });
        Callable { target, signature, defaults: defaults.into(), definition: Some(name.span) }
    }

    fn default(&mut self, written: &'a ast::Expr<'a>, wanted: Wanted) -> Value {
        let reported = self.findings.len();
        let value = self.check(written, wanted).expr;
        let mut is_literal = true;
        value.walk(&mut |part| {
            is_literal &= matches!(
                part.kind,
                ExprKind::Const(_) | ExprKind::List(_) | ExprKind::Record(_) | ExprKind::Op(Op::Admit(_), _)
            );
        });
        let literal = is_literal.then(|| Evaluator::new(&[], 0).eval(&value).ok()).flatten();
        if literal.is_none() && self.findings.len() == reported {
            let message = format!("{} must be a literal of type `{}`", wanted.place, wanted.ty);
            self.findings.push(mismatch(written.span, message, "write the value itself"));
        }
        literal.unwrap_or(Value::Null)
    }

    pub(super) fn refuse_repeats<'k>(&mut self, noun: &str, keys: impl Iterator<Item = &'k Key>) {
        let mut seen = FxHashMap::default();
        for Key { text, span } in keys {
            if let Some(first) = seen.insert(text, *span) {
                let finding =
                    Finding::new(Rule::DuplicateKey, *span, format!("{noun} `{text}` is given twice"));
                self.findings
                    .push(finding.related(first, "first given here").help("remove one; the last wins"));
            }
        }
    }

    /// What a call of `name` means, if it is not that of a function.
    pub(super) fn find_callable(&mut self, name: &str) -> Option<Callable> {
        if !self.callables.contains_key(name) {
            let found = built_in(name).or_else(|| self.catalog_tool(name))?;
            self.callables.insert(name.into(), found);
        }
        self.callables.get(name).cloned()
    }

    /// A catalog knows a tool's real name, which may hold signs that one in `.wf` cannot.
    fn tool_named(&self, label: &str) -> Target {
        let (toolkit, name) =
            label.split_once('.').map_or((None, label), |(toolkit, name)| (Some(toolkit), name));
        let as_written = || {
            Target::Tool(Tool { toolkit: toolkit.map(String::from), name: name.into(), label: label.into() })
        };
        self.catalog_tool(label).map_or_else(as_written, |known| known.target)
    }

    /// A catalog's tool is `toolkit.tool`, or just `tool` where only one toolkit has it.
    fn catalog_tool(&self, name: &str) -> Option<Callable> {
        let mut found = self.catalog_tools().filter(|(written, ..)| {
            written.strip_suffix(name).is_some_and(|toolkit| toolkit.is_empty() || toolkit.ends_with('.'))
        });
        let (Some((_, toolkit, signature)), None) = (found.next(), found.next()) else { return None };
        let toolkit = (!toolkit.is_empty()).then(|| toolkit.into());
        Some(Callable {
            target: Target::Tool(Tool { toolkit, name: signature.name.clone(), label: name.into() }),
            defaults: vec![None; signature.parameters.len()].into(),
            signature: signature.clone(),
            definition: None,
        })
    }

    /// Each tool of the catalog: its name in `.wf`, in which `_` stands for what a name cannot hold, and its toolkit.
    pub(super) fn catalog_tools(
        &self,
    ) -> impl Iterator<Item = (String, &'a str, &'a Arc<Signature>)> + use<'a> {
        self.context.catalog.toolkits.iter().flat_map(|toolkit| {
            toolkit.tools.iter().map(|tool| {
                let dotted = format!("{}.{}", toolkit.name, tool.name);
                let written = dotted
                    .trim_start_matches('.')
                    .replace(|sign: char| !sign.is_alphanumeric() && sign != '.', "_");
                (written, toolkit.name.as_str(), tool)
            })
        })
    }
}

fn built_in(name: &str) -> Option<Callable> {
    let (target, returns, parameters) = match name {
        "llm" => (
            Target::Model,
            Type::Str,
            vec![("prompt", Type::Str), ("system", Type::Str), ("model", Type::Str)],
        ),
        "ask" => (Target::Person, Type::Str, vec![("question", Type::Str)]),
        "http" => {
            let headers = ("headers", Type::Record(Vec::new()));
            (
                Target::Http,
                Type::Any,
                vec![("url", Type::Str), ("method", Type::Str), headers, ("body", Type::Any)],
            )
        }
        _ => return None,
    };
    let defaults = parameters.iter().map(|(name, _)| (*name == "method").then(|| "GET".into())).collect();
    let parameter = |(place, (name, ty)): (usize, (&str, Type))| Parameter {
        name: name.into(),
        ty,
        required: place == 0,
        span: None,
    };
    let parameters = parameters.into_iter().enumerate().map(parameter).collect();
    let signature = Arc::new(Signature { name: name.into(), parameters, is_open: false, returns });
    Some(Callable { target, signature, defaults, definition: None })
}

fn describe(callable: &Callable) -> String {
    let Signature { parameters, returns, .. } = &*callable.signature;
    let parameters: Vec<_> = parameters.iter().map(|each| format!("{}: {}", each.name, each.ty)).collect();
    format!("({}) -> {returns}", parameters.join(", "))
}
