//! The options that a message mentions.
//!
//! Errors, notices and summaries name an option between backticks, with any value after an equals sign, as in
//! `` `dead_ends=absorb` ``. That reads well in Rust, and lets any other interface spell the option in its own way.

/// An option that a message mentions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Mention<'a> {
    /// The option's name, with underscores between words.
    pub name: &'a str,
    /// The value that the message gives it.
    pub value: Option<&'a str>,
}

impl<'a> Mention<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (name, value) = text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value)));
        let is_name = !name.is_empty() && name.chars().all(|letter| letter.is_ascii_lowercase() || letter == '_');
        is_name.then_some(Self { name, value })
    }
}

/// The message with each option as `spell` writes it. One that `spell` does not know stays as it is.
///
/// ```
/// let spelled = kemeny::message::spelled("use `exact`", |option| Some(format!("--{}", option.name)));
/// assert_eq!(spelled, "use --exact");
/// ```
pub fn spelled(message: &str, mut spell: impl FnMut(Mention) -> Option<String>) -> String {
    let mut result = String::new();
    let mut rest = message;
    while let Some((before, after)) = rest.split_once('`') {
        result.push_str(before);
        // Quotes hold the user's own labels.
        if !before.ends_with('\'')
            && let Some((inside, beyond)) = after.split_once('`')
            && let Some(spelling) = Mention::parse(inside).and_then(&mut spell)
        {
            result.push_str(&spelling);
            rest = beyond;
        } else {
            result.push('`');
            rest = after;
        }
    }
    result + rest
}
