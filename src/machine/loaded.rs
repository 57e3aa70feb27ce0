//! A machine that is ready to run, and its way to and from JSON.

use std::ops::Deref;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::definition::{Definition, SiteName, State, StateId, Transition};
use super::validate;
use crate::ir::{Exit, Join, SiteId, VarId};

/// A definition whose references all resolve, with the tables that running it needs.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Definition")]
pub struct Machine {
    definition: Definition,
    /// For each state, how many edges (`Join::All`) or groups (`Join::Any`) it waits for.
    awaited: Vec<u32>,
    declared: FxHashMap<String, VarId>,
}

impl Machine {
    /// Whether a text is meant as a machine, damaged or not.
    pub fn is_marked(text: &str) -> bool {
        let head = &text[..text.floor_char_boundary(200)];
        let is_value = |(at, _): (usize, &str)| {
            text[..at].trim_end().trim_end_matches(':').trim_end().ends_with("\"format\"")
        };
        head.trim_start().starts_with('{') && text.match_indices("\"wfc-machine\"").any(is_value)
    }

    pub fn from_json(text: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Header {
            format: String,
            version: u32,
        }
        let damaged = |why: serde_json::Error| format!("the machine is damaged: {why}");
        if validate::nests_too_deep(text) {
            return Err("the machine is damaged: it nests too deep".into());
        }
        // The version comes first, since a later one may differ in anything else.
        let header: Header = serde_json::from_str(text).map_err(damaged)?;
        validate::header(&header.format, header.version)?;
        let mut reader = serde_json::Deserializer::from_str(text);
        reader.disable_recursion_limit();
        Self::deserialize(&mut reader).map_err(damaged)
    }

    /// One line for each variable, site and state, so that two machines compare well.
    pub fn to_json(&self) -> String {
        fn rows<T: Serialize>(items: &[T]) -> String {
            let rows: Vec<_> = items.iter().map(|item| format!("\n    {}", line(item))).collect();
            format!("[{}\n  ]", rows.join(","))
        }
        fn line(value: &impl Serialize) -> String {
            serde_json::to_string(value).expect("every key in a machine is text")
        }
        let Definition { format, version, name, habits, variables, sites, entry, states, output } =
            &self.definition;
        let fields = [
            ("format", line(format)),
            ("version", line(version)),
            ("name", line(name)),
            ("habits", line(habits)),
            ("variables", rows(variables)),
            ("sites", rows(sites)),
            ("entry", line(entry)),
            ("states", rows(states)),
            ("output", line(output)),
        ];
        format!("{{\n{}\n}}\n", fields.map(|(key, value)| format!("  \"{key}\": {value}")).join(",\n"))
    }

    pub fn set_step_limit(&mut self, limit: u64) {
        self.definition.habits.step_limit = Some(limit);
    }

    pub fn state(&self, state: StateId) -> &State {
        &self.states[state.0 as usize]
    }

    pub fn site(&self, site: SiteId) -> &SiteName {
        &self.sites[site.index()]
    }

    pub(super) fn awaited(&self, state: StateId) -> u32 {
        self.awaited[state.0 as usize]
    }

    pub(super) fn declared(&self, name: &str) -> Option<VarId> {
        self.declared.get(name).copied()
    }
}

impl TryFrom<Definition> for Machine {
    type Error = String;

    fn try_from(definition: Definition) -> Result<Self, String> {
        validate::header(&definition.format, definition.version)?;
        validate::references(&definition)?;
        let mut awaited = vec![0; definition.states.len()];
        let mut groups = FxHashSet::default();
        // The start counts as an edge, so that a skip cannot go round a cycle through the entry for ever.
        let start = Transition { on: Exit::Next, to: definition.entry, group: None };
        for Transition { to, group, .. } in
            definition.states.iter().flat_map(|state| &state.next).chain([&start])
        {
            let counts = match definition.states[to.0 as usize].join {
                Join::All => true,
                Join::Any => group.is_some() && groups.insert((*to, *group)),
            };
            awaited[to.0 as usize] += u32::from(counts);
        }
        let declared = (0..).zip(&definition.variables).filter(|(_, variable)| variable.is_declared);
        let declared = declared.map(|(index, variable)| (variable.name.clone(), VarId(index))).collect();
        Ok(Self { definition, awaited, declared })
    }
}

impl Deref for Machine {
    type Target = Definition;

    fn deref(&self) -> &Definition {
        &self.definition
    }
}

impl Serialize for Machine {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.definition.serialize(out)
    }
}
