//! Tries each cluster's pattern on the code before and after the fix, and keeps the few that
//! explain the most edits.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use rayon::prelude::*;
use serde_json::{Value, json};

use super::context::Context;
use super::pair::Pair;
use super::shapes::{Cluster, Form, LOCAL_ORDER, Said, Site, is_file_of};
use super::syntax::Code;
use super::tried::{Tried, edits_of};
use super::{generalise, values};
use crate::finding::{Finding, Problem};
use crate::parse::grammar::{self, Language};
use crate::rule::Rule;
use crate::scan::Snippets;
use crate::source::words::is_compound;
use crate::source::{Span, overlap};

/// A large commit has thousands of edits that are like no other.
const MAX_SINGLES: usize = 500;
/// With fewer edits than this, what the fix left beside them says nothing.
const MIN_FOR_CONTRAST: usize = 3;
/// A local name that is renamed alike in this many files is a convention.
const MIN_FILES_FOR_LOCAL: usize = 3;

/// The `[syntax]` table for a cluster. `widely` takes in JavaScript along with TypeScript.
pub(super) fn matcher_of(cluster: &Cluster, widely: bool) -> Value {
    let language = match cluster.language {
        Language::JavaScript | Language::TypeScript | Language::Tsx if widely => {
            json!(["typescript", "javascript"])
        }
        Language::Tsx => json!("typescript"),
        language => json!(grammar::name_of(language)),
    };
    json!({"language": language, "rule": cluster.shape.rule, "transform": cluster.shape.transform})
}

pub(super) fn probe(context: Context<'_>, id: &str, cluster: &Cluster) -> Option<(Rule, Value)> {
    [true, false].into_iter().find_map(|widely| {
        let matcher = matcher_of(cluster, widely);
        Some((context.probe(id, "syntax", &matcher)?, matcher))
    })
}

pub(super) fn choose(
    context: Context<'_>,
    pairs: &[Pair],
    mut clusters: Vec<Cluster>,
    said: &Said,
) -> (Vec<Tried>, Vec<Problem>) {
    clusters
        .retain(|cluster| !cluster.shape.is_nameless() || cluster.sites.len() >= MIN_FOR_CONTRAST);
    clusters.sort_by_key(|cluster| {
        (Reverse(cluster.sites.len()), !cluster.shape.is_stated, cluster.shape.order)
    });
    clusters.truncate(clusters.partition_point(|cluster| cluster.sites.len() > 1) + MAX_SINGLES);
    for cluster in &mut clusters {
        generalise::keep_shared(pairs, cluster, said);
        values::keep_moved(pairs, cluster);
    }
    let (mut tried, problems) = try_all(context, pairs, clusters);
    let spelt_out: HashSet<_> =
        tried.iter().filter(|it| it.only_spells_out()).flat_map(Tried::edits).collect();
    tried.retain(|it| {
        it.edits().next().is_none() || !it.edits().all(|edit| spelt_out.contains(&edit))
    });
    let mut narrowed: Vec<_> =
        tried.iter().filter_map(|attempt| generalise::narrowed(pairs, attempt)).collect();
    tried.retain(|attempt| {
        let held = values::unlike_those_left(pairs, attempt);
        let stays = held.is_none();
        narrowed.extend(held);
        stays
    });
    let (narrowed, more_problems) = try_all(context, pairs, narrowed);
    tried.extend(narrowed);
    tried.retain(|attempt| {
        let is_local = attempt.cluster.shape.form == Form::Rename
            && attempt.cluster.shape.order >= LOCAL_ORDER;
        !is_local
            || (attempt.files() >= MIN_FILES_FOR_LOCAL && is_compound(&attempt.cluster.shape.shown))
    });
    (cover(pairs, tried, said), [problems, more_problems].concat())
}

fn try_all(
    context: Context<'_>,
    pairs: &[Pair],
    clusters: Vec<Cluster>,
) -> (Vec<Tried>, Vec<Problem>) {
    let side = |of: fn(&Pair) -> &Code| {
        Snippets::new(pairs.iter().map(|pair| (pair.path.as_str(), of(pair).source.text())))
            .into_tree()
    };
    let trees = [side(|pair| &pair.old), side(|pair| &pair.new)];
    let compile =
        |(index, cluster)| Some((probe(context, &format!("p{index}"), &cluster)?.0, cluster));
    let compiled: Vec<_> = clusters.into_par_iter().enumerate().filter_map(compile).collect();
    let [before, after] =
        trees.each_ref().map(|tree| context.scan(tree, compiled.iter().map(|(rule, _)| rule)));
    let index_of: HashMap<_, _> = pairs.iter().map(|pair| pair.path.as_str()).zip(0..).collect();
    let judge = |(rule, mut cluster): (Rule, Cluster)| {
        let location = |finding: &Finding| {
            Some((*index_of.get(finding.path.as_str())?, finding.location.span.clone()))
        };
        let caught: Vec<(usize, Span)> = before.of(&rule).iter().filter_map(location).collect();
        cluster.sites.retain(|site| {
            let span = &pairs[site.pair].old[site.old].span;
            caught.iter().any(|(pair, hit)| *pair == site.pair && overlap(span, hit))
        });
        let is_written = |(pair, span): &(usize, Span)| {
            pairs[*pair].wrote(pairs[*pair].new.source.position(span.start).line)
        };
        let edited: HashSet<_> = cluster.sites.iter().map(|site| site.pair).collect();
        // The module that takes another's place may well import that one.
        let successor = cluster.after().filter(|_| cluster.shape.form == Form::Import);
        let is_elsewhere = |finding: &&Finding| {
            !successor.as_ref().is_some_and(|module| is_file_of(module, &finding.path))
        };
        let (on_corrected, mut left): (Vec<_>, Vec<_>) =
            after.of(&rule).iter().filter(is_elsewhere).filter_map(location).partition(is_written);
        left.retain(|(pair, _)| edited.contains(pair));
        (!cluster.sites.is_empty()).then_some(Tried { cluster, caught, on_corrected, left })
    };
    let tried = compiled.into_iter().filter_map(judge).collect();
    (tried, [before.problems, after.problems].concat())
}

/// Where a name was given up, patterns for its single uses give way to the one for all of them.
fn widen(pairs: &[Pair], chosen: &mut Vec<Tried>, whole: Tried, said: &Said) {
    let Some(name) = whole.cluster.shape.names.last() else { return };
    let is_part = |it: &Tried| {
        it.cluster.shape.names.contains(name) && whole.catches(pairs, &it.cluster.sites)
    };
    let has_detail = |it: &Tried| {
        let details = lazy_regex::regex!(r#""[^"]+"|'[^']+'|\w+=\w"#).find(&it.cluster.shape.shown);
        is_compound(name) && details.is_some_and(|it| !said.mentions(it.as_str()))
    };
    let parts: Vec<_> = chosen.iter().filter(|it| is_part(it)).collect();
    let is_whole = |it: &&Tried| it.cluster.shape.is_given_up && it.obstacle().is_none();
    if !parts.iter().any(is_whole) && (parts.len() > 1 || parts.iter().any(|it| has_detail(it))) {
        chosen.retain(|it| !is_part(it));
        chosen.push(whole);
    }
}

/// Takes the best pattern, then the best for the edits that remain, and so on.
fn cover(pairs: &[Pair], mut tried: Vec<Tried>, said: &Said) -> Vec<Tried> {
    tried.sort_by_cached_key(|attempt| {
        let (cluster, sites) = (&attempt.cluster, attempt.cluster.sites.len());
        let is_doubtful = sites >= MIN_FOR_CONTRAST && attempt.leaves_many();
        let edits = attempt.edits().collect::<BTreeSet<_>>().len();
        let shape = &cluster.shape;
        let is_uniform = cluster.is_uniform() || shape.form == Form::DeletedArgument;
        // What the subject speaks against is one mistake, however each place was put right.
        let is_ragged = sites > 1 && (shape.is_particular || !(is_uniform || shape.is_lead()));
        let quality = (attempt.obstacle().is_some(), sites == 1, is_doubtful, is_ragged);
        let fit = (shape.is_particular, !is_uniform);
        // A pattern that tells what became of its places is worth a few of them.
        let weight = match shape.is_particular {
            true => 3 * sites,
            false => edits * if is_uniform { 4 } else { 3 },
        };
        (quality, Reverse(weight), fit, shape.order, attempt.left.len())
    });
    let mut covered = HashSet::new();
    let (mut chosen, mut wholes): (Vec<Tried>, Vec<Tried>) = Default::default();
    for candidate in tried {
        let sites = &candidate.cluster.sites;
        let is_new = |site: &&Site| edits_of(site).all(|edit| !covered.contains(&edit));
        // Several modules may be swapped in what the diff takes for one edit.
        let is_import = candidate.cluster.shape.form == Form::Import;
        if !is_import && sites.iter().filter(is_new).count() * 2 <= sites.len() {
            let is_whole = candidate.cluster.shape.is_given_up && candidate.obstacle().is_none();
            wholes.extend(is_whole.then_some(candidate));
            continue;
        }
        let edits: HashSet<_> = candidate.edits().collect();
        if candidate.obstacle().is_none() && !is_import {
            chosen.retain(|earlier| !earlier.edits().all(|edit| edits.contains(&edit)));
        }
        covered.extend(edits.into_iter().filter(|_| !is_import));
        chosen.push(candidate);
    }
    wholes.into_iter().for_each(|whole| widen(pairs, &mut chosen, whole, said));
    chosen.sort_by_key(|attempt| Reverse(attempt.caught.len()));
    // A pattern adds nothing to a wider one that finds the same mistake in the same places.
    let mut kept: Vec<Tried> = Vec::new();
    for candidate in chosen {
        let (sites, removed) = (&candidate.cluster.sites, candidate.cluster.removed_names());
        let includes = |wider: &Tried| {
            let is_akin = wider.cluster.removed_names().iter().any(|name| removed.contains(name));
            candidate.caught.iter().all(|hit| wider.caught.contains(hit))
                && candidate.cluster.replace().is_none()
                || is_akin && wider.catches(pairs, sites)
        };
        if !kept.iter().filter(|wider| wider.obstacle().is_none()).any(includes) {
            kept.push(candidate);
        }
    }
    // A test that is half of a mistake is none by itself.
    let drafted = kept.iter().filter(|it| it.obstacle().is_none());
    let guards: Vec<_> = drafted.filter_map(|it| it.cluster.shape.guard.clone()).collect();
    kept.retain(|it| it.cluster.shape.names.last().is_none_or(|name| !guards.contains(name)));
    kept.sort_by_key(|attempt| Reverse(attempt.cluster.sites.len()));
    kept
}
