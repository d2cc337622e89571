//! An imported name, with the nodes that spell it.

use super::Id;

/// One name that an import statement binds.
#[derive(Clone, Debug)]
pub(crate) struct Import {
    pub(crate) module: String,
    /// What is taken from the module, and where that is written. `None` for the module as a whole.
    pub(crate) item: Option<(String, Id)>,
    /// The name by which the file knows it, or empty.
    pub(crate) local: String,
    pub(crate) statement: Id,
    pub(crate) is_relative: bool,
    /// It is JavaScript's default export.
    pub(crate) is_default: bool,
}

impl Import {
    pub(crate) fn item_name(&self) -> Option<&str> {
        self.item.as_ref().map(|(name, _)| name.as_str())
    }
}
