//! The paths that a drawn tree of folders shows.

use super::{At, Form, PathClaim};
use crate::source::Span;

const BRANCHES: &[&str] = &["├─", "└─", "|--", "`--", "+--"];

pub(super) fn is_one(block: &str) -> bool {
    let branches = block.lines().filter(|line| BRANCHES.iter().any(|mark| line.contains(mark)));
    // Boxes and flow charts are drawn with the same characters.
    branches.count() >= 2 && !block.contains(['┐', '┘', '▼'])
}

pub(super) fn paths(text: &str, block: &Span, passage: usize) -> Vec<PathClaim> {
    let mut found = Vec::new();
    let mut top: Option<String> = None;
    // The open folders with their columns; `None` for one whose name is no path.
    let mut open: Vec<(usize, Option<String>)> = Vec::new();
    let mut next = block.start;
    for line in text[block.clone()].split_inclusive('\n') {
        let start = next;
        next += line.len();
        let rest = line.trim_start_matches(|c: char| c.is_whitespace() || "│├└─|`+-".contains(c));
        let lead = &line[..line.len() - rest.len()];
        let Some(name) = rest.split_whitespace().next().filter(|name| !name.starts_with('#'))
        else {
            continue;
        };
        if !BRANCHES.iter().any(|mark| lead.contains(mark)) {
            if lead.trim().is_empty() {
                open.clear();
                top = Some(name.trim_end_matches('/').to_owned());
            }
            continue;
        }
        let column = lead.chars().count();
        open.retain(|(other, _)| *other < column);
        let span = start + lead.len()..start + lead.len() + name.len();
        let claim =
            PathClaim::read(text, At { span: span.clone(), passage: Some(passage) }, Form::Diagram);
        let claim =
            claim.filter(|claim| claim.at.span == span).and_then(|claim| match open.last() {
                None => Some(claim),
                Some((_, above)) => {
                    Some(PathClaim { path: format!("{}/{}", above.as_ref()?, claim.path), ..claim })
                }
            });
        open.push((column, claim.as_ref().map(|claim| claim.path.clone())));
        let claim = claim.filter(|claim| claim.is_folder || claim.is_file_name());
        found.extend(claim.map(|claim| PathClaim { below: top.clone(), ..claim }));
    }
    found
}
