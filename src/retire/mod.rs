//! Owners of rules, retirement to them, and tombstones.

pub(crate) use crate::collect::{
    Claims, Collector, Proposals, Refused, Retirer, checks, needs_all_rules, reactivate, rewrite,
};
