//! Drops the findings that an inline allow or an exemption covers, and notes which were needed.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use jiff::civil::Date;

use super::{Gate, allows};
use crate::finding::{Evidence, Finding};
use crate::matcher::Matcher;
use crate::parse::directive::Directive;
use crate::rule::{Rule, RuleSet};
use crate::scan::Outcome;
use crate::source::RelPath;
use crate::tree::Tree;

pub(super) struct Suppressions<'a> {
    set: &'a RuleSet,
    today: Date,
    pub(super) directives: BTreeMap<RelPath, Vec<Directive>>,
    /// The file and the offset of each rule's name, in a directive, that met a finding.
    pub(super) needed_allows: HashSet<(RelPath, usize)>,
    /// The file and the offset of each exemption that met a finding.
    pub(super) needed_exemptions: HashSet<(&'a str, usize)>,
}

impl<'a> Suppressions<'a> {
    pub(super) fn read(gate: &Gate<'a>, tree: &Tree, outcome: &mut Outcome) -> Self {
        let set = gate.set;
        // A rule about names flags files that the scan never opened.
        let is_unread = |finding: &&Finding| {
            set.get(&finding.rule).is_some_and(|rule| !matches!(rule.matcher, Matcher::PerFile(_)))
        };
        let flagged = outcome.findings.iter().filter(is_unread).map(|finding| &finding.path);
        let paths: BTreeSet<_> = flagged.chain(&outcome.addressed).collect();
        let (directives, problems) =
            allows::read(tree, paths, set.settings.limits, gate.options.cache);
        outcome.add_problems(problems);
        Self {
            set,
            today: gate.today,
            directives: directives.into_iter().collect(),
            needed_allows: HashSet::new(),
            needed_exemptions: HashSet::new(),
        }
    }

    /// Also reads the allows of the files that `findings` are in, such as rule files.
    pub(super) fn read_more(&mut self, gate: &Gate<'_>, tree: &Tree, findings: &[Finding]) {
        let paths = findings.iter().map(|finding| &finding.path);
        let paths: BTreeSet<_> = paths.filter(|path| !self.directives.contains_key(path)).collect();
        let limits = self.set.settings.limits;
        self.directives.extend(allows::read(tree, paths, limits, gate.options.cache).0);
    }

    /// Returns the findings that it dropped.
    pub(super) fn apply(&mut self, findings: &mut Vec<Finding>) -> Vec<Finding> {
        let set = self.set;
        let dropped = findings.extract_if(.., |finding| {
            // Both are asked, so that each learns whether it is needed.
            set.get(&finding.rule)
                .is_some_and(|rule| self.allows(rule, finding) | self.exempts(rule, finding))
        });
        dropped.collect()
    }

    fn allows(&mut self, rule: &Rule, finding: &mut Finding) -> bool {
        let mut is_covered = false;
        let own = (finding.path.clone(), finding.location.start.line);
        let twin = finding.twin.as_ref().map(|twin| (RelPath::from(twin.path.as_str()), twin.line));
        let places: Vec<_> = std::iter::once(own).chain(twin).collect();
        let directives = places.iter().flat_map(|(path, line)| {
            self.directives.get(path).into_iter().flatten().map(move |it| (path, *line, it))
        });
        for (path, line, directive) in directives {
            let is_near = match &directive.covers {
                Some(span) => span.contains(&finding.location.span.start),
                None => (directive.own_line..=directive.line).contains(&line),
            };
            if !directive.is_for_file && !is_near {
                continue;
            }
            let Some((_, name)) = directive.rules.iter().find(|(id, _)| rule.answers_to(id)) else {
                continue;
            };
            self.needed_allows.insert((path.clone(), name.start));
            let expired = directive.until.passed(self.today);
            let refused = (!rule.takes_allows)
                .then(|| "this rule takes no allows (`allow = false`)".to_owned());
            match refused
                .or(directive.error.clone())
                .or(expired.map(|day| format!("it expired on {day}")))
            {
                None => is_covered = true,
                Some(why) => finding.evidence.push(Evidence {
                    message: format!("An allow would cover this, but {why}."),
                    path: Some(path.to_string()),
                    line: Some(directive.own_line),
                }),
            }
        }
        is_covered
    }

    fn exempts(&mut self, rule: &'a Rule, finding: &mut Finding) -> bool {
        let mut is_covered = false;
        for exemption in &rule.exemptions {
            if !finding.is_under(&exemption.files) {
                continue;
            }
            self.needed_exemptions.insert((&exemption.file.name, exemption.span.start));
            match exemption.expires.passed(self.today) {
                None => is_covered = true,
                Some(day) => finding.evidence.push(Evidence {
                    message: format!("The exemption for this file expired on {day}."),
                    path: Some(exemption.file.name.clone()),
                    line: Some(exemption.file.source.position(exemption.span.start).line),
                }),
            }
        }
        is_covered
    }
}

/// Drops what the linter that a reactivated rule had retired to was told to allow, and returns it.
pub(super) fn by_owners<'r>(
    rules: impl IntoIterator<Item = &'r Rule>,
    tree: &Tree,
    findings: &mut Vec<Finding>,
) -> Vec<Finding> {
    let mut dropped = Vec::new();
    for rule in rules {
        let Some(excuses) = rule.tombstone().and_then(|it| it.excuses.as_ref()) else { continue };
        let mut open: Vec<_> = findings.iter().filter(|it| it.rule == rule.id).cloned().collect();
        (excuses.0)(&mut open, tree);
        let open: HashSet<_> = open.iter().map(|it| (&it.path, it.location.span.clone())).collect();
        dropped.extend(findings.extract_if(.., |it| {
            it.rule == rule.id && !open.contains(&(&it.path, it.location.span.clone()))
        }));
    }
    dropped
}
