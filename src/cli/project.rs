//! What commands share: the root, the path arguments and the rules.

use std::path::{Path, PathBuf};

use super::output::Failure;
use crate::git::Git;
use crate::matcher::{Builtins, Compile};
use crate::rule::{Folder, Loader, RuleSet};
use crate::scan::Paths;
use crate::source::RelPath;
use crate::tree::{CONFIG_FILE, Root};
use crate::{collect, drift, gate, store};

/// The checks that `[builtin]` can name, from every module that provides some.
const CHECK_LISTS: &[&Builtins] = &[drift::CHECKS, gate::CHECKS];

#[derive(Clone, Default, clap::Args)]
pub(super) struct RuleArgs {
    /// Also load the rule files in DIR (repeatable)
    #[arg(long = "rules", value_name = "DIR")]
    pub(super) dirs: Vec<PathBuf>,

    /// Use only these rules (repeatable, or separated by commas)
    #[arg(long, value_name = "ID_OR_GLOB")]
    pub(super) select: Vec<String>,

    #[arg(skip)]
    pub(super) language: Option<crate::parse::grammar::Language>,
}

impl RuleArgs {
    pub(super) fn selectors(&self) -> Vec<String> {
        // A glob's braces hold commas of their own.
        let split = |flag: &String| match flag.contains('{') {
            true => vec![flag.clone()],
            false => flag.split(',').map(|id| id.trim().to_owned()).collect(),
        };
        self.select.iter().flat_map(split).collect()
    }
}

pub(super) struct Project {
    /// The folder from which the root was looked for.
    pub(super) start: PathBuf,
    pub(super) root: Root,
    pub(super) builtins: Vec<(&'static str, Compile)>,
}

impl Project {
    pub(super) fn here() -> Result<Self, Failure> {
        Ok(Self::at(&canonical(Path::new("."))?))
    }

    pub(super) fn at(start: &Path) -> Self {
        let builtins = CHECK_LISTS.concat().into_iter().chain(collect::checks()).collect();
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
    pub(super) fn of_edited(file: &Path, folder: &Path) -> Option<(Self, Paths)> {
        let file = absolute(file).ok()?;
        let mut project = Self::at(file.parent()?);
        if project.root.git.is_none() && !project.has(CONFIG_FILE) {
            project = Self::at(&canonical(folder).ok()?);
        }
        let inside = RelPath::from_native(file.strip_prefix(&project.root.folder).ok()?);
        Some((project, Paths([inside.to_string()].into())))
    }

    pub(super) fn git(&self) -> Result<&Git, Failure> {
        self.root.git.as_ref().ok_or_else(|| {
            let message = format!("{} is not in a git repository", self.root.folder.display());
            Failure::new(message, "This needs git: run it in a clone.")
        })
    }

    /// Whether anything is at this root-relative path.
    pub(super) fn has(&self, path: &str) -> bool {
        self.root.folder.join(path).symlink_metadata().is_ok()
    }

    /// Whether no symlink leads `path` out of the root, or into git's own files.
    pub(super) fn keeps(&self, path: &Path) -> bool {
        store::ensure_inside(&self.root.folder, path).is_ok()
    }

    /// Replaces or creates a file inside the root.
    pub(super) fn write(&self, path: &str, bytes: &[u8]) -> Result<(), Failure> {
        let path = self.root.folder.join(path);
        store::ensure_inside(&self.root.folder, &path)?;
        Ok(store::write(&path, bytes)?)
    }

    /// Creates a file inside the root, and fails if the name is taken.
    pub(super) fn create(&self, path: &str, bytes: &[u8]) -> Result<(), Failure> {
        let path = self.root.folder.join(path);
        store::ensure_inside(&self.root.folder, &path)?;
        Ok(store::create(&path, bytes)?)
    }

    /// Whether `path` is below the root, and not in a nested repository.
    fn holds(&self, path: &Path) -> bool {
        let root = &self.root.folder;
        path.starts_with(root)
            && !path.ancestors().take_while(|folder| folder != root).any(crate::git::is_top_level)
    }

    pub(super) fn load(&self, args: &RuleArgs) -> Result<RuleSet, Failure> {
        self.load_from(Folder::Disk(&self.root), args)
    }

    /// Arguments for the rules that the config selects, together with the `selected` ones.
    pub(super) fn widen(&self, args: &RuleArgs, selected: &RuleSet) -> Result<RuleArgs, Failure> {
        let mut all = RuleArgs { select: Vec::new(), ..args.clone() };
        if !args.select.is_empty() {
            let configured = self.load(&all)?;
            all.select =
                configured.rules.iter().chain(&selected.rules).map(|it| it.id.clone()).collect();
        }
        Ok(all)
    }

    pub(super) fn load_from(
        &self,
        folder: Folder<'_>,
        args: &RuleArgs,
    ) -> Result<RuleSet, Failure> {
        let extra_dirs =
            args.dirs.iter().map(|dir| canonical(dir)).collect::<Result<Vec<_>, _>>()?;
        Ok(Loader {
            root: &self.root,
            builtins: &self.builtins,
            extra_dirs: &extra_dirs,
            select: &args.selectors(),
            language: args.language,
        }
        .load(folder)?)
    }
}

fn canonical(path: &Path) -> Result<PathBuf, Failure> {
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
    let cli = <super::Cli as clap::CommandFactory>::command();
    let command = path.to_str().and_then(|word| {
        crate::source::words::closest(word, cli.get_subcommands().map(clap::Command::get_name))
    });
    let help = command.map_or("Check the path.".to_owned(), |command| {
        format!("Check the path. Or did you mean `goldsweep {command}`?")
    });
    Failure::new(format!("cannot open {}: {error}", path.display()), help)
}
