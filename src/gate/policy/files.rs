//! Compares, file by file, which rules were in force before a change and after it.
//!
//! Edited globs are judged in `scope`. This is about files that leave a scope by themselves: by
//! moving, or by becoming guidance or ceasing to be.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use jiff::civil::Date;

use super::weakening::{Kind, RuleEdit, Weakening};
use super::{Policy, place_of, standing};
use crate::finding::{Evidence, Finding, Notice, Severity};
use crate::gate::Gate;

use crate::guidance::{AiLayer, Outline};
use crate::matcher::Matcher;
use crate::rule::{Rule, RuleSet, Status};
use crate::scan::{Options, Outcome, Paths};
use crate::source::{RelPath, words};
use crate::store::Cache;
use crate::tree::{Entry, Tree};

/// For each rule, and for the reviewer's list. The rest are counted.
const MAX_FILES_NAMED: usize = 20;

/// One side of the change.
struct Side<'a> {
    tree: &'a Tree,
    set: &'a RuleSet,
    today: Date,
    cache: &'a Cache,
    layer: OnceLock<Outline>,
}

impl<'a> Side<'a> {
    fn new(tree: &'a Tree, set: &'a RuleSet, gate: &Gate<'a>) -> Self {
        Self { tree, set, today: gate.today, cache: gate.options.cache, layer: OnceLock::new() }
    }

    fn layer(&self) -> &Outline {
        let settings = &self.set.settings;
        self.layer.get_or_init(|| {
            AiLayer::outline(
                self.tree,
                self.cache,
                &settings.guidance,
                settings.limits.max_file_size,
            )
        })
    }

    fn is_in_force(&self, rule: &Rule, entry: &Entry) -> bool {
        crate::gate::is_in_force(self.set, rule, self.tree, entry, self.today, || self.layer())
    }
}

/// A file on both sides.
type File<'a> = (&'a Entry, &'a Entry);

/// Returns the weakenings. Other files that leave a scope are only listed, in `outcome`.
pub(super) fn review(policy: &Policy<'_>, outcome: &mut Outcome) -> Vec<Weakening> {
    let change = policy.change;
    if change.changed.is_empty() {
        return Vec::new();
    }
    let base = Side::new(&change.base, policy.base, &policy.head);
    let head = Side::new(change.head, policy.head.set, &policy.head);
    let unedited = Side::new(change.head, policy.base, &policy.head);
    let files = candidates(policy, &base, &head);
    let deleted = change.changed.iter().filter(|path| change.head.get(path).is_none());
    let deleted: Vec<_> = deleted.filter_map(|path| change.base.get(path)).collect();

    // Without its old text, a file that moved looks deleted.
    let was_checked = |path: &str| {
        let entry = change.base.get(path).filter(|_| change.head.get(path).is_none());
        entry.is_some_and(|entry| {
            policy.base.rules.iter().any(|rule| reads_files(rule) && base.is_in_force(rule, entry))
        })
    };
    if change.changed.iter().any(|path| change.base.get(path).is_none()) {
        let unread = change.unreadable(was_checked).into_iter().take(1);
        outcome.add_problems(unread.map(|path| change.lacks_old_content(path, true)));
    }

    let mut found = Vec::new();
    let mut listed: BTreeMap<&RelPath, Vec<&str>> = BTreeMap::new();
    for old in policy.base.rules.iter().filter(|rule| reads_files(rule)) {
        let Some(new) = policy.head.set.get(&old.id).filter(|rule| reads_files(rule)) else {
            continue;
        };
        let has_left = |(before, after): &&File<'_>| {
            base.is_in_force(old, before)
                && !head.is_in_force(new, after)
                && !unedited.is_in_force(old, after)
        };
        let mut left: Vec<_> = files.iter().filter(has_left).copied().collect();
        let outside = policy
            .moved_out
            .iter()
            .filter_map(|(from, after)| Some((change.base.get(from)?, after)));
        left.extend(outside.filter(|(before, _)| base.is_in_force(old, before)));
        // goldsweep's default rules wait for their files, so an empty scope is usual for them.
        let is_chosen = !new.file.is_built_in || new.file.pack().is_some();
        let is_emptied = is_chosen
            && (!left.is_empty() || deleted.iter().any(|entry| base.is_in_force(old, entry)))
            && !change.head.entries().iter().any(|entry| head.is_in_force(new, entry));
        let mut violations = violations(policy, old, &left, outcome);
        if matches!(&old.matcher, Matcher::WholeTree(matcher) if !matcher.reads_content()) {
            // Where the name was the violation, the move is its repair.
            left.retain(|(before, _)| !violations.contains_key(&before.path));
            violations.clear();
        }

        let kind = |edit| Kind::Rule { id: new.id.clone(), edit };
        if is_emptied && !left.is_empty() {
            found.push(Weakening {
                location: place_of(&new.file, "files"),
                kind: kind(RuleEdit::ScopeEmptied(left.len())),
                evidence: left.iter().take(3).map(|file| departure(*file)).collect(),
            });
            continue;
        }
        if let Some(path) = new.file.path.clone().filter(|_| is_emptied) {
            let message = format!("`{}` no longer covers any file: the last is gone.", new.id);
            outcome.notices.push(Notice { path, line: 1, kind: "empty-scope", message });
        }
        for file @ (before, after) in left {
            // No report can point outside the root.
            let shown =
                if change.head.get(&after.path).is_some() { &after.path } else { &before.path };
            match violations.get(&before.path) {
                Some(violation) => found.push(Weakening {
                    location: change.head.get(&after.path).map(|entry| (entry.path.clone(), 0..0)),
                    kind: kind(RuleEdit::ViolationLeft(after.path.clone())),
                    evidence: vec![
                        departure(file),
                        Evidence::new(format!(
                            "Line {}: {}",
                            violation.location.start.line, violation.message
                        )),
                    ],
                }),
                None => listed.entry(shown).or_default().push(&new.id),
            }
        }
    }
    outcome.notices.extend(notices(&listed));
    found
}

fn reads_files(rule: &Rule) -> bool {
    standing(rule) != Status::Retired && !matches!(rule.matcher, Matcher::Review(_))
}

/// The files whose rules may differ: under the same globs, only a new name or a new layer does that.
fn candidates<'a>(policy: &Policy<'a>, base: &Side<'a>, head: &Side<'a>) -> Vec<File<'a>> {
    let change = policy.change;
    let mut paths: BTreeSet<&RelPath> = change.changed.iter().collect();
    // A symlink gives its target a name too.
    let linked = base.tree.entries().iter().filter(|entry| !entry.aliases.is_empty());
    paths.extend(linked.map(|entry| &entry.path));
    if base.set.rules.iter().any(|rule| rule.scope.needs_ai_layer()) {
        let documents = [base, head].into_iter().flat_map(|side| side.layer().documents.keys());
        paths.extend(documents.filter_map(|path| Some(&head.tree.get(path)?.path)));
    }
    let both = |path: &RelPath| Some((base.tree.get(change.old_path(path))?, head.tree.get(path)?));
    paths.into_iter().filter_map(both).collect()
}

/// The first finding that `rule` would have in each of the files, by its old path.
fn violations(
    policy: &Policy<'_>,
    rule: &Rule,
    left: &[File<'_>],
    problems: &mut Outcome,
) -> BTreeMap<RelPath, Finding> {
    if left.is_empty() {
        return BTreeMap::new();
    }
    let (change, set) = (policy.change, policy.base);
    // Today's text goes back to where the rule saw it. Not so for a verdict that spans files: the
    // text's links and imports are written for its new place.
    let todays = left.iter().filter(|_| matches!(rule.matcher, Matcher::PerFile(_))).filter_map(
        |(before, after)| {
            let bytes = change.head.read(after, set.settings.limits.max_file_size).ok()?;
            Some(Entry::in_memory(&before.path, &bytes))
        },
    );
    let tree = change.base.overlay(todays);
    let paths = Paths(left.iter().map(|(before, _)| before.path.to_string()).collect());
    let options = Options { paths: Some(&paths), ..Options::new(policy.head.options.cache) };
    let outcome = Gate { set, options, ..policy.head }.findings_with(&tree, &[rule]);
    problems.add_problems(outcome.problems.into_iter().filter(|problem| problem.kind.fails_run()));
    let findings =
        outcome.findings.into_iter().rev().filter(|finding| finding.severity > Severity::Note);
    findings.map(|finding| (finding.path.clone(), finding)).collect()
}

fn departure((before, after): File<'_>) -> Evidence {
    let message = match before.path == after.path {
        true => {
            format!("{} has changed its layer, or lost a name that a symlink gave it.", after.path)
        }
        false => format!("{} has moved to {}.", before.path, after.path),
    };
    Evidence::new(message)
}

fn notices(listed: &BTreeMap<&RelPath, Vec<&str>>) -> Vec<Notice> {
    let unnamed = listed.len().saturating_sub(MAX_FILES_NAMED);
    let notice = |(index, (path, rules)): (usize, (&&RelPath, &Vec<&str>))| {
        let mut message = format!("leaves the scope of `{}`", rules.join("`, `"));
        if unnamed > 0 && index + 1 == MAX_FILES_NAMED {
            message +=
                &format!(", and {} leave a rule's scope", words::count(unnamed, "more file"));
        }
        Notice { path: RelPath::clone(path), line: 1, kind: "left-scope", message }
    };
    listed.iter().take(MAX_FILES_NAMED).enumerate().map(notice).collect()
}
