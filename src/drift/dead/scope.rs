//! The globs of a scoped rule that match no file.

use super::evidence::path_evidence;
use super::reader::Reader;
use super::texts::Texts;
use crate::drift::check::{Hits, hit};
use crate::finding::Severity;
use crate::matcher::{Hit, Identity};
use crate::source::{Globs, path};

pub(in crate::drift) fn run(texts: &Texts<'_>) -> Hits {
    texts.each(|reader| {
        let globs = reader.document.globs();
        let dead: Vec<_> = globs.iter().filter(|(glob, _)| !is_alive(reader, glob)).collect();
        let judge = |(glob, span): &(String, crate::source::Span)| {
            let literal = glob.split(['*', '{', '[', '?']).next().unwrap_or_default();
            let folder = if literal == glob { literal } else { path::parent(literal) };
            // Beside a live glob, another extension is only foresight.
            if folder.is_empty() && dead.len() < globs.len() {
                return None;
            }
            let paths = [path::join(&reader.document.role().base, folder)?];
            let is_gone = reader.tree_context.repo.tree.below(&paths[0]).is_empty();
            let ask = || reader.repo().path_removal(reader.mention(span), &paths);
            let removal = is_gone.then(ask).flatten();
            let effect =
                if dead.len() == globs.len() { ", so this guidance is never loaded" } else { "" };
            let severity = if removal.is_some() { Severity::Error } else { Severity::Warning };
            Some(Hit {
                identity: Identity::Text(glob.clone()),
                evidence: removal.iter().map(path_evidence).collect(),
                ..hit(span.clone(), severity, format!("`{glob}` matches no file{effect}."))
            })
        };
        dead.iter().copied().filter_map(judge).collect()
    })
}

fn is_alive(reader: &Reader<'_>, glob: &str) -> bool {
    let tree = reader.tree_context.repo.tree;
    // A glob that these crates cannot read may suit its tool.
    let is_plain = !glob.contains(['!', '(']) && path::is_plausible(glob);
    let Some(globs) = is_plain.then(|| Globs::new([glob]).ok()).flatten() else {
        return true;
    };
    let bases = reader.document.roles.iter().map(|role| role.base.as_str()).chain([""]);
    bases.into_iter().any(|base| {
        let mut files = tree.below(base).iter().flat_map(|entry| entry.names());
        let is_ignored = |sample: &String| {
            path::join(base, sample).is_some_and(|file| reader.may_be_ignored(&file))
        };
        files.any(|file| {
            file.strip_prefix(base)
                .is_some_and(|inside| globs.is_match(inside.trim_start_matches('/')))
        }) || globs.samples().iter().any(is_ignored)
    })
}
