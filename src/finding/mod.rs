//! What a scan says: findings, their repairs and identities, and problems.

mod identity;
mod need;
mod problem;
mod verdict;

use serde::{Deserialize, Serialize};

pub(crate) use identity::{CredentialHash, FormerIdentity, TextHash, assign_fingerprints};
pub(crate) use need::{Need, NeedKind};
pub(crate) use problem::{Problem, ProblemKind};
pub(crate) use verdict::{Basis, Strength, Verdict};

use crate::source::{Copied, Globs, Position, RelPath, Span};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Severity {
    Note,
    Warning,
    Error,
}

impl Severity {
    pub(crate) fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Finding {
    pub(crate) rule: String,
    pub(crate) severity: Severity,
    /// A trial rule reports and never fails a run.
    pub(crate) trial: bool,
    pub(crate) message: String,
    pub(crate) path: RelPath,
    /// The folder or deleted file that it is about, where `path` only gives it a place.
    pub(crate) subject: Option<RelPath>,
    pub(crate) location: Location,
    pub(crate) text_hash: TextHash,
    pub(crate) credential: Option<CredentialHash>,
    pub(crate) fingerprint: String,
    pub(crate) former: Option<FormerIdentity>,
    pub(crate) evidence: Vec<Evidence>,
    pub(crate) repair: Option<Repair>,
    /// Why the rule's repair does not fit here, in the words of the evidence.
    pub(crate) declined_repair: Option<String>,
    pub(crate) twin: Option<Twin>,
    pub(crate) oversize: Option<Oversize>,
    /// Its place among findings that a report shows last, and the worst first. 0 for all others.
    pub(crate) rank: usize,
}

/// The size of a file that is over a limit, in the unit of that limit.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Oversize {
    pub(crate) size: u64,
    pub(crate) limit: u64,
}

/// The code that a finding's own is a copy of. An allow there covers the finding too.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Twin {
    pub(crate) path: String,
    pub(crate) line: usize,
}

impl Finding {
    /// Puts findings in the order of every report.
    pub(crate) fn sort(findings: &mut [Self]) {
        findings.sort_by(|a, b| a.order().cmp(&b.order()));
    }

    /// Whether it fails a run that fails from this severity on.
    pub(crate) fn fails(&self, from: Severity) -> bool {
        !self.trial && self.severity >= from
    }

    /// Whether `fix` applies its repair without `--review`.
    pub(crate) fn has_safe_repair(&self) -> bool {
        !self.trial && self.repair.as_ref().is_some_and(|repair| repair.safety == Safety::Safe)
    }

    /// What its repair does in each file, before any import is edited.
    pub(crate) fn parts(&self) -> impl Iterator<Item = (RelPath, Part<'_>)> {
        let parts = self.repair.iter().flat_map(|repair| {
            let own = Part { edits: &repair.edits, needs: &repair.needs, deletes: None };
            let others = repair.elsewhere.iter().map(|change| self.part_of(change));
            std::iter::once((self.path.clone(), own)).chain(others)
        });
        parts.filter(|(_, part)| !part.edits.is_empty() || part.deletes.is_some())
    }

    /// All that its repair does, for a report. `None` if it has none, or an import is still to plan.
    pub(crate) fn whole_repair(&self) -> Option<Vec<(RelPath, Part<'_>)>> {
        match &self.repair.as_ref()?.whole {
            Some(changes) => Some(changes.iter().map(|change| self.part_of(change)).collect()),
            None => (!self.needs_imports()).then(|| self.parts().collect()),
        }
    }

    /// Whether `globs` name its file, its subject, or all that is in the folder which it is about.
    pub(crate) fn is_under(&self, globs: &Globs) -> bool {
        // Only a wildcard matches this name.
        let names = |subject: &RelPath| {
            !subject.is_empty()
                && (globs.is_match(subject) || globs.is_match(&format!("{subject}/\u{1}")))
        };
        globs.is_match(&self.path) || self.subject.as_ref().is_some_and(names)
    }

    pub(crate) fn needs_imports(&self) -> bool {
        self.parts().any(|(_, part)| !part.needs.is_empty())
    }

    fn part_of<'a>(&self, change: &'a Change) -> (RelPath, Part<'a>) {
        let Change { path, edits, needs, deletes } = change;
        // Only the finding knows a name that is not UTF-8.
        let path =
            if path == self.path.as_str() { self.path.clone() } else { path.as_str().into() };
        (path, Part { edits, needs, deletes: *deletes })
    }

    /// Takes its repair away, and says why.
    pub(crate) fn decline_repair(&mut self, why: &str) {
        let refusal = declined(why);
        self.evidence.push(Evidence::new(&refusal));
        (self.repair, self.declined_repair) = (None, Some(refusal));
    }

    fn order(&self) -> impl Ord {
        (&self.path, self.location.start, self.location.end, &self.rule, &self.message)
    }
}

/// Something in a change that a reviewer should see, and that fails nothing.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Notice {
    pub(crate) path: RelPath,
    pub(crate) line: usize,
    pub(crate) kind: &'static str,
    pub(crate) message: String,
}

/// A span with its lines and columns; `end` is exclusive.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Location {
    pub(crate) span: Span,
    pub(crate) start: Position,
    pub(crate) end: Position,
}

impl Location {
    pub(crate) fn new(source: &crate::source::Source, span: Span) -> Self {
        let span = source.clamp(span);
        Self { start: source.position(span.start), end: source.position(span.end), span }
    }
}

/// One fact that supports a finding, with the place that shows it, if any.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Evidence {
    pub(crate) message: String,
    pub(crate) path: Option<String>,
    pub(crate) line: Option<usize>,
}

impl Evidence {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Safety {
    Safe,
    #[default]
    Review,
}

/// The evidence that a finding has no repair.
pub(crate) fn declined(why: &str) -> String {
    format!("The rule's repair does not fit here: {why}.")
}

/// It is made whole or not at all.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Repair {
    pub(crate) safety: Safety,
    /// To the finding's own file.
    pub(crate) edits: Vec<Edit>,
    /// What the text of `edits` needs imported.
    pub(crate) needs: Vec<Need>,
    /// What else it does, at most once for each file. Its own file is here only to be deleted.
    pub(crate) elsewhere: Vec<Change>,
    /// All of the above with the edits of imports, once those are planned. They depend on other
    /// files, so they are no part of a cached verdict.
    pub(crate) whole: Option<Vec<Change>>,
}

impl Repair {
    pub(crate) fn new(safety: Safety, edits: Vec<Edit>) -> Self {
        Self { safety, edits, needs: Vec::new(), elsewhere: Vec::new(), whole: None }
    }
}

/// What a repair does to the file at `path`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Change {
    pub(crate) path: String,
    pub(crate) edits: Vec<Edit>,
    pub(crate) needs: Vec<Need>,
    /// It deletes the file, which it expects to have this text.
    pub(crate) deletes: Option<TextHash>,
}

/// A [`Change`], or a repair's edits to its own file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Part<'a> {
    pub(crate) edits: &'a [Edit],
    pub(crate) needs: &'a [Need],
    pub(crate) deletes: Option<TextHash>,
}

impl Part<'_> {
    /// From the start of its first edit to the end of its last. A deletion takes all.
    pub(crate) fn span(&self) -> Span {
        let spans =
            self.edits.iter().map(|edit| &edit.location.span).filter(|_| self.deletes.is_none());
        let start = spans.clone().map(|span| span.start).min().unwrap_or(0);
        start..spans.map(|span| span.end).max().unwrap_or(usize::MAX)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Edit {
    pub(crate) location: Location,
    pub(crate) text: String,
    /// The text that it expects to find there.
    pub(crate) replaces: TextHash,
    /// What `text` repeats of the file, in order.
    pub(crate) copied: Vec<Copied>,
}
