//! The files that a document imports, and the documents that it sends the reader to.

use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, Tag, TagEnd};

use super::{Kind, Role, Tool};
use crate::parse::markdown;
use crate::prose::{names, sentence};
use crate::source::{RelPath, Span, path};
use crate::tree::{Found, Tree};

/// How far before a code span the text may ask for it to be read.
const READING_WORD_REACH: usize = 80;

/// `@path` in prose, or Kiro's `#[[file:path]]`.
#[derive(Clone, Debug)]
pub(crate) struct Import {
    /// The path as written, without the `@`.
    pub(crate) span: Span,
    /// The real path of the file; `None` when the tree has none there.
    pub(crate) target: Option<RelPath>,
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
    let mut in_code = false;
    for (event, span) in markdown::events(text) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(_) if may_import && !in_code => {
                imports.extend(at_imports(tree, text, span, &own_folders));
            }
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
    if role.tool == Some(Tool::Kiro) {
        imports.extend(kiro_imports(tree, text, &role.base));
    }
    links.sort();
    links.dedup();
    (imports, links)
}

/// The imports that start in `prose`. One that leads nowhere counts only if it is plainly a path,
/// and no handle or package name.
fn at_imports(tree: &Tree, text: &str, prose: Span, folders: &[&str]) -> Vec<Import> {
    let import = |at: usize| {
        if text[..at].chars().next_back().is_some_and(|before| !before.is_whitespace()) {
            return None;
        }
        let word = text[at + 1..].split(char::is_whitespace).next()?.split('#').next()?;
        let written = word.trim_end_matches(['.', ',', ';', ':', ')', '!', '?', '*']);
        if written.starts_with(['~', '/']) {
            return None;
        }
        let target = file_at(tree, written, folders);
        let is_path = written.starts_with("./") || written.starts_with("../");
        (target.is_some() || is_path || written.ends_with(".md"))
            .then(|| Import { span: at + 1..at + 1 + written.len(), target })
    };
    text[prose.clone()].match_indices('@').filter_map(|(at, _)| import(prose.start + at)).collect()
}

fn kiro_imports(tree: &Tree, text: &str, base: &str) -> Vec<Import> {
    let import = |(at, opener): (usize, &str)| {
        let start = at + opener.len();
        let end = text.floor_char_boundary(start + path::MAX_WRITTEN_LEN);
        let (written, _) = text[start..end].lines().next()?.split_once("]]")?;
        let target = file_at(tree, written.trim(), &[base]);
        Some(Import { span: start..start + written.len(), target })
    };
    text.match_indices("#[[file:").filter_map(import).collect()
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
