//! The compiled machine: its schema, its stored versions, and what becomes of a damaged one.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use serde_json::Value as Json;
use wfc::check::Options;
use wfc::ir::{Evaluator, Expr, ExprKind, Record, Value};
use wfc::machine::{Definition, Effect, Event, Machine, Run};

use crate::support::{Folder, check, files_in, in_checkout, read, rounds, seeds};

const PROGRAM: &str = r#"
tool shout(text: str) -> str

workflow main(words: list[str]) -> list[str?] {
  var rounds = 0
  while rounds < 2 {
    rounds += 1
  }
  return for word in words parallel 2 on_error null {
    retry max 2 wait 1s {
      yield shout(text: "{{ word }} {{ rounds }}")
    }
  }
}
"#;

fn compiled(name: &str, text: &str) -> Machine {
    wfc::backend::machine::compile(&check(name, text, &Options::default()).1.workflows[0])
}

fn words() -> Record {
    Record::from_iter([("words".into(), Value::list(["a".into(), "b".into(), "c".into()]))])
}

/// Answers each call with its `text`, the last started first. Stops a run that does not end.
fn drive(machine: &Machine, mut run: Run, between_events: impl Fn(Run) -> Run) -> Run {
    let mut events = vec![Event::Continue];
    for _ in 0..50 {
        let Some(event) = events.pop() else { break };
        events.extend(run.step(machine, event).into_iter().filter_map(|effect| match effect {
            Effect::Call(request) => {
                let result = request
                    .arguments
                    .get("text")
                    .cloned()
                    .filter(|text| *text != "b 2".into())
                    .ok_or("no".into());
                Some(Event::Returned { id: request.id, result, printed: String::new(), now: 0 })
            }
            Effect::Sleep { id, .. } => Some(Event::Woke { id, now: 0 }),
            _ => None,
        }));
        run = between_events(run);
    }
    run
}

#[test]
fn the_schema_is_current() {
    let schema = serde_json::to_string_pretty(&schemars::schema_for!(Definition)).unwrap() + "\n";
    let path = in_checkout("spec/machine.schema.json");
    if std::env::var_os("WFC_UPDATE_SCHEMA").is_some() {
        std::fs::write(&path, &schema).unwrap();
    }
    assert!(read(path) == schema, "run this test with WFC_UPDATE_SCHEMA=1");
}

#[test]
fn a_machine_reads_back_the_same() {
    let json = compiled("main.wf", PROGRAM).to_json();
    assert_eq!(Machine::from_json(&json).unwrap().to_json(), json);
    assert_eq!(compiled("other.wf", &format!("\u{feff}{}", PROGRAM.replace('\n', "\r\n"))).to_json(), json);
}

#[test]
fn a_run_stored_between_any_two_events_goes_on_the_same() {
    let machine = compiled("main.wf", PROGRAM);
    let stored = |run| serde_json::from_str(&serde_json::to_string(&run).unwrap()).unwrap();
    let run = drive(&machine, Run::start(&machine, &words()).unwrap(), stored);
    assert_eq!(run.output(&machine).to_json(), r#"["a 2",null,"c 2"]"#);
}

#[test]
fn a_machine_of_version_1_still_runs() {
    let machine = Machine::from_json(include_str!("fixtures/machine-version-1.json")).unwrap();
    let run = drive(&machine, Run::start(&machine, &words()).unwrap(), |run| run);
    assert_eq!(run.output(&machine).to_json(), r#"["a 2",null,"c 2"]"#);
}

#[test]
fn a_damaged_or_later_machine_is_refused_with_the_reason() {
    let json = compiled("main.wf", PROGRAM).to_json();
    let deep = format!("\"name\": {}", "[".repeat(100_000));
    for (damaged, reason) in [
        (json.replace("\"version\": 1", "\"version\": 2, \"new\": 0"), "format version 2"),
        (json[..json.len() / 2].to_owned(), "damaged: EOF"),
        (json.replace("\"to\":", "\"to\":9999"), "leads to a state that does not exist"),
        (json.replace("{\"var\":0}", "{\"var\":9999}"), "a variable that does not exist"),
        (json.replacen("\"name\": ", &deep, 1), "nests too deep"),
    ] {
        let output = Folder::with(&[("machine.json", &damaged)]).wfc(&["run", "machine.json"]);
        assert!(output.status == 2 && output.stderr.contains(reason), "{reason}: {output:#?}");
    }
}

fn odd_value(rng: &mut Rng) -> Value {
    #[rustfmt::skip]
    const ODD: [&str; 20] = [
        "null", "true", "0", "-1", "3", "-9223372036854775808", "9223372036854775807", "1e308", "\"\"", "\"2\"",
        "\"añ {b} {{\"", r#""```json\n{\"a\": [1]}```""#, "[]", "[1, 2]", r#"["a", "b"]"#, r#"[{"a": 1}, [], null]"#,
        "{}", r#"{"status": 200, "body": "[1]"}"#, r#"[{"role": "user", "content": "é"}]"#,
        r#"{"$tool_calls": [{"name": "a", "args": {}}, 1]}"#,
    ];
    ODD.get(rng.usize(..=ODD.len())).and_then(|json| Value::from_json(json).ok()).unwrap_or_default()
}

/// Runs a machine for a while on any inputs that it takes, answering its calls at random and in any order.
pub fn run_on_odd_values(machine: &Machine, rng: &mut Rng) -> bool {
    let mut inputs = Record::default();
    for variable in &machine.variables {
        let admitted = |_| variable.input.as_ref()?.ty.admit(odd_value(rng)).ok().filter(Value::is_set);
        inputs.extend((0..20).find_map(admitted).map(|value| (variable.name.clone(), value)));
    }
    let Ok(mut run) = Run::start(machine, &inputs) else { return false };
    let mut events = vec![Event::Continue];
    for now in 0..40 {
        let Some(next) = rng.choice(0..events.len()) else { break };
        for effect in run.step(machine, events.swap_remove(next)) {
            match effect {
                Effect::Call(request) => {
                    request.listed_arguments(machine);
                    let reply = request
                        .call(machine)
                        .and_then(|call| (0..9).find_map(|_| call.reply.admit(odd_value(rng)).ok()));
                    let result = if rng.u8(..8) == 0 {
                        Err("no".into())
                    } else {
                        Ok(reply.unwrap_or_else(|| odd_value(rng)))
                    };
                    events.push(Event::Returned { id: request.id, result, printed: String::new(), now });
                }
                Effect::Sleep { id, .. } => events.push(Event::Woke { id, now }),
                _ => {}
            }
        }
    }
    run.output(machine);
    true
}

/// The machine of each example, in all four formats.
fn machines() -> Vec<Machine> {
    let mut files = files_in(in_checkout("examples"));
    files.retain(|file| !file.to_str().unwrap().contains(".replies."));
    let examples = files.iter().map(|file| compiled(file.to_str().unwrap(), &read(file)));
    examples.chain([compiled("main.wf", PROGRAM)]).collect()
}

/// The JSON Pointer of each part, after the key under which it stands.
fn parts<'a>(json: &'a Json, key: &'a str, pointer: String, all: &mut Vec<(&'a str, String, &'a Json)>) {
    match json {
        Json::Array(items) => {
            (0..).zip(items).for_each(|(index, item)| parts(item, key, format!("{pointer}/{index}"), all));
        }
        Json::Object(fields) => {
            fields.iter().for_each(|(key, field)| parts(field, key, format!("{pointer}/{key}"), all))
        }
        _ => {}
    }
    all.push((key, pointer, json));
}

/// Each change puts a part of any machine in the place of a part of its kind. `WFC_ROUNDS` sets how many are tried.
#[test]
fn no_change_to_a_machine_makes_it_panic() {
    let originals: Vec<_> = machines().iter().map(|machine| serde_json::to_value(machine).unwrap()).collect();
    let mut parts_of = vec![Vec::new(); originals.len()];
    originals.iter().zip(&mut parts_of).for_each(|(json, all)| parts(json, "", String::new(), all));
    let (rounds, mut ran) = (rounds(300), 0);
    for seed in seeds(rounds) {
        let mut rng = Rng::with_seed(seed);
        let own = rng.usize(..originals.len());
        let mut changed = originals[own].clone();
        for _ in 0..rng.usize(1..4) {
            let (key, pointer, old) = rng.choice(&parts_of[own]).unwrap();
            let donor = if rng.bool() { &parts_of[own] } else { rng.choice(&parts_of).unwrap() };
            let alike =
                donor.iter().filter(|(other, _, new)| other == key && new.is_array() == old.is_array());
            let new = match rng.choice(alike.collect::<Vec<_>>()) {
                _ if old.is_number() && rng.u8(..4) == 0 => {
                    (*rng.choice(&[0, u32::MAX.into(), u64::MAX]).unwrap()).into()
                }
                Some((.., new)) => (*new).clone(),
                None => Json::Null,
            };
            changed.pointer_mut(pointer).into_iter().for_each(|place| *place = new.clone());
        }
        let json = changed.to_string();
        let run =
            move || Machine::from_json(&json).is_ok_and(|machine| run_on_odd_values(&machine, &mut rng));
        ran += u64::from(catch_unwind(run).unwrap_or_else(|_| panic!("seed {seed}: {changed}")));
    }
    assert!(ran > rounds / 4, "only {ran} of {rounds} machines ran");
}

/// A changed machine may give any operator anything.
#[test]
fn no_operands_make_an_operator_panic() {
    let mut ops = Vec::new();
    let mut note = |expr: &Expr| match &expr.kind {
        ExprKind::Op(op, operands) if !ops.contains(&(op.clone(), operands.len())) => {
            ops.push((op.clone(), operands.len()))
        }
        _ => {}
    };
    for machine in machines() {
        machine.states.iter().for_each(|state| state.action.for_each_expr(|expr| expr.walk(&mut note)));
    }
    for seed in seeds(rounds(300)) {
        let mut rng = Rng::with_seed(seed);
        for (op, usual) in &ops {
            let count = if rng.u8(..8) == 0 { rng.usize(..5) } else { *usual };
            let expr = Expr::op(op.clone(), (0..count).map(|_| Expr::constant(odd_value(&mut rng))));
            let result = catch_unwind(AssertUnwindSafe(|| Evaluator::new(&[], 0).eval(&expr)));
            assert!(result.is_ok(), "{expr:?}");
        }
    }
}
