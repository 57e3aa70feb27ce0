//! What a run is given: the start node's form, and `sys`, `env` and `conversation`.

use super::value_type::{named, zero};
use super::{Builder, Owner};
use crate::frontend::dify::canvas::Kind;
use crate::frontend::tree::Node;
use crate::ir::{Action, Expr, Input, Op, Statement, Type, Value, VarId, Variable};
use crate::source::Span;

const SYSTEM: &[(&str, &str)] = &[
    ("files", "array[file]"),
    ("user_id", "string"),
    ("app_id", "string"),
    ("workflow_id", "string"),
    ("workflow_run_id", "string"),
    ("workflow_execution_id", "string"),
    ("timestamp", "number"),
];
const CHAT: &[(&str, &str)] =
    &[("query", "string"), ("conversation_id", "string"), ("dialogue_count", "number")];

impl<'a> Builder<'a> {
    pub fn is_chat_only(name: &str) -> bool {
        CHAT.iter().any(|(own, _)| *own == name)
    }

    pub fn declare_inputs(&mut self) {
        let (root, sys, rag) = (self.canvas.root, self.reserved("sys"), self.reserved("rag"));
        let chat = if root.at("app").at("mode").text() == "workflow" { &[] } else { CHAT };
        for (name, ty) in chat.iter().chain(SYSTEM) {
            self.outputs[sys].add(name, named(ty)).is_sure = true;
        }
        self.outputs[sys].is_open = root.at("kind").text() == "rag_pipeline";
        self.outputs[rag].is_open = true;
        // The first assigner writes any value, whatever the variable's type.
        let keeps_types = !self.canvas.cards.iter().any(|card| card.is_first_assigner());
        for (head, key) in [("env", "environment_variables"), ("conversation", "conversation_variables")] {
            for declaration in root.at("workflow").at(key).items() {
                self.declare_stored(head, declaration, keeps_types || head == "env");
            }
        }
        for (id, card) in self.canvas.cards.iter().enumerate().filter(|(_, card)| card.kind == Kind::Start) {
            for field in card.data.at("variables").items() {
                self.declare_field(id, field);
            }
        }
    }

    /// A caller may replace either kind: settings differ by installation, and earlier turns write.
    fn declare_stored(&mut self, head: &str, declaration: Node<'a>, keeps_type: bool) {
        let (owner, name) = (self.reserved(head), declaration.at("name"));
        let type_name = declaration.at("value_type").text();
        let ty = named(type_name);
        let written = declaration.at("value").to_value();
        let initial = ty.admit(written.clone());
        let output = self.outputs[owner].declare(name, ty.clone());
        output.is_sure = keeps_type && initial.is_ok() && !ty.is_any();
        output.variable = Some(self.workflow.add_variable(Variable {
            is_declared: head == "conversation",
            is_secret: type_name == "secret",
            initial: initial.unwrap_or(if written.is_set() { written } else { Value::Null }),
            input: Some(Input { ty, ..Input::default() }),
            ..Variable::new(format!("{head}.{}", name.text()), name.span())
        }));
    }

    fn declare_field(&mut self, start: Owner, field: Node<'a>) {
        let (name, type_name) = (field.at("variable"), field.at("type").text());
        let ty = match type_name {
            "text-input" | "paragraph" | "select" => Type::Str,
            "number" => Type::Float,
            "checkbox" => Type::Bool,
            "file-list" => named("array[file]"),
            "file" | "json_object" => named("object"),
            _ => Type::Any,
        };
        // There is no upload, so a run may leave a file out, or give anything for it.
        let is_file = type_name.starts_with("file");
        let default = Some(field.at("default")).filter(|default| !default.is_null() && !is_file);
        let default = default.and_then(|default| ty.admit(default.to_value()).ok());
        let is_required = field.at("required").is_truthy();
        let admitted = match type_name {
            _ if is_file => Type::Any,
            "select" => options(field, is_required),
            _ => ty.clone(),
        };
        let required = is_required && !is_file && !default.as_ref().is_some_and(Value::is_truthy);
        let input = Input {
            ty: if is_required { admitted } else { admitted.optional() },
            required,
            declared: is_file.then(|| ty.clone()),
        };
        let is_sure = is_required && !is_file && !ty.is_any();
        let output = self.outputs[start].declare(name, ty);
        output.is_sure = is_sure;
        output.variable = Some(self.workflow.add_variable(Variable {
            initial: if required { Value::Unset } else { default.unwrap_or(Value::Null) },
            input: Some(input),
            ..Variable::new(name.text(), name.span())
        }));
    }

    /// Makes inputs of the `sys` and `rag` names that are read. `sys.query` may be given as `query` too.
    pub fn admit_system_inputs(&mut self) {
        let mut statements = Vec::new();
        for head in ["sys", "rag"] {
            let outputs = self.outputs[self.reserved(head)].by_name.iter();
            let read =
                outputs.filter_map(|(&name, output)| Some((name, output.variable?, output.ty.clone())));
            for (name, variable, ty) in read.collect::<Vec<_>>() {
                let empty = Expr::constant(zero(&ty).unwrap_or(Value::Null));
                let short = (!ty.is_any()).then(|| self.short_name(name, &ty)).flatten();
                let given = [variable].into_iter().chain(short).map(Expr::from);
                statements.push(Statement::Set(variable, Expr::op(Op::FirstSet, given.chain([empty]))));
                self.workflow.variables[variable.index()].input = Some(Input { ty, ..Input::default() });
            }
        }
        let entry = self.workflow.entry;
        self.workflow.graph[entry].action = Action::Assign(statements);
    }

    /// The input of this name, unless the start node has one of another type.
    fn short_name(&mut self, name: &str, ty: &Type) -> Option<VarId> {
        let mut inputs = (0..).zip(&self.workflow.variables).filter(|(_, variable)| variable.name == name);
        if let Some((place, input)) =
            inputs.find_map(|(place, variable)| Some((place, variable.input.as_ref()?)))
        {
            return (input.ty == *ty).then_some(VarId(place));
        }
        let input = Some(Input { ty: ty.clone(), ..Input::default() });
        Some(self.workflow.add_variable(Variable { input, ..Variable::new(name, Span::default()) }))
    }
}

fn options(field: Node, is_required: bool) -> Type {
    let mut options: Vec<String> = field.at("options").items().map(|option| option.text().into()).collect();
    if options.is_empty() {
        return Type::Str;
    }
    options.extend((!is_required).then(String::new));
    Type::Choice(options)
}
