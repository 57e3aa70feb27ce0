//! Input past a limit is refused with the reason, within caps on memory and CPU time.

#![cfg(unix)]

use std::process::Command;

use crate::support::{BINARY, Folder, Output};

/// The cap on memory counts address space, of which stacks and the allocator reserve 2 GB unused.
fn capped(name: &str, text: &str, command: &str) -> Output {
    let folder = Folder::with(&[(name, text)]);
    let script = format!("ulimit -v 3000000 && ulimit -t 30 && exec \"$0\" {command} {name}");
    Output::of(Command::new("sh").args(["-c", &script, BINARY]).current_dir(folder.path()))
}

fn pipeline(node: &str) -> String {
    format!(
        "entry_point: a\nstate:\n  x: {{type: str}}\nnodes:\n- id: a\n  output: [x]\n  transition: END\n  {node}\n"
    )
}

#[track_caller]
fn assert_refused(output: Output, status: i32, reason: &str) {
    let printed = output.stdout + &output.stderr;
    assert!(
        output.status == status && printed.contains(reason) && printed.len() < 5_000,
        "{}: {printed:.2000}",
        output.status
    );
}

#[test]
fn a_file_past_a_limit_is_refused() {
    let check = |name, text: String| capped(name, &text, "check");
    assert_refused(check("large.yaml", pipeline("type: llm") + &"#".repeat(33 << 20)), 2, "32 MB");
    assert_refused(check("deep.yaml", pipeline(&format!("input: {}", "[".repeat(1_000_000)))), 1, "250");
    assert_refused(
        check("deep.wf", format!("workflow main() {{ let x = {} }}", "(".repeat(1_000_000))),
        1,
        "64",
    );
    let doubling = (1..60).map(|level| format!("k{level}: &k{level} [*k{0}, *k{0}]\n", level - 1));
    assert_refused(
        check("aliases.yaml", pipeline("type: llm") + "k0: &k0 text\n" + &String::from_iter(doubling)),
        1,
        "16 MB",
    );
    let code = format!("type: code\n  code: {{type: fixed, value: '1{}'}}", "+1".repeat(200_000));
    assert_refused(check("python.yaml", pipeline(&code)), 1, "error[syntax]");
    let template = format!("type: state_modifier\n  template: '{{{{ {}x }}}}'", "not ".repeat(200_000));
    assert_refused(check("jinja.yaml", pipeline(&template)), 1, "error[syntax]");
}

#[test]
fn a_runaway_value_fails_the_run() {
    let doubling =
        |start| format!("workflow main() {{\n  var x = {start}\n  repeat max 99 {{ x += x }}\n}}\n");
    assert_refused(capped("text.wf", &doubling("\"ab\""), "run"), 1, "a text grows past 64 MB");
    assert_refused(capped("list.wf", &doubling("[1]"), "run"), 1, "a list grows past");
    let nesting =
        |value| format!("workflow main() {{\n  var x: any = 1\n  repeat max 9999 {{ x = {value} }}\n}}\n");
    assert_refused(capped("wide.wf", &nesting("[x, x]"), "run"), 1, "a value grows past 1 GB");
    assert_refused(capped("deep.wf", &nesting("{inner: x}"), "run"), 1, "nests deeper than 1000");
    assert_refused(
        capped("items.wf", &nesting("x\n let y = x\n x = for n in [1, 2] { yield y }"), "run"),
        1,
        "a value grows past 1 GB",
    );
    assert_refused(capped("number.wf", &doubling("1"), "run"), 1, "64 bits");
}
