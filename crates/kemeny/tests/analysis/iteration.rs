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
fn a_nearly_decomposable_chain_is_proved_or_eliminated() {
    for (link, is_provable) in [(1.0, true), (1e-2, true), (1e-9, false), (1e-14, false), (1e-30, false)] {
        let chain = two_halves(1500, link);
        assert_eq!(holds(&chain, Some(Method::Iteration), QUESTIONS[0], "forced"), is_provable, "{link}");
        for &question in QUESTIONS.iter() {
            _ = holds(&chain, None, question, "by default");
        }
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
