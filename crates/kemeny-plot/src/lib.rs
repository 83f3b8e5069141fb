//! Pictures as SVG. plotters sets the axes and layout-rs places the diagrams; every mark has a title to hover over.
//!
//! ```
//! use kemeny_plot::{Bar, Drawing, Picture};
//!
//! let bar = Bar { labels: vec!["dry & warm".into()], value: 0.7, interval: Some((0.6, 0.8)) };
//! let picture = Picture::new("The long run", Drawing::Bars(vec![bar], "share of time".into()));
//! assert!(kemeny_plot::svg([&picture]).contains("dry &#38; warm"));
//! ```

mod diagram;
mod frame;
mod marks;
mod svg;

pub use diagram::{Arrow, Diagram, Node};
pub use marks::{Bar, Cell, Chart, Heat, HeatAxis, Series, Style};
pub use svg::escaped;

/// One picture, with its title above and any note below.
#[derive(Debug, Clone)]
pub struct Picture {
    /// What it shows.
    pub title: String,
    /// What it leaves out, or how to read it.
    pub note: String,
    /// Pictures with the same title are alternatives, which this tells apart.
    pub choice: Option<String>,
    /// Its contents.
    pub drawing: Drawing,
}

/// The kinds of picture.
#[derive(Debug, Clone)]
pub enum Drawing {
    /// Series on two numeric axes.
    Chart(Chart),
    /// A bar for each label, and the name of their axis.
    Bars(Vec<Bar>, String),
    /// Shaded cells.
    Heat(Heat),
    /// Boxes and arrows.
    Diagram(Diagram),
}

impl Picture {
    /// A picture with no note.
    pub fn new(title: impl Into<String>, drawing: Drawing) -> Self {
        Self { title: title.into(), note: String::new(), choice: None, drawing }
    }

    /// This picture with a note below it, if `is_needed`.
    pub fn noting(self, is_needed: bool, note: impl Into<String>) -> Self {
        if is_needed { Self { note: note.into(), ..self } } else { self }
    }

    fn canvas(&self) -> svg::Canvas {
        let drawn = match &self.drawing {
            Drawing::Chart(chart) => chart.draw(),
            Drawing::Bars(bars, axis) => marks::bars(bars, axis),
            Drawing::Heat(heat) => heat.draw(),
            Drawing::Diagram(diagram) => diagram.draw(),
        };
        let title = self
            .choice
            .as_ref()
            .map_or(self.title.clone(), |choice| format!("{} {}", self.title, svg::short(choice, 30)));
        drawn.captioned(&title, &self.note)
    }
}

/// Pictures one below another, as one document that suits light and dark.
pub fn svg<'a>(pictures: impl IntoIterator<Item = &'a Picture>) -> String {
    let pictures: Vec<&Picture> = pictures.into_iter().collect();
    let name = pictures.iter().map(|picture| picture.title.as_str()).collect::<Vec<_>>().join("; ");
    pictures.iter().fold(svg::Canvas::new(svg::WIDTH, 0.0), |all, picture| all.above(picture.canvas())).document(&name)
}
