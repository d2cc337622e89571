//! Resolves Python imports, by working out which folders of the tree are on the import path.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use super::files::{Files, Index};
use super::model::{Cause, FileId, Import, Lead, Places, Target, Written};
use crate::parse::manifest::ManifestFormat;
use crate::repo::paths;
use crate::source::path;

const PROJECT_FILES: &[&str] =
    &["pyproject.toml", "setup.py", "setup.cfg", "manage.py", "requirements.txt"];
const MANIFESTS: &[&str] = &["pyproject.toml", "setup.cfg", "setup.py"];
const STANDARD_LIBRARY: &str = include_str!("python_standard_library.txt");

pub(super) struct Projects(Vec<Project>);

struct Project {
    folder: String,
    /// The distribution's name, spelt like a module's.
    name: String,
    roots: Vec<String>,
    /// Each package that lies elsewhere than in a root, and its folder.
    packages: Vec<(String, String)>,
}

/// The distributions that the manifests of one folder depend on, spelt like modules.
struct Declared(Vec<String>);

impl Declared {
    fn of(files: &Files<'_>, folder: &str) -> Self {
        let names = paths::children(files.repo.tree, folder).filter(|name| {
            MANIFESTS.contains(name) || name.ends_with(".txt") && ManifestFormat::of(name).is_some()
        });
        let manifests: Vec<_> =
            names.filter_map(|name| files.manifest(files.find(folder, name)?)).collect();
        let listed = manifests.iter().flat_map(|manifest| &manifest.dependencies);
        Self(listed.map(|dependency| as_module(&dependency.name)).collect())
    }
}

/// Well-known modules, each with how the names of its distributions start.
const OTHER_NAMES: &[(&str, &str)] = &[
    ("attr", "attrs"),
    ("bs4", "beautifulsoup4"),
    ("bson", "pymongo"),
    ("crypto", "pycryptodome"),
    ("cv2", "opencv"),
    ("dns", "dnspython"),
    ("fitz", "pymupdf"),
    ("gi", "pygobject"),
    ("git", "gitpython"),
    ("google", "protobuf"),
    ("grpc", "grpcio"),
    ("mpl_toolkits", "matplotlib"),
    ("mysqldb", "mysqlclient"),
    ("pil", "pillow"),
    ("pkg_resources", "setuptools"),
    ("rest_framework", "djangorestframework"),
    ("skimage", "scikit_image"),
    ("sklearn", "scikit_learn"),
];

/// As `pyyaml`, `python_dateutil`, `google_auth` and `pillow` are.
pub(crate) fn is_named_after(distribution: &str, module: &str) -> bool {
    let other = OTHER_NAMES.iter().filter(|(name, _)| *name == module).map(|(_, start)| *start);
    std::iter::once(module).chain(other).any(|name| starts_with_name(distribution, name))
}

fn starts_with_name(distribution: &str, module: &str) -> bool {
    let mut rests = ["", "py", "python_"]
        .into_iter()
        .filter_map(|start| distribution.strip_prefix(start)?.strip_prefix(module));
    rests.any(|rest| rest.is_empty() || rest.starts_with('_'))
}

fn as_module(distribution: &str) -> String {
    distribution.to_lowercase().replace(['-', '.'], "_")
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
        let manifests =
            MANIFESTS.iter().filter_map(|name| files.manifest(files.find(folder, name)?));
        let manifests: Vec<_> = manifests.collect();
        let roots = manifests
            .iter()
            .flat_map(|manifest| &manifest.source_roots)
            .map(String::as_str)
            .chain(["src", "."])
            .filter_map(|root| path::join(folder, root))
            .filter(|root| files.is_folder(root));
        let name = manifests.iter().find_map(|manifest| manifest.name.as_deref());
        let name = as_module(name.unwrap_or(path::file_name(folder)));
        let redirects = manifests.iter().flat_map(|manifest| &manifest.redirects);
        let packages = redirects.filter_map(|(package, place)| {
            Some((package.replace('.', "/"), path::join(folder, place)?))
        });
        Self {
            folder: folder.to_owned(),
            name,
            roots: roots.collect(),
            packages: packages.collect(),
        }
    }

    /// The place of `location`, if it is in one of the packages that lie apart.
    fn redirect(&self, location: &str) -> Option<String> {
        let around = self.packages.iter().filter(|package| path::is_within(location, &package.0));
        let (package, folder) = around.max_by_key(|package| package.0.len())?;
        path::join(folder, &location[package.len()..])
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
    declared: OnceCell<Vec<Arc<Index<Declared>>>>,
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
        Self { files, projects, from, roots, declared: OnceCell::new() }
    }

    fn around(&self) -> impl Iterator<Item = &'a Project> {
        let from = self.from;
        self.projects.0.iter().filter(move |project| path::is_within(from, &project.folder))
    }

    /// The distributions that the projects around the file depend on.
    fn declared(&self) -> impl Iterator<Item = &String> {
        let of = |project: &Project| {
            self.files.shared(&project.folder, |files| Declared::of(files, &project.folder))
        };
        self.declared
            .get_or_init(|| self.around().map(of).collect())
            .iter()
            .flat_map(|declared| &declared.0)
    }

    fn resolve(&self, written: &Written) -> Import {
        let module = &written.name;
        if module.is_empty() {
            return self.computed(written);
        }
        let dot = if module.ends_with('.') { "" } else { "." };
        let whole = written.member.as_ref().map(|member| format!("{module}{dot}{member}"));
        let found = whole.iter().chain([module]).find_map(|name| Some((name, self.find(name)?)));
        let (name, lead) = match found {
            Some((name, file)) => (name, Target::Files(vec![file]).into()),
            None => (module, self.not_found(module, whole.as_deref())),
        };
        let packages = self.absolute(whole.as_ref().unwrap_or(module)).into_iter().collect();
        Import { name: name.clone(), packages, ..written.with(lead) }
    }

    /// `whole` also has the member that is taken from `module`.
    fn not_found(&self, module: &str, whole: Option<&str>) -> Lead {
        let top = module.split('.').next().unwrap_or_default();
        if is_standard(top) {
            return Target::Outside.into();
        }
        let place = self.place(module);
        let is_declared = || self.declared().any(|name| is_named_after(name, &top.to_lowercase()));
        if let Some(place) = place.as_ref().filter(|_| top.is_empty() || self.find(top).is_some()) {
            return match whole {
                // The package here may only be a namesake of the one that is installed.
                _ if !self.files.is_folder(place) && !top.is_empty() && is_declared() => {
                    Lead::doubted(
                        Target::Outside,
                        Cause::Missing,
                        Places::At(vec![format!("{place}.py")]),
                    )
                }
                _ if !self.files.is_folder(place) => Lead::missing([format!("{place}.py")]),
                Some(whole) => Lead::missing(self.place(whole).map(|place| format!("{place}.py"))),
                None => Target::Files(Vec::new()).into(),
            };
        }
        if top.is_empty() {
            return Target::Unresolved.into();
        }
        if is_declared() {
            return Target::Outside.into();
        }
        match place {
            // Other distributions may add to a namespace package.
            Some(place) if !self.files.is_folder(&place) => Lead::doubted(
                Target::Outside,
                Cause::Missing,
                Places::At(vec![format!("{place}.py")]),
            ),
            _ => {
                let tail = Places::Ending(module.replace('.', "/"));
                Lead::doubted(Target::Outside, Cause::Unknown, tail)
            }
        }
    }

    /// Where the module `name` would be, by the folder of its top-level package.
    fn place(&self, name: &str) -> Option<String> {
        if name.starts_with('.') {
            return self.relative(name);
        }
        let (top, rest) = name.split_once('.').unwrap_or((name, ""));
        let folder = match self.find(top).map(|file| self.files.path(file)) {
            Some(file) if path::file_name(file).starts_with("__init__.") => {
                path::parent(file).to_owned()
            }
            Some(file) => file.rsplit_once('.')?.0.to_owned(),
            None => {
                let mut folders = self.roots.iter().filter_map(|root| path::join(root, top));
                folders.find(|folder| self.files.is_folder(folder))?
            }
        };
        path::join(&folder, &rest.replace('.', "/"))
    }

    fn computed(&self, written: &Written) -> Import {
        let start = written.outline.as_ref().map_or("", |outline| &outline.start);
        let last = start.rsplit('.').next().unwrap_or_default();
        let dotted = &start[..start.len() - last.len()];
        let package =
            if dotted.trim_matches('.').is_empty() { dotted } else { dotted.trim_end_matches('.') };
        let folder = Some(package)
            .filter(|package| !package.is_empty())
            .and_then(|package| self.place(package));
        let places = match folder {
            Some(folder) => Places::starting(&folder, &format!("/{last}"), ""),
            None if package.is_empty() || package.starts_with('.') => Places::starting("", "", ""),
            None => {
                let (name, packages) = (package.to_owned(), vec![package.to_owned()]);
                return Import { name, packages, ..written.leading_to(Target::Outside) };
            }
        };
        written.with(Lead::doubted(Target::Unresolved, Cause::Computed, places))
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
        let apart = |project: &Project| self.module_at("", &project.redirect(&location)?);
        let own = self.roots.iter().find_map(|root| self.module_at(root, &location));
        own.or_else(|| self.around().find_map(apart)).or_else(|| {
            let top = name.split('.').next()?;
            let offer = |project: &'a Project| {
                let mut roots = project.roots.iter().filter(|root| {
                    project.publishes(root, top)
                        || path::join(root, top)
                            .is_some_and(|folder| is_package(self.files, &folder))
                            && self.declared().any(|name| *name == project.name)
                });
                let file = roots.find_map(|root| self.module_at(root, &location));
                Some((project, file.or_else(|| apart(project))?))
            };
            let mut found: Vec<_> = self.projects.0.iter().filter_map(offer).collect();
            found.dedup_by_key(|(_, file)| *file);
            if found.len() > 1 {
                found.retain(|(project, _)| self.declared().any(|name| *name == project.name));
            }
            found.pop().filter(|_| found.is_empty()).map(|(_, file)| file)
        })
    }

    fn module_at(&self, root: &str, location: &str) -> Option<FileId> {
        let ends = ["/__init__.py", ".py", "/__init__.pyi", ".pyi", ".pyx"];
        ends.iter().find_map(|end| self.files.find(root, &format!("{location}{end}")))
    }
}

pub(super) fn is_standard(name: &str) -> bool {
    static NAMES: LazyLock<HashSet<&str>> =
        LazyLock::new(|| STANDARD_LIBRARY.split_whitespace().collect());
    NAMES.contains(name)
}
