//! The guidance that spoke of a mistake, and what became of it.

use std::collections::BTreeSet;

use super::Transcript;
use super::idea::RuleCandidate;
use super::lesson::{Cause, MissedGuard};
use super::recent::Recent;
use super::shapes::{Form, is_distinctive};
use crate::guidance::{AiLayer, DocumentKind, Kind, Role};
use crate::repo::symbols::has_word;
use crate::source::{path, words};
use crate::tree::{Tree, limits};

/// A line without one of these describes, and does not instruct.
const CUES: &str = "never always must should not no don't avoid prefer instead use only deprecated \
    forbidden banned pass add update remove";

pub(super) fn lapses(
    idea: &RuleCandidate,
    tree: &Tree,
    guidance: &AiLayer,
    recent: &[Recent],
    transcript: Option<&Transcript>,
) -> Vec<MissedGuard> {
    let transcript = transcript.filter(|it| it.has_list);
    let documents = guidance.documents().iter().filter(|it| it.format == DocumentKind::Markdown);
    let documents =
        documents.filter(|it| !matches!(it.kind(), Kind::RegressionCase | Kind::Linked));
    let covers =
        |role: &Role| idea.instances.iter().any(|it| path::is_within(&it.path, &role.base));
    let documents = documents.filter(|it| it.roles.iter().any(covers));
    let mut paths: BTreeSet<_> = documents.map(|it| it.path.as_str()).collect();
    paths.extend(transcript.iter().flat_map(|it| &it.entries).map(|it| it.path.as_str()));
    let said = |path: &str| {
        let source = tree.text_of(path, limits::CONTEXT);
        let (index, line) = instruction(source.text(), idea)?;
        let added = recent.iter().find(|it| {
            *it.path == *path && it.new.text().contains(line) && !it.old.text().contains(line)
        });
        let since = added.map(|it| format!(", since {}", it.commit)).unwrap_or_default();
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
    let mut lapses: Vec<_> = paths.into_iter().filter_map(said).collect();
    for change in recent.iter().filter(|it| !it.path.ends_with(".toml")) {
        let spoke = instruction(change.old.text(), idea).is_some();
        if spoke
            && !lapses.iter().any(|it| *it.source == *change.path)
            && instruction(change.new.text(), idea).is_none()
        {
            let detail = format!("it spoke of this until {} removed that", change.commit);
            lapses.push(MissedGuard {
                source: change.path.to_string(),
                cause: Cause::Removed,
                detail,
            });
        }
    }
    lapses
}

fn fate(transcript: Option<&Transcript>, path: &str) -> (Cause, String) {
    match transcript.map(|it| it.entry(path)) {
        None => (Cause::ProseAlone, "prose alone did not hold".to_owned()),
        Some(None) => {
            (Cause::NeverRead, "it was never read: the agent did not come across it".to_owned())
        }
        Some(Some(it)) if it.is_read => {
            (Cause::ReadNotFollowed, "it was read and not followed".to_owned())
        }
        Some(Some(it)) => {
            let reason = it.reason.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
            (Cause::NeverRead, format!("it was never read: the agent passed it over{reason}"))
        }
    }
}

/// Enough of a word to know it in another form.
pub(super) fn stem(word: &str) -> String {
    word.to_lowercase().trim_end_matches('s').chars().take(6).collect()
}

/// The first line outside code blocks that instructs about the idea, and its index.
fn instruction<'a>(text: &'a str, idea: &RuleCandidate) -> Option<(usize, &'a str)> {
    let mut is_code = false;
    text.lines().enumerate().find(|(_, line)| {
        is_code ^= line.trim_start().starts_with("```");
        let is_cue =
            |word: &str| words::is_among(CUES, word.trim_matches(|c: char| !c.is_alphabetic()));
        !is_code
            && line.split('`').step_by(2).flat_map(str::split_whitespace).any(is_cue)
            && speaks_of(line, idea)
    })
}

fn speaks_of(line: &str, idea: &RuleCandidate) -> bool {
    // A lesson without a pattern has only the words of its principle, of which a line must have most.
    if idea.form == Form::Other {
        let stems: BTreeSet<_> = words::of_name(line).map(stem).collect();
        let shared = idea.terms.iter().flatten().filter(|term| stems.contains(*term)).count();
        return shared >= 3 && shared * 3 >= idea.terms.iter().flatten().count() * 2;
    }
    // A plain word counts only where it is written as code.
    let is_code = |term: &str| {
        [format!("`{term}`"), format!("{term}("), format!("`{term}!")]
            .iter()
            .any(|it| line.contains(it))
    };
    idea.terms.iter().any(|terms| {
        terms.iter().all(|term| term.len() > 2 && has_word(line, term))
            && terms.iter().any(|term| is_distinctive(term) || is_code(term))
    })
}
