//! Bans, layers and independent siblings: each puts files on sides, and says what a side may not import.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap, VecDeque};

use super::Breach;
use super::graph::{Graph, Link};
use super::patterns::{Cover, PackagePatterns, PathPatterns};
use crate::repo::imports::FileId;

pub(super) trait Boundary {
    /// `None` for a file that the boundary does not bind.
    fn side(&self, file: FileId) -> Option<usize>;

    /// Why `side` may not reach where `link` leads: the name of what it reaches, and the reason.
    fn forbids(&self, side: usize, link: &Link<'_>) -> Option<(String, String)>;

    /// The reason why `side` may not reach a file at `path`, which need not exist.
    fn forbids_path(&self, side: usize, path: &str) -> Option<String>;
}

/// With `indirect`, a chain also counts if it passes only through files on no side. One that passes
/// through another file has its breach there.
pub(super) fn breaches<'g>(
    graph: &'g Graph<'_>,
    boundary: &dyn Boundary,
    indirect: bool,
) -> Vec<Breach<'g>> {
    let mut sides: BTreeMap<usize, Vec<FileId>> = BTreeMap::new();
    for file in graph.importers() {
        if let Some(side) = boundary.side(file) {
            sides.entry(side).or_default().push(file);
        }
    }
    let bridges: Vec<_> =
        graph.all_links().filter(|link| indirect && boundary.side(link.from).is_none()).collect();
    let into = by_destination(&bridges);
    let mut breaches = Vec::new();
    for (side, files) in sides {
        let ends = bridges.iter().copied().filter(|link| boundary.forbids(side, link).is_some());
        let routes = routes(&into, ends);
        for first in files.into_iter().flat_map(|file| graph.links(file)) {
            let mut chain = Vec::new();
            for link in std::iter::successors(Some(first), |link| routes.get(&link.to?).copied()) {
                chain.push(link);
                if let Some((to, reason)) = boundary.forbids(side, &link) {
                    breaches.push(Breach { chain, to, reason });
                    break;
                }
            }
        }
    }
    breaches
}

fn by_destination<'g>(links: &[Link<'g>]) -> HashMap<FileId, Vec<Link<'g>>> {
    let mut into: HashMap<_, Vec<_>> = HashMap::new();
    for link in links {
        if let Some(to) = link.to {
            into.entry(to).or_default().push(*link);
        }
    }
    into
}

/// For each file that leads to one of `ends`, the first link of a shortest way.
fn routes<'g>(
    into: &HashMap<FileId, Vec<Link<'g>>>,
    ends: impl Iterator<Item = Link<'g>>,
) -> HashMap<FileId, Link<'g>> {
    let mut routes = HashMap::new();
    let mut pending: VecDeque<_> = ends.collect();
    while let Some(link) = pending.pop_front() {
        if let Entry::Vacant(slot) = routes.entry(link.from) {
            slot.insert(link);
            pending.extend(into.get(&link.from).into_iter().flatten());
        }
    }
    routes
}

pub(super) struct Ban<'a> {
    graph: &'a Graph<'a>,
    patterns: Option<&'a PathPatterns>,
    files: Vec<Option<Cover<'a>>>,
    packages: Option<&'a PackagePatterns>,
}

impl<'a> Ban<'a> {
    pub(super) fn new(
        graph: &'a Graph<'a>,
        files: Option<&'a PathPatterns>,
        packages: Option<&'a PackagePatterns>,
    ) -> Self {
        Self {
            graph,
            patterns: files,
            files: files.map(|files| files.apply(graph, "ban")).unwrap_or_default(),
            packages,
        }
    }
}

impl Boundary for Ban<'_> {
    fn side(&self, file: FileId) -> Option<usize> {
        self.graph.is_importer(file).then_some(0)
    }

    fn forbids(&self, _: usize, link: &Link<'_>) -> Option<(String, String)> {
        if let Some(cover) = link.to.and_then(|to| *self.files.get(to)?) {
            return Some((self.graph.destination(link), banned(cover.glob)));
        }
        let (packages, family) = (self.packages?, self.graph.family(link.from)?);
        let name =
            link.import.packages.iter().find_map(|name| packages.banned_part(family, name))?;
        Some((name.to_owned(), banned(name)))
    }

    fn forbids_path(&self, _: usize, path: &str) -> Option<String> {
        Some(banned(self.patterns?.cover(path)?.glob))
    }
}

fn banned(name: &str) -> String {
    format!("`{name}` is banned")
}

pub(super) struct Layers<'a> {
    graph: &'a Graph<'a>,
    layers: &'a [PathPatterns],
    names: Vec<String>,
    /// Each file's layer, and the length of the path by which it belongs there.
    of_file: Vec<Option<(usize, usize)>>,
}

impl<'a> Layers<'a> {
    pub(super) fn new(graph: &'a Graph<'a>, layers: &'a [PathPatterns]) -> Self {
        let mut of_file = vec![None; graph.entries().len()];
        let mut matches_any = vec![false; layers.len()];
        for (layer, patterns) in layers.iter().enumerate() {
            for (held, cover) in of_file.iter_mut().zip(patterns.apply(graph, "layers")) {
                let Some(cover) = cover else { continue };
                matches_any[layer] = true;
                // Of two layers that hold a file, the inner one has it.
                if held.is_none_or(|(_, length)| length < cover.part.len()) {
                    *held = Some((layer, cover.part.len()));
                }
            }
        }
        let names: Vec<_> = layers.iter().map(PathPatterns::name).collect();
        for layer in (0..layers.len()).filter(|&layer| matches_any[layer]) {
            if !of_file.iter().flatten().any(|held| held.0 == layer) {
                graph.idle(&format!(
                    "every file of the layer `{}` belongs to another",
                    names[layer]
                ));
            }
        }
        Self { graph, layers, names, of_file }
    }

    fn reason(&self, side: usize, other: usize) -> Option<String> {
        (other < side)
            .then(|| format!("the layer `{}` is below `{}`", self.names[side], self.names[other]))
    }
}

impl Boundary for Layers<'_> {
    fn side(&self, file: FileId) -> Option<usize> {
        Some(self.of_file[file]?.0)
    }

    fn forbids(&self, side: usize, link: &Link<'_>) -> Option<(String, String)> {
        let reason = self.reason(side, self.side(link.to?)?)?;
        Some((self.graph.destination(link), reason))
    }

    fn forbids_path(&self, side: usize, path: &str) -> Option<String> {
        let layers = self.layers.iter().enumerate().rev();
        let holders = layers.filter_map(|(layer, patterns)| Some((layer, patterns.cover(path)?)));
        self.reason(side, holders.max_by_key(|(_, cover)| cover.part.len())?.0)
    }
}

/// The folders and modules that some globs name, each a side of its own.
pub(super) struct Siblings<'a> {
    graph: &'a Graph<'a>,
    patterns: &'a PathPatterns,
    pub(super) names: Vec<&'a str>,
    of_file: Vec<Option<usize>>,
}

impl<'a> Siblings<'a> {
    pub(super) fn new(graph: &'a Graph<'a>, key: &str, patterns: &'a PathPatterns) -> Self {
        let covers = patterns.apply(graph, key);
        let part = |cover: &Option<Cover<'a>>| {
            cover.filter(|cover| !cover.is_loose).map(|cover| cover.part)
        };
        let mut names: Vec<_> = covers.iter().filter_map(part).collect();
        names.sort_unstable();
        names.dedup();
        if names.len() < 2 && covers.iter().any(Option::is_some) {
            graph.idle(&format!(
                "`{key}` needs two folders or modules, and `{}` names fewer",
                patterns.name()
            ));
        }
        let of_file = covers.iter().map(|cover| names.binary_search(&part(cover)?).ok()).collect();
        Self { graph, patterns, names, of_file }
    }

    fn reason(&self, side: usize, other: &str) -> Option<String> {
        let own = self.names[side];
        (own != other).then(|| format!("`{own}` and `{other}` must be independent"))
    }
}

impl Boundary for Siblings<'_> {
    fn side(&self, file: FileId) -> Option<usize> {
        self.of_file[file]
    }

    fn forbids(&self, side: usize, link: &Link<'_>) -> Option<(String, String)> {
        let reason = self.reason(side, self.names[self.side(link.to?)?])?;
        Some((self.graph.destination(link), reason))
    }

    fn forbids_path(&self, side: usize, path: &str) -> Option<String> {
        self.reason(side, self.patterns.cover(path).filter(|cover| !cover.is_loose)?.part)
    }
}
