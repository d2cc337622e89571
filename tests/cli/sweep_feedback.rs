//! What the ledger and QUALITY_SCORE.md change in a sweep.

use serde_json::{Value, json};

use crate::feedback::LEDGER;
use crate::project::{NO_OLD, Project};

/// `a/x.ts` has more findings than `b/x.ts`, and so comes first.
fn project() -> Project {
    let project = Project::new();
    project
        .write("goldsweep.toml", "[sweep]\nmax_files = 1\nmax_open = 1\n")
        .rule("no-old", NO_OLD);
    project.write("a/x.ts", "old(1);\nold(2);\n").write("b/x.ts", "old(3);\n");
    project
}

fn each(sweep: &Value, key: &str) -> Vec<Value> {
    sweep["candidates"].as_array().unwrap().iter().map(|candidate| candidate[key].clone()).collect()
}

#[test]
fn two_recent_findings_make_a_hot_spot() {
    let project = project();
    let on = |today| project.sweep(&["--today", today]);
    let find =
        || project.record(&["finding", "Wrong", "--path", "b/x.ts", "--today", "2027-01-01"]);
    find();
    assert_eq!(each(&on("2027-01-01"), "folder"), ["a", "b"]);
    let second = find();
    assert_eq!(each(&on("2027-04-01"), "folder"), ["b", "a"]);
    assert!(
        each(&on("2027-04-01"), "priority_reasons")[0]
            .to_string()
            .contains("2 recent findings in b/x.ts")
    );
    assert_eq!(each(&on("2027-04-02"), "folder"), ["a", "b"]);
    project.record(&["resolve", &second, "overridden"]);
    assert_eq!(each(&on("2027-04-01"), "folder"), ["a", "b"]);
}

#[test]
fn rejections_count_until_a_merge_or_a_change_of_the_rule() {
    let project = project();
    let first = project.sweep(&[])["candidates"][0].clone();
    let factor = |outcomes: &[&str]| {
        let line = |(pull, outcome)| {
            let event = json!({"type": "sweep", "ts": "2027-01-01T00:00:00Z", "pull": pull, "outcome": outcome,
                "rule": "no-old", "rule_version": first["rule_version"]});
            format!("{event}\n")
        };
        project.write(LEDGER, outcomes.iter().enumerate().map(line).collect::<String>());
        let score = each(&project.sweep(&[]), "priority_score")[0].as_f64().unwrap();
        (first["priority_score"].as_f64().unwrap() / score).round()
    };
    assert_eq!(factor(&["rejected", "withdrawn", "rejected"]), 4.0);
    assert_eq!(factor(&["rejected", "merged", "rejected"]), 2.0);
    project.rule("no-old", &NO_OLD.replace("fresh($A)", "newer($A)"));
    assert_eq!(factor(&["rejected"]), 1.0);
}

#[test]
fn a_false_alarm_is_never_repaired() {
    let project = project();
    project.record(&["false-alarm", "a/x.ts:1", "--why", "It tests `old`"]);
    let sweep = project.sweep(&[]);
    let mut places: Vec<_> =
        each(&sweep, "execution_plan").iter().map(|plan| plan["places"].to_string()).collect();
    places.sort();
    assert_eq!(places, [r#"["a/x.ts:2"]"#, r#"["b/x.ts:1"]"#]);
    assert!(
        each(&sweep, "priority_reasons")[0]
            .to_string()
            .contains("×0.80 the ledger has 1 false alarm")
    );
    assert_eq!(sweep["skipped"][0]["title"], "no-old in a/x.ts");
}

#[test]
fn the_sweep_updates_a_report_when_its_findings_change() {
    let project = project();
    let update = |args: &[&str]| {
        let sweep = project.sweep(args);
        sweep["candidates"]
            .as_array()
            .unwrap()
            .iter()
            .find(|candidate| candidate["category"] == "quality-score")
            .cloned()
    };
    assert_eq!(update(&[]), None);
    project.write("QUALITY_SCORE.md", "Our own words.\n");
    assert_eq!(update(&[]), None);
    project.run(&["report", "--write"]).exits(0);
    project.write("b/x.ts", "old(3);\nfine();\n");
    assert_eq!(update(&[]), None);

    project.write("b/x.ts", "fine();\n");
    assert_eq!(update(&["--select", "no-old"]), None);
    project.run(&["report", "--check"]).exits(1).says("out of date");
    let patch = project.outside("out").join(update(&[]).unwrap()["patch"].as_str().unwrap());
    project.git(&["apply", patch.to_str().unwrap()]);
    project.run(&["report", "--write"]).exits(0).says("is current");
    assert!(project.read("QUALITY_SCORE.md").starts_with("Our own words.\n"));
    assert_eq!(update(&[]), None);
}

#[cfg(unix)]
#[test]
fn the_report_does_not_wait_behind_repairs_and_settles_when_merged() {
    let fake = crate::forges::FakeGithub::start();
    let forge = crate::forges::Hosted::on_fake(&fake);
    forge.person.write("goldsweep.toml", "[sweep]\nmax_open = 1\n").rule("no-old", NO_OLD);
    forge.person.run(&["report", "--write"]).exits(0);
    forge.person.write("a.ts", "old(1);\n");
    forge.push();
    forge.night(&[]).exits(0);
    let pulls = forge.open_pulls();
    assert_eq!(pulls[1]["title"], "Update QUALITY_SCORE.md");
    forge.person.write("b.ts", "fine();\n");
    forge.push();
    forge.quiet_night();
    forge.merge(&pulls[1]);
    forge.person.run(&["report", "--check"]).exits(0);
    forge.night(&[]).exits(0);
    assert_eq!(forge.pulls().len(), 2);
}
