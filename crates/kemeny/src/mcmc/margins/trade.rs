//! Moves that keep a table's margins.

use rand::Rng;

use super::BinaryTable;
use crate::random::{Random, below, split};

/// Makes so many moves, each between two rows picked at random.
pub(super) fn trade(moves: usize, table: &mut BinaryTable, switches: bool, random: &mut Random) {
    if switches {
        return (0..moves).for_each(|_| switch(table, random));
    }
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = pulp::x86::V3::try_new() {
        // SAFETY: having a V3 shows that the processor has BMI2.
        #[allow(unsafe_code)]
        let deposit = |bits, places| unsafe { std::arch::x86_64::_pdep_u64(bits, places) };
        return simd.vectorize(
            #[inline(always)]
            || curveballs(table, moves, random, deposit),
        );
    }
    curveballs(table, moves, random, deposit);
}

/// Puts the low bits in the places that are set.
fn deposit(mut bits: u64, mut places: u64) -> u64 {
    let mut word = 0;
    while places != 0 {
        word |= places.isolate_lowest_one() & (bits & 1).wrapping_neg();
        bits >>= 1;
        places &= places - 1;
    }
    word
}

#[inline(always)]
fn two(count: usize, random: &mut Random) -> (usize, usize) {
    let first = below(count, random);
    let second = below(count - 1, random);
    (first, second + usize::from(second >= first))
}

/// A rectangle that cannot be switched still counts as a step, or the law would not be uniform.
fn switch(table: &mut BinaryTable, random: &mut Random) {
    let (a, b) = two(table.rows, random);
    let (x, y) = two(table.columns, random);
    if table.get(a, x) == table.get(b, y) && table.get(a, y) == table.get(b, x) && table.get(a, x) != table.get(a, y) {
        for (row, column) in [(a, x), (a, y), (b, x), (b, y)].into_iter() {
            table.flip(row, column);
        }
    }
}

/// Each trade deals out afresh the columns that only one of its rows has (Strona and others, 2014).
#[inline(always)]
fn curveballs(table: &mut BinaryTable, moves: usize, random: &mut Random, deposit: impl Fn(u64, u64) -> u64) {
    let words = table.words();
    let mut local = random.clone();
    let mut dealt = vec![0; words + 1];
    for _ in 0..moves {
        let (a, b) = two(table.rows, &mut local);
        let [first, second] = table
            .bits
            .get_disjoint_mut([a * words..(a + 1) * words, b * words..(b + 1) * words])
            .expect("the rows differ");
        let count = |of: fn(u64, u64) -> u64| {
            first.iter().zip(&*second).map(|(&a, &b)| of(a, b).count_ones() as usize).sum::<usize>()
        };
        subset(&mut dealt, count(|a, b| a ^ b), count(|a, b| a & !b), &mut local);
        let mut used = 0;
        for (first, second) in first.iter_mut().zip(second) {
            let differ = *first ^ *second;
            let bits = (u128::from(dealt[used / 64 + 1]) << 64 | u128::from(dealt[used / 64])) >> (used % 64);
            *first = *first & *second | deposit(bits as u64, differ);
            *second = *first ^ differ;
            used += differ.count_ones() as usize;
        }
    }
    *random = local;
}

/// Sets `wanted` of the first `size` bits, any choice being as likely. It begins from coins that give about as many,
/// and mends the count at random places.
#[inline(always)]
fn subset(bits: &mut [u64], size: usize, wanted: usize, random: &mut Random) {
    let sixteenths = ((16.0 * wanted as f32 / size as f32 + 0.5) as u64).min(15);
    let mut ones = 0;
    for (word, first) in bits.iter_mut().zip((0..size).step_by(64)) {
        // Each binary digit of the chance, from the last, takes the "or" or the "and" with a fair coin.
        let coins = (0..4).fold(0, |coins, digit| {
            let fair = random.next_u64();
            coins & fair | (coins | fair) & (sixteenths >> digit & 1).wrapping_neg()
        });
        *word = coins & u64::MAX >> 64usize.saturating_sub(size - first);
        ones += word.count_ones() as usize;
    }
    let surplus = u64::from(ones > wanted);
    let mut left = ones.abs_diff(wanted);
    while left > 0 {
        let (place, _) = split(random.next_u64(), size);
        let flips = u64::from(bits[place / 64] >> (place % 64) & 1 == surplus);
        bits[place / 64] ^= flips << (place % 64);
        left -= flips as usize;
    }
}

#[test]
fn both_ways_of_depositing_keep_the_margins_and_agree() {
    let start = BinaryTable::new(70, 150, |row, column| (row * column + row) % 7 < 3).unwrap();
    let mut fast = start.clone();
    let mut plain = start.clone();
    trade(500, &mut fast, false, &mut crate::random::stream(1, 0));
    curveballs(&mut plain, 500, &mut crate::random::stream(1, 0), deposit);
    assert!(fast == plain && fast != start && fast.transposed().get(149, 69) == fast.get(69, 149));
    assert_eq!((fast.row_sums(), fast.transposed().row_sums()), (start.row_sums(), start.transposed().row_sums()));
}
