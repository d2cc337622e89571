//! The TypeScript settings that apply to a file, after `extends` and `references`.

use std::sync::{Arc, OnceLock};

use super::files::{Files, Index};
use super::model::FileId;
use super::node_frameworks;
use super::node_packages::Workspaces;
use crate::parse::data::Node;
use crate::parse::manifest::npm_exports;
use crate::repo::Unknown;
use crate::source::{Globs, path};

/// Bounds the work on settings that extend each other in a loop.
const MAX_CONFIGS: usize = 32;

/// Finds settings files, and reads each once.
#[derive(Clone, Copy)]
pub(super) struct Configs<'a> {
    pub(super) files: &'a Files<'a>,
    pub(super) workspaces: &'a Workspaces,
}

pub(super) type SharedConfig = Arc<Index<Config>>;

pub(super) struct Config {
    /// What `${configDir}` stands for.
    folder: String,
    /// Each document with its folder. An earlier one overrides those after it.
    chain: Vec<(String, Arc<Node>)>,
    references: Vec<FileId>,
    members: OnceLock<Globs>,
}

impl Configs<'_> {
    /// The settings to try for `from`, in order. A file that only lists references leaves the
    /// settings to the project that includes `from`, or else to those beside it.
    pub(super) fn of(self, from: &str) -> Vec<SharedConfig> {
        let Some(nearest) = self.around(from).next() else { return Vec::new() };
        if nearest.references.is_empty() {
            return vec![nearest];
        }
        let referenced = || nearest.references.iter().map(|&file| self.load(file));
        let owner = match nearest.includes(from) {
            true => None,
            false => referenced().find(|config| config.includes(from)),
        };
        let beside = referenced().filter(|config| config.folder == nearest.folder);
        owner.into_iter().chain([nearest.clone()]).chain(beside).collect()
    }

    /// For a file that the nearest settings leave out: others that include it, such as a
    /// tsconfig.test.json or those of a folder above.
    pub(super) fn further(self, from: &str) -> Option<SharedConfig> {
        if self.around(from).next().is_some_and(|nearest| nearest.includes(from)) {
            return None;
        }
        let variants = path::ancestors(from).flat_map(|folder| {
            let named = ["tsconfig.", "jsconfig."].map(|start| self.files.starting(folder, start));
            named.into_iter().flatten().filter(|&file| self.files.path(file).ends_with(".json"))
        });
        let mut configs = variants.take(MAX_CONFIGS).map(|file| self.load(file));
        configs.find(|config| {
            ["paths", "baseUrl"].iter().any(|key| config.option(key).is_some())
                && config.includes(from)
        })
    }

    /// The usual settings file of each folder above `file`, the nearest first.
    pub(super) fn around(self, file: &str) -> impl Iterator<Item = SharedConfig> {
        path::ancestors(file).filter_map(move |folder| {
            let usual = self.files.find(folder, "tsconfig.json");
            Some(self.load(usual.or_else(|| self.files.find(folder, "jsconfig.json"))?))
        })
    }

    fn load(self, file: FileId) -> SharedConfig {
        self.files.shared(self.files.path(file), |files| Config::read(files, self.workspaces, file))
    }
}

impl Config {
    fn read(files: &Files<'_>, workspaces: &Workspaces, file: FileId) -> Self {
        let folder = path::parent(files.path(file));
        let (mut chain, mut pending) = (Vec::new(), vec![file]);
        for _ in 0..MAX_CONFIGS {
            let Some(config) = pending.pop() else { break };
            let Some(document) = files.settings(config) else { continue };
            let bases = document.texts_at(&["extends"]);
            pending.extend(bases.filter_map(|base| find_base(files, workspaces, config, base)));
            chain.push((path::parent(files.path(config)).to_owned(), document));
        }
        let listed = chain.iter().take(1).flat_map(|own| own.1.items_at(&["references"]));
        let references = listed.filter_map(|reference| {
            let written = reference.text_at(&["path"])?;
            let in_folder = || files.find(folder, &format!("{written}/tsconfig.json"));
            files.find(folder, written).or_else(in_folder)
        });
        let references = references.collect();
        Self { folder: folder.to_owned(), chain, references, members: OnceLock::new() }
    }

    /// A setting, and the folder of the file that gives it.
    fn setting(&self, keys: &[&str]) -> Option<(&str, &Node)> {
        self.chain.iter().find_map(|(folder, document)| Some((&**folder, document.at(keys)?)))
    }

    pub(super) fn option(&self, key: &str) -> Option<(&str, &Node)> {
        self.setting(&["compilerOptions", key])
    }

    /// The path or paths that a setting gives, from the root.
    fn locations(&self, setting: Option<(&str, &Node)>) -> Vec<String> {
        let Some((folder, node)) = setting else { return Vec::new() };
        node.texts_at(&[]).filter_map(|written| self.join(folder, written)).collect()
    }

    /// The folder that an option such as `baseUrl` names.
    pub(super) fn folder_of(&self, key: &str) -> Option<String> {
        self.locations(self.option(key)).pop()
    }

    fn join(&self, folder: &str, written: &str) -> Option<String> {
        match written.strip_prefix("${configDir}") {
            Some(rest) => path::join(&self.folder, rest),
            None => path::join(folder, written),
        }
    }

    fn includes(&self, file: &str) -> bool {
        let members = self.members.get_or_init(|| {
            let [files, include, exclude] =
                ["files", "include", "exclude"].map(|key| self.setting(&[key]));
            let all = (files.is_none() && include.is_none()).then(|| self.folder.clone());
            let globs = (all.into_iter().chain(self.locations(include)).map(|one| glob(&one)))
                .chain(self.locations(exclude).into_iter().map(|one| format!("!{}", glob(&one))))
                .chain(self.locations(files).into_iter().map(|one| glob(&one)));
            // TypeScript, too, finds no file for a pattern that it cannot read.
            Globs::new(globs).unwrap_or_default()
        });
        members.is_match(file)
    }

    /// The best key of `paths` for `name`, and the paths that it gives.
    pub(super) fn expand(&self, name: &str) -> Option<(&str, Vec<String>)> {
        let (folder, paths) = self.option("paths")?;
        let (member, star) = npm_exports::best_key(paths, name)?;
        let base = self.folder_of("baseUrl");
        let base = base.as_deref().unwrap_or(folder);
        let written = member.node.texts_at(&[]);
        let locations = written.filter_map(|one| self.join(base, &one.replacen('*', star, 1)));
        Some((&member.key, locations.collect()))
    }

    /// The same place as `location` in the other `rootDirs`, which count as one folder.
    pub(super) fn twins(&self, location: &str) -> Vec<String> {
        let roots = self.locations(self.option("rootDirs"));
        let around = roots.iter().filter(|root| path::is_within(location, root));
        let Some(own) = around.max_by_key(|root| root.len()) else { return Vec::new() };
        let others = roots.iter().filter(|root| *root != own);
        others.filter_map(|root| path::join(root, &location[own.len()..])).collect()
    }

    pub(super) fn module_suffixes(&self) -> Vec<String> {
        let listed = self.option("moduleSuffixes").into_iter();
        listed.flat_map(|(_, list)| list.texts_at(&[])).map(str::to_owned).collect()
    }

    /// The folders that the compiler's input may start at.
    pub(super) fn source_roots(&self) -> Vec<String> {
        let usual = ["src", ""].into_iter().filter_map(|root| path::join(&self.folder, root));
        self.folder_of("rootDir").into_iter().chain(usual).collect()
    }
}

/// TypeScript's patterns have only `*` and `?`, and names such as `[id]` are common.
fn glob(location: &str) -> String {
    let mut glob = String::from(if location.is_empty() { "**" } else { "/" });
    for c in location.chars() {
        glob.extend("[]{}\\".contains(c).then_some('\\'));
        glob.push(c);
    }
    glob
}

/// A base in a package that is not in the tree is skipped: it cannot know this tree's folders.
fn find_base(
    files: &Files<'_>,
    workspaces: &Workspaces,
    config: FileId,
    base: &str,
) -> Option<FileId> {
    let from = files.path(config);
    let installed = base.rsplit_once("node_modules/").map(|(_, name)| name);
    let is_relative = base.starts_with('.') && installed.is_none();
    let candidates = if is_relative {
        path::join(path::parent(from), base).into_iter().collect()
    } else {
        let (package, subpath) = workspaces.find(files, from, installed.unwrap_or(base))?;
        let mut candidates = package.exports(files, subpath);
        candidates.extend(path::join(&package.folder, subpath));
        candidates.extend(package.entries(files, subpath));
        candidates
    };
    let spellings =
        |location: &String| ["", ".json", "/tsconfig.json"].map(|end| format!("{location}{end}"));
    let found =
        candidates.iter().flat_map(spellings).find_map(|location| files.find("", &location));
    if found.is_none() && is_relative && !node_frameworks::is_generated(base) {
        let cause = format!(
            "what depends on it was not checked: it extends `{base}`, which is not among the files. Add that file, or correct the path."
        );
        files.note(Unknown::at(&from.into(), cause));
    }
    found
}
