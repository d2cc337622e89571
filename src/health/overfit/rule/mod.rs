//! Judges one rule by experiment: it is overfitted if a more general one passes its examples and
//! finds more.
//!
//! Examples seldom show all that a rule is about, so facts first decide what may be generalised.

mod copied;
mod data;
mod exclusions;
mod fix;
mod intent;
mod literals;
mod names;
mod occasion;
mod pattern;
mod place;
mod plain_text;
mod scope;
mod spelling;
mod targets;
mod trial;
mod written;

use self::trial::Trial;
use super::Judgement;
use crate::finding::Finding;
use crate::gate::Gate;
use crate::matcher::{Hit, Identity};
use crate::repo::Repo;
use crate::rule::Rule;

/// `found` is all that the rule finds, if a scan has given that already.
pub(super) fn judge(
    gate: &Gate<'_>,
    repo: &Repo<'_>,
    rule: &Rule,
    found: Option<&[&Finding]>,
) -> Judgement {
    let trial = Trial::new(gate, repo, rule, found);
    let mut judgement = Judgement { hits: exclusions::judge(&trial), problems: Vec::new() };
    for experiment in [scope::judge, pattern::judge, targets::judge, data::judge] {
        match experiment(&trial) {
            Ok(hit) => judgement.hits.extend(hit),
            Err(unknown) => judgement.problems.push(unknown.into()),
        }
    }
    judgement.hits.iter_mut().for_each(|hit: &mut Hit| hit.identity = Identity::MatchedText);
    judgement
}
