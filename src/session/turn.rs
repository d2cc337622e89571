//! Remembers the commit at which an agent began, so that what it commits is checked at its stop too.

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use super::Options;
use crate::git::{self, Git};
use crate::source::short_hash;
use crate::store::{self, Cache};
use crate::tree::{self, limits};

/// Earlier conversations are forgotten beyond this many.
const MAX_CONVERSATIONS: usize = 256;

/// It lies beside the cache, as one line for each conversation.
pub(crate) struct Turn {
    top: PathBuf,
    file: Option<PathBuf>,
    /// The start of this conversation's line.
    prefix: String,
    start: Option<String>,
    others: Vec<String>,
}

impl Turn {
    /// It runs no git, since an agent waits for it after each edit.
    pub(crate) fn read(folder: &Path, conversation: &str, options: &Options) -> Option<Self> {
        let folder = folder.canonicalize().ok()?;
        let top = folder.ancestors().find(|it| git::is_top_level(it))?.to_owned();
        let file = Cache::for_root(&top).companion("turns").filter(|_| !options.no_cache);
        let bytes = file.as_ref().and_then(|file| tree::read_file(file, limits::USER_INPUT).ok());
        let text = String::from_utf8(bytes.unwrap_or_default()).unwrap_or_default();
        let prefix = format!("{} ", short_hash(conversation, 16));
        let start = text.lines().find_map(|line| line.strip_prefix(&prefix)).map(str::to_owned);
        let others =
            text.lines().filter(|line| !line.starts_with(&prefix)).map(str::to_owned).collect();
        Some(Self { top, file, prefix, start, others })
    }

    /// The first edit of a conversation shows that it is under way.
    pub(crate) fn begin(&self) {
        if self.start.is_none() {
            self.begin_anew();
        }
    }

    /// What is committed now has been dealt with.
    pub(crate) fn begin_anew(&self) {
        let Some(file) = &self.file else { return };
        let head = Git::containing(&self.top).and_then(|git| git.commit_id("HEAD").ok()?);
        let Some(head) = head.filter(|head| self.start.as_ref() != Some(head)) else { return };
        let recent = &self.others[self.others.len().saturating_sub(MAX_CONVERSATIONS)..];
        let own = format!("{}{head}", self.prefix);
        let text: String = recent.iter().chain([&own]).flat_map(|line| [line, "\n"]).collect();
        // Without it, the stop only checks less.
        let _ = store::write(file, text.as_bytes());
    }

    /// The commit before those that were made here since the turn began, if there are any. A pull, a
    /// merge or a checkout ends the search, since what lies behind that may be anyone's work.
    /// `opened` is when the conversation began, for one that has neither edited nor stopped yet.
    pub(crate) fn base(&self, opened: Option<SystemTime>) -> Option<String> {
        let opened = opened.and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        if self.start.is_none() && opened.is_none() {
            return None;
        }
        let moves = Git::containing(&self.top)?.moves_of_head().ok()?;
        let recent = match &self.start {
            Some(start) => moves.iter().position(|it| it.to == *start)?,
            None => moves
                .iter()
                .position(|it| opened.is_none_or(|opened| it.time <= opened.as_secs()))?,
        };
        // A new branch moves HEAD nowhere.
        let own = moves
            .windows(2)
            .take(recent)
            .take_while(|pair| pair[0].is_commit || pair[0].to == pair[1].to);
        let base = &own.last()?[1].to;
        (*base != moves.first()?.to).then(|| base.clone())
    }
}
