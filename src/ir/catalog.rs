//! What tools take and give.

use std::sync::Arc;

use super::{Type, Value};
use crate::source::Span;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Signature {
    pub name: String,
    pub parameters: Vec<Parameter>,
    /// Whether it takes arguments beyond its parameters.
    pub is_open: bool,
    pub returns: Type,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: String,
    pub ty: Type,
    pub required: bool,
    /// Its declaration, where that is in the file being checked.
    pub span: Option<Span>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Toolkit {
    pub name: String,
    pub tools: Vec<Arc<Signature>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Catalog {
    pub toolkits: Vec<Toolkit>,
}

impl Signature {
    /// Reads one entry of an MCP server's answer to `tools/list`.
    pub fn from_value(tool: &Value) -> Result<Self, String> {
        let name = tool.get("name").and_then(Value::as_str).ok_or("a tool has no `name`")?;
        let input = |key| tool.get("inputSchema")?.get(key);
        let required = input("required").and_then(Value::as_list).unwrap_or_default();
        let properties = input("properties").and_then(Value::as_record);
        let parameter = |name: &str, ty| Parameter {
            name: name.into(),
            ty,
            required: required.iter().any(|each| each.as_str() == Some(name)),
            span: None,
        };
        let described = properties
            .into_iter()
            .flatten()
            .map(|(name, schema)| parameter(name, Type::from_json_schema(schema)));
        let undescribed = required
            .iter()
            .filter_map(Value::as_str)
            .filter(|name| !properties.is_some_and(|properties| properties.contains_key(*name)));
        Ok(Self {
            name: name.into(),
            parameters: described.chain(undescribed.map(|name| parameter(name, Type::Any))).collect(),
            is_open: input("additionalProperties")
                .map_or(properties.is_none(), |more| *more != Value::Bool(false)),
            returns: tool.get("outputSchema").map_or(Type::Any, Type::from_json_schema),
        })
    }

    pub fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.parameters.iter().find(|parameter| parameter.name == name)
    }
}

impl Toolkit {
    pub fn tool(&self, name: &str) -> Option<&Arc<Signature>> {
        self.tools.iter().find(|tool| tool.name == name)
    }

    fn from_value(name: &str, toolkit: &Value) -> Result<Self, String> {
        let tools = toolkit.get("tools").and_then(Value::as_list);
        let tools = tools.ok_or_else(|| format!("toolkit `{name}` has no list of `tools`"))?;
        let tools = tools.iter().map(|tool| Signature::from_value(tool).map(Arc::new));
        Ok(Self { name: name.into(), tools: tools.collect::<Result<_, _>>()? })
    }
}

impl Catalog {
    /// Reads `{"toolkits": {NAME: {"tools": […]}}}`, or one `{"tools": […]}` as a toolkit with no name.
    pub fn from_value(catalog: &Value) -> Result<Self, String> {
        let toolkits = match (catalog.get("toolkits").and_then(Value::as_record), catalog.get("tools")) {
            (Some(named), _) => {
                named.iter().map(|(name, kit)| Toolkit::from_value(name, kit)).collect::<Result<_, _>>()?
            }
            (None, Some(_)) => vec![Toolkit::from_value("", catalog)?],
            (None, None) => return Err(r#"expected {"toolkits": {NAME: {"tools": […]}}}"#.into()),
        };
        Ok(Self { toolkits })
    }

    pub fn toolkit(&self, name: &str) -> Option<&Toolkit> {
        self.toolkits.iter().find(|toolkit| toolkit.name == name)
    }

    /// Every toolkit that has a tool of this name, with that tool.
    pub fn having<'a>(&'a self, tool: &'a str) -> impl Iterator<Item = (&'a Toolkit, &'a Arc<Signature>)> {
        self.toolkits.iter().filter_map(move |toolkit| Some((toolkit, toolkit.tool(tool)?)))
    }
}
