//! Ways of gathering data from a known chain.

use kemeny::Chain;
use kemeny::fit::{Counts, Fit, FitOptions, Plan};
use kemeny::random::{Random, pick, stream};
use rand::RngExt;

pub type Rows = Vec<Vec<f64>>;

pub struct Design {
    pub name: &'static str,
    /// Each subject follows one of these, drawn at random. They share a stationary law, so pooling gives their mean.
    kinds: Vec<Rows>,
    subjects: usize,
    steps: usize,
    lag: usize,
    /// Subjects go to this many groups in turn.
    pub groups: usize,
    weight: fn(&mut Random) -> f64,
    /// The law of the first state.
    start: Vec<f64>,
    absorbing: Option<usize>,
    /// The chance that a record stops at each step.
    dropout: f64,
}

pub fn mixed() -> Rows {
    vec![vec![0.5, 0.3, 0.2], vec![0.25, 0.5, 0.25], vec![0.3, 0.3, 0.4]]
}

/// Moves to any other state with this chance in all.
pub fn sticky(size: usize, moving: f64) -> Rows {
    let chance = |from, to| if from == to { 1.0 - moving } else { moving / (size - 1) as f64 };
    (0..size).map(|from| (0..size).map(|to| chance(from, to)).collect()).collect()
}

pub fn ring(size: usize, up: f64, down: f64) -> Rows {
    let mut rows = vec![vec![0.0; size]; size];
    for (from, row) in rows.iter_mut().enumerate() {
        row[(from + 1) % size] += up;
        row[(from + size - 1) % size] += down;
        row[from] += (1.0 - up - down).max(0.0);
    }
    rows
}

/// Ratings whose last state is default, which the first reaches directly with this chance.
fn ratings(direct: f64) -> Rows {
    vec![vec![0.9 - direct, 0.1, direct], vec![0.1, 0.85, 0.05], vec![0.0, 0.0, 1.0]]
}

pub fn walk(rows: &Rows, first: usize, steps: usize, random: &mut Random) -> Vec<usize> {
    std::iter::successors(Some(first), |&state| Some(pick(&rows[state], random))).take(steps + 1).collect()
}

/// A survey's weight. The largest are 20 times the smallest.
fn survey(random: &mut Random) -> f64 {
    7.3 * (3.0 * random.random::<f64>()).exp()
}

/// Designs that are hard for the tests alone.
pub fn for_tests() -> Vec<Design> {
    let no_memory = || vec![vec![0.8, 0.1, 0.07, 0.03]; 4];
    let mut pairs =
        sticky(10, 0.9).into_iter().map(|row| row.iter().map(|chance| chance / 10.0).collect()).collect::<Rows>();
    for (from, row) in pairs.iter_mut().enumerate() {
        row[from ^ 1] += 0.9;
    }
    vec![
        Design::new("no memory", no_memory(), 4, 300),
        Design::new("no memory, sparse", no_memory(), 25, 2),
        Design::new("pairs that alternate", pairs, 2, 400),
        Design { groups: 30, ..Design::new("30 groups of one", sticky(5, 0.1), 30, 50) },
        Design::new("150 states", sticky(150, 0.3), 2, 4000),
    ]
}

pub fn all() -> Vec<Design> {
    let panel = |name, direct| Design {
        start: vec![0.5, 0.5, 0.0],
        absorbing: Some(2),
        ..Design::new(name, ratings(direct), 200, 1)
    };
    let differing = |name, subjects, steps| Design {
        kinds: vec![sticky(4, 0.05), sticky(4, 0.6)],
        ..Design::new(name, sticky(4, 0.0), subjects, steps)
    };
    vec![
        Design::new("one long sequence", mixed(), 1, 400),
        Design::new("many short sequences", mixed(), 100, 4),
        Design::new("40 observations", mixed(), 2, 20),
        Design::new("a ring of 30", ring(30, 0.3, 0.1), 2, 900),
        Design::new("20 states, thinly seen", sticky(20, 0.7), 2, 400),
        Design::new("8 states, seldom left", sticky(8, 0.03), 2, 1000),
        Design { lag: 10, ..Design::new("lag 10, sticky", sticky(3, 0.03), 2, 3000) },
        Design { lag: 10, ..Design::new("lag 10, a panel", sticky(3, 0.05), 100, 40) },
        Design { lag: 6, steps: 20, dropout: 0.04, ..panel("lag 6, defaults and dropouts", 0.01) },
        Design { weight: survey, ..Design::new("survey weights", mixed(), 150, 5) },
        Design { weight: |random| survey(random) / 1e4, ..Design::new("tiny weights", mixed(), 150, 5) },
        panel("a sixth of a default expected", 0.0017),
        panel("half a default expected", 0.005),
        panel("two defaults expected", 0.02),
        panel("five defaults expected", 0.05),
        differing("200 subjects who differ", 200, 40),
        differing("30 subjects who differ", 30, 100),
        Design { kinds: vec![sticky(4, 0.25), sticky(4, 0.4)], ..differing("subjects who differ a little", 300, 60) },
    ]
}

impl Design {
    pub fn new(name: &'static str, rows: Rows, subjects: usize, steps: usize) -> Self {
        let start = vec![1.0; rows.len()];
        Self {
            name,
            kinds: vec![rows],
            subjects,
            steps,
            lag: 1,
            groups: 2,
            weight: |_| 1.0,
            start,
            absorbing: None,
            dropout: 0.0,
        }
    }

    /// The chain that the data estimate.
    pub fn truth(&self) -> Chain {
        let size = self.start.len();
        let mean = |from: usize, to: usize| {
            self.kinds.iter().map(|rows| rows[from][to]).sum::<f64>() / self.kinds.len() as f64
        };
        let step =
            |law: Vec<f64>, _| (0..size).map(|to| (0..size).map(|from| law[from] * mean(from, to)).sum()).collect();
        let row = |from: usize| (0..self.lag).fold((0..size).map(|to| f64::from(from == to)).collect(), step);
        Chain::from_rows(&(0..size).map(row).collect::<Rows>()).unwrap()
    }

    /// Whether the pooled data follow one Markov chain.
    pub fn is_markov(&self) -> bool {
        self.kinds.len() == 1
    }

    pub fn fit(&self, seed: u64) -> Fit {
        let random = &mut stream(seed, 0);
        let states: Vec<String> = (0..self.start.len()).map(|state| state.to_string()).collect();
        let absorbing = self.absorbing.iter().map(|&state| states[state].clone()).collect();
        let ends = Some(kemeny::Ends::Ignore);
        let plan = Plan { lag: self.lag, states: states.clone(), absorbing, ends, ..Plan::default() };
        let mut counts = Counts::new(plan).unwrap();
        for subject in 0..self.subjects {
            let rows = &self.kinds[random.random_range(0..self.kinds.len())];
            let steps = (0..self.steps).take_while(|_| !random.random_bool(self.dropout)).count();
            let path = walk(rows, pick(&self.start, random), steps, random);
            let path: Vec<_> = path.iter().map(|&state| Some(counts.state(&states[state]))).collect();
            let group = counts.group(&(subject % self.groups).to_string());
            counts.add_sequence(&path, (self.weight)(random), Some(group)).unwrap();
        }
        counts.fit(&FitOptions { seed, most_draws: 199, ..FitOptions::default() }).unwrap()
    }
}
