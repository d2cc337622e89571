//! The questions about roles. A path need not be in the tree.

use super::attributes::Attribute;
use super::file_role::{Basis, FileRole, RoleKind};
use super::{headers, names};
use crate::repo::{Answer, Repo, Unknown};
use crate::source::{Source, path};
use crate::tree::{Kind, ReadError};

/// A name that only wildcards match.
const ANY_FILE: &str = "\u{1}";

impl Repo<'_> {
    pub(crate) fn role(&self, file: &str) -> Answer<FileRole> {
        let role = self.role_by_location(file)?;
        Ok(match role.basis {
            Basis::Default => self.declared_test(file)?.unwrap_or(role),
            _ => role,
        })
    }

    /// The role of a file in `folder` whose own name says nothing.
    pub(crate) fn folder_role(&self, folder: &str) -> Answer<FileRole> {
        match folder.trim_end_matches('/') {
            "" => self.role_by_location(ANY_FILE),
            folder => self.role_by_location(&format!("{folder}/{ANY_FILE}")),
        }
    }

    /// Guesses count. [`Repo::role`] tells them apart.
    pub(crate) fn is_fixture_or_vendored(&self, file: &str) -> Answer<bool> {
        Ok(self.role_by_location(file)?.is_fixture_or_vendored())
    }

    /// Source code that the project's people wrote for the product.
    pub(crate) fn is_product_code(&self, file: &str) -> Answer<bool> {
        Ok(names::is_source_code(file)
            && self.role(file)?.kind == RoleKind::Product
            && !self.is_generated(file)?)
    }

    /// Source code whose names guidance can be about. Generated code and the helpers of tests count.
    pub(in crate::repo) fn holds_own_names(&self, file: &str) -> Answer<bool> {
        use RoleKind::{Example, Fixture, Vendored};
        Ok(names::may_hold_own_names(file)
            && !matches!(self.role_by_location(file)?.kind, Example | Fixture | Vendored))
    }

    /// Reads no more of the file than its head.
    pub(crate) fn is_generated(&self, file: &str) -> Answer<bool> {
        let folder = self.folder_facts(path::parent(file));
        if let Some((is_generated, _)) = folder.attribute(Attribute::Generated, file)? {
            return Ok(is_generated);
        }
        let Some(entry) = self.tree.get(file) else { return Ok(false) };
        match self.tree.head(entry, headers::HEAD_LEN) {
            Ok(head) => Ok(Source::decode(head)
                .is_some_and(|head| headers::marks_generated(file, head.text()))),
            Err(_) if entry.kind == Kind::Sparse => Err(Unknown::sparse(&entry.path)),
            Err(ReadError::Binary | ReadError::NotAFile) => Ok(false),
            Err(error) => Err(Unknown::unread(&entry.path, &error)),
        }
    }

    /// The role that Cargo's or pytest's settings give a file of their language.
    fn declared_test(&self, file: &str) -> Answer<Option<FileRole>> {
        let name = match path::extension(file) {
            Some("rs") => "Cargo.toml",
            Some("py") => "pyproject.toml",
            _ => return Ok(None),
        };
        let mut folders = path::ancestors(file);
        let Some(manifest) = folders.find_map(|folder| self.file_in(folder, name)) else {
            return Ok(None);
        };
        let home = path::parent(manifest);
        // pytest is also sent to folders in which tests stand among the product's code.
        let is_for_tests = |declared: &str| {
            declared != home
                && path::is_within(file, declared)
                && self.folder_facts(declared).is_test_root(self.tree, declared)
        };
        let is_declared = |declared: &String| declared == file || is_for_tests(declared);
        let is_test = self.layout(home)?.test_paths.iter().any(is_declared);
        Ok(is_test.then(|| FileRole::new(RoleKind::Test, Basis::Manifest, manifest)))
    }

    /// The role apart from the test paths of manifests, which only tell tests from the product.
    fn role_by_location(&self, file: &str) -> Answer<FileRole> {
        let folder = self.folder_facts(path::parent(file));
        let named = names::of_file(file).map(|kind| FileRole::new(kind, Basis::FileName, file));
        let (named_foreign, named_own) = match named {
            Some(role) if role.is_fixture_or_vendored() => (Some(role), None),
            other => (None, other),
        };
        let foreign = match folder.attribute(Attribute::Vendored, file)? {
            Some((true, source)) => {
                Some(FileRole::new(RoleKind::Vendored, Basis::Attribute, source))
            }
            Some((false, _)) => None,
            None => match folder.foreign.clone()? {
                Some(sure) if !sure.is_guess() => Some(sure),
                guess => named_foreign.or(guess),
            },
        };
        let role = foreign.or(named_own).unwrap_or_else(|| folder.own.clone());
        if role.kind == RoleKind::BuildOutput
            && let Some((false, source)) = folder.attribute(Attribute::Generated, file)?
        {
            return Ok(FileRole::new(RoleKind::Product, Basis::Attribute, source));
        }
        Ok(role)
    }
}
