//! Shuffling cards: the whole chain for a small deck, and closed forms for a real one.

use dashu_int::UBig;

use super::{build, ratio};
use crate::error::invalid;
use crate::mixing::{TIE, check_epsilon, check_times};
use crate::number::{MAX_BITS, check_digits};
use crate::{Chain, Error, Fraction, Number, Result, Scalar, States, Wide};

const MAX_CARDS: usize = 1000;
const MAX_CHAIN_CARDS: usize = 8;
/// The most cards times steps for the top-to-random shuffle.
const MAX_WORK: u64 = 1_000_000_000;

/// A way of shuffling.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shuffle {
    /// The top card goes to any place.
    TopToRandom,
    /// Gilbert, Shannon and Reeds's model of cutting and interleaving.
    Riffle,
}

/// A deck that is shuffled over and over. Every order is as far from random as any other.
#[derive(Debug, Clone, Copy)]
pub struct Deck {
    shuffle: Shuffle,
    cards: usize,
    exact: bool,
}

/// How far a deck is from random after some number of shuffles.
#[derive(Debug, Clone, PartialEq)]
pub struct DeckDistance {
    /// The total variation distance from the uniform law.
    pub distance: Number,
    /// For top-to-random, the chance that the strong stationary time is still to come, which bounds the distance.
    pub bound: Option<Number>,
}

impl Deck {
    /// A deck of 2 to 1,000 cards.
    pub fn new(shuffle: Shuffle, cards: usize, exact: bool) -> Result<Self> {
        if !(2..=MAX_CARDS).contains(&cards) {
            invalid!("a deck has 2 to {MAX_CARDS} cards, not {cards}");
        }
        Ok(Self { shuffle, cards, exact })
    }

    /// Whether [`Self::chain`] is possible.
    pub fn is_small(&self) -> bool {
        self.cards <= MAX_CHAIN_CARDS
    }

    /// The chain on the deck's orders, which are labelled from the top down, as in `2314`.
    pub fn chain(&self) -> Result<Chain> {
        if !self.is_small() {
            return Err(Error::Limit(format!(
                "the orders of at most {MAX_CHAIN_CARDS} cards are listed; `mixing` takes up to {MAX_CARDS}"
            )));
        }
        let longer = |orders: Vec<Vec<u8>>, _| {
            let with_one_more = |order: Vec<u8>| {
                (b'1'..)
                    .take(self.cards)
                    .filter(|card| !order.contains(card))
                    .map(|card| [&order[..], &[card]].concat())
                    .collect::<Vec<_>>()
            };
            orders.into_iter().flat_map(with_one_more).collect()
        };
        let orders: Vec<Vec<u8>> = (0..self.cards).fold(vec![Vec::new()], longer);
        let ways = if self.shuffle == Shuffle::Riffle { 1 << self.cards } else { self.cards };
        let shuffled = |order: &[u8], way: usize| -> Vec<u8> {
            if self.shuffle == Shuffle::TopToRandom {
                return [&order[1..=way], &order[..1], &order[way + 1..]].concat();
            }
            let (top, bottom) = order.split_at(way.count_ones() as usize);
            let mut hands = [bottom.iter(), top.iter()];
            (0..self.cards).filter_map(|place| hands[way >> place & 1].next().copied()).collect()
        };
        let row = |from: usize| {
            Ok((0..ways)
                .map(|way| shuffled(&orders[from], way))
                .map(|next| (orders.partition_point(|order| *order < next), Fraction::ONE))
                .collect())
        };
        build(States::labelled(orders.iter().map(|order| String::from_utf8_lossy(order)))?, ways, self.exact, row)
    }

    /// The distance from random at each of these increasing times.
    pub fn distances(&self, times: &[u64]) -> Result<Vec<DeckDistance>> {
        check_times(times)?;
        match self.shuffle {
            Shuffle::Riffle => {
                let eulerian = self.eulerian();
                let at = |&time: &u64| {
                    let distance = Number::of(self.riffled(&eulerian, time)?, self.exact);
                    Ok(DeckDistance { distance, bound: None })
                };
                times.iter().map(at).collect()
            }
            _ if self.exact => self.inserted::<Fraction>(times),
            _ => self.inserted::<Wide>(times),
        }
    }

    /// The least number of shuffles after which the distance is within `epsilon`, or else its bound is.
    pub fn time(&self, epsilon: &Number, by_bound: bool) -> Result<Option<u64>> {
        let level = Wide::from(check_epsilon(epsilon)? * (1.0 + TIE));
        if self.shuffle == Shuffle::Riffle {
            if by_bound {
                return Ok(None);
            }
            let eulerian = self.eulerian();
            let mut time = 0;
            while Wide::from(&self.riffled(&eulerian, time)?) > level {
                time += 1;
            }
            return Ok(Some(time));
        }
        let mut untouched = self.untouched::<Wide>();
        Ok((0..).find(|_| {
            let (distance, bound) = from_untouched(&untouched);
            touch(&mut untouched);
            (if by_bound { bound } else { distance }) <= level
        }))
    }

    /// One over the spectral gap.
    pub fn relaxation_time(&self) -> f64 {
        if self.shuffle == Shuffle::Riffle { 2.0 } else { self.cards as f64 / 2.0 }
    }

    /// The fewest shuffles that can give every order.
    pub fn positive_power(&self) -> u64 {
        if self.shuffle == Shuffle::Riffle {
            self.cards.next_power_of_two().ilog2().into()
        } else {
            self.cards as u64 - 1
        }
    }

    /// For top-to-random, the mean time until the first bottom card is put back: n times the nth harmonic number.
    pub fn strong_stationary_mean(&self) -> Option<Number> {
        let mean = Fraction::sum((1..=self.cards).map(|k| ratio(self.cards, k)));
        (self.shuffle == Shuffle::TopToRandom).then(|| Number::of(mean, self.exact))
    }

    /// How many orders have 1, 2, … rising sequences.
    fn eulerian(&self) -> Vec<UBig> {
        (2..=self.cards).fold(vec![UBig::ONE], |row, n| {
            (0..n)
                .map(|k| {
                    row.get(k).map_or(UBig::ZERO, |same| same * (k + 1))
                        + k.checked_sub(1).map_or(UBig::ZERO, |fewer| &row[fewer] * (n - k))
                })
                .collect()
        })
    }

    /// An order of r rising sequences has the chance C(2^t + n − r, n) / 2^(tn) (Bayer and Diaconis, 1992).
    fn riffled(&self, eulerian: &[UBig], time: u64) -> Result<Fraction> {
        let n = self.cards;
        check_digits((time as usize).saturating_mul(n))
            .map_err(|_| Error::Limit(format!("at most {} riffles of {n} cards are followed", MAX_BITS / n)))?;
        let packets = UBig::ONE << time as usize;
        let all = UBig::ONE << (time as usize * n);
        let mut product = (0..n).map(|k| &packets + k).product::<UBig>();
        let mut excess = UBig::ZERO;
        for (r, count) in (1usize..).zip(eulerian) {
            if product <= all {
                break;
            }
            excess += count * (&product - &all);
            product = product * (&packets - r) / (&packets + n - r);
        }
        Ok(Fraction::from_parts(excess.into(), all * eulerian.iter().sum::<UBig>()))
    }

    /// The law of how many cards have not been moved, which behaves as the coupons not yet collected.
    fn untouched<T: Scalar>(&self) -> Vec<T> {
        (0..=self.cards).map(|count| T::from_count((count == self.cards).into())).collect()
    }

    fn inserted<T: Scalar>(&self, times: &[u64]) -> Result<Vec<DeckDistance>> {
        let mut untouched = self.untouched::<T>();
        let mut now = 0;
        let most = if T::EXACT { 100_000 } else { MAX_WORK } / self.cards as u64;
        let at = |&time: &u64| {
            if time > most {
                return Err(Error::Limit(format!("at most {most} shuffles of {} cards are followed", self.cards)));
            }
            for _ in now..time {
                touch(&mut untouched);
            }
            now = time;
            let (distance, bound) = from_untouched(&untouched);
            Ok(DeckDistance { distance: distance.to_number(), bound: Some(bound.to_number()) })
        };
        times.iter().map(at).collect()
    }
}

fn touch<T: Scalar>(law: &mut [T]) {
    let n = law.len() - 1;
    let count = |count: usize| T::from_count(count as u64);
    for u in 0..=n {
        law[u] = (law[u].clone() * count(n - u) + law.get(u + 1).map_or(T::ZERO, |more| more.clone() * count(u + 1)))
            / count(n);
    }
}

/// The distance and its bound. An order whose last l cards are in sequence is Σ_{u ≤ l} u!·P(u) times as likely as at
/// random (Diaconis, Fill and Pitman, 1992), and the distance adds up the shortfalls.
fn from_untouched<T: Scalar>(law: &[T]) -> (T, T) {
    let mut distance = T::ZERO;
    let mut excess = T::ZERO;
    let mut factorial = T::ONE;
    let mut beyond = vec![T::ZERO; law.len()];
    for u in (1..law.len()).rev() {
        beyond[u - 1] = beyond[u].clone() + law[u].clone();
    }
    for l in 1..law.len() - 1 {
        excess += law[l].clone() * (factorial.clone() - T::ONE);
        factorial = factorial * T::from_count(l as u64 + 1);
        if beyond[l] > excess {
            distance += (beyond[l].clone() - excess.clone()) * T::from_count(l as u64) / factorial.clone();
        }
    }
    (distance.at_most_one(), beyond[0].clone().at_most_one())
}
