//! The YAML reader against PyYAML, and the JSON reader against `serde_json`.

use std::process::Command;

use serde_json::{Value, json};
use wfc::frontend::tree::{Kind, Node, Tree};
use wfc::source::Snippet;

use crate::corpus::{shared, tool};
use crate::support::{Folder, Output, files_in, in_checkout, read, rounds};

#[path = "../../suite/tree/mutation.rs"]
mod mutation;

const VARIANTS: u64 = 6_000;
/// PyYAML reads under 1 MB a second, so a variant is made of a few lines of a file.
const LINES: usize = 24;

/// The form in which `load.py` writes a value.
fn described(node: Node) -> Value {
    match node.kind() {
        Kind::List => json!(["list", node.items().map(described).collect::<Value>()]),
        Kind::Map => json!([
            "map",
            node.entries().map(|(key, value)| json!([described(key), described(value)])).collect::<Value>()
        ]),
        Kind::Int | Kind::Float => json!(["number", node.number().filter(|number| number.is_finite())]),
        Kind::Date => json!(["date"]),
        _ => json!(["plain", node.to_value()]),
    }
}

/// Each text on which the two differ, with what each made of it; and how many PyYAML refuses.
fn differences(texts: &[String]) -> (Vec<String>, usize) {
    let folder = Folder::with(&[("texts.json", &json!(texts).to_string())]);
    let script = in_checkout("tests/outside/tree/load.py");
    let loaded =
        Output::of(Command::new(tool("python/bin/python")).arg(script).arg(folder.path().join("texts.json")))
            .json();
    let loaded = loaded.as_array().unwrap();
    assert_eq!(loaded.len(), texts.len());
    let differs = |(text, theirs): (&String, &Value)| {
        let snippet = Snippet::verbatim(text.strip_prefix('\u{feff}').unwrap_or(text), 0);
        let tree = Tree::yaml(&snippet);
        let brief = |text: String| text.chars().take(400).collect::<String>();
        match (&tree.error, theirs.get("value")) {
            (Some(_), None) => None,
            (None, Some(value)) if *value == described(tree.root()) => None,
            (None, Some(value)) => Some(format!(
                "{text:?}\n  wfc: {}\n  PyYAML: {}",
                brief(described(tree.root()).to_string()),
                brief(value.to_string())
            )),
            (Some(error), _) => Some(format!(
                "only wfc refuses {:?}: {}",
                brief(
                    text[text.floor_char_boundary((error.span.start as usize).saturating_sub(30))..].into()
                ),
                error.message
            )),
            (None, _) => Some(format!("only PyYAML refuses: {}", theirs["error"])),
        }
    };
    (
        texts.iter().zip(loaded).filter_map(differs).collect(),
        loaded.iter().filter(|one| one.get("error").is_some()).count(),
    )
}

fn corpus() -> Vec<String> {
    let files = ["dify", "elitea"].into_iter().flat_map(|folder| files_in(shared("corpus").join(folder)));
    files.filter(|path| path.extension().is_some_and(|own| own == "yml" || own == "yaml")).map(read).collect()
}

#[test]
fn the_corpus_reads_as_in_pyyaml() {
    let texts = corpus();
    let (differences, refused) = differences(&texts);
    println!("{} files, of which PyYAML refuses {refused}", texts.len());
    assert_eq!(differences, [""; 0]);
}

#[test]
fn the_corners_of_the_language_read_as_in_pyyaml() {
    let texts: Vec<_> = read(in_checkout("tests/outside/tree/corners.txt"))
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let (differences, _) = differences(&texts);
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

/// Some lines that parse by themselves.
fn excerpt(text: &str, random: &mut fastrand::Rng) -> Option<String> {
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let first = random.usize(..lines.len());
    let depth = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let within = lines[first..]
        .iter()
        .take(LINES)
        .take_while(|line| line.trim().is_empty() || depth(line) >= depth(lines[first]));
    let excerpt: String = within.copied().collect();
    let snippet = Snippet::verbatim(&*excerpt, 0);
    let tree = Tree::yaml(&snippet);
    (tree.error.is_none()
        && tree.root().entries().len() + tree.root().items().len() > 1
        && excerpt.len() < 1_500)
        .then(|| excerpt.clone())
}

#[test]
fn variants_with_one_edit_read_as_in_pyyaml() {
    let corpus = corpus();
    let variant = |seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut text = std::iter::repeat_with(|| excerpt(&corpus[random.usize(..corpus.len())], &mut random))
            .flatten()
            .next()
            .unwrap();
        mutation::edit(&mut text, &mut random);
        text
    };
    let (differences, refused) = differences(&(0..rounds(VARIANTS)).map(variant).collect::<Vec<_>>());
    println!("PyYAML refuses {refused}");
    assert!(refused > 1_000);
    assert!(differences.is_empty(), "{} differ:\n{}", differences.len(), differences.join("\n"));
}

#[test]
fn every_flowise_export_reads_as_in_serde_json() {
    for text in files_in(shared("corpus/flowise")).iter().map(read) {
        let snippet = Snippet::verbatim(&*text, 0);
        assert_eq!(Tree::json(&snippet).root().to_value(), wfc::ir::Value::from_json(&text).unwrap());
    }
}
