//! Holds the names that a condition can give against those that its branch lists.

use indexmap::{IndexMap, IndexSet};

use super::clean;
use super::edges::Place;
use super::lowering::{Lowering, Target, suggest_within};
use super::routing::Branching;
use super::step::{has_substitution, names};
use crate::diagnostic::{Finding, Fix, Rule, words};
use crate::frontend::jinja::Outcome;
use crate::frontend::tree::Node;
use crate::ir::op::pipeline::{Chooser, END};

impl<'a> Lowering<'a> {
    pub fn check_routes(&mut self, branching: &Branching<'a>, template: Node<'a>) {
        let mut places: IndexMap<_, (&str, Vec<Place>)> = IndexMap::new();
        for name in branching.named() {
            places.entry(clean(name.text())).or_insert((name.text(), Vec::new())).1.push(name.into());
        }
        let (mut strays, mut seen) = (Vec::new(), IndexSet::new());
        for outcome in &branching.outcomes {
            let Some(text) = outcome.as_str().map(str::trim).filter(|text| !text.is_empty()) else {
                continue;
            };
            let place = Place { host: template, span: outcome.text.span };
            match places.get_mut(&clean(text)) {
                _ if self.is_joined(outcome) || !seen.insert(place.span) => {}
                Some((_, all)) => all.push(place),
                None => strays.push((text, place)),
            }
        }
        for (name, places) in places.values() {
            self.check_target(name, places, "so the run ends there without an error");
            self.check_is_honoured(branching, name, places[0]);
        }
        let mut meant = IndexSet::new();
        for &(text, place) in &strays {
            meant.extend(self.check_stray(branching, text, place));
        }
        let is_exact = branching.outcomes.iter().all(|outcome| outcome.as_str().is_some());
        let is_prose = branching.outcomes.len() == 1 && !strays.is_empty();
        if is_exact && !is_prose {
            self.check_are_yielded(branching, &meant);
        }
    }

    /// Reports a listed name that the platform does not go to even when it is picked.
    fn check_is_honoured(&mut self, branching: &Branching, name: &str, place: Place) {
        let (routes, cleaned) = (&branching.routes, clean(name));
        let is_default = place.span == branching.default.inner_span() && branching.default.str().is_some();
        let taken = if is_default { routes.fallback() } else { routes.target(name) };
        let Target::Step(position) = self.resolve(&cleaned) else { return };
        if self.resolve(&taken) == Target::Step(position) {
            return;
        }
        let effect = self.effect_of(self.resolve(&taken));
        let finding = if cleaned.contains(END) && routes.chooser != Chooser::InlineDecision {
            let lower = name.to_lowercase();
            let message = format!("the run {effect} instead of going to `{name}`");
            Finding::new(Rule::EndInRouteName, place.span, message)
                .label("any name with `END` in it counts as `END`")
                .related(self.steps[position].span(), "this node is never reached from here")
                .help(format!("rename the node, such as to `{lower}`"))
        } else if is_default {
            let message = format!("the run ends instead of going to `{name}`");
            Finding::new(Rule::UnknownTarget, place.span, message)
                .label("an inline decision's default is not cleaned as ids are")
                .help(format!("write `{cleaned}`"))
                .fix(Fix::of_edits(format!("change it to `{cleaned}`"), [place.host.replace(&cleaned)]))
        } else {
            let message = format!("`{name}` is not in `routes`, so the run {effect} instead");
            Finding::new(Rule::UndeclaredRoute, place.span, message)
                .help("delete `routes`; a decision needs only `nodes`")
        };
        self.report(finding);
    }

    /// Reports a text that is not among the branch's names, and gives the one that it is a slip for.
    fn check_stray(&mut self, branching: &Branching<'a>, text: &str, place: Place) -> Option<&'a str> {
        let (routes, key) = (&branching.routes, branching.key);
        let taken = self.resolve(&routes.target(text));
        let is_prose = branching.outcomes.len() == 1
            && !text.chars().all(|each| each.is_alphanumeric() || "_-. ".contains(each));
        if routes.is_open() && !is_prose && !text.contains(END) {
            self.check_target(text, &[place], "so the run ends there without an error");
            return None;
        }
        if text == END && taken == Target::Finish || has_substitution(text) {
            return None;
        }
        let effect = self.effect_of(taken);
        let meant = words::closest(text, names(branching.list));
        let is_node = self.resolve(&clean(text)) != Target::Finish;
        let message = format!("`{text}` is not in `{key}`, so the run {effect} instead");
        let finding = Finding::new(Rule::UndeclaredRoute, place.span, message);
        let finding = match meant {
            _ if is_prose => Finding {
                message: format!("this condition is plain text, so the run always {effect}"),
                ..finding
            }
            .help(format!("write it in Jinja: `{{% if {text} %}}ROUTE{{% else %}}OTHER{{% endif %}}`")),
            _ if is_node && text.contains(END) => Finding {
                rule: Rule::EndInRouteName,
                message: format!("the run {effect} instead of going to `{text}`"),
                ..finding
            }
            .help(format!("rename the node, such as to `{}`", text.to_lowercase())),
            // The list has the slip, which is reported there.
            Some(meant) if is_node && self.resolve(&clean(meant)) == Target::Finish => return Some(meant),
            _ if is_node || text == END => {
                finding.help(format!("add `{text}` to `{key}`")).fix(Fix::of_edits(
                    format!("add `{text}` to `{key}`"),
                    [branching.list.append(&branching.list.quote(text))],
                ))
            }
            Some(meant) => suggest_within(finding, place.host, meant),
            None if routes.listed.is_empty() => {
                finding.help(format!("give a node's id here, and list it in `{key}`"))
            }
            None => finding.help(format!("give {}", words::names(names(branching.list), "or"))),
        };
        self.report(finding);
        meant.filter(|_| !is_node)
    }

    fn effect_of(&self, target: Target) -> String {
        match target {
            Target::Step(position) => format!("goes to `{}`", self.steps[position].id),
            _ => "ends".into(),
        }
    }

    fn check_are_yielded(&mut self, branching: &Branching, meant: &IndexSet<&str>) {
        let texts = || {
            branching
                .outcomes
                .iter()
                .filter_map(Outcome::as_str)
                .map(str::trim)
                .filter(|text| !text.is_empty())
        };
        let yielded: IndexSet<_> = texts().map(clean).chain([clean(&branching.routes.default)]).collect();
        let label = match texts().collect::<IndexSet<_>>() {
            given if given.is_empty() => "the condition gives no name".into(),
            given => format!("the condition gives only {}", words::names(given, "and")),
        };
        for route in branching.list.items() {
            let name = route.text();
            if !yielded.contains(&clean(name))
                && !meant.contains(name)
                && self.resolve(&clean(name)) != Target::Finish
            {
                let message = format!("the route to `{name}` is never taken");
                let finding = Finding::new(Rule::UnreachableRoute, route.span(), message)
                    .label(&label)
                    .help(format!("add a branch that gives `{name}`, or take it out of `{}`", branching.key));
                self.report(finding);
            }
        }
    }
}
