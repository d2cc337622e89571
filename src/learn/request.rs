//! All that is known of a correction before it is studied.

use std::collections::HashMap;

use super::correction::Correction;
use super::transcript::Transcript;
use crate::rule::Rule;

pub(super) struct Request<'a> {
    pub(super) correction: &'a Correction,
    pub(super) model: Option<&'a str>,
    pub(super) prompt: Option<&'a str>,
    pub(super) transcript: Option<&'a Transcript>,
    /// The repository's rules, with those that are switched off.
    pub(super) rules: &'a [&'a Rule],
    /// For the key of each one-off in the ledger, the commit that fixed it.
    pub(super) one_offs: &'a HashMap<String, String>,
    /// Whether another rule or draft has this id.
    pub(super) is_taken: &'a (dyn Fn(&str) -> bool + Sync),
    pub(super) progress: &'a (dyn Fn(usize) + Sync),
}
