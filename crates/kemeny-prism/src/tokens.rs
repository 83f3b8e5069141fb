//! Words, numbers and signs.

use kemeny::{Error, Result};

use crate::text::{Place, Text};

const SIGNS: [&str; 29] = [
    "<=>", "->", "=>", "<=", ">=", "!=", "..", "(", ")", "[", "]", "{", "}", ",", ";", ":", "?", "'", "=", "<", ">",
    "+", "-", "*", "/", "^", "!", "&", "|",
];

/// A text being read. The token after the last is empty.
pub(crate) struct Parser<'a> {
    text: &'a Text,
    tokens: Vec<(usize, &'a str)>,
    at: usize,
    pub depth: usize,
    pub dialect: Dialect,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    Model,
    /// With labels and the operators P, R, S and T.
    Property,
    /// With powers as in mathematics: `-x^2` is negative, and `2^3^2` is 512.
    Formula,
}

pub(crate) fn is_name(token: &str) -> bool {
    token.starts_with(|letter: char| letter.is_ascii_alphabetic() || letter == '_')
}

fn number_length(text: &str) -> usize {
    let digits = |from: usize| from + text[from..].bytes().take_while(u8::is_ascii_digit).count();
    let mut end = digits(0);
    if text[end..].starts_with('.') && !text[end..].starts_with("..") {
        end = digits(end + 1);
    }
    let sign = end + 1 + usize::from(matches!(text.as_bytes().get(end + 1), Some(b'+' | b'-')));
    if text[end..].starts_with(['e', 'E']) && digits(sign) > sign { digits(sign) } else { end }
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a Text, dialect: Dialect) -> Result<Self> {
        let all = text.contents();
        let mut tokens = Vec::new();
        let mut rest = all.trim_start();
        while !rest.is_empty() {
            let offset = all.len() - rest.len();
            let length = match rest.as_bytes() {
                [b'/', b'/', ..] => Some(rest.find(['\n', '\r']).unwrap_or(rest.len())),
                [b'/', b'*', ..] => rest[2..].find("*/").map(|end| end + 4),
                [b'"', ..] => rest[1..].find('"').map(|end| end + 2),
                [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => Some(number_length(rest)),
                _ if is_name(rest) => {
                    Some(rest.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count())
                }
                _ => SIGNS.iter().find(|sign| rest.starts_with(**sign)).map(|sign| sign.len()),
            };
            let length = length.ok_or_else(|| {
                Place { text: text.clone(), offset }.error("this is no part of the language, or is not closed")
            })?;
            if !rest.starts_with("//") && !rest.starts_with("/*") {
                tokens.push((offset, &rest[..length]));
            }
            rest = rest[length..].trim_start();
        }
        tokens.push((all.trim_end().len(), ""));
        Ok(Self { text, tokens, at: 0, depth: 0, dialect })
    }

    pub fn ahead(&self, count: usize) -> &'a str {
        self.tokens.get(self.at + count).map_or("", |token| token.1)
    }

    pub fn peek(&self) -> &'a str {
        self.ahead(0)
    }

    pub fn place(&self) -> Place {
        Place { text: self.text.clone(), offset: self.tokens[self.at].0 }
    }

    /// The text from a place up to the last token taken.
    pub fn since(&self, place: &Place) -> &'a str {
        let (offset, token) = self.tokens[self.at.saturating_sub(1)];
        &self.text.contents()[place.offset..offset + token.len()]
    }

    pub fn take(&mut self) -> &'a str {
        let token = self.peek();
        self.at = (self.at + 1).min(self.tokens.len() - 1);
        token
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let is_next = self.peek() == token;
        if is_next {
            self.take();
        }
        is_next
    }

    pub fn expected(&self, what: &str) -> Error {
        self.place().error(match self.peek() {
            "" => format!("expected {what}, but the text ends"),
            found => format!("expected {what}, not '{found:.40}'"),
        })
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) {
            Ok(())
        } else {
            Err(self.expected(&if token.is_empty() { "the end".into() } else { format!("'{token}'") }))
        }
    }

    pub fn name(&mut self) -> Result<String> {
        if is_name(self.peek()) { Ok(self.take().into()) } else { Err(self.expected("a name")) }
    }

    /// A name in quotation marks, if one is next.
    pub fn quoted(&mut self) -> Option<String> {
        self.peek().starts_with('"').then(|| self.take().trim_matches('"').into())
    }

    /// One or more items with a sign between them.
    pub fn list<T>(&mut self, between: &str, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(between) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// An item that is followed by this token.
    pub fn before<T>(&mut self, item: impl FnOnce(&mut Self) -> Result<T>, token: &str) -> Result<T> {
        let item = item(self)?;
        self.expect(token)?;
        Ok(item)
    }
}
