//! Telling the subjects of a log apart.

use kemeny_io::{DataOptions, IdScope, Omission, Source};
use rand::RngExt;

use crate::{account, assert_says, counted, counted_in, log, with};

#[test]
fn an_id_is_known_by_its_contents() {
    assert_says(log("loan,time,state A,1,ok A,2,late B,1,ok B,2,late"), "`id=loan`");
    assert_says(log("subj,time,state 1,1,a 2,1,b 1,2,b 2,2,b"), "`id=subj`");
    assert_says(log("subj,state 1,a 1,b 2,b 2,a"), "`id=subj`");
    assert_says(log("case:concept:name,time,state x,1,a y,3,a x,8,b y,21,c x,22,c"), "`id=case:concept:name`");
}

/// A series of 2,000 rows with a spare column. Each value of that column may have its own chain, which tends to stay.
fn series(has_times: bool, has_own_chains: bool, spare: impl Fn(usize, usize, usize) -> usize) -> String {
    let random = &mut kemeny::random::stream(1, 0);
    let mut states = [0; 40];
    let mut text = String::from(if has_times { "time,other,state\n" } else { "row,other,state\n" });
    for row in 0..2000 {
        let drawn = random.random_range(0..20);
        let state = &mut states[if has_own_chains { drawn } else { 0 }];
        *state ^= usize::from(random.random_bool(0.3));
        text += &format!("{row},{},{}\n", spare(row, drawn, *state), ["dry", "wet"][*state]);
    }
    text
}

#[test]
fn interleaved_subjects_are_told_from_measurements_and_calendars() {
    for has_times in [false, true] {
        let read = |text: String| counted(&text, &DataOptions::default());
        assert_says(read(series(has_times, true, |_, subject, _| subject)), "`id=other`");
        assert_says(read(series(has_times, false, |row, _, _| row % 7)), "dry>dry");
        assert_says(read(series(has_times, false, |_, noise, _| noise)), "dry>dry");
        assert_says(read(series(has_times, false, |_, noise, state| noise + 16 * state)), "dry>dry");
    }
    assert_says(counted(&series(true, false, |row, _, _| row / 365), &DataOptions::default()), "dry>dry");
}

#[test]
fn a_second_subject_is_found_far_down_the_file() {
    let rows = |sensor: &'static str, count: u32| {
        (0..count).map(move |row| format!("{sensor},{},s{}\n", row * 7 + row % 5, row % 3))
    };
    let text: String = rows("north", 400_000).chain(rows("south", 3000)).collect();
    assert_says(counted(&format!("sensor,time,state\n{text}"), &DataOptions::default()), "`id=sensor`");
}

#[test]
fn na_is_an_id_only_where_it_is_like_the_others() {
    assert_eq!(log("id,time,state MZ,1,a MZ,2,b NA,1,b NA,2,a"), "a>b 1, b>a 1");
    assert_says(log("id,time,state 7,1,a 7,2,b NA,1,b NA,2,a"), "strangers");
    assert_says(log("id,time,state MZ,1,a MZ,5,b NA,3,b NA,9,a NA,2,a"), "strangers");
    assert_says(log("id,state NA,a MZ,a MZ,b NA,b"), "strangers");
    let nothing_missing = with(|options| options.missing = Some(Vec::new()));
    assert_eq!(counted("id,state\n7,a\n7,b\nNA,b\nNA,a\n", &nothing_missing), "a>b 1, b>a 1");
}

#[test]
fn ids_may_start_again_in_each_file() {
    let files = ["id,state\n1,a\n1,b\n", "id,state\n1,a\n1,b\n"].map(|text| Source::from_bytes("f", text));
    assert_eq!(counted_in(&files, &DataOptions::default()), "a>b 2, b>a 1");
    assert_eq!(counted_in(&files, &with(|options| options.id_scope = Some(IdScope::File))), "a>b 2");
}

#[test]
fn groups_are_followed_in_the_order_of_time() {
    let text = |rows: &str| format!("id,time,state,group\n{}", rows.replace(' ', "\n"));
    let asked = with(|options| options.group = Some("group".into()));
    let moving = text("1,3,a,y 1,1,a,x 1,4,b,y 1,2,b,x");
    assert_says(counted(&moving, &DataOptions::default()), "moves from one group to another");
    assert_eq!(counted(&moving, &asked), "a>b 2");
    assert_eq!(account(&moving, &asked).left_out[&Omission::ChangeOfGroup], 1);

    let twins = "1,1,a,x 1,1,a,y 1,2,b,x 1,2,b,y";
    let returning = "2,1,a,x 2,9,c,x 2,3,b,y 2,6,b,y";
    assert_eq!(counted(&text(twins), &DataOptions::default()), "a>b 2");
    assert_says(counted(&text(&format!("{twins} {returning}")), &asked), "the id '2' comes back");
    let within = with(|options| (options.id_scope, options.step) = (Some(IdScope::Group), "any".parse().ok()));
    assert_eq!(counted(&text(returning), &within), "a>c 1, b>b 1");
    assert_says(log("state,group a,x b,y c,x"), "comes back");
    assert_says(log("id,state,group 1,a,x 1,b,"), "line 3: the group is empty");
}

#[test]
fn a_missing_id_is_seen_where_ids_start_again_in_each_file() {
    let files = ["one", "two"].map(|name| kemeny_io::Source::from_bytes(name, "id,state\n1,a\n1,b\nNA,a\nNA,b\n"));
    let options = with(|options| options.id_scope = Some(kemeny_io::IdScope::File));
    assert_says(crate::counted_in(&files, &options), "would join strangers");
}

#[test]
fn years_are_no_ids_and_named_groups_may_be_series() {
    assert_eq!(log("year,state 2020,a 2020,b 2020,a 2021,b 2021,a 2021,b"), "a>b 3, b>a 2");
    let cities = with(|options| options.group = Some("city".into()));
    let text = "time,city,state\n1,x,a\n2,x,a\n2,y,b\n3,x,a\n3,y,b\n4,x,a\n";
    assert_eq!(counted(text, &cities), "a>a 3, b>b 1");
}
