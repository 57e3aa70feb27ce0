//! What is learnt from the text of a program.

use wfc::frontend::code::Program;
use wfc::frontend::{javascript, python};
use wfc::ir::{CodeForm, Expr, ExprKind, Kinds, VarId};
use wfc::source::{Snippet, Span};

type Reader = fn(&Snippet, CodeForm, &[(&str, Expr)]) -> Program;

const VARIABLES: [&str; 3] = ["i", "xs", "s"];

fn read(reader: Reader, form: CodeForm, source: &str) -> Program {
    let state = Expr::record(VARIABLES.iter().zip(0..).map(|(name, index)| (*name, VarId(index).into())));
    reader(&Snippet::verbatim(source, 0), form, &[("state", state)])
}

/// An expression in short, with `?` for what is unknown and each local written out.
pub fn show(expr: &Expr, locals: &[&(wfc::ir::LocalId, Expr)]) -> String {
    let mut parts = Vec::new();
    expr.for_each_child(|child| parts.push(child));
    let call = |name: &str| {
        format!("{name}({})", parts.iter().map(|part| show(part, locals)).collect::<Vec<_>>().join(" "))
    };
    match &expr.kind {
        ExprKind::Const(value) => value.python_repr(),
        ExprKind::Var(variable) => VARIABLES[variable.index()].into(),
        ExprKind::Local(local) => {
            locals.iter().rfind(|(own, _)| own == local).map_or("_".into(), |(_, value)| show(value, locals))
        }
        ExprKind::Let(bound, body) => show(body, &locals.iter().copied().chain(bound).collect::<Vec<_>>()),
        ExprKind::Record(fields) => {
            let fields: Vec<_> =
                fields.iter().map(|(key, field)| format!("{key}: {}", show(field, locals))).collect();
            format!("{{{}}}", fields.join(", "))
        }
        ExprKind::Unknown(_) => "?".into(),
        ExprKind::Op(op, _) => call(format!("{op:?}").split('(').next().unwrap()),
        other => call(format!("{other:?}").split('(').next().unwrap()),
    }
}

#[test]
fn a_counter_stays_visible_whatever_happens_around_it() {
    let distractions = [
        "xs.append(i)",
        "print(f'item {i}')",
        "import requests\nrequests.post('a', json={'n': i, 'all': xs})",
        "for x in xs:\n  x['n'] = i\n  seen = [y for y in xs if y != x]",
        "try:\n  xs = json.loads(xs[i])\nexcept Exception as e:\n  xs = str(e)",
        "def walk(x):\n  return [walk(y) for y in x]\nxs = walk(xs)",
        "class A:\n  def f(self, i):\n    i += 1\nA().f(i)",
        "xs.sort(key=lambda x: x['a'])",
    ];
    for distraction in distractions {
        let source = format!("i = state.get('i', 0)\nxs = state['xs']\n{distraction}\n{{'i': i + 1}}");
        let summary = read(python::read, CodeForm::Script, &source).summary;
        assert_eq!(show(&summary, &[]), "{i: Add(FirstSet(i 0) 1)}", "after {distraction}");
    }
}

#[test]
fn python_is_followed_through_its_statements() {
    let cases = [
        ("xs = state['xs']\nx = xs.pop(0)\n{'xs': xs, 'x': x}", "{xs: Slice(xs 1 None), x: Index(xs 0)}"),
        (
            "def f(n, by=2):\n  if n > 9:\n    return 0\n  return n + by\nf(state['i'])",
            "If(Gt(i 9) 0 Add(i 2))",
        ),
        ("try:\n  n = int(state.get('s', ''))\nexcept ValueError:\n  n = 0\nn", "Try(Int(FirstSet(s '')) 0)"),
        ("d = {'a': 1}\nif state['s']:\n  d['b'] = 2\nd", "Merge({a: 1} If(s {b: 2} {}))"),
        ("match state['s']:\n  case 'a': r = 1\n  case _: r = 2\nr", "If(Eq(s 'a') 1 2)"),
        ("n = 0\nwhile n < state['i']:\n  n += 1\n{'n': n, 'i': state['i']}", "{n: ?, i: i}"),
        ("a = b = [1]\nb.append(2)\n[a, b]", "List(? List(1 2))"),
        ("a = [1]\na.append(a := 2)\na", "2"),
        ("n = 1\nexec('n = 2')\nn", "?"),
    ];
    for (source, expected) in cases {
        assert_eq!(show(&read(python::read, CodeForm::Script, source).summary, &[]), expected, "of {source}");
    }
}

#[test]
fn a_javascript_condition_is_a_choice_between_names() {
    let source = "const { i } = state\nif (i < 5) { return 'again' }\nreturn 'End'";
    let summary = read(javascript::read, CodeForm::Body, source).summary;
    assert_eq!(show(&summary, &[]), "If(If(Is(i) Lt(i 5) ?) 'again' 'End')");
}

fn under(source: &str, span: Span) -> &str {
    &source[span.range()]
}

#[test]
fn keys_are_found_wherever_they_are_read() {
    let python = "s = state\ndef f():\n  return s['a']\nstate.get(\"b\", 1)\n'c' in state";
    let javascript = "const s = state; const f = () => s.a; s['b'] ?? 1; typeof state.c";
    for (reader, source) in [(python::read as Reader, python), (javascript::read, javascript)] {
        let program = read(reader, CodeForm::Body, source);
        let keys =
            program.keys_under(&["state"]).map(|(key, read)| (under(source, key.span), read.is_guarded));
        assert_eq!(keys.collect::<Vec<_>>(), [("a", false), ("b", true), ("c", true)], "in {source}");
        assert!(!program.escapes(&["state"]));
        assert!(read(reader, CodeForm::Body, "f(state)").escapes(&["state"]));
        assert!(read(reader, CodeForm::Body, "state[name]").escapes(&["state"]));
    }
}

#[test]
fn main_gives_its_parameters_and_the_keys_of_its_result() {
    let python = "def main(state, n=1):\n  for x in state['xs']:\n    if x: return {'a': 1, 'b': ''}\n  return {'a': 2}";
    let javascript = "const main = ({state, n = 1}) => { for (const x of state.xs) if (x) return {a: 1, b: ''}; return {a: 2} }";
    for (reader, source) in [(python::read as Reader, python), (javascript::read, javascript)] {
        let Program { main, result, .. } = read(reader, CodeForm::Main, source);
        let parameters = main
            .unwrap()
            .parameters
            .into_iter()
            .map(|each| (under(source, each.name.span), each.has_default));
        assert_eq!(parameters.collect::<Vec<_>>(), [("state", false), ("n", true)]);
        let keys = result.keys.iter().map(|key| (under(source, key.name.span), key.is_certain, key.kinds));
        assert_eq!(
            keys.collect::<Vec<_>>(),
            [("a", true, Kinds::INT), ("b", false, Kinds::STR)],
            "of {source}"
        );
        assert!(!result.is_open);
    }
}

#[test]
fn a_fault_is_underlined_where_it_is() {
    let python = [
        ("x = 1\ny = = 2", "="),
        ("if x:\n  break", "break"),
        ("def f():\n  await g()", "await g()"),
        ("def f(a, a): pass", "a"),
        ("yield 1", "yield 1"),
        ("def f():\n  from m import *", "*"),
    ];
    let javascript = [("return 1 +* 2", "*"), ("const ab = 1; let ab", "ab")];
    for (reader, cases) in [(python::read as Reader, &python[..]), (javascript::read, &javascript)] {
        for (source, underlined) in cases {
            assert_eq!(
                read(reader, CodeForm::Body, source).fault.map(|fault| under(source, fault.span)),
                Some(*underlined)
            );
        }
    }
    assert!(read(python::read, CodeForm::Script, "async with a as b:\n  await b").fault.is_none());
    assert!(read(javascript::read, CodeForm::Body, "let a = await b; { let a }").fault.is_none());
}

#[test]
fn a_script_with_a_return_is_a_body() {
    let program = read(python::read, CodeForm::Script, "if state: return 1\n2");
    assert_eq!((program.form, program.top_level_returns), (CodeForm::Body, vec![Span::new(10, 18)]));
    assert_eq!(read(python::read, CodeForm::Script, "1 ;").trailing_expression, None);
}
