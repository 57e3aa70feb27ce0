//! printer and hitl nodes, which wait for a person.

use crate::diagnostic::{Finding, Fix, Rule, words};
use crate::frontend::elitea::clean;
use crate::frontend::elitea::lowering::{End, Lowering, Target, equals, failing, first_set, is};
use crate::frontend::elitea::mentions::Use;
use crate::frontend::tree::{Kind, Node, suggest};
use crate::ir::op::pipeline::{END, PRINTER_DONE, PipelineOp};
use crate::ir::{Action, Argument, Call, Case, Exit, Expr, Kinds, LocalId, Op, Statement, Value};

const ACTIONS: [&str; 3] = ["approve", "reject", "edit"];

impl<'a> Lowering<'a> {
    pub(super) fn printer(&mut self) {
        let (node, id, position) = (self.step().node, self.step().id, self.position());
        if let Target::Step(other) = self.resolve(&format!("{}_reset", clean(id))) {
            let other = &self.steps[other];
            let message = format!("the printer `{id}` adds a hidden node with this id");
            let finding = Finding::new(Rule::DuplicateId, other.span(), message);
            self.refuse(finding.help("rename this node"));
        }
        self.steps[position].parameters = vec!["printer".into()];
        let shown = self.printed_text();
        let Some(output) = self.variable("printer_output") else { return };
        self.then(Action::set(output, shown));
        self.ask(id, output.into(), |_| {});
        let mut statements = self.take_users_text();
        statements.push(Statement::Set(output, Expr::constant(PRINTER_DONE)));
        let reset = self.assign(statements);
        self.workflow.graph[reset].is_step = true;
        match node.get("transition") {
            Some(transition) => self.follow(transition),
            None => {
                let message = format!("the printer `{id}` has no `transition`");
                let finding = Finding::new(Rule::InvalidNode, self.step().span(), message)
                    .help("add `transition: END`, or name the next node")
                    .fix(Fix::of_edits(
                        "end the run after it",
                        [node.insert("transition", &node.quote(END))],
                    ));
                self.refuse(finding);
                self.go(Target::Finish, Default::default());
            }
        }
    }

    fn printed_text(&mut self) -> Expr {
        let mapping = self.step().node.entry("input_mapping");
        let arguments = if mapping.is_some() { self.arguments(None) } else { Vec::new() };
        let value = match (arguments.into_iter().find(|argument| argument.name == "printer"), mapping) {
            (Some(argument), _) => argument.value,
            (None, None) => Expr::constant(""),
            (None, Some((key, mapping))) => {
                if mapping.is_map() {
                    let message = "a printer needs `printer` in its mapping, so the run fails here";
                    let finding = Finding::new(Rule::UnmappedParameter, key.span(), message);
                    self.report(match mapping.entries().next().filter(|_| mapping.entries().len() == 1) {
                        Some((only, _)) => suggest(Finding { span: only.span(), ..finding }, only, "printer"),
                        None => finding.help("add `printer` to `input_mapping`"),
                    });
                }
                failing("a printer needs `printer` in its mapping")
            }
        };
        let closing = Some(self.field("final_message").text().trim()).filter(|text| !text.is_empty());
        let closing = closing.unwrap_or("How to proceed? To resume the pipeline - type anything...");
        let local = LocalId(0);
        let joined = Expr::op(Op::Join, [local.into(), Expr::constant(", ")]);
        let text = Expr::choose(
            is(Kinds::NULL, local),
            failing("there is nothing to print: the value is null"),
            local.into(),
        );
        let text = Expr::bind(local, value, Expr::choose(is(Kinds::LIST, local), joined, text));
        Expr::op(Op::Text, [text, Expr::constant(format!("\n\n-----\n*{closing}*"))])
    }

    pub(super) fn hitl(&mut self) {
        let (question, reply, action) =
            (self.temporaries.question, self.temporaries.reply, self.temporaries.value);
        let text = self.hitl_question();
        let routes = self.hitl_routes();
        self.then(Action::set(question, text));
        self.ask(self.step().id, question.into(), |call| {
            offer(call, routes.iter().map(|(action, ..)| *action))
        });
        let statements = vec![
            Statement::Set(question, Expr::constant(Value::Unset)),
            Statement::Set(action, Expr::op(PipelineOp::Action, [reply.into()])),
        ];
        // The platform runs the node again to take the answer.
        let answered = self.assign(statements);
        self.workflow.graph[answered].is_step = true;
        let cases = routes.iter().map(|&(name, written, _)| {
            Case::route(equals(action, name).at(written.span()), name, written.span())
        });
        let branch = self.then(Action::Branch(cases.collect()));
        self.then(Action::Fail(Expr::op(
            Op::Text,
            [Expr::constant("this node has no route for "), action.into()],
        )));
        for (case, (name, written, target)) in (0..).zip(routes) {
            self.ends = vec![End::new(branch, Exit::Case(case))];
            if name == "edit" {
                let (key, mut statements) = (self.field("edit_state_key"), Vec::new());
                self.mention_name(key, Use::Written);
                self.write(
                    &mut statements,
                    key.text(),
                    first_set(Expr::from(reply).lookup("value"), Expr::constant("")).at(key.span()),
                );
                self.assign(statements);
            }
            self.go(target, written.span());
        }
        self.ends.clear();
    }

    fn hitl_question(&mut self) -> Expr {
        let (written, input) = (self.field("user_message"), self.field("input"));
        self.mention_all(input, Use::Listed);
        if !written.is_truthy() {
            return Expr::constant("Please review and approve to continue.");
        }
        if !written.is_map() {
            return self.crash(
                written,
                "`user_message` is not a mapping",
                "write `user_message: {type: fixed, value: …}`",
            );
        }
        let value = written.at("value");
        match written.at("type").text() {
            "variable" => {
                self.mention_name(value, Use::read("so its name is shown in its place"));
                Expr::op(Op::Text, [self.value_or(value.text(), value.text())])
            }
            "fstring" => self.question_fstring(value, input),
            _ => {
                self.check_fixed_text(value, written.at("type"));
                Expr::constant(if value.is_null() { "".into() } else { value.to_value() })
            }
        }
    }

    /// Each action that a person may take, with its route as written and where that leads.
    fn hitl_routes(&mut self) -> Vec<(&'static str, Node<'a>, Target)> {
        let (written, mut routes) = (self.field("routes"), Vec::new());
        let help = "write `routes: {approve: …, reject: …}`";
        if !written.is_map() && written.kind() != Kind::Absent {
            self.refuse_node(written.span(), format!("`routes` is {}, not a mapping", written.kind()), help);
            self.workflow.is_incomplete = true;
        } else if !written.is_truthy() {
            self.crash(self.field("id"), "there is no route for any answer", help);
        }
        for (key, value) in written.entries().filter(|(_, value)| value.str() != Some("")) {
            let target = self.target(value, "so the run ends there without an error");
            let never = |why: &str, help: &str| {
                let message = format!("the route `{}` is never taken: {why}", key.text());
                Finding::new(Rule::UnreachableRoute, key.span(), message).help(help)
            };
            let finding = match ACTIONS.into_iter().find(|action| *action == key.text()) {
                Some("edit") if value.text() == END => never("an edit cannot end the run", "go to a node"),
                Some("edit") if !self.field("edit_state_key").is_truthy() => {
                    never("there is no variable to edit", "name one under `edit_state_key`")
                }
                Some(action) => {
                    routes.push((action, value, target));
                    continue;
                }
                None => {
                    let finding = never("a person has no such action", "use `approve`, `reject` or `edit`");
                    match words::closest(
                        key.text(),
                        ACTIONS.into_iter().filter(|action| written.get(action).is_none()),
                    ) {
                        Some(meant) => suggest(finding, key, meant),
                        None => finding,
                    }
                }
            };
            self.report(finding);
            self.keep_reachable([value.text()]);
        }
        routes
    }
}

/// The platform has a button for each action. Typed text must name one, and an edit is `edit: TEXT`.
fn offer<'o>(call: &mut Call, actions: impl Iterator<Item = &'o str>) {
    let (edits, buttons): (Vec<_>, Vec<_>) = actions.partition(|action| *action == "edit");
    let typed = || Expr::op(Op::Trim, [Call::RAW.into()]);
    let word = Expr::op(Op::Lower, [typed()]);
    let shown: Vec<_> = buttons.iter().copied().chain(edits.iter().map(|_| "edit: TEXT")).collect();
    let mut otherwise =
        Expr::op(Op::Fail, [Expr::constant(format!("answer {}", words::names(&shown, "or")))]);
    if !edits.is_empty() {
        let text = Expr::op(Op::Slice, [typed(), Expr::constant("edit:".len()), Expr::constant(Value::Null)]);
        let edit = Expr::record([("action", Expr::constant("edit")), ("value", Expr::op(Op::Trim, [text]))]);
        otherwise =
            Expr::choose(Expr::op(Op::StartsWith, [word.clone(), Expr::constant("edit:")]), edit, otherwise);
    }
    let list = |words: &[&str]| Expr::constant(Value::list(words.iter().map(|word| Value::from(*word))));
    call.adapt = Some(Expr::choose(Expr::op(Op::In, [word.clone(), list(&buttons)]), word, otherwise));
    call.arguments.push(Argument::new("choices", list(&shown)));
}
