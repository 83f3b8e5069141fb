//! Pictures of a chain itself.

use dashu_base::Gcd;
use kemeny::{Chain, Classes, Result, Start};
use kemeny_plot::{Arrow, Cell, Diagram, Drawing, Heat, HeatAxis, Node, Picture, Series, Style};

use super::{largest, over_time};

/// The most boxes and arrows of a diagram, and rows of a matrix.
const BOXES: usize = 10;
const ARROWS: usize = 20;
const ROWS: usize = 64;
/// Forecasts are drawn at about this many times, and from as many starts as this much work allows.
const TIMES: u64 = 20;
const WORK: usize = 200_000;

/// The diagram and the matrix. `weights` say which states matter most.
pub fn of_chain(chain: &Chain, weights: Option<Vec<f64>>) -> Vec<Picture> {
    let classes = chain.classes().ok();
    let diagram = match &classes {
        Some(classes) if chain.size() > BOXES && classes.count() > 1 => of_classes(chain, classes),
        _ => of_states(chain, classes.as_ref(), weights),
    };
    vec![
        diagram,
        matrix(chain, classes.map_or_else(|| (0..chain.size()).collect(), |classes| classes.canonical_order())),
    ]
}

fn diagram(
    title: &str,
    nodes: Vec<Node>,
    mut arrows: Vec<(usize, usize, Option<f64>)>,
    of: &str,
    all: usize,
) -> Picture {
    let shown = nodes.len();
    let count = arrows.len();
    if count > ARROWS {
        arrows.sort_by(|a, b| b.2.unwrap_or(0.0).total_cmp(&a.2.unwrap_or(0.0)));
        arrows.truncate(ARROWS);
    }
    let boxes = (shown < all).then(|| format!("{shown} of {all} {of}"));
    let heaviest = (count > ARROWS).then(|| format!("the {ARROWS} heaviest of {count} arrows"));
    let cuts: Vec<String> = boxes.into_iter().chain(heaviest).collect();
    let cut = if cuts.is_empty() { String::new() } else { format!(" Shown: {}.", cuts.join("; ")) };
    let key = if nodes.iter().any(|node| node.closed_class.is_none()) { "Dashed boxes are transient." } else { "" };
    let arrows = arrows.into_iter().map(|(from, to, weight)| Arrow { from, to, weight }).collect();
    Picture::new(title, Drawing::Diagram(Diagram { nodes, arrows })).noting(true, format!("{key}{cut}").trim())
}

/// The heaviest state, and the heaviest of those next to the states taken so far.
fn of_states(chain: &Chain, classes: Option<&Classes>, weights: Option<Vec<f64>>) -> Picture {
    let which = format!("states, around the {}", if weights.is_some() { "heaviest" } else { "first" });
    let weights = &weights.unwrap_or_else(|| vec![1.0; chain.size()]);
    let mut shown = if chain.size() <= BOXES { (0..chain.size()).collect() } else { largest(weights, 1) };
    while shown.len() < BOXES {
        let next =
            shown.iter().flat_map(|&from| chain.transitions(from)).map(|(to, _)| to).filter(|to| !shown.contains(to));
        let Some(heaviest) = next.max_by(|&a, &b| weights[a].total_cmp(&weights[b]).then(b.cmp(&a))) else { break };
        shown.push(heaviest);
    }
    let node = |&state: &usize| {
        let stays = chain
            .transitions(state)
            .find(|(to, _)| *to == state)
            .map(|(_, chance)| format!("stays {}", kemeny::Wide::from(chance.to_f64()).rounded(3)));
        let closed_class = classes
            .map_or(Some(0), |classes| classes.closed().position(|class| class.first() == classes.of(state).first()));
        Node { label: chain.states().label(state).into(), detail: stays.unwrap_or_default(), closed_class }
    };
    let place = |state: usize| shown.iter().position(|&own| own == state);
    let arrows = shown.iter().flat_map(|&from| {
        chain
            .transitions(from)
            .filter(move |(to, _)| *to != from)
            .filter_map(move |(to, chance)| Some((place(from)?, place(to)?, Some(chance.to_f64()))))
    });
    diagram("States", shown.iter().map(node).collect(), arrows.collect(), &which, chain.size())
}

fn of_classes(chain: &Chain, classes: &Classes) -> Picture {
    let shown = largest(
        &classes
            .iter()
            .map(|class| class.size() as f64 + if class.is_recurrent() { 0.5 } else { 0.0 })
            .collect::<Vec<_>>(),
        BOXES,
    );
    let firsts: Vec<usize> = shown.iter().map(|&rank| classes.get(rank).first()).collect();
    let mut arrows = Vec::new();
    for (from, &rank) in shown.iter().enumerate() {
        let targets = classes
            .get(rank)
            .states()
            .flat_map(|state| chain.transitions(state))
            .filter_map(|(to, _)| firsts.iter().position(|&first| first == classes.of(to).first()));
        arrows.extend(
            targets
                .filter(|&to| to != from)
                .collect::<std::collections::BTreeSet<_>>()
                .into_iter()
                .map(|to| (from, to, None)),
        );
    }
    let node = |(colour, class): (usize, kemeny::Class)| Node {
        label: chain.states().label(class.first()).into(),
        detail: if class.size() > 1 { format!("and {} more", class.size() - 1) } else { String::new() },
        closed_class: class.is_recurrent().then_some(colour),
    };
    diagram(
        "Classes",
        shown.iter().map(|&rank| classes.get(rank)).enumerate().map(node).collect(),
        arrows,
        "classes, the largest",
        classes.count(),
    )
}

/// A large chain's states are pooled in runs, and a cell is the mean chance of moving from one run to another.
fn matrix(chain: &Chain, order: Vec<usize>) -> Picture {
    let run = order.len().div_ceil(ROWS);
    let count = order.len().div_ceil(run);
    let mut places = vec![0; order.len()];
    for (place, &state) in order.iter().enumerate() {
        places[state] = place / run;
    }
    let mut cells = vec![0.0; count * count];
    for (row, states) in order.chunks(run).enumerate() {
        for (to, chance) in states.iter().flat_map(|&from| chain.transitions(from)) {
            cells[row * count + places[to]] += chance.to_f64() / states.len() as f64;
        }
    }
    let labels: Vec<String> = order.iter().step_by(run).map(|&state| chain.states().label(state).into()).collect();
    let cells = cells
        .into_iter()
        .enumerate()
        .filter(|(_, chance)| *chance > 0.0)
        .map(|(at, chance)| Cell { row: at / count, column: at % count, value: chance })
        .collect();
    let rows = HeatAxis { name: "from".into(), labels: labels.clone() };
    let heat = Heat { rows, columns: HeatAxis { name: "to".into(), labels }, cells };
    Picture::new("The matrix, closed classes first", Drawing::Heat(heat)).noting(
        true,
        if run > 1 {
            format!("Each row and column pools {run} states. Stronger is likelier.")
        } else {
            "Stronger is likelier.".into()
        },
    )
}

/// The likeliest states over time, from a start or from each of the first few. The chains apply in turn.
pub fn forecasts(chains: &[Chain], start: Option<&Start>, steps: Option<u64>) -> Result<Vec<Picture>> {
    let forecast = kemeny::Forecast::new(chains)?;
    let chain = &chains[0];
    let last = steps.unwrap_or(TIMES);
    let affordable = (WORK / chain.transition_count().max(1)).clamp(2, 64).min(chain.size());
    let starts = start.map_or_else(|| (0..affordable).map(Start::State).collect(), |start| vec![start.clone()]);
    // A stride that shared a factor with a period would hide some of its phases.
    let classes = chain.classes().ok();
    let periods = || classes.iter().flat_map(|classes| classes.iter()).filter_map(|class| class.period());
    let is_fair = |stride: &usize| periods().chain([2]).all(|period| period.gcd(*stride) == 1);
    let stride = ((last / TIMES) as usize..).find(is_fair).unwrap_or(1);
    let times: Vec<u64> = (0..last).step_by(stride).chain([last]).collect();
    let picture = |start: Start| {
        let laws: Vec<Vec<f64>> =
            times.iter().map(|&time| Ok(forecast.distribution(&start, time)?.to_vec())).collect::<Result<_>>()?;
        let totals: Vec<f64> = (0..chain.size()).map(|state| laws.iter().map(|law| law[state]).sum()).collect();
        let line = |state: usize| {
            Series::new(
                chain.states().label(state),
                Style::Line,
                times.iter().zip(&laws).map(|(&time, law)| (time as f64, law[state])),
            )
        };
        let picture = over_time("Forecast from", "probability", largest(&totals, 6).into_iter().map(line).collect());
        let choice = Some(if let Start::State(state) = start {
            chain.states().label(state).into()
        } else {
            "the initial law".into()
        });
        Ok(Picture { choice, ..picture }
            .noting(chain.size() > 6, format!("The 6 likeliest of {} states.", chain.size())))
    };
    starts.into_iter().map(picture).collect()
}
