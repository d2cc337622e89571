//! A scope or an exclusion that was drawn around one incident.

use super::trial::{Trial, strings};
use crate::finding::Severity;
use crate::matcher::Hit;
use crate::parse::grammar;
use crate::prose;
use crate::source::{Span, path, words};

/// A scope of more files than this was not drawn around one incident.
const MAX_NARROW_FILES: usize = 12;
const MAX_NAMED_FILES: usize = 3;
/// Files and folders that have a role of their own, and so rules of their own.
const ROLES: &str = "__init__ __main__ api app benches bin build cli cmd components config conftest constants core docs domain \
    examples handlers index internal lib main migrations mod models pkg routes schema scripts settings setup spec src test tests types";

pub(super) fn judge(trial: &Trial<'_>, is_thorough: bool) -> Vec<Hit> {
    let (files, id) = (trial.document.get("files"), &trial.rule.id);
    let globs = strings(files);
    let mut hits = Vec::new();
    let incident = globs.iter().find_map(|(glob, span)| Some((span, glob, prose::incident(glob)?)));
    let cause = match incident.clone() {
        Some((_, glob, (token, what))) => {
            format!("The scope of `{id}` names {what}, `{}`", &glob[token])
        }
        None => format!(
            "`{id}` looks only at {}",
            globs.iter().map(|(glob, _)| format!("`{glob}`")).collect::<Vec<_>>().join(", ")
        ),
    };
    let widened =
        files.and_then(|files| widen(trial, &files.span, &cause, incident.is_some(), is_thorough));
    hits.extend(widened.or_else(|| Some(said(incident?.0.clone(), format!("{cause}.")))));

    for (glob, span) in strings(trial.document.get("exclude")) {
        if let Some((token, what)) = prose::incident(glob) {
            hits.push(said(
                span,
                format!("An exclusion of `{id}` names {what}, `{}`.", &glob[token]),
            ));
        } else if is_code_file(glob) && glob.contains('/') && !is_justified(trial, glob, &span) {
            let hit =
                said(span, format!("`{id}` excludes the one file `{glob}`, and gives no reason."));
            hits.push(Hit {
                ceiling: (!prose::names::is_one_off(glob)).then_some(Severity::Note),
                ..hit
            });
        }
    }
    hits
}

fn said(span: Span, message: String) -> Hit {
    Hit { message: Some(message), ..Hit::at(span) }
}

fn stem(glob: &str) -> &str {
    let name = glob
        .rsplit('/')
        .find(|part| !part.starts_with('*') && !part.is_empty())
        .unwrap_or_default();
    name.split(['.', '*']).next().unwrap_or_default()
}

fn is_code_file(glob: &str) -> bool {
    let is_data = ["json", "yaml", "markdown"]
        .map(Some)
        .contains(&grammar::language_of(glob).map(grammar::name_of));
    !glob.contains(['*', '?', '{', '!']) && grammar::language_of(glob).is_some() && !is_data
}

/// By its role, by the rule's words, or by a comment beside it.
fn is_justified(trial: &Trial<'_>, glob: &str, span: &Span) -> bool {
    let source = &trial.rule.file.source;
    let line = source.lines_around(span.clone());
    let above = source.lines_around(line.start.saturating_sub(1)..line.start.saturating_sub(1));
    let has_comment = source.slice(span.end..line.end).contains('#')
        || source.slice(above).trim_start().starts_with('#');
    let is_named = words::of_name(stem(glob)).any(|word| word.len() > 2 && trial.explains(word));
    let is_exemplified = trial
        .rule
        .examples
        .iter()
        .flat_map(|example| &example.input.files)
        .any(|file| file.0 == glob);
    !prose::names::is_one_off(glob)
        && (has_comment || is_named || is_exemplified || words::is_among(ROLES, stem(glob)))
}

/// Tries the folders above a narrow scope, up to its package.
fn widen(
    trial: &Trial<'_>,
    span: &Span,
    cause: &str,
    is_incident: bool,
    is_thorough: bool,
) -> Option<Hit> {
    let (rule, tree) = (trial.rule, trial.repo.tree);
    let globs = rule.scope.files.patterns();
    let is_ban = ["text", "syntax"].contains(&rule.table.as_str())
        && trial.document.get(&rule.table)?.get("required").is_none();
    let is_own = strings(trial.document.get("files"))
        .iter()
        .map(|written| written.0)
        .eq(globs.iter().map(String::as_str));
    let names_files = globs.len() <= MAX_NAMED_FILES && globs.iter().all(|glob| is_code_file(glob));
    let has_role =
        globs.iter().all(|glob| words::is_among(ROLES, stem(glob)) || stem(glob).is_empty());
    if !is_ban || !is_own || !(is_incident || !has_role && (names_files || is_thorough)) {
        return None;
    }
    let is_read = |entry: &&crate::tree::Entry| {
        rule.scope.names(&entry.path) && rule.matcher.check().reads(&entry.path)
    };
    let inside: Vec<_> = tree
        .entries()
        .iter()
        .filter(is_read)
        .map(|entry| entry.path.as_str())
        .take(MAX_NARROW_FILES + 1)
        .collect();
    let is_package = |folder: &str| trial.repo.is_package_root(folder);
    let mut above = path::ancestors(inside.first()?)
        .filter(|folder| inside.iter().all(|file| path::is_within(file, folder)));
    let nearest = above.next()?;
    let is_meant = globs.iter().all(|glob| trial.explains(stem(glob)));
    if !is_incident
        && (inside.len() > MAX_NARROW_FILES
            || !names_files
                && (is_meant
                    || is_package(nearest)
                        && tree.below(nearest).iter().filter(is_read).count() == inside.len()
                        && !nearest.is_empty()))
    {
        return None;
    }
    let extension = path::extension(inside[0])
        .filter(|_| rule.table == "text")
        .map(|extension| format!("/*.{extension}"))
        .unwrap_or_default();
    let mut best = None;
    let folders: Vec<_> = std::iter::once(nearest).chain(above.take(2)).collect();
    let last = folders.iter().position(|folder| is_package(folder)).unwrap_or(folders.len());
    // Another top-level folder, such as the tests, has standards of its own.
    for folder in
        folders.iter().take(last + 1).filter(|folder| !folder.is_empty() || nearest.is_empty())
    {
        let glob = format!("{folder}/**{extension}");
        let edits = vec![(span.clone(), [glob.trim_start_matches('/')].into())];
        let Some(variant) = trial.variant(&edits) else { break };
        let reach = trial.reach(&variant);
        if best.as_ref().is_none_or(|(missed, _)| reach.missed.len() > *missed) {
            best = Some((reach.missed.len(), reach.hit(span.clone(), cause, edits)));
        }
    }
    let (missed, hit) = best?;
    // A ban on a folder that finds nothing there may well be a boundary.
    let is_boundary = !is_incident && !names_files && trial.own_findings().is_empty();
    let is_sure = is_incident || names_files && missed > 0 && !is_meant;
    (is_incident || missed > 0 && !is_boundary || names_files && !is_meant)
        .then(|| Hit { ceiling: (!is_sure).then_some(Severity::Note), ..hit })
}
