//! `goldsweep try`.

use serde_json::{Value, json};

use crate::project::Project;

const RULE: &str = r#"message = "Log through the logger."
status = "trial"
[syntax]
language = "typescript"
rule = { pattern = "console.log($$$ARGS)" }
[examples]
bad = ["console.log(user)"]
good = ["logger.info(user)"]
"#;

fn shop() -> Project {
    let project = Project::new();
    project.write("src/a.ts", "console.log(1);\n").write("src/b.ts", "console.log(2);\n");
    project.commit("First");
    project.write("src/b.ts", "log(2);\n").write("src/c.test.ts", "\nconsole.log(3);\n");
    project.commit("Second");
    project
}

fn judge(project: &Project, rule: &str, exit: i32) -> Value {
    project.write("quiet.toml", rule);
    project.run(&["try", "quiet.toml", "--format", "json"]).exits(exit).json()
}

#[test]
fn a_sound_draft_is_ready_and_nothing_is_written() {
    let project = shop();
    let judged = judge(&project, RULE, 0);
    assert_eq!(
        judged["matches"]["sample"][1],
        json!({"path": "src/c.test.ts", "line": 2, "code": "console.log(3);"})
    );
    assert_eq!(
        project.run(&["try", "quiet.toml"]).exits(0).stdout,
        "quiet: ready
Examples: 1 bad, 1 good; 0 failed.
Matches: 2 in 2 of 3 files; 1 in tests.
  src/a.ts:1  console.log(1);
  src/c.test.ts:2  console.log(3);
History: 3 introduced and 1 fixed in the last 2 commits.
Overfit: none found.
Overlap: none found.
Next:
  - Read the sample. If a match is no violation, add it to `examples.good` and narrow the rule.
  - Run `goldsweep promote quiet --rules quiet.toml`, which baselines today's 2 findings.
"
    );
    assert_eq!(project.git(&["status", "--porcelain", "--ignored"]).trim(), "?? quiet.toml");
    project.run(&["promote", "quiet", "--rules", "quiet.toml"]).exits(0);
}

#[test]
fn each_fault_has_its_verdict_and_its_next_step() {
    let project = shop();
    let missing = "message = 'No.'\n[symbol]\nname = 'a'\nfrom = 'src/gone.ts'\n";
    for (rule, exit, verdict, step) in [
        (RULE.replace("console.log(user)", "console.warn(user)"), 1, "failing", "Line 7: Widen"),
        (RULE.replace("logger.info", "console.log"), 1, "failing", "Line 8: Narrow"),
        (RULE.replace("good = [\"logger.info(user)\"]", ""), 0, "untested", "`examples.good`"),
        (format!("files = 'lib/**'\n{RULE}"), 0, "idle", "Correct `files`"),
        (missing.to_owned(), 2, "unchecked", "src/gone.ts"),
    ] {
        let judged = judge(&project, &rule, exit);
        assert_eq!(judged["verdict"], verdict, "{judged:#}");
        assert!(judged["next"][0].as_str().unwrap().contains(step), "{judged:#}");
    }
}

#[test]
fn a_rule_for_one_local_name_is_overfitted() {
    let project = Project::new();
    for name in ["order_total", "price", "tax", "fee"] {
        project.write(
            format!("src/{name}.py"),
            format!("def f({name}):\n    return round({name}, 2)\n"),
        );
    }
    let rule = "message = 'Do not round money.'\n[syntax]\nlanguage = 'python'\n\
        rule = { pattern = 'round(order_total, 2)' }\n\
        [examples]\nbad = ['round(order_total, 2)']\ngood = ['money(order_total)']\n";
    let judged = judge(&project, rule, 1);
    assert_eq!((&judged["verdict"], &judged["history"]), (&json!("overfitted"), &Value::Null));
    assert!(judged["overfit"][0]["message"].as_str().unwrap().contains("order_total"));
}

#[test]
fn overlap_is_proved_or_observed_and_a_namesake_is_replaced() {
    let project = shop();
    let active = RULE.replace("status = \"trial\"\n", "");
    project.rule("text", "message = 'No.'\nfiles = 'src/a.ts'\n[text]\nregex = 'console'\n");
    project.rule("quiet", &active);
    let judged = judge(&project, RULE, 0);
    assert_eq!(judged["overlap"], json!([{"rule": "text", "relation": "shares", "shared": 1}]));
    assert!(judged["next"].to_string().contains("in place of .goldsweep/rules/quiet.toml"));
    project.rule("wide", &active);
    let judged = judge(&project, RULE, 0);
    assert_eq!(judged["verdict"], "redundant");
    assert_eq!(
        judged["overlap"][0],
        json!({"rule": "wide", "relation": "covered-by", "shared": 2})
    );
}

#[test]
fn a_draft_does_not_match_itself_and_needs_no_git() {
    let project = Project::plain();
    project.write("a.txt", "XXX\n");
    let rule = "message = 'No.'\n[text]\nregex = 'XXX'\n[examples]\nbad = ['XXX']\ngood = ['x']\n";
    assert_eq!(judge(&project, rule, 0)["matches"]["count"], 1);
}

#[test]
fn what_does_not_load_is_exit_code_2() {
    let project = shop();
    project.write("bad.toml", format!("severty = 'note'\n{RULE}"));
    project.run(&["try", "bad.toml"]).exits(2).says("Did you mean `severity`?");
    project.write("taken.toml", format!("id = 'gc/noisy'\n{RULE}"));
    project.run(&["try", "taken.toml"]).exits(2).says("built-in rule");
    project.run(&["try", "src"]).exits(2).says("is not a file");
    project.run(&["try", "gone.toml"]).exits(2).says("cannot open");
}
