//! The definitions that may have users whom no file shows: published, handed on, or loaded by path.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use lazy_regex::regex_is_match;

use super::outline::{Kind, Link, LinkKind, Reach, is_whole_value};
use super::survey::{Def, Survey};
use crate::parse::data::Node;
use crate::repo::imports::{Family, FileId, Places, Target};
use crate::repo::mentions;
use crate::repo::packages::ManifestFile;
use crate::repo::role::RoleKind;
use crate::source::path;
use crate::source::words::is_among;

/// A name in more files is not followed, and counts as handed on.
const MAX_HOLDERS: usize = 200;
/// A test runner, a compiler or a task runner loads these files by their names.
const PYTHON_SETTINGS: &str = "settings conf config noxfile tasks fabfile setup";

/// The JavaScript and Python modules of which anything may be used.
#[derive(Default)]
struct Open {
    files: HashSet<FileId>,
    /// For each module, the files that pass on all of it.
    barrels: HashMap<FileId, Vec<FileId>>,
    /// The files that import a module of whose name nothing is written out.
    blind: Vec<FileId>,
}

impl Survey<'_> {
    pub(super) fn is_exposed(&self, def: Def) -> bool {
        let (file, item) = (def.0, self.item(def));
        if self.outline(file).reflects {
            return true;
        }
        match self.family(file) {
            Some(Family::JavaScript) => item.reach != Reach::Private && self.is_open(file),
            Some(Family::Python) => {
                let names = [self.stem(file), path::file_name(self.folder(file))];
                let is_setting = item.kind != Kind::Type
                    && (is_among("settings", names[1])
                        || is_among(PYTHON_SETTINGS, names[0]) && !self.is_imported(file));
                item.reach != Reach::Private
                    && (is_setting || self.is_open(file) || self.is_documented(file))
            }
            Some(Family::Go) => item.reach == Reach::Public && self.is_go_library(file),
            Some(Family::Rust) => item.reach == Reach::Public && self.is_published_crate(file),
            None => true,
        }
    }

    pub(super) fn is_open(&self, file: FileId) -> bool {
        self.open().files.contains(&file)
    }

    /// Whether code that loads modules by computed names lies beside the file, or quotes its folder.
    pub(super) fn may_be_loaded(&self, file: FileId) -> bool {
        let folder = path::file_name(self.folder(file));
        let quotes_folder = |loader: FileId| {
            let source = self.source(loader);
            let ends_text = |at: usize| {
                source.text()[at + folder.len()..]
                    .trim_start_matches(['/', '.'])
                    .starts_with(['"', '\'', '`'])
            };
            !folder.is_empty() && mentions::places(source.text(), folder).any(ends_text)
        };
        self.open().blind.iter().any(|&loader| {
            self.family(loader) == self.family(file)
                && (self.folder(loader) == self.folder(file)
                    || self.may_hold(loader, folder) && quotes_folder(loader))
        })
    }

    /// The files that pass on all of `file`.
    pub(super) fn barrels(&self, file: FileId) -> Vec<FileId> {
        self.open().barrels.get(&file).cloned().unwrap_or_default()
    }

    fn open(&self) -> Arc<Open> {
        self.repo().memo(|| {
            let (mut open, mut pending) = (Open::default(), Vec::new());
            let mut passes_on: HashMap<_, Vec<_>> = HashMap::new();
            for file in 0..self.index.facts.len() {
                pending.extend(self.entries_named_by(file));
                for link in &self.outline(file).links {
                    let Some(targets) = self.reached_by(file, link) else {
                        open.blind.push(file);
                        continue;
                    };
                    let is_whole = match &link.kind {
                        LinkKind::Glob => false,
                        LinkKind::Namespace(name) => self.is_handed_on(name),
                        LinkKind::Whole => true,
                    };
                    if is_whole {
                        pending.extend(targets);
                    } else {
                        targets
                            .iter()
                            .for_each(|&it| open.barrels.entry(it).or_default().push(file));
                        passes_on.entry(file).or_default().extend(targets);
                    }
                }
            }
            while let Some(file) = pending.pop() {
                if open.files.insert(file) {
                    pending.extend(passes_on.remove(&file).unwrap_or_default());
                    pending.extend(self.namespaces_through(file));
                }
            }
            open
        })
    }

    /// The modules that `file` passes on as a whole by their names: `export { a } from`, where
    /// that has `export * as a`.
    fn namespaces_through(&self, file: FileId) -> Vec<FileId> {
        let mut found = Vec::new();
        for &word in &self.outline(file).passed_on {
            for holder in self.index.holders(word, MAX_HOLDERS) {
                let is_it = |link: &&Link| matches!(&link.kind, LinkKind::Namespace(name) if mentions::word(name) == word);
                let links = self.outline(holder).links.iter().filter(is_it);
                found.extend(links.filter_map(|link| self.reached_by(holder, link)).flatten());
            }
        }
        found
    }

    /// `None` if it may be any file.
    fn reached_by(&self, file: FileId, link: &Link) -> Option<Vec<FileId>> {
        let (family, written) = (self.family(file)?, std::slice::from_ref(&link.written));
        let mut files = Vec::new();
        for import in self.repo().resolve_imports(family, self.path(file), written).imports {
            match import.doubt.as_ref().map(|doubt| &doubt.places) {
                Some(Places::Starting { start, extension: None }) if start.is_empty() => {
                    return None;
                }
                Some(places) => files.extend(self.repo().candidates(family, places)),
                None => {}
            }
            if let Target::Files(targets) = import.target {
                files.extend(targets);
            }
        }
        Some(files)
    }

    /// Whether the product uses the namespace `name` other than by the name of a member.
    fn is_handed_on(&self, name: &str) -> bool {
        let hands_on = |file: FileId| {
            let source = self.source(file);
            let text = source.text();
            mentions::places(text, name).any(|at| {
                let line = source.slice(source.lines_around(at..at));
                is_whole_value(text, at..at + name.len())
                    && !line.contains(" from ")
                    && self.detail(file).is_none_or(|it| {
                        !it.is_in_import(at) && !it.is_comment(at) && !it.is_string(at)
                    })
            })
        };
        let is_product = |file: &FileId| self.index.roles[*file] == Some(RoleKind::Product);
        self.holders(name, MAX_HOLDERS)
            .is_none_or(|all| all.into_iter().filter(is_product).any(hands_on))
    }

    /// The entry points of a published package, if `file` is its manifest or is one itself.
    fn entries_named_by(&self, file: FileId) -> Vec<FileId> {
        match path::file_name(self.path(file)) {
            "__init__.py" => Vec::from_iter(self.is_public_module(file).then_some(file)),
            "jsr.json" => self.scripts_below(self.folder(file)),
            "package.json" if self.repo().is_fixture_or_vendored(self.path(file)) == Ok(false) => {
                match self.repo().manifest(self.path(file)) {
                    Ok(manifest) => {
                        manifest.and_then(|it| self.npm_entries(file, &it)).unwrap_or_default()
                    }
                    Err(_) => self.scripts_below(self.folder(file)),
                }
            }
            _ => Vec::new(),
        }
    }

    fn scripts_below(&self, folder: &str) -> Vec<FileId> {
        let below = self.repo().tree.below(folder).iter();
        below
            .filter(|it| Family::of(&it.path) == Some(Family::JavaScript))
            .map(|it| self.repo().file_id(it))
            .collect()
    }

    fn npm_entries(&self, file: FileId, manifest: &ManifestFile) -> Option<Vec<FileId>> {
        let (document, name) = (manifest.document.as_ref()?, manifest.name.as_deref()?);
        let exports = document.get("exports");
        let mut subpaths: Vec<_> = exports
            .iter()
            .flat_map(|it| it.members())
            .filter(|it| it.key.starts_with('.'))
            .map(|it| (it.key.as_str(), &it.node))
            .collect();
        if subpaths.is_empty() {
            let mut main = ["exports", "main", "module", "types"]
                .into_iter()
                .filter_map(|key| document.get(key));
            subpaths.extend(main.next().map(|node| (".", node)));
        }
        let targets = |node: &Node| node.to_json().to_string();
        // What only the TypeScript of its own workspace can load is not for a registry.
        let is_built = ["files", "publishConfig"].iter().any(|key| document.get(key).is_some())
            || subpaths.iter().any(|(_, node)| regex_is_match!(r#"\.[cm]?js""#, &targets(node)));
        if document.is_true("private") || !is_built {
            return None;
        }
        let mut entries = Vec::new();
        for (key, node) in subpaths {
            if regex_is_match!(r"internal|unstable|private", key)
                || regex_is_match!(r#"\A"[^"]*\.(?:json|css|md)"\z"#, &targets(node))
            {
                continue;
            }
            let found =
                self.repo().module(Family::JavaScript, file, &format!("{name}{}", &key[1..]));
            match found.import.as_ref().filter(|it| it.doubt.is_none()).map(|it| &it.target) {
                Some(Target::Files(files)) if !key.contains('*') => entries.extend(files),
                // Any file may be the source of an entry that is not traced.
                _ => return Some(self.scripts_below(manifest.folder())),
            }
        }
        Some(entries)
    }

    /// Whether a Python file is in a distribution, under no private name.
    fn is_public_module(&self, file: FileId) -> bool {
        let is_built = |folder: &str| {
            let manifest = path::join(folder, "pyproject.toml").map(|it| self.repo().manifest(&it));
            self.has_file(folder, "setup.py")
                || match manifest {
                    Some(Ok(Some(manifest))) => {
                        manifest
                            .document
                            .as_ref()
                            .is_some_and(|it| it.get("build-system").is_some())
                            && !manifest.source.text().contains("Private ::")
                    }
                    other => matches!(other, Some(Err(_))),
                }
        };
        let is_private = |name: &str| name.starts_with('_') && !name.starts_with("__");
        !self.path(file).split('/').any(is_private)
            && path::ancestors(self.path(file)).any(is_built)
    }

    /// Whether a public Python module lies at the top of a typed library, or the docs name it.
    fn is_documented(&self, file: FileId) -> bool {
        #[derive(Clone)]
        struct IsDocumented(bool);
        let dotted = format!("{}.{}", path::file_name(self.folder(file)), self.stem(file));
        let names_it = |holder: FileId| {
            let is_manual =
                matches!(path::extension(self.path(holder)), Some("md" | "mdx" | "rst"))
                    && self
                        .path(holder)
                        .split('/')
                        .any(|part| is_among("docs doc readme.md", part));
            (is_manual || self.index.roles[holder] == Some(RoleKind::Example))
                && self.may_hold(holder, path::file_name(self.folder(file)))
                && mentions::places(self.source(holder).text(), &dotted).next().is_some()
        };
        let find = || {
            self.is_public_module(file)
                && (self.has_file(self.folder(file), "py.typed")
                    || self
                        .holders(self.stem(file), usize::MAX)
                        .is_none_or(|all| all.into_iter().any(names_it)))
        };
        self.memo(file, || IsDocumented(find())).0
    }

    /// Whether other modules are meant to import the Go package.
    pub(super) fn is_go_library(&self, file: FileId) -> bool {
        #[derive(Clone)]
        struct IsApplication(bool);
        let unit = self.unit(file);
        let root = unit.manifest.as_ref().map_or("", |manifest| manifest.folder());
        let has_folder = |names: &str| self.folder(file).split('/').any(|it| is_among(names, it));
        let is_application = || {
            let below = self.repo().tree.below(root).iter().filter(|it| it.path.ends_with(".go"));
            let packages =
                below.map(|it| (path::parent(&it.path), self.outline(self.repo().file_id(it))));
            let (mut has_program, mut is_importable) = (false, false);
            for (folder, outline) in packages {
                let is_command = folder == root || folder.split('/').any(|it| it == "cmd");
                has_program |= outline.is_program && is_command && !outline.is_conditional;
                is_importable |= folder == root
                    && !outline.is_program
                    && outline
                        .items
                        .iter()
                        .any(|it| it.reach == Reach::Public && it.kind != Kind::Variable);
            }
            IsApplication(has_program && !is_importable)
        };
        !self.outline(file).is_program
            && !has_folder("internal")
            && (has_folder("api apis sdk") || !self.memo(root.to_owned(), is_application).0)
    }

    /// crates.io takes no crate without a description.
    fn is_published_crate(&self, file: FileId) -> bool {
        let unit = self.unit(file);
        let Some(manifest) = &unit.manifest else { return true };
        let key = |key| manifest.document.as_ref().and_then(|it| it.at(&["package", key]));
        let is_withheld = key("publish").is_some_and(|it| it.to_json() == false);
        let has_library =
            manifest.library_path.is_some() || self.has_file(manifest.folder(), "src/lib.rs");
        has_library && key("description").is_some() && !is_withheld
    }
}
