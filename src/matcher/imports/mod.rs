//! `[imports]`: who may import whom.

mod boundary;
mod cycles;
mod doubts;
mod graph;
mod importers;
mod patterns;
mod unread;

use std::collections::{HashMap, HashSet};

use self::boundary::{Ban, Boundary, Layers, Siblings};
use self::doubts::Doubts;
use self::graph::{Graph, Link, Reach};
use self::patterns::{PackagePatterns, PathPatterns};
use super::{Capture, Captures, Check, Hit, Identity, Matcher, TreeContext, TreeMatcher};
use crate::finding::Evidence;
use crate::parse::data::Value;
use crate::parse::fields::{Field, Table};
use crate::repo::imports::{Family, Target, Usage};
use crate::source::RelPath;

const CHECKS: &[&str] =
    &["ban", "ban_packages", "ban_unresolved", "layers", "independent", "no_cycles"];
const OPTIONS: &[&str] = &["skip", "indirect", "exhaustive"];
/// Longer chains are cut short in the evidence.
const MAX_CHAIN: usize = 40;

struct Imports {
    ban: Option<PathPatterns>,
    ban_packages: Option<PackagePatterns>,
    ban_unresolved: bool,
    /// The highest first.
    layers: Vec<PathPatterns>,
    independent: Option<PathPatterns>,
    no_cycles: Option<Cycles>,
    skip: Vec<Usage>,
    indirect: bool,
    exhaustive: bool,
}

enum Cycles {
    OfFiles,
    OfParts(PathPatterns),
}

pub(super) fn compile(field: Field<'_>) -> Option<Matcher> {
    let table = field.table(&[CHECKS, OPTIONS].concat())?;
    let flag = |key| table.read(key, Field::boolean).unwrap_or(false);
    let imports = Imports {
        ban: table.read("ban", PathPatterns::read),
        ban_packages: table.read("ban_packages", PackagePatterns::read),
        ban_unresolved: flag("ban_unresolved"),
        layers: table.read("layers", read_layers).unwrap_or_default(),
        independent: table.read("independent", PathPatterns::read),
        no_cycles: table.read("no_cycles", |field| match field.node.value {
            Value::Bool(is_on) => is_on.then_some(Cycles::OfFiles),
            _ => PathPatterns::read(field).map(Cycles::OfParts),
        }),
        skip: table.read("skip", |field| field.each(Field::variant)).unwrap_or_default(),
        indirect: flag("indirect"),
        exhaustive: flag("exhaustive"),
    };
    if field.errors.is_empty() {
        needs_one_of(table, field, CHECKS);
        for (option, keys) in [
            ("indirect", &["ban", "ban_packages", "layers", "independent"][..]),
            ("exhaustive", &["layers"]),
        ] {
            if let Some(field) = table.get(option) {
                needs_one_of(table, field, keys);
            }
        }
    }
    Some(Matcher::WholeTree(Box::new(imports)))
}

fn needs_one_of(table: Table<'_>, field: Field<'_>, keys: &[&str]) {
    if keys.iter().filter_map(|key| table.get(key)).all(|key| key.node.value == Value::Bool(false))
    {
        field.key_error::<()>(
            format!("`{}` checks nothing as it stands", field.key),
            format!("Set one of: {}.", keys.join(", ")),
        );
    }
}

fn read_layers(field: Field<'_>) -> Option<Vec<PathPatterns>> {
    match field.each(PathPatterns::read)? {
        layers if layers.len() < 2 => field.error(
            "`layers` needs two layers or more",
            "List them from the top down, like [\"src/api\", \"src/core\"].",
        ),
        layers => Some(layers),
    }
}

/// An import that a rule forbids.
struct Breach<'a> {
    /// The offending import, then those through which it does harm.
    chain: Vec<Link<'a>>,
    /// The file or package that it must not reach.
    to: String,
    reason: String,
}

impl Check for Imports {
    fn reads(&self, path: &str) -> bool {
        Family::of(path).is_some()
    }

    fn reads_code(&self) -> bool {
        true
    }

    fn forbids_import(&self, from: &str, to: &str) -> bool {
        let layer = |file| {
            let holders = self.layers.iter().enumerate().rev();
            let holders =
                holders.filter_map(|(layer, it)| Some((layer, it.cover(file)?.part.len())));
            holders.max_by_key(|(_, length)| *length).map(|(layer, _)| layer)
        };
        let part = |file| {
            self.independent.as_ref()?.cover(file).filter(|it| !it.is_loose).map(|it| it.part)
        };
        self.ban.as_ref().is_some_and(|ban| ban.cover(to).is_some())
            || layer(from).zip(layer(to)).is_some_and(|(own, other)| other < own)
            || part(from).zip(part(to)).is_some_and(|(own, other)| own != other)
    }

    fn captures(&self) -> Captures {
        Captures::upper_case(&["FROM", "IMPORT", "TO"])
    }
}

impl TreeMatcher for Imports {
    fn run(&self, tree_context: &TreeContext) -> Vec<(RelPath, Hit)> {
        let reach = match self.no_cycles {
            Some(Cycles::OfParts(_)) => Reach::Everything,
            None if !self.indirect => Reach::Direct,
            _ => Reach::Chains,
        };
        let graph = Graph::load(tree_context, &self.skip, reach);
        let mut breaches = Vec::new();
        let mut hits = Vec::new();
        let mut doubts = Doubts::new(tree_context, &graph, self.ban_unresolved);
        let mut guard = |boundary: &dyn Boundary| {
            doubts.weigh(boundary, self.indirect);
            breaches.extend(boundary::breaches(&graph, boundary, self.indirect))
        };
        if self.ban.is_some() || self.ban_packages.is_some() {
            guard(&Ban::new(&graph, self.ban.as_ref(), self.ban_packages.as_ref()));
        }
        if !self.layers.is_empty() {
            let layers = Layers::new(&graph, &self.layers);
            guard(&layers);
            let strays =
                graph.importers().filter(|&file| self.exhaustive && layers.side(file).is_none());
            hits.extend(strays.map(|file| {
                let message = "This file is in none of the rule's layers.".to_owned();
                (graph.path(file).clone(), Hit { message: Some(message), ..Hit::at(0..0) })
            }));
        }
        if let Some(patterns) = &self.independent {
            guard(&Siblings::new(&graph, "independent", patterns));
        }
        match &self.no_cycles {
            Some(Cycles::OfFiles) => {
                doubts.weigh_cycles(None);
                breaches.extend(cycles::of_files(&graph));
            }
            Some(Cycles::OfParts(patterns)) => {
                let parts = Siblings::new(&graph, "no_cycles", patterns);
                doubts.weigh_cycles(Some(&parts));
                breaches.extend(cycles::of_parts(&graph, &parts));
            }
            None => {}
        }
        doubts.tell();
        if self.ban_unresolved {
            let links = graph.importers().flat_map(|file| graph.links(file));
            // A computed name is not known to be wrong.
            let lost = links.filter(|link| {
                link.import.target == Target::Unresolved && !link.import.name.is_empty()
            });
            breaches.extend(lost.map(|link| Breach {
                to: link.import.name.clone(),
                chain: vec![link],
                reason: "no file has this name".to_owned(),
            }));
        }
        hits.extend(distinct(&graph, breaches).iter().map(|breach| breach.hit(&graph)));
        hits
    }
}

/// Keeps one breach for each statement and thing that it reaches.
fn distinct<'g>(graph: &Graph<'_>, mut breaches: Vec<Breach<'g>>) -> Vec<Breach<'g>> {
    // A module with a file for each platform is still one module.
    let mut variants = HashMap::new();
    breaches.retain(|breach| {
        let Link { from, import, to } = breach.chain[0];
        graph.family(from) == Some(Family::Go)
            || *variants.entry((from, import.site.statement, &import.name)).or_insert(to) == to
    });
    breaches.sort_by_key(|breach| breach.chain[0].import.site.continues_import);
    let (mut statements, mut reached) = (HashSet::new(), HashSet::new());
    breaches.retain(|breach| {
        let Link { from, import, .. } = breach.chain[0];
        let is_first_in_file = reached.insert((from, breach.to.clone()));
        statements.insert((from, import.site.statement, breach.to.clone()))
            && (is_first_in_file || !import.site.continues_import)
    });
    breaches
}

impl Breach<'_> {
    fn hit(&self, graph: &Graph<'_>) -> (RelPath, Hit) {
        let Link { from, import, to } = self.chain[0];
        let step = |link: &Link<'_>| Evidence {
            message: format!("imports {}", graph.destination(link)),
            path: Some(graph.path(link.from).to_string()),
            line: Some(link.import.site.line),
        };
        let mut evidence = vec![Evidence::new(&self.reason)];
        if to.is_some() {
            evidence.extend(self.chain.iter().take(MAX_CHAIN).map(step));
        }
        if self.chain.len() > MAX_CHAIN {
            evidence.push(Evidence::new(format!("and {} more", self.chain.len() - MAX_CHAIN)));
        }
        let captures =
            [("FROM", graph.path(from).as_str()), ("IMPORT", &import.name), ("TO", &self.to)];
        let hit = Hit {
            captures: captures
                .map(|(name, text)| (name.to_owned(), Capture::Text(text.to_owned())))
                .into(),
            // Not the statement: taking one more name from the same module is no new dependency.
            identity: Identity::Text(if to.is_some() { &import.name } else { &self.to }.clone()),
            evidence,
            ..Hit::at(import.site.span.clone())
        };
        (graph.path(from).clone(), hit)
    }
}
