//! Retirements in a change.

use super::Policy;
use super::weakening::{Kind, RuleEdit, Weakening};
use crate::finding::{Basis, Evidence, Notice};
use crate::rule::{OWNER_DIR, Rule};

impl Policy<'_> {
    /// A record that is new or renewed is only text, unless this run proves or tests it.
    pub(super) fn retirement(
        &self,
        old: &Rule,
        new: &Rule,
        notices: &mut Vec<Notice>,
    ) -> Option<Weakening> {
        let record = new.tombstone()?;
        let basis = record.basis()?;
        let earlier = old.tombstone();
        if earlier.is_some_and(|earlier| record.is_like(earlier)) {
            return None;
        }
        let (is_renewal, successor) = (earlier.is_some(), record.successor.describe());
        let tool =
            record.successor.tool().map(|name| format!("{OWNER_DIR}/{}.toml", name.to_lowercase()));
        let is_redefined =
            |file: &&String| self.change.changed.iter().any(|path| path.eq_ignore_ascii_case(file));
        let proof = match tool.as_ref().filter(is_redefined) {
            Some(file) => {
                Err(format!("This change also edits {file}, which says how the owner is asked."))
            }
            None => (self.confirm)(new),
        };
        let location = self.location(new, "status");
        let Err(why) = proof else {
            let anew = if is_renewal { "anew " } else { "" };
            let how = if basis == Basis::Proof { "proved" } else { "tested" };
            let message =
                format!("`{}` was retired {anew}to {successor}, which this run {how}.", new.id);
            let path = location?.0;
            notices.push(Notice { path, line: 1, kind: "proved-retirement", message });
            return None;
        };
        let kind = Kind::Rule {
            id: new.id.clone(),
            edit: RuleEdit::Retired { is_renewal, successor, basis },
        };
        Some(Weakening { location, kind, evidence: vec![Evidence::new(why)] })
    }
}
