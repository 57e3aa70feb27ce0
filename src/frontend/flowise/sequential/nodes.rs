//! The Start, and the nodes that do work.

use super::graph::{Graph, Link, Role, name_input, plugged};
use super::state::State;
use super::state_code::Reducer;
use super::{prompt, updates};
use crate::frontend::flowise::builder::Builder;
use crate::frontend::flowise::model::{self, Request};
use crate::frontend::request::message;
use crate::ir::{Action, Argument, Callee, Case, Exit, Expr, Op, VarId};

/// How often an Agent asks its model if the node does not say.
const AGENT_TURNS: u32 = 15;

pub fn start(builder: &mut Builder, graph: &Graph, state: &State) -> Vec<Link> {
    let question = Expr::list([message("user", builder.question.into())]);
    builder.set(state.messages, Expr::op(Op::Add, [state.messages.into(), question]));
    // The API may override `stateMemory`. With a Loop the values count as written, since no override
    // mends an exit that the loop never changes.
    let has_loop = graph.roles.contains(&Some(Role::Loop));
    for (name, key) in state.keys.iter().filter(|(_, key)| key.reducer == Reducer::Replace && !has_loop) {
        let own = builder.workflow.variable(key.variable);
        if own.input.is_none() {
            let given = builder.overridable("stateMemory", name, own.initial.clone(), own.span);
            builder.set(key.variable, given);
        }
    }
    graph.onward(builder)
}

pub fn work(builder: &mut Builder, graph: &Graph, state: &mut State) -> Vec<Link> {
    let card = builder.card();
    let outputs = builder.temporary("output");
    let mut output = model::whole(outputs);
    match card.kind {
        "seqCustomFunction" => {
            function(builder, state, outputs);
            return graph.onward(builder);
        }
        "seqAgent" | "seqLLMNode" => ask(builder, graph, state, outputs),
        "seqToolNode" => {
            served(builder, Callee::Tool(model::tool(name_input(card).text())), outputs);
            output = Expr::list([output]);
        }
        "seqExecuteFlow" => served(builder, model::other_flow("executeFlow"), outputs),
        other => served(builder, Callee::Platform { service: other.into() }, outputs),
    }
    updates::lower(builder, state, output);
    state.say(builder, "assistant", model::content(outputs));
    let mut links = graph.onward(builder);
    links.extend(to_tools(builder, graph, outputs));
    links
}

fn ask(builder: &mut Builder, graph: &Graph, state: &mut State, outputs: VarId) {
    let (canvas, card) = (builder.canvas, builder.card());
    let schema = state.schemas[builder.current].clone();
    let tools = plugged(canvas, card.input("tools")).filter(|_| card.kind == "seqAgent");
    let tools = tools.map(|(tool, _)| model::tool(canvas.cards[tool].kind)).collect();
    let turns = Some(
        card.input("maxIterations").text().parse().ok().filter(|&turns| turns > 0).unwrap_or(AGENT_TURNS),
    );
    let call =
        Request { tools, turns, ..prompt::request(builder, graph, state, &schema) }.call(card, outputs);
    builder.call(call);
}

fn served(builder: &mut Builder, callee: Callee, outputs: VarId) {
    let arguments = vec![Argument::new("input", builder.question.into())];
    builder.call(model::giving_content(builder.card().call(callee, arguments, outputs)));
}

fn function(builder: &mut Builder, state: &mut State, outputs: VarId) {
    let card = builder.card();
    let mut variables = Vec::from_iter(prompt::values(builder, state, card.input("functionInputVariables")));
    variables.sort_by(|a, b| a.0.cmp(&b.0));
    let code = card.input("javascriptFunction");
    let script = state.script(builder, code, None, variables);
    builder.call(script.call_for_outputs(card.id, script.program.summary.clone(), None, outputs));
    match card.input("returnValueAs").text() {
        "stateObj" => {
            updates::spread(builder, state, &script, code, Expr::from(outputs).lookup("content"), true)
        }
        "humanMessage" => state.say(builder, "user", model::content(outputs)),
        _ => state.say(builder, "assistant", model::content(outputs)),
    }
}

/// A Tool Node runs only if the model asks for a tool. An export does not say which node has which tool.
fn to_tools(builder: &mut Builder, graph: &Graph, outputs: VarId) -> Vec<Link> {
    let own = builder.current;
    let tools: Vec<_> = graph.next[own].iter().copied().filter(|&next| graph.is_tool_node(next)).collect();
    let Some((&first, others)) = tools.split_first() else { return Vec::new() };
    let calls = Expr::from(outputs).lookup("tool_calls");
    let name = Expr::op(Op::Lookup, [calls.clone(), Expr::constant(0)]).lookup("name");
    let is_named = |&tool: &usize| {
        Expr::op(Op::Eq, [name.clone(), Expr::constant(name_input(&builder.canvas.cards[tool]).text())])
    };
    let case = |when| Case { name: "tool call".into(), ..Case::internal(when) };
    let cases = others.iter().map(is_named).chain([calls]).map(case).collect();
    let branch = builder.push(Action::Branch(cases));
    (0..)
        .zip(others.iter().chain([&first]))
        .map(|(case, &tool)| graph.link(own, branch, Exit::Case(case), tool))
        .collect()
}
