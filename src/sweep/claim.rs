//! A retirement to a tool, as one run hands it to the next.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::retire::Claims;
use crate::rule::Successor;
use crate::source::words;

/// What `candidates.json` says of a retirement to a tool, for the run that publishes.
#[derive(Serialize, Deserialize)]
pub(crate) struct Claim {
    pub(super) rule: String,
    pub(super) tool: String,
    pub(super) checks: Vec<String>,
    pub(super) deleted: Vec<String>,
    pub(super) evidence: Vec<String>,
}

/// The claims of an earlier run. The record's watch is never taken from it.
pub(crate) fn claims_of(earlier: &Value) -> Claims {
    let candidates = earlier["candidates"].as_array().into_iter().flatten();
    let claims =
        candidates.filter_map(|candidate| Claim::deserialize(&candidate["retirement"]).ok());
    let tidy = |items: Vec<String>| -> Vec<_> {
        items
            .iter()
            .take(40)
            .map(|item| words::printable_line(&words::one_line(item, 400)))
            .collect()
    };
    let read = |Claim { rule, tool, checks, deleted, evidence }| {
        let successor = match deleted.is_empty() {
            true => Successor::Tool { name: tool, checks: tidy(checks) },
            false => Successor::Build { tool, symbols: tidy(deleted) },
        };
        (rule, (successor, tidy(evidence)))
    };
    claims.map(read).collect()
}
