//! The kinds and keys of a result.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::graph::{Graph, Id, Symbol};
use super::{Name, ResultKey, Shape};
use crate::ir::Kinds;

pub(super) fn of(graph: &Graph, result: Option<Id>) -> Shape {
    let Some(result) = result else { return Shape { kinds: Kinds::NONE, keys: Vec::new(), is_open: false } };
    let (keys, is_open) = keys(graph, result, &mut FxHashMap::default());
    let kinds = graph.kinds(result);
    let kinds = if kinds.meets(Kinds::UNSET) { kinds.without(Kinds::UNSET) | Kinds::NULL } else { kinds };
    Shape { kinds, keys: keys.into_values().collect(), is_open }
}

/// The keys, and whether there may be others.
type Keys<'a> = (IndexMap<&'a str, ResultKey>, bool);

fn keys<'a>(graph: &Graph<'a>, id: Id, known: &mut FxHashMap<Id, Keys<'a>>) -> Keys<'a> {
    match &graph[id].symbol {
        Symbol::Dict(base, fields) => {
            let (mut all, is_open) = base.map_or_else(Keys::default, |base| keys(graph, base, known));
            for (key, (field, span)) in
                fields.iter().filter(|(_, (field, _))| graph.kinds(*field) != Kinds::UNSET)
            {
                let (name, kinds) = (Name { text: (*key).into(), span: *span }, graph.kinds(*field));
                all.insert(
                    key,
                    ResultKey { name, is_certain: !kinds.meets(Kinds::UNSET), kinds: kinds.only(Kinds::SET) },
                );
            }
            (all, is_open)
        }
        Symbol::Choose(..) if let Some(found) = known.get(&id) => found.clone(),
        Symbol::Choose(_, then, otherwise) if known.len() < 1000 => {
            let ((mut all, first_is_open), (second, second_is_open)) =
                (keys(graph, *then, known), keys(graph, *otherwise, known));
            let unseen = |is_open| if is_open { Kinds::SET } else { Kinds::NONE };
            for (name, key) in &mut all {
                key.is_certain &= second.get(name).is_some_and(|other| other.is_certain);
                key.kinds = key.kinds | second.get(name).map_or(unseen(second_is_open), |other| other.kinds);
            }
            for (name, key) in second {
                let kinds = key.kinds | unseen(first_is_open);
                all.entry(name).or_insert(ResultKey { is_certain: false, kinds, ..key });
            }
            known.entry(id).or_insert((all, first_is_open || second_is_open)).clone()
        }
        _ => (IndexMap::new(), graph.kinds(id).meets(Kinds::RECORD)),
    }
}
