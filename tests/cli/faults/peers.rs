//! Faults that other linters have shipped, where no test of a feature covers them.

use super::{BASELINE, PATIENT, SKILL, after, with_rule};
use crate::project::{NO_CONSOLE, NO_OLD, NONE, Project, Run};

#[test]
fn the_locale_changes_nothing() {
    let project = Project::with_matcher("m", "text", "regex = '”'");
    project.write(SKILL, "---\nname: demo\ndescription: d\n---\n漢字語”\n");
    for locale in ["C", "en_US.ISO-8859-1", "zh_CN.GBK"] {
        let run = Run::of(project.command().env("LC_ALL", locale)).exits(1);
        run.says("SKILL.md:5:4").says("漢字語”");
    }
}

#[test]
fn a_repair_of_a_skill_keeps_its_bom_and_line_ends() {
    let text = "\u{feff}---\r\nname: demo\r\ndescription: Use: this\r\n---\r\nText.\r\n";
    let project = Project::new();
    project.write(SKILL, text).run(&["fix", "--review"]).exits(0);
    assert_eq!(project.read(SKILL), text.replace("Use: this", "'Use: this'"));
}

#[test]
fn a_symlink_that_git_checked_out_as_text_is_still_a_symlink() {
    let project = Project::new();
    project.write("AGENTS.md", "[a](a.md)\n").link("CLAUDE.md", "AGENTS.md").commit("start");
    project.git(&["config", "core.symlinks", "false"]);
    project.remove("CLAUDE.md").git(&["checkout", "CLAUDE.md"]);
    project.rule("r", "message = 'm'\nfiles = 'CLAUDE.md'\n[text]\nregex = 'AGENTS|^\\[a'");
    assert_eq!(project.read("CLAUDE.md"), "AGENTS.md");
    assert_eq!(project.check(&[]).findings(), ["AGENTS.md:1:1 r", "AGENTS.md:1:5 ai/dead-link"]);
}

#[test]
fn ignoring_everything_hides_neither_what_is_taken_back_nor_a_rule_folder() {
    let project = Project::new();
    project.write(".gitignore", "/*\n!/lib/\n").write("goldsweep.toml", "rule_dirs = ['made']");
    for file in ["lib/a.js", "forced.js", "other.js"] {
        project.write(file, "console.log(1)");
    }
    project.write("made/r.toml", NO_CONSOLE).git(&["add", "-f", "forced.js"]);
    assert_eq!(project.check(&[]).findings(), ["forced.js:1:1 r", "lib/a.js:1:1 r"]);
}

#[test]
fn a_submodule_is_skipped_and_counted() {
    let project = with_rule();
    project.write("sub/a.js", "console.log(1)").git(&["init", "-q", "sub"]);
    project.git(&["-C", "sub", "add", "."]);
    project.git(&["-C", "sub", "commit", "-qm", "start"]);
    project.commit("start");
    assert!(project.git(&["ls-files", "--stage", "sub"]).starts_with("160000"));
    assert_eq!(project.check(&[]).exits(0).json()["summary"]["nested_repositories"], 1);
}

#[test]
fn three_megabytes_of_json_are_scanned() {
    let project = Project::with_matcher("m", "data", "path = '$.last'\nforbidden = true");
    let rows = format!("\"{}\",\n", "x".repeat(100)).repeat(30_000);
    project
        .write("goldsweep.toml", PATIENT)
        .write("a.json", format!("{{\"a\": [{rows}1],\n\"last\": 1}}"));
    assert_eq!(project.check(&[]).findings(), ["a.json:30002:1 r"]);
}

#[cfg(target_os = "linux")]
#[test]
fn many_workers_with_little_memory_never_come_back_clean() {
    let project = with_rule();
    project.write("a.js", "console.log(1)");
    let output =
        after(&project, "ulimit -c 0; ulimit -v 2000000", &["--threads", "200"]).output().unwrap();
    assert!(!output.status.success() && output.stdout.is_empty(), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stderr).contains("--threads"), "{output:?}");
}

#[test]
fn each_of_many_findings_on_one_line_gets_a_short_excerpt() {
    let project = with_rule();
    project.write("goldsweep.toml", PATIENT);
    project.write("a.js", format!("console.log(1);{}", "var a=1;".repeat(11)).repeat(500));
    for format in ["terminal", "sarif"] {
        assert!(project.run(&["--format", format]).exits(1).stdout.len() < 500 * 1500, "{format}");
    }
}

#[test]
fn fix_reports_what_has_no_repair() {
    let project = with_rule();
    project.rule("no-old", NO_OLD).write("a.ts", "old(1);\nconsole.log(1);\n");
    assert_eq!(project.run(&["fix", "--format", "json"]).exits(1).findings(), ["a.ts:2:1 r"]);
    assert_eq!(project.read("a.ts"), "fresh(1);\nconsole.log(1);\n");
}

#[test]
fn a_repair_of_a_path_leaves_a_longer_one_alone() {
    let project = Project::new();
    project.write("lib/a.ts", "export const a = 1;\n").write("lib/a.tsx", "<b/>\n");
    project.write("AGENTS.md", "See `lib/a.ts` (lib/a.tsx).\n").commit("start");
    project.remove("lib/a.ts").write("src/a.ts", "export const a = 1;\n").commit("move");
    for _ in 0..2 {
        project.run(&["fix", "--review"]).exits(0);
        assert_eq!(project.read("AGENTS.md"), "See `src/a.ts` (lib/a.tsx).\n");
    }
}

#[test]
fn two_branches_that_change_the_baseline_merge() {
    let project = with_rule();
    for name in ["a", "b", "c", "d"] {
        project.write(format!("{name}.js"), "console.log(1)");
    }
    project.run(&["baseline"]).exits(0);
    project.commit("start");
    for (branch, file) in [("one", "a.js"), ("two", "d.js")] {
        project.git(&["switch", "-qc", branch, "main"]);
        project.remove(file).run(&["baseline", "--prune"]).exits(0);
        project.commit("repair");
    }
    project.git(&["merge", "-q", "--no-edit", "one"]);
    assert_eq!(project.read(BASELINE).lines().count(), 2);
    assert_eq!(project.check(&[]).exits(0).findings(), NONE);
}

#[test]
fn fix_takes_no_line_of_another_rule_for_stale() {
    let project = with_rule();
    project.rule("no-old", NO_OLD).write("a.ts", "old(1);\nconsole.log(1);\n");
    project.run(&["baseline"]).exits(0);
    project.run(&["fix", "--select", "no-old", "--no-baseline"]).exits(0);
    let baseline = project.read(BASELINE);
    assert!(baseline.lines().count() == 1 && baseline.contains("\"rule\":\"r\""), "{baseline}");
}

#[test]
fn sarif_has_one_run_with_real_relative_files_and_nothing_that_is_excused() {
    let project = with_rule();
    project.write("old.js", "console.log(1)").run(&["baseline"]).exits(0);
    project.write("allowed.js", "console.log(1) // goldsweep: allow r -- why\n");
    let log = |project: &Project| {
        let mut command = project.command();
        command.current_dir(project.outside("")).args(["--format", "sarif"]).arg(project.root());
        Run::of(&mut command).json()["runs"].as_array().unwrap().clone()
    };
    let runs = log(&project);
    assert!(runs.len() == 1 && runs[0]["results"] == serde_json::json!([]));

    project
        .rule("needs", "message = 'm'\n[layout]\nrequire = 'LICENSE'")
        .write("new.js", "console.log(1)");
    let runs = log(&project);
    let results = runs[0]["results"].as_array().unwrap().iter();
    let uris: Vec<_> = results
        .map(|result| &result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"])
        .collect();
    assert_eq!(uris, [".goldsweep/rules/needs.toml", "new.js"]);
}

#[test]
fn the_exit_code_is_the_same_in_every_format() {
    let project = with_rule();
    project.write("a.js", "console.log(1)");
    for format in super::untrusted::FORMATS.split(' ') {
        project.run(&["--format", format]).exits(1);
        project.run(&["--format", format, "--fail-on", "never"]).exits(0);
    }
}

#[test]
fn a_changed_file_that_is_excluded_stays_excluded() {
    let project = with_rule();
    project.write("goldsweep.toml", "exclude = ['made/']").commit("start");
    project.write("made/a.js", "console.log(1)").write("a.js", "console.log(1)").git(&["add", "."]);
    for args in [&["--since", "main"][..], &["--staged"]] {
        assert_eq!(project.check(args).findings(), ["a.js:1:1 r"]);
    }
}
