//! The last changes to rules and guidance before a result.

use super::context::Context;
use super::correction;
use crate::finding::{Problem, ProblemKind};
use crate::git::{Blobs, Commit, GitError, Logged, Version, Walk};
use crate::guidance::{AiLayer, DocumentKind, Kind};
use crate::rule::RULE_DIR;
use crate::source::{RelPath, Source};

const RECENT_CHANGES: usize = 10;
/// Each is an argument to git.
const MAX_DOCUMENTS: usize = 500;

/// One of the last changes to a rule file or a guidance file.
pub(super) struct Recent {
    pub(super) commit: Commit,
    pub(super) path: RelPath,
    pub(super) old: Source,
    pub(super) new: Source,
}

pub(super) fn changes(
    context: Context<'_>,
    result: &Logged,
    guidance: &AiLayer,
) -> Result<(Vec<Recent>, Vec<Problem>), GitError> {
    let documents = guidance.documents().iter().filter(|document| {
        document.format == DocumentKind::Markdown && document.kind() != Kind::Linked
    });
    let mut paths = vec![RULE_DIR.to_owned()];
    paths.extend(context.set.settings.rule_dirs.iter().map(|dir| dir.name.clone()));
    paths.extend(documents.take(MAX_DOCUMENTS).map(|document| document.path.to_string()));
    let walk = Walk { limit: Some(RECENT_CHANGES), paths: &paths, ..Walk::default() };
    let blobs = Blobs::new(context.git);
    // A version that is binary or huge said nothing, like one that is absent.
    let read = |version: &Option<Version>| match version {
        Some(version) => correction::read(&blobs, version).map(Option::unwrap_or_default),
        None => Ok(Source::default()),
    };
    let (mut recent, mut problems) = (Vec::new(), Vec::new());
    for Logged { commit, files, .. } in context.git.log(&[&result.commit.id], walk)? {
        for file in &files {
            let Some(path) = file.path().cloned() else { continue };
            match (read(&file.old), read(&file.new)) {
                (Ok(old), Ok(new)) => {
                    recent.push(Recent { commit: commit.clone(), path, old, new })
                }
                (Err(why), _) | (_, Err(why)) => {
                    let kind = match context.git.may_lack_objects() {
                        Ok(()) => ProblemKind::LimitedHistory,
                        Err(_) => ProblemKind::Unreadable,
                    };
                    problems.push(Problem::at(
                        &path,
                        kind,
                        format!("its change in {commit} was not read: {why}"),
                    ));
                }
            }
        }
    }
    Ok((recent, problems))
}
