//! What a picture shows: the author's nodes as shapes, with their calls, bounds and findings.

use super::arrows::{self, Arrow, Endpoint};
use super::caption::caption;
use crate::analysis::{Loop, Verdict};
use crate::check::Analysed;
use crate::diagnostic::{Finding, Severity, words};
use crate::ir::{Action, Callee, NodeId, Site, SiteId, Workflow};
use crate::source::Source;

/// How many columns of text a shape holds; a Chinese character takes two.
const COLUMNS: usize = 40;

pub(super) type ShapeId = usize;

pub struct Diagram {
    pub(super) name: String,
    pub(super) shapes: Vec<Shape>,
    /// The shapes that are inside no other.
    pub(super) top: Vec<ShapeId>,
    pub(super) arrows: Vec<Arrow<ShapeId>>,
}

#[derive(Default)]
pub(super) struct Shape {
    pub role: Role,
    pub title: String,
    pub lines: Vec<(Tone, String)>,
    /// The message of each of its findings.
    pub tooltip: Vec<String>,
    pub severity: Option<Severity>,
    pub never_runs: bool,
    pub parent: Option<ShapeId>,
    /// The shapes of its body.
    pub children: Vec<ShapeId>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Role {
    #[default]
    Plain,
    Call,
    Branch,
    /// Where control starts or stops.
    Terminal,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tone {
    Detail,
    Loop,
    Finding(Severity),
}

pub(super) fn colour(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "#cf222e",
        Severity::Warning => "#9a6700",
        Severity::Note => "#59636e",
    }
}

impl Shape {
    pub fn fill(&self) -> &'static str {
        match self.role {
            _ if self.never_runs => "#ffffff",
            _ if !self.children.is_empty() => "#fafbfc",
            Role::Plain => "#f6f8fa",
            Role::Call => "#ddf4ff",
            Role::Branch => "#f3ecff",
            Role::Terminal => "#e6eaef",
        }
    }

    pub fn stroke(&self) -> &'static str {
        self.severity.map_or("#818b98", colour)
    }

    /// Its title and each line below it.
    pub fn text(&self) -> impl Iterator<Item = &str> {
        [self.title.as_str()].into_iter().chain(self.lines.iter().map(|(_, line)| line.as_str()))
    }

    fn add_line(&mut self, tone: Tone, text: &str) {
        let line = (tone, caption(text, COLUMNS));
        if !line.1.is_empty() && !line.1.eq_ignore_ascii_case(&self.title) && !self.lines.contains(&line) {
            self.lines.push(line);
        }
    }
}

impl Diagram {
    /// Notes are left out, as they are from `check` unless asked for.
    pub fn new(source: &Source, analysed: &Analysed, findings: &[Finding]) -> Self {
        let workflow = &analysed.workflow;
        let mut diagram = Self {
            name: caption(&workflow.name, 200),
            shapes: Vec::new(),
            top: Vec::new(),
            arrows: Vec::new(),
        };
        let arrows = arrows::between_sites(source, analysed);
        let start = (!starts_itself(workflow, &arrows)).then(|| diagram.add_terminal("start", None));
        let shape_of = diagram.add_sites(source, analysed);
        for each in &analysed.facts.loops {
            let site = site_at(workflow, each);
            if let Some(shape) = site.and_then(|site| shape_of[site.index()]) {
                diagram.shapes[shape].add_line(Tone::Loop, &bound(each));
            }
        }
        diagram.mark_findings(workflow, &shape_of, findings);
        for arrow in arrows {
            let shape = |end| match end {
                Endpoint::Site(site) => shape_of[SiteId::index(site)],
                Endpoint::Outside => None,
            };
            let Some(from) = shape(arrow.from).or(start) else { continue };
            // An end beside each last node reads better than long arrows to a single one.
            let to =
                shape(arrow.to).unwrap_or_else(|| diagram.add_terminal("end", diagram.shapes[from].parent));
            if diagram.shapes[from].parent == diagram.shapes[to].parent {
                diagram.arrows.push(Arrow { from, to, label: arrow.label, is_dead: arrow.is_dead });
            }
        }
        diagram
    }

    fn add(&mut self, shape: Shape) -> ShapeId {
        let id = self.shapes.len();
        shape.parent.map_or(&mut self.top, |parent| &mut self.shapes[parent].children).push(id);
        self.shapes.push(shape);
        id
    }

    fn add_terminal(&mut self, title: &str, parent: Option<ShapeId>) -> ShapeId {
        self.add(Shape { role: Role::Terminal, title: title.into(), parent, ..Shape::default() })
    }

    /// Gives the shape of each site that has a node.
    fn add_sites(
        &mut self,
        source: &Source,
        Analysed { workflow, facts }: &Analysed,
    ) -> Vec<Option<ShapeId>> {
        let graph = &workflow.graph;
        let containers =
            |node: NodeId| std::iter::successors(graph[node].parent, |&parent| graph[parent].parent);
        // Outer nodes come first, so that a container has its shape before what is in it.
        let mut nodes: Vec<_> =
            graph.node_indices().filter_map(|node| Some((node, graph[node].site?))).collect();
        nodes.sort_by_cached_key(|&(node, site)| (containers(node).count(), site));
        let mut shape_of = vec![None; workflow.sites.len()];
        for (node, site) in nodes {
            let parent = containers(node).find_map(|container| shape_of[graph[container].site?.index()]);
            let written = &workflow.sites[site.index()];
            let id = *shape_of[site.index()].get_or_insert_with(|| {
                let mut shape = Shape {
                    title: caption(title(source, written), COLUMNS),
                    never_runs: true,
                    parent,
                    ..Shape::default()
                };
                if written.has_id {
                    shape.add_line(Tone::Detail, &written.kind);
                }
                self.add(shape)
            });
            self.shapes[id].never_runs &= !facts.is_live(node);
            describe(&mut self.shapes[id], &graph[node].action);
        }
        shape_of
    }

    fn mark_findings(&mut self, workflow: &Workflow, shape_of: &[Option<ShapeId>], findings: &[Finding]) {
        let mut extents: Vec<_> = workflow
            .sites
            .iter()
            .zip(shape_of)
            .filter_map(|(site, shape)| Some((site.extent, (*shape)?)))
            .collect();
        extents.sort_by_key(|(extent, _)| (extent.start, std::cmp::Reverse(extent.end)));
        let by_id: rustc_hash::FxHashMap<_, _> =
            workflow.sites.iter().map(|site| site.id.as_str()).zip(shape_of).collect();
        for finding in findings.iter().filter(|finding| finding.severity > Severity::Note) {
            let before =
                &extents[..extents.partition_point(|(extent, _)| extent.start <= finding.span.start)];
            let around = || {
                before.iter().rev().find(|(extent, _)| extent.covers(finding.span)).map(|&(_, shape)| shape)
            };
            let Some(id) = finding.node.as_deref().and_then(|node| **by_id.get(node)?).or_else(around) else {
                continue;
            };
            let shape = &mut self.shapes[id];
            shape.severity = shape.severity.max(Some(finding.severity));
            shape.add_line(
                Tone::Finding(finding.severity),
                &format!("{}: {}", finding.severity.name(), finding.rule.name()),
            );
            shape.tooltip.push(caption(&finding.message, 400));
        }
    }
}

/// Whether the run begins at a node that the platform itself calls the start.
fn starts_itself(workflow: &Workflow, arrows: &[Arrow<Endpoint>]) -> bool {
    let mut firsts = arrows.iter().filter(|arrow| arrow.from == Endpoint::Outside);
    firsts.all(|arrow| match arrow.to {
        Endpoint::Site(site) => workflow.sites[site.index()].kind.eq_ignore_ascii_case("start"),
        Endpoint::Outside => false,
    }) && !workflow.sites.is_empty()
}

/// A statement has no name, so it goes by its first line.
fn title<'a>(source: &'a Source, site: &'a Site) -> &'a str {
    let first_line = || source.slice(site.extent).split(['\n', '\r']).next().unwrap_or("");
    if site.has_id { site.name() } else { first_line().trim_end().trim_end_matches('{') }
}

fn describe(shape: &mut Shape, action: &Action) {
    match action {
        Action::Branch(cases)
            if shape.role == Role::Plain && cases.iter().any(|case| !case.name.is_empty()) =>
        {
            shape.role = Role::Branch;
        }
        Action::Call(call) => {
            let is_named =
                |word: &str| shape.text().any(|line| line.to_lowercase().contains(&word.to_lowercase()));
            let model = call.argument("model").and_then(|model| model.value.as_constant()?.as_str());
            let callee = match &call.callee {
                Callee::Model(_) if let Some(model) = model => model,
                Callee::Model(_) if !is_named("llm") => "a model",
                Callee::Http if !is_named("http") => "HTTP",
                Callee::Person if !is_named("ask") => "a person",
                Callee::Model(_) | Callee::Http | Callee::Person => "",
                Callee::Code(_) => return,
                named => named.label(),
            };
            if !is_named(callee) {
                shape.add_line(Tone::Detail, &format!("calls {callee}"));
            }
            shape.role = Role::Call;
        }
        _ => {}
    }
}

/// The site that a loop is known by: the one where it is written, else its head's.
fn site_at(workflow: &Workflow, each: &Loop) -> Option<SiteId> {
    let mut sites = each.members.iter().filter_map(|&node| workflow.graph[node].site);
    sites
        .clone()
        .find(|site| workflow.sites[site.index()].span.covers(each.span))
        .or(workflow.graph[each.head].site)
        .or_else(|| sites.next())
}

fn bound(each: &Loop) -> String {
    let text = match (each.verdict, each.rounds.max()) {
        (Verdict::Bounded, Some(rounds)) => format!("at most {}", words::count(rounds, "round")),
        (Verdict::Bounded, None) => format!("rounds: {}", each.rounds),
        (Verdict::Endless, _) => "never ends".into(),
        (Verdict::Unguarded, _) => "no bound".into(),
        (Verdict::Person, _) => "until a person ends it".into(),
        (Verdict::Unproved, _) => "not proved to end".into(),
    };
    format!("↻ {text}")
}
