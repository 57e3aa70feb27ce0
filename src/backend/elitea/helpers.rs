//! Gives a generated program the imports and the functions of `helpers.py` that it calls.

const HELPERS: &str = include_str!("helpers.py");

/// Each helper's name and source. One calls only those before it.
fn all() -> impl DoubleEndedIterator<Item = (&'static str, &'static str)> {
    let definitions = HELPERS
        .split("\n\n\n")
        .filter_map(|source| Some((source.strip_prefix("def ")?.split('(').next()?, source)));
    Vec::from_iter(definitions).into_iter()
}

pub(super) fn is_helper(name: &str) -> bool {
    all().any(|(own, _)| own == name)
}

/// A mention in a string brings in a helper that is not needed, which does no harm.
pub(super) fn complete(body: &str) -> String {
    let mut program = body.to_owned();
    for (name, source) in all().rev() {
        if program.contains(&format!("{name}(")) {
            program = format!("{}\n\n{program}", source.trim_end());
        }
    }
    let modules = ["json", "time"].into_iter().filter(|module| program.contains(&format!("{module}.")));
    let imports = String::from_iter(modules.map(|module| format!("import {module}\n")));
    if imports.is_empty() { program } else { format!("{imports}\n{program}") }
}
