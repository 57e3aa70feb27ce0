//! A diagram as SVG, with no script, font or link in it.

use std::fmt::{Result, Write};

use html_escape::encode_text;

use super::arrows::Arrow;
use super::diagram::{Diagram, Role, Shape, ShapeId, Tone, colour};
use super::layout::{LINE_HEIGHT, Layout, PADDING, Rectangle, Route};
use crate::diagnostic::Severity;

const INK: &str = "#1f2328";
const GREY: &str = "#59636e";
const LOOP: &str = "#0969da";

type Point = (f64, f64);

pub fn svg(diagram: &Diagram) -> String {
    let mut drawing = Drawing { diagram, layout: &Layout::of(diagram), out: String::new() };
    drawing.whole().expect("writing to a string cannot fail");
    drawing.out
}

struct Drawing<'a> {
    diagram: &'a Diagram,
    layout: &'a Layout,
    out: String,
}

impl Drawing<'_> {
    fn whole(&mut self) -> Result {
        let (width, height) = self.layout.size;
        writeln!(
            self.out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0}" height="{height:.0}" viewBox="0 0 {width:.0} {height:.0}" font-family="Helvetica, Arial, sans-serif" font-size="11" text-anchor="middle">"#
        )?;
        writeln!(self.out, "<title>{}</title>\n<defs>", encode_text(&self.diagram.name))?;
        for ink in [GREY, LOOP, colour(Severity::Error)] {
            writeln!(
                self.out,
                r#"<marker id="tip-{}" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="6" markerHeight="6" orient="auto-start-reverse"><path d="M0 0L8 4L0 8z" fill="{ink}"/></marker>"#,
                &ink[1..]
            )?;
        }
        writeln!(self.out, r##"</defs><rect width="100%" height="100%" fill="#ffffff"/>"##)?;
        self.body(&self.diagram.top)?;
        writeln!(self.out, "</svg>")
    }

    fn body(&mut self, shapes: &[ShapeId]) -> Result {
        let (diagram, layout) = (self.diagram, self.layout);
        let arrows = shapes
            .iter()
            .flat_map(|&shape| &layout.leaving[shape])
            .map(|&arrow| (&diagram.arrows[arrow], &layout.routes[arrow]));
        arrows.clone().try_for_each(|(arrow, route)| self.arrow(arrow, route))?;
        arrows
            .filter(|(arrow, _)| !arrow.label.is_empty())
            .try_for_each(|(arrow, route)| self.label(arrow, route))?;
        shapes.iter().try_for_each(|&shape| self.shape(shape))
    }

    fn shape(&mut self, id: ShapeId) -> Result {
        let (shape, place) = (&self.diagram.shapes[id], self.layout.shapes[id]);
        let (width, height) = place.size;
        write!(self.out, r#"<g transform="translate({:.1} {:.1})">"#, place.left(), place.top())?;
        if !shape.tooltip.is_empty() {
            write!(self.out, "<title>{}</title>", encode_text(&shape.tooltip.join("\n")))?;
        }
        let radius = if shape.role == Role::Terminal { height / 2.0 } else { 6.0 };
        let weight = if shape.severity.is_some() { 2 } else { 1 };
        write!(
            self.out,
            r#"<rect width="{width:.1}" height="{height:.1}" rx="{radius:.1}" fill="{}" stroke="{}" stroke-width="{weight}"{}/>"#,
            shape.fill(),
            shape.stroke(),
            dashes(shape.never_runs)
        )?;
        self.text(shape, width / 2.0)?;
        if !shape.children.is_empty() {
            let (x, y) = self.layout.bodies[id];
            writeln!(self.out, r#"<g transform="translate({x:.1} {y:.1})">"#)?;
            self.body(&shape.children)?;
            write!(self.out, "</g>")?;
        }
        writeln!(self.out, "</g>")
    }

    fn text(&mut self, shape: &Shape, x: f64) -> Result {
        let (mut y, style) = match shape.role {
            Role::Terminal => (LINE_HEIGHT, ""),
            _ => (PADDING + LINE_HEIGHT - 4.0, r#" font-size="13" font-weight="bold""#),
        };
        let ink = if shape.never_runs { GREY } else { INK };
        write!(
            self.out,
            r#"<text x="{x:.1}" y="{y:.1}" fill="{ink}"{style}>{}</text>"#,
            encode_text(&shape.title)
        )?;
        for (tone, line) in &shape.lines {
            y += LINE_HEIGHT;
            let ink = match tone {
                Tone::Detail => GREY,
                Tone::Loop => LOOP,
                Tone::Finding(severity) => colour(*severity),
            };
            write!(self.out, r#"<text x="{x:.1}" y="{y:.1}" fill="{ink}">{}</text>"#, encode_text(line))?;
        }
        Ok(())
    }

    fn arrow(&mut self, arrow: &Arrow<ShapeId>, route: &Route) -> Result {
        let (from, to) = (self.layout.shapes[arrow.from], self.layout.shapes[arrow.to]);
        let path = match route.goes_back {
            _ if arrow.from == arrow.to => turn_back(from, route.lane[0]),
            true => descend(to, &route.lane, from),
            false => descend(from, &route.lane, to),
        };
        let ink = ink(arrow, route);
        let tip = if route.goes_back { "start" } else { "end" };
        writeln!(
            self.out,
            r#"<path d="{path}" fill="none" stroke="{ink}" stroke-width="1.3" marker-{tip}="url(#tip-{})"{}/>"#,
            &ink[1..],
            dashes(arrow.is_dead)
        )
    }

    fn label(&mut self, arrow: &Arrow<ShapeId>, route: &Route) -> Result {
        let place = route.lane[route.label];
        let (x, y) = place.centre;
        writeln!(
            self.out,
            r##"<rect x="{:.1}" y="{:.1}" width="{:.1}" height="14" fill="#ffffff" opacity="0.9"/><text x="{x:.1}" y="{:.1}" fill="{}">{}</text>"##,
            place.left(),
            y - 7.0,
            place.size.0,
            y + 4.0,
            ink(arrow, route),
            encode_text(&arrow.label)
        )
    }
}

fn ink(arrow: &Arrow<ShapeId>, route: &Route) -> &'static str {
    match arrow.is_dead {
        true => colour(Severity::Error),
        false if route.goes_back => LOOP,
        false => GREY,
    }
}

fn dashes(is_dashed: bool) -> &'static str {
    if is_dashed { r#" stroke-dasharray="5 3""# } else { "" }
}

/// Where an arrow meets a shape's edge: towards its lane, so that two arrows do not share a point.
fn port(shape: Rectangle, lane: Option<&Rectangle>) -> f64 {
    let reach = (shape.size.0 / 2.0 - 12.0).max(0.0);
    shape.centre.0 + lane.map_or(0.0, |place| ((place.centre.0 - shape.centre.0) * 0.5).clamp(-reach, reach))
}

/// A curve down through the lane that runs straight past each row of shapes.
fn descend(upper: Rectangle, lane: &[Rectangle], lower: Rectangle) -> String {
    let mut last: Point = (port(upper, lane.first()), upper.bottom());
    let mut path = format!("M{:.1} {:.1}", last.0, last.1);
    let end = Rectangle { centre: (port(lower, lane.last()), lower.top() - 2.0), size: (0.0, 4.0) };
    for place in lane.iter().chain([&end]) {
        let (x, top) = (place.centre.0, place.top());
        let middle = (last.1 + top) / 2.0;
        if (x - last.0).abs() > 0.05 {
            _ = write!(path, "V{:.1}C{:.1} {middle:.1} {x:.1} {middle:.1} {x:.1} {top:.1}", last.1, last.0);
        }
        last = (x, place.bottom());
    }
    format!("{path}V{:.1}", last.1)
}

/// A curve from a shape down to its label and back up to the same shape.
fn turn_back(shape: Rectangle, label: Rectangle) -> String {
    let (x, y) = (port(shape, Some(&label)), shape.bottom());
    let (turn, depth) = (label.centre.0, label.centre.1 + (label.centre.1 - y) / 3.0);
    format!(
        "M{:.1} {y:.1}C{:.1} {depth:.1} {:.1} {depth:.1} {:.1} {y:.1}",
        x + 6.0,
        turn + 18.0,
        turn - 18.0,
        x - 6.0
    )
}
