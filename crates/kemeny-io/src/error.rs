//! A fault, and where in which file it lies.

use std::fmt;

/// The result of reading or writing.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a file could not be read or written.
#[derive(Debug)]
pub struct Error {
    /// The file's name as the user gave it.
    pub file: Option<String>,
    /// The line, or a sheet's row, from 1.
    pub line: Option<usize>,
    /// The fault and the way out.
    pub cause: kemeny::Error,
}

impl Error {
    /// A fault that lies in no file yet.
    pub fn new(message: impl fmt::Display) -> Self {
        kemeny::Error::Invalid(message.to_string()).into()
    }

    /// The refusal of a format whose Cargo feature is off.
    #[cfg(not(all(feature = "parquet", feature = "workbooks")))]
    pub(crate) fn needs_feature(job: &str, feature: &str) -> Self {
        Self::new(format!("{job} needs the Cargo feature '{feature}' of kemeny-io, which this build leaves out"))
    }

    pub(crate) fn at(line: usize, message: impl fmt::Display) -> Self {
        Self::new(message).on_line(line)
    }

    pub(crate) fn on_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    /// The same fault in this file, unless it has one already.
    pub fn in_file(self, file: impl fmt::Display) -> Self {
        Self { file: self.file.or_else(|| Some(file.to_string())), ..self }
    }
}

impl From<kemeny::Error> for Error {
    fn from(cause: kemeny::Error) -> Self {
        Self { file: None, line: None, cause }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        let message = error.to_string();
        Self::new(message.split(" (os error").next().unwrap_or_default())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{file}, line {line}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        self.cause.fmt(f)
    }
}

impl std::error::Error for Error {}

/// A piece of a file, short enough for a message.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("'{}…'", &text[..end]),
        None => format!("'{text}'"),
    }
}

/// The first of some names, quoted, with commas between them.
pub(crate) fn listed(names: impl IntoIterator<Item: AsRef<str>>) -> String {
    const SHOWN: usize = 12;
    let mut names = names.into_iter();
    let mut shown: Vec<String> = names.by_ref().take(SHOWN).map(|name| quoted(name.as_ref())).collect();
    if names.next().is_some() {
        shown.push("…".into());
    }
    shown.join(", ")
}
