//! `messages`: how nodes add to it, and the ways in which it makes a later node fail.

use super::lowering::{Lowering, Target, failing};
use super::step::has_input;
use super::traffic::{Left, Traffic};
use crate::diagnostic::{Finding, Fix, Rule};
use crate::frontend::request::message;
use crate::frontend::tree::Kind;
use crate::ir::{Expr, LocalId, Op, Statement};
use crate::source::Span;

impl Lowering<'_> {
    pub fn traffic(&mut self) -> &mut Traffic {
        let position = self.position();
        &mut self.traffic[position]
    }

    /// Writes a list of messages as a node does when all goes well.
    pub fn put_messages(&mut self, statements: &mut Vec<Statement>, list: Expr, left: Left) {
        if let Some(position) = self.current {
            self.traffic[position].leaves = left;
        }
        self.put_unexpected(statements, list, left);
    }

    /// Writes a list of messages that no finding is to rest on, such as an error's.
    pub fn put_unexpected(&self, statements: &mut Vec<Statement>, list: Expr, left: Left) {
        let messages = self.state.messages();
        if self.state.appends_messages {
            statements.push(Statement::Set(messages, Expr::op(Op::Add, [messages.into(), list])));
        } else {
            let is_plain = Expr::constant(left.has(Left::PLAIN.or(Left::ANY)));
            statements.extend([
                Statement::Set(messages, list),
                Statement::Set(self.temporaries.is_plain, is_plain),
            ]);
        }
    }

    pub fn tell(&mut self, statements: &mut Vec<Statement>, content: Expr) {
        self.put_messages(statements, Expr::list([message("assistant", content)]), Left::PLAIN);
    }

    /// Adds the message with which a node reports the failure in `error`.
    pub fn tell_failure(&self, statements: &mut Vec<Statement>, opening: &str, left: Left) {
        let content = Expr::op(Op::Text, [Expr::constant(opening), self.temporaries.error.into()]);
        self.put_unexpected(statements, Expr::list([message("assistant", content)]), left);
    }

    /// The contents of all messages, one to a line.
    pub fn transcript(&self) -> Expr {
        let each = LocalId(0);
        let contents =
            Expr::map(each, self.state.messages().into(), None, Expr::from(each).lookup("content"));
        Expr::op(Op::Join, [contents, Expr::constant("\n")])
    }

    /// `value`, or the failure of a node that finds plain dicts in `messages`.
    pub fn unless_plain(&self, value: Expr) -> Expr {
        if self.state.appends_messages {
            return value;
        }
        let is_plain = Expr::and([self.temporaries.is_plain.into(), self.state.messages().into()]);
        Expr::choose(
            is_plain,
            failing("`messages` is not declared, so it holds dicts that have no `content`"),
            value,
        )
    }

    /// What may fail as the platform turns the step's `input` into text, which it does for every mapping.
    pub fn mapping_guard(&mut self) -> Option<Expr> {
        let input = self.field("input");
        if let (Kind::Null, Some((key, _))) = (input.kind(), self.step().node.entry("input")) {
            return Some(self.crash(key, "`input` is empty, not a list", "write `input: []`"));
        }
        (!self.state.appends_messages && has_input(input, "messages")).then(|| {
            self.traffic().needs_objects = Some(self.messages_span());
            self.unless_plain(Expr::constant(true))
        })
    }

    /// Where the step asks for `messages`: in its `input`, or by having none.
    pub fn messages_span(&self) -> Span {
        self.field("input")
            .items()
            .find(|item| item.text() == "messages")
            .map_or(self.step().span(), |item| item.span())
    }

    pub fn check_history(&mut self, entry: Target) {
        let arriving = self.states_on_arrival(entry);
        let may_be_asked = self.traffic.iter().any(|traffic| traffic.leaves == Left::ANY);
        let mut is_told = self.state.appends_messages;
        for (position, arriving) in arriving.into_iter().enumerate() {
            let traffic = self.traffic[position];
            let after = traffic.needs_some_after.filter(|_| traffic.leaves == Left::default());
            if let Some(span) = traffic.needs_some.or(after).filter(|_| arriving == Left::NOTHING) {
                let message = "`messages` is empty on a first turn, so the run fails here";
                let finding = Finding::new(Rule::UndefinedVariable, span, message)
                    .label("this reads the last message")
                    .help("the user's text is in `input`; read that, with `input: [input]`");
                self.report_in(Some(position), finding);
            }
            if let Some(span) = traffic.needs_objects.filter(|_| !is_told && arriving.has(Left::PLAIN)) {
                is_told = true;
                let block = self.pipeline.root.at("state");
                let edit = block
                    .insert("messages", &format!("{{{}: {}}}", block.quote("type"), block.quote("list")));
                let message =
                    "`messages` is not in `state`, so this node fails on what an earlier one wrote to it";
                let finding = Finding::new(Rule::UndefinedVariable, span, message)
                    .label("its `input` is `[messages]`")
                    .help("declare `messages: {type: list}`, or give this node an `input` without it")
                    .fix(Fix::of_edits("declare `messages`", [edit]));
                self.report_in(Some(position), finding);
            }
            if let Some(span) = traffic.needs_question.filter(|_| !may_be_asked) {
                let message =
                    "with no `system`, the model is never asked and the outputs keep their old values";
                let finding = Finding::new(Rule::LostOutput, span, message)
                    .label("the node sends only `messages`, which never end in the user's text")
                    .help("give both `system` and `task` in `input_mapping`; `system` may be empty");
                let mapping = self.steps[position].node.at("input_mapping");
                let [ty, fixed, value] = ["type", "fixed", "value"].map(|word| mapping.quote(word));
                let edit = mapping
                    .get("task")
                    .and_then(|_| mapping.insert("system", &format!("{{{ty}: {fixed}, {value}: \"\"}}")));
                self.report_in(Some(position), finding.fix(Fix::of_edits("add an empty `system`", [edit])));
            }
        }
    }

    fn states_on_arrival(&self, entry: Target) -> Vec<Left> {
        let mut arriving = vec![Left::default(); self.steps.len()];
        let mut pending =
            Vec::from_iter(if let Target::Step(first) = entry { Some((first, Left::NOTHING)) } else { None });
        while let Some((position, state)) = pending.pop() {
            if arriving[position].has(state) {
                continue;
            }
            arriving[position] = arriving[position].or(state);
            let traffic = self.traffic[position];
            if state != Left::NOTHING || traffic.needs_some.is_none() {
                let left = if traffic.leaves == Left::default() { state } else { traffic.leaves };
                pending.extend(self.steps[position].successors.iter().map(|&next| (next, left)));
            }
        }
        arriving
    }
}
