//! A server made with the protocol's official Python SDK.

use std::path::PathBuf;
use std::process::Command;

use serde_json::json;

use super::{Server, report};
use crate::corpus::tool;
use crate::support::{Folder, in_checkout};

const PROGRAM: &str = r#"
tool library.books(shelf: str) -> list[{title: str, pages: int}]
tool library.book(title: str) -> {title: str, pages: int}
tool library.label(title: str, pages: int) -> str
tool library.lend(title: str) -> bool

workflow main() -> list[any] {
  let books = library.books(shelf: "é")
  let labels = for book in books parallel 3 {
    yield library.label(title: book.title, pages: book.pages)
  }
  let one = library.book(title: "Emma")
  let lent = for title in ["Emma"] on_error null { yield library.lend(title: title) }
  return [labels, one, lent]
}"#;

fn script() -> PathBuf {
    in_checkout("tests/outside/runtime/library_server.py")
}

fn over_stdio(program: &str) -> Folder {
    let settings =
        format!("[run.servers.library]\ncommand = {}", json!([tool("python/bin/python"), script()]));
    Folder::with(&[("main.wf", program), ("wfc.toml", &settings)])
}

fn assert_runs(folder: &Folder) {
    let report = report(folder, &[]);
    let labels = ["é 1 (100)", "é 2 (200)", "é 3 (300)"];
    assert_eq!(report["output"], json!([labels, {"title": "Emma", "pages": 4}, [null]]));
    assert!(report["failures"][0]["error"].as_str().unwrap().contains("lend"), "{report}");
}

#[test]
fn tools_run_over_stdio() {
    assert_runs(&over_stdio(PROGRAM));
}

#[test]
fn tools_run_over_streamable_http_and_their_catalog_agrees_with_the_run() {
    let (_server, address) = Server::listening(|port| {
        let mut command = Command::new(tool("python/bin/python"));
        command.arg(script()).arg(port);
        command
    });
    let settings = format!("[run.servers.library]\nurl = \"http://{address}/mcp\"");
    let folder = Folder::with(&[("main.wf", PROGRAM), ("wfc.toml", &settings)]);
    assert_runs(&folder);

    let catalog = folder.wfc(&["tools"]).json();
    let listed = catalog["toolkits"]["library"]["tools"].as_array().unwrap();
    let names: Vec<_> = listed.iter().map(|tool| &tool["name"]).collect();
    assert_eq!(names, ["books", "book", "label", "lend", "crash"]);
    folder.write("tools.json", catalog.to_string());
    let undeclared = "workflow main() -> str {\n  let made = library.label(title: \"a\", pages: 1)\n  return made.result\n}";
    folder.write("main.wf", undeclared);
    assert_eq!(report(&folder, &["--tools", "tools.json"])["output"], "a (1)");
}

#[test]
fn a_server_that_dies_fails_its_call_and_is_started_for_the_next() {
    let program = r#"
tool library.crash() -> str
tool library.label(title: str, pages: int) -> str

workflow main() -> str {
  retry max 1 { return library.crash() } else { return library.label(title: error, pages: 0) }
}"#;
    let expected = "`library.crash` failed: the server has ended; it last wrote: the roof fell in (0)";
    assert_eq!(report(&over_stdio(program), &[])["output"], expected);
}
