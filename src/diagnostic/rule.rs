//! The table of rules. Settings, `wfc explain` and SARIF metadata all derive from it.

use super::Severity;

macro_rules! rules {
    ($($variant:ident, $name:literal, $severity:ident, $summary:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Rule {
            $($variant,)*
        }

        impl Rule {
            pub const ALL: &[Rule] = &[$(Rule::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Rule::$variant => $name,)* }
            }

            /// The level of its findings, unless one says otherwise.
            pub fn severity(self) -> Severity {
                match self { $(Rule::$variant => Severity::$severity,)* }
            }

            pub fn summary(self) -> &'static str {
                match self { $(Rule::$variant => $summary,)* }
            }

            /// Its page in `spec/rules`, as Markdown.
            pub fn page(self) -> &'static str {
                match self { $(Rule::$variant => include_str!(concat!("../../spec/rules/", $name, ".md")),)* }
            }
        }
    };
}

rules! {
    UnreachableRoute, "unreachable-route", Warning, "a route that no run can take";
    UnreachableNode, "unreachable-node", Warning, "a part that no edge leads to";
    EndlessLoop, "endless-loop", Error, "a loop that no run can leave";
    UnguardedLoop, "unguarded-loop", Warning, "a loop that only a model or tool can end";
    UnprovedLoop, "unproved-loop", Note, "a loop whose end the analysis cannot follow";
    SkippedLoop, "skipped-loop", Warning, "a loop whose exit already holds on entry";
    UnmappedParameter, "unmapped-parameter", Error, "a required parameter that gets no value";
    UnknownParameter, "unknown-parameter", Warning, "an argument that the tool does not take";
    ScopeLeak, "scope-leak", Error, "a value that crosses the edge of an iteration";
    Syntax, "syntax", Error, "text that its real reader refuses";
    InvalidNode, "invalid-node", Error, "a node that the platform refuses or drops";
    DuplicateId, "duplicate-id", Error, "two nodes or declarations of one name";
    UnknownTarget, "unknown-target", Error, "an edge, route or entry point to no node";
    UndeclaredRoute, "undeclared-route", Error, "a condition that yields a name its routes lack";
    EndInRouteName, "end-in-route-name", Error, "a route whose name ends the run";
    UnconditionalRoute, "unconditional-route", Warning, "a route that is taken whatever its condition says";
    UndefinedVariable, "undefined-variable", Error, "a read of something that is not there";
    MissingInput, "missing-input", Error, "a read of a variable that the node is not given";
    TypeMismatch, "type-mismatch", Error, "a value that cannot be of the type needed";
    JoinNeverFires, "join-never-fires", Error, "a node that waits for branches that never all arrive";
    ParallelConflict, "parallel-conflict", Warning, "parallel branches that repeat or undo each other's work";
    RecursiveCall, "recursive-call", Error, "workflows that call each other in a cycle";
    PlatformMismatch, "platform-mismatch", Error, "a documented form that the real runtime does not honour";
    BadTemplate, "bad-template", Warning, "a placeholder that crashes or stays as typed";
    LostOutput, "lost-output", Warning, "an output that is never written, or written and lost";
    UnusedOutput, "unused-output", Note, "a model's answer that nothing reads";
    OverwrittenInLoop, "overwritten-in-loop", Warning, "a list that each round replaces instead of extending";
    SurprisingValue, "surprising-value", Warning, "a value that the platform turns into another";
    IgnoredKey, "ignored-key", Warning, "a key that the platform does not read";
    DuplicateKey, "duplicate-key", Warning, "a key given twice, of which the last wins";
    StepLimit, "step-limit", Warning, "a run that needs more steps than the platform allows";
    LoopDepth, "loop-depth", Warning, "loops nested deeper than 3";
    OverBudget, "over-budget", Warning, "more model calls than the budget allows";
    UnusedIgnore, "unused-ignore", Warning, "an ignore that silences nothing";
    UnwiredRoute, "unwired-route", Note, "a branch that leads nowhere";
    DeprecatedNode, "deprecated-node", Note, "a retired kind of node";
    UnknownNodeType, "unknown-node-type", Note, "a kind of node that is newer than wfc";
}

impl Rule {
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|rule| rule.name() == name)
    }
}
