//! A session around one rule file that need not be installed.

use std::path::Path;

use super::project::canonical;
use super::{Failure, Files, Options, Session};
use crate::matcher::Matcher;
use crate::rule::{self, DRAFT_DIR, Status};
use crate::source::RelPath;

/// What is known of the file, beside its rule.
pub(crate) struct Draft {
    pub(crate) id: String,
    /// As the file has it. In the session, the rule is active.
    pub(crate) status: Status,
    /// It is one of the files from which rules are loaded.
    pub(crate) is_installed: bool,
    /// The file of the installed rule that has the same id.
    pub(crate) replaces: Option<String>,
}

impl Session {
    /// The configured rules, with the one in `file` as it would run once promoted. Nothing is cached.
    pub(crate) fn with_draft(file: &Path, options: &Options) -> Result<(Self, Draft), Failure> {
        let options = Options { no_cache: true, ..options.clone() };
        let mut session = Self::open(&[], &options, Files::WorkTree)?;
        let project = &session.project;
        let mut rule = rule::load_file(&canonical(file)?, &project.root.folder, &project.builtins)?;
        if matches!(rule.matcher, Matcher::Review(_)) {
            let message = format!("`{}` judges rules and findings, not files", rule.id);
            return Err(Failure::new(message, "Try a rule that reads files."));
        }
        let namesake = session.set.get(&rule.id).map(|other| &other.file);
        if namesake.is_some_and(|other| other.is_built_in) {
            let message = format!("the id `{}` is already taken by a built-in rule", rule.id);
            return Err(Failure::new(message, "Choose another id."));
        }
        let draft = Draft {
            id: rule.id.clone(),
            status: rule.status,
            is_installed: rule.file.path.as_ref().is_some_and(|it| session.set.is_policy_file(it)),
            replaces: namesake.map(|other| other.name.clone()).filter(|it| *it != rule.file.name),
        };
        // A rule would trip over its own examples, and over those of other drafts.
        let drafts = session.tree.below(DRAFT_DIR).iter().map(|entry| entry.path.clone());
        let own = rule.file.path.clone().filter(|_| !draft.is_installed);
        let drafts: Vec<RelPath> = drafts.chain(own).collect();
        session.tree = std::mem::take(&mut session.tree).without(drafts.iter().collect());
        rule.status = Status::Active;
        session.set.put(rule);
        Ok((session, draft))
    }
}
