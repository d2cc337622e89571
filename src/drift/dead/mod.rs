//! The checks that resolve what guidance claims against what the repository has.

pub(super) mod command;
pub(super) mod link;
pub(super) mod path;
mod reader;
pub(super) mod reference;
mod rename;
pub(super) mod scope;
pub(super) mod symbol;

use rayon::prelude::*;

use self::reader::Indexes;
pub(super) use self::reader::Reader;
use super::check::Hits;
use crate::finding::{Evidence, Problem, ProblemKind};
use crate::matcher::{Check, Hit, Matcher, Needs, TreeContext, TreeMatcher};
use crate::parse::fields::Field;
use crate::repo::history::Removal;

struct Dead(fn(&TreeContext) -> Hits);

impl Check for Dead {
    fn reads(&self, _: &str) -> bool {
        true
    }

    fn needs(&self) -> Needs {
        Needs::History
    }

    fn example_path(&self) -> Option<String> {
        Some("AGENTS.md".to_owned())
    }
}

impl TreeMatcher for Dead {
    fn reads_content(&self) -> bool {
        false
    }

    fn run(&self, tree_context: &TreeContext) -> Hits {
        super::check::run_on_guidance(tree_context, self.0)
    }
}

pub(super) fn compile(field: Field<'_>, run: fn(&TreeContext) -> Hits) -> Option<Matcher> {
    field.table(&["check"])?;
    Some(Matcher::WholeTree(Box::new(Dead(run))))
}

/// Runs `check` on each document in scope, and names any lack of history that it met.
pub(super) fn each_reader(
    tree_context: &TreeContext,
    check: impl Fn(&Reader<'_>) -> Vec<Hit> + Sync,
) -> Hits {
    let documents = tree_context.documents();
    if documents.is_empty() {
        return Vec::new();
    }
    let indexes = tree_context.repo.memo(|| Indexes::of(tree_context.repo.tree));
    let hits_of = |&document: &&crate::guidance::Document| {
        let hits = document.guarded(|| check(&Reader::new(tree_context, &indexes, document)));
        hits.into_iter().flatten().map(|hit| (document.path.clone(), hit)).collect::<Vec<_>>()
    };
    let hits = documents.par_iter().with_max_len(1).flat_map_iter(hits_of).collect();
    if let Some(cause) = indexes.history_limit() {
        let message =
            format!("drift was judged on limited evidence, and some may be missed: {cause}");
        tree_context.problem(Problem::general(ProblemKind::LimitedHistory, message));
    }
    hits
}

/// What history says of a file or a folder.
fn path_evidence(removal: &Removal) -> Evidence {
    let old = &removal.path;
    Evidence::new(match (&removal.commit, &removal.moved_to) {
        (None, _) => format!("`{old}` is in the last commit, and has been removed since."),
        (Some(commit), Some(new)) => format!("Commit {commit} moved `{old}`; it is now `{new}`."),
        (Some(commit), None) => format!("Commit {commit} removed `{old}`."),
    })
}

/// What history says of a name in a file.
fn name_evidence(removal: &Removal) -> Evidence {
    let file = &removal.path;
    Evidence::new(match &removal.commit {
        None => format!("`{file}` has it in the last commit."),
        Some(commit) => format!("`{file}` had it until commit {commit}."),
    })
}
