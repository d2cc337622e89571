//! What is accepted with one credential is not accepted with another.

use serde_json::Value;

use super::random;
use crate::project::{NO_CONSOLE, NONE, Project};

const BASELINE: &str = ".goldsweep/baseline.jsonl";
const SINCE: [&str; 2] = ["--since", "main"];

fn token(seed: u64) -> String {
    format!("ghp_{}", random(seed, 36))
}

/// A finding of each kind of identity: lines, matched text and a value.
fn with_token<'a>(project: &'a Project, token: &str) -> &'a Project {
    project
        .write("goldsweep.toml", "select = ['ai/secret', 'call', 'value']")
        .rule("call", NO_CONSOLE);
    project
        .rule("value", "message = 'm'\nfiles = 'a.yml'\n[data]\npath = '$.key'\nmatches = '^env:'");
    project
        .write("AGENTS.md", format!("Use {token} here.\n"))
        .write("a.yml", format!("key: {token}\n"));
    project.write("a.js", format!("function f() {{\n  console.log('{token}');\n}}\n"))
}

fn lines(project: &Project) -> Vec<Value> {
    project.read(BASELINE).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn another_token_is_new_to_the_base_and_to_the_baseline() {
    let project = Project::new();
    with_token(&project, &token(1)).commit("start");
    assert_eq!(with_token(&project, &token(2)).check(&SINCE).exits(1).findings().len(), 3);

    project.run(&["baseline"]).exits(0);
    project.commit("accept");
    assert_eq!(project.check(&[]).findings(), NONE);
    with_token(&project, &token(3));
    for args in [&[][..], &SINCE] {
        assert_eq!(project.check(args).exits(1).findings().len(), 3);
    }
    project.run(&["baseline", "--prune"]).exits(0).says("3 dropped");
}

#[test]
fn accepting_another_token_weakens_the_gate() {
    let project = Project::new();
    with_token(&project, &token(1)).remove("goldsweep.toml").run(&["baseline"]).exits(0);
    project.commit("start");
    project.write("AGENTS.md", format!("Use {} here.\n", token(2))).run(&["baseline"]).exits(0);
    project.check(&SINCE).exits(1).says("weakened");
}

#[test]
fn a_line_that_names_no_credential_accepts_any_but_a_change_is_still_seen() {
    let project = Project::new();
    with_token(&project, &token(1)).run(&["baseline"]).exits(0);
    let without_site = |mut line: Value| {
        line.as_object_mut().unwrap().shift_remove("site").unwrap();
        format!("{line}\n")
    };
    project
        .write(BASELINE, lines(&project).into_iter().map(without_site).collect::<String>())
        .commit("start");
    assert_eq!(project.check(&[]).findings(), NONE);
    assert_eq!(with_token(&project, &token(2)).check(&[]).findings(), NONE);
    assert_eq!(project.check(&SINCE).exits(1).findings().len(), 3);
}

#[test]
fn a_token_stays_accepted_where_it_moves_but_not_if_it_is_swapped_on_the_way() {
    let project = Project::new();
    with_token(&project, &token(1)).write("b.js", "keep();\n").run(&["baseline"]).exits(0);
    project.commit("start");
    let moved = format!("keep();\n{}", project.read("a.js"));
    project.write("a.js", "rest();\n").git(&["mv", "AGENTS.md", "CLAUDE.md"]);
    for args in [&[][..], &SINCE] {
        assert_eq!(project.write("b.js", &moved).check(args).findings(), NONE);
        project.write("b.js", moved.replace(&token(1), &token(2)));
        assert_eq!(project.check(args).findings(), ["b.js:3:3 call"]);
    }
}

#[test]
fn the_baseline_keeps_twelve_bits_of_a_short_password() {
    let accepted = |password: &str| {
        let project = Project::new();
        project.write("AGENTS.md", format!("Use postgres://app:{password}@db/shop.\n"));
        project.run(&["baseline", "--select", "ai/secret"]).exits(0);
        lines(&project).remove(0)
    };
    // The mask that stored hashes use does not know the second kind.
    for middle in ["", "Secret"] {
        let [one, other] =
            [4, 7].map(|seed| accepted(&format!("{}{middle}x7Q{}", random(seed, 7), "k2m9")));
        assert_eq!(one["hash"], other["hash"]);
        assert_ne!(one["site"], other["site"]);
        assert!(one["site"]["credential"].as_str().unwrap().len() <= 3, "{one}");
    }
}

#[test]
fn no_stored_hash_confirms_a_guess_at_a_password() {
    let project = Project::with_matcher("m", "text", "regex = 'password|user'");
    let stored = |password: &str| {
        project.write("a.py", format!("user = 1\npassword = \"{password}\"\n"));
        project.write(".goldsweep/baseline.jsonl", "");
        let log = project.run(&["check", "--format", "sarif"]).exits(1).json();
        let prints = [0, 1].map(|at| log["runs"][0]["results"][at]["partialFingerprints"].clone());
        assert!(prints.iter().all(serde_json::Value::is_object));
        project.run(&["baseline"]).exits(0);
        let lines = project.read(".goldsweep/baseline.jsonl");
        let hash = |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["hash"].clone();
        (prints, lines.lines().map(hash).collect::<Vec<_>>())
    };
    assert_eq!(stored("hunter22"), stored("hunter23"));
    project.check(&[]).exits(0);
    project.write("a.py", "user = 1\npassword = \"hunter22\"\n").check(&[]).exits(1);
}

#[test]
fn a_line_whose_hash_covers_a_password_still_accepts_it_and_prune_rewrites_it() {
    let project = Project::with_matcher("m", "text", "regex = 'password'");
    let line = "{\"v\":1,\"path\":\"a.py\",\"rule\":\"r\",\"hash\":\"5eaa78c4d5d19ccc\"}\n";
    project.write(".goldsweep/baseline.jsonl", line);
    for is_pruned in [false, true] {
        assert_eq!(project.read(".goldsweep/baseline.jsonl") != line, is_pruned);
        project.write("a.py", "password = \"hunter23\"\n").check(&[]).exits(1);
        project.write("a.py", "password = \"hunter22\"\n").check(&[]).exits(0);
        project.commit("accept");
        project.run(&["baseline", "--prune"]).exits(0);
        project.check(&["--since", "HEAD"]).exits(0);
    }
    assert!(!project.read(".goldsweep/baseline.jsonl").contains("5eaa78c4d5d19ccc"));
}
