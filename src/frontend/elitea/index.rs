//! The names of a pipeline, for an editor.

use super::keys::TOP_KEYS;
use super::lowering::Lowering;
use super::mapping::ENTRY_TYPES;
use super::state::TYPES;
use super::step::{KINDS, StepKind};
use crate::frontend::index::{Index, Offer, OfferKind, Symbol, SymbolKind};
use crate::frontend::tree::Node;

impl Lowering<'_> {
    pub fn fill_index(&self, index: &mut Index) {
        let root = self.pipeline.root;
        let scope = Some(root.span());
        for (name, declaration) in &self.state.declarations {
            let mentions = self.mentions.by_name.get(*name).into_iter().flatten();
            let mut references: Vec<_> = mentions.map(|mention| mention.span).collect();
            references.sort_unstable();
            references.dedup();
            index.symbols.push(Symbol {
                name: (*name).into(),
                kind: SymbolKind::Variable,
                detail: declaration.ty.into(),
                definition: declaration.key.inner_span(),
                extent: declaration.key.span().to(declaration.body.span()),
                scope,
                references,
            });
            index.offers.extend(words_at(declaration.body.get("type"), TYPES));
        }
        for step in &self.steps {
            index.symbols.push(Symbol {
                name: step.id.into(),
                kind: SymbolKind::Node,
                detail: self.workflow.sites[step.site.index()].kind.clone(),
                definition: step.node.at("id").inner_span(),
                extent: step.node.span(),
                scope,
                references: step.references.clone(),
            });
            index.offers.push(absent_keys(step.node, step.kind.keys(), OfferKind::Key));
            index.offers.extend(words_at(step.node.get("type"), KINDS.iter().map(|(name, ..)| *name)));
            let mapping =
                if step.kind == StepKind::LoopFromTool { "variables_mapping" } else { "input_mapping" };
            if let Some((key, mapping)) = step.node.entry(mapping) {
                let offer =
                    absent_keys(mapping, step.parameters.iter().map(String::as_str), OfferKind::Parameter);
                index.offers.push(Offer { span: key.span().to(mapping.span()), ..offer });
                let types = mapping.entries().map(|(_, entry)| entry.get("type"));
                index.offers.extend(types.filter_map(|ty| words_at(ty, ENTRY_TYPES)));
            }
        }
        index.offers.push(absent_keys(root, TOP_KEYS, OfferKind::Key));
    }
}

fn absent_keys<'k>(map: Node, keys: impl IntoIterator<Item = &'k str>, kind: OfferKind) -> Offer {
    let words = keys.into_iter().filter(|key| map.get(key).is_none()).map(String::from).collect();
    Offer { span: map.span(), kind, words }
}

fn words_at<'w>(value: Option<Node>, words: impl IntoIterator<Item = &'w str>) -> Option<Offer> {
    Some(Offer {
        span: value?.span(),
        kind: OfferKind::Word,
        words: words.into_iter().map(String::from).collect(),
    })
}
