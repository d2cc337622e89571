//! Turns a matcher's hit into a finding.

use serde::{Deserialize, Serialize};

use crate::finding::{Edit, Evidence, Finding, Place, Repair, Severity, TextHash};
use crate::matcher::{Capture, Hit, Identity};
use crate::rule::{Rule, Status};
use crate::source::{RelPath, Source, Span, words};

const MAX_CAPTURE_CHARS: usize = 80;
const MAX_MESSAGE_CHARS: usize = 1000;
/// How much of a long line, to each side of the match, belongs to a finding's identity.
const IDENTITY_MARGIN: usize = 200;

/// All of a finding that depends on the file's text, which is what the cache keeps.
#[derive(Serialize, Deserialize)]
pub(super) struct Located {
    place: Place,
    message: String,
    text_hash: TextHash,
    ceiling: Option<Severity>,
    evidence: Vec<Evidence>,
    repair: Option<Repair>,
}

impl Located {
    pub(super) fn new(rule: &Rule, source: &Source, hit: Hit) -> Self {
        let capture = |name: &str| match hit.captures.iter().find(|capture| capture.0 == name) {
            Some((_, Capture::Span(span))) => source.slice(span.clone()),
            Some((_, Capture::Text(text))) => text,
            None => "",
        };
        let message = hit.message.clone().unwrap_or_else(|| {
            rule.message.render("", |name| words::one_line(capture(name), MAX_CAPTURE_CHARS))
        });
        let replacement = rule.repair.replace.as_ref().map(|template| {
            let text =
                template.render(indentation(source, &hit.span), |name| capture(name).to_owned());
            (rule.repair.safety, vec![(hit.span.clone(), text)])
        });
        let edit = |(span, text)| Edit { place: Place::new(source, span), text };
        Self {
            place: Place::new(source, hit.span.clone()),
            message: words::one_line(&message, MAX_MESSAGE_CHARS),
            text_hash: TextHash::of(identity(source, &hit)),
            ceiling: hit.ceiling,
            evidence: hit.evidence,
            repair: replacement.or(hit.repair).map(|(safety, edits)| Repair {
                safety,
                edits: edits.into_iter().map(edit).collect(),
            }),
        }
    }

    pub(super) fn into_finding(self, rule: &Rule, path: &RelPath) -> Finding {
        Finding {
            rule: rule.id.clone(),
            severity: self.ceiling.map_or(rule.severity, |ceiling| ceiling.min(rule.severity)),
            trial: rule.status == Status::Trial,
            message: self.message,
            path: path.clone(),
            place: self.place,
            text_hash: self.text_hash,
            fingerprint: String::new(),
            evidence: self.evidence,
            repair: self.repair,
        }
    }
}

/// The finding for a hit that was made after the scan. It has no fingerprint yet.
pub(crate) fn finding_of(rule: &Rule, path: &RelPath, source: &Source, hit: Hit) -> Finding {
    Located::new(rule, source, hit).into_finding(rule, path)
}

fn identity<'a>(source: &'a Source, hit: &'a Hit) -> &'a str {
    let span = &hit.span;
    match &hit.identity {
        Identity::Text(text) => text,
        Identity::MatchedText => source.slice(span.clone()),
        Identity::MatchedLines => {
            let lines = source.lines_around(span.clone());
            source.slice(
                lines.start.max(span.start.saturating_sub(IDENTITY_MARGIN))
                    ..lines.end.min(span.end + IDENTITY_MARGIN),
            )
        }
    }
}

fn indentation<'a>(source: &'a Source, span: &Span) -> &'a str {
    let line = source.slice(source.lines_around(span.start..span.start));
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
