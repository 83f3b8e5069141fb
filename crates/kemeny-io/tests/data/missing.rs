//! Codes for a missing value.

use kemeny_io::DataOptions;

use crate::{assert_says, counted, log, with};

#[test]
fn a_failed_formula_is_no_state() {
    assert_eq!(log("state a b #N/A b a #VALUE! a"), "a>b 1, b>a 1");
}

#[test]
fn a_code_that_stands_out_is_asked_about() {
    for code in ["-9999", "-999", "-9", "#NV", "#WERT!", "999", "N/A", "null", "None", "?", "."] {
        let text = format!("id,state\n1,1\n1,2\n1,{code}\n1,2\n1,1\n");
        assert_says(counted(&text, &DataOptions::default()), &format!("`missing=NA,{code}`"));
        assert_eq!(counted(&text, &with(|options| options.missing = Some(vec![code.into()]))), "1>2 1, 2>1 1");
    }
}

#[test]
fn a_state_like_the_others_is_not() {
    assert_eq!(log("state None Mild Severe"), "Mild>Severe 1, None>Mild 1");
    assert_eq!(log("state NN . :"), ".>: 1, NN>. 1");
    assert_eq!(log("state 998 999 1000"), "998>999 1, 999>1000 1");
}

#[test]
fn a_code_is_not_binned() {
    let text = "rain\n0\n12.5\n-999.0\n30\n0\n";
    let mut options = with(|options| options.cut = vec![1.0]);
    assert_says(counted(text, &options), "'-999' may be a code");
    options.missing = Some(vec!["-999".into()]);
    assert_eq!(counted(text, &options), "<1>>=1 1, >=1><1 1");
}

#[test]
fn counts_leave_out_what_is_missing() {
    let mut options = with(|options| options.counts = true);
    let tables = [",a,NA\na,3,1\nNA,2,0\n", "from,to,n\na,a,3\na,NA,1\n", "from,to,n,group\na,a,3,x\nNA,a,1,x\n"];
    for text in tables {
        assert_says(counted(text, &options), "`missing=NA`");
    }
    options.missing = Some(vec!["NA".into()]);
    for text in tables {
        assert_eq!(counted(text, &options), "a>a 3");
    }
}

#[test]
fn a_list_of_codes_leaves_nan_missing() {
    let codes = with(|options| options.missing = Some(vec!["-9".into()]));
    assert_eq!(counted("id,state\n1,a\n1,NaN\n1,b\n1,-9\n1,NA\n1,a\n", &codes), "NA>a 1");
}

#[test]
fn no_step_crosses_a_row_that_has_only_its_place() {
    let saved = ",state\n2024-01-01 00:00:00,a\n2024-01-01 01:00:00,\n2024-01-01 02:00:00,b\n2024-01-01 03:00:00,a\n";
    assert_eq!(counted(saved, &DataOptions::default()), "b>a 1");
    assert_says(log("id,group,state 1,g,a 1,, 1,g,b"), "the group is empty");
}
