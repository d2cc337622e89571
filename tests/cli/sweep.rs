//! `sweep`: candidates, their batches and their patches.

use serde_json::Value;

use crate::project::{NO_CONSOLE, NO_OLD, NONE, Project};

pub(crate) fn candidates(sweep: &Value) -> &[Value] {
    sweep["candidates"].as_array().unwrap()
}

fn field<'a>(sweep: &'a Value, name: &str) -> Vec<&'a str> {
    candidates(sweep).iter().map(|candidate| candidate[name].as_str().unwrap_or("-")).collect()
}

#[test]
fn debt_is_batched_by_rule_and_owner_and_the_checkout_stays_as_it_is() {
    let project = Project::new();
    project.rule("no-old", NO_OLD).rule("no-console", NO_CONSOLE);
    project.write(".github/CODEOWNERS", "* @acme/all\n/web/ @acme/web\n");
    project.write("web/a.ts", "old(1); old(2);\n").write("api/b.ts", "old(1);\nconsole.log(1);\n");
    project.run(&["baseline"]).exits(0);
    project.commit("start");
    let sweep = project.sweep(&[]);
    assert_eq!(project.git(&["status", "--porcelain", "--ignored"]), "");
    assert_eq!(sweep["version"], 1);
    assert_eq!(field(&sweep, "rule"), ["no-old", "no-old", "no-console"]);
    assert_eq!(field(&sweep, "owner"), ["@acme/web", "@acme/all", "@acme/all"]);
    assert_eq!(field(&sweep, "risk_level"), ["low", "low", "high"]);
    let [best, _, task] = candidates(&sweep) else { panic!() };
    assert!((0.0..=1.0).contains(&best["priority_score"].as_f64().unwrap()));
    assert!(best["proof"].to_string().contains("No rule has a new finding"));
    assert!(best["unproved"].to_string().contains("No build or test was run"));
    assert_eq!(best["trace_adjusted"], false);
    assert!(task["patch"].is_null());
    assert_eq!(task["execution_plan"]["places"][0], "api/b.ts:2");
    assert_eq!(project.sweep(&[]), sweep);
}

#[test]
fn a_tasks_command_fails_until_it_is_done() {
    let project = Project::new();
    project.rule("no-console", NO_CONSOLE).write("a.ts", "console.log(1);\n").run(&["baseline"]);
    let sweep = project.sweep(&[]);
    let command = candidates(&sweep)[0]["execution_plan"]["done_when"].as_str().unwrap();
    let args: Vec<_> = command.split(' ').skip(1).collect();
    project.run(&args).exits(1);
    project.write("a.ts", "log(1);\n").run(&args).exits(0);
}

#[test]
fn capped_patches_apply_one_after_another_and_one_candidate_prunes_the_baseline() {
    let project = Project::new();
    project.rule("no-old", NO_OLD).write("goldsweep.toml", "[sweep]\nmax_files = 3\n");
    (0..20).for_each(|number| {
        _ = project.write(format!("p{}/f{number}.ts", number % 3), "old(1);\nold(2);\n")
    });
    project.run(&["baseline"]).exits(0);
    let baseline = project.read(".goldsweep/baseline.jsonl");
    let sweep = project.sweep(&[]);
    assert!(
        candidates(&sweep)
            .iter()
            .all(|candidate| candidate["findings"].as_array().unwrap().len() <= 6)
    );
    candidates(&sweep).iter().for_each(|candidate| project.apply(candidate));
    assert_eq!(project.check(&["--no-baseline"]).findings(), NONE);
    assert_eq!(project.read(".goldsweep/baseline.jsonl"), baseline);

    let sweep = project.sweep(&[]);
    assert_eq!(field(&sweep, "category"), ["baseline"]);
    project.apply(&candidates(&sweep)[0]);
    assert_eq!(project.read(".goldsweep/baseline.jsonl"), "");
    assert_eq!(field(&project.sweep(&[]), "id"), NONE);
    assert!(!project.outside("out").join(field(&sweep, "patch")[0]).exists());
}

#[test]
fn an_id_outlives_changes_to_the_findings() {
    let project = Project::new();
    let first = project.rule("no-old", NO_OLD).write("src/a.ts", "old(1);\n").sweep(&[]);
    let second = project.write("src/a.ts", "\nold(3);\n").write("src/b.ts", "old(2);\n").sweep(&[]);
    assert_eq!(field(&first, "id"), field(&second, "id"));
}

#[test]
fn a_refused_repair_becomes_a_task_that_says_why() {
    let project = Project::new();
    project.rule("no-old", &NO_OLD.replace("fresh($A)", "fresh($A")).write("a.ts", "old(1);\n");
    let sweep = project.sweep(&[]);
    assert_eq!(field(&sweep, "patch"), ["-"]);
    assert!(candidates(&sweep)[0]["unproved"].to_string().contains("syntax error"));
}

#[test]
fn patches_of_a_root_in_a_subfolder_apply_at_the_top_level() {
    let project = Project::new();
    project.write("web/goldsweep.toml", "").write("web/.goldsweep/rules/no-old.toml", NO_OLD);
    project.write("web/a.ts", "old(1);\n");
    let mut command = project.command();
    command.current_dir(project.root().join("web")).args(["sweep", "--out", "../../out"]);
    crate::project::Run::of(&mut command).exits(0);
    project.apply(
        &candidates(&serde_json::from_str(&project.read("../out/candidates.json")).unwrap())[0],
    );
    assert_eq!(project.read("web/a.ts"), "fresh(1);\n");
}

#[test]
fn a_patch_that_widens_a_rule_accepts_what_that_finds_in_old_code() {
    let project = Project::new();
    project.rule("r", &format!("files = ['src/utils/a.ts']\n{}", crate::project::NO_CONSOLE));
    for name in ["a", "b", "c", "d"] {
        project.write(format!("src/utils/{name}.ts"), "console.log(1);\n");
    }
    project.commit("Start");
    let sweep = project.sweep(&["--select", "gc/overfit"]);
    let candidate = &sweep["candidates"][0];
    assert!(candidate["unproved"].to_string().contains("adds 3 findings"), "{sweep:#}");
    project.apply(candidate);
    // The one that failed the gate before still does.
    assert_eq!(project.check(&[]).findings().len(), 1);
    project.write("src/utils/a.ts", "f();\n").check(&[]).exits(0);
}
