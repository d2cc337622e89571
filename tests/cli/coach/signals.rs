//! Each signal just below its threshold, and at it.

use serde_json::{Value, json};

use super::{cost, escape, finding, holding, landed, lines, retro, runs, with};
use crate::project::{NONE, Project};

/// The level of each signal of this name.
#[track_caller]
fn levels_under(config: &str, name: &str, events: &[Value]) -> Vec<String> {
    let project = holding(events);
    project.write("goldsweep.toml", format!("[coach]\n{config}"));
    let all = project.advised("signals", &["signal", "level"]);
    all.iter()
        .filter_map(|line| line.strip_prefix(name))
        .map(|level| level.trim().to_owned())
        .collect()
}

#[track_caller]
fn levels(name: &str, events: &[Value]) -> Vec<String> {
    levels_under("", name, events)
}

/// `events` just give the signal. Without the last they do not, nor with `raised` in the config.
#[track_caller]
fn assert_threshold(name: &str, events: &[Value], raised: &str) {
    assert_eq!(levels(name, &events[..events.len() - 1]), NONE, "below");
    assert_eq!(levels(name, events), ["consider"], "at");
    assert_eq!(levels_under(raised, name, events), NONE, "with {raised}");
}

#[test]
fn recurring_takes_three_alike_over_two_runs() {
    assert_threshold("recurring", &[finding("a"), finding("b"), finding("b")], "recurring = 4");
    assert_eq!(levels("recurring", &vec![finding("a"); 5]), NONE);
    for other in [json!({"skill": "ship"}), json!({"category": "error"})] {
        assert_eq!(
            levels("recurring", &[finding("a"), finding("b"), with(finding("c"), other)]),
            NONE
        );
    }
    assert_eq!(levels("recurring", &[finding("a"), retro(), finding("b"), finding("c")]), NONE);
}

#[test]
fn unclassed_findings_recur_by_their_words() {
    let comment =
        |run, text| json!({"type": "finding", "severity": "medium", "run": run, "finding": text});
    let mut events = vec![
        comment("a", "Please pass a timeout to requests.get"),
        comment("b", "Add a test for the empty cart"),
        comment("b", "requests.get needs a timeout here too"),
        comment("c", "Why is this a class?"),
        comment("c", "Add the changelog entry"),
    ];
    events.push(comment("c", "Missing timeout on `requests.get`"));
    assert_threshold("recurring", &events, "recurring = 4");
    assert_eq!(holding(&events).advice()["signals"][0]["evidence"], json!(["e0", "e2", "e5"]));
}

#[test]
fn escape_takes_a_medium_finding_from_after_the_checks() {
    assert_eq!(levels("escape", &[escape("a", "low")]), NONE);
    assert_eq!(levels("escape", &[with(finding("a"), json!({"severity": "high"}))]), NONE);
    assert_eq!(
        levels("escape", &[escape("a", "medium"), escape("a", "high")]),
        ["act", "consider"]
    );
    for who in ["acceptance", "incident"] {
        assert_eq!(levels("escape", &[with(finding("a"), json!({"found_by": who}))]), ["consider"]);
    }
    assert_eq!(levels("escape", &[escape("a", "high"), retro()]), NONE);
}

#[test]
fn rework_takes_two_phases_of_two_rounds() {
    assert_threshold("rework", &[cost(5), cost(1), cost(2)], "rework_phases = 3");
    assert_eq!(levels("rework", &[cost(2), retro(), cost(2)]), NONE);
}

#[test]
fn trial_regressed_takes_one_escape_of_the_role_and_replaces_the_evaluation() {
    let trial = [vec![escape("a", "high")], landed("trial"), runs("b c d")].concat();
    let then = |more: &[Value]| [&trial, more].concat();
    let harmless =
        then(&[escape("e", "low"), finding("e"), with(escape("e", "high"), json!({"role": "pm"}))]);
    assert_eq!(levels("trial-regressed", &harmless), NONE);
    assert_eq!(levels("evaluate-change", &harmless), ["consider"]);
    let regressed = then(&[escape("e", "medium"), retro()]);
    assert_eq!(
        holding(&regressed).advised("signals", &["signal", "level", "proposal"]),
        ["trial-regressed act p-1"]
    );
    let kept = json!({"type": "decision", "proposal": "p-1", "decision": "kept"});
    assert_eq!(levels("trial-regressed", &then(&[kept, escape("e", "high")])), NONE);
    assert_eq!(
        levels("trial-regressed", &[landed("concept"), vec![escape("e", "high")]].concat()),
        NONE
    );
}

#[test]
fn evaluate_change_takes_three_runs_since_acceptance() {
    let mut events = [runs("a b"), landed("tool"), runs("c d"), vec![retro()], runs("e")].concat();
    assert_threshold("evaluate-change", &events, "evaluate_runs = 4");
    events.push(json!({"type": "decision", "proposal": "p-1", "decision": "reverted"}));
    assert_eq!(levels("evaluate-change", &events), NONE);
}

#[test]
fn clean_streak_takes_five_phases_since_a_serious_finding() {
    let harmless = [
        with(finding("b"), json!({"severity": "low"})),
        with(finding("b"), json!({"role": "pm"})),
        retro(),
    ];
    let events =
        [vec![cost(0), finding("a")], vec![cost(0); 4], harmless.to_vec(), vec![cost(0)]].concat();
    assert_threshold("clean-streak", &events, "clean_phases = 6");
    assert_eq!(levels("clean-streak", &[landed("trial"), events].concat()), NONE);
}

#[test]
fn skill_growth_takes_more_than_a_quarter() {
    let sized = |lines: u64| with(finding("a"), json!({"skill_lines": lines}));
    assert_threshold(
        "skill-growth",
        &[sized(100), sized(400), retro(), sized(125), sized(126)],
        "skill_growth = 0.26",
    );
}

#[test]
fn retro_due_takes_twenty_findings_or_three_runs() {
    assert_threshold(
        "retro-due",
        &[vec![finding("a"), retro()], vec![finding("a"); 20]].concat(),
        "retro_findings = 21",
    );
    assert_threshold(
        "retro-due",
        &[runs("a"), vec![retro()], runs("b c d")].concat(),
        "retro_runs = 4",
    );
}

#[test]
fn the_most_urgent_come_first() {
    let events = [
        runs("a b c"),
        vec![cost(2), cost(2), finding("a"), escape("b", "medium"), escape("c", "high")],
    ]
    .concat();
    let expected = [
        "act escape",
        "consider recurring",
        "consider escape",
        "consider rework",
        "consider retro-due",
    ];
    assert_eq!(holding(&events).advised("signals", &["level", "signal"]), expected);
}

#[test]
fn an_imported_retro_closes_only_its_own_ledger() {
    let project = Project::new();
    let named = |id| with(escape("a", "high"), json!({"id": id}));
    project
        .write("a.jsonl", lines(&[named("f-a"), cost(0), retro()]))
        .write("b.jsonl", lines(&[named("f-b")]));
    project.record(&["import", "a.jsonl", "b.jsonl"]);
    let signals = project.advice()["signals"].clone();
    assert_eq!(
        signals.as_array().unwrap().iter().map(|signal| &signal["evidence"][0]).collect::<Vec<_>>(),
        ["f-b"]
    );
    project.record(&["retro"]);
    assert_eq!(project.advised("signals", &["signal"]), NONE);
}

#[test]
fn a_bad_threshold_is_an_error() {
    for (line, message) in [
        ("recuring = 2", "Did you mean `recurring`"),
        ("retro_runs = 0", "cannot be 0"),
        ("skill_growth = '25%'", "Write 0.25"),
    ] {
        Project::new()
            .write("goldsweep.toml", format!("[coach]\n{line}"))
            .run(&["coach"])
            .exits(2)
            .says(message);
    }
}
