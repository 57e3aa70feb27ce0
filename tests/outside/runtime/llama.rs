//! llama.cpp serving a small instruction-tuned model.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::Command;

use super::stand_in::wait_until;
use super::{Server, report};
use crate::corpus::{shared, tool};
use crate::support::{Folder, Output};

const MODEL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";
const DOWNLOAD: &str = "import sys, huggingface_hub as hub
for name in ['config.json', 'tokenizer.json', 'tokenizer_config.json', 'model.safetensors']:
    hub.hf_hub_download(sys.argv[1], name, local_dir=sys.argv[2])";

const PROGRAM: &str = r#"
type Verdict = {mood: "happy" | "sad", certain: bool}

workflow main() -> {capital: str, verdict: Verdict, kind: str} {
  let capital = llm("What is the capital of France?")
  let verdict: Verdict = llm("Give the mood of this as JSON: I love this sunny day!")
  let kind: "animal" | "plant" = llm("Is a dog an animal or a plant? Answer in JSON.")
  return {capital: capital, verdict: verdict, kind: kind}
}"#;

/// Downloads and converts the model into the tools folder, the first time.
fn weights() -> PathBuf {
    let tools = tool("");
    let weights = tools.join("SmolLM2-135M-Instruct.gguf");
    if !weights.exists() {
        let scratch = tempfile::tempdir_in(&tools).unwrap();
        let (folder, converted) = (scratch.path(), scratch.path().join("model.gguf"));
        let python = || Command::new(tool("python/bin/python"));
        let downloaded = Output::of(python().args(["-c", DOWNLOAD, MODEL]).arg(folder));
        assert_eq!(downloaded.status, 0, "{}", downloaded.stderr);
        let made = Output::of(python().arg(shared("oracle/to_gguf.py")).args([folder, &converted]));
        assert_eq!(made.status, 0, "{}", made.stderr);
        std::fs::rename(converted, &weights).unwrap();
    }
    weights
}

fn has_loaded(address: &str) -> bool {
    let (mut stream, mut answer) = (TcpStream::connect(address).unwrap(), String::new());
    stream.write_all(b"GET /health HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\n\r\n").unwrap();
    stream.read_to_string(&mut answer).is_ok() && answer.starts_with("HTTP/1.1 200")
}

#[test]
fn a_real_model_gives_text_and_values_of_declared_types() {
    let (_server, address) = Server::listening(|port| {
        let mut command = Command::new(tool("conda/bin/llama-server"));
        command.arg("--model").arg(weights());
        command.args(["--host", "127.0.0.1", "--port", port, "--threads", "1", "--ctx-size", "1024"]);
        command
    });
    wait_until(|| has_loaded(&address));
    let settings = format!(
        "[run.models.default]\nurl = \"http://{address}/v1\"\noptions = {{ temperature = 0, max_tokens = 60 }}"
    );
    let folder = Folder::with(&[("main.wf", PROGRAM), ("wfc.toml", &settings)]);
    let real = report(&folder, &["--record", "replies.json"]);
    let output = &real["output"];
    assert!(output["capital"].as_str().unwrap().contains("Paris"), "{output}");
    assert!(output["verdict"]["certain"].is_boolean(), "{output}");
    assert!(["happy", "sad"].contains(&output["verdict"]["mood"].as_str().unwrap()));
    assert!(["animal", "plant"].contains(&output["kind"].as_str().unwrap()));
    assert!(real["tokens"]["input"].as_u64() > Some(50) && real["tokens"]["output"].as_u64() > Some(10));
    assert_eq!(&report(&folder, &["--replies", "replies.json"])["output"], output);
}
