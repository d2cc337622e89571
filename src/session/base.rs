//! The policy that held at the base of a change, as far as it can be read.

use std::borrow::Cow;

use super::{Failure, Session};
use crate::finding::{Problem, ProblemKind};
use crate::gate::{Baseline, Change};
use crate::git::{Git, GitError};
use crate::rule::{BASELINE_FILE, Folder, LoadError, RULE_DIR, RuleSet, SourceFile};
use crate::source::{RelPath, path};
use crate::tree::{self, CONFIG_FILE, Entry, Found, Kind, Tree, limits};

/// The files of a folder, or why they are out of reach.
type RuleFiles = Result<Vec<Entry>, String>;

#[derive(Default)]
pub(super) struct BasePolicy {
    pub(super) set: RuleSet,
    /// `None` if it does not load.
    pub(super) baseline: Option<Baseline>,
    /// Rule folders that the change touches and whose old content is out of reach, each with why.
    pub(super) unread_folders: Vec<(String, String)>,
    /// The parts that do not load. The gate failed there anyway, and the change that fixes them must
    /// pass, so these fail nothing.
    pub(super) problems: Vec<Problem>,
}

impl BasePolicy {
    pub(super) fn is_empty(&self) -> bool {
        self.set.settings.file.is_none()
            && self.baseline.as_ref().is_some_and(|baseline| !baseline.exists())
            && self.problems.is_empty()
            && self.set.rules.iter().all(|rule| rule.file.path.is_none())
    }

    fn skip(&mut self, errors: Vec<LoadError>) {
        self.problems.extend(errors.into_iter().map(|error| {
            let file = error.location.as_deref().map(|(file, _)| format!("{}: ", file.name));
            let message = format!(
                "a part of the base's policy does not load, and was not checked for weakening: {}{}",
                file.unwrap_or_default(),
                error.message
            );
            Problem::general(ProblemKind::NoBasePolicy, message)
        }));
    }
}

impl Session {
    /// The base's policy, unless the change leaves it as this session has loaded it.
    pub(super) fn changed_policy(
        &self,
        change: &Change<'_>,
    ) -> Result<Option<BasePolicy>, Failure> {
        let is_unchanged = |file: &SourceFile| {
            let entry = file.path.as_ref().and_then(|path| change.base.get(path));
            file.is_built_in
                || entry.is_some_and(|entry| entry.is_file() && entry.aliases.is_empty())
        };
        let (set, config) = (&self.set, &self.set.settings.file);
        let is_policy = |path: &RelPath| {
            path.as_str() == CONFIG_FILE
                || path::is_within(path, ".goldsweep")
                || set
                    .rule_dirs()
                    .iter()
                    .any(|dir| path::is_within(path, dir) || path::is_within(dir, path))
        };
        let is_same = !self.has_selection()
            && config.as_ref().is_some_and(is_unchanged)
            // Whether a retired rule runs depends on other files.
            && set.rules.iter().all(|rule| is_unchanged(&rule.file) && rule.retirement.is_none())
            && !change.paths().iter().any(is_policy);
        (!is_same).then(|| self.base_policy(&change.base)).transpose()
    }

    /// With all the rules that the base's config selects. One part that does not load costs only itself.
    pub(super) fn base_policy(&self, base: &Tree) -> Result<BasePolicy, Failure> {
        let (project, selection) = (&self.project, self.selection.configured());
        let mut policy = BasePolicy::default();
        let mut tree = Cow::Borrowed(base);
        let (mut set, mut errors) = project.read_rules(Folder::Stored(&tree), &selection)?;
        if set.settings.is_unreadable {
            // Under default settings, the repair of the config would look like a weakening.
            policy.skip(errors.drain(..).filter(|error| error.is_in(CONFIG_FILE)).collect());
            let config = self.set.settings.file.as_ref().map_or("", |file| file.source.text());
            tree = Cow::Owned(tree.overlay([Entry::in_memory(CONFIG_FILE, config.as_bytes())]));
            (set, errors) = project.read_rules(Folder::Stored(&tree), &selection)?;
        }
        let mut is_completed = false;
        for dir in set.rule_dirs() {
            for (folder, files) in self.unstored(&tree, dir)? {
                is_completed = true;
                match files {
                    Ok(files) => tree = Cow::Owned(tree.with_nested(&folder, files)),
                    Err(why) => policy.unread_folders.push((folder, why)),
                }
            }
        }
        if is_completed {
            (set, errors) = project.read_rules(Folder::Stored(&tree), &selection)?;
        }
        policy.skip(errors);
        if let Err(errors) =
            crate::retire::reactivate(&mut [&mut set], base, &self.cache, self.today)
        {
            policy.skip(errors);
        }
        policy.baseline =
            Baseline::load(Folder::Stored(base)).map_err(|errors| policy.skip(errors)).ok();
        Ok(BasePolicy { set, ..policy })
    }

    /// The parts of a rule folder that the commit does not hold: submodules, and installed packages.
    fn unstored(&self, base: &Tree, dir: &str) -> Result<Vec<(String, RuleFiles)>, GitError> {
        let real = match base.resolve(dir) {
            Found::Folder(real) => real,
            Found::Entry(entry) => entry.path.to_string(),
            _ => dir.to_owned(),
        };
        let above = std::iter::once(&*real)
            .chain(path::ancestors(&real))
            .filter_map(|folder| base.get(folder));
        let submodules = above.chain(base.below(&real)).filter(|entry| entry.kind == Kind::Nested);
        let read = |entry: &Entry| Ok((entry.path.to_string(), self.submodule(base, &entry.path)?));
        let mut parts = submodules.map(read).collect::<Result<Vec<_>, GitError>>()?;
        if parts.is_empty() && base.below(&real).is_empty() && base.get(&real).is_none() {
            parts.extend(self.installed(dir).map(|files| (dir.to_owned(), files)));
        }
        Ok(parts)
    }

    /// The submodule's rule files at the commit that the base names.
    fn submodule(&self, base: &Tree, folder: &RelPath) -> Result<RuleFiles, GitError> {
        let Some((git, commit)) = base.history() else { return Ok(Ok(Vec::new())) };
        let id = git.object_at(commit, &format!("{}{folder}", git.prefix()))?.unwrap_or_default();
        let on_disk = folder.under(&self.project.root.folder);
        let inner = Git::containing(&on_disk).filter(|inner| inner.top() == on_disk);
        let Some(inner) = inner else {
            let now = git.index_files_at(&[folder.to_string()])?;
            return Ok(match now.first().is_some_and(|now| now.object == id) {
                true => self.copy_of(folder),
                false => Err(format!("The submodule {folder} is no longer checked out.")),
            });
        };
        if inner.commit_id(&id)?.is_none() {
            return Ok(Err(format!(
                "The submodule lacks {id:.10}, its commit at the base. Fetch that, to have the rules compared."
            )));
        }
        let tree = Tree::commit(&inner, &id)?;
        let files = tree.entries().iter().filter(|entry| entry.is_file() && is_toml(&entry.path));
        Ok(files
            .map(|entry| in_memory(folder, &entry.path, tree.read(entry, limits::RULE_FILE)))
            .collect())
    }

    /// A folder that git ignores is no part of any change, so today's copy stands for the base's.
    /// `None` for one that the change adds, or that never was.
    fn installed(&self, dir: &str) -> Option<RuleFiles> {
        if !self.tree.below(dir).is_empty()
            || self.tree.get(dir).is_some_and(|entry| !matches!(entry.kind, Kind::Link(_)))
        {
            return None;
        }
        if self.project.root.folder.join(dir).is_dir() {
            return Some(self.copy_of(dir));
        }
        (dir != RULE_DIR).then(|| {
            Err("The base names this folder, which git does not track and which is not here."
                .to_owned())
        })
    }

    fn copy_of(&self, folder: &str) -> RuleFiles {
        let on_disk = self.project.root.folder.join(folder);
        if !self.project.keeps(&on_disk) {
            return Err(format!("{folder} leads outside the root."));
        }
        let (entries, _) = tree::files_on_disk(&on_disk.canonicalize().unwrap_or(on_disk.clone()));
        let files = entries.iter().filter(|entry| entry.is_file() && is_toml(&entry.path));
        let read = |entry: &Entry| tree::read_file(&entry.path.under(&on_disk), limits::RULE_FILE);
        files.map(|entry| in_memory(folder, &entry.path, read(entry))).collect()
    }

    /// Adding or deleting a config moves the root, and so swaps the whole policy.
    pub(super) fn former_root(&self, git: &Git, base: &str) -> Result<Option<String>, GitError> {
        let start = self.project.start.strip_prefix(git.top()).map(RelPath::from_native);
        let Some(start) = start.ok().filter(|start| !start.is_empty()) else { return Ok(None) };
        let has = |folder: &str, name: &str| -> Result<bool, GitError> {
            let file = path::join(folder, name).unwrap_or_default();
            Ok(git.object_at(base, &file)?.is_some())
        };
        let mut former = "";
        for folder in std::iter::once(start.as_str()).chain(path::ancestors(&start)) {
            if has(folder, CONFIG_FILE)? {
                former = folder;
                break;
            }
        }
        let has_moved = former != git.prefix().trim_end_matches('/')
            && (has(former, CONFIG_FILE)? || has(former, RULE_DIR)? || has(former, BASELINE_FILE)?);
        Ok(has_moved.then(|| if former.is_empty() { "." } else { former }.to_owned()))
    }
}

fn is_toml(name: &str) -> bool {
    path::extension(name).is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

fn in_memory(
    folder: &str,
    name: &str,
    bytes: Result<Vec<u8>, tree::ReadError>,
) -> Result<Entry, String> {
    let path = format!("{folder}/{name}");
    let bytes = bytes.map_err(|error| format!("{path} cannot be read: {error}."))?;
    Ok(Entry::in_memory(&path, &bytes))
}
