//! Writing SVG. All text passes through [`escaped`].

use unicode_width::UnicodeWidthChar;

pub const WIDTH: f64 = 640.0;
/// The width of a small letter, generously.
const LETTER: f64 = 7.4;

/// Okabe and Ito's colours, which colour-blind readers can tell apart. Lines differ in their dashes too.
const STYLE: &str = ".kemeny{font:12px sans-serif;color:#1c1c1c;--paper:#fff;background:var(--paper);max-width:100%;height:auto}\
    @media screen and (prefers-color-scheme:dark){.kemeny{color:#e6e6e6;--paper:#17191c}}\
    .kemeny .weight{font-size:11px;stroke:var(--paper);stroke-width:5;paint-order:stroke}\
    .kemeny text{fill:currentColor}.kemeny .title{font-size:15px;font-weight:600}.kemeny .note{opacity:.75}\
    .kemeny .c0{color:#2b8ccc}.kemeny .c1{color:#e69f00}.kemeny .c2{color:#009e73}.kemeny .c3{color:#cc79a7}\
    .kemeny .c4{color:#d55e00}.kemeny .c5{color:#888}";

/// Text that stays text in HTML and SVG, within an attribute too.
pub fn escaped(text: &str) -> String {
    let safe = |letter: char| match letter {
        '&' | '<' | '>' | '"' | '\'' => format!("&#{};", u32::from(letter)),
        _ if letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}') => " ".into(),
        _ => letter.into(),
    };
    text.chars().map(safe).collect()
}

/// Text cut in the middle to the width of so many small letters, since labels often differ only at their ends.
pub fn short(text: &str, letters: usize) -> String {
    let most = LETTER * letters as f64;
    let half = |letters: &mut dyn Iterator<Item = char>| {
        let mut used = 0.0;
        let fits = |&letter: &char| {
            used += letter_width(letter);
            2.0 * used < most - LETTER
        };
        letters.take_while(fits).collect::<Vec<char>>()
    };
    if width(text) <= most {
        return text.into();
    }
    half(&mut text.chars()).into_iter().chain(['…']).chain(half(&mut text.chars().rev()).into_iter().rev()).collect()
}

/// The reader's font is not known, so this is about the most that the common ones take.
fn letter_width(letter: char) -> f64 {
    match letter {
        ' ' | '.' | ',' | 'i' | 'j' | 'l' | 't' | 'f' | 'r' => 0.7 * LETTER,
        _ if "MWmw@%…→ЖШЩЮФМжшщюф".contains(letter) => 1.7 * LETTER,
        _ if letter.is_uppercase() => 1.3 * LETTER,
        _ => LETTER * letter.width().unwrap_or(1) as f64,
    }
}

pub fn width(text: &str) -> f64 {
    text.chars().map(letter_width).sum()
}

/// To so many significant digits.
pub fn number(value: f64, digits: usize) -> String {
    let rounded: f64 = format!("{value:.0$e}", digits - 1).parse().unwrap_or(value);
    if rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs()) {
        (rounded + 0.0).to_string()
    } else {
        format!("{rounded:e}")
    }
}

pub struct Canvas {
    pub width: f64,
    pub height: f64,
    pub body: String,
}

impl Canvas {
    pub fn new(width: f64, height: f64) -> Self {
        Self { width, height, body: String::new() }
    }

    /// An element with its attributes, and what hovering over it shows.
    pub fn mark(&mut self, element: &str, attributes: &str, hover: &str) {
        self.body += &if hover.is_empty() {
            format!("<{element} {attributes}/>")
        } else {
            format!("<{element} {attributes}><title>{}</title></{element}>", escaped(hover))
        };
    }

    pub fn rectangle(&mut self, (x, y): (f64, f64), (width, height): (f64, f64), attributes: &str, hover: &str) {
        self.mark(
            "rect",
            &format!(
                r#"x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" fill="currentColor" {attributes}"#
            ),
            hover,
        );
    }

    pub fn line(&mut self, path: &str, attributes: &str, hover: &str) {
        self.mark("path", &format!(r#"d="{path}" fill="none" stroke="currentColor" {attributes}"#), hover);
    }

    pub fn text(&mut self, (x, y): (f64, f64), anchor: &str, attributes: &str, text: &str) {
        self.body += &format!(
            r#"<text x="{x:.1}" y="{y:.1}" dy=".35em" text-anchor="{anchor}" {attributes}>{}</text>"#,
            escaped(text)
        );
    }

    /// Text that reads upwards.
    pub fn upright(&mut self, (x, y): (f64, f64), anchor: &str, text: &str) {
        self.text((x, y), anchor, &format!(r#"transform="rotate(-90 {x:.1} {y:.1})""#), text);
    }

    pub fn above(self, other: Self) -> Self {
        let body = format!(r#"{}<g transform="translate(0 {:.0})">{}</g>"#, self.body, self.height, other.body);
        Self { width: self.width.max(other.width), height: self.height + other.height, body }
    }

    pub fn captioned(self, title: &str, note: &str) -> Self {
        let mut head = Self::new(1.4 * width(title) + 20.0, 36.0);
        let mut foot = Self::new(width(note) + 20.0, if note.is_empty() { 8.0 } else { 28.0 });
        head.text((10.0, 18.0), "start", r#"class="title""#, title);
        foot.text((10.0, 10.0), "start", r#"class="note""#, note);
        head.above(self).above(foot)
    }

    pub fn document(self, name: &str) -> String {
        let Self { width, height, body } = self;
        let size = format!(r#"width="{width:.0}" height="{height:.0}" viewBox="0 0 {width:.0} {height:.0}""#);
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" class="kemeny" role="img" aria-label="{}" {size}><style>{STYLE}</style>{body}</svg>"#,
            escaped(name)
        )
    }
}
