//! Resolves Python imports, by working out which folders of the tree are on the import path.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::files::Files;
use super::model::{FileId, Import, Target, Written};
use crate::source::path;

const PROJECT_FILES: &[&str] =
    &["pyproject.toml", "setup.py", "setup.cfg", "manage.py", "requirements.txt"];
const STANDARD_LIBRARY: &str = include_str!("python_standard_library.txt");

pub(super) struct Projects(Vec<Project>);

struct Project {
    folder: String,
    /// The distribution's name, spelt like a module's.
    name: String,
    roots: Vec<String>,
}

impl Projects {
    pub(super) fn of(files: &Files<'_>) -> Self {
        let marked =
            files.named(PROJECT_FILES).into_iter().map(|file| path::parent(files.path(file)));
        let mut folders: Vec<_> =
            marked.filter(|folder| !is_package(files, folder)).chain([""]).collect();
        // Reversed, so that of the projects around a file the nearest comes first.
        folders.sort_unstable_by(|a, b| b.cmp(a));
        folders.dedup();
        Self(folders.into_iter().map(|folder| Project::new(files, folder)).collect())
    }
}

impl Project {
    fn new(files: &Files<'_>, folder: &str) -> Self {
        let manifest = files.find(folder, "pyproject.toml").and_then(|file| files.manifest(file));
        let roots = manifest
            .iter()
            .flat_map(|manifest| &manifest.source_roots)
            .map(String::as_str)
            .chain(["src", "."])
            .filter_map(|root| path::join(folder, root))
            .filter(|root| files.is_folder(root));
        let name = manifest.as_ref().and_then(|manifest| manifest.name.as_deref());
        let name = name.unwrap_or(path::file_name(folder)).to_lowercase().replace(['-', '.'], "_");
        Self { folder: folder.to_owned(), name, roots: roots.collect() }
    }

    /// Whether other projects can import `top` from `root`, which is not so for tests and scripts.
    fn publishes(&self, root: &str, top: &str) -> bool {
        path::file_name(root) == "src" || format!("_{}_", self.name).contains(&format!("_{top}_"))
    }
}

fn is_package(files: &Files<'_>, folder: &str) -> bool {
    files.has(folder, "__init__.py") || files.has(folder, "__init__.pyi")
}

pub(super) fn resolve(
    files: &Files<'_>,
    projects: &Projects,
    from: &str,
    written: &[Written],
) -> Vec<Import> {
    let importer = Importer::new(files, projects, from, written);
    written.iter().map(|written| importer.resolve(written)).collect()
}

struct Importer<'a> {
    files: &'a Files<'a>,
    projects: &'a Projects,
    from: &'a str,
    /// The import path, in order.
    roots: Vec<&'a str>,
}

impl<'a> Importer<'a> {
    fn new(
        files: &'a Files<'a>,
        projects: &'a Projects,
        from: &'a str,
        written: &[Written],
    ) -> Self {
        let around = projects.0.iter().filter(|project| path::is_within(from, &project.folder));
        let declared: Vec<_> =
            around.flat_map(|project| &project.roots).map(String::as_str).collect();
        let below_root = || path::ancestors(from).take_while(|folder| !declared.contains(folder));
        let outermost = below_root().filter(|folder| is_package(files, folder)).last();
        // A folder without `__init__.py` is a package too, if the file imports it by name.
        let is_imported = |folder: &&str| {
            let start = format!("{}.", path::file_name(folder));
            written.iter().any(|written| format!("{}.", written.name).starts_with(&start))
        };
        let named = below_root()
            .filter(is_imported)
            .last()
            .filter(|named| outermost.is_none_or(|outermost| named.len() < outermost.len()));
        let is_script = outermost.is_none()
            && named.is_none()
            && !written.iter().any(|written| written.name.starts_with('.'));
        let mut roots = declared.clone();
        roots.extend(named.or(outermost).map(path::parent));
        roots.extend(is_script.then(|| path::parent(from)));
        Self { files, projects, from, roots }
    }

    fn resolve(&self, written: &Written) -> Import {
        let module = &written.name;
        if module.is_empty() {
            return written.leading_to(Target::Unresolved);
        }
        let dot = if module.ends_with('.') { "" } else { "." };
        let whole = written.member.as_ref().map(|member| format!("{module}{dot}{member}"));
        let found = whole.iter().chain([module]).find_map(|name| Some((name, self.find(name)?)));
        let (name, target) = match found {
            Some((name, file)) => (name, Target::Files(vec![file])),
            None if self.is_expected(module) => (module, Target::Unresolved),
            None => (module, Target::Outside),
        };
        let packages = self.absolute(whole.as_ref().unwrap_or(module)).into_iter().collect();
        Import { name: name.clone(), packages, ..written.leading_to(target) }
    }

    /// The place that a name with leading dots stands for.
    fn relative(&self, name: &str) -> Option<String> {
        let rest = name.trim_start_matches('.');
        let up = "../".repeat(name.len() - rest.len() - 1);
        path::join(path::parent(self.from), &(up + &rest.replace('.', "/")))
    }

    fn absolute(&self, name: &str) -> Option<String> {
        if !name.starts_with('.') {
            return Some(name.to_owned());
        }
        let location = self.relative(name)?;
        let around = self.roots.iter().filter(|root| path::is_within(&location, root));
        let root = around.max_by_key(|root| root.len())?;
        Some(location[root.len()..].trim_start_matches('/').replace('/', "."))
    }

    fn find(&self, name: &str) -> Option<FileId> {
        if name.starts_with('.') {
            return self.module_at("", &self.relative(name)?);
        }
        // `logging.py` in some folder seldom means to replace the standard module.
        if is_standard(name) {
            return None;
        }
        let location = name.replace('.', "/");
        self.roots.iter().find_map(|root| self.module_at(root, &location)).or_else(|| {
            let top = name.split('.').next()?;
            let mut found: Vec<_> = self
                .projects
                .0
                .iter()
                .flat_map(|project| {
                    project.roots.iter().filter(|root| project.publishes(root, top))
                })
                .filter_map(|root| self.module_at(root, &location))
                .collect();
            found.dedup();
            found.pop().filter(|_| found.is_empty())
        })
    }

    fn module_at(&self, root: &str, location: &str) -> Option<FileId> {
        let ends = ["/__init__.py", ".py", "/__init__.pyi", ".pyi"];
        ends.iter().find_map(|end| self.files.find(root, &format!("{location}{end}")))
    }

    /// Whether a module that was not found should have been in the tree.
    fn is_expected(&self, name: &str) -> bool {
        let top = name.split('.').next().unwrap_or_default();
        top.is_empty() || self.find(top).is_some()
    }
}

fn is_standard(name: &str) -> bool {
    static NAMES: LazyLock<HashSet<&str>> =
        LazyLock::new(|| STANDARD_LIBRARY.split_whitespace().collect());
    NAMES.contains(name)
}
