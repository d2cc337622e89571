//! The imports of a rule's files, and if need be of all the files that they lead to.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::importers::{Importer, Importers};
use super::unread;
use crate::finding::{Problem, ProblemKind};
use crate::matcher::{Remarks, TreeContext};
use crate::repo::imports::{Family, FileId, Import, Target, Usage};
use crate::source::{RelPath, path};
use crate::tree::Entry;

pub(super) struct Graph<'a> {
    tree_context: &'a TreeContext<'a>,
    skip: &'a [Usage],
    importers: BTreeSet<FileId>,
    /// By file, for those that were read.
    imports: Vec<Option<Arc<Importer>>>,
}

/// Which files a rule needs to have read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    /// Those that it reports on.
    Direct,
    /// Also all that those lead to.
    Chains,
    /// All in its scope, whatever the path arguments, and all that those lead to.
    Everything,
}

/// One import and one file that it leads to, if any.
#[derive(Clone, Copy)]
pub(super) struct Link<'a> {
    pub(super) from: FileId,
    pub(super) to: Option<FileId>,
    pub(super) import: &'a Import,
}

impl<'a> Graph<'a> {
    pub(super) fn load(tree_context: &'a TreeContext<'a>, skip: &'a [Usage], reach: Reach) -> Self {
        let entries = tree_context.repo.tree.entries();
        let importers = tree_context.files.iter().map(|it| tree_context.repo.file_id(it)).collect();
        let mut graph = Self { tree_context, skip, importers, imports: vec![None; entries.len()] };
        let is_start =
            |&file: &FileId| reach == Reach::Everything || (tree_context.wanted)(&entries[file]);
        let mut wave: Vec<_> = graph.importers().filter(is_start).collect();
        let mut is_met = vec![false; entries.len()];
        wave.iter().for_each(|&file| is_met[file] = true);
        Importers::with(tree_context, |reader| {
            while !wave.is_empty() {
                for (file, importer) in reader.read(&wave, &|file| graph.can_read(file)) {
                    graph.imports[file] = Some(importer);
                }
                let next = wave.iter().filter(|_| reach != Reach::Direct);
                let next = next.flat_map(|&file| graph.links(file)).filter_map(|link| link.to);
                wave = next
                    .filter(|&file| !std::mem::replace(&mut is_met[file], true))
                    .filter(|&file| graph.family(file).is_some())
                    .collect();
            }
        });
        graph.remark();
        graph
    }

    fn remark(&self) {
        let read = || {
            self.imports
                .iter()
                .zip(self.entries())
                .filter_map(|(it, entry)| Some((it.as_ref()?, entry)))
        };
        let counts = read().map(|(importer, entry)| {
            let imports = importer.resolved.imports.iter();
            (&entry.path, imports.filter(|import| import.target == Target::Unresolved).count())
        });
        let counts = counts.filter(|it| it.1 > 0).map(|(path, count)| (path.clone(), count));
        let importers = read().map(|(it, entry)| {
            let is_in_scope = self.is_importer(self.tree_context.repo.file_id(entry));
            (entry.path.as_str(), is_in_scope, &it.resolved)
        });
        self.tree_context.remark(Remarks {
            problems: unread::problems(self.tree_context, importers),
            unresolved_imports: Some(counts.collect()),
            ..Remarks::default()
        });
    }

    /// A file outside the rule's scope must not fail the run, since no `exclude` could fix that.
    fn can_read(&self, file: FileId) -> bool {
        if self.is_importer(file) {
            return true;
        }
        let size = self.tree_context.repo.tree.size(self.entry(file));
        let is_readable = size.is_ok_and(|size| size <= self.tree_context.limits.max_file_size);
        if !is_readable {
            let message = "chains of imports were not followed through this file: it is too large or cannot be read";
            self.tree_context.problem(Problem::at(
                self.path(file),
                ProblemKind::NotFollowed,
                message,
            ));
        }
        is_readable
    }

    pub(super) fn entries(&self) -> &'a [Entry] {
        self.tree_context.repo.tree.entries()
    }

    fn entry(&self, file: FileId) -> &'a Entry {
        &self.entries()[file]
    }

    pub(super) fn path(&self, file: FileId) -> &'a RelPath {
        &self.entry(file).path
    }

    pub(super) fn family(&self, file: FileId) -> Option<Family> {
        let by_name = || self.entry(file).names().find_map(|name| Family::of(name));
        self.imports[file].as_ref().and_then(|importer| importer.family).or_else(by_name)
    }

    /// The files in the rule's scope.
    pub(super) fn importers(&self) -> impl Iterator<Item = FileId> {
        self.importers.iter().copied()
    }

    pub(super) fn is_importer(&self, file: FileId) -> bool {
        self.importers.contains(&file)
    }

    pub(super) fn all_links(&self) -> impl Iterator<Item = Link<'_>> {
        (0..self.imports.len()).flat_map(|file| self.links(file))
    }

    /// What a file imports, without itself and without what the rule skips.
    pub(super) fn links(&self, from: FileId) -> impl Iterator<Item = Link<'_>> {
        let imports = self.imports[from].iter().flat_map(|importer| &importer.resolved.imports);
        imports
            .filter(|import| !import.site.usage.iter().any(|usage| self.skip.contains(usage)))
            .flat_map(move |import| {
                let files = match &import.target {
                    Target::Files(files) => &files[..],
                    Target::Outside | Target::Unresolved => &[],
                };
                let ends = files.iter().copied().map(Some).chain(files.is_empty().then_some(None));
                ends.map(move |to| Link { from, to, import })
            })
            .filter(move |link| link.to != Some(from))
    }

    /// Where a link leads, as people would name it: Go imports folders.
    pub(super) fn destination(&self, link: &Link<'_>) -> String {
        match link.to {
            Some(file) if self.family(file) == Some(Family::Go) => {
                match path::parent(self.path(file)) {
                    "" => ".".to_owned(),
                    folder => folder.to_owned(),
                }
            }
            Some(file) => self.path(file).to_string(),
            None => link.import.name.clone(),
        }
    }

    /// Says that part of the rule has nothing to act on.
    pub(super) fn idle(&self, cause: &str) {
        let message =
            format!("{cause}, so that part of the rule checks nothing. Fix or remove it.");
        self.tree_context.problem(Problem::at(
            &self.tree_context.anchor,
            ProblemKind::NothingToCheck,
            message,
        ));
    }
}
