//! Holds a pattern to the literals of its edits, where those may decide whether the correction applies.
//!
//! `a.startsWith('/')` can become `a[0] === '/'` only because the string has one character.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::generalise::{Way, literal, one_of, way_to};
use super::pair::Pair;
use super::shapes::{self, Cluster, Form, Site};
use super::syntax::{Code, Id};
use super::tried::Tried;

/// What one metavariable stood for in each of the cluster's sites.
type Filling<'a> = Vec<(&'a Site, Id)>;

/// Those of the metavariables that stood for a literal in every site.
fn literal_holes<'a>(pairs: &[Pair], cluster: &'a Cluster) -> Vec<Filling<'a>> {
    let first = cluster.sites.first().filter(|_| cluster.shape.form == Form::Rewrite);
    let filling = |hole: usize| {
        let of_site = |site: &'a Site| {
            let (code, hash) = (&pairs[site.pair].old, *site.holes.get(hole)?);
            let is_it = |&id: &Id| code[id].hash == hash && code.is_literal(id);
            Some((site, code.subtree(site.old).find(is_it)?))
        };
        cluster.sites.iter().map(of_site).collect::<Option<Vec<_>>>()
    };
    (0..first.map_or(0, |site| site.holes.len())).filter_map(filling).collect()
}

/// What the node is to the code around it. `None` where any value will do: as what a call is given
/// or made on, or in a test of membership.
fn role(code: &Code, id: Id) -> Option<&'static str> {
    let parent = code[id].parent?;
    let takes_any = code.is_argument_list(parent)
        || code.is_entry(parent)
        || code.is_member(parent)
        || code[parent].children.iter().any(|&it| matches!(code[it].kind, "in" | "not in"));
    (!takes_any).then_some(code[parent].kind)
}

/// Lets the rule match only these literals. One that may not be shown costs the repair instead.
fn hold_to(pairs: &[Pair], filling: &Filling<'_>, cluster: &mut Cluster) {
    let mut seen: BTreeMap<Way, BTreeSet<String>> = BTreeMap::new();
    for &(site, id) in filling {
        let code = &pairs[site.pair].old;
        if !code.source.credentials(&code[id].span).is_empty() {
            cluster.sites.iter_mut().for_each(|site| site.replace = None);
            return;
        }
        seen.entry(way_to(code, site.old, id)).or_default().insert(literal(code, id));
    }
    let ways: Vec<Value> = seen.into_iter().map(|(way, values)| one_of(way, values)).collect();
    let condition = if let [only] = &ways[..] { only.clone() } else { json!({"any": ways}) };
    shapes::require(&mut cluster.shape.rule, condition);
}

/// Keeps the values of a literal that the edits moved to another role.
pub(super) fn keep_moved(pairs: &[Pair], cluster: &mut Cluster) {
    let is_moved = |&(site, id): &(&Site, Id)| {
        let (old, new) = (&pairs[site.pair].old, &pairs[site.pair].new);
        let mut parts = site.new.into_iter().flat_map(|root| new.subtree(root).skip(1));
        parts.any(|it| {
            new[it].hash == old[id].hash
                && new.is_literal(it)
                && role(new, it).is_some_and(|now| Some(now) != role(old, id))
        })
    };
    let whole = cluster.clone();
    for filling in literal_holes(pairs, &whole) {
        if filling.iter().any(is_moved) {
            hold_to(pairs, &filling, cluster);
        }
    }
}

/// The cluster with the values seen, if the same files keep matches with other literals.
pub(super) fn unlike_those_left(pairs: &[Pair], tried: &Tried) -> Option<Cluster> {
    if tried.obstacle().is_some() {
        return None;
    }
    let has_others = |filling: &Filling<'_>| {
        let Some(&(site, id)) = filling.first() else { return false };
        let way = way_to(&pairs[site.pair].old, site.old, id);
        let is_seen =
            |hash| filling.iter().any(|&(site, id)| pairs[site.pair].old[id].hash == hash);
        tried.left.iter().any(|(pair, span)| {
            let code = &pairs[*pair].new;
            let down = |id: Id, place: &usize| code.named_children(id).get(*place).copied();
            let value = code.covering(span).and_then(|root| way.iter().try_fold(root, down));
            value.is_some_and(|id| code.is_literal(id) && !is_seen(code[id].hash))
        })
    };
    // Sentences are data, which no correction depends on.
    let is_sentence =
        |&(site, id): &(&Site, Id)| pairs[site.pair].old.text(id).split(' ').count() > 2;
    let mut fillings = literal_holes(pairs, &tried.cluster).into_iter();
    let filling = fillings.find(|it| has_others(it) && !it.iter().any(is_sentence))?;
    let mut cluster = tried.cluster.clone();
    hold_to(pairs, &filling, &mut cluster);
    Some(cluster)
}
