//! Looks through files that are no guidance, such as scripts and workflows.

use crate::matcher::TreeContext;
use crate::repo::{Answer, Unknown};
use crate::source::Source;
use crate::tree::{Entry, Kind, ReadError};

/// Empty for what holds no text. A verdict that the text could overturn must wait for it.
fn text_of(tree_context: &TreeContext, entry: &Entry) -> Answer<Source> {
    match tree_context.repo.tree.source(entry, tree_context.limits.max_file_size) {
        Ok(source) => Ok(source),
        Err(ReadError::Binary) => Ok(Source::default()),
        Err(ReadError::NotAFile) if entry.kind != Kind::Sparse => Ok(Source::default()),
        Err(error) => Err(Unknown::unread(&entry.path, &error)),
    }
}

/// Those of `sought` that none of `files` mentions. Each file is read once, and only if needed.
pub(super) fn unmentioned_in<'a, T>(
    tree_context: &TreeContext,
    files: impl IntoIterator<Item = &'a Entry>,
    mut sought: Vec<T>,
    mentions: impl Fn(&Entry, &str, &T) -> bool,
) -> Answer<Vec<T>> {
    let mut unknown = None;
    for file in files {
        if sought.is_empty() {
            break;
        }
        match text_of(tree_context, file) {
            Ok(source) => sought.retain(|wanted| !mentions(file, source.text(), wanted)),
            Err(cause) => unknown = unknown.or(Some(cause)),
        }
    }
    unknown.filter(|_| !sought.is_empty()).map_or(Ok(sought), Err)
}
