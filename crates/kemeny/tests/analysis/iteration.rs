//! Iteration against elimination: a stated bound is never exceeded, and where there is none the answer is not given.

use kemeny::{Accuracy, Chain, Error, Figures, Method, Passage, Result, Settings};
use rand::RngExt;

use crate::assert_all_close;
use crate::chains::{Shape, from_weights, random, shuffled};
use crate::properties::cases;

type Question = fn(&Chain) -> Result<(Vec<Figures>, Accuracy)>;

const QUESTIONS: [Question; 4] = [
    |chain| {
        let stationary = chain.stationary()?;
        let figures = vec![stationary.shares(), stationary.return_time(), stationary.long_run(&0.into())?];
        Ok((figures, stationary.accuracy()))
    },
    |chain| {
        let hitting = chain.hit(&Passage::to([0]))?;
        Ok((vec![hitting.mean()?, hitting.variance()?], hitting.accuracy()))
    },
    |chain| {
        let hitting = chain.hit(&Passage::to([0]).avoiding([1]))?;
        Ok((vec![hitting.probability()?, hitting.conditional_mean()?, hitting.mean_visits()?], hitting.accuracy()))
    },
    |chain| {
        let absorption = chain.absorb()?;
        let figures = vec![
            absorption.probability()?.row(0),
            absorption.probability_from(&0.into())?,
            absorption.visits(&0.into())?,
        ];
        Ok((figures, absorption.accuracy()))
    },
];

fn by(method: Option<Method>, chain: &Chain) -> Chain {
    chain.with_settings(Settings { method, ..Settings::default() })
}

/// Whether the question was answered by iteration.
fn holds(chain: &Chain, method: Option<Method>, question: Question, what: &str) -> bool {
    let (got, accuracy) = match question(&by(method, chain)) {
        Err(Error::Limit(reason)) if method.is_some() && reason.contains("could prove") => return false,
        answer => answer.unwrap(),
    };
    let bound = if let Accuracy::Iteration { bound } = accuracy { bound } else { 1e-12 };
    assert!(bound <= 1e-6, "{what}: {bound}");
    let (want, _) = question(&by(Some(Method::Elimination), chain)).unwrap();
    for (got, want) in got.iter().zip(want) {
        assert_all_close(got, &want, bound, what);
    }
    accuracy != Accuracy::Elimination
}

#[test]
fn the_bound_holds_on_stiff_periodic_and_reducible_chains() {
    let mut iterated = [0; 3];
    for (index, decades) in [1, 6, 15].into_iter().enumerate() {
        for (shape, size, seed) in cases(&[3, 12, 60, 150], 2) {
            let chain = shape.twins(size, decades, seed).0;
            let what = format!("{shape:?} {size} {seed} {decades}");
            iterated[index] +=
                QUESTIONS.iter().filter(|&&question| holds(&chain, Some(Method::Iteration), question, &what)).count();
        }
    }
    assert!(iterated.iter().all(|&count| count > 30), "{iterated:?}");
}

/// Two random graphs, joined each way by one edge of weight `link`.
fn two_halves(half: usize, link: f64) -> Chain {
    let random = &mut random(5);
    let mut edges = vec![(0, half, link), (half, 0, 3.0 * link)];
    for from in 0..2 * half {
        let steps = [1, random.random_range(0..half), random.random_range(0..half), random.random_range(0..half)];
        edges
            .extend(steps.map(|step| (from, from / half * half + (from + step) % half, random.random_range(0.1..1.0))));
    }
    from_weights(2 * half, edges)
}

#[test]
fn a_nearly_decomposable_chain_is_proved_however_weak_its_link() {
    for link in [1.0, 1e-2, 1e-9, 1e-14, 1e-30, 1e-200] {
        let chain = two_halves(600, link);
        assert!(QUESTIONS[..3].iter().all(|&question| holds(&chain, Some(Method::Iteration), question, "halves")));
    }
}

/// Shuffled random graphs of random sizes, in a ring and with some more links, whose weights span many decades.
fn clustered(seed: u64) -> Chain {
    let random = &mut random(seed);
    let largest = if seed % 10 == 5 { 2000 } else { 150 };
    let sizes: Vec<usize> = (0..random.random_range(2..12)).map(|_| random.random_range(3..largest)).collect();
    let size: usize = sizes.iter().sum();
    let (inner_decades, link_decades) = [(1.0, 3.0), (1.0, 40.0), (8.0, 15.0)][seed as usize % 3];
    let mut edges = Vec::new();
    let mut first = 0;
    for own in sizes {
        for from in 0..own {
            for step in [1, random.random_range(0..own), random.random_range(0..own)] {
                edges.push((first + from, first + (from + step) % own, inner_decades));
            }
        }
        edges.push((first, (first + own) % size, link_decades));
        edges.push((random.random_range(0..size), random.random_range(0..size), link_decades));
        first += own;
    }
    let order = shuffled(size, seed);
    let is_reversible = seed.is_multiple_of(2);
    let mut weighted = Vec::new();
    for (from, to, decades) in edges {
        let weight = 10f64.powf(-decades * random.random::<f64>());
        weighted.push((order[from], order[to], weight));
        weighted.extend(is_reversible.then_some((order[to], order[from], weight)));
    }
    from_weights(size, weighted)
}

#[test]
fn random_clustered_and_stiff_chains_are_proved_within_their_bounds() {
    for seed in 0..std::env::var("FUZZ_ROUNDS").map_or(60, |rounds| rounds.parse().unwrap()) {
        let chain = clustered(seed);
        for (index, &question) in QUESTIONS[..3].iter().enumerate() {
            let what = format!("seed {seed}, question {index}");
            assert!(holds(&chain, Some(Method::Iteration), question, &what), "{what}");
        }
    }
}

#[test]
fn a_loose_tolerance_gives_a_bound_that_still_holds() {
    for seed in 0..30 {
        let chain = clustered(seed);
        let loose = Settings { method: Some(Method::Iteration), tolerance: 0.01, monitor: None };
        for question in &QUESTIONS[..3] {
            let (got, accuracy) = question(&chain.with_settings(loose.clone())).unwrap();
            let (want, _) = question(&by(Some(Method::Elimination), &chain)).unwrap();
            for (got, want) in got.iter().zip(want) {
                assert_all_close(got, &want, accuracy.bound(), "loosely");
            }
        }
    }
}

#[test]
fn many_ends_at_once_agree_with_each_alone() {
    let ends: Vec<usize> = (0..11).map(|end| 37 * end).collect();
    let chain = lattice(9, 2.0).stopped_at(&ends).unwrap();
    for method in [Method::Elimination, Method::Iteration] {
        let absorption = by(Some(method), &chain).absorb().unwrap();
        let table = absorption.probability().unwrap();
        let floats = table.to_floats().unwrap();
        for (column, label) in absorption.ends().labels().enumerate() {
            let alone = chain.hit(&Passage::to([label.parse().unwrap()])).unwrap().probability().unwrap().to_vec();
            for (state, want) in alone.into_iter().enumerate() {
                let got = floats[state * ends.len() + column];
                assert_eq!(got, table.row(state).get(column).to_f64());
                assert!((got - want).abs() <= want * absorption.accuracy().bound().max(1e-13), "{got} {want}");
            }
        }
    }
}

#[test]
fn the_reversed_chain_of_a_large_graph_has_the_same_law() {
    let chain = two_halves(3000, 1e-9);
    let stationary = chain.stationary().unwrap();
    assert!(stationary.accuracy().bound() > 0.0);
    assert_all_close(&chain.reversed().unwrap().stationary().unwrap().shares(), &stationary.shares(), 1e-6, "reversed");
}

#[test]
fn a_long_forecast_of_a_large_graph_is_its_iterated_limit() {
    let chain = two_halves(20_000, 1.0);
    let fast = from_weights(
        40_000,
        (0..40_000).flat_map(|from| {
            let onward = chain.transitions(from).map(move |(to, chance)| (from, to, chance.to_f64()));
            onward.chain([(from, (from + 20_000) % 40_000, 0.3)])
        }),
    );
    let forecast = kemeny::Forecast::new(std::slice::from_ref(&fast)).unwrap();
    let far = forecast.distribution(&0.into(), 1 << 40).unwrap();
    assert!(forecast.accuracy().bound() > 0.0);
    assert_all_close(&far, &fast.forecast(&0.into(), 400).unwrap(), forecast.accuracy().bound(), "far");
}

#[test]
fn a_sparse_power_has_the_forecasts_as_its_rows() {
    let chain = two_halves(10_000, 1.0);
    let power = kemeny::Forecast::new(std::slice::from_ref(&chain)).unwrap().matrix(3).unwrap();
    for state in [0, 77, 19_999] {
        assert_all_close(&power.row(state), &chain.forecast(&state.into(), 3).unwrap(), 1e-14, "power");
    }
}

#[test]
fn the_rounding_of_a_chance_of_staying_does_not_move_a_quantile() {
    let edges = (0..100).flat_map(|state| [(state, state, 0.999_999_99), (state, 100, 1e-8)]);
    let hitting = from_weights(101, edges.chain([(100, 100, 1.0)])).hit(&Passage::to([100])).unwrap();
    let start = kemeny::Start::Law((0..101).map(|state| if state < 100 { 0.01 } else { 0.0 }.into()).collect());
    let want = (0.25f64.ln() / (-1e-8f64).ln_1p()).ceil();
    assert_eq!(hitting.quantile(&start, &0.75.into()).unwrap().to_f64(), want);
}

#[test]
fn a_quantile_does_not_wait_for_a_hit_that_it_does_not_need() {
    let edges = [(0, 2, 0.5), (0, 3, 0.5), (0, 1, 1e-20), (1, 2, 1.0), (2, 2, 1.0), (3, 3, 1.0)];
    let hitting = from_weights(4, edges).hit(&Passage::to([2])).unwrap();
    assert_eq!(hitting.quantile(&0.into(), &0.5.into()).unwrap().to_f64(), 1.0);
}

#[test]
fn a_dead_end_out_of_reach_does_not_spoil_a_far_forecast() {
    let chain = Chain::from_rows(&[[0.75, 0.25, 0.0], [0.5, 0.5, 0.0], [0.0; 3]]).unwrap();
    let law = chain.forecast(&0.into(), 1_000_000).unwrap().to_vec();
    assert!((law[0] - 2.0 / 3.0).abs() < 1e-14 && law[2] == 0.0, "{law:?}");
}

#[test]
fn a_quantile_far_in_a_geometric_tail_is_that_of_the_closed_form() {
    // From every state of a graph, the last state is hit with the same small chance.
    let size = 3000;
    let graph = two_halves(size / 2, 1.0);
    let random = &mut random(9);
    let mut edges = vec![(size, size, 1.0)];
    for from in 0..size {
        edges.extend(graph.transitions(from).map(|(to, chance)| (from, to, chance.to_f64() / 2.0)));
        edges.extend([(from, random.random_range(0..size), 0.5), (from, size, 1e-7)]);
    }
    let hitting = from_weights(size + 1, edges).hit(&Passage::to([size])).unwrap();
    for level in [0.1f64, 0.5, 0.95] {
        let want = (-(-level).ln_1p() / 1e-7f64.ln_1p()).ceil();
        assert_eq!(hitting.quantile(&0.into(), &level.into()).unwrap().to_f64(), want);
    }
}

/// A shuffled cube with random weights, which are `drift` times larger downwards.
fn lattice(side: usize, drift: f64) -> Chain {
    let random = &mut random(6);
    let order = shuffled(side.pow(3), 6);
    let mut edges = Vec::new();
    for state in 0..side.pow(3) {
        for stride in [1, side, side * side].into_iter().filter(|stride| state / stride % side + 1 < side) {
            let low = order[state];
            let high = order[state + stride];
            edges.extend([
                (low, high, random.random_range(0.01..1.0)),
                (high, low, drift * random.random_range(0.01..1.0)),
            ]);
        }
    }
    from_weights(side.pow(3), edges)
}

#[test]
fn lattices_and_random_graphs_are_proved() {
    for drift in [1.0, 3.0, 1e3, 1e9] {
        assert!(holds(&lattice(20, drift), Some(Method::Iteration), QUESTIONS[0], "lattice"), "{drift}");
    }
    for chain in [lattice(20, 1.0), two_halves(1500, 1.0)] {
        assert!(QUESTIONS[..3].iter().all(|&question| holds(&chain, Some(Method::Iteration), question, "passage")));
    }
    assert!(holds(&Shape::Sparse.twins(4000, 1, 1).0, None, QUESTIONS[0], "random graph"));
}

#[test]
fn reversibility_is_judged_as_finely_after_iteration() {
    for (skew, is_reversible) in [(1.0, true), (1.0 + 1e-7, false)] {
        let random = &mut random(7);
        let links: Vec<_> = (0..2000)
            .map(|at| (at % 500, if at < 500 { (at + 1) % 500 } else { random.random_range(0..500) }))
            .collect();
        let edges = links.iter().flat_map(|&(a, b)| [(a, b, if a == 0 && b == 1 { skew } else { 1.0 }), (b, a, 1.0)]);
        let stationary = by(Some(Method::Iteration), &from_weights(500, edges)).stationary().unwrap();
        assert_eq!(stationary.is_reversible().unwrap(), is_reversible);
    }
}

#[test]
fn a_large_graph_with_a_hub_has_the_law_of_its_degrees() {
    let size = 70_000;
    let random = &mut random(8);
    let others = |state: usize| [0, (state + 1) % size, random.random_range(0..size), random.random_range(0..size)];
    let links: Vec<_> = (0..size).map(others).enumerate().flat_map(|(a, others)| others.map(|b| (a, b))).collect();
    let mut degrees = vec![0.0; size];
    for state in links.iter().flat_map(|&(a, b)| [a, b]) {
        degrees[state] += 1.0;
    }
    let chain = from_weights(size, links.iter().flat_map(|&(a, b)| [(a, b, 1.0), (b, a, 1.0)]));
    let stationary = chain.stationary().unwrap();
    let Accuracy::Iteration { bound } = stationary.accuracy() else { panic!("eliminated") };
    for (share, degree) in stationary.shares().to_vec().into_iter().zip(degrees) {
        assert!((share * 2.0 * links.len() as f64 / degree - 1.0).abs() <= bound);
    }
}
