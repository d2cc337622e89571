//! Modules that a sample imports, or a code span names, and whose file is gone.

use super::case::{Case, Verdict};
use super::proof::{is_common, is_module};
use crate::drift::dead::evidence::path_evidence;
use crate::finding::Severity;
use crate::matcher::Hit;
use crate::repo::role::RoleKind;
use crate::repo::symbols::is_used_in;
use crate::source::{path, words};
use crate::tree::limits;

/// The files in which a folder's module lists its parts.
const MODULE_FILES: [&str; 7] =
    ["/__init__.py", ".py", "/mod.rs", ".rs", ".rb", "/index.ts", "/index.js"];

impl Case<'_> {
    /// The claim's last names may be members of the module.
    pub(super) fn lost_module(self) -> Option<Verdict> {
        let Self { reader, claim } = self;
        let (repo, written) = (reader.repo(), reader.text(&claim.at.span));
        let whole = claim.path.trim_end_matches(".js");
        let prefixes = std::iter::once(whole).chain(path::ancestors(whole));
        let mut prefixes =
            prefixes.take_while(|it| it.contains('/') && !reader.has_namesake(it)).peekable();
        prefixes.peek()?;
        let extensions = match written {
            _ if written.contains('/') => "ts tsx js jsx mjs vue svelte",
            _ if written.contains("::") => "rs rb",
            _ => "py java kt",
        };
        let is_of_its_language =
            |file: &str| path::extension(file).is_some_and(|it| words::is_among(extensions, it));
        let lost = repo.lost_paths();
        let (module, meanings) = prefixes.find_map(|module| {
            let is_it = |it: &&String| match lost.has_folder(it) {
                true => path::ends_with(it, module) && lost.files_below(it).any(is_of_its_language),
                false => is_module(it, module) && is_of_its_language(it),
            };
            let meanings: Vec<_> = lost.like(module).iter().filter(is_it).collect();
            (!meanings.is_empty()).then_some((module, meanings))
        })?;
        let removal = repo.path_removal(reader.mention(&claim.at.span), &meanings)?;
        // Its parent may have taken it in, or may pass it on.
        let is_listed = MODULE_FILES.iter().any(|ending| {
            let parent = format!("{}{ending}", path::parent(&removal.path));
            is_used_in(repo.tree.text_of(&parent, limits::CONTEXT).text(), path::file_name(module))
        });
        let is_current = removal.was_there_first
            || (!reader.needs_proof && reader.is_local() && !reader.cues(&claim.at).is_absent);
        let is_any_project_s = written.contains('/') && is_common(module) && !reader.is_local();
        if !is_current
            || is_listed
            || is_any_project_s
            || reader.is_apart_from(&removal.path)
            || reader.tree_context.known(repo.role(&removal.path))?.kind != RoleKind::Product
            || reader.tells_of_the_past(&claim.at, &removal)
            || reader.may_be_ignored(&removal.path)
        {
            return None;
        }
        let hit =
            self.hit(Severity::Warning, format!("The module in `{written}` no longer exists."));
        Some(Verdict::of(Hit { evidence: vec![path_evidence(&removal)], ..hit }))
    }
}
