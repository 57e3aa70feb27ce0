//! The world of a run that is on Temporal: it hands the run over, and then only reads its outcomes.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use temporalio_client::errors::{WorkflowInteractionError, WorkflowStartError};
use temporalio_client::{
    Client, HistoryEventFilterType, NamespacedClient, WorkflowExecutionInfo,
    WorkflowExecutionStatus as Status, WorkflowFetchHistoryOptions, WorkflowHandle, WorkflowIdReusePolicy,
    WorkflowStartOptions,
};
use temporalio_common::protos::temporal::api::history::v1::history_event::Attributes;

use super::leg::{Answer, Leg};
use super::packed::Packed;
use super::workflow::{MachineRun, Progress, Standing};
use crate::machine::{CallId, Machine, Run};
use crate::runtime::executor::Executor;
use crate::runtime::journal::Attached;
use crate::runtime::person::Person;
use crate::runtime::replies::Replies;
use crate::runtime::services::cause;
use crate::runtime::world::{Halt, Outcome, Task, World};

const SHORTEST_POLL: Duration = Duration::from_millis(20);
const LONGEST_POLL: Duration = Duration::from_millis(500);
/// How long a query may take before the user is told that no worker answers.
const PATIENCE: Duration = Duration::from_secs(15);

pub struct Follower<'a> {
    executor: &'a Executor,
    link: Link<'a>,
}

/// A run and where it is to be.
pub struct Remote<'a> {
    pub client: Client,
    /// Its `seen` counts on as outcomes come.
    pub attached: Attached,
    pub machine: &'a Machine,
    pub replies: Option<Replies>,
    pub person: &'a Person,
    /// Tells the user why nothing happens.
    pub notify: fn(&str),
}

struct Link<'a> {
    remote: Remote<'a>,
    /// The run id of the execution that has the next outcome, once the run is handed over.
    execution: Option<String>,
    /// Whether that execution is known to be closed, and how.
    closed: Option<Status>,
    open: IndexMap<CallId, Task>,
    /// The questions that were put to the person, and whether each got an answer.
    asked: FxHashMap<CallId, bool>,
    received: VecDeque<Outcome>,
}

impl<'a> Follower<'a> {
    pub fn new(remote: Remote<'a>, executor: &'a Executor) -> Self {
        let (execution, closed, open, asked, received) = Default::default();
        Self { executor, link: Link { remote, execution, closed, open, asked, received } }
    }

    fn wait<T>(&mut self, work: impl AsyncFnOnce(&mut Link<'a>) -> Result<T, Halt>) -> Result<T, Halt> {
        self.executor.wait(work(&mut self.link))?
    }
}

impl World for Follower<'_> {
    fn begin(&mut self, run: &Run) -> Result<(), Halt> {
        self.wait(async |link| {
            link.hand_over(run, 0).await?;
            link.follow_until(|standing| !matches!(standing, Standing::Preparing)).await
        })
    }

    fn start(&mut self, task: &Task) -> Result<(), Halt> {
        self.link.open.insert(task.id, task.clone());
        Ok(())
    }

    fn next(&mut self, run: &Run, now: u64) -> Result<Outcome, Halt> {
        let outcome = self.wait(async |link| {
            link.hand_over(run, now).await?;
            link.follow_until(|_| false).await?;
            Ok(link.received.pop_front().expect("only an outcome ends that wait"))
        })?;
        self.link.open.swap_remove(&outcome.id);
        Ok(outcome)
    }

    fn is_ready(&self) -> bool {
        !self.link.received.is_empty()
    }

    fn end(&mut self) -> Result<(), Halt> {
        if self.link.execution.is_none() {
            return Ok(());
        }
        self.wait(async |link| link.follow_until(|standing| matches!(standing, Standing::Ended)).await)
    }

    fn goes_on_alone(&self) -> bool {
        self.link.closed.is_none()
    }
}

impl Link<'_> {
    /// A run that is on Temporal already is only found again.
    async fn hand_over(&mut self, run: &Run, now: u64) -> Result<(), Halt> {
        if self.execution.is_some() {
            return Ok(());
        }
        if self.remote.attached.seen == 0 {
            let tasks = self.open.values().cloned().collect();
            let leg =
                Leg::new(self.remote.machine.clone(), run.clone(), now, self.remote.replies.take(), tasks);
            let leg =
                Packed::within_limit(&leg, "the run").inspect_err(|_| self.closed = Some(Status::Failed))?;
            let place = &self.remote.attached.place;
            let options = WorkflowStartOptions::new(&place.task_queue, &place.workflow)
                .id_reuse_policy(WorkflowIdReusePolicy::RejectDuplicate)
                .static_summary(&self.remote.machine.name)
                .build();
            match self.remote.client.start_workflow(MachineRun::run, leg, options).await {
                Ok(_) | Err(WorkflowStartError::AlreadyStarted { .. }) => {}
                Err(why) => return Err(server_failed(&why)),
            }
        }
        let described = self.handle().describe(Default::default()).await.map_err(|why| self.lost(&why))?;
        let first = described.raw().workflow_execution_info.as_ref().map(|info| info.first_run_id.clone());
        self.execution = Some(first.unwrap_or_default());
        Ok(())
    }

    /// Returns when there is an outcome to give, or the run stands as is wanted.
    async fn follow_until(&mut self, is_wanted: fn(&Standing) -> bool) -> Result<(), Halt> {
        let mut pause = SHORTEST_POLL;
        while self.received.is_empty() {
            let Progress { outcomes, standing } = self.progress().await?;
            self.remote.attached.seen += outcomes.len() as u64;
            self.received = outcomes.iter().map(Packed::unpack).collect::<Result<_, _>>()?;
            match (standing, self.closed) {
                _ if !self.received.is_empty() => {}
                (Standing::Halted(halt), _) => {
                    self.closed = Some(Status::Failed);
                    return Err(halt);
                }
                (standing, _) if is_wanted(&standing) => break,
                (_, Some(Status::ContinuedAsNew)) => self.go_to_next_execution().await?,
                (_, Some(status)) => return Err(ended(status)),
                (standing, None) => {
                    self.look_if_closed().await?;
                    if self.closed.is_none() {
                        self.answer_questions(standing).await?;
                        tokio::time::sleep(pause).await;
                        pause = LONGEST_POLL.min(pause * 2);
                    }
                }
            }
        }
        Ok(())
    }

    /// Only a worker can answer a query, so this waits for one for as long as it takes.
    async fn progress(&mut self) -> Result<Progress, Halt> {
        let mut tells_at = Some(Instant::now() + PATIENCE);
        loop {
            let handle = self.handle();
            let query = handle.query(MachineRun::progress, self.remote.attached.seen, Default::default());
            if let Ok(Ok(progress)) = tokio::time::timeout(PATIENCE, query).await {
                return Ok(progress);
            }
            self.look_if_closed().await?;
            if let Some(status @ (Status::Terminated | Status::TimedOut)) = self.closed {
                return Err(ended(status));
            }
            if tells_at.take_if(|time| *time <= Instant::now()).is_some() {
                let queue = &self.remote.attached.place.task_queue;
                (self.remote.notify)(&format!(
                    "no `wfc worker` answers on the task queue `{queue}`; waiting"
                ));
            }
            tokio::time::sleep(LONGEST_POLL).await;
        }
    }

    async fn answer_questions(&mut self, standing: Standing) -> Result<(), Halt> {
        let Standing::Working { questions, is_paused } = standing else { return Ok(()) };
        let unasked = questions.iter().filter(|id| !self.asked.contains_key(id));
        let Some(request) = unasked.filter_map(|id| self.open.get(id)?.request()).next() else {
            let is_unanswered = questions.iter().all(|id| self.asked.get(id) == Some(&false));
            return if is_paused && is_unanswered { Err(Halt::Unanswered) } else { Ok(()) };
        };
        let (id, reply) = (request.id, self.remote.person.ask(self.remote.machine, request).await?);
        self.asked.insert(id, reply.is_some());
        let Some(reply) = reply else { return Ok(()) };
        let latest =
            self.remote.client.get_workflow_handle::<MachineRun>(&self.remote.attached.place.workflow);
        match latest.signal(MachineRun::answer, Answer::To { id, reply }, Default::default()).await {
            // Someone else answered meanwhile, and the run has ended.
            Ok(()) | Err(WorkflowInteractionError::NotFound(_)) => Ok(()),
            Err(why) => Err(server_failed(&why)),
        }
    }

    /// A server that is busy or restarting has not ended the run, so that is waited out.
    async fn look_if_closed(&mut self) -> Result<(), Halt> {
        match self.handle().describe(Default::default()).await.map(|described| described.status()) {
            Ok(Status::Running | Status::Paused) => {}
            Ok(closed) => self.closed = Some(closed),
            Err(why @ WorkflowInteractionError::NotFound(_)) => return Err(self.lost(&why)),
            Err(_) => {}
        }
        Ok(())
    }

    async fn go_to_next_execution(&mut self) -> Result<(), Halt> {
        self.closed = None;
        let closing =
            WorkflowFetchHistoryOptions::builder().event_filter_type(HistoryEventFilterType::CloseEvent);
        let events = self
            .handle()
            .fetch_history(closing.build())
            .into_events()
            .await
            .map_err(|why| self.lost(&why))?;
        let next = events.into_iter().find_map(|event| match event.attributes? {
            Attributes::WorkflowExecutionContinuedAsNewEventAttributes(next) => {
                Some(next.new_execution_run_id)
            }
            _ => None,
        });
        self.execution =
            Some(next.ok_or_else(|| Halt::unable("Temporal does not say how the run continued"))?);
        Ok(())
    }

    fn handle(&self) -> WorkflowHandle<Client, MachineRun> {
        let info = WorkflowExecutionInfo::builder()
            .namespace(self.remote.client.namespace())
            .workflow_id(&self.remote.attached.place.workflow)
            .maybe_run_id(self.execution.clone());
        WorkflowHandle::new(self.remote.client.clone(), info.build())
    }

    fn lost(&mut self, why: &WorkflowInteractionError) -> Halt {
        if !matches!(why, WorkflowInteractionError::NotFound(_)) {
            return server_failed(why);
        }
        self.closed = Some(Status::Terminated);
        Halt::unable(format!("Temporal no longer has the workflow `{}`", self.remote.attached.place.workflow))
    }
}

fn ended(status: Status) -> Halt {
    Halt::unable(format!("the workflow on Temporal ended early, as `{status:?}`"))
}

fn server_failed(why: &(dyn std::error::Error + 'static)) -> Halt {
    Halt::unable(format!("Temporal failed: {}", cause(why)))
}
