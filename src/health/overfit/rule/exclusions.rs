//! An exclusion that was made for one incident.

use super::occasion;
use super::trial::{Trial, guessed, said, strings, tied};
use crate::health::overfit::kin;
use crate::matcher::Hit;
use crate::prose::{self, identifiers, names};
use crate::source::{Span, path, words};

pub(super) fn judge(trial: &Trial<'_>) -> Vec<Hit> {
    let all = strings(trial.document.get("exclude"));
    all.into_iter().filter_map(|(glob, span)| of_glob(trial, glob, span)).collect()
}

fn of_glob(trial: &Trial<'_>, glob: &str, span: Span) -> Option<Hit> {
    let (id, file) = (&trial.rule.id, glob.trim_start_matches('/'));
    // A migration cannot be changed to obey a rule, whatever day its name gives.
    if kin::is_numbered(file) {
        return None;
    }
    if let Some((token, what)) = prose::incident(glob) {
        let message = format!("An exclusion of `{id}` names {what}, `{}`.", &glob[token]);
        return Some(said(span, message));
    }
    if !kin::is_code(file) || glob.contains(['*', '?', '{', '!']) || is_owner(trial, file) {
        return None;
    }
    let hit = said(span, format!("`{id}` excludes `{glob}`, which is one occasion's file."));
    match trial.repo.tree.get(file).and_then(|_| occasion::of_exclusion(trial, file)) {
        Some(occasion) => Some(tied(hit, occasion)),
        None => names::is_one_off(glob).then(|| guessed(hit)),
    }
}

/// Whether the file may be the one place where the banned code belongs.
fn is_owner(trial: &Trial<'_>, file: &str) -> bool {
    let intent = &trial.intent;
    let is_named = |word| intent.says(word) || intent.keeps(word);
    identifiers::has_a_role(path::file_name(file)) || words::of_name(path::stem(file)).any(is_named)
}
