//! Lines, dots, bars and shaded cells.

use crate::frame::{Axis, Frame};
use crate::svg::{Canvas, WIDTH, number, short, width};

/// The dash pattern of each series in turn. There are as many colours.
const DASHES: [&str; 6] = ["none", "7 3", "2 3", "9 3 2 3", "4 4", "1 2"];
/// A line of more points than this has no dots to hover over.
const HOVERED: usize = 120;

/// How a series is drawn.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Style {
    /// Joined, but not across a point that is not finite.
    Line,
    /// Each point alone.
    Dots,
    /// A column from 0 to each point.
    Columns,
}

/// Points that belong together. One without a name is not in the legend.
#[derive(Debug, Clone)]
pub struct Series {
    /// The series' name in the legend.
    pub name: String,
    /// How it is drawn.
    pub style: Style,
    /// The x and y of each point.
    pub points: Vec<(f64, f64)>,
}

impl Series {
    /// A series with this name, style and points.
    pub fn new(name: impl Into<String>, style: Style, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { name: name.into(), style, points: points.into_iter().collect() }
    }
}

/// Series on two axes.
#[derive(Debug, Clone)]
pub struct Chart {
    /// The name of the horizontal axis.
    pub x_axis: String,
    /// The name of the vertical axis.
    pub y_axis: String,
    /// The series, of which the first six have colours of their own.
    pub series: Vec<Series>,
    /// Whether the axes are equally long.
    pub is_square: bool,
    /// Whether the axis up reaches 0, as it does anyway for columns.
    pub shows_zero: bool,
}

impl Chart {
    pub(crate) fn draw(&self) -> Canvas {
        let points = || self.series.iter().flat_map(|series| &series.points).filter(|(x, y)| (x + y).is_finite());
        let floor = (self.shows_zero || self.series.iter().any(|series| series.style == Style::Columns)).then_some(0.0);
        let x = Axis::around(&self.x_axis, points().map(|point| point.0));
        let y = Axis::around(&self.y_axis, points().map(|point| point.1).chain(floor));
        let mut frame = Frame::new(&x, &y, if self.is_square { (300.0, 300.0) } else { (WIDTH - 130.0, 240.0) }, 0.0);
        let mut legend = Canvas::new(WIDTH, 0.0);
        let mut next = WIDTH;
        for (index, Series { name, style, points }) in self.series.iter().enumerate() {
            let colour = format!(r#"class="c{}""#, index % DASHES.len());
            let mut path = String::new();
            let mut pen = 'M';
            let stroke = format!(
                r#"{colour} stroke-width="{}" stroke-dasharray="{}""#,
                if points.len() > HOVERED { 1 } else { 2 },
                DASHES[if name.is_empty() { 0 } else { index % DASHES.len() }]
            );
            for &(x, y) in points {
                let (across, up) = frame.at(x, y);
                let hover =
                    format!("{name}{}{}: {}", if name.is_empty() { "" } else { ", " }, number(x, 6), number(y, 6));
                if !(across + up).is_finite() {
                    pen = 'M';
                } else if *style == Style::Columns {
                    let thickness = (400.0 / points.len() as f64).clamp(1.0, 24.0);
                    let base = frame.at(x, 0.0).1;
                    frame.canvas.rectangle(
                        (across - thickness / 2.0, up.min(base)),
                        (thickness, (base - up).abs()),
                        &colour,
                        &hover,
                    );
                } else {
                    path += &format!("{}{across:.1} {up:.1}", std::mem::replace(&mut pen, 'L'));
                    if *style == Style::Dots || points.len() <= HOVERED {
                        frame.canvas.mark(
                            "circle",
                            &format!(
                                r#"cx="{across:.1}" cy="{up:.1}" r="4" fill="currentColor" fill-opacity="{}" {colour}"#,
                                if *style == Style::Dots { 0.8 } else { 0.0 }
                            ),
                            &hover,
                        );
                    }
                }
            }
            if *style == Style::Line {
                frame.canvas.line(&path, &format!(r#"{stroke} pointer-events="none""#), "");
            }
            let label = short(name, 24);
            if !name.is_empty() && self.series.len() > 1 {
                if next + width(&label) + 44.0 > WIDTH {
                    next = 10.0;
                    legend.height += 18.0;
                }
                let key = if *style == Style::Line { stroke } else { format!(r#"{colour} stroke-width="8""#) };
                legend.line(&format!("M{next} {}h24", legend.height - 9.0), &key, name);
                legend.text((next + 29.0, legend.height - 9.0), "start", "", &label);
                next += width(&label) + 44.0;
            }
        }
        legend.above(frame.canvas)
    }
}

/// A labelled value.
#[derive(Debug, Clone)]
pub struct Bar {
    /// On its left: a label, or those that an arrow leads through.
    pub labels: Vec<String>,
    /// Its length.
    pub value: f64,
    /// The lower and upper end of an interval that is drawn over the bar.
    pub interval: Option<(f64, f64)>,
}

pub(crate) fn bars(bars: &[Bar], axis: &str) -> Canvas {
    // The marks keep the arrow pointing the right way between labels that run from right to left.
    let label = |Bar { labels, .. }: &Bar| {
        labels.iter().map(|label| short(label, 12 + 18 / labels.len())).collect::<Vec<_>>().join("\u{200e} → \u{200e}")
    };
    let labels: Vec<String> = bars.iter().map(label).collect();
    let count = bars.len() as f64;
    let left = labels.iter().map(|label| width(label)).fold(0.0, f64::max);
    let values = bars
        .iter()
        .flat_map(|bar| [0.0, bar.value].into_iter().chain(bar.interval.into_iter().flat_map(<[f64; 2]>::from)));
    let mut frame = Frame::new(
        &Axis::around(axis, values),
        &Axis::around("", [-0.5, count - 0.5].into_iter()),
        (WIDTH - 50.0 - left, 20.0 * count + 4.0),
        left,
    );
    for (index, (bar, label)) in bars.iter().zip(labels).enumerate() {
        let (zero, y) = frame.at(0.0, count - 1.0 - index as f64);
        let end = |value: f64| frame.at(value, 0.0).0;
        let tip = end(bar.value);
        let ends = bar.interval.map(|(low, high)| (end(low), end(high))).filter(|(low, high)| (low + high).is_finite());
        let hover = format!(
            "{}: {}{}",
            bar.labels.join(" → "),
            number(bar.value, 6),
            bar.interval.map_or(String::new(), |(low, high)| format!(" ({} to {})", number(low, 4), number(high, 4)))
        );
        frame.canvas.rectangle((zero.min(tip), y - 7.0), ((tip - zero).abs(), 14.0), r#"class="c0""#, &hover);
        if let Some((low, high)) = ends {
            frame.canvas.line(&format!("M{low:.1} {:.1}v8v-4H{high:.1}v4v-8", y - 4.0), "", &hover);
        }
        frame.canvas.text((left + 4.0, y), "end", "", &label);
    }
    frame.canvas
}

/// A table of shades from 0 to 1.
#[derive(Debug, Clone)]
pub struct Heat {
    /// The axis down the left side.
    pub rows: HeatAxis,
    /// The axis along the top.
    pub columns: HeatAxis,
    /// The cells that are shaded. The others are empty.
    pub cells: Vec<Cell>,
}

/// The rows or the columns of a [`Heat`].
#[derive(Debug, Clone)]
pub struct HeatAxis {
    /// The name of the axis.
    pub name: String,
    /// A label for each row or column. They are written out if there is room.
    pub labels: Vec<String>,
}

/// A shaded cell of a [`Heat`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cell {
    /// The index of the cell's row.
    pub row: usize,
    /// The index of the cell's column.
    pub column: usize,
    /// The shade, from 0 to 1.
    pub value: f64,
}

impl Heat {
    pub(crate) fn draw(&self) -> Canvas {
        let rows = self.rows.labels.len() as f64;
        let columns = self.columns.labels.len() as f64;
        let side = (420.0 / rows.max(columns)).min(44.0);
        // Where cells are smaller than letters, only some rows and columns have their labels.
        let stride = (14.0 / side).ceil() as usize;
        let [beside, over] = [&self.rows.labels, &self.columns.labels].map(|labels| {
            let middles = (0..).map(|index| side * (f64::from(index) + 0.5));
            middles.zip(labels).step_by(stride).map(|(middle, label)| (middle, short(label, 20))).collect::<Vec<_>>()
        });
        let [widest, highest] =
            [&beside, &over].map(|labels| labels.iter().map(|(_, label)| width(label)).fold(0.0, f64::max));
        let is_level = highest < side * stride as f64;
        let left = 34.0 + widest;
        let top = 30.0 + if is_level { 12.0 } else { highest };
        let shows_values = side >= 42.0 && self.cells.iter().any(|cell| cell.value != 1.0);
        let mut canvas = Canvas::new(left + side * columns + 10.0, top + side * rows + 14.0);
        canvas.rectangle((left, top), (side * columns, side * rows), r#"fill-opacity=".05""#, "");
        for &Cell { row, column, value } in &self.cells {
            let x = left + side * column as f64;
            let y = top + side * row as f64;
            let hover = format!("{}, {}: {}", self.rows.labels[row], self.columns.labels[column], number(value, 6));
            canvas.rectangle(
                (x, y),
                (side, side),
                &format!(r#"class="c0" fill-opacity="{:.2}""#, 0.12 + 0.78 * value.sqrt()),
                &hover,
            );
            if shows_values {
                canvas.text(
                    (x + side / 2.0, y + side / 2.0),
                    "middle",
                    r#"font-size="11" pointer-events="none""#,
                    &if value < 0.001 { format!("{value:.0e}") } else { number(value, 2) },
                );
            }
        }
        for (middle, label) in beside.iter() {
            canvas.text((left - 5.0, top + middle), "end", "", label);
        }
        for (middle, label) in &over {
            if is_level {
                canvas.text((left + middle, top - 10.0), "middle", "", label)
            } else {
                canvas.upright((left + middle, top - 5.0), "start", label)
            }
        }
        canvas.upright((14.0, top + side * rows / 2.0), "middle", &self.rows.name);
        canvas.text((left + side * columns / 2.0, 10.0), "middle", "", &self.columns.name);
        canvas
    }
}
