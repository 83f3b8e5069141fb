//! Input and questions that have no answer.

use std::ops::ControlFlow;
use std::sync::Arc;

use kemeny::{Chain, Error, Forecast, Fraction, Monitor, Passage, Settings};

use crate::chains::{Shape, from_weights, parsed};

fn refusal(rows: &[[f64; 2]]) -> String {
    Chain::from_rows(rows).unwrap_err().to_string()
}

#[test]
fn rows_pass_only_as_far_as_rounding_explains() {
    assert!(Chain::from_rows(&[[0.33, 0.33, 0.33]; 3]).is_ok());
    assert!(Chain::from_rows(&[[25.0, 75.0], [50.0, 50.0]]).is_ok());
    assert!(refusal(&[[0.33, 0.66], [0.5, 0.5]]).contains("row '0' sums to 0.99"));
    assert!(refusal(&[[0.9, 0.5], [0.1, 0.5]]).contains("`transpose`"));
    assert!(refusal(&[[9.0, 5.0], [2.0, 5.0]]).contains("`normalize`"));
}

#[test]
fn entries_must_be_finite_and_not_negative() {
    for value in [-0.2, f64::NAN, f64::INFINITY] {
        assert!(refusal(&[[0.5, 0.5], [value, 1.0]]).contains(&format!("from '1' to '0' is {value}")));
    }
}

#[test]
fn dead_ends_fail_only_what_needs_their_rows() {
    let chain = parsed::<f64>("0.5 0.5; 0 0");
    assert!(matches!(chain.stationary(), Err(Error::DeadEnds { .. })));
    assert!(matches!(chain.forecast(&0.into(), 2), Err(Error::DeadEnds { .. })));
    assert_eq!(chain.forecast(&0.into(), 1).unwrap().to_vec(), [0.5, 0.5]);
    assert_eq!(chain.hit(&Passage::to([1])).unwrap().mean().unwrap().to_vec(), [2.0, 0.0]);
}

#[test]
fn jobs_past_a_limit_are_refused_with_the_figure() {
    let size = 2_000_000;
    let star = from_weights(size / 4, (1..size / 4).flat_map(|leaf| [(0, leaf, 1.0), (leaf, 0, 1.0)]));
    assert!(matches!(Forecast::new(&[star]).unwrap().matrix(2), Err(Error::Memory { .. })));
    assert!(matches!(
        parsed::<Fraction>("1/3 2/3; 1/7 6/7").forecast(&0.into(), 1 << 40),
        Err(Error::Fractions { .. })
    ));
}

#[test]
fn a_monitor_cancels() {
    struct Impatient;
    impl Monitor for Impatient {
        fn progress(&self, _: &'static str, _: f64) -> ControlFlow<()> {
            ControlFlow::Break(())
        }
    }
    let settings = Settings { monitor: Some(Arc::new(Impatient)), ..Settings::default() };
    assert!(matches!(Shape::Grid.twins(2500, 2, 1).0.with_settings(settings).stationary(), Err(Error::Cancelled)));
}

#[test]
fn a_quantile_that_rounding_would_decide_needs_fractions() {
    let rows = "1 0 0 0 0; 1/2 0 1/2 0 0; 0 1/2 0 1/2 0; 0 0 1/2 0 1/2; 0 0 0 0 1";
    let median = |chain: Chain| chain.hit(&Passage::to([4])).unwrap().quantile(&2.into(), &0.5.into());
    assert!(median(parsed::<f64>(rows)).unwrap_err().to_string().contains("`exact`"));
    assert_eq!(median(parsed::<Fraction>(rows)).unwrap(), kemeny::Number::Infinite);
}
