//! The native half of the Python package. It converts arguments and results; `kemeny/*.py` gives them names and types.

// Its classes are public only to Python, which prints them in its own way.
#![allow(missing_debug_implementations)]

mod answer;
mod build;
mod callback;
mod chain;
mod command;
mod convert;
mod data;
mod error;
mod figures;
mod frame;
mod job;
mod key;
mod keywords;
mod labels;
mod numbers;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs a command line, and returns its exit code.
#[pyfunction]
fn run_command(py: Python, words: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| kemeny_cli::run(words))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        answer::Answer,
        build::{edge_header, explore, from_compressed, from_dense, from_edges, is_deck, read, read_frame},
        callback::{anneal, diagnose, sample_own},
        chain::{Chain, restore_chain, restore_rows},
        command::{has_parts, make_part, run},
        data::{Counts, Fitted, Sharing, count_part, count_parts, count_sequences, count_tables},
        figures::{Figures, Table, restore},
        frame::Frame,
        key::Key,
        run_command,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
