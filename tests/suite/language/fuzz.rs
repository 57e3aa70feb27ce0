//! Mutated programs through the parser, the checks, the formatter and the machine. `WFC_ROUNDS` sets how many.

use std::sync::LazyLock;

use fastrand::Rng;
use regex::Regex;
use wfc::check::Options;
use wfc::frontend::{Context, wf};
use wfc::source::Source;

use super::{examples, formatted, lowered};
use crate::machine::run_on_odd_values;
use crate::markdown::fences;
use crate::support;
use crate::support::{rounds, seeds};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "{", "}", "(", ")", "[", "]", "{{", "}}", "\"", "\"\"\"", "'", "`", "\\", "\\{{", "\\u00e9", "\\ud83d",
    "\n", "\r\n", "\r", " ", "\t", " # c\n", "\n# c\n", "\n\n", " # wfc: ignore[syntax]\n", ",", ":", ".",
    "=", "==", "+=", "-", "+", "//", "/*", "|", "?", "->", "=>", "&&", "!", ";", "${x}", "{%", "é", "名",
    "\u{a0}", "0", "1.5", "9999999999999999999", "30s", "x", "f", "null", "true", "[]", "{}", "{a: 1}",
    "[1:]", "let ", "var ", "if ", " else ", "elif ", "match ", "for ", " in ", "not ", " and ", "repeat ",
    " until ", "while ", "retry ", " max 2 ", " within 1s ", "return ", "yield ", "fail ", "break",
    "continue", "workflow ", "tool ", "type ", "list[", "any", "llm(", "http(", "len(", "path(", "sum(",
];

fn mutate(rng: &mut Rng, text: &mut String, donor: &str) {
    let mut part = |text: &str, longest| {
        let start = text.floor_char_boundary(rng.usize(0..=text.len()));
        start..text.floor_char_boundary(start + rng.usize(0..longest))
    };
    let (short, long, borrowed) = (part(text, 3), part(text, 40), part(donor, 80));
    let line_start = text[..long.start].rfind('\n').map_or(0, |at| at + 1);
    match rng.u32(0..8) {
        0 => text.replace_range(long, ""),
        1 => text.replace_range(short, &donor[borrowed]),
        2 => {
            text.insert_str(line_start, rng.choice(donor.split_inclusive('\n').collect::<Vec<_>>()).unwrap())
        }
        3 if rng.u32(0..8) == 0 => text.truncate(long.start),
        3 | 4 => text.insert_str(short.start, rng.choice(PIECES).unwrap()),
        _ => text.replace_range(short, rng.choice(PIECES).unwrap()),
    }
}

/// Puts a word, literal or operator in the place of its like, so that the program mostly still parses.
fn swap(rng: &mut Rng, text: &mut String, donor: &str) {
    static KINDS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        let kinds = [r"\b[a-z_]+\b", r#"\b\d[\w.]*|"[^"\n]*"|\[\]"#, r" ([-+*/%<>]|[=!<>]=|and|or|in) "];
        kinds.map(|kind| Regex::new(kind).unwrap())
    });
    let kind = &KINDS[rng.usize(..KINDS.len())];
    let own = text.clone();
    let from = if rng.bool() { donor } else { &own };
    if let [Some(old), Some(new)] =
        [&own, from].map(|text| rng.choice(kind.find_iter(text).collect::<Vec<_>>()))
    {
        let is_literal = !new.as_str().starts_with(|first: char| first == ' ' || first.is_alphabetic());
        let odd = rng.choice(["0", "-1", "4294967296", "9223372036854775807", "null", "{}", "[[]]"]);
        text.replace_range(old.range(), odd.filter(|_| is_literal && rng.bool()).unwrap_or(new.as_str()));
    }
}

fn hold(text: &str, seed: u64) {
    let options =
        Options { context: Context { wants_index: true, ..Context::default() }, ..Options::default() };
    let (source, checked) = support::check("fuzz.wf", text, &options);
    let edits = checked.findings.iter().flat_map(|finding| &finding.fix).flat_map(|fix| &fix.edits);
    let spans = checked.findings.iter().map(|finding| finding.span).chain(edits.map(|edit| edit.span));
    for span in spans.chain(checked.index.symbols.iter().map(|symbol| symbol.definition)) {
        assert!(source.text().get(span.range()).is_some(), "{span:?} is not in the text");
    }
    assert!(!checked.workflows.is_empty() || !checked.findings.is_empty(), "it is refused without a word");
    if super::errors(&checked).is_empty() {
        for workflow in &checked.workflows {
            run_on_odd_values(&wfc::backend::machine::compile(workflow), &mut Rng::with_seed(seed));
        }
    }
    if let Ok(tidy) = wf::format(&Source::new("fuzz.wf", text)) {
        assert_eq!(formatted(&tidy), tidy);
        assert_eq!(lowered(&tidy), lowered(text), "as\n{tidy}");
    }
}

#[test]
fn no_mutant_breaks_the_parser_or_the_formatter() {
    let mut originals: Vec<_> = examples::programs().iter().map(support::read).collect();
    originals.extend([super::format::MESSY, super::syntax::MANY_ERRORS].map(String::from));
    for page in ["spec/language.md", "docs/loops.md"] {
        let fences = fences(&support::read(support::in_checkout(page)));
        originals.extend(fences.into_iter().filter(|fence| fence.language == "wf").map(|fence| fence.text));
    }
    for seed in seeds(rounds(600)) {
        let mut rng = Rng::with_seed(seed);
        let [mut text, donor] = [(); 2].map(|()| rng.choice(&originals).unwrap().clone());
        let change = if rng.bool() { mutate } else { swap };
        for _ in 0..rng.u32(1..4) {
            change(&mut rng, &mut text, &donor);
        }
        assert!(std::panic::catch_unwind(|| hold(&text, seed)).is_ok(), "seed {seed}:\n{text}");
    }
}
