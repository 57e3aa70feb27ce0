//! What each loop does in a run.

use serde_json::{Value as Json, json};

use super::{expect, output, run, workflow};

fn calls(report: &Json) -> usize {
    report["calls"].as_array().unwrap().len()
}

#[test]
fn a_failed_item_stops_leaves_null_or_is_skipped() {
    let with = |mode| {
        let program = workflow(&format!("return for x in [\"a\", \"b\", \"c\"] {mode} {{ yield llm(x) }}"));
        run(&program, json!({"llm": ["A", {"$error": "down"}, "C"]}))
    };
    assert_eq!(with("on_error null")["output"], json!(["A", null, "C"]));
    assert_eq!(with("on_error skip")["output"], json!(["A", "C"]));
    assert_eq!(with("on_error skip")["failures"][0]["index"], 1);
    let stopped = with("");
    assert_eq!(
        (&stopped["status"], calls(&stopped), &stopped["finished"][0]["value"]),
        (&json!("error"), 2, &json!("A"))
    );
}

#[test]
fn a_list_past_the_cap_fails_before_its_first_item() {
    for header in ["range(0, 1001)", "range(0, 3) max 2"] {
        let report = run(&workflow(&format!("for x in {header} {{ llm(\"x\") }}")), json!({"llm": ["a"]}));
        assert_eq!((&report["status"], calls(&report)), (&json!("error"), 0));
    }
}

#[test]
fn json_text_is_a_list_and_continue_yields_nothing() {
    let program =
        workflow("let text = llm(\"x\")\nreturn for x, i in text {\nif i == 1 { continue }\nyield x\n}");
    assert_eq!(output(&program, json!({"llm": ["[1, 2, 3]"]})), json!([1, 3]));
    assert_eq!(output(&program, json!({"llm": ["[]"]})), json!([]));
    assert_eq!(run(&program, json!({"llm": ["Sure: [1]"]}))["status"], "error");
}

#[test]
fn repeat_ends_on_quality_count_or_time() {
    let ends = |header: &str, replies| {
        let body = format!(
            "repeat {header} {{\nlet score: float = llm(\"x\")\n}} until score >= 0.8 else {{ return \"limit\" }}\nreturn \"met\""
        );
        let report = run(&workflow(&body), json!({"llm": replies}));
        (calls(&report), report["output"].as_str().unwrap().to_owned())
    };
    let slow = |score, seconds| json!([{"$value": score, "$seconds": seconds}]);
    assert_eq!(ends("", json!([0.1, 0.8])), (2, "met".into()));
    assert_eq!(ends("", json!([0.1])), (5, "limit".into()));
    assert_eq!(ends("", slow(0.1, 12)), (3, "limit".into()));
    assert_eq!(ends("", slow(0.9, 60)), (1, "met".into()));
    assert_eq!(ends("max 2", json!([0.1, 0.9])), (2, "met".into()));
    assert_eq!(ends("max 7", slow(0.1, 60)), (7, "limit".into()));
    assert_eq!(ends("within 100s", slow(0.1, 12)), (9, "limit".into()));
}

#[test]
fn the_else_of_while_runs_only_if_the_condition_still_holds() {
    let program = |max| {
        workflow(&format!(
            "var i = 0\nwhile i < 3 max {max} {{ i += 1 }} else {{ return \"cut\" }}\nreturn i"
        ))
    };
    assert_eq!(output(&program(2), json!({})), "cut");
    assert_eq!(output(&program(3), json!({})), 3);
}

#[test]
fn a_loop_with_no_max_and_no_proof_stops_after_1000_rounds() {
    let program = workflow("var done = false\nwhile not done {\nlet now: bool = llm(\"x\")\ndone = now\n}");
    let report = run(&program, json!({"llm": [false]}));
    assert_eq!((&report["status"], calls(&report)), (&json!("step-limit"), 1000));
}

#[test]
fn a_proved_loop_takes_as_many_rounds_as_it_needs() {
    let program = workflow("var xs = []\nvar i = 0\nwhile i < 1500 {\nxs += [i]\ni += 1\n}\nreturn len(xs)");
    assert_eq!(output(&program, json!({})), 1500);
}

#[test]
fn each_try_and_the_fallback_see_the_variables_as_they_were() {
    let program = workflow(
        "var log = [\"start\"]\nretry {\nlog += [\"try\"]\nllm(join(log, \" \"))\n} else { return log + [error] }\nreturn log",
    );
    assert_eq!(output(&program, json!({"llm": [{"$error": "down"}, "ok"]})), json!(["start", "try"]));
    let report = run(&program, json!({"llm": [{"$error": "down"}]}));
    assert_eq!((calls(&report), &report["output"]), (3, &json!(["start", "down"])));
}

#[test]
fn a_retry_around_a_for_runs_it_again_and_forgets_its_part_result() {
    let program = workflow(
        "var all = [\"old\"]\nretry max 2 { all = for x in [\"a\", \"b\"] { yield llm(x) } } else { }\nreturn all",
    );
    let down = json!({"$error": "down"});
    assert_eq!(output(&program, json!({"llm": ["1", down, "3", "4"]})), json!(["3", "4"]));
    assert_eq!(output(&program, json!({"llm": ["1", down, "3", down]})), json!(["old"]));
}

#[test]
fn a_step_is_a_call_or_a_round() {
    let program = workflow("let a = 1\nfor x in [1, 2] { llm(\"x\") }\nrepeat max 3 { }");
    assert_eq!(run(&program, json!({"llm": ["a"]}))["steps"], 7);
}

#[test]
fn the_analysis_judges_written_loops() {
    expect(
        r#"workflow never_updated() {
  var i = 0
  while i < 3 { llm("x") }  # expect: endless-loop
  return i
}
workflow model_decides() {
  var done = false
  while not done {  # expect: unguarded-loop
    let now: bool = llm("x")
    done = now
  }
}
workflow never_updated_with_cap() {
  var done = false
  while not done max 5 { llm("x") }  # expect: unreachable-route
}
workflow overwrites(questions: list[str]) -> list[str] {
  var pending = questions
  var answers: list[str] = []
  while len(pending) > 0 {
    let answer = ask(pending[0])
    answers = [answer]  # expect: overwritten-in-loop
    pending = pending[1:]
  }
  return answers
}
workflow deep(xs: list[int]) {
  for a in xs {
    for b in xs {
      for c in xs {
        for d in xs { llm("x") }  # expect: loop-depth
      }
    }
  }
}
workflow dead(kind: "bug" | "idea") {
  if kind == "spam" { llm("x") }  # expect: unreachable-route
}"#,
    );
}

#[test]
fn sound_loops_are_silent() {
    expect(
        r#"workflow main(n: int, xs: list[str]) {
  var left = n
  while left > 0 { left -= 1 }
  var i = 0
  while i < len(xs) {
    let words = split(xs[i])
    retry {
      i += 1
      llm(words[0])
    } else {
      i += 1
    }
  }
  var answer = ""
  while answer != "stop" { answer = ask("more?") }
  while true max 3 { helper(loud: false) }
}
workflow helper(loud: bool) {
  if loud { llm("x") }
}"#,
    );
}

#[test]
fn an_append_in_place_leaves_the_other_holders_of_a_list_as_they_were() {
    let program = r#"
        workflow main() {
          var all = range(100)
          all += [100]
          let before = all
          retry max 2 {
            all += [-1]
            fail "undo it"
          } else {
            all = with(all: all, item: 101)
          }
          let other = before + [7]
          return [before[-1], all[-2:], other[-2:], len(all)]
        }
        workflow with(all: list[int], item: int) -> list[int] { return all + [item] }
    "#;
    assert_eq!(output(program, json!({})), json!([100, [100, 101], [100, 7], 102]));
}
