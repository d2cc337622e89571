//! Finds the config and the rule files: on disk, in a stored tree, or built in.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::LoadError;
use crate::git::is_in_work_tree;
use crate::source::{RelPath, Source, path};
use crate::tree::{self, CONFIG_FILE, Found, Kind, ReadError, Root, Tree, limits};

pub(crate) const RULE_DIR: &str = ".goldsweep/rules";
const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/builtin_rules.rs"));

/// A rule file or a config.
#[derive(Clone, Debug)]
pub(crate) struct SourceFile {
    /// What messages call it.
    pub(crate) name: String,
    /// Its path, if it lies inside the root.
    pub(crate) path: Option<RelPath>,
    pub(crate) is_built_in: bool,
    pub(crate) source: Arc<Source>,
}

/// `report` counts its findings unasked.
pub(crate) const GARBAGE_PACK: &str = "garbage";

impl SourceFile {
    /// The opt-in pack that a built-in rule belongs to.
    pub(crate) fn pack(&self) -> Option<&str> {
        let rest = self.name.strip_prefix("rules/packs/").filter(|_| self.is_built_in)?;
        rest.split('/').next()
    }

    /// Its rule's repairs move and remove definitions, which two patches cannot do in one file.
    pub(crate) fn is_of_garbage(&self) -> bool {
        self.pack() == Some(GARBAGE_PACK)
    }

    pub(crate) fn read(
        name: &str,
        is_inside: bool,
        bytes: Result<Vec<u8>, ReadError>,
    ) -> Result<Self, LoadError> {
        let source = bytes.and_then(|bytes| Ok(Source::try_decode(bytes)?));
        let source = source.map_err(|error| {
            LoadError::general(
                format!("cannot read {name}: {error}"),
                "Save it as a readable text file, or remove it.",
            )
        })?;
        Ok(Self {
            name: name.to_owned(),
            path: is_inside.then(|| name.into()),
            is_built_in: false,
            source: Arc::new(source),
        })
    }
}

pub(crate) type Files = Vec<Result<SourceFile, LoadError>>;

pub(super) fn built_in() -> impl Iterator<Item = SourceFile> {
    embedded(false)
}

pub(crate) fn built_in_owners() -> impl Iterator<Item = SourceFile> {
    embedded(true)
}

fn embedded(are_owners: bool) -> impl Iterator<Item = SourceFile> {
    let files =
        BUILT_IN.iter().filter(move |file| file.0.starts_with("rules/owners/") == are_owners);
    files.map(|&(name, text)| SourceFile {
        name: name.to_owned(),
        path: None,
        is_built_in: true,
        source: Arc::new(Source::new(text)),
    })
}

pub(crate) fn pack_names() -> BTreeSet<String> {
    built_in().filter_map(|file| file.pack().map(str::to_owned)).collect()
}

/// What the ids of built-in rules start with: the name of their folder.
pub(crate) fn built_in_prefixes() -> BTreeSet<String> {
    built_in().map(|file| path::file_name(path::parent(&file.name)).to_owned()).collect()
}

/// The content that some files are to have; `None` for one that is to go.
pub(crate) type Planned = BTreeMap<RelPath, Option<Vec<u8>>>;

/// Where a repository's config and rules are read from.
#[derive(Clone, Copy)]
pub(crate) enum Folder<'a> {
    /// The disk, whatever ignore files say.
    Disk(&'a Root),
    Stored(&'a Tree),
    /// The disk, as it would be after some writes.
    Planned(&'a Root, &'a Planned),
}

impl Folder<'_> {
    pub(super) fn config(self) -> Option<Result<SourceFile, LoadError>> {
        self.file(CONFIG_FILE, limits::RULE_FILE)
    }

    /// The file at this root-relative path; `None` if there is none.
    pub(crate) fn file(self, name: &str, max_size: u64) -> Option<Result<SourceFile, LoadError>> {
        match self {
            Self::Disk(root) => {
                let path = root.folder.join(name);
                path.symlink_metadata().ok()?;
                Some(read_from_disk(&path, &root.folder, true, max_size))
            }
            Self::Stored(tree) => (!matches!(tree.resolve(name), Found::Missing))
                .then(|| read_stored(tree, name, max_size)),
            Self::Planned(root, planned) => match planned.get(&RelPath::from(name)) {
                Some(bytes) => Some(SourceFile::read(name, true, Ok(bytes.clone()?))),
                None => Self::Disk(root).file(name, max_size),
            },
        }
    }

    /// The rule files below a root-relative folder; `None` if there is no such folder.
    pub(crate) fn rule_files(self, dir: &str) -> Option<Files> {
        match self {
            Self::Disk(root) => on_disk(&root.folder.join(dir), &root.folder, true),
            Self::Stored(tree) => {
                let Found::Folder(_) = tree.resolve(dir) else { return None };
                let named = tree.entries().iter().filter_map(|entry| {
                    let name = entry
                        .names()
                        .find(|name| path::is_within(name, dir) && is_rule_file(name))?;
                    entry.is_file().then(|| read_stored(tree, name, limits::RULE_FILE))
                });
                Some(named.collect())
            }
            Self::Planned(root, planned) => {
                let new = planned.keys().filter(|it| path::is_within(it, dir) && is_rule_file(it));
                let new: Files =
                    new.filter_map(|name| self.file(name, limits::RULE_FILE)).collect();
                let old = Self::Disk(root).rule_files(dir);
                let is_planned = |file: &SourceFile| {
                    file.path.as_ref().is_some_and(|it| planned.contains_key(it))
                };
                let exists = old.is_some() || !new.is_empty();
                let kept =
                    old.into_iter().flatten().filter(|it| !it.as_ref().is_ok_and(is_planned));
                exists.then(|| kept.chain(new).collect())
            }
        }
    }
}

/// The rule files at `start`. Those in a repository's own folders are `confined` to its root; a folder
/// named on the command line may lie anywhere.
pub(super) fn on_disk(start: &Path, root: &Path, confined: bool) -> Option<Files> {
    if start.is_file() {
        return Some(vec![read_from_disk(start, root, confined, limits::RULE_FILE)]);
    }
    let mut files = Vec::new();
    let mut pending = vec![Some(start.to_owned()).filter(|start| start.is_dir())?];
    let mut seen: HashSet<PathBuf> = HashSet::new();
    while let Some(folder) = pending.pop() {
        let real = folder.canonicalize().ok()?;
        if confined && !is_in_work_tree(root, &real) {
            files.push(Err(leaves_root(&display_name(&folder, root))));
        } else if seen.insert(real.clone()) {
            let (entries, problems) = tree::files_on_disk(&real);
            files.extend(problems.into_iter().map(|problem| {
                Err(LoadError::general(problem.message, "Every rule folder must be readable."))
            }));
            for entry in entries {
                let path = entry.path.under(&folder);
                if matches!(entry.kind, Kind::Link(_)) && path.is_dir() {
                    pending.push(path);
                } else if is_rule_file(&entry.path)
                    && path.canonicalize().map_or(true, |real| seen.insert(real))
                {
                    files.push(read_from_disk(&path, root, confined, limits::RULE_FILE));
                } else if confined && is_foreign_rule(&path) {
                    let message = format!(
                        "{} is an ast-grep rule, which would never run",
                        display_name(&path, root)
                    );
                    files.push(Err(LoadError::general(
                        message,
                        "Convert it with `goldsweep import`, and move it out of this folder.",
                    )));
                }
            }
        }
    }
    Some(files)
}

fn is_foreign_rule(path: &Path) -> bool {
    let is_yaml =
        path.extension().is_some_and(|extension| extension == "yml" || extension == "yaml");
    let text = || Source::decode(tree::read_file(path, limits::RULE_FILE).ok()?);
    is_yaml
        && !path.is_symlink()
        && !path.with_extension("toml").exists()
        && text().is_some_and(|source| source.text().lines().any(|line| line.starts_with("rule:")))
}

/// Editors and macOS leave hidden companions, such as `.#rule.toml` and `._rule.toml`.
pub(crate) fn is_rule_file(file: &str) -> bool {
    let name = path::file_name(file);
    name.to_ascii_lowercase().ends_with(".toml")
        && name != CONFIG_FILE
        && !name.starts_with(".#")
        && !name.starts_with("._")
}

fn read_from_disk(
    path: &Path,
    root: &Path,
    confined: bool,
    max_size: u64,
) -> Result<SourceFile, LoadError> {
    let name = display_name(path, root);
    if confined && path.canonicalize().is_ok_and(|real| !is_in_work_tree(root, &real)) {
        return Err(leaves_root(&name));
    }
    let mut file =
        SourceFile::read(&name, path.starts_with(root), tree::read_file(path, max_size))?;
    // An error would quote the file, and a symlink may lead to a `.env`.
    if confined && path.canonicalize().is_ok_and(|real| real.extension() != path.extension()) {
        file.source = Arc::new(Source::new(file.source.text()).concealed());
    }
    Ok(file)
}

fn read_stored(tree: &Tree, name: &str, max_size: u64) -> Result<SourceFile, LoadError> {
    let bytes = match tree.resolve(name) {
        Found::Entry(entry) => tree.read(entry, max_size),
        _ => Err(ReadError::NotAFile),
    };
    SourceFile::read(name, true, bytes)
}

fn display_name(path: &Path, root: &Path) -> String {
    path.strip_prefix(root).map_or_else(
        |_| path.display().to_string(),
        |inside| RelPath::from_native(inside).to_string(),
    )
}

fn leaves_root(name: &str) -> LoadError {
    LoadError::general(
        format!("{name} is a symlink that leads outside the root, or into .git"),
        "Copy it into the repository, or name its folder with --rules.",
    )
}
