//! Keys of a node that are slips for ones that it lacks. Dify keeps any key, and reads only its own.

use crate::diagnostic::{Finding, Rule, words};
use crate::frontend::dify::fixes;
use crate::frontend::dify::lower::Builder;

/// What the editor saves for itself, and that looks like a slip.
const OF_THE_EDITOR: [&str; 2] = ["instructions", "variables"];

pub fn check(builder: &mut Builder) {
    let (data, kind) = (builder.data(), builder.card().kind);
    for lacking in kind.keys().filter(|key| data.get(key).is_none()) {
        let is_alike = |key: &str| key.len().abs_diff(lacking.len()) <= 2 && key.get(..2) == lacking.get(..2);
        let mut alike = data.entries().map(|(key, _)| key).filter(|key| is_alike(key.text()));
        let slip = alike.find(|key| {
            !kind.keys().chain(OF_THE_EDITOR).any(|own| own == key.text())
                && words::closest(key.text(), [lacking]).is_some()
        });
        if let Some(key) = slip {
            let message = format!("Dify does not read `{}`, so the node runs without it", key.text());
            let finding = Finding::new(Rule::IgnoredKey, key.span(), message);
            builder.report(fixes::suggest(finding, key.text(), [lacking], |meant| key.replace(meant)));
        }
    }
}
