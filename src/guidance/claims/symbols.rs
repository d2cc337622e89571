//! Words that may be names of the code.

use super::At;
use super::paths::has_known_extension;
use crate::prose::names::is_placeholder;
use crate::repo::symbols::MIN_LEN;
use crate::source::words::{self, is_word_byte};
use crate::source::{Span, path};

/// How a name is written, the surest way first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Setting {
    /// A code span that is only a name, such as `name`, `a.b()` or `A::b(x)`.
    Span,
    /// A code sample imports it.
    Imported,
    /// Elsewhere in a code span, or in prose.
    Loose,
    /// A code sample calls it, or uses it as a type.
    Sample,
}

#[derive(Clone, Debug)]
pub(crate) struct SymbolClaim {
    pub(crate) at: At,
    pub(crate) setting: Setting,
    /// The file or module that the text says holds it.
    pub(crate) home: Option<String>,
    /// The name that it is written as a member of.
    pub(crate) owner: Option<Span>,
}

impl SymbolClaim {
    pub(super) fn new(span: Span, passage: usize, setting: Setting) -> Self {
        Self { at: At { span, passage: Some(passage) }, setting, home: None, owner: None }
    }
}

/// Whether the code can be searched for the name alone. One plain word is as likely English, and
/// an outer `_` marks a prefix or a suffix.
pub(crate) fn is_distinctive(name: &str) -> bool {
    name.len() >= MIN_LEN
        && name.bytes().skip(1).any(|byte| byte == b'_' || byte.is_ascii_uppercase())
        && words::of_name(name).nth(1).is_some()
        && !name.ends_with('_')
        && !is_placeholder(name)
}

/// The identifiers in `run` that are no part of a path, a flag or an address.
pub(super) fn identifiers(text: &str, run: &Span) -> impl Iterator<Item = Span> {
    let is_gap = |c: char| c.is_whitespace() || "()[]{}<>,;=\"'".contains(c);
    let parts = text[run.clone()].split_inclusive(is_gap).scan(run.start, move |next, part| {
        let start = std::mem::replace(next, *next + part.len());
        Some((start, part.trim_end_matches(is_gap)))
    });
    let is_code = |part: &str| {
        !part.contains(['/', '-', '*', '\\'])
            && !has_known_extension(part.trim_end_matches(['.', ':']))
    };
    parts.filter(move |(_, part)| is_code(part)).flat_map(|(start, part)| {
        let names = part.as_bytes().split(|&byte| !is_word_byte(byte)).scan(start, |next, name| {
            let start = std::mem::replace(next, *next + name.len() + 1);
            Some((start..start + name.len(), name.first().is_some_and(|it| !it.is_ascii_digit())))
        });
        names.filter(|(_, is_name)| *is_name).map(|(span, _)| span)
    })
}

pub(super) fn in_span(text: &str, span: &Span, passage: usize) -> Vec<SymbolClaim> {
    let written = &text[span.clone()];
    let callee = match written.split_once(['(', '<']) {
        Some((callee, _)) if written.ends_with([')', '>']) => callee,
        _ => written,
    };
    let is_name = callee.chars().all(|c| c.is_ascii_alphanumeric() || "_.:!@".contains(c));
    let mut previous: Option<Span> = None;
    let claim = |name: Span| {
        let is_whole = is_name && name.end <= span.start + callee.len();
        let owner = previous.replace(name.clone()).filter(|_| is_whole);
        let setting = if is_whole { Setting::Span } else { Setting::Loose };
        (is_whole || is_distinctive(&text[name.clone()]))
            .then(|| SymbolClaim { owner, ..SymbolClaim::new(name, passage, setting) })
    };
    identifiers(text, span).filter_map(claim).collect()
}

pub(super) fn in_prose(text: &str, run: &Span, passage: usize) -> Vec<SymbolClaim> {
    let names = identifiers(text, run).filter(|name| is_distinctive(&text[name.clone()]));
    names.map(|name| SymbolClaim::new(name, passage, Setting::Loose)).collect()
}

/// The path of the module that `a.b.c`, `crate::a::b` or Ruby's `A::BigB` names.
pub(super) fn module_path(written: &str) -> Option<String> {
    let is_name = |part: &str| !part.is_empty() && part.bytes().all(is_word_byte);
    let separator = if written.contains("::") { "::" } else { "." };
    let parts: Vec<_> = written.split(separator).skip_while(|part| *part == "crate").collect();
    if parts.len() < 2 || !parts.iter().all(|part| is_name(part)) || !path::is_plausible(written) {
        return None;
    }
    let is_ruby =
        separator == "::" && parts.iter().all(|part| part.starts_with(char::is_uppercase));
    let spell = |part: &&str| match is_ruby {
        true => words::of_name(part).collect::<Vec<_>>().join("_").to_lowercase(),
        false => (*part).to_owned(),
    };
    Some(parts.iter().map(spell).collect::<Vec<_>>().join("/"))
}

#[cfg(test)]
mod tests {
    use super::{identifiers, module_path};

    #[test]
    fn identifiers_leave_out_paths_and_flags() {
        let text = "run(a_b, --dry_run) in src/c_d.rs, e_f.py; X.y_z 2x";
        let found: Vec<_> = identifiers(text, &(0..text.len())).map(|span| &text[span]).collect();
        assert_eq!(found, ["run", "a_b", "in", "X", "y_z"]);
    }

    #[test]
    fn modules_as_paths() {
        for (written, expected) in [
            ("shop.cart.Total", Some("shop/cart/Total")),
            ("crate::a::b", Some("a/b")),
            ("Shop::LineItem", Some("shop/line_item")),
            ("crate::a", None),
            ("a..b", None),
        ] {
            assert_eq!(module_path(written).as_deref(), expected);
        }
    }
}
