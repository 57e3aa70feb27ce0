//! Declaring and reading names.

use super::scope::{Binding, Role};
use super::{Resolver, Typed, declarations, functions, suggest, syntax, types};
use crate::diagnostic::{Finding, Fix, Rule};
use crate::frontend::index::SymbolKind;
use crate::frontend::wf::ast::Name;
use crate::ir::ExprKind;
use crate::source::Span;

impl<'a> Resolver<'a> {
    pub(super) fn bind(&mut self, name: Name<'a>, role: Role, mut value: Typed) {
        let scope = &self.body.scope;
        if let Some(first) = scope.in_this_block(name.text) {
            let finding = declarations::duplicate(name, first.name.span, "the name");
            self.findings.push(finding.help("choose another name, or declare a `var` once and assign to it"));
        }
        if let ExprKind::Var(variable) = value.expr.kind {
            self.body.variables[variable.index()].is_declared |= scope.depth() == 1;
        }
        value.ty = types::bounded(value.ty);
        let seen_in = Span { start: name.span.end.max(scope.extent().start), ..scope.extent() };
        self.symbols.define(name, SymbolKind::Variable, name.span, Some(seen_in), || value.ty.to_string());
        let owner = self.innermost_for();
        self.body.scope.add(name, role, value, owner);
    }

    pub(super) fn read(&mut self, name: Name) -> Typed {
        let Some(binding) = self.body.scope.get(name.text) else { return self.unknown_name(name) };
        self.symbols.refer(binding.name.span, name.span);
        if binding.role == Role::Unfinished {
            let message = format!(
                "`{}` is read inside the `for` that makes it, and has no value until that ends",
                name.text
            );
            let finding = Finding::new(Rule::ScopeLeak, name.span, message)
                .related(binding.name.span, "the loop's result")
                .help(
                    "read it after the loop; where a round needs the earlier ones, use `while` and a `var`",
                );
            return self.refuse(finding);
        }
        Typed { expr: binding.value.expr.clone().at(name.span), ..binding.value.clone() }
    }

    pub(super) fn unknown_name(&mut self, name: Name) -> Typed {
        let finding = match self.body.scope.ended(name.text) {
            Some(&Binding { role: Role::Undeclared(reported), .. }) => {
                self.findings[reported].help =
                    Some(format!("declare it before the block, with `var {} = …`", name.text));
                self.findings[reported].fix = None;
                return Typed::unknown(name.span);
            }
            Some(ended) => {
                self.symbols.refer(ended.name.span, name.span);
                self.out_of_scope(name, ended)
            }
            None => self.never_declared(name),
        };
        self.refuse(finding)
    }

    /// Whether a binding belonged to the body of a `for` that is over.
    pub(super) fn has_left_its_for(&self, ended: &Binding) -> bool {
        ended.owner.is_some_and(|owner| !self.body.loops.iter().any(|each| each.for_keyword() == Some(owner)))
    }

    fn out_of_scope(&self, name: Name, ended: &Binding) -> Finding {
        let finding = if self.has_left_its_for(ended) {
            let what = match ended.role {
                Role::Item => "is the item of a `for` that has ended",
                Role::Index => "is the index of a `for` that has ended",
                _ => "belongs to one item of a `for` that has ended",
            };
            Finding::new(
                Rule::ScopeLeak,
                name.span,
                format!("`{}` {what}, so it has no value here", name.text),
            )
            .help("`yield` it, and read the list that the loop gives: `let results = for … { yield … }`")
        } else {
            let message =
                format!("`{}` exists only in the block that declares it, so it has no value here", name.text);
            Finding::new(Rule::UndefinedVariable, name.span, message)
                .help("declare it with `var` before that block, and assign to it inside")
        };
        finding.related(ended.name.span, "declared here")
    }

    fn never_declared(&self, Name { text, span }: Name) -> Finding {
        let ours = match text {
            "True" | "TRUE" => "true",
            "False" | "FALSE" => "false",
            "None" | "nil" | "undefined" | "NULL" | "none" => "null",
            "pass" => return syntax(span, "`.wf` has no `pass`").help("a block may be empty: `{ }`"),
            _ => "",
        };
        if !ours.is_empty() {
            let fix = Fix::keeping(format!("write `{ours}`"), span, ours);
            return syntax(span, format!("`.wf` writes `{ours}`, not `{text}`"))
                .help(format!("write `{ours}`"))
                .fix(fix);
        }
        let finding = Finding::new(
            Rule::UndefinedVariable,
            span,
            format!("`{text}` is not declared, so it has no value"),
        );
        let before = self.source.text()[..span.start as usize].trim_end();
        let is_callable = self.callables.contains_key(text) || declarations::BUILT_IN.contains(&text);
        let help = match text {
            _ if before.ends_with("//") => "`//` divides; a comment starts with `#`".into(),
            _ if is_callable || functions::exists(text) => format!("to call it, write `{text}(…)`"),
            "error" => "`error` is seen only in the `else` of a `retry`".into(),
            _ => format!("declare it before this with `let {text} = …`, or make it a parameter"),
        };
        suggest(finding.help(help), text, self.body.scope.names())
    }
}
