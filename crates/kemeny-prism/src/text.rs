//! Source text, and errors that point into it.

use std::sync::Arc;

use kemeny::Error;

/// A file or an argument, with its name for messages.
#[derive(Debug, Clone)]
pub struct Text(Arc<(String, String)>);

impl Text {
    /// A text with this name and contents.
    pub fn new(name: impl Into<String>, contents: impl Into<String>) -> Self {
        Self(Arc::new((name.into(), contents.into())))
    }

    pub(crate) fn contents(&self) -> &str {
        &self.0.1
    }
}

/// A place in a text.
#[derive(Debug, Clone)]
pub(crate) struct Place {
    pub text: Text,
    pub offset: usize,
}

impl Place {
    /// Counted from 1.
    pub fn line(&self) -> usize {
        self.text.contents()[..self.offset].matches('\n').count() + 1
    }

    /// The message, above the line with a caret under this place.
    pub fn error(&self, message: impl std::fmt::Display) -> Error {
        let (before, after) = self.text.contents().split_at(self.offset);
        let lead: Vec<char> = before.rsplit(['\n', '\r']).next().unwrap_or("").chars().collect();
        let lead = &lead[lead.len().saturating_sub(70)..];
        let rest = after.chars().take_while(|letter| !['\n', '\r'].contains(letter)).take(50);
        let line: String =
            lead.iter().copied().chain(rest).map(|letter| if letter.is_control() { ' ' } else { letter }).collect();
        Error::Source {
            message: format!("{}, line {}: {message}", self.text.0.0, self.line()),
            excerpt: format!("  {line}\n  {}^", " ".repeat(lead.len())),
        }
    }
}
