//! The sweep's draft retirements.
#![cfg(unix)]

use serde_json::Value;

use crate::forges::{FakeGithub, Hosted};
use crate::project::{NONE, Run};
use crate::publish::is_draft;
use crate::retire::{GREP, NARROW, WORKFLOW, with_rule, with_tool};

fn titles(sweep: &Value) -> Vec<&str> {
    let candidates = sweep["candidates"].as_array().unwrap().iter();
    let own = candidates.filter(|candidate| candidate["rule"] == "gc/redundant");
    own.map(|candidate| candidate["title"].as_str().unwrap()).collect()
}

#[test]
fn a_redundant_rule_becomes_a_patch_that_passes_the_gate() {
    let project = with_rule();
    project.commit("base");
    let sweep = project.sweep(&["--select", "gc/redundant"]);
    assert_eq!(titles(&sweep), ["Retire narrow to wide"]);
    assert_eq!(sweep["candidates"][0]["risk_level"], "medium");
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    project.apply(&sweep["candidates"][0]);
    project.check(&["--since", "HEAD"]).exits(0).says("proved-retirement");
    assert_eq!(titles(&project.sweep(&[])), NONE);
    project.rule("narrow", &format!("# goldsweep: allow-file gc/redundant -- kept\n{NARROW}"));
    assert_eq!(titles(&project.sweep(&[])), NONE);
}

#[test]
fn a_retirement_to_a_tool_needs_commands() {
    let project = with_tool();
    assert_eq!(titles(&project.sweep(&[])), NONE);
    let sweep = project.sweep(&["--run-commands"]);
    assert_eq!(titles(&sweep), ["Retire narrow to banner (old_call)"]);
    project.apply(&sweep["candidates"][0]);
    assert_eq!(project.write("src/a.py", "old_call()\n").check(&[]).findings(), NONE);
}

#[test]
fn the_pull_request_is_a_draft_that_asks_for_the_label_and_stays_still() {
    let fake = FakeGithub::start();
    let forge = Hosted::on_fake(&fake);
    let person = &forge.person;
    person.rule("narrow", NARROW).write(".goldsweep/owners/banner.toml", GREP);
    person.write("banned.txt", "old_call\n").write(".github/workflows/ci.yml", WORKFLOW);
    person.write("src/a.py", "clean\n").write("goldsweep.toml", "[sweep]\nverify = 'true'\n");
    forge.push();
    forge.night(&["--today", "2027-01-01"]).exits(0);
    let [pull] = &forge.open_pulls()[..] else { panic!("not one pull request") };
    assert!(is_draft(pull) && pull["body"].as_str().unwrap().contains("policy-change"));
    forge.quiet_night();
    // A run that asked no tool knows nothing against it.
    Run::of(&mut forge.command(&forge.fresh_clone(), &["sweep", "--publish"])).exits(0);
    assert_eq!(forge.open_pulls().len(), 1);
    forge.close(pull);
    forge.night(&[]).exits(0);
    assert_eq!(forge.pulls().len(), 1);
}
