//! Gives each repair its import edits, so that whoever makes it from a report gets all of it.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::imports::{Editor, Plan};
use crate::finding::{Change, Edit, Finding, Location, Part, TextHash};
use crate::matcher::Limits;
use crate::source::{RelPath, Source, Span, secrets};
use crate::store::{Cache, CacheKey};
use crate::tree::Tree;

const MAX_UNCACHED_FILES: usize = 16;

/// Sets `whole` in the repairs that `is_wanted`, or declines them. Each is planned as if it were
/// the only one.
pub(crate) fn complete(
    tree: &Tree,
    cache: &Cache,
    limits: Limits,
    findings: &mut [Finding],
    is_wanted: impl Fn(&Finding) -> bool,
) {
    let mut by_file: BTreeMap<RelPath, Vec<(usize, Part<'_>)>> = BTreeMap::new();
    for (index, finding) in findings.iter().enumerate().filter(|(_, finding)| is_wanted(finding)) {
        finding
            .parts()
            .for_each(|(path, part)| by_file.entry(path).or_default().push((index, part)));
    }
    let editor = Editor::new(tree, cache, limits);
    let plan = |path: &RelPath, parts: &[(usize, Part<'_>)]| {
        let (entry, source) = (tree.get(path), tree.text_of(path, limits.max_file_size));
        // The file may have changed since the scan.
        let is_current = |edit: &Edit| {
            source
                .text()
                .get(edit.location.span.clone())
                .is_some_and(|old| TextHash::of(old) == edit.replaces)
        };
        let (current, stale): (Vec<(usize, Part<'_>)>, Vec<_>) = parts
            .iter()
            .partition(|(_, part)| entry.is_some() && part.edits.iter().all(is_current));
        let choices: Vec<_> = current.iter().map(|(_, part)| std::slice::from_ref(part)).collect();
        let plans =
            entry.map(|entry| editor.plan_each(entry, &source, &choices)).unwrap_or_default();
        let planned = current.into_iter().zip(plans).map(|((index, part), plan)| {
            let plan = plan.map_err(|mut refusals| refusals.swap_remove(0).1);
            // Reports mask what they show, and a masked edit would destroy the credential.
            let plan =
                plan.and_then(|plan| match plan.after(&[]).iter().any(|it| secrets::holds(it.1)) {
                    true => Err("the lines of its imports hold a credential".to_owned()),
                    false => Ok(plan),
                });
            (index, plan.map(|plan| whole(path, &source, &part, &plan)))
        });
        let stale = stale.into_iter().filter(|(_, part)| !part.needs.is_empty());
        let stale = stale
            .map(|(index, _)| (index, Err("the file has changed since it was read".to_owned())));
        planned.chain(stale).collect::<Vec<_>>()
    };
    // Planning parses files, and may depend on any of them. Without an import to add, it is quicker
    // than the tree's stamp for a few files.
    let has_needs = by_file.values().flatten().any(|(_, part)| !part.needs.is_empty());
    let is_cached = cache.is_on() && (has_needs || by_file.len() > MAX_UNCACHED_FILES);
    let stamp = is_cached.then(|| tree.stamp(&Vec::from_iter(tree.entries())));
    let planned = by_file.par_iter().flat_map_iter(|(path, parts)| {
        let key = stamp.map(|stamp| {
            let asked = format!("{limits:?} {parts:?}");
            CacheKey::of(&[b"plans", &stamp, path.as_bytes(), asked.as_bytes()])
        });
        key.and_then(|key| cache.get(key)).unwrap_or_else(|| {
            let planned: Vec<(usize, Result<Change, String>)> = plan(path, parts);
            key.inspect(|&key| cache.put(key, &planned));
            planned
        })
    });
    let mut by_finding: BTreeMap<usize, Vec<_>> = BTreeMap::new();
    planned
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|(index, change)| by_finding.entry(index).or_default().push(change));
    for (index, changes) in by_finding {
        let (finding, count) = (&mut findings[index], changes.len());
        let is_all = finding.parts().count() == count;
        match (changes.into_iter().collect::<Result<Vec<_>, String>>(), &mut finding.repair) {
            (Ok(changes), Some(repair)) => repair.whole = is_all.then_some(changes),
            (Ok(_), None) => {}
            (Err(why), _) => finding.decline_repair(&why),
        }
    }
}

fn whole(path: &RelPath, source: &Source, part: &Part<'_>, plan: &Plan) -> Change {
    let mut given: Vec<_> = part.edits.iter().collect();
    given.sort_by_key(|edit| edit.location.span.start);
    let mut edits: Vec<(Span, String)> = Vec::new();
    for (span, text, _) in plan.with(&given) {
        // Consumers do not agree on the order of edits that start at one place.
        match edits.last_mut().filter(|last| last.0.start == span.start) {
            Some(last) => *last = (last.0.start..span.end, format!("{}{text}", last.1)),
            None => edits.push((span, text)),
        }
    }
    let edit = |(span, text): (Span, String)| Edit {
        replaces: TextHash::of(source.slice(span.clone())),
        location: Location::new(source, span),
        text,
        copied: Vec::new(),
    };
    Change {
        path: path.to_string(),
        edits: edits.into_iter().map(edit).collect(),
        needs: Vec::new(),
        deletes: part.deletes,
    }
}
