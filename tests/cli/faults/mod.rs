//! Awkward input, limits, failing machines and untrusted repositories.
#![cfg(unix)]

mod awkward;
mod fuzz;
mod limits;
mod mutation;
mod peers;
mod savings;
mod untrusted;
mod writes;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use crate::project::{NO_CONSOLE, Project};

const BASELINE: &str = ".goldsweep/baseline.jsonl";
const LEDGER: &str = ".goldsweep/ledger.jsonl";
const SKILL: &str = ".claude/skills/demo/SKILL.md";
/// For tests that are not about time, on a busy machine and an unoptimised build.
const PATIENT: &str = "limits.seconds_per_file = 600\n";

/// A repository whose rule `r` forbids `console.log`.
fn with_rule() -> Project {
    let project = Project::new();
    project.rule("r", NO_CONSOLE);
    project
}

/// goldsweep, started by a shell that has run `prelude`, such as a `ulimit`.
fn after(project: &Project, prelude: &str, args: &[&str]) -> Command {
    let mut command = project.program("sh");
    command.args([
        "-c",
        &format!("{prelude}; exec \"$0\" \"$@\""),
        env!("CARGO_BIN_EXE_goldsweep"),
    ]);
    command.args(args);
    command
}

#[track_caller]
fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(300), "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// Each regular file below `folder`, with its content.
fn snapshot(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
    let files = entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    files.map(|entry| (entry.path().to_owned(), std::fs::read(entry.path()).unwrap())).collect()
}
