//! The settings of bundlers and test runners. They are programs, so they are never run: a name in
//! one only shows that it may be an alias.

use lazy_regex::regex_is_match;

use super::files::Files;
use crate::repo::paths;
use crate::source::path;
use crate::tree::limits;

/// The text of the settings files in one folder that speak of aliases.
struct Settings(Vec<String>);

/// Whether the settings around the file `from` have `name` as a key or a string of its own.
/// With `is_start`, a `/` may follow.
pub(super) fn mention(files: &Files<'_>, from: &str, name: &str, is_start: bool) -> bool {
    let is_in = |text: &String| {
        text.match_indices(name).any(|(at, _)| {
            let (before, after) = (&text[..at], &text[at + name.len()..]);
            before.ends_with(|c: char| c.is_whitespace() || "\"'`^{,".contains(c))
                && (after.starts_with(['"', '\'', '`', ':', '$'])
                    || is_start && after.starts_with(['/', '\\', '(']))
        })
    };
    path::ancestors(from)
        .any(|folder| files.shared(folder, |files| read(files, folder)).0.iter().any(is_in))
}

fn read(files: &Files<'_>, folder: &str) -> Settings {
    let names = paths::children(files.repo.tree, folder).filter(|name| {
        regex_is_match!(r"^(\.babelrc.*|(webpack.*|.+\.config(\..+)?)\.([cm]?[jt]s|json))$", name)
    });
    let texts = names.filter_map(|name| {
        let source =
            files.known(files.repo.text(&path::join(folder, name)?, limits::CHECKED_FILE))??;
        regex_is_match!(r"(?i)alias|moduleNameMapper", source.text())
            .then(|| source.text().to_owned())
    });
    Settings(texts.collect())
}
