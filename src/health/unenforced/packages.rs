//! The packages that a repository has and declares, by the names that guidance gives them.

use std::sync::Arc;

use crate::parse::manifest::{Ecosystem, Origin, Purpose};
use crate::repo::imports::Family;
use crate::repo::packages::ManifestFile;
use crate::repo::{Answer, Repo};
use crate::source::path;
use crate::tree::Found;

pub(super) struct Packages(Vec<(Ecosystem, Arc<ManifestFile>)>);

/// Where a module comes from. The later, the surer that code imports it and nobody runs it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    Development,
    Own,
    Dependency,
    Standard,
}

impl Packages {
    pub(super) fn of(repo: &Repo<'_>) -> Answer<Self> {
        repo.dependency_lists().map(Self)
    }

    /// `None` if the language and the manifests know no such module.
    pub(super) fn source(&self, family: Family, module: &str) -> Option<Source> {
        let ecosystem = match family {
            Family::JavaScript => Ecosystem::Npm,
            Family::Python => Ecosystem::Python,
            Family::Rust => Ecosystem::Cargo,
            Family::Go => Ecosystem::Go,
        };
        let ends = module.match_indices(family.separator()).map(|(end, _)| end);
        let starts: Vec<_> =
            ends.chain([module.len()]).map(|end| ecosystem.normalise(&module[..end])).collect();
        let is_it = |name: &str| starts.contains(&ecosystem.normalise(name));
        let manifests = || self.0.iter().filter(|it| it.0 == ecosystem).map(|it| &it.1);
        if family.is_standard(module) {
            return Some(Source::Standard);
        }
        if manifests().any(|manifest| manifest.name.as_deref().is_some_and(is_it)) {
            return Some(Source::Own);
        }
        let listed = manifests().flat_map(|manifest| &manifest.dependencies);
        let sources = listed.filter(|it| is_it(&it.key)).map(|it| match it.purpose {
            _ if it.supply.origin == Origin::Path => Source::Own,
            Purpose::Dev | Purpose::Build | Purpose::Optional => Source::Development,
            _ => Source::Dependency,
        });
        sources.max()
    }

    /// The folders below `base` of the packages that are called `name`, or lie in a folder so called.
    pub(super) fn called(&self, base: &str, name: &str) -> Vec<&str> {
        let all = self.0.iter().map(|it| &it.1).filter(|manifest| {
            let folder = manifest.folder();
            folder != base
                && path::is_within(folder, base)
                && (manifest.name.as_deref() == Some(name) || path::file_name(folder) == name)
        });
        let mut folders: Vec<_> = all.map(|manifest| manifest.folder()).collect();
        folders.dedup();
        folders
    }

    /// The file or folder that a document for `base` means by a path or a package's name.
    pub(super) fn place(&self, repo: &Repo<'_>, base: &str, written: &str) -> Option<String> {
        let written = written.trim_end_matches("/**").trim_end_matches('/');
        let is_there = |place: &String| {
            !place.is_empty()
                && matches!(repo.tree.resolve(place), Found::Entry(_) | Found::Folder(_))
        };
        let by_path =
            [base, ""].into_iter().filter_map(|from| path::join(from, written)).find(is_there);
        by_path.or_else(|| match self.called("", written)[..] {
            [only] => Some(only.to_owned()),
            _ => None,
        })
    }
}
