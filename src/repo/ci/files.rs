//! Which files CI systems read, and reading them.

use std::sync::LazyLock;

use crate::parse::data::{DataFormat, Node};
use crate::repo::answer::{Answer, Unknown};
use crate::repo::model::Repo;
use crate::source::{Globs, Source};
use crate::tree::{Found, ReadError, limits};

const CI_FILES: &[&str] = &[
    "/.{github,gitea,forgejo}/workflows/*.{yml,yaml}",
    "/.{gitlab-ci,travis,drone,woodpecker,cirrus}.{yml,yaml}",
    "/.{gitlab,circleci,buildkite,woodpecker,azure-pipelines}/**/*.{yml,yaml}",
    "/{azure-pipelines,bitbucket-pipelines}*.{yml,yaml}",
    "/Jenkinsfile",
    "/.ci/*",
];
static CI_GLOBS: LazyLock<Globs> = LazyLock::new(|| Globs::new(CI_FILES).unwrap_or_default());

/// `path` is from the top level of the repository.
pub(crate) fn is_ci_file(path: &str) -> bool {
    CI_GLOBS.is_match(path)
}

/// `None` also for a binary file, which is a program of its own and no script.
pub(super) fn script(repo: &Repo<'_>, file: &str) -> Answer<Option<Source>> {
    let (tree, text) = (repo.tree, repo.text(file, limits::SETTINGS));
    match tree.resolve(file) {
        Found::Entry(entry)
            if text.is_err()
                && matches!(tree.source(entry, limits::SETTINGS), Err(ReadError::Binary)) =>
        {
            Ok(None)
        }
        Found::InsideNested => Err(Unknown::at(
            &file.into(),
            "what CI runs is unknown: this script lies in a nested repository",
        )),
        _ => text,
    }
}

/// The file's text and its documents. An absent file has none.
pub(super) fn data(repo: &Repo<'_>, file: &str, format: DataFormat) -> Answer<(Source, Vec<Node>)> {
    let Some(source) = repo.text(file, limits::SETTINGS)? else { return Ok(Default::default()) };
    let documents = format.parse(source.text()).map_err(|error| {
        let (format, line) = (format.title(), source.position(error.span.start).line);
        let cause = format!("invalid {format} on line {line}: {}", error.message);
        Unknown::at(&file.into(), format!("what CI runs is unknown: {cause}"))
    })?;
    Ok((source, documents))
}
