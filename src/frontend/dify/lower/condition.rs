//! The conditions of if-else nodes, loops and list filters.

use super::value_type::{describe, item};
use super::{Builder, Missing, Read, is};
use crate::diagnostic::{Finding, Rule};
use crate::frontend::dify::fixes;
use crate::frontend::tree::{self, Node};
use crate::ir::op::{parse_float, parse_int};
use crate::ir::{Expr, Kinds, LocalId, Op, Type, Value};

const FILE: LocalId = LocalId(0);

#[derive(Clone, Copy)]
enum Test {
    Contains,
    /// `StartsWith` or `EndsWith`.
    Affix(&'static Op),
    Is,
    IsNot,
    Compare(&'static Op),
    Filled,
    Null,
    OneOf,
    AllOf,
}

/// Each operator, as a test and whether that is negated.
const OPERATORS: &[(&str, (Test, bool))] = &[
    ("contains", (Test::Contains, false)),
    ("not contains", (Test::Contains, true)),
    ("start with", (Test::Affix(&Op::StartsWith), false)),
    ("end with", (Test::Affix(&Op::EndsWith), false)),
    ("is", (Test::Is, false)),
    ("is not", (Test::IsNot, false)),
    ("empty", (Test::Filled, true)),
    ("not empty", (Test::Filled, false)),
    ("=", (Test::Compare(&Op::Eq), false)),
    ("≠", (Test::Compare(&Op::Ne), false)),
    (">", (Test::Compare(&Op::Gt), false)),
    ("<", (Test::Compare(&Op::Lt), false)),
    ("≥", (Test::Compare(&Op::Ge), false)),
    ("≤", (Test::Compare(&Op::Le), false)),
    ("null", (Test::Null, false)),
    ("not null", (Test::Null, true)),
    ("exists", (Test::Null, true)),
    ("not exists", (Test::Null, false)),
    ("in", (Test::OneOf, false)),
    ("not in", (Test::OneOf, true)),
    ("all of", (Test::AllOf, false)),
];
const ASCII_SLIPS: &[(&str, &str)] = &[(">=", "≥"), ("<=", "≤"), ("!=", "≠"), ("==", "=")];
const FOR_NUMBERS_AND_TEXT: &[(&str, &str)] = &[("=", "is"), ("≠", "is not")];

impl Test {
    /// What it takes beside null, for which it is false.
    fn kinds(self) -> Kinds {
        match self {
            Self::Contains => Kinds::STR | Kinds::LIST,
            Self::Affix(_) => Kinds::STR,
            Self::Is | Self::IsNot => Kinds::STR | Kinds::BOOL,
            Self::Compare(_) => Kinds::NUMBER | Kinds::BOOL,
            Self::Filled | Self::Null | Self::OneOf | Self::AllOf => Kinds::SET,
        }
    }
}

/// The value that a condition tests.
pub struct Operand<'o> {
    pub value: &'o Expr,
    pub ty: &'o Type,
    pub may_be_null: bool,
}

/// Joins conditions as `logical_operator` says.
pub fn combine(owner: Node, mut conditions: Vec<Expr>) -> Expr {
    match conditions.len() {
        1 => conditions.remove(0),
        _ if needs_all(owner) => Expr::and(conditions),
        _ => Expr::or(conditions),
    }
}

pub fn needs_all(owner: Node) -> bool {
    owner.at("logical_operator").text() != "or"
}

impl<'a> Builder<'a> {
    /// One condition, which fails where its variable is missing or of the wrong type.
    pub fn condition(&mut self, condition: Node<'a>, missing: Missing) -> Expr {
        let read = self.read_required(condition, "variable_selector", missing);
        let Some((test, is_negated)) = self.operator(condition) else { return broken() };
        if !read.ty.kinds().without(Kinds::NULL).meets(test.kinds()) {
            self.report_wrong_operator(condition, &read);
            return broken();
        }
        let of_files = condition.at("sub_variable_condition");
        let holds = if matches!(test, Test::Contains | Test::AllOf) && of_files.at("conditions").is_truthy() {
            self.test_files(&read.value, of_files)
        } else {
            let operand = Operand { value: &read.value, ty: &read.ty, may_be_null: !read.is_sure };
            negated(is_negated, self.test(test, &operand, condition.at("value")))
        };
        // A text that lacks "0" lacks "100", but a list need not, so the analysis must know which it is.
        let kinds =
            if matches!(test, Test::Contains) { test.kinds().only(read.ty.kinds()) } else { test.kinds() };
        let (kinds, holds) = (kinds | Kinds::NULL, holds.at(condition.span()));
        if read.is_surely(kinds) {
            return holds;
        }
        Expr::and([Expr::or([is(kinds, &read.value), read.refusal(kinds)]), holds]).at(condition.span())
    }

    /// A condition on an item of a list, or with a `key` on that attribute of a file.
    pub fn item_condition(&mut self, condition: Node<'a>, operand: &Operand) -> Expr {
        let Some((test, is_negated)) = self.operator(condition) else { return broken() };
        negated(is_negated, self.test(test, operand, condition.at("value")))
    }

    /// As in Dify, the outer operator is not looked at, and a negative test must hold of every file.
    fn test_files(&mut self, files: &Expr, of_files: Node<'a>) -> Expr {
        let files = Expr::or([files.clone(), Expr::list([])]);
        let tests = of_files.at("conditions").items().map(|condition| {
            let (key, expected) = (condition.at("key").text(), condition.at("value").text());
            let mut value = Expr::from(FILE).lookup(key);
            if key == "extension" {
                value = with_dot_as(expected, value);
            }
            let holds =
                self.item_condition(condition, &Operand { value: &value, ty: &Type::Any, may_be_null: true });
            let of_all = condition.at("comparison_operator").text().contains("not");
            let telling = Expr::map(FILE, files.clone(), Some(negated(of_all, holds)), FILE.into());
            Expr::op(if of_all { Op::Not } else { Op::Bool }, [telling])
        });
        combine(of_files, tests.collect())
    }

    fn operator(&mut self, condition: Node) -> Option<(Test, bool)> {
        let written = condition.at("comparison_operator");
        let Some((_, meant)) = ASCII_SLIPS.iter().find(|(slip, _)| *slip == written.text()) else {
            return self.choice(condition, "comparison_operator", OPERATORS);
        };
        let message = format!("Dify has no operator `{}`, so it refuses the node", written.text());
        let finding =
            Finding::new(Rule::InvalidNode, written.span(), message).help(format!("write `{meant}`"));
        self.refuse(finding.fix(fixes::choosing(format!("write `{meant}`"), written.replace(meant))));
        None
    }

    fn report_wrong_operator(&mut self, condition: Node, read: &Read) {
        let (operator, is_text) = (condition.at("comparison_operator"), read.ty.kinds() == Kinds::STR);
        let (written, name, ty) = (operator.text(), &read.name, describe(&read.ty));
        let message = format!("`{name}` is {ty}, which `{written}` cannot test, so the node fails");
        let finding = Finding::new(Rule::TypeMismatch, operator.span(), message);
        let meant = FOR_NUMBERS_AND_TEXT.iter().find_map(|&(for_number, for_text)| match read.ty.kinds() {
            _ if is_text && written == for_number => Some(for_text),
            Kinds::NUMBER if written == for_text => Some(for_number),
            _ => None,
        });
        self.report(match meant {
            Some(meant) => finding
                .help(format!("write `{meant}`"))
                .fix(fixes::choosing(format!("write `{meant}`"), operator.replace(meant))),
            None => finding.help("choose another operator, or convert the value in a code node"),
        });
    }

    fn test(&mut self, test: Test, operand: &Operand, expected: Node<'a>) -> Expr {
        let value = || operand.value.clone();
        let filled = || Expr::op(Op::Bool, [value()]);
        let holds = match test {
            Test::Filled => return filled(),
            Test::Null => return is(Kinds::NULL, operand.value),
            Test::OneOf => {
                let whole = self.expected(expected, operand.ty);
                return Expr::and([filled(), Expr::op(Op::In, [value(), whole])]);
            }
            Test::AllOf => {
                let parts =
                    expected.items().map(|part| Expr::op(Op::In, [Expr::constant(part.to_value()), value()]));
                return Expr::and(
                    [filled(), is(Kinds::STR | Kinds::LIST, operand.value)].into_iter().chain(parts),
                );
            }
            Test::Is => return self.is_equal(operand, expected),
            Test::IsNot => negated(true, self.is_equal(operand, expected)),
            Test::Compare(op) => Expr::op(op.clone(), [value(), self.expected_number(expected, operand.ty)]),
            Test::Contains | Test::Affix(_) => {
                let part = self.expected(expected, item(operand.ty));
                let may_be_empty = !part.as_constant().is_some_and(Value::is_truthy);
                let holds = match test {
                    Test::Affix(op) => Expr::op(op.clone(), [value(), part]),
                    _ => Expr::op(Op::In, [part, value()]),
                };
                // To Dify an empty text holds nothing, not even the empty text.
                if may_be_empty {
                    return Expr::and([filled(), holds]);
                }
                holds
            }
        };
        if operand.may_be_null { Expr::and([is(test.kinds(), operand.value), holds]) } else { holds }
    }

    fn is_equal(&mut self, operand: &Operand, expected: Node<'a>) -> Expr {
        let equals = |other| Expr::op(Op::Eq, [operand.value.clone(), other]);
        let as_written = equals(self.expected(expected, operand.ty));
        match flag(expected) {
            Some(flag) if operand.ty.is_any() => Expr::or([as_written, equals(Expr::constant(flag))]),
            _ => as_written,
        }
    }

    /// What a value of this type is compared with.
    fn expected(&mut self, expected: Node<'a>, ty: &Type) -> Expr {
        match expected.kind() {
            _ if *ty == Type::Bool && !expected.text().contains("{{#") => match flag(expected) {
                Some(flag) => Expr::constant(flag),
                None => self.report_unreadable(expected, "`true` or `false`"),
            },
            _ if *ty == Type::Bool => {
                let text = Expr::op(Op::Lower, [self.template(expected, Missing::PRINTED)]);
                Expr::op(Op::FromJson, [text])
            }
            tree::Kind::List | tree::Kind::Bool => Expr::constant(expected.to_value()),
            _ => {
                // The engine takes a bare 0 or 1 for a boolean, which compares as that number.
                if !matches!(expected.int(), Some(0 | 1)) {
                    self.require_text(expected);
                }
                self.template(expected, Missing::PRINTED)
            }
        }
    }

    fn expected_number(&mut self, expected: Node<'a>, ty: &Type) -> Expr {
        let written = self.expected(expected, ty);
        match written.as_constant() {
            Some(Value::Str(text)) => {
                match parse_int(text).map(Value::Int).or(parse_float(text).map(Value::Float)) {
                    Some(number) => Expr::constant(number).at(expected.span()),
                    None => self.report_unreadable(expected, "a number"),
                }
            }
            Some(_) => written,
            None => Expr::op(Op::Float, [written]),
        }
    }

    fn report_unreadable(&mut self, expected: Node, wanted: &str) -> Expr {
        let message = match expected.text() {
            "" => "the condition has no value to compare with, so the node fails".into(),
            text => format!("`{text}` is not {wanted}, so the node fails"),
        };
        self.report(
            Finding::new(Rule::TypeMismatch, self.span_of(expected), message).help(format!("write {wanted}")),
        );
        Expr::unknown(Kinds::SET, [])
    }
}

fn flag(expected: Node) -> Option<bool> {
    expected.bool().or(match expected.text() {
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => None,
    })
}

/// A file's extension, with its dot only if `expected` has one.
fn with_dot_as(expected: &str, extension: Expr) -> Expr {
    let text = Expr::op(Op::Text, [extension]);
    let has_dot = Expr::op(Op::StartsWith, [text.clone(), Expr::constant(".")]);
    let rest = Expr::op(Op::Slice, [text.clone(), Expr::constant(1), Expr::constant(Value::Null)]);
    let dot = if expected.starts_with('.') { "." } else { "" };
    Expr::op(Op::Text, [Expr::constant(dot), Expr::choose(has_dot, rest, text)])
}

fn negated(is_negated: bool, test: Expr) -> Expr {
    if is_negated { Expr::op(Op::Not, [test]) } else { test }
}

fn broken() -> Expr {
    Expr::unknown(Kinds::BOOL, [])
}
