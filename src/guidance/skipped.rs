//! Guidance among fixtures and vendored code, which is not this repository's to check.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::finding::{Problem, ProblemKind};
use crate::repo::role::FileRole;
use crate::repo::{Answer, Unknown};
use crate::source::{RelPath, words};

/// More folders than this are only counted.
const MAX_NAMED: usize = 5;

/// What the user is to hear of: a folder's name is a guess, and must not hide guidance in silence.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Skipped {
    /// With the folder that decides, and why it does.
    guessed: BTreeMap<RelPath, (String, String)>,
    /// These are checked, though they may be somebody else's.
    unknown: Vec<(RelPath, Unknown)>,
}

impl Skipped {
    /// Whether `file` is left out. `foreign` is the role that would make it none of ours, if it has
    /// one.
    pub(super) fn takes(&mut self, file: &RelPath, foreign: Answer<Option<FileRole>>) -> bool {
        let foreign = foreign.map_err(|cause| self.unknown.push((file.clone(), cause)));
        let Ok(Some(role)) = foreign else { return false };
        if role.is_guess() {
            self.guessed.insert(file.clone(), (role.source.to_string(), role.reason()));
        }
        true
    }

    /// For a file that is not worth a word after all.
    pub(super) fn forget(&mut self, file: &RelPath) {
        self.guessed.remove(file);
    }

    pub(crate) fn problems(&self, is_wanted: impl Fn(&RelPath) -> bool) -> Vec<Problem> {
        let unknown = self.unknown.iter().filter(|(file, _)| is_wanted(file));
        unknown.map(|(_, cause)| cause.clone().into()).chain(self.guesses(&is_wanted)).collect()
    }

    /// One problem for all the wanted files, with an example from each of the first folders.
    fn guesses(&self, is_wanted: impl Fn(&RelPath) -> bool) -> Option<Problem> {
        let files: Vec<_> = self.guessed.iter().filter(|(file, _)| is_wanted(file)).collect();
        let mut examples = BTreeMap::new();
        for (file, (folder, reason)) in &files {
            examples.entry(folder).or_insert_with(|| format!("`{file}` ({reason})"));
        }
        let mut named: Vec<_> = examples.into_values().take(MAX_NAMED).collect();
        if files.len() > named.len() {
            named.push(format!("and {} more", files.len() - named.len()));
        }
        let message = format!(
            "{} not checked: {}. In goldsweep.toml, add your own to `guidance`, and the rest to `exclude`.",
            words::count(files.len(), "guidance file"),
            named.join(", "),
        );
        (!files.is_empty()).then(|| Problem::general(ProblemKind::Skipped, message))
    }
}
