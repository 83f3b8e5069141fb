//! Tables with more in them than a chain, or with other names and spellings than the usual.

use std::io::{Cursor, Write};

use kemeny::{Rules, States};
use kemeny_io::instances::{read_joint_law, read_responses};
use kemeny_io::{Layout, Reading, Source, TableOptions, Totals, read_chain, read_labels, read_values};
use npyz::half::f16;

const CHAIN: &str = "a>a 1/4, a>b 3/4, b>a 1";

fn counts() -> Reading {
    Reading { rules: Rules { exact: true, normalize: true, ..Rules::default() }, ..Reading::default() }
}

fn no_header() -> TableOptions {
    TableOptions { no_header: true, ..TableOptions::default() }
}

/// The transitions or the error, and the notices.
fn read_as(bytes: impl Into<Vec<u8>>, reading: &Reading) -> (String, String) {
    let built = match read_chain(&Source::from_bytes("f", bytes), reading) {
        Ok(built) => built,
        Err(error) => return (error.to_string(), String::new()),
    };
    let states = built.chain.states();
    let mut edges = Vec::new();
    for from in 0..states.len() {
        for (to, chance) in built.chain.transitions(from) {
            edges.push(format!("{}>{} {chance}", states.label(from), states.label(to)));
        }
    }
    edges.sort();
    (edges.join(", "), built.notices.join("\n"))
}

fn read(text: &str) -> String {
    read_as(text, &counts()).0
}

fn values(text: &str, options: &TableOptions) -> (String, String) {
    let states = States::labelled(["a", "b", "c"]).unwrap();
    let mut notices = Vec::new();
    let shown = match read_values(&Source::from_bytes("f", text), &states, options, &mut notices) {
        Ok(values) => values.iter().flatten().map(ToString::to_string).collect::<Vec<_>>().join(" "),
        Err(error) => error.to_string(),
    };
    (shown, notices.join("\n"))
}

#[track_caller]
fn assert_has(text: &str, pieces: &[&str]) {
    assert!(pieces.iter().all(|piece| text.contains(piece)), "{text:?} lacks one of {pieces:?}");
}

#[test]
fn a_second_table_is_refused_at_its_header() {
    let matrices = [
        "from,a,b\na,1,3\nb,2,0\n",
        ",a,b\na,5,1\nb,1,1\n",
        "state,x,y,z\nx,1,1,5\ny,1,2,7\nz,3,1,1\n",
        "from,x,y\nx,1,4\ny,1,2\n",
    ];
    let numbered = [",0,1\n0,5,3\n1,2,7\n", "from,0,1\n0,5,3\n1,2,7\n", "from,5,6\n5,1,3\n6,2,7\n"];
    let above = ["a,b\n1,3\n2,0\n", "x,y\n1,3\n2,0\n"];
    let aligned = ["  a b\na 1 3\nb 2 0\n", "  x y\nx 1 3\ny 2 0\n"];
    let edges = ["from,to,n\na,b,1\nb,a,1\n", "source,target,weight\na,b,1\nb,a,1\n"];
    let pairs = ["from,to\na,b\nb,a\n", "source,target\na,b\nb,a\n"];
    let named_edges = ["Sender,Receiver,Mails\na,b,1\nb,a,1\n"];
    for tables in [&matrices[..], &numbered, &above, &aligned, &edges, &pairs, &named_edges] {
        for first in tables {
            for second in tables {
                for (title, other_title) in [("", ""), ("", "\n"), ("Winter\n", "\nSummer\n"), ("", "In summer\n")] {
                    let top = format!("{title}{first}{other_title}");
                    let line = format!("f, line {}: a ", top.lines().count() + 1);
                    let result = read(&format!("{top}{second}"));
                    assert!(result.starts_with(&line), "{top}{second}gave {result}");
                }
            }
        }
    }
    assert_has(
        &read("Winter\nfrom,to,n\na,b,1\nb,a,1\nSummer\nfrom,to,n\nx,y,1\ny,x,1\n"),
        &["line 6: a second table"],
    );
    assert_has(&read("a,1,3\nb,2,0\n\nx,1,1\ny,1,1\n"), &["4 rows of 2 numbers"]);
}

#[test]
fn numbers_above_the_table_are_refused_and_titles_are_named() {
    assert_has(&read("1,3\n2,0\n,a,b\na,1,3\nb,2,0\n"), &["line 3:", "line 1 above it has numbers"]);
    assert_has(&read("a,b,1\nfrom,to,n\na,a,1\nb,a,1\n"), &["line 2:", "line 1 above it has numbers"]);
    for table in [",a,b\na,1,3\nb,2,0\n", "a,b\n1,3\n2,0\n", "from,to,n\na,a,1\na,b,3\nb,a,2\n"] {
        let (chain, notices) = read_as(format!("Winter\n{table}Source: our own\n"), &counts());
        assert_eq!(chain, CHAIN);
        assert_has(&notices, &["line 1, 'Winter'", "'Source: our own'"]);
    }
}

#[test]
fn a_header_repeated_at_a_page_break_is_passed_over() {
    for text in [
        "from,a,b\na,1,3\nfrom,a,b\nb,2,0\n",
        ",a,b\na,1,3\nPage 2\n,a,b\nb,2,0\n",
        "Moves\n,a,b,Total\na,1,3,4\nb,2,0,2\nMoves\n,a,b,Total\nTotal,3,3,6\n",
        "  a b\na 1 3\n  a b\nb 2 0\n",
        "a,b\n1,3\na,b\n2,0\n",
        "a,b\n1,3\nContinued\na,b\n2,0\n",
        "Moves\nfrom,to,n\na,a,1\nMoves (continued)\nfrom,to,n\na,b,3\nb,a,2\n",
        "from,to\na,a\na,b\na,b\na,b\nfrom,to\nb,a\n",
    ] {
        let (chain, notices) = read_as(text, &counts());
        assert_eq!(chain, CHAIN, "{text:?}");
        assert_has(&notices, &["repeated"]);
    }
    assert_eq!(read(",0,1\n0,1,3\n,0,1\n1,2,0\n"), "0>0 1/4, 0>1 3/4, 1>0 1");
}

#[test]
fn values_are_one_table() {
    let options = TableOptions::default();
    for (text, line) in [
        ("state,cost\na,1\nb,2\nstate,cost\na,3\nb,4\n", "line 4"),
        ("state,cost\na,1\nb,2\n\nSummer\nstate,reward\nc,3\n", "line 6"),
        ("state,cost\na,1\nname,reward\nc,3\n", "line 3"),
        ("Winter\nstate,cost\na,1\nSummer\nstate,cost\nb,2\n", "line 5"),
    ] {
        assert_has(&values(text, &options).0, &[line, "a second table"]);
        let error = read_labels(&[Source::from_bytes("f", text)], &options, &mut Vec::new()).unwrap_err();
        assert_has(&error.to_string(), &[line, "a second table"]);
    }
    let (shown, notices) = values("state,cost\na,1\nPage 2\nstate,cost\nb,2\nSumme,3\n", &options);
    assert_eq!(shown, "1 2");
    assert_has(&notices, &["repeated, on line 4", "'Page 2'", "'Summe'"]);
}

#[test]
fn only_what_is_called_a_total_is_dropped_unasked() {
    for name in "Gesamt Summe Totaal Totale Somme Suma Итого ВСЕГО 合計 合计 总计 합계".split(' ') {
        assert_eq!(read(&format!(",a,b,{name}\na,1,3,4\nb,2,0,2\n{name},3,3,6\n")), CHAIN);
    }
    assert_eq!(read("a,b,Total\n1,3,4\n2,0,2\n"), CHAIN);
    let with = |totals: &str| Reading { totals: Some(totals.parse().unwrap()), ..counts() };
    for text in [
        ",a,b,c\na,1,3,4\nb,2,0,2\nc,3,3,6\n",
        ",a,b,c\na,1,3,4\nb,2,0,2\n",
        ",a,b\na,1,3\nb,2,0\nc,3,3\n",
        "from,to,n\na,a,1\na,b,3\na,All,4\nb,a,2\nb,All,2\n",
    ] {
        assert_has(&read(text), &["`totals=keep`", "`totals=drop`"]);
        assert_eq!(read_as(text, &with("drop")).0, CHAIN);
        assert_eq!(read_chain(&Source::from_bytes("f", text), &with("Keep")).unwrap().chain.size(), 3);
    }
    assert_has(&read_as(",a,b,All\na,1,1,2\nb,1,1,2\nAll,2,2,4\n", &with("keep")).0, &["All>All 1/2", "a>b 1/4"]);
    assert!("all".parse::<Totals>().is_err());
}

#[test]
fn a_mistyped_first_row_is_no_header() {
    for text in ["a,b\n0.5x,0.5\n0,1\n", "0.5x,0.5\n0,1\n", "a,b\n0.5,0.5x\n0,1\n", "0.5x,0.2,0.3\n0,1,0\n1,0,0\n"] {
        assert_has(&read(text), &["'0.5x', is not a number"]);
    }
    assert_eq!(read("0,1+\n1,3\n2,0\n"), "0>0 1/4, 0>1+ 3/4, 1+>0 1");
}

#[test]
fn a_row_and_a_column_that_look_alike() {
    let ratings = ",A,CCC\nA,3,1\nCCC/C,1,1\n";
    assert_has(&read(ratings), &["line 3", "'CCC/C'", "'CCC'", "one state", "`distinct_labels`"]);
    assert_has(&read(",A,Default\nA,3,1\nDefualt,0,1\n"), &["one state"]);
    let distinct = Reading { table: TableOptions { distinct_labels: true, ..TableOptions::default() }, ..counts() };
    let (chain, notices) = read_as(ratings, &distinct);
    assert_eq!(chain, "A>A 3/4, A>CCC 1/4, CCC/C>A 1/2, CCC/C>CCC 1/2");
    assert_has(&notices, &["row 'CCC/C'", "column 'CCC'"]);
    assert_has(&read_as(",A,Paid\nNew,3,1\nA,1,1\n", &counts()).1, &["row 'New'", "column 'Paid'"]);
    assert_has(&read_as(",s2,s10\ns1,3,1\ns2,1,1\n", &counts()).1, &["row 's1'", "column 's10'"]);
}

#[test]
fn row_numbers_are_not_entries() {
    for text in [
        ",Grade,a,b\n1,a,1,3\n7,b,2,0\n",
        "Unnamed: 0,Grade,a,b\n7,b,2,0\n1,a,1,3\n",
        "Unnamed: 0,a,b\na,1,3\nb,2,0\n",
        ",Unnamed: 0,Grade,a,b\n0,3,a,1,3\n1,8,b,2,0\n",
        "Unnamed: 0,a,b\n3,1,3\n8,2,0\n",
        ",Unnamed: 0,from,to,share\n0,2,a,a,1\n1,4,a,b,3\n2,5,b,a,2\n",
    ] {
        assert_eq!(read(text), CHAIN, "{text:?}");
    }
    assert_has(&read_as(",Grade,a,b\n1,a,1,3\n7,b,2,0\n", &counts()).1, &["column 1, which numbers the rows"]);
    assert_eq!(values("Unnamed: 0,name,cost\n4,a,1\n9,b,2\n", &TableOptions::default()).0, "1 2");
}

#[test]
fn amounts_of_money() {
    let options = TableOptions::default();
    assert_eq!(values("a,$318.75\nb,-$5\nc,\"$1,000.00\"\n", &options).0, "1275/4 -5 1000");
    assert_eq!(values("a;318,75 €\nb;-5\u{a0}€\nc;£ 1.000\n", &options).0, "1275/4 -5 1000");
    assert_has(&values("a;1.234 €\nb;5 €\n", &options).0, &["`decimal=point`"]);
    assert_has(&values("a,1\nb,$\n", &options).0, &["'$', is not a number"]);
    for text in [",$0,$5\n$0,1,3\n$5,2,0\n", "$0,$5\n1,3\n2,0\n", "$0,1,3\n$5,2,0\n"] {
        assert_eq!(read(text), "$0>$0 1/4, $0>$5 3/4, $5>$0 1", "{text:?}");
    }
}

#[test]
fn edges_under_other_names() {
    let choose = |from: &str, to: &str, weight: Option<&str>| Reading {
        from_column: Some(from.into()),
        to_column: Some(to.into()),
        weight_column: weight.map(String::from),
        ..counts()
    };
    let mails = "Sender,Receiver,When\n1,2,4/4/24\n2,3,4/4/24\n3,1,4/5/24\n2,1,4/6/24\n";
    assert_has(&read(mails), &["line 1:", "'Sender', 'Receiver', 'When'", "`from_column`", "`weight_column`"]);
    for reading in [choose("sender", "RECEIVER", None), choose("1", "2", Some(""))] {
        let (chain, notices) = read_as(mails, &reading);
        assert_eq!(chain, "1>2 1, 2>1 1/2, 2>3 1/2, 3>1 1");
        assert_has(&notices, &["'When'"]);
    }
    let trade = "Trade\nTons,Buyer,Seller,Euros\n1,a,a,5\n3,b,a,5\n2,a,b,5\n";
    assert_has(&read(trade), &["line 2:", "'Tons', 'Buyer'", "`from_column`"]);
    assert_eq!(read_as(trade, &choose("seller", "buyer", Some("tons"))).0, CHAIN);
    assert_eq!(read_as(trade, &choose("3", "2", Some("1"))).0, CHAIN);
    assert_eq!(read_as(trade, &choose("seller", "buyer", Some(""))).0, "a>a 1/2, a>b 1/2, b>a 1");
    assert_has(&read_as(trade, &choose("seller", "buyer", None)).0, &["could both be", "`weight_column`"]);
    assert_has(&read_as(trade, &choose("vendor", "buyer", None)).0, &["line 2: there is no column 'vendor'"]);
    assert_has(&read_as(trade, &choose("5", "0", None)).0, &["no column '5'"]);
    assert_has(&read_as(trade, &choose("2", "buyer", None)).0, &["different columns"]);
    assert_has(&read_as(trade, &Reading { layout: Some(Layout::Top), ..choose("3", "2", None) }).0, &["`layout`"]);
    let weights = Reading { weight_column: Some("b".into()), ..counts() };
    assert_eq!(read_as("from,to,n,b\na,a,9,1\na,b,9,3\nb,a,9,2\n", &weights).0, CHAIN);
    assert_eq!(read_as("a,a,1\nb,a,3\na,b,2\n", &choose("2", "1", None)).0, CHAIN);
    assert_has(&read("Sender,Receiver\na,b\nb,a\n"), &["line 1:", "`from_column`", "`no_header`"]);
}

#[test]
fn with_no_header_the_first_row_is_data() {
    let reading = Reading { table: no_header(), ..counts() };
    assert_eq!(read_as("from,to\nto,from\n", &reading).0, "from>to 1, to>from 1");
    assert_eq!(read_as(",1,2\n1,1,2\n2,2,0\n", &reading).0.matches('>').count(), 7);
    assert_eq!(read_as("a,1,3\nb,2,0\n", &reading).0, CHAIN);
    assert_has(&read_as("a,b\n1,3\n2,0\n", &reading).0, &["line 1"]);
    assert_has(&read_as("1,3\n2,0\n", &Reading { layout: Some(Layout::Top), ..reading }).0, &["`no_header`"]);
    assert_has(&values("state,cost\na,1\n", &no_header()).0, &["line 1"]);
    assert_eq!(values("a,1\nb,2\n", &no_header()).0, "1 2");
    let shape = |group, options: &TableOptions| {
        let source = Source::from_bytes("f", "x,NA,NA\ny,1,0\ny,0,1\n");
        read_responses(&source, group, options, &mut Vec::new()).unwrap().table.shape()
    };
    assert_eq!(shape(None, &no_header()), (3, 2));
    assert_eq!(shape(Some("1"), &no_header()), (3, 2));
}

#[test]
fn other_spellings_of_matrix_market_and_uai() {
    let text = "%% MatrixMarket matrix coordinate unsigned-integer general\n2 2 3\n1 1 1\n1 2 3\n2 1 2\n";
    assert_eq!(read(text), "1>1 1/4, 1>2 3/4, 2>1 1");
    let law = |text: &str| {
        let source = Source::from_bytes("f", text);
        format!("{:?}", read_joint_law(&source, &Default::default(), &Default::default(), &mut Vec::new()).unwrap())
    };
    let commented = "c by hand\n% one\nMARKOV\n// two\n1\n2 # sizes\nc\n1\n1 0 // scope\n2 1 3\n";
    assert_eq!(law(commented), law("MARKOV 1 2 1 1 0 2 1 3"));
}

fn npy(kind: &str, order: &str, shape: &str, data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let header = format!("{{'descr': '{kind}', 'fortran_order': {order}, 'shape': ({shape})}}\n");
    let mut bytes = b"\x93NUMPY\x01\x00".to_vec();
    bytes.extend((header.len() as u16).to_le_bytes());
    bytes.extend(header.bytes());
    bytes.extend(data);
    bytes
}

#[test]
fn half_precision_is_judged_by_its_own_rounding() {
    let halves = |size: usize, values: &[f64]| {
        let data = values.iter().flat_map(|&value| f16::from_f64(value).to_le_bytes());
        npy("<f2", "False", &format!("{size}, {size}"), data)
    };
    let exact = Reading { rules: Rules { exact: true, ..Rules::default() }, ..Reading::default() };
    assert_eq!(read_as(halves(2, &[0.1, 0.9, 1.0, 0.0]), &exact), ("0>0 1/10, 0>1 9/10, 1>0 1".into(), String::new()));
    for size in 1..120 {
        let uniform = Source::from_bytes("f", halves(size, &vec![1.0 / size as f64; size * size]));
        assert_eq!(read_chain(&uniform, &Reading::default()).unwrap().chain.size(), size);
    }
    for step in 1..2000 {
        let chance = f64::from(step) / 2003.0;
        let rows = Source::from_bytes("f", halves(2, &[chance, 1.0 - chance, 1.0, 0.0]));
        assert!(read_chain(&rows, &Reading::default()).is_ok(), "{chance}");
    }
    assert_has(&read_as(halves(2, &[0.333, 0.66, 1.0, 0.0]), &exact).0, &["sums to 0.993"]);
    assert_eq!(read_as(halves(2, &[4112.0, 4.0, 1.0, 0.0]), &counts()).0, "0>0 1028/1029, 0>1 1/1029, 1>0 1");
}

#[test]
fn arrays_in_fortran_order() {
    let archive = |format: &str, arrays: Vec<(&str, Vec<u8>)>| {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let common =
            [("format", npy("|S3", "False", "", format.bytes())), ("shape", npy("|i1", "False", "2,", [2, 2]))];
        for (name, bytes) in arrays.into_iter().chain(common) {
            zip.start_file(format!("{name}.npy"), zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(&bytes).unwrap();
        }
        zip.finish().unwrap().into_inner()
    };
    let dense = npy("|i1", "True", "2, 2", [1, 2, 3, 0]);
    let diagonals = vec![
        ("offsets", npy("|i1", "False", "3,", [255, 0, 1])),
        ("data", npy("|i1", "True", "3, 2", [2, 1, 9, 9, 0, 3])),
    ];
    let blocks = vec![
        ("indptr", npy("|i1", "False", "2,", [0, 2])),
        ("indices", npy("|i1", "False", "2,", [0, 1])),
        ("data", npy("|i1", "True", "2, 2, 1", [1, 3, 2, 0])),
    ];
    for bytes in [dense, archive("dia", diagonals), archive("bsr", blocks)] {
        assert_eq!(read_as(bytes, &counts()).0, "0>0 1/4, 0>1 3/4, 1>0 1");
    }
}
