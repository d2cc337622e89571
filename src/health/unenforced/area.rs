//! The files for which a ban holds.

use std::collections::BTreeSet;

use crate::prose::framing::{self, Part};
use crate::repo::imports::Family;
use crate::repo::role::RoleKind;
use crate::repo::{Answer, Repo};
use crate::source::{Globs, path, words};

#[derive(Clone)]
pub(super) struct Area {
    /// Nothing outside this folder is in it.
    pub(super) folder: String,
    /// Root-relative; empty for the whole repository.
    pub(super) globs: Globs,
    /// The files and folders that the guidance spares.
    pub(super) except: Vec<String>,
    pub(super) part: Option<Part>,
    pub(super) family: Option<Family>,
    /// It is only for code that handles an exception.
    pub(super) is_in_handlers: bool,
}

/// The glob of just this file or folder.
pub(super) fn glob_of(place: &str) -> String {
    format!("/{}", globset::escape(place))
}

impl Area {
    /// The source files that its globs take in, whatever their roles.
    pub(super) fn files<'a>(&self, repo: &Repo<'a>) -> Vec<(&'a str, Family)> {
        let entries = repo.tree.below(&self.folder).iter().filter(|entry| entry.is_file());
        let files =
            entries.filter_map(|entry| Some((entry.path.as_str(), Family::of(&entry.path)?)));
        let is_in = |(file, family): &(&str, Family)| {
            self.family.is_none_or(|only| only == *family)
                && (self.globs.is_empty() || self.globs.is_match(file))
                && !file.ends_with(".html")
        };
        files.filter(is_in).collect()
    }

    /// Whether the path of its folder has that word.
    pub(super) fn is_called(&self, word: &str) -> bool {
        self.folder.split(['/', '-', '_']).any(|it| it == word)
    }

    /// A glob that leaves the file out, if the ban is not for it.
    pub(super) fn sparing(&self, repo: &Repo<'_>, file: &str) -> Answer<Option<String>> {
        if let Some(place) = self.except.iter().find(|it| path::is_within(file, it)) {
            return Ok(Some(glob_of(place)));
        }
        let role = repo.role(file)?;
        let beside = path::ancestors(file)
            .take_while(|folder| folder.len() > self.folder.len())
            .filter(|folder| framing::is_beside_the_product(folder))
            .last();
        if self.part == Some(Part::Library)
            && let Some(program) = program_around(file)
        {
            return Ok(Some(glob_of(program)));
        }
        let part = self.part.map(|it| if it == Part::Library { Part::Production } else { it });
        Ok(match (role.kind, part) {
            (RoleKind::Fixture | RoleKind::Vendored | RoleKind::BuildOutput, _)
            | (RoleKind::Test, Some(Part::Production | Part::NotTests))
            | (RoleKind::Example, Some(Part::Production)) => Some(role.glob_of_kin(file)),
            (RoleKind::Product | RoleKind::Example, Some(Part::Tests)) => Some(glob_of(file)),
            (_, Some(Part::Production)) if beside.is_some() => beside.map(glob_of),
            (_, Some(Part::Production)) if path::file_name(file).contains(".config.") => {
                Some("*.config.*".to_owned())
            }
            _ => repo.is_generated(file)?.then(|| glob_of(file)),
        })
    }

    /// `files` and `exclude` for a rule on code of `family`, which must leave out what `spared` holds.
    pub(super) fn as_globs(
        &self,
        repo: &Repo<'_>,
        family: Family,
        spared: &[String],
    ) -> Answer<(Vec<String>, Vec<String>)> {
        let mut tests = BTreeSet::new();
        for (file, _) in
            self.files(repo).into_iter().filter(|it| self.part.is_some() && it.1 == family)
        {
            let role = repo.role(file)?;
            tests.extend((role.kind == RoleKind::Test).then(|| role.glob_of_kin(file)));
        }
        let mut exclude: BTreeSet<_> = self.except.iter().map(|place| glob_of(place)).collect();
        let mut files = self.globs.patterns().to_vec();
        let is_by_folder = files.is_empty() || files == [glob_of(&self.folder)];
        let is_all_tests = repo.folder_role(&self.folder)?.kind == RoleKind::Test;
        match self.part {
            Some(Part::Tests) if is_by_folder && !is_all_tests && !tests.is_empty() => {
                let below = |glob: String| match glob.starts_with('/') || self.folder.is_empty() {
                    true => glob,
                    false => format!("{}/**/{glob}", glob_of(&self.folder)),
                };
                files = tests.into_iter().map(below).collect();
            }
            Some(Part::Tests) | None => {}
            Some(Part::Production | Part::Library | Part::NotTests) => exclude.extend(tests),
        }
        let (taken, left) = (Globs::new(&files), Globs::new(&exclude));
        let (taken, left) = (taken.unwrap_or_default(), left.unwrap_or_default());
        let is_taken =
            |file: &&String| (taken.is_empty() || taken.is_match(file)) && !left.is_match(file);
        for file in spared.iter().filter(is_taken) {
            exclude.insert(self.sparing(repo, file)?.unwrap_or_else(|| glob_of(file)));
        }
        Ok((files, exclude.into_iter().collect()))
    }
}

/// The file or folder that makes `file` part of a program, and not of a library.
fn program_around(file: &str) -> Option<&str> {
    let is_program = |place: &&str| {
        let names = "bin cmd cli main.rs build.rs main.go __main__.py cli.py";
        words::is_among(names, path::file_name(place))
    };
    [file].into_iter().chain(path::ancestors(file)).filter(is_program).last()
}
