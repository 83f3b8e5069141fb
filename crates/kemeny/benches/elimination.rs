//! Dense elimination against faer's matrix product, and the core's times at scale.
//!
//! `cargo bench -p kemeny -- NAME` runs the jobs whose name contains NAME.

use std::time::Instant;

use faer::{Accum, Mat, Par};
use kemeny::{Chain, Draft, Edge, Entry, Fraction, Method, Rules, Settings, States};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn best_seconds<T>(runs: usize, mut job: impl FnMut() -> T) -> f64 {
    let mut seconds = || {
        let start = Instant::now();
        std::hint::black_box(job());
        start.elapsed().as_secs_f64()
    };
    (0..runs).map(|_| seconds()).fold(f64::INFINITY, f64::min)
}

fn normalized<E: Entry>(draft: kemeny::Result<Draft<E>>) -> Chain {
    draft
        .and_then(|draft| draft.build(&Rules { normalize: true, ..Rules::default() }))
        .expect("the weights are valid")
        .chain
}

fn dense<E: Entry>(size: usize, weight: impl Fn(&mut Xoshiro256PlusPlus) -> E) -> Chain {
    let random = &mut Xoshiro256PlusPlus::seed_from_u64(1);
    normalized(Draft::from_dense(States::numbered(size), (0..size * size).map(|_| weight(random)).collect()))
}

fn against_the_product() {
    let size = 3000;
    let eliminating = Settings { method: Some(Method::Elimination), ..Settings::default() };
    let chain = dense(size, |random| random.random::<f64>()).with_settings(eliminating);
    let factor = Mat::from_fn(size, size, |i, j| (i + j) as f64);
    let mut product = Mat::<f64>::zeros(size, size);
    let mut multiply =
        || faer::linalg::matmul::matmul(&mut product, Accum::Replace, &factor, &factor, 1.0, Par::rayon(0));
    let mut multiplying = f64::INFINITY;
    let mut eliminating = f64::INFINITY;
    for _ in 0..8 {
        multiplying = multiplying.min(best_seconds(1, &mut multiply));
        eliminating = eliminating.min(best_seconds(2, || chain.stationary()));
    }
    let share = 100.0 * multiplying / 3.0 / eliminating;
    println!(
        "dense, {size} states: {eliminating:.3} s, {share:.0}% of the rate of faer's product ({multiplying:.3} s)"
    );
}

fn tandem() {
    let side = 1000;
    let moves = |state: usize| {
        let first = state / side;
        let second = state % side;
        let or_stay = |is_free: bool, to: usize, weight| Edge::new(state, if is_free { to } else { state }, weight);
        [
            or_stay(first + 1 < side, state + side, 1.0),
            or_stay(first > 0 && second + 1 < side, (state + 1).wrapping_sub(side), 1.02),
            or_stay(second > 0, state.wrapping_sub(1), 1.03),
        ]
    };
    let chain = normalized(Draft::from_edges(States::numbered(side * side), (0..side * side).flat_map(moves)));
    println!("tandem, {side} x {side}: {:.3} s", best_seconds(3, || chain.stationary()));
}

fn fractions() {
    let chain = dense(200, |random| Fraction::from(random.random_range(10..100u8)));
    println!("fractions, 200 dense states: {:.3} s", best_seconds(1, || chain.stationary()));
}

fn classes() {
    let size = 10_000_000;
    let cycle = (0..size).map(|state| Edge::new(state, (state + 1) % size, 1.0));
    let chain = normalized(Draft::from_edges(States::numbered(size), cycle));
    println!("classes, a cycle of {size} states: {:.3} s", best_seconds(1, || chain.classes()));
}

fn main() {
    let wanted = std::env::args().skip(1).find(|word| !word.starts_with('-')).unwrap_or_default();
    let jobs: [(&str, fn()); 4] =
        [("dense", against_the_product), ("tandem", tandem), ("fractions", fractions), ("classes", classes)];
    for (_, job) in jobs.iter().filter(|(name, _)| name.contains(&wanted)) {
        job();
    }
}
