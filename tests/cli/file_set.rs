//! Which files a scan reads.

use crate::project::{NO_CONSOLE, NONE, Project, Run};

fn with_violations(project: Project, paths: &[&str]) -> Project {
    project.rule("r", NO_CONSOLE);
    for path in paths {
        project.write(path, "console.log(1)");
    }
    project
}

fn flagged(run: &Run) -> Vec<String> {
    run.findings().iter().map(|finding| finding.replace(":1:1 r", "")).collect()
}

#[test]
fn the_file_set_is_what_git_tracks_or_does_not_ignore() {
    let paths = [".github/a.js", "ignored/forced.js", "ignored/no.js", "inner/no.js", "new.js"];
    let project = with_violations(Project::new(), &paths);
    project.write(".gitignore", "ignored/\n.goldsweep/\n").git(&["add", "-f", "ignored/forced.js"]);
    project.git(&["init", "-q", "inner"]);
    let run = project.check(&[]);
    assert_eq!(flagged(&run), [".github/a.js", "ignored/forced.js", "new.js"]);
    assert_eq!(run.json()["summary"]["nested_repositories"], 1);
}

#[test]
fn outside_git_ignore_files_still_count() {
    let project = with_violations(Project::plain(), &[".hidden/a.js", "out/no.js"]);
    assert_eq!(flagged(&project.write(".gitignore", "out").check(&[])), [".hidden/a.js"]);
}

#[test]
fn paths_only_narrow_and_stay_relative_to_the_root() {
    let project = with_violations(Project::new(), &["a/x.js", "a/gen.js", "ab/x.js"]);
    project.write("goldsweep.toml", "exclude = ['gen.js']");
    assert_eq!(flagged(&project.check(&["a", "a/gen.js"])), ["a/x.js"]);
    let below =
        Run::of(project.command().current_dir(project.root().join("a")).args(["--format", "json"]));
    assert_eq!(flagged(&below), ["a/x.js", "ab/x.js"]);
    project.check(&["missing"]).exits(2).says("cannot open missing");
}

#[test]
fn nothing_to_check_is_named_and_fails_nothing() {
    assert_eq!(Project::new().check(&[]).exits(0).problems(), ["nothing-to-check"]);
}

#[test]
fn settings_choose_and_change_rules() {
    let project = with_violations(Project::new(), &["a.js", "b.js"]);
    let with = |config: &str| project.write("goldsweep.toml", config).check(&[]);
    assert_eq!(with("ignore = ['r']").exits(0).findings(), NONE);
    assert_eq!(flagged(&with("[rules.r]\nexclude = ['a.js']").exits(1)), ["b.js"]);
    assert_eq!(with("[rules.r]\nstatus = 'retired'").exits(0).findings(), NONE);
    assert_eq!(with("[rules.r]\nstatus = 'trial'").exits(0).findings().len(), 2);
    with("[rules.r]\nseverity = 'warning'").exits(0);
    project.check(&["--fail-on", "warning"]).exits(1);
}

#[cfg(unix)]
#[test]
fn symlinks_are_followed_only_inside_the_root_and_reported_once() {
    let project = with_violations(Project::new(), &["src/a.js"]);
    std::fs::write(project.outside("out.js"), "console.log(1)").unwrap();
    project.link("b.js", "src/a.js").link("again", "src").link("src/up", "..");
    project.link("out.js", project.outside("out.js")).link("self.js", "self.js");
    let run = project.check(&[]).exits(1);
    assert_eq!(flagged(&run), ["src/a.js"]);
    assert_eq!(run.problems(), ["not-followed out.js", "not-followed self.js"]);
}

#[cfg(unix)]
#[test]
fn a_fifo_is_never_opened() {
    let project = with_violations(Project::plain(), &["a.js"]);
    Run::of(project.program("mkfifo").args(["pipe.js", "CLAUDE.md"])).exits(0);
    let run = project.check(&[]).exits(1);
    assert_eq!(flagged(&run), ["a.js"]);
    assert!(run.problems().contains(&"not-a-file pipe.js".to_owned()));
    Run::of(project.program("mkfifo").arg(".goldsweep/rules/p.toml")).exits(0);
    project.check(&[]).exits(2).says("not a regular file");
}

#[cfg(target_os = "linux")]
#[test]
fn any_file_name_is_scanned() {
    use std::os::unix::ffi::OsStrExt;
    let project = with_violations(Project::new(), &["my file #1 100%.js", "two\nlines.js"]);
    project.write(std::ffi::OsStr::from_bytes(b"caf\xe9.js"), "console.log(1)").commit("names");
    assert_eq!(
        flagged(&project.check(&[])),
        ["caf\u{fffd}.js", "my file #1 100%.js", "two\nlines.js"]
    );
    assert_eq!(project.run(&["--format", "compact"]).stdout.lines().count(), 4);
}

#[cfg(unix)]
#[test]
fn a_repository_cannot_make_git_run_a_program() {
    let project = with_violations(Project::new(), &["a.js"]);
    project.commit("start");
    let marker = project.outside("ran");
    project.git(&["config", "core.fsmonitor", &format!("touch {};", marker.display())]);
    project.check(&[]).exits(1);
    assert!(!marker.exists());
}
