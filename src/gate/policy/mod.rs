//! Finds the ways in which a change makes the gate easier to pass.

mod allows;
mod baseline;
mod files;
mod matcher;
mod retirement;
mod scope;
mod weakening;

use self::weakening::{Kind, RuleEdit, Weakening};
use super::{Baseline, Change, Gate};
use crate::finding::{self, Evidence, Finding, Notice};
use crate::matcher::{Hit, Identity};
use crate::rule::{Layer, Rule, RuleSet, SourceFile, Status, Successor};
use crate::scan::{self, Outcome};
use crate::source::{RelPath, Span};
use crate::tree::Entry;

pub(crate) const WEAKENED: &str = "policy-weakened";

/// The two sides of a change, each with all the rules that its config selects.
pub(crate) struct Policy<'a> {
    pub(crate) change: &'a Change<'a>,
    pub(crate) base: &'a RuleSet,
    pub(crate) base_baseline: &'a Baseline,
    pub(crate) head: Gate<'a>,
    pub(crate) head_baseline: &'a Baseline,
    /// The findings that the change introduced, and that the head's baseline accepts.
    pub(crate) baselined: &'a [Finding],
    /// The old path of each file that has left the root, and the file where it is now.
    pub(crate) moved_out: &'a [(RelPath, Entry)],
    /// The rule folders of the base that the change touches and that cannot be read, each with why.
    pub(crate) unread_folders: &'a [(String, String)],
    /// The folder, from the top level, whose policy applied at the base in place of the root's.
    pub(crate) former_root: Option<String>,
    /// The base has no policy of its own, so a first baseline and first exclusions are expected.
    pub(crate) is_adoption: bool,
    /// Proves a retirement again, or says why this run cannot.
    pub(crate) confirm: &'a dyn Fn(&Rule) -> Result<(), String>,
}

impl Policy<'_> {
    /// Adds each weakening to `outcome`: as a finding of `rule`, or as a notice if `is_accepted`.
    pub(crate) fn review(&self, rule: &Rule, is_accepted: bool, outcome: &mut Outcome) {
        let mut found = self.settings();
        found.extend(baseline::growth(self));
        if self.is_adoption {
            outcome.notices.extend(found.drain(..).filter_map(|weakening| {
                Some(Notice {
                    path: weakening.location?.0,
                    line: 1,
                    kind: "first-policy",
                    message: weakening.kind.message(),
                })
            }));
        }
        for old in &self.base.rules {
            match self.head.set.get(&old.id) {
                Some(new) => {
                    found.extend(self.edits(old, new));
                    found.extend(self.retirement(old, new, &mut outcome.notices));
                    let path = new.file.path.clone().filter(|_| old.definition != new.definition);
                    let message = format!("The matcher of `{}` was edited.", new.id);
                    outcome.notices.extend(path.map(|path| Notice {
                        path,
                        line: 1,
                        kind: "edited-matcher",
                        message,
                    }));
                }
                None => found.push(self.removal(old)),
            }
        }
        found.extend(self.unread_folders.iter().map(|(folder, why)| Weakening {
            location: self.head.set.settings.file.as_ref().and_then(|file| place_of(file, folder)),
            kind: Kind::UnreadFolder { folder: folder.clone() },
            evidence: vec![Evidence::new(why)],
        }));
        found.extend(files::review(self, outcome));
        found.extend(allows::review(self, &mut outcome.notices));

        let (tree, max_size) = (self.change.head, self.head.set.settings.limits.max_file_size);
        let to_finding = |Weakening { location, kind, evidence }| {
            let (path, span) = location.unwrap_or_else(|| (scan::anchor(tree, rule), 0..0));
            let (identity, message) = (Identity::Text(kind.identity()), kind.message());
            let hit = Hit { identity, message: Some(message), evidence, ..Hit::at(span) };
            scan::finding_of(rule, &path, &tree.text_of(&path, max_size), hit)
        };
        let mut findings: Vec<_> = found.into_iter().map(to_finding).collect();
        Finding::sort(&mut findings);
        finding::assign_fingerprints(&mut findings);
        if is_accepted {
            outcome.notices.extend(findings.into_iter().map(|finding| Notice {
                kind: "accepted-policy-change",
                line: finding.location.start.line,
                path: finding.path,
                message: finding.message,
            }));
        } else {
            outcome.add(findings);
        }
        outcome.notices.sort();
    }

    fn settings(&self) -> Vec<Weakening> {
        let (old, new) = (&self.base.settings, &self.head.set.settings);
        let at = |text: &str| new.file.as_ref().and_then(|file| place_of(file, text));
        let mut found = Vec::new();
        let mut add = |text: &str, kind| found.push(Weakening::new(at(text), kind));
        if let Some(from) = self.former_root.clone() {
            add("", Kind::RootMoved { from });
        }
        if let Some(glob) = scope::grown(self.change, &[&old.exclude], &[&new.exclude], |_| true) {
            add(&glob, Kind::Excluded { glob: glob.clone() });
        }
        if self.base.rules.iter().any(|rule| rule.scope.layer == Layer::Code)
            && let Some(glob) =
                scope::grown(self.change, &[&old.guidance], &[&new.guidance], |_| true)
        {
            add(&glob, Kind::NowGuidance { glob: glob.clone() });
        }
        if !old.guidance.is_empty()
            && let Some(name) =
                scope::shrunk(self.change, &old.guidance, Some(&new.guidance), |_| true)
        {
            add("guidance", Kind::NoLongerGuidance { name });
        }
        found
    }

    fn removal(&self, old: &Rule) -> Weakening {
        let (rule, set) = (old.id.clone(), self.head.set);
        let location = set.settings.file.as_ref().and_then(|file| place_of(file, &rule));
        let is_known = set.known_ids.contains(&rule);
        let kind = if is_known { Kind::SwitchedOff { rule } } else { Kind::Deleted { rule } };
        let file = old.file.path.iter().filter(|_| !is_known);
        Weakening {
            location,
            kind,
            evidence: file.map(|path| Evidence::new(format!("It was in {path}."))).collect(),
        }
    }

    fn edits(&self, old: &Rule, new: &Rule) -> Vec<Weakening> {
        let mut edits = scope::of_rule(self.change, old, new);
        edits.extend(
            (new.severity < old.severity).then_some(RuleEdit::Severity(old.severity, new.severity)),
        );
        edits.extend(
            (standing(new) < standing(old)).then(|| RuleEdit::Status(standing(old), standing(new))),
        );
        edits.extend((new.takes_allows && !old.takes_allows).then_some(RuleEdit::TakesAllows));
        let kind = |edit| Kind::Rule { id: new.id.clone(), edit };
        let located =
            |edit: RuleEdit| Weakening::new(self.location(new, edit.marker()), kind(edit));
        let loss = matcher::loss(self, old, new).map(|evidence| Weakening {
            location: place_of(&new.file, &format!("[{}", new.table)),
            kind: kind(RuleEdit::LostFinding),
            evidence: vec![evidence],
        });
        edits.into_iter().map(located).chain(loss).collect()
    }

    /// Where `text` stands in the rule's file or the config, whichever the change touches.
    fn location(&self, rule: &Rule, text: &str) -> Option<(RelPath, Span)> {
        let files = [Some(&rule.file), self.head.set.settings.file.as_ref()];
        let places = files.into_iter().flatten().filter_map(|file| place_of(file, text));
        let touched = places.filter(|(path, _)| self.change.touches(path));
        touched.min_by_key(|(_, span)| span.is_empty())
    }

    /// Whether the base already held changes to this rule, as the head has it.
    fn was_enforced(&self, id: &str) -> bool {
        let new = self.head.set.get(id);
        let mut old = self.base.rules.iter();
        old.any(|old| match new {
            Some(new) => {
                let held = old.status >= new.status || old.tombstone().is_some();
                new.answers_to(&old.id) && held && old.severity >= new.severity
            }
            None => old.answers_to(id) && old.status == Status::Active,
        })
    }
}

/// Retirement to an owner is judged apart. Such a rule counts as what it would be once reactivated.
fn standing(rule: &Rule) -> Status {
    match rule.tombstone() {
        Some(record) if !matches!(record.successor, Successor::Obsolete(_)) => record.was,
        _ => rule.status,
    }
}

/// The first line that sets or holds `text`, else the file as a whole.
fn place_of(file: &SourceFile, text: &str) -> Option<(RelPath, Span)> {
    let whole = file.source.text();
    let quoted = [format!("\n{text}"), format!("\"{text}\""), format!("'{text}'")];
    let start = quoted.iter().find_map(|form| whole.find(form)).map(|at| at + 1);
    let start = start.or_else(|| whole.find(text)).filter(|_| !text.is_empty());
    Some((file.path.clone()?, start.map_or(0..0, |at| file.source.lines_around(at..at))))
}
