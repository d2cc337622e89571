//! The imports of a rule's files, and if need be of all the files that they lead to.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;

use crate::finding::{Problem, ProblemKind};
use crate::matcher::{CheckError, File, TreeContext};
use crate::repo::imports::{self, Family, FileId, Import, Resolved, Target, Usage, Written};
use crate::source::{RelPath, path};
use crate::tree::Entry;

/// The files that the rules of this scan have resolved so far.
#[derive(Default)]
struct ResolvedFiles(Mutex<HashMap<FileId, Arc<Importer>>>);

#[derive(Default)]
struct Importer {
    /// A script's or a notebook's is told by its content.
    family: Option<Family>,
    resolved: Resolved,
}

pub(super) struct Graph<'a> {
    tree_context: &'a TreeContext<'a>,
    skip: &'a [Usage],
    importers: BTreeSet<FileId>,
    imports: BTreeMap<FileId, Arc<Importer>>,
}

/// One import and one file that it leads to, if any.
#[derive(Clone, Copy)]
pub(super) struct Link<'a> {
    pub(super) from: FileId,
    pub(super) to: Option<FileId>,
    pub(super) import: &'a Import,
}

impl<'a> Graph<'a> {
    pub(super) fn load(tree_context: &'a TreeContext<'a>, skip: &'a [Usage], follow: bool) -> Self {
        let entries = tree_context.repo.tree.entries();
        let id = |entry: &&Entry| entries.partition_point(|other| other.path < entry.path);
        let importers: BTreeSet<_> = tree_context.files.iter().map(id).collect();
        let mut graph = Self { tree_context, skip, importers, imports: BTreeMap::new() };
        let resolved = tree_context.repo.memo(ResolvedFiles::default);
        let mut resolved = resolved.0.lock();
        let mut wave = graph.importers.clone();
        while !wave.is_empty() {
            let unread = wave.par_iter().filter(|file| !resolved.contains_key(file));
            let read: Vec<_> =
                unread.map(|&file| (file, graph.read(file).unwrap_or_default().into())).collect();
            resolved.extend(read);
            graph
                .imports
                .extend(wave.iter().filter_map(|file| Some((*file, resolved.get(file)?.clone()))));
            let next = wave.iter().filter(|_| follow).flat_map(|&file| graph.links(file));
            wave = next
                .filter_map(|link| link.to)
                .filter(|&file| !graph.imports.contains_key(&file) && graph.can_follow(file))
                .collect();
        }
        let all = resolved.values().flat_map(|importer| &importer.resolved.imports);
        let unresolved = all.filter(|import| import.target == Target::Unresolved);
        tree_context.count("unresolved_imports", unresolved.count());
        let unknowns: BTreeSet<_> =
            graph.imports.values().flat_map(|importer| importer.resolved.unknowns()).collect();
        for unknown in unknowns {
            // These files need not be in the rule's scope, so they must not fail the run.
            tree_context.problem(Problem { kind: ProblemKind::SyntaxError, ..unknown.0.clone() });
        }
        graph
    }

    fn read(&self, file: FileId) -> Option<Importer> {
        let entry = self.entry(file);
        let (family, written) = self.tree_context.fact("imports", entry, written_in)??;
        let resolved = self.tree_context.repo.resolve_imports(family, &entry.path, &written);
        Some(Importer { family: Some(family), resolved })
    }

    /// A file outside the rule's scope must not fail the run, since no `exclude` could fix that.
    fn can_follow(&self, file: FileId) -> bool {
        if self.family(file).is_none() {
            return false;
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
        self.imports.get(&file).and_then(|importer| importer.family).or_else(by_name)
    }

    /// The files in the rule's scope.
    pub(super) fn importers(&self) -> impl Iterator<Item = FileId> {
        self.importers.iter().copied()
    }

    pub(super) fn is_importer(&self, file: FileId) -> bool {
        self.importers.contains(&file)
    }

    pub(super) fn all_links(&self) -> impl Iterator<Item = Link<'_>> {
        self.imports.keys().flat_map(|&file| self.links(file))
    }

    /// What a file imports, without itself and without what the rule skips.
    pub(super) fn links(&self, from: FileId) -> impl Iterator<Item = Link<'_>> {
        let imports =
            self.imports.get(&from).into_iter().flat_map(|importer| &importer.resolved.imports);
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

/// The imports in all of a file's code, in source order. `None` if its language has no reader.
fn written_in(file: &File) -> Result<Option<(Family, Vec<Written>)>, CheckError> {
    let family = match (file.notebook(), file.host()) {
        (Some((notebook, _)), _) => notebook.kernel.and_then(Family::of_language),
        (None, Some(_)) => Some(Family::JavaScript),
        (None, None) => file.language().and_then(Family::of_language),
    };
    let Some(family) = family else { return Ok(None) };
    let words: &[&str] = match family {
        Family::JavaScript => &["import", "require", "from"],
        Family::Python | Family::Go => &["import"],
        Family::Rust => &["use", "::", "crate", "mod"],
    };
    file.needs_words(words);
    let mut written = Vec::new();
    for &language in file.languages() {
        if Family::of_language(language) == Some(family) {
            let asts = file.asts_in(language)?.into_iter();
            written.extend(asts.flat_map(|ast| imports::read(family, ast, file.source)));
        }
    }
    if file.host().is_some() {
        written.sort_by_key(|import| import.site.span.start);
        for import in &mut written {
            import.site.line = file.saved_line(import.site.span.start);
        }
    }
    Ok(Some((family, written)))
}
