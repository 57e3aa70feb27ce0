//! A real Temporal development server, with workers of our own.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use super::stand_in::{Answer, StandIn};
use super::{Server, report};
use crate::corpus::tool;
use crate::support::{Folder, Output};

struct Cluster {
    address: String,
    folder: Folder,
    _server: Server,
}

impl Cluster {
    fn new(program: &str, settings: &str) -> Self {
        let (_server, address) = Server::listening(|port| {
            let mut command = temporal();
            command.args(["server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", port]);
            command
        });
        let folder = Folder::with(&[("main.wf", program), ("wfc.toml", settings)]);
        let cluster = Self { address, folder, _server };
        super::stand_in::wait_until(|| cluster.temporal(&["workflow", "list"]).status == 0);
        cluster
    }

    /// `name` is its key for the model, by which a test tells the workers apart.
    fn worker(&self, name: &str) -> Server {
        let mut command = self.folder.command(&["worker", "--temporal", &self.address]);
        let mut worker = Server(command.env("WORKER", name).stderr(Stdio::piped()).spawn().unwrap());
        let said = BufReader::new(worker.0.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
        assert!(said.starts_with("serving the task queue `wfc`"), "{said}");
        worker
    }

    fn command(&self, more: &[&str]) -> Command {
        self.folder
            .command(&[&["run", "main.wf", "--format", "json", "--temporal", &self.address], more].concat())
    }

    fn run(&self, more: &[&str]) -> Output {
        Output::of(&mut self.command(more))
    }

    fn start(&self, more: &[&str]) -> Child {
        self.command(more).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
    }

    fn resume(&self, more: &[&str]) -> Output {
        self.folder.wfc(&[&["resume", "main.checkpoint", "--format", "json"], more].concat())
    }

    fn temporal(&self, arguments: &[&str]) -> Output {
        Output::of(temporal().args(arguments).args(["--address", &self.address, "--output", "json"]))
    }

    fn executions(&self) -> Vec<Value> {
        self.temporal(&["workflow", "list"]).json().as_array().unwrap().clone()
    }
}

fn temporal() -> Command {
    let mut command = Command::new(tool("conda/bin/temporal"));
    command.env("TEMPORAL_VERSION_CHECK_DISABLED", "1");
    command
}

fn workflow_id(ran: &Output) -> &str {
    ran.stderr.split_whitespace().find(|word| word.starts_with("wfc-")).unwrap()
}

fn echo() -> StandIn {
    StandIn::new(|asked, _| Answer::text(format!("<{}>", asked.prompt())))
}

#[test]
fn a_thousand_items_finish_as_they_do_locally_although_a_worker_is_killed() {
    let program = r#"workflow main() -> list[str] {
      return for n in range(0, 1000) parallel 50 { yield llm("item {{ n }}") }
    }"#;
    // The doomed worker's calls hang from the 300th on, so it surely dies with some under way.
    let is_held = |key: &str, earlier| key == "Bearer doomed" && earlier >= 300;
    let model = StandIn::new(move |asked, earlier| match is_held(&asked.headers["authorization"], earlier) {
        true => Answer::Hangs,
        false => Answer::text(asked.prompt().to_uppercase()),
    });
    let cluster = Cluster::new(program, &(model.as_model() + "key-env = \"WORKER\""));
    let (doomed, _survivor) = (cluster.worker("doomed"), cluster.worker("survivor"));
    let client = cluster.start(&[]);
    let keys = || model.asked().into_iter().map(|asked| asked.headers["authorization"].clone());
    model.wait_for(300);
    super::stand_in::wait_until(|| keys().enumerate().any(|(earlier, key)| is_held(&key, earlier)));
    drop(doomed);
    let on_temporal: Value = serde_json::from_slice(&client.wait_with_output().unwrap().stdout).unwrap();

    assert_eq!(keys().collect::<BTreeSet<_>>().len(), 2);
    assert!((1001..=1050).contains(&model.asked().len()), "only calls under way are repeated");
    assert!(cluster.executions().len() > 1, "it continues as new");
    let local =
        Output::of(cluster.folder.command(&["run", "main.wf", "--format", "json"]).env("WORKER", "local"));
    assert_eq!(on_temporal["output"][999], "ITEM 999");
    assert_eq!(on_temporal, local.json());
}

#[test]
fn questions_are_signals_from_wfc_or_from_anyone() {
    let program = r#"workflow main() -> list[str] {
      let draft = llm("draft")
      let first = ask("Is {{ draft }} good?")
      let second = ask("Sure?")
      let last = llm(second)
      return [first, last]
    }"#;
    let model = echo();
    let cluster = Cluster::new(program, &model.as_model());
    let _worker = cluster.worker("only");
    let paused = cluster.run(&[]);
    assert_eq!((paused.status, &paused.json()["questions"][0]["question"]), (3, &json!("Is <draft> good?")));
    assert_eq!(cluster.resume(&["--answer", "yes"]).status, 3);
    let id = workflow_id(&paused);
    cluster.temporal(&[
        "workflow",
        "signal",
        "--workflow-id",
        id,
        "--name",
        "answer",
        "--input",
        "\"quite\"",
    ]);
    let expected = json!(["yes", "<quite>"]);
    assert_eq!(cluster.temporal(&["workflow", "result", "--workflow-id", id]).json()["result"], expected);
    assert_eq!(cluster.resume(&[]).json()["output"], expected);
    assert_eq!(model.prompts(), ["draft", "quite"]);

    for ending in ["cancel", "terminate"] {
        std::fs::remove_file(cluster.folder.path().join("main.checkpoint")).unwrap();
        let paused = cluster.run(&[]);
        cluster.temporal(&["workflow", ending, "--workflow-id", workflow_id(&paused)]);
        assert_eq!(cluster.resume(&[]).status, 2, "{ending}");
        assert_eq!(cluster.resume(&["--answer", "a", "--answer", "b"]).json()["output"], json!(["a", "<b>"]));
    }
    assert_eq!(model.prompts()[2..], ["draft", "b", "draft", "b"]);
}

#[test]
fn a_run_outlives_its_client_and_a_failed_one_resumes_with_its_failure() {
    let program = r#"workflow main() -> list[str] {
      retry max 2 wait 200ms { llm("shaky") }
      return for n in range(0, 4) { yield llm("{{ n }}") }
    }"#;
    let model = StandIn::new(|asked, earlier| match earlier {
        0 | 4 => Answer::status(400, "refused"),
        _ => Answer::text(asked.prompt()),
    });
    let cluster = Cluster::new(program, &model.as_model());
    let _worker = cluster.worker("only");
    let mut client = cluster.start(&["--checkpoint", "main.checkpoint"]);
    model.wait_for(1);
    client.kill().unwrap();
    client.wait().unwrap();
    model.wait_for(5);
    assert_eq!(cluster.resume(&[]).json()["failures"][0]["index"], 2);
    assert_eq!(
        cluster.resume(&["--temporal", &cluster.address]).json()["output"],
        json!(["0", "1", "2", "3"])
    );
    assert_eq!(model.prompts(), ["shaky", "shaky", "0", "1", "2", "2", "3"]);
}

#[test]
fn scripted_and_pure_runs_agree_with_local_ones_and_a_worker_says_what_it_lacks() {
    let program = r#"workflow main() -> list[str?] {
      var count = 0
      repeat max 100000 { count += 1 }
      return for n in range(0, 6) parallel 3 on_error null {
        retry max 2 wait 1h { yield llm("{{ n }}") }
      }
    }"#;
    let cluster = Cluster::new(program, "");
    let _worker = cluster.worker("only");
    let replies =
        json!({"llm": [{"$value": "slow", "$seconds": 9}, {"$error": "busy"}, "a", "b", "c", "d", "e"]});
    cluster.folder.write("r.json", replies.to_string());
    assert_eq!(
        cluster.run(&["--replies", "r.json"]).json(),
        report(&cluster.folder, &["--replies", "r.json"])
    );
    let lacking = cluster.run(&[]);
    assert!(lacking.status == 2 && lacking.stderr.contains("no model is set"), "{lacking:#?}");
    cluster.folder.write("main.wf", "workflow main() -> int {\n  return 7\n}");
    let pure = cluster.run(&[]);
    assert_eq!(
        cluster.temporal(&["workflow", "result", "--workflow-id", workflow_id(&pure)]).json()["result"],
        7
    );
}

#[test]
fn a_state_beyond_the_payload_limit_still_finishes_and_one_such_result_is_refused() {
    let program = r#"workflow main(size: int, items: int) -> int {
      let texts = for n in range(0, items) parallel 4 { yield llm("{{ size }}") }
      return sum([len(text) for text in texts])
    }"#;
    let model = StandIn::new(|asked, earlier| {
        let mut random = fastrand::Rng::with_seed(earlier as u64);
        Answer::text(
            (0..asked.prompt().parse().unwrap()).map(|_: u32| random.alphanumeric()).collect::<String>(),
        )
    });
    let cluster = Cluster::new(program, &model.as_model());
    let _worker = cluster.worker("only");
    let large = cluster.run(&["--input", r#"{"size": 400000, "items": 12}"#]);
    assert_eq!(large.json()["output"], 4_800_000, "{}", large.stderr);
    let refused = cluster.run(&["--input", r#"{"size": 2500000, "items": 1}"#]);
    assert!(refused.status == 2 && refused.stderr.contains("too large for Temporal"), "{refused:#?}");
}
