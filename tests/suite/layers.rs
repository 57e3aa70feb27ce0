//! Imports run one way, and the core does no IO.

use crate::support::{files_in, in_checkout, read};

/// Each file of the library with the place of its module in `lib.rs`, and the modules in that order.
fn sources() -> (Vec<(String, String, usize)>, Vec<String>) {
    let library = read(in_checkout("src/lib.rs"));
    let modules: Vec<_> = library
        .lines()
        .filter_map(|line| line.strip_prefix("pub mod ")?.strip_suffix(';'))
        .map(String::from)
        .collect();
    let files = files_in(in_checkout("src"))
        .into_iter()
        .filter(|file| file.extension().is_some_and(|extension| extension == "rs"));
    let files = files.filter_map(|file| {
        let name = file.strip_prefix(in_checkout("src")).unwrap().to_str().unwrap().to_owned();
        let layer = modules.iter().position(|module| name.split(['/', '\\', '.']).next() == Some(module))?;
        Some((name, read(&file).split("#[cfg(test)]").next().unwrap().to_owned(), layer))
    });
    (files.collect(), modules)
}

#[test]
fn a_module_imports_only_from_those_above_it() {
    let (files, modules) = sources();
    for (name, text, layer) in files {
        for later in &modules[layer + 1..] {
            assert!(!text.contains(&format!("crate::{later}")), "{name} uses `{later}`");
        }
    }
}

#[test]
fn the_core_has_no_files_network_or_clock() {
    let (files, modules) = sources();
    let last = modules.iter().position(|module| module == "backend").unwrap();
    for (name, text, _) in files.into_iter().filter(|&(.., layer)| layer <= last) {
        for impure in
            ["std::fs", "std::net", "std::env", "std::process", "Instant", "SystemTime", "tokio", "println!"]
        {
            assert!(!text.contains(impure), "{name} uses `{impure}`");
        }
    }
}
