//! The four loops, and the statements that leave them.

use super::assignments::Destination;
use super::scope::Role;
use super::templates::Escaping;
use super::{Resolver, Typed, Wanted, closer, mismatch, syntax, types};
use crate::diagnostic::{Finding, Rule};
use crate::frontend::wf::ast::{self, Name, Right};
use crate::frontend::wf::program::{Block, Cycle, Retry, Step};
use crate::ir::{Case, Expr, ForEach, Kinds, OnError, Op, Purpose, Type, Value, VarId, Variable};
use crate::source::Span;

pub const CLAUSE_WORDS: [&str; 4] = ["parallel", "on_error", "within", "wait"];

const DEFAULT_ITEMS: u32 = 1000;
const DEFAULT_REPEATS: u32 = 5;
const DEFAULT_REPEAT_MILLISECONDS: u64 = 30_000;
const DEFAULT_TRIES: u32 = 3;

/// A loop that `break`, `continue` or `yield` may refer to.
pub enum Enclosing {
    Cycle(Jumps),
    For(Items),
}

/// Which jumps a path in the body gets to.
#[derive(Default)]
pub struct Jumps {
    has_break: bool,
    has_continue: bool,
}

pub struct Items {
    keyword: Span,
    yields: VarId,
    wanted: Option<Type>,
    /// What its `yield`s give, if it has any.
    yielded: Option<Type>,
    escaping: Escaping,
    /// The outer variables that its body assigns.
    leaked: Vec<VarId>,
}

impl Enclosing {
    pub fn for_keyword(&self) -> Option<Span> {
        if let Self::For(items) = self { Some(items.keyword) } else { None }
    }
}

impl<'a> Resolver<'a> {
    pub(super) fn innermost_for(&self) -> Option<Span> {
        self.body.loops.iter().rev().find_map(Enclosing::for_keyword)
    }

    fn innermost_items(&mut self) -> Option<&mut Items> {
        self.body
            .loops
            .iter_mut()
            .rev()
            .find_map(|each| if let Enclosing::For(items) = each { Some(items) } else { None })
    }

    pub(super) fn note_leak(&mut self, variable: VarId) {
        if let Some(items) = self.innermost_items() {
            items.leaked.push(variable);
        }
    }

    /// With no destination, the loop is a statement.
    pub(super) fn for_loop(&mut self, each: &'a ast::For<'a>, to: Option<Destination<'a, '_>>) -> Typed {
        let (list, clauses) = (self.items(&each.list), each.clauses);
        let header = each.keyword.to(each.list.span);
        let wanted =
            to.and_then(|to| to.wanted).map(|wanted| types::item(wanted.ty)).filter(|item| !item.is_any());
        let result = to.map_or_else(|| self.temporary("results"), |to| to.variable);
        let action = ForEach {
            list: list.expr.clone(),
            item: self.add_variable(Variable::new(each.item.text, each.item.span)),
            index: self.add_variable(
                each.index.map_or(Variable::new("index", Span::default()), |name| {
                    Variable::new(name.text, name.span)
                }),
            ),
            yields: self.temporary("yielded").into(),
            result,
            max: Some(clauses.max.map_or(DEFAULT_ITEMS, |max| max.value)),
            parallel: clauses.parallel.map_or(1, |parallel| parallel.value),
            on_error: clauses.on_error.map_or(OnError::Stop, |mode| mode.value),
            shares_state: false,
        };
        let (body, items, falls_through) =
            self.for_body(each, &action, list, wanted, to.and_then(|to| to.name));
        let leaves_null = action.on_error == OnError::Null;
        self.body.steps.push(Step::For(action, body));
        for variable in items.leaked {
            self.blur(variable);
            self.note_leak(variable);
        }
        let refusal = match (&items.yielded, &items.wanted, clauses.on_error) {
            _ if to.is_none() || self.body.has_lost_return => None,
            (None, ..) => Some(mismatch(
                header,
                "this `for` has no `yield`, so it gives no list",
                "end its body with `yield value`",
            )),
            _ if falls_through => Some(
                mismatch(
                    header,
                    "an item of this `for` can end without a `yield`",
                    "end every path with `yield`, or with `continue` to leave the item out",
                )
                .related(closer(&each.body), "a path gets here"),
            ),
            (_, Some(ty), Some(mode)) if leaves_null && !ty.kinds().meets(Kinds::NULL) => {
                let help = format!("declare the list as `list[{ty}?]`, or write `on_error skip`");
                Some(mismatch(mode.span, format!("a failed item leaves `null` in a list of `{ty}`"), help))
            }
            _ => None,
        };
        self.findings.extend(refusal);
        let yielded = items.yielded.unwrap_or_default();
        let ty = Type::list(items.wanted.unwrap_or(if leaves_null { yielded.optional() } else { yielded }));
        Typed { expr: Expr::from(result).at(header), ty, escaping: items.escaping }
    }

    /// Also gives whether a path gets to the end of the body.
    fn for_body(
        &mut self,
        each: &'a ast::For<'a>,
        action: &ForEach,
        list: Typed,
        wanted: Option<Type>,
        result: Option<Name<'a>>,
    ) -> (Block, Items, bool) {
        let (had_ended, yields) = (self.body.has_ended, VarId(action.index.0 + 1));
        self.body.scope.open(each.body.span);
        if let Some(name) = result {
            let definition = self
                .body
                .scope
                .get(name.text)
                .filter(|old| old.value.expr.kind == Expr::from(action.result).kind);
            let name = definition.map_or(name, |binding| binding.name);
            self.body.scope.add(name, Role::Unfinished, Typed::new(action.result.into(), Type::Any), None);
        }
        let items = Items {
            keyword: each.keyword,
            yields,
            wanted,
            yielded: None,
            escaping: Escaping::Plain,
            leaked: Vec::new(),
        };
        self.body.loops.push(Enclosing::For(items));
        self.body.scope.open(each.body.span);
        self.bind(
            each.item,
            Role::Item,
            Typed { expr: action.item.into(), ty: types::item(&list.ty), ..list },
        );
        if let Some(name) = each.index {
            self.bind(name, Role::Index, Typed::new(action.index.into(), Type::Int));
        }
        let body = self.block(&each.body);
        self.body.scope.close();
        self.body.scope.close();
        let Some(Enclosing::For(items)) = self.body.loops.pop() else { unreachable!("it was pushed above") };
        (body, items, !std::mem::replace(&mut self.body.has_ended, had_ended))
    }

    pub(super) fn yield_statement(&mut self, value: &'a Right<'a>, keyword: Span) {
        let Some(items) = self.innermost_items() else {
            let help = "a workflow ends with `return`; in `repeat` and `while`, add to a `var` with `+=`";
            self.findings.push(syntax(keyword, "`yield` stands only in a `for`").help(help));
            self.body.has_lost_return = true;
            let variable = self.temporary("yielded");
            self.store(value, Destination { variable, wanted: None, name: None });
            return;
        };
        let (variable, ty) = (items.yields, items.wanted.clone());
        let wanted = ty.as_ref().map(|ty| Wanted { ty, place: &"each item of the result" });
        let value = self.store(value, Destination { variable, wanted, name: None });
        if let Some(items) = self.innermost_items() {
            items.yielded = Some(types::either(items.yielded.as_ref().unwrap_or(&types::NOTHING), &value.ty));
            items.escaping = items.escaping.with(value.escaping);
        }
        self.end_with(Step::EndItem);
    }

    /// Reports a jump that would leave a `for`, and gives whether it is one.
    pub(super) fn refuse_leaving_for(&mut self, word: &str, span: Span) -> bool {
        let Some(keyword) = self.innermost_for() else { return false };
        let finding = Finding::new(
            Rule::ScopeLeak,
            span,
            format!("`{word}` cannot leave a `for`, whose items run independently"),
        )
        .related(keyword, "the loop")
        .help("end the item with `yield` or `continue`; to stop at the first match, use `while`");
        self.findings.push(finding);
        true
    }

    pub(super) fn loop_jump(&mut self, Name { text, span }: Name) {
        let (is_break, is_live) = (text == "break", !self.body.has_ended);
        match self.body.loops.last_mut() {
            Some(Enclosing::Cycle(jumps)) => {
                *(if is_break { &mut jumps.has_break } else { &mut jumps.has_continue }) |= is_live;
                self.end_with(if is_break { Step::Break } else { Step::Continue });
            }
            Some(Enclosing::For(_)) => {
                if is_break {
                    self.refuse_leaving_for(text, span);
                }
                self.end_with(Step::EndItem);
            }
            None => {
                let help = "`retry` ends when its body does, and a workflow with `return`";
                self.findings.push(
                    syntax(span, format!("`{text}` has no `repeat`, `while` or `for` around it")).help(help),
                );
            }
        }
    }

    /// Leaves the body's scope open, since `until` sees its names.
    fn cycle_body(&mut self, body: &'a ast::Block<'a>, seen_in: Span) -> (Block, Jumps) {
        self.body.loops.push(Enclosing::Cycle(Jumps::default()));
        self.body.scope.open(seen_in);
        let statements = self.statements(body);
        let Some(Enclosing::Cycle(jumps)) = self.body.loops.pop() else {
            unreachable!("it was pushed above")
        };
        (statements, jumps)
    }

    /// A loop's `else`. Control goes on from its end, or from the loop if that has another way out.
    fn loop_else(&mut self, written: &'a ast::Loop<'a>, can_run: bool, has_other_exit: bool) -> Block {
        self.body.has_ended = !can_run;
        let statements = written.otherwise.as_ref().map(|body| self.block(body)).unwrap_or_default();
        self.body.has_ended &= !has_other_exit;
        statements
    }

    fn exit_case(&self, when: Expr, span: Span) -> Case {
        let is_never = when.as_constant() == Some(&Value::Bool(false));
        let purpose = if is_never { Purpose::Internal } else { Purpose::LoopExit };
        Case { when, name: self.route_name(span), span, purpose }
    }

    pub(super) fn repeat_loop(&mut self, written: &'a ast::Loop<'a>) {
        let until = written.condition.as_ref();
        let (body, jumps) = self.cycle_body(
            &written.body,
            until.map_or(written.body.span, |until| written.body.span.to(until.span)),
        );
        let gets_to_end = !self.body.has_ended;
        let exit = until
            .map(|until| (self.condition(until), until.span))
            .map(|(when, span)| self.exit_case(when, span));
        self.body.scope.close();
        let otherwise = self.loop_else(
            written,
            gets_to_end || jumps.has_continue,
            jumps.has_break || gets_to_end && exit.is_some(),
        );
        let (max, within) = match limits(written) {
            (None, None) => (Some(DEFAULT_REPEATS), Some(DEFAULT_REPEAT_MILLISECONDS)),
            given => given,
        };
        self.body.steps.push(Step::Repeat(Cycle {
            exit,
            max,
            within,
            header_end: written.clauses.end,
            body,
            otherwise,
        }));
    }

    pub(super) fn while_loop(&mut self, written: &'a ast::Loop<'a>) {
        let Some(condition) = &written.condition else { return };
        let (is_live, test) = (!self.body.has_ended, self.condition(condition));
        let is_forever = test.as_constant() == Some(&Value::Bool(true));
        let when = if is_forever { Expr::constant(false) } else { Expr::op(Op::Not, [test]) };
        let exit = Some(self.exit_case(when.at(condition.span), condition.span));
        let (body, jumps) = self.cycle_body(&written.body, written.body.span);
        self.body.scope.close();
        let (max, within) = limits(written);
        let can_meet_limit =
            (max.is_some() || within.is_some()) && (!self.body.has_ended || jumps.has_continue);
        let otherwise = self.loop_else(written, can_meet_limit, jumps.has_break || is_live && !is_forever);
        self.body.steps.push(Step::While(Cycle {
            exit,
            max,
            within,
            header_end: written.clauses.end,
            body,
            otherwise,
        }));
    }

    pub(super) fn retry_loop(&mut self, written: &'a ast::Loop<'a>) {
        let (had_ended, error) = (self.body.has_ended, self.temporary("error"));
        let body = self.block(&written.body);
        let otherwise = written.otherwise.as_ref().map(|fallback| {
            let can_succeed = !std::mem::replace(&mut self.body.has_ended, had_ended);
            let (name, owner) =
                (Name { text: "error", span: Span::at(fallback.span.start as usize) }, self.innermost_for());
            self.symbols.offer(fallback.span, || vec![name.text.into()]);
            self.body.scope.open(fallback.span);
            self.body.scope.add(name, Role::Error, Typed::new(error.into(), Type::Str), owner);
            let statements = self.block(fallback);
            self.body.scope.close();
            self.body.has_ended &= !can_succeed;
            statements
        });
        let max = written.clauses.max.map_or(DEFAULT_TRIES, |max| max.value);
        let wait = written.clauses.wait.map_or(0, |wait| wait.value);
        self.body.steps.push(Step::Retry(Retry { max, wait, error, body, otherwise }));
    }
}

fn limits(written: &ast::Loop) -> (Option<u32>, Option<u64>) {
    (written.clauses.max.map(|max| max.value), written.clauses.within.map(|within| within.value))
}
