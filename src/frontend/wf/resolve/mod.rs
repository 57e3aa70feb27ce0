//! Resolves names and checks types, and turns the tree's expressions into the IR's.
//!
//! Only a value that cannot be of the type needed is an error. One that merely may not be, such as
//! an `any`, is verified when the workflow runs.

mod access;
mod arguments;
mod assignments;
mod calls;
mod conformance;
mod declarations;
mod expressions;
mod for_each;
mod functions;
mod loops;
mod names;
mod operators;
mod recursion;
mod routes;
mod scope;
mod statements;
mod symbols;
mod templates;
mod type_names;
mod types;

use rustc_hash::FxHashMap;

use super::ast::{self, DeclarationKind, File};
use super::parse::syntax;
use super::program::{Routine, Step};
use crate::diagnostic::{Edit, Finding, Rule, words};
use crate::frontend::{Context, Index};
use crate::ir::{Expr, Input, Kinds, Type, Value, VarId, Variable};
use crate::source::{Source, Span};
use declarations::Callable;
use scope::{Enclosing, Role, Scope};
use symbols::Symbols;
use templates::Escaping;
use type_names::Alias;

/// How often a workflow is checked anew because a `var` took a wider type. In the last pass all such are `any`.
const MOST_PASSES: usize = 5;

pub struct Resolved {
    /// In the order of the file.
    pub routines: Vec<Routine>,
    pub findings: Vec<Finding>,
    pub index: Index,
}

struct Resolver<'a> {
    source: &'a Source,
    context: &'a Context,
    aliases: FxHashMap<&'a str, Alias<'a>>,
    callables: FxHashMap<String, Callable>,
    findings: Vec<Finding>,
    symbols: Symbols,
    /// The types that assignments have given to variables declared with none, by their declarations.
    inferred: FxHashMap<Span, Type>,
    body: Body<'a>,
}

/// What is known while one workflow is being checked.
#[derive(Default)]
struct Body<'a> {
    name: &'a str,
    returns: Type,
    variables: Vec<Variable>,
    scope: Scope<'a>,
    /// The loops around the statement being checked, the innermost last.
    loops: Vec<Enclosing>,
    /// What that statement does so far.
    steps: Vec<Step>,
    has_loose_operand: bool,
    /// Whether control cannot get here.
    has_ended: bool,
    /// Whether a `return` was refused, so that it is no news if one is missing.
    has_lost_return: bool,
    has_widened: bool,
    infers_nothing: bool,
    /// The routines that it calls, and where.
    invoked: Vec<(usize, Span)>,
}

/// An expression, with what is known of its value.
#[derive(Clone)]
struct Typed {
    expr: Expr,
    ty: Type,
    escaping: Escaping,
}

/// The type that a place needs.
#[derive(Clone, Copy)]
struct Wanted<'w> {
    ty: &'w Type,
    /// The place, as a finding names it.
    place: &'w dyn std::fmt::Display,
}

impl Typed {
    fn new(expr: Expr, ty: Type) -> Self {
        Self { expr, ty, escaping: Escaping::Plain }
    }

    /// Stands for what has an error, and causes no other.
    fn unknown(span: Span) -> Self {
        Self::new(Expr::unknown(Kinds::SET, []).at(span), Type::Any)
    }
}

fn mismatch(span: Span, message: impl Into<String>, help: impl Into<String>) -> Finding {
    Finding::new(Rule::TypeMismatch, span, message).help(help)
}

/// Adds "did you mean" and its fix to a finding on `written`, if a known name is near.
fn suggest<'k>(finding: Finding, written: &str, known: impl IntoIterator<Item = &'k str>) -> Finding {
    let Some(near) = words::closest(written, known) else { return finding };
    let edit = Edit { span: finding.span, text: near.into() };
    finding.did_you_mean(near, Some(edit))
}

pub fn resolve<'a>(source: &'a Source, file: &'a File<'a>, context: &'a Context) -> Resolved {
    let mut resolver = Resolver {
        source,
        context,
        aliases: FxHashMap::default(),
        callables: FxHashMap::default(),
        findings: Vec::new(),
        symbols: Symbols::new(context.wants_index),
        inferred: FxHashMap::default(),
        body: Body::default(),
    };
    let callables = resolver.declare(file);
    let (mut routines, mut invoked) = (Vec::new(), Vec::new());
    for (declaration, callable) in callables {
        if let DeclarationKind::Workflow(_, body) = &declaration.kind {
            routines.push(resolver.workflow(declaration.name, &callable, body));
            invoked.push(std::mem::take(&mut resolver.body.invoked));
        }
    }
    let Resolver { mut findings, symbols, .. } = resolver;
    findings.extend(recursion::mark(&mut routines, &invoked));
    if routines.is_empty() && file.is_whole() {
        let help = "add one, as in `workflow main(input: str) -> str { … }`";
        findings.push(syntax(Span::at(0), "this file has no workflow to run").help(help));
    }
    findings.retain(|finding| !file.has_junk && !is_in_damaged_part(file, finding.span));
    Resolved { routines, findings, index: symbols.into_index() }
}

fn is_in_damaged_part(file: &File, span: Span) -> bool {
    let begun = file.declarations.partition_point(|declaration| declaration.span.start <= span.start);
    file.declarations[..begun].last().is_some_and(|declaration| declaration.is_damaged)
}

impl<'a> Resolver<'a> {
    /// Checks a workflow until the types of its variables settle.
    fn workflow(&mut self, name: ast::Name<'a>, callable: &Callable, body: &'a ast::Block<'a>) -> Routine {
        let (findings, symbols) = (self.findings.len(), self.symbols.mark());
        let mut passes = 0;
        loop {
            passes += 1;
            let returns = callable.signature.returns.clone();
            self.body =
                Body { name: name.text, returns, infers_nothing: passes == MOST_PASSES, ..Body::default() };
            let routine = self.routine(name, callable, body);
            if !self.body.has_widened {
                return routine;
            }
            self.findings.truncate(findings);
            self.symbols.go_back_to(symbols);
        }
    }

    fn routine(&mut self, name: ast::Name<'a>, callable: &Callable, body: &'a ast::Block<'a>) -> Routine {
        self.add_variable(Variable { initial: Value::Null, ..Variable::new("result", Span::default()) });
        self.symbols.offer(body.span, || {
            let callables = functions::names().chain(declarations::BUILT_IN);
            super::parse::KEYWORDS
                .into_iter()
                .chain(loops::CLAUSE_WORDS)
                .chain(callables)
                .map(String::from)
                .collect()
        });
        self.body.scope.open(body.span);
        for (parameter, default) in callable.signature.parameters.iter().zip(callable.defaults.iter()) {
            let span = parameter.span.unwrap_or_default();
            let required = parameter.required && !matches!(parameter.ty, Type::Optional(_));
            let variable = self.add_variable(Variable {
                initial: default.clone().unwrap_or(if required { Value::Unset } else { Value::Null }),
                input: Some(Input { ty: parameter.ty.clone(), required, declared: None }),
                ..Variable::new(&parameter.name, span)
            });
            let name = ast::Name { text: self.source.slice(span), span };
            self.bind(name, Role::Parameter, Typed::new(variable.into(), parameter.ty.clone()));
        }
        let statements = self.statements(body);
        let Body { returns, has_ended, has_lost_return, .. } = &self.body;
        if !has_ended && !has_lost_return && !returns.kinds().meets(Kinds::NULL) {
            let message = format!("`{}` can end without returning `{returns}`", name.text);
            let finding = mismatch(name.span, message, "end every path with `return` or `fail`");
            self.findings.push(finding.related(closer(body), "a path gets here"));
        }
        let variables = std::mem::take(&mut self.body.variables);
        let bytes = name.span.to(body.span).range().len();
        Routine {
            name: name.text.into(),
            span: name.span,
            bytes,
            variables,
            body: statements,
            is_recursive: false,
        }
    }

    fn add_variable(&mut self, variable: Variable) -> VarId {
        self.body.variables.push(variable);
        VarId(self.body.variables.len() as u32 - 1)
    }

    fn temporary(&mut self, name: &str) -> VarId {
        self.add_variable(Variable::new(name, Span::default()))
    }

    /// Reports a fault in an expression, and gives what stands for it.
    fn refuse(&mut self, finding: Finding) -> Typed {
        let span = finding.span;
        self.findings.push(finding);
        Typed::unknown(span)
    }

    /// The text under `span` in backticks if it is short, and otherwise "this".
    fn quote(&self, span: Span) -> String {
        let text = self.source.slice(span);
        if text.len() <= 40 && !text.contains(['\n', '\r']) { format!("`{text}`") } else { "this".into() }
    }
}

/// The `}` of a block.
fn closer(block: &ast::Block) -> Span {
    Span { start: block.span.end.saturating_sub(1), ..block.span }
}
