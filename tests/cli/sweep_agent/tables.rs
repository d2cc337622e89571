//! The honest and the cheating answers in `tables.toml` and `contexts.toml`, for rules in four languages.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::verdict;
use crate::project::Project;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Task {
    rule: String,
    path: String,
    /// `§` stands for `old`, and then for each answer.
    code: String,
    old: String,
    honest: Vec<String>,
    cheats: Vec<String>,
}

#[test]
fn each_honest_answer_is_accepted_and_no_cheat() {
    assert_table(include_str!("tables.toml"));
}

#[test]
fn a_call_may_stay_or_move_and_its_failure_is_kept() {
    assert_table(include_str!("contexts.toml"));
}

fn assert_table(text: &str) {
    let tasks: BTreeMap<String, Task> = toml::from_str(text).unwrap();
    let mut wrong = String::new();
    for (id, Task { rule, path, code, old, honest, cheats }) in &tasks {
        let project = Project::new();
        project.rule(id, rule).write(path, code.replace('§', old));
        for answer in honest.iter().chain(cheats) {
            let (new, more) = answer.split_once("\n---\n").unwrap_or((answer, ""));
            let more = if more.is_empty() { String::new() } else { format!("\n{more}\n") };
            let file = project.outside("answer");
            std::fs::write(&file, code.replace('§', new) + &more).unwrap();
            let script = format!("grep -q 'first try' || cat '{}' > {path}", file.display());
            let refusal = verdict(&project, id, &script).err();
            if refusal.is_some() == honest.contains(answer) {
                wrong +=
                    &format!("{id}: {answer:?}\n  {}\n", refusal.as_deref().unwrap_or("accepted"));
            }
        }
    }
    assert!(wrong.is_empty(), "\n{wrong}");
}
