//! Programs, held against CPython: random ones, and those of the corpus.

use serde_json::json;
use wfc::check::Options as CheckOptions;
use wfc::frontend::python;
use wfc::ir::{Callee, Code, CodeForm, ExprKind, Language, Op, Record, Value, Workflow};
use wfc::runtime::sandbox::{Options, Sandbox};
use wfc::source::{Snippet, Source};

use super::soundness;
use crate::corpus::{shared, tool};
use crate::support::{BINARY, files_in, in_checkout, read, rounds};

#[tokio::test]
async fn summaries_allow_what_cpython_returns() {
    soundness::assert_sound(Language::Python, Some(tool("elitea/bin/python")), rounds(3000)).await;
}

/// Each code node whose text is written out, with its file and the arguments that it has at the start.
fn corpus_code() -> Vec<(String, Code, Record)> {
    let mut all = Vec::new();
    for path in ["corpus/elitea", "corpus/dify"].into_iter().flat_map(|folder| files_in(shared(folder))) {
        let name = path.file_name().unwrap().to_string_lossy().into_owned();
        let Some(document) =
            wfc::frontend::read(&Source::new(&name, read(&path)), &CheckOptions::default().context)
        else {
            continue;
        };
        for call in document.workflows.iter().flat_map(calls) {
            let Callee::Code(code) = &call.callee else { continue };
            let sample = |name: &str| {
                if name.ends_with("_state") { Value::record::<&str>([]) } else { r#"{"a": [1, 2]}"#.into() }
            };
            let arguments =
                call.arguments.iter().map(|each| (each.name.clone(), sample(&each.name))).collect();
            if code.language == Language::Python && code.source.as_constant().is_some() {
                all.push((name.clone(), code.clone(), arguments));
            }
        }
    }
    all
}

fn calls(workflow: &Workflow) -> impl Iterator<Item = &wfc::ir::Call> {
    workflow.graph.node_weights().filter_map(|node| node.action.as_call())
}

fn text(code: &Code) -> &str {
    code.source.as_constant().unwrap().as_str().unwrap()
}

#[test]
fn a_program_has_a_fault_where_cpython_refuses_it() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut sources = Vec::new();
    for (_, code, _) in corpus_code().iter().filter(|(_, code, _)| text(code).len() < 3000) {
        let whole = text(code);
        sources.push(whole.to_owned());
        for _ in 0..8 {
            let start = whole.floor_char_boundary(rng.usize(..=whole.len()));
            sources.push(
                [&whole[..start], &whole[whole.ceil_char_boundary(start + rng.usize(1..20))..]].concat(),
            );
        }
    }
    let answers = super::ask_python("compiles.py", &json!(sources));
    let differs = |(source, compiles): &(&String, &serde_json::Value)| {
        let program = python::read(&Snippet::verbatim(*source, 0), CodeForm::Script, &[]);
        **compiles != (program.fault.is_none() && program.top_level_returns.is_empty())
    };
    let different: Vec<_> = sources.iter().zip(&answers).filter(differs).collect();
    assert!(answers.len() > 2000 && different.is_empty(), "{different:#?}");
}

#[test]
fn each_list_index_of_a_working_pipeline_is_seen_to_advance() {
    let advances = regex::Regex::new(r#"_index['"]: \w+ \+ 1"#).unwrap();
    let mut seen = 0;
    for (file, code, _) in corpus_code()
        .iter()
        .filter(|(file, code, _)| file.starts_with("work-") && advances.is_match(text(code)))
    {
        let mut adds_one = false;
        code.summary.as_ref().unwrap().walk(&mut |part| {
            let ExprKind::Record(fields) = &part.kind else { return };
            adds_one |= fields.iter().any(|(key, value)| {
                key.ends_with("_index") && matches!(&value.kind, ExprKind::Op(Op::Add, both) if both[1].as_constant() == Some(&1.into()))
            });
        });
        assert!(adds_one, "in {file}:\n{}", text(code));
        seen += 1;
    }
    assert!(seen >= 5, "{seen}");
}

/// Public code gets a real interpreter only if the sandbox has run it to its end, and so it asks nothing of the host.
#[tokio::test]
async fn the_sandbox_runs_most_real_code_as_cpython_does() {
    let sandbox = |python| Sandbox::new(Options { executable: Some(BINARY.into()), python });
    let (embedded, real) = (sandbox(None), sandbox(Some(tool("elitea/bin/python"))));
    let all = corpus_code();
    let (mut ran, mut compared, mut differences) = (0, 0, Vec::new());
    for (file, code, arguments) in &all {
        let own = match embedded.run(code.language, code.form, text(code), arguments).await {
            Ok(own) => own,
            Err(why) => {
                println!("{file}: {why}");
                continue;
            }
        };
        ran += 1;
        let program = python::read(&Snippet::verbatim(text(code), 0), code.form, &[]);
        let is_repeatable = program
            .imports
            .iter()
            .all(|module| ["json", "re", "html", "string", "math", "typing"].contains(&&*module.text));
        // The two parsers word their refusals differently.
        if is_repeatable && program.fault.is_none() {
            compared += 1;
            let theirs = real.run(code.language, code.form, text(code), arguments).await.unwrap();
            if (&own.result, &own.printed) != (&theirs.result, &theirs.printed) {
                differences.push(format!("{file}\n  sandbox: {own:?}\n  CPython: {theirs:?}"));
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    let figures = format!("{ran} of the {} Python", all.len());
    let page = read(in_checkout("spec/embedded.md")).replace('\n', " ");
    assert!(
        page.contains(&figures) && page.contains(&format!("the {compared} ")),
        "{figures}, {compared} compared"
    );
}

#[tokio::test]
async fn a_real_interpreter_takes_each_form_and_names_a_missing_module() {
    let real = Sandbox::new(Options { executable: None, python: Some(tool("elitea/bin/python")) });
    let run = async |form, source| real.run(Language::Python, form, source, &Record::default()).await;
    let cases = [
        (
            CodeForm::Script,
            "import asyncio, hashlib\nawait asyncio.sleep(0)\nhashlib.md5(b'').hexdigest()[:4]",
        ),
        (CodeForm::Body, "try:\n  return 'd41d'\nexcept:\n  pass"),
        (CodeForm::Main, "import os\ndef main():\n  os.write(1, b'noise')\n  return 'd41d'"),
    ];
    for (form, source) in cases {
        assert_eq!(run(form, source).await.unwrap().result, Ok("d41d".into()));
    }
    let missing = run(CodeForm::Script, "import no_such_module").await.unwrap_err();
    assert_eq!(missing.reason, "the interpreter does not have the module `no_such_module`");
}
