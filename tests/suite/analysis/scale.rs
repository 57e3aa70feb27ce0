//! Large and deep workflows are worked out within the budget, and what exceeds it is "not proved".

use std::fmt::Write;

use wfc::analysis::Verdict;
use wfc::check::{Analysed, Options};

use crate::support::check;

fn analysed(name: &str, text: &str) -> Analysed {
    check(name, text, &Options::default()).1.workflows.swap_remove(0)
}

fn model_calls(body: &str) -> String {
    let text = format!("workflow main(n: int) {{\n{body}}}\n");
    let Analysed { workflow, facts } = analysed("large.wf", &text);
    assert!(facts.loops.iter().all(|each| each.verdict == Verdict::Bounded));
    facts.cost(&workflow).model_calls.to_string()
}

fn nested(depth: usize, limit: &str) -> String {
    (0..depth).fold("llm(\"go\")\n".into(), |body, level| {
        format!("var i{level} = 0\nwhile i{level} < {limit} {{\n{body}i{level} += 1\n}}\n")
    })
}

#[test]
fn loops_nested_twenty_deep_multiply() {
    assert_eq!(model_calls(&nested(20, "3")), 3u64.pow(20).to_string());
    assert_eq!(model_calls(&nested(20, "n")), ["n"; 20].join(" * "));
}

#[test]
fn an_inner_loop_may_leave_straight_to_the_outer_test() {
    let counting_first = |depth, limit: u64| {
        (0..depth).fold(String::from("llm(\"go\")\n"), |body, level| {
            format!("var i{level} = 0\nwhile i{level} < {limit} {{\ni{level} += 1\n{body}}}\n")
        })
    };
    assert_eq!(model_calls(&counting_first(2, 500)), "250000");
    assert_eq!(model_calls(&counting_first(20, 2)), 2u64.pow(20).to_string());
}

#[test]
fn hundreds_of_loops_in_one_each_have_their_own_counter() {
    let inner: String = (0..300)
        .map(|index| format!("var i{index} = 0\nwhile i{index} < 2 {{\nllm(\"go\")\ni{index} += 1\n}}\n"))
        .collect();
    assert_eq!(
        model_calls(&format!("var round = 0\nwhile round < n {{\n{inner}round += 1\n}}\n")),
        "600 * n"
    );
}

#[test]
fn a_long_chain_of_assignments_keeps_its_counter() {
    let steps = "i += 1\n".repeat(1000);
    assert_eq!(model_calls(&format!("var i = 0\nwhile i < 3000000 {{\nllm(\"go\")\n{steps}}}\n")), "3000");
}

#[test]
fn cycles_that_overlap_too_deep_are_not_proved() {
    let mut text = String::from("entry_point: n0\nnodes:\n");
    for index in 0..200usize {
        let (back, next) = (
            format!("n{}", index.saturating_sub(1)),
            if index == 199 { "END".into() } else { format!("n{}", index + 1) },
        );
        let condition = format!("{{% if input == 'back' %}}{back}{{% else %}}{next}{{% endif %}}");
        writeln!(text, "- {{id: n{index}, type: router, input: [input], condition: \"{condition}\", routes: [{back}, {next}]}}").unwrap();
    }
    let (_, checked) = check("ladder.yaml", &text, &Options::default());
    let Analysed { workflow, facts } = &checked.workflows[0];
    assert!(facts.loops.iter().all(|each| each.verdict == Verdict::Unproved) && facts.dead_routes.is_empty());
    assert!(facts.cost(workflow).steps.is_unbounded());
    assert!(checked.findings.iter().any(|finding| finding.message.contains("not proved")));
}

#[test]
fn a_counter_reset_by_plain_text_multiplies_past_what_can_be_unrolled() {
    let pipeline = r#"
entry_point: reset
state: {a: {type: int}, b: {type: int}}
nodes:
- {id: reset, type: state_modifier, template: "0", output: [b], transition: inner}
- {id: inner, type: state_modifier, template: "{{ b + 1 }}", input: [b], output: [b], transition: again}
- {id: again, type: router, input: [b], condition: "{% if b < 300 %}inner{% else %}outer{% endif %}", routes: [inner, outer]}
- {id: outer, type: state_modifier, template: "{{ a + 1 }}", input: [a], output: [a], transition: more}
- {id: more, type: router, input: [a], condition: "{% if a < 400 %}reset{% else %}END{% endif %}", routes: [reset, END]}
"#;
    let (_, checked) = crate::support::check("nested.yaml", pipeline, &Default::default());
    let rounds: Vec<_> = checked.workflows[0].facts.loops.iter().map(|each| each.rounds.max()).collect();
    assert_eq!(rounds, [Some(400), Some(300)]);
}

#[test]
fn loops_with_too_many_choices_leave_budget_for_the_rest() {
    let choices: String =
        (0..12).map(|index| format!("if n > {index} and i > j {{ j += {index} }}\n")).collect();
    let tangled =
        format!("while i < n {{\nlet answer = llm(\"go\")\nif answer == \"\" {{ i += 1 }}\n{choices}}}\n");
    let last = "var box = {n: 0}\nwhile box.n < n { box = {n: box.n + 1} }\n";
    let text = format!(
        "workflow main(n: int) {{\nvar i = 0\nvar j = 0\n{}{last}}}\n",
        format!("i = 0\n{tangled}").repeat(20)
    );
    let verdicts: Vec<_> =
        analysed("choices.wf", &text).facts.loops.iter().map(|each| each.verdict).collect();
    assert_eq!(verdicts, [&[Verdict::Unguarded; 20][..], &[Verdict::Bounded]].concat());
}
