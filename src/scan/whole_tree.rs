//! Runs the rules whose verdicts span files, one after another; each may work in parallel.

use std::time::Instant;

use rayon::prelude::*;

use super::located::Located;
use super::stats::RuleStats;
use super::{Scan, Tally};
use crate::finding::Problem;
use crate::matcher::{CheckError, File, Hit, Matcher, TreeContext, TreeMatcher};
use crate::rule::{Layer, Rule, Status};
use crate::source::RelPath;
use crate::tree::{CONFIG_FILE, Entry, Tree};

pub(super) fn run(scan: &Scan<'_>, rules: &[&Rule], tally: &mut Tally) {
    let mut hits = Vec::new();
    for &rule in rules {
        if let Matcher::WholeTree(matcher) = &rule.matcher {
            let found = run_rule(scan, rule, matcher.as_ref(), tally);
            hits.extend(found.into_iter().map(|(path, hit)| (path, rule, hit)));
        }
    }
    hits.sort_by(|a, b| a.0.cmp(&b.0));
    let findings = hits.par_chunk_by_mut(|a, b| a.0 == b.0).flat_map_iter(|same_file| {
        let tree = scan.shared.repo.tree;
        let has_spans = same_file.iter().any(|(_, rule, hit)| {
            hit.span != (0..0)
                || hit.repair.is_some()
                || hit.proposal.is_some()
                || rule.repair.replace.is_some()
        });
        let entry = tree.get(&same_file[0].0).filter(|_| has_spans);
        let source = entry
            .and_then(|entry| tree.source(entry, scan.shared.limits.max_file_size).ok())
            .unwrap_or_default();
        let file = entry.map(|entry| File::new(entry, &source, &scan.shared.limits));
        let mut findings = Vec::new();
        let mut locate = |file: Option<&File<'_>>, of_code: bool| {
            for (path, rule, hit) in same_file.iter_mut() {
                if rule.matcher.check().reads_code() == of_code {
                    let hit = std::mem::take(hit);
                    let located = match file {
                        Some(file) => Located::in_file(rule, file, hit),
                        None => Located::new(rule, &source, hit),
                    };
                    findings.push(located.into_finding(rule, path));
                }
            }
        };
        locate(file.as_ref(), false);
        let in_code = |code: &File<'_>| {
            locate(Some(code), true);
            Ok(())
        };
        if file.as_ref().is_none_or(|file| file.with_code(in_code).is_err()) {
            locate(None, true);
        }
        findings
    });
    tally.findings.par_extend(findings);
}

fn run_rule(
    scan: &Scan<'_>,
    rule: &Rule,
    matcher: &dyn TreeMatcher,
    tally: &mut Tally,
) -> Vec<(RelPath, Hit)> {
    let started = Instant::now();
    let covered = |index: usize| {
        Some((index, scan.entries[index])).filter(|(_, entry)| scan.in_scope(rule, entry))
    };
    let in_scope: Vec<_> = if rule.scope.layer == Layer::Ai && !scan.options.ignore_scope {
        let documents = scan.shared.ai_layer().documents().iter();
        let indexes = documents.filter_map(|document| {
            scan.entries.binary_search_by_key(&&document.path, |entry| &entry.path).ok()
        });
        indexes.filter_map(covered).collect()
    } else {
        (0..scan.entries.len()).into_par_iter().filter_map(covered).collect()
    };
    let mut files = Vec::new();
    for (index, entry) in in_scope {
        if entry.is_file() || !matcher.reads_content() {
            files.push(entry);
            tally.in_scope.extend(scan.is_wanted(entry).then_some(index));
        } else if scan.is_wanted(entry) {
            scan.explain_unread(entry);
        }
    }
    let files_run = files.len() as u64;
    let scope = |entry: &Entry| scan.is_candidate(entry) && scan.in_scope(rule, entry);
    let forbids = |from: &str, to: &str| {
        let mut rules = scan.set.rules.iter().filter(|rule| rule.status == Status::Active);
        rules.any(|rule| rule.matcher.check().forbids_import(from, to) && rule.scope.names(from))
    };
    let tree_context = TreeContext {
        files,
        forbids: &forbids,
        since: scan.options.since,
        anchor: anchor(scan.shared.repo.tree, rule),
        scope: &scope,
        wanted: &|entry| scan.is_wanted(entry),
        shared: scan.shared,
    };
    let mut hits =
        CheckError::on_panic(|| Ok(matcher.run(&tree_context))).unwrap_or_else(|refusal| {
            scan.shared.problem(Problem::general(
                refusal.kind,
                format!("{}: {}", rule.id, refusal.message),
            ));
            Vec::new()
        });
    if let Some(paths) = scan.options.paths {
        hits.retain(|(path, hit)| {
            let path = hit.subject.as_ref().unwrap_or(path);
            scan.shared
                .repo
                .tree
                .get(path)
                .map_or_else(|| paths.covers(path), |entry| scan.is_wanted(entry))
        });
    }
    tally.stats.rules.push(RuleStats {
        id: rule.id.clone(),
        time: started.elapsed(),
        files_run,
        ..RuleStats::default()
    });
    hits
}

/// The rule's own file, else the config, else the first file nearest the root.
pub(crate) fn anchor(tree: &Tree, rule: &Rule) -> RelPath {
    let own = rule
        .file
        .path
        .iter()
        .map(RelPath::as_str)
        .chain([CONFIG_FILE, "README.md"])
        .find_map(|path| tree.get(path));
    let depth = |entry: &&Entry| (entry.path.matches('/').count(), entry.path.starts_with('.'));
    let anchor = own
        .filter(|entry| entry.is_file())
        .or_else(|| tree.entries().iter().filter(|entry| entry.is_file()).min_by_key(depth));
    anchor.map_or_else(|| CONFIG_FILE.into(), |entry| entry.path.clone())
}
