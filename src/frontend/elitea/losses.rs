//! Outputs that a node does not write, and whether a later node misses them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lowering::Lowering;
use super::mentions::{Mention, Use};
use crate::diagnostic::{Finding, Fix, Rule, Severity};
use crate::frontend::tree::Node;
use crate::ir::Value;
use crate::source::Span;

/// How many steps all searches for a later reader may pass, so that a huge file stays linear.
const SEARCH_BUDGET: usize = 200_000;

impl<'a> Lowering<'a> {
    /// Records outputs that the node does not write, for this reason.
    pub fn lose(&mut self, outputs: impl IntoIterator<Item = Node<'a>>, reason: &str, help: &str) {
        for output in outputs.into_iter().filter(|output| output.text() != "messages") {
            let message = format!("`{}` is never written here: {reason}", output.text());
            self.mention_name(
                output,
                Use::Lost(Finding::new(Rule::LostOutput, output.span(), message).help(help).into()),
            );
        }
    }

    pub fn check_losses(&mut self, mentions: &[Mention]) {
        for lost in mentions {
            let Use::Lost(finding) = &lost.how else { continue };
            let reader = if self.mentions.searched < SEARCH_BUDGET {
                self.mentions.searched += mentions.len();
                let writers: FxHashSet<_> = mentions
                    .iter()
                    .filter(|each| each.how.is_write() && each.step != lost.step)
                    .map(|each| each.step)
                    .collect();
                self.first_reached(lost.step, mentions.iter().filter(|each| each.how.is_read()), |step| {
                    writers.contains(&step)
                })
            } else {
                None
            };
            let finding = (**finding).clone();
            self.report_in(
                Some(lost.step),
                match reader {
                    Some(span) => finding.related(span, "read here"),
                    None => finding.severity(Severity::Note),
                },
            );
        }
    }

    /// One of `reads` that a run can come to after `from`, without passing a step that `stops` it.
    pub fn first_reached<'m, 'n: 'm>(
        &mut self,
        from: usize,
        reads: impl IntoIterator<Item = &'m Mention<'n>>,
        stops: impl Fn(usize) -> bool,
    ) -> Option<Span> {
        let reads: FxHashMap<_, _> = reads.into_iter().map(|read| (read.step, read.span)).collect();
        let (mut pending, mut seen) = (self.steps[from].successors.clone(), FxHashSet::default());
        let inline = self.steps[from].way_out().map(|(_, way)| way.span());
        if let Some(&span) = reads.get(&from).filter(|span| inline.is_some_and(|way| way.covers(**span))) {
            return Some(span);
        }
        while let Some(step) =
            pending.pop().filter(|_| !reads.is_empty() && self.mentions.searched < SEARCH_BUDGET)
        {
            self.mentions.searched += 1;
            if let Some(&span) = reads.get(&step) {
                return Some(span);
            }
            if seen.insert(step) && !stops(step) {
                pending.extend(&self.steps[step].successors);
            }
        }
        None
    }

    pub fn check_stays_null(&mut self, name: &str, mentions: &[Mention]) {
        let Some(declaration) =
            self.state.declarations.get(name).filter(|_| name != "input" && name != "messages").copied()
        else {
            return;
        };
        let is_null = self
            .state
            .known(name)
            .is_some_and(|variable| self.workflow.variable(variable).initial == Value::Null);
        let mut writes = mentions.iter().filter(|mention| mention.how.is_write());
        let Some(first) = writes
            .clone()
            .next()
            .filter(|_| is_null && writes.all(|each| matches!(each.how, Use::Converted)))
        else {
            return;
        };
        let (body, empty) = (declaration.body, if declaration.ty.starts_with("str") { "\"\"" } else { "0" });
        let edit = body.insert("value", empty).filter(|_| body.get("value").is_none());
        let finding = Finding::new(
            Rule::LostOutput,
            first.span,
            format!(
                "`{name}` stays null: a state_modifier converts its text to the type that the variable holds"
            ),
        )
        .related(declaration.key.span(), format!("a `{}` with no `value` starts as null", declaration.ty))
        .help(format!("give `{name}` a `value`, such as `{empty}`"))
        .fix(Fix::of_edits(format!("start `{name}` from `{empty}`"), [edit]));
        self.report_in(Some(first.step), finding);
    }
}
