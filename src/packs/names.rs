//! The names that a pack and its files may have: those that mean the same on every system.

use std::collections::HashMap;

use lazy_regex::regex_is_match;

use crate::rule::{self, LoadError};
use crate::source::{path, secrets};

const MAX_NAME_LEN: usize = 40;
/// With the folders above it, a path must fit Windows' 260 characters.
const MAX_PATH_LEN: usize = 100;

fn is_portable(name: &str) -> bool {
    regex_is_match!(r"\A[A-Za-z0-9_]([A-Za-z0-9_.-]*[A-Za-z0-9_-])?\z", name)
        && !regex_is_match!(r"(?i-u)\A(con|prn|aux|nul|com[0-9]|lpt[0-9])\z", path::stem(name))
}

/// A pack's name is a folder, and the start of its ids.
pub(crate) fn check_name(name: &str) -> Result<(), LoadError> {
    let is_plain = is_portable(name) && rule::check_id(name).is_ok() && !secrets::holds(name);
    let message = if !is_plain || name.len() > MAX_NAME_LEN {
        format!(
            "`{name}` cannot be a pack's name, which is a folder's name of up to {MAX_NAME_LEN} ASCII letters, digits, `-`, `_` and `.`"
        )
    } else if rule::built_in_prefixes().contains(&name.to_ascii_lowercase()) {
        format!("`{name}` is the name of a built-in pack")
    } else {
        return Ok(());
    };
    Err(LoadError::general(message, "Add the pack under another name, with --name."))
}

/// Says what is wrong with the paths of a pack's files.
pub(super) fn check_paths<'a>(paths: impl Iterator<Item = &'a str>) -> Result<(), String> {
    let mut seen = HashMap::new();
    for file in paths {
        if file.len() > MAX_PATH_LEN || !file.split('/').all(is_portable) {
            return Err(format!(
                "{file:?} is not a path that every system can hold: up to {MAX_PATH_LEN} ASCII letters, digits, `-`, `_`, `.` and `/`"
            ));
        }
        let folders = path::ancestors(file).map(|folder| (folder, true));
        for (name, is_folder) in folders.chain([(file, false)]) {
            match seen.insert(name.to_ascii_lowercase(), (name, is_folder)) {
                Some(other) if other != (name, true) || !is_folder => {
                    return Err(format!(
                        "{} and {name} are one name on macOS and Windows",
                        other.0
                    ));
                }
                _ => {}
            }
        }
    }
    Ok(())
}
