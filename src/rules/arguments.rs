//! How each call's arguments differ from its callee's parameters, for the two rules about that.

use rustc_hash::FxHashSet;

use super::Subject;
use crate::diagnostic::{Fix, words};
use crate::ir::{Argument, Call, Contract, NodeId, Parameter};

pub(super) struct Breach<'a> {
    pub node: NodeId,
    pub contract: &'a Contract,
    /// Required parameters that no argument is meant for.
    pub missing: Vec<&'a Parameter>,
    /// Written arguments that name no parameter, each with the one that it is likely a slip for.
    pub strays: Vec<(&'a Argument, Option<&'a Parameter>)>,
}

pub(super) fn breaches<'a>(subject: &Subject<'a>) -> impl Iterator<Item = Breach<'a>> {
    let graph = &subject.workflow.graph;
    graph.node_indices().filter_map(|node| breach(node, graph[node].action.as_call()?))
}

fn breach(node: NodeId, call: &Call) -> Option<Breach<'_>> {
    let contract = call.contract.as_ref()?;
    let signature = &contract.signature;
    let given: FxHashSet<_> = call.arguments.iter().map(|argument| argument.name.as_str()).collect();
    let taken: FxHashSet<_> = signature.parameters.iter().map(|parameter| parameter.name.as_str()).collect();
    let mut missing: Vec<_> =
        signature.parameters.iter().filter(|parameter| !given.contains(&*parameter.name)).collect();
    let mut strays = Vec::new();
    for argument in
        call.arguments.iter().filter(|argument| !argument.span.is_empty() && !taken.contains(&*argument.name))
    {
        let meant = words::closest(&argument.name, missing.iter().map(|parameter| parameter.name.as_str()));
        let position = meant.and_then(|name| missing.iter().position(|parameter| parameter.name == name));
        let meant = position.map(|position| missing.remove(position));
        if !signature.is_open || meant.is_some_and(|parameter| parameter.required) {
            strays.push((argument, meant));
        }
    }
    missing.retain(|parameter| parameter.required && call.more_arguments.is_none());
    Some(Breach { node, contract, missing, strays })
}

/// Renames an argument, where its name stands in the file as it is and the new one needs no quoting.
pub(super) fn rename(subject: &Subject, argument: &Argument, parameter: &Parameter) -> Option<Fix> {
    let written = subject.source.slice(argument.span);
    let is_plain = parameter.name.chars().all(|character| character.is_alphanumeric() || character == '_');
    let text = written.replacen(&argument.name, &parameter.name, 1);
    (is_plain && text != written)
        .then(|| Fix::choosing(format!("rename it to `{}`", parameter.name), argument.span, text))
}
