//! References to what another node gave.

use super::flow::Flow;
use super::template::{Reference, stays, with_closest, with_meant};
use crate::diagnostic::{Finding, Rule, words};
use crate::frontend::flowise::{model, path};
use crate::ir::Expr;

/// What a model's node gives beside its structured output.
const MODEL_OUTPUTS: &str = "content timeMetadata calledTools usageMetadata responseMetadata artifacts \
    fileAnnotations reasonContent usedTools sourceDocuments availableTools isWaitingForHumanInput";

impl Flow<'_, '_> {
    pub fn result_of(
        &mut self,
        reference: &Reference,
        card: usize,
        id: &str,
        field: &str,
    ) -> Result<Expr, Box<Finding>> {
        reference.places_of(id).into_iter().for_each(|span| self.builder.names.card_at(card, span));
        if let Some(finding) = self.out_of_reach(reference, card) {
            return Err(finding
                .related(self.builder.canvas.cards[card].span(), "the node that it names")
                .into());
        }
        let (results, other) = (self.results(card), &self.builder.canvas.cards[card]);
        let own: Vec<_> = match other.kind {
            "llmAgentflow" | "agentAgentflow" => {
                model::fields(&self.schemas[card]).chain(MODEL_OUTPUTS.split_whitespace()).collect()
            }
            "startAgentflow" => vec!["question", "form", "webhook"],
            "httpAgentflow" => vec!["http"],
            "toolAgentflow" => vec!["content", "artifacts"],
            "iterationAgentflow" => vec!["content", "iterationResults"],
            "conditionAgentflow" => vec!["conditions"],
            "customFunctionAgentflow" | "directReplyAgentflow" | "retrieverAgentflow" => vec!["content"],
            _ => Vec::new(),
        };
        let first = path::split(field).0;
        let fault = |why: String| stays(Rule::UndefinedVariable, reference, why);
        match field {
            "" if other.kind == "startAgentflow" => Err(with_meant(
                fault(format!("`{}` gives no text", other.name())),
                reference,
                reference.path,
                "question",
            )),
            "" if other.kind == "conditionAgentflow" => {
                Err(fault(format!("`{}` gives no text", other.name())).help("name a node before it").into())
            }
            "" => Ok(results.content.into()),
            _ if !own.is_empty() && !own.contains(&first) => {
                let help = match other.kind {
                    "llmAgentflow" | "agentAgentflow" => format!("add `{first}` to its structured output"),
                    _ => format!(
                        "it has {}; a state update can take `{{{{ output.{first} }}}}` out of JSON",
                        words::names(&own, "and")
                    ),
                };
                Err(with_closest(
                    fault(format!("`{}` has no output `{first}`", other.name())),
                    reference,
                    first,
                    own,
                    &help,
                ))
            }
            "content" => Ok(results.content.into()),
            _ => Ok(path::follow(results.outputs.into(), field)),
        }
    }

    /// Why a card's result is not there for the card being lowered, if it never is.
    fn out_of_reach(&self, reference: &Reference, card: usize) -> Option<Finding> {
        let (shape, cards, reader) = (self.shape, &self.builder.canvas.cards, self.builder.current);
        let name = cards[card].name();
        match (shape.scope[card], shape.scope[reader]) {
            (None, Some(own)) if own == card => {
                let finding = stays(
                    Rule::ScopeLeak,
                    reference,
                    format!("`{name}` has no result until its last item is done"),
                );
                Some(finding.help("read the item as `{{ $iteration }}`"))
            }
            (theirs, Some(own)) if theirs != Some(own) => {
                let why = format!(
                    "the steps inside `{}` cannot see `{name}`, which is outside it",
                    cards[own].name()
                );
                Some(
                    stays(Rule::UndefinedVariable, reference, why)
                        .help(format!("let `{name}` write the value to the flow state, and read it there")),
                )
            }
            (Some(theirs), None) => {
                let iteration = &cards[theirs];
                let message = format!(
                    "`{}` gives only the last item's result: `{name}` is inside `{}`",
                    reference.written,
                    iteration.name()
                );
                let finding = Finding::new(Rule::ScopeLeak, reference.span(), message);
                let fix = reference.rewrite(reference.path, iteration.id);
                Some(
                    finding
                        .help(format!("read the results of all items as `{{{{ {} }}}}`", iteration.id))
                        .fix(fix),
                )
            }
            _ if self.builder.workflow.is_incomplete || shape.leads(card, reader)? => None,
            // A parallel branch, or another root of a body, may have got there first.
            _ if (shape.has_fork || shape.scope[card].is_some()) && !shape.hangs_on(card, reader) => None,
            // The reader is cut off, and that is its fault.
            _ if shape.scope[reader].is_none()
                && shape.start != Some(reader)
                && !shape.leads(shape.start?, reader)? =>
            {
                None
            }
            _ => {
                let finding =
                    stays(Rule::UndefinedVariable, reference, format!("`{name}` cannot have run yet"));
                let help = if card == reader {
                    "a state update reads the node's own result as `{{ output }}`"
                } else {
                    "name a node that runs before this one"
                };
                Some(finding.help(help))
            }
        }
    }
}
