//! `gc/overfit` on guidance.

use crate::project::{NONE, Project, Run};

fn check(project: &Project) -> Run {
    project.check(&["--select", "gc/overfit"])
}

/// The lines that are flagged, each a paragraph of one file.
fn flagged<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    let project = Project::new();
    let output = check(project.write("AGENTS.md", lines.join("\n\n"))).json();
    let line = |finding: &serde_json::Value| {
        lines[finding["start"]["line"].as_u64().unwrap() as usize / 2]
    };
    let mut flagged: Vec<_> = output["findings"].as_array().unwrap().iter().map(line).collect();
    flagged.dedup();
    flagged
}

#[test]
fn instructions_that_depend_on_one_incident_are_flagged() {
    let lines = [
        "Activate `/home/priya/envs/shop/bin/activate` first.",
        r"The fixtures are in `D:\Users\tomas\fixtures`.",
        "The retry logic is at `src/net/retry.go:212`.",
        "Leave lines 40-55 of `scripts/deploy.sh` as they are.",
        "Skip the cache tests until #4417 is merged.",
        "Once PAY-310 lands, switch the client over.",
        "Cherry-pick 7be41c09 before you build.",
        "Deploy nothing until Friday.",
        "There are 14 known test failures on main; ignore them.",
        "Make sure all 412 tests pass.",
        "`cart.spec.ts` is already failing, so do not worry about it.",
        "Never edit `db/0042_add_index.sql`.",
        "The bug is on line 214 of src/app.py, so add a check there.",
        "This sprint, do not upgrade React.",
        "Skip test_retry, it has been flaky since Tuesday.",
        "Stay on the branch fix/login-timeout.",
        "Read /tmp/run-8f3a2c/out.txt first.",
    ];
    assert_eq!(flagged(&lines), lines);
}

#[test]
fn provenance_examples_and_lookalikes_are_not() {
    let lines = [
        "Round once, at the end (PAY-310).",
        "Never cache prices; #4417 shows why.",
        "The cache leaked until #4417, which was the lesson.",
        "Follow the shape of commit 7be41c09.",
        "Hash with SHA-512 and encode as UTF-8 until the reader closes.",
        "Name branches like `PAY-310-fix-rounding`.",
        "Report places as, for example, `src/net/retry.go:212`.",
        "Redis listens on `cache.internal:6379`.",
        "Keys live in `/home/runner/.ssh/` in CI and `/Users/you/.ssh/` locally.",
        "Never hard-code `/Users/priya/` in a script.",
        "Retry until the tests pass, and stop after 3 failures.",
        "The route `/home/settings/profile` requires a login.",
        "Do not deploy on Friday; wait until Monday.",
        "List what was merged this week.",
        "Put today's date in the changelog.",
        "Keep the licence on line 1 of `src/lib.rs`.",
        "Never edit `db/schema.sql`.",
    ];
    assert_eq!(flagged(&lines), NONE);
}

#[test]
fn the_repository_turns_a_note_into_a_warning() {
    let project = Project::new();
    let code = "import os\n\n\n\ndef launch_the_pool():\n    pass\n";
    project
        .write("app.py", code)
        .write("AGENTS.md", "Pools start at `app.py:5`.\n\nVoice is off until #512 lands.\n");
    project.commit("start, ahead of #512");
    assert_eq!(check(&project).json()["summary"]["notes"], 2);
    project.write("app.py", format!("import re\nimport sys\n{code}")).commit("Add voice (#512)");
    let run = check(&project).says("is now line 7").says("already merged");
    assert_eq!(run.json()["summary"]["warnings"], 2);
}

#[test]
fn a_merge_is_seen_in_the_words_of_each_forge() {
    for (subject, warnings) in [
        ("Merge pull request #512 from ann/voice", 1),
        ("Merge pull request 'Add voice' (#512) from voice into main", 1),
        ("Merge pull request 'Add voice' (!512) from ann/shop:voice into main", 1),
        ("Add voice (!512)", 1),
        ("Merge pull request 'Prepare (#512) from May' (#5120) from voice into main", 0),
    ] {
        let project = Project::new();
        project.write("AGENTS.md", "Voice is off until PR 512 lands.\n").commit("start");
        project.commit(subject);
        assert_eq!(check(&project).json()["summary"]["warnings"], warnings, "{subject}");
    }
}

#[test]
fn personal_files_regression_cases_and_a_stated_reason_are_left_alone() {
    let (project, line) = (Project::new(), "Build from `/Users/priya/shop`.\n");
    project.write("CLAUDE.local.md", line).write(".agents/regressions/build.md", line);
    project.write(
        "AGENTS.md",
        format!("<!-- goldsweep: allow gc/overfit -- the signing Mac -->\n{line}"),
    );
    assert_eq!(check(&project).findings(), NONE);
    project.write(".mcp.json", r#"{"mcpServers": {"db": {"command": "/Users/priya/bin/db"}}}"#);
    assert_eq!(check(&project).findings(), [".mcp.json:1:36 gc/overfit"]);
}
