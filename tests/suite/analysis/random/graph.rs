//! Random graphs in the IR itself, with what no format writes together: forks inside cycles, joins of
//! groups, blocks and error edges.

use fastrand::Rng;
use wfc::ir::{
    Action, Call, Callee, Case, Edge, Exit, Expr, ForEach, Input, Model, Node, NodeId, OnError, Op, Type,
    VarId, Variable, Workflow,
};
use wfc::source::Span;

use super::chance::{once_in, pick};

const SOMEWHERE: Span = Span { start: 0, end: 1 };

struct Builder<'a> {
    random: &'a mut Rng,
    workflow: Workflow,
    counters: [VarId; 2],
    n: VarId,
    reply: VarId,
}

pub fn graph(random: &mut Rng) -> Workflow {
    let mut workflow = Workflow::new("graph", SOMEWHERE);
    let mut add = |name: &str, input| {
        workflow.add_variable(Variable { initial: 0.into(), input, ..Variable::new(name, SOMEWHERE) })
    };
    let (counters, reply) = ([add("a", None), add("b", None)], add("reply", None));
    let input = Some(Input { ty: Type::Int, required: true, declared: None });
    let n = workflow.add_variable(Variable { input, ..Variable::new("n", SOMEWHERE) });
    let mut builder = Builder { random, workflow, counters, n, reply };
    let first = builder.body(None, 0);
    builder.workflow.connect(builder.workflow.entry, Exit::Next, first);
    builder.workflow
}

impl Builder<'_> {
    fn add(&mut self, action: Action, parent: Option<NodeId>) -> NodeId {
        self.workflow.add_node(Node { parent, ..Node::new(action, None, SOMEWHERE).counted() })
    }

    fn body(&mut self, parent: Option<NodeId>, depth: u32) -> NodeId {
        let nodes: Vec<_> =
            (0..self.random.u32(2..9 - 3 * depth)).map(|_| self.node(parent, depth)).collect();
        let (forks, has_groups) = (self.random.bool(), self.random.bool());
        for (index, &node) in nodes.iter().enumerate() {
            let mut exits = vec![(Exit::Next, index + 1)];
            let ahead = self.random.usize(index + 1..=nodes.len());
            match self.workflow.graph[node].action {
                Action::Branch(_) => exits.push((Exit::Case(0), ahead)),
                Action::Call(_) | Action::Block if once_in(self.random, 3) => {
                    exits.push((Exit::Error, ahead))
                }
                Action::Assign(_) if once_in(self.random, 2) => {
                    let back = nodes[self.random.usize(..=index)];
                    self.go_back(node, back, nodes.get(index + 1).copied());
                    continue;
                }
                _ => {}
            }
            exits.extend((forks && ahead > index + 1 && self.random.bool()).then_some((Exit::Next, ahead)));
            for (exit, target) in exits.into_iter().filter(|(_, target)| *target < nodes.len()) {
                let group = has_groups.then(|| self.random.u32(..2));
                self.workflow.connect(node, Edge { group, ..exit.into() }, nodes[target]);
            }
        }
        let start = self.add(Action::Assign(Vec::new()), parent);
        self.workflow.connect(start, Exit::Next, nodes[0]);
        start
    }

    /// A jump back with a cap of its own, as Flowise's Loop node is.
    fn go_back(&mut self, from: NodeId, back: NodeId, next: Option<NodeId>) {
        let parent = self.workflow.graph[from].parent;
        let rounds =
            self.workflow.add_variable(Variable { initial: 0.into(), ..Variable::new("rounds", SOMEWHERE) });
        let count =
            self.add(Action::set(rounds, Expr::op(Op::Add, [rounds.into(), Expr::constant(1)])), parent);
        let test = Case::internal(Expr::op(Op::Lt, [rounds.into(), self.limit()]));
        let branch = self.add(Action::Branch(vec![test]), parent);
        for (from, exit, to) in [
            (from, Exit::Next, Some(count)),
            (count, Exit::Next, Some(branch)),
            (branch, Exit::Case(0), Some(back)),
            (branch, Exit::Next, next),
        ] {
            to.map(|to| self.workflow.connect(from, exit, to));
        }
    }

    fn limit(&mut self) -> Expr {
        if self.random.bool() { self.n.into() } else { Expr::constant(self.random.i32(1..4)) }
    }

    fn node(&mut self, parent: Option<NodeId>, depth: u32) -> NodeId {
        let counter = pick(self.random, &self.counters);
        let action = match self.random.u32(..if depth < 2 { 11 } else { 9 }) {
            0..3 => Action::call(Call {
                reply: Type::Bool,
                ..Call::new(Callee::Model(Model::default()), "llm", Vec::new(), self.reply)
            }),
            3 | 4 => Action::set(counter, Expr::op(Op::Add, [counter.into(), Expr::constant(1)])),
            5 => Action::set(counter, Expr::constant(self.random.i32(..3).max(0))),
            6 => Action::Branch(vec![Case::route(self.reply.into(), "yes", SOMEWHERE)]),
            7 | 8 => {
                let test = Expr::op(
                    if self.random.bool() { Op::Ge } else { Op::Eq },
                    [counter.into(), self.limit()],
                );
                Action::Branch(vec![Case::route(test, "full", SOMEWHERE)])
            }
            9 => Action::Block,
            _ => {
                let [item, index, result] =
                    ["item", "index", "result"].map(|name| self.workflow.add_temporary(name));
                let (list, yields) = (Expr::list([Expr::constant(1), Expr::constant(2)]), Expr::constant(0));
                let (on_error, shares_state) = (OnError::Stop, self.random.bool());
                Action::ForEach(Box::new(ForEach {
                    list,
                    item,
                    index,
                    yields,
                    result,
                    max: None,
                    parallel: 1,
                    on_error,
                    shares_state,
                }))
            }
        };
        let has_body = matches!(action, Action::Block | Action::ForEach(_));
        let node = self.add(action, parent);
        if has_body {
            let first = self.body(Some(node), depth + 1);
            self.workflow.connect(node, Exit::Body, first);
        }
        node
    }
}
