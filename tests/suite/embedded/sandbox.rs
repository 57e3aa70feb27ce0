//! What a program gives, what it raises, and what the sandbox refuses to pass off as either.

use std::time::Duration;

use wfc::ir::{CodeForm, Language, Value};
use wfc::runtime::sandbox::{Options, Sandbox};

use crate::support::BINARY;

fn sandbox() -> Sandbox {
    Sandbox::new(Options { executable: Some(BINARY.into()), python: None })
}

/// Each case is a program, and the start of its JSON result, `raises …` or `cannot: …`.
async fn assert_endings(sandbox: &Sandbox, language: Language, form: CodeForm, cases: &[(&str, &str)]) {
    let arguments = Value::from_json(r#"{"state": {"n": 2, "names": ["a", "b"]}}"#).unwrap();
    let mut differences = Vec::new();
    for (source, expected) in cases {
        let ending = match sandbox.run(language, form, source, arguments.as_record().unwrap()).await {
            Ok(ran) => ran.result.map_or_else(|error| format!("raises {error}"), |value| value.to_json()),
            Err(failure) => format!("cannot: {failure}"),
        };
        if !ending.starts_with(expected) {
            differences.push(format!("{source}\n  gives {ending}\n  not {expected}"));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[tokio::test]
async fn python_gives_its_result_in_each_form() {
    let scripts = [
        ("{'n': state['n'] + 1, 1: (2.0, None)}", r#"{"n":3,"1":[2.0,null]}"#),
        ("result = 5", "null"),
        ("5;", "null"),
        ("", "null"),
        ("json.dumps(state['names'])", r#""[\"a\", \"b\"]""#),
        ("import asyncio\nasync def f():\n    await asyncio.sleep(99)\n    return 1\nawait f()", "1"),
        ("del state['n']\nlist(state)", r#"["names"]"#),
        ("'%s=%03d' % ('n', state['n'])", r#""n=002""#),
        ("sum(name < 'b' for name in state['names'])", "1"),
        ("import requests\n1", "1"),
        ("try: int('x')\nexcept: n = 0\nn", "0"),
        ("try:\n  state['x']\nexcept (KeyError):\n  if state: n = 1\nn", "1"),
        ("if __name__ == '__main__':\n  n = 1\nn", "1"),
    ];
    let bodies = [("try:\n  return 1, 2\nexcept:\n  pass\n3", "[1,2]"), ("if not state: return\n3", "3")];
    let mains = [
        ("def main(state: dict) -> dict:\n  return {'n': state['n']}", r#"{"n":2}"#),
        ("def main(): pass", "raises TypeError: main() got an unexpected keyword argument 'state'"),
    ];
    for (form, cases) in
        [(CodeForm::Script, &scripts[..]), (CodeForm::Body, &bodies), (CodeForm::Main, &mains)]
    {
        assert_endings(&sandbox(), Language::Python, form, cases).await;
    }
}

#[tokio::test]
async fn modules_that_monty_lacks_have_stand_ins() {
    let cases = [
        ("import time\nt = time.time()\ntime.sleep(500)\n499 < time.time() - t < 600", "true"),
        ("from time import strftime, gmtime\nstrftime('%Y-%m-%d', gmtime(86400 * 59))", r#""1970-03-01""#),
        ("import datetime, time\ndatetime.datetime.now().strftime('%Y%m') == time.strftime('%Y%m')", "true"),
        ("import random, string\nlen(''.join(random.choices(string.ascii_lowercase, k=6)))", "6"),
        ("import random\nsorted(random.sample([1, 2, 3], 3)) + [random.randint(4, 4)]", "[1,2,3,4]"),
        ("import html\nhtml.unescape(html.escape('<é>') + '&nbsp;')", "\"<é>\u{a0}\""),
        ("import ast\nast.literal_eval(\"{'a': (-1, None)}\")", r#"{"a":[-1,null]}"#),
        ("import ast\nast.literal_eval('f()')", "raises ValueError"),
        ("import uuid\n[len(part) for part in str(uuid.uuid4()).split('-')]", "[8,4,4,4,12]"),
        ("import copy\nc = copy.deepcopy(state)\nc['names'].pop()\nlen(state['names'])", "2"),
        ("import logging\nlogging.getLogger(__name__).info('%s', 1)", "null"),
        ("import urllib.parse\nurllib.parse.urlencode({'q': 'a b/é'})", r#""q=a+b%2F%C3%A9""#),
    ];
    assert_endings(&sandbox(), Language::Python, CodeForm::Script, &cases).await;
}

#[tokio::test]
async fn an_exception_is_worded_as_by_python() {
    let cases = [
        ("int('x')", "raises ValueError: invalid literal for int() with base 10: 'x'"),
        ("state['x']", "raises KeyError: 'x'"),
        ("missing", "raises NameError: name 'missing' is not defined"),
        ("missing()", "raises NameError: name 'missing' is not defined"),
        ("'a'.get('b')", "raises AttributeError: 'str' object has no attribute 'get'"),
        ("json.loads('x')", "raises JSONDecodeError: Expecting value"),
        ("raise NotImplementedError('later')", "raises NotImplementedError: later"),
        ("def f(): f()\nf()", "raises RecursionError"),
        ("1 +", "raises SyntaxError"),
        ("return 1", "raises SyntaxError: 'return' outside function"),
    ];
    assert_endings(&sandbox(), Language::Python, CodeForm::Script, &cases).await;
}

#[tokio::test]
async fn what_the_sandbox_lacks_cannot_be_caught() {
    let cases = [
        ("import numpy; numpy.zeros(1)", "the module `numpy`"),
        ("open('notes.txt')", "files"),
        ("import os; os.environ['HOME']", "an environment"),
        ("import random; random.gauss(0, 1)", "`random.gauss`"),
        ("import os; os.system('true')", "`"),
        ("elitea_client.artifact('a')", "`elitea_client`"),
        ("eval('1')", "`eval`"),
        ("'a'.translate({})", "`str.translate`"),
    ];
    let sandbox = sandbox();
    for (statement, lacked) in cases {
        let expected = format!("cannot: the sandbox does not have {lacked}");
        let caught = format!("try:\n    {statement}\nexcept Exception:\n    pass");
        assert_endings(
            &sandbox,
            Language::Python,
            CodeForm::Script,
            &[(statement, &expected), (&caught, &expected)],
        )
        .await;
    }
    let syntax = [
        ("def f(): yield 1", "cannot: the sandbox does not have yield"),
        ("2.5 + True", "cannot: the sandbox cannot run this"),
    ];
    assert_endings(&sandbox, Language::Python, CodeForm::Script, &syntax).await;
}

#[tokio::test]
async fn javascript_runs_in_a_new_realm_each_time() {
    let bodies = [
        ("globalThis.left = 1; return await Promise.resolve({n: state.n / 2})", r#"{"n":1}"#),
        ("return typeof left", r#""undefined""#),
        ("const state = 1", "null"),
        ("return state.x.y", "raises TypeError"),
        ("return (", "raises SyntaxError"),
        ("const f = () => f(); f()", "raises RangeError"),
        ("try { require('fs') } catch { return 1 }", "cannot: the sandbox does not have the module `fs`"),
        ("await import('node:fs')", "cannot: the sandbox does not have the module `node:fs`"),
        ("try { process.env } catch { for (;;); }", "cannot: the sandbox does not have `process`"),
        ("await new Promise(() => {})", "cannot: the code waits"),
    ];
    assert_endings(&sandbox(), Language::JavaScript, CodeForm::Body, &bodies).await;
    let mains = [("function main({state}) { return {all: state.names.join()} } // end", r#"{"all":"a,b"}"#)];
    assert_endings(&sandbox(), Language::JavaScript, CodeForm::Main, &mains).await;
}

#[tokio::test]
async fn a_runaway_program_is_stopped() {
    let stopped = "cannot: the code is stopped after";
    let hasty = sandbox().with_time_limit(Duration::from_millis(200));
    assert_endings(&hasty, Language::Python, CodeForm::Script, &[("while True: pass", stopped)]).await;
    assert_endings(&hasty, Language::JavaScript, CodeForm::Body, &[("for (;;);", stopped)]).await;

    let too_much = "cannot: the code needs more memory";
    let cases = [("'a' * 10 ** 10", too_much), ("while True: print('a' * 10 ** 6)", too_much), ("1", "1")];
    assert_endings(&sandbox(), Language::Python, CodeForm::Script, &cases).await;
    let cases = [("new ArrayBuffer(2 ** 30)", too_much), ("for (;;) console.log('a'.repeat(1e6))", too_much)];
    assert_endings(&sandbox(), Language::JavaScript, CodeForm::Body, &cases).await;
}

#[tokio::test]
async fn what_is_printed_and_slept_comes_back() {
    let source = "import time\nprint('a', 1)\ntime.sleep(1.5)";
    let ran = sandbox().run(Language::Python, CodeForm::Script, source, &Default::default()).await.unwrap();
    assert_eq!((&*ran.printed, ran.slept), ("a 1\n", Duration::from_millis(1500)));
}
