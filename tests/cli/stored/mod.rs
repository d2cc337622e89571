//! What release 0.1.0 stored keeps its meaning. `fixtures/format-1-complete/README.md` has the inputs.
#![cfg(unix)]

mod baseline;
mod fingerprints;
mod forge;
mod ledger;
mod tombstones;

use std::path::{Path, PathBuf};

use regex::Regex;
use serde_json::Value;

use crate::project::{Project, Run};

/// The day on which the fixture was written.
const TODAY: [&str; 2] = ["--today", "2027-01-02"];
/// The ledger and the forge's branches name commits, so their ids must not vary.
const COMMIT_TIME: &str = "2026-01-01T12:00:00Z";

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/format-1-complete").join(name)
}

fn read_fixture(name: &str) -> String {
    std::fs::read_to_string(fixture(name)).unwrap()
}

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A new repository, built by the fixture's script of that name.
fn repository(script: &str) -> Project {
    let project = Project::new();
    play(&project, script);
    project
}

fn play(project: &Project, script: &str) {
    let text = read_fixture(&format!("{script}.txt"));
    for step in Regex::new("(?m)^=== ").unwrap().split(&text).skip(1) {
        let (head, body) = step.split_once('\n').unwrap();
        match head.split(' ').collect::<Vec<_>>()[..] {
            ["#", ..] => {}
            ["commit", ref subject @ ..] => commit(project, &subject.join(" ")),
            ["remove", path] => _ = project.remove(path),
            ["stored", name] => _ = project.copy_in(&fixture("stored").join(name)),
            [path, "->", target] => _ = project.link(path, target),
            [path, "*", times] => _ = project.write(path, body.repeat(times.parse().unwrap())),
            [path] => _ = project.write(path, body),
            _ => panic!("{script}.txt has an unknown step: {head}"),
        }
    }
}

/// Commits everything, under the same id on every run.
pub(crate) fn commit(project: &Project, subject: &str) {
    project.git(&["add", "-A"]);
    let dates = [("GIT_AUTHOR_DATE", COMMIT_TIME), ("GIT_COMMITTER_DATE", COMMIT_TIME)];
    Run::of(project.program("git").args(["commit", "-q", "-m", subject]).envs(dates)).exits(0);
}

fn run(project: &Project, args: &[&str]) -> Run {
    project.run(&[args, &TODAY].concat())
}

#[track_caller]
fn assert_unchanged(project: &Project) {
    assert_eq!(project.git(&["status", "--porcelain"]), "", "{}", project.git(&["diff"]));
}

/// The text under `key` in each of `items`, sorted.
fn texts<'a>(items: impl IntoIterator<Item = &'a Value>, key: &str) -> Vec<String> {
    let mut texts: Vec<_> =
        items.into_iter().map(|item| item[key].as_str().unwrap().to_owned()).collect();
    texts.sort();
    texts
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}
