//! Random chains of every shape: fractions against the oracle, and floating point against fractions.

use kemeny::{Chain, Figures, Fraction, Hitting, Number, Passage, Scalar};

use crate::chains::Shape;
use crate::oracle::Oracle;
use crate::{assert_all_close, assert_close};

fn fractions(figures: &Figures) -> Vec<Fraction> {
    (0..figures.len()).map(|state| Fraction::from_number(&figures.get(state)).unwrap()).collect()
}

fn figures_of(hitting: &Hitting) -> [Figures; 4] {
    [hitting.probability(), hitting.mean(), hitting.variance(), hitting.conditional_mean()].map(Result::unwrap)
}

fn small_exact_chains() -> impl Iterator<Item = Chain> {
    Shape::ALL.into_iter().flat_map(|shape| (1..=12).map(move |size| shape.twins(size, 3, size as u64).1))
}

#[test]
fn classes_are_the_sets_that_reach_each_other() {
    for chain in small_exact_chains() {
        let oracle = Oracle::of(&chain);
        let classes = chain.classes().unwrap();
        let reach: Vec<Vec<bool>> = (0..chain.size()).map(|state| oracle.reach(state)).collect();
        for state in 0..chain.size() {
            let class = classes.of(state);
            let mutual: Vec<usize> =
                (0..chain.size()).filter(|&other| reach[state][other] && reach[other][state]).collect();
            assert_eq!(class.states().collect::<Vec<_>>(), mutual);
            assert_eq!(class.is_recurrent(), reach[state].iter().filter(|&&reached| reached).count() == mutual.len());

            let mut law: Vec<Fraction> = (0..chain.size()).map(|other| u8::from(other == state).into()).collect();
            let mut is_return = |_: &usize| {
                law = oracle.step(&law).iter().map(|mass| u8::from(!mass.is_zero()).into()).collect();
                !law[state].is_zero()
            };
            let returns: Vec<usize> = (1..=3 * chain.size()).filter(&mut is_return).collect();
            let period =
                returns.first().and_then(|&first| (1..=first).rfind(|d| returns.iter().all(|time| time % d == 0)));
            assert_eq!(class.period(), period);
        }
    }
}

#[test]
fn fractions_equal_the_textbook_formulas() {
    for chain in small_exact_chains() {
        let oracle = Oracle::of(&chain);
        let stationary = chain.stationary().unwrap();
        for law in stationary.distributions().map(|law| fractions(&law)) {
            assert_eq!(oracle.step(&law), law);
            assert!(Fraction::sum(law).is_one());
        }
        let target = chain.size() / 2;
        let got = figures_of(&chain.hit(&Passage::to([target])).unwrap());
        for (state, want) in oracle.hit(target).into_iter().enumerate() {
            assert_eq!(got.each_ref().map(|figures| figures.get(state)), want);
        }
        let table = chain.absorb().unwrap().probability().unwrap();
        for (column, class) in chain.classes().unwrap().closed().enumerate() {
            let want = oracle.hit(class.first());
            assert_eq!(want.len(), chain.size());
            for (state, want) in want.iter().enumerate() {
                assert_eq!(table.row(state).get(column), want[0]);
            }
        }
        if chain.classes().unwrap().is_irreducible() {
            let law = fractions(&stationary.distribution().unwrap());
            let terms = (0..chain.size()).map(|to| &law[to] * Fraction::from_number(&oracle.hit(to)[0][1]).unwrap());
            assert_eq!(stationary.kemeny_constant().unwrap(), Fraction::sum(terms).into());
        }
        let start: Vec<Fraction> = (0..chain.size()).map(|state| u8::from(state == 0).into()).collect();
        let later = (0..7).fold(start, |law, _| oracle.step(&law));
        assert_eq!(fractions(&chain.forecast(&0.into(), 7).unwrap()), later);
    }
}

fn assert_agree(float: &Chain, exact: &Chain, what: &str) {
    const TOLERANCE: f64 = 1e-12;
    let same = |figures: &dyn Fn(&Chain) -> Vec<Figures>, name: &str| {
        for (index, (got, want)) in figures(float).iter().zip(figures(exact)).enumerate() {
            assert_all_close(got, &want, TOLERANCE, &format!("{what}: {name} {index}"));
        }
    };
    let size = float.size();
    let rewards: Vec<Number> = (0..size).map(|state| ((state % 3) as f64).into()).collect();
    same(
        &|chain| {
            let stationary = chain.stationary().unwrap();
            stationary.distributions().chain([stationary.long_run(&0.into()).unwrap()]).collect()
        },
        "law",
    );
    for passage in [Passage::to([0]), Passage::to([0]).avoiding([size - 1]), Passage::to([1]).returning()] {
        let figures = |chain: &Chain| {
            let hitting = chain.hit(&passage).unwrap();
            let figures = [hitting.probability(), hitting.mean(), hitting.conditional_mean(), hitting.reward(&rewards)];
            figures.into_iter().chain([hitting.mean_visits()]).map(Result::unwrap).collect()
        };
        same(&figures, "passage");
    }
    same(
        &|chain| {
            let absorption = chain.absorb().unwrap();
            let table = absorption.probability().unwrap();
            let rows = (0..size).map(|state| table.row(state));
            rows.chain([absorption.mean().unwrap(), absorption.visits(&0.into()).unwrap()]).collect()
        },
        "absorption",
    );
}

#[test]
fn dense_elimination_agrees_with_fractions() {
    for (shape, size, seed) in cases(&[2, 3, 5, 9, 17, 33], 3) {
        let (float, exact) = shape.twins(size, 15, seed);
        assert_agree(&float, &exact, &format!("{shape:?} {size} {seed}"));
    }
}

#[test]
fn sparse_elimination_agrees_with_fractions() {
    for (shape, size, seed) in cases(&[72, 180], 1).filter(|(shape, ..)| !matches!(shape, Shape::Dense)) {
        let (float, exact) = shape.twins(size, 15, seed);
        assert_agree(&float, &exact, &format!("{shape:?} {size} {seed}"));
    }
}

#[test]
fn entries_that_underflow_in_products_agree_with_fractions() {
    for (shape, size, seed) in
        cases(&[4, 20, 64], 1).filter(|&(shape, size, _)| size < 10 || !matches!(shape, Shape::Dense))
    {
        let (float, exact) = shape.twins(size, 120, seed);
        assert_agree(&float, &exact, &format!("{shape:?} {size} {seed}"));
    }
}

#[test]
fn variances_and_kemenys_constant_agree_with_fractions() {
    for (shape, size, seed) in cases(&[2, 3, 4, 6, 9, 14], 12) {
        let (float, exact) = shape.twins(size, 15, seed);
        let what = format!("{shape:?} {size} {seed}");
        let [got, want] = [&float, &exact].map(|chain| chain.hit(&Passage::to([0])).unwrap().variance().unwrap());
        assert_all_close(&got, &want, 1e-10, &what);
        let [got, want] = [&float, &exact].map(|chain| chain.stationary().unwrap().kemeny_constant().unwrap());
        assert_close(&got, &want, 1e-12, &what);
    }
}

#[test]
fn the_sparse_inverse_gives_kemenys_constant() {
    for shape in [Shape::Grid, Shape::Sparse, Shape::Tree, Shape::Hub] {
        let (float, exact) = shape.twins(64, 4, 7);
        let [got, want] = [&float, &exact].map(|chain| chain.stationary().unwrap().kemeny_constant().unwrap());
        assert_close(&got, &want, 1e-12, &format!("{shape:?}"));
    }
}

#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    for (shape, size) in [(Shape::Dense, 420), (Shape::Grid, 40_000)] {
        let chain = shape.twins(size, 2, 1).0;
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| chain.stationary().unwrap().distribution().unwrap().to_vec())
        });
        assert!(one == three, "{shape:?}");
    }
}

pub fn cases(sizes: &[usize], repeats: u64) -> impl Iterator<Item = (Shape, usize, u64)> {
    let of_shape = move |shape| {
        sizes.iter().flat_map(move |&size| (0..repeats).map(move |run| (shape, size, 100 * size as u64 + run)))
    };
    Shape::ALL.into_iter().flat_map(of_shape)
}
