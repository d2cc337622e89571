//! Policy that git tracks and the work tree lacks. Going on without it would pass what it forbids.

use std::path::Path;

use super::Project;
use crate::git::{GitError, Listed, Mode};
use crate::rule::{BASELINE_FILE, LoadError, OWNER_DIR, RuleSet};
use crate::source::{RelPath, path};
use crate::tree::CONFIG_FILE;

impl Project {
    /// What is absent of the config, the rule folders, the owner files and the baseline.
    pub(super) fn absent_policy(&self, set: &RuleSet) -> Result<Option<LoadError>, GitError> {
        let start = self.start.strip_prefix(&self.root.folder).map(RelPath::from_native);
        let start = start.unwrap_or_else(|_| "".into());
        // A config on the way up would have made its own folder the root.
        let folders = std::iter::once(start.as_str()).chain(path::ancestors(&start));
        let configs = folders.filter_map(|folder| path::join(folder, CONFIG_FILE));
        let others = [OWNER_DIR, BASELINE_FILE].map(str::to_owned);
        let dirs = set.rule_dirs().iter().filter(|dir| !dir.is_empty()).cloned();
        self.absent(configs.chain(others).chain(dirs).collect())
    }

    /// The first thing at or below these paths that is tracked and absent.
    pub(super) fn absent(&self, mut paths: Vec<String>) -> Result<Option<LoadError>, GitError> {
        let Some(git) = &self.root.git else { return Ok(None) };
        let root = &self.root.folder;
        // Git lists nothing below a symlink or a submodule, so one above a path is asked for too.
        let above = paths.iter().flat_map(|path| path::ancestors(path));
        let is_end = |folder: &&str| {
            let folder = root.join(folder);
            folder.is_symlink() || folder.read_dir().is_ok_and(|mut files| files.next().is_none())
        };
        let ends: Vec<_> =
            above.filter(|folder| !folder.is_empty()).filter(is_end).map(str::to_owned).collect();
        paths.extend(ends);

        let mut files = git.index_files_at(&paths)?;
        let links = files.iter().filter(|file| file.mode == Mode::Symlink);
        let targets = links.filter_map(|link| {
            let real = link.path.under(root).canonicalize().ok()?;
            Some(RelPath::from_native(real.strip_prefix(root).ok()?).to_string())
        });
        let targets: Vec<_> = targets.filter(|target| !target.is_empty()).collect();
        if !targets.is_empty() {
            files.extend(git.index_files_at(&targets)?);
        }
        Ok(files.iter().find_map(|file| why_absent(root, file)))
    }
}

fn why_absent(root: &Path, file: &Listed) -> Option<LoadError> {
    let (name, on_disk) = (&file.path, file.path.under(root));
    let (message, help) = if file.sparse && on_disk.symlink_metadata().is_err() {
        let help = match path::parent(name) {
            "" => "Add it to the sparse checkout.".to_owned(),
            folder => format!("Run `git sparse-checkout add {folder}`."),
        };
        let help = format!("{help} Or run `git sparse-checkout disable`.");
        (format!("git tracks {name}, but the sparse checkout leaves it out"), help)
    } else if file.mode == Mode::Submodule && is_unfetched(&on_disk) {
        let help = "Run `git submodule update --init --recursive`. In GitHub Actions, check out with `submodules: recursive`.";
        (
            format!("the submodule {name} has not been fetched, so its rules are missing"),
            help.to_owned(),
        )
    } else if file.mode == Mode::Symlink && on_disk.is_symlink() && !on_disk.exists() {
        (
            format!("the symlink {name} leads to nothing"),
            "Check out or install its target, or delete it.".to_owned(),
        )
    } else {
        return None;
    };
    Some(LoadError::general(message, help))
}

/// An export or a container's copy may hold a submodule's files without its `.git`.
fn is_unfetched(folder: &Path) -> bool {
    let mut files = folder.read_dir().into_iter().flatten().flatten();
    !files.any(|file| file.file_name() != ".git")
}
