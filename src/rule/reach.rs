//! Whether a rule reads a file, which for a script depends on its first line.

use super::model::Rule;
use crate::guidance::Layers;
use crate::parse::embedded::{self, SHEBANG_LEN};
use crate::parse::grammar;
use crate::parse::regions::Dialect;
use crate::tree::{Entry, ReadError, Tree};

/// The extension that a file would have, going by its shebang.
pub(crate) fn script_extension(
    tree: &Tree,
    entry: &Entry,
) -> Result<Option<&'static str>, ReadError> {
    if !entry.is_file() {
        return Ok(None);
    }
    let head = tree.head(entry, SHEBANG_LEN)?;
    let language = embedded::script_language(&String::from_utf8_lossy(&head));
    // Of any other script, only that its comments start with `#` is known.
    Ok(language.map(grammar::extension_of).or(head.starts_with(b"#!/").then_some("conf")))
}

impl Rule {
    /// Whether the matcher can read the file `name`. `extension` is asked for [`script_extension`].
    pub(crate) fn can_read(
        &self,
        name: &str,
        extension: impl FnOnce() -> Option<&'static str>,
    ) -> bool {
        let check = self.matcher.check();
        let may_be_script = || {
            embedded::may_be_script(name)
                || self.scope.singles_out(name) && Dialect::of(name).is_none()
        };
        check.reads(name)
            || check.reads_code()
                && may_be_script()
                && extension().is_some_and(|extension| check.reads(&format!("{name}.{extension}")))
    }

    /// Whether a scan of `tree` gives it this file.
    pub(crate) fn covers<'a, L: Layers + 'a>(
        &self,
        tree: &Tree,
        entry: &Entry,
        ai_layer: impl FnOnce() -> &'a L,
    ) -> bool {
        let extension = || script_extension(tree, entry).ok().flatten();
        self.scope.covers(entry, |name| self.can_read(name, extension), ai_layer)
    }
}
