//! The rules and the guidance that were meant to prevent a mistake, and why they did not.

use std::collections::BTreeSet;

use super::candidate::RuleCandidate;
use super::context::{Context, Found};
use super::lesson::{Cause, MissedGuard, Spot};
use super::recent::{self, Recent};

use super::prior_guidance;
use super::request::Request;
use crate::finding::{Finding, Problem, ProblemKind, Severity};
use crate::gate::Baseline;
use crate::git::GitError;
use crate::guidance::AiLayer;
use crate::matcher::Matcher;
use crate::rule::{BASELINE_FILE, Folder, Rule, Status};
use crate::scan::{Options, Paths};
use crate::session::Failure;
use crate::source::words::has_word;
use crate::source::{RelPath, overlap};
use crate::store::Cache;
use crate::tree::{Tree, limits};

pub(super) struct Prior<'a> {
    context: Context<'a>,
    request: &'a Request<'a>,
    /// The files before the fix.
    tree: &'a Tree,
    pub(super) guidance: AiLayer,
    recent: Vec<Recent>,
    /// The earlier forms of rules that changed lately, with that change.
    former: Vec<(Rule, usize)>,
    /// What all these rules find in the corrected files before the fix and after it, whatever their scope.
    found: [Found; 2],
    /// The findings that nothing excused.
    standing: Vec<Finding>,
    /// As it was before the fix.
    baseline: Baseline,
    pub(super) problems: Vec<Problem>,
}

impl<'a> Prior<'a> {
    pub(super) fn new(
        context: Context<'a>,
        request: &'a Request<'a>,
        trees: [&'a Tree; 2],
        paths: &Paths,
    ) -> Result<Self, GitError> {
        let guidance = AiLayer::of(trees[0], &context.set.settings.guidance, limits::CONTEXT);
        let (recent, mut problems) =
            recent::changes(context, &request.correction.result, &guidance)?;
        let former = recent.iter().enumerate().filter_map(|(index, change)| {
            // What was no valid rule caught nothing.
            let mut rule = context.project.rule_of_text(change.old.text()).ok()?;
            rule.id = format!("former-{index}");
            Some((rule, index))
        });
        let former: Vec<_> = former.collect();
        let changed: Vec<_> = request
            .correction
            .result
            .paths()
            .cloned()
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect();
        let cache = Cache::off();
        let added: Vec<_> =
            changed.iter().filter(|path| trees[0].get(path).is_none()).cloned().collect();
        let options = Options {
            paths: Some(paths),
            changed: Some(&changed),
            added: &added,
            ..Options::new(&cache)
        };
        let rules = || code_rules(request).chain(former.iter().map(|(rule, _)| rule));
        let found = [
            context.scan_with(trees[0], rules(), Options { ignore_scope: true, ..options }),
            context.scan_with(
                trees[1],
                rules(),
                Options { ignore_scope: true, changed: Some(&[]), ..options },
            ),
        ];
        let is_needed = code_rules(request).any(|rule| !found[0].of(rule).is_empty());
        let standing = is_needed.then(|| context.gate(options).check(trees[0]).findings);
        problems.extend(found.iter().flat_map(|side| &side.problems).cloned());
        let baseline = is_needed.then(|| Baseline::load(Folder::Stored(trees[0]))).transpose();
        let baseline = baseline.unwrap_or_else(|errors| {
            let cause = Failure::from(errors);
            let message =
                format!("what it accepted before the fix is not known: {}", cause.first_message());
            problems.push(Problem::at(&BASELINE_FILE.into(), ProblemKind::Undetermined, message));
            None
        });
        Ok(Self {
            context,
            request,
            tree: trees[0],
            guidance,
            recent,
            former,
            found,
            standing: standing.unwrap_or_default(),
            baseline: baseline.unwrap_or_default(),
            problems,
        })
    }

    pub(super) fn missed_guards(&self, candidate: &RuleCandidate) -> Vec<MissedGuard> {
        let mut missed_guards: Vec<_> =
            code_rules(self.request).filter_map(|rule| self.of_rule(rule, candidate)).collect();
        if missed_guards.iter().any(|guard| guard.cause != Cause::TooNarrow) {
            missed_guards.retain(|guard| guard.cause != Cause::TooNarrow);
        }
        for (rule, index) in
            self.former.iter().filter(|(rule, _)| self.caught(rule, candidate).is_some())
        {
            let change = &self.recent[*index];
            let now = code_rules(self.request)
                .find(|current| current.file.path.as_ref() == Some(&change.path));
            if now.is_none_or(|now| {
                now.definition != rule.definition && self.caught(now, candidate).is_none()
            }) {
                let (cause, verb) = if now.is_some() {
                    (Cause::TooNarrow, "narrowed")
                } else {
                    (Cause::Removed, "deleted")
                };
                let source = now.map_or(change.path.to_string(), |rule| rule.id.clone());
                missed_guards.retain(|guard| guard.source != source);
                missed_guards.push(MissedGuard {
                    source,
                    cause,
                    detail: format!("it caught this until {} {verb} it", change.commit),
                });
            }
        }
        missed_guards.extend(prior_guidance::missed_guards(
            candidate,
            self.tree,
            &self.guidance,
            &self.recent,
            self.request.transcript,
        ));
        missed_guards
    }

    /// A finding of `rule` at one of the candidate's places, which the fix made go away.
    fn caught(&self, rule: &Rule, candidate: &RuleCandidate) -> Option<&Finding> {
        let count = |side: &Found, path: &RelPath| {
            side.of(rule).iter().filter(|finding| finding.path == *path).count()
        };
        self.found[0].of(rule).iter().find(|finding| {
            let is_here = |spot: &Spot| {
                *spot.path == *finding.path
                    && (finding.location.span.is_empty()
                        || overlap(&spot.span, &finding.location.span))
            };
            candidate.instances.iter().any(is_here)
                && count(&self.found[1], &finding.path) < count(&self.found[0], &finding.path)
        })
    }

    fn of_rule(&self, rule: &Rule, candidate: &RuleCandidate) -> Option<MissedGuard> {
        let missed =
            |cause, detail: String| Some(MissedGuard { source: rule.id.clone(), cause, detail });
        let Some(finding) = self.caught(rule, candidate) else {
            let subject = candidate.subject.as_ref()?;
            let is_about_it =
                candidate.instances.iter().any(|spot| rule.matcher.check().reads(&spot.path))
                    && has_word(&rule.definition.to_string().replace('\\', ""), subject);
            let detail = format!("its matcher names `{subject}`, but misses this form");
            return missed(Cause::TooNarrow, detail)
                .filter(|_| is_about_it && rule.status != Status::Retired);
        };
        let location = format!("{}:{}", finding.path, finding.location.start.line);
        let in_scope = self
            .tree
            .get(&finding.path)
            .is_some_and(|entry| rule.scope.covers(entry, |_| true, || &self.guidance));
        let standing = self.standing.iter().find(|other| {
            other.rule == rule.id
                && other.path == finding.path
                && other.location == finding.location
        });
        let is_baselined = |finding: &Finding| {
            self.baseline.accepts(self.context.set, self.tree, std::slice::from_ref(finding))
                == [true]
        };
        match standing {
            _ if rule.file.path.as_ref().is_some_and(|path| self.tree.get(path).is_none()) => {
                missed(
                    Cause::CameLater,
                    format!("it catches {location}, but was not committed then"),
                )
            }
            _ if rule.status == Status::Retired => {
                missed(Cause::SwitchedOff, "it is retired, and its owner let this through".into())
            }
            _ if self.context.set.get(&rule.id).is_none() => {
                missed(Cause::SwitchedOff, "the settings leave it out".into())
            }
            _ if !in_scope => {
                missed(Cause::OutOfScope, format!("{} is out of its scope", finding.path))
            }
            None => missed(
                Cause::Suppressed,
                format!("an allow or an exemption suppressed it at {location}"),
            ),
            Some(found) if is_baselined(found) => {
                missed(Cause::Baselined, format!("the baseline accepted {location}"))
            }
            Some(found) if found.trial => {
                missed(Cause::OnTrial, "it is on trial, and fails nothing".into())
            }
            Some(found) if found.severity < Severity::Error => {
                missed(Cause::OnlyAWarning, format!("it is only a {}", found.severity.name()))
            }
            Some(_) => missed(
                Cause::NotEnforced,
                format!("it fails {location}, so the gate was not run or not heeded"),
            ),
        }
    }
}

/// The rules that could have caught a mistake in code.
fn code_rules<'a>(request: &Request<'a>) -> impl Iterator<Item = &'a Rule> {
    let is_for_code =
        |rule: &&Rule| rule.table != "builtin" && !matches!(rule.matcher, Matcher::Review(_));
    request.rules.iter().copied().filter(is_for_code)
}
