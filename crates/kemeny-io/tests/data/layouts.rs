//! Each layout, with the rows around it that are no data.

use kemeny::Settings;
use kemeny::fit::{FitOptions, Plan};
use kemeny_io::{DataOptions, Source, count_data};

use crate::{account, assert_says, counted, log, with};

#[test]
fn no_transition_crosses_a_sequence_or_a_missing_state() {
    let plain = DataOptions::default();
    assert_eq!(counted("Title\n\nID,State\nX,a\nNA,b\nX,b\nNA,b\nX,NA\nX,a\nSource: ours\n", &plain), "a>b 1, b>b 1");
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
    assert!(counted("user_id,state\n1,a\n2,b\n1,a\n", &plain).contains("`id=user_id`"));
    assert!(counted("id,state\n1,a\n,b\n", &plain).contains("line 3: the id is empty"));
    assert!(counted("id,group,state\n1,x,a\n1,y,b\n1,x,c\n", &plain).contains("comes back"));
    assert_says(log("time,state 5-Jan,a 6-Jan,b 5-Feb,a"), "`date_format");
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
    let weighted = DataOptions { weight: Some("w".into()), ties: "file".parse().ok(), ..DataOptions::default() };
    assert_eq!(counted("id,time,state,w\nx,2,b,3\ny,1,a,1\nx,2,c,5\nx,1,a,7\n", &weighted), "a>b 3, b>c 5");
}

#[test]
fn fasta_joins_its_lines_and_skips_its_names() {
    let letters = DataOptions { letters: true, ..DataOptions::default() };
    assert_eq!(counted(">one gene\r\nAC\r\nG\r\n>two\r\nAC\r\n", &letters), "A>C 2, C>G 1");
}

#[test]
fn the_account_has_every_row_and_column() {
    let text = "Survey\n# draft\nid,time,state,note\n1,1,a,x\n1,2,NA,\nid,time,state,note\n1,3,b,\n1,4,a,\n,,,z\nSource: ours\n";
    assert_eq!(
        account(text, &DataOptions::default()).sentences().join(" "),
        "Read 4 rows, with states from 'state', ids from 'id' and times from 'time'. The times are numbers. Not used: \
         'note'. Left out: 1 line above the table, 1 comment, 1 repeat of the header, 1 row of notes or totals, 1 row \
         with no record, 1 missing state."
    );
}

#[test]
fn columns_go_by_their_numbers() {
    let mut options = with(|options| (options.id, options.state) = (Some("1".into()), Some("2".into())));
    assert_eq!(counted("who,what\n1,a\n1,b\n2,b\n2,a\n", &options), "a>b 1, b>a 1");
    assert_says(counted("1,a\n1,b\n2,b\n2,a\n", &options), "`no_header`");
    options.table.no_header = true;
    assert_eq!(counted("1,2\n1,3\n2,3\n2,2\n", &options), "2>3 1, 3>2 1");
}

#[test]
fn only_the_waves_of_a_wide_table_are_states() {
    let wide = with(|options| options.wide = true);
    let steps = "1>2 1, 2>1 1, 2>2 2";
    assert_eq!(counted(",0,1,2\n0,1,2,2\n1,2,2,1\n", &wide), steps);
    assert_eq!(counted("Unnamed: 0,w1,w2,w3\n0,1,2,2\n1,2,2,1\n", &wide), steps);
    assert_eq!(counted("id,2003,2002,2001\nx,3,2,1\n", &wide), "1>2 1, 2>3 1");
    assert_eq!(counted("id,y99,y00,y01\nx,1,2,3\n", &wide), "1>2 1, 2>3 1");
    assert_says(counted("id,sex,w1,w2\nx,1,1,2\ny,2,2,1\n", &wide), "'sex' is unlike");
    let visits = "Visit1,home,list,home\nVisit2,list,home\nVisit3,home,list\n";
    for options in [wide, with(|options| options.lines = true)] {
        assert_eq!(counted(visits, &options), "home>list 2, list>home 2");
    }
}

#[test]
fn lines_have_comments_and_legends() {
    let lines = with(|options| options.lines = true);
    assert_eq!(counted("% Pages, by number:\n\nnews sport\n\n%Sequences\n1 2 2\n2 1\n", &lines), "1>2 1, 2>1 1, 2>2 1");
}

#[test]
fn a_lone_quotation_mark_swallows_no_rows() {
    let text = "word\tstate\nhe\tP\n\"\tQ\nran\tV\n\"\tQ\n";
    let mut options = with(|options| options.id = Some(String::new()));
    assert_says(counted(text, &options), "line 3: a quotation mark");
    options.table.no_quotes = true;
    assert_eq!(counted(text, &options), "P>Q 1, Q>V 1, V>Q 1");
    assert_eq!(counted("state,note\na,\"one, \ntwo\"\nb,\n", &DataOptions::default()), "a>b 1");
}

#[test]
fn shares_are_not_counts() {
    let mut counts = with(|options| options.counts = true);
    assert_says(counted(",a,b\na,80.5,19.5\nb,30.2,69.8\n", &counts), "percentages");
    assert_says(counted("group,from,to,n\nx,a,a,0.5\nx,a,b,0.5\ny,a,b,1\n", &counts), "probabilities");
    (counts.from_column, counts.to_column) = (Some("old".into()), Some("new".into()));
    assert_eq!(counted("new,old,count\nb,a,3\n", &counts), "a>b 3");
}

#[test]
fn a_lone_column_may_have_the_name_of_a_state() {
    let rain = with(|options| options.state = Some("rain".into()));
    assert_eq!(counted("rain\ndry\nrain\nrain\ndry\n", &rain), "dry>rain 1, rain>dry 1, rain>rain 1");
    assert_eq!(counted(&format!("rain\n{}", "no\n".repeat(20)).repeat(3), &rain), "no>no 59");
}

#[test]
fn waves_go_by_their_times_unless_those_are_in_doubt() {
    let wide = with(|options| options.wide = true);
    assert_eq!(counted("id,Apr 2024,Feb 2024,Mar 2024\nx,3,1,2\n", &wide), "1>2 1, 2>3 1");
    assert_eq!(counted("id,01/2021,01/2022,02/2021\nx,1,3,2\n", &wide), "1>2 1, 2>3 1");
    assert_says(counted("id,Q3,Q4,Q1,Q2\nx,1,2,1,2\n", &wide), "`columns=Q3:Q2`");
    assert_says(counted("id,t-3,t-2,t-1\nx,1,2,1\n", &wide), "`columns=t-3:t-1`");
}

#[test]
fn a_list_of_counts_with_groups_has_no_totals_or_second_table() {
    let mut options = with(|options| options.counts = true);
    let list = "group,from,to,count\ng,a,b,3\ng,b,a,2\n";
    assert_says(counted(&list.repeat(2), &options), "two tables");
    assert_says(counted(&format!("{list}g,Total,Total,5\n"), &options), "`totals=drop`");
    options.totals = Some(kemeny_io::Totals::Drop);
    assert_eq!(counted(&format!("{list}g,Total,Total,5\n"), &options), "a>b 3, b>a 2");
}

#[test]
fn a_log_has_no_second_table() {
    let plain = DataOptions::default();
    assert_says(counted("Site A\nid,state\n1,a\n1,b\n\nSite B\nid,state\n1,b\n1,a\n", &plain), "a second table");
    assert_says(counted("state,note\na,x\nb,y\na,z\n\ncode,meaning\na,Active\nb,Bad\n", &plain), "a second table");
    assert_eq!(counted("Site A\nid,state\n1,a\n1,b\n\nSite A\nid,state\n1,b\n", &plain), "a>b 1, b>b 1");
}

#[test]
fn a_wide_table_has_one_header_and_one_series() {
    let wide = with(|options| options.wide = true);
    let rows = "x,1,2,2\ny,2,2,1\nz,1,1,2\n";
    for (header, piece) in [
        ("id,Mar-24,Feb-24,Jan-24", "months in the columns' names go back"),
        ("id,Apr,Feb,Jan", "months in the columns' names go back"),
        ("id,w1,w2,w3\nWho,In 2019,In 2020,In 2021", "second header"),
        (",state,state,state\ntime,1,2,3\nid,,,", "several rows"),
    ] {
        assert_says(counted(&format!("{header}\n{rows}"), &wide), piece);
    }
    assert_says(counted(&format!("id,w1,w2,w3\n{rows}Mean,1.33,1.67,1.67\n"), &wide), "summary");
    assert_says(counted("id,job_1,health_1,job_2,health_2\nx,1,2,1,2\n", &wide), "several series");
    assert_eq!(counted("id,Nov-23,Dec-23,Jan-24\nx,1,2,3\n", &wide), "1>2 1, 2>3 1");
}

#[test]
fn what_pandas_and_r_add_to_a_log_is_no_data() {
    assert_eq!(log("0 a a b"), "a>a 1, a>b 1");
    assert_eq!(counted("\"id\" \"state\"\n\"1\" 7 \"a\"\n\"2\" 7 \"b\"\n", &DataOptions::default()), "a>b 1");
    assert_says(counted("loan,from,to\n101,a,a\n205,b,a\n", &with(|options| options.counts = true)), "`weight=`");
}
