//! Loops, and the clauses in their headers.

use super::{Builder, Pair, Parts, Rule, name_of, syntax};
use crate::diagnostic::words;
use crate::frontend::wf::ast::{Clause, Clauses, For, Loop, Name, StatementKind};
use crate::ir::OnError;

impl<'a> Builder<'a> {
    pub(super) fn for_loop(&mut self, mut parts: Parts<'a>) -> For<'a> {
        self.form = "the loop is written `for item, index in list max 100 parallel 4 on_error skip { … }`, \
                     where the index and each clause are optional";
        let keyword = name_of(&parts.first());
        let item = self.new_name(&mut parts, "a name for the item");
        let index = parts.eat(Rule::comma).map(|_| self.new_name(&mut parts, "a name for the index"));
        if let Some(word) = self.need(&mut parts, Rule::kw_in, "`in`") {
            self.respell(name_of(&word), "in");
        }
        let list = self.expression_in(&mut parts, "a list after `in`");
        let clauses = self.clauses(&mut parts, keyword, &["max", "parallel", "on_error"]);
        For { keyword: keyword.span, item, index, list, clauses, body: self.body(&mut parts) }
    }

    /// A `repeat`, `while` or `retry`.
    pub(super) fn cycle(&mut self, pair: Pair<'a>) -> StatementKind<'a> {
        let rule = pair.as_rule();
        let (kind, second_clause, form): (fn(_) -> _, _, _) = match rule {
            Rule::repeat_loop => (
                StatementKind::Repeat,
                "within",
                "the loop is written `repeat max 5 within 30s { … } until condition else { … }`",
            ),
            Rule::while_loop => (
                StatementKind::While,
                "within",
                "the loop is written `while condition max 5 within 30s { … } else { … }`",
            ),
            _ => (StatementKind::Retry, "wait", "the loop is written `retry max 3 wait 2s { … } else { … }`"),
        };
        self.form = form;
        let mut parts = Parts::of(pair);
        let keyword = name_of(&parts.first());
        let before = (rule == Rule::while_loop).then(|| self.condition_in(&mut parts));
        let clauses = self.clauses(&mut parts, keyword, &["max", second_clause]);
        let body = self.body(&mut parts);
        let condition = before.or_else(|| parts.eat(Rule::kw_until).map(|_| self.condition_in(&mut parts)));
        kind(Box::new(Loop { condition, clauses, body, otherwise: self.otherwise(&mut parts) }))
    }

    fn clauses(&mut self, parts: &mut Parts<'a>, keyword: Name, allowed: &[&str]) -> Clauses {
        let mut clauses = Clauses::default();
        while let Some(clause) = parts.eat(Rule::clause) {
            let mut inner = Parts::of(clause);
            let name = name_of(&inner.first());
            if !allowed.contains(&name.text) {
                let help = format!("`{}` takes {}", keyword.text, words::names(allowed, "and"));
                self.error(
                    syntax(name.span, format!("`{}` has no `{}`", keyword.text, name.text)).help(help),
                );
            }
            let value = inner.next().map(|value| name_of(&value));
            let (count, time) = ("a whole number from 1", "a duration such as `500ms`, `30s`, `5m` or `2h`");
            match name.text {
                "max" => self.clause(&mut clauses.max, name, value, count, positive),
                "parallel" => self.clause(&mut clauses.parallel, name, value, count, positive),
                "within" => self.clause(&mut clauses.within, name, value, time, milliseconds),
                "wait" => self.clause(&mut clauses.wait, name, value, time, milliseconds),
                _ => self.clause(&mut clauses.on_error, name, value, "`stop`, `null` or `skip`", on_error),
            }
        }
        Clauses { end: parts.end, ..clauses }
    }

    fn clause<T>(
        &mut self,
        slot: &mut Option<Clause<T>>,
        name: Name,
        written: Option<Name>,
        what: &str,
        read: fn(&str) -> Option<T>,
    ) {
        if slot.is_some() {
            self.error(syntax(name.span, format!("`{}` is given twice", name.text)).help("keep one"));
        }
        *slot = written.and_then(|written| Some(Clause { value: read(written.text)?, span: written.span }));
        if slot.is_none() {
            let form =
                std::mem::replace(&mut self.form, "a clause takes a literal, so that the limit can be seen");
            self.expected(&format!("{what} after `{}`", name.text), name.span.end as usize);
            self.form = form;
        }
    }
}

fn positive(text: &str) -> Option<u32> {
    text.replace('_', "").parse().ok().filter(|count| *count > 0)
}

pub(super) fn milliseconds(text: &str) -> Option<u64> {
    let units = [("ms", 1.0), ("s", 1e3), ("m", 60e3), ("h", 3600e3)];
    let (number, unit) = units.iter().find_map(|(suffix, unit)| Some((text.strip_suffix(suffix)?, unit)))?;
    let time = (number.replace('_', "").parse::<f64>().ok()? * unit).round();
    (time < 1e15).then_some(time as u64)
}

fn on_error(text: &str) -> Option<OnError> {
    match text {
        "stop" => Some(OnError::Stop),
        "null" => Some(OnError::Null),
        "skip" => Some(OnError::Skip),
        _ => None,
    }
}
