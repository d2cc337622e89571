//! `symbols` in `[syntax]`: captures that must be uses of a definition.

use std::collections::HashSet;
use std::ops::Range;

use serde_json::Value;

use crate::matcher::prefilter::Need;
use crate::matcher::{Capture, Claim, Hit, symbol};
use crate::parse::fields::Table;
use crate::parse::grammar::Language;
use crate::repo::names::Symbol;
use crate::source::{Source, Span, words};

#[derive(Default)]
pub(super) struct Symbols {
    /// Each capture, with the positions in `list` of what it may be.
    captures: Vec<(String, Range<usize>)>,
    pub(super) list: Vec<Symbol>,
}

impl Symbols {
    /// `nodes` are the captures that hold one node.
    pub(super) fn read(table: Table<'_>, languages: &[Language], nodes: &[String]) -> Option<Self> {
        let mut symbols = Self::default();
        let Some(field) = table.get("symbols") else { return Some(symbols) };
        let entries = field.entries()?;
        if entries.is_empty() {
            return field.error(
                "`symbols` is empty",
                "Write it like `symbols.F = { name = \"get\", from = \"requests\" }`.",
            );
        }
        for entry in entries {
            if !nodes.iter().any(|node| node == entry.key) {
                entry.key_error::<()>(
                    format!("the rule captures no single node as `{}`", entry.key),
                    words::suggest(entry.key, nodes.iter().map(String::as_str)),
                );
            }
            let first = symbols.list.len();
            let read = entry.one_or_more(|item| symbol::read(item.table(symbol::KEYS)?, languages));
            symbols.list.extend(read.into_iter().flatten());
            symbols.captures.push((entry.key.to_owned(), first..symbols.list.len()));
        }
        Some(symbols)
    }

    /// What a file needs for `capture` to be its symbol. `needs` has one need for each symbol.
    pub(super) fn need(&self, capture: &str, needs: &[Need]) -> Need {
        let needs = self.of(capture).and_then(|symbols| needs.get(symbols));
        needs.map_or(Need::NOTHING, |needs| Need::any(needs.iter().cloned()))
    }

    fn of(&self, capture: &str) -> Option<Range<usize>> {
        Some(self.captures.iter().find(|known| known.0 == capture)?.1.clone())
    }

    /// As with a constraint, a match that does not bind the capture is not tested.
    pub(super) fn claim(&self, hit: &mut Hit) {
        for (name, capture) in &hit.captures {
            if let Capture::Span(span) = capture
                && let Some(symbols) = self.of(name)
            {
                hit.claims.push(Claim { symbols, span: span.clone(), takes_members: false });
            }
        }
    }

    /// Each way to give every capture the code of one of its `uses`, or none. Equal code matches
    /// alike, so one place stands for all with its text.
    pub(super) fn choices(
        &self,
        source: &Source,
        uses: &dyn Fn(&Range<usize>) -> Vec<Span>,
    ) -> impl Iterator<Item = Vec<(&str, Option<Span>)>> {
        let options = |(_, symbols): &(String, Range<usize>)| {
            let mut texts = HashSet::new();
            let spans =
                uses(symbols).into_iter().filter(|it| texts.insert(source.slice(it.clone())));
            spans.map(Some).chain([None]).collect::<Vec<_>>()
        };
        let options: Vec<_> = self.captures.iter().map(options).collect();
        let count = options.iter().fold(1_usize, |count, own| count.saturating_mul(own.len()));
        (0..count).map(move |mut index| {
            let mut given = Vec::new();
            for ((name, _), own) in self.captures.iter().zip(&options) {
                given.push((name.as_str(), own[index % own.len()].clone()));
                index /= own.len();
            }
            given
        })
    }

    /// The part of a rule object that matches whatever its captures refer to: the alternatives
    /// before the first that has a symbol.
    pub(super) fn unconditional(&self, core: &Value) -> Option<Value> {
        let has_symbol = |part: &Value| {
            let text = part.to_string();
            self.captures.iter().any(|(capture, _)| text.contains(&format!("${capture}")))
        };
        let mut core = core.clone();
        let alternatives = core["rule"].get_mut("any")?.as_array_mut()?;
        alternatives.truncate(alternatives.iter().position(has_symbol).filter(|&at| at > 0)?);
        (!has_symbol(&core)).then_some(core)
    }
}
