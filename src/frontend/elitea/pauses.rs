//! `interrupt_before` and `interrupt_after`, and what the user's text does to a paused run.

use super::clean;
use super::edges::inline_targets;
use super::lowering::{End, Lowering, Target, failing};
use super::routing::Branching;
use super::shapes::not_a_list;
use super::step::StepKind;
use super::traffic::Left;
use crate::diagnostic::{Finding, Rule};
use crate::frontend::tree::{Kind, Node};
use crate::ir::{Action, Argument, Call, Callee, Expr, Listing, Op, Statement, Value};

/// The key of the replies to an interrupt.
const RESUME: &str = "$resume";

impl<'a> Lowering<'a> {
    pub fn read_interrupts(&mut self) {
        let before = self.interrupted("interrupt_before");
        let after = self.interrupted("interrupt_after");
        for &(_, position) in &before {
            (self.steps[position].pauses_before, self.steps[position].is_resumable) = (true, true);
        }
        for &(_, position) in &after {
            let step = &mut self.steps[position];
            step.pauses_after = step.kind != StepKind::Printer;
            let way = step.way_out().filter(|_| step.kind.is_ordinary()).map(|(_, way)| way);
            for name in way.into_iter().flat_map(|way| way.str().into_iter().chain(inline_targets(way))) {
                if let Target::Step(next) = self.resolve(&clean(name)) {
                    self.steps[next].is_resumable = true;
                }
            }
        }
        self.mentions.interrupts =
            after.into_iter().map(|(written, position)| (position, written.span())).collect();
    }

    fn interrupted(&mut self, key: &str) -> Vec<(Node<'a>, usize)> {
        let list = self.pipeline.root.at(key);
        if !list.is_list() && list.kind() != Kind::Absent {
            self.refuse(not_a_list(Rule::InvalidNode, key, list, ""));
        }
        let mut found = Vec::new();
        for written in list.items() {
            match self.resolve(&clean(written.text())) {
                Target::Step(position) if self.check_is_name(written) => {
                    self.steps[position].references.push(written.inner_span());
                    found.push((written, position));
                }
                Target::Step(_) => {}
                _ => self.refuse(self.unknown_target(
                    written.text(),
                    &[written.into()],
                    "so no run can pause at it",
                )),
            }
        }
        found
    }

    /// Takes a step's ways out, each through a pause if it has one. The platform runs an inline branch
    /// once more after a pause, so `again` picks the way anew from the user's text.
    pub fn depart(&mut self, ways: Vec<(End, Target)>, again: Option<&Branching>) {
        let pauses_after = self.current.is_some() && self.step().pauses_after;
        let mut undecided = Vec::new();
        for (end, target) in ways {
            match target {
                Target::Step(next) if pauses_after || self.steps[next].pauses_before => match again {
                    Some(_) if self.steps[next].is_resumable => undecided.push(end),
                    _ => self.pause_on_the_way(end, next),
                },
                // The interrupt comes before the step in which a run is seen to be over.
                _ if pauses_after => {
                    self.ends = vec![end];
                    self.then(Action::End);
                    self.ends.clear();
                }
                _ => self.jump(end, target),
            }
        }
        if let Some(branching) = again.filter(|_| !undecided.is_empty()) {
            self.ends = undecided;
            self.interrupt();
            for (end, target) in self.branch(branching, false) {
                self.jump(end, target);
            }
        }
    }

    fn pause_on_the_way(&mut self, end: End, next: usize) {
        let resumed = match self.steps[next].is_resumable {
            false => Target::Restart,
            true if self.current.is_some() && self.step().kind == StepKind::Hitl => Target::Finish,
            true => Target::Step(next),
        };
        self.ends = vec![end];
        if resumed != Target::Step(next) {
            self.report_lost_way(next, resumed);
            self.keep_reachable([self.steps[next].id]);
        }
        self.interrupt();
        if resumed == Target::Restart {
            self.then(Action::set(self.state.messages(), Expr::list([])));
        }
        for resumed_end in std::mem::take(&mut self.ends) {
            self.jump(resumed_end.at(end.edge.span), resumed);
        }
    }

    fn report_lost_way(&mut self, next: usize, resumed: Target) {
        let (step, next) = (self.step(), self.steps[next].id);
        let span = self.mentions.interrupts.get(&self.position()).copied().unwrap_or(step.span());
        let (effect, help) = match resumed {
            Target::Restart => (
                "starts again from `entry_point`",
                "list the nodes that follow it under `interrupt_before` instead".into(),
            ),
            _ => (
                "ends",
                format!("a hitl node pauses by itself; take the interrupt off `{}` and `{next}`", step.id),
            ),
        };
        let message = format!("after the pause that follows `{}`, the run {effect}", step.id);
        self.report(
            Finding::new(Rule::IgnoredKey, span, message)
                .label("the way that the node picked is lost")
                .help(help),
        );
    }

    fn interrupt(&mut self) {
        // Whatever is typed between a printer and the next node is scripted under the printer.
        let printer = self.current.map(|_| self.step()).filter(|step| step.kind == StepKind::Printer);
        self.ask(
            printer.map_or(RESUME, |step| step.id),
            Expr::constant("The run is paused. Type anything to go on."),
            |_| {},
        );
        let statements = self.take_users_text();
        self.assign(statements);
    }

    pub fn ask(&mut self, key: &str, question: Expr, adjust: impl FnOnce(&mut Call)) {
        let arguments = vec![Argument::new("question", question)];
        let mut call = Call::new(Callee::Person, key, arguments, self.temporaries.reply);
        call.listing = Listing::Omitted;
        adjust(&mut call);
        self.then(Action::call(call));
    }

    /// What is typed replaces `input`, and comes with an empty `messages`.
    pub fn take_users_text(&mut self) -> Vec<Statement> {
        let text = Expr::or([
            self.temporaries.reply.into(),
            failing("the answer is empty, and a run needs the user's text"),
        ]);
        let mut statements = vec![Statement::Set(self.state.input(), Expr::op(Op::Text, [text]))];
        if !self.state.appends_messages {
            self.put_messages(&mut statements, Expr::constant(Value::list([])), Left::NOTHING);
        }
        statements
    }
}
