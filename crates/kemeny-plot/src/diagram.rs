//! States and the arrows between them.

use layout::core::base::Orientation;
use layout::core::format::{ClipHandle, RenderBackend};
use layout::core::geometry::Point;
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Arrow as LayoutArrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;

use crate::svg::{Canvas, WIDTH, number, short, width};

/// A box.
#[derive(Debug, Clone)]
pub struct Node {
    /// The box's first line.
    pub label: String,
    /// The box's second line, in smaller letters.
    pub detail: String,
    /// A closed class gives its colour and a solid border. Others are dashed.
    pub closed_class: Option<usize>,
}

/// An arrow from one box to another.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Arrow {
    /// The index of the box that it leaves.
    pub from: usize,
    /// The index of the box that it points at.
    pub to: usize,
    /// A weight of up to 1, which sets its thickness and label.
    pub weight: Option<f64>,
}

/// Boxes, of which there must be one, and weighted arrows between different ones.
#[derive(Debug, Clone)]
pub struct Diagram {
    /// The boxes.
    pub nodes: Vec<Node>,
    /// The arrows between the boxes.
    pub arrows: Vec<Arrow>,
}

/// The room for a label.
const LETTERS: usize = 18;
/// The most orders of the boxes that are tried.
const TRIALS: usize = 40;

impl Diagram {
    /// The layout depends on the order of the boxes and may let marks collide, so the cleanest of several is taken.
    pub(crate) fn draw(&self) -> Canvas {
        let mut order: Vec<usize> = (0..self.nodes.len()).collect();
        let mut best = None::<(f64, Pen)>;
        for trial in 0..TRIALS {
            let pen = self.laid_out(&order);
            let cost = pen.collisions() as f64 + (pen.canvas.width - WIDTH).max(0.0) / 150.0;
            best = best.filter(|(least, _)| *least <= cost).or(Some((cost, pen)));
            if cost == 0.0 {
                break;
            }
            order.rotate_left(1);
            order.swap(0, trial * trial % self.nodes.len());
        }
        let Pen { canvas, weights, top, .. } = best.expect("there is a first trial").1;
        Canvas {
            body: format!(r#"<g transform="translate(0 {:.0})">{}{}</g>"#, 8.0 - top, canvas.body, weights.body),
            height: canvas.height - top + 8.0,
            ..canvas
        }
    }

    fn laid_out(&self, order: &[usize]) -> Pen<'_> {
        let mut graph = VisualGraph::new(Orientation::TopToBottom);
        let add = |&index: &usize| {
            let Node { label, detail, .. } = &self.nodes[index];
            let size = Point::new(width(&short(label, LETTERS)).max(0.9 * width(detail)) + 16.0, 42.0);
            let shape = ShapeKind::new_box("");
            let style = StyleAttr::simple();
            let element =
                Element::create_with_properties(shape, style, Orientation::LeftToRight, size, index.to_string());
            (index, graph.add_node(element))
        };
        let handles: std::collections::BTreeMap<usize, _> = order.iter().map(add).collect();
        for from in order {
            for (index, Arrow { to, .. }) in self.arrows.iter().enumerate().filter(|(_, arrow)| arrow.from == *from) {
                // Any label gives an arrow a point of its own between the ranks, which keeps opposite arrows apart.
                graph.add_edge(
                    LayoutArrow::simple_with_properties("  ", index.to_string()),
                    handles[from],
                    handles[to],
                );
            }
        }
        let mut pen = Pen {
            diagram: self,
            canvas: Canvas::new(0.0, 0.0),
            weights: Canvas::new(0.0, 0.0),
            top: f64::INFINITY,
            boxes: Vec::new(),
            labels: Vec::new(),
            curves: Vec::new(),
        };
        graph.do_it(false, false, false, &mut pen);
        pen
    }
}

/// A centre, and half the size.
type Area = (Point, Point);

fn touches((centre, half): Area, (other, other_half): Area) -> bool {
    (centre.x - other.x).abs() < half.x + other_half.x && (centre.y - other.y).abs() < half.y + other_half.y
}

/// Points along a path as [`Pen::draw_arrow`] is given it.
fn along(path: &[(Point, Point)]) -> Vec<Point> {
    let mut from = path[0].0;
    let mut out = path[0].1;
    let mut points = Vec::new();
    for &(into, to) in &path[1..] {
        points.extend((1..=16).map(|step| f64::from(step) / 16.0).map(|t| {
            let s = 1.0 - t;
            from.scale(s * s * s)
                .add(out.scale(3.0 * s * s * t))
                .add(into.scale(3.0 * s * t * t))
                .add(to.scale(t * t * t))
        }));
        from = to;
        out = to.scale(2.0).sub(into);
    }
    points
}

/// Draws what the layout places. An item's properties are its index.
struct Pen<'a> {
    diagram: &'a Diagram,
    canvas: Canvas,
    /// The labels of the weights, which are drawn over all arrows.
    weights: Canvas,
    top: f64,
    boxes: Vec<Area>,
    labels: Vec<Area>,
    curves: Vec<Vec<Point>>,
}

impl Pen<'_> {
    fn reach(&mut self, x: f64, y: f64) {
        self.canvas.width = self.canvas.width.max(x + 12.0);
        self.canvas.height = self.canvas.height.max(y + 10.0);
        self.top = self.top.min(y);
    }

    /// How many arrows run through a box, and weights lie on a box or on each other.
    fn collisions(&self) -> usize {
        let margin = Point::new(1.0, 1.0);
        let crossed = |curve: &Vec<Point>| {
            self.boxes
                .iter()
                .filter(|&&area| curve[3..curve.len() - 4].iter().any(|&at| touches(area, (at, margin))))
                .count()
        };
        let covered = |(index, &label): (usize, &Area)| {
            self.boxes.iter().chain(&self.labels[..index]).filter(|&&area| touches(area, label)).count()
        };
        self.curves.iter().map(crossed).chain(self.labels.iter().enumerate().map(covered)).sum()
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
        let x = corner.x + size.x / 2.0;
        let y = corner.y + size.y / 2.0;
        let quiet = r#"pointer-events="none""#;
        self.canvas.text((x, y - if detail.is_empty() { 0.0 } else { 7.0 }), "middle", quiet, &short(label, LETTERS));
        self.canvas.text((x, y + 9.0), "middle", &format!(r#"class="note" font-size="10" {quiet}"#), detail);
        self.boxes.push((Point::new(x, y), size.scale(0.5)));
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
        let Some(&Arrow { from, to, weight }) = item(&self.diagram.arrows, properties) else { return };
        let pair = |(a, b): &(Point, Point)| format!("{:.1} {:.1} {:.1} {:.1}", a.x, a.y, b.x, b.y);
        let first = path[0];
        let last = path[path.len() - 1];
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
        let points = along(path);
        if let Some(text) = weight.map(|weight| number(weight, 2)) {
            // The free place that is nearest to the middle.
            let half = Point::new(width(&text) / 2.0, 7.0);
            let middle = 16 * (path.len() / 2) - 1;
            let is_free =
                |&at: &usize| !self.boxes.iter().chain(&self.labels).any(|&area| touches(area, (points[at], half)));
            let place =
                points[(0..points.len()).filter(is_free).min_by_key(|at| at.abs_diff(middle)).unwrap_or(middle)];
            self.weights.text((place.x, place.y), "middle", r#"class="weight""#, &text);
            self.labels.push((place, half));
        }
        self.curves.push(points);
        for (a, b) in path {
            self.reach(a.x.max(b.x) + 12.0, a.y.max(b.y));
        }
    }

    fn draw_line(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn draw_circle(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn create_clip(&mut self, _: Point, _: Point, _: usize) -> ClipHandle {
        0
    }
}
