//! `for`, whose body owns its state, and `yield`.

use super::assignments::Destination;
use super::scope::{Enclosing, Items, Role};
use super::templates::Escaping;
use super::{Resolver, Typed, Wanted, closer, mismatch, syntax, types};
use crate::diagnostic::{Finding, Rule};
use crate::frontend::wf::ast::{self, Name, Right};
use crate::frontend::wf::program::{Block, Step};
use crate::ir::{Expr, ExprKind, ForEach, Kinds, OnError, Type, VarId, Variable};
use crate::source::Span;

const DEFAULT_ITEMS: u32 = 1000;

impl<'a> Resolver<'a> {
    /// With no destination, the loop is a statement.
    pub(super) fn for_loop(&mut self, each: &'a ast::For<'a>, to: Option<Destination<'a, '_>>) -> Typed {
        let (list, clauses) = (self.items(&each.list), each.clauses);
        let (result, yields) =
            (to.map_or_else(|| self.temporary("results"), |to| to.variable), self.temporary("yielded"));
        let index = each.index.unwrap_or(Name { text: "index", span: Span::default() });
        let [item, index] =
            [each.item, index].map(|name| self.add_variable(Variable::new(name.text, name.span)));
        let action = ForEach {
            list: list.expr.clone(),
            item,
            index,
            yields: yields.into(),
            result,
            max: Some(clauses.max.map_or(DEFAULT_ITEMS, |max| max.value)),
            parallel: clauses.parallel.map_or(1, |parallel| parallel.value),
            on_error: clauses.on_error.map_or(OnError::Stop, |mode| mode.value),
            shares_state: false,
        };
        let leaves_null = action.on_error == OnError::Null;
        let wanted =
            to.and_then(|to| to.wanted).map(|wanted| types::item(wanted.ty)).filter(|item| !item.is_any());
        let items = Items {
            keyword: each.keyword,
            yields,
            wanted,
            yielded: None,
            escaping: Escaping::Plain,
            leaked: Vec::new(),
        };

        let had_ended = self.body.has_ended;
        self.body.scope.open(each.body.span);
        if let Some(name) = to.and_then(|to| to.name) {
            self.hide_result(name, result);
        }
        let (body, items) = self.for_body(each, &action, list, items);
        self.body.scope.close();
        if to.is_some() && !self.body.has_lost_return {
            self.findings.extend(fault_of_result(each, &items, self.body.has_ended));
        }
        self.body.has_ended = had_ended;

        self.body.steps.push(Step::For(action, body));
        for variable in items.leaked {
            self.blur(variable);
            self.note_leak(variable);
        }
        let yielded = items.yielded.unwrap_or_default();
        let ty = Type::list(items.wanted.unwrap_or(if leaves_null { yielded.optional() } else { yielded }));
        Typed { expr: Expr::from(result).at(each.header()), ty, escaping: items.escaping }
    }

    fn hide_result(&mut self, name: Name<'a>, result: VarId) {
        let declared =
            self.body.scope.get(name.text).filter(|old| old.value.expr.kind == ExprKind::Var(result));
        let name = declared.map_or(name, |binding| binding.name);
        self.body.scope.add(name, Role::Unfinished, Typed::new(result.into(), Type::Any), None);
    }

    fn for_body(
        &mut self,
        each: &'a ast::For<'a>,
        action: &ForEach,
        list: Typed,
        items: Items,
    ) -> (Block, Items) {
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
        let Some(Enclosing::For(items)) = self.body.loops.pop() else { unreachable!("it was pushed above") };
        (body, items)
    }

    pub(super) fn yield_statement(&mut self, value: &'a Right<'a>, keyword: Span) {
        let Some(items) = self.innermost_items() else {
            let help = "a workflow ends with `return`; in `repeat` and `while`, add to a `var` with `+=`";
            self.findings.push(syntax(keyword, "`yield` stands only in a `for`").help(help));
            self.body.has_lost_return = true;
            return self.discard(value);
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
}

/// Why a loop cannot give the list that is asked of it.
fn fault_of_result(each: &ast::For, items: &Items, every_path_ends: bool) -> Option<Finding> {
    if items.yielded.is_none() {
        return Some(mismatch(
            each.header(),
            "this `for` has no `yield`, so it gives no list",
            "end its body with `yield value`",
        ));
    }
    if !every_path_ends {
        let help = "end every path with `yield`, or with `continue` to leave the item out";
        let finding = mismatch(each.header(), "an item of this `for` can end without a `yield`", help);
        return Some(finding.related(closer(&each.body), "a path gets here"));
    }
    let mode = each.clauses.on_error.filter(|mode| mode.value == OnError::Null)?;
    let ty = items.wanted.as_ref().filter(|ty| !ty.kinds().meets(Kinds::NULL))?;
    let help = format!("declare the list as `list[{ty}?]`, or write `on_error skip`");
    Some(mismatch(mode.span, format!("a failed item leaves `null` in a list of `{ty}`"), help))
}
