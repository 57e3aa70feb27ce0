//! Scopes, leaks, duplicates and recursion.

use super::expect;

#[test]
fn a_for_body_owns_its_state() {
    expect(
        r#"workflow main(xs: list[int]) {
  var total = 0
  let results = for x, i in xs {
    let inner = x + total
    total += x  # expect: scope-leak
    if x > 5 { break }  # expect: scope-leak
    if x > 4 { return x }  # expect: scope-leak
    yield len(results)  # expect: scope-leak
  }
  if total > 3 { llm("{{ x }}") }  # expect: scope-leak
  for y in xs {
    llm("{{ i }} {{ inner }}")  # expect: scope-leak, scope-leak
    var own = 0
    for z in xs { own = z }  # expect: scope-leak
  }
  var again = xs
  again = for x in xs { yield again[0] }  # expect: scope-leak
}"#,
    );
}

#[test]
fn near_misses_of_a_leak_are_silent() {
    expect(
        r#"workflow main(xs: list[int], x: int) -> list[int] {
  var all = xs
  all = for x in all {
    var count = 0
    repeat max 3 {
      count += 1
      if count > x { break }
    }
    let all_of_it = count
    yield all_of_it
  }
  let result = for item in xs {
    let result = item + x
    yield result
  }
  return all + result + [x for x in xs]
}"#,
    );
}

#[test]
fn a_name_is_seen_only_after_it_and_in_its_block() {
    expect(
        r#"workflow main(flag: bool) {
  let early = late  # expect: undefined-variable
  let late = 1
  if flag { let inner = 1 }
  llm("{{ inner }}")  # expect: undefined-variable
  repeat max 2 {
    let ok: bool = llm("ok?")
  } until ok else {
    fail "{{ ok }}"  # expect: undefined-variable
  }
  retry { llm("{{ error }}") } else { fail error }  # expect: undefined-variable
  count += 1  # expect: undefined-variable
  let kind: Knd = 1  # expect: undefined-variable
  serach("x")  # expect: undefined-variable
}"#,
    );
}

#[test]
fn a_name_is_declared_once() {
    expect(
        r#"type T = int
type T = str  # expect: duplicate-id
type str = int  # expect: duplicate-id
tool llm(x: int)  # expect: duplicate-id
tool t(a: int, a: int = 1)  # expect: duplicate-key
workflow main(p: int, p: int) {  # expect: duplicate-id
  let a = {k: 1, k: 2}  # expect: duplicate-key
  let a = 2  # expect: duplicate-id
  llm("a", prompt: "b")  # expect: duplicate-key
  if p > 1 { let a = 3 }
}
workflow t() { }  # expect: duplicate-id"#,
    );
}

#[test]
fn each_cycle_of_calls_is_one_finding() {
    expect(
        r#"workflow main() {
  ping()
  shared()
  alone()
}
workflow ping() { pong() }  # expect: recursive-call
workflow pong() { ping() }
workflow alone() { alone() }  # expect: recursive-call
workflow shared() { leaf() }
workflow leaf() { }"#,
    );
}

#[test]
fn what_no_path_reaches_is_reported_once() {
    expect(
        r#"workflow main(n: int) {
  var i = 0
  while i < 3 {
    i += 1
  } else {
    llm("no limit")  # expect: unreachable-node
  }
  retry { i += 1 } else { llm("cannot fail") }  # expect: unreachable-node
  return 1
  llm("a")  # expect: unreachable-node
  llm("b")
}
workflow uncalled() {
  fail "x"
  return  # expect: unreachable-node
}"#,
    );
}
