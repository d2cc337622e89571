//! Settings that are there and cannot be made out are an unknown, with the line and the fix.

use crate::parse::data::{self, DataError, Node};
use crate::repo::{Answer, Repo, Unknown};
use crate::source::{RelPath, Source};
use crate::tree::limits;

/// Settings in JSON that are no manifest, such as tsconfig.json.
pub(in crate::repo) fn read_json(repo: &Repo<'_>, path: &str) -> Answer<Option<Node>> {
    let parse = |source: Source| {
        data::parse_json(source.text()).map_err(|error| invalid(path, "JSON", &error, &source))
    };
    repo.text(path, limits::CHECKED_FILE)?.map(parse).transpose()
}

pub(super) fn invalid(path: &str, syntax: &str, error: &DataError, source: &Source) -> Unknown {
    let (line, cause) = (source.position(error.span.start).line, &error.message);
    let (verdict, help) = match error.over_limit {
        true => ("is over a limit", "Simplify it."),
        false => ("is invalid", "Fix that line."),
    };
    unknown(path, &format!("its {syntax} {verdict} at line {line}: {cause}. {help}"))
}

pub(super) fn unknown(path: &str, cause_and_help: &str) -> Unknown {
    let message = format!("what depends on it was not checked: {cause_and_help}");
    Unknown::at(&RelPath::from(path), message)
}
