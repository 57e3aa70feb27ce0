//! The nodes and edges of a workflow's graph.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Call, Callee, Expr, Kinds, NodeId, SiteId, VarId, is_default};
use crate::diagnostic::Severity;
use crate::source::Span;

/// One action. What an author calls a node is a [`super::Site`], and lowers to one or more of these.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub action: Action,
    /// `None` for the platform's own work, such as setting defaults.
    pub site: Option<SiteId>,
    pub span: Span,
    /// The for-each or block whose body it is in.
    pub parent: Option<NodeId>,
    pub join: Join,
    /// Whether starting it adds its site to the run's path.
    pub is_visit: bool,
    /// Whether starting it counts against the step limit.
    pub is_step: bool,
    /// Takes the message of a failure before the error edges are followed.
    pub error: Option<VarId>,
    /// What must hold of the values that arrive, for the rules.
    pub needs: Vec<Need>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// Runs the statements in order. A failure keeps what the earlier ones wrote.
    Assign(Vec<Statement>),
    Call(Box<Call>),
    /// Leaves by the first case that holds, else by `Exit::Next`.
    Branch(Vec<Case>),
    ForEach(Box<ForEach>),
    /// Runs its body, on the same variables, until nothing in it is left to do. Each run starts
    /// with no join half met, so a cycle through a block may fork and join inside it.
    Block,
    Wait {
        milliseconds: u64,
    },
    /// Shows text to the user.
    Say(Expr),
    /// Fails with this message.
    Fail(Expr),
    /// Adds one to `rounds`, and past `max` ends the run as `step-limit`. It is no bound for the
    /// analysis, and is left out of the machine where its loop is proved to end.
    LastGuard {
        rounds: VarId,
        max: u32,
    },
    /// Does nothing and has no edge. Control also stops at any exit that has no edge; a run, item or
    /// block is over when all control in it has stopped.
    End,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Statement {
    /// `x = x + e` appends in place, so a loop that grows a list or text stays linear.
    Set(VarId, Expr),
    /// Writes each field of a record to the declared variable of that name, if there is one.
    /// Any other value writes nothing.
    Spread(Expr),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Case {
    pub when: Expr,
    /// What the author calls this route, for findings and pictures.
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    pub span: Span,
    #[serde(skip)]
    pub purpose: Purpose,
}

/// Why a case is there, which decides what is said if it cannot be taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    /// Plumbing or a defensive default. Nothing is said.
    #[default]
    Internal,
    Route,
    /// The early exit of a loop that has a cap too.
    LoopExit,
    /// A loop's exit, tested before its first round: a fault if it is always taken.
    LoopSkip,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ForEach {
    /// Any value but a list fails.
    pub list: Expr,
    pub item: VarId,
    pub index: VarId,
    /// Evaluated when an item's body is over. Unset yields nothing.
    pub yields: Expr,
    /// Takes what the items yielded, in the order of the list; after a failure, what the finished ones did.
    pub result: VarId,
    /// A longer list fails before the first item.
    pub max: Option<u32>,
    /// How many items run at once.
    pub parallel: u32,
    pub on_error: OnError,
    /// Whether items, one at a time, work on the variables themselves and not each on a copy.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shares_state: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum OnError {
    /// Starts no more items, and fails once those under way are over.
    Stop,
    Null,
    Skip,
    /// Yields the failure's message.
    Message,
}

/// When a node starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Join {
    /// Whenever an edge arrives; but edges that have a `group` start it only once each group has
    /// had one, and then count afresh.
    #[default]
    Any,
    /// When every incoming edge is taken or skipped, and one is taken. If all are skipped, so is the
    /// node, and with it all its edges. The edges of the exits that a node does not take are skipped.
    All,
}

/// A node takes every edge of the exit by which it leaves, in the order in which they were added.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Exit {
    /// Success, or a branch's default.
    #[default]
    Next,
    Case(u32),
    /// A failure. With no such edge it goes to the node's parent, and at the top fails the run.
    Error,
    /// From a for-each or block to the start of its body.
    Body,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Edge {
    pub exit: Exit,
    /// See [`Join::Any`].
    pub group: Option<u32>,
    /// Where the author wrote it; empty for plumbing.
    pub span: Span,
    /// An edge that is an accident of the platform, such as its recovery from code that raises.
    /// Proofs assume that it is not taken.
    pub is_assumed_away: bool,
}

/// Something that a node needs of a value, with what the platform does otherwise.
#[derive(Clone, Debug, PartialEq)]
pub struct Need {
    pub value: Expr,
    /// The value as the author knows it.
    pub name: String,
    /// `Kinds::SET` asks only that it has been written.
    pub kinds: Kinds,
    /// Such as "the node fails".
    pub otherwise: &'static str,
    pub severity: Severity,
}

impl Node {
    pub fn new(action: Action, site: impl Into<Option<SiteId>>, span: Span) -> Self {
        Self {
            action,
            site: site.into(),
            span,
            parent: None,
            join: Join::Any,
            is_visit: false,
            is_step: false,
            error: None,
            needs: Vec::new(),
        }
    }

    /// Marks it as a visit of its site and as a step.
    pub fn counted(self) -> Self {
        Self { is_visit: true, is_step: true, ..self }
    }
}

impl Edge {
    pub fn new(exit: Exit, span: Span) -> Self {
        Self { exit, span, ..Self::default() }
    }
}

impl From<Exit> for Edge {
    fn from(exit: Exit) -> Self {
        Self::new(exit, Span::default())
    }
}

impl Case {
    pub fn internal(when: Expr) -> Self {
        Self { span: when.span, when, name: String::new(), purpose: Purpose::Internal }
    }

    pub fn route(when: Expr, name: impl Into<String>, span: Span) -> Self {
        Self { when, name: name.into(), span, purpose: Purpose::Route }
    }
}

impl Statement {
    pub fn value(&self) -> &Expr {
        let (Self::Set(_, value) | Self::Spread(value)) = self;
        value
    }
}

impl Action {
    pub fn set(variable: VarId, value: Expr) -> Self {
        Self::Assign(vec![Statement::Set(variable, value)])
    }

    pub fn call(call: Call) -> Self {
        Self::Call(Box::new(call))
    }

    pub fn as_call(&self) -> Option<&Call> {
        if let Self::Call(call) = self { Some(call) } else { None }
    }

    /// Every expression that running it evaluates over the variables.
    pub fn for_each_expr<'a>(&'a self, mut visit: impl FnMut(&'a Expr)) {
        match self {
            Self::Assign(statements) => statements.iter().map(Statement::value).for_each(visit),
            Self::Call(call) => {
                if let Callee::Code(code) = &call.callee {
                    visit(&code.source);
                }
                call.arguments
                    .iter()
                    .map(|argument| &argument.value)
                    .chain(&call.more_arguments)
                    .for_each(visit);
            }
            Self::Branch(cases) => cases.iter().map(|case| &case.when).for_each(visit),
            Self::ForEach(each) => [&each.list, &each.yields].into_iter().for_each(visit),
            Self::Say(text) | Self::Fail(text) => visit(text),
            Self::Block | Self::Wait { .. } | Self::LastGuard { .. } | Self::End => {}
        }
    }

    /// Every variable that it names as a target. A `Spread` may write any declared one besides.
    pub fn for_each_target(&self, mut visit: impl FnMut(VarId)) {
        match self {
            Self::Assign(statements) => {
                for statement in statements {
                    if let Statement::Set(variable, _) = statement {
                        visit(*variable);
                    }
                }
            }
            Self::Call(call) => {
                let printed = if let Callee::Code(code) = &call.callee { code.printed } else { None };
                let transcript = call.callee.bound_tools().and_then(|bound| bound.transcript);
                [call.result].into_iter().chain(printed).chain(transcript).for_each(visit);
            }
            Self::ForEach(each) => [each.item, each.index, each.result].into_iter().for_each(visit),
            Self::LastGuard { rounds, .. } => visit(*rounds),
            Self::Branch(_) | Self::Block | Self::Wait { .. } | Self::Say(_) | Self::Fail(_) | Self::End => {}
        }
    }
}
