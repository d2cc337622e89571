//! Every kind of event is read, and the ids, keys and versions in it are still made the same way.

use serde_json::Value;

use super::forge::stored_forge;
use super::{
    TODAY, assert_unchanged, commit, fixture, json_lines, list, read_fixture, repository, run,
    texts,
};
use crate::feedback::LEDGER;
use crate::project::{NONE, Project, Run};

fn stored_events(name: &str) -> Vec<Value> {
    json_lines(&read_fixture(&format!("stored/{name}/{LEDGER}")))
}

fn with_ledger() -> Project {
    let project = repository("sweep");
    commit(project.copy_in(&fixture("stored/ledger")), "Keep the ledger");
    project
}

#[test]
fn every_event_is_read_whole() {
    let project = with_ledger();
    let listing = project.run(&["feedback", "list", "--format", "json"]).exits(0);
    assert_eq!(listing.stderr, "");
    let (listing, stored) = (listing.json(), stored_events("ledger"));
    let read = list(&listing["events"]);
    assert_eq!(read.len(), stored.len());
    stored.iter().for_each(|event| assert!(read.contains(event), "{event}"));

    // An event without an id is known by its digest.
    let outcome = stored.iter().find(|event| event["type"] == "outcome").unwrap();
    project.run(&["feedback", "list", outcome["finding"].as_str().unwrap()]).exits(0);
}

#[test]
fn importing_learning_and_pulling_add_nothing_twice() {
    let (_fake, forge) = stored_forge();
    let record = |project: &Project| {
        run(project, &["feedback", "import"]).exits(0);
        for fix in [":/Call second_name", ":/Raise the limit"] {
            let fix = project.git(&["rev-parse", fix]);
            run(project, &["learn", &format!("{fix}~"), &fix, "--out", "../drafts"]).exits(0);
        }
        Run::of(&mut forge.command(project, &["feedback", "pull", "--since", "2026-01-01"]))
            .exits(0);
    };
    let project = with_ledger();
    record(&project);
    assert_unchanged(&project);

    record(project.remove(LEDGER));
    let (again, stored) = (project.events(), stored_events("ledger"));
    for (mark, key) in [("origin", "ts"), ("fixes", "key"), ("source", "id")] {
        let [again, stored] = [&again, &stored]
            .map(|events| texts(events.iter().filter(|event| !event[mark].is_null()), key));
        assert!(!stored.is_empty(), "{mark}");
        assert_eq!(again, stored);
    }
}

#[test]
fn rejected_proposals_stay_away() {
    let project = with_ledger();
    let proposed = || {
        let coach = project.run(&["coach", "--all", "--format", "json"]).exits(0).json();
        texts(list(&coach["proposals"]), "id")
    };
    assert_eq!(proposed(), NONE);

    let events = stored_events("ledger");
    let rejections = events.iter().filter(|event| event["decision"] == "rejected");
    let rejected = texts(rejections, "proposal");
    let is_undecided = |event: &&Value| {
        !rejected.iter().any(|id| event["id"] == **id || event["proposal"] == **id)
    };
    let rest = events.iter().filter(is_undecided).map(|event| format!("{event}\n"));
    project.write(LEDGER, rest.collect::<String>());
    assert_eq!(proposed(), rejected);
}

#[test]
fn false_alarms_stay_out_of_the_sweep() {
    let events = stored_events("ledger");
    let alarms = events.iter().filter(|event| event["category"] == "false-alarm");
    let disputed = texts(alarms, "fingerprint");
    let swept = |project: &Project| {
        let sweep = project.sweep(&TODAY);
        let findings = list(&sweep["candidates"]).iter().flat_map(|one| list(&one["findings"]));
        let mut fingerprints = texts(findings, "fingerprint");
        fingerprints.retain(|fingerprint| disputed.contains(fingerprint));
        fingerprints
    };
    let project = with_ledger();
    assert_eq!(swept(&project), NONE);
    assert_eq!(swept(project.remove(LEDGER)), disputed);
}

/// False alarms, rejected pull requests and failures all lapse with a rule's version, which hashes
/// its matcher, its message and its repair.
#[track_caller]
fn assert_versions(script: &str, ledger: &str) {
    let (project, stored) = (repository(script), stored_events(ledger));
    assert!(stored.len() > 30);
    for old in &stored {
        let [rule, fingerprint, version] =
            ["rule", "fingerprint", "rule_version"].map(|key| old[key].as_str().unwrap());
        run(&project, &["feedback", "false-alarm", fingerprint, "--why", "Fine", "--rule", rule])
            .exits(0);
        assert_eq!(project.events().last().unwrap()["rule_version"], version, "{rule}");
    }
}

#[test]
fn rules_of_every_table_and_of_guidance_keep_their_versions() {
    assert_versions("baseline", "versions");
}

#[test]
fn the_packs_keep_their_versions() {
    assert_versions("packs", "pack-versions");
}
