//! A workflow's own HTTP calls.

use serde_json::{Value, json};

use super::assert_says;
use super::stand_in::{Answer, StandIn};
use crate::support::{Folder, Output};

const KEY: &str = "host-key-0123456789";

fn call(call: &str, server: &StandIn, value: &str, settings: &str) -> Output {
    let program = format!("workflow main(base: str, value: str) -> any {{\n  return {call}\n}}");
    let folder = Folder::with(&[("main.wf", &program), ("wfc.toml", settings)]);
    let input = json!({"base": server.url, "value": value}).to_string();
    Output::of(
        folder.command(&["run", "main.wf", "--format", "json", "--input", &input]).env("HOST_KEY", KEY),
    )
}

fn redirect(status: u16, target: &str) -> Answer {
    Answer::Sends { status, header: format!("location: {target}"), body: String::new() }
}

#[test]
fn a_url_in_the_workflow_needs_no_setting() {
    let server = StandIn::new(|asked, _| Answer::status(200, &asked.body));
    let post = r#"http("{{ base }}/notes", method: "POST", headers: {Accept: value}, body: {text: value})"#;
    let ran = call(post, &server, "é", "");
    assert_eq!(ran.json()["output"], json!({"text": "é"}), "{ran:#?}");
    let asked = &server.asked()[0];
    assert_eq!(asked.line, "POST /notes");
    assert_eq!([&asked.headers["accept"], &asked.headers["content-type"]], ["é", "application/json"]);
}

#[test]
fn a_reply_is_read_in_the_charset_that_it_names() {
    for (kind, text) in
        [("text/html; Charset=\"GBK\"", "茅"), ("text/plain;charset=latin1", "Ã©"), ("text/plain", "é")]
    {
        let header = format!("content-type: {kind}");
        let server =
            StandIn::new(move |_, _| Answer::Sends {
                status: 200, header: header.clone(), body: "é".into()
            });
        assert_eq!(call("http(base)", &server, "", "").json()["output"], text);
    }
}

#[test]
fn a_value_in_a_url_or_header_stays_a_value() {
    let server = StandIn::new(|_, _| Answer::status(200, "1"));
    let get = r#"http("{{ base }}/files/{{ value }}/text?q={{ value }}")"#;
    assert_eq!(call(get, &server, "a/b?c=d&e#f", "").status, 0);
    let built = r#"http(base + "/files/" + url_encode(value) + "/text")"#;
    assert_says(&call(built, &server, "..", ""), 1, "would lead to another path");
    let with_header = r#"http(base, headers: {Note: value})"#;
    assert_says(&call(with_header, &server, "x\r\nAdmin: yes", ""), 1, "holds a line break");
    let lines: Vec<_> = server.asked().into_iter().map(|asked| asked.line).collect();
    assert_eq!(lines, ["GET /files/a%2Fb%3Fc%3Dd%26e%23f/text?q=a%2Fb%3Fc%3Dd%26e%23f"]);
}

#[test]
fn a_failed_call_is_not_tried_again_and_its_error_has_no_query() {
    type Fault = fn() -> Answer;
    let faults: [(Fault, &str); 3] = [
        (|| Answer::status(503, "down"), "503"),
        (|| Answer::Dies, "connection closed"),
        (|| Answer::Hangs, "no reply came within 1.5 s"),
    ];
    for (answer, message) in faults {
        let server = StandIn::new(move |_, _| answer());
        let ran =
            call(r#"http("{{ base }}/?token={{ value }}")"#, &server, "hush", "[run]\ntimeout-seconds = 1.5");
        assert_says(&ran, 1, message);
        assert!(!ran.json()["error"].to_string().contains("hush"));
        assert_eq!(server.asked().len(), 1);
    }
}

#[test]
fn only_http_urls_are_fetched() {
    let server = StandIn::new(|_, _| Answer::Dies);
    assert_says(
        &call("http(value)", &server, "file:///main.wf", ""),
        1,
        "starts with `http://` or `https://`",
    );
}

#[test]
fn keys_and_headers_follow_a_redirect_only_within_their_host() {
    let other = StandIn::new(|_, _| Answer::status(200, "\"arrived\""));
    let elsewhere = other.url.clone();
    let server = StandIn::new(move |asked, _| match asked.line.as_str() {
        "GET /" => redirect(302, "/moved"),
        _ => redirect(307, &elsewhere),
    });
    let settings = format!("[run.hosts.\"{}\"]\nkey-env = \"HOST_KEY\"\nheader = \"X-Api-Key\"", server.url);
    let ran = call("http(base, headers: {Token: value})", &server, "own", &settings);
    assert_eq!(ran.json()["output"], Value::from("arrived"));
    let (moved, arrived) = (&server.asked()[1], &other.asked()[0]);
    assert_eq!([&moved.headers["x-api-key"], &moved.headers["token"]], [KEY, "own"]);
    assert!(!["x-api-key", "token", "referer"].iter().any(|name| arrived.headers.contains_key(*name)));
    let post = r#"http(base, method: "POST", body: value)"#;
    assert_says(&call(post, &server, "private", &settings), 1, "which is another host");
    assert_eq!(other.asked().len(), 1);
}
