//! Checks the one file that an agent has just edited.

use std::path::Path;

use super::{Failure, Options, Project, Session};
use crate::matcher::{Matcher, Since};
use crate::parse::embedded;
use crate::parse::grammar::{self, Language};
use crate::rule::{Layer, Rule};
use crate::scan::Outcome;
use crate::source::{RelPath, path};
use crate::tree::Tree;

impl Session {
    /// `None` for a file outside the project of the agent, which works in `folder`.
    ///
    /// An agent waits for this after every edit. So a file of code is checked without listing the
    /// others, unless the verdict could depend on them.
    pub(crate) fn check_edit(
        file: &Path,
        folder: &Path,
        options: &Options,
    ) -> Result<Option<(Self, Outcome)>, Failure> {
        let Some((project, paths)) = Project::of_edited(file, folder) else { return Ok(None) };
        let path = RelPath::from(paths.0.first().map_or("", String::as_str));
        let mut options = options.clone();
        options.rules.language =
            grammar::language_of(&path).filter(|_| !embedded::may_be_script(&path));
        let may_be_guidance = matches!(
            embedded::languages_of(&path),
            [] | [Language::Markdown | Language::Json | Language::Yaml]
        ) || path::ancestors(&path).any(|folder| {
            path::file_name(folder).starts_with('.')
                || project.root.folder.join(folder).join("SKILL.md").exists()
        });
        let list = |project: &Project| {
            let alone = (!may_be_guidance).then(|| Tree::of_file(&project.root, &path)).flatten();
            Ok(alone.unwrap_or_else(|| Tree::work_tree(&project.root)))
        };
        let mut session = Self::of(project, Some(paths), &options, list)?;
        // Only the whole tree shows whether a retired rule runs again.
        let may_wake = |rule: &Rule| {
            rule.tombstone().is_some()
                && (!matches!(rule.matcher, Matcher::PerFile(_))
                    || !session.gate().findings_of(&session.tree, rule).is_empty())
        };
        if session.tree.entries().len() == 1 && session.set.rules.iter().any(may_wake) {
            let (project, paths) = (Project::at(&session.project.start), session.paths.take());
            session =
                Self::of(project, paths, &options, |project| Ok(Tree::work_tree(&project.root)))?;
        }
        let needs_others = |rule: &Rule| match rule.matcher {
            Matcher::PerFile(_) => rule.scope.needs_ai_layer() && rule.scope.names(&path),
            Matcher::WholeTree(_) => rule.scope.layer != Layer::Ai,
            Matcher::Review(_) => false,
        };
        let is_alone = session.tree.entries().len() == 1;
        let is_enough = !session.set.settings.guidance.is_match(&path)
            && !session.set.rules.iter().any(needs_others);
        let check = |session: &Self| {
            let mut gate = session.gate();
            gate.options.since = Some(Since { commit: "HEAD", paths: std::slice::from_ref(&path) });
            gate.check(&session.tree)
        };
        let mut outcome = (!is_alone || is_enough).then(|| check(&session));
        let baseline = session.baseline()?;
        // Only the whole tree shows whether accepted code has moved here.
        // The same goes for where a name leads.
        outcome.take_if(|outcome| {
            is_alone
                && (outcome.stats.followed_names
                    || baseline.may_follow(&session.set, &outcome.findings))
        });
        let mut outcome = outcome.unwrap_or_else(|| {
            let problems = session.tree.problems().to_vec();
            session.tree = Tree::work_tree(&session.project.root);
            problems.into_iter().for_each(|problem| session.tree.add_problem(problem));
            check(&session)
        });
        baseline.apply(&session.set, &session.tree, &mut outcome);
        Ok(Some((session, outcome)))
    }
}
