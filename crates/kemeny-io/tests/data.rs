//! Data as people save it.

use kemeny::Settings;
use kemeny::fit::{FitOptions, Plan};
use kemeny_io::{DataOptions, Source, count_data};

fn counted(text: &str, options: &DataOptions) -> String {
    let counted = count_data(&[Source::from_bytes("f", text)], options, &Settings::default());
    let fit = match counted.and_then(|counted| Ok(counted.counts.fit(&FitOptions::default())?)) {
        Ok(fit) => fit,
        Err(error) => return error.to_string(),
    };
    let cell = |row, (column, count): (usize, kemeny::Number)| {
        format!("{}>{} {}", fit.histories().label(row), fit.states().label(column), count.to_f64())
    };
    let row = |row| fit.counts().row(row).entries().map(|entry| cell(row, entry)).collect::<Vec<_>>();
    let mut cells: Vec<String> = (0..fit.histories().len()).flat_map(row).collect();
    cells.sort();
    cells.join(", ")
}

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
fn no_transition_crosses_a_sequence_or_a_missing_state() {
    let plain = DataOptions::default();
    assert_eq!(counted("Title\n\nID,State\n1,a\nNA,b\n1,b\nNA,b\n1,NA\n1,a\nSource: ours\n", &plain), "a>b 1, b>b 1");
    assert_eq!(counted("sky\na\nb\n\na\na\n", &plain), "a>a 1, a>b 1");
    let wide = DataOptions { wide: true, ..plain.clone() };
    assert_eq!(counted("id,t1,t2,t3\nx,a,b,\ny,b,,a\n", &wide), "a>b 1");
    assert_eq!(counted("a,b,a\nb,b,a\n", &wide), "a>b 1, b>a 2, b>b 1");
    assert!(counted("who,t1,t2\nx,a,b\ny,b,a\n", &wide).contains("`id`"));
    assert!(counted("state\nRain\nrain\n", &plain).contains("slip"));
}

#[test]
fn what_could_be_miscounted_is_read_rightly_or_refused() {
    let plain = DataOptions::default();
    let wide = DataOptions { wide: true, ..DataOptions::default() };
    assert_eq!(counted("a,b\nb,b,b,b\nb,b,b,a\na,b,b,b\n", &wide), "a>b 2, b>a 1, b>b 7");
    assert_eq!(counted("1,2,3\n1,2,2\n2,2,1\n", &wide), "1>2 1, 2>1 1, 2>2 2");
    assert_eq!(counted("id,w1,w10,w2\nx,a,b,a\ny,b,b,b\n", &wide), "a>a 1, a>b 1, b>b 2");
    assert!(counted("id,w1,w2,Remarks\nx,a,b,seen\ny,b,a,seen\n", &wide).contains("`columns=FIRST:LAST`"));
    assert!(counted("user_id,state\n1,a\n2,b\n1,a\n", &plain).contains("`id`"));
    assert!(counted("id,state\n1,a\n,b\n", &plain).contains("line 3: the id is empty"));
    assert!(counted("id,group,state\n1,x,a\n1,y,b\n1,x,c\n", &plain).contains("comes back"));
    assert!(in_time(["5-Jan", "6-Jan", "5-Feb"]).contains("`date_format"));
    let weighted = DataOptions { counts: true, weight: Some("cost".into()), ..plain };
    assert_eq!(counted("from,to,count,cost\na,b,1,9\n", &weighted), "a>b 9");
}

#[test]
fn orders_and_lags() {
    let letters = |order, lag| {
        counted(
            "abcab\n",
            &DataOptions { letters: true, plan: Plan { order, lag, ..Plan::default() }, ..DataOptions::default() },
        )
    };
    let lagged = DataOptions { lines: true, plan: Plan { lag: 2, ..Plan::default() }, ..DataOptions::default() };
    assert_eq!(counted("a NA b b a\n", &lagged), "b>a 1");
    assert_eq!(letters(2, 1), "a > b>c 1, b > c>a 1, c > a>b 1");
    assert_eq!(letters(1, 2), "a>c 1, b>a 1, c>b 1");
}

#[test]
fn a_long_log_gives_the_same_counts_in_any_order() {
    let row = |event: usize| format!("u{},{},{}\n", event % 1000, event / 1000, ["a", "b", "c"][event / 1000 % 3]);
    let count = |rows: String| counted(&format!("id,time,state\n{rows}"), &DataOptions::default());
    let expected = "a>b 100000, b>c 100000, c>a 99000";
    assert_eq!(
        [count((0..300_000).map(row).collect()), count((0..300_000).map(|at| row(at * 7919 % 300_000)).collect())],
        [expected; 2]
    );
}

#[test]
fn no_row_of_data_is_taken_for_a_note() {
    let plain = DataOptions::default();
    assert_eq!(
        counted("id,w1,w2\nx,1,2\ny,2,1\nTotal,3,3\n", &DataOptions { wide: true, ..plain.clone() }),
        "1>2 1, 2>1 1"
    );
    assert_eq!(
        counted(
            "time,state\n2024-01-01 10:00,a\nJan 1 2024 10:20 AM,\n2024-01-01 11:03,b\n2024-01-01 11:09,b\n",
            &plain
        ),
        "b>b 1"
    );
    assert_eq!(counted("id,w1,w2\nx,a,b\nTotal,b,a\n", &DataOptions { wide: true, ..plain.clone() }), "a>b 1, b>a 1");
    let passing = "in progress>done 1, open>in progress 1";
    assert_eq!(counted("state,note\nopen,x\nin progress,\ndone,y\nSource: ours,\n", &plain), passing);
    assert_eq!(counted("id,state\nAnn Lee,a\nAnn Lee,\nAnn Lee,b\nAnn Lee,b\n", &plain), "b>b 1");
    assert_eq!(counted("id,state\n\"# 1\",a\n\"# 1\",b\n\"# no, not this\",\n", &plain), "a>b 1");
    assert_eq!(counted("path,n\na > c,\nSum,1\n", &DataOptions { path: Some("path".into()), ..plain }), "a>c 1");
}

#[test]
fn counts_read_alike_with_and_without_groups() {
    let counts = DataOptions { counts: true, ..DataOptions::default() };
    assert_eq!(counted("from;to;count;group\na;b;1.200;g\na;a;2,5;g\n", &counts), "a>a 2.5, a>b 1200");
    assert!(counted("part;from;to;count;group\n1.1;a;b;1,250;g\n", &counts).contains("`decimal=comma`"));
    assert!(counted("from;to;count;group\na;b;1.200;g\n", &counts).contains("`decimal=comma`"));
    assert_eq!(counted("from,to,count,group\na,b,5,g\n", &DataOptions { transpose: true, ..counts }), "b>a 5");
}

#[test]
fn each_file_has_its_own_decimal_mark() {
    let files = ["id;x\n1;0,5\n1;1,5\n", "id,x\n2,1.250\n2,1.375\n"].map(|text| Source::from_bytes("f", text));
    let options = DataOptions { state: Some("x".into()), cut: vec![2.0], ..DataOptions::default() };
    let fit = count_data(&files, &options, &Settings::default()).unwrap().counts.fit(&FitOptions::default()).unwrap();
    assert_eq!(fit.states().len(), 1);
}

#[test]
fn real_times_of_any_size_have_gaps() {
    let tenths: String = (0..30)
        .filter(|&tenth| tenth != 9)
        .map(|tenth| format!("170000000000{}.{},a\n", tenth / 10, tenth % 10))
        .collect();
    assert_eq!(counted(&format!("time,state\n{tenths}"), &DataOptions::default()), "a>a 27");
    let log = "time,state\n1700000000000000.5,a\n1700000000001000.5,b\n1700000000003000.5,c\n";
    assert_eq!(counted(log, &DataOptions { step: "1000".parse().ok(), ..DataOptions::default() }), "a>b 1");
}

#[test]
fn sorting_keeps_weights_and_the_order_of_ties() {
    let weighted = DataOptions { weight: Some("w".into()), ..DataOptions::default() };
    assert_eq!(counted("id,time,state,w\nx,2,b,3\ny,1,a,1\nx,2,c,5\nx,1,a,7\n", &weighted), "a>b 3, b>c 5");
}

#[test]
fn fasta_joins_its_lines_and_skips_its_names() {
    let letters = DataOptions { letters: true, ..DataOptions::default() };
    assert_eq!(counted(">one gene\r\nAC\r\nG\r\n>two\r\nAC\r\n", &letters), "A>C 2, C>G 1");
}

#[test]
fn groups_are_followed_in_the_order_of_time() {
    let log =
        |rows: &str| counted(&format!("id,time,state,group\n{}", rows.replace(' ', "\n")), &DataOptions::default());
    assert!(log("1,1,a,x 1,9,c,x 1,3,b,y 1,6,b,y").contains("comes back"));
    assert_eq!(log("1,3,a,y 1,1,a,x 1,4,b,y 1,2,b,x"), "a>b 2");
    assert_eq!(log("1,1,a,x 1,1,a,y 1,2,b,x 1,2,b,y"), "a>b 2");
}

#[test]
#[cfg(not(feature = "parquet"))]
fn parquet_names_the_feature_that_it_needs() {
    let data = [Source::from_bytes("log.parquet", "PAR1")];
    let options = DataOptions { state: Some("state".into()), ..DataOptions::default() };
    let error = count_data(&data, &options, &Settings::default()).unwrap_err();
    assert!(error.to_string().contains("feature 'parquet'"), "{error}");
}
