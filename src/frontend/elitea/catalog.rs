//! The parameters of ELITEA's own tools, and the signature that a node's call is held against.

use std::sync::Arc;

use crate::ir::{Catalog, Parameter, Signature, Toolkit, Type};

/// One line a tool, sorted: its name, its toolkit's type, and each parameter as `name:type`, with a
/// `?` if it may be left out. `scripts/elitea_tools.py` writes it.
const BUILT_IN: &str = include_str!("tools.tsv");

/// A toolkit's name as the platform compares it.
pub fn fold(name: &str) -> String {
    let mut folded = name.to_lowercase();
    folded.retain(|each| !each.is_whitespace() && each != '_');
    folded
}

/// The type of each of ELITEA's own toolkits that has this tool, with the tool.
pub fn built_in(tool: &str) -> impl Iterator<Item = (&'static str, Signature)> {
    let line_at =
        |offset: usize| memchr::memrchr(b'\n', &BUILT_IN.as_bytes()[..offset]).map_or(0, |at| at + 1);
    // A tab sorts before every letter, so whole lines compare as their names do.
    let (mut low, mut high) = (0, BUILT_IN.len());
    while low < high {
        let middle = low.midpoint(high);
        if &BUILT_IN[line_at(middle)..] < tool { low = middle + 1 } else { high = middle }
    }
    BUILT_IN[low..].lines().map_while(move |line| {
        let mut fields = line.strip_prefix(tool)?.strip_prefix('\t')?.split('\t');
        let toolkit = fields.next()?;
        Some((
            toolkit,
            Signature {
                name: tool.into(),
                parameters: fields.filter_map(parameter).collect(),
                ..Signature::default()
            },
        ))
    })
}

fn parameter(field: &str) -> Option<Parameter> {
    let (name, ty) = field.split_once(':')?;
    let required = !ty.ends_with('?');
    let ty = match ty.trim_end_matches('?') {
        "string" => Type::Str,
        "integer" => Type::Int,
        "number" => Type::Float,
        "boolean" => Type::Bool,
        "array" => Type::list(Type::Any),
        "object" => Type::Record(Vec::new()),
        _ => Type::Any,
    };
    Some(Parameter { name: name.into(), ty: if required { ty } else { ty.optional() }, required, span: None })
}

/// The catalog's toolkit of this name.
pub fn toolkit_named<'c>(catalog: &'c Catalog, name: &str) -> Option<&'c Toolkit> {
    let name = fold(name);
    catalog.toolkits.iter().find(|toolkit| !name.is_empty() && fold(&toolkit.name) == name)
}

/// What holds whichever of these a call goes to: it needs what all need, and may pass what any takes.
pub fn common(mut candidates: Vec<Arc<Signature>>) -> Option<Arc<Signature>> {
    if candidates.len() < 2 {
        return candidates.pop();
    }
    let mut merged = Signature { parameters: Vec::new(), ..(*candidates[0]).clone() };
    for candidate in &candidates {
        merged.is_open |= candidate.is_open;
        if candidate.returns != merged.returns {
            merged.returns = Type::Any;
        }
        for parameter in &candidate.parameters {
            let all_have = |holds: &dyn Fn(&Parameter) -> bool| {
                candidates.iter().all(|each| each.parameter(&parameter.name).is_some_and(holds))
            };
            if merged.parameter(&parameter.name).is_none() {
                let ty =
                    if all_have(&|each| each.ty == parameter.ty) { parameter.ty.clone() } else { Type::Any };
                merged.parameters.push(Parameter {
                    ty,
                    required: all_have(&|each| each.required),
                    ..parameter.clone()
                });
            }
        }
    }
    Some(merged.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_is_found_by_its_tool() {
        for line in BUILT_IN.lines() {
            let fields: Vec<_> = line.split('\t').collect();
            let found = built_in(fields[0]).find(|(toolkit, _)| *toolkit == fields[1]);
            assert_eq!(found.map(|(_, tool)| tool.parameters.len()), Some(fields.len() - 2), "{line}");
        }
        assert_eq!(built_in("create").count() + built_in("zzz").count() + built_in("").count(), 0);
    }
}
