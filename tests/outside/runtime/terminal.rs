//! What a person sees and types, through a pseudo-terminal.

use std::io::Write;
use std::process::{Command, Stdio};

use super::stand_in::{Answer, StandIn};
use crate::corpus::tool;
use crate::support::{BINARY, Folder};

const IN_TERMINAL: &str = "import pty, sys; pty.spawn(sys.argv[1:])";

fn screen(folder: &Folder, arguments: &str, typed: &str) -> String {
    let mut command = Command::new(tool("python/bin/python"));
    command
        .args(["-c", IN_TERMINAL, BINARY])
        .args(arguments.split(' '))
        .current_dir(folder.path())
        .env("TERM", "xterm");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut keyboard = child.stdin.take().unwrap();
    keyboard.write_all(typed.as_bytes()).unwrap();
    String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap()
}

#[test]
fn questions_are_asked_until_ctrl_d_pauses_the_run() {
    let program =
        "workflow main() -> str {\n  let name = ask(\"Name?\")\n  return ask(\"Why, {{ name }}?\")\n}";
    let folder = Folder::with(&[("main.wf", program)]);
    let shown = screen(&folder, "run main.wf", "Ada\n\u{4}");
    assert!(shown.contains("? Name?\r\n> ") && shown.contains("? Why, Ada?\r\n> "), "{shown}");
    assert_eq!(folder.wfc(&["resume", "main.checkpoint", "--answer", "because"]).stdout, "because\n");
}

#[test]
fn a_long_loop_goes_on_as_a_line_of_progress() {
    let model = StandIn::new(|_, _| Answer::text("x"));
    let program = "workflow main() {\n  for n in range(0, 400) parallel 4 { llm(\"x\") }\n}";
    let shown =
        screen(&Folder::with(&[("main.wf", program), ("wfc.toml", &model.as_model())]), "run main.wf", "");
    assert!(shown.contains("of 400 items") && shown.contains("2800 tokens in and 1200 out"), "{shown}");
    assert!(shown.lines().count() < 210, "{shown}");
}

#[test]
fn a_result_that_a_pipe_gets_as_it_is_cannot_command_a_terminal() {
    let hostile = "\u{1b}]0;title\u{7}\u{9b}2J\u{202e}";
    let program = format!("workflow main() -> str {{\n    return \"{hostile}\" # wfc: ignore[syntax]\n}}\n");
    let broken = "entry_point: \"title\\x9b2J\"\nnodes: [{id: a, type: llm}]";
    let folder = Folder::with(&[("main.wf", &program), ("broken.yaml", broken)]);
    assert_eq!(folder.wfc(&["run", "main.wf"]).stdout, format!("{hostile}\n"));
    for arguments in [
        "run main.wf",
        "run main.wf --format json",
        "compile main.wf",
        "fmt main.wf --diff",
        "check main.wf --diff",
        "check broken.yaml --format json",
        "check broken.yaml --format sarif",
    ] {
        let shown = screen(&folder, arguments, "");
        assert!(shown.contains("title"), "{arguments}: {shown}");
        assert!(!shown.contains(['\u{7}', '\u{9b}', '\u{202e}']), "{arguments}: {shown:?}");
    }
}
