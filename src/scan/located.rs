//! Turns a matcher's hit into a finding.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::finding::{Edit, Evidence, Finding, Location, Repair, Severity, TextHash};
use crate::matcher::{Capture, File, Hit, Identity, Replacement, Template};
use crate::rule::{Rule, Status};
use crate::source::{RelPath, Source, Span, secrets, words};

const MAX_CAPTURE_CHARS: usize = 160;
const MAX_MESSAGE_CHARS: usize = 1000;
/// How much of a long line, to each side of the match, belongs to a finding's identity.
const IDENTITY_MARGIN: usize = 200;

/// All of a finding that depends on the file's text, which is what the cache keeps.
#[derive(Serialize, Deserialize)]
pub(super) struct Located {
    location: Location,
    message: String,
    text_hash: TextHash,
    ceiling: Option<Severity>,
    evidence: Vec<Evidence>,
    repair: Option<Repair>,
    declined_repair: Option<String>,
}

impl Located {
    pub(super) fn new(rule: &Rule, source: &Source, hit: Hit) -> Self {
        let capture = |name: &str| match hit.captures.iter().find(|capture| capture.0 == name) {
            Some((_, Capture::Span(span))) => source.slice(span.clone()),
            Some((_, Capture::Text(text))) => text,
            None => "",
        };
        let message = hit.message.clone().unwrap_or_else(|| {
            rule.message.render("", |name| {
                let shown = match hit.captures.iter().find(|capture| capture.0 == name) {
                    Some((_, Capture::Span(span))) => source.shown(span.clone()),
                    _ => masked(capture(name), source, &hit.span),
                };
                words::one_line(&shown, MAX_CAPTURE_CHARS)
            })
        });
        let fill_in = |template: &Template| {
            let text = template
                .render(source.indentation(hit.span.start), |name| capture(name).to_owned());
            Ok(Replacement { text, intact: Vec::new() })
        };
        let replacement =
            hit.replacement.clone().or_else(|| rule.repair.replace.as_ref().map(fill_in));
        // Reports show a repair's text, so one that would copy a credential is not offered.
        let replacement = replacement
            .filter(|_| source.shown(hit.span.clone()) == source.slice(hit.span.clone()));
        let edit = |span: Span, Replacement { text, intact }| Edit {
            replaces: TextHash::of(source.slice(span.clone())),
            location: Location::new(source, span),
            text,
            intact,
        };
        let (repair, refusal) = match replacement.transpose() {
            Ok(Some(new)) => (
                Some(Repair {
                    safety: rule.repair.safety,
                    edits: vec![edit(hit.span.clone(), new)],
                }),
                None,
            ),
            Ok(None) => {
                let plain = |(span, text)| edit(span, Replacement { text, intact: Vec::new() });
                (
                    hit.repair.clone().map(|(safety, edits)| Repair {
                        safety,
                        edits: edits.into_iter().map(plain).collect(),
                    }),
                    None,
                )
            }
            Err(why) => (None, Some(declined(&why))),
        };
        Self {
            location: Location::new(source, hit.span.clone()),
            message: words::one_line(&secrets::mask(&message), MAX_MESSAGE_CHARS),
            text_hash: TextHash::of(&identity(source, &hit)),
            ceiling: hit.ceiling,
            evidence: hit
                .evidence
                .into_iter()
                .chain(refusal.clone().map(Evidence::new))
                .map(|evidence| Evidence {
                    message: secrets::mask(&evidence.message).into_owned(),
                    ..evidence
                })
                .collect(),
            repair,
            declined_repair: refusal.map(|text| secrets::mask(&text).into_owned()),
        }
    }

    /// Like [`Located::new`], with the places of a notebook's cells taken to its JSON.
    pub(super) fn in_file(rule: &Rule, file: &File<'_>, hit: Hit) -> Self {
        let mut located = Self::new(rule, file.source, hit);
        let Some((notebook, saved)) = file.notebook() else { return located };
        let place = |span: &Span| Location::new(saved, notebook.to_saved(span));
        let respell = |edit: Edit| {
            let (text, intact) =
                notebook.spell(saved, &edit.location.span, &edit.text, &edit.intact)?;
            let location = place(&edit.location.span);
            Some(Edit {
                replaces: TextHash::of(saved.slice(location.span.clone())),
                location,
                text,
                intact,
            })
        };
        if let Some(Repair { safety, edits }) = located.repair.take() {
            let edits: Option<_> = edits.into_iter().map(respell).collect();
            located.repair = edits.map(|edits| Repair { safety, edits });
            if located.repair.is_none() {
                let refusal = declined("it would join two cells");
                located.evidence.push(Evidence::new(&refusal));
                located.declined_repair = Some(refusal);
            }
        }
        let is_whole_file = located.location.span == (0..0);
        Self {
            location: if is_whole_file { located.location } else { place(&located.location.span) },
            ..located
        }
    }

    pub(super) fn into_finding(self, rule: &Rule, path: &RelPath) -> Finding {
        Finding {
            rule: rule.id.clone(),
            severity: self.ceiling.map_or(rule.severity, |ceiling| ceiling.min(rule.severity)),
            trial: rule.status == Status::Trial,
            message: self.message,
            path: path.clone(),
            location: self.location,
            text_hash: self.text_hash,
            fingerprint: String::new(),
            evidence: self.evidence,
            repair: self.repair,
            declined_repair: self.declined_repair,
        }
    }
}

/// The finding for a hit that was made after the scan. It has no fingerprint yet.
pub(crate) fn finding_of(rule: &Rule, path: &RelPath, source: &Source, hit: Hit) -> Finding {
    Located::new(rule, source, hit).into_finding(rule, path)
}

fn declined(why: &str) -> String {
    format!("The rule's repair does not fit here: {why}.")
}

fn identity<'a>(source: &'a Source, hit: &'a Hit) -> Cow<'a, str> {
    let span = &hit.span;
    match &hit.identity {
        Identity::Text(text) => masked(text, source, span),
        Identity::MatchedText => {
            // A finding about a block is the same finding after an edit of the block's body.
            let head = source.slice(span.clone()).split_once('\n').map(|(head, _)| head.trim_end());
            let head = head.filter(|head| {
                head.ends_with(':')
                    || head.ends_with(" {") && !head.ends_with(", {") && !head.ends_with("= {")
            });
            source.shown(head.map_or(span.clone(), |head| span.start..span.start + head.len()))
        }
        Identity::MatchedLines => {
            let lines = source.lines_around(span.clone());
            source.shown(
                lines.start.max(span.start.saturating_sub(IDENTITY_MARGIN))
                    ..lines.end.min(span.end + IDENTITY_MARGIN),
            )
        }
    }
}

/// `text`, which a matcher took from near `span`, without credentials. A value may show that it is
/// one only by the key before it.
fn masked<'a>(text: &'a str, source: &Source, span: &Span) -> Cow<'a, str> {
    let line_end = source.lines_around(span.clone()).end;
    let span = span.start..line_end.min(span.end + IDENTITY_MARGIN);
    let (plain, shown) = (source.slice(span.clone()), source.shown(span));
    let start = shown.bytes().zip(plain.bytes()).position(|(a, b)| a != b);
    let hidden = start.and_then(|at| {
        plain.get(at..at + shown[at..].bytes().take_while(|&byte| byte == b'*').count())
    });
    match hidden.filter(|secret| text.contains(secret)) {
        Some(secret) => {
            secrets::mask(&text.replace(secret, &"*".repeat(secret.len()))).into_owned().into()
        }
        None => secrets::mask(text),
    }
}
