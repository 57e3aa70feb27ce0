//! What JavaScript's operators, builtins and methods do to symbols.
//!
//! JavaScript converts where Python raises. So each operator is the common one under a test of the
//! kinds on which the two agree, and unknown otherwise.

use crate::frontend::code::graph::{Graph, Id, Symbol};
use crate::frontend::code::run::{Conduct, Dialect, Library, Run};
use crate::frontend::code::traits::{CONTAINERS, Regions, Traits};
use crate::frontend::code::tree::{Operator, Term};
use crate::ir::{Kinds, Language, Op, Value};

pub(super) struct JavaScript;

/// JSON writes `NaN` as null.
pub(super) const COMPUTED: Kinds = Kinds(Kinds::NUMBER.0 | Kinds::NULL.0);
const MISSING: Kinds = Kinds(Kinds::NULL.0 | Kinds::UNSET.0);

/// What every object inherits, and the methods of arrays and texts that could be taken for fields.
const INHERITED: [&str; 5] = ["__proto__", "constructor", "hasOwnProperty", "toString", "valueOf"];
const METHODS: &str = "at concat entries every fill filter find flat forEach includes indexOf join keys link map match \
    pop push reduce repeat replace reverse search shift slice some sort splice split sub trim unshift values";

/// The conduct of a function or method, and the kinds of its result where that is plain data.
fn known(name: Option<&str>, member: Option<&str>) -> (Conduct, Option<Kinds>) {
    let inspects = |kinds| (Conduct::Inspects, Some(kinds));
    match (name, member) {
        (Some("String"), None) => inspects(Kinds::STR),
        (Some("Boolean" | "isNaN"), None) | (Some("Array"), Some("isArray")) => inspects(Kinds::BOOL),
        (Some("Number" | "parseInt" | "parseFloat"), None) | (Some("Math"), Some(_)) => inspects(COMPUTED),
        (Some("JSON"), Some("stringify")) => inspects(Kinds::STR | Kinds::UNSET),
        (Some("JSON"), Some("parse")) => inspects(Kinds::SET),
        (Some("console"), Some(_)) => inspects(Kinds::UNSET),
        (Some("Object"), Some("keys" | "values" | "entries")) => (Conduct::Reads, Some(Kinds::LIST)),
        (
            None,
            Some("toLowerCase" | "toUpperCase" | "trim" | "replace" | "join" | "substring" | "toString"),
        ) => inspects(Kinds::STR),
        (None, Some("includes" | "startsWith" | "endsWith" | "hasOwnProperty")) => inspects(Kinds::BOOL),
        (None, Some("indexOf")) => inspects(Kinds::INT),
        (None, Some("split")) => inspects(Kinds::LIST),
        (None, Some("slice" | "concat")) => (Conduct::Reads, Some(Kinds::STR | Kinds::LIST)),
        _ => (Conduct::Unknown, None),
    }
}

impl Dialect for JavaScript {
    fn language(&self) -> Language {
        Language::JavaScript
    }

    fn library(&self) -> Library {
        |name, member| known(name, member).0
    }

    fn result_kinds(&self, name: Option<&str>, member: Option<&str>) -> Option<Kinds> {
        known(name, member).1
    }

    fn truth(&self, graph: &mut Graph, value: Id) -> Id {
        if !graph.is_json(value) {
            return graph.unknown(Kinds::BOOL, &[value]);
        }
        if !graph.kinds(value).meets(CONTAINERS) {
            return value;
        }
        let (is_object, plain) = (graph.has_kind(value, CONTAINERS), graph.unchanged(value));
        let truth = graph.test(Op::Bool, &[plain]);
        graph.or(is_object, truth)
    }

    fn operator(&self, run: &mut Run, operator: Operator, operands: &[Id]) -> Option<Id> {
        let graph = &mut run.graph;
        let is_json = operands.iter().all(|each| graph.is_json(*each));
        Some(match (operator, operands) {
            (Operator::Common(Op::FirstSet), &[value, fallback]) => graph.first_set(value, fallback),
            (Operator::Common(Op::Is(kinds)), &[value]) => graph.has_kind(value, *kinds),
            (Operator::Item, &[whole, key]) if is_json => item(run, whole, key)?,
            (Operator::TypeOf, &[value]) if is_json => type_of(graph, value),
            (Operator::TypeOf, _) => graph.unknown(Kinds::STR, operands),
            (Operator::Same | Operator::Common(Op::Eq), &[left, right]) => {
                equals(graph, left, right, operator == Operator::Same)
            }
            (Operator::Common(op @ (Op::Lt | Op::Le | Op::Gt | Op::Ge)), _) => {
                on(graph, Kinds::NUMBER, op, operands, [Kinds::BOOL; 2])
            }
            (Operator::Common(Op::Add), _) if operands.iter().any(|each| graph.is(*each, Kinds::STR)) => {
                graph.written(operands, Kinds::STR | Kinds::INT)
            }
            (Operator::Common(Op::Add), _) => {
                on(graph, Kinds::INT, &Op::Add, operands, [Kinds::INT, COMPUTED | Kinds::STR])
            }
            (Operator::Common(op), _) => on(graph, Kinds::INT, op, operands, [Kinds::INT, COMPUTED]),
            _ => return None,
        })
    }

    fn function(&self, run: &mut Run, name: &str, member: Option<&str>, arguments: &[Id]) -> Option<Id> {
        let graph = &mut run.graph;
        let on_integers =
            |graph: &mut Graph, op, operands| on(graph, Kinds::INT, &op, operands, [Kinds::INT, COMPUTED]);
        Some(match (name, member, arguments) {
            ("Number" | "parseInt" | "parseFloat", None, [_])
            | ("Math", Some("floor" | "ceil" | "round" | "trunc"), [_]) => {
                on_integers(graph, Op::Int, arguments)
            }
            ("parseInt", None, [_, base]) if graph.as_constant(*base) == Some(10.into()) => {
                on_integers(graph, Op::Int, &arguments[..1])
            }
            ("Math", Some("min"), [_, _, ..]) => on_integers(graph, Op::Min, arguments),
            ("Math", Some("max"), [_, _, ..]) => on_integers(graph, Op::Max, arguments),
            ("Array", Some("isArray"), &[value]) if graph.is_json(value) => {
                graph.has_kind(value, Kinds::LIST)
            }
            _ => return None,
        })
    }

    fn method<'a>(&self, run: &mut Run<'a>, place: &Term<'a>, name: &str, values: &[Id]) -> Option<Id> {
        let (&own, arguments) = values.split_first().filter(|(own, _)| run.graph.is_json(**own))?;
        let graph = &mut run.graph;
        let are_integers = arguments.iter().all(|each| graph.is(*each, Kinds::INT));
        Some(match (name, arguments) {
            ("toLowerCase", []) => on(graph, Kinds::STR, &Op::Lower, values, [Kinds::STR; 2]),
            ("toUpperCase", []) => on(graph, Kinds::STR, &Op::Upper, values, [Kinds::STR; 2]),
            ("startsWith", [_]) => on(graph, Kinds::STR, &Op::StartsWith, values, [Kinds::BOOL; 2]),
            ("endsWith", [_]) => on(graph, Kinds::STR, &Op::EndsWith, values, [Kinds::BOOL; 2]),
            ("includes", &[part]) => on(graph, Kinds::STR, &Op::In, &[part, own], [Kinds::BOOL; 2]),
            // Texts are cut by units of UTF-16.
            ("slice", [_] | [_, _]) if are_integers => {
                let stop = arguments.get(1).copied().unwrap_or_else(|| graph.constant(Value::Null));
                let (is_list, part) = (
                    graph.has_kind(own, Kinds::LIST),
                    graph.op(Op::Slice, &[own, arguments[0], stop], Kinds::LIST),
                );
                let text = graph.unknown(Kinds::STR, &[own]);
                graph.choose(is_list, part, text)
            }
            ("push", _) if !graph.union(arguments).kinds.meets(Kinds::UNSET) => {
                let more = graph.list(arguments.to_vec(), Regions::NONE);
                run.extend(place, own, more);
                run.graph.unknown(Kinds::INT, values)
            }
            ("shift" | "pop", []) => run.take_end(place, own, name == "shift", Op::Lookup),
            _ => return None,
        })
    }
}

/// `op` where all operands are of `kinds`. `gives` are the kinds of the result then, and otherwise.
fn on(graph: &mut Graph, kinds: Kinds, op: &Op, operands: &[Id], gives: [Kinds; 2]) -> Id {
    let otherwise = graph.unknown(gives[1], operands);
    if !operands.iter().all(|each| graph.is_json(*each)) {
        return otherwise;
    }
    let mut applies = graph.constant(true);
    for operand in operands {
        let fits = graph.has_kind(*operand, kinds);
        applies = if graph.as_truth(fits) == Some(true) { applies } else { graph.and(applies, fits) };
    }
    let plain: Vec<_> = operands.iter().map(|each| graph.unchanged(*each)).collect();
    let result = if *op == Op::Int {
        graph.with_traits(plain[0], graph.traits(plain[0]).of(Kinds::INT))
    } else {
        graph.op(op.clone(), &plain, gives[0])
    };
    graph.choose(applies, result, otherwise)
}

fn equals(graph: &mut Graph, left: Id, right: Id, is_strict: bool) -> Id {
    let (value, other) = if graph.kinds(left).0.is_power_of_two() { (right, left) } else { (left, right) };
    let operands = [value, other];
    let kind = match graph.kinds(other) {
        kind @ (Kinds::NULL | Kinds::UNSET) => {
            return graph.has_kind(value, if is_strict { kind } else { MISSING });
        }
        kind @ (Kinds::STR | Kinds::BOOL) => kind,
        kinds if kinds.is_within(Kinds::NUMBER) => Kinds::NUMBER,
        _ => return on(graph, Kinds::NUMBER, &Op::Eq, &operands, [Kinds::BOOL; 2]),
    };
    if !graph.is_json(value) {
        return graph.unknown(Kinds::BOOL, &operands);
    }
    let same = graph.test(Op::Eq, &[graph.unchanged(value), other]);
    // Only a boolean and a number are equal for the IR and not strictly.
    if is_strict && kind == Kinds::STR {
        return same;
    }
    let fits = graph.has_kind(value, if is_strict { kind } else { kind | MISSING });
    let otherwise = if is_strict { graph.constant(false) } else { graph.unknown(Kinds::BOOL, &operands) };
    graph.choose(fits, same, otherwise)
}

fn type_of(graph: &mut Graph, value: Id) -> Id {
    let names = [
        (Kinds::UNSET, "undefined"),
        (Kinds::BOOL, "boolean"),
        (Kinds::NUMBER, "number"),
        (Kinds::STR, "string"),
    ];
    let object = graph.text("object");
    names.into_iter().fold(object, |otherwise, (kinds, name)| {
        let (fits, name) = (graph.has_kind(value, kinds), graph.text(name));
        graph.choose(fits, name, otherwise)
    })
}

fn item(run: &mut Run, whole: Id, key: Id) -> Option<Id> {
    let graph = &mut run.graph;
    let is_dict = matches!(graph[whole].symbol, Symbol::Dict(..));
    let (fits, found) = match graph.as_text(key) {
        Some(name) if INHERITED.contains(&name) => return None,
        Some("length") if !is_dict => {
            (graph.has_kind(whole, Kinds::LIST), graph.op(Op::Len, &[graph.same_length(whole)], Kinds::INT))
        }
        Some(name)
            if is_dict
                || name.parse::<u32>().is_err() && !METHODS.split(' ').any(|method| method == name) =>
        {
            return Some(graph.field(whole, name));
        }
        Some(_) => return None,
        None => {
            let zero = graph.constant(0);
            let tests = [
                graph.has_kind(whole, Kinds::LIST),
                graph.has_kind(key, Kinds::INT),
                graph.test(Op::Ge, &[key, zero]),
            ];
            (tests.into_iter().reduce(|all, test| graph.and(all, test))?, graph.part(Op::Lookup, whole, key))
        }
    };
    // It is plain data if all that the container holds is.
    let Traits { inner, reads, .. } = graph.traits(whole);
    let otherwise = graph.add(Symbol::Unknown, Traits { kinds: Kinds::ALL, own: inner, inner, reads });
    Some(graph.choose(fits, found, otherwise))
}
