//! The native half of the Python package. It converts arguments and results; `kemeny/*.py` gives them names and types.

mod analysis;
mod answer;
mod build;
mod callback;
mod chain;
mod data;
mod density;
mod error;
mod figures;
mod job;
mod labels;
mod options;
mod processes;
mod sample;
mod simulate;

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
        analysis::{ask, ask_alone, check, deck_mixing},
        answer::Answer,
        build::{edge_header, explore, from_compressed, from_dense, from_edges, read},
        callback::{anneal, sample_own},
        chain::{Chain, restore_chain},
        data::{Counts, Fitted, count_sequences, count_tables, has_breaks},
        figures::{Figures, Table, restore},
        processes::process,
        run_command,
        sample::{diagnose, rasch, rasch_responses, sample_model, sample_part},
        simulate::simulate,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
