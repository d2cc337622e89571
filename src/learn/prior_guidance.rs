//! The guidance that spoke of a mistake, and what became of it.

use std::collections::BTreeSet;

use super::candidate::RuleCandidate;
use super::lesson::{Cause, MissedGuard};
use super::recent::Recent;
use super::shapes::Form;
use super::transcript::Transcript;
use crate::guidance::{AiLayer, DocumentKind, Kind, Role};
use crate::prose;
use crate::source::words::has_word;
use crate::source::words::is_compound;
use crate::source::{path, words};
use crate::tree::{Tree, limits};

pub(super) fn missed_guards(
    candidate: &RuleCandidate,
    tree: &Tree,
    guidance: &AiLayer,
    recent: &[Recent],
    transcript: Option<&Transcript>,
) -> Vec<MissedGuard> {
    let transcript = transcript.filter(|transcript| transcript.has_list);
    let documents =
        guidance.documents().iter().filter(|document| document.format == DocumentKind::Markdown);
    let documents = documents
        .filter(|document| !matches!(document.kind(), Kind::RegressionCase | Kind::Linked));
    let covers = |role: &Role| {
        candidate.instances.iter().any(|spot| path::is_within(&spot.path, &role.base))
    };
    let documents = documents.filter(|document| document.roles.iter().any(covers));
    let mut paths: BTreeSet<_> = documents.map(|document| document.path.as_str()).collect();
    paths.extend(
        transcript
            .iter()
            .flat_map(|transcript| &transcript.entries)
            .map(|entry| entry.path.as_str()),
    );
    let said = |path: &str| {
        let source = tree.text_of(path, limits::CONTEXT);
        let (index, line) = instruction(source.text(), candidate)?;
        let added = recent.iter().find(|change| {
            *change.path == *path
                && change.new.text().contains(line)
                && !change.old.text().contains(line)
        });
        let since = added.map(|change| format!(", since {}", change.commit)).unwrap_or_default();
        let quote = words::one_line(
            source.shown(source.line(index + 1)?).trim_start_matches(['-', '*', ' ']),
            100,
        );
        let (cause, why) = fate(transcript, path);
        Some(MissedGuard {
            source: path.to_owned(),
            cause,
            detail: format!("line {} says \"{quote}\"{since}; {why}", index + 1),
        })
    };
    let mut missed_guards: Vec<_> = paths.into_iter().filter_map(said).collect();
    for change in recent.iter().filter(|change| !change.path.ends_with(".toml")) {
        let spoke = instruction(change.old.text(), candidate).is_some();
        if spoke
            && !missed_guards.iter().any(|guard| *guard.source == *change.path)
            && instruction(change.new.text(), candidate).is_none()
        {
            let detail = format!("it spoke of this until {} removed that", change.commit);
            missed_guards.push(MissedGuard {
                source: change.path.to_string(),
                cause: Cause::Removed,
                detail,
            });
        }
    }
    missed_guards
}

fn fate(transcript: Option<&Transcript>, path: &str) -> (Cause, String) {
    match transcript.map(|transcript| transcript.entry(path)) {
        None => (Cause::ProseAlone, "prose alone did not hold".to_owned()),
        Some(None) => {
            (Cause::NeverRead, "it was never read: the agent did not come across it".to_owned())
        }
        Some(Some(entry)) if entry.is_read => {
            (Cause::ReadNotFollowed, "it was read and not followed".to_owned())
        }
        Some(Some(entry)) => {
            let reason =
                entry.reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
            (Cause::NeverRead, format!("it was never read: the agent skipped it{reason}"))
        }
    }
}

/// The first line outside code blocks that instructs about the candidate, and its index.
fn instruction<'a>(text: &'a str, candidate: &RuleCandidate) -> Option<(usize, &'a str)> {
    let mut is_code = false;
    text.lines().enumerate().find(|(_, line)| {
        is_code ^= line.trim_start().starts_with("```");
        !is_code && prose::instructs(line) && speaks_of(line, candidate)
    })
}

fn speaks_of(line: &str, candidate: &RuleCandidate) -> bool {
    // A lesson without a pattern has only the words of its principle, of which a line must have most.
    if candidate.form == Form::Other {
        let stems: BTreeSet<_> = words::of_name(line).map(prose::stem).collect();
        let shared = candidate.terms.iter().flatten().filter(|term| stems.contains(*term)).count();
        return shared >= 3 && shared * 3 >= candidate.terms.iter().flatten().count() * 2;
    }
    // A plain word counts only where it is written as code.
    let is_code = |term: &str| {
        [format!("`{term}`"), format!("{term}("), format!("`{term}!")]
            .iter()
            .any(|spelling| line.contains(spelling))
    };
    candidate.terms.iter().any(|terms| {
        terms.iter().all(|term| term.len() > 2 && has_word(line, term))
            && terms.iter().any(|term| is_compound(term) || is_code(term))
    })
}
