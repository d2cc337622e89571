//! The type arguments that TypeScript's grammar takes for comparisons, often without an error.
//!
//! Every TypeScript file is searched for these, so the search is a scan for bytes.

use ast_grep_language::SupportLang as Language;
use tree_sitter::Node;

use super::mask::{Mask, Site};
use crate::source::Span;

/// How many `<` before a `>` are tried as the start of its type arguments.
const MAX_OPENERS: usize = 32;
/// A member of a promise follows a dynamic import. Any other name is that of a type.
const PROMISE_MEMBERS: &[&[u8]] = &[b"then", b"catch", b"finally"];

pub(super) fn sites(language: Language, text: &[u8], root: Node<'_>) -> Vec<Site> {
    if !matches!(language, Language::TypeScript | Language::Tsx) {
        return Vec::new();
    }
    let around = |at: usize| root.named_descendant_for_byte_range(at, at + 1);
    // A tree without errors shows what is code, and what it has misread.
    let is_compared = |at: usize| around(at).is_some_and(|node| node.kind() == "binary_expression");
    let tags = type_arguments(text, |end| root.has_error() || is_compared(end))
        .map(|span| Site { masks: vec![(span, Mask::Blank)], lands_in: &["call_expression"] });
    let imports = memchr::memmem::find_iter(text, b"import(").filter_map(|at| {
        let site = import_type(text, at)?;
        (root.has_error() || around(at).is_some_and(is_misread_import)).then_some(site)
    });
    tags.chain(imports).collect()
}

/// The type arguments of tagged templates in `code`, for which its tree `root` has no nodes.
pub(crate) fn tag_type_arguments(code: &str, root: Node<'_>) -> Vec<Span> {
    let is_hidden = |end: usize| {
        root.descendant_for_byte_range(end, end + 1)
            .is_some_and(|node| node.kind() == "call_expression")
    };
    type_arguments(code.as_bytes(), is_hidden).collect()
}

/// The spans from `<` to a `>` that stands before a backtick, and that `is_wanted`.
fn type_arguments(text: &[u8], is_wanted: impl Fn(usize) -> bool) -> impl Iterator<Item = Span> {
    // No search goes back past the previous one, which keeps their sum linear.
    let mut floor = 0;
    memchr::memchr_iter(b'`', text).filter_map(move |tick| {
        let end = text[..tick].trim_ascii_end().strip_suffix(b">")?.len();
        let from = std::mem::replace(&mut floor, tick);
        let before = text.get(from..end).filter(|_| is_wanted(end))?;
        let follows_tag = |&start: &usize| {
            text[..start].last().is_some_and(|&byte| is_word(byte) || b")]!".contains(&byte))
        };
        let openers = memchr::memrchr_iter(b'<', before).map(|at| from + at).filter(follows_tag);
        let mut spans = openers.take(MAX_OPENERS).map(|start| start..end + 1);
        spans.find(|span| is_type_list(&text[span.clone()]))
    })
}

/// Whether the `<` that starts `text` is closed by its last byte, around what types are made of.
fn is_type_list(text: &[u8]) -> bool {
    let (mut closers, mut rest) = (Vec::new(), text);
    while let [first, after @ ..] = rest {
        let skip_past =
            |end: &[u8], from: &'_ [u8]| memchr::memmem::find(from, end).map(|at| at + end.len());
        let skipped = match (first, after) {
            (b'/', [b'/', ..]) => skip_past(b"\n", after),
            (b'/', [b'*', ..]) => skip_past(b"*/", after),
            (b'"' | b'\'' | b'`', _) => string_len(*first, after),
            (b'=', [b'>', ..]) => Some(1),
            (b'&', [b'&', ..]) | (b'|', [b'|', ..]) | (b'/' | b'=' | b'*' | b'%' | b'!', _) => None,
            (b';', _) if closers.last() != Some(&b'}') => None,
            (b'<' | b'[' | b'{' | b'(', _) => {
                closers.push(if *first == b'(' { b')' } else { first + 2 });
                Some(0)
            }
            (b'>' | b']' | b'}' | b')', _) if closers.pop() != Some(*first) => None,
            _ if closers.is_empty() => return after.is_empty() && text.len() > 2,
            _ => Some(0),
        };
        let Some(skipped) = skipped else { return false };
        rest = &after[skipped..];
    }
    false
}

/// The length of a string after its opening `quote`.
fn string_len(quote: u8, text: &[u8]) -> Option<usize> {
    let mut is_escaped = false;
    let end = text.iter().position(|&byte| {
        let is_end = byte == quote && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        is_end
    });
    end.map(|end| end + 1)
}

/// The grammar knows `import("a").B` in full only after `typeof`, and that only where nothing but a
/// type can stand. Flow's `?` says so. Blanking the import would hide it from import rules.
fn import_type(text: &[u8], at: usize) -> Option<Site> {
    const MAX_CALL_LEN: usize = 512;
    let site = |at: usize, tokens| Site {
        masks: vec![(at..at, Mask::Insert(tokens))],
        lands_in: &["flow_maybe_type"],
    };
    if let Some(before) = text[..at].trim_ascii_end().strip_suffix(b"typeof") {
        return Some(site(before.len(), "?"));
    }
    let call = &text[at..text.len().min(at + MAX_CALL_LEN)];
    let member = call[memchr::memchr(b')', call)? + 1..].strip_prefix(b".")?;
    let name = member.split(|&byte| !is_word(byte)).next()?;
    (!name.is_empty() && !PROMISE_MEMBERS.contains(&name)).then(|| site(at, "?typeof "))
}

/// Whether the `import` keyword `node` belongs to an operand, as in `f < typeof import("a") > (b)`.
fn is_misread_import(node: Node<'_>) -> bool {
    const MAX_DEPTH: usize = 16;
    let parts = [
        "call_expression",
        "member_expression",
        "subscript_expression",
        "unary_expression",
        "parenthesized_expression",
        "instantiation_expression",
        "array",
        "pair",
        "object",
    ];
    let mut above = std::iter::successors(node.parent(), Node::parent).take(MAX_DEPTH);
    node.kind() == "import"
        && above
            .find(|node| !parts.contains(&node.kind()))
            .is_some_and(|node| node.kind() == "binary_expression")
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_$".contains(&byte) || !byte.is_ascii()
}
