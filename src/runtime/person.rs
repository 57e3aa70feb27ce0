//! Puts a run's questions to whoever is at the terminal, one at a time.

use std::collections::VecDeque;
use std::io;

use tokio::sync::{Mutex, oneshot};

use super::report::Question;
use super::secrets::Secrets;
use super::world::{Halt, Reply};
use crate::machine::{Machine, Request};

pub struct Person {
    /// What `--answer` gave. The lock also keeps questions in line.
    answers: Mutex<VecDeque<String>>,
    /// Absent where there is no terminal to ask at.
    prompt: Option<Prompt>,
    secrets: Secrets,
}

/// Shows a question, and why the last answer to it was refused.
pub type Prompt = fn(&Question, Option<&str>);

impl Person {
    pub fn new(answers: Vec<String>, prompt: Option<Prompt>, secrets: Secrets) -> Self {
        Self { answers: Mutex::new(answers.into()), prompt, secrets }
    }

    /// Gives `None` if nobody is there.
    pub(super) async fn ask(&self, machine: &Machine, request: &Request) -> Result<Option<Reply>, Halt> {
        let call = request.call(machine);
        let mut answers = self.answers.lock().await;
        if let Some(answer) = answers.pop_front() {
            return Reply::of_given_answer(&answer, call).map(Some);
        }
        let Some(prompt) = self.prompt else { return Ok(None) };
        let (mut question, mut refusal) = (Question::of(machine, request), None);
        question.hide(&self.secrets);
        loop {
            prompt(&question, refusal.as_deref());
            match read_line().await.map(|answer| Reply::of_person(&answer, call)) {
                Some(Reply { error: Some(why), .. }) => refusal = Some(why),
                reply => return Ok(reply),
            }
        }
    }
}

/// On a thread of its own, since a runtime cannot shut down while one of its threads reads.
async fn read_line() -> Option<String> {
    let (sender, receiver) = oneshot::channel();
    std::thread::spawn(move || sender.send(io::stdin().lines().next()));
    receiver.await.ok()??.ok()
}
