//! Globs whose folder is still there, and whose files are not.

use super::case::Case;
use crate::drift::dead::evidence::path_evidence;
use crate::finding::Severity;
use crate::matcher::{Hit, Identity};
use crate::source::Globs;

impl Case<'_> {
    pub(super) fn emptied_glob(self, folder: &str) -> Option<Hit> {
        let Self { reader, claim } = self;
        let (glob, repo) = (claim.glob.as_deref()?, reader.repo());
        // Most are settled without compiling them.
        let ending = glob.trim_start_matches(['*', '/']);
        if repo.tree.below(folder).iter().any(|entry| entry.path.ends_with(ending)) {
            return None;
        }
        let lost = repo.lost_paths();
        lost.files_below(folder).next()?;
        let globs =
            Globs::new([format!("**/{}/**/{glob}", claim.path.trim_start_matches("../"))]).ok()?;
        let matched: Vec<_> =
            lost.files_below(folder).filter(|file| globs.is_match(file)).collect();
        if matched.is_empty() || repo.tree.entries().iter().any(|entry| globs.is_match(&entry.path))
        {
            return None;
        }
        let whole = claim.at.span.start..claim.at.span.end + glob.len();
        let removal = repo.path_removal(reader.mention(&whole), &matched)?;
        if !removal.was_there_first
            || reader.tells_of_the_past(&claim.at, &removal)
            || reader.may_be_ignored(&removal.path)
            || reader.cues(&claim.at).is_made
            || reader.is_foreign()
        {
            return None;
        }
        let written = format!("{}/{glob}", claim.path);
        let hit = self.hit(Severity::Warning, format!("`{written}` no longer matches any file."));
        let evidence = vec![path_evidence(&removal)];
        Some(Hit { span: whole, identity: Identity::Text(written), evidence, ..hit })
    }
}
