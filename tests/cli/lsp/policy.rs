//! Errors in rules and settings, and reloading them.

use serde_json::json;

use super::client::{Editor, capabilities};
use crate::project::{NO_OLD, NONE, Project};

const RULE: &str = ".goldsweep/rules/no-old.toml";

#[test]
fn an_unsaved_rule_is_in_force_and_while_it_is_faulty_the_saved_one_is() {
    let project = Project::new();
    // Rules in an ignored folder, such as those of an installed package, run too.
    project
        .write(".gitignore", "vendor/\n")
        .write("goldsweep.toml", "rule_dirs = ['vendor/rules']\n");
    project
        .write("vendor/rules/shared.toml", "message = 'm'\ntext.regex = 'both'")
        .rule("no-old", NO_OLD);
    let mut editor = Editor::start(&project);
    editor.open("a.ts", "old(1);\nolder(2);\nboth;\n").open_saved(RULE);
    assert_eq!(editor.places("a.ts"), ["0:0 no-old", "2:0 shared"]);
    editor.change(RULE, &NO_OLD.replace("old(", "older("));
    assert_eq!(editor.places("a.ts"), ["1:0 no-old", "2:0 shared"]);

    let faults = editor.change(RULE, &format!("\nseverty = 'note'{NO_OLD}")).diagnostics(RULE);
    assert_eq!(faults.len(), 1);
    assert_eq!(faults[0]["range"]["start"], json!({"line": 1, "character": 0}));
    assert!(faults[0]["message"].as_str().unwrap().contains("Did you mean `severity`?"));
    assert_eq!(editor.places("a.ts"), ["0:0 no-old", "2:0 shared"]);

    editor.close(RULE).open(".goldsweep/rules/new.toml", "message = 'm'\ntext.regex = 'older'");
    assert_eq!(editor.places("a.ts"), ["0:0 no-old", "1:0 new", "2:0 shared"]);
    editor.open("goldsweep.toml", "ignore = ['no-old']\n");
    assert_eq!(editor.places("a.ts"), ["1:0 new"]);
    editor.change("goldsweep.toml", "ignore = ['no-odl']\n");
    assert_eq!(editor.places("goldsweep.toml"), ["0:10 invalid-policy"]);
    editor.shut_down();
}

#[test]
fn saved_policy_that_does_not_load_is_named_in_its_own_file_and_in_every_open_one() {
    let project = Project::new();
    project.rule("no-old", "message = 'm'\ntext.regex = '('\n").write("a.ts", "old(1);\n");
    let mut editor = Editor::start(&project);
    let notices = editor.open_saved("a.ts").diagnostics("a.ts");
    assert!(
        notices[0]["message"]
            .as_str()
            .unwrap()
            .starts_with(&format!("Nothing is checked: {RULE}:2:"))
    );
    assert_eq!(editor.publications(RULE)[0]["diagnostics"][0]["range"]["start"]["line"], 1);
    assert_eq!(editor.open(RULE, NO_OLD).places(RULE), ["0:0 not-checked"]);
    editor.close(RULE).places("a.ts");
    project.rule("no-old", NO_OLD);
    editor.awaits("a.ts", &["0:0 no-old"]);
    editor.awaits(RULE, &[]);

    project.write(".goldsweep/baseline.jsonl", "\nnot JSON\n");
    editor.awaits("a.ts", &["0:0 not-checked"]);
    editor.awaits(".goldsweep/baseline.jsonl", &["1:0 invalid-policy"]);
    editor.close("a.ts").awaits(".goldsweep/baseline.jsonl", &[]);
}

#[test]
fn rules_config_and_baseline_are_reloaded_without_a_word_from_the_editor() {
    let project = Project::new();
    project
        .write("a.ts", "old(1);\n")
        .write("policy/other.toml", "message = 'm'\ntext.regex = 'zz'");
    let mut editor = Editor::start(&project);
    assert_eq!(editor.open_saved("a.ts").places("a.ts"), NONE);
    project.rule("no-old", NO_OLD);
    editor.awaits("a.ts", &["0:0 no-old"]);
    project.write("goldsweep.toml", "rule_dirs = ['policy']\nignore = ['no-old']\n");
    editor.awaits("a.ts", &[]);
    project.write("policy/other.toml", "message = 'm'\ntext.regex = '1'");
    editor.awaits("a.ts", &["0:4 other"]);
    project.run(&["baseline"]).exits(0);
    editor.awaits("a.ts", &[]);
    assert_eq!(editor.open(".goldsweep/baseline.jsonl", "").places("a.ts"), ["0:4 other"]);
    assert!(editor.received.iter().all(|it| it["method"] != "client/registerCapability"));
}

#[test]
fn an_editor_that_can_watch_files_is_asked_to_and_its_word_starts_a_check() {
    let (project, mut watching) = (Project::new(), capabilities());
    watching["workspace"]["didChangeWatchedFiles"] = json!({"dynamicRegistration": true});
    project.write("AGENTS.md", "Read [it](a.md).\n");
    let mut editor = Editor::with(&project, &watching);
    assert_eq!(editor.open_saved("AGENTS.md").places("AGENTS.md").len(), 1);
    let asked = editor.received.iter().find(|it| it["method"] == "client/registerCapability");
    assert!(asked.unwrap().to_string().contains("**/.goldsweep/**"));
    project.write("a.md", "");
    let change = json!({"uri": editor.uri("a.md"), "type": 1});
    editor.notify("workspace/didChangeWatchedFiles", json!({"changes": [change]}));
    assert_eq!(editor.places("AGENTS.md"), NONE);
}
