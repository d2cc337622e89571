//! Runs the rules whose verdicts span files, one after another; each may work in parallel.

use std::cell::LazyCell;
use std::time::Instant;

use rayon::prelude::*;

use super::kept::{Verdict, policy_of};
use super::located::Located;
use super::stats::RuleStats;
use super::{Scan, Tally};
use crate::finding::Problem;
use crate::matcher::{CheckError, File, Hit, Matcher, TreeContext, TreeMatcher, Used};
use crate::rule::{Layer, Rule, Status};
use crate::source::RelPath;
use crate::store::CacheKey;
use crate::tree::{CONFIG_FILE, Entry, Tree};

/// With `is_watched`, verdicts are recalled and kept.
pub(super) fn run(scan: &Scan<'_>, rules: &[&Rule], is_watched: bool, tally: &mut Tally) {
    let policy = LazyCell::new(|| policy_of(scan));
    let rules = rules.iter().filter_map(|&rule| match &rule.matcher {
        Matcher::WholeTree(matcher) => Some((rule, matcher.as_ref())),
        Matcher::PerFile(_) | Matcher::Review(_) => None,
    });
    let mut rules: Vec<_> = rules.collect();
    // A verdict rests on all that was read before it, so those that read most come last.
    rules.sort_by_key(|(rule, matcher)| match rule.scope.layer {
        Layer::Ai => 0,
        _ if rule.table == "builtin" => 3,
        _ => 1 + u8::from(matcher.reads_code()),
    });
    for (rule, matcher) in rules {
        let started = Instant::now();
        // It reads all the code, and no two changes are alike.
        let is_fleeting = matcher.follows_change() && scan.options.since.is_some();
        let key = (is_watched && !is_fleeting)
            .then(|| CacheKey::of(&[&policy.bytes(), &rule.full_digest().bytes()]));
        let mut is_recalled = true;
        let Verdict { found, in_scope, unread, remarks } = scan.recall_or(key, || {
            is_recalled = false;
            let (verdict, remarks) = scan.shared.with_own_remarks(|| judge(scan, rule, matcher));
            let is_lasting = !remarks.problems.iter().any(|problem| problem.kind.may_pass());
            (Verdict { remarks, ..verdict }, is_lasting)
        });
        scan.shared.remark(remarks);
        let files_run = in_scope.len() as u64;
        let is_wanted =
            |&index: &usize| scan.entries.get(index).is_some_and(|it| scan.is_wanted(it));
        tally.in_scope.extend(in_scope.into_iter().filter(is_wanted));
        unread.into_iter().filter(is_wanted).for_each(|it| scan.explain_unread(scan.entries[it]));
        let found = found.into_iter().map(|(path, located)| located.into_finding(rule, &path));
        tally
            .findings
            .extend(found.filter(|it| is_reported(scan, it.subject.as_ref().unwrap_or(&it.path))));
        let (id, time) = (rule.id.clone(), started.elapsed());
        tally.stats.rules.push(RuleStats {
            id,
            time,
            files_run,
            is_recalled,
            ..RuleStats::default()
        });
    }
}

fn is_reported(scan: &Scan<'_>, path: &RelPath) -> bool {
    scan.options.paths.is_none_or(|paths| {
        let entry = scan.shared.repo.tree.get(path);
        entry.map_or_else(|| paths.covers(path), |entry| scan.is_wanted(entry))
    })
}

fn judge(scan: &Scan<'_>, rule: &Rule, matcher: &dyn TreeMatcher) -> Verdict {
    if rule.scope.layer == Layer::Ai {
        // Built here, since the checks of guidance ask for it in parallel loops.
        scan.shared.ai_layer();
    }
    let is_covered = |&index: &usize| scan.in_scope(rule, scan.entries[index]);
    let covered: Vec<_> = if rule.scope.layer == Layer::Ai && !scan.options.ignore_scope {
        let documents = scan.shared.ai_layer().documents().iter();
        let indexes = documents.filter_map(|document| {
            scan.entries.binary_search_by_key(&&document.path, |entry| &entry.path).ok()
        });
        indexes.filter(is_covered).collect()
    } else {
        (0..scan.entries.len()).into_par_iter().filter(is_covered).collect()
    };
    let (in_scope, unread): (Vec<_>, Vec<_>) = covered
        .into_iter()
        .partition(|&index| scan.entries[index].is_file() || !matcher.reads_content());
    let scope = |entry: &Entry| scan.is_candidate(entry) && scan.in_scope(rule, entry);
    let forbids = |from: &str, to: &str| {
        let mut rules = scan.set.rules.iter().filter(|rule| rule.status == Status::Active);
        rules.any(|rule| rule.matcher.check().forbids_import(from, to) && rule.scope.names(from))
    };
    let wanted = |entry: &Entry| {
        scan.shared.mark_used(Used::Paths);
        scan.is_wanted(entry)
    };
    let tree_context = TreeContext {
        files: in_scope.iter().map(|&index| scan.entries[index]).collect(),
        forbids: &forbids,
        anchor: anchor(scan.shared.repo.tree, rule),
        scope: &scope,
        wanted: &wanted,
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
    // To place a hit costs a read. Guidance is short, and its verdict then serves every run.
    if rule.scope.layer != Layer::Ai {
        let count = hits.len();
        hits.retain(|(path, hit)| is_reported(scan, hit.subject.as_ref().unwrap_or(path)));
        if hits.len() < count {
            scan.shared.mark_used(Used::Paths);
        }
    }
    hits.sort_by(|a, b| a.0.cmp(&b.0));
    let files = hits.par_chunk_by_mut(|a, b| a.0 == b.0);
    let found = files.flat_map_iter(|same_file| locate(scan, rule, same_file)).collect();
    Verdict { found, in_scope, unread, ..Verdict::default() }
}

fn locate(
    scan: &Scan<'_>,
    rule: &Rule,
    same_file: &mut [(RelPath, Hit)],
) -> Vec<(RelPath, Located)> {
    let tree = scan.shared.repo.tree;
    let has_spans = rule.repair.replace.is_some()
        || same_file
            .iter()
            .any(|(_, hit)| hit.span != (0..0) || hit.repair.is_some() || hit.proposal.is_some());
    let entry = tree.get(&same_file[0].0).filter(|_| has_spans);
    let source = entry
        .and_then(|entry| tree.source(entry, scan.shared.limits.max_file_size).ok())
        .unwrap_or_default();
    let mut locate_in = |file: Option<&File<'_>>| {
        let found = |(path, hit): &mut (RelPath, Hit)| {
            let hit = std::mem::take(hit);
            let located = match file {
                Some(file) => Located::in_file(rule, file, hit),
                None => Located::new(rule, &source, hit),
            };
            (path.clone(), located)
        };
        same_file.iter_mut().map(found).collect()
    };
    match entry.map(|entry| File::new(entry, &source, &scan.shared.limits)) {
        Some(file) if rule.matcher.check().reads_code() => {
            file.with_code(|code| Ok(locate_in(Some(code)))).unwrap_or_else(|_| locate_in(None))
        }
        file => locate_in(file.as_ref()),
    }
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
