//! Puts a lesson in the terms in which the catalogue of linters knows their checks.

use super::candidate::RuleCandidate;
use super::shapes::Form;
use crate::repo::{Answer, Repo};
use crate::retire::{BannedName, Catalogue, KnownCheck};

/// The check of one of the repository's own linters that says what the lesson says.
pub(super) fn check_for(
    candidate: &RuleCandidate,
    catalogue: &Catalogue,
    repo: &Repo<'_>,
) -> Answer<Option<KnownCheck>> {
    let Some(spot) = candidate.instances.first().filter(|_| candidate.table == "syntax") else {
        return Ok(None);
    };
    let edit =
        format!("{} -> {}", candidate.before, candidate.after.as_deref().unwrap_or_default());
    catalogue.check_for(repo, &spot.path, &edit, banned_name(candidate))
}

/// What a linter's list of forbidden names would have to hold, if that is all that the lesson says.
fn banned_name(candidate: &RuleCandidate) -> Option<BannedName> {
    let mut imports = candidate.imports.iter();
    let is_imported =
        imports.any(|import| Some(&import.local) == candidate.head.as_ref() && !import.is_relative);
    let is_whole_name = candidate.form == Form::Rename || candidate.before.ends_with("($$$ARGS)");
    let has_exceptions = candidate.matcher["rule"].get("not").is_some();
    match candidate.form {
        Form::Import => Some(BannedName::Import),
        Form::Rename | Form::Rewrite | Form::DeletedCall
            if is_imported && is_whole_name && !has_exceptions =>
        {
            Some(BannedName::ImportedName)
        }
        _ => None,
    }
}
