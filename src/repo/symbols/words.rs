//! Reads code by its words, which works for any language.

use super::definition::{Definition, DefinitionKind, Scope};
use crate::source::Span;
use crate::source::words::{is_among, is_word_byte};

/// Shorter names are too common to say anything.
pub(crate) const MIN_LEN: usize = 6;
/// How much of a line is read on either side of a word, since minified code has one line.
pub(super) const LINE_REACH: usize = 300;

/// Visits each word of at least [`MIN_LEN`] bytes, with its offset.
pub(super) fn each_word(text: &[u8], mut visit: impl FnMut(&[u8], usize)) {
    let mut start = 0;
    // Looking ahead by the shortest length skips most short words without reading them.
    while let Some(window) = text.get(start..start + MIN_LEN) {
        if let Some(gap) = window.iter().rposition(|&byte| !is_word_byte(byte)) {
            start += gap + 1;
            continue;
        }
        let rest = text[start + MIN_LEN..].iter().take_while(|&&byte| is_word_byte(byte));
        let len = MIN_LEN + rest.count();
        visit(&text[start..start + len], start);
        start += len + 1;
    }
}

pub(super) fn digest(word: &[u8]) -> u64 {
    word.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

/// What a text appears to define.
pub(super) fn definitions(text: &str) -> Vec<Definition> {
    definitions_within(text, 0..text.len())
}

pub(super) fn definitions_within(text: &str, span: Span) -> Vec<Definition> {
    let bytes = text.as_bytes().get(span.clone()).unwrap_or_default();
    let (mut found, mut start) = (Vec::new(), span.start);
    for word in bytes.split(|&byte| !is_word_byte(byte)) {
        if word.first().is_some_and(|first| !first.is_ascii_digit()) {
            found.extend(definition_at(text, start..start + word.len()));
        }
        start += word.len() + 1;
    }
    found
}

pub(super) fn definition_at(text: &str, name_span: Span) -> Option<Definition> {
    let reach = text.floor_char_boundary(name_span.start.saturating_sub(LINE_REACH));
    let before = text[reach..name_span.start].rsplit('\n').next()?;
    let reach = text.ceil_char_boundary(name_span.end + LINE_REACH);
    let after = text[name_span.end..reach].split('\n').next()?.trim_end();
    let (name, lead) = (&text[name_span.clone()], before.trim_start());
    let previous = before.strip_suffix(' ').and_then(|rest| rest.rsplit([' ', '\t', '#']).next());
    let precedes_word =
        after.strip_prefix(' ').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
    let (kind, scope) = match previous.and_then(introduced_by) {
        Some(_) if lead.starts_with(['/', '*']) || lead.starts_with("# ") => return None,
        // Of `public final class A`, only the last word is a name.
        Some(DefinitionKind::Variable) if precedes_word => return None,
        Some(DefinitionKind::Variable) if after.starts_with('(') => {
            (DefinitionKind::Function, Scope::Member)
        }
        Some(kind) => (kind, Scope::Module),
        None if lead.is_empty() => (member_kind(after)?, Scope::Member),
        None if is_typed_method(lead, after) => (DefinitionKind::Function, Scope::Member),
        None => return None,
    };
    let span = name_span.start - lead.len()..name_span.end + after.len();
    let line_has = |list| {
        text[span.clone()].split(|c: char| !c.is_alphanumeric()).any(|word| is_among(list, word))
    };
    Some(Definition {
        name: name.to_owned(),
        kind: if line_has("import require declare") { DefinitionKind::External } else { kind },
        scope,
        is_exported: line_has("export pub"),
        span,
        name_span,
    })
}

/// `public static Result Name(`, as in Java and C#, or Ruby's `def self.name`.
fn is_typed_method(lead: &str, after: &str) -> bool {
    let modifier = lead.split(' ').next().unwrap_or_default();
    lead == "def self."
        || (is_among("public protected internal private static override", modifier)
            && lead.ends_with(' ')
            && !lead.contains(['=', '(', ':', '{'])
            && after.starts_with('('))
}

fn introduced_by(keyword: &str) -> Option<DefinitionKind> {
    Some(match keyword {
        "def" | "define" | "fn" | "fun" | "func" | "function" | "macro_rules!" | "rpc" => {
            DefinitionKind::Function
        }
        "class" | "enum" | "interface" | "message" | "object" | "record" | "service" | "struct"
        | "trait" | "type" => DefinitionKind::Type,
        "module" => DefinitionKind::Module,
        "async" | "const" | "private" | "protected" | "pub" | "public" | "readonly" | "ref"
        | "static" | "val" => DefinitionKind::Variable,
        _ => return None,
    })
}

/// What a word that opens its line is, going by the rest of the line.
fn member_kind(rest: &str) -> Option<DefinitionKind> {
    let opens_body = rest.ends_with(" {") && !rest.ends_with("=> {") && !rest.ends_with(", {");
    let has_type = (rest.starts_with(": ") || rest.starts_with("?: ")) && !rest.ends_with(',');
    if rest.starts_with('(') && opens_body {
        Some(DefinitionKind::Function)
    } else {
        (has_type || rest.starts_with(" = ")).then_some(DefinitionKind::Field)
    }
}
