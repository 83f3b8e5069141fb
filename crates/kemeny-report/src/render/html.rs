//! An answer as a picture, as a piece of a notebook, or as a page that needs no network.

use kemeny::{Error, Result};
use kemeny_plot::{Picture, escaped, svg};

use crate::{Answer, Grid, Page, Part, Value};

/// The most rows of a table on a page and in a notebook, and its most columns.
const ROWS: (usize, usize) = (200, 15);
const COLUMNS: usize = 30;

/// The answer's pictures as one SVG document. Of alternatives, it has the first.
pub fn plot(answer: &Answer) -> Result<String> {
    let pictures = answer.pictures()?;
    if pictures.is_empty() {
        return Err(Error::Invalid("this answer has nothing to plot".into()));
    }
    Ok(svg(alternatives(&pictures).map(|same| &same[0])))
}

fn alternatives(pictures: &[Picture]) -> impl Iterator<Item = &[Picture]> {
    pictures.chunk_by(|a, b| a.choice.is_some() && a.title == b.title)
}

fn table(grid: &Grid, most: usize) -> String {
    let (rows, width) = (grid.leading(most), grid.header().len().min(COLUMNS));
    let cell = |value: Value| match value {
        Value::Number(_) | Value::Count(_) => {
            format!(r#"<td class="number" data-value="{:e}">{}</td>"#, value.to_f64(), escaped(&value.to_string()))
        }
        _ => format!("<td>{}</td>", escaped(&value.to_string())),
    };
    let head: String =
        grid.header()[..width].iter().map(|name| format!(r#"<th tabindex="0">{}</th>"#, escaped(name))).collect();
    let body: String = rows
        .iter()
        .map(|&row| format!("<tr>{}</tr>", grid.row(row).take(width).map(cell).collect::<String>()))
        .collect();
    let (which, is_cut) =
        (if grid.is_ranked() { "largest" } else { "first" }, rows.len() < grid.height() || width < grid.header().len());
    let cut = format!(
        "<p><small>The {which} {} of {} rows, and {width} of {} columns.</small></p>",
        rows.len(),
        grid.height(),
        grid.header().len()
    );
    format!(
        r#"<div class="scroll"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>{}"#,
        if is_cut { &cut } else { "" }
    )
}

fn paragraph(text: &str) -> String {
    format!("<p>{}</p>", escaped(text))
}

/// The summary, for a notebook.
pub fn fragment(page: &Page) -> String {
    let part = |part: &Part| match part {
        Part::Paragraph(text) => paragraph(text),
        Part::Grid(grid) => table(grid, ROWS.1),
    };
    page.parts().iter().map(part).collect()
}

fn figure(same: &[Picture]) -> String {
    let options: String = same
        .iter()
        .filter_map(|picture| picture.choice.as_ref())
        .map(|choice| format!("<option>{}</option>", escaped(choice)))
        .collect();
    let picker =
        if same.len() > 1 { format!("<label>Start in <select>{options}</select></label>") } else { String::new() };
    let drawn: String = same
        .iter()
        .enumerate()
        .map(|(rank, picture)| format!("<div{}>{}</div>", if rank > 0 { " hidden" } else { "" }, svg([picture])))
        .collect();
    format!("<figure>{picker}{drawn}</figure>")
}

/// The findings, the pictures, the tables, and how it was all made. `command` makes it again.
pub fn report(answer: &Answer, command: &str) -> Result<String> {
    let (page, mut findings, mut tables, mut caption) = (answer.page()?, String::new(), String::new(), "");
    for part in page.parts() {
        match part {
            Part::Paragraph(text) => {
                // A last sentence that ends in a colon belongs to its table.
                let end = if text.ends_with(':') { text.rfind(". ").map_or(0, |stop| stop + 1) } else { text.len() };
                (findings, caption) =
                    (findings + &if end > 0 { paragraph(&text[..end]) } else { String::new() }, text[end..].trim());
            }
            Part::Grid(grid) => tables += &(paragraph(std::mem::take(&mut caption)) + &table(grid, ROWS.0)),
        }
    }
    let figures: String = alternatives(&answer.pictures()?).map(figure).collect();
    let section = |title: &str, body: String| if body.is_empty() { body } else { format!("<h2>{title}</h2>{body}") };
    let made = format!(
        "{}<p>Kemeny {} makes this page again with:</p><pre>{}</pre>",
        paragraph(&method(answer)?),
        env!("CARGO_PKG_VERSION"),
        escaped(command)
    );
    let title = format!("Kemeny: {}", answer.name().to_lowercase());
    Ok(format!(
        r#"<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1"><link rel="icon" href="data:,"><title>{title}</title><style>{}</style><main><h1>{title}</h1>{findings}{}{}{}</main><script>{}</script></html>"#,
        include_str!("report.css"),
        section("Pictures", figures),
        section("Tables", tables),
        section("How it was computed", made),
        include_str!("report.js"),
    ))
}

fn method(answer: &Answer) -> Result<String> {
    let accuracy = answer.if_asked("accuracy")?.unwrap_or(Value::NULL);
    Ok(match (answer.name(), &*accuracy.field("method").to_string()) {
        (_, "exact") => "Classes come from the graph of transitions. All other figures were computed in fractions, and have no error.".into(),
        (_, "elimination") => "Classes come from the graph of transitions. Probabilities and times come from elimination without subtraction, which keeps about 12 significant digits.".into(),
        (_, "iteration") => format!("Classes come from the graph of transitions. Probabilities and times come from iteration, with a proved relative error of at most {}.", accuracy.field("bound")),
        ("Fit", _) => "Probabilities are shares of the counted transitions, with Wilson's intervals. Tests use Pearson's statistic, simulated where counts are small. Intervals of the long run come from chains drawn from the counts' Dirichlet law.".into(),
        ("Samples", _) => "Figures are means over Markov chains after burn-in. Standard errors allow for correlation; a run passes once split R-hat is at most 1.01 and there are enough effective draws.".into(),
        _ => "A figure with a standard error is estimated from random draws. The others come from closed forms or the solver.".into(),
    })
}

/// Writes a picture or a page, whose name must have this extension.
pub fn save(path: &std::path::Path, extension: &str, text: &str) -> kemeny_io::Result<()> {
    if !extension.starts_with(&kemeny_io::extension(path)) {
        return Err(Error::Invalid(format!(
            "{} would hold {extension}, so its name must end in .{extension}",
            path.display()
        ))
        .into());
    }
    kemeny_io::write_file(path, |out| Ok(out.write_all(text.as_bytes())?))
}
