//! Rules a file out by its skeleton, when it has the text that rules need but in the wrong places:
//! in comments, in strings, or in other kinds of node.

use super::Found;
use crate::matcher::File;
use crate::parse::grammar;
use crate::parse::skeleton::{self, Skeleton};

/// What a rule asks of the kinds of nodes, which a skeleton shows as the whole file does.
pub(crate) struct Shape {
    /// The match is of one of these.
    pub(crate) kinds: Vec<u16>,
    /// For each of these lists, it lies inside a node of one of its kinds.
    pub(crate) ancestors: Vec<Vec<u16>>,
    /// Code that has the tokens of a pattern nearly always has its kind of node too.
    pub(crate) is_pattern: bool,
}

impl Shape {
    /// `path` is the kind of each node from the root down.
    fn fits(&self, path: &[u16]) -> bool {
        path.split_last().is_some_and(|(own, above)| {
            let is_inside = |kinds: &Vec<u16>| above.iter().any(|kind| kinds.contains(kind));
            self.kinds.contains(own) && self.ancestors.iter().all(is_inside)
        })
    }
}

/// If none of `rules` can match in `file`, how many bytes were parsed to show it. Each rule is the
/// index of its filter, and its shape.
pub(crate) fn skim(file: &File<'_>, found: &Found<'_>, rules: &[(usize, &Shape)]) -> Option<usize> {
    let (language, whole) = (file.language()?, 0..file.text().len());
    let found = found.outside(&skeleton::literals(language, file.text())?);
    let rules = rules.iter().map(|&(index, shape)| (shape, found.sightings(index, false)));
    let rules: Vec<_> = rules.filter(|rule| rule.1.file_may_match()).collect();
    if rules.is_empty() {
        return Some(0);
    }
    if rules.iter().any(|(shape, _)| shape.is_pattern && shape.ancestors.is_empty()) {
        return None;
    }
    let anchors: Vec<_> = rules.iter().map(|rule| rule.1.anchors()).collect::<Option<_>>()?;
    let mut kept = anchors.concat();
    kept.sort_unstable();
    // A larger one would save too little to pay for the files that are parsed after all.
    let skeleton = Skeleton::of(language, file.text(), &kept)
        .filter(|skeleton| skeleton.text.len() <= whole.len() / 2)?;
    let ast = grammar::parse(language, &skeleton.text, file.deadline)?;
    let root = Some(grammar::root_node(&ast)).filter(|root| !root.has_error())?;
    for ((shape, sightings), anchors) in rules.iter().zip(anchors) {
        let offsets: Vec<_> = anchors.into_iter().map(|at| skeleton.offset_of(at)).collect();
        let mut path = Vec::new();
        let visited = grammar::visit_spanning(root, &offsets, |node, depth| {
            path.truncate(depth);
            path.push(node.kind_id());
            let span = || match depth {
                0 => whole.clone(),
                _ => skeleton.span_in_file(&node.byte_range()),
            };
            // The arguments of a Rust macro may be code of any kind.
            let may_match = node.kind() == "token_tree"
                || shape.fits(&path) && sightings.text_may_match(&span());
            if may_match || file.may_go_on(0).is_err() { Err(()) } else { Ok(()) }
        });
        visited.ok()?;
    }
    Some(skeleton.text.len())
}
