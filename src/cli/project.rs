//! What commands share: the root, the path arguments and the rules.

use std::path::{Path, PathBuf};

use super::output::Failure;
use crate::drift;
use crate::matcher::{Builtins, Compile};
use crate::rule::{Folder, Loader, RuleSet};
use crate::scan::Paths;
use crate::source::RelPath;
use crate::tree::Root;

/// The checks that `[builtin]` can name, from every module that provides some.
const CHECK_LISTS: &[&Builtins] = &[drift::CHECKS];

#[derive(Clone, Default, clap::Args)]
pub(super) struct RuleArgs {
    /// Also load the rule files in DIR (repeatable)
    #[arg(long = "rules", value_name = "DIR")]
    pub(super) dirs: Vec<PathBuf>,

    /// Use only these rules (repeatable, or separated by commas)
    #[arg(long, value_name = "ID_OR_GLOB")]
    pub(super) select: Vec<String>,
}

pub(super) struct Project {
    pub(super) root: Root,
    pub(super) builtins: Vec<(&'static str, Compile)>,
}

impl Project {
    pub(super) fn here() -> Result<Self, Failure> {
        Ok(Self::at(&canonical(Path::new("."))?))
    }

    pub(super) fn at(start: &Path) -> Self {
        Self { root: Root::find(start), builtins: CHECK_LISTS.concat() }
    }

    /// The project that `paths` lie in, and those paths relative to its root; `None` for all of it.
    pub(super) fn around(paths: &[PathBuf]) -> Result<(Self, Option<Paths>), Failure> {
        let paths = paths.iter().map(|path| absolute(path)).collect::<Result<Vec<_>, _>>()?;
        let mut project = Self::here()?;
        if let Some(first) = paths.first().filter(|_| !paths.iter().any(|path| project.holds(path)))
        {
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

    /// Whether `path` is below the root, and not in a nested repository.
    fn holds(&self, path: &Path) -> bool {
        let root = &self.root.folder;
        path.starts_with(root)
            && !path.ancestors().take_while(|folder| folder != root).any(crate::git::is_top_level)
    }

    pub(super) fn load(&self, args: &RuleArgs) -> Result<RuleSet, Failure> {
        self.load_from(Folder::Disk(&self.root), args)
    }

    pub(super) fn load_from(
        &self,
        folder: Folder<'_>,
        args: &RuleArgs,
    ) -> Result<RuleSet, Failure> {
        let extra_dirs =
            args.dirs.iter().map(|dir| canonical(dir)).collect::<Result<Vec<_>, _>>()?;
        // A glob's braces hold commas of their own.
        let split = |flag: &'_ String| {
            if flag.contains('{') {
                vec![flag.clone()]
            } else {
                flag.split(',').map(|id| id.trim().to_owned()).collect()
            }
        };
        let select: Vec<_> = args.select.iter().flat_map(split).collect();
        Ok(Loader {
            root: &self.root,
            builtins: &self.builtins,
            extra_dirs: &extra_dirs,
            select: &select,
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
    let mend = command.map_or("Check the path.".to_owned(), |command| {
        format!("Check the path. Or did you mean `goldsweep {command}`?")
    });
    Failure::new(format!("cannot open {}: {error}", path.display()), mend)
}
