//! Where each shape and arrow goes: layers from top to bottom, a body laid out inside its container.

use indexmap::IndexMap;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::unionfind::UnionFind;
use petgraph::visit::{DfsEvent, depth_first_search};
use rust_sugiyama::configure::{Config, RankingType};
use unicode_width::UnicodeWidthStr;

use super::diagram::{Diagram, Role, Shape, ShapeId};

pub(super) const LINE_HEIGHT: f64 = 15.0;
pub(super) const PADDING: f64 = 8.0;
const MARGIN: f64 = 16.0;
const GAP: f64 = 18.0;

/// An arrow over more layers than this gets only a place for its label, which keeps the work linear.
const LONGEST_LANE: usize = 80;
/// The places that the lanes of one body share, so that thousands of arrows get shorter ones.
const LANE_PLACES: usize = 200_000;

#[derive(Clone, Copy, Default)]
pub(super) struct Rectangle {
    pub centre: (f64, f64),
    pub size: (f64, f64),
}

impl Rectangle {
    pub fn left(self) -> f64 {
        self.centre.0 - self.size.0 / 2.0
    }

    pub fn right(self) -> f64 {
        self.left() + self.size.0
    }

    pub fn top(self) -> f64 {
        self.centre.1 - self.size.1 / 2.0
    }

    pub fn bottom(self) -> f64 {
        self.top() + self.size.1
    }

    fn shift(&mut self, (x, y): (f64, f64)) {
        self.centre = (self.centre.0 + x, self.centre.1 + y);
    }
}

#[derive(Clone, Default)]
pub(super) struct Route {
    /// The places kept free for it between its ends, from the upper to the lower.
    pub lane: Vec<Rectangle>,
    /// Which of them holds the label.
    pub label: usize,
    /// Whether it points up.
    pub goes_back: bool,
}

/// Places are relative to the body that a shape or arrow is in.
pub(super) struct Layout {
    pub size: (f64, f64),
    pub shapes: Vec<Rectangle>,
    /// For a container, where its body starts, from its own top left corner.
    pub bodies: Vec<(f64, f64)>,
    pub routes: Vec<Route>,
    /// The arrows out of each shape.
    pub leaving: Vec<Vec<usize>>,
}

/// No font is embedded, so this is an estimate that the usual sans-serif ones stay within.
pub(super) fn text_width(text: &str, font_size: f64) -> f64 {
    let wide =
        text.chars().filter(|character| character.is_uppercase() || matches!(character, 'm' | 'w')).count();
    (text.width() as f64 * 0.56 + wide as f64 * 0.2) * font_size
}

fn text_size(shape: &Shape) -> (f64, f64) {
    let width = shape
        .lines
        .iter()
        .map(|(_, line)| text_width(line, 11.0))
        .fold(text_width(&shape.title, 14.0), f64::max);
    let padding = if shape.role == Role::Terminal { PADDING / 2.0 } else { PADDING };
    (width + 3.0 * PADDING, (1 + shape.lines.len()) as f64 * LINE_HEIGHT + 2.0 * padding)
}

impl Layout {
    pub fn of(diagram: &Diagram) -> Self {
        let count = diagram.shapes.len();
        let mut leaving = vec![Vec::new(); count];
        diagram.arrows.iter().enumerate().for_each(|(index, arrow)| leaving[arrow.from].push(index));
        let mut layout = Self {
            size: (0.0, 0.0),
            shapes: vec![Rectangle::default(); count],
            bodies: vec![(0.0, 0.0); count],
            routes: vec![Route::default(); diagram.arrows.len()],
            leaving,
        };
        // A body's shapes come after their container, so going backwards sizes them first.
        for (id, shape) in diagram.shapes.iter().enumerate().rev() {
            let text = text_size(shape);
            let body = layout.place(diagram, &shape.children);
            let width = text.0.max(body.0);
            layout.shapes[id].size = (width, text.1 + (body.1 - PADDING).max(0.0));
            layout.bodies[id] = ((width - body.0) / 2.0, text.1 - PADDING);
        }
        layout.size = layout.place(diagram, &diagram.top);
        layout
    }

    /// Places the ascending `shapes` and their arrows, and gives the size that they take.
    fn place(&mut self, diagram: &Diagram, shapes: &[ShapeId]) -> (f64, f64) {
        if shapes.is_empty() {
            return (0.0, 0.0);
        }
        let arrows: Vec<_> = shapes.iter().flat_map(|&shape| &self.leaving[shape]).copied().collect();
        let position = |shape| shapes.binary_search(&shape).expect("an arrow stays within its body");
        let ends: Vec<_> = arrows
            .iter()
            .map(|&arrow| &diagram.arrows[arrow])
            .map(|arrow| (position(arrow.from), position(arrow.to)))
            .collect();
        let layers = layers(shapes.len(), &ends);
        let mut sizes: Vec<_> = shapes.iter().map(|&shape| self.shapes[shape].size).collect();
        let longest = (LANE_PLACES / arrows.len().max(1)).clamp(1, LONGEST_LANE);
        let mut links = Vec::new();
        let mut lanes = Vec::new();
        for (&arrow, &(from, to)) in arrows.iter().zip(&ends) {
            let (upper, lower) = if layers[from] < layers[to] { (from, to) } else { (to, from) };
            // Between two layers of shapes lies one of labels.
            let length = (2 * (layers[lower] - layers[upper])).saturating_sub(1);
            let has_lane = (1..=longest).contains(&length);
            let lane = sizes.len()..sizes.len() + if has_lane { length } else { 1 };
            sizes.resize(lane.end, (0.0, 0.0));
            let goes_back = upper != from;
            let label = if goes_back { lane.len() - 1 } else { 0 };
            let text = &diagram.arrows[arrow].label;
            sizes[lane.start + label] =
                (text_width(text, 11.0), if text.is_empty() { 2.0 } else { LINE_HEIGHT + 4.0 });
            let chain: Vec<_> =
                [upper].into_iter().chain(lane.clone()).chain(has_lane.then_some(lower)).collect();
            links.extend(chain.windows(2).map(|pair| (pair[0] as u32, pair[1] as u32)));
            self.routes[arrow] = Route { lane: Vec::new(), label, goes_back };
            lanes.push(lane);
        }
        let (places, size) = arrange(&sizes, &links);
        shapes.iter().zip(&places).for_each(|(&shape, &place)| self.shapes[shape] = place);
        arrows.iter().zip(lanes).for_each(|(&arrow, lane)| self.routes[arrow].lane = places[lane].to_vec());
        size
    }
}

/// Each shape's layer: below all that lead to it, leaving out the arrows that close a cycle.
fn layers(count: usize, arrows: &[(usize, usize)]) -> Vec<usize> {
    let mut graph = DiGraph::<(), (), usize>::with_capacity(count, arrows.len());
    (0..count).for_each(|_| _ = graph.add_node(()));
    graph.extend_with_edges(arrows.iter().rev().copied());
    let sources = graph.externals(petgraph::Incoming);
    let mut finished = Vec::new();
    depth_first_search(&graph, sources.chain(graph.node_indices()), |event| {
        if let DfsEvent::Finish(shape, _) = event {
            finished.push(shape.index());
        }
    });
    let (mut layers, mut is_placed) = (vec![0; count], vec![false; count]);
    for &shape in finished.iter().rev() {
        is_placed[shape] = true;
        for next in
            graph.neighbors(NodeIndex::new(shape)).map(NodeIndex::index).filter(|&next| !is_placed[next])
        {
            layers[next] = layers[next].max(layers[shape] + 1);
        }
    }
    layers
}

/// Positions an acyclic graph, its unconnected parts side by side.
fn arrange(sizes: &[(f64, f64)], links: &[(u32, u32)]) -> (Vec<Rectangle>, (f64, f64)) {
    let config = Config {
        vertex_spacing: GAP,
        ranking_type: RankingType::Up,
        dummy_vertices: true,
        transpose: sizes.len() < 2_000,
        ..Config::default()
    };
    let mut places = vec![Rectangle::default(); sizes.len()];
    let (mut width, mut height) = (MARGIN, 0.0_f64);
    for part in connected_parts(sizes, links).map(|part| part.centres(&config)) {
        part.iter().for_each(|&(vertex, centre)| places[vertex] = Rectangle { centre, size: sizes[vertex] });
        let least = |edge: fn(Rectangle) -> f64| {
            part.iter().map(|&(vertex, _)| edge(places[vertex])).fold(f64::MAX, f64::min)
        };
        let offset = (width - least(Rectangle::left), MARGIN - least(Rectangle::top));
        for &(vertex, _) in &part {
            places[vertex].shift(offset);
            width = width.max(places[vertex].right() + MARGIN);
            height = height.max(places[vertex].bottom() + MARGIN);
        }
    }
    (places, (width, height))
}

#[derive(Default)]
struct Part {
    vertices: Vec<(u32, (f64, f64))>,
    links: Vec<(u32, u32)>,
}

impl Part {
    fn centres(&self, config: &Config) -> Vec<(usize, (f64, f64))> {
        let layouts = rust_sugiyama::from_vertices_and_edges(&self.vertices, &self.links, config);
        // The library answers with places in `vertices`, whatever ids it is given.
        let centres = layouts.into_iter().flat_map(|(centres, ..)| centres);
        centres.map(|(place, centre)| (self.vertices[place].0 as usize, centre)).collect()
    }
}

/// In the order of their first vertices. The library would find them too, but copies the whole graph for each.
fn connected_parts(sizes: &[(f64, f64)], links: &[(u32, u32)]) -> impl Iterator<Item = Part> {
    let mut joined = UnionFind::new(sizes.len());
    links.iter().for_each(|&(from, to)| _ = joined.union(from, to));
    let mut parts = IndexMap::<u32, Part>::new();
    for (vertex, &size) in (0..).zip(sizes) {
        parts.entry(joined.find(vertex)).or_default().vertices.push((vertex, size));
    }
    links.iter().for_each(|&link| parts[&joined.find(link.0)].links.push(link));
    parts.into_values()
}
