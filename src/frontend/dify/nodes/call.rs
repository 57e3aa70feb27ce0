//! What all nodes that call out share: the reply is the record of the node's outputs.

use crate::frontend::dify::canvas::CardId;
use crate::frontend::dify::lower::{Builder, Leaves, Lowered, Route, value_type};
use crate::frontend::tree::Node;
use crate::ir::{
    Action, Argument, Call, Callee, Case, Exit, Expr, Listing, NodeId, Op, Retry, Statement, Value, VarId,
};
use crate::source::Span;

/// A call, and the routes between which its reply chooses.
pub struct Calling<'a> {
    pub call: Call,
    /// Outputs that are not just the reply's field of their name.
    pub computed: Vec<Statement>,
    pub choice: Option<Choice<'a>>,
}

pub struct Choice<'a> {
    /// Holds the handle chosen, once the outputs are written.
    pub handle: VarId,
    /// Each handle, with its name and place.
    pub routes: Vec<(&'a str, String, Span)>,
}

/// The node that copies the fields of a reply into the outputs that are read.
pub struct Reply {
    card: CardId,
    node: NodeId,
    record: VarId,
}

impl From<Call> for Calling<'_> {
    fn from(call: Call) -> Self {
        Self { call, computed: Vec::new(), choice: None }
    }
}

/// A call of the node being lowered.
pub fn new(builder: &mut Builder, callee: Callee, arguments: Vec<Argument>) -> Call {
    let card = builder.card();
    let mut call = Call::new(callee, card.id, arguments, builder.temporary("reply", Value::Unset));
    call.reply = value_type::object();
    let retry = card.data.at("retry_config");
    if card.kind.can_retry() && retry.at("retry_enabled").is_truthy() {
        let [times, wait] = ["max_retries", "retry_interval"].map(|key| whole(retry.at(key)).unwrap_or(0));
        call.retry = Retry { times, wait_ms: wait.into() };
    }
    if builder.has_read_secret {
        call.listing = Listing::WithoutArguments;
    }
    call
}

/// A count, which the editor sometimes saves as text.
pub fn whole(number: Node) -> Option<u32> {
    let count = number.number().or_else(|| number.text().trim().parse().ok())?;
    (count >= 0.0 && count.fract() == 0.0).then_some(count as u32)
}

pub fn lower<'a>(builder: &mut Builder<'a>, calling: Calling<'a>, replies: &mut Vec<Reply>) -> Lowered<'a> {
    let record = calling.call.result;
    let first = builder.add(Action::call(calling.call));
    let node = builder.add_after(first, Exit::Next, Action::Assign(calling.computed));
    replies.push(Reply { card: builder.current, node, record });
    let Some(Choice { handle, routes }) = calling.choice else { return Lowered::plain(first, node) };
    let cases = routes.iter().map(|(own, name, span)| {
        Case::route(Expr::op(Op::Eq, [handle.into(), Expr::constant(*own)]).at(*span), name, *span)
    });
    let from = builder.add_after(node, Exit::Next, Action::Branch(cases.collect()));
    let routes = (0..).zip(routes).map(|(case, (handle, name, span))| Route {
        handle,
        name,
        span,
        from,
        exit: Exit::Case(case),
    });
    Lowered { first, leaves: Leaves::Routed(routes.collect()) }
}

impl Reply {
    pub fn unpack(self, builder: &mut Builder) {
        let recovers = builder.canvas.cards[self.card].error_strategy().is_some();
        let action = &mut builder.workflow.graph[self.node].action;
        let mut computed = Vec::new();
        action.for_each_target(|variable| computed.push(variable));
        let Action::Assign(statements) = action else { return };
        for (&name, output) in &builder.outputs[self.card].by_name {
            let is_of_failure = recovers && matches!(name, "error_message" | "error_type");
            if let Some(variable) = output.variable.filter(|own| !is_of_failure && !computed.contains(own)) {
                statements.push(Statement::Set(variable, Expr::from(self.record).lookup(name)));
            }
        }
    }
}
