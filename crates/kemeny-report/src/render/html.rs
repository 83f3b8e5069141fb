//! An answer as a piece of a notebook, or as a page that needs no network.

use kemeny::Result;
use kemeny_plot::{Picture, escaped, svg};

use super::picture::alternatives;
use crate::{Answer, Grid, Page, Part, Value};

/// The most that a table shows.
const PAGE_ROWS: usize = 200;
const NOTEBOOK_ROWS: usize = 15;
const COLUMNS: usize = 30;

fn table(grid: &Grid, most: usize) -> String {
    let rows = grid.leading(most);
    let width = grid.header().len().min(COLUMNS);
    let cell = |value: Value| match value {
        Value::Number(_) | Value::Count(_) => {
            format!(r#"<td class="number" data-value="{:e}">{}</td>"#, value.to_f64(), escaped(&value.to_string()))
        }
        _ => format!("<td>{}</td>", escaped(&value.to_string())),
    };
    let first: Vec<Value> = rows.first().map_or(Vec::new(), |&row| grid.row(row).take(width).collect());
    let heading = |(column, name): (usize, &&str)| {
        let class = if matches!(first.get(column), Some(Value::Number(_) | Value::Count(_))) { "number" } else { "" };
        format!(r#"<th class="{class}" tabindex="0">{}</th>"#, escaped(name))
    };
    let head: String = grid.header()[..width].iter().enumerate().map(heading).collect();
    let body: String = rows
        .iter()
        .map(|&row| format!("<tr>{}</tr>", grid.row(row).take(width).map(cell).collect::<String>()))
        .collect();
    let which = if grid.is_ranked() { "largest" } else { "first" };
    let is_cut = rows.len() < grid.height() || width < grid.header().len();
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
        Part::Grid(grid) => table(grid, NOTEBOOK_ROWS),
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
    let page = answer.page()?;
    let mut findings = String::new();
    let mut tables = String::new();
    let mut caption = "";
    for part in page.parts() {
        match part {
            Part::Paragraph(text) => {
                // A last sentence that ends in a colon belongs to its table.
                let end = if text.ends_with(':') { text.rfind(". ").map_or(0, |stop| stop + 1) } else { text.len() };
                (findings, caption) =
                    (findings + &if end > 0 { paragraph(&text[..end]) } else { String::new() }, text[end..].trim());
            }
            Part::Grid(grid) => tables += &(paragraph(std::mem::take(&mut caption)) + &table(grid, PAGE_ROWS)),
        }
    }
    findings.extend(page.highlights.iter().map(|sentence| paragraph(sentence)));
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
    let found_by = match &*accuracy.field("method").to_string() {
        "exact" => "computing in fractions, and have no error".into(),
        "elimination" => "elimination without subtraction, which keeps about 12 significant digits".into(),
        "iteration" => format!("iteration, with a proved relative error of at most {}", accuracy.field("bound")),
        _ => return Ok(answer.method.into()),
    };
    Ok(format!("Classes come from the graph of transitions. Probabilities and times come from {found_by}."))
}
