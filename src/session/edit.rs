//! Checks the files that an agent has just edited, for what the edit introduced.
//!
//! An agent waits for this after every edit. So a file of code is checked without listing the
//! others, unless the verdict could depend on them, and earlier versions are read only if it has
//! findings.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use super::{Failure, Options, Project, Session};
use crate::finding::{Finding, Severity};
use crate::gate::{Change, Gate};
use crate::git::{GitError, Objects};
use crate::matcher::{Matcher, Needs, Since};
use crate::parse::embedded;
use crate::parse::grammar::{self, Language};
use crate::rule::{Layer, Rule};
use crate::scan::{Outcome, Paths};
use crate::source::{RelPath, Source, path};
use crate::tree::{CONFIG_FILE, Tree};

pub(crate) struct Edit {
    pub(crate) file: PathBuf,
    pub(crate) before: Before,
}

/// What an event tells of a file's text before the edit.
pub(crate) enum Before {
    Unknown,
    Text(String),
    /// Each old text and the new one, in the order in which they were replaced.
    Replaced(Vec<(String, String)>),
}

impl Before {
    /// `None` unless there is one way back from `now`.
    fn text(&self, now: &Source) -> Option<String> {
        let undo = |text: String, (old, new): &(String, String)| {
            let [old, new] = [old, new].map(|text| text.replace("\r\n", "\n"));
            let at =
                text.find(&new).filter(|&at| !new.is_empty() && text.rfind(&new) == Some(at))?;
            Some(format!("{}{old}{}", &text[..at], &text[at + new.len()..]))
        };
        match self {
            Self::Unknown => None,
            Self::Text(text) => Some(text.clone()),
            Self::Replaced(pairs) if pairs.is_empty() => None,
            Self::Replaced(pairs) => pairs.iter().rev().try_fold(now.text().to_owned(), undo),
        }
    }
}

type Edits<'a> = BTreeMap<RelPath, &'a Before>;

impl Session {
    /// One outcome for each project that holds some of the files. The agent works in `folder`, and
    /// a file of no project is passed over. Notes are left out.
    pub(crate) fn check_edits(
        edits: &[Edit],
        folder: &Path,
        options: &Options,
    ) -> Vec<Result<(Self, Outcome), Failure>> {
        let mut projects: BTreeMap<PathBuf, (Project, Edits<'_>)> = BTreeMap::new();
        for edit in edits.iter().filter(|edit| edit.file.is_file()) {
            let Some((project, path)) = Project::of_edited(&edit.file, folder) else { continue };
            let own =
                projects.entry(project.root.folder.clone()).or_insert((project, Edits::new()));
            own.1.entry(path).and_modify(|it| *it = &Before::Unknown).or_insert(&edit.before);
        }
        let check = |(project, edits): (Project, Edits<'_>)| {
            let paths: Vec<_> = edits.keys().cloned().collect();
            let (mut session, mut is_alone) = Self::for_edit(project, &paths, options)?;
            let mut outcome = session.scan_edited(&paths);
            // Only the whole tree shows where a name leads.
            if is_alone && outcome.stats.followed_names {
                is_alone = false;
                session.list_all();
                outcome = session.scan_edited(&paths);
            }
            session.keep_introduced(&edits, is_alone, &mut outcome)?;
            Ok((session, outcome))
        };
        projects.into_values().map(check).collect()
    }

    /// With whether its tree holds the edited file alone.
    fn for_edit(
        project: Project,
        paths: &[RelPath],
        options: &Options,
    ) -> Result<(Self, bool), Failure> {
        let only = paths.first().filter(|_| paths.len() == 1);
        let mut options = options.clone();
        options.rules.language = only
            .and_then(|path| grammar::language_of(path).filter(|_| !embedded::may_be_script(path)));
        let may_be_guidance = |path: &RelPath| {
            matches!(
                embedded::languages_of(path),
                [] | [Language::Markdown | Language::Json | Language::Yaml]
            ) || path::ancestors(path).any(|folder| {
                path::file_name(folder).starts_with('.')
                    || project.root.folder.join(folder).join("SKILL.md").exists()
            })
        };
        let only = only.filter(|path| !may_be_guidance(path));
        let list = |project: &Project| {
            let alone = only.and_then(|path| Tree::of_file(&project.root, path));
            Ok(alone.unwrap_or_else(|| Tree::work_tree(&project.root)))
        };
        let wanted = || Some(Paths(paths.iter().map(RelPath::to_string).collect()));
        let mut session = Self::of(project, wanted(), &options, list)?;
        let Some(path) = only.filter(|_| session.tree.entries().len() == 1) else {
            return Ok((session, false));
        };
        // Only the whole tree shows whether a retired rule runs again.
        let may_wake = |rule: &Rule| {
            rule.tombstone().is_some()
                && (!matches!(rule.matcher, Matcher::PerFile(_))
                    || !session.gate().findings_of(&session.tree, rule).is_empty())
        };
        if session.set.rules.iter().any(may_wake) {
            let list = |project: &Project| Ok(Tree::work_tree(&project.root));
            let project = Project::at(&session.project.start);
            return Ok((Self::of(project, wanted(), &options, list)?, false));
        }
        let needs_others = |rule: &Rule| match rule.matcher {
            Matcher::WholeTree(_) if !judges_diff(rule) => rule.scope.layer != Layer::Ai,
            Matcher::Review(_) => false,
            _ => rule.scope.needs_ai_layer() && rule.scope.names(path),
        };
        let is_code = !session.set.settings.guidance.is_match(path);
        let is_alone = is_code && !session.set.rules.iter().any(needs_others);
        if is_code && !is_alone {
            // As when it is alone: the checks of guidance have nothing to say of this file.
            let checks_guidance =
                |rule: &Rule| rule.table == "builtin" && rule.scope.layer == Layer::Ai;
            session.set.rules.retain(|rule| !checks_guidance(rule));
        }
        if !is_alone {
            session.list_all();
        }
        Ok((session, is_alone))
    }

    fn list_all(&mut self) {
        let problems = self.tree.problems().to_vec();
        self.tree = Tree::work_tree(&self.project.root);
        problems.into_iter().for_each(|problem| self.tree.add_problem(problem));
    }

    fn gate_for_edit<'a>(&'a self, paths: &'a [RelPath]) -> Gate<'a> {
        let mut gate = self.gate();
        gate.options.since = Some(Since { commit: "HEAD", paths });
        gate
    }

    /// All the findings of the edited files, old and new.
    fn scan_edited(&self, paths: &[RelPath]) -> Outcome {
        let is_guarded = |path: &&RelPath| {
            self.set.rules.iter().any(|rule| {
                judges_diff(rule)
                    && !awaits_other_edits(rule)
                    && rule.scope.names(path)
                    && rule.matcher.check().reads(path)
            })
        };
        let guarded = self.committed(paths.iter().filter(is_guarded));
        let is_edited = |path: &RelPath, old: &[u8]| {
            let new = self.tree.get(path).and_then(|it| self.tree.read(it, self.max_size()).ok());
            let text = |bytes: &[u8]| Some(Source::decode(bytes.to_vec())?.text().to_owned());
            new.is_some_and(|new| new != old && (text(&new).is_none() || text(&new) != text(old)))
        };
        let edited =
            guarded.iter().filter(|it| it.1.as_ref().is_some_and(|old| is_edited(it.0, old)));
        let edited: Vec<_> = edited.map(|(path, _)| path.clone()).collect();
        let mut gate = self.gate_for_edit(paths);
        gate.options.changed = (!edited.is_empty()).then_some(&edited[..]);
        let mut outcome = gate.check(&self.tree);
        self.spare_unmerged(&mut outcome);
        outcome.findings.retain(|finding| {
            finding.severity > Severity::Note
                && !self.set.get(&finding.rule).is_some_and(awaits_other_edits)
        });
        outcome
    }

    /// Keeps what is new to the baseline, to the files before the edit, and to the last commit.
    /// The cheap questions come first.
    fn keep_introduced(
        &mut self,
        edits: &Edits<'_>,
        is_alone: bool,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        let (baseline, all) = (self.baseline()?, std::mem::take(&mut outcome.findings));
        let unaccepted = |session: &Self| {
            let mut outcome = Outcome { findings: all.clone(), ..Outcome::default() };
            baseline.apply(&session.set, &session.tree, &mut outcome);
            outcome.findings
        };
        if all.is_empty() || (!baseline.may_follow(&self.set, &all) && unaccepted(self).is_empty())
        {
            return Ok(());
        }
        let paths: Vec<_> = edits.keys().cloned().collect();
        // The checks of the rules read those, and not their files.
        let edits_rules =
            paths.iter().any(|path| path.as_str() == CONFIG_FILE || self.set.is_policy_file(path));
        let mut new = all.clone();
        if !edits_rules {
            let edit = Change::of_edit(&self.tree, &self.before(edits));
            new = edit.new_among(self.gate_for_edit(&paths), None, new);
        }
        if new.is_empty() {
            return Ok(());
        }
        // Only the whole tree shows whether old code has moved here.
        if is_alone {
            self.list_all();
        }
        keep_shared(&mut new, &unaccepted(self));
        let changes = self.uncommitted_changes().unwrap_or_else(|error| {
            outcome.add_problems([error.into()]);
            Vec::new()
        });
        for change in changes {
            let base = edits_rules.then(|| self.base_policy(&change.base)).transpose()?;
            let base_rules = base.as_ref().map(|base| &base.set);
            keep_shared(&mut new, &change.new_among(self.gate(), base_rules, all.clone()));
        }
        outcome.summary.insert("existing", all.len() - new.len());
        outcome.add(new);
        Ok(())
    }

    /// From each parent of the next commit to the work tree.
    fn uncommitted_changes(&self) -> Result<Vec<Change<'_>>, GitError> {
        let Some(git) = &self.project.root.git else { return Ok(Vec::new()) };
        let parents = git.commit_id("HEAD")?.into_iter().chain(git.merge_heads()?);
        parents.map(|parent| Change::of(git, Some(&parent), &self.tree, &self.cache)).collect()
    }

    /// Each file before the edit or, where the event does not tell, in the last commit.
    fn before(&self, edits: &Edits<'_>) -> BTreeMap<RelPath, Option<Vec<u8>>> {
        let told = |(path, before): (&RelPath, &&Before)| {
            let text = before.text(&self.tree.text_of(path, self.max_size()))?;
            Some((path.clone(), Some(text.into_bytes())))
        };
        let listed = || edits.iter().filter(|(path, _)| self.tree.get(path).is_some());
        let mut texts: BTreeMap<_, _> = listed().filter_map(told).collect();
        let untold = listed().map(|(path, _)| path).filter(|path| !texts.contains_key(*path));
        let committed = self.committed(untold);
        texts.extend(committed);
        texts
    }

    /// What the last commit has at these paths, if anything that can be read.
    fn committed<'a>(
        &self,
        paths: impl Iterator<Item = &'a RelPath>,
    ) -> BTreeMap<RelPath, Option<Vec<u8>>> {
        let head = LazyCell::new(|| {
            let git = self.project.root.git.as_ref()?;
            Some((Objects::new(git), git.commit_id("HEAD").ok()??))
        });
        let read = |path: &RelPath| {
            let (objects, commit) = head.as_ref()?;
            let item = objects.find(commit, path).ok()?.filter(|it| !it.is_folder)?;
            objects.content(&item.id, self.max_size()).ok()?
        };
        paths.map(|path| (path.clone(), read(path))).collect()
    }

    fn max_size(&self) -> u64 {
        self.set.settings.limits.max_file_size
    }
}

fn judges_diff(rule: &Rule) -> bool {
    rule.matcher.check().needs() == Needs::Diff
}

/// The file that must change too may be the agent's next.
fn awaits_other_edits(rule: &Rule) -> bool {
    rule.table == "cochange"
}

/// Keeps of each kind of equal findings as many as `others` has. Two bases may differ on which of
/// them is the new one.
fn keep_shared(findings: &mut Vec<Finding>, others: &[Finding]) {
    let identity = |it: &Finding| (it.path.clone(), it.rule.clone(), it.text_hash, it.credential);
    let mut counts: HashMap<_, usize> = HashMap::new();
    others.iter().for_each(|other| *counts.entry(identity(other)).or_default() += 1);
    findings.retain(|finding| {
        let left = counts.get_mut(&identity(finding)).filter(|left| **left > 0);
        left.map(|left| *left -= 1).is_some()
    });
}
