//! Turns a matcher's hit into a finding.

use serde::{Deserialize, Serialize};

use super::identity;
use crate::finding::{
    CredentialHash, Edit, Evidence, Finding, FormerIdentity, Location, Oversize, Repair, Severity,
    TextHash, Twin, declined,
};
use crate::matcher::{Capture, File, Hit, Replacement, Template};
use crate::rule::{Rule, Status};
use crate::source::{Copied, RelPath, Source, Span, words};

const MAX_CAPTURE_CHARS: usize = 160;
const MAX_MESSAGE_CHARS: usize = 1000;
const WITHHELD: &str = "The repair is withheld: its text would show a credential.";

/// All of a finding that depends on the file's text, which is what the cache keeps.
#[derive(Serialize, Deserialize)]
pub(super) struct Located {
    subject: Option<RelPath>,
    location: Location,
    message: String,
    text_hash: TextHash,
    credential: Option<CredentialHash>,
    former: Option<FormerIdentity>,
    ceiling: Option<Severity>,
    evidence: Vec<Evidence>,
    repair: Option<Repair>,
    declined_repair: Option<String>,
    twin: Option<Twin>,
    oversize: Option<Oversize>,
}

impl Located {
    pub(super) fn new(rule: &Rule, source: &Source, hit: Hit) -> Self {
        let capture = |name: &str| match hit.captures.iter().find(|capture| capture.0 == name) {
            Some((_, Capture::Span(span))) => source.slice(span.clone()),
            Some((_, Capture::Text(text))) => text,
            None => "",
        };
        let quote = |text: &str| source.quote(text, &hit.span).into_owned();
        let message = hit.message.as_deref().map(quote).unwrap_or_else(|| {
            rule.message.render("", |name| {
                let shown = match hit.captures.iter().find(|capture| capture.0 == name) {
                    Some((_, Capture::Span(span))) => source.shown(span.clone()),
                    _ => source.quote(capture(name), &hit.span),
                };
                words::one_line(&shown, MAX_CAPTURE_CHARS)
            })
        });
        let fill_in = |template: &Template| Ok(Replacement::plain(template, source, &hit));
        let replacement =
            hit.replacement.clone().or_else(|| rule.repair.replace.as_ref().map(fill_in));
        let edit = |span: Span, Replacement { text, copied }| Edit {
            replaces: TextHash::of(source.slice(span.clone())),
            location: Location::new(source, span),
            text,
            copied,
        };
        let (repair, refusal) = match replacement.transpose() {
            Ok(Some(new)) => (
                Some(Repair {
                    needs: rule.repair.imports.clone(),
                    ..Repair::new(rule.repair.safety, vec![edit(hit.span.clone(), new)])
                }),
                None,
            ),
            Ok(None) if let Some(proposal) = hit.proposal.clone() => match proposal {
                Ok(repair) => (Some(repair), None),
                Err(why) => (None, Some(declined(&why))),
            },
            Ok(None) => {
                let plain = |(span, text)| edit(span, Replacement { text, copied: Vec::new() });
                (
                    hit.repair.clone().map(|(safety, edits)| {
                        Repair::new(safety, edits.into_iter().map(plain).collect())
                    }),
                    None,
                )
            }
            Err(why) => (None, Some(declined(&why))),
        };
        // Reports show a repair's text, and a masked one would break the code.
        let shows = |edit: &Edit| source.quote(&edit.text, &edit.location.span) != edit.text;
        let (repair, refusal) = match repair {
            Some(repair) if repair.edits.iter().any(shows) => (None, Some(WITHHELD.to_owned())),
            repair => (repair, refusal.as_deref().map(quote)),
        };
        let (text_hash, credential, former) = identity::hashes(source, &hit);
        Self {
            location: Location::new(source, hit.span.clone()),
            message: words::one_line(&message, MAX_MESSAGE_CHARS),
            text_hash,
            credential,
            former,
            ceiling: hit.ceiling,
            evidence: hit
                .evidence
                .iter()
                .map(|evidence| Evidence { message: quote(&evidence.message), ..evidence.clone() })
                .chain(refusal.clone().map(Evidence::new))
                .collect(),
            repair,
            declined_repair: refusal,
            twin: hit.twin,
            oversize: hit.oversize,
            subject: hit.subject,
        }
    }

    /// Like [`Located::new`], with the places of a notebook's cells taken to its JSON.
    pub(super) fn in_file(rule: &Rule, file: &File<'_>, hit: Hit) -> Self {
        let mut located = Self::new(rule, file.source, hit);
        let Some((notebook, saved)) = file.notebook() else { return located };
        let place = |span: &Span| Location::new(saved, notebook.to_saved(span));
        let respell = |edit: Edit| {
            let marks: Vec<_> = edit.copied.iter().map(|copy| copy.to.clone()).collect();
            let (text, marks) = notebook.spell(saved, &edit.location.span, &edit.text, &marks)?;
            let copied = edit.copied.iter().zip(marks).map(|(copy, to)| Copied {
                from: notebook.to_saved(&copy.from),
                to,
                ..*copy
            });
            let location = place(&edit.location.span);
            Some(Edit {
                replaces: TextHash::of(saved.slice(location.span.clone())),
                location,
                text,
                copied: copied.collect(),
            })
        };
        if let Some(repair) = located.repair.take() {
            let edits: Option<_> = repair.edits.iter().cloned().map(respell).collect();
            located.repair = edits.map(|edits| Repair { edits, ..repair });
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
            subject: self.subject,
            location: self.location,
            text_hash: self.text_hash,
            credential: self.credential,
            fingerprint: String::new(),
            former: self.former,
            evidence: self.evidence,
            repair: self.repair,
            declined_repair: self.declined_repair,
            rank: 0,
            twin: self.twin,
            oversize: self.oversize,
        }
    }
}

/// The finding for a hit that was made after the scan. It has no fingerprint yet.
pub(crate) fn finding_of(rule: &Rule, path: &RelPath, source: &Source, hit: Hit) -> Finding {
    Located::new(rule, source, hit).into_finding(rule, path)
}
