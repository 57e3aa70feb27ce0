//! Calls of a model, which both dialects make alike.

use super::canvas::Card;
use crate::frontend::request::sampling;
use crate::frontend::tree::Node;
use crate::ir::op::flow::FlowOp;
use crate::ir::{Argument, BoundTools, Call, Callee, Expr, Kinds, Model, Op, Tool, Type, Value, VarId};

/// The record that rows of `{key, type, enumValues}` ask a model for; any value if there are none.
pub fn structured(rows: Node) -> Type {
    let field = |row: Node| {
        let ty = match &*row.at("type").text().to_lowercase().replace(' ', "") {
            "string" => Type::Str,
            "number" => Type::Float,
            "boolean" => Type::Bool,
            "stringarray" => Type::list(Type::Str),
            "enum" => {
                Type::Choice(row.at("enumValues").text().split(',').map(|word| word.trim().into()).collect())
            }
            "jsonarray" => Type::list(item_type(row.at("jsonSchema").text())),
            _ => Type::Any,
        };
        (row.at("key").text().to_owned(), ty)
    };
    if rows.items().len() == 0 { Type::Any } else { Type::Record(rows.items().map(field).collect()) }
}

/// The schema of an item is the bare map of its properties.
fn item_type(schema: &str) -> Type {
    let schema = Value::from_json(schema).unwrap_or_default();
    match schema.as_record().filter(|fields| fields.values().all(|field| field.get("type").is_some())) {
        Some(fields) => Type::Record(
            fields.iter().map(|(name, field)| (name.clone(), Type::from_json_schema(field))).collect(),
        ),
        None => Type::Any,
    }
}

pub fn fields(ty: &Type) -> impl Iterator<Item = &str> + Clone {
    let fields = if let Type::Record(fields) = ty { &fields[..] } else { &[] };
    fields.iter().map(|(name, _)| name.as_str())
}

/// The text of a node's outputs.
pub fn content(outputs: VarId) -> Expr {
    Expr::op(FlowOp::Content, [outputs.into()])
}

/// A node's outputs as a record, also where a script gave just the text.
pub fn whole(outputs: VarId) -> Expr {
    let is_text = Expr::op(Op::Is(Kinds::STR), [outputs.into()]);
    Expr::choose(is_text, Expr::record([("content", outputs.into())]), outputs.into())
}

/// Makes what the real callee gives the `content` of the node's outputs.
pub fn giving_content(call: Call) -> Call {
    Call { adapt: Some(Expr::record([("content", Expr::op(FlowOp::Pretty, [Call::RAW.into()]))])), ..call }
}

/// Another flow, which may ask a model any number of times.
pub fn other_flow(name: &str) -> Callee {
    Callee::Agent { tool: tool(name), turns: None }
}

pub fn tool(name: &str) -> Tool {
    Tool { toolkit: None, name: name.into(), label: name.into() }
}

pub struct Request<'r> {
    pub messages: Expr,
    /// The model node's inputs, which name the model.
    pub settings: Node<'r>,
    pub schema: &'r Type,
    pub tools: Vec<Tool>,
    pub turns: Option<u32>,
}

impl<'r> Request<'r> {
    pub fn new(messages: Expr, settings: Node<'r>, schema: &'r Type) -> Self {
        Self { messages, settings, schema, tools: Vec::new(), turns: None }
    }

    pub fn call(self, card: &Card, result: VarId) -> Call {
        let Self { messages, settings, schema, tools, turns } = self;
        let mut arguments = vec![Argument::new("messages", messages)];
        let name = ["modelName", "model"]
            .iter()
            .find_map(|key| settings.at(key).str().filter(|name| !name.is_empty()));
        arguments.extend(name.map(|name| Argument::new("model", Expr::constant(name))));
        let key = format!("{}.tools", card.id);
        let tools = (!tools.is_empty()).then_some(BoundTools { tools, key, turns, transcript: None });
        let callee = Callee::Model(Model {
            schema: (!schema.is_any()).then(|| schema.clone()),
            tools,
            options: sampling(settings),
        });
        let call = card.call(callee, arguments, result);
        match schema {
            // A script need give only the fields that matter to it.
            Type::Record(fields) => {
                let optional =
                    |(name, ty): &(String, Type)| (name.clone(), Type::Optional(Box::new(ty.clone())));
                Call { reply: Type::Record(fields.iter().map(optional).collect()), ..call }
            }
            _ => giving_content(call),
        }
    }
}
