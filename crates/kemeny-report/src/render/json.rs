//! JSON, with every number in full.

use std::io::{Result, Write};

use kemeny::{Figures, Number, States};

use crate::Value;

/// Writes a value on one line. Infinity is `"inf"`, and a number too large for a double is a string.
pub fn write_json<W: Write>(value: &Value, out: &mut W) -> Result<()> {
    match value {
        Value::Bool(holds) => write!(out, "{holds}"),
        Value::Count(count) => write!(out, "{count}"),
        Value::Number(figure) => number(figure, out),
        Value::Text(text) => string(text, out),
        Value::State(states, state) => label(states, *state, out),
        Value::Figures(by_state) => figures(by_state, out),
        Value::Table(table) => bracketed(*b"{}", 0..table.rows().len(), out, |state, out| {
            label(table.rows(), state, out)?;
            out.write_all(b":")?;
            figures(&table.row(state), out)
        }),
        Value::Series(numbers) => bracketed(*b"[]", numbers.iter(), out, number),
        Value::List(list) => bracketed(*b"[]", list.iter(), out, |item, out| write_json(&item, out)),
        Value::Array(values, shape) => array(values, shape, out),
        Value::ByState(states, list) => bracketed(*b"{}", list.iter().enumerate(), out, |(state, value), out| {
            label(states, state, out)?;
            out.write_all(b":")?;
            write_json(&value, out)
        }),
        Value::Record(fields) => bracketed(*b"{}", fields.iter(), out, |(key, value), out| {
            string(key, out)?;
            out.write_all(b":")?;
            write_json(value, out)
        }),
    }
}

fn bracketed<T, W: Write>(
    brackets: [u8; 2],
    items: impl Iterator<Item = T>,
    out: &mut W,
    write: impl Fn(T, &mut W) -> Result<()>,
) -> Result<()> {
    out.write_all(&brackets[..1])?;
    for (rank, item) in items.enumerate() {
        if rank > 0 {
            out.write_all(b",")?;
        }
        write(item, out)?;
    }
    out.write_all(&brackets[1..])
}

fn array<W: Write>(values: &[f64], shape: &[usize], out: &mut W) -> Result<()> {
    match shape {
        [] => number(&values[0].into(), out),
        [_, inner @ ..] => {
            bracketed(*b"[]", values.chunks(inner.iter().product()), out, |part, out| array(part, inner, out))
        }
    }
}

fn figures<W: Write>(figures: &Figures, out: &mut W) -> Result<()> {
    bracketed(*b"{}", figures.entries(), out, |(state, figure), out| {
        label(figures.states(), state, out)?;
        out.write_all(b":")?;
        number(&figure, out)
    })
}

fn label(states: &States, state: usize, out: &mut impl Write) -> Result<()> {
    match states.number(state) {
        Some(number) => [b"\"", itoa::Buffer::new().format(number).as_bytes(), b"\""]
            .iter()
            .try_for_each(|part| out.write_all(part)),
        None => string(&states.label(state), out),
    }
}

fn string(text: &str, out: &mut impl Write) -> Result<()> {
    Ok(serde_json::to_writer(out, text)?)
}

fn number<W: Write>(number: &Number, out: &mut W) -> Result<()> {
    match number {
        Number::Undefined => out.write_all(b"null"),
        Number::Float(value) if !value.is_zero() && value.to_f64().abs() < f64::MIN_POSITIVE => write!(out, "{value}"),
        Number::Float(value) if value.to_f64().is_finite() => {
            out.write_all(zmij::Buffer::new().format_finite(value.to_f64()).as_bytes())
        }
        _ => write!(out, "\"{number}\""),
    }
}
