//! Random Agentflows, miswired ones too, on the real engine and in `wfc`.

use std::process::Command;

use fastrand::Rng;
use serde_json::{Value, json};
use wfc::check::Options;
use wfc::diagnostic::{Rule, Severity};
use wfc::ir::Record;
use wfc::runtime::{run_scripted, sandbox};

use super::flow::{Flow, rows};
use crate::corpus::tool;
use crate::support::{Folder, Output, check, in_checkout, rounds};

const QUESTIONS: [&str; 4] = ["a", "**b**", "a b 2", "1"];

fn pick<T: Clone>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())].clone()
}

fn row(random: &mut Rng) -> [&'static str; 4] {
    match random.u8(..4) {
        0 => [
            "number",
            pick(random, &["{{ loop_count }}", "{{ question }}"]),
            pick(random, &["smaller", "equal", "largerEqual"]),
            pick(random, &["1", "<p>2</p>"]),
        ],
        1 => ["string", "<p>{{ $flow.state.log }}</p>", pick(random, &["isEmpty", "endsWith", "regex"]), "x"],
        _ => [
            "string",
            "{{ question }}",
            pick(random, &["contains", "equal", "notContains", "startsWith"]),
            pick(random, &["a", "b", "2"]),
        ],
    }
}

fn generate(random: &mut Rng) -> Flow {
    let mut flow = Flow::with_state(&[("log", "")]);
    // The outputs that have no edge yet, and those that have.
    let (mut free, mut used) = (vec!["start".to_owned()], Vec::new());
    let mut ids = vec!["start".to_owned()];
    for id in (0..random.usize(3..10)).map(|number| format!("n{number}")) {
        for _ in 0..pick(random, &[1, 1, 1, 2]) {
            let source = match free.is_empty() || !used.is_empty() && random.u8(..6) == 0 {
                true => pick(random, &used),
                false => free.swap_remove(random.usize(..free.len())),
            };
            flow = flow.edges(&format!("{source} > {id}"));
            used.push(source);
        }
        let earlier = pick(random, &ids);
        flow = match random.u8(..10) {
            0..3 => {
                free.extend([
                    format!("{id}:0"),
                    format!("{id}:{}", pick(random, &["1", "1", "1", "1", "1", "else"])),
                ]);
                flow.condition(&id, &[row(random)])
            }
            3..5 => {
                let update = rows(&[("log", "{{ $flow.state.log }}x")]);
                flow.back(&id, &earlier, pick(random, &[json!(2), json!("3"), json!(1)]))
                    .input("loopUpdateState", update)
            }
            5 => {
                free.push(id.clone());
                let inner = pick(random, &["{{ $iteration }}", "{{ $iteration.k }} {{ question }}", ""]);
                flow.each(&id, pick(random, &["[1, 0, 'z']", "<p>[{k: 1}, {j: 2},]</p>"]))
                    .reply(&format!("{id}i"), inner)
                    .inside(&id)
            }
            _ => {
                free.push(id.clone());
                flow.reply(&id, &format!("<p>{id} <em>of</em> <span>{{{{ {earlier} }}}}</span> </p><p>{{{{ $flow.state.log }}}}</p>"))
            }
        };
        ids.push(id);
    }
    flow
}

#[test]
fn random_flows_run_as_on_the_real_engine_and_what_never_runs_does_not() {
    let count = rounds(500);
    let flows: Vec<_> = (0..count).map(|seed| generate(&mut Rng::with_seed(seed))).collect();
    let cases: Value = flows
        .iter()
        .flat_map(|flow| QUESTIONS.map(|question| json!({"flow": flow.0, "question": question})))
        .collect();
    let folder = Folder::with(&[("cases.json", &cases.to_string())]);
    let script = in_checkout("tests/outside/flowise/engine.js");
    let real = Output::of(
        Command::new("node").arg(script).arg(tool("flowise")).arg(folder.path().join("cases.json")),
    )
    .json();
    let (mut compared, mut claims) = (0, 0);
    for ((seed, flow), real) in flows.iter().enumerate().zip(real.as_array().unwrap().chunks(QUESTIONS.len()))
    {
        let (_, checked) = check("flow.json", &flow.text(), &Options::default());
        let machine = wfc::backend::machine::compile(&checked.workflows[0]);
        let never = |finding: &&wfc::diagnostic::Finding| {
            finding.rule == Rule::JoinNeverFires && finding.message.contains("never runs:")
        };
        let stuck: Vec<_> =
            checked.findings.iter().filter(never).map(|finding| json!(finding.node)).collect();
        let has_errors = checked.findings.iter().any(|finding| finding.severity == Severity::Error);
        for (question, real) in QUESTIONS.iter().zip(real) {
            let context = || format!("seed {seed}, question {question}: {}\n{real}", flow.0);
            assert!(
                !real["path"].as_array().unwrap().iter().any(|node| stuck.contains(node)),
                "{}",
                context()
            );
            claims += stuck.len();
            // Two outputs into a join leave it one group fewer to wait for than in the engine.
            if has_errors && checked.findings.iter().any(|finding| finding.message.contains("two outputs")) {
                continue;
            }
            let input = Record::from_iter([("question".to_owned(), (*question).into())]);
            let own = json!(
                run_scripted(
                    &machine,
                    &input,
                    &wfc::ir::Value::record::<&str>([]),
                    sandbox::Options::default()
                )
                .unwrap()
            );
            for part in if real.get("error").is_some() { &["path"][..] } else { &["path", "output", "state"] }
            {
                assert_eq!(own[part], real[part], "{}", context());
            }
            compared += 1;
        }
    }
    println!("{compared} runs compared, {claims} claims held");
    assert!(compared > count * 3 && claims > 50, "{compared} runs, {claims} claims");
}
