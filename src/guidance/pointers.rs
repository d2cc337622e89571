//! The files that a document imports, and the documents that it sends the reader to.

use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, Tag, TagEnd};

use super::{Kind, Role, Tool};
use crate::parse::markdown;
use crate::prose::{names, sentence};
use crate::source::{RelPath, Span, path, words};
use crate::tree::{Found, Tree};

/// How far before a code span the text may ask for it to be read.
const READING_WORD_REACH: usize = 80;

const MAX_SPACES_IN_PATH: usize = 5;
const PUNCTUATION: [char; 8] = ['.', ',', ';', ':', ')', '!', '?', '*'];

/// `@path` in prose, or a path between the marks of a tool's own syntax.
#[derive(Clone, Debug)]
pub(crate) struct Import {
    /// The path as written, without the `@`.
    pub(crate) span: Span,
    /// The real path of the file; `None` when the tree has none there.
    pub(crate) target: Option<RelPath>,
    pub(crate) slip: Option<Slip>,
}

/// Why a tool that reads a path up to the next space misses the file that is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Slip {
    Punctuation(char),
    Space,
}

pub(super) fn find(
    tree: &Tree,
    text: &str,
    real_path: &str,
    roles: &[Role],
) -> (Vec<Import>, Vec<RelPath>) {
    let role = &roles[0];
    let own_folders = roles.iter().map(|role| path::parent(&role.path));
    let own_folders: Vec<_> = [path::parent(real_path)].into_iter().chain(own_folders).collect();
    let all_folders = [&own_folders[..], &[&role.base, ""]].concat();
    let may_import = matches!(role.kind, Kind::Instructions | Kind::Rule | Kind::Imported);
    let (mut imports, mut links) = (Vec::new(), Vec::new());
    if !text.contains(".md") && !may_import {
        return (imports, links);
    }
    let is_expanded = roles.iter().filter_map(|role| role.tool).any(Tool::expands_imports);
    let mut in_code = false;
    let mut runs: Vec<Span> = Vec::new();
    for (event, span) in markdown::events(text) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(_) if may_import && !in_code => match runs.last_mut() {
                Some(run) if run.end == span.start => run.end = span.end,
                _ => runs.push(span),
            },
            Event::Start(Tag::Link { dest_url, .. }) => {
                let target = dest_url.split(['#', '?']).next().unwrap_or_default();
                let target = percent_decode_str(target.trim_start_matches("mdc:"));
                links.extend(document_at(tree, &target.decode_utf8_lossy(), &all_folders));
            }
            Event::Code(code) if code.ends_with(".md") && follows_reading_word(text, &span) => {
                links.extend(document_at(tree, &code, &all_folders));
            }
            _ => {}
        }
    }
    let importer = Importer { tree, text, folders: &own_folders, is_expanded };
    for run in &runs {
        let signs = text[run.clone()].match_indices('@');
        imports.extend(signs.filter_map(|(at, _)| importer.read(run.start + at, run)));
    }
    if let Some(marks) = role.tool.and_then(|tool| tool.profile().imports.between.as_ref()) {
        imports.extend(marked_imports(tree, text, &role.base, marks));
    }
    links.sort();
    links.dedup();
    (imports, links)
}

struct Importer<'a> {
    tree: &'a Tree,
    text: &'a str,
    folders: &'a [&'a str],
    /// A tool of the document's loads what it imports.
    is_expanded: bool,
}

impl Importer<'_> {
    /// The import whose `@` is at `at`, in a `run` of text without markup.
    fn read(&self, at: usize, run: &Span) -> Option<Import> {
        let (text, start) = (self.text, at + 1);
        let before = text[..at].chars().next_back().filter(|before| !before.is_whitespace());
        if before.is_some_and(|before| at > run.start || !"*_|".contains(before)) {
            return None;
        }
        let line =
            text[start..text.floor_char_boundary(start + path::MAX_WRITTEN_LEN)].lines().next()?;
        if line.starts_with(['~', '/']) {
            return None;
        }
        let spaces = line.match_indices(char::is_whitespace).map(|(end, _)| end);
        let mut ends = spaces.filter(|&end| !line[..end].ends_with('\\')).chain([line.len()]);
        let first = ends.next().filter(|&end| end > 0)?;
        let read = |end: usize| {
            let (word, fragment) = line[..end].split_once('#').unzip();
            let written = word.unwrap_or(&line[..end]).trim_end_matches(PUNCTUATION);
            let span = start..start + written.len();
            // What closes emphasis is no part of the text.
            let is_glued = fragment.is_none() && written.len() < end && span.end < run.end;
            let mark = line[written.len()..].chars().next().filter(|_| is_glued);
            let target = file_at(self.tree, &written.replace("\\ ", " "), self.folders);
            Import { span, slip: target.as_ref().and(mark).map(Slip::Punctuation), target }
        };
        let import = read(first);
        if import.target.is_some() {
            return Some(import);
        }
        let mut longer = ends.take(MAX_SPACES_IN_PATH).map(read);
        match longer.find(|longer| longer.target.is_some()) {
            Some(whole) => Some(Import { slip: Some(Slip::Space), ..whole }),
            None => {
                (before.is_none() && self.is_path(&text[import.span.clone()])).then_some(import)
            }
        }
    }

    /// Whether a word that leads nowhere is plainly a path, and no handle, decorator or package.
    fn is_path(&self, written: &str) -> bool {
        if written.starts_with("./") || written.starts_with("../") || written.ends_with(".md") {
            return true;
        }
        let Some(extension) = path::extension(written).filter(|_| self.is_expanded) else {
            return false;
        };
        let is_folder = |name: &str| {
            let mut paths = self.folders.iter().map(|folder| format!("{folder}/{name}"));
            paths.any(|path| matches!(self.tree.resolve(&path), Found::Folder(_)))
        };
        words::is_among("txt rst mdx mdc markdown", extension)
            || match written.split_once('/') {
                Some((first, _)) => is_folder(first),
                None => words::is_among("json toml yaml yml", extension),
            }
    }
}

fn marked_imports(tree: &Tree, text: &str, base: &str, marks: &(String, String)) -> Vec<Import> {
    let import = |(at, opener): (usize, &str)| {
        let start = at + opener.len();
        let end = text.floor_char_boundary(start + path::MAX_WRITTEN_LEN);
        let (written, _) = text[start..end].lines().next()?.split_once(&marks.1)?;
        let target = file_at(tree, written.trim(), &[base]);
        Some(Import { span: start..start + written.len(), target, slip: None })
    };
    text.match_indices(&marks.0).filter_map(import).collect()
}

fn follows_reading_word(text: &str, code: &Span) -> bool {
    let start = text.floor_char_boundary(code.start.saturating_sub(READING_WORD_REACH));
    let before = text[start..code.start].rsplit('\n').next().unwrap_or_default();
    sentence::tells_to_read(before)
}

fn document_at(tree: &Tree, written: &str, folders: &[&str]) -> Option<RelPath> {
    path::extension(written).filter(|extension| matches!(*extension, "md" | "mdc"))?;
    let folders = if written.starts_with('/') { &[""] } else { folders };
    file_at(tree, written, folders).filter(|target| !names::is_record_of_the_past(target))
}

fn file_at(tree: &Tree, written: &str, folders: &[&str]) -> Option<RelPath> {
    folders.iter().find_map(|folder| match tree.resolve(&format!("{folder}/{written}")) {
        Found::Entry(entry) if entry.is_file() => Some(entry.path.clone()),
        _ => None,
    })
}
