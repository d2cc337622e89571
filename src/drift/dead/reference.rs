//! Skills, commands and subagents that do not exist, and the files of a skill that nothing mentions.

use std::collections::BTreeSet;

use super::evidence::path_evidence;
use super::reader::Reader;
use super::texts::Texts;
use crate::drift::check::{Hits, hit};
use crate::drift::search;
use crate::drift::tag::Tag;
use crate::finding::{Evidence, Safety, Severity};
use crate::guidance::claims::{Callable, Reference};
use crate::guidance::{Document, DocumentKind, Kind};
use crate::matcher::{Hit, Identity, TreeContext};
use crate::repo::Answer;
use crate::repo::role::RoleKind;
use crate::source::words::has_word;
use crate::source::{path, words};

/// What tools ship, under names that a repository need not define.
const SHIPPED: &str = "agent ask build edit explore general general-purpose plan";
/// Files that tools and people read without being sent there.
const CUSTOMARY: &str = "readme license licence notice changelog agents claude index __init__ metadata _meta package \
    requirements pyproject tsconfig openai";

pub(in crate::drift) fn run(texts: &Texts<'_>) -> Hits {
    let tree_context = texts.tree_context;
    let layer = tree_context.ai_layer();
    let known: BTreeSet<_> = layer.documents().iter().flat_map(Document::names).collect();
    let mut hits = texts.each(|reader| {
        let unknown =
            reader.claims().references.iter().filter(|reference| !known.contains(&reference.name));
        unknown.filter_map(|reference| judge(reader, reference, &known)).collect()
    });
    for (skill, _) in layer.of_kind(Kind::Skill) {
        let files = tree_context.known(unmentioned(tree_context, skill)).into_iter().flatten();
        hits.extend(files.map(|file| {
            let message = format!(
                "Nothing in the skill `{}` mentions this file.",
                path::file_name(path::parent(&skill.path))
            );
            // A script may be run from elsewhere, but a reference is read only when it is named.
            let severity = if file.format == DocumentKind::Markdown {
                Severity::Warning
            } else {
                Severity::Note
            };
            (
                file.path.clone(),
                Hit { identity: Tag::Unmentioned.identity(), ..hit(0..0, severity, message) },
            )
        }));
    }
    hits.dedup_by(|a, b| a.0 == b.0 && a.1.span == (0..0) && b.1.span == (0..0));
    hits
}

fn judge(reader: &Reader<'_>, reference: &Reference, known: &BTreeSet<String>) -> Option<Hit> {
    let Reference { at, name, kind } = reference;
    let noun = match kind {
        Callable::Skill => "skill",
        Callable::Command => "command",
        Callable::Subagent => "subagent",
    };
    let cues = reader.cues(at);
    let tails = [
        "skills/*/SKILL.md",
        "commands/*.md",
        "agents/*.md",
        "workflows/*.md",
        "prompts/*.prompt.md",
        "commands/*.toml",
    ];
    let bases =
        [".claude", ".agents", ".cursor", ".github", ".codex", ".gemini", ".clinerules", ""];
    let base = &reader.document.role().base;
    let paths = bases
        .iter()
        .flat_map(|folder| tails.map(|tail| format!("{folder}/{}", tail.replace('*', name))));
    let paths: Vec<_> = paths.filter_map(|file| path::join(base, &file)).collect();
    let removal = reader.repo().path_removal(reader.mention(&at.span), &paths);
    let removal = removal.filter(|removal| removal.was_true);
    let message = format!("There is no {noun} `{name}` in this repository.");
    if let Some(removal) = removal.filter(|removal| removal.line_is_older || !cues.is_absent) {
        return Some(Hit {
            evidence: vec![path_evidence(&removal)],
            ..hit(at.span.clone(), Severity::Error, message)
        });
    }
    // It may be the user's own, or a plugin's, so its absence alone proves little.
    let is_declared = at.passage.is_none();
    let close = words::closest(name, known.iter().map(String::as_str)).filter(|_| name.len() > 7);
    // One word after a slash may as well end a path.
    let close = close.filter(|_| *kind != Callable::Command || name.contains(['-', '_']));
    let is_named_in_full = *kind != Callable::Command && name.contains('-');
    if words::is_among(SHIPPED, name)
        || !cues.are_none()
        || reader.is_template()
        || !(is_declared || is_named_in_full || close.is_some())
    {
        return None;
    }
    let has_its_kind = *kind != Callable::Skill
        || reader.tree_context.ai_layer().of_kind(Kind::Skill).next().is_some();
    let is_likely = is_declared
        || close.is_some()
        || (*kind == Callable::Skill
            && has_its_kind
            && reader.document.kind() == Kind::Instructions);
    Some(Hit {
        evidence: close
            .iter()
            .map(|closest| Evidence::new(format!("The closest name is `{closest}`.")))
            .collect(),
        repair: close
            .filter(|_| !is_declared)
            .map(|closest| (Safety::Review, vec![(at.span.clone(), closest.to_owned())])),
        identity: Identity::Text(name.clone()),
        ..hit(at.span.clone(), if is_likely { Severity::Warning } else { Severity::Note }, message)
    })
}

/// The references and scripts of `skill` that are in scope, and to which nothing leads.
fn unmentioned<'a>(
    tree_context: &'a TreeContext<'a>,
    skill: &'a Document,
) -> Answer<Vec<&'a Document>> {
    let layer = tree_context.ai_layer();
    let folder = path::parent(&skill.path);
    let inside = |file: &'a Document| file.path[folder.len()..].trim_start_matches('/');
    let bundle: Vec<_> = layer.bundle(&skill.path).collect();
    let is_unmentioned = |&file: &&'a Document| {
        let inside = inside(file);
        let is_other = |other: &&Document| other.path != file.path;
        let mut documents = bundle.iter().copied().chain([skill]).filter(is_other);
        needs_a_mention(inside)
            && tree_context.covers(&file.path)
            && !documents.any(|other| mentions(other.text(), inside))
            && !layer.documents().iter().filter(is_other).any(|other| other.text().contains(inside))
            && tree_context
                .known(tree_context.repo.role(&file.path))
                .is_some_and(|role| role.kind != RoleKind::Test)
    };
    let files = bundle.iter().copied().filter(is_unmentioned).collect();
    let unread = bundle.iter().copied().chain([skill]).filter(|file| file.source.is_none());
    let scripts = unread.filter_map(|file| tree_context.repo.tree.get(&file.path));
    search::unmentioned_in(tree_context, scripts, files, |script, text, file| {
        script.path != file.path && mentions(text, inside(file))
    })
}

/// For a path inside a skill's folder.
fn needs_a_mention(inside: &str) -> bool {
    let top = inside.split_once('/').map_or("", |(top, _)| top);
    words::is_among("references reference scripts", top)
        && !path::stem(inside).is_empty()
        && !words::is_among(CUSTOMARY, path::stem(inside))
}

fn mentions(text: &str, inside: &str) -> bool {
    // A folder counts where it is named alone or with a wildcard, not as part of another file's path.
    let names_folder = |folder: &str| {
        let name = format!("{}/", path::file_name(folder));
        !folder.is_empty()
            && text.split(&name).skip(1).any(|rest| !rest.starts_with(char::is_alphanumeric))
    };
    has_word(text, path::stem(inside)) || path::ancestors(inside).any(names_folder)
}
