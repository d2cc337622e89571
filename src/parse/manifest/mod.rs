//! The dependencies that package manifests declare, in one shape for all ecosystems.

mod cargo;
mod go;
mod npm;
mod pep508;
mod pyproject;
mod requirements;

use super::data::{DataError, DataFormat, Node, Value};
use crate::source::{Span, path};

const MAX_LINES: usize = 200_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ecosystem {
    Npm,
    Cargo,
    Python,
    Go,
}

impl Ecosystem {
    pub(crate) const NAMES: &[(&str, Self)] =
        &[("npm", Self::Npm), ("cargo", Self::Cargo), ("python", Self::Python), ("go", Self::Go)];

    /// The spelling under which the registry takes two names for the same.
    pub(crate) fn normalise(self, name: &str) -> String {
        match self {
            Self::Npm | Self::Go => name.to_owned(),
            Self::Cargo => name.to_ascii_lowercase().replace('_', "-"),
            Self::Python => {
                let parts = name.split(['-', '_', '.']).filter(|part| !part.is_empty());
                parts.collect::<Vec<_>>().join("-").to_ascii_lowercase()
            }
        }
    }
}

/// What a dependency is needed for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Runtime,
    Dev,
    Build,
    Optional,
    Peer,
    /// An entry of Cargo's `[workspace.dependencies]`, for members to inherit.
    Workspace,
    /// Go's `// indirect`: needed by another dependency.
    Indirect,
}

impl Purpose {
    pub(crate) const NAMES: &[(&str, Self)] = &[
        ("runtime", Self::Runtime),
        ("dev", Self::Dev),
        ("build", Self::Build),
        ("optional", Self::Optional),
        ("peer", Self::Peer),
        ("workspace", Self::Workspace),
        ("indirect", Self::Indirect),
    ];

    pub(crate) fn name(self) -> &'static str {
        Self::NAMES.iter().find(|known| known.1 == self).map_or("", |known| known.0)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Origin {
    #[default]
    Registry,
    /// The repository's own files, workspace packages included.
    Path,
    Git,
    Url,
}

impl Origin {
    pub(crate) const NAMES: &[(&str, Self)] = &[
        ("registry", Self::Registry),
        ("path", Self::Path),
        ("git", Self::Git),
        ("url", Self::Url),
    ];
}

#[derive(Clone, Debug)]
pub(crate) struct Dependency {
    /// The package's real name, whatever it is renamed to.
    pub(crate) name: String,
    /// The name that it is listed under.
    pub(crate) key: String,
    pub(crate) span: Span,
    pub(crate) purpose: Purpose,
    pub(crate) supply: Supply,
    /// Set when the workspace says what it is: npm's catalog name, or empty.
    pub(crate) inherits: Option<String>,
}

/// Where a dependency comes from, and in which versions.
#[derive(Clone, Debug, Default)]
pub(crate) struct Supply {
    pub(crate) origin: Origin,
    /// The constraint as written; empty for none.
    pub(crate) version: String,
    /// Whether it can mean only one release or commit.
    pub(crate) is_pinned: bool,
}

impl Dependency {
    fn new(name: &str, span: Span, purpose: Purpose, supply: Supply) -> Self {
        Self { name: name.to_owned(), key: name.to_owned(), span, purpose, supply, inherits: None }
    }
}

impl Supply {
    fn registry(version: &str, is_pinned: bool) -> Self {
        Self { origin: Origin::Registry, version: version.to_owned(), is_pinned }
    }

    fn local() -> Self {
        Self { origin: Origin::Path, version: String::new(), is_pinned: true }
    }

    /// A branch or a tag can move; only a commit is a pin.
    fn git(revision: &str) -> Self {
        let is_pinned =
            revision.len() >= 7 && revision.bytes().all(|byte| byte.is_ascii_hexdigit());
        Self { origin: Origin::Git, version: String::new(), is_pinned }
    }

    fn url() -> Self {
        Self { origin: Origin::Url, version: String::new(), is_pinned: true }
    }

    /// Reads the `path`, `git` and `url` keys that Cargo, Poetry and uv share.
    fn of_table(table: &Node) -> Option<Self> {
        if table.get("git").is_some() {
            Some(Self::git(text_at(table, &["rev"])))
        } else if table.get("path").is_some() {
            Some(Self::local())
        } else {
            table.get("url").map(|_| Self::url())
        }
    }
}

#[derive(Default)]
pub(crate) struct Manifest {
    pub(crate) dependencies: Vec<Dependency>,
    /// Whether it lists all of a package's dependencies, so that one can be said to be missing.
    pub(crate) is_complete: bool,
    /// The files that it includes, as written.
    pub(crate) includes: Vec<String>,
    /// The entries that could not be understood.
    pub(crate) unread: Vec<Span>,
    /// The whole file, when it is JSON or TOML.
    pub(crate) document: Option<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ManifestKind {
    PackageJson,
    CargoToml,
    Pyproject,
    Requirements,
    GoMod,
}

impl ManifestKind {
    pub(crate) fn of(file: &str) -> Option<Self> {
        match path::file_name(file) {
            "package.json" => Some(Self::PackageJson),
            "Cargo.toml" => Some(Self::CargoToml),
            "pyproject.toml" => Some(Self::Pyproject),
            "go.mod" => Some(Self::GoMod),
            _ => requirements::is_named_like_one(file).then_some(Self::Requirements),
        }
    }

    pub(crate) fn ecosystem(self) -> Ecosystem {
        match self {
            Self::PackageJson => Ecosystem::Npm,
            Self::CargoToml => Ecosystem::Cargo,
            Self::Pyproject | Self::Requirements => Ecosystem::Python,
            Self::GoMod => Ecosystem::Go,
        }
    }

    pub(crate) fn parse(self, file: &str, text: &str) -> Result<Manifest, DataError> {
        if matches!(self, Self::Requirements | Self::GoMod) {
            super::data::check_size(text, b"\n", MAX_LINES)?;
        }
        let (format, read): (_, fn(&Node) -> Manifest) = match self {
            Self::Requirements => return Ok(requirements::read(file, text)),
            Self::GoMod => return Ok(go::read(text)),
            Self::PackageJson => (DataFormat::Json, npm::read),
            Self::CargoToml => (DataFormat::Toml, cargo::read),
            Self::Pyproject => (DataFormat::Toml, pyproject::read),
        };
        let document = format.parse(text)?.pop();
        Ok(Manifest {
            document: document.clone(),
            ..document.as_ref().map(read).unwrap_or_default()
        })
    }
}

/// The files, in the order to try them, that may say what `manifest` inherits.
pub(crate) fn workspace_files(file: &str, manifest: &Manifest) -> Vec<String> {
    let folder = path::parent(file);
    let names: &[&str] = match manifest.document.as_ref() {
        _ if path::file_name(file) != "Cargo.toml" => &npm::CATALOG_FILES,
        Some(document) if !text_at(document, &["package", "workspace"]).is_empty() => {
            let root = text_at(document, &["package", "workspace"]);
            return Vec::from_iter(path::join(folder, &format!("{root}/Cargo.toml")));
        }
        _ => &["Cargo.toml"],
    };
    let in_folder = |folder| names.iter().filter_map(move |name| path::join(folder, name));
    path::ancestors(file).flat_map(in_folder).collect()
}

/// What `dependency` really is, if `workspace` says.
pub(crate) fn inherit(
    ecosystem: Ecosystem,
    dependency: &Dependency,
    workspace: &Node,
) -> Option<Dependency> {
    let (name, supply) = match ecosystem {
        Ecosystem::Cargo => cargo::inherit(&dependency.name, workspace),
        _ => npm::inherit(&dependency.name, dependency.inherits.as_deref()?, workspace),
    }?;
    Some(Dependency { name, supply, ..dependency.clone() })
}

fn at<'a>(node: &'a Node, keys: &[&str]) -> Option<&'a Node> {
    keys.iter().try_fold(node, |node, key| node.get(key))
}

fn text_at<'a>(node: &'a Node, keys: &[&str]) -> &'a str {
    at(node, keys).and_then(Node::as_str).unwrap_or_default()
}

fn is_set(node: &Node, key: &str) -> bool {
    node.get(key).is_some_and(|flag| flag.value == Value::Bool(true))
}

/// Three numbers, with any pre-release or build suffix.
fn is_full_version(version: &str) -> bool {
    let numbers = version.split(['-', '+']).next().unwrap_or_default().split('.');
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    numbers.clone().count() == 3
        && numbers.clone().all(is_number)
        && !version.contains([' ', ',', '|'])
}

/// Each line of `text` with its offset.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split('\n')
        .scan(0, |offset, line| Some((std::mem::replace(offset, *offset + line.len() + 1), line)))
}
