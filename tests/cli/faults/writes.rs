//! A full disk, rival runs and signals, during writes.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use super::{BASELINE, LEDGER, after, snapshot, wait_until};
use crate::project::{NO_OLD, Project, Run};

const FILES: usize = 120;

fn text(name: &str) -> String {
    format!("{name}(1);\n{}", "// filler\n".repeat(300))
}

fn with_files(count: usize) -> Project {
    let project = Project::new();
    project.rule("no-old", NO_OLD);
    (0..count).for_each(|number| _ = project.write(format!("src/{number:03}.ts"), text("old")));
    project
}

fn start(project: &Project, args: &[&str]) -> Child {
    let mut command = project.command();
    fs::create_dir_all(project.outside("tmp")).unwrap();
    command.args(args).env("TMPDIR", project.outside("tmp"));
    command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

#[test]
fn a_full_disk_is_exit_2_and_changes_no_file() {
    let project = with_files(30);
    project.run(&["baseline", "src/000.ts"]).exits(0);
    project.run(&["feedback", "finding", "first"]).exits(0);
    project.write("out.sarif", "old").write("out/candidates.json", "{}");
    let before = snapshot(&project.root());
    let long = "word ".repeat(1000);
    // The unit is 512 or 1,024 bytes, and each of these writes is larger.
    for args in [
        &["fix"][..],
        &["baseline"],
        &["check", "--sarif", "out.sarif"],
        &["check", "--output", "out.sarif"],
        &["sweep", "--out", "out"],
        &["feedback", "finding", &long],
    ] {
        Run::of(&mut after(&project, "ulimit -f 1", args)).exits(2).says("cannot write");
        assert!(snapshot(&project.root()) == before, "{}", args[0]);
    }
    for args in [&["init"][..], &["new", "a"]] {
        Run::of(&mut after(&project, "ulimit -f 0", args)).exits(2).says("cannot write");
        assert!(snapshot(&project.root()) == before, "{}", args[0]);
    }
    assert_eq!(project.read(LEDGER).lines().count(), 1);
}

#[test]
fn a_full_disk_under_the_cache_costs_only_time() {
    let project = with_files(30);
    let full = Run::of(&mut after(&project, "ulimit -f 0", &["check"])).exits(1);
    assert!(snapshot(&project.outside("cache")).is_empty() && full.stderr.is_empty());
    assert_eq!(full.stdout, project.run(&["check"]).stdout);
}

#[cfg(target_os = "linux")]
#[test]
fn results_that_cannot_be_written_are_exit_2() {
    let project = with_files(1);
    Run::of(&mut after(&project, "exec >/dev/full", &["--fail-on", "never"]))
        .exits(2)
        .says("cannot write");
}

#[test]
fn runs_of_fix_and_baseline_at_once_lose_nothing() {
    let project = with_files(0);
    project.rule("no-older", &NO_OLD.replace("old(", "older("));
    (0..40)
        .for_each(|number| _ = project.write(format!("src/{number}.ts"), "old(1);\nolder(2);\n"));
    let rivals =
        ["no-old", "no-older"].map(|rule| (rule, start(&project, &["fix", "--select", rule])));
    let ends = rivals.map(|(rule, mut child)| (rule, child.wait().unwrap()));
    for (rule, status) in ends {
        // One that reports success has made all its repairs, and no other has undone them.
        project.check(&["--select", rule]).exits(i32::from(!status.success()));
    }
    for mut child in [0; 6].map(|_| start(&project, &["baseline"])) {
        assert!(child.wait().unwrap().success());
    }
    project.check(&[]).exits(0);
    project.run(&["fix", "--no-baseline"]).exits(0);
    let files = snapshot(&project.root().join("src"));
    assert!(files.len() == 40 && files.values().all(|it| it == b"fresh(1);\nfresh(2);\n"));
    assert_eq!(project.read(BASELINE), "");
}

#[test]
fn a_signal_leaves_each_file_whole_and_no_temporary_one_for_long() {
    for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
        let project = with_files(FILES);
        let mut fix = start(&project, &["fix"]);
        wait_until("the first write", || project.read("src/000.ts") != text("old"));
        kill_process(Pid::from_child(&fix), signal).unwrap();
        let status = fix.wait().unwrap();
        assert!(status.success() || status.signal() == Some(signal.as_raw()), "{status}");
        let mut files = snapshot(&project.root().join("src"));
        files.retain(|path, _| signal != Signal::KILL || path.extension().unwrap() == "ts");
        assert_eq!(files.len(), FILES);
        assert!(
            files
                .values()
                .all(|it| [text("old"), text("fresh")].iter().any(|text| text.as_bytes() == it))
        );
        project.run(&["fix"]).exits(0);
        assert_eq!(snapshot(&project.root().join("src")).len(), FILES);
    }
}

#[test]
fn what_a_killed_write_left_is_no_finding_and_goes_with_the_next() {
    for project in [Project::plain(), Project::new()] {
        let stray = ".goldsweep-write.tmp";
        project.rule(
            "r",
            "message = 'm'\n[text]\nregex = 'old'\n[repair]\nreplace = 'new'\nsafety = 'safe'",
        );
        project.write("a.txt", "old").write(stray, "old");
        assert_eq!(project.check(&[]).findings(), ["a.txt:1:1 r"]);
        project.run(&["fix"]).exits(0);
        assert!(!project.root().join(stray).exists());
    }
}

#[test]
fn a_verify_command_does_not_outlive_the_sweep() {
    for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
        let project = with_files(1);
        let pipe = project.outside("pipe");
        Run::of(project.program("mkfifo").arg(&pipe)).exits(0);
        // The pipe ends when the last process that holds it does. One that lives on writes to it.
        let verify = format!("exec >{}; (sleep 60; echo outlived) & wait", pipe.display());
        project.write("goldsweep.toml", format!("sweep.verify = '{verify}'"));
        let mut sweep = start(&project, &["sweep", "--run-commands"]);
        let pipe = fs::File::open(pipe).unwrap();
        kill_process(Pid::from_child(&sweep), signal).unwrap();
        let output = std::io::read_to_string(pipe).unwrap();
        let status = sweep.wait().unwrap();
        assert_eq!((status.signal(), &*output), (Some(signal.as_raw()), ""));
        if signal != Signal::KILL {
            assert_eq!(fs::read_dir(project.outside("tmp")).unwrap().count(), 0);
        }
    }
}
