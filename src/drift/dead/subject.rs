//! Whether a document is about this repository, and about which of its packages.

use super::reader::Reader;
use crate::guidance::Kind;
use crate::parse::manifest::{ManifestFormat, Subject};
use crate::prose;
use crate::source::path;
use crate::source::words::has_word;

impl Reader<'_> {
    /// Whether `file` lay in a sample, or in a package that is gone, of which the text says
    /// nothing. What those had, a doc's own samples have by chance.
    pub(super) fn is_apart_from(&self, file: &str) -> bool {
        let lost = self.repo().lost_paths();
        let mut folders = path::ancestors(file).take_while(|it| !self.repo().is_package_root(it));
        let gone =
            folders.find(|it| !it.is_empty() && manifests_in(it).any(|file| lost.has(&file)));
        // One sample is the folder below that of all of them.
        let mut folders = path::ancestors(file).filter(|it| prose::names::holds_samples(it));
        let sample =
            folders.find(|it| !prose::names::holds_samples(path::parent(path::parent(it))));
        gone.or(sample).is_some_and(|folder| !self.speaks_of(folder))
    }

    /// Whether the package that held `file` is the root's, holds the text, or is named in it.
    pub(super) fn is_about_package_of(&self, file: &str) -> bool {
        let repo = self.repo();
        let folder = repo.package_of(file);
        let mut manifests = manifests_in(folder).filter_map(|it| repo.manifest(&it).ok().flatten());
        let is_named = |name: &str| {
            has_word(self.document.text(), &name.replace('-', "_"))
                || has_word(self.document.text(), name)
        };
        self.speaks_of(folder) || manifests.any(|it| it.name.as_deref().is_some_and(is_named))
    }

    fn speaks_of(&self, folder: &str) -> bool {
        let (text, name) = (self.document.text(), format!("/{}", path::file_name(folder)));
        let mut words = text.split(|c: char| c.is_whitespace() || "\"'`".contains(c));
        path::is_within(&self.document.path, folder)
            || (text.contains(&format!("{folder}/"))
                || (folder.contains('/') && has_word(text, folder)))
            || words.any(|word| word.starts_with('@') && word.ends_with(&name))
    }

    /// Whether its paths show that it describes the inside of this repository.
    pub(super) fn is_about_internals(&self) -> bool {
        self.known_paths().0 >= 2 && !self.is_foreign()
    }

    /// Whether the text is meant to be copied elsewhere, where its paths will hold.
    pub(super) fn is_template(&self) -> bool {
        let document = self.document;
        let skill = document.owner.as_deref().filter(|_| document.is(Kind::SkillFile));
        let inside = skill.and_then(|skill| document.path.strip_prefix(path::parent(skill)));
        let inside = inside.unwrap_or(path::file_name(&document.path));
        document.is(Kind::Template) || prose::names::is_template(inside)
    }

    /// Whether its paths show that it speaks of this repository.
    pub(in crate::drift) fn is_local(&self) -> bool {
        (self.is_standing() || self.known_paths().0 >= 2)
            && !self.is_foreign()
            && !self.is_template()
    }

    /// Whether they show that it does not. Many skills and docs teach a library or a method, and
    /// name the files of an imagined project.
    pub(super) fn is_foreign(&self) -> bool {
        let (known, all) = self.known_paths();
        if self.is_standing() { all >= 8 && known * 3 < all } else { known * 5 < all * 3 }
    }

    pub(super) fn is_standing(&self) -> bool {
        self.document.is_standing()
            || matches!(self.document.kind(), Kind::Review | Kind::Settings | Kind::Configured)
    }

    fn known_paths(&self) -> (usize, usize) {
        *self.known_paths.get_or_init(|| {
            let document = self.document;
            let skill = document.owner.as_ref().unwrap_or(&document.path).strip_suffix("/SKILL.md");
            let (starts, mut known, mut all) = (self.starts(), 0, 0);
            for claim in self.claims().paths.iter().filter(|claim| claim.path.contains('/')) {
                if !claim.is_definite() || claim.is_placeholder {
                    continue;
                }
                // Any large repository has some `src/index.ts`.
                let may_be_partial = self.is_standing() || claim.path.matches('/').count() > 1;
                let below = claim.below.iter().filter_map(|below| path::join(below, &claim.path));
                let spellings: Vec<_> = below.chain([claim.path.clone()]).collect();
                let is_meant = |real: &&String| {
                    let leads_there = |start: &&str| {
                        spellings.iter().any(|it| path::join(start, it).as_ref() == Some(*real))
                    };
                    path::ends_with(real, claim.path.trim_start_matches("../"))
                        && (may_be_partial || starts.iter().any(leads_there))
                };
                let found = self.names.like(&claim.path).iter().find(is_meant);
                let is_bundled = found
                    .zip(skill)
                    .is_some_and(|(it, skill)| path::is_within(it, path::parent(skill)));
                let was_here = || {
                    self.repo()
                        .lost_paths()
                        .like(&claim.path)
                        .iter()
                        .any(|it| is_meant(&it) && !self.is_apart_from(it))
                };
                if !is_bundled {
                    (known, all) = (known + usize::from(found.is_some() || was_here()), all + 1);
                }
            }
            (known, all)
        })
    }
}

fn manifests_in(folder: &str) -> impl Iterator<Item = String> {
    let names = ManifestFormat::file_names(|format| matches!(format.subject, Subject::Package(_)));
    names.filter_map(move |name| path::join(folder, name))
}
