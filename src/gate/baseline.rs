//! `.goldsweep/baseline.jsonl`: accepted findings, one a line.

use std::collections::{HashMap, HashSet};

use super::Coverage;
use super::baseline_line::Line;
use super::debt::{self, Key};
use super::origin::Origin;
use super::refactor::{self, Found, Known};
use super::site::Site;
use crate::finding::{Evidence, Finding};
use crate::rule::{BASELINE_FILE, Folder, LoadError, RuleSet, SourceFile};
use crate::scan::Outcome;
use crate::source::words;
use crate::tree::{Tree, limits};

#[derive(Clone, Default)]
pub(crate) struct Baseline {
    pub(super) lines: Vec<Line>,
    pub(super) file: Option<SourceFile>,
}

impl Baseline {
    pub(crate) fn load(folder: Folder<'_>) -> Result<Self, Vec<LoadError>> {
        let Some(file) = folder.file(BASELINE_FILE, limits::BASELINE) else {
            return Ok(Self::default());
        };
        let file = file.map_err(|error| vec![error])?;
        let mut lines = Vec::new();
        let mut start = 0;
        for text in file.source.text().split('\n') {
            let span = start..start + text.len();
            start = span.end + 1;
            if !text.trim().is_empty() {
                let location = || Some(Box::new((file.clone(), span.clone())));
                let line = Line::read(text, span.clone()).map_err(|(message, help)| {
                    vec![LoadError { location: location(), message, help: help.to_owned() }]
                })?;
                lines.push(line);
            }
        }
        Ok(Self { lines, file: Some(file) })
    }

    pub(crate) fn len(&self) -> usize {
        self.lines.len()
    }

    /// Whether one of `findings` lacks a line, and might be another line's finding after a refactoring.
    pub(crate) fn may_follow(&self, set: &RuleSet, findings: &[Finding]) -> bool {
        let lines = self.keys_for(set, findings);
        let rules: HashSet<_> = lines.iter().map(|line| line.rule).collect();
        let mut pairs = debt::pair(&lines, &Key::all(findings)).into_iter().zip(findings);
        pairs.any(|(line, finding)| line.is_none() && rules.contains(finding.rule.as_str()))
    }

    pub(crate) fn exists(&self) -> bool {
        self.file.is_some()
    }

    /// The identities of the lines, under each rule's present id.
    pub(super) fn keys<'a>(&'a self, set: &'a RuleSet) -> Vec<Key<'a>> {
        let key = |line: &'a Line| Key {
            path: &line.path,
            rule: set.get(&line.rule).map_or(&line.rule, |rule| &rule.id),
            hash: line.hash,
            credential: line.credential(),
        };
        self.lines.iter().map(key).collect()
    }

    /// The same, to be compared with `findings`.
    pub(super) fn keys_for<'a>(&'a self, set: &'a RuleSet, findings: &[Finding]) -> Vec<Key<'a>> {
        let mut keys = self.keys(set);
        debt::follow_former_identities(&mut keys, findings);
        keys
    }

    /// For each finding, the line that accepts it: where it stands, or after a refactoring.
    fn pair(&self, found: Found<'_>) -> Vec<Option<usize>> {
        let Found { set, tree, findings } = found;
        let (written, keys, origin) =
            (self.keys_for(set, findings), Key::all(findings), Origin::of(tree));
        let mut known = written.clone();
        let is_gone = |path: &str| tree.get(path).is_none();
        debt::follow_renames(&mut known, &keys, is_gone, |old, new| !origin.had_both(old, new));
        let mut pairs = debt::pair(&known, &keys);
        let sites_of = |indexes: &[usize]| {
            let mut sites: Vec<_> = indexes.iter().map(|&index| self.lines[index].site()).collect();
            let lines = indexes.iter().map(|&index| written[index]).zip(&mut sites);
            origin.update_sites(set, lines.collect());
            sites
        };
        refactor::follow(Known::Baseline, &known, sites_of, found, &mut pairs);
        pairs
    }

    /// Whether each of `findings` is accepted.
    pub(crate) fn accepts(&self, set: &RuleSet, tree: &Tree, findings: &[Finding]) -> Vec<bool> {
        self.pair(Found { set, tree, findings }).iter().map(Option::is_some).collect()
    }

    /// Drops the accepted findings from `outcome`, and counts them.
    pub(crate) fn apply(&self, set: &RuleSet, tree: &Tree, outcome: &mut Outcome) {
        if self.lines.is_empty() {
            outcome.summary.insert("baselined", 0);
            return;
        }
        let accepted = self.accepts(set, tree, &outcome.findings);
        let mut twins: HashMap<_, usize> = HashMap::new();
        let identity = |finding: &Finding| {
            (finding.path.clone(), finding.rule.clone(), finding.text_hash, finding.credential)
        };
        let (old, new): (Vec<_>, Vec<_>) = std::mem::take(&mut outcome.findings)
            .into_iter()
            .zip(accepted)
            .partition(|pair| pair.1);
        old.iter().for_each(|(finding, _)| *twins.entry(identity(finding)).or_default() += 1);
        for (mut finding, _) in new {
            finding.evidence.extend(twins.get(&identity(&finding)).map(|&count| {
                Evidence::new(format!(
                    "The baseline accepts {} like this in the file, so the new one may be another.",
                    words::count(count, "finding")
                ))
            }));
            outcome.findings.push(finding);
        }
        outcome.summary.insert("baselined", old.len());
    }

    /// Without the lines that `findings` show to be repaired, and with refactorings followed.
    pub(crate) fn pruned(
        &self,
        set: &RuleSet,
        tree: &Tree,
        findings: &[Finding],
        coverage: &Coverage<'_>,
    ) -> Self {
        let pairs = self.pair(Found { set, tree, findings }).into_iter().zip(findings);
        let live: Vec<_> = pairs.filter_map(|(line, finding)| Some((line?, finding))).collect();
        let lines = self.with_todays_sites(set, tree, &live);
        let live: HashMap<_, _> = live.into_iter().collect();
        let was_checked = |line: &Line| {
            set.get(&line.rule).is_some_and(|rule| {
                let is_left_out =
                    rule.scope.excludes(&line.path) || set.settings.exclude.is_match(&line.path);
                match tree.get(&line.path) {
                    Some(_) => !is_left_out && coverage.of_file(rule, &line.path),
                    // It may have moved to a place that this run did not check.
                    None => coverage.of_all(rule),
                }
            })
        };
        let keep = |(index, line): (usize, Line)| match live.get(&index) {
            Some(finding) => Some(line.naming(finding)),
            None => (!was_checked(&line)).then_some(line),
        };
        Self { lines: lines.into_iter().enumerate().filter_map(keep).collect(), file: None }
    }

    /// The lines, each of `live` with the site of its finding. One that is still recognised stays as it
    /// is, to keep diffs small.
    fn with_todays_sites(
        &self,
        set: &RuleSet,
        tree: &Tree,
        live: &[(usize, &Finding)],
    ) -> Vec<Line> {
        let has_moved = |line: &Line, finding: &Finding| {
            (&*line.path, line.hash) != (&*finding.path, finding.text_hash)
        };
        let (indexes, findings): (Vec<_>, Vec<_>) = live
            .iter()
            .copied()
            .filter(|&(index, finding)| {
                self.lines[index].site().is_some() || has_moved(&self.lines[index], finding)
            })
            .unzip();
        let sites = Site::of_all(set, tree, &findings);
        // Equal findings are paired in order, so a line may hold the site of any of them.
        let mut unclaimed: HashMap<_, Vec<_>> = HashMap::new();
        for (finding, site) in findings.iter().zip(&sites) {
            unclaimed.entry(Key::of(finding)).or_default().push(site);
        }
        let mut outdated = Vec::new();
        for (&index, finding) in indexes.iter().zip(&findings).rev() {
            let (stored, sites) =
                (self.lines[index].site(), unclaimed.entry(Key::of(finding)).or_default());
            let is_like = |site: &&Option<Site>| {
                stored
                    .as_ref()
                    .zip(site.as_ref())
                    .is_some_and(|(stored, site)| stored.is_like(site))
            };
            match sites.iter().rposition(is_like) {
                Some(at) => _ = sites.remove(at),
                None => outdated.push((index, Key::of(finding))),
            }
        }
        let mut lines = self.lines.clone();
        for (index, key) in outdated {
            lines[index].set_site(unclaimed.get_mut(&key).and_then(Vec::pop).cloned().flatten());
        }
        lines
    }

    /// Accepts those of `findings` that it does not yet. A trial rule fails nothing, so its
    /// findings wait until it is promoted.
    pub(crate) fn accept(&mut self, set: &RuleSet, tree: &Tree, findings: &[Finding]) {
        let new = findings.iter().zip(self.accepts(set, tree, findings));
        let new: Vec<_> = new
            .filter(|(finding, is_old)| !is_old && !finding.trial)
            .map(|(finding, _)| finding)
            .collect();
        for (finding, site) in new.iter().zip(Site::of_all(set, tree, &new)) {
            self.lines.push(Line::new(finding, site));
        }
    }

    /// Forgets the lines of rules that no longer exist.
    pub(crate) fn drop_unknown_rules(&mut self, set: &RuleSet) {
        self.lines.retain(|line| set.known_ids.contains(&line.rule));
    }

    pub(crate) fn render(&self) -> String {
        let mut lines: Vec<_> = self.lines.iter().collect();
        lines.sort_by_key(|line| (&line.path, &line.rule, line.hash));
        lines
            .iter()
            .filter_map(|line| serde_json::to_string(line).ok())
            .map(|json| json + "\n")
            .collect()
    }

    /// Whether saving `other` in its place would change what is accepted, or how it is spelt.
    pub(crate) fn differs_from(&self, other: &Self) -> bool {
        self.render() != other.render()
    }
}
