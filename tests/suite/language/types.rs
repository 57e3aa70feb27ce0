//! A type is wrong only where no value can be right. The rest is verified in the run.

use serde_json::json;

use super::{expect, output, run, try_run, workflow};

#[test]
fn what_cannot_fit_is_an_error() {
    expect(
        r#"type Kind = "bug" | "idea"
type Review = {score: float, notes: str?}
type Tree = {children: list[Tree]}  # expect: type-mismatch
tool t(kind: Kind, n: int = "one")  # expect: type-mismatch
tool u(a: any = range(9), r: list[Review] = [{score: -1}])  # expect: type-mismatch
workflow main(n: int, s: str, r: Review, xs: list[str]) {
  let a: str = n  # expect: type-mismatch
  let b: int = n / 2  # expect: type-mismatch
  let c: list[str] = [s, n]  # expect: type-mismatch
  let d: Review = {notes: s}  # expect: type-mismatch
  t(kind: "bgu")  # expect: type-mismatch
  let e = r.scor  # expect: type-mismatch
  let f = s + n  # expect: type-mismatch
  let g = len(n) + sum(xs)  # expect: type-mismatch, type-mismatch
  let h = trim(s, s)  # expect: type-mismatch
  if n == "3" { }  # expect: type-mismatch
  if xs { }  # expect: type-mismatch
  for x in n { }  # expect: type-mismatch
  for x in "a, b" { }  # expect: type-mismatch
  var i = 0
  i = s  # expect: type-mismatch
  var names = [s]
  names += [1]  # expect: type-mismatch
  names += s  # expect: type-mismatch
  a = s  # expect: type-mismatch
  n = 1  # expect: type-mismatch
}"#,
    );
}

#[test]
fn what_may_fit_is_silent() {
    expect(
        r#"type Kind = "bug" | "idea"
tool t(kind: Kind, score: float, tags: list[str], note: str? = null) -> str?
workflow main(s: str, a: any, maybe: str?) -> list[str] {
  let found = t(kind: s, score: 1, tags: a.tags)
  let all = for x in s on_error null { yield t(kind: "bug", score: a, tags: [], note: maybe) }
  if found != null and a.ok { return [found] }
  return [each for each in all if each != null]
}"#,
    );
}

#[test]
fn a_variable_takes_the_type_of_all_that_it_is_given() {
    expect(
        r#"workflow main(scores: list[float]) {
  var best = 0
  var last = null
  var seen = []
  var mixed = []
  var i = 0
  while i < len(scores) {
    let whole: int = best  # expect: type-mismatch
    if last != null { seen += [last.score] }
    best = scores[i]
    last = {score: best}
    mixed += [1]
    mixed += ["one"]
    i += 1
  }
  let texts: list[str] = seen  # expect: type-mismatch
}"#,
    );
}

#[test]
fn every_path_gives_what_its_type_needs() {
    expect(
        r#"type Kind = "bug" | "idea"
workflow some(n: int) -> int {  # expect: type-mismatch
  if n > 1 { return 1 }
}
workflow after_limit() -> int {  # expect: type-mismatch
  repeat max 2 {
    let n: int = llm("n?")
    if n > 1 { return n }
  }
}
workflow items(xs: list[int], kind: Kind, s: str) {
  let a = for x in xs { llm("x") }  # expect: type-mismatch
  let b = for x in xs { if x > 1 { yield x } }  # expect: type-mismatch
  let c: list[int] = for x in xs on_error null { yield x }  # expect: type-mismatch
  match kind { "bug" => { } }  # expect: type-mismatch
  match s { "a" => { } }  # expect: type-mismatch
}
workflow covered(kind: Kind?, flag: bool) -> int {
  match kind {
    "bug", null => { return 1 }
    "idea" => {
      match flag {
        true => { fail "no" }
        false => { retry { return covered_too() } }
      }
    }
  }
}
workflow covered_too() -> int {
  while true {
    let answer = ask("n?")
    if answer != "" { return int(answer) }
  }
}
workflow optional() -> int? { }"#,
    );
}

#[test]
fn an_input_is_verified_before_the_first_step() {
    let program =
        "workflow main(files: list[{size: int}], note: str?, n: int = 2) { return [files, note, n] }";
    let given = |inputs| try_run(program, &inputs, &json!({})).map(|report| report["output"].clone());
    assert_eq!(given(json!({"files": [{"size": 1}]})), Ok(json!([[{"size": 1}], null, 2])));
    assert!(given(json!({"files": [{"size": 1}, {"size": "big"}]})).unwrap_err().contains("files[1].size"));
    assert!(given(json!({})).unwrap_err().contains("files"));
}

#[test]
fn a_reply_is_verified_with_the_path_of_the_wrong_field() {
    let program = workflow("let r: {items: list[{n: int, note: str?}]} = llm(\"x\")\nreturn r");
    assert_eq!(
        output(&program, json!({"llm": [r#"{"items": [{"n": 1}]}"#]})),
        json!({"items": [{"n": 1, "note": null}]})
    );
    let report = run(&program, json!({"llm": [{"items": [{"n": 1}, {"n": "two"}]}]}));
    assert!(report["error"].as_str().unwrap().contains(".items[1].n"), "{report:#}");
}

#[test]
fn a_value_that_may_not_fit_is_verified_where_it_is_used() {
    let report = run(&workflow("let a = from_json(\"[1]\")\nlet names: list[str] = a"), json!({}));
    assert!(report["error"].as_str().unwrap().contains("not of type `str`"), "{report:#}");
}
