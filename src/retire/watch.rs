//! `[retirement.watch]`: a digest of each thing that a retirement to a tool rests on.
//!
//! Rule files store these keys and digests. A change to what goes into one reactivates every rule
//! that was retired before it.

use std::collections::BTreeMap;

use crate::finding::Problem;
use crate::repo::{Answer, Unknown};
use crate::rule::{Layer, Rule, Successor};
use crate::source::short_hash;

/// What a key is about. The key is this name, then a space and a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Watched {
    /// The rule's own matcher and scope. Its key has no path.
    Rule,
    Settings,
    Version,
    Ci,
    Ignore,
    Folder,
}

/// The stored values of `ignore` and `folder` keys, which matter only by being there.
pub(super) const HIDES_FILES: &str = "hides files";
pub(super) const SKIPPED: &str = "skipped by default";

impl Watched {
    pub(super) fn key(self, path: &str) -> String {
        format!("{self} {path}")
    }

    pub(super) fn parse(key: &str) -> Option<(Self, &str)> {
        let (kind, path) = key.split_once(' ').unwrap_or((key, ""));
        Some((kind.parse().ok()?, path))
    }
}

/// How things stand now, by key.
#[derive(Default)]
pub(super) struct Watch {
    pub(super) digests: BTreeMap<String, String>,
    /// What could not be read. It is never taken for absent, or for unchanged.
    pub(super) unknown: BTreeMap<String, Unknown>,
}

impl Watch {
    /// Says whether the key is new.
    pub(super) fn insert(&mut self, key: String, digest: Answer<String>) -> bool {
        match digest {
            Ok(digest) => self.digests.insert(key, digest).is_none(),
            Err(unknown) => self.unknown.insert(key, unknown).is_none(),
        }
    }

    /// Whether an unknown under `key` could hide a weaker guard. More steps of CI could not.
    pub(super) fn is_in_doubt(&self, key: &str) -> bool {
        self.unknown.contains_key(key) && !matches!(Watched::parse(key), Some((Watched::Ci, _)))
    }

    pub(super) fn problems(&self) -> Vec<Problem> {
        self.unknown.values().cloned().map(Problem::from).collect()
    }
}

pub(super) fn digest(text: &str) -> String {
    short_hash(text, 12)
}

/// The rule as it was proved, and what `of_tool` gives.
pub(super) fn of_rule(
    rule: &Rule,
    successor: &Successor,
    of_tool: impl FnOnce() -> Watch,
) -> Watch {
    let mut watch =
        if let Successor::Tool { .. } = successor { of_tool() } else { Watch::default() };
    watch.insert(Watched::Rule.to_string(), Ok(digest(&essence(rule))));
    watch
}

fn essence(rule: &Rule) -> String {
    let exempt = rule.exemptions.iter().map(|exemption| &exemption.files);
    let lists = std::iter::once(&rule.scope.files).chain(&rule.scope.exclude).chain(exempt);
    let globs: Vec<_> = lists.map(|globs| globs.patterns()).collect();
    let layer = match rule.scope.layer {
        Layer::Code => 0,
        Layer::Ai => 1,
        Layer::Any => 2,
    };
    serde_json::json!([rule.stored_matcher(), globs, layer]).to_string()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{Watched, essence};
    use crate::rule::Definition;

    #[test]
    fn what_is_hashed_of_a_rule_is_frozen() {
        let definition = Definition::new("a", "text", json!({"regex": "x"}));
        for (key, value, scope) in [
            ("rationale", json!("It is wrong."), "[[]],2"),
            ("layer", json!("code"), "[[]],0"),
            ("layer", json!("ai"), "[[]],1"),
            ("files", json!(["*.py"]), r#"[["*.py"]],2"#),
            ("exclude", json!(["a/**"]), r#"[[],["a/**"]],2"#),
            ("exemption", json!([{"files": "b.py", "reason": "old"}]), r#"[[],["b.py"]],2"#),
        ] {
            let rule = definition.with(key, value).compile(&[]).ok().unwrap();
            assert_eq!(essence(&rule), format!(r#"["text {{\"regex\":\"x\"}}",{scope}]"#));
        }
    }

    #[test]
    fn stored_keys_are_understood() {
        for (key, expected) in [
            ("rule", Some((Watched::Rule, ""))),
            ("settings a b/ruff.toml", Some((Watched::Settings, "a b/ruff.toml"))),
            ("version uv.lock", Some((Watched::Version, "uv.lock"))),
            ("ci Jenkinsfile", Some((Watched::Ci, "Jenkinsfile"))),
            ("ignore .gitignore", Some((Watched::Ignore, ".gitignore"))),
            ("folder dist", Some((Watched::Folder, "dist"))),
            ("other x", None),
        ] {
            assert_eq!(Watched::parse(key), expected);
        }
    }
}
