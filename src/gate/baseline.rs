//! `.goldsweep/baseline.jsonl`: accepted findings, one a line.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::Coverage;
use super::debt::{self, Key};
use crate::finding::{Evidence, Finding, TextHash};
use crate::rule::{BASELINE_FILE, Folder, LoadError, RuleSet, SourceFile};
use crate::scan::Outcome;
use crate::source::{Span, words};
use crate::tree::{Tree, limits};

const FORMAT_VERSION: u64 = 1;

#[derive(Clone, Default)]
pub(crate) struct Baseline {
    pub(super) lines: Vec<Line>,
    pub(super) file: Option<SourceFile>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Line {
    v: u64,
    pub(super) path: String,
    pub(super) rule: String,
    #[serde(with = "hex")]
    hash: TextHash,
    /// What a person or a later release added is written back.
    #[serde(flatten)]
    other: serde_json::Map<String, serde_json::Value>,
    #[serde(skip)]
    pub(super) span: Span,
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
                let line = read_line(text).map_err(|(message, help)| {
                    vec![LoadError { location: location(), message, help: help.to_owned() }]
                })?;
                lines.push(Line { span, ..line });
            }
        }
        Ok(Self { lines, file: Some(file) })
    }

    pub(crate) fn len(&self) -> usize {
        self.lines.len()
    }

    pub(crate) fn names(&self, path: &str) -> bool {
        self.lines.iter().any(|line| line.path == path)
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
        };
        self.lines.iter().map(key).collect()
    }

    /// For each of `found`, the line that accepts it.
    pub(super) fn pair(&self, set: &RuleSet, tree: &Tree, found: &[Key<'_>]) -> Vec<Option<usize>> {
        debt::pair(&self.keys(set), found, |path| tree.get(path).is_none(), |_| true)
    }

    /// Whether each of `findings` is accepted.
    pub(crate) fn accepts(&self, set: &RuleSet, tree: &Tree, findings: &[Finding]) -> Vec<bool> {
        let found: Vec<_> = findings.iter().map(Key::of).collect();
        self.pair(set, tree, &found).iter().map(Option::is_some).collect()
    }

    /// Drops the accepted findings from `outcome`, and counts them.
    pub(crate) fn apply(&self, set: &RuleSet, tree: &Tree, outcome: &mut Outcome) {
        let accepted = self.accepts(set, tree, &outcome.findings);
        let mut twins: HashMap<_, usize> = HashMap::new();
        let identity = |it: &Finding| (it.path.clone(), it.rule.clone(), it.text_hash);
        let (old, new): (Vec<_>, Vec<_>) =
            std::mem::take(&mut outcome.findings).into_iter().zip(accepted).partition(|it| it.1);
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

    /// Without the lines that `findings` show to be repaired, and with renamed paths followed.
    pub(crate) fn pruned(
        &self,
        set: &RuleSet,
        tree: &Tree,
        findings: &[Finding],
        coverage: &Coverage<'_>,
    ) -> Self {
        let found: Vec<_> = findings.iter().map(Key::of).collect();
        let pairs = self.pair(set, tree, &found).into_iter().zip(&found);
        let live: HashMap<_, _> = pairs.filter_map(|(line, key)| Some((line?, key))).collect();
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
        let keep = |(index, line): (usize, &Line)| match live.get(&index) {
            Some(key) => {
                Some(Line { path: key.path.into(), rule: key.rule.into(), ..line.clone() })
            }
            None => (!was_checked(line)).then(|| line.clone()),
        };
        Self { lines: self.lines.iter().enumerate().filter_map(keep).collect(), file: None }
    }

    /// Accepts those of `findings` that it does not yet. A trial rule fails nothing, so its
    /// findings wait until it is promoted.
    pub(crate) fn accept(&mut self, set: &RuleSet, tree: &Tree, findings: &[Finding]) {
        let accepted = self.accepts(set, tree, findings);
        let new = findings.iter().zip(accepted).filter(|(finding, old)| !old && !finding.trial);
        self.lines.extend(new.map(|(finding, _)| Line {
            v: FORMAT_VERSION,
            path: finding.path.to_string(),
            rule: finding.rule.clone(),
            hash: finding.text_hash,
            other: serde_json::Map::new(),
            span: 0..0,
        }));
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
            .map(|it| it + "\n")
            .collect()
    }

    /// Whether saving `other` in its place would change what is accepted, or how it is spelt.
    pub(crate) fn differs_from(&self, other: &Self) -> bool {
        self.render() != other.render()
    }
}

fn read_line(text: &str) -> Result<Line, (String, &'static str)> {
    let newer = |version| {
        let message = format!(
            "this line has format version {version}, and this goldsweep reads up to {FORMAT_VERSION}"
        );
        (message, "Upgrade goldsweep.")
    };
    match serde_json::from_str::<Line>(text) {
        Ok(line) if line.v > FORMAT_VERSION => Err(newer(line.v)),
        Ok(line) => Ok(line),
        Err(_) if ["<<<<<<<", "=======", "|||||||"].iter().any(|mark| text.starts_with(mark)) => {
            Err((
                "the baseline holds an unresolved merge conflict".to_owned(),
                "Delete the markers, keep the lines of both sides, and run `goldsweep baseline --prune`.",
            ))
        }
        Err(error) => {
            let value = serde_json::from_str::<serde_json::Value>(text).unwrap_or_default();
            Err(value["v"].as_u64().filter(|&v| v > FORMAT_VERSION).map(newer).unwrap_or((
                format!("this is no line of a baseline: {error}"),
                "Restore the line from git, or delete it.",
            )))
        }
    }
}

mod hex {
    use serde::{Deserialize, Deserializer, Serializer};

    use crate::finding::TextHash;

    pub(super) fn serialize<S: Serializer>(hash: &TextHash, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(&format!("{:016x}", hash.0))
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<TextHash, D::Error> {
        let hash = u64::from_str_radix(&String::deserialize(from)?, 16);
        hash.map(TextHash).map_err(|_| serde::de::Error::custom("`hash` is not hexadecimal"))
    }
}
