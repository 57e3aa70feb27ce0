//! Runs a workflow with random inputs and replies, and finds what contradicts its facts.

use fastrand::Rng;
use wfc::analysis::{Bound, Cost, Loop, Verdict};
use wfc::check::Analysed;
use wfc::ir::{Action, Call, Callee, Evaluator, Node, NodeId, Record, Site, SiteId, Type, Value, Workflow};
use wfc::machine::{Effect, Ending, Event, Machine, Request, Run};

use super::chance::{once_in, pick};

/// A run that has started this many nodes is cut off.
const LONGEST_RUN: usize = 400;

pub struct Trial<'a> {
    analysed: &'a Analysed,
    /// Reports every node that it starts, and one more node on each dead route.
    machine: Machine,
    pub cost: Cost,
    has_one_thread: bool,
}

/// What one run did.
#[derive(Debug, Default)]
pub struct Trace {
    pub inputs: Record,
    /// Whether the caller left each default alone.
    pub is_usual: bool,
    pub nodes: Vec<NodeId>,
    /// How many nodes had started when each call failed.
    pub failures: Vec<usize>,
    pub ending: Option<Ending>,
}

impl<'a> Trial<'a> {
    pub fn new(analysed: &'a Analysed) -> Self {
        let (mut workflow, cost) = (analysed.workflow.clone(), analysed.facts.cost(&analysed.workflow));
        let exits = |node| analysed.workflow.outgoing(node).map(|link| link.edge.exit).collect::<Vec<_>>();
        let forks =
            |node| exits(node).iter().enumerate().any(|(index, exit)| exits(node)[..index].contains(exit));
        let has_one_thread = !workflow.graph.node_indices().any(forks);
        for route in &analysed.facts.dead_routes {
            let Node { parent, span, .. } = workflow.graph[route.node];
            let probe = workflow.add_node(Node { parent, ..Node::new(Action::End, None, span) });
            workflow.connect(route.node, route.exit, probe);
        }
        let span = workflow.span;
        workflow.sites = vec![
            Site {
                id: String::new(),
                has_id: false,
                title: None,
                kind: String::new(),
                span,
                extent: span
            };
            workflow.graph.node_count()
        ];
        for (node, site) in workflow.graph.node_weights_mut().zip(0..) {
            (node.site, node.is_visit) = (Some(SiteId(site)), true);
        }
        workflow.habits.step_limit = None;
        let machine = wfc::backend::machine::compile(&Analysed { workflow, facts: Default::default() });
        Self { analysed, machine, cost, has_one_thread }
    }

    pub fn run(&self, random: &mut Rng) -> Trace {
        let is_usual = !once_in(random, 4);
        let mut trace =
            Trace { inputs: inputs(&self.analysed.workflow, random, is_usual), is_usual, ..Trace::default() };
        let mut run = Run::start(&self.machine, &trace.inputs).unwrap();
        let (mut waiting, mut event) = (Vec::new(), Event::Continue);
        // Some runs nearly always get the same answer, which takes them through the longest paths.
        let (yes, failing) = (pick(random, &[0.0, 0.1, 0.5, 1.0]), pick(random, &[0.0, 0.0, 0.3]));
        while trace.nodes.len() < LONGEST_RUN {
            for effect in run.step(&self.machine, event) {
                match effect {
                    Effect::Visit(site) => trace.nodes.push(NodeId::new(site.index())),
                    Effect::Call(request) => waiting.push(request),
                    Effect::Finished(ending) => return Trace { ending: Some(ending), ..trace },
                    _ => {}
                }
            }
            if waiting.is_empty() {
                break;
            }
            let request = waiting.swap_remove(random.usize(..waiting.len()));
            let (is_yes, fails) = (random.f64() < yes, random.f64() < failing);
            let result = self.reply(&request, &run, is_yes, fails, random);
            trace.failures.extend(result.is_err().then_some(trace.nodes.len()));
            event = Event::Returned { id: request.id, result, printed: String::new(), now: 0 };
        }
        trace
    }

    /// Code gives what its summary says. The tests on the real engine run the code itself.
    fn reply(
        &self,
        request: &Request,
        run: &Run,
        is_yes: bool,
        fails: bool,
        random: &mut Rng,
    ) -> Result<Value, String> {
        let call: &Call = request.call(&self.machine).unwrap();
        let text = if is_yes { "yes" } else { "no" };
        Ok(match (&call.callee, &call.reply) {
            (Callee::Code(code), _) => {
                Evaluator::new(run.variables(), 0).eval(code.summary.as_ref().unwrap()).unwrap()
            }
            _ if fails && call.callee != Callee::Person => return Err("failed".into()),
            (_, Type::Bool) => is_yes.into(),
            (_, Type::Int) => random.i32(-1..6).into(),
            (_, Type::Record(_)) => Value::record([("text", text.into())]),
            _ => text.into(),
        })
    }

    pub fn contradiction(&self, trace: &Trace) -> Option<String> {
        let Analysed { workflow, facts } = self.analysed;
        if let Some(node) = trace
            .nodes
            .iter()
            .find(|node| node.index() >= workflow.graph.node_count() || !facts.is_live(**node))
        {
            let route =
                node.index().checked_sub(workflow.graph.node_count()).map(|probe| &facts.dead_routes[probe]);
            return Some(format!("it starts {node:?}, on the dead route {route:?}"));
        }
        let loops = facts.loops.iter().filter(|_| self.has_one_thread);
        self.excess(&self.cost, &trace.nodes, trace)
            .or_else(|| loops.into_iter().find_map(|each| self.contradiction_in(each, trace)))
    }

    fn contradiction_in(&self, each: &Loop, trace: &Trace) -> Option<String> {
        let workflow = &self.analysed.workflow;
        let is_for_each = matches!(workflow.graph[each.head].action, Action::ForEach(_))
            && workflow
                .outgoing(each.head)
                .all(|link| link.edge.exit == wfc::ir::Exit::Body || !each.members.contains(&link.node));
        let mut start = 0;
        for stay in trace.nodes.chunk_by(|a, b| {
            each.members.contains(a) == each.members.contains(b) && !(is_for_each && *b == each.head)
        }) {
            let (first, end) = (start, start + stay.len());
            start = end;
            if !each.members.contains(&stay[0]) {
                continue;
            }
            let count = |wanted| stay.iter().filter(|&&node| node == wanted).count() as u64;
            let rounds = each
                .written
                .map_or(count(each.head).saturating_sub(1), |index| count(workflow.loops[index].round));
            let has_failed = trace.failures.iter().any(|at| (first..=end).contains(at));
            let has_left = end < trace.nodes.len() || trace.ending == Some(Ending::Done);
            if each.verdict == Verdict::Endless && count(each.head) > 1 && has_left && !has_failed {
                return Some(format!("it leaves the endless loop at {:?}", each.span));
            }
            let excess = exceeds("rounds", rounds, &each.rounds, trace)
                .or_else(|| self.excess(&each.cost, stay, trace));
            if let Some(excess) = excess {
                return Some(format!("{excess}, in the loop at {:?}", each.span));
            }
        }
        None
    }

    /// Model calls, tool calls and steps.
    pub fn counts(&self, nodes: &[NodeId]) -> [u64; 3] {
        let nodes = || nodes.iter().map(|&node| &self.analysed.workflow.graph[node]);
        let calls = |is_wanted: fn(&Callee) -> bool| {
            nodes().filter(|node| node.action.as_call().is_some_and(|call| is_wanted(&call.callee))).count()
        };
        let (models, tools) = (
            calls(|callee| matches!(callee, Callee::Model(_))),
            calls(|callee| matches!(callee, Callee::Tool(_))),
        );
        [models, tools, nodes().filter(|node| node.is_step).count()].map(|count| count as u64)
    }

    fn excess(&self, cost: &Cost, nodes: &[NodeId], trace: &Trace) -> Option<String> {
        let bounds =
            [("model calls", &cost.model_calls), ("tool calls", &cost.tool_calls), ("steps", &cost.steps)];
        bounds
            .into_iter()
            .zip(self.counts(nodes))
            .find_map(|((unit, bound), count)| exceeds(unit, count, bound, trace))
    }
}

/// A bound's value for these inputs, if it rests on inputs alone.
pub fn for_inputs(bound: &Bound, inputs: &Record) -> Option<u64> {
    let by_formula = bound.at(|quantity| match &quantity.name[..] {
        "len(items)" | "len(conversation.items)" => {
            inputs.values().find_map(Value::as_list).map(|items| items.len() as i64)
        }
        name => inputs.get(name)?.as_int(),
    });
    by_formula.into_iter().chain(bound.max()).min()
}

fn exceeds(unit: &str, count: u64, bound: &Bound, trace: &Trace) -> Option<String> {
    let most = for_inputs(bound, &trace.inputs).filter(|_| trace.is_usual)?;
    (count > most).then(|| format!("it takes {count} {unit}, and the bound is {bound} = {most}"))
}

fn inputs(workflow: &Workflow, random: &mut Rng, is_usual: bool) -> Record {
    let mut given = Record::default();
    for variable in &workflow.variables {
        let Some(input) = &variable.input else { continue };
        let value = match input.declared.as_ref().unwrap_or(&input.ty) {
            Type::Int | Type::Float if is_usual && !input.required => continue,
            Type::Int | Type::Float => random.i32(-1..6).into(),
            Type::List(_) if variable.name.ends_with("items") => {
                Value::list((0..random.i32(0..5)).map(Value::from))
            }
            Type::Choice(choices) => choices[random.usize(..choices.len())].as_str().into(),
            Type::Bool => random.bool().into(),
            Type::Str => pick(random, &["yes", "no", "done"]).into(),
            _ => continue,
        };
        given.insert(variable.name.clone(), value);
    }
    given
}
