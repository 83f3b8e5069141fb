//! Files in and out for [`kemeny`].
//!
//! ```
//! use kemeny_io::{Reading, Source};
//!
//! let source = Source::from_bytes("weather", "from;to;probability\ndry;wet;1\nwet;dry;0,25\nwet;wet;0,75");
//! let chain = kemeny_io::read_chain(&source, &Reading::default())?.chain;
//! assert_eq!(chain.stationary()?.distribution()?.at("dry")?.to_f64(), 0.2);
//! # Ok::<(), kemeny_io::Error>(())
//! ```
//!
//! # Cargo features
//!
//! All are on by default. A file that needs one that is off is refused with an error that names it.
//!
//! | Feature | What it adds |
//! |---|---|
//! | `arrow` | Data in Arrow's record batches, through `Source::from_batches` |
//! | `parquet` | Tables in Parquet files. It turns on `arrow` |
//! | `workbooks` | Reading xlsx, xls and ods, and writing xlsx |

mod account;
mod chain;
mod data;
mod error;
pub mod instances;
mod label;
mod output;
mod paths;
mod source;
mod surroundings;
mod table;
mod values;

pub use account::{Account, Omission, Role};
pub use chain::{Layout, Reading, Shape, Totals, read_chain, write_chain, write_fit, write_json};
pub use data::{
    Assumptions, Counted, Counter, DataOptions, IdScope, Part, Sharing, count_data, count_part, count_parts, sharing,
};
pub use error::{Error, Result};
pub use label::spreadsheet_text;
pub use output::{check_apart, discard_drafts, extension, write_file, write_text};
pub use paths::write_paths;
pub use source::{Encoding, Source};
pub use table::{DecimalMark, EdgeColumns, Separator, TableOptions, edge_header};
pub use values::{read_labels, read_values};
