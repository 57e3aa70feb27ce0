//! The check before the first step: whether every call of a machine can be served.

use indexmap::IndexSet;

use super::{Services, key};
use crate::ir::{Call, Callee, Tool, Value};
use crate::machine::Machine;

impl Services {
    /// All that is lacking, each in a sentence. It starts the servers that the machine uses.
    pub async fn lacks(&self, machine: &Machine) -> Vec<String> {
        let calls = || machine.states.iter().filter_map(|state| state.action.as_call());
        let mut lacks: IndexSet<_> = calls().filter_map(|call| self.lack(call)).collect();
        let tools: IndexSet<_> = calls().flat_map(|call| tools(&call.callee)).collect();
        let found = futures::future::join_all(tools.iter().map(|tool| self.find_tool(tool))).await;
        lacks.extend(found.into_iter().filter_map(Result::err));
        lacks.iter().map(|lack| self.keys.hide(lack).into_owned()).collect()
    }

    fn lack(&self, call: &Call) -> Option<String> {
        match &call.callee {
            Callee::Model(_) => match call.argument("model").map(|model| model.value.as_constant()) {
                Some(None) if !self.settings.models.is_empty() => None,
                named => self.endpoint(named.flatten().and_then(Value::as_str)).err(),
            },
            Callee::Http => self.settings.hosts.iter().find_map(|(address, host)| {
                key(&host.key_env).err().map(|why| format!("`{}` needs a key: {why}", address.0))
            }),
            Callee::Platform { service } => {
                Some(format!("`{}` uses `{service}`, which only its platform can serve", call.key))
            }
            Callee::Tool(_) | Callee::Agent { .. } | Callee::Code(_) | Callee::Person => None,
        }
    }
}

fn tools(callee: &Callee) -> &[Tool] {
    match callee {
        Callee::Tool(tool) | Callee::Agent { tool, .. } => std::slice::from_ref(tool),
        _ => callee.bound_tools().map_or(&[], |bound| &bound.tools),
    }
}
