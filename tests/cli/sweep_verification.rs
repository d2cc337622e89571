//! `sweep --run-commands`, and the traces of its failures.
#![cfg(unix)]

use crate::project::{NO_OLD, Project, Run};
use crate::sweep::candidates;

fn with_commands(settings: &str) -> Project {
    let project = Project::new();
    project.rule("no-old", NO_OLD).write("a.ts", "old(1);\n");
    project.write("goldsweep.toml", format!("[sweep]\n{settings}")).commit("start");
    project
}

#[test]
fn nothing_runs_without_the_flag_and_with_it_all_runs_in_a_copy_without_git_or_tokens() {
    let project = with_commands("");
    let log = project.outside("log");
    let verify =
        format!("test -f built && ! git rev-parse && cat a.ts >> {0} && env >> {0}", log.display());
    project.write("goldsweep.toml", format!("[sweep]\nsetup = 'touch built'\nverify = '{verify}'"));
    assert_eq!(candidates(&project.sweep(&[]))[0]["verification"], "not-run");
    assert!(!log.exists());

    let mut command = project.command();
    command
        .args(["sweep", "--run-commands"])
        .env("GITHUB_TOKEN", "t0ps3cret")
        .env("COPY", "x-t0ps3cret");
    Run::of(&mut command).exits(0).says("verified");
    let log = project.read("../log");
    assert_eq!(
        log.lines().filter(|line| line.ends_with("(1);")).collect::<Vec<_>>(),
        ["old(1);", "fresh(1);"]
    );
    assert!(!log.contains("t0ps3cret"));
    assert!(!project.root().join("built").exists());
}

#[test]
fn commands_and_publishing_never_share_a_run() {
    with_commands("")
        .run(&["sweep", "--run-commands", "--publish"])
        .exits(2)
        .says("cannot be used with");
}

#[test]
fn a_failing_control_run_blames_no_patch() {
    let project = with_commands("verify = 'echo broken; false'");
    let run = project.run(&["sweep", "--run-commands"]).exits(2);
    run.says("without any patch").says("broken");
    assert_eq!(candidates(&project.sweep(&[]))[0]["trace_adjusted"], false);
}

#[test]
fn a_command_that_hangs_is_ended() {
    let project = with_commands("verify = 'grep -q old a.ts || sleep 600'\ntimeout_seconds = 3");
    let sweep = project.sweep(&["--run-commands"]);
    assert!(sweep["failures"][0]["reason"].as_str().unwrap().contains("more than 3 seconds"));
}

#[test]
fn a_failure_lowers_the_priority_and_two_skip_it_until_the_code_changes() {
    let project = with_commands("verify = 'grep -q old a.ts'");
    let score =
        |sweep: &serde_json::Value| candidates(sweep)[0]["priority_score"].as_f64().unwrap();
    let before = project.sweep(&[]);
    let failed = project.sweep(&["--run-commands"]);
    let trace = &failed["failures"][0];
    assert_eq!([&trace["stage"], &trace["strategy"]], ["verify", "apply-patch"]);
    let remembered = project.sweep(&[]);
    assert_eq!(candidates(&remembered)[0]["trace_adjusted"], true);
    assert!(score(&remembered) < score(&before));

    project.sweep(&["--run-commands"]);
    let skipped = project.sweep(&[]);
    assert!(candidates(&skipped).is_empty());
    assert_eq!(skipped["skipped"][0]["id"], candidates(&before)[0]["id"]);
    assert_eq!(score(&project.write("a.ts", "old(2);\n").sweep(&[])), score(&before));
}

#[test]
fn traces_can_be_given_in_a_file() {
    let project = with_commands("");
    let trace = "{\"failed_category\": \"no-old\", \"failure_reason\": \"broke the build\"}\n";
    let sweep = project.write("../t.json", trace).sweep(&["--trace", "../t.json"]);
    assert_eq!(candidates(&sweep)[0]["trace_adjusted"], true);
    project.write("../t.json", trace.repeat(2));
    project
        .run(&["sweep", "--trace", "../t.json"])
        .exits(0)
        .says("failed twice")
        .says("broke the build");
    project.write("../t.json", "{").run(&["sweep", "--trace", "../t.json"]).exits(2).says("t.json");
}

#[test]
fn a_write_to_a_file_that_is_no_longer_read_shows_though_its_time_and_size_are_kept() {
    let forged = "touch -r b.txt time; echo two > b.txt; touch -r time b.txt";
    let project = with_commands(&format!(
        "setup = 'sleep 4'\nverify = 'grep -q old a.ts || {{ {forged}; }}'"
    ));
    let sweep = project.write("b.txt", "one\n").sweep(&["--run-commands"]);
    assert!(sweep["failures"][0]["reason"].as_str().unwrap().contains("change b.txt"));
}
