//! A dependency, in one shape for all ecosystems.

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use crate::parse::data::Node;
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Ecosystem {
    Npm,
    Cargo,
    Python,
    Go,
}

impl Ecosystem {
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

/// What a dependency is needed for. Baselines hash these names, so they are frozen.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray, Serialize, Deserialize,
)]
#[strum(serialize_all = "lowercase")]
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

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, IntoStaticStr, VariantArray, Serialize, Deserialize,
)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Origin {
    #[default]
    Registry,
    /// The repository's own files, workspace packages included.
    Path,
    Git,
    Url,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Dependency {
    /// The package's real name, whatever it is renamed to.
    pub(crate) name: String,
    /// The name that it is listed under.
    pub(crate) key: String,
    pub(crate) span: Span,
    pub(crate) purpose: Purpose,
    pub(crate) supply: Supply,
    /// Set when the workspace says what it is: the name of the catalog, which is empty by default.
    pub(crate) inherits: Option<String>,
}

/// Where a dependency comes from, and in which versions.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Supply {
    pub(crate) origin: Origin,
    /// The constraint as written; empty for none.
    pub(crate) version: String,
    /// Whether it can mean only one release or commit.
    pub(crate) is_pinned: bool,
    /// The folder of a local package, from that of the manifest that says so.
    pub(crate) folder: Option<String>,
    /// The entry names its package apart from its key: Cargo's `package`, or `npm:`.
    pub(crate) is_alias: bool,
}

impl Dependency {
    pub(super) fn new(name: &str, span: Span, purpose: Purpose, supply: Supply) -> Self {
        Self { name: name.to_owned(), key: name.to_owned(), span, purpose, supply, inherits: None }
    }
}

impl Supply {
    pub(super) fn registry(version: &str, is_pinned: bool) -> Self {
        Self { origin: Origin::Registry, version: version.to_owned(), is_pinned, ..Self::default() }
    }

    pub(super) fn local() -> Self {
        Self { origin: Origin::Path, is_pinned: true, ..Self::default() }
    }

    /// A branch or a tag can move; only a commit is a pin.
    pub(super) fn git(revision: &str) -> Self {
        let is_pinned =
            revision.len() >= 7 && revision.bytes().all(|byte| byte.is_ascii_hexdigit());
        Self { origin: Origin::Git, is_pinned, ..Self::default() }
    }

    pub(super) fn url() -> Self {
        Self { origin: Origin::Url, is_pinned: true, ..Self::default() }
    }

    /// Reads the `path`, `git` and `url` keys that Cargo, Poetry and uv share.
    pub(super) fn of_table(table: &Node) -> Option<Self> {
        if table.get("git").is_some() {
            Some(Self::git(table.text_at(&["rev"]).unwrap_or_default()))
        } else if let Some(folder) = table.get("path") {
            Some(Self { folder: folder.as_str().map(str::to_owned), ..Self::local() })
        } else {
            table.get("url").map(|_| Self::url())
        }
    }
}

/// Three numbers, with any pre-release or build suffix.
pub(super) fn is_full_version(version: &str) -> bool {
    let numbers = version.split(['-', '+']).next().unwrap_or_default().split('.');
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    numbers.clone().count() == 3
        && numbers.clone().all(is_number)
        && !version.contains([' ', ',', '|'])
}
