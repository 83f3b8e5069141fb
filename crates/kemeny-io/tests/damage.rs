//! Damaged files give an error and never a panic, and old ones still open.

use kemeny::{Chain, Settings};
use kemeny_io::{
    DataOptions, Reading, Source, TableOptions, count_data, instances, read_chain, read_labels, write_chain,
};
use rand::RngExt;

#[test]
fn format_version_1_opens_whole() {
    let chain = read_chain(&Source::from_bytes("saved", include_str!("saved/version-1.json")), &Reading::default())
        .unwrap()
        .chain;
    assert_eq!(
        (chain.row_totals().unwrap(), chain.table().row(3).at("trial").unwrap().to_f64()),
        (&[111.0, 251.0, 48.0, 250.0][..], 0.124)
    );
}

#[test]
fn format_version_2_opens_whole() {
    let saved = include_str!("saved/version-2.json");
    let reading = Reading { keep_fractions: true, ..Reading::default() };
    let read = |text: String| read_chain(&Source::from_bytes("saved", text), &reading);
    let mut written = Vec::new();
    kemeny_io::write_json(&read(saved.into()).unwrap().chain, &mut written).unwrap();
    assert_eq!(String::from_utf8(written).unwrap(), saved);
    for (good, bad) in [("[5.0,", "[1e-320,"), ("[5.0,", "[0,"), ("\"order\": 1", "\"order\": 3"), ("[[[0,", "[[[7,")] {
        assert!(read(saved.replace(good, bad)).is_err(), "{bad}");
    }
}

/// `FUZZ_ROUNDS` makes it as long as is wanted.
#[test]
fn every_reader_survives_mangled_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let chain = Chain::from_rows(&[[0.5, 0.5], [1.0, 0.0]]).unwrap();
    let written = |extension| {
        let path = folder.path().join("chain").with_extension(extension);
        write_chain(&chain, &path, None).map(|_| std::fs::read(path).unwrap()).unwrap()
    };
    let typed = [
        "id,time,state\n1,2024-01-31 9:05,a\n1,3/2/24,b\n2,Jan 5 2024,a\n",
        "from,to,count\na,b,1\nb,a,\"2\"\n",
        "id,w1,w2\nx,1,0\ny,0,1\n",
        "MARKOV 2 2 2 1 2 0 1 4 1 2 3 4",
    ];
    let samples: Vec<Vec<u8>> = ["csv", "mtx", "npy", "npz", "json"]
        .into_iter()
        .chain(cfg!(feature = "workbooks").then_some("xlsx"))
        .map(written)
        .chain(typed.map(Vec::from))
        .collect();
    let random = &mut kemeny::random::stream(1, 0);
    let table = TableOptions::default();
    let plain = DataOptions::default();
    let layouts = [
        DataOptions { wide: true, ..plain.clone() },
        DataOptions { counts: true, ..plain.clone() },
        DataOptions { lines: true, ..plain.clone() },
        plain,
    ];
    for round in 0..std::env::var("FUZZ_ROUNDS").map_or(3000, |rounds| rounds.parse().unwrap()) {
        let mut bytes = samples[round % samples.len()].clone();
        for _ in 0..random.random_range(1..4) {
            let at = random.random_range(0..=bytes.len());
            let piece = ["", ",", "\n", "\"", "9", "-", ":", " ", "é", "1e999", "0"][random.random_range(0..11)];
            bytes.splice(at..bytes.len().min(at + random.random_range(0..6)), piece.bytes());
        }
        let source = Source::from_bytes("f", bytes);
        let counted =
            layouts.iter().map(|layout| count_data(std::slice::from_ref(&source), layout, &Settings::default()).err());
        let others = [
            read_chain(&source, &Reading::default()).err(),
            read_labels(std::slice::from_ref(&source), &table, &mut Vec::new()).err(),
            instances::read_graph(&source, &table).err(),
            instances::read_responses(&source, None, &table, &mut Vec::new()).err(),
            instances::read_columns(&source, ["count"], &table, &mut Vec::new()).err(),
            instances::read_joint_law(&source, &Default::default(), &Default::default(), &mut Vec::new()).err(),
        ];
        for error in counted.chain(others).flatten() {
            assert_eq!(error.file.as_deref(), Some("f"), "{error}");
        }
    }
}
