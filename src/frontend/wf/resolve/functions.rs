//! The functions of expressions.

use super::templates::{Escaping, as_text};
use super::{Resolver, Typed, mismatch, syntax, types};
use crate::diagnostic::words;
use crate::frontend::wf::ast;
use crate::ir::op::library::{self, LibraryOp};
use crate::ir::{Expr, Kinds, LocalId, Op, Type, Value};
use crate::source::Span;

struct Function {
    /// How it is called, which starts with its name.
    form: &'static str,
    op: Op,
    takes: &'static [Kinds],
    /// How many of those must be given.
    needs: usize,
    gives: fn(&Type) -> Type,
}

const fn function(form: &'static str, op: Op, takes: &'static [Kinds], gives: fn(&Type) -> Type) -> Function {
    Function { form, op, takes, needs: takes.len(), gives }
}

const fn with_optional_last(mut function: Function) -> Function {
    function.needs -= 1;
    function
}

const STR: Kinds = Kinds::STR;
const LIST: Kinds = Kinds::LIST;
const INT: Kinds = Kinds::INT;
const ANY: Kinds = Kinds::SET;
const SIZED: Kinds = Kinds(STR.0 | LIST.0 | Kinds::RECORD.0);
const SCALAR: Kinds = Kinds(STR.0 | Kinds::NUMBER.0 | Kinds::BOOL.0);

static FUNCTIONS: [Function; 20] = [
    function("len(value)", Op::Len, &[SIZED], |_| Type::Int),
    with_optional_last(function("range(start, stop)", Op::Range, &[INT, INT], |_| Type::list(Type::Int))),
    function("chunks(list, size)", Op::Library(LibraryOp::Chunks), &[LIST, INT], |list| {
        Type::list(Type::list(types::item(list)))
    }),
    function("join(list, separator)", Op::Join, &[LIST, STR], |_| Type::Str),
    with_optional_last(function(
        "split(text, separator)",
        Op::Library(LibraryOp::Split),
        &[STR, STR],
        |_| Type::list(Type::Str),
    )),
    function("trim(text)", Op::Trim, &[STR], |_| Type::Str),
    function("lower(text)", Op::Lower, &[STR], |_| Type::Str),
    function("upper(text)", Op::Upper, &[STR], |_| Type::Str),
    function("min(list)", Op::Min, &[LIST], types::item),
    function("max(list)", Op::Max, &[LIST], types::item),
    function("sum(list)", Op::Library(LibraryOp::Sum), &[LIST], |list| {
        types::present(&types::item(list)).clone()
    }),
    function("any(list)", Op::Library(LibraryOp::Any), &[LIST], |_| Type::Bool),
    function("all(list)", Op::Library(LibraryOp::All), &[LIST], |_| Type::Bool),
    function("str(value)", Op::Text, &[ANY], |_| Type::Str),
    function("int(value)", Op::Int, &[SCALAR], |_| Type::Int),
    function("float(value)", Op::Float, &[SCALAR], |_| Type::Float),
    function("from_json(text)", Op::FromJson, &[STR], |_| Type::Any),
    function("to_json(value)", Op::Library(LibraryOp::ToJson), &[ANY], |_| Type::Str),
    function("url_encode(value)", Op::Library(LibraryOp::UrlEncode), &[ANY], |_| Type::Str),
    function("path(value, \"$.query\")", Op::Library(LibraryOp::Path), &[ANY, STR], |_| {
        Type::list(Type::Any)
    }),
];

impl Function {
    fn name(&self) -> &'static str {
        self.form.split('(').next().unwrap_or(self.form)
    }
}

pub fn names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.iter().map(Function::name)
}

pub fn exists(name: &str) -> bool {
    names().any(|each| each == name)
}

impl<'a> Resolver<'a> {
    /// A call inside an expression.
    pub(super) fn function(&mut self, call: &'a ast::Call<'a>, span: Span) -> Typed {
        let name = if let ast::ExprKind::Name(name) = call.callee.kind { name } else { "" };
        let Some(function) = FUNCTIONS.iter().find(|function| function.name() == name) else {
            return self.misplaced_call(call, span);
        };
        let (written, help) = (&call.arguments.items, format!("write `{}`", function.form));
        if let Some(label) = written.iter().find_map(|argument| argument.name.as_ref()) {
            return self.refuse(syntax(label.span, "a function's arguments have no names").help(help));
        }
        let taker = format_args!("`{name}`");
        if matches!(function.op, Op::Min | Op::Max) && written.len() > 1 {
            let values: Vec<_> =
                written.iter().map(|each| self.of_kinds(&each.value, Kinds::NUMBER | STR, &taker)).collect();
            let ty = values.iter().fold(types::NOTHING, |ty, value| types::either(&ty, &value.ty));
            return Typed::new(Expr::op(function.op.clone(), values.into_iter().map(|value| value.expr)), ty);
        }
        if !(function.needs..=function.takes.len()).contains(&written.len()) {
            let takes = words::count(function.takes.len(), "argument");
            return self.refuse(mismatch(
                span,
                format!("`{name}` takes {takes}, but gets {}", written.len()),
                help,
            ));
        }
        let arguments = written
            .iter()
            .zip(function.takes)
            .map(|(each, kinds)| self.of_kinds(&each.value, *kinds, &taker));
        let arguments: Vec<_> = arguments.collect();
        self.apply(function, arguments)
    }

    fn apply(&mut self, function: &Function, mut arguments: Vec<Typed>) -> Typed {
        let first = arguments.remove(0);
        let (ty, item) = ((function.gives)(&first.ty), types::item(&first.ty));
        let mut rest: Vec<_> = arguments.into_iter().map(|argument| argument.expr).collect();
        let needed_items = match function.op {
            Op::Library(LibraryOp::Sum) => Kinds::NUMBER,
            Op::Library(LibraryOp::Any | LibraryOp::All) => Kinds::BOOL,
            Op::Min | Op::Max => Kinds::NUMBER | STR | LIST,
            _ => ANY,
        };
        if !item.kinds().meets(needed_items) {
            let message =
                format!("each item of `{}`'s list must be {needed_items}, not `{item}`", function.name());
            return self.refuse(mismatch(
                first.expr.span,
                message,
                "make such a list with `[… for item in list]`",
            ));
        }
        if let (Op::Library(LibraryOp::Path), [query]) = (&function.op, &rest[..])
            && let Some(Err(why)) = query.as_constant().and_then(Value::as_str).map(library::parse_path)
        {
            return self
                .refuse(syntax(query.span, why).help("a query looks like `$.items[*].url` (RFC 9535)"));
        }
        let escaping = match function.op {
            Op::Library(LibraryOp::UrlEncode) => Escaping::Encoded,
            Op::Trim | Op::Lower | Op::Upper | Op::Text => first.escaping,
            _ => Escaping::Plain,
        };
        let first = match function.op {
            Op::Text => as_text(first),
            Op::Join if !types::is_always(&item, STR | INT) => {
                let local = LocalId(0);
                Expr::map(local, first.expr, None, as_text(Typed::new(local.into(), item)))
            }
            Op::Range if rest.is_empty() => {
                rest.push(first.expr);
                Expr::constant(0)
            }
            _ => first.expr,
        };
        rest.insert(0, first);
        Typed { expr: Expr::op(function.op.clone(), rest), ty, escaping }
    }
}
