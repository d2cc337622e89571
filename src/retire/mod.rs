//! Owners of rules, retirement to them, and tombstones.

mod audit;
pub(crate) mod collector;
pub(crate) mod owner;
mod proposal;
mod record;
mod redundant;
mod retirer;
pub(crate) mod tombstone;

pub(crate) use self::collector::{Collector, checks, needs_all_rules};
pub(crate) use self::proposal::{Claims, Proposals};
pub(crate) use self::record::rewrite;
pub(crate) use self::retirer::{Refused, Retirer};
pub(crate) use self::tombstone::reactivate;
