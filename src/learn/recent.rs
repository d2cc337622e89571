//! The last changes to rules and guidance before a result.

use super::context::Context;
use super::correction;
use crate::git::{Blobs, Commit, GitError, Logged, Walk};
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
) -> Result<Vec<Recent>, GitError> {
    let documents = guidance.documents().iter().filter(|document| {
        document.format == DocumentKind::Markdown && document.kind() != Kind::Linked
    });
    let mut paths = vec![RULE_DIR.to_owned()];
    paths.extend(context.set.settings.rule_dirs.iter().map(|dir| dir.name.clone()));
    paths.extend(documents.take(MAX_DOCUMENTS).map(|document| document.path.to_string()));
    let walk = Walk { limit: Some(RECENT_CHANGES), paths: &paths, ..Walk::default() };
    let blobs = Blobs::new(context.git);
    let read = |version: &Option<_>| {
        version
            .as_ref()
            .and_then(|stored| correction::read(&blobs, stored).ok()?)
            .unwrap_or_default()
    };
    let mut recent = Vec::new();
    for logged in context.git.log(&[&result.commit.id], walk)? {
        recent.extend(logged.files.iter().filter_map(|file| {
            Some(Recent {
                commit: logged.commit.clone(),
                path: file.path()?.clone(),
                old: read(&file.old),
                new: read(&file.new),
            })
        }));
    }
    Ok(recent)
}
