//! One tool on trial as the owner of one rule.

use super::answer::Answer;
use super::named::Named;
use super::probe::{Aim, Bench, Probe};
use super::snippet::Snippet;

pub(super) struct Trial<'a> {
    pub(super) bench: Bench<'a>,
    /// The files that examples are put into.
    pub(super) hosts: Vec<&'a str>,
    /// One of those for each part of the scope.
    pub(super) leaders: Vec<&'a str>,
    pub(super) bad: Vec<Snippet>,
    /// What the tool's settings name.
    pub(super) named: Vec<Named>,
}

impl Trial<'_> {
    pub(super) fn try_out(
        &self,
        snippet: &Snippet,
        hosts: &[&str],
        aim: Aim,
    ) -> Result<Vec<Probe>, Answer> {
        self.bench.try_out(snippet, hosts, aim)
    }
}
