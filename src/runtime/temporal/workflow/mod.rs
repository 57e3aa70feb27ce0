//! The one workflow type, with its signal and its query.

mod execution;

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use temporalio_macros::{workflow, workflow_methods};
use temporalio_sdk::{
    ApplicationFailure, ContinueAsNewOptions, SyncWorkflowContext, WorkflowContext, WorkflowContextView,
    WorkflowResult, WorkflowTermination,
};

use super::leg::{Answer, Leg};
use super::packed::{MAX_PAYLOAD_BYTES, Packed};
use crate::ir::Value;
use crate::machine::{CallId, Ending};
use crate::runtime::world::{Halt, Outcome};
use execution::{Execution, Stop};

#[workflow]
#[derive(Default)]
pub struct MachineRun {
    /// How many outcomes the executions before this one had.
    earlier: u64,
    outcomes: Vec<Outcome>,
    standing: Standing,
    signals: VecDeque<Answer>,
}

/// The answer to the query `progress`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Progress {
    pub outcomes: Vec<Packed<Outcome>>,
    /// It holds after the execution's last outcome, which need not be among these.
    pub standing: Standing,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum Standing {
    #[default]
    Preparing,
    Working {
        questions: Vec<CallId>,
        /// Whether nothing but an answer can move the run.
        is_paused: bool,
    },
    Ended,
    Halted(Halt),
}

#[workflow_methods]
impl MachineRun {
    /// Gives the run's output, where that is small enough to show.
    #[run(name = "wfc-run")]
    pub async fn run(context: &mut WorkflowContext<Self>, leg: Packed<Leg>) -> WorkflowResult<Value> {
        let stop = match leg.unpack() {
            Ok(unpacked) => Execution::new(context, unpacked).go().await,
            Err(halt) => Err(halt),
        };
        let set = |standing| context.state_mut(|state| state.standing = standing);
        let failed = |why: String| Err(ApplicationFailure::non_retryable(why).into());
        match stop {
            Ok(Stop::Continues(next)) => {
                match context.continue_as_new(next, ContinueAsNewOptions::default())? {}
            }
            Ok(Stop::Ends(ending, output)) => {
                set(Standing::Ended);
                match ending {
                    Ending::Done if output.to_json().len() > MAX_PAYLOAD_BYTES => Ok(Value::Null),
                    Ending::Done => Ok(output),
                    Ending::StepLimit(failure) | Ending::Failed(failure) => failed(failure.message),
                }
            }
            Err(_) if context.cancellation_token().is_cancelled() => {
                set(Standing::Halted(Halt::unable("the run was cancelled on Temporal")));
                Err(WorkflowTermination::cancelled())
            }
            Err(halt) => {
                set(Standing::Halted(halt.clone()));
                failed(halt.reason().unwrap_or_default().into())
            }
        }
    }

    #[signal]
    pub fn answer(&mut self, _context: &mut SyncWorkflowContext<Self>, answer: Answer) {
        self.signals.push_back(answer);
    }

    /// The outcomes after the run's first `seen`, as many as fit into a payload.
    #[query]
    pub fn progress(&self, _context: &WorkflowContextView, seen: u64) -> Progress {
        let unseen = self.outcomes.iter().skip(seen.saturating_sub(self.earlier) as usize);
        let mut bytes = 0;
        let fitting = unseen.map(Packed::new).take_while(|outcome| {
            let is_first = bytes == 0;
            bytes += outcome.bytes();
            is_first || bytes <= MAX_PAYLOAD_BYTES / 2
        });
        Progress { outcomes: fitting.collect(), standing: self.standing.clone() }
    }
}
