//! The types of the outputs that only hand other values on.
//!
//! The editor saves these types too, but does not update them when their source changes.

use super::Builder;
use super::outputs::groups;
use super::value_type::item;
use crate::frontend::dify::canvas::Kind;
use crate::frontend::tree::Node;
use crate::ir::{Kinds, Type};

/// Each takes a type one more step against the order of the file.
const SWEEPS: usize = 3;

impl<'a> Builder<'a> {
    pub fn infer_types(&mut self) {
        let cards = self.canvas.cards.iter().enumerate();
        for (id, card) in std::iter::repeat_n(cards, SWEEPS).flatten() {
            for (name, ty) in self.handed_on(card.kind, card.data) {
                self.outputs[id].by_name[name].ty = ty;
            }
        }
    }

    fn handed_on(&self, kind: Kind, data: Node<'a>) -> Vec<(&'a str, Type)> {
        let item_of = |key| item(self.type_of(data.at(key))).clone();
        match kind {
            Kind::Iteration => {
                let yielded = self.type_of(data.at("output_selector"));
                // Whether lists are flattened rests on the run.
                let result = if yielded.kinds().meets(Kinds::LIST) { Type::Any } else { yielded.clone() };
                vec![("item", item_of("iterator_selector")), ("output", Type::list(result))]
            }
            Kind::ListOperator => {
                let item = item_of("variable");
                vec![
                    ("result", Type::list(item.clone())),
                    ("first_record", item.clone()),
                    ("last_record", item),
                ]
            }
            Kind::Aggregator if groups(data).is_none() => {
                let mut types = data.at("variables").items().map(|selector| self.type_of(selector));
                let shared = types.next().filter(|&first| types.all(|other| other == first));
                shared.map(|ty| ("output", ty.clone())).into_iter().collect()
            }
            _ => Vec::new(),
        }
    }

    fn type_of(&self, selector: Node) -> &Type {
        let mut names = selector.items().map(Node::text);
        let (Some(head), Some(name), None) = (names.next(), names.next(), names.next()) else {
            return &Type::Any;
        };
        let output = self.owner(head).and_then(|owner| self.outputs[owner].by_name.get(name));
        output.map_or(&Type::Any, |output| &output.ty)
    }
}
