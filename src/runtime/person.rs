//! Puts a run's questions to whoever is at the terminal, one at a time.

use std::collections::VecDeque;
use std::io::{self, IsTerminal};

use tokio::sync::{Mutex, oneshot};

use super::report::Question;
use super::world::Reply;
use crate::machine::{Machine, Request};

pub struct Person {
    /// What `--answer` gave. The lock also keeps questions in line.
    answers: Mutex<VecDeque<String>>,
    /// With none, standard input is not read.
    prompt: Option<Prompt>,
}

/// Shows a question, and why the last answer to it was refused.
pub type Prompt = fn(&Question, Option<&str>);

impl Person {
    pub fn new(answers: Vec<String>, prompt: Option<Prompt>) -> Self {
        Self { answers: Mutex::new(answers.into()), prompt }
    }

    /// Gives `None` once standard input has ended.
    pub(super) async fn ask(&self, machine: &Machine, request: &Request) -> Option<Reply> {
        let reply = |answer| Reply::of_person(answer, request.call(machine));
        let mut answers = self.answers.lock().await;
        if let Some(answer) = answers.pop_front() {
            return Some(reply(answer));
        }
        let prompt = self.prompt?;
        if !io::stdin().is_terminal() {
            return read_line().await.map(reply);
        }
        let mut refusal = None;
        loop {
            prompt(&Question::of(machine, request), refusal.as_deref());
            match reply(read_line().await?) {
                Reply { error: Some(why), .. } => refusal = Some(why),
                reply => return Some(reply),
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
