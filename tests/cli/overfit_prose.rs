//! `gc/overfit` on guidance.

use crate::project::{NONE, Project, Run};

fn check(project: &Project) -> Run {
    project.check(&["--select", "gc/overfit"])
}

/// The lines that are flagged, each a paragraph of one file.
fn flagged<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    let project = Project::new();
    for file in
        ["src/net/retry.go", "scripts/deploy.sh", "src/app.py", "src/lib.rs", "db/schema.sql"]
    {
        project.write(file, "");
    }
    for file in ["0040_users", "0041_carts", "0042_add_index"] {
        project.write(format!("db/{file}.sql"), "");
    }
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
        "Deploy nothing until March 14.",
        "Never edit `db/0042_add_index.sql`.",
        "The bug is on line 214 of src/app.py, so add a check there.",
        "Stay on the branch fix/login-timeout.",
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
        "Last updated on 2024-05-01.",
        "Send `api-version: 2023-06-01` with each call.",
        "Model new endpoints on PR #4417.",
        "Wait for the lock before you write (#4417).",
        "The null check is missing at `src/billing/absent.py:88`.",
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
fn a_sample_of_a_report_in_a_skill_is_no_anchor() {
    let (project, code) = (Project::new(), "package p\n\n\n\nfunc launchThePool() {}\n");
    let skill = "1. Title — `file.go:5`\n2. The pool is launched at `file.go:5`.\n";
    project.write("pkg/file.go", code).write(".claude/skills/a/SKILL.md", skill).commit("Start");
    project.write("pkg/file.go", format!("// One.\n// Two.\n{code}"));
    assert_eq!(check(&project).findings(), [".claude/skills/a/SKILL.md:2:29 gc/overfit"]);
}

fn warnings(project: &Project) -> u64 {
    check(project).json()["summary"]["warnings"].as_u64().unwrap()
}

fn commit_on(project: &Project, day: &str, subject: &str) {
    project.git(&["add", "-A"]);
    let mut git = project.program("git");
    git.env("GIT_COMMITTER_DATE", format!("{day}T12:00:00Z"));
    Run::of(git.args(["commit", "-q", "--allow-empty", "-m", subject])).exits(0);
}

#[test]
fn a_date_is_a_warning_once_the_commits_have_passed_it() {
    let project = Project::new();
    let text = "Releases are frozen until March 14.\n\nDrop the shim by 2025-04-01.\n\n\
        Accounts from before 2024-01-01 lack an owner.\n";
    commit_on(project.write("AGENTS.md", text), "2025-02-01", "Start");
    assert_eq!((warnings(&project), check(&project).findings().len()), (0, 1));
    commit_on(&project, "2025-03-20", "Go on");
    check(&project).says("up to 2025-03-14, which has passed");
    commit_on(&project, "2025-04-02", "Go on");
    assert_eq!((warnings(&project), check(&project).findings().len()), (2, 2));
}

#[test]
fn a_pull_request_that_was_merged_before_the_sentence_is_another_one() {
    let project = Project::new();
    commit_on(&project, "2025-01-01", "Add voice (#512)");
    commit_on(project.write("AGENTS.md", "Pin it until #512 lands.\n"), "2025-06-01", "Pin");
    assert_eq!(warnings(&project), 0);
}

#[test]
fn a_branch_is_gone_only_in_a_clone_that_has_all_branches() {
    let project = Project::new();
    project.write("AGENTS.md", "Base all work on the `voice-rewrite` branch.\n").commit("Start");
    project.commit("Merge pull request #7 from ann/voice-rewrite");
    assert_eq!(warnings(&project), 0);
    project.git(&["config", "remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*"]);
    for (branch, expected) in [("main", 0), ("other", 1), ("voice-rewrite", 0)] {
        project.git(&["update-ref", &format!("refs/remotes/origin/{branch}"), "HEAD"]);
        assert_eq!(warnings(&project), expected, "{branch}");
    }
}

#[test]
fn a_home_on_linux_is_a_warning_if_it_is_an_authors() {
    let project = Project::new();
    project.write("AGENTS.md", "The models are in `/home/pkumar/models`.\n").commit("Start");
    assert_eq!(check(&project).json()["summary"]["notes"], 1);
    let author = "--author=Priya Kumar <pkumar@example.test>";
    project.git(&["commit", "-q", "--allow-empty", "-m", "Go on", author]);
    assert_eq!(warnings(&project), 1);
}

#[test]
fn one_of_many_like_files_is_a_warning_if_the_line_came_with_its_fix() {
    for (line, subject, expected) in [
        ("In `jobs/mail.py`, never call `utcnow`.", "Fix the time of mails", 1),
        ("In `jobs/mail.py`, never call `utcnow`.", "Describe the jobs", 0),
        ("In `jobs/mail.py`, always keep `SMTP_POOL` open.", "Fix the pool", 0),
        ("Never call `utcnow`; see `jobs/mail.py`.", "Fix the time of mails", 0),
    ] {
        let project = Project::new();
        for job in ["mail", "sync", "purge"] {
            project.write(format!("jobs/{job}.py"), "utcnow()\n");
        }
        project.write("AGENTS.md", "Mails go out from `jobs/mail.py`.\n").commit("Start");
        let text = format!("{}\n{line}\n", project.read("AGENTS.md"));
        project.write("AGENTS.md", text).write("jobs/mail.py", "SMTP_POOL.now()\n").commit(subject);
        assert_eq!(check(&project).findings().len(), expected, "{line}");
        assert_eq!(warnings(&project), expected as u64, "{line}");
    }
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

#[test]
fn a_short_range_that_has_slipped_by_two_lines_is_a_warning() {
    let project = Project::new();
    let code: String = (1..60).map(|line| format!("setting_number_{line} = 1\n")).collect();
    project.write("app/tuning.py", &code);
    project.write(
        "AGENTS.md",
        "Keep app/tuning.py:11-16 sorted.\n\nKeep app/tuning.py:20-50 short.\n",
    );
    project.commit("Start");
    project.write("app/tuning.py", format!("a = 1\nb = 2\n{code}")).commit("Add two");
    let found = check(&project).json();
    assert_eq!([0, 1].map(|at| found["findings"][at]["severity"].clone()), ["warning", "note"]);
}
