//! The one scanner: a tree and rules in, findings and problems out.

mod examples;
mod identity;
mod kept;
mod links;
mod located;
mod per_file;
mod snippets;
mod stats;
mod unread;
mod whole_tree;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use parking_lot::Mutex;

pub(crate) use examples::{Verdict, match_example, scan_example};
pub(crate) use located::finding_of;
pub(crate) use snippets::Snippets;
pub(crate) use stats::Stats;
pub(crate) use whole_tree::anchor;

use crate::finding::{self, Finding, Notice, Problem, ProblemKind};
use crate::matcher::{CheckError, Diff, Remarks, Shared, Since};
use crate::rule::{self, Layer, Rule, RuleSet, Status};
use crate::source::{RelPath, path};
use crate::store::Cache;
use crate::tree::{Entry, Found, Kind, ReadError, Tree};

#[derive(Clone, Copy)]
pub(crate) struct Options<'a> {
    /// The files and folders to report on; `None` for all.
    pub(crate) paths: Option<&'a Paths>,
    /// The only files whose own content matters. Verdicts that span files still see them all.
    pub(crate) focus: Option<&'a Paths>,
    /// The sorted paths that a diff touches.
    pub(crate) changed: Option<&'a [RelPath]>,
    /// Those of them that it adds.
    pub(crate) added: &'a [RelPath],
    /// It is the same for the scans of both sides of a change.
    pub(crate) since: Option<Since<'a>>,
    /// Take the reference path, which skips nothing.
    pub(crate) exhaustive: bool,
    /// Let rules read files outside their `files`, `exclude` and `layer`.
    pub(crate) ignore_scope: bool,
    /// The files are pieces of code, such as examples. Such a scan is not cached.
    pub(crate) are_excerpts: bool,
    pub(crate) cache: &'a Cache,
    /// Told the number of files, each time that one is done.
    pub(crate) progress: &'a (dyn Fn(usize) + Sync),
}

impl<'a> Options<'a> {
    pub(crate) fn new(cache: &'a Cache) -> Self {
        Self {
            paths: None,
            focus: None,
            changed: None,
            added: &[],
            since: None,
            exhaustive: false,
            ignore_scope: false,
            are_excerpts: false,
            cache,
            progress: &|_| {},
        }
    }
}

/// Root-relative files and folders that narrow a scan.
#[derive(Clone, Debug, Default)]
pub(crate) struct Paths(pub(crate) BTreeSet<String>);

impl Paths {
    pub(crate) fn covers(&self, file: &str) -> bool {
        // This is asked of every file, and most changes have few.
        if self.0.len() <= 8 {
            return self.0.iter().any(|named| path::is_within(file, named));
        }
        self.0.contains(file) || path::ancestors(file).any(|folder| self.0.contains(folder))
    }
}

#[derive(Default)]
pub(crate) struct Outcome {
    /// Sorted, as are the problems.
    pub(crate) findings: Vec<Finding>,
    pub(crate) problems: Vec<Problem>,
    /// Figures that depend on the input alone, never on timing or the cache.
    pub(crate) summary: BTreeMap<&'static str, usize>,
    pub(crate) stats: Stats,
    /// The files read that may hold an inline allow.
    pub(crate) addressed: BTreeSet<RelPath>,
    pub(crate) notices: Vec<Notice>,
    /// What allows and exemptions took out of `findings`.
    pub(crate) suppressed: Vec<Finding>,
    /// The tree's guidance, if a rule needed it.
    pub(crate) ai_layer: Option<crate::guidance::AiLayer>,
    /// An audit's, one for each rule.
    pub(crate) verdicts: Option<Vec<finding::Verdict>>,
}

impl Outcome {
    pub(crate) fn add(&mut self, findings: Vec<Finding>) {
        if !findings.is_empty() {
            self.findings.extend(findings);
            Finding::sort(&mut self.findings);
        }
    }

    pub(crate) fn add_problems(&mut self, problems: impl IntoIterator<Item = Problem>) {
        self.problems.extend(problems);
        self.problems.sort();
        self.problems.dedup();
    }

    /// Whether part of the job was left undone.
    pub(crate) fn is_incomplete(&self) -> bool {
        self.problems.iter().any(|problem| problem.kind.fails_run())
    }
}

const NO_FILE_READ: &str = "no selected rule reads any of these files";

/// Scans `tree` with those rules of `set` that are not retired.
pub(crate) fn scan(tree: &Tree, set: &RuleSet, options: Options<'_>) -> Outcome {
    let rules: Vec<_> = set.rules.iter().filter(|rule| rule.status != Status::Retired).collect();
    let mut outcome = scan_with(tree, set, &rules, options);
    // A rule that retired to a tool has read its files for the backstop.
    let keeps_watch = |rule: &Rule| {
        let reads = |file: &RelPath| {
            rule.scope.names(file)
                && !rule.scope.excludes(file)
                && rule.matcher.check().reads(file)
                && options.paths.is_none_or(|paths| paths.covers(file))
        };
        rule.tombstone().is_some_and(|record| record.successor.tool().is_some())
            && tree.history().is_some()
            && tree.entries().iter().any(|entry| reads(&entry.path))
    };
    outcome.problems.retain(|it| it.message != NO_FILE_READ || !set.rules.iter().any(keeps_watch));
    outcome
}

/// Scans `tree` with `rules`, under the settings of `set`.
pub(crate) fn scan_with(
    tree: &Tree,
    set: &RuleSet,
    rules: &[&Rule],
    options: Options<'_>,
) -> Outcome {
    // The reference path must not be answered from the fast path's results.
    let watched = (options.cache.is_on() && !options.exhaustive).then(|| tree.watched());
    let (tree, settings) = (watched.as_ref().unwrap_or(tree), &set.settings);
    let diff = Diff { changed: options.changed, added: options.added, since: options.since };
    let shared = Shared::new(tree, options.cache, settings.limits, diff, &settings.guidance);
    let mut scan =
        Scan { set, options, entries: Vec::new(), scripts: Mutex::default(), shared: &shared };
    scan.entries = tree.entries().iter().filter(|entry| scan.is_candidate(entry)).collect();
    let mut tally = Tally::default();
    if rules.iter().any(|rule| rule.scope.needs_ai_layer()) {
        // Built here, since scope is tested in parallel loops.
        shared.outline();
    }
    if rules.iter().any(|rule| rule.scope.layer == Layer::Ai) {
        scan.name_skipped_guidance();
    }
    // These come first, so that they do not seem to depend on what the others read.
    whole_tree::run(&scan, rules, watched.is_some(), &mut tally);
    watched.iter().for_each(|tree| drop(tree.end_watch()));
    per_file::run(&scan, rules, &mut tally);
    unread::name(&scan, rules);

    let nested = scan
        .entries
        .iter()
        .filter(|entry| entry.kind == Kind::Nested && scan.is_wanted(entry))
        .count();
    let (Remarks { mut problems, unresolved_imports, addressed }, ai_layer) = shared.finish();
    let unresolved = unresolved_imports.map(|counts| ("unresolved_imports", counts.values().sum()));
    let mut summary = BTreeMap::from_iter(unresolved);
    problems.extend(tree.problems().iter().cloned());
    let Tally { mut findings, mut in_scope, binary, stats } = tally;
    in_scope.sort_unstable();
    in_scope.dedup();
    // Reviews do their reading after the scan.
    let is_review = |rule: &&Rule| rule.matcher.check().review().is_some();
    let are_reviews = !rules.is_empty() && rules.iter().all(is_review);
    if in_scope.is_empty() && findings.is_empty() && !are_reviews {
        problems.push(Problem::general(ProblemKind::NothingToCheck, NO_FILE_READ));
    }
    problems.sort();
    problems.dedup();
    Finding::sort(&mut findings);
    finding::assign_fingerprints(&mut findings);
    summary.extend([
        ("rules", rules.len()),
        ("files", in_scope.len() - binary),
        ("binary_files", binary),
        ("nested_repositories", nested),
    ]);
    Outcome { findings, problems, summary, stats, addressed, ai_layer, ..Outcome::default() }
}

/// What both passes of one scan work from.
struct Scan<'a> {
    set: &'a RuleSet,
    options: Options<'a>,
    /// The file set, without what the config excludes.
    entries: Vec<&'a Entry>,
    /// For each file that was opened for its shebang, the extension that this stands for.
    scripts: Mutex<HashMap<RelPath, Option<&'static str>>>,
    shared: &'a Shared<'a>,
}

#[derive(Default)]
struct Tally {
    findings: Vec<Finding>,
    /// Indexes into [`Scan::entries`].
    in_scope: Vec<usize>,
    binary: usize,
    stats: Stats,
}

impl Scan<'_> {
    fn name_skipped_guidance(&self) {
        let is_wanted = |path: &RelPath| {
            let entry = self.shared.repo.tree.get(path);
            entry.is_some_and(|entry| self.is_candidate(entry) && self.is_wanted(entry))
                && self.options.changed.is_none_or(|changed| changed.binary_search(path).is_ok())
        };
        for problem in self.shared.outline().skipped.problems(is_wanted) {
            self.shared.problem(problem);
        }
    }

    fn is_candidate(&self, entry: &Entry) -> bool {
        !self.set.is_policy_file(&entry.path)
            && (self.options.ignore_scope || !self.set.settings.exclude.is_match(&entry.path))
    }

    fn is_wanted(&self, entry: &Entry) -> bool {
        self.options.paths.is_none_or(|paths| entry.names().any(|name| paths.covers(name)))
    }

    fn is_in_focus(&self, entry: &Entry) -> bool {
        let covers = |focus: &Paths| entry.names().any(|name| focus.covers(name));
        self.is_wanted(entry) && self.options.focus.is_none_or(covers)
    }

    fn in_scope(&self, rule: &Rule, entry: &Entry) -> bool {
        let reads = |name: &str| rule.can_read(name, || self.script_extension(entry));
        if self.options.ignore_scope {
            entry.names().any(|name| reads(name))
        } else {
            rule.scope.covers(entry, reads, || self.shared.outline())
        }
    }

    fn script_extension(&self, entry: &Entry) -> Option<&'static str> {
        let known = self.scripts.lock().get(&entry.path).copied();
        known.unwrap_or_else(|| {
            let extension =
                rule::script_extension(self.shared.repo.tree, entry).unwrap_or_else(|error| {
                    let message =
                        format!("not checked: it may be a script, and cannot be opened: {error}");
                    self.shared.problem(Problem::at(&entry.path, ProblemKind::NotRead, message));
                    None
                });
            self.scripts.lock().insert(entry.path.clone(), extension);
            extension
        })
    }

    /// Names an entry that a rule would read, if only it were a file.
    fn explain_unread(&self, entry: &Entry) {
        let not_followed = |why: &str| {
            Some(CheckError::new(ProblemKind::NotFollowed, format!("not checked: {why}")))
        };
        let refusal = match &entry.kind {
            Kind::Link(_) => match self.shared.repo.tree.resolve(&entry.path) {
                Found::OutsideRoot => not_followed("this symlink leads outside the root"),
                Found::InsideNested => not_followed("this symlink leads into a nested repository"),
                Found::Missing => not_followed("this symlink leads to nothing in the file set"),
                Found::Entry(_) | Found::Folder(_) => None,
            },
            Kind::Special => CheckError::of_read(&ReadError::NotAFile),
            Kind::Sparse => Some(CheckError::new(
                ProblemKind::NotAFile,
                "not checked: the sparse checkout leaves it out",
            )),
            Kind::File(_) | Kind::Nested => None,
        };
        if let Some(refusal) = refusal {
            self.shared.problem(refusal.at(&entry.path));
        }
    }
}
