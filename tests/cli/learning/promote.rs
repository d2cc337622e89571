//! `promote`.

use super::with_one_sibling;
use crate::project::{NO_CONSOLE, NONE, Project};

fn on_trial(examples: &str) -> String {
    format!("# Ours.\nstatus = 'trial'  # For now.\n{NO_CONSOLE}[examples]\n{examples}\n")
}

#[test]
fn only_the_status_changes_and_only_its_own_findings_are_baselined() {
    let project = Project::new();
    let saved = format!("\u{feff}{}", on_trial("bad = ['console.log(1)']").replace('\n', "\r\n"));
    project.rule("r", &saved).rule("other", "message = 'No.'\n[text]\nregex = 'TODO'");
    project.write("a.ts", "console.log(1); // TODO\n");
    project.run(&["promote", "r"]).exits(0).says("accepts its 1 finding");
    assert_eq!(project.read(".goldsweep/rules/r.toml"), saved.replace("'trial'", "\"active\""));
    assert!(project.read(".goldsweep/ledger.jsonl").contains(r#""type":"promotion""#));
    project.write("b.ts", "console.log(2);\n");
    project.run(&["promote", "r"]).exits(0).says("active already");
    assert_eq!(
        project.check(&["--select", "r,other"]).exits(1).findings(),
        ["a.ts:1:20 other", "b.ts:1:1 r"]
    );
}

#[test]
fn a_draft_moves_in_with_the_rules() {
    let project = with_one_sibling(|_| {});
    project.run(&["learn", "HEAD~1", "HEAD"]).exits(0);
    project.run(&["promote", "no-old-name"]).exits(0).says(".goldsweep/rules/no-old-name.toml");
    assert!(!project.root().join(".goldsweep/drafts/no-old-name.toml").exists());
    assert_eq!(project.check(&["--since", "HEAD"]).exits(0).findings(), NONE);

    let elsewhere = project.outside("out");
    project.write(elsewhere.join("r.toml"), on_trial("bad = ['console.log(1)']"));
    project
        .run(&["promote", "r", "--rules", elsewhere.to_str().unwrap()])
        .exits(0)
        .says("finds nothing");
    project.write("a.ts", "console.log(1);\n").run(&["check"]).exits(1);
}

#[test]
fn a_refusal_changes_nothing() {
    let passing = on_trial("bad = ['console.log(1)']");
    for (rule, config, code, said) in [
        (on_trial("bad = ['log(1)']"), "", 1, "fails 1 of its examples"),
        (on_trial("good = ['log(1)']"), "", 1, "no bad example"),
        (passing.replace("'trial'", "'retired'"), "", 2, "is retired"),
        (passing.clone(), "[rules.r]\nstatus = 'trial'", 2, "Set its `status` in goldsweep.toml"),
        (passing.clone(), "[limits]\nmax_file_size = 100", 2, "not all its files could be checked"),
    ] {
        let project = Project::new();
        project
            .rule("r", &rule)
            .write("goldsweep.toml", config)
            .write("a.ts", "console.log(1);\n".repeat(10));
        project.commit("Start");
        project.run(&["promote", "r"]).exits(code).says(said);
        assert_eq!(project.git(&["status", "--porcelain"]), "");
    }
}
