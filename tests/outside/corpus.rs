//! Where the public workflows and the real engines are.

use std::path::PathBuf;

use crate::support::{in_checkout, read};

pub fn shared(path: &str) -> PathBuf {
    let path = in_checkout("../shared").join(path);
    assert!(path.exists(), "{} is missing", path.display());
    path
}

/// A program that `.ci/tools` installs, such as `elitea/bin/python` or `conda/bin/nvim`.
pub fn tool(path: &str) -> PathBuf {
    let tools = std::env::var_os("WFC_TOOLS").map_or_else(|| in_checkout("target/tools"), PathBuf::from);
    let path = tools.join(path);
    assert!(path.exists(), "{} is missing; run .ci/tools", path.display());
    path
}

/// The rows of `sources.tsv` or `faults.tsv` whose file is in this folder of the corpus.
pub fn rows(table: &str, folder: &str) -> Vec<Vec<String>> {
    let text = read(shared("corpus").join(table));
    let rows = text.lines().filter(|line| line.split('/').next() == Some(folder));
    rows.map(|line| line.split('\t').map(String::from).collect()).collect()
}
