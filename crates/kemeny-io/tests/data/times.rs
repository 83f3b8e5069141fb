//! Times in each spelling, and the gaps and ties between them.

use kemeny::fit::Ties;
use kemeny_io::{DataOptions, Omission};

use crate::{account, assert_says, counted, log, with};

/// The states b, c and a at these times.
fn in_time(times: [&str; 3]) -> String {
    counted(
        &format!("time;state\n{};b\n{};c\n{};a\n", times[1], times[2], times[0]),
        &DataOptions { step: "any".parse().ok(), ..DataOptions::default() },
    )
}

#[test]
fn every_spelling_of_time_gives_its_order() {
    for times in [
        ["9", "10", "100"],
        ["-1.5", "0,25", "1e1"],
        ["2023-12-31", "2024-01-01T00:00:00.000000001Z", "2024-01-01 01:00:00.000000002+01:00"],
        ["13/01/2024", "02/02/2024", "01/03/2024"],
        ["1/13/24 9:00 AM", "1/13/24 12:30 PM", "1/13/24 1:00 pm"],
        ["31 Dec 2023", "Jan 2nd, 2024", "Thu, 01-Feb-24"],
        ["2023Q4", "2024Q1", "Q2 2024"],
        ["2023-12", "2024-01", "Feb 2024"],
        ["20231231", "20240101", "20240102"],
        ["9:05", "10:00", "10:00:01"],
        ["2024/12", "2025/01", "2025/02"],
        ["12/2020", "01/2021", "02/2021"],
        ["12.2020", "01.2021", "02.2021"],
        ["1998/99", "1999/00", "2010/11"],
        ["2024-03-05 오전 11:47", "2024-03-05 오후 12:05", "2024-03-05 오후 1:05"],
        ["2024/3/5 上午9:10", "2024/3/5 下午1:05", "2024年3月6日"],
        ["12/31/68", "12/31/69", "12/31/70"],
        ["12/31/99", "12/31/00", "12/31/01"],
        ["23:00:00", "25:30:00", "100:00:00"],
        ["-1 days +23:00:00", "0 days 23:00:00", "1 day, 0:00:01"],
        ["PT59.5S", "PT1M", "P1D"],
    ] {
        assert_eq!(in_time(times), "a>b 1, b>c 1", "{times:?}");
    }
    assert!(in_time(["01/02/2024", "02/02/2024", "03/02/2024"]).contains("`date_format=%d/%m/%Y`"));
    assert!(in_time(["24-01-05", "24-02-03", "24-03-01"]).contains("`date_format"));
    assert!(in_time(["13/01/2024", "01/14/2024", "2024-02-01"]).contains("line"));
}

#[test]
fn gaps_are_measured_in_calendar_units() {
    let month_ends =
        ["01-31", "02-29", "03-31", "04-30", "05-31", "06-30", "07-31", "08-31", "09-30", "10-31", "12-31"];
    let rows: String = month_ends.iter().map(|day| format!("2024-{day},a\n")).collect();
    assert_eq!(counted(&format!("time,state\n{rows}"), &DataOptions::default()), "a>a 9");
    let days: String =
        (20..=31).filter(|day| *day != 22).map(|day| format!("2024-03-{day}T00:00+0{}:00,a\n", 1 + day / 31)).collect();
    assert_eq!(counted(&format!("time,state\n{days}"), &DataOptions::default()), "a>a 9");
}

#[test]
fn a_time_that_could_be_misread_is_refused() {
    assert_says(in_time(["24/01/30", "24/01/31", "24/02/01"]), "`date_format=%y/%m/%d`");
    assert_says(in_time(["2024-03-05 ص 9:10", "2024-03-05 م 1:05", "2024-03-05 م 2:05"]), "line 2");
    assert_says(in_time(["2024-01-01", "########", "2024-01-03"]), "line 2: the time is '########'");
    assert_says(log("time,state 12/31/10,a 12/31/40,b 12/31/66,a 12/31/70,a"), "centuries");
    assert_says(log("time,state 23:57,a 23:58,b 23:59,a 00:04,b 00:09,a"), "no dates");
}

#[test]
fn days_that_fill_their_months_are_no_years() {
    let days: String = (1..=31).map(|day| format!("{day:02}/01/24,{}\n", ["a", "b"][day % 2])).collect();
    let text = format!("time,state\n{days}");
    assert_eq!(counted(&text, &DataOptions::default()), "a>b 15, b>a 15");
    assert_eq!(account(&text, &DataOptions::default()).times.unwrap(), "dates with the day first in 2024");
}

#[test]
fn a_given_format_keeps_weeks_offsets_and_centuries() {
    for (format, [first, second, third]) in [
        ("%G-W%V", ["2020-W52", "2020-W53", "2021-W01"]),
        ("%Y-W%V", ["2024-W51", "2024-W52", "2025-W01"]),
        ("%Y %W", ["2024 09", "2024 10", "2024 11"]),
        ("%Y %U", ["2023 52", "2023 53", "2024 01"]),
        ("%Y/%j", ["2023/358", "2023/365", "2024/007"]),
        ("%d.%m.%y", ["25.12.68", "01.01.69", "08.01.69"]),
        ("%F %R%z", ["2024-01-01 13:00+01:00", "2024-01-08 10:00-0200", "2024-01-15 12:00Z"]),
    ] {
        let options = with(|options| (options.date_format, options.step) = (Some(format.into()), "1w".parse().ok()));
        assert_eq!(
            counted(&format!("time,state\n{third},c\n{first},a\n{second},b\n"), &options),
            "a>b 1, b>c 1",
            "{format}"
        );
    }
}

#[test]
fn a_date_and_a_time_of_day_in_two_columns_are_one_time() {
    assert_eq!(log("date,time,state 2024-01-01,22:00,a 2024-01-02,09:00,b 2024-01-02,13:10,c"), "a>b 1, b>c 1");
}

#[test]
fn one_late_week_does_not_join_what_a_long_gap_parts() {
    let weeks = |start: u32, state: &'static str| {
        (0..12).map(move |week| (start + 7 * week + u32::from(week > 5 && start > 0), state))
    };
    let rows: String = weeks(0, "a").chain(weeks(700, "b")).map(|(day, state)| format!("{day},{state}\n")).collect();
    let text = format!("time,state\n{rows}");
    assert_eq!(counted(&text, &DataOptions::default()), "a>a 11, b>b 10");
    assert_eq!(account(&text, &DataOptions::default()).left_out[&Omission::Gap], 2);
}

#[test]
fn a_record_twice_in_a_panel_is_no_step() {
    let text = "id,time,state\n1,0,a\n1,1,b\n2,0,a\n1,1,b\n1,2,a\n2,1,a\n";
    assert_says(counted(text, &DataOptions::default()), "line 5: the id '1' has this time on line 3 too");
    for options in [with(|options| options.step = "1".parse().ok()), with(|options| options.ties = Some(Ties::Once))] {
        assert_eq!(counted(text, &options), "a>a 1, a>b 1, b>a 1");
        assert_eq!(account(text, &options).left_out[&Omission::RepeatedRecord], 1);
    }
    assert_eq!(counted(text, &with(|options| options.step = "any".parse().ok())), "a>a 1, a>b 1, b>a 1, b>b 1");
}

#[test]
fn ties_in_a_log_that_is_newest_first_need_a_rule() {
    let text = "time,state\n9,c\n9,b\n4,a\n1,c\n1,b\n";
    assert_says(counted(text, &DataOptions::default()), "`ties=reverse`");
    assert_eq!(counted(text, &with(|options| options.ties = Some(Ties::Reverse))), "a>b 1, b>c 2, c>a 1");
    assert_eq!(counted(text, &with(|options| options.ties = Some(Ties::File))), "a>c 1, b>a 1, c>b 2");
}

#[test]
fn times_under_another_name_must_not_run_backwards() {
    assert_says(log("day,state 2024-01-03,c 2024-01-02,b 2024-01-01,a"), "`time=day`");
    assert_says(log("id,year,state 1,2003,a 1,2002,b 1,2001,a 2,2003,a 2,2002,b"), "`time=year`");
    assert_eq!(log("day,state 2024-01-01,a 2024-01-02,b 2024-01-03,c"), "a>b 1, b>c 1");
}

#[test]
fn times_of_day_go_with_the_one_column_of_dates() {
    assert_eq!(log("visit,time,state 2024-01-01,17:00,a 2024-01-02,09:10,b 2024-01-05,11:00,c"), "a>b 1, b>c 1");
    assert_says(log("born,visit,time,state 1990-01-01,2024-01-01,17:00,a"), "call the right column 'date'");
}

#[test]
fn a_step_is_found_after_many_odd_gaps() {
    let gaps = (0..1100).map(|odd| 5000 + odd).chain(std::iter::repeat_n(3600, 20_000));
    let mut text = String::from("time,state\n0,a\n");
    let mut time = 0;
    for gap in gaps {
        time += gap;
        text += &format!("{time},a\n");
    }
    assert_eq!(counted(&text, &DataOptions::default()), "a>a 20000");
}

#[test]
fn clicks_with_only_their_dates_are_events() {
    let day = |day: u32| format!("1,2024-01-0{day},a\n1,2024-01-0{day},b\n").repeat(3);
    let text = format!("id,date,state\n{}", (1..=5).map(day).collect::<String>());
    assert_eq!(counted(&text, &DataOptions::default()), "a>b 15, b>a 14");
}

#[test]
fn months_after_a_dot_are_no_decimals_and_years_may_run_backwards() {
    assert_eq!(log("time,state 2024.9,a 2024.10,b 2024.11,c"), "a>b 1, b>c 1");
    assert_says(log("year,month,state 2024,2,a 2024,1,b 2023,12,a 2023,11,b"), "'year' seems to hold times");
}
