//! Makes random programs that mix aliasing, mutation, branches, loops and exceptions.

use fastrand::Rng;
use wfc::ir::{Language, Value};

/// The keys of the dict `state`, which each program is given.
pub const KEYS: [&str; 5] = ["i", "s", "xs", "d", "any"];

/// In a form, `E` is an expression, `N` a number, `C` a container, `V` a variable and `B` a block.
struct Grammar {
    start: &'static str,
    atoms: &'static [&'static str],
    numbers: &'static [&'static str],
    containers: &'static [&'static str],
    expressions: &'static [&'static str],
    statements: &'static [&'static str],
    end: &'static str,
}

#[rustfmt::skip]
const PYTHON: Grammar = Grammar {
    start: "n = state.get('i', 0)\nxs = state.get('xs', [])\nd = {'k': n, 'l': [1]}\na = state.get('any')\nb = xs\n\
        def f(p, q=1):\n  if p:\n    return q\n  return p\n\
        def g(p):\n  global n\n  n = n + 1\n  p.append(n)\n  return p\n\
        def h():\n  xs.append(7)\n",
    atoms: &["1", "0", "'k'", "None", "True", "n", "xs", "d", "a", "b", "state.get('s')", "state['d']", "[]", "2.5"],
    numbers: &["n", "1", "len(@C)", "int(@E)", "(@N + 1)", "(@N - @N)", "min(@N, 3)", "d.get('k', 0)", "(@N % 2)"],
    containers: &["xs", "xs", "d", "b", "a", "d['l']", "state['xs']", "state['d']", "state", "xs[0]"],
    expressions: &[
        "@N", "@N", "@C", "[@E, @E]", "{'k': @E}", "{**d, 'm': @E}", "{**@C, 'k': @E}", "(@E, @E)", "(@E if @E else @E)",
        "(@E and @E)", "(@E or @E)", "(not @E)", "(@E == @E)", "(@N < @N)", "(0 < @N <= 2)", "(@E in @C)",
        "('m' in @C)", "(@E is None)", "(@E is True)", "@C.get('m', @E)", "@C[1:]", "@C[-1]", "@C.pop()", "xs.pop(0)",
        "list(@C)", "dict(@C)", "@C.copy()", "f(@E)", "f(@E, q=@E)", "g(@C)", "f'{@E}!'", "str(@E)", "(@E + @E)",
        "[x for x in @C]", "[g(xs) for x in [1]]", "isinstance(@E, list)", "(@V := @E)", "max([@E], key=lambda x: h())",
        "bool(@E)", "(xs * 2)", "json.loads(json.dumps(@E))", "next(iter(@C))", "@C.setdefault('m', [])",
    ],
    statements: &[
        "@V = @E", "@V = @E", "n = @N", "n += 1", "@V += @E", "xs += [@E]", "@C.append(@E)", "@C['m'] = @E", "d['k'] = @E",
        "d[@E] = @E", "d.update({'m': @E})", "@C.extend([@E])", "@C.clear()", "del d['k']", "a, b = @E, @E", "a, *b = @C",
        "if @E:@B", "if @E:@B\nelse:@B", "if @E:@B\nelif @E:@B", "for a in list(@C):@B", "for a in [1, 2]:@B\n  break\nelse:@B",
        "try:@B\nexcept Exception:@B", "try:\n  n = int(@E)\nexcept ValueError:\n  n = -1", "try:@B\nexcept KeyError:@B\nelse:@B",
        "try:@B\nfinally:@B", "if @E:\n  return {'r': @E, 'xs': xs}", "if @E:\n  raise ValueError('x')", "h()", "@E",
        "a = xs.append\na(1)", "d['k'] += 1",
    ],
    end: "{'n': n, 'xs': xs, 'd': d, 'a': a, 'b': b, 'e': @E}",
};

#[rustfmt::skip]
const JAVASCRIPT: Grammar = Grammar {
    start: "let n = state.i ?? 0, xs = state.xs || [], d = {k: n, l: [1]}, {any: a} = state, b = xs;\n\
        function f(p, q = 1) { if (p) return q; return p }\n\
        const g = (p) => { n++; p.push(n); return p };\n\
        function h() { xs.push(7) }\n",
    atoms: &["1", "0", "'k'", "null", "undefined", "true", "n", "xs", "d", "a", "b", "state.s", "state.d", "[]", "2.5", "'1'"],
    numbers: &["n", "1", "@C.length", "parseInt(@E)", "(@N + 1)", "(@N - @N)", "Math.min(@N, 3)", "d.k", "(n++)", "(+@E)"],
    containers: &["xs", "xs", "d", "b", "a", "d.l", "state.xs", "state.d", "state", "xs[0]"],
    expressions: &[
        "@N", "@N", "@C", "[@E, @E]", "({k: @E})", "({...d, m: @E})", "({...@C, k: @E})", "(@E ? @E : @E)", "(@E && @E)",
        "(@E || @E)", "(@E ?? @E)", "(!@E)", "(@E == @E)", "(@E === @E)", "(@E !== @E)", "(@E < @E)", "(@N >= 2)", "@C?.m",
        "@C.slice(1)", "@C[@N]", "@C.pop()", "xs.shift()", "[...xs]", "f(@E)", "f(@E, @E)", "g(@C)", "`${@E}!`", "(@E + @E)",
        "xs.map(x => h())", "Array.isArray(@E)", "(typeof @E)", "(@V = @E)", "@C.includes(@E)", "@C.concat([@E])",
    ],
    statements: &[
        "@V = @E;", "@V = @E;", "n = @N;", "n += 1;", "@V ??= @E;", "@C.push(@E);", "@C.m = @E;", "d.k = @E;", "d[@E] = @E;",
        "delete d.k;", "if (@E) {@B\n}", "if (@E) {@B\n} else {@B\n}", "for (a of [1, 2]) {@B\n}", "{ let n = @E; a = n; }",
        "for (let j = 0; j < 2; j++) {@B\n}", "try {@B\n} catch (e) {@B\n}", "try {@B\n} finally {@B\n}", "h();", "@E;",
        "if (@E) return {r: @E, xs};", "if (@E) throw 1;", "switch (@E) { case 1: case 'k': @B\nbreak; default: @B\n}",
        "switch (@E) { case 1: @B\ncase 0: @B\n}", "Object.assign(d, {m: @E});", "xs.length = 0;",
    ],
    end: "return {n, xs, d, a, b, e: @E}",
};

fn expand(form: &str, grammar: &Grammar, depth: u32, rng: &mut Rng) -> String {
    let mut parts = form.split('@');
    let mut text = parts.next().unwrap().to_owned();
    for part in parts {
        let mut any = |forms: &[&str]| {
            let form = forms[rng.usize(..forms.len())];
            expand(form, grammar, depth.saturating_sub(1), rng)
        };
        text += &match (&part[..1], depth) {
            ("V", _) => any(&["a", "b", "xs"]),
            ("C", _) => any(grammar.containers),
            ("N", 0) => any(&grammar.numbers[..2]),
            ("N", _) => any(grammar.numbers),
            ("E", 0) => any(grammar.atoms),
            ("E", _) => {
                any(if part.len() % 2 == 0 { grammar.expressions } else { &["@E", "@E ", "@C", "@N"] })
            }
            (_, 0) => format!("\n  {}", any(&grammar.statements[..8])),
            _ => format!("\n{}\n{}", any(grammar.statements), any(&grammar.statements[..8]))
                .replace('\n', "\n  "),
        };
        text += &part[1..];
    }
    text
}

pub fn program(language: Language, rng: &mut Rng) -> String {
    let grammar = if language == Language::Python { &PYTHON } else { &JAVASCRIPT };
    let mut text = grammar.start.to_owned();
    for _ in 0..rng.usize(1..5) {
        let form = grammar.statements[rng.usize(..grammar.statements.len())];
        text += &(expand(form, grammar, rng.u32(..3), rng) + "\n");
    }
    text + &expand(grammar.end, grammar, 2, rng)
}

/// A value for each of `KEYS`.
pub fn state(rng: &mut Rng) -> Vec<Value> {
    let choices: [&[&str]; 5] = [
        &["0", "1", "2", ""],
        &[r#""k""#, r#""""#, r#""3""#],
        &["[]", "[1, 2]", "[[1], [2]]", r#"[{"k": 1}, 0]"#, "[3, 4, 5]"],
        &["{}", r#"{"m": [1], "k": 2}"#],
        &["", "null", "1", "[1]", r#"{"m": 0}"#, r#""k""#, "true", "[]"],
    ];
    choices
        .iter()
        .map(|texts| Value::from_json(texts[rng.usize(..texts.len())]).unwrap_or_default())
        .collect()
}
