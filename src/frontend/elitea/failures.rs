//! What a call leaves in the state to tell how it went.

use super::clean;
use super::lowering::{End, Lowering, equals};
use crate::ir::op::pipeline::PipelineOp;
use crate::ir::{Expr, ExprKind, LocalId, NodeId, Op, Statement, Tool, Value};

pub(super) enum Went {
    Well,
    AsReplied,
    /// With this message.
    Badly(Expr),
}

impl<'a> Lowering<'a> {
    /// What the platform makes a failed tool give, unless a replies file asks for `raw_errors`.
    pub fn error_as_result(&self, tool: &Tool) -> Option<Expr> {
        let parts = [
            Expr::constant(format!("Tool '{}' failed.\n\nError: ", tool.name)),
            self.temporaries.error.into(),
            Expr::constant(
                "\n\nPlease check the input parameters and try again, or use an alternative approach.",
            ),
        ];
        (!self.context.options.get("raw_errors").is_some_and(Value::is_truthy))
            .then(|| Expr::op(Op::Text, parts))
    }

    /// The edge of a failure that becomes the result. The analysis loses nothing by passing it over,
    /// since a result may be any value as it is, and so may its outcome.
    pub fn failure_as_result(&mut self, called: NodeId) -> End {
        self.failure_of(called).assumed_away()
    }

    /// Sets `last_tool_outcome` and `tool_outcomes`, if anything reads them.
    pub fn outcome(&self, tool: &str, went: Went) -> Vec<Statement> {
        let (last, all) = (self.state.known("last_tool_outcome"), self.state.known("tool_outcomes"));
        if last.or(all).is_none() {
            return Vec::new();
        }
        let null = || Expr::constant(Value::Null);
        let operands = match went {
            Went::Well => [null(), null()],
            Went::AsReplied => [self.temporaries.reply.into(), null()],
            Went::Badly(message) => [null(), message],
        };
        let outcome = with_known_status(Expr::op(PipelineOp::Outcome(tool.into()), operands));
        let own = || Expr::record([(clean(self.step().id), outcome.clone())]);
        let all = all.map(|all| Statement::Set(all, Expr::op(Op::Merge, [all.into(), own()])));
        all.into_iter().chain(last.map(|last| Statement::Set(last, outcome))).collect()
    }
}

/// Spells out the three statuses, so that a route that waits for another is seen to be dead.
fn with_known_status(outcome: Expr) -> Expr {
    let local = LocalId(0);
    let arm = |status| (equals(Expr::from(local).lookup("status"), status), Expr::constant(status));
    let status = ExprKind::If(vec![arm("error"), arm("truncated")], Expr::constant("success").into());
    Expr::bind(local, outcome, Expr::op(Op::Merge, [local.into(), Expr::record([("status", status.into())])]))
}
