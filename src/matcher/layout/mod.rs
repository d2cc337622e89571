//! `[layout]`: which files may and must exist, what they are called, and how large they are.

mod immutable;
mod naming;
mod size;
mod subject;
mod unique;
mod wanted;

use std::collections::BTreeSet;

use rayon::prelude::*;
use regex::Regex;

use self::naming::Naming;
use self::subject::{Subject, named_files, path_captures};
use self::wanted::Wanted;
use super::folders::Folders;
use super::{Captures, Check, Hit, Identity, Matcher, TreeContext, TreeMatcher};
use crate::parse::data::Value;
use crate::parse::fields::{Field, Table};
use crate::source::{Globs, RelPath, path};
use crate::tree::{Found, Tree};

const DEMANDS: &[&str] = &[
    "forbid",
    "allow",
    "require",
    "companion",
    "never_beside",
    "name",
    "case",
    "max_lines",
    "max_bytes",
    "unique",
    "immutable",
];
/// Each other key, with the demands that it can refine.
const REFINEMENTS: &[(&str, &[&str])] = &[
    ("in", &["require", "name", "case", "unique"]),
    ("match", &["companion", "never_beside", "unique"]),
    ("symlink", &["companion"]),
];

struct Layout {
    demand: Demand,
    /// The folders that the demand is made of, in place of the files.
    folders: Option<Folders>,
    /// Picks the files, and names parts of their paths.
    pattern: Option<Regex>,
    captures: Captures,
}

enum Demand {
    /// `None` forbids the whole scope.
    Forbid(Option<Globs>),
    Allow(Globs),
    Naming(Naming),
    Require(Vec<Wanted>),
    /// The opposite of a companion: the file is wrong where one of these exists.
    NeverBeside(Vec<Wanted>),
    Companion {
        wanted: Vec<Wanted>,
        symlink: bool,
    },
}

pub(super) fn compile(field: Field<'_>) -> Option<Matcher> {
    let refinements = REFINEMENTS.iter().map(|refinement| refinement.0);
    let table = field.table(&DEMANDS.iter().copied().chain(refinements).collect::<Vec<_>>())?;
    let chosen = table.exactly_one(DEMANDS)?;
    refuse_misplaced(table, chosen.key);
    let pattern = table.read("match", Field::regex);
    let folders = table.read("in", Folders::read);
    let is_of_root = chosen.key == "require" && table.get("in").is_none();
    let mut captures =
        if is_of_root { Captures::default() } else { path_captures(pattern.as_ref()) };
    let wanted = || chosen.one_or_more(|item| Wanted::read(item, &captures));
    let demand = match chosen.key {
        "max_lines" => return size::compile_lines(chosen),
        "max_bytes" => return size::compile_bytes(chosen),
        "unique" => return unique::compile(chosen, pattern, folders),
        "immutable" => return read_files(chosen).map(immutable::matcher),
        "forbid" => Demand::Forbid(read_files(chosen)?),
        "allow" => Demand::Allow(chosen.some_globs()?),
        "name" => Demand::Naming(Naming::Regex(chosen.regex()?)),
        "case" => Demand::Naming(Naming::read_cases(chosen)?),
        "require" => Demand::Require(wanted()?),
        "never_beside" => Demand::NeverBeside(wanted()?),
        _ => {
            let symlink = table.read("symlink", Field::boolean).unwrap_or(false);
            Demand::Companion { wanted: wanted()?, symlink }
        }
    };
    if matches!(demand, Demand::Require(_) | Demand::Companion { .. }) {
        captures.names.insert("MISSING".to_owned());
    }
    Some(Matcher::WholeTree(Box::new(Layout { demand, folders, pattern, captures })))
}

/// Globs, or `true` for the whole scope.
fn read_files(field: Field<'_>) -> Option<Option<Globs>> {
    match field.node.value {
        Value::Bool(true) => Some(None),
        Value::Bool(false) => field.error(
            format!("`{} = false` checks nothing", field.key),
            "Write `true`, or globs. To switch the rule off, add it to `ignore` in goldsweep.toml.",
        ),
        _ => field.some_globs().map(Some),
    }
}

fn refuse_misplaced(table: Table<'_>, demand: &str) {
    for (key, demands) in REFINEMENTS.iter().filter(|known| !known.1.contains(&demand)) {
        if let Some(field) = table.get(key) {
            field.key_error::<()>(
                format!("`{key}` has no effect on `{demand}`"),
                format!("Remove it. It goes with: {}.", demands.join(", ")),
            );
        }
    }
}

impl Check for Layout {
    fn reads(&self, path: &str) -> bool {
        self.pattern.as_ref().is_none_or(|pattern| pattern.is_match(path))
    }

    fn captures(&self) -> Captures {
        self.captures.clone()
    }
}

impl TreeMatcher for Layout {
    fn reads_content(&self) -> bool {
        false
    }

    fn run(&self, tree_context: &TreeContext) -> Vec<(RelPath, Hit)> {
        let files = named_files(tree_context);
        let folders: BTreeSet<_> = match (&self.folders, &self.demand) {
            (Some(_), _) => files.iter().flat_map(|entry| path::ancestors(&entry.path)).collect(),
            (None, Demand::Require(_)) => [""].into(),
            (None, _) => {
                let hits = files.par_iter().flat_map_iter(|entry| {
                    let hits = self.check(&entry.path, tree_context.repo.tree);
                    hits.into_iter().map(|hit| (entry.path.clone(), hit))
                });
                return hits.collect();
            }
        };
        let is_named = |folder: &&str| self.folders.as_ref().is_none_or(|all| all.is_match(folder));
        let mut hits = Vec::new();
        for folder in folders.into_iter().filter(is_named) {
            for mut hit in self.check(folder, tree_context.repo.tree) {
                let what =
                    if let Identity::Text(what) = &hit.identity { what.as_str() } else { "" };
                hit.identity = Identity::Text(format!("{folder}\0{what}"));
                hit.subject = Some(folder.into());
                hits.push((tree_context.anchor.clone(), hit));
            }
        }
        hits
    }
}

impl Layout {
    fn check(&self, path: &str, tree: &Tree) -> Vec<Hit> {
        let groups = self.pattern.as_ref().and_then(|pattern| pattern.captures(path));
        let subject = Subject { path, groups };
        let hit = || subject.hit(&path_captures(self.pattern.as_ref()));
        let hit_if = |is_broken: bool| is_broken.then(hit).into_iter().collect();
        let (wanted, folder, symlink) = match &self.demand {
            Demand::Forbid(globs) => {
                return hit_if(globs.as_ref().is_none_or(|g| g.is_match(path)));
            }
            Demand::Allow(globs) => return hit_if(!globs.is_match(path)),
            Demand::Naming(naming) => return hit_if(!naming.accepts(path::file_name(path))),
            Demand::NeverBeside(others) => {
                let is_other =
                    |found: &str| found != path && !matches!(tree.resolve(found), Found::Missing);
                let folder = path::parent(path);
                return hit_if(
                    others.iter().any(|one| one.exists(tree, folder, &subject, is_other)),
                );
            }
            Demand::Require(wanted) => (wanted, path, false),
            Demand::Companion { wanted, symlink } => (wanted, path::parent(path), *symlink),
        };
        let will_do = |found: &str| match tree.resolve(found) {
            // Either of the two may be the link.
            Found::Entry(target) if symlink => {
                matches!(tree.resolve(path), Found::Entry(own) if own.path == target.path)
            }
            Found::Missing => false,
            _ => !symlink,
        };
        let missing = wanted.iter().filter(|one| !one.exists(tree, folder, &subject, will_do));
        missing
            .map(|one| Hit {
                identity: Identity::Text(one.written().to_owned()),
                ..hit().capturing("MISSING", one.describe(folder, &subject))
            })
            .collect()
    }
}
