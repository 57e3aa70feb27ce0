//! Edits a program so that monty runs it as CPython would, or stops where it cannot.

use std::collections::BTreeSet;
use std::ops::Range;

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;

use crate::frontend::python;
use crate::ir::CodeForm;
use crate::runtime::sandbox::protocol::Ending;
use crate::source::{Snippet, line_start};

/// The dict that `main` is called with.
pub(super) const ARGUMENTS: &str = "_wfc_arguments";

#[rustfmt::skip]
const NATIVE: [&str; 16] = [
    "__future__", "asyncio", "base64", "binascii", "collections", "dataclasses", "datetime", "functools",
    "itertools", "json", "math", "os", "pathlib", "re", "sys", "typing",
];

macro_rules! stand_ins {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("stand_ins/", $name, "_module.py")))),*] };
}

/// Each defines a class `_wfc_NAME`, whose instance stands in for the module.
const STAND_INS: [(&str, &str); 9] =
    stand_ins!("ast", "copy", "html", "logging", "random", "string", "time", "urllib", "uuid");

pub(super) fn prepare(source: &str, form: CodeForm) -> Result<String, Ending> {
    let program = python::read(&Snippet::verbatim(source, 0), form, &[]);
    if let Some(fault) = program.fault {
        let reason = fault.message.split_once(": ").map_or(&*fault.message, |(_, reason)| reason);
        let is_refused = fault.message.starts_with(python::REFUSED);
        return Err(if is_refused {
            Ending::Raised(format!("SyntaxError: {reason}"))
        } else {
            Ending::Cannot(fault.message)
        });
    }
    if program.form != form {
        return Err(Ending::Raised("SyntaxError: 'return' outside function".into()));
    }
    let parsed =
        ruff_python_parser::parse_module(source).map_err(|error| Ending::Cannot(error.to_string()))?;
    let mut editor = Editor { source, edits: Vec::new(), stand_ins: BTreeSet::new(), is_in_function: false };
    editor.visit_body(parsed.suite());

    let mut prepared = String::from("import json, base64\n");
    let definitions = editor.stand_ins.iter().flat_map(|definition| definition.split_inclusive('\n'));
    prepared.extend(definitions.filter(|line| !line.starts_with("from host import")));
    editor.edits.sort_by_key(|(range, _)| (range.start, range.end));
    let mut copied = 0;
    for (range, text) in &editor.edits {
        prepared.extend([&source[copied..range.start], text]);
        copied = range.end;
    }
    prepared += &source[copied..];
    match form {
        CodeForm::Main => prepared += &format!("\nmain(**{ARGUMENTS})"),
        _ if program.trailing_expression.is_none() => prepared += "\nNone",
        _ => {}
    }
    Ok(prepared)
}

struct Editor<'a> {
    source: &'a str,
    /// No two overlap.
    edits: Vec<(Range<usize>, String)>,
    stand_ins: BTreeSet<&'static str>,
    is_in_function: bool,
}

fn range(node: &impl Ranged) -> Range<usize> {
    node.range().into()
}

impl Editor<'_> {
    fn insert(&mut self, at: usize, text: impl Into<String>) {
        self.edits.push((at..at, text.into()));
    }

    /// One simple statement that binds what `import module` or `from module import member` does.
    fn import(&mut self, module: &str, member: Option<&str>, alias: Option<&str>) -> String {
        let (package, inner) = module.split_at(module.find('.').unwrap_or(module.len()));
        let name = alias.or(member).unwrap_or(package);
        if NATIVE.contains(&module) || module == "unicodedata" {
            return match member {
                _ if module == "__future__" => "pass".into(),
                Some(member) => format!("from {module} import {member} as {name}"),
                None => format!("import {module} as {name}"),
            };
        }
        let is_word = |character: char| character.is_alphanumeric() || character == '_';
        let is_unused =
            || self.source.split(|character| !is_word(character)).filter(|word| *word == name).count() == 1;
        match STAND_INS.iter().find(|(own, _)| *own == package && name != "*") {
            Some((_, definition)) => {
                self.stand_ins.insert(definition);
                let path = match (member, alias) {
                    (Some(member), _) => format!("{inner}.{member}"),
                    (None, Some(_)) => inner.into(),
                    (None, None) => String::new(),
                };
                format!("{name} = _wfc_{package}(){path}")
            }
            None if is_unused() => "pass".into(),
            None => format!("_wfc_lack('the module `{module}`')"),
        }
    }

    /// Makes a handler show what it caught to the host first.
    fn watch(&mut self, handler: &ast::ExceptHandlerExceptHandler) {
        const CAUGHT: &str = "_wfc_caught";
        let Some(first) = handler.body.first().map(|first| range(first).start) else { return };
        let name = handler.name.as_ref().map_or(CAUGHT, |name| name.as_str());
        if handler.name.is_none() {
            let after = handler.type_.as_ref().map_or(range(handler).start, |kinds| range(&**kinds).end);
            let colon = after + self.source[after..].find(':').unwrap_or(0);
            let kinds = if handler.type_.is_some() { "" } else { " BaseException" };
            self.insert(colon, format!("{kinds} as {CAUGHT}"));
        }
        let before = &self.source[line_start(self.source, first)..first];
        let separator = if before.trim().is_empty() { format!("\n{before}") } else { "; ".into() };
        self.insert(first, format!("_wfc_inspect({name}){separator}"));
    }

    /// `del d[k]` as `d.pop(k)`, which raises the same.
    fn delete(&mut self, statement: &ast::StmtDelete) {
        let pop = |target: &Expr| {
            let item = target.as_subscript_expr().filter(|item| !item.slice.is_slice_expr())?;
            Some(format!(
                "({}).pop(({}))",
                &self.source[range(&*item.value)],
                &self.source[range(&*item.slice)]
            ))
        };
        if let Some(pops) = statement.targets.iter().map(pop).collect::<Option<Vec<_>>>() {
            self.edits.push((range(statement), pops.join("; ")));
        }
    }
}

impl<'a> Visitor<'a> for Editor<'_> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        let Range { start, end } = range(statement);
        let alias = |name: &'a ast::Alias| name.asname.as_ref().map(ast::Identifier::as_str);
        match statement {
            Stmt::Import(import) => {
                let each: Vec<_> =
                    import.names.iter().map(|name| self.import(&name.name, None, alias(name))).collect();
                self.edits.push((start..end, each.join("; ")));
            }
            Stmt::ImportFrom(import) => {
                let module = import.module.as_ref().map_or(".", ast::Identifier::as_str);
                let each: Vec<_> = import
                    .names
                    .iter()
                    .map(|name| self.import(module, Some(&name.name), alias(name)))
                    .collect();
                self.edits.push((start..end, each.join("; ")));
            }
            Stmt::Delete(delete) => self.delete(delete),
            Stmt::Return(_) if !self.is_in_function => {
                self.edits.push((start..start + "return".len(), "_wfc_return((".into()));
                visitor::walk_stmt(self, statement);
                self.insert(end, if end - start == "return".len() { "None))" } else { "))" });
            }
            Stmt::FunctionDef(_) => {
                let was_in_function = std::mem::replace(&mut self.is_in_function, true);
                visitor::walk_stmt(self, statement);
                self.is_in_function = was_in_function;
            }
            _ => visitor::walk_stmt(self, statement),
        }
    }

    fn visit_except_handler(&mut self, handler: &'a ast::ExceptHandler) {
        let ast::ExceptHandler::ExceptHandler(inner) = handler;
        self.watch(inner);
        visitor::walk_except_handler(self, handler);
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::BinOp(binary) if binary.op.is_mod() && binary.left.is_string_literal_expr() => {
                let after = range(&*binary.left).end;
                let operator = after + self.source[after..].find('%').unwrap_or(0);
                self.insert(range(expr).start, "_wfc_percent(");
                self.edits.push((operator..operator + 1, ",".into()));
                self.visit_expr(&binary.right);
                self.insert(range(expr).end, ")");
            }
            // monty cannot add booleans, which is how Python counts.
            Expr::Call(call)
                if &self.source[range(&*call.func)] == "sum" && !self.source.contains("def sum(") =>
            {
                self.stand_ins.insert(include_str!("stand_ins/builtins_module.py"));
                self.insert(range(&*call.func).start, "_wfc_");
                self.visit_arguments(&call.arguments);
            }
            Expr::Await(wait) if self.source[range(&*wait.value)].starts_with("asyncio.sleep(") => {
                let callee = range(&*wait.value).start + "asyncio.sleep".len();
                self.edits.push((range(expr).start..callee, "_wfc_sleep".into()));
            }
            _ => visitor::walk_expr(self, expr),
        }
    }
}
