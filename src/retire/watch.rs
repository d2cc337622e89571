//! `[retirement.watch]`: a digest of each thing that a retirement to a tool rests on.
//!
//! Rule files store these keys and digests. A change to what goes into one reactivates every rule
//! that was retired before it.

use std::collections::BTreeMap;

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

pub(super) fn digest(text: &str) -> String {
    short_hash(text, 12)
}

/// The rule as it was proved, and what `of_tool` gives.
pub(super) fn of_rule(
    rule: &Rule,
    successor: &Successor,
    of_tool: impl FnOnce() -> BTreeMap<String, String>,
) -> BTreeMap<String, String> {
    let mut watch =
        if let Successor::Tool { .. } = successor { of_tool() } else { BTreeMap::new() };
    watch.insert(Watched::Rule.to_string(), digest(&essence(rule)));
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
    serde_json::json!([rule.definition.to_string(), globs, layer]).to_string()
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
