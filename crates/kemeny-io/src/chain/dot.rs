//! Graphviz's language.

use std::io::Write;

use kemeny::{Chain, Number};

use crate::Result;

pub(super) fn write(chain: &Chain, out: &mut dyn Write) -> Result<()> {
    writeln!(out, "digraph chain {{\n  rankdir=LR;")?;
    for (state, label) in chain.states().labels().enumerate() {
        // Graphviz reads both backslash escapes and HTML entities in a label.
        let text = label.replace('&', "&amp;").replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
        writeln!(out, "  {state} [label=\"{}\"];", text.replace(char::is_control, " "))?;
    }
    for from in 0..chain.size() {
        for (to, chance) in chain.transitions(from) {
            let chance = if let Number::Float(chance) = chance { chance.rounded(6) } else { chance.to_string() };
            writeln!(out, "  {from} -> {to} [label=\"{chance}\"];")?;
        }
    }
    Ok(writeln!(out, "}}")?)
}
