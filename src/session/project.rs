//! The root of a repository, and the files that commands write there.

use std::path::{Path, PathBuf};

use super::Failure;
use crate::git::Git;
use crate::ledger::{LEDGER_FILE, Ledger};
use crate::matcher::{Builtins, Compile};
use crate::scan::Paths;
use crate::source::RelPath;
use crate::tree::{CONFIG_FILE, Root};
use crate::{drift, garbage, gate, retire, store};

/// The checks that `[builtin]` can name, from every module that provides some.
fn builtins() -> Vec<(&'static str, Compile)> {
    let lists: [&Builtins; 3] = [drift::CHECKS, garbage::CHECKS, gate::CHECKS];
    lists.concat().into_iter().chain(retire::checks()).collect()
}

pub(crate) struct Project {
    /// The folder from which the root was looked for.
    pub(crate) start: PathBuf,
    pub(crate) root: Root,
    pub(crate) builtins: Vec<(&'static str, Compile)>,
}

impl Project {
    pub(crate) fn here() -> Result<Self, Failure> {
        Ok(Self::at(&canonical(Path::new("."))?))
    }

    pub(crate) fn at(start: &Path) -> Self {
        let builtins = builtins();
        Self { start: start.to_owned(), root: Root::find(start), builtins }
    }

    /// The project that `paths` lie in, and those paths relative to its root; `None` for all of it.
    pub(super) fn around(paths: &[PathBuf]) -> Result<(Self, Option<Paths>), Failure> {
        let paths = paths.iter().map(|path| absolute(path)).collect::<Result<Vec<_>, _>>()?;
        let mut project = Self::here()?;
        let is_own_project = matches!(&paths[..], [only] if only.join(CONFIG_FILE).is_file());
        let is_elsewhere = is_own_project || !paths.iter().any(|path| project.holds(path));
        if let Some(first) = paths.first().filter(|_| is_elsewhere) {
            project = Self::at(
                first.ancestors().find(|path| path.is_dir() && !path.is_symlink()).unwrap_or(first),
            );
        }
        let relative = |path: &PathBuf| match path.strip_prefix(&project.root.folder) {
            Ok(inside) if project.holds(path) => Ok(RelPath::from_native(inside).to_string()),
            _ => Err(Failure::new(
                format!(
                    "{} is not part of the project at {}",
                    path.display(),
                    project.root.folder.display()
                ),
                "Check each repository in a run of its own.",
            )),
        };
        let paths = Paths(paths.iter().map(relative).collect::<Result<_, _>>()?);
        let is_everything = paths.0.is_empty() || paths.0.contains("");
        Ok((project, (!is_everything).then_some(paths)))
    }

    /// The project of a file that an agent working in `folder` has edited. A file elsewhere, such
    /// as a scratch file, has none.
    pub(super) fn of_edited(file: &Path, folder: &Path) -> Option<(Self, RelPath)> {
        let file = absolute(file).ok()?;
        let mut project = Self::at(file.parent()?);
        if project.root.git.is_none() && !project.has(CONFIG_FILE) {
            project = Self::at(&canonical(folder).ok()?);
        }
        let inside = RelPath::from_native(file.strip_prefix(&project.root.folder).ok()?);
        Some((project, inside))
    }

    pub(crate) fn git(&self) -> Result<&Git, Failure> {
        self.root.git.as_ref().ok_or_else(|| {
            let message = format!("{} is not in a git repository", self.root.folder.display());
            Failure::new(message, "This needs git: run it in a clone.")
        })
    }

    /// Whether anything is at this root-relative path.
    pub(crate) fn has(&self, path: &str) -> bool {
        self.root.folder.join(path).symlink_metadata().is_ok()
    }

    /// Whether no symlink leads `path` out of the root, or into git's own files.
    pub(crate) fn keeps(&self, path: &Path) -> bool {
        store::ensure_inside(&self.root.folder, path).is_ok()
    }

    /// Replaces or creates a file inside the root.
    pub(crate) fn write(&self, path: &str, bytes: &[u8]) -> Result<(), Failure> {
        Ok(store::write(&self.writable(path)?, bytes)?)
    }

    /// Creates a file inside the root, and fails if the name is taken.
    pub(crate) fn create(&self, path: &str, bytes: &[u8]) -> Result<(), Failure> {
        Ok(store::create(&self.writable(path)?, bytes)?)
    }

    fn writable(&self, path: &str) -> Result<PathBuf, Failure> {
        let on_disk = self.root.folder.join(path);
        store::ensure_inside(&self.root.folder, &on_disk)?;
        self.ensure_present(path)?;
        Ok(on_disk)
    }

    /// A file that a sparse checkout leaves out is not empty, and writing it would lose what it holds.
    fn ensure_present(&self, path: &str) -> Result<(), Failure> {
        let absent = if self.has(path) { None } else { self.absent(vec![path.to_owned()])? };
        absent.map_or(Ok(()), |error| Err(vec![error].into()))
    }

    pub(crate) fn ledger(&self) -> Result<Ledger, Failure> {
        self.ensure_present(LEDGER_FILE)?;
        Ok(Ledger::read(&self.root.folder)?)
    }

    /// Whether `path` is below the root, and not in a nested repository.
    fn holds(&self, path: &Path) -> bool {
        let root = &self.root.folder;
        path.starts_with(root)
            && !path.ancestors().take_while(|folder| folder != root).any(crate::git::is_top_level)
    }
}

pub(super) fn canonical(path: &Path) -> Result<PathBuf, Failure> {
    path.canonicalize().map_err(|error| not_found(path, &error))
}

/// Resolves folders, but leaves a symlink to a file under its own name.
fn absolute(path: &Path) -> Result<PathBuf, Failure> {
    path.symlink_metadata().map_err(|error| not_found(path, &error))?;
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if !path.is_dir() => {
            Ok(canonical(&Path::new(".").join(folder))?.join(name))
        }
        _ => canonical(path),
    }
}

fn not_found(path: &Path, error: &std::io::Error) -> Failure {
    Failure::new(format!("cannot open {}: {error}", path.display()), "Check the path.")
}
