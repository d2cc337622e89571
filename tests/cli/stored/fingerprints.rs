//! Code scanning and the ledger know a finding by its fingerprints, also one that no baseline takes.

use std::process::Command;

use serde_json::Value;

use super::{TODAY, list, play, read_fixture, repository};
use crate::project::Run;

#[track_caller]
fn assert_fingerprints(command: &mut Command, name: &str) {
    let log = Run::of(command.args(TODAY).args(["--format", "sarif"])).json();
    let line = |result: &Value| {
        let prints = &result["partialFingerprints"];
        let path = &result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"];
        [&result["ruleId"], path, &prints["goldsweep/v1"], &prints["primaryLocationLineHash"]]
            .map(|part| part.as_str().unwrap())
            .join(" ")
    };
    let now: Vec<_> = list(&log["runs"][0]["results"]).iter().map(line).collect();
    let stored = read_fixture(&format!("fingerprints/{name}.txt"));
    let lost: Vec<_> = stored.lines().filter(|old| !now.iter().any(|new| new == old)).collect();
    let new: Vec<_> = now.iter().filter(|new| !stored.lines().any(|old| old == *new)).collect();
    assert!(lost.is_empty() && new.is_empty(), "lost: {lost:#?}\nnew: {new:#?}");
}

#[test]
fn of_what_a_baseline_takes() {
    let project = repository("baseline");
    assert_fingerprints(project.command().args(["check", "--no-baseline"]), "baseline");
}

#[test]
fn of_an_audit() {
    let project = repository("audit");
    assert_fingerprints(project.command().args(["audit", "--rules", "../rules"]), "audit");
}

#[test]
fn of_a_weakened_policy() {
    for (script, folder) in [("weakened", "."), ("moved-root", "app")] {
        let project = repository(script);
        let mut check = project.command();
        check.args(["check", "--since", "HEAD"]).current_dir(project.root().join(folder));
        assert_fingerprints(&mut check, script);
    }
}

#[test]
fn of_a_lost_owner() {
    let project = repository("tombstones");
    play(&project, "owner-lost");
    assert_fingerprints(project.command().arg("check"), "owner-changed");
    let audit = ["audit", "--run-commands", "--select", "banner*"];
    assert_fingerprints(project.command().args(audit), "owner-lost");
}
