//! The ways in which code uses what a pattern matches. A fix vouches only for the ways that it shows.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::lesson::Spot;
use super::pair::Pair;
use super::shapes::{Cluster, Form};
use super::syntax::{Code, Id};
use crate::parse::grammar::{self, Language};
use crate::source::words::is_compound;
use crate::tree::{Tree, limits};

/// A repair of more files than this is not looked into, and so not offered.
const MAX_FILES: usize = 400;

pub(super) struct Uses {
    seen: BTreeSet<String>,
    /// Something else is called or named, so its arguments and its members matter.
    is_swap: bool,
    /// The pattern is a member of any value, whose name is all that hints at its type.
    minds_receiver: bool,
}

impl Uses {
    pub(super) fn of(pairs: &[Pair], cluster: &Cluster) -> Self {
        let shape = &cluster.shape;
        let is_member = lazy_regex::regex_is_match!(r"^\$A\.\w+(\(.*\))?$", &shape.shown)
            || shape.form == Form::Rename && !is_compound(&shape.shown);
        let is_typed = matches!(cluster.language, Language::Rust | Language::Go);
        let mut uses = Self {
            seen: BTreeSet::new(),
            is_swap: shape.form == Form::Import || !cluster.removed_names().is_empty(),
            minds_receiver: is_member
                && (is_typed || !shape.names.iter().any(|it| is_compound(it))),
        };
        let sites = cluster.sites.iter();
        uses.seen = sites.flat_map(|site| uses.at(&pairs[site.pair].old, site.old)).collect();
        uses
    }

    /// Whether each of `spots` uses it only as some corrected place did.
    pub(super) fn cover(&self, tree: &Tree, spots: &[Spot]) -> bool {
        let covers = |spots: &&[Spot]| {
            let text = tree.text_of(&spots[0].path, limits::HANDWRITTEN_CODE);
            let code = grammar::language_of(&spots[0].path).and_then(|it| Code::parse(it, text));
            let is_seen = |code: &Code, spot: &Spot| {
                code.covering(&spot.span).is_some_and(|id| self.at(code, id).is_subset(&self.seen))
            };
            code.is_some_and(|code| spots.iter().all(|spot| is_seen(&code, spot)))
        };
        let files: Vec<_> = spots.chunk_by(|a, b| a.path == b.path).collect();
        files.len() <= MAX_FILES && files.par_iter().all(covers)
    }

    fn at(&self, code: &Code, id: Id) -> BTreeSet<String> {
        if code.upwards(id).any(|id| code.is_import(id)) {
            return taken_by_import(code, id);
        }
        // `x == null` is not `x === null`.
        let constants = code.named_children(id).into_iter().filter(|&part| code.is_constant(part));
        let mut ways: BTreeSet<_> = constants.map(|part| code.text(part).to_owned()).collect();
        let parent = |id: Id| code[id].parent.unwrap_or(id);
        let named = if code.is_label(id) && code.is_member(parent(id)) { parent(id) } else { id };
        let used = if code.is_callee(named) { parent(named) } else { named };
        let member = if code.is_call(used) { used + 1 } else { used };
        if self.minds_receiver && code.is_member(member) {
            let receiver = code.leaves(member + 1).filter(|&leaf| code.is_name(leaf)).last();
            ways.insert(format!("of {}", receiver.map_or("", |leaf| code.text(leaf))));
        }
        if self.is_swap {
            ways.extend(member_taken(code, used));
            ways.extend(code.arguments(used).into_iter().flat_map(|list| arguments(code, list)));
        }
        ways
    }
}

fn member_taken(code: &Code, id: Id) -> Option<String> {
    let whole =
        code[id].parent.filter(|&whole| code.is_member(whole) && code.is_first_child(id))?;
    Some(format!(".{}", code.text(code.named_children(whole).pop()?)))
}

/// How many go by their place, and the names of the others, also in a table of options.
fn arguments(code: &Code, list: Id) -> Vec<String> {
    let (mut ways, mut count) = (Vec::new(), 0);
    for argument in code.named_children(list) {
        let is_table = code[argument].kind == "object";
        let entries = if is_table { code.named_children(argument) } else { vec![argument] };
        let is_spread =
            |id: Id| code[id].kind.contains("splat") || code.text(id).starts_with("...");
        let named =
            entries.into_iter().filter(|&id| is_table || code.is_entry(id) || is_spread(id));
        ways.extend(
            named.filter_map(|id| code.leaves(id).next()).map(|key| format!("{}=", code.text(key))),
        );
        count += usize::from(!code.is_entry(argument));
    }
    // The arguments of a macro are only tokens.
    ways.extend((code[list].kind != "token_tree").then(|| format!("{count} arguments")));
    ways
}

/// What the file takes from the module that the import at `id` names.
fn taken_by_import(code: &Code, id: Id) -> BTreeSet<String> {
    let imports = code.imports.iter().filter(|import| code.subtree(import.statement).contains(&id));
    let mut ways = BTreeSet::new();
    // A name in an import stands only for itself.
    for import in imports
        .filter(|_| code.imports.iter().all(|it| it.item.as_ref().is_none_or(|item| item.1 != id)))
    {
        let uses =
            code.leaves(0).filter(|&leaf| import.item.is_none() && code.text(leaf) == import.local);
        ways.extend(uses.filter_map(|leaf| member_taken(code, leaf)));
        ways.extend(import.item_name().map(|item| format!(".{item}")));
    }
    ways
}
