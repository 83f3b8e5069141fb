//! States and the arrows between them.

use layout::core::base::Orientation;
use layout::core::format::{ClipHandle, RenderBackend};
use layout::core::geometry::Point;
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;

use crate::svg::{Canvas, number, short, width};

/// A box.
#[derive(Debug, Clone)]
pub struct Node {
    /// Its first line.
    pub label: String,
    /// Its second.
    pub detail: String,
    /// A closed class gives its colour and a solid border. Others are dashed.
    pub closed_class: Option<usize>,
}

/// Boxes, of which there must be one, and weighted arrows between different ones.
#[derive(Debug, Clone)]
pub struct Diagram {
    /// The boxes.
    pub nodes: Vec<Node>,
    /// From, to and a weight up to 1, if the arrow has one.
    pub arrows: Vec<(usize, usize, Option<f64>)>,
}

impl Diagram {
    pub(crate) fn draw(&self) -> Canvas {
        let mut graph = VisualGraph::new(Orientation::TopToBottom);
        let add = |(rank, node): (usize, &Node)| {
            let size = Point::new(width(&short(&node.label, 18)).max(0.9 * width(&node.detail)) + 20.0, 42.0);
            graph.add_node(Element::create_with_properties(
                ShapeKind::new_box(""),
                StyleAttr::simple(),
                Orientation::LeftToRight,
                size,
                rank.to_string(),
            ))
        };
        let handles: Vec<_> = self.nodes.iter().enumerate().map(add).collect();
        for (rank, &(from, to, _)) in self.arrows.iter().enumerate() {
            // Any label gives an arrow a point of its own between the ranks, which keeps opposite arrows apart.
            graph.add_edge(Arrow::simple_with_properties("  ", rank.to_string()), handles[from], handles[to]);
        }
        let mut pen = Pen { diagram: self, canvas: Canvas::new(0.0, 0.0), top: f64::INFINITY };
        graph.do_it(false, false, false, &mut pen);
        let Pen { canvas, top, .. } = pen;
        Canvas {
            body: format!(r#"<g transform="translate(0 {:.0})">{}</g>"#, 8.0 - top, canvas.body),
            height: canvas.height - top + 8.0,
            ..canvas
        }
    }
}

/// Draws what the layout places. An item's properties are its rank.
struct Pen<'a> {
    diagram: &'a Diagram,
    canvas: Canvas,
    top: f64,
}

impl Pen<'_> {
    fn reach(&mut self, x: f64, y: f64) {
        (self.canvas.width, self.canvas.height, self.top) =
            (self.canvas.width.max(x + 12.0), self.canvas.height.max(y + 10.0), self.top.min(y));
    }
}

fn item<T>(items: &[T], properties: Option<String>) -> Option<&T> {
    items.get(properties?.parse::<usize>().ok()?)
}

impl RenderBackend for Pen<'_> {
    fn draw_rect(
        &mut self,
        corner: Point,
        size: Point,
        _: &StyleAttr,
        properties: Option<String>,
        _: Option<ClipHandle>,
    ) {
        let Some(Node { label, detail, closed_class }) = item(&self.diagram.nodes, properties) else { return };
        let look = closed_class.map_or(r#"class="c5" stroke-dasharray="4 3""#.into(), |class| {
            format!(r#"class="c{}" stroke-width="2""#, class % 5)
        });
        self.canvas.rectangle(
            (corner.x, corner.y),
            (size.x, size.y),
            &format!(r#"rx="9" fill-opacity=".14" stroke="currentColor" {look}"#),
            label,
        );
        let (x, y, quiet) = (corner.x + size.x / 2.0, corner.y + size.y / 2.0, r#"pointer-events="none""#);
        self.canvas.text((x, y - if detail.is_empty() { 0.0 } else { 7.0 }), "middle", quiet, &short(label, 18));
        self.canvas.text((x, y + 9.0), "middle", &format!(r#"class="note" font-size="10" {quiet}"#), detail);
        self.reach(corner.x, corner.y);
        self.reach(corner.x + size.x, corner.y + size.y);
    }

    fn draw_text(&mut self, _: Point, _: &str, _: &StyleAttr) {}

    /// The first pair is a point and the way out of it, and each other is the way into a point and that point.
    fn draw_arrow(
        &mut self,
        path: &[(Point, Point)],
        _: bool,
        heads: (bool, bool),
        _: &StyleAttr,
        properties: Option<String>,
        _: &str,
    ) {
        let Some(&(from, to, weight)) = item(&self.diagram.arrows, properties) else { return };
        let pair = |(a, b): &(Point, Point)| format!("{:.1} {:.1} {:.1} {:.1}", a.x, a.y, b.x, b.y);
        let (first, last) = (path[0], path[path.len() - 1]);
        let mut curve = format!(
            "M{:.1} {:.1}C{:.1} {:.1} {}",
            first.0.x,
            first.0.y,
            first.1.x,
            first.1.y,
            path[1..].iter().map(pair).collect::<Vec<_>>().join("S")
        );
        let (tip, back) = if heads.0 { first } else { (last.1, last.0) };
        for side in [-0.4, 0.4] {
            let angle = (back.y - tip.y).atan2(back.x - tip.x) + side;
            curve += &format!("M{:.1} {:.1}l{:.1} {:.1}", tip.x, tip.y, 10.0 * angle.cos(), 10.0 * angle.sin());
        }
        let hover = format!(
            "{} to {}{}",
            self.diagram.nodes[from].label,
            self.diagram.nodes[to].label,
            weight.map_or(String::new(), |weight| format!(": {}", number(weight, 6)))
        );
        self.canvas.line(
            &curve,
            &format!(r#"opacity=".65" stroke-linecap="round" stroke-width="{:.1}""#, 0.7 + 2.8 * weight.unwrap_or(0.2)),
            &hover,
        );
        if let Some(weight) = weight {
            let middle = path[path.len() / 2].1;
            self.canvas.text((middle.x, middle.y), "middle", r#"class="weight""#, &number(weight, 2));
        }
        path.iter().for_each(|(a, b)| self.reach(a.x.max(b.x) + 12.0, a.y.max(b.y)));
    }

    fn draw_line(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn draw_circle(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn create_clip(&mut self, _: Point, _: Point, _: usize) -> ClipHandle {
        0
    }
}
