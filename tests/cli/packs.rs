//! The built-in rules, and their reference page.

use crate::project::{Project, assert_current};

fn built_in_rules() -> Vec<(String, toml::Table)> {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("rules");
    let files = ignore::Walk::new(folder).map(|entry| entry.unwrap().into_path());
    let read = |path| {
        let rule: toml::Table = std::fs::read_to_string(path).unwrap().parse().unwrap();
        (rule["id"].as_str().unwrap().to_owned(), rule)
    };
    let files = files.filter(|path| {
        !["rules/agents", "rules/owners"].iter().any(|data| path.parent().unwrap().ends_with(data))
    });
    let mut rules: Vec<_> = files.filter(|path| path.is_file()).map(read).collect();
    rules.sort_by(|a, b| a.0.cmp(&b.0));
    rules
}

#[test]
fn every_built_in_rule_passes_its_examples() {
    let count = built_in_rules().len();
    Project::new().run(&["test", "*"]).exits(0).says(&format!("{count} rules,"));
}

#[test]
fn every_built_in_rule_explains_itself() {
    for (id, rule) in built_in_rules() {
        assert!(rule.contains_key("rationale") && rule["repair"].get("guidance").is_some(), "{id}");
        let has = |kind| rule.get("examples").is_some_and(|examples| examples.get(kind).is_some());
        // These judge rules, changes and history, which an example cannot hold.
        let needs_more = ["gc/", "docs/", "ai/stale-", "garbage/orphan"];
        let is_exempt = needs_more.iter().any(|prefix| id.starts_with(prefix));
        assert!(is_exempt || (has("bad") && has("good")), "{id}");
    }
}

#[test]
fn a_pack_is_off_until_the_config_names_it() {
    let project = Project::new();
    project.write("a.rs", "fn f() { dbg!(1); }").run(&["check"]).exits(0);
    project.write("goldsweep.toml", "packs = ['rust']").run(&["check"]).exits(1);
}

#[test]
fn the_rule_reference_is_current() {
    let mut page = "# Built-in rules\n\n<!-- Generated from rules/ by a test: run it with GOLDSWEEP_UPDATE=1. -->\n\n\
        `ai/*` and `gc/*` are on by default. The others are packs, which `packs = [\"python\"]` in\n\
        goldsweep.toml switches on. `goldsweep explain ID` shows a rule with its examples. The last column\n\
        names the checks of standard linters that do the same job.\n"
        .to_owned();
    let mut group = "";
    let rules = built_in_rules();
    for (id, rule) in &rules {
        let own_group = id.split('/').next().unwrap();
        if std::mem::replace(&mut group, own_group) != own_group {
            page += &format!(
                "\n## {group}\n\n| Rule | Severity | Why | Also in |\n|---|---|---|---|\n"
            );
        }
        let text =
            |value: &toml::Value| value.as_str().unwrap().replace('|', "\\|").replace('\n', " ");
        let owners = rule.get("owner").and_then(toml::Value::as_array).into_iter().flatten();
        let owners: Vec<_> = owners
            .map(|owner| format!("{} `{}`", text(&owner["tool"]), text(&owner["check"])))
            .collect();
        let severity = rule.get("severity").map_or("error".to_owned(), text);
        page += &format!(
            "| `{id}` | {severity} | {} | {} |\n",
            text(&rule["rationale"]),
            owners.join(", ")
        );
    }
    assert_current("docs/built-in-rules.md", &page);
}
