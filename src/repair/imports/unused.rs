//! The imports that some edits leave without a use. One that had none before is left alone.

use std::collections::{BTreeMap, BTreeSet};

use super::code::{Code, holds, is_comment};
use super::context::Refusable;
use super::language::{Language, Statement};
use super::plan::{applied, moved};
use crate::repo::imports::{Binding, Reexport};
use crate::repo::names::Space;
use crate::source::{Source, Span};

/// By the index of their statement. `edits` are sorted, and their text counts on the `needed` names.
pub(super) fn find<'a>(
    code: &Code<'a>,
    language: &dyn Language,
    statements: &[Statement<'a>],
    edits: &[(Span, String)],
    needed: &BTreeSet<String>,
) -> Refusable<BTreeMap<usize, Vec<&'a Binding>>> {
    let is_edited = |span: &Span| overlaps(edits, span);
    let is_gone = |name: &str| {
        let mut unbound =
            code.scope.mentions(name, Space::Any).filter(|it| it.1.is_empty()).peekable();
        unbound.peek().is_some()
            && unbound.all(|(at, _)| is_edited(&(at..at + 1)))
            && !edits.iter().any(|(_, text)| words_of(text).any(|(_, word)| word == name))
    };
    language.ensure_tidy(code, &is_gone, &Vec::from_iter(replaced_words(code, edits)))?;

    let mut suspects = suspects(code, statements, edits, needed);
    let mut unused: BTreeMap<_, Vec<_>> = BTreeMap::new();
    if suspects.is_empty() {
        return Ok(unused);
    }
    // What was captured, and what the repair writes, may use the name still.
    let after =
        Source::new(applied(code.text, edits.iter().map(|(span, text)| (span, text.as_str()))));
    // The innermost first: an import that goes no longer takes its name from the module around it.
    suspects.sort_by_key(|suspect| std::cmp::Reverse(statements[suspect.0].scope));
    let mut released = BTreeSet::new();
    code.context.with_code(code.id, &after, |after| {
        for (index, binding, name, starts) in suspects {
            let starts: Vec<_> = starts.into_iter().map(|at| moved(edits, at)).collect();
            let is_own = |at: usize| {
                after.bindings.iter().any(|it| {
                    it.statement.contains(&at)
                        && it.local.as_ref().is_some_and(|local| starts.contains(&local.span.start))
                })
            };
            let mut others = words_of(after.text)
                .filter(|&(at, word)| word == name && !is_own(at) && !released.contains(&at));
            let is_used = uses(after, name, &starts).any(|at| !released.contains(&at))
                || others.any(|(at, _)| after.is_partial || language.is_hinted(after, name, at));
            if !is_used && !language.keeps(code, &statements[index], binding) {
                unused.entry(index).or_default().push(binding);
                // A statement with comments cannot always be rewritten.
                if !holds(statements[index].node, is_comment) {
                    let names = binding.imported.iter().chain(&binding.local);
                    released.extend(names.map(|name| moved(edits, name.span.start)));
                }
            }
        }
    })?;
    Ok(unused)
}

/// The imports whose every use is edited: each with its statement's index, its name, and where that
/// is declared. Only the file itself decides this.
pub(super) fn suspects<'a>(
    code: &Code<'a>,
    statements: &[Statement<'a>],
    edits: &[(Span, String)],
    needed: &BTreeSet<String>,
) -> Vec<(usize, &'a Binding, &'a str, Vec<usize>)> {
    let (is_edited, words) = (|span: &Span| overlaps(edits, span), replaced_words(code, edits));
    let mut suspects = Vec::new();
    for (index, statement) in statements.iter().enumerate() {
        let bindings: &'a [Binding] = statement.bindings;
        for binding in bindings.iter().filter(|binding| binding.reexport == Reexport::No) {
            let name = binding.local.as_ref().map_or("", |local| &local.text);
            if !words.contains(name)
                || needed.contains(name)
                || is_edited(&statement.node.byte_range())
            {
                continue;
            }
            let starts = namesakes(statements, statement.scope, name);
            let mut uses = uses(code, name, &starts).peekable();
            if uses.peek().is_some() && uses.all(|at| is_edited(&(at..at + 1))) {
                suspects.push((index, binding, name, starts.clone()));
            }
        }
    }
    suspects
}

fn replaced_words<'a>(code: &Code<'a>, edits: &[(Span, String)]) -> BTreeSet<&'a str> {
    let replaced = edits.iter().flat_map(|(span, _)| words_of(&code.text[span.clone()]));
    replaced.map(|(_, word)| word).collect()
}

/// Whether one of the sorted and disjoint `edits` changes text of `span`, or inserts within it.
pub(super) fn overlaps(edits: &[(Span, String)], span: &Span) -> bool {
    let next = edits.partition_point(|(edit, _)| edit.end <= span.start);
    edits.get(next).is_some_and(|(edit, _)| edit.start < span.end)
}

/// Where the imports of one scope declare `name`.
fn namesakes(statements: &[Statement<'_>], scope: usize, name: &str) -> Vec<usize> {
    let bindings = statements.iter().filter(|it| it.scope == scope).flat_map(|it| it.bindings);
    let locals = bindings.filter_map(|binding| binding.local.as_ref());
    locals.filter(|local| local.text == name).map(|local| local.span.start).collect()
}

/// A mention that no declaration explains may be a use, through a glob or a quoted type.
fn uses(code: &Code<'_>, name: &str, starts: &[usize]) -> impl Iterator<Item = usize> {
    let mentions = code.scope.mentions(name, Space::Any);
    let own = mentions
        .filter(|(_, meant)| meant.is_empty() || meant.iter().any(|at| starts.contains(at)));
    own.map(|(at, _)| at)
}

/// Each with its offset. A name that starts with `$` also counts without it, as in a template.
pub(super) fn words_of(text: &str) -> impl Iterator<Item = (usize, &str)> {
    lazy_regex::regex!(r"[\w$]+").find_iter(text).flat_map(|word| {
        let bare = word.as_str().strip_prefix('$').map(|bare| (word.start() + 1, bare));
        std::iter::once((word.start(), word.as_str())).chain(bare)
    })
}
