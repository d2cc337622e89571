//! Finds the conventions that a history holds: an edit that was made in several places, after which
//! the old form stayed rare although anybody could still write it.
//!
//! `leads` reads every commit as text. Only the files that it points to are parsed.

mod leads;
mod swaps;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use rayon::prelude::*;
use serde::Serialize;

use self::leads::{Lead, Today};
use super::context::{self, Context};
use super::origins::{self, Origin};
use super::relevance::Relevance;
use super::shapes::{self, Cluster, Form, LOCAL_ORDER};
use super::tried::Tried;
use super::{choose, correction, history, one_off, wording};
use crate::finding::{Finding, Problem};
use crate::git::{Blobs, Logged};
use crate::parse::manifest::ManifestFormat;
use crate::prose::commit;
use crate::repo::Repo;
use crate::repo::imports::Family;
use crate::repo::role::RoleKind;
use crate::repo::symbols::Definition;
use crate::session::Failure;
use crate::source::RelPath;
use crate::source::words::{has_word, is_compound};
use crate::store::Cache;
use crate::tree::{Tree, limits};

const DEFAULT_COMMITS: usize = 3000;
/// A larger commit is an import, a move or a run of a formatter.
const MAX_COMMIT_FILES: usize = 200;
/// One commit that names twenty constants has one idea.
const MAX_PER_COMMIT: usize = 3;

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

/// One pattern, with its edits from one commit or several.
struct Pattern {
    /// Its rule is that of the commit with the most edits.
    cluster: Cluster,
    commits: BTreeSet<usize>,
    files: BTreeSet<RelPath>,
    origin: Origin,
    /// A subject speaks against it.
    is_stated: bool,
    /// The module from which the corrected files took it.
    module: Option<String>,
    /// Each of its commits wrote or left matches beside its edits.
    is_contradicted: bool,
    /// Some commit changed its definition, or put a bug right.
    is_forced: bool,
    /// Some commit changed what a manifest says of that module's package.
    may_be_upgrade: bool,
    /// The last name that the fix did away with is called.
    is_call: bool,
}

/// `progress` is told the number of commits, each time that one is done.
pub(crate) fn mine(
    context: Context<'_>,
    since: Option<&str>,
    progress: &(dyn Fn(usize) + Sync),
) -> Result<Mined, Failure> {
    let mut history = history::commits(context.git, since, DEFAULT_COMMITS, false)?;
    let commits_skipped = history.extract_if(.., |it| it.files.len() > MAX_COMMIT_FILES).count();
    let blobs = Blobs::new(context.git);
    let head = Tree::commit(context.git, &context.git.commit_id("HEAD")?.unwrap_or_default())?;
    // Today's attributes and manifests stand for those of each commit.
    let cache = Cache::off();
    let repo = Repo::new(&head, &cache);
    let (leads, today, mut problems) =
        leads::find(&blobs, &repo, context.set, &history, &|| progress(history.len()));
    let follow = |(&index, lead): (&usize, &Lead)| {
        patterns_of(context, &blobs, &repo, (index, &history[index]), lead)
    };
    let (found, unread): (Vec<_>, Vec<_>) = leads.par_iter().map(follow).unzip();
    problems.extend(unread.concat());
    let mut found: Vec<_> = found.into_iter().flatten().collect();
    found.sort_by_key(|it| (it.is_contradicted, Reverse(it.cluster.sites.len())));
    let mut patterns: BTreeMap<_, Pattern> = BTreeMap::new();
    for pattern in found {
        let shape = &pattern.cluster.shape;
        let added = pattern
            .cluster
            .added_names()
            .into_iter()
            .next()
            .filter(|_| shape.form == Form::AddedArgument);
        let key = (
            choose::matcher_of(&pattern.cluster, true)["language"].to_string(),
            shape.shown.clone(),
            added,
        );
        match patterns.get_mut(&key) {
            Some(known) => known.absorb(pattern),
            None => drop(patterns.insert(key, pattern)),
        }
    }
    let patterns =
        patterns.into_values().filter(|it| it.was_meant() && it.can_be_written(&repo, &today));
    let (corrections, unchecked) = rank(context, &repo, patterns.collect(), &history);
    problems.extend(unchecked);
    context::tidy(&mut problems);
    Ok(Mined { version: 1, commits_read: history.len(), commits_skipped, corrections, problems })
}

/// The patterns that `learn` would choose for the edits to which the lead points.
fn patterns_of(
    context: Context<'_>,
    blobs: &Blobs,
    repo: &Repo<'_>,
    (index, commit): (usize, &Logged),
    lead: &Lead,
) -> (Vec<Pattern>, Vec<Problem>) {
    let files = lead.files.iter().map(|&file| commit.files[file].clone());
    let files =
        files.filter(|file| !file.path().is_some_and(|it| repo.is_generated(it).unwrap_or(false)));
    let changes: Vec<_> =
        files.map(|file| correction::FileChange { file, fixes: vec![0] }).collect();
    let compared = correction::compare(blobs, repo, context.set, &changes);
    let (pairs, relevance) =
        (&compared.pairs, Relevance::new(std::slice::from_ref(commit), &compared));
    let said = &relevance.said;
    let mut clusters = shapes::clusters(pairs, &changes, said);
    clusters.retain(|cluster| {
        let is_lead = |name: &str| lead.words.contains(name);
        cluster.shape.order < LOCAL_ORDER
            && match cluster.shape.form {
                Form::AddedArgument => cluster.added_names().iter().any(|name| is_lead(name)),
                Form::Rewrite | Form::Rename | Form::Import => {
                    !cluster.removed_names().is_empty()
                        && cluster.shape.names.iter().any(|name| is_lead(name))
                }
                _ => false,
            }
    });
    clusters.iter_mut().for_each(|cluster| relevance.read_message(cluster));
    let (chosen, problems) = choose::choose(context, pairs, clusters, said);
    let pattern = |tried: Tried| {
        let (is_contradicted, cluster) = (tried.obstacle().is_some(), tried.cluster);
        let module = cluster.sites.iter().flat_map(|site| &pairs[site.pair].old.imports).find_map(
            |import| {
                let is_it = Some(&import.local) == cluster.shape.head.as_ref()
                    || cluster.shape.form == Form::Import
                        && cluster.shape.shown.ends_with(&import.module);
                is_it.then(|| import.module.clone())
            },
        );
        let is_call = cluster.removed_names().last().is_some_and(|name| {
            let lines = cluster.sites.iter().map(|site| {
                let code = &pairs[site.pair].old;
                code.source.slice(code.source.lines_around(code[site.old].span.clone()))
            });
            lines.take(1).any(|line| line.contains(&format!("{name}(")))
        });
        Pattern {
            commits: [index].into(),
            is_call,
            files: cluster.sites.iter().map(|site| pairs[site.pair].path.clone()).collect(),
            origin: origins::origin_of_pattern(repo, pairs, &cluster),
            is_stated: cluster.removed_names().last().is_some_and(|name| {
                commit::sides(commit.subject()).is_some_and(|[old, _]| has_word(old, name))
            }),
            is_contradicted,
            is_forced: cluster.changes_definition(pairs)
                || one_off::of(pairs, &cluster) == Some(one_off::OneOffBug::Meaning),
            may_be_upgrade: module.as_ref().is_some_and(|it| changes_dependency(blobs, commit, it)),
            module,
            cluster,
        }
    };
    (chosen.into_iter().map(pattern).collect(), [problems, compared.problems.clone()].concat())
}

/// Whether the commit changed or deleted a line of a manifest that names the module's package.
fn changes_dependency(blobs: &Blobs, commit: &Logged, module: &str) -> bool {
    let package = match module.split('/').collect::<Vec<_>>()[..] {
        [host, _, name, ..] if host.contains('.') => name,
        [scope, name, ..] if scope.starts_with('@') => name,
        _ => module.split(['/', ':', '.']).next().unwrap_or(module),
    };
    let package = package.replace('_', "-");
    let mut manifests = commit
        .files
        .iter()
        .filter(|file| file.path().is_some_and(|it| ManifestFormat::of(it).is_some()));
    manifests.any(|file| {
        let [old, new] = [&file.old, &file.new].map(|version| {
            let source = version.as_ref().and_then(|it| correction::read(blobs, it).ok()?);
            source.map(|source| source.text().replace('_', "-")).unwrap_or_default()
        });
        old.lines().any(|line| has_word(line, &package) && !new.contains(line))
    })
}

/// Whether the project defines one of the `new` names by means of the `old` one.
fn wraps(repo: &Repo<'_>, family: Option<Family>, new: &[String], old: &str) -> bool {
    new.iter().any(|name| {
        let file =
            repo.find_definition(name, |file| Family::of(file) == family, Definition::is_own);
        file.ok().flatten().is_some_and(|file| {
            let source = repo.tree.text_of(&file, limits::HANDWRITTEN_CODE);
            let definitions =
                repo.definitions_named(&file, source.text(), name).unwrap_or_default();
            definitions.iter().any(|it| source.slice(it.span.clone()).contains(&format!("{old}(")))
        })
    })
}

impl Pattern {
    fn absorb(&mut self, other: Self) {
        self.cluster.sites.extend(other.cluster.sites);
        self.commits.extend(other.commits);
        self.files.extend(other.files);
        self.is_contradicted &= other.is_contradicted;
        self.is_stated |= other.is_stated;
        self.is_forced |= other.is_forced;
        self.may_be_upgrade |= other.may_be_upgrade;
    }

    /// Whether it was corrected alike and by choice: throughout, again and again, or in so many words.
    fn was_meant(&self) -> bool {
        let (cluster, edits) = (&self.cluster, self.cluster.sites.len());
        let is_spread = self.files.len() >= 3
            || self.files.len() == 2 && (edits >= 6 || self.commits.len() >= 2);
        let is_alike = cluster.after().is_some();
        !self.is_forced
            && !cluster.shape.is_particular
            && !self.is_contradicted
            && (is_alike && is_spread || self.is_stated && (is_alike || is_spread))
    }

    /// Whether somebody could still write the old form. If it is gone, the compiler is its rule.
    fn can_be_written(&self, repo: &Repo<'_>, today: &Today) -> bool {
        let (cluster, removed) = (&self.cluster, self.cluster.removed_names());
        if cluster.is_about_a_literal() {
            // Alone, a literal may mean anything, unless it was given one name throughout.
            return cluster.shape.names.len() > 1 || self.files.len() >= 4;
        }
        let name = removed.last().copied().or(cluster.shape.names.last().map(String::as_str));
        let Some(name) = name else { return false };
        let is_in_use = today.uses(name) > 0;
        let family = self.files.first().and_then(|file| Family::of(file));
        let is_defined = || {
            let is_global = |it: &Definition| !it.is_local_variable();
            repo.find_definition(name, |file| Family::of(file) == family, is_global)
                .map(|it| it.is_some())
        };
        let is_spelt = wording::subject(cluster).is_none_or(|subject| today.uses(&subject) > 0);
        // A method of an argument goes when that argument's type changes.
        let shown = &cluster.shape.shown;
        let is_of_argument = !shown.starts_with('$') && shown.contains(&format!(".{name}())"));
        let is_telling = self.is_call && is_compound(name) && !is_of_argument;
        match self.origin {
            Origin::Foreign => {
                (!self.may_be_upgrade || is_spelt && !removed.is_empty())
                    && self.module.as_ref().is_none_or(|it| is_available(repo, family, it))
            }
            _ if !is_in_use || removed.is_empty() || cluster.shape.form == Form::Import => false,
            // What is in use and has no definition here is the language's or a library's.
            _ if is_defined().is_ok_and(|is| !is) => {
                is_telling
                    || self.origin == Origin::Unbound
                        && (self.is_stated
                            || !cluster.shape.shown.contains(['$', '.'])
                                && cluster.shape.form != Form::Rename)
            }
            // One of the project's functions gives way to another for many reasons.
            _ => {
                is_telling
                    && (self.is_stated && self.files.len() >= 2
                        || wraps(repo, family, &cluster.added_names(), name))
            }
        }
    }
}

/// Whether the module comes with its language, or some file of today still imports its package.
fn is_available(repo: &Repo<'_>, family: Option<Family>, module: &str) -> bool {
    let root = module.split(['/', ':', '.']).next().unwrap_or_default();
    let wanted = match family {
        Some(Family::Go) if !module.contains('.') => return true,
        _ if matches!(root, "std" | "core" | "node") => return true,
        Some(Family::Rust) => format!(r"(?m)(^|[^\w:]){}::", regex::escape(root)),
        Some(Family::Python) => {
            format!(r"(?m)^\s*(import|from) ([\w.]+, )*{}\b", regex::escape(root))
        }
        _ => format!(r#"["':]{}["']"#, regex::escape(module)),
    };
    let Ok(wanted) = regex::Regex::new(&wanted) else { return false };
    let files = repo.tree.entries().par_iter().filter(|entry| Family::of(&entry.path) == family);
    files.any(|entry| {
        wanted.is_match(repo.tree.text_of(&entry.path, limits::HANDWRITTEN_CODE).text())
    })
}

/// Those whose old form is all but gone from the kind of file in which it was corrected.
fn rank(
    context: Context<'_>,
    repo: &Repo<'_>,
    mut patterns: Vec<Pattern>,
    history: &[Logged],
) -> (Vec<Recurring>, Vec<Problem>) {
    patterns.sort_by_key(|pattern| Reverse(pattern.cluster.sites.len()));
    let compile = |(index, pattern): (usize, Pattern)| {
        Some((choose::probe(context, &format!("p{index}"), &pattern.cluster)?.0, pattern))
    };
    let compiled: Vec<_> = patterns.into_par_iter().enumerate().filter_map(compile).collect();
    let found = context.scan(repo.tree, compiled.iter().map(|(rule, _)| rule));
    let role = |file: &str| repo.role(file).map_or(RoleKind::Product, |role| role.kind);
    let (mut ranked, mut ideas) = (Vec::new(), HashSet::new());
    for (rule, Pattern { cluster, commits, files, is_stated, .. }) in &compiled {
        let roles: Vec<_> = files.iter().map(|file| role(file)).collect();
        let counts = |finding: &&Finding| roles.contains(&role(&finding.path));
        let (edits, remaining) =
            (cluster.sites.len(), found.of(rule).iter().filter(counts).count());
        // What is corrected again and again, or in so many words, may have come back since. One match
        // may be the replacement's own.
        let tolerated = match (*is_stated && files.len() >= 3, commits.len() > 1) {
            (true, _) => 3 * edits,
            (_, true) => edits,
            _ => edits / 2 + usize::from(edits > 2),
        };
        // Calls of one function with two and with three arguments are one idea.
        let idea = (cluster.shape.names.last(), cluster.added_names());
        if remaining <= tolerated && ideas.insert(idea) {
            let score = (commits.len() * edits) as f64 / (edits + remaining) as f64;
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
                edits,
                files: files.len(),
                remaining,
                score: (score * 100.0).round() / 100.0,
            });
        }
    }
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score).then(b.edits.cmp(&a.edits)));
    let mut per_commit = HashMap::new();
    ranked.retain(|it| {
        let count: &mut usize = per_commit.entry(it.commits.first().cloned()).or_default();
        *count += 1;
        *count <= MAX_PER_COMMIT
    });
    (ranked, found.problems)
}
