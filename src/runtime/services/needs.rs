//! The check before the first step: whether every call of a machine can be served.

use indexmap::IndexSet;

use super::{Services, key};
use crate::ir::{Call, Callee, Tool, Value};
use crate::machine::Machine;
use crate::runtime::executor::Executor;
use crate::runtime::world::Halt;

impl Services {
    /// [`Services::prepare`], which a machine with no call does without.
    pub fn prepare_on(&self, executor: &Executor, machine: &Machine) -> Result<(), Halt> {
        if calls(machine).next().is_some() { executor.wait(self.prepare(machine))? } else { Ok(()) }
    }

    /// Starts the servers that the machine uses, and fails with all that is lacking.
    pub async fn prepare(&self, machine: &Machine) -> Result<(), Halt> {
        let mut lacks: IndexSet<_> = calls(machine).filter_map(|call| self.lack(call)).collect();
        let tools: IndexSet<_> = calls(machine).flat_map(|call| tools(&call.callee)).collect();
        let found = futures::future::join_all(tools.iter().map(|tool| self.find_tool(tool))).await;
        lacks.extend(found.into_iter().filter_map(Result::err));
        if lacks.is_empty() {
            return Ok(());
        }
        let gap = if lacks.len() == 1 { " " } else { "\n" };
        let lacks: Vec<_> = lacks.iter().map(|lack| self.keys.hide(lack)).collect();
        Err(Halt::Unable {
            reason: format!("the run cannot start:{gap}{}", lacks.join(gap)),
            help: Some("set models and servers in `wfc.toml`, or run offline with `--replies FILE`".into()),
        })
    }

    fn lack(&self, call: &Call) -> Option<String> {
        match &call.callee {
            Callee::Model(_) => match call.argument("model").map(|model| model.value.as_constant()) {
                Some(None) if !self.settings.models.is_empty() => None,
                named => self.endpoint(named.flatten().and_then(Value::as_str)).err(),
            },
            Callee::Http => self.settings.hosts.iter().find_map(|(address, host)| {
                let origin = address.0.origin().ascii_serialization();
                let why = key(&host.key_env).err().filter(|_| names_origin(call, &origin))?;
                Some(format!("{origin} needs a key: {why}"))
            }),
            Callee::Platform { service } => {
                Some(format!("`{}` uses `{service}`, which only its platform can serve", call.key))
            }
            Callee::Tool(_) | Callee::Agent { .. } | Callee::Code(_) | Callee::Person => None,
        }
    }
}

fn calls(machine: &Machine) -> impl Iterator<Item = &Call> {
    machine.states.iter().filter_map(|state| state.action.as_call())
}

fn names_origin(call: &Call, origin: &str) -> bool {
    let mut is_named = false;
    if let Some(url) = call.argument("url") {
        url.value.walk(&mut |part| {
            is_named |=
                part.as_constant().and_then(Value::as_str).is_some_and(|text| text.starts_with(origin));
        });
    }
    is_named
}

fn tools(callee: &Callee) -> &[Tool] {
    match callee {
        Callee::Tool(tool) | Callee::Agent { tool, .. } => std::slice::from_ref(tool),
        _ => callee.bound_tools().map_or(&[], |bound| &bound.tools),
    }
}
