//! One answer in each medium.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use kemeny::{Figures, Number, States};
use kemeny_report::render::{self, Extent};
use kemeny_report::{Answer, Builder, Grid, Page, Value, pictures};

const MARKUP: &str = "<script>&";
const FORMULA: &str = "=1+1";

fn answer() -> Answer {
    let states = States::labelled([MARKUP, FORMULA, "plain"]).unwrap();
    let numbers = [0.25.into(), Number::Infinite, Number::Undefined];
    let mut answer = Builder::new(Figures::new(&states, move |state| numbers[state].clone()));
    answer.add("mean", |means| Ok(means.clone()));
    answer.aside("aside", |_| Ok(true));
    answer.offer("dear", false, |_| Ok(1.0));
    answer.draw(|_, answer| Ok(pictures::bars("Means", "steps", &answer.get("mean")?, &Value::NULL)));
    answer.finish("Example", |means, _| {
        let mut page = Page::saying(format!("From '{MARKUP}', use `exact`."));
        page.show(Grid::by_state("state", means.states()).column("mean", means.clone()));
        Ok(page)
    })
}

fn written(write: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn json_has_the_listed_values_alone() {
    let answer = answer();
    let json = written(|out| render::write_json(&answer.record().unwrap(), out));
    assert_eq!(json, r#"{"mean":{"<script>&":0.25,"=1+1":"inf","plain":null}}"#);
    assert_eq!(answer.stored().collect::<Vec<_>>(), ["mean", "aside"]);
    assert_eq!(answer.get("dear").unwrap().to_string(), "1");
}

#[test]
fn labels_stay_text_in_every_medium() {
    let answer = answer();
    let grid = answer.page().unwrap().main_grid().unwrap();
    assert!(written(|out| render::write_csv(&grid, out)).contains("\n'=1+1,"));
    let fragment = render::fragment(&answer.page().unwrap());
    for text in [fragment, render::plot(&answer).unwrap(), render::report(&answer, MARKUP).unwrap()] {
        assert!(text.contains(&kemeny_plot::escaped(MARKUP)) && !text.contains(MARKUP), "{text}");
    }
}

#[test]
fn a_page_spells_options_as_it_is_told() {
    let answer = answer().spelled(|text| kemeny::message::spelled(text, |option| Some(format!("--{}", option.name))));
    let text = written(|out| render::write_text(&answer.page().unwrap(), Extent::Whole, out));
    assert!(text.starts_with("From '<script>&', use --exact."), "{text}");
}

#[test]
fn a_value_is_computed_once_and_only_when_read() {
    let calls = Arc::new(AtomicUsize::new(0));
    let mut answer = Builder::new(calls.clone());
    answer.add("calls", |calls| Ok(calls.fetch_add(1, Ordering::Relaxed)));
    let answer = answer.finish("Example", |_, _| Ok(Page::default()));
    assert_eq!(calls.load(Ordering::Relaxed), 0);
    answer.get("calls").unwrap();
    answer.record().unwrap();
    assert_eq!(calls.load(Ordering::Relaxed), 1);
}

#[test]
fn rounding_never_makes_a_chance_certain() {
    assert_eq!(Value::from(0.999_999_99).to_string(), "0.99999999");
    assert_eq!(Value::range(&0.50012.into(), &0.50034.into()).to_string(), "0.50012 to 0.50034");
}
