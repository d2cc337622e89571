//! The recipes under docs/cookbook.

use std::fs;
use std::path::{Path, PathBuf};

use crate::project::Project;

fn cookbook() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/cookbook")
}

/// Each recipe as `KIND/NAME.toml`.
fn recipes() -> Vec<String> {
    let names_in = |folder: &Path| {
        let entries = fs::read_dir(folder).into_iter().flatten();
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect::<Vec<_>>()
    };
    let mut recipes = Vec::new();
    for kind in names_in(&cookbook()) {
        recipes
            .extend(names_in(&cookbook().join(&kind)).iter().map(|name| format!("{kind}/{name}")));
    }
    recipes.sort();
    recipes
}

#[test]
fn every_recipe_passes_its_examples() {
    let run = Project::new().run(&["test", "--rules", cookbook().to_str().unwrap()]);
    run.exits(0).says(&format!("{} rules,", recipes().len())).says(" 0 failed");
}

#[test]
fn every_recipe_is_filed_by_its_matcher_and_has_a_reason_and_both_kinds_of_example() {
    for recipe in recipes() {
        let text = fs::read_to_string(cookbook().join(&recipe)).unwrap();
        let rule: toml::Table = text.parse().unwrap();
        for key in [recipe.split('/').next().unwrap(), "rationale", "examples"] {
            assert!(rule.contains_key(key), "{recipe} has no `{key}`");
        }
        for verdict in ["bad", "good"] {
            let examples = rule["examples"].get(verdict).and_then(toml::Value::as_array);
            assert!(
                examples.is_some_and(|list| !list.is_empty()),
                "{recipe}: no {verdict} example"
            );
        }
    }
}

#[test]
fn the_index_links_to_each_recipe_and_no_other() {
    let index = fs::read_to_string(cookbook().join("README.md")).unwrap();
    let targets = index.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
    let mut linked: Vec<_> = targets.filter(|target| target.ends_with(".toml")).collect();
    linked.sort_unstable();
    linked.dedup();
    assert_eq!(linked, recipes());
}
