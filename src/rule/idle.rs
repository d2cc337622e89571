//! Keys of a rule file that its other keys leave without effect.

use crate::parse::data::Node;
use crate::parse::fields::Table;

/// Reports each of them. A matcher's own keys are checked where it is compiled.
pub(super) fn refuse(rule: Table<'_>) {
    let get = |table: &str, key: &str| rule.get(table)?.get(key);
    // A rule that the program builds, such as one branch of another, may carry spare parts.
    let refuse = |table: &str, key: &str, why: &str, help: &str| {
        if let Some(field) = get(table, key).filter(|field| !field.key_span().is_empty()) {
            field.key_error::<()>(format!("`{key}` has no effect {why}"), help);
        }
    };
    if get("repair", "replace").is_none() {
        refuse("repair", "safety", "without `replace`", "Add `replace`, or remove `safety`.");
        refuse("repair", "import", "without `replace`", "Add `replace`, or remove `import`.");
    }
    for table in ["layout", "cochange"].into_iter().filter(|table| rule.get(table).is_some()) {
        let why = format!("in a `[{table}]` rule, which matches no text");
        refuse("repair", "replace", &why, "Say what to do in `guidance`.");
    }
    if get("syntax", "query").is_none() {
        let users =
            ["rule", "constraints", "rewriters", "unless_file"].map(|key| get("syntax", key));
        let has_utils =
            get("syntax", "utils").is_some_and(|utils| !utils.node.members().is_empty());
        if has_utils && !users.iter().flatten().any(|field| calls_util(field.node)) {
            let help = "Name one in `rule`, like `matches = \"NAME\"`, or remove them.";
            refuse("syntax", "utils", "unless `matches` names one", help);
        }
        if get("syntax", "transform").is_none() {
            let help = "Name them in a `rewrite` under `transform`, or remove them.";
            refuse("syntax", "rewriters", "without `transform`", help);
        }
    }
}

/// The results of `transform` that nothing names. Such a rule finds what it says, and earlier releases
/// and ast-grep load it, so it is not refused.
pub(crate) fn unused_transforms(rule: &Node) -> Vec<&str> {
    let is_used = |name: &str| {
        let mut users = rule.members().iter().filter(|member| member.key != "examples");
        users.any(|member| names_capture(&member.node, name))
    };
    let names = rule.members_at(&["syntax", "transform"]).iter().map(|member| member.key.as_str());
    names.filter(|name| !is_used(name)).collect()
}

fn names_capture(node: &Node, name: &str) -> bool {
    let is_named = |text: &str| {
        let mut after = text.split('$').skip(1).map(|rest| rest.trim_start_matches('{'));
        after.any(|rest| rest.starts_with(name))
    };
    node.as_str().is_some_and(is_named)
        || node.items().iter().any(|item| names_capture(item, name))
        || node.members().iter().any(|member| names_capture(&member.node, name))
}

fn calls_util(node: &Node) -> bool {
    node.items().iter().any(calls_util)
        || node.members().iter().any(|member| member.key == "matches" || calls_util(&member.node))
}
