//! Finds the corrections that recur across ordinary history.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use rayon::prelude::*;
use serde::Serialize;

use super::relevance::Relevance;
use super::shapes::{self, Cluster, Form, LOCAL_ORDER};
use super::{Context, candidate, choose, correction, one_off, wording};
use crate::finding::Problem;
use crate::git::{Blobs, Logged};
use crate::repo::Repo;
use crate::session::Failure;
use crate::source::RelPath;
use crate::store::Cache;
use crate::tree::Tree;

/// A larger commit is an import, a move or a run of a formatter.
const MAX_COMMIT_FILES: usize = 200;
/// How many patterns are tried on today's files.
const MAX_TRIED: usize = 60;
/// What stands this many times more often than it was corrected is accepted.
const MAX_REMAINING_PER_EDIT: usize = 2;
/// A commit of whose edits a pattern explains this percentage was made for it.
const MIN_SHARE: usize = 50;

#[derive(Serialize)]
pub(crate) struct Mined {
    pub(crate) version: u64,
    pub(crate) commits_read: usize,
    /// Those that change too many files to be corrections.
    pub(crate) commits_skipped: usize,
    pub(crate) corrections: Vec<Recurring>,
    #[serde(serialize_with = "crate::report::json::write_problems")]
    pub(crate) problems: Vec<Problem>,
}

#[derive(Serialize)]
pub(crate) struct Recurring {
    pub(crate) summary: String,
    pub(crate) form: Form,
    pub(crate) before: String,
    pub(crate) after: Option<String>,
    /// Oldest first.
    pub(crate) commits: Vec<String>,
    pub(crate) edits: usize,
    pub(crate) files: usize,
    /// The matches at HEAD.
    pub(crate) remaining: usize,
    /// The number of commits, times the share of all known places that were corrected.
    pub(crate) score: f64,
}

/// One pattern, with its sites from all commits.
struct RecurringPattern {
    cluster: Cluster,
    commits: BTreeSet<usize>,
    files: BTreeSet<RelPath>,
    /// Each edit's commit, pair and index.
    edits: BTreeSet<(usize, usize, usize)>,
    /// Two for each commit whose message states it, and one for each that did little else.
    intent: usize,
    /// In some commit it only followed a definition, or put a bug right.
    is_forced: bool,
}

/// `progress` is told the number of commits, each time that one is done.
pub(crate) fn mine(
    context: Context<'_>,
    since: Option<&str>,

    progress: &(dyn Fn(usize) + Sync),
) -> Result<Mined, Failure> {
    let history = super::history::commits(context.git, since, false)?;
    let blobs = Blobs::new(context.git);
    let head = Tree::commit(context.git, &context.git.commit_id("HEAD")?.unwrap_or_default())?;
    // Today's attributes and manifests stand for those of each commit.
    let cache = Cache::off();
    let repo = Repo::new(&head, &cache);
    let read = |(index, commit): (usize, &Logged)| {
        let found = (commit.files.len() <= MAX_COMMIT_FILES)
            .then(|| patterns_of(context, &blobs, &repo, index, commit));
        progress(history.len());
        found
    };
    let found: Vec<_> = history.par_iter().enumerate().filter_map(read).collect();
    let commits_read = found.len();
    let (mut patterns, mut problems) = (BTreeMap::<String, RecurringPattern>::new(), Vec::new());
    for (of_commit, unread) in found {
        problems.extend(unread);
        for pattern in of_commit {
            match patterns.get_mut(&pattern.cluster.key()) {
                Some(known) => known.absorb(pattern),
                None => drop(patterns.insert(pattern.cluster.key(), pattern)),
            }
        }
    }
    let mut patterns = recurring(patterns);
    let commits: BTreeSet<_> = patterns.iter().flat_map(|it| it.commits.iter().copied()).collect();
    let keys: HashSet<_> = patterns.iter().map(|pattern| pattern.cluster.key()).collect();
    let check = |&index: &usize| contradicted(context, &blobs, &repo, &history[index], &keys);
    let refuted: HashSet<_> = commits.par_iter().flat_map_iter(check).collect();
    patterns.retain(|pattern| !refuted.contains(&pattern.cluster.key()));
    let (corrections, unchecked) = rank(context, &head, patterns, &history);
    problems.extend(unchecked);
    super::context::tidy(&mut problems);
    Ok(Mined {
        version: 1,
        commits_read,
        commits_skipped: history.len() - commits_read,
        corrections,
        problems,
    })
}

fn compare(
    context: Context<'_>,
    blobs: &Blobs,
    repo: &Repo<'_>,
    commit: &Logged,
) -> (correction::Compared, Vec<Cluster>) {
    let mut changes = correction::net_changes(std::slice::from_ref(commit));
    changes.retain(|change| change.file.old.is_some());
    let compared = correction::compare(blobs, repo, context.set, &changes);
    let clusters = shapes::clusters(&compared.pairs, &changes);
    (compared, clusters)
}

/// Those of the `keys` whose patterns match what this commit wrote, or left beside its edits.
fn contradicted(
    context: Context<'_>,
    blobs: &Blobs,
    repo: &Repo<'_>,
    commit: &Logged,
    keys: &HashSet<String>,
) -> Vec<String> {
    let (compared, mut clusters) = compare(context, blobs, repo, commit);
    clusters.retain(|cluster| keys.contains(&cluster.key()));
    // The ranking scans today's files, and reports what cannot be checked.
    let (tried, _) = choose::try_all(context, &compared.pairs, clusters);
    tried.iter().filter(|it| it.obstacle().is_some()).map(|it| it.cluster.key()).collect()
}

fn patterns_of(
    context: Context<'_>,
    blobs: &Blobs,
    repo: &Repo<'_>,
    index: usize,
    commit: &Logged,
) -> (Vec<RecurringPattern>, Vec<Problem>) {
    let (compared, clusters) = compare(context, blobs, repo, commit);
    let (pairs, relevance) =
        (&compared.pairs, Relevance::new(std::slice::from_ref(commit), &compared));
    let intent = |cluster: &Cluster| match relevance.states(cluster) {
        true => 2,
        false => usize::from(!relevance.is_feature() && relevance.share(cluster) >= MIN_SHARE),
    };
    let pattern = |cluster: Cluster| RecurringPattern {
        intent: intent(&cluster),
        is_forced: candidate::changes_definition(pairs, &cluster.shape)
            || one_off::of(pairs, &cluster) == Some(one_off::OneOffBug::Meaning),
        commits: [index].into(),
        files: cluster.sites.iter().map(|site| compared.pairs[site.pair].path.clone()).collect(),
        edits: cluster
            .sites
            .iter()
            .flat_map(|site| site.edits.iter().map(|&edit| (index, site.pair, edit)))
            .collect(),
        cluster,
    };
    let patterns = clusters
        .into_iter()
        .filter(|cluster| !cluster.shape.is_vague() && cluster.shape.order < LOCAL_ORDER)
        .map(pattern);
    (patterns.collect(), compared.problems.clone())
}

impl RecurringPattern {
    fn absorb(&mut self, other: Self) {
        self.cluster.sites.extend(other.cluster.sites);
        self.commits.extend(other.commits);
        self.files.extend(other.files);
        self.edits.extend(other.edits);
        self.intent += other.intent;
        self.is_forced |= other.is_forced;
    }
}

/// Those that were corrected alike and on purpose in several commits and files, and never the other way round.
fn recurring(patterns: BTreeMap<String, RecurringPattern>) -> Vec<RecurringPattern> {
    let directions: HashSet<_> = patterns
        .values()
        .filter_map(|pattern| Some((pattern.cluster.shape.shown.clone(), pattern.cluster.after()?)))
        .collect();
    let recurs = |pattern: &RecurringPattern| {
        let (cluster, spread) = (&pattern.cluster, pattern.commits.len().min(pattern.files.len()));
        let is_meant = spread >= 2 && pattern.intent >= 2 && !pattern.is_forced;
        is_meant
            && match (cluster.shape.form, cluster.after()) {
                // Code that goes takes its calls with it, so these need more evidence.
                (Form::DeletedCall | Form::DeletedArgument, _) => {
                    pattern.intent > pattern.commits.len() && spread >= 3
                }
                (_, Some(after)) => {
                    // Rewording a text changes no name.
                    let is_rewording = after.contains(['"', '\''])
                        && cluster.removed_names().is_empty()
                        && cluster.added_names().is_empty();
                    !is_rewording
                        && !cluster.shape.names.is_empty()
                        && cluster.is_uniform()
                        && !directions.contains(&(after, cluster.shape.shown.clone()))
                }
                (_, None) => false,
            }
    };
    let mut patterns: Vec<_> = patterns.into_values().filter(recurs).collect();
    patterns.sort_by_key(|pattern| {
        (Reverse(pattern.commits.len()), Reverse(pattern.edits.len()), pattern.cluster.shape.order)
    });
    patterns.truncate(MAX_TRIED);
    patterns
}

fn rank(
    context: Context<'_>,
    head: &Tree,
    patterns: Vec<RecurringPattern>,
    history: &[Logged],
) -> (Vec<Recurring>, Vec<Problem>) {
    let compile = |(index, pattern): (usize, RecurringPattern)| {
        Some((choose::probe(context, &format!("p{index}"), &pattern.cluster)?.0, pattern))
    };
    let compiled: Vec<_> = patterns.into_par_iter().enumerate().filter_map(compile).collect();
    let found = context.scan(head, compiled.iter().map(|(rule, _)| rule));
    let mut covered: HashSet<&(usize, usize, usize)> = HashSet::new();
    let mut ranked = Vec::new();
    for (rule, RecurringPattern { cluster, commits, files, edits, .. }) in &compiled {
        let (sites, remaining) = (cluster.sites.len(), found.of(rule).len());
        let is_deletion = matches!(cluster.shape.form, Form::DeletedCall | Form::DeletedArgument);
        let is_new = edits.iter().filter(|edit| !covered.contains(edit)).count() * 2 > edits.len();
        if is_new && remaining <= sites * if is_deletion { 1 } else { MAX_REMAINING_PER_EDIT } {
            covered.extend(edits);
            let score = (commits.len() * sites) as f64 / (sites + remaining) as f64;
            ranked.push(Recurring {
                summary: wording::describe(cluster).1,
                form: cluster.shape.form,
                before: cluster.shape.shown.clone(),
                after: cluster.after(),
                commits: commits
                    .iter()
                    .rev()
                    .map(|&index| history[index].commit.id.clone())
                    .collect(),
                edits: sites,
                files: files.len(),
                remaining,
                score: (score * 100.0).round() / 100.0,
            });
        }
    }
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score).then(b.edits.cmp(&a.edits)));
    (ranked, found.problems)
}
