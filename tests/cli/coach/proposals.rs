//! Proposals, decisions, and the comparison of landed changes.

use serde_json::{Value, json};

use super::{cost, escape, finding, holding, landed, runs, with};
use crate::feedback::LEDGER;
use crate::project::{NONE, Project};

fn recurring() -> Vec<Value> {
    vec![finding("a"), finding("b"), finding("c")]
}

impl Project {
    fn proposed(&self) -> Vec<String> {
        self.advised("proposals", &["kind", "target"])
    }

    /// Decides on the best proposal, and returns its id.
    fn decide(&self, decision: &str) -> String {
        let id = self.advised("proposals", &["id"]).remove(0);
        self.record(&["decide", &id, decision, "--note", "As discussed"]);
        id
    }

    fn find_gap(&self, run: &str) {
        self.record(&["finding", "No key", "--skill", "pay", "--category", "gap", "--run", run]);
    }

    fn close(&self, runs: &str) {
        runs.split(' ').for_each(|run| _ = self.record(&["run", run]));
    }
}

#[test]
fn one_finding_never_yields_a_proposal() {
    let lowest = "[coach]\nrecurring = 1\nrework_phases = 1\nevaluate_runs = 1\nskill_growth = 0\n";
    for before in [vec![], landed("trial"), landed("concept")] {
        let project = holding(
            &[
                before,
                vec![with(escape("a", "high"), json!({"skill_lines": 9})), cost(3)],
                runs("a"),
            ]
            .concat(),
        );
        project
            .write("goldsweep.toml", lowest)
            .run(&["coach"])
            .says("act")
            .says("No proposals: change nothing.");
        assert_eq!(project.proposed(), NONE);
    }
}

#[test]
fn proposals_are_few_ranked_and_write_nothing() {
    let alarm = |run| {
        with(
            finding(run),
            json!({"rule": "no-console", "category": "false-alarm", "severity": "low"}),
        )
    };
    let shipped = with(escape("a", "high"), json!({"skill": "ship"}));
    let events = [
        recurring(),
        vec![alarm("a"), alarm("b"), alarm("c"), shipped.clone(), shipped],
        vec![cost(0); 5],
    ]
    .concat();
    let project = holding(&events);
    let before = project.read(LEDGER);
    assert_eq!(project.proposed(), ["tool ship", "concept pay", "tool no-console"]);
    let advice = project.advice();
    assert_eq!(advice["proposals"][1]["evidence"], json!(["e0", "e1", "e2"]));
    assert_eq!(advice["more_proposals"], 1);
    project
        .run(&["coach"])
        .says("replaces: The allows and exemptions")
        .says("1 more proposal left out");
    project.run(&["coach", "--all"]).says("Try lighter review or a cheaper model for dev");
    assert_eq!(project.read(LEDGER), before);
}

#[test]
fn rework_and_growth_have_their_proposals() {
    let sized = |lines: u64| with(finding("a"), json!({"skill_lines": lines}));
    assert_eq!(
        holding(&[sized(10), sized(20), cost(2), cost(3)]).proposed(),
        ["concept dev", "removal pay"]
    );
}

#[test]
fn an_overridden_finding_supports_nothing() {
    let project = holding(&recurring());
    project.record(&["resolve", "e1", "overridden"]);
    assert_eq!(project.proposed(), NONE);
}

#[test]
fn a_rejected_proposal_returns_only_with_new_evidence() {
    let project = holding(&recurring());
    let first = project.advised("proposals", &["id"]).remove(0);
    project.find_gap("d");
    assert_eq!(project.decide("rejected"), first);
    project.record(&["finding", "Another matter", "--skill", "pay", "--category", "scope"]);
    project.close("d e f");
    assert_eq!(project.proposed(), NONE);
    project.find_gap("g");
    project.run(&["coach"]).says(&format!("{first} was rejected")).says("As discussed");
    assert_ne!(project.decide("rejected"), first);
    assert_eq!(project.proposed(), NONE);
}

#[test]
fn a_rejected_trial_waits_for_another_whole_streak() {
    let project = holding(&vec![cost(0); 5]);
    project.decide("rejected");
    for _ in 0..5 {
        assert_eq!(project.proposed(), NONE);
        project.record(&["cost", "--run", "r", "--role", "dev"]);
    }
    assert_eq!(project.proposed(), ["trial dev"]);
}

#[test]
fn a_proposal_that_a_person_made_gets_no_twin() {
    let project = holding(&recurring());
    let id =
        project.record(&["propose", "Name the key", "--kind", "concept", "--target", "skills/pay"]);
    assert_eq!(project.advised("proposals", &["id"]), [id.as_str()]);
    project
        .run(&["feedback", "decide", &id, "kept"])
        .exits(2)
        .says("It can become accepted or rejected");
    project.decide("rejected");
    assert_eq!(project.proposed(), NONE);
}

#[test]
fn a_change_that_helped_is_kept_and_a_relapse_calls_for_a_rule() {
    let project = holding(&[recurring(), runs("a b c")].concat());
    let change = project.decide("accepted");
    project.close("d e");
    project.run(&["coach"]).says("too early to say: it needs 1 more closed run");
    assert_eq!(project.proposed(), NONE);
    project.close("f");
    project.run(&["coach"]).says("keep: 3 findings in 3 runs before, 0 findings in 3 runs after");
    assert_eq!(project.proposed(), ["keep pay"]);
    project.decide("accepted");
    assert_eq!(project.advised("changes", &["verdict"]), NONE);
    project.find_gap("g");
    assert_eq!(project.proposed(), NONE);
    project.find_gap("h");
    assert_eq!(
        project.advised("proposals", &["kind", "replaces"]),
        [format!("tool The guidance of {change}.")]
    );
}

#[test]
fn a_change_that_did_not_help_is_restored() {
    let project = holding(&[recurring(), runs("a b c")].concat());
    let change = project.decide("accepted");
    ["d", "e", "f"].iter().for_each(|run| project.find_gap(run));
    project.close("d e f");
    assert_eq!(project.advised("proposals", &["kind", "change"]), [format!("restore {change}")]);
    project.decide("accepted");
    let last = project.events().pop().unwrap();
    assert_eq!([&last["proposal"], &last["decision"]], [&change, "reverted"]);
    assert_eq!(project.proposed(), NONE);
}

#[test]
fn verdicts_follow_the_rate_of_findings_in_the_reach_of_the_change() {
    let elsewhere = with(finding("d"), json!({"skill": "ship", "role": "pm"}));
    for (kind, before, after, verdict) in [
        ("concept", 3, 2, "keep"),
        ("concept", 2, 2, "restore"),
        ("concept", 1, 1, "too-early"),
        ("concept", 0, 0, "keep"),
        ("trial", 2, 2, "keep"),
        ("trial", 0, 1, "too-early"),
        ("removal", 1, 2, "restore"),
    ] {
        let old = [vec![finding("old"); 9], runs("old")].concat();
        let events = [
            old,
            vec![finding("a"); before],
            runs("a b c"),
            landed(kind),
            vec![finding("d"); after],
            vec![elsewhere.clone(); 4],
            runs("d e f"),
        ];
        assert_eq!(
            holding(&events.concat()).advised("changes", &["verdict"]),
            [verdict],
            "{kind} {before} {after}"
        );
    }
}

#[test]
fn two_escapes_end_a_trial_at_once() {
    let project =
        holding(&[landed("trial"), vec![escape("a", "medium"), escape("a", "medium")]].concat());
    assert_eq!(project.proposed()[0], "restore skills/pay");
}

#[test]
fn a_promotion_is_a_landed_change_that_false_alarms_count_against() {
    let promotion = json!({"type": "promotion", "id": "p-1", "rule": "no-old"});
    let alarm = with(finding("a"), json!({"rule": "no-old", "category": "false-alarm"}));
    let quiet = holding(&[vec![promotion.clone(), finding("a")], runs("a b c")].concat());
    assert_eq!(quiet.advised("proposals", &["summary"]), ["Keep \"Promote no-old\""]);
    let noisy = holding(&[vec![promotion, alarm.clone(), alarm], runs("a b c")].concat());
    assert_eq!(noisy.proposed(), ["restore no-old"]);
    noisy.decide("accepted");
    assert_eq!(noisy.advised("changes", &["verdict"]), NONE);
}

#[test]
fn findings_are_grouped_by_their_code_until_a_rule_answers_them() {
    let about = |run: &str, category: &str, text: &str| json!({"type": "finding", "severity": "medium", "found_by": "review", "run": run, "category": category, "finding": text});
    let project = holding(&[
        about("a", "gap", "`os.getenv(\"A\")` skips the settings"),
        about("b", "style", "Do not call `os.getenv`"),
        about("c", "gap", "Why `os.getenv` here?"),
        about("c", "gap", "`time.sleep` blocks"),
    ]);
    assert_eq!(project.advised("proposals", &["summary"]), ["Make a rule about `os.getenv`"]);
    project.rule(
        "env",
        "message = 'No.'\n[syntax]\nlanguage = 'python'\nrule.pattern = 'os.getenv($A)'\n",
    );
    assert_eq!(project.proposed(), NONE);
    project.run(&["coach"]).says("env matches the code of 3 findings");
}

#[test]
fn a_rule_that_was_changed_or_cites_the_findings_has_carried_the_proposal_out() {
    let rule = "message = 'No.'\nprovenance = ['e0', 'e1', 'e2']\n[text]\nregex = 'x'\n";
    let alarm = |run| json!({"type": "finding", "severity": "medium", "found_by": "review", "run": run, "rule": "r", "category": "false-alarm", "rule_version": "old"});
    for events in [recurring(), vec![alarm("a"), alarm("b"), alarm("c")]] {
        let project = holding(&events);
        assert_eq!(project.proposed().len(), 1);
        project.rule("r", rule);
        assert_eq!(project.proposed(), NONE);
        assert_eq!(project.advised("carried_out", &["rule"]), ["r"]);
    }
}
