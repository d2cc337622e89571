//! `fix`: what it repairs, what it refuses, and how it writes.

use crate::project::{NO_OLD, Project, Run};

fn with_rule(rule: &str) -> Project {
    let project = Project::new();
    project.rule("no-old", rule);
    project
}

#[test]
fn safe_repairs_are_made_and_the_others_wait_for_review() {
    let project = with_rule(NO_OLD);
    project.rule("no-older", &NO_OLD.replace("old(", "older(").replace("\"safe\"", "\"review\""));
    project.write("a.ts", "old(1);\nolder(2);\n");
    let run = project.run(&["fix", "--format", "json"]).exits(1).says("fix --review");
    assert_eq!(run.findings(), ["a.ts:2:1 no-older"]);
    assert_eq!(project.read("a.ts"), "fresh(1);\nolder(2);\n");
    project.run(&["fix", "--review"]).exits(0);
    assert_eq!(project.read("a.ts"), "fresh(1);\nfresh(2);\n");
}

#[test]
fn diff_changes_nothing_and_git_applies_it() {
    let project = with_rule(NO_OLD);
    project.write("a b/é.ts", "old(1);").commit("start");
    let patch = project.run(&["fix", "--diff"]).exits(1).stdout;
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    project.write("../p.patch", patch).git(&["apply", "../p.patch"]);
    assert_eq!(project.read("a b/é.ts"), "fresh(1);");
}

#[test]
fn nested_matches_go_round_again() {
    let project = with_rule(NO_OLD);
    project.write("a.ts", "old(old(old(1)) + old(2));\n").run(&["fix"]).exits(0);
    assert_eq!(project.read("a.ts"), "fresh(fresh(fresh(1)) + fresh(2));\n");
}

#[test]
fn a_repair_that_fails_its_proof_stays_a_finding_with_the_reason() {
    for (replace, reason) in [
        ("fresh($A", "it would add a syntax error"),
        ("old($A + 1)", "the finding would still be there"),
        ("banned($A)", "it would break `ban`"),
    ] {
        let project = with_rule(&NO_OLD.replace("fresh($A)", replace));
        project.rule("ban", "message = 'm'\n[text]\nregex = 'banned'");
        project.write("a.ts", "old(1);\n");
        project.run(&["fix", "--select", "no-old"]).exits(1).says(reason);
        assert_eq!(project.read("a.ts"), "old(1);\n");
    }
}

#[test]
fn one_bad_repair_does_not_hold_back_the_others_in_its_file() {
    let project = with_rule(NO_OLD);
    project.rule("ban", "message = 'm'\n[text]\nregex = 'fresh\\(2'");
    project.write("a.ts", "old(1);\nold(2);\nold(3);\n").run(&["fix"]).exits(1);
    assert_eq!(project.read("a.ts"), "fresh(1);\nold(2);\nfresh(3);\n");
}

#[test]
fn a_python_block_is_never_left_empty() {
    let rule = "message = 'm'\n[syntax]\nlanguage = 'python'\nrule = { pattern = 'print($A)' }\n\
        [repair]\nreplace = ''\nsafety = 'safe'";
    let project = with_rule(rule);
    let code = "def f():\n    print(1)\n\nx = 1\n";
    project.write("a.py", code).run(&["fix"]).exits(1).says("syntax error");
    assert_eq!(project.read("a.py"), code);
}

#[test]
fn a_deletion_leaves_no_blank_line_and_no_double_gap() {
    let rule = "message = 'm'\n[syntax]\nlanguage = 'python'\nrule = { pattern = 'print($A)' }\n\
        [repair]\nreplace = ''\nsafety = 'safe'";
    for (code, fixed) in [
        ("def f():\n    a()\n    print(1)\n    b()\n", "def f():\n    a()\n    b()\n"),
        ("a()\n\nprint(1)\nprint(2)\n\nprint(3)\n\nb()\n", "a()\n\nb()\n"),
        ("a()\r\nprint(1)\r\n\r\nb()\r\n\r\nprint(2)\r\n", "a()\r\n\r\nb()\r\n"),
    ] {
        let project = with_rule(rule);
        project.write("a.py", code).run(&["fix"]).exits(0);
        assert_eq!(project.read("a.py"), fixed);
    }
}

#[test]
fn text_that_the_encoding_cannot_hold_is_not_written() {
    let project = with_rule(&NO_OLD.replace("fresh($A)", "新($A)"));
    project.write("a.ts", b"old('caf\xe9');\n").run(&["fix"]).exits(1).says("encoding");
    assert_eq!(project.bytes("a.ts"), b"old('caf\xe9');\n");
}

#[cfg(unix)]
#[test]
fn mode_and_symlinks_stay_and_nothing_outside_the_root_is_written() {
    use std::os::unix::fs::PermissionsExt;
    let project = with_rule(NO_OLD);
    project.write("a.ts", "old(1);\n").write("../far.ts", "old(2);\n");
    project.link("near.ts", "a.ts").link("far.ts", "../far.ts");
    let file = project.root().join("a.ts");
    std::fs::set_permissions(&file, PermissionsExt::from_mode(0o750)).unwrap();
    project.run(&["fix"]).exits(0);
    assert_eq!([project.read("near.ts"), project.read("../far.ts")], ["fresh(1);\n", "old(2);\n"]);
    assert!(project.root().join("near.ts").is_symlink());
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o750);
}

#[test]
fn accepted_debt_is_repaired_on_request_and_leaves_the_baseline() {
    let project = with_rule(NO_OLD);
    project.write("a.ts", "old(1);\n").run(&["baseline"]).exits(0);
    project.run(&["fix"]).exits(0);
    assert_eq!(project.read("a.ts"), "old(1);\n");
    project.run(&["fix", "--no-baseline"]).exits(0);
    assert_eq!(project.read("a.ts"), "fresh(1);\n");
    assert_eq!(project.read(".goldsweep/baseline.jsonl"), "");
}

#[test]
fn unused_allows_and_exemptions_are_removed() {
    let project = with_rule(&format!("{NO_OLD}\n[[exemption]]\nfiles = ['a.ts']\nreason = 'r'\n"));
    project.write("a.ts", "x();\n").write("b.ts", "// goldsweep: allow no-old -- why\nx();\n");
    project.run(&["fix", "--fail-on", "note"]).exits(0);
    assert_eq!(project.read("b.ts"), "x();\n");
    assert_eq!(project.read(".goldsweep/rules/no-old.toml"), NO_OLD);
}

#[test]
fn guidance_follows_a_move_a_letter_case_and_a_renamed_script() {
    let project = Project::new();
    project
        .write("src/api/routes.ts", "export const routes = [];\n")
        .write("docs/Guide.md", "# G\n");
    project.write("package.json", r#"{"scripts": {"check-types": "tsc --noEmit"}}"#);
    let guidance = "Routes are in `src/api/routes.ts`.\n\nRead [it](docs/guide.md).\n\nRun `npm run check-types`.\n";
    project.write("AGENTS.md", guidance).commit("start");
    project.git(&["mv", "src/api", "src/http"]);
    project.write("package.json", r#"{"scripts": {"typecheck": "tsc --noEmit"}}"#).commit("move");
    project.run(&["fix", "--review"]).exits(0);
    let expected = guidance.replace("api", "http").replace("guide", "Guide");
    assert_eq!(project.read("AGENTS.md"), expected.replace("check-types", "typecheck"));
}

#[test]
fn repairs_are_sarif_fixes() {
    let project = with_rule(NO_OLD);
    let log = project.write("a.ts", "'é'; old(1);\n").run(&["--format", "sarif"]).exits(1).json();
    let change = &log["runs"][0]["results"][0]["fixes"][0]["artifactChanges"][0];
    assert_eq!(change["artifactLocation"]["uri"], "a.ts");
    assert_eq!(change["replacements"][0]["deletedRegion"]["startColumn"], 6);
    assert_eq!(change["replacements"][0]["insertedContent"]["text"], "fresh(1)");
}

#[test]
fn killed_while_it_writes_each_file_is_wholly_old_or_wholly_new() {
    let project = with_rule(NO_OLD);
    let [old, new] =
        ["old", "fresh"].map(|name| format!("{name}(1);\n{}", "// filler\n".repeat(200)));
    let names: Vec<_> = (0..150).map(|number| format!("f{number:03}.ts")).collect();
    names.iter().for_each(|name| _ = project.write(name, &old));
    let mut fix = project.command().arg("fix").stdout(std::process::Stdio::null()).spawn().unwrap();
    while project.read(&names[0]) == old && fix.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    fix.kill().unwrap();
    fix.wait().unwrap();
    assert!(names.iter().all(|name| [&old, &new].contains(&&project.read(name))));
    project.run(&["fix"]).exits(0);
    assert!(names.iter().all(|name| project.read(name) == new));
}

#[test]
fn refused_repairs_cost_the_others_nothing_however_many_there_are() {
    let project = with_rule(NO_OLD);
    project.rule("ban", "message = 'm'\n[text]\nregex = 'banned\\(fresh'");
    // The refused ones have the same text as the others.
    let code = "banned(old(1));\nold(1);\n".repeat(600);
    let run = project.write("a.ts", &code).run(&["fix", "--format", "json"]).exits(1);
    assert_eq!(project.read("a.ts"), code.replace("\nold", "\nfresh"));
    assert_eq!(run.stdout.matches("it would break `ban`").count(), 600);
}

/// Kills `fix` once it has written a/1.ts, while it waits for its turn in the folder b.
#[cfg(unix)]
fn killed_between_files(project: &Project, env: &[(&str, std::path::PathBuf)]) {
    for path in ["a/1.ts", "b/2.ts", "b/3.ts"] {
        project.write(path, "old(1);\n");
    }
    let folder = std::fs::File::open(project.root().join("b")).unwrap();
    folder.lock().unwrap();
    let mut fix = project.command().arg("fix").envs(env.iter().cloned()).spawn().unwrap();
    while project.read("a/1.ts") == "old(1);\n" && fix.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    fix.kill().unwrap();
    fix.wait().unwrap();
    assert_eq!([project.read("a/1.ts"), project.read("b/3.ts")], ["fresh(1);\n", "old(1);\n"]);
}

#[cfg(unix)]
#[test]
fn the_next_run_completes_a_killed_one_unless_anything_has_changed() {
    let journals = |project: &Project| {
        project.outside("home/.local/state/goldsweep/journals").read_dir().unwrap().count()
    };
    for (changed, completed) in
        [(None, "fresh(1);\n"), (Some("b/2.ts"), "old(1);\n"), (Some("c.ts"), "old(1);\n")]
    {
        let project = with_rule(NO_OLD);
        killed_between_files(&project, &[]);
        changed.inspect(|path| _ = project.write(path, "mine();\n"));
        project.run(&["fix", "--diff"]);
        assert_eq!(journals(&project), 1);
        // This run would not touch the folder b of its own accord.
        let run = project.run(&["fix", "a"]).exits(0);
        assert_eq!(run.stderr.contains("Completed an interrupted `fix`"), changed.is_none());
        assert_eq!((&*project.read("b/3.ts"), journals(&project)), (completed, 0));
        assert!(changed.is_none_or(|path| project.read(path) == "mine();\n"));
    }
}

#[cfg(unix)]
#[test]
fn a_journal_inside_the_repository_is_never_read_or_written() {
    let project = with_rule(NO_OLD);
    killed_between_files(&project, &[]);
    project.write(".git/info/exclude", "state\n");
    std::fs::rename(project.outside("home/.local/state"), project.root().join("state")).unwrap();
    project.link("../link", project.root().join("state"));
    let journals = || project.root().join("state/goldsweep/journals").read_dir().unwrap().count();
    for state in [project.root().join("state"), project.outside("link")] {
        Run::of(project.command().args(["fix", "a"]).env("XDG_STATE_HOME", state)).exits(0);
        assert_eq!((&*project.read("b/3.ts"), journals()), ("old(1);\n", 1));
    }
    killed_between_files(&project, &[("XDG_STATE_HOME", project.root().join("state"))]);
    assert_eq!(journals(), 1);
}
