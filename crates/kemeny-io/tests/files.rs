//! Chains as people save them, and as we do.

use kemeny::{Chain, DeadEnds, Rules, States};
use kemeny_io::{Layout, Reading, Shape, Source, TableOptions, read_chain, read_values, write_chain};

fn reading(rules: Rules) -> Reading {
    Reading { rules: Rules { exact: true, ..rules }, ..Reading::default() }
}

fn summary(chain: &Chain) -> String {
    let label = |state| chain.states().label(state);
    let row = |from| chain.transitions(from).map(move |(to, chance)| format!("{}>{} {chance}", label(from), label(to)));
    let mut edges: Vec<String> = (0..chain.size()).flat_map(row).collect();
    edges.sort();
    edges.join(", ")
}

fn read_as(bytes: impl Into<Vec<u8>>, reading: &Reading) -> String {
    read_chain(&Source::from_bytes("f", bytes), reading)
        .map_or_else(|error| error.to_string(), |built| summary(&built.chain))
}

fn read(bytes: impl Into<Vec<u8>>) -> String {
    read_as(bytes, &reading(Rules::default()))
}

fn weights(text: &str) -> String {
    read_as(text, &reading(Rules { normalize: true, ..Rules::default() }))
}

const NAMED: &str = "a>a 1/4, a>b 3/4, b>a 1";
const NUMBERED: &str = "0>0 1/4, 0>1 3/4, 1>0 1";

#[test]
fn every_spelling_of_a_labelled_matrix() {
    for text in [
        ",a,b\na,0.25,0.75\nb,1,0",
        "from,b,a\r\nb,,1\r\na,3/4,1/4\r\n",
        "\u{feff};A;B\ra;0,25;0,75\rb;1;-\r;;\r",
        "Year,2020\nOne-step moves,,\n,,\nstate,a,b\n,%,%\na,25%,75 %\nb,100%\nSource: our own\n",
        "sep=;\n;a;b;Total\na;25;75;100\nb;100;0;100\nTotal;125;75;200\n",
        "    a     b\na   0,25  0,75\nb   1     0\n",
        "\"a\" \"b\"\n\"a\" 0.25 0.75\n\"b\" 1 0\n",
        "```\n| | a | b |\n|---|---|---|\n| a | 0.25 | 0.75 |\n| b | 1 | 0 |\n```\n",
        "b,a,\n0.75,0.25,a\n0,1,b\n",
        "# made by hand, in May\n,a,b,Remarks\na,.25,.75,fine\nb,1,0,\n",
        "a,b\n0.25,0.75\n1,0\n",
        "a,b,Note\n0.25,0.75,fine\n1,0,\n",
        "Moves from one day to the next\na 0.25 0.75\nb 1 0\n",
        ",a,b\n0,0.25,0.75\n1,1,0\n",
        "a\t0.25\t0.75\nb\t1\t0\n",
        ",0,1\na,0.25,0.75\nb,1,0\n",
        "\"\",\"V1\",\"V2\"\n\"a\",0.25,0.75\n\"b\",1,0\n",
        ",to a,to b\na,\"0,25\",\"0,75\"\nb,1,0\n",
    ] {
        assert_eq!(read(text), NAMED, "{text:?}");
    }
}

#[test]
fn every_spelling_of_a_numbered_matrix() {
    for text in [
        "0.25,0.75\n1,0\n",
        "0,25 0,75\n1 0\n",
        "A small chain\n\n2.5e-01 7.5e-01\n1.0e+00 0.0e+00\n",
        "0.25,0.75\n1,\n",
        "0,1\n0.25,0.75\n1,0\n",
        ",0,1\n0,0.25,0.75\n1.0,1,0\n",
        "0,0.25,0.75\n1,1,0\n",
        "[[0.25, 0.75], [1, 0]]",
        "[[0.25 0.75]\n [1.   0.  ]]\n",
        "u,v,weight\n0,0,0.25\n0,1,0.75\n1,0,1\n",
        "\"\",\"X1\",\"X0\"\n\"0\",0.75,0.25\n\"1\",0,1\n",
        "0 0 0.25\n0 1 0.5\n0 1 0.25\n1 0 1\n",
    ] {
        assert_eq!(read(text), NUMBERED, "{text:?}");
    }
    assert_eq!(read("0,1,0\n1,0,0\n0,0,1\n"), "0>1 1, 1>0 1, 2>2 1");
}

#[test]
fn every_spelling_of_an_edge_list() {
    for text in [
        "from,to,probability\na,a,0.25\na,b,0.75\nb,a,1\n",
        "Moves\n\nPROBABILITY ; TO ; FROM ; Note\n0,25; a; a; x\n0,5; b; a;\n0,25; b; a;\n1; a; b;\n3; ; Total;\n",
        ",source,target,share\n0,a,a,1/4\n1,a,b,3/4\n2,b,a,1\n",
        "from to p\na a 0,25\na b 0,75\nb a 1\n",
        "a,a,0.25\na,b,0.75\nb,a,1\n",
        ",,0\na,a,0.25\na,b,0.75\nb,a,1\n",
        ",Var1,Var2,Freq\n1,a,a,0.25\n2,a,b,0.75\n3,b,a,1\n",
        "state,prev_state,n\na,a,0.25\nb,a,0.75\na,b,1\n",
        "from,to,weight\na,a,0.25\nfrom,to,weight\na,b,0.75\nb,a,1\n",
    ] {
        assert_eq!(read(text), NAMED, "{text:?}");
    }
    assert_eq!(weights("from,to\na,a\na,b\na,b\na,b\nb,a\n"), NAMED);
    assert_eq!(weights("from,to,count\na,a,\"1,000\"\na,b,\"3,000.0\"\nb,a,7\n"), NAMED);
}

#[test]
fn margins_and_ids_are_not_transitions() {
    assert_eq!(weights(",a,b,Gesamt\na,1,3,4\nb,2,0,2\nGesamt,3,3,6\n"), NAMED);
    assert_eq!(weights("id,from,to\n1,a,a\n2,a,b\n3,a,b\n4,a,b\n5,b,a\n"), NAMED);
    assert_eq!(read(",a,Total\na,0.5,0.5\nTotal,0.5,0.5\n"), "Total>Total 1/2, Total>a 1/2, a>Total 1/2, a>a 1/2");
    assert!(weights("from,to,n\na,b,2\nb,a,1\na,Total,2\nb,Total,1\n").contains("hold totals"));
    assert!(weights("to\\from,a,b\na,1,2\nb,3,0\n").contains("`transpose`"));
    for corner in ["row_0", ""] {
        assert_eq!(weights(&format!("{corner},1,2\n0,1,3\n1,0,8\n")), "0>1 1/4, 0>2 3/4, 1>2 1");
    }
}

#[test]
fn encodings_and_accents() {
    let text = "from,to,p\nCafé,Thé vert,1\nThé vert,Café,1\n";
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin: Vec<u8> = text.chars().map(|letter| letter as u8).collect();
    for bytes in [utf16, latin, text.replacen('é', "e\u{301}", 1).into_bytes()] {
        assert_eq!(read(bytes), "Café>Thé vert 1, Thé vert>Café 1");
    }
}

#[test]
fn a_table_need_not_be_square() {
    let absorbing = reading(Rules { dead_ends: Some(DeadEnds::Absorb), ..Rules::default() });
    assert_eq!(read_as(",A,A-\nA+,1,0\nA,0.5,0.5\n", &absorbing), "A+>A 1, A->A- 1, A>A 1/2, A>A- 1/2");
}

#[test]
fn faults_name_their_line_and_cause() {
    for (text, message) in [
        ("", "f: the file is empty"),
        (",a,b\na,1,0\n\nb,NaN,1\n", "f, line 4: the entry from 'b' to 'a', 'NaN', is not a number"),
        ("from,to,p\n\"a\",b,1\n\nb,a,-1\n", "f, line 4: the entry from 'b' to 'a', '-1', is negative"),
        ("from,to,p\na,b,1\nb,a,0.4\n", "f, line 3: row 'b' sums to 0.4"),
        (",a,b\na,1,0\na,0,1\nb,0,1\n", "line 3: this is the second row for state 'a'"),
        (",a,b\na,1,0,1\nb,0,1\n", "line 2: column 4 has a number but no state"),
        ("from,to,p\na,b,0,5\n", "line 2: the row has 4 cells"),
        ("from,to,p\n\"a,b,1\nb,a,1\n", "line 2: a quotation mark opens a cell here"),
        ("from\tto\tn\na\tb\t1,234\nb\ta\t5\n", "line 2: '1,234' may have decimals or thousands"),
        ("from,to,p\nrain,sun,1\nsun,Rain,1\n", "looks like a slip"),
        (",3,5\n3,,4\n5,4,\n", "`layout=both` or `layout=bare`"),
        ("0.5,0.25,0.125,0.125\n1,0,0,0\n", "2 rows of 4 numbers"),
        (
            "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 2 1\n",
            "2 entries are promised here, but the file has 1",
        ),
        ("%%MatrixMarket matrix coordinate real general\n2 2 1\n1 3 1\n", "line 3: '3' is not a state from 1 to 2"),
        ("{\"format\": \"kemeny-chain\", \"version\": 99}", "upgrade"),
    ] {
        assert!(read(text).contains(message), "{text:?} gave {}", read(text));
    }
    let bare = Reading { layout: Some(Layout::Bare), ..reading(Rules { normalize: true, ..Rules::default() }) };
    assert!(read_as(",3,5\n3,,4\n5,4,\n", &bare).starts_with("0>1 3/8"));
}

#[test]
fn matrix_market_in_each_storage() {
    assert_eq!(read("%%MatrixMarket matrix array real general\n%\n2 2\n0.25\n1\n0.75\n0\n"), "1>1 1/4, 1>2 3/4, 2>1 1");
    assert_eq!(
        weights("%%MatrixMarket matrix coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n"),
        "1>1 1/2, 1>2 1/2, 2>1 1"
    );
}

#[test]
fn rows_are_not_lost_between_blocks() {
    let size = 60_000;
    let edges = (0..size).map(|state| format!("\"state\n{state}\",\"state\n{}\",1\r\n", (state + 1) % size));
    let text = format!("from,to,p\r\n{}", edges.collect::<String>());
    let chain = read_chain(&Source::from_bytes("f", text.clone()), &Reading::default()).unwrap().chain;
    assert_eq!(chain.classes().unwrap().get(0).period(), Some(size));
    assert!(read(text + "x,y,z\n").starts_with(&format!("f, line {}:", 3 * size + 2)));
}

#[test]
fn what_is_written_reads_back() {
    let folder = tempfile::tempdir().unwrap();
    let round_trip = |text: &str, name: &str, shape| {
        let chain = read_chain(&Source::from_bytes("f", text), &reading(Rules::default())).unwrap().chain;
        write_chain(&chain, &folder.path().join(name), shape).unwrap();
        let back = read_chain(&Source::open(folder.path().join(name)).unwrap(), &reading(Rules::default()));
        (summary(&chain), summary(&back.unwrap_or_else(|error| panic!("{error}")).chain))
    };
    let awkward = "from,to,p\n=1+1,\"a,\"\"b\",1/3\n=1+1,-5,2/3\n-5,=1+1,1\n\"a,\"\"b\",Total,1\nTotal,-5,1\n";
    let workbook = cfg!(feature = "workbooks").then_some("c.xlsx");
    for name in ["c.csv", "c.tsv", "c.txt.gz", "c.json"].into_iter().chain(workbook) {
        for shape in [Shape::Matrix, Shape::Edges] {
            let (before, after) = round_trip(awkward, name, Some(shape));
            assert_eq!(after, before, "{name} {shape:?}");
        }
    }
    assert!(std::fs::read_to_string(folder.path().join("c.csv")).unwrap().contains("\n'=1+1,"));
    assert_eq!(round_trip("0.25,0.75\n1,0\n", "c.npy", None).1, NUMBERED);
    assert_eq!(round_trip("0.25,0.75\n1,0\n", "c.npz", None).1, NUMBERED);
    assert_eq!(round_trip("0.25,0.75\n1,0\n", "c.mtx", None).1, "1>1 1/4, 1>2 3/4, 2>1 1");
}

#[test]
fn version_1_of_the_saved_chain_opens() {
    let saved = r#"{"format": "kemeny-chain", "version": 1, "states": ["a", "b"], "transitions": [[0, 0, "1/4"], [0, 1, 0.75], [1, 0, 1]]}"#;
    assert_eq!(read(saved), NAMED);
}

#[test]
fn values_by_state() {
    let states = States::labelled(["a", "b", "c"]).unwrap();
    let values = |text: &str| match read_values(
        &Source::from_bytes("f", text),
        &states,
        &TableOptions::default(),
        &mut Vec::new(),
    ) {
        Ok(values) => values
            .iter()
            .map(|value| value.as_ref().map_or("_".into(), ToString::to_string))
            .collect::<Vec<_>>()
            .join(" "),
        Err(error) => error.to_string(),
    };
    for text in
        ["state,reward\nb,-2\na,0.5\n", "a 1/2\nb -2\n", "Costs\n\ncost;STATE\n0,5;a\n-2;b\n", ",0\na,0.5\nb,-2\n"]
    {
        assert_eq!(values(text), "1/2 -2 _", "{text:?}");
    }
    assert!(values("a,1\nB,2\n").contains("line 2: there is no state 'B'; did you mean 'b'?"));
    assert!(values("a,one\nb,2\n").contains("'one', is not a number"));
    assert!(values("a,1\na,2\n").contains("listed twice"));
}

#[test]
#[cfg(not(feature = "workbooks"))]
fn a_workbook_names_the_feature_that_it_needs() {
    let source = kemeny_io::Source::from_bytes("old.xls", b"\xd0\xcf\x11\xe0");
    let error = kemeny_io::read_chain(&source, &Default::default()).unwrap_err();
    assert!(error.to_string().contains("feature 'workbooks'"), "{error}");
}
