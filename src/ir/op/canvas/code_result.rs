//! Holds what a code node returned against the outputs that it declares.

use crate::ir::{Evaluated, Kinds, Record, Type, Value};

pub(super) fn verify(declared: &[(String, Type)], result: &Value) -> Evaluated {
    let given =
        result.as_record().ok_or_else(|| format!("`main` returned {}, not an object", result.kind()))?;
    let mut outputs = Record::default();
    for (name, ty) in declared {
        let value = given.get(name).ok_or_else(|| format!("`main` did not return the output `{name}`"))?;
        let value = conform(ty, value).map_err(|found| format!("the output `{name}` {found}"))?;
        outputs.insert(name.clone(), value);
    }
    match given.keys().find(|name| !outputs.contains_key(*name)) {
        Some(extra) => Err(format!("`main` returned `{extra}`, which is not a declared output")),
        None => Ok(outputs.into()),
    }
}

fn conform(ty: &Type, value: &Value) -> Evaluated {
    match (ty, value) {
        (Type::Float, Value::Bool(flag)) => Ok(i64::from(*flag).into()),
        (Type::List(item), Value::List(items)) => {
            let items: Result<Vec<_>, _> = items.iter().map(|each| conform(item, each)).collect();
            Ok(items.map_err(|found| format!("has an item that {found}"))?.into())
        }
        // Dify takes a boolean output on trust.
        (Type::Bool, _) => Ok(value.clone()),
        _ if value.kind().is_within(ty.kinds() | Kinds::NULL) => Ok(value.clone()),
        _ => Err(format!("is {}, not {}", value.kind(), ty.kinds())),
    }
}
