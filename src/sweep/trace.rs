//! Failed attempts, which lower a category's priority and in the end skip a candidate.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Candidate;
use crate::repair::sandbox::Failed;

const FORMAT_VERSION: u64 = 1;
pub(super) const FAILURES_TO_SKIP: usize = 2;
/// The stage of an agent's work that was refused. It says nothing of the rule's other candidates.
pub(super) const AGENT_STAGE: &str = "agent";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Trace {
    pub(crate) v: u64,
    #[serde(alias = "failed_category")]
    pub(crate) category: String,
    #[serde(alias = "candidate_id")]
    pub(crate) candidate: String,
    pub(crate) stage: String,
    #[serde(alias = "failure_reason")]
    pub(crate) reason: String,
    pub(crate) strategy: String,
    pub(crate) output: String,
    /// With these two, it expires when the rule or the code changes.
    pub(crate) rule_version: String,
    pub(crate) patch_hash: String,
    /// Tells one failure from the next, and from itself read twice.
    pub(crate) at: String,
}

impl Trace {
    pub(super) fn of(
        candidate: &Candidate,
        stage: &str,
        Failed { reason, output, .. }: Failed,
    ) -> Self {
        Self {
            v: FORMAT_VERSION,
            category: candidate.category.clone(),
            candidate: candidate.id.clone(),
            stage: stage.to_owned(),
            reason,
            strategy: candidate.execution_plan.action.to_string(),
            output,
            rule_version: candidate.rule_version.clone(),
            patch_hash: candidate.traced_hash().to_owned(),
            at: jiff::Timestamp::now().to_string(),
        }
    }

    /// Reads one trace, a list, JSON lines, or the `traces` of a `candidates.json`.
    pub(crate) fn read_all(text: &str) -> Result<Vec<Self>, String> {
        let mut traces = Vec::new();
        for value in serde_json::Deserializer::from_str(text).into_iter::<Value>() {
            let value = value.map_err(|error| error.to_string())?;
            let list = value.get("traces").unwrap_or(&value);
            for item in list.as_array().map_or(std::slice::from_ref(list), Vec::as_slice) {
                let mut item = item.clone();
                item.as_object_mut()
                    .into_iter()
                    .for_each(|fields| fields.retain(|_, value| !value.is_null()));
                let trace = Self::deserialize(item).map_err(|error| error.to_string())?;
                if trace.v > FORMAT_VERSION {
                    return Err(format!(
                        "it has format version {}, which needs a later goldsweep",
                        trace.v
                    ));
                } else if trace.category.is_empty() && trace.candidate.is_empty() {
                    return Err("a trace names neither a `category` nor a `candidate`".to_owned());
                }
                traces.push(trace);
            }
        }
        Ok(traces)
    }

    /// Whether this is a failure of that very candidate, or of its whole category.
    pub(super) fn concerns(&self, candidate: &Candidate) -> bool {
        let fits = |own: &str, theirs: &str| own.is_empty() || own == theirs;
        let is_named = match self.patch_hash.is_empty() {
            true if self.category.is_empty() => self.candidate == candidate.id,
            _ => fits(&self.category, &candidate.category),
        };
        is_named
            && fits(&self.rule_version, &candidate.rule_version)
            && fits(&self.patch_hash, candidate.traced_hash())
    }
}

#[derive(Serialize)]
pub(crate) struct Skipped {
    pub(crate) id: String,
    pub(crate) title: String,
    pub(crate) reason: String,
}

/// Forgets the traces that have expired, ranks `candidates`, and takes out those that failed too often.
pub(super) fn rank(candidates: &mut Vec<Candidate>, traces: &mut Vec<Trace>) -> Vec<Skipped> {
    let mut seen = std::collections::HashSet::new();
    traces.retain(|trace| {
        trace.at.is_empty() || seen.insert((trace.candidate.clone(), trace.at.clone()))
    });
    traces.retain(|trace| candidates.iter().any(|candidate| trace.concerns(candidate)));
    let (of_agent, traces): (Vec<_>, Vec<_>) =
        traces.iter().partition(|trace| trace.stage == AGENT_STAGE);
    let categories = traces.iter().filter_map(|trace| {
        Some(candidates.iter().find(|candidate| trace.concerns(candidate))?.category.clone())
    });
    let categories: Vec<_> = categories.collect();
    let mut skipped = Vec::new();
    candidates.retain_mut(|candidate| {
        let shared = categories.iter().filter(|category| **category == candidate.category);
        let own =
            of_agent.iter().filter(|trace| candidate.patch.is_none() && trace.concerns(candidate));
        let failures = shared.count() + own.count();
        candidate.score(failures);
        let last =
            traces.iter().filter(|trace| trace.concerns(candidate)).nth(FAILURES_TO_SKIP - 1);
        skipped.extend(last.map(|trace| Skipped {
            id: candidate.id.clone(),
            title: candidate.title.clone(),
            reason: format!(
                "it failed twice, and waits for the rule or the code to change: {}",
                trace.reason
            ),
        }));
        last.is_none()
    });
    candidates.sort_by(|a, b| {
        b.priority_score.total_cmp(&a.priority_score).then_with(|| a.id.cmp(&b.id))
    });
    skipped
}

#[cfg(test)]
mod tests {
    use super::Trace;

    #[test]
    fn traces_are_read_in_every_documented_shape() {
        for (text, expected) in [
            (r#"{"category": "a"}"#, Ok("a")),
            (r#"[{"category": "a"}, {"failed_category": "b"}]"#, Ok("a b")),
            ("{\"category\": \"a\"}\n{\"category\": \"b\", \"reason\": null}", Ok("a b")),
            (r#"{"version": 1, "traces": [{"category": "a"}]}"#, Ok("a")),
            ("", Ok("")),
            (r#"{"reason": "why"}"#, Err("names neither")),
            (r#"{"v": 2, "category": "a"}"#, Err("a later goldsweep")),
            (r#"{"category": 1}"#, Err("invalid type")),
            (r#"{"category""#, Err("EOF")),
        ] {
            match (Trace::read_all(text), expected) {
                (Ok(traces), Ok(categories)) => {
                    let read: Vec<_> = traces.into_iter().map(|trace| trace.category).collect();
                    assert_eq!(read.join(" "), categories);
                }
                (Err(cause), Err(part)) => assert!(cause.contains(part), "{cause}"),
                (other, _) => panic!("{text}: {other:?}"),
            }
        }
    }
}
