//! Remembers what an agent was told when it meant to stop, so that nothing sends it back twice.
//!
//! Some tools fail to say that a turn was already prolonged, and some set no limit to that.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Options;
use crate::git::Git;
use crate::source::short_hash;
use crate::store::{self, Cache};
use crate::tree::{self, limits};

/// Earlier conversations are forgotten beyond this many findings.
const MAX_OTHERS: usize = 4096;

/// It lies beside the cache, as one line for each conversation and finding.
pub(crate) struct Told {
    file: Option<PathBuf>,
    /// The start of this conversation's lines.
    prefix: String,
    own: BTreeSet<String>,
    others: Vec<String>,
}

impl Told {
    pub(crate) fn read(folder: &Path, conversation: &str, options: &Options) -> Self {
        let git = folder.canonicalize().ok().and_then(|folder| Git::containing(&folder));
        let git = git.filter(|_| !options.no_cache);
        let file = git.and_then(|git| Cache::for_root(git.top()).companion("told"));
        let bytes = file.as_ref().and_then(|file| tree::read_file(file, limits::USER_INPUT).ok());
        let text = String::from_utf8(bytes.unwrap_or_default()).unwrap_or_default();
        let prefix = format!("{} ", short_hash(conversation, 16));
        let (own, others): (Vec<_>, Vec<_>) =
            text.lines().map(str::to_owned).partition(|line| line.starts_with(&prefix));
        Self { file, prefix, own: own.into_iter().collect(), others }
    }

    /// Whether it is news.
    pub(crate) fn add(&mut self, what: &str) -> bool {
        self.own.insert(format!("{}{}", self.prefix, short_hash(what, 16)))
    }

    /// After a clean stop, a finding that comes back is news again.
    pub(crate) fn forget(mut self) {
        if !std::mem::take(&mut self.own).is_empty() {
            self.save();
        }
    }

    /// Whether the next stop will know.
    pub(crate) fn save(&self) -> bool {
        let recent = &self.others[self.others.len().saturating_sub(MAX_OTHERS)..];
        let text: String = recent.iter().chain(&self.own).flat_map(|line| [line, "\n"]).collect();
        self.file.as_ref().is_some_and(|file| store::write(file, text.as_bytes()).is_ok())
    }
}
