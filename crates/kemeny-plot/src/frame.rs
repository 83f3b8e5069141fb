//! Axes with their ticks and names.

use std::ops::Range;

use plotters::prelude::*;

use crate::svg::{Canvas, number, short, width};

/// A numeric axis.
pub struct Axis<'a> {
    /// An axis without one has no ticks.
    pub name: &'a str,
    range: Range<f64>,
    is_whole: bool,
}

impl<'a> Axis<'a> {
    /// Just wider than the finite ones among these values.
    pub fn around(name: &'a str, values: impl Iterator<Item = f64> + Clone) -> Self {
        let values = values.filter(|value| value.abs() < 1e300);
        let (low, high) = values
            .clone()
            .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| (low.min(value), high.max(value)));
        let (low, high) = if low <= high { (low, high) } else { (0.0, 1.0) };
        let margin =
            if high - low > 1e-9 * high.abs().max(1e-290) { (high - low) / 30.0 } else { (high.abs() / 10.0).max(0.5) };
        Self {
            name,
            range: low - margin..high + margin,
            is_whole: high > low && values.clone().all(|value| value.fract() == 0.0),
        }
    }

    fn tick(&self, value: f64) -> String {
        let span = self.range.end - self.range.start;
        let size = self.range.end.abs().max(self.range.start.abs());
        match value {
            _ if self.name.is_empty() || (self.is_whole && (value - value.round()).abs() > 1e-6) => String::new(),
            _ if value.abs() < 1e-9 * span => "0".into(),
            _ => number(value, 3 + (size / span).log10().max(0.0) as usize),
        }
    }
}

/// A canvas with axes on it.
pub struct Frame {
    pub canvas: Canvas,
    values: [Range<f64>; 2],
    pixels: [Range<f64>; 2],
}

impl Frame {
    /// The plotting area has this size, and `left` is any room for labels beside the ticks'.
    pub fn new(x: &Axis, y: &Axis, (wide, high): (f64, f64), left: f64) -> Self {
        let ticks = plotters::coord::ranged1d::Ranged::key_points(
            &plotters::coord::types::RangedCoordf64::from(y.range.clone()),
            7,
        );
        let left = left
            + ticks.into_iter().map(|value| width(&y.tick(value))).fold(0.0, f64::max)
            + if y.name.is_empty() { 12.0 } else { 38.0 };
        let mut canvas = Canvas::new(left + wide + 30.0, high + 54.0);
        let mut drawn = String::new();
        let draw = |drawn: &mut String| -> Option<(Range<i32>, Range<i32>)> {
            let area = SVGBackend::with_string(drawn, (canvas.width as u32, canvas.height as u32)).into_drawing_area();
            let mut builder = ChartBuilder::on(&area);
            let mut chart = builder
                .margin_top(6)
                .margin_right(30)
                .x_label_area_size(48)
                .y_label_area_size(left as u32)
                .build_cartesian_2d(x.range.clone(), y.range.clone())
                .ok()?;
            let x_tick = |value: &f64| x.tick(*value);
            let y_tick = |value: &f64| y.tick(*value);
            let mut mesh = chart.configure_mesh();
            mesh.x_labels(7)
                .y_labels(if y.name.is_empty() { 0 } else { 7 })
                .x_label_formatter(&x_tick)
                .y_label_formatter(&y_tick);
            mesh.max_light_lines(0)
                .bold_line_style(BLACK.mix(0.1))
                .axis_style(BLACK.mix(0.6))
                .label_style(("sans-serif", 15))
                .draw()
                .ok()?;
            Some(chart.plotting_area().get_pixel_range())
        };
        let (across, down) = draw(&mut drawn).unwrap_or_default();
        canvas.body = drawn
            .split_once('>')
            .map_or("", |(_, inner)| inner)
            .replace("</svg>", "")
            .replace("#000000", "currentColor")
            .replace('\n', "");
        canvas.text((left + wide / 2.0, high + 44.0), "middle", "", &short(x.name, 60));
        canvas.upright((14.0, 6.0 + high / 2.0), "middle", &short(y.name, 30));
        Self {
            canvas,
            values: [x.range.clone(), y.range.clone()],
            pixels: [across.start.into()..(across.end - 1).into(), (down.end - 1).into()..down.start.into()],
        }
    }

    /// Where a point lies on the canvas.
    pub fn at(&self, x: f64, y: f64) -> (f64, f64) {
        let along = |axis: usize, value: f64| {
            let values = &self.values[axis];
            let pixels = &self.pixels[axis];
            pixels.start + (value - values.start) / (values.end - values.start) * (pixels.end - pixels.start)
        };
        (along(0, x), along(1, y))
    }
}
