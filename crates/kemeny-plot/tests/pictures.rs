//! Each kind of drawing, on awkward input.

use kemeny_plot::{
    Arrow, Bar, Cell, Chart, Diagram, Drawing, Heat, HeatAxis, Node, Picture, Series, Style, escaped, svg,
};

const MARKUP: &str = "<b>\"&";

fn drawings(value: f64) -> [Drawing; 4] {
    let series = vec![Series::new(MARKUP, Style::Line, [(0.0, value), (1.0, value)])];
    let axis = || HeatAxis { name: "state".into(), labels: vec![MARKUP.into(), "b".into()] };
    let node = |label: &str| Node { label: label.into(), detail: label.into(), closed_class: Some(0) };
    let arrows = [(0, 1), (1, 0), (1, 1)].map(|(from, to)| Arrow { from, to, weight: Some(value) });
    [
        Drawing::Chart(Chart { x_axis: MARKUP.into(), y_axis: "y".into(), series, is_square: false, shows_zero: true }),
        Drawing::Bars(vec![Bar { labels: vec![MARKUP.into()], value, interval: Some((value, value)) }], "share".into()),
        Drawing::Heat(Heat { rows: axis(), columns: axis(), cells: vec![Cell { row: 0, column: 1, value }] }),
        Drawing::Diagram(Diagram { nodes: vec![node(MARKUP), node("b")], arrows: arrows.into() }),
    ]
}

#[test]
fn labels_stay_text() {
    assert!(!escaped(MARKUP).contains(['<', '>', '"']));
    for drawing in drawings(0.5) {
        let document = svg([&Picture::new("A title", drawing)]);
        assert!(document.contains(&escaped(MARKUP)) && !document.contains("<b>"), "{document}");
    }
}

#[test]
fn values_with_no_spread_or_of_any_size_have_finite_places() {
    for value in [0.0, 1e-300, 1.0] {
        for drawing in drawings(value) {
            let document = svg([&Picture::new("A title", drawing)]);
            assert!(document.starts_with("<svg") && document.trim_end().ends_with("</svg>"));
            assert!(!document.contains("NaN") && !document.contains("\"inf"), "{value}: {document}");
        }
    }
}

#[test]
fn a_picture_is_the_same_each_time() {
    let pictures = drawings(0.25).map(|drawing| Picture::new("A title", drawing).noting(true, "A note."));
    assert_eq!(svg(&pictures), svg(&pictures));
    assert_eq!(svg(&pictures).matches("A note.").count(), 4);
}
