//! The findings that a change introduced.

use std::collections::HashSet;

use rayon::prelude::*;
use similar::{DiffTag, TextDiff};

use super::debt::{self, Key};
use super::old_findings::Age;
use super::refactor::{self, Found, Known};
use super::site::Site;
use super::{Baseline, Change, Gate};
use crate::finding::{Evidence, Finding, Problem, ProblemKind};
use crate::git::Git;
use crate::matcher::Since;
use crate::rule::{Rule, RuleSet};
use crate::scan::{Options, Outcome, Paths};
use crate::source::RelPath;
use crate::tree::limits;

pub(crate) struct Introduced {
    /// With the findings that neither the base nor the baseline has.
    pub(crate) outcome: Outcome,
    /// Those that the base lacks, and only the baseline accepts.
    pub(crate) baselined: Vec<Finding>,
}

impl Change<'_> {
    /// Both sides are judged by today's rules, so that editing a rule does not make its old findings
    /// new. To the checks of the rules themselves, rule files are content: at the base those see
    /// `base_rules`.
    pub(crate) fn introduced(
        &self,
        gate: Gate<'_>,
        baseline: &Baseline,
        base_rules: Option<&RuleSet>,
    ) -> Introduced {
        let focus = Paths(self.changed.iter().map(RelPath::to_string).collect());
        let options = Options {
            focus: Some(&focus),
            changed: Some(&self.changed),
            added: &self.added,
            since: self.base.commit_id().map(|commit| Since { commit, paths: &self.changed }),
            ..gate.options
        };
        let mut outcome = Gate { options, ..gate }.check(self.head);
        outcome.problems.retain(|problem| self.is_to_blame_for(problem));
        if gate.options.paths.is_none() && outcome.summary.get("files") == Some(&0) {
            // Most changes lie outside the scope of most rules.
            outcome.problems.retain(|problem| {
                problem.kind != ProblemKind::NothingToCheck || problem.path.is_some()
            });
        }
        let mut before = Outcome::default();
        if !outcome.findings.is_empty() {
            // Path arguments name files of the head, which may have had other names.
            let options = Options {
                changed: Some(&[]),
                added: &[],
                paths: None,
                progress: &|_| {},
                ..options
            };
            let reviewed = base_rules.or(gate.reviewed);
            let gate = Gate { options, reviewed, ..gate };
            before = self.scan_base(gate, &outcome.findings);
            if let Some(base_rules) = base_rules {
                self.add_former_uses(gate, base_rules, &mut before);
            }
        }
        let failures = before.problems.iter().filter(|problem| {
            matches!(problem.kind, ProblemKind::Unreadable | ProblemKind::GitUnavailable)
                && !outcome.problems.contains(problem)
        });
        let failures: Vec<_> = failures.collect();

        let mut findings = std::mem::take(&mut outcome.findings);
        self.put_untouched_first(&mut findings);
        let pairs = self.pair_with_base(gate.set, &before.findings, &findings);
        let mut ages: Vec<_> = pairs.iter().map(Age::of).collect();
        outcome.notices =
            self.lost_by_baseline(gate.set, baseline, (&before.findings, &findings), &pairs);
        self.review_growth(
            &before.findings,
            &pairs,
            &mut findings,
            &mut ages,
            &mut outcome.notices,
        );
        self.review_edits(
            gate.set,
            &before.findings,
            &mut findings,
            &mut ages,
            &mut outcome.notices,
        );

        let rehashed: Vec<_> = findings.iter().filter(|it| it.former.is_some()).cloned().collect();
        let mut lines = baseline.keys_for(gate.set, &rehashed);
        // The base knows what was refactored, so here a line accepts only the very finding that it
        // names. The old ones claim their lines first, or one line could accept two.
        let mut findings: Vec<_> = findings.into_iter().zip(ages).collect();
        findings.sort_by_key(|(_, age)| *age == Age::New);
        let mut keys: Vec<_> = findings.iter().map(|(finding, _)| Key::of(finding)).collect();
        // So does a credential that is gone, or its line could accept the one that took its place.
        let kept: HashSet<_> = pairs.iter().flatten().collect();
        let gone = before
            .findings
            .iter()
            .enumerate()
            .filter(|(index, finding)| finding.credential.is_some() && !kept.contains(index));
        let mut gone: Vec<_> = gone.map(|(_, finding)| Key::of(finding)).collect();
        let new_paths = self.new_paths();
        for key in lines.iter_mut().chain(&mut gone) {
            key.path = new_paths.get(key.path).unwrap_or(&key.path);
        }
        let first_new = findings.partition_point(|(_, age)| *age != Age::New);
        let claimed = first_new..first_new + gone.len();
        keys.splice(first_new..first_new, gone);
        let mut claims = debt::pair(&lines, &keys);
        claims.drain(claimed);
        // Where the base could not be read, an old finding may only look new.
        let of_new = claims[first_new..].iter().flatten().filter(|_| failures.is_empty());
        let spent =
            self.inherited_lines(gate.set, &lines, &Vec::from_iter(of_new.copied()), &rehashed);
        let (mut baselined, mut accepted, mut existing) = (Vec::new(), 0, 0);
        for ((mut finding, age), line) in findings.into_iter().zip(claims) {
            match (age, line) {
                (Age::Renewed, _) | (Age::New, None) => outcome.findings.push(finding),
                (Age::New, Some(line)) if spent.contains(&line) => {
                    finding.evidence.push(Evidence::new(
                        "The baseline has a line for this, but it had been repaired before this change, which brings it back.",
                    ));
                    outcome.findings.push(finding);
                }
                (Age::New, Some(_)) => baselined.push(finding),
                (Age::Existing, Some(_)) => accepted += 1,
                (Age::Existing, None) => existing += 1,
            }
        }
        Finding::sort(&mut outcome.findings);
        let is_clean = outcome.findings.is_empty();
        outcome.add_problems(self.at_the_base(&failures, is_clean));
        outcome.summary.extend([
            ("baselined", accepted + baselined.len()),
            ("existing", existing),
            ("changed_files", self.changed.len()),
        ]);
        Introduced { outcome, baselined }
    }

    /// Those of the head's `findings` that the base lacks.
    pub(crate) fn new_among(
        &self,
        gate: Gate<'_>,
        base_rules: Option<&RuleSet>,
        mut findings: Vec<Finding>,
    ) -> Vec<Finding> {
        // They may be in files that this change leaves alone.
        let files = self.changed.iter().chain(findings.iter().map(|finding| &finding.path));
        let focus = Paths(files.map(RelPath::to_string).collect());
        let since = self.base.commit_id().map(|commit| Since { commit, paths: &self.changed });
        let options = Options {
            focus: Some(&focus),
            changed: Some(&[]),
            added: &[],
            paths: None,
            since: since.or(gate.options.since),
            ..gate.options
        };
        let gate = Gate { options, reviewed: base_rules.or(gate.reviewed), ..gate };
        let before = self.scan_base(gate, &findings);
        self.put_untouched_first(&mut findings);
        let pairs = self.pair_with_base(gate.set, &before.findings, &findings);
        let mut ages: Vec<_> = pairs.iter().map(Age::of).collect();
        self.review_edits(gate.set, &before.findings, &mut findings, &mut ages, &mut Vec::new());
        let new = findings.into_iter().zip(ages).filter(|(_, age)| *age != Age::Existing);
        new.map(|(finding, _)| finding).collect()
    }

    /// Runs only the rules that `findings` come from, unless one of those reviews all the others.
    fn scan_base(&self, gate: Gate<'_>, findings: &[Finding]) -> Outcome {
        let ids: HashSet<_> = findings.iter().map(|finding| finding.rule.as_str()).collect();
        let rules: Vec<_> = gate.set.rules.iter().filter(|rule| ids.contains(&*rule.id)).collect();
        match rules.iter().any(|rule| rule.matcher.check().review().is_some()) {
            true => gate.check(&self.base),
            false => gate.findings_with(&self.base, &rules),
        }
    }

    /// What `rule` finds in the head and not in the base, even if it is retired. `None` if the base
    /// cannot be read.
    pub(crate) fn new_findings(&self, gate: Gate<'_>, rule: &Rule) -> Option<Vec<Finding>> {
        let focus = Paths(self.changed.iter().map(RelPath::to_string).collect());
        let gate = Gate { options: Options { focus: Some(&focus), ..gate.options }, ..gate };
        let [before, Outcome { mut findings, .. }] =
            [&self.base, self.head].map(|tree| gate.findings_with(tree, &[rule]));
        self.put_untouched_first(&mut findings);
        let pairs = self.pair_with_base(gate.set, &before.findings, &findings);
        let new = findings.into_iter().zip(pairs).filter(|(_, old)| old.is_none());
        (!before.is_incomplete()).then(|| new.map(|(finding, _)| finding).collect())
    }

    /// A rule that follows a definition to another file or module finds none of its uses at the
    /// base. There they are what the base's own version of the rule finds.
    fn add_former_uses(&self, gate: Gate<'_>, base_rules: &RuleSet, before: &mut Outcome) {
        let has_symbols = |rule: &Rule| !rule.matcher.check().symbols().is_empty();
        let is_edited = |old: &&Rule| {
            let new = gate.set.get(&old.id).filter(|new| has_symbols(new) && has_symbols(old));
            new.is_some_and(|new| new.definition != old.definition)
        };
        let edited: Vec<_> = base_rules.rules.iter().filter(is_edited).collect();
        if edited.is_empty() {
            return;
        }
        let place =
            |found: &Finding| (found.rule.clone(), found.path.clone(), found.location.span.clone());
        let known: HashSet<_> = before.findings.iter().map(place).collect();
        let mut former = gate.findings_with(&self.base, &edited).findings;
        former.retain(|found| {
            edited.iter().any(|rule| rule.id == found.rule) && !known.contains(&place(found))
        });
        before.add(former);
    }

    /// A file's own flaws are old if it is untouched. Whatever leaves the job undone always counts.
    fn is_to_blame_for(&self, problem: &Problem) -> bool {
        let is_flaw = matches!(
            problem.kind,
            ProblemKind::SyntaxError | ProblemKind::NotFollowed | ProblemKind::NotAFile
        );
        !is_flaw || problem.path.as_ref().is_none_or(|path| self.touches(path))
    }

    /// What could not be read at the base can only make old findings look new. So in a partial clone
    /// it is no failure, if there are none.
    fn at_the_base(&self, failures: &[&Problem], is_clean: bool) -> Vec<Problem> {
        let unread: HashSet<_> = self
            .unreadable(|path| failures.iter().any(|problem| problem.path.as_deref() == Some(path)))
            .into_iter()
            .collect();
        let restate =
            |problem: &&Problem| match problem.path.as_ref().filter(|path| unread.contains(path)) {
                Some(path) => self.lacks_old_content(path, is_clean),
                None => Problem {
                    message: format!("at the base, {}", problem.message),
                    ..Problem::clone(problem)
                },
            };
        failures.iter().map(restate).collect()
    }

    pub(crate) fn lacks_old_content(&self, path: &RelPath, is_harmless: bool) -> Problem {
        let (git, commit) = self.base.history().unzip();
        if let Some(Err(error)) = git.map(Git::may_lack_objects) {
            return Problem { path: Some(path.clone()), ..error.into() };
        }
        let kind = if is_harmless { ProblemKind::LimitedHistory } else { ProblemKind::Unreadable };
        let message = format!(
            "this partial clone lacks its content at the base. `git diff --stat {:.12}` fetches that",
            commit.unwrap_or_default()
        );
        Problem::at(path, kind, message)
    }

    /// For each of `findings`, the one of `before` that it is.
    fn pair_with_base(
        &self,
        set: &RuleSet,
        before: &[Finding],
        findings: &[Finding],
    ) -> Vec<Option<usize>> {
        let (mut known, keys, new_paths) = (Key::all(before), Key::all(findings), self.new_paths());
        known.iter_mut().for_each(|key| key.path = new_paths.get(key.path).unwrap_or(&key.path));
        let is_gone = |path: &str| self.head.get(path).is_none();
        debt::follow_renames(&mut known, &keys, is_gone, |_, new| self.base.get(new).is_none());
        let mut pairs = debt::pair(&known, &keys);
        let sites_of = |indexes: &[usize]| {
            let findings: Vec<_> = indexes.iter().map(|&index| &before[index]).collect();
            Site::of_all(set, &self.base, &findings)
        };
        refactor::follow(
            Known::Base,
            &known,
            sites_of,
            Found { set, tree: self.head, findings },
            &mut pairs,
        );
        pairs
    }

    /// Of equal findings the first count as old, so those on added lines go last.
    fn put_untouched_first(&self, findings: &mut [Finding]) {
        findings.par_chunk_by_mut(|a, b| a.path == b.path).for_each(|same_file| {
            let mut seen = HashSet::new();
            if same_file.iter().all(|finding| seen.insert(Key::of(finding))) {
                return;
            }
            let path = &same_file[0].path;
            let old = self.base.text_of(self.old_path(path), limits::DIFFED_FILE);
            let new = self.head.text_of(path, limits::DIFFED_FILE);
            let diff = TextDiff::from_lines(old.text(), new.text());
            let added = diff.ops().iter().filter(|op| op.tag() != DiffTag::Equal);
            let added: HashSet<_> = added.flat_map(|op| op.new_range()).collect();
            same_file.sort_by_key(|finding| added.contains(&(finding.location.start.line - 1)));
        });
    }
}
