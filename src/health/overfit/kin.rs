//! The files that are like a given one.

use lazy_regex::regex_is_match;

use crate::parse::grammar;
use crate::repo::paths;
use crate::source::{path, words};
use crate::tree::Tree;

pub(super) fn is_code(file: &str) -> bool {
    let language = grammar::language_of(file).map(grammar::name_of);
    language.is_some_and(|name| !words::is_among("json yaml markdown", name))
}

/// What the name says that the file is: `.ts`, `.test.ts` or `_test.go`.
pub(super) fn ending(file: &str) -> Option<&str> {
    let name = path::file_name(file);
    let dot = name.find('.').filter(|&dot| dot > 0)?;
    Some(&name[name[..dot].strip_suffix("_test").map_or(dot, str::len)..])
}

/// The other files of its folder that have its ending.
pub(super) fn siblings(tree: &Tree, file: &str) -> Vec<String> {
    let folder = path::parent(file);
    let children = paths::children(tree, folder).filter_map(|name| path::join(folder, name));
    children.filter(|other| other != file && ending(other) == ending(file)).collect()
}

/// Whether a number or a date at the start of its name puts it in a series, as with migrations.
pub(super) fn is_numbered(file: &str) -> bool {
    regex_is_match!(r"^(?:[0-9]{3,}[_-]|V[0-9]+__)", path::file_name(file))
}

/// The other files of its series.
pub(super) fn series(tree: &Tree, file: &str) -> Vec<String> {
    let mut others = if is_numbered(file) { siblings(tree, file) } else { Vec::new() };
    others.retain(|other| is_numbered(other));
    others
}

/// A glob for the files whose paths differ from its own in one folder, if there are any.
pub(super) fn namesakes(tree: &Tree, file: &str) -> Option<String> {
    path::ancestors(file).take_while(|folder| !folder.is_empty()).find_map(|folder| {
        let (above, rest) = (path::parent(folder), &file[folder.len() + 1..]);
        let mut others = paths::children(tree, above)
            .filter_map(|name| path::join(above, &format!("{name}/{rest}")));
        let is_namesake = |other: String| other != file && tree.get(&other).is_some();
        let glob = format!("{}/*/{}", globset::escape(above), globset::escape(rest));
        others.any(is_namesake).then(|| glob.trim_start_matches('/').to_owned())
    })
}
