//! The nodes that ask a model or a person.

use super::flow::Flow;
use super::routes::{Exits, Output};
use crate::diagnostic::{Finding, Rule};
use crate::frontend::flowise::model::{self, Request};
use crate::frontend::request::message;
use crate::frontend::tree::Node;
use crate::ir::op::flow::FlowOp;
use crate::ir::{Argument, Call, Callee, Expr, Listing, Op, Purpose, Tool, Type, Value, VarId};

/// An LLM or Agent node, whose inputs all start with `prefix`.
pub fn answer(flow: &mut Flow, prefix: &str) {
    let card = flow.builder.card();
    let input = |name: &str| card.input(&format!("{prefix}{name}"));
    let (outputs, scope) = (flow.own_results().outputs, flow.scope());
    let mut messages = messages(flow, prefix);
    let (settings, schema) = (input("ModelConfig"), flow.schemas[flow.builder.current].clone());
    let mut tools = tools(flow);
    if prefix == "agent" && !schema.is_any() {
        // An Agent answers freely, and is then asked to put that into the structure.
        let request =
            Request { tools: std::mem::take(&mut tools), ..Request::new(messages, settings, &Type::Any) };
        messages = Expr::list([message("user", model::content(preliminary(flow, "draft", request)))]);
    }
    flow.builder.call(Request { tools, ..Request::new(messages, settings, &schema) }.call(card, outputs));
    flow.say(model::content(outputs));
    let role = if input("ReturnResponseAs").text() == "assistantMessage" { "assistant" } else { "user" };
    let said = Expr::list([message(role, scope.last.into())]);
    flow.builder.set(scope.history, Expr::op(Op::Add, [scope.history.into(), said]));
    flow.builder.set(scope.answers, Expr::op(Op::Add, [scope.answers.into(), Expr::constant(1)]));
}

/// A call that a node makes before its own. It costs, and a script need not answer it.
fn preliminary(flow: &mut Flow, purpose: &str, request: Request) -> VarId {
    let (card, result) = (flow.builder.card(), flow.builder.temporary(purpose));
    let (key, unscripted) = (format!("{}.{purpose}", card.id), Some(Value::from("")));
    flow.builder.call(Call { key, unscripted, listing: Listing::Omitted, ..request.call(card, result) });
    result
}

fn messages(flow: &mut Flow, prefix: &str) -> Expr {
    let key = format!("{prefix}Messages");
    let rows = flow
        .builder
        .card()
        .input(&key)
        .items()
        .filter(|row| row.at("role").is_truthy() && row.at("content").is_truthy());
    let has_user = rows.clone().any(|row| row.at("role").text() == "user");
    let (system, others): (Vec<_>, Vec<_>) = rows.partition(|row| row.at("role").text() == "system");
    let ordered = system.into_iter().rev().chain(others);
    let own =
        Expr::list(ordered.map(|row| message(row.at("role").text(), flow.text(&key, row.at("content")))));
    let Some(mut more) = memory(flow, prefix) else {
        let scope = flow.scope();
        let is_first = Expr::op(Op::Eq, [scope.answers.into(), Expr::constant(0)]);
        let question = Expr::choose(is_first, scope.history.into(), Expr::list([]));
        return if has_user { own } else { Expr::op(Op::Add, [own, question]) };
    };
    let key = format!("{prefix}UserMessage");
    if flow.builder.card().input(&key).is_truthy() {
        more = Expr::op(Op::Add, [more, Expr::list([message("user", flow.input(&key))])]);
    }
    Expr::op(Op::Add, [own, more])
}

/// The conversation as the node remembers it, if it has memory.
fn memory(flow: &mut Flow, prefix: &str) -> Option<Expr> {
    let card = flow.builder.card();
    let input = |name: &str| card.input(&format!("{prefix}{name}"));
    let history = input("EnableMemory").is_truthy().then(|| Expr::from(flow.scope().history))?;
    Some(match input("MemoryType").text() {
        "windowSize" => {
            let size = input("MemoryWindowSize").text().parse::<u16>().map_or(0, i64::from);
            Expr::op(Op::Slice, [history, Expr::constant(-2 * size), Expr::constant(Value::Null)])
        }
        "conversationSummary" | "conversationSummaryBuffer" => {
            let order = Expr::list([message("user", Expr::constant("Summarise the conversation so far."))]);
            let request = Request::new(Expr::op(Op::Add, [history, order]), input("ModelConfig"), &Type::Any);
            Expr::list([message("assistant", model::content(preliminary(flow, "memory", request)))])
        }
        _ => history,
    })
}

fn tools(flow: &Flow) -> Vec<Tool> {
    let card = flow.builder.card();
    let mut tools = Vec::new();
    for row in card.input("agentTools").items() {
        let names = super::tool::names(row.at("agentSelectedTool"), row.at("agentSelectedToolConfig"));
        tools.extend(names.iter().map(|name| model::tool(name)));
    }
    let has_knowledge = ["agentKnowledgeDocumentStores", "agentKnowledgeVSEmbeddings"]
        .iter()
        .any(|key| card.input(key).items().len() > 0);
    tools.extend(has_knowledge.then(|| model::tool("knowledge")));
    tools
}

/// A Condition Agent.
pub fn choose(flow: &mut Flow) -> Exits {
    const PREFIX: &str = "conditionAgent";
    let card = flow.builder.card();
    let scenarios: Vec<_> =
        card.input("conditionAgentScenarios").items().map(|row| row.at("scenario")).collect();
    check_scenarios(flow, &scenarios);
    let names = Value::list(scenarios.iter().map(|scenario| scenario.text().into()));
    let order = format!(
        "Pick the one of these scenarios that fits the input, and answer with its exact text: {}\n\n",
        names.to_json()
    );
    let system = message(
        "system",
        Expr::op(Op::Text, [Expr::constant(order), flow.input("conditionAgentInstructions")]),
    );
    let asked = message("user", Expr::or([flow.input("conditionAgentInput"), flow.input_text()]));
    let messages = match memory(flow, PREFIX) {
        Some(past) => {
            Expr::op(Op::Add, [Expr::op(Op::Add, [Expr::list([system]), past]), Expr::list([asked])])
        }
        None => Expr::list([system, asked]),
    };
    let (outputs, chosen) = (flow.own_results().outputs, flow.builder.temporary("scenario"));
    flow.builder.call(
        Request::new(messages, card.input("conditionAgentModelConfig"), &Type::Any).call(card, outputs),
    );
    flow.say(model::content(outputs));
    flow.builder.set(chosen, Expr::op(FlowOp::Scenario, [outputs.into(), Expr::constant(names)]));
    let output = |(index, scenario): (usize, &Node)| Output {
        when: Expr::op(Op::Eq, [chosen.into(), Expr::constant(index)]),
        name: scenario.text().into(),
        span: scenario.inner_span(),
        purpose: Purpose::Internal,
    };
    Exits::branch(flow, scenarios.iter().enumerate().map(output).collect(), true)
}

fn check_scenarios(flow: &mut Flow, scenarios: &[Node]) {
    let card = flow.builder.card();
    let list = card.input("conditionAgentScenarios");
    if list.is_list() && scenarios.is_empty() || scenarios.iter().any(|scenario| scenario.str().is_none()) {
        let message = format!("`{}` fails because it needs rows that each have a `scenario`", card.name());
        return flow.builder.invalid(card.span(), message, "write each as `{\"scenario\": \"…\"}`");
    }
    let mut earlier = rustc_hash::FxHashMap::default();
    for scenario in scenarios {
        let Some(first) = earlier.insert(scenario.text().to_lowercase(), scenario.inner_span()) else {
            continue;
        };
        let message =
            format!("route `{}` is never taken: an earlier scenario has the same text", scenario.text());
        let finding = Finding::new(Rule::UnreachableRoute, scenario.inner_span(), message)
            .related(first, "this one wins");
        flow.builder.report(finding.help("give each scenario a text of its own"));
    }
}

/// A Human Input.
pub fn person(flow: &mut Flow) -> Exits {
    let (card, outputs, scope) = (flow.builder.card(), flow.own_results().outputs, flow.scope());
    let is_generated = card.input("humanInputDescriptionType").text() != "fixed"
        && card.input("humanInputModel").is_truthy();
    let question = if is_generated {
        let order =
            Expr::or([flow.input("humanInputModelPrompt"), Expr::constant("Ask whether to proceed.")]);
        let messages = Expr::op(Op::Add, [scope.history.into(), Expr::list([message("user", order)])]);
        model::content(preliminary(
            flow,
            "question",
            Request::new(messages, card.input("humanInputModelConfig"), &Type::Any),
        ))
    } else {
        Expr::op(Op::Text, [scope.last.into(), Expr::constant("\n\n"), flow.input("humanInputDescription")])
    };
    let question = Expr::or([Expr::op(Op::Trim, [question]), Expr::constant("Do you want to proceed?")]);
    let choices = Expr::constant(Value::list(["proceed".into(), "reject".into()]));
    let call = card.call(
        Callee::Person,
        vec![Argument::new("question", question), Argument::new("choices", choices)],
        outputs,
    );
    flow.builder.call(Call { adapt: Some(Expr::op(FlowOp::Answer, [Call::RAW.into()])), ..call });
    flow.builder.set(outputs, Expr::op(FlowOp::Answer, [outputs.into()]));
    flow.say(Expr::from(outputs).lookup("content"));
    let said = Expr::list([message("user", scope.last.into())]);
    flow.builder.set(scope.history, Expr::op(Op::Add, [scope.history.into(), said]));
    // A resumed run counts afresh.
    let own = flow.shape.component[flow.builder.current];
    let counters = flow
        .counters
        .iter()
        .filter(|&(&card, _)| flow.shape.component[card] == own)
        .map(|(_, &counter)| counter);
    for counter in counters.chain([scope.answers, scope.loop_count]) {
        flow.builder.set(counter, Expr::constant(0));
    }
    let output = |name: &str| Output {
        when: Expr::op(Op::Eq, [Expr::from(outputs).lookup("type"), Expr::constant(name.to_lowercase())]),
        name: name.into(),
        span: card.span(),
        purpose: Purpose::Internal,
    };
    Exits::branch(flow, vec![output("Proceed"), output("Reject")], true)
}
