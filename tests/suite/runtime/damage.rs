//! Checkpoints that are old, torn, damaged or from a later version.

use serde_json::json;
use wfc::machine::{Effect, Run};
use wfc::runtime::checkpoint::{self, Contents};
use wfc::runtime::replies::Replies;
use wfc::runtime::sandbox::{self, Sandbox};
use wfc::runtime::{Driver, Interrupt, Journal, Scripted, Watcher};

use super::{assert_says, resume};
use crate::support::{Folder, Output, in_checkout, rounds, seeds};

/// Written by the first release, and never to be written anew: every later one must open it.
/// It is paused at a question, after a loop with a failed item and a retry with a wait.
const VERSION_1: &str = include_str!("version-1.jsonl");

fn resume_from(text: impl AsRef<[u8]>) -> Output {
    let folder = Folder::with(&[]);
    folder.write("main.checkpoint", text);
    resume(&folder, &["--answer", "yes"])
}

#[test]
fn a_checkpoint_of_version_1_still_resumes() {
    let folder = Folder::with(&[("main.checkpoint", VERSION_1), ("none.json", "{}")]);
    let resumed = resume(&folder, &["--answer", "yes", "--replies", "none.json"]);
    assert_eq!(resumed.json()["output"], json!([["A", null, "C"], {"score": 0.5}, "yes"]));
}

#[test]
fn a_file_cut_anywhere_after_its_start_resumes_to_the_same_result() {
    let expected = resume_from(VERSION_1).json();
    let line_ends = VERSION_1.match_indices('\n').map(|(at, _)| at).skip(1);
    for cut in line_ends.flat_map(|end| [end, end + 1, end + 30]).filter(|cut| *cut < VERSION_1.len()) {
        let folder = Folder::with(&[("main.checkpoint", &VERSION_1[..cut])]);
        assert_eq!(resume(&folder, &[]).status, 3, "cut at {cut}");
        assert_eq!(resume(&folder, &["--answer", "yes"]).json(), expected, "cut at {cut}");
    }
}

#[test]
fn the_way_in_which_it_was_copied_does_not_matter() {
    let copied = format!("\u{feff}{}\r\n", VERSION_1.replace('\n', "\r\n"));
    assert_eq!(resume_from(copied).json(), resume_from(VERSION_1).json());
}

#[test]
fn a_damaged_or_later_file_is_refused_with_a_reason_and_left_alone() {
    let deep = summed(&format!("{{\"again\":{}", "[".repeat(100_000)));
    for (text, reason) in [
        (VERSION_1.replacen("\"version\":1", "\"version\":2", 1), "it is of version 2"),
        (
            VERSION_1.replace("\"value\":\"A\"", "\"value\":\"B\""),
            "line 3: the line does not match its checksum",
        ),
        (VERSION_1[..200].into(), "damaged at line 2"),
        (VERSION_1[..30].into(), "its first line is not whole"),
        (format!("{VERSION_1}{deep}"), "it nests too deep"),
        ("workflow main() {}".into(), "it is not a checkpoint"),
        (String::new(), "it is not a checkpoint"),
    ] {
        let folder = Folder::with(&[("main.checkpoint", &text)]);
        assert_says(&resume(&folder, &[]), 2, reason);
        assert_eq!(folder.read("main.checkpoint"), text);
    }
}

/// `WFC_ROUNDS` raises the number of rounds.
#[test]
fn no_mutation_of_a_checkpoint_causes_a_panic() {
    let (rounds, originals) = (rounds(600), originals());
    let (mut refused, mut ran) = (0, 0);
    for seed in seeds(rounds) {
        let text = mutated(&originals[seed as usize % originals.len()], &mut fastrand::Rng::with_seed(seed));
        let outcome = std::panic::catch_unwind(|| checkpoint::read(&text).ok().and_then(go_on));
        match outcome.unwrap_or_else(|_| panic!("seed {seed}:\n{}", String::from_utf8_lossy(&text))) {
            Some(()) => ran += 1,
            None => refused += 1,
        }
    }
    assert!(ran > rounds / 10 && refused > rounds / 10, "{ran} ran and {refused} were refused");
}

/// Checkpoints of each format, with forks, loops, code, waits and questions among them.
fn originals() -> Vec<String> {
    let of_example = |(name, input): (&str, &str)| {
        let (folder, path) = (Folder::with(&[]), in_checkout("examples").join(name));
        let mut command = folder.command(&["run", "--checkpoint", "made", "--input", input]);
        let ran = Output::of(command.arg(&path).arg("--replies").arg(path.with_extension("replies.json")));
        assert_eq!(ran.status, 0, "{ran:?}");
        folder.read("made")
    };
    let examples = [
        ("dify/briefing.yml", r#"{"request": "Hot drinks"}"#),
        ("elitea/review.yaml", "{}"),
        ("flowise/essay.json", "{}"),
        ("flowise/support.json", "{}"),
        ("batches.wf", "{}"),
        ("queue.wf", "{}"),
    ];
    examples.map(of_example).into_iter().chain([VERSION_1.into()]).collect()
}

fn summed(body: &str) -> String {
    format!("{body},\"sum\":\"{:016x}\"}}\n", xxhash_rust::xxh3::xxh3_64(body.as_bytes()))
}

/// Most mutants get fresh checksums, or none would get past them.
fn mutated(original: &str, random: &mut fastrand::Rng) -> Vec<u8> {
    const TOKENS: &[&str] = &[
        "0",
        "1",
        "2",
        "-1",
        "4294967295",
        "18446744073709551615",
        "1e308",
        "null",
        "true",
        "[]",
        "{}",
        "\"é\"",
    ];
    let mut lines: Vec<_> =
        original.lines().map(|line| line.rsplit_once(",\"sum\"").unwrap().0.to_owned()).collect();
    for _ in 0..random.usize(1..4).min(lines.len() - 2) {
        let (place, other) = (random.usize(1..lines.len()), random.usize(2..lines.len()));
        let place = if random.bool() { 1 } else { place };
        let line = lines[place].clone();
        let starts: Vec<_> = line.match_indices([':', '[', ',']).map(|(at, _)| at + 1).collect();
        let start = random.choice(&starts).copied().unwrap_or(0);
        let end = start + first_value(&line[start..]).len();
        match random.u8(..12) {
            0 => lines.swap(place.max(2), other),
            1 => lines.insert(other, lines[place.max(2)].clone()),
            2 => _ = lines.remove(other),
            3 => lines[place].replace_range(start..end, ""),
            4 => lines[place].replace_range(start..end, &random.u8(..30).to_string()),
            5..9 => {
                // Another value of the same key is the likeliest to pass for this one.
                let key = line[..start].rfind(['{', ',']).map_or("", |at| &line[at + 1..start]);
                let others: Vec<_> = original.match_indices(key).map(|(at, _)| at + key.len()).collect();
                let other = random.choice(others).map_or("", |at| first_value(&original[at..]));
                lines[place].replace_range(start..end, other);
            }
            _ => lines[place].replace_range(start..end, random.choice(TOKENS).unwrap()),
        }
    }
    let mut bytes = lines.iter().map(|line| summed(line)).collect::<String>().into_bytes();
    let at = random.usize(..bytes.len());
    match random.u8(..10) {
        0 => bytes[at] = random.u8(..),
        1 => bytes.truncate(at),
        _ => {}
    }
    bytes
}

/// The JSON value that `text` starts with, or nothing.
fn first_value(text: &str) -> &str {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<serde::de::IgnoredAny>();
    &text[..values.next().and_then(Result::ok).map_or(0, |_| values.byte_offset())]
}

/// A mutant may well be a machine that never ends.
struct Impatient(Interrupt, u32);

impl Watcher for Impatient {
    fn effect(&mut self, effect: &Effect, _is_past: bool) {
        self.1 += 1;
        if self.1 > 1_000 || *effect == Effect::Busy {
            self.0.raise();
        }
    }
}

fn go_on(Contents { start, entries, .. }: Contents) -> Option<()> {
    let (machine, interrupt) = (&start.machine, &Interrupt::default());
    let run = Run::start(machine, start.inputs.as_record()?).ok()?;
    // Code that the journal does not answer ends the run at once.
    let sandbox = Sandbox::new(sandbox::Options { executable: Some("absent".into()), python: None });
    let replies = Replies::from_value(&start.replies).ok()?;
    let world = &mut Scripted::new(machine, replies, vec!["yes".into()], sandbox, interrupt.clone());
    let (journal, watcher) = (&mut Journal::resumed(None, entries), &mut Impatient(interrupt.clone(), 0));
    let stopped = Driver { machine, world, journal, watcher, interrupt, keeps_history: true }.drive(run);
    assert!(json!(stopped.report)["status"].is_string());
    Some(())
}
