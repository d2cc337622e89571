//! When the agent runs, what it is told, and what happens when it fails.

use std::time::{Duration, Instant};

use super::{REPAIR, hire, notes, shop, verdict};
use crate::project::{Project, Run};

#[test]
fn the_brief_is_enough_and_the_second_says_why_the_first_try_was_refused() {
    let project = Project::new();
    shop(&project).commit("First");
    let script = format!(
        "test ! -e .git; if git rev-parse 2> /dev/null; then exit 1; fi; cat >> \"$NOTES\"
        if grep -q refused \"$NOTES\"; then\n{REPAIR}\nelse swap src/cart.ts '  console.log(\"total\", sum);\\n' ''; fi"
    );
    verdict(&project, "no-console", &script).unwrap();
    let notes = notes(&project);
    let [_, first, second] = notes.split("# Repair 1 finding").collect::<Vec<_>>()[..] else {
        panic!("{notes}")
    };
    for part in [
        "Log through the shared logger.",
        "Why: Logs need a level.",
        "Call `logger.info`.",
        "### src/cart.ts:4:3",
        "4 |   console.log(\"total\", sum);",
        "Deleting the flagged code is no repair",
        "`sh check.sh` must pass",
    ] {
        assert!(first.contains(part) && second.contains(part), "no {part} in {first}");
    }
    assert!(
        second.contains("old line 4 of src/cart.ts is deleted")
            && second.contains("-  console.log")
    );
}

#[test]
fn only_the_best_tasks_are_handed_over_and_only_under_the_flag() {
    let project = Project::new();
    for (name, severity) in [("a", "note"), ("b", "error"), ("c", "warning")] {
        let rule = format!(
            "message = 'm'\nseverity = '{severity}'\nfiles = ['*.txt']\ntext.regex = '{name}'"
        );
        project.rule(name, &rule).write("a.txt", "a b c\n");
    }
    hire(&project, "head -n 1 >> \"$NOTES\"", "max_open = 2").sweep(&[]);
    assert_eq!(notes(&project), "");
    let asked = || {
        project.sweep(&["--run-commands"]);
        let rules: String =
            notes(&project).lines().filter_map(|line| line.split(' ').nth(5)).collect();
        std::fs::write(project.outside("notes"), "").unwrap();
        rules
    };
    // An agent that changes nothing has turned the task down, and is not asked twice.
    assert_eq!(asked(), "bc");
    // After two refused runs a task is left to people, and stays listed.
    let later = [asked(), asked(), asked(), asked()];
    assert_eq!((later.concat().len(), later[3].as_str()), (4, ""), "{later:?}");
    assert_eq!(project.sweep(&[])["candidates"].as_array().unwrap().len(), 3);
}

#[test]
fn an_agent_that_hangs_fails_or_works_on_in_the_background_gets_nothing() {
    let project = Project::new();
    shop(&project);
    let started = Instant::now();
    let sweep = hire(&project, &format!("{REPAIR}sleep 600"), "timeout_seconds = 1")
        .sweep(&["--run-commands"]);
    assert!(
        started.elapsed() < Duration::from_secs(120) && sweep["candidates"][0]["patch"].is_null()
    );
    assert!(sweep["failures"][0]["reason"].as_str().unwrap().contains("took more than 1 seconds"));

    let why = verdict(&project, "no-console", &format!("{REPAIR}exit 3")).unwrap_err();
    assert!(why.contains("exit status: 3"), "{why}");
    let late = format!("(sleep 2; echo late > \"$NOTES\"; {REPAIR}) &");
    assert!(verdict(&project, "no-console", &late).unwrap_err().contains("changed nothing"));
    std::thread::sleep(Duration::from_secs(3));
    assert_eq!(notes(&project), "");
}

#[test]
fn verification_sees_the_patch_and_nothing_else_that_the_agent_did() {
    let project = Project::new();
    let script = format!("{REPAIR}echo true > local/test.sh");
    let settings = "setup = \"mkdir local; echo '! grep -q logger src/cart.ts' > local/test.sh\"\nverify = 'sh local/test.sh'";
    let sweep = hire(shop(&project), &script, settings).sweep(&["--run-commands"]);
    assert!(sweep["failures"][0]["reason"].as_str().unwrap().contains("`sh local/test.sh` failed"));
}

#[test]
fn the_formatter_runs_on_its_work() {
    let project = Project::new();
    let script = format!("{REPAIR}swap src/cart.ts 'info(' 'info(  '");
    let sweep = hire(shop(&project), &script, "format = \"sed -i.bak 's/(  /(/' {files}\"")
        .sweep(&["--run-commands"]);
    project.apply(&sweep["candidates"][0]);
    assert!(
        project.read("src/cart.ts").contains("info(\"total\"")
            && sweep["candidates"][0]["formatted"] == true
    );
}

#[test]
fn a_missing_agent_or_a_broken_build_blames_no_task() {
    let project = Project::new();
    shop(&project).write("goldsweep.toml", "[sweep]\nagent = 'no-such-agent-here'");
    project.run(&["sweep", "--run-commands"]).exits(2).says("the agent did not start");
    hire(&project, "echo ran > \"$NOTES\"", "verify = 'false'");
    project.run(&["sweep", "--run-commands"]).exits(2).says("without any patch");
    assert_eq!(
        (notes(&project).as_str(), &project.sweep(&[])["traces"]),
        ("", &serde_json::json!([]))
    );
}

#[test]
fn its_key_arrives_only_by_the_flag_and_never_leaves() {
    let (project, key) = (Project::new(), "Made-Up-4-this-test");
    let script = format!(
        "cat >> \"$NOTES\"; test -n \"$AGENT_KEY\"\n{REPAIR}swap src/cart.ts '\"total' \"\\\"total $AGENT_KEY\""
    );
    hire(shop(&project), &script, "");
    let run = |flags: &[&str]| {
        Run::of(
            project
                .command()
                .env("AGENT_KEY", key)
                .args(["sweep", "--run-commands", "--out", "../out"])
                .args(flags),
        )
    };
    run(&[]).exits(0).says("exit status: 1");
    let run = run(&["--pass-env", "AGENT_KEY"]).exits(0).says("that --pass-env passed");
    assert!(
        !format!("{run:?}{}{}", project.read("../out/candidates.json"), notes(&project))
            .contains(key)
    );
}
