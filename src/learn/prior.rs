//! The rules and the guidance that were meant to prevent a mistake, and why they did not.

use std::collections::BTreeSet;

use super::context::{self, Context, Found};
use super::idea::RuleCandidate;
use super::lesson::{Cause, MissedGuard, Spot};
use super::recent::{self, Recent};

use super::{Request, prose};
use crate::finding::{Finding, Severity};
use crate::gate::Baseline;
use crate::git::GitError;
use crate::guidance::AiLayer;
use crate::matcher::Matcher;
use crate::repo::symbols::has_word;
use crate::rule::{self, Folder, Rule, Status};
use crate::scan::{Options, Paths};
use crate::source::RelPath;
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
}

impl<'a> Prior<'a> {
    pub(super) fn new(
        context: Context<'a>,
        request: &'a Request<'a>,
        trees: [&'a Tree; 2],
        paths: &Paths,
    ) -> Result<Self, GitError> {
        let guidance = AiLayer::of(trees[0], &context.set.settings.guidance, limits::CONTEXT);
        let recent = recent::changes(context, &request.correction.result, &guidance)?;
        let former = recent.iter().enumerate().filter_map(|(index, change)| {
            let mut rule = rule::check_rule_text(change.old.text(), context.builtins).ok()?;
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
        let options =
            Options { paths: Some(paths), changed: Some(&changed), ..Options::new(&cache) };
        let rules = || code_rules(request).chain(former.iter().map(|it| &it.0));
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
        Ok(Self {
            context,
            request,
            tree: trees[0],
            guidance,
            recent,
            former,
            found,
            standing: standing.unwrap_or_default(),
        })
    }

    pub(super) fn lapses(&self, idea: &RuleCandidate) -> Vec<MissedGuard> {
        let mut lapses: Vec<_> =
            code_rules(self.request).filter_map(|rule| self.of_rule(rule, idea)).collect();
        if lapses.iter().any(|it| it.cause != Cause::TooNarrow) {
            lapses.retain(|it| it.cause != Cause::TooNarrow);
        }
        for (rule, index) in
            self.former.iter().filter(|(rule, _)| self.caught(rule, idea).is_some())
        {
            let change = &self.recent[*index];
            let now =
                code_rules(self.request).find(|it| it.file.path.as_ref() == Some(&change.path));
            if now.is_none_or(|now| {
                now.definition != rule.definition && self.caught(now, idea).is_none()
            }) {
                let (cause, verb) = if now.is_some() {
                    (Cause::TooNarrow, "narrowed")
                } else {
                    (Cause::Removed, "deleted")
                };
                let source = now.map_or(change.path.to_string(), |rule| rule.id.clone());
                lapses.retain(|it| it.source != source);
                lapses.push(MissedGuard {
                    source,
                    cause,
                    detail: format!("it caught this until {} {verb} it", change.commit),
                });
            }
        }
        lapses.extend(prose::lapses(
            idea,
            self.tree,
            &self.guidance,
            &self.recent,
            self.request.transcript,
        ));
        lapses
    }

    /// A finding of `rule` at one of the idea's places, which the fix made go away.
    fn caught(&self, rule: &Rule, idea: &RuleCandidate) -> Option<&Finding> {
        let count = |side: &Found, path: &RelPath| {
            side.of(rule).iter().filter(|it| it.path == *path).count()
        };
        self.found[0].of(rule).iter().find(|finding| {
            let is_here = |spot: &Spot| {
                *spot.path == *finding.path
                    && (finding.location.span.is_empty()
                        || context::overlap(&spot.span, &finding.location.span))
            };
            idea.instances.iter().any(is_here)
                && count(&self.found[1], &finding.path) < count(&self.found[0], &finding.path)
        })
    }

    fn of_rule(&self, rule: &Rule, idea: &RuleCandidate) -> Option<MissedGuard> {
        let lapse =
            |cause, detail: String| Some(MissedGuard { source: rule.id.clone(), cause, detail });
        let Some(finding) = self.caught(rule, idea) else {
            let subject = idea.subject.as_ref()?;
            let is_about_it =
                idea.instances.iter().any(|spot| rule.matcher.check().reads(&spot.path))
                    && has_word(&rule.definition.to_string().replace('\\', ""), subject);
            let detail = format!("its matcher names `{subject}`, but misses this form");
            return lapse(Cause::TooNarrow, detail)
                .filter(|_| is_about_it && rule.status != Status::Retired);
        };
        let location = format!("{}:{}", finding.path, finding.location.start.line);
        let in_scope = self
            .tree
            .get(&finding.path)
            .is_some_and(|entry| rule.scope.covers(entry, |_| true, || &self.guidance));
        let standing = self.standing.iter().find(|it| {
            it.rule == rule.id && it.path == finding.path && it.location == finding.location
        });
        let is_baselined = |finding: &Finding| {
            let baseline = Baseline::load(Folder::Stored(self.tree)).unwrap_or_default();
            baseline.accepts(self.context.set, self.tree, std::slice::from_ref(finding)) == [true]
        };
        match standing {
            _ if rule.file.path.as_ref().is_some_and(|path| self.tree.get(path).is_none()) => {
                lapse(
                    Cause::CameLater,
                    format!("it catches {location}, but was not committed then"),
                )
            }
            _ if rule.status == Status::Retired => {
                lapse(Cause::SwitchedOff, "it is retired, and its owner let this through".into())
            }
            _ if self.context.set.get(&rule.id).is_none() => {
                lapse(Cause::SwitchedOff, "the settings leave it out".into())
            }
            _ if !in_scope => {
                lapse(Cause::OutOfScope, format!("{} is out of its scope", finding.path))
            }
            None => lapse(
                Cause::Suppressed,
                format!("an allow or an exemption suppressed it at {location}"),
            ),
            Some(it) if is_baselined(it) => {
                lapse(Cause::Baselined, format!("the baseline accepted {location}"))
            }
            Some(it) if it.trial => {
                lapse(Cause::OnTrial, "it is on trial, and fails nothing".into())
            }
            Some(it) if it.severity < Severity::Error => {
                lapse(Cause::OnlyAWarning, format!("it is only a {}", it.severity.name()))
            }
            Some(_) => lapse(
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
