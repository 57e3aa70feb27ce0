//! loop and loop_from_tool nodes.

use crate::diagnostic::{Finding, Fix, Rule, Severity, words};
use crate::frontend::elitea::lowering::{End, Lowering, first_set, suggest_within};
use crate::frontend::elitea::mapping::Purpose;
use crate::frontend::elitea::tools::Callable;
use crate::frontend::tree::Node;
use crate::ir::op::format::{Field, Piece, pieces};
use crate::ir::op::pipeline::PipelineOp;
use crate::ir::{Action, Argument, Call, Exit, Expr, ForEach, Kinds, OnError, Statement, Type, VarId};
use crate::source::Span;

impl<'a> Lowering<'a> {
    pub(super) fn model_loop(&mut self, callable: &Callable) {
        self.ask_for_calls(callable);
        let list = Expr::op(PipelineOp::Calls, [self.temporaries.reply.into()]);
        let results = self.for_each(list, callable, |_, call, item| call.more_arguments = Some(item));
        let mut statements = Vec::new();
        self.tell(&mut statements, Expr::op(PipelineOp::JoinMessage, [results.into()]));
        self.store_results(&mut statements, results, false);
        self.assign(statements);
    }

    pub(super) fn tool_loop(&mut self, lister: &Callable, each: &Callable) {
        self.ask_for_arguments(lister);
        self.call_with_made_up_arguments(lister);
        let mut result = Expr::from(self.temporaries.reply);
        if lister.is_agent {
            result = Expr::op(PipelineOp::Calls, [first_set(result.clone().lookup("output"), result)]);
        }
        let fields = self.item_fields(lister);
        let results = self.for_each(Expr::op(PipelineOp::Items, [result]), each, |this, call, item| {
            call.arguments = this.item_arguments(each, &item, fields.as_deref());
            call.contract = each.contract("`variables_mapping`", "the call fails for every item");
        });
        if let Some(first) = self.field("output").items().next() {
            let message = format!("ELITEA drops this loop's results, so `{}` is never written", first.text());
            let finding = Finding::new(Rule::PlatformMismatch, first.span(), message)
                .label("`wfc` joins them here, as ELITEA's manual says")
                .help(
                    "deploy what `wfc compile --target elitea` writes, or go through the list with a router",
                );
            self.report(finding);
            self.assume("a loop_from_tool node fills its `output`");
            let mut statements = Vec::new();
            self.store_results(&mut statements, results, true);
            self.assign(statements);
        }
    }

    /// Calls the tool for each item, and gives the variable that takes the results.
    fn for_each(
        &mut self,
        list: Expr,
        callable: &Callable,
        fill: impl FnOnce(&mut Self, &mut Call, Expr),
    ) -> VarId {
        let [item, index, reply, result] =
            ["item", "index", "item's result", "results"].map(|name| self.workflow.add_temporary(name));
        let yields =
            if callable.is_agent { Expr::op(PipelineOp::AgentAnswer, [reply.into()]) } else { reply.into() };
        let each = ForEach {
            list,
            item,
            index,
            yields,
            result,
            max: None,
            parallel: 1,
            on_error: OnError::Stop,
            shares_state: true,
        };
        let node = self.then(Action::ForEach(each.into()));
        (self.parent, self.ends) = (Some(node), vec![End::new(node, Exit::Body)]);
        let mut call = callable.call(format!("{}/item", self.step().id), Vec::new(), reply);
        fill(self, &mut call, item.into());
        self.fail_early(call.arguments.iter().map(|argument| &argument.value));
        self.call_leniently(callable, call);
        (self.parent, self.ends) = (None, vec![End::new(node, Exit::Next)]);
        result
    }

    fn store_results(&mut self, statements: &mut Vec<Statement>, results: VarId, may_tell: bool) {
        self.mention_first_output(
            "a loop writes all its results to its first output",
            "work it out from the first output in a later node",
        );
        let Some(first) = self.field("output").items().next() else { return };
        let (name, text) = (first.text(), Expr::op(PipelineOp::JoinResults, [results.into()]));
        match name {
            "messages" if may_tell => self.tell(statements, text),
            // The text takes the place of the node's own message, and is read as the user's.
            "messages" => {
                statements.clear();
                self.write(statements, name, text);
            }
            _ => self.write(statements, name, text.at(first.span())),
        }
        if name != "messages" && self.state.type_of(name).kinds() == Kinds::LIST {
            let message =
                format!("`{name}` is declared as a list, but a loop writes its results as one text");
            let finding = Finding::new(Rule::SurprisingValue, first.span(), message).severity(Severity::Note);
            self.report(finding.help("declare it as a `str`; a blank line follows each result"));
        }
    }

    /// The fields that the items have, where the catalog says so.
    fn item_fields(&mut self, lister: &Callable) -> Option<Vec<String>> {
        let returns = &lister.signature.as_ref()?.returns;
        let item = if let Type::List(item) = returns { item } else { returns };
        if !item.kinds().meets(Kinds::RECORD) {
            let message =
                format!("`{}` gives `{returns}`, not objects, so the run fails here", lister.tool.name);
            let help =
                "call the tool from a toolkit node, and go through its result with a loop node or a router";
            self.report(Finding::new(Rule::TypeMismatch, lister.span, message).help(help));
        }
        let Type::Record(fields) = item else { return None };
        for (name, _) in fields {
            self.note_item_field(name, lister.span);
        }
        (!fields.is_empty()).then(|| fields.iter().map(|(name, _)| name.clone()).collect())
    }

    fn note_item_field(&mut self, name: &str, span: Span) {
        let position = self.position();
        self.mentions.item_fields.insert(name.into(), (position, span));
    }

    fn item_arguments(&mut self, each: &Callable, item: &Expr, fields: Option<&[String]>) -> Vec<Argument> {
        let mapping = self.field("variables_mapping");
        self.fail_if_empty(self.step().node, "variables_mapping", "{}");
        self.report_short_form(mapping);
        let mut arguments = Vec::new();
        for (key, entry) in mapping.entries() {
            let parameter = if entry.str().is_some() { entry } else { key };
            let declared =
                each.signature.as_ref().and_then(|signature| signature.parameter(parameter.text()));
            if let Some(declared) = declared {
                self.check_is_filled(declared, key, entry);
            }
            let value = match entry.str() {
                Some(_) => first_set(item.clone().lookup(key.text()), Expr::constant("")).at(key.span()),
                None => self.entry(
                    key,
                    entry,
                    Purpose { ty: declared.map(|each| &each.ty), item: Some(item), is_code: false },
                ),
            };
            for (field, host, span) in fields_read(key, entry) {
                self.note_item_field(field, span);
                if let Some(known) = fields.filter(|known| !known.iter().any(|each| each == field)) {
                    let finding = lacking_field(parameter.text(), field, known, host, span);
                    let is_optional = declared.is_some_and(|parameter| !parameter.required);
                    self.report(if is_optional { finding.severity(Severity::Warning) } else { finding });
                }
            }
            arguments.push(Argument::new(parameter.text(), value).at(parameter.span()));
        }
        arguments
    }

    fn report_short_form(&mut self, mapping: Node) {
        let short: Vec<_> = mapping.entries().filter(|(_, entry)| entry.str().is_some()).collect();
        let Some(&(field, parameter)) = short.first() else { return };
        let long = |field: Node| {
            let words =
                ["type", "variable", "value", field.text(), "source", "tool"].map(|word| mapping.quote(word));
            format!("{{{}}}", words.chunks(2).map(|pair| pair.join(": ")).collect::<Vec<_>>().join(", "))
        };
        let edits = short.iter().flat_map(|&(field, parameter)| {
            [field.replace(parameter.text()), parameter.replace_source(&long(field))]
        });
        let fix = edits.collect::<Option<_>>().map(|edits| Fix {
            title: "use the long form".into(),
            safe: true,
            edits,
        });
        let message = "ELITEA crashes on the first item with this short form of `variables_mapping`";
        let finding = Finding::new(Rule::PlatformMismatch, field.span().to(parameter.span()), message)
            .label("`wfc` reads it as `field: parameter`, as ELITEA's manual says")
            .help(format!("write `{}: {}`", parameter.text(), long(field)))
            .fix(fix);
        self.report(finding);
        self.assume("a short `variables_mapping` maps an item's field to a parameter");
    }
}

/// The item's fields that an entry of `variables_mapping` reads, each with its string and its place.
fn fields_read<'n>(key: Node<'n>, entry: Node<'n>) -> Vec<(&'n str, Node<'n>, Span)> {
    let value = entry.at("value");
    match entry.at("type").text() {
        _ if entry.str().is_some() => vec![(key.text(), key, key.inner_span())],
        _ if entry.at("source").text() != "tool" || value.str().is_none() => Vec::new(),
        "fixed" => Vec::new(),
        "fstring" => {
            let snippet = value.snippet();
            let named = pieces(value.text()).filter_map(|(range, piece)| {
                let Piece::Field(field) = piece else { return None };
                let name = Some(Field::new(field).name)
                    .filter(|name| name.starts_with(|first: char| first.is_alphabetic() || first == '_'))?;
                Some((name, value, snippet.span(range.start + 1..range.start + 1 + name.len())))
            });
            named.collect()
        }
        _ => vec![(value.text(), value, value.inner_span())],
    }
}

fn lacking_field(parameter: &str, field: &str, known: &[String], host: Node, span: Span) -> Finding {
    let message = format!("the items have no field `{field}`, so `{parameter}` gets no value from them");
    let finding = Finding::new(Rule::UnmappedParameter, span, message);
    match words::closest(field, known.iter().map(String::as_str)) {
        Some(meant) => suggest_within(finding, host, meant),
        None => finding.help(format!("the items have {}", words::names(known, "and"))),
    }
}
