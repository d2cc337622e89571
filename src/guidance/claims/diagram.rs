//! The paths that a drawn tree, an indented tree or a plain listing shows.

use super::paths::has_known_extension;
use super::{At, Form, PathClaim};
use crate::source::Span;
use crate::source::words::is_among;

const BRANCHES: &[&str] = &["├─", "└─", "|--", "`--", "+--"];

fn is_branch(line: &str) -> bool {
    BRANCHES.iter().any(|mark| line.contains(mark))
}

fn is_drawn(block: &str) -> bool {
    // Boxes and flow charts are drawn with the same characters.
    block.lines().filter(|line| is_branch(line)).count() >= 2 && !block.contains(['┐', '┘', '▼'])
}

pub(super) fn is_one(block: &str, language: &str) -> bool {
    let is_entry = |line: &&str| {
        let (name, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
        (name.ends_with('/') || has_known_extension(name))
            && !name.starts_with("./")
            && (rest.is_empty()
                || rest.starts_with([' ', '\t', '#', '(', '←', '→', '—'])
                || rest.starts_with("- "))
    };
    let is_listing = || {
        let lines =
            block.lines().map(str::trim).filter(|it| !it.is_empty() && !it.starts_with('#'));
        let (entries, others): (Vec<_>, Vec<_>) = lines.partition(is_entry);
        entries.len() >= 2 && entries.len() >= others.len() * 2
    };
    is_drawn(block) || (is_among(" text txt plain plaintext tree", language) && is_listing())
}

pub(super) fn paths(text: &str, block: &Span, passage: usize) -> Vec<PathClaim> {
    let is_drawn = is_drawn(&text[block.clone()]);
    // The block's span may begin after the indentation that all its lines share.
    let mut next = text[..block.start].trim_end_matches(' ').len();
    let (mut found, mut margin, mut top) = (Vec::new(), usize::MAX, None::<String>);
    // The open folders with their columns; `None` for one whose name is no path.
    let mut open: Vec<(usize, Option<String>)> = Vec::new();
    for line in text[next..block.end].split_inclusive('\n') {
        let start = next;
        next += line.len();
        let rest = line.trim_start_matches(|c: char| c.is_whitespace() || "│├└─|`+-".contains(c));
        let lead = &line[..line.len() - rest.len()];
        let Some(name) = rest.split_whitespace().next().filter(|name| !name.starts_with('#'))
        else {
            continue;
        };
        let column = lead.chars().count();
        let span = start + lead.len()..start + lead.len() + name.len();
        let read =
            |form| PathClaim::read(text, At { span: span.clone(), passage: Some(passage) }, form);
        margin = margin.min(column);
        if lead.trim().is_empty() && (is_drawn || column == margin) {
            open.clear();
            top = Some(name.trim_end_matches('/').to_owned());
            // The top of a tree is often the repository's own name.
            found.extend(read(if is_drawn { Form::Loose } else { Form::Diagram }));
            continue;
        } else if is_drawn && !is_branch(lead) {
            continue;
        }
        open.retain(|(other, _)| *other < column);
        let mut claim = read(Form::Diagram).filter(|claim| claim.at.span == span);
        match open.last() {
            None => {}
            Some((_, Some(above))) => {
                claim = claim.map(|it| PathClaim { path: format!("{above}/{}", it.path), ..it });
            }
            // Under a label, a file's name says nothing of its folder.
            Some((_, None)) => {
                let file = claim.take().filter(PathClaim::is_file_name);
                found.extend(file.map(|it| PathClaim { form: Form::Loose, ..it }));
            }
        }
        let is_label = !name.ends_with('/')
            && name.starts_with(char::is_uppercase)
            && rest[name.len()..]
                .strip_prefix(' ')
                .is_some_and(|it| it.starts_with(char::is_alphabetic));
        open.push((column, claim.as_ref().filter(|_| !is_label).map(|claim| claim.path.clone())));
        found.extend(claim.map(|claim| {
            let is_plain = claim.is_folder || claim.is_file_name();
            let form = if is_plain { claim.form } else { Form::Loose };
            PathClaim { below: top.clone(), form, ..claim }
        }));
    }
    found
}
