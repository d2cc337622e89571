//! Line numbers, which any edit above them makes wrong.

use lazy_regex::{Lazy, Regex, lazy_regex};

use super::Sentence;
use crate::finding::Evidence;

use crate::matcher::Hit;
use crate::parse::grammar;
use crate::prose::{self, reference};
use crate::source::{Span, path};
use crate::tree::Entry;

static FILE: Lazy<Regex> =
    lazy_regex!(r"(?-u)([\w@./-]*[\w-]\.[A-Za-z]\w{0,5})\b((?::|#L)(\d{1,5})(?:-L?\d+)?\b)?");
/// The first lines of a file hold its header, and stay where they are.
const HEADER_LINES: usize = 3;
/// A shorter line, such as a brace, does not show where the code went.
const MIN_TELLING_LEN: usize = 12;

pub(super) fn judge(sentence: &Sentence<'_>) -> Vec<Hit> {
    let text = sentence.text;
    if !text.contains(|c: char| c.is_ascii_digit()) {
        return Vec::new();
    }
    let mut anchors = Vec::new();
    for found in FILE
        .captures_iter(text)
        .filter(|found| found.get(2).is_some() && !found[1].starts_with("//"))
    {
        let name = found.get(1).map_or("", |name| name.as_str());
        // A host and its port look the same.
        let is_file = grammar::language_of(name).is_some() || file_named(sentence, name).is_some();
        anchors.extend(
            found[3]
                .parse()
                .ok()
                .filter(|_| is_file)
                .map(|line| (found.get_match().range(), name, line)),
        );
    }
    for (span, line) in reference::line_numbers(text) {
        let code = text[..span.start]
            .rsplit('`')
            .skip(1)
            .step_by(2)
            .chain(text[span.end..].split('`').skip(1).step_by(2));
        let mut names = code.filter(|code| {
            !code.contains(' ') && (code.contains('/') || grammar::language_of(code).is_some())
        });
        let is_file = |name: &&str| {
            name.contains('/') && grammar::language_of(name).is_some()
                || file_named(sentence, name).is_some()
        };
        let bare = || {
            FILE.captures_iter(text).filter_map(|found| Some(found.get(1)?.as_str())).find(is_file)
        };
        anchors.extend(names.next().or_else(bare).map(|name| (span, name, line)));
    }
    anchors.retain(|(span, name, line)| {
        *line > HEADER_LINES && !sentence.illustrates(span) && !prose::names::is_placeholder(name)
    });
    anchors.into_iter().map(|(span, name, line)| hit(sentence, &span, name, line)).collect()
}

fn file_named<'a>(sentence: &Sentence<'a>, name: &str) -> Option<&'a Entry> {
    let tree = sentence.tree_context.repo.tree;
    let exact = path::ancestors(&sentence.document.path)
        .find_map(|folder| tree.get(&path::join(folder, name)?));
    exact.or_else(|| {
        let mut fitting = tree
            .below(&sentence.document.role().base)
            .iter()
            .filter(|entry| path::ends_with(&entry.path, name));
        fitting.next().filter(|_| fitting.next().is_none())
    })
}

fn hit(sentence: &Sentence<'_>, span: &Span, name: &str, line: usize) -> Hit {
    let written = &sentence.text[span.clone()];
    match file_named(sentence, name).and_then(|file| moved(sentence, span, file, line)) {
        Some(evidence) => Hit {
            ceiling: None,
            evidence: vec![evidence],
            ..sentence.hit(span, format!("`{written}` no longer points at the code that it meant."))
        },
        None => {
            sentence.hit(span, format!("`{written}` will point elsewhere after any edit above it."))
        }
    }
}

fn moved(sentence: &Sentence<'_>, span: &Span, file: &Entry, line: usize) -> Option<Evidence> {
    let (tree_context, path) = (sentence.tree_context, &file.path);
    let now = tree_context.source(file)?;
    let lines: Vec<_> = now.text().lines().map(str::trim).collect();
    let at = |message, line| Evidence { message, path: Some(path.to_string()), line };
    if lines.len() < line {
        return Some(at(format!("`{path}` has {} lines.", lines.len()), None));
    }
    let (commit, then) =
        sentence.history.of_line(tree_context.repo.cache, sentence.mention(span), path, line)?;
    if then.len() < MIN_TELLING_LEN || lines[line - 1] == then {
        return None;
    }
    let new_line = (1..)
        .zip(&lines)
        .filter(|(_, text)| **text == then)
        .map(|numbered| numbered.0)
        .min_by_key(|candidate: &usize| candidate.abs_diff(line))?;
    Some(at(
        format!("Line {line} of commit {commit}, which wrote this, is now line {new_line}."),
        Some(new_line),
    ))
}
