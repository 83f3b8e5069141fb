//! Large chains, in shuffled order, whose answers have formulas.

use kemeny::{Chain, Number, Passage, Scalar, Wide};

use crate::assert_close;
use crate::chains::{from_weights, shuffled};

/// A chain that moves at these rates, which sum to at most `pace` in each state, and otherwise stays.
fn at_rates(order: &[usize], pace: f64, rates: impl Fn(usize) -> Vec<(usize, f64)>) -> Chain {
    let row = |from: usize| {
        let moves = rates(from);
        let stay = pace - moves.iter().map(|(_, rate)| rate).sum::<f64>();
        moves.into_iter().chain([(from, stay)]).map(move |(to, rate)| (order[from], order[to], rate))
    };
    from_weights(order.len(), (0..order.len()).flat_map(row))
}

fn power(base: f64, exponent: usize) -> Wide {
    (0..exponent).fold(Wide::ONE, |power, _| power * base.into())
}

fn assert_law(chain: &Chain, order: &[usize], weights: Vec<Wide>) {
    let law = chain.stationary().unwrap().distribution().unwrap();
    let total = Wide::sum(weights.iter().copied());
    for (&state, weight) in order.iter().zip(weights) {
        assert_close(&law.get(state), &Number::Float(weight / total), 1e-12, "law");
    }
}

/// Gordon and Newell: with customers going round a ring of servers, a state's weight is the product of each server's
/// mean service time to the power of its queue.
#[test]
fn closed_queueing_networks_have_product_form() {
    for (customers, speeds) in
        [(300, vec![1.0, 1.25, 1.5]), (300, vec![1.0, 1024.0, 32.0]), (36, vec![1.0, 2.0, 0.5, 4.0])]
    {
        let mut queues: Vec<Vec<usize>> = vec![vec![customers]];
        for _ in 1..speeds.len() {
            let split = |queue: Vec<usize>| {
                (0..=queue[0]).map(move |taken| [&[queue[0] - taken], &queue[1..], &[taken]].concat())
            };
            queues = queues.into_iter().flat_map(split).collect();
        }
        queues.sort();
        let order = shuffled(queues.len(), 1);
        let chain = at_rates(&order, 2048.0, |state| {
            let serve = |server: usize| {
                let mut next = queues[state].clone();
                next[server] = next[server].checked_sub(1)?;
                next[(server + 1) % speeds.len()] += 1;
                Some((queues.binary_search(&next).unwrap(), speeds[server]))
            };
            (0..speeds.len()).filter_map(serve).collect()
        });
        let weight = |queue: &Vec<usize>| {
            queue.iter().zip(&speeds).fold(Wide::ONE, |w, (&length, &speed)| w / power(speed, length))
        };
        assert_law(&chain, &order, queues.iter().map(weight).collect());
    }
}

/// A walk on `length` × `width` states that is uniform across, and along moves at the given rates up and down.
fn strip(length: usize, width: usize, rates: impl Fn(usize) -> (f64, f64)) -> (Chain, Vec<usize>) {
    let order = shuffled(length * width, 2);
    let chain = at_rates(&order, 64.0, |state| {
        let level = state / width;
        let (up, down) = rates(state / width);
        let around = (level * width + (state + 1) % width, 1.0);
        let along =
            [(level + 1 < length).then_some((state + width, up)), state.checked_sub(width).map(|below| (below, down))];
        along.into_iter().flatten().chain([around]).collect()
    });
    (chain, order)
}

#[test]
fn a_long_queue_with_drift_is_geometric() {
    for width in [1, 3] {
        let (chain, order) = strip(5001, width, |_| (3.0, 6.0));
        let weights = std::iter::successors(Some(Wide::ONE), |&weight| Some(weight * 0.5.into()));
        assert_law(&chain, &order, weights.take(5001).flat_map(|weight| vec![weight; width]).collect());

        // A step up from level k takes (2^(k+1) − 1) / up on average.
        let mean = chain.hit(&Passage::to(order[5000 * width..].iter().copied())).unwrap().mean().unwrap();
        let want = (power(2.0, 5001) - 5002.0.into()) * (64.0 / 3.0).into();
        assert_close(&mean.get(order[0]), &Number::Float(want), 1e-12, "time to the top");
    }
}

#[test]
fn two_deep_wells_share_the_law() {
    for (half, width) in [(1500, 1), (600, 40)] {
        let (chain, order) = strip(2 * half + 1, width, |level| match level.cmp(&half) {
            std::cmp::Ordering::Less => (1.0, 16.0),
            std::cmp::Ordering::Equal => (16.0, 16.0),
            std::cmp::Ordering::Greater => (16.0, 1.0),
        });
        let weights = (0..=2 * half).flat_map(|level: usize| vec![power(16.0, level.abs_diff(half)); width]);
        assert_law(&chain, &order, weights.collect());
        assert_eq!(chain.stationary().unwrap().is_reversible().unwrap(), width == 1);
    }
}

#[test]
fn a_fair_gamble_lasts_the_product_of_the_stakes() {
    let goal = 100_000;
    let order = shuffled(goal + 1, 3);
    let chain = at_rates(&order, 2.0, |at| if at % goal == 0 { vec![] } else { vec![(at - 1, 1.0), (at + 1, 1.0)] });
    let absorption = chain.absorb().unwrap();
    let mean = absorption.mean().unwrap();
    let variance = absorption.variance().unwrap();
    let table = absorption.probability().unwrap();
    for stake in [1, 777, goal / 2, goal - 1] {
        let ours = stake as f64;
        let theirs = (goal - stake) as f64;
        let state = order[stake];
        assert_close(&mean.get(state), &(ours * theirs).into(), 1e-11, "mean");
        let want = ours * theirs * (ours * ours + theirs * theirs - 2.0) / 3.0;
        assert_close(&variance.get(state), &want.into(), 1e-10, "variance");
        assert_close(
            &table.row(state).at(&order[goal].to_string()).unwrap(),
            &(ours / goal as f64).into(),
            1e-11,
            "win",
        );
    }
}

#[test]
fn a_cycle_of_a_million_states_has_that_period() {
    let size = 1_000_000;
    let chain = from_weights(size, (0..size).map(|state| (state, (state + 1) % size, 1.0)));
    assert_eq!(chain.classes().unwrap().get(0).period(), Some(size));
    let stationary = chain.stationary().unwrap();
    assert_close(&stationary.distribution().unwrap().get(5), &1e-6.into(), 1e-13, "law");
    assert_close(&stationary.kemeny_constant().unwrap(), &499_999.5.into(), 1e-12, "Kemeny's constant");
    assert_eq!(chain.hit(&Passage::to([0])).unwrap().variance().unwrap().get(1).to_f64(), 0.0);
}
