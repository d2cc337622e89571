//! Reads a file of settings. One that is there and gives no text or no data is an unknown.

use crate::parse::data::{self, DataError, Node};
use crate::repo::{Answer, Unknown};
use crate::source::{RelPath, Source};
use crate::tree::{Found, Kind, ReadError, Tree, limits};

/// The text at `path`, through any symlinks. `None` when no file is there.
pub(super) fn read(tree: &Tree, path: &str, max_size: u64) -> Answer<Option<Source>> {
    let entry = match tree.resolve(path) {
        Found::Entry(entry) if entry.kind != Kind::Nested => entry,
        Found::OutsideRoot | Found::InsideNested if tree.get(path).is_some() => {
            return Err(unknown(
                path,
                "this symlink leaves the repository. Put the file itself here.",
            ));
        }
        _ => return Ok(None),
    };
    if entry.kind == Kind::Sparse {
        return Err(unknown(path, "the sparse checkout leaves it out. Check it out."));
    }
    tree.source(entry, max_size).map(Some).map_err(|error| {
        let help = match error {
            ReadError::Io(_) => "Make it readable.",
            ReadError::TooLarge { .. } => "Make it smaller.",
            ReadError::Binary | ReadError::NotAFile => "Put a text file in its place.",
        };
        let mut unknown = Unknown::unread(&RelPath::from(path), &error);
        unknown.0.message += &format!(". {help}");
        unknown
    })
}

/// Settings in JSON that are no manifest, such as tsconfig.json.
pub(in crate::repo) fn read_json(tree: &Tree, path: &str) -> Answer<Option<Node>> {
    let parse = |source: Source| {
        data::parse_json(source.text()).map_err(|error| invalid(path, "JSON", &error, &source))
    };
    read(tree, path, limits::CHECKED_FILE)?.map(parse).transpose()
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
