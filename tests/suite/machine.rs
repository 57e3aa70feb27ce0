//! The compiled machine: its schema, its stored versions, and what becomes of a damaged one.

use wfc::check::Options;
use wfc::ir::{Record, Value};
use wfc::machine::{Definition, Effect, Event, Machine, Run};

use crate::support::{Folder, check, in_checkout, read, rounds};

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

/// `WFC_ROUNDS` raises the count for a long run.
#[test]
fn no_change_to_a_machine_makes_it_panic() {
    let rounds = rounds(300);
    let json = compiled("main.wf", PROGRAM).to_json();
    let token = regex::Regex::new(r#"\d+|"[a-z_]+"|true|false|null"#).unwrap();
    let tokens: Vec<_> = token.find_iter(&json).collect();
    let is_number = |text: &str| text.starts_with(|first: char| first.is_ascii_digit());
    let mut random = fastrand::Rng::with_seed(7);
    let mut accepted = 0;
    for _ in 0..rounds {
        let mut places: Vec<_> = (0..random.usize(1..4)).map(|_| random.usize(..tokens.len())).collect();
        places.sort_unstable();
        places.dedup();
        let mut changed = json.clone();
        for old in places.iter().rev().map(|&place| tokens[place]) {
            let alike = tokens.iter().filter(|new| is_number(new.as_str()) == is_number(old.as_str()));
            changed.replace_range(old.range(), random.choice(alike.collect::<Vec<_>>()).unwrap().as_str());
        }
        if let Ok(machine) = Machine::from_json(&changed)
            && let Ok(run) = Run::start(&machine, &words())
        {
            drive(&machine, run, |run| run).output(&machine);
            accepted += 1;
        }
    }
    assert!(accepted > 0, "every change was refused, so the step function was not tried");
}
