//! What an import leaves behind.

use std::collections::HashMap;

/// Of more details than this with the same words, the first stands for the rest.
const MAX_ALIKE: usize = 5;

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

/// Folds what many rules lose alike into one line, so that it does not bury the rest.
pub(super) fn fold(losses: &mut Vec<Loss>) {
    let mut counts: HashMap<String, usize> = HashMap::new();
    for loss in losses.iter().filter(|loss| !loss.is_whole) {
        *counts.entry(loss.message.clone()).or_default() += 1;
    }
    counts.retain(|_, count| *count > MAX_ALIKE);
    losses.retain_mut(|loss| match counts.get_mut(&loss.message).map(std::mem::take) {
        Some(0) => false,
        Some(count) => {
            loss.location += &format!(" and {} more", count - 1);
            true
        }
        None => true,
    });
}
