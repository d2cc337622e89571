//! Owners of rules, retirement to them, and tombstones.

mod audit;
mod collector;
mod on_word;
mod owner;
mod proposal;
mod record;
mod redundant;
mod retirer;
mod reviews;
mod to_rule;
mod tombstone;
mod watch;

pub(crate) use self::collector::{Claims, Collector};
pub(crate) use self::owner::{BannedName, Catalogue, KnownCheck, LintSettings};
pub(crate) use self::proposal::Proposals;
pub(crate) use self::record::rewrite;
pub(crate) use self::retirer::{Refused, Retirer};
pub(crate) use self::reviews::{checks, needs_all_rules};
pub(crate) use self::tombstone::{backstop, reactivate};
