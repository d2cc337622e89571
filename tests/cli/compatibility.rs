//! What users have stored, and what their scripts call and read, keeps working.
//!
//! `fixtures/format-1` and `fixtures/interface-1` are never regenerated. Lines may be added to them.
#![cfg(unix)]

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::manual::all_help;
use crate::project::Project;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name)
}

fn stored() -> Project {
    let project = Project::new();
    project.copy_in(&fixture("format-1")).commit("As version 1 wrote it");
    project
}

/// Fields may be added to objects; nothing else may differ. `"*"` stands for wording and scores.
#[track_caller]
fn assert_holds(now: &Value, pinned: &Value, place: &str) {
    match (now, pinned) {
        (Value::Object(now), Value::Object(pinned)) => {
            for (key, value) in pinned {
                let place = format!("{place}.{key}");
                assert_holds(
                    now.get(key).unwrap_or_else(|| panic!("{place} is gone")),
                    value,
                    &place,
                );
            }
        }
        (Value::Array(now), Value::Array(pinned)) if now.len() == pinned.len() => {
            now.iter().zip(pinned).for_each(|(now, pinned)| assert_holds(now, pinned, place));
        }
        _ if pinned == "*" => {}
        _ => assert_eq!(now, pinned, "{place}"),
    }
}

fn pinned(name: &str) -> String {
    std::fs::read_to_string(fixture("interface-1").join(name)).unwrap()
}

#[test]
fn a_repository_of_format_1_opens_whole_and_unchanged() {
    let project = stored();
    project.run(&["test"]).exits(0);
    project.run(&["baseline", "--prune"]).exits(0).says("0 dropped");
    project.run(&["rules"]).exits(0).says("retired");
    let events = project.run(&["feedback", "list"]).exits(0);
    assert_eq!(events.stderr, "");
    events.says("Refund sent twice");
    assert_eq!(project.git(&["status", "--porcelain"]), "");

    // Its tombstone still watches.
    project.remove(".goldsweep/rules/no-console.toml");
    project
        .write("goldsweep.toml", "")
        .check(&[])
        .exits(1)
        .says("gc/owner-lost")
        .says("no-console-log");
}

#[test]
fn json_output_keeps_its_fields_and_fingerprints() {
    let project = stored();
    let today = ["--today", "2026-12-25"];
    let json = |command| project.run(&[&[command, "--format", "json"], &today[..]].concat()).json();
    for (name, now) in [
        ("check", json("check")),
        ("audit", json("audit")),
        ("coach", project.run(&["coach", "--format", "json"]).json()),
        ("candidates", project.sweep(&today)),
    ] {
        assert_holds(&now, &serde_json::from_str(&pinned(&format!("{name}.json"))).unwrap(), name);
    }
}

#[test]
fn every_command_keeps_its_flags() {
    let all = all_help();
    for line in pinned("flags.txt").lines() {
        let (command, flags) = line.split_once(':').unwrap();
        let (_, help) = all
            .iter()
            .find(|page| page.0 == command)
            .unwrap_or_else(|| panic!("`{command}` is gone"));
        let options = help.lines().map(str::trim).filter(|line| line.starts_with('-'));
        let options: Vec<_> = options
            .flat_map(|line| line.split([' ', ',']).filter(|word| !word.is_empty()).take(2))
            .collect();
        for flag in flags.split_whitespace() {
            assert!(options.contains(&flag), "`{command}` has lost {flag}");
        }
    }
}
