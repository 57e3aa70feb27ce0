//! Names for new nodes and variables that nothing else has or gives a meaning.

use rustc_hash::{FxHashMap, FxHashSet};

/// What the runtime keeps in the state or treats apart, and the words of Jinja.
const RESERVED: &[&str] = &[
    "input",
    "messages",
    "output",
    "task",
    "chat_history",
    "last_tool_outcome",
    "tool_outcomes",
    "router_output",
    "printer_output",
    "elitea_response",
    "state_types",
    "context_info",
    "hitl_decisions",
    "hitl_interrupt",
    "parallel_tasks",
    "thread_id",
    "execution_finished",
    "last_message",
    "true",
    "false",
    "none",
    "True",
    "False",
    "None",
    "and",
    "or",
    "not",
    "in",
    "is",
    "if",
    "else",
    "self",
    "loop",
];

#[derive(Default)]
pub(super) struct Names {
    taken: FxHashSet<String>,
    /// How many names each stem has given.
    counts: FxHashMap<String, usize>,
}

impl Names {
    /// Whether a variable of a pipeline may be called this. `task` and `output` matter only beside an agent.
    pub fn is_usable(name: &str) -> bool {
        name.starts_with(|first: char| first.is_ascii_alphabetic())
            && name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_')
            && (!RESERVED.contains(&name) || name == "task")
    }

    pub fn reserve(&mut self, name: &str) {
        self.taken.insert(name.into());
    }

    /// In lower case, so that no route holds `END`.
    pub fn fresh(&mut self, hint: &str) -> String {
        let words =
            hint.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let mut stem = Vec::from_iter(words.take(8)).join("_").to_lowercase();
        if !stem.starts_with(|first: char| first.is_ascii_alphabetic()) {
            stem.insert(0, 'v');
        }
        let count = self.counts.entry(stem.clone()).or_default();
        loop {
            *count += 1;
            let name = if *count == 1 { stem.clone() } else { format!("{stem}_{count}") };
            // The runtime adds a node `X_reset` after each printer `X`.
            if !RESERVED.contains(&name.as_str())
                && !name.ends_with("_reset")
                && self.taken.insert(name.clone())
            {
                return name;
            }
        }
    }
}
