//! The frame of a check that reads guidance and takes no settings.

use rayon::prelude::*;

use crate::finding::{Evidence, Severity};
use crate::guidance::Document;
use crate::matcher::{Check, Hit, Matcher, TreeContext, TreeMatcher};
use crate::parse::fields::Field;
use crate::source::{RelPath, Span};

pub(super) type Hits = Vec<(RelPath, Hit)>;

struct Plain(fn(&TreeContext) -> Hits);

pub(super) fn compile(field: Field<'_>, run: fn(&TreeContext) -> Hits) -> Option<Matcher> {
    field.table(&["check"])?;
    Some(Matcher::WholeTree(Box::new(Plain(run))))
}

impl Check for Plain {
    fn reads(&self, _path: &str) -> bool {
        true
    }

    fn example_path(&self) -> Option<String> {
        Some("AGENTS.md".to_owned())
    }
}

impl TreeMatcher for Plain {
    fn run(&self, tree_context: &TreeContext) -> Hits {
        run_on_guidance(tree_context, self.0)
    }
}

/// Runs a check, and names the documents that it could not read in full.
pub(super) fn run_on_guidance(
    tree_context: &TreeContext,
    run: impl FnOnce(&TreeContext) -> Hits,
) -> Hits {
    let hits = run(tree_context);
    tree_context.name_flaws();
    hits
}

/// Runs `check` on each document in scope, in parallel.
pub(super) fn each_document(
    tree_context: &TreeContext,
    check: impl Fn(&Document) -> Vec<Hit> + Sync,
) -> Hits {
    let hits_of = |document: &&Document| {
        let path = document.path.clone();
        document
            .guarded(|| check(document))
            .into_iter()
            .flatten()
            .map(move |hit| (path.clone(), hit))
    };
    tree_context.documents().par_iter().flat_map_iter(hits_of).collect()
}

/// A hit with its own words, and the severity that its evidence supports.
pub(super) fn hit(span: Span, ceiling: Severity, message: impl Into<String>) -> Hit {
    Hit { message: Some(message.into()), ceiling: Some(ceiling), ..Hit::at(span) }
}

/// Evidence that points at a place in a document.
pub(super) fn evidence(document: &Document, offset: usize, message: impl Into<String>) -> Evidence {
    Evidence {
        message: message.into(),
        path: Some(document.path.to_string()),
        line: document.source.as_ref().map(|source| source.position(offset).line),
    }
}
