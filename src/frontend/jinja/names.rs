//! Finds the names that a template reads from outside, and the filters, tests and tags that Jinja2 lacks.

use std::ops::Range;

use minijinja::machinery::ast::{self, CallArg, Expr, Stmt};
use rustc_hash::{FxHashMap, FxHashSet};

use super::tree;
use crate::diagnostic::{Edit, Finding, Rule, words};
use crate::ir::op::jinja::{FILTERS, TESTS, keywords_of};
use crate::source::{Snippet, Span};

const FUNCTIONS: [&str; 6] = ["range", "dict", "namespace", "cycler", "joiner", "lipsum"];

#[derive(Clone, Debug, PartialEq)]
pub struct Read {
    pub name: String,
    pub span: Span,
    /// Whether the template expects that it may be missing: by `default` or `is defined`, or by
    /// setting it on some path.
    pub is_guarded: bool,
}

#[derive(Default)]
pub(super) struct Found {
    pub reads: Vec<Read>,
    pub faults: Vec<Finding>,
    /// Whether Jinja2 refuses the whole template, and not only the branch that has a fault.
    pub fails_to_compile: bool,
}

pub(super) fn find(snippet: &Snippet, filters: &[&str], statements: &[Stmt]) -> Found {
    let mut finder = Finder {
        snippet,
        filters,
        found: Found::default(),
        set: Vec::new(),
        times_set: FxHashMap::default(),
        expected: FxHashSet::default(),
        is_conditional: false,
    };
    finder.statements(statements);
    for read in &mut finder.found.reads {
        read.is_guarded |= finder.expected.contains(read.name.as_str());
    }
    finder.found.reads.sort_by_key(|read| read.span);
    finder.found
}

struct Finder<'a> {
    snippet: &'a Snippet<'a>,
    filters: &'a [&'a str],
    found: Found,
    /// The names that are certainly set here, innermost last, and how often each is among them.
    set: Vec<&'a str>,
    times_set: FxHashMap<&'a str, usize>,
    /// The names that the template tests for, or sets on some path.
    expected: FxHashSet<&'a str>,
    is_conditional: bool,
}

impl<'a> Finder<'a> {
    fn statements(&mut self, statements: &[Stmt<'a>]) {
        // A macro may call one that is defined after it.
        for statement in statements {
            if let Stmt::Macro(definition) = statement {
                self.define(definition.name);
            }
        }
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Stmt<'a>) {
        match statement {
            Stmt::EmitExpr(emit) => self.expr(&emit.expr),
            Stmt::IfCond(first) => self.conditional(|this| this.branches(first)),
            Stmt::ForLoop(each) => {
                self.expr(&each.iter);
                self.scope(&each.body, |this| {
                    this.assign(&each.target);
                    each.filter_expr.iter().for_each(|filter| this.expr(filter));
                    this.define("loop");
                });
                self.scope(&each.else_body, |_| {});
            }
            Stmt::Set(set) => {
                self.expr(&set.expr);
                self.assign(&set.target);
            }
            Stmt::SetBlock(set) => {
                self.scope(&set.body, |this| set.filter.iter().for_each(|filter| this.expr(filter)));
                self.assign(&set.target);
            }
            Stmt::WithBlock(with) => {
                with.assignments.iter().for_each(|(_, value)| self.expr(value));
                self.scope(&with.body, |this| {
                    with.assignments.iter().for_each(|(name, _)| this.assign(name))
                });
            }
            Stmt::FilterBlock(block) => self.scope(&block.body, |this| this.expr(&block.filter)),
            Stmt::AutoEscape(block) => self.scope(&block.body, |this| this.expr(&block.enabled)),
            Stmt::Block(block) => self.scope(&block.body, |_| {}),
            Stmt::Macro(definition) => self.definition(definition),
            Stmt::CallBlock(block) => {
                self.call(&block.call);
                self.definition(&block.macro_decl);
            }
            Stmt::Import(import) => self.assign(&import.name),
            Stmt::FromImport(import) => {
                import.names.iter().for_each(|(name, alias)| self.assign(alias.as_ref().unwrap_or(name)));
            }
            Stmt::Break(tag) => {
                self.unknown_tag("break", tag.span(), "filter the list with `for … in … if …`")
            }
            Stmt::Continue(tag) => {
                self.unknown_tag("continue", tag.span(), "put the rest of the loop in an `if`")
            }
            Stmt::Do(tag) => self.unknown_tag("do", tag.span(), "write `{% set _ = … %}`"),
            Stmt::Template(_) | Stmt::EmitRaw(_) | Stmt::Extends(_) | Stmt::Include(_) => {}
        }
    }

    /// What every branch sets is set afterwards.
    fn branches(&mut self, first: &ast::IfCond<'a>) {
        let (arms, otherwise) = tree::arms(first);
        let outer = self.set.len();
        let mut common: Option<FxHashSet<_>> = None;
        let mut some = Vec::new();
        for (test, body) in
            arms.iter().map(|arm| (Some(&arm.expr), &arm.true_body[..])).chain([(None, otherwise)])
        {
            test.iter().for_each(|test| self.expr(test));
            self.statements(body);
            let own = self.forget(outer);
            common = Some(
                own.iter()
                    .copied()
                    .filter(|name| common.as_ref().is_none_or(|all| all.contains(name)))
                    .collect(),
            );
            some.extend(own);
        }
        common.into_iter().flatten().for_each(|name| self.define(name));
        some.retain(|name| !self.is_set(name));
        self.expected.extend(some);
    }

    fn definition(&mut self, definition: &ast::Macro<'a>) {
        let earlier = self.found.reads.len();
        self.scope(&definition.body, |this| {
            definition.args.iter().for_each(|parameter| this.assign(parameter));
            ["caller", "varargs", "kwargs"].into_iter().for_each(|name| this.define(name));
            definition.defaults.iter().for_each(|default| this.expr(default));
        });
        // The template may set a name between the macro and its call.
        self.found.reads[earlier..].iter_mut().for_each(|read| read.is_guarded = true);
    }

    fn scope(&mut self, body: &[Stmt<'a>], enter: impl FnOnce(&mut Self)) {
        let (outer, was_conditional) = (self.set.len(), std::mem::take(&mut self.is_conditional));
        enter(self);
        self.statements(body);
        self.forget(outer);
        self.is_conditional = was_conditional;
    }

    fn conditional(&mut self, visit: impl FnOnce(&mut Self)) {
        let was_conditional = std::mem::replace(&mut self.is_conditional, true);
        visit(self);
        self.is_conditional = was_conditional;
    }

    fn define(&mut self, name: &'a str) {
        self.set.push(name);
        *self.times_set.entry(name).or_default() += 1;
    }

    fn forget(&mut self, outer: usize) -> Vec<&'a str> {
        let inner = self.set.split_off(outer);
        inner.iter().for_each(|name| *self.times_set.entry(name).or_default() -= 1);
        inner
    }

    fn is_set(&self, name: &str) -> bool {
        self.times_set.get(name).is_some_and(|times| *times > 0)
    }

    fn assign(&mut self, target: &Expr<'a>) {
        match target {
            Expr::Var(name) => self.define(name.id),
            Expr::List(names) => names.items.iter().for_each(|name| self.assign(name)),
            Expr::Tuple(names) => names.items.iter().for_each(|name| self.assign(name)),
            field => self.expr(field),
        }
    }

    fn read(&mut self, name: &ast::Spanned<ast::Var<'a>>, is_guarded: bool) {
        if !self.is_set(name.id) && name.id != "self" {
            let span = self.snippet.span(tree::range(name.span()));
            self.found.reads.push(Read { name: name.id.into(), span, is_guarded });
        }
    }

    fn expr(&mut self, expr: &Expr<'a>) {
        match expr {
            Expr::Var(name) => self.read(name, false),
            Expr::Const(_) => {}
            Expr::Slice(slice) => {
                self.expr(&slice.expr);
                self.all([&slice.start, &slice.stop, &slice.step].into_iter().flatten());
            }
            Expr::UnaryOp(unary) => self.expr(&unary.expr),
            Expr::BinOp(binary) => self.all([&binary.left, &binary.right]),
            Expr::Compare(chain) => {
                self.all([&chain.expr].into_iter().chain(chain.ops.iter().map(|op| &op.expr)))
            }
            Expr::IfExpr(choice) => self.conditional(|this| {
                this.all([&choice.true_expr, &choice.test_expr].into_iter().chain(&choice.false_expr));
            }),
            Expr::Filter(filter) => {
                match &filter.expr {
                    Some(Expr::Var(name)) if matches!(filter.name, "default" | "d") => self.read(name, true),
                    subject => self.all(subject),
                }
                if !tree::is_filter(filter.name, self.filters) {
                    self.unknown("filter", filter.name, filter.span(), &[FILTERS, self.filters].concat());
                }
                if let Some(keyword) = tree::unknown_keyword(filter) {
                    self.unknown_keyword(filter, keyword);
                }
                self.arguments(&filter.args);
            }
            Expr::Test(test) => {
                if let (Expr::Var(name), "defined" | "undefined") = (&test.expr, test.name) {
                    self.expected.insert(name.id);
                }
                self.expr(&test.expr);
                if !TESTS.contains(&test.name) {
                    self.unknown("test", test.name, test.span(), TESTS);
                }
                self.arguments(&test.args);
            }
            Expr::GetAttr(get) => self.expr(&get.expr),
            Expr::GetItem(get) => self.all([&get.expr, &get.subscript_expr]),
            Expr::Call(call) => self.call(call),
            Expr::List(list) => self.all(&list.items),
            Expr::Tuple(tuple) => self.all(&tuple.items),
            Expr::Map(map) => self.all(map.keys.iter().chain(&map.values)),
        }
    }

    fn all<'e>(&mut self, all: impl IntoIterator<Item = &'e Expr<'a>>)
    where
        'a: 'e,
    {
        all.into_iter().for_each(|expr| self.expr(expr));
    }

    fn arguments(&mut self, arguments: &[CallArg<'a>]) {
        self.all(arguments.iter().map(tree::value_of));
    }

    fn call(&mut self, call: &ast::Call<'a>) {
        match &call.expr {
            Expr::Var(name) if FUNCTIONS.contains(&name.id) => {}
            // No value of a workflow can be called.
            Expr::Var(name) if !self.is_set(name.id) && !self.expected.contains(name.id) => {
                self.unknown_function(name)
            }
            callee => self.expr(callee),
        }
        self.arguments(&call.args);
    }

    fn unknown_function(&mut self, name: &ast::Spanned<ast::Var>) {
        let finding = self.missing("function", name.id, tree::range(name.span()));
        let filter = match name.id {
            "len" => Some("length"),
            "str" => Some("string"),
            "sorted" => Some("sort"),
            other => Some(other).filter(|name| FILTERS.contains(name)),
        };
        self.found.faults.push(match filter {
            Some(filter) => finding.help(format!("use the filter: `value | {filter}`")),
            None => finding,
        });
    }

    fn unknown(&mut self, what: &str, name: &str, span: minijinja::machinery::Span, known: &[&str]) {
        let start = tree::range(span).start;
        let finding = self.missing(what, name, start..start + name.len());
        let habits = [
            ("len", "length"),
            ("size", "length"),
            ("str", "string"),
            ("strip", "trim"),
            ("json", "tojson"),
            ("null", "none"),
        ];
        let twins = [("json_loads", "from_json"), ("from_json", "json_loads"), ("fromjson", "json_loads")];
        let usual =
            habits.iter().chain(&twins).find(|(typed, meant)| *typed == name && known.contains(meant));
        let finding =
            match usual.map(|(_, meant)| *meant).or_else(|| words::closest(name, known.iter().copied())) {
                Some(meant) => {
                    let edit = Edit { span: finding.span, text: meant.into() };
                    finding.did_you_mean(meant, Some(edit))
                }
                None if ["split", "startswith", "endswith"].contains(&name) => {
                    finding.help(format!("call the method: `value.{name}(…)`"))
                }
                None => finding,
            };
        self.found.faults.push(finding);
        self.found.fails_to_compile |= !self.is_conditional;
    }

    fn unknown_keyword(&mut self, filter: &ast::Spanned<ast::Filter>, keyword: &str) {
        let whole = tree::range(filter.span());
        let after_name = whole.start + filter.name.len();
        let found = self.snippet.text().get(after_name..whole.end).and_then(|rest| rest.find(keyword));
        let at = found.map_or(whole, |at| after_name + at..after_name + at + keyword.len());
        let help = match keywords_of(filter.name).unwrap_or_default() {
            [] => "it takes none".into(),
            known => format!("it takes {}", words::names(known, "and")),
        };
        let message = format!("the template fails: {}", tree::no_such_keyword(filter.name, keyword));
        self.found.faults.push(Finding::new(Rule::Syntax, self.snippet.span(at), message).help(help));
    }

    fn unknown_tag(&mut self, name: &str, span: minijinja::machinery::Span, help: &str) {
        let start = tree::range(span).start;
        self.found.faults.push(self.missing("tag", name, start..start + name.len()).help(help));
        self.found.fails_to_compile = true;
    }

    fn missing(&self, what: &str, name: &str, at: Range<usize>) -> Finding {
        let message = format!("the template fails: Jinja has no {what} `{name}` here");
        Finding::new(Rule::Syntax, self.snippet.span(at), message)
    }
}
