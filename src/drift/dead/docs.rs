//! The READMEs, docs and comments of a repository, for the checks of the pack `docs`.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;

use super::texts::Texts;
use crate::drift::check::Hits;
use crate::finding::{Problem, ProblemKind};
use crate::guidance::Document;
use crate::matcher::{CheckError, File, TreeContext};
use crate::parse::markdown;
use crate::parse::regions::Region;
use crate::prose::names::{is_record_of_the_past, opens_as_a_record};
use crate::repo::role::RoleKind;
use crate::source::{RelPath, path};
use crate::tree::{Entry, limits};

/// What the checks of one scan have read. `None` for a file that they leave out.
#[derive(Default)]
struct Read(Mutex<HashMap<RelPath, Option<Arc<Document>>>>);

pub(super) fn run(tree_context: &TreeContext, check: fn(&Texts<'_>) -> Hits) -> Hits {
    let (layer, read) = (tree_context.ai_layer(), tree_context.repo.memo(Read::default));
    let document = |entry: &&Entry| {
        if !(tree_context.wanted)(entry) || !layer.is_code(&entry.path) {
            return None;
        }
        let known = read.0.lock().get(&entry.path).cloned();
        known.unwrap_or_else(|| {
            let document = load(tree_context, entry).map(Arc::new);
            read.0.lock().insert(entry.path.clone(), document.clone());
            document
        })
    };
    let documents: Vec<_> = tree_context.files.par_iter().filter_map(document).collect();
    let all = documents.iter().map(Arc::as_ref).collect();
    let mut hits = check(&Texts { tree_context, documents: all, needs_proof: true });
    for document in documents.iter().filter(|document| document.flaw().is_some()) {
        tree_context.problem(CheckError::of_panic().at(&document.path));
    }
    hits.sort_by(|a, b| a.0.cmp(&b.0));
    let confirmed = hits.par_chunk_by(|a, b| a.0 == b.0).flat_map_iter(|same_file| {
        let index = documents.partition_point(|document| document.path < same_file[0].0);
        let confirmed =
            documents.get(index).and_then(|it| confirm(tree_context, it, same_file.into()));
        confirmed.unwrap_or_default()
    });
    confirmed.collect()
}

fn load(tree_context: &TreeContext, entry: &Entry) -> Option<Document> {
    let role = tree_context.known(tree_context.repo.role(&entry.path))?.kind;
    let is_doc = markdown::is_markdown(&entry.path) || entry.path.ends_with(".rst");
    // A program's own name says nothing about its comments, and a doc among tests is their data.
    let is_current = match is_doc {
        true => !is_record_of_the_past(&entry.path),
        false => !is_record_of_the_past(path::parent(&entry.path)),
    };
    let is_own = match role {
        RoleKind::Product | RoleKind::Example => true,
        RoleKind::Test => !is_doc || path::file_name(&entry.path).starts_with("README"),
        _ => false,
    };
    let source = (is_current && is_own).then(|| tree_context.source(entry))??;
    if is_doc && opens_as_a_record(source.text()) {
        return None;
    }
    if source.text().len() as u64 > limits::CONTEXT {
        let message = "not checked for drift: history is not read for a file of this size";
        if is_doc {
            tree_context.problem(Problem::at(&entry.path, ProblemKind::Skipped, message));
        }
        return None;
    }
    let document = CheckError::on_panic(|| Ok(Document::of_prose(&entry.path, source)));
    document.map_err(|error| tree_context.problem(error.at(&entry.path))).ok()
}

/// Does for the few files with hits what is too slow for all: leaves out generated ones, and
/// parses code to be sure of its comments.
fn confirm(tree_context: &TreeContext, document: &Document, mut hits: Hits) -> Option<Hits> {
    if tree_context.known(tree_context.repo.is_generated(&document.path))? {
        return None;
    }
    if document.is_code() {
        let entry = tree_context.repo.tree.get(&document.path)?;
        let file = File::new(entry, document.source.as_ref()?, &tree_context.limits);
        let regions = file.regions().map_err(|it| tree_context.problem(it.at(&entry.path))).ok()?;
        hits.retain(|(_, hit)| match regions.at(hit.span.start) {
            Region::Comment => true,
            Region::String => document.path.ends_with(".py"),
            _ => false,
        });
    }
    Some(hits)
}
