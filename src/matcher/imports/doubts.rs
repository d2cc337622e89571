//! Names the unresolved imports on which a rule's verdict could depend, one line for all alike.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::boundary::{Boundary, Siblings};
use super::graph::{Graph, Link};
use crate::finding::{Problem, ProblemKind};
use crate::matcher::TreeContext;
use crate::repo::imports::{Cause, Doubt, Family, FileId, Places, Target};
use crate::source::words;

const MAX_NAMED_FILES: usize = 3;
const MAX_NAME_CHARS: usize = 80;

pub(super) struct Doubts<'g> {
    tree_context: &'g TreeContext<'g>,
    graph: &'g Graph<'g>,
    links: Vec<(Link<'g>, Family, &'g Doubt)>,
    /// What each of `links` could do, by its index.
    risks: BTreeMap<usize, String>,
}

impl<'g> Doubts<'g> {
    /// With `are_flagged`, the rule has a finding for each unresolved name in its scope.
    pub(super) fn new(
        tree_context: &'g TreeContext<'g>,
        graph: &'g Graph<'g>,
        are_flagged: bool,
    ) -> Self {
        let is_news = |link: &Link<'_>| {
            let is_flagged = are_flagged
                && graph.is_importer(link.from)
                && link.import.target == Target::Unresolved
                && !link.import.name.is_empty();
            let is_touched = |changed: &[_]| changed.binary_search(graph.path(link.from)).is_ok();
            !is_flagged && tree_context.changed().is_none_or(is_touched)
        };
        let links = graph
            .all_links()
            .filter_map(|link| Some((link, link.import.doubt.as_ref()?)))
            .filter(|(link, _)| is_news(link))
            .filter_map(|(link, doubt)| Some((link, graph.family(link.from)?, doubt)));
        Self { tree_context, graph, links: links.collect(), risks: BTreeMap::new() }
    }

    pub(super) fn weigh(&mut self, boundary: &dyn Boundary, indirect: bool) {
        if self.links.is_empty() {
            return;
        }
        let graph = self.graph;
        let all: BTreeSet<_> = graph.importers().filter_map(|file| boundary.side(file)).collect();
        let mut known = HashMap::new();
        for (index, &(link, family, doubt)) in self.links.iter().enumerate() {
            let sides = match boundary.side(link.from) {
                Some(side) if graph.is_importer(link.from) => vec![side],
                None if indirect => Vec::from_iter(all.iter().copied()),
                _ => continue,
            };
            // One that is a finding already needs no second word.
            if sides.iter().any(|&side| boundary.forbids(side, &link).is_some()) {
                continue;
            }
            let risk = known
                .entry((boundary.side(link.from), family, &doubt.places))
                .or_insert_with(|| {
                    let forbidden = |file: &str| {
                        let reason =
                            sides.iter().find_map(|&side| boundary.forbids_path(side, file))?;
                        // The extension of a file that is not there is only assumed.
                        let place = file.rsplit_once('.').map_or(file, |(place, _)| place);
                        Some(format!("may lead to {place}, and {reason}"))
                    };
                    let direct = |to: FileId| {
                        let link = Link { to: Some(to), ..link };
                        let (to, reason) =
                            sides.iter().find_map(|&side| boundary.forbids(side, &link))?;
                        Some(format!("may lead to {to}, and {reason}"))
                    };
                    let onward = |to: FileId| {
                        (indirect && boundary.side(to).is_none() && graph.family(to).is_some())
                            .then(|| format!("may lead to {} and on from there", graph.path(to)))
                    };
                    let files = self.tree_context.repo.candidates(family, &doubt.places);
                    let absent = match &doubt.places {
                        Places::At(paths) => paths.iter().find_map(|file| forbidden(file)),
                        _ => None,
                    };
                    absent
                        .or_else(|| files.iter().copied().find_map(direct))
                        .or_else(|| files.iter().copied().find_map(onward))
                });
            if let Some(risk) = risk {
                self.risks.entry(index).or_insert_with(|| risk.clone());
            }
        }
    }

    /// Computed names are left out: nearly every one could close some cycle.
    pub(super) fn weigh_cycles(&mut self, parts: Option<&Siblings<'_>>) {
        let graph = self.graph;
        let mut known = HashMap::new();
        for (index, &(link, family, doubt)) in self.links.iter().enumerate() {
            let own = parts.map(|parts| parts.side(link.from));
            if doubt.cause == Cause::Computed || own == Some(None) {
                continue;
            }
            let could_close = |&to: &FileId| {
                graph.family(to).is_some()
                    && parts
                        .is_none_or(|parts| parts.side(to).is_some() && Some(parts.side(to)) != own)
            };
            let to = known.entry((own, family, &doubt.places)).or_insert_with(|| {
                let files = self.tree_context.repo.candidates(family, &doubt.places);
                files.into_iter().filter(could_close).take(2).collect::<Vec<_>>()
            });
            if let Some(&to) = to.iter().find(|&&to| to != link.from) {
                let risk = || format!("may close a cycle through {}", graph.path(to));
                self.risks.entry(index).or_insert_with(risk);
            }
        }
    }

    pub(super) fn tell(self) {
        let mut alike: HashMap<_, Vec<_>> = HashMap::new();
        for (&index, risk) in &self.risks {
            let (link, family, doubt) = self.links[index];
            alike.entry((doubt.cause, family)).or_default().push((link, risk));
        }
        for ((cause, family), group) in alike {
            let Some(((first, risk), others)) = group.split_first() else { continue };
            let subject = match first.import.name.as_str() {
                "" => "a computed name".to_owned(),
                name => format!("`{}`", words::one_line(name, MAX_NAME_CHARS)),
            };
            let message = format!(
                "the import of {subject} at line {} could not be resolved: it {risk}. {}{}",
                first.import.site.line,
                self.likewise(others.iter().map(|(link, _)| link.from).collect()),
                help(cause, family),
            );
            let path = self.graph.path(first.from);
            self.tree_context.problem(Problem::at(path, ProblemKind::UnresolvedImport, message));
        }
    }

    fn likewise(&self, mut importers: Vec<FileId>) -> String {
        if importers.is_empty() {
            return String::new();
        }
        let imports = words::count(importers.len(), "more import");
        importers.dedup();
        let named =
            importers.iter().take(MAX_NAMED_FILES).map(|&file| self.graph.path(file).as_str());
        let rest = match importers.len().saturating_sub(MAX_NAMED_FILES) {
            0 => String::new(),
            rest => format!(" and {}", words::count(rest, "more file")),
        };
        format!("So for {imports}, in {}{rest}. ", Vec::from_iter(named).join(", "))
    }
}

fn help(cause: Cause, family: Family) -> &'static str {
    match (cause, family) {
        (Cause::Missing, _) => "No such file is in the file set: perhaps a build writes it.",
        (Cause::Computed, _) => "Write the name out, or at least its folder.",
        (Cause::Entry, _) => "Name the package's source in the `exports` of its package.json.",
        (Cause::Unknown, Family::JavaScript) => {
            "Repeat an alias under `paths` in tsconfig.json or jsconfig.json, or declare a package in package.json."
        }
        (Cause::Unknown, Family::Python) => {
            "In pyproject.toml, name its source folder or declare its package."
        }
        (Cause::Unknown, Family::Rust) => "Write its path from `crate`.",
        (Cause::Unknown, Family::Go) => "Put the module's go.mod into the file set.",
    }
}
