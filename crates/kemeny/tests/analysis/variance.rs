//! Variances where one formula or the other cancels.

use kemeny::{Entry, Fraction, Passage};

use crate::assert_all_close;
use crate::chains::from_weights;

/// Clusters of three states in a row, each left only very rarely.
fn slow_stages<E: Entry>(stages: usize, exit: &str) -> kemeny::Chain {
    let weight = |text: &str| E::parse(text).unwrap();
    let stage = |first: usize| {
        let moves = [(0, 1, "3"), (0, 2, "7"), (1, 2, "1"), (1, 0, "2"), (2, 0, "1"), (2, 3, exit)];
        moves.map(|(from, to, text)| (first + from, first + to, weight(text)))
    };
    from_weights(
        3 * stages + 1,
        (0..stages).flat_map(|index| stage(3 * index)).chain([(3 * stages, 3 * stages, E::ONE)]),
    )
}

#[test]
fn many_slow_stages_keep_their_variance() {
    for exit in ["1e-3", "1e-14", "1e-24", "1e-40"] {
        let variance = |chain: kemeny::Chain| chain.hit(&Passage::to([180])).unwrap().variance().unwrap();
        assert_all_close(
            &variance(slow_stages::<f64>(60, exit)),
            &variance(slow_stages::<Fraction>(60, exit)),
            1e-11,
            exit,
        );
    }
}
