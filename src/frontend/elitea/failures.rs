//! What a call leaves in the state to tell how it went.

use super::clean;
use super::lowering::{Lowering, opaque};
use crate::ir::{Expr, Op, Statement, Tool, Value};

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

    /// Sets `last_tool_outcome` and `tool_outcomes`, for a success or for a failure with this message.
    pub fn outcome(&self, tool: &str, failure: Option<Expr>) -> Vec<Statement> {
        let (last, all) = (self.state.known("last_tool_outcome"), self.state.known("tool_outcomes"));
        if last.or(all).is_none() {
            return Vec::new();
        }
        let text = |if_failed: Value, otherwise: Value| {
            Expr::constant(if failure.is_some() { if_failed } else { otherwise })
        };
        let null = || Expr::constant(Value::Null);
        // How the platform classes a failure rests on the tool's own exception.
        let unclassed = |value: Value| {
            if failure.is_some() { opaque(Expr::constant(value)) } else { Expr::constant(value) }
        };
        let outcome = Expr::record([
            ("status", if failure.is_some() { Expr::constant("error") } else { self.status_of_success() }),
            ("message", failure.clone().unwrap_or(Expr::constant(""))),
            ("tool_name", Expr::constant(tool)),
            ("error_class", unclassed(Value::Null)),
            ("retriable", unclassed(false.into())),
            ("retry_after", unclassed(Value::Null)),
            ("exception_type", text("RuntimeError".into(), Value::Null)),
            ("toolkit_type", null()),
            ("truncated", Expr::constant(false)),
            ("original_size", null()),
        ]);
        let added = |all| {
            Expr::op(Op::Merge, [Expr::from(all), Expr::record([(clean(self.step().id), outcome.clone())])])
        };
        let sets = all.map(|all| Statement::Set(all, added(all))).into_iter();
        sets.chain(last.map(|last| Statement::Set(last, outcome.clone()))).collect()
    }

    /// A run here never cuts a long result, but no route for that may be called dead.
    fn status_of_success(&self) -> Expr {
        let is_cut = opaque(Expr::constant(false));
        Expr::choose(is_cut, Expr::constant("truncated"), Expr::constant("success"))
    }
}
