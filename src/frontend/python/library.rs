//! What Python's operators, builtins and methods do to symbols.

use crate::frontend::code::graph::{Graph, Id, Symbol};
use crate::frontend::code::run::{Conduct, Dialect, Library, Run};
use crate::frontend::code::traits::{CONTAINERS, Regions, Traits};
use crate::frontend::code::tree::{Operator, Term};
use crate::ir::{Kinds, Language, Op, Value};

pub(super) struct Python;

const NUMERIC: Kinds = Kinds(Kinds::NUMBER.0 | Kinds::BOOL.0);

/// The conduct of a function or method, and the kinds of its result where that is plain data.
fn known(name: Option<&str>, member: Option<&str>) -> (Conduct, Option<Kinds>) {
    let inspects = |kinds| (Conduct::Inspects, Some(kinds));
    match (name, member) {
        (Some("str" | "repr" | "format" | "chr"), None) | (Some("json"), Some("dumps")) => {
            inspects(Kinds::STR)
        }
        (Some("len" | "int" | "ord"), None) => inspects(Kinds::INT),
        (Some("float"), None) => inspects(Kinds::FLOAT),
        (Some("bool" | "any" | "all" | "isinstance" | "hasattr"), None) => inspects(Kinds::BOOL),
        (Some("print"), None) => inspects(Kinds::NULL),
        (Some("json"), Some("loads")) => inspects(Kinds::SET),
        (Some("type" | "range" | "abs" | "round" | "json"), None) => (Conduct::Inspects, None),
        (Some("list" | "sorted"), None) => (Conduct::Reads, Some(Kinds::LIST)),
        (Some("dict"), None) => (Conduct::Reads, Some(Kinds::RECORD)),
        (
            Some(
                "min" | "max" | "sum" | "set" | "tuple" | "enumerate" | "zip" | "reversed" | "next" | "iter",
            ),
            None,
        ) => (Conduct::Reads, None),
        (Some("re" | "math" | "html" | "time" | "base64"), Some(_)) => (Conduct::Inspects, None),
        (_, Some("get" | "items" | "keys" | "values" | "copy")) => (Conduct::Reads, None),
        (None, Some(method)) => match method {
            "lower" | "upper" | "strip" | "lstrip" | "rstrip" | "replace" | "join" | "format" | "title" => {
                inspects(Kinds::STR)
            }
            "startswith" | "endswith" | "isdigit" => inspects(Kinds::BOOL),
            "count" | "find" | "rfind" | "index" => inspects(Kinds::INT),
            "split" | "rsplit" | "splitlines" => inspects(Kinds::LIST),
            _ => (Conduct::Unknown, None),
        },
        _ => (Conduct::Unknown, None),
    }
}

impl Dialect for Python {
    fn language(&self) -> Language {
        Language::Python
    }

    fn library(&self) -> Library {
        |name, member| known(name, member).0
    }

    fn result_kinds(&self, name: Option<&str>, member: Option<&str>) -> Option<Kinds> {
        known(name, member).1
    }

    fn truth(&self, graph: &mut Graph, value: Id) -> Id {
        match &graph[value].symbol {
            Symbol::List(items) => graph.constant(!items.is_empty()),
            _ if graph.traits(value).own.meets(Regions::WILD) => graph.unknown(Kinds::BOOL, &[value]),
            _ => graph.same_length(value),
        }
    }

    fn operator(&self, run: &mut Run, operator: Operator, operands: &[Id]) -> Option<Id> {
        let graph = &mut run.graph;
        match (operator, operands) {
            (Operator::Item, &[whole, key]) => item(run, whole, key),
            (Operator::Same, &[value, other]) if graph.is(other, Kinds::NULL) => {
                Some(graph.has_kind(value, Kinds::NULL))
            }
            (Operator::Same, &[value, other]) if graph.is(other, Kinds::BOOL) && graph.is_json(value) => {
                let (is_boolean, equals) =
                    (graph.has_kind(value, Kinds::BOOL), graph.test(Op::Eq, &[value, other]));
                Some(graph.and(is_boolean, equals))
            }
            (Operator::Same, _) => Some(graph.unknown(Kinds::BOOL, operands)),
            (Operator::Common(Op::Is(kinds)), &[value]) if graph.is_json(value) => {
                Some(graph.has_kind(value, *kinds))
            }
            (Operator::Common(Op::Is(_)), _) => Some(graph.unknown(Kinds::BOOL, operands)),
            (Operator::Common(Op::Text), _) => Some(graph.written(operands, Kinds::SET)),
            (Operator::Common(Op::In), &[part, whole]) => Some(contains(run, part, whole)),
            (
                Operator::Common(op @ (Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge)),
                &[left, right],
            ) => Some(compare(run, op, [left, right])),
            (Operator::Common(op), _) if operands.iter().all(|each| graph.is_json(*each)) => {
                arithmetic(run, op, operands)
            }
            _ => None,
        }
    }

    fn function(&self, run: &mut Run, name: &str, member: Option<&str>, arguments: &[Id]) -> Option<Id> {
        let graph = &mut run.graph;
        if !arguments.iter().all(|each| graph.is_json(*each)) {
            return None;
        }
        let step = match (name, member, arguments) {
            ("str", None, [_]) => return Some(graph.written(arguments, Kinds::SET)),
            ("print", None, _) => return Some(graph.constant(Value::Null)),
            ("bool", None, &[value]) => return Some(graph.test(Op::Bool, &[graph.same_length(value)])),
            ("list", None, &[value]) => return Some(copy(run, value, Kinds::LIST)),
            ("dict", None, &[value]) => return Some(copy(run, value, Kinds::RECORD)),
            ("list" | "dict", None, []) => {
                let own = graph.region();
                return Some(if name == "list" {
                    graph.list(Vec::new(), own)
                } else {
                    graph.dict(None, Default::default(), own)
                });
            }
            ("len", None, &[value]) => graph.op(Op::Len, &[graph.same_length(value)], Kinds::INT),
            ("int", None, &[value]) => graph.op(Op::Int, &[graph.unchanged(value)], Kinds::INT),
            ("float", None, &[value]) => graph.op(Op::Float, &[graph.unchanged(value)], Kinds::FLOAT),
            ("min" | "max", None, [_, _, ..]) if arguments.iter().any(|each| graph.is(*each, NUMERIC)) => {
                let numbers: Vec<_> = arguments.iter().map(|each| graph.unchanged(*each)).collect();
                graph.op(
                    if name == "min" { Op::Min } else { Op::Max },
                    &numbers,
                    graph.union(arguments).kinds.only(NUMERIC),
                )
            }
            ("json", Some("loads"), &[text]) => {
                // What it holds is plain data, unlike that of other unknown values.
                let (value, inner) = (graph.unknown(Kinds::SET, &[text]), graph.region());
                let traits = Traits { inner, ..graph.traits(value) };
                let value = graph.with_traits(value, traits);
                run.may_raise();
                return Some(value);
            }
            _ => return None,
        };
        Some(run.raises_with(step))
    }

    fn method<'a>(&self, run: &mut Run<'a>, place: &Term<'a>, name: &str, values: &[Id]) -> Option<Id> {
        let (&own, arguments) = values.split_first().filter(|(own, _)| run.graph.is_json(**own))?;
        let graph = &mut run.graph;
        let text = graph.unchanged(own);
        let step = match (name, arguments) {
            ("get", &[key, ref default @ ..]) if default.len() < 2 && graph.is_json(key) => {
                let found = match graph.as_text(key) {
                    Some(key) => graph.field(own, key),
                    None => graph.part(Op::Lookup, own, key),
                };
                let default = default.first().copied().unwrap_or_else(|| graph.constant(Value::Null));
                let value = graph.first_set(found, default);
                run.as_record(own);
                run.requires(|graph| graph.has_kind(key, Kinds::ALL.without(CONTAINERS)));
                return Some(value);
            }
            ("copy", []) => {
                run.requires(|graph| graph.has_kind(own, CONTAINERS));
                return Some(run.graph.shallow_copy(own));
            }
            ("lower", []) => graph.op(Op::Lower, &[text], Kinds::STR),
            ("upper", []) => graph.op(Op::Upper, &[text], Kinds::STR),
            ("strip", []) => graph.op(Op::Trim, &[text], Kinds::STR),
            ("startswith", &[part]) if graph.is_json(part) => graph.test(Op::StartsWith, &[text, part]),
            ("endswith", &[part]) if graph.is_json(part) => graph.test(Op::EndsWith, &[text, part]),
            _ => return in_place(run, place, name, own, arguments),
        };
        Some(run.raises_with(step))
    }
}

fn item(run: &mut Run, whole: Id, key: Id) -> Option<Id> {
    let graph = &mut run.graph;
    match (&graph[whole].symbol, graph.as_text(key), graph.as_constant(key)) {
        (Symbol::Dict(..), Some(key), _) => {
            let field = graph.field(whole, key);
            Some(run.present(field))
        }
        (Symbol::List(items), _, Some(Value::Int(index))) if (0..items.len() as i64).contains(&index) => {
            Some(items[index as usize])
        }
        _ if graph.is_json(key) && !graph.traits(whole).all().meets(Regions::WILD) => {
            let found = graph.part(Op::Index, whole, key);
            Some(run.raises_with(found))
        }
        _ => None,
    }
}

fn contains(run: &mut Run, part: Id, whole: Id) -> Id {
    let graph = &mut run.graph;
    if let (Symbol::Dict(..), Some(key)) = (&graph[whole].symbol, graph.as_text(part)) {
        let field = graph.field(whole, key);
        return graph.has_kind(field, Kinds::SET);
    }
    let is_plain = match &graph[whole].symbol {
        Symbol::List(items) => items.iter().all(|item| graph.is_json_throughout(*item)),
        _ => graph.is_json_throughout(whole),
    };
    let part = if graph.traits(whole).inner == Regions::NONE { graph.unchanged(part) } else { part };
    if is_plain && graph.is_json_throughout(part) {
        let test = graph.test(Op::In, &[part, whole]);
        return run.raises_with(test);
    }
    run.may_raise();
    run.graph.unknown(Kinds::BOOL, &[part, whole])
}

fn compare(run: &mut Run, op: &Op, sides: [Id; 2]) -> Id {
    let graph = &mut run.graph;
    // Against a plain value, what a container holds does not matter.
    let is_shallow = sides.iter().any(|side| !graph.kinds(*side).meets(CONTAINERS));
    let is_plain =
        |side: &Id| if is_shallow { graph.is_json(*side) } else { graph.is_json_throughout(*side) };
    if !sides.iter().all(is_plain) {
        run.may_raise();
        return run.graph.unknown(Kinds::BOOL, &sides);
    }
    let test = graph.test(op.clone(), &sides.map(|side| graph.unchanged(side)));
    if matches!(op, Op::Eq | Op::Ne) { test } else { run.raises_with(test) }
}

fn arithmetic(run: &mut Run, op: &Op, operands: &[Id]) -> Option<Id> {
    let graph = &mut run.graph;
    let (first, last) = (graph.kinds(operands[0]), graph.kinds(*operands.last()?));
    let number = if (first | last).is_within(Kinds::INT | Kinds::BOOL) { Kinds::INT } else { Kinds::NUMBER };
    let sequences = Kinds::STR | Kinds::LIST;
    let kinds = match op {
        Op::Add if first.meets(NUMERIC) && last.meets(NUMERIC) => number | first.only(last).only(sequences),
        Op::Add => first.only(last).only(sequences),
        Op::Mul => number | (first | last).only(sequences),
        // On text it formats.
        Op::Mod if first.meets(Kinds::STR) && (!first.meets(NUMERIC) || !last.is_within(NUMERIC)) => {
            return None;
        }
        Op::Sub | Op::FloorDiv | Op::Mod | Op::Neg => number,
        Op::Div => Kinds::FLOAT,
        Op::Slice => first.only(sequences),
        _ => return None,
    };
    let plain = |each: &Id| if kinds.meets(CONTAINERS) { *each } else { graph.unchanged(*each) };
    let operands: Vec<_> = operands.iter().map(plain).collect();
    let result = graph.op(op.clone(), &operands, kinds);
    Some(run.raises_with(result))
}

/// `list(value)` or `dict(value)`.
fn copy(run: &mut Run, value: Id, kind: Kinds) -> Id {
    if !run.graph.is(value, kind) {
        run.may_raise();
    }
    let graph = &mut run.graph;
    let (is_same, other) = (graph.has_kind(value, kind), graph.unknown(kind, &[value]));
    let either = graph.choose(is_same, value, other);
    let copied = graph.shallow_copy(either);
    graph.narrow(copied, kind)
}

fn in_place<'a>(run: &mut Run<'a>, place: &Term<'a>, name: &str, own: Id, arguments: &[Id]) -> Option<Id> {
    let graph = &mut run.graph;
    let is_list = |graph: &mut Graph| graph.has_kind(own, Kinds::LIST);
    let added = graph.union(arguments);
    let position = arguments.first().map_or(Some(-1), |index| graph.as_constant(*index)?.as_int());
    match (name, arguments) {
        ("append", &[item]) => {
            let more = graph.list(vec![item], Regions::NONE);
            run.requires(is_list);
            run.extend(place, own, more);
        }
        ("extend", &[more]) if graph.is(more, Kinds::LIST) => {
            run.requires(is_list);
            run.extend(place, own, more);
        }
        // A dict has no keys but texts here, so it raises too.
        ("pop", [] | [_])
            if matches!(position, Some(0 | -1))
                && (graph.is(own, Kinds::LIST)
                    || arguments.is_empty()
                    || graph.is_json_throughout(graph.same_length(own))) =>
        {
            run.requires(is_list);
            return Some(run.take_end(place, own, position == Some(0), Op::Index));
        }
        ("update", &[more])
            if let (None, fields) = graph.open(more)
                && fields.values().all(|(field, _)| !graph.kinds(*field).meets(Kinds::UNSET)) =>
        {
            let (base, mut all) = graph.open(own);
            all.extend(fields);
            let new = graph.dict(base, all, Regions::NONE);
            run.as_record(own);
            run.mutate(place, own, new, Traits { own: Regions::NONE, ..added });
        }
        ("pop" | "popitem" | "setdefault", _) => {
            let held = Traits { own: Regions::NONE, ..graph.traits(own) };
            run.disturb(place, own, added);
            return Some(run.anything(held.or(added)));
        }
        ("extend" | "insert" | "remove" | "clear" | "reverse" | "sort" | "update", _) => {
            run.disturb(place, own, added)
        }
        _ => return None,
    }
    Some(run.graph.constant(Value::Null))
}
