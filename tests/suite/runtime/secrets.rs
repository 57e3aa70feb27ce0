//! Secret inputs and the headers of requests.

use serde_json::json;

use super::stand_in::{Answer, StandIn};
use super::{assert_says, resume};
use crate::support::Folder;

/// Only Dify has a way to mark an input as secret, so this marks it in the compiled `main.json`.
fn with_secret(program: &str) -> Folder {
    let folder = Folder::with(&[("main.wf", program)]);
    let mut machine = folder.wfc(&["compile", "main.wf"]).json();
    let mut variables = machine["variables"].as_array_mut().unwrap().iter_mut();
    variables.find(|variable| variable["name"] == "secret").unwrap()["is_secret"] = true.into();
    folder.write("main.json", machine.to_string());
    folder
}

#[test]
fn a_secret_input_and_the_headers_reach_no_trace_recording_or_error() {
    let server = StandIn::new(|asked, _| Answer::status(200, json!(asked.line)));
    let folder = with_secret(
        r#"workflow main(base: str, secret: str, token: str) -> any {
          return http("{{ base }}/{{ secret }}", headers: {Token: token})
        }"#,
    );
    let input = json!({"base": server.url, "secret": "open/sesame", "token": "hush"}).to_string();
    let ran = folder.wfc(&["run", "main.json", "--input", &input, "--record", "r.json"]);
    assert_eq!(ran.stdout, "GET /open%2Fsesame\n");
    folder.write("unfit.json", r#"{"http": [{"$args": {"url": "another"}}]}"#);
    let unfit = folder.wfc(&["run", "main.json", "--input", &input, "--replies", "unfit.json"]);
    assert_says(&unfit, 1, "no reply for `http`");
    for text in [ran.stderr, folder.read("r.json"), unfit.stderr] {
        assert!(text.contains("******") && !text.contains("sesame") && !text.contains("hush"), "{text}");
    }
    let other = json!({"base": "http://unused", "secret": "", "token": ""}).to_string();
    assert_eq!(
        folder.wfc(&["run", "main.json", "--input", &other, "--replies", "r.json"]).stdout,
        "GET /******\n"
    );
}

#[test]
fn a_checkpoint_holds_no_secret_input_and_takes_it_again() {
    let model = StandIn::new(|asked, earlier| match earlier {
        0 => Answer::Sends { status: 429, header: "retry-after: 0".into(), body: asked.body.clone() },
        _ => Answer::text(format!("<{}>", asked.prompt())),
    });
    let folder = with_secret(
        r#"workflow main(secret: str, topic: str) -> list[str] {
          let said = llm(secret)
          let answer = ask(said)
          let last = llm("{{ topic }} {{ secret }}")
          return [said, answer, last]
        }"#,
    );
    folder.write("wfc.toml", model.as_model());
    let input = json!({"secret": "open \"sesame\"", "topic": "owls"}).to_string();
    let paused = folder.wfc(&["run", "main.json", "--input", &input, "--format", "json"]);
    assert_says(
        &paused,
        3,
        "? <******>\nto answer: wfc resume main.checkpoint --input SECRETS --answer TEXT",
    );
    assert_says(&resume(&folder, &[]), 2, "a checkpoint holds no secret input, and this run needs `secret`");
    assert_says(&resume(&folder, &["--input", &input.replace("owls", "bats")]), 2, "other inputs");

    let copied = resume(&folder, &["--input", &input, "--answer", "yes", "--checkpoint", "copy"]);
    assert_eq!(copied.json()["output"], json!(["<open \"sesame\">", "yes", "<owls open \"sesame\">"]));
    let replaced = resume(&folder, &["--input", r#"{"secret": "new sesame"}"#, "--answer", "no"]);
    assert_eq!(replaced.json()["output"], json!(["<new sesame>", "no", "<owls new sesame>"]));
    assert_eq!(model.asked().len(), 4, "no finished call is made again");
    for text in [paused.stdout, paused.stderr, folder.read("main.checkpoint"), folder.read("copy")] {
        assert!(!text.contains("sesame"), "{text}");
    }
}
