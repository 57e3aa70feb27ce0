//! Each program in `examples/` is clean, formatted, and runs on its replies.

use std::path::PathBuf;

use serde_json::json;

use super::{check, formatted, output};
use crate::support::{files_in, in_checkout, read};

pub fn programs() -> Vec<PathBuf> {
    let mut files = files_in(in_checkout("examples"));
    files.retain(|file| file.extension().is_some_and(|extension| extension == "wf"));
    files
}

#[test]
fn each_is_clean_and_formatted() {
    for file in programs() {
        let text = read(&file);
        assert_eq!(check(&text).1.findings, [], "{}", file.display());
        assert_eq!(formatted(&text), text);
    }
}

#[test]
fn each_gives_its_result_however_it_is_saved() {
    let results = json!({
        "batches": 3,
        "document": ["auth.py signs users in.", "db.py opens the database."],
        "extract": "auth.py: hash the passwords.\n\ndb.py: close the connection.",
        "interview": ["Engineer", "stop"],
        "queue": ["job-1"],
        "refine": "The Moon's pull raises the sea twice a day.",
        "retry": 1.08,
        "summarise": ["About tides.", null, "About winds."],
        "translate": [
            ["The sea rises twice a day.", "Wind is air on the move."],
            ["El mar sube dos veces al día."],
            ["La mer monte deux fois par jour.", "Le vent est de l'air en mouvement."],
        ],
        "triage": "BUG-17",
    });
    for (name, result) in results.as_object().unwrap() {
        let text = read(in_checkout(&format!("examples/{name}.wf")));
        let replies = read(in_checkout(&format!("examples/{name}.replies.json")));
        let windows = format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n").replace("  ", "\t"));
        for saved in [&text, &windows] {
            assert_eq!(output(saved, serde_json::from_str(&replies).unwrap()), *result, "{name}");
        }
    }
}
