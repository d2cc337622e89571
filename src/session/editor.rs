//! Checks and repairs files as an editor holds them, saved or not.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Component, Path, PathBuf};

use super::{CheckRequest, Failure, Options, Project, Session};
use crate::finding::Finding;
use crate::gate::Baseline;
use crate::git;
use crate::repair::Rewrite;
use crate::repo::Repo;
use crate::rule::{BASELINE_FILE, Folder, LoadError, OWNER_DIR, RULE_DIR, RuleSet, SourceFile};
use crate::scan::{Outcome, Paths};
use crate::source::{RelPath, Source, path};
use crate::store::Cache;
use crate::tree::{self, CONFIG_FILE, Content, Entry, Found, Kind, Root, Tree, limits};

/// Where a file is once symlinks are followed.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) root: PathBuf,
    pub(crate) path: RelPath,
}

impl Place {
    /// `file` need not exist yet. It has no place unless git, a config or a rule folder marks a root
    /// above it, since a guess could be the whole home folder.
    pub(crate) fn of(file: &Path) -> Option<Self> {
        let (known, mut real) =
            file.ancestors().find_map(|known| Some((known, known.canonicalize().ok()?)))?;
        for part in file.strip_prefix(known).ok()?.components() {
            let Component::Normal(name) = part else { return None };
            real.push(name);
        }
        let start = real.ancestors().find(|it| it.is_dir()).filter(|start| *start != real)?;
        let Root { folder, git } = Root::find(start);
        let root = match git.is_some() || folder.join(CONFIG_FILE).exists() {
            true => folder,
            false => start.ancestors().find(|folder| folder.join(RULE_DIR).is_dir())?.to_owned(),
        };
        let path = RelPath::from_native(real.strip_prefix(&root).ok()?);
        git::is_in_work_tree(&root, &real).then_some(Self { root, path })
    }
}

/// A file that is open in the editor.
pub(crate) struct Buffer<'a> {
    pub(crate) path: &'a RelPath,
    pub(crate) text: &'a str,
}

impl Buffer<'_> {
    /// `None` if the saved file has the same text, in whatever encoding and with whatever line ends.
    fn unsaved(&self, root: &Path) -> Option<Entry> {
        let bytes = self.text.as_bytes();
        let saved = tree::read_file(&self.path.under(root), limits::BASELINE).ok();
        let text = |bytes: Vec<u8>| Source::decode(bytes).map(|source| source.text().to_owned());
        let is_saved =
            saved.is_some_and(|saved| saved == bytes || text(saved) == text(bytes.into()));
        (!is_saved)
            .then(|| Entry::new(self.path.clone(), Kind::File(Content::Memory(bytes.into()))))
    }
}

pub(crate) struct Opened {
    /// Fails where `check` would.
    pub(crate) editing: Result<Editing, Failure>,
    /// What is wrong with the config, the rules and the baseline as the editor has them.
    pub(crate) faults: Vec<LoadError>,
    /// The folders that [`policy_stamp`] must look at.
    pub(crate) rule_dirs: Vec<String>,
}

/// A session over the work tree, with the editor's unsaved text in place of the saved.
pub(crate) struct Editing {
    session: Session,
    baseline: Baseline,
    /// The open files that `check` would look at.
    scanned: Paths,
    /// The open files that differ from the disk.
    unsaved: Tree,
    /// Whether the config, the rules and the baseline are as on disk.
    pub(crate) is_policy_saved: bool,
}

/// What proved repairs make of each file.
pub(crate) type Rewrites = BTreeMap<RelPath, Rewrite>;

impl Editing {
    /// Unsaved policy is in force if it loads. While it does not, the saved policy is.
    pub(crate) fn open(root: &Path, buffers: &[Buffer<'_>], options: &Options) -> Opened {
        let unsaved = Tree::default().overlay(buffers.iter().filter_map(|it| it.unsaved(root)));
        let list = |project: &Project| Ok(with_unsaved(Tree::work_tree(&project.root), &unsaved));
        let project = Project::at(root);
        let (session, mut faults) =
            (Session::of(Project::at(root), None, options, list), Vec::new());
        let rule_dirs = match &session {
            Ok(session) => session.set.rule_dirs().to_vec(),
            Err(_) => rule_dirs(&project, Folder::Disk(&project.root), options),
        };
        let edited = unsaved_policy(&project, &unsaved, options)
            .map(|policy| project.load_from(Folder::Stored(&policy), &options.rules));
        let is_edited = edited.is_some();
        let set = edited.and_then(|set| set.map_err(|failure| faults.extend(failure.0)).ok());

        let editing = session.and_then(|session| {
            let (baseline, scanned) = (Baseline::default(), Paths::default());
            let is_policy_saved = !is_edited && unsaved.get(BASELINE_FILE).is_none();
            let mut editing = Self { session, baseline, scanned, unsaved, is_policy_saved };
            editing.enforce(set, &mut faults)?;
            editing.scanned = editing.among(buffers, &faults);
            Ok(editing)
        });
        if let Some(failure) = editing.as_ref().err() {
            let errors = failure.0.iter().filter(|it| !is_edited || it.is_in(BASELINE_FILE));
            faults.extend(errors.map(|LoadError { location, message, help }| LoadError {
                location: location.clone(),
                message: message.clone(),
                help: help.clone(),
            }));
        }
        Opened { editing, faults, rule_dirs }
    }

    fn enforce(
        &mut self,
        set: Option<RuleSet>,
        faults: &mut Vec<LoadError>,
    ) -> Result<(), Failure> {
        let session = &mut self.session;
        if let Some(mut set) = set {
            let Session { project, selection, tree, cache, today, .. } = &*session;
            match project.reactivate(&mut set, selection, tree, cache, *today) {
                Ok(_) => session.set = set,
                Err(failure) => faults.extend(failure.0),
            }
        }
        let edited = self.unsaved.get(BASELINE_FILE).and_then(|_| {
            Baseline::load(Folder::Stored(&self.unsaved)).map_err(|it| faults.extend(it)).ok()
        });
        self.baseline = edited.map_or_else(|| session.baseline(), Ok)?;
        Ok(())
    }

    fn among(&self, buffers: &[Buffer<'_>], faults: &[LoadError]) -> Paths {
        let Session { set, tree, .. } = &self.session;
        let is_scanned = |path: &&RelPath| match self.is_policy(path) {
            // What is found in the saved text would be shown in the wrong place.
            true => faults.is_empty() || self.unsaved.get(path).is_none(),
            false => tree.get(path).is_some() && !set.settings.exclude.is_match(path),
        };
        Paths(buffers.iter().map(|it| it.path).filter(is_scanned).map(RelPath::to_string).collect())
    }

    fn is_policy(&self, path: &str) -> bool {
        path == CONFIG_FILE || self.session.set.is_policy_file(path)
    }

    pub(crate) fn rules(&self) -> &RuleSet {
        &self.session.set
    }

    /// Whether [`Editing::check`] looks at this open file.
    pub(crate) fn scans(&self, path: &str) -> bool {
        self.scanned.0.contains(path)
    }

    pub(crate) fn is_saved(&self, path: &str) -> bool {
        self.unsaved.get(path).is_none()
    }

    /// What `check` would say of the open files if all were saved.
    pub(crate) fn check(&mut self) -> Result<Outcome, Failure> {
        if self.scanned.0.is_empty() {
            return Ok(Outcome::default());
        }
        let session = &mut self.session;
        session.paths = Some(self.scanned.clone());
        let request = CheckRequest { change: None, no_baseline: true, exhaustive: false };
        let mut outcome = session.check(request, &|_| {})?;
        self.baseline.apply(&session.set, &session.tree, &mut outcome);
        session.complete_repairs(&mut outcome, false);
        if self.unsaved.entries().is_empty() {
            session.cache.save();
        }
        Ok(outcome)
    }

    /// For each group of findings, the repairs that prove themselves together, or why none does.
    pub(crate) fn repair(
        &mut self,
        groups: &[Vec<&Finding>],
    ) -> Result<Vec<Result<Rewrites, String>>, Failure> {
        self.session.ensure_listed()?;
        self.session.paths = None;
        let touched = groups.iter().flatten().flat_map(|finding| {
            finding.parts().map(|(path, _)| path).chain([finding.path.clone()])
        });
        let focus = Paths(touched.map(|path| path.to_string()).collect());
        // The proof compares this with a scan of the same reach.
        let mut gate = self.session.gate();
        gate.options.focus = Some(&focus).filter(|it| !it.0.iter().any(|it| self.is_policy(it)));
        self.session.with_repairer(&gate.check(&self.session.tree), |repairer, all| {
            let repair = |group: &Vec<&Finding>| {
                let wanted: HashMap<_, _> = group.iter().map(|it| (&it.fingerprint, it)).collect();
                // A file on disk may have changed the repair since it was shown.
                let is_wanted = |now: &Finding| {
                    let shown = wanted.get(&now.fingerprint);
                    shown.is_some_and(|it| is_routine(now) || !is_routine(it))
                };
                let repaired = repairer.repair_all(&all.findings, is_wanted);
                if repaired.files.is_empty() {
                    let why = group.iter().find_map(|finding| repaired.refusal(finding));
                    return Err(why.unwrap_or("the files have changed").to_owned());
                }
                Ok(repaired.files)
            };
            groups.iter().map(repair).collect()
        })
    }

    /// Caches the facts about the saved files that checks and proofs of unsaved text need. Those
    /// cache nothing themselves.
    pub(crate) fn warm_up(root: &Path, options: &Options) {
        let list = |project: &Project| Ok(Tree::work_tree(&project.root));
        if let Ok(session) = Session::of(Project::at(root), None, options, list) {
            let (mut gate, no_file) = (session.gate(), Paths::default());
            gate.options.focus = Some(&no_file);
            gate.check(&session.tree);
        }
    }
}

impl Drop for Editing {
    /// A session saves its cache as it ends, and this one's may hold text that was never saved.
    fn drop(&mut self) {
        self.session.cache = Cache::off();
    }
}

/// Whether the repair may be made unasked: it is safe, and only edits the finding's own file.
pub(crate) fn is_routine(finding: &Finding) -> bool {
    finding.has_safe_repair()
        && finding.parts().all(|(path, part)| path == finding.path && part.deletes.is_none())
}

/// `saved` with the unsaved text of its files, and the new files that git would not ignore.
fn with_unsaved(saved: Tree, unsaved: &Tree) -> Tree {
    let cache = Cache::off();
    let repo = Repo::new(&saved, &cache);
    let belongs = |entry: &&Entry| match saved.get(&entry.path) {
        Some(listed) => listed.is_file(),
        None => {
            saved.folder().is_some_and(|root| !entry.path.under(root).exists())
                && matches!(saved.resolve(&entry.path), Found::Missing)
                && !repo.is_ignored(&entry.path).unwrap_or(false)
        }
    };
    let entries: Vec<_> = unsaved.entries().iter().filter(belongs).cloned().collect();
    drop(repo);
    if entries.is_empty() { saved } else { saved.overlay(entries) }
}

fn rule_dirs(project: &Project, folder: Folder<'_>, options: &Options) -> Vec<String> {
    let read = project.read_rules(folder, &options.rules);
    read.map(|(set, _)| set.rule_dirs().to_vec()).unwrap_or_default()
}

/// The config and the rule files as the editor has them; `None` if all are saved. The work tree will
/// not do, since rules may lie in ignored folders and in submodules.
fn unsaved_policy(project: &Project, unsaved: &Tree, options: &Options) -> Option<Tree> {
    let is_toml = |entry: &&Entry| path::extension(&entry.path) == Some("toml");
    unsaved.entries().iter().find(is_toml)?;
    let root = &project.root;
    let mut is_edited = unsaved.get(CONFIG_FILE).is_some();
    let mut current = |file: SourceFile| {
        let real = root.folder.join(&file.name).canonicalize().ok();
        let real =
            real.and_then(|it| Some(RelPath::from_native(it.strip_prefix(&root.folder).ok()?)));
        let edited = real.and_then(|path| unsaved.get(&path));
        is_edited |= edited.is_some();
        let mut entry = Entry::in_memory(&file.name, file.source.text().as_bytes());
        entry.kind = edited.map_or(entry.kind, |edited| edited.kind.clone());
        entry
    };
    let saved = Folder::Disk(root).file(CONFIG_FILE, limits::RULE_FILE).and_then(Result::ok);
    let config = unsaved.get(CONFIG_FILE).cloned().or_else(|| saved.map(&mut current));
    let mut entries = Vec::from_iter(config);
    let config = Tree::default().overlay(entries.clone());
    let dirs = rule_dirs(project, Folder::Stored(&config), options);
    let dirs = policy_dirs(&dirs);
    for dir in &dirs {
        let Some(files) = Folder::Disk(root).rule_files(dir) else { continue };
        // A tree has no empty folders.
        entries.extend(path::join(dir, ".keep").map(|path| Entry::in_memory(&path, b"")));
        entries.extend(files.into_iter().flatten().map(&mut current));
    }
    let is_rule = |entry: &&Entry| dirs.iter().any(|dir| path::is_within(&entry.path, dir));
    let rules: Vec<_> = unsaved.entries().iter().filter(is_toml).filter(is_rule).cloned().collect();
    (is_edited || !rules.is_empty()).then(|| Tree::default().overlay(entries).overlay(rules))
}

fn policy_dirs(rule_dirs: &[String]) -> BTreeSet<&str> {
    rule_dirs.iter().map(String::as_str).chain([RULE_DIR, OWNER_DIR]).collect()
}

/// Changes whenever the saved config, rules or baseline do, and with a commit or a change of branch.
pub(crate) fn policy_stamp(root: &Path, rule_dirs: &[String]) -> blake3::Hash {
    let root = Root::find(root);
    let (disk, mut hasher) = (Folder::Disk(&root), blake3::Hasher::new());
    let mut add = |text: &str| _ = hasher.update(blake3::hash(text.as_bytes()).as_bytes());
    let mut files = Vec::from_iter(disk.file(CONFIG_FILE, limits::RULE_FILE));
    for dir in policy_dirs(rule_dirs) {
        let found = disk.rule_files(dir);
        found.iter().for_each(|_| add(dir));
        files.extend(found.into_iter().flatten());
    }
    for file in &files {
        match file {
            Ok(file) => [file.name.as_str(), file.source.text()].into_iter().for_each(&mut add),
            Err(error) => add(&error.message),
        }
    }
    let own = root.git.as_ref().map(|git| own_folder(git.top()));
    let states = own.iter().flat_map(|own| [own.join("HEAD"), own.join("index")]);
    for file in states.chain([root.folder.join(BASELINE_FILE)]) {
        let state = file.metadata().ok().map(|state| (state.len(), state.modified().ok()));
        add(&format!("{state:?}"));
    }
    hasher.finalize()
}

/// Git's folder for the work tree at `top`. In a linked work tree, `.git` is a file that names it.
fn own_folder(top: &Path) -> PathBuf {
    let link = tree::read_file(&top.join(".git"), limits::SETTINGS).unwrap_or_default();
    top.join(String::from_utf8_lossy(&link).strip_prefix("gitdir:").map_or(".git", str::trim))
}
