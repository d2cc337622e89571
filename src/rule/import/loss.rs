//! What an import leaves behind.

/// Something that the import could not carry over.
pub(crate) struct Loss {
    /// The file, and the rule if there is one.
    pub(crate) location: String,
    pub(crate) message: String,
    /// A whole rule or file is missing, not just a detail of one.
    pub(crate) is_whole: bool,
}

impl Loss {
    pub(crate) fn whole(location: impl Into<String>, message: impl Into<String>) -> Self {
        Self { location: location.into(), message: message.into(), is_whole: true }
    }

    pub(super) fn detail(location: impl Into<String>, message: impl Into<String>) -> Self {
        Self { is_whole: false, ..Self::whole(location, message) }
    }
}
