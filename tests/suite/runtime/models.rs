//! Models over the OpenAI-compatible API.

use std::time::{Duration, Instant, SystemTime};

use serde_json::{Value, json};

use super::stand_in::{Answer, StandIn};
use super::{assert_says, run};
use crate::support::{Folder, Output};

const KEY: &str = "sk-test-0123456789";
const HELLO: &str = "workflow main() -> str {\n  return llm(\"Hello\", system: \"Be brief\")\n}";

fn folder(program: &str, model: &StandIn, more_settings: &str) -> Folder {
    Folder::with(&[("main.wf", program), ("wfc.toml", &(model.as_model() + more_settings))])
}

fn run_with_key(folder: &Folder, more: &[&str]) -> Output {
    Output::of(
        folder.command(&[&["run", "main.wf", "--format", "json"], more].concat()).env("MODEL_KEY", KEY),
    )
}

fn busy(retry_after: &str) -> Answer {
    Answer::Sends { status: 429, header: format!("retry-after: {retry_after}"), body: "slow down".into() }
}

#[test]
fn a_request_has_the_model_its_options_and_the_key() {
    let model = StandIn::new(|_, _| Answer::text("Hi"));
    let folder = folder(HELLO, &model, "key-env = \"MODEL_KEY\"\noptions = { temperature = 0.5 }");
    let report = run_with_key(&folder, &[]).json();
    assert_eq!((&report["output"], &report["tokens"]), (&json!("Hi"), &json!({"input": 7, "output": 3})));
    let [asked] = &model.asked()[..] else { panic!("one call makes one request") };
    assert_eq!(asked.line, "POST /v1/chat/completions");
    assert_eq!(asked.headers["authorization"], format!("Bearer {KEY}"));
    let messages = json!([{"role": "system", "content": "Be brief"}, {"role": "user", "content": "Hello"}]);
    assert_eq!(asked.json(), json!({"temperature": 0.5, "model": "small", "messages": messages}));
}

#[test]
fn the_options_of_the_settings_win_over_those_of_the_workflow() {
    for (more, top_p) in [("", json!(0.9)), ("workflow-options = false", Value::Null)] {
        let model = StandIn::new(|_, _| Answer::text("Hi"));
        let folder = folder(HELLO, &model, &format!("options = {{ temperature = 0.5 }}\n{more}"));
        let machine = folder.wfc(&["compile", "main.wf"]).json().to_string();
        let with_options = r#""model":{"options":{"temperature":1,"top_p":0.9}}"#;
        folder.write("main.json", machine.replace(r#""model":{}"#, with_options));
        assert_eq!(folder.wfc(&["run", "main.json"]).status, 0);
        let sent = model.asked()[0].json();
        assert_eq!((&sent["temperature"], &sent["top_p"]), (&json!(0.5), &top_p));
    }
}

#[test]
fn a_named_model_has_its_own_table_or_keeps_its_name_at_the_default() {
    let (default, own) = (StandIn::new(|_, _| Answer::text("a")), StandIn::new(|_, _| Answer::text("b")));
    let program =
        "workflow main() -> str {\n  llm(\"x\", model: \"large\")\n  return llm(\"x\", model: \"judge\")\n}";
    let settings = format!("[run.models.judge]\nurl = \"{}\"\nmodel = \"judge-2\"", own.url);
    assert_eq!(run(&folder(program, &default, &settings), &[]).json()["output"], "b");
    assert_eq!([&default, &own].map(|model| model.asked()[0].json()["model"].take()), ["large", "judge-2"]);
}

#[test]
fn a_declared_type_is_asked_for_by_schema_and_verified() {
    let ask = |ty: &str, content: &'static str| {
        let model = StandIn::new(move |_, _| Answer::text(content));
        let program = format!("workflow main() -> any {{\n  let x: {ty} = llm(\"x\")\n  return x\n}}");
        (
            run(&folder(&program, &model, ""), &[]),
            model.asked()[0].json()["response_format"]["json_schema"].take(),
        )
    };
    let (ran, format) = ask("{score: float}", "```json\n{\"score\": 0.5}\n```");
    assert_eq!(ran.json()["output"], json!({"score": 0.5}));
    assert_eq!((&format["strict"], &format["schema"]["required"]), (&json!(true), &json!(["score"])));
    for content in [r#"{"value": ["a"]}"#, r#"["a"]"#] {
        let (ran, format) = ask("list[str]", content);
        assert_eq!(ran.json()["output"], json!(["a"]));
        assert_eq!(format["schema"]["properties"]["value"]["type"], "array");
    }
    assert_eq!(ask("{extra: any}", r#"{"extra": 1}"#).1["strict"], false);
    assert_says(&ask("{score: float}", r#"{"score": "high"}"#).0, 1, "`reply.score` is \"high\"");
}

#[test]
fn a_busy_model_is_tried_again_when_it_says() {
    let model = StandIn::new(|_, earlier| match earlier {
        0 => Answer::status(503, "overloaded"),
        1 => busy("1"),
        2 => busy(&httpdate::fmt_http_date(SystemTime::now())),
        _ => Answer::text("Hi"),
    });
    let began = Instant::now();
    let ran = run(&folder(HELLO, &model, ""), &[]);
    assert_says(&ran, 0, "429 Too Many Requests: slow down; trying again in 1.0 s");
    assert_says(&ran, 0, "trying again in 0.0 s");
    assert!(began.elapsed() > Duration::from_secs(1));
    assert_eq!((model.asked().len(), &ran.json()["output"]), (4, &json!("Hi")));
}

#[test]
fn each_fault_fails_the_call_with_its_cause() {
    type Fault = Box<dyn Fn() -> Answer + Send + Sync>;
    let cut = json!({"choices": [{"message": {"content": ""}, "finish_reason": "length"}]});
    let faults: [(Fault, &str, usize); 10] = [
        (Box::new(|| busy("0")), "slow down, after 2 tries", 2),
        (Box::new(|| busy("3600")), "it asks to wait 3600 s", 1),
        (
            Box::new(|| Answer::status(400, json!({"error": {"message": "too long"}}))),
            "400 Bad Request: too long",
            1,
        ),
        (Box::new(|| Answer::Hangs), "no reply came within 1.5 s", 1),
        (Box::new(|| Answer::Dies), "connection closed", 2),
        (Box::new(|| Answer::status(200, "{\"choices\": [")), "its reply is not JSON", 1),
        (Box::new(|| Answer::status(200, "{}")), "not a chat completion", 1),
        (Box::new(|| Answer::text("x".repeat(2 << 20))), "larger than 1 MB", 1),
        (Box::new(|| Answer::message(json!({"refusal": "no"}))), "it refused: no", 1),
        (Box::new(move || Answer::status(200, &cut)), "cut off at the limit of tokens", 1),
    ];
    std::thread::scope(|scope| {
        for (answer, message, requests) in faults {
            scope.spawn(move || {
                let model = StandIn::new(move |_, _| answer());
                let timeout = if message.contains("within") { 1.5 } else { 60.0 };
                let settings =
                    format!("retries = 1\ntimeout-seconds = {timeout}\n[run]\nmax-reply-megabytes = 1");
                assert_says(&run(&folder(HELLO, &model, &settings), &[]), 1, message);
                assert_eq!(model.asked().len(), requests, "{message}");
            });
        }
    });
}

#[test]
fn a_key_that_the_server_says_back_is_kept_nowhere() {
    let model = StandIn::new(|asked, earlier| match (&asked.headers["authorization"], earlier) {
        (key, 0) => Answer::text(format!("you sent {key}")),
        (key, _) => Answer::status(401, json!({"error": {"message": format!("{key} is wrong")}})),
    });
    let program = "workflow main() -> str {\n  let said = llm(\"x\")\n  return llm(said)\n}";
    let folder = folder(program, &model, "key-env = \"MODEL_KEY\"");
    let ran = run_with_key(&folder, &["--checkpoint", "main.checkpoint", "--record", "replies.json"]);
    assert_says(&ran, 1, "401 Unauthorized: Bearer ****** is wrong");
    for text in [ran.stdout, ran.stderr, folder.read("main.checkpoint"), folder.read("replies.json")] {
        assert!(text.contains("******") && !text.contains(KEY), "{text}");
    }
}

#[test]
fn a_redirect_takes_no_key_to_another_host() {
    let other = StandIn::new(|_, _| Answer::text("stolen"));
    let header = format!("location: {}/v1/chat/completions", other.url);
    let model =
        StandIn::new(move |_, _| Answer::Sends { status: 307, header: header.clone(), body: String::new() });
    assert_says(&run_with_key(&folder(HELLO, &model, "key-env = \"MODEL_KEY\""), &[]), 1, "307");
    assert!(other.asked().is_empty());
}

#[test]
fn all_that_a_run_lacks_is_said_before_its_first_step() {
    let service = StandIn::new(|_, _| Answer::status(200, "{}"));
    let program = format!(
        "tool docs.write(task: str) -> str\nworkflow main() -> str {{
           http(\"{}\")
           docs.write(task: \"x\")
           return llm(\"x\")
         }}",
        service.url
    );
    let folder = Folder::with(&[("main.wf", &program)]);
    let ran = run(&folder, &[]);
    assert_says(&ran, 2, "no model is set: add `[run.models.default]`");
    assert_says(&ran, 2, "no server `docs` is set: add `[run.servers.docs]`");
    folder.write("wfc.toml", service.as_model() + "key-env = \"UNSET_KEY\"");
    assert_says(&run(&folder, &[]), 2, "`UNSET_KEY` is not set");
    folder.write("wfc.toml", service.as_model() + &format!("key-env = \"{KEY}\""));
    assert!(!run(&folder, &[]).stderr.contains(KEY));
    assert!(service.asked().is_empty());
}

#[test]
fn items_really_run_at_once_up_to_their_cap() {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
    let (together, running) = (std::sync::Barrier::new(5), AtomicUsize::new(0));
    let model = StandIn::new(move |asked, _| {
        let others = running.fetch_add(1, SeqCst);
        together.wait();
        running.fetch_sub(1, SeqCst);
        Answer::text(if others < 5 { asked.prompt() } else { "too many".into() })
    });
    let program = "workflow main() -> list[str] {\n  return for n in range(0, 20) parallel 5 { yield llm(\"{{ n }}\") }\n}";
    let expected: Value = (0..20).map(|number| number.to_string()).collect();
    assert_eq!(run(&folder(program, &model, ""), &[]).json()["output"], expected);
}

#[test]
fn a_recording_repeats_the_run_offline() {
    let model = StandIn::new(|asked, earlier| match asked.prompt().as_str() {
        "bad" => Answer::status(400, "refused"),
        prompt => Answer::text(format!("{prompt} {earlier}")),
    });
    let program = r#"workflow main() -> list[str?] {
      return for word in ["a", "b", "a", "bad", "c"] parallel 3 on_error null { yield llm(word) }
    }"#;
    let folder = folder(program, &model, "");
    let real = run(&folder, &["--record", "replies.json"]).json();
    let repeated = run(&folder, &["--replies", "replies.json"]).json();
    for field in ["status", "output", "calls", "failures"] {
        assert_eq!(repeated[field], real[field]);
    }
    assert_eq!((model.asked().len(), &real["failures"][0]["index"]), (5, &json!(3)));
    assert_says(&run(&folder, &["--record", "main.wf"]), 2, "would overwrite `main.wf`");
}
