//! `[data]`.

use crate::project::{NONE, Project};

fn with_rule(keys: &str) -> Project {
    Project::with_matcher("$KEY=$VALUE $REASON", "data", keys)
}

#[test]
fn every_format_gives_the_span_of_the_value() {
    let project = with_rule("path = '$.é.b'\nequals = 1");
    project
        .write("a.json", "\u{feff}{ // note\r\n\"é\": {\"b\": 22,}}")
        .write("b.yaml", "é: {b: 1}\n---\né:\n  b: 22\n")
        .write("c.toml", "['é']\nb = 22\n")
        .write("d.md", "---\né:\n  b: 22\n---\n# é: {b: 3}\n")
        .write("e.yml", "é: {b: 1.0}");
    let run = project.check(&[]).exits(1);
    assert_eq!(run.findings(), ["a.json:2:12 r", "b.yaml:4:6 r", "c.toml:2:5 r", "d.md:3:6 r"]);
    assert_eq!(run.json()["findings"][0]["end"]["column"], 14);
    assert_eq!(run.messages(), ["b=22 is not 1"; 4]);
}

#[test]
fn each_assertion_says_why_it_failed() {
    for (assertion, value, reason) in [
        ("type = ['list', 'null']", "x", "is a string, not a list or empty"),
        ("one_of = ['a', true]", "'true'", "is not a or true"),
        ("none_of = 'latest'", "latest", "is forbidden"),
        ("equals = { a = [1] }", "{a: [2]}", "is not {\"a\":[1]}"),
        ("matches = '^3\\.1$'", "3.10", "does not match `^3\\.1$`"),
        ("not_matches = 'x'", "axb", "matches `x`"),
        ("min = 1\nmax = 3", "4", "is above 3"),
        ("min = 1", "many", "is not a number"),
        ("max_length = 2", "ééé", "has length 3, above 2"),
        ("min_length = 1", "[]", "has length 0, below 1"),
        ("has = ['a', 'b']", "{a: 1}", "lacks `b`"),
        ("contains = 'b'", "[a]", "lacks `b`"),
    ] {
        let project =
            Project::with_matcher("$REASON", "data", &format!("path = '$.k'\n{assertion}"));
        assert_eq!(project.write("a.yml", format!("k: {value}")).check(&[]).messages(), [reason]);
    }
}

#[test]
fn an_absent_value_fails_only_when_it_is_required() {
    for (required, expected) in [(false, &[][..]), (true, &["a.json:1:1 r", "b.md:1:1 r"])] {
        let project = with_rule(&format!("path = '$.k'\nequals = 1\nrequired = {required}"));
        project
            .write("a.json", "")
            .write("b.md", "# No front matter")
            .write("c.yml", "k: 1\n---\n");
        assert_eq!(project.check(&[]).findings(), expected);
    }
}

#[test]
fn keys_conditions_and_repeats() {
    let project = with_rule("when = '@.on == true'\npath = '$.m'\nkeys = true\nmatches = '^a'");
    project.write("a.yml", "on: true\nm: {a: 1, b: a}").write("b.yml", "m: {b: 1}");
    assert_eq!(project.check(&[]).findings(), ["a.yml:2:11 r"]);

    let project = with_rule("path = '$[*].id'\nunique = true");
    let run = project.write("a.yml", "- id: a\n- id: b\n- id: a\n").check(&[]);
    assert_eq!(run.findings(), ["a.yml:3:7 r"]);

    let project = with_rule("path = '$.k'\nforbidden = true\nformat = 'json'");
    assert_eq!(project.write(".toolrc", "{\"k\": 1}").check(&[]).findings(), [".toolrc:1:2 r"]);
}

#[test]
fn the_last_of_a_repeated_key_counts() {
    let project = with_rule("path = '$.a.b'\nequals = 1");
    project.write("a.json", "{\"a\": {\"b\": 1},\n\"a\": {\"b\": 2}}");
    project.write("b.json", "{\"a\": {\"b\": 2},\n\"a\": {\"b\": 1}}");
    assert_eq!(project.check(&[]).findings(), ["a.json:2:12 r"]);
}

#[test]
fn identity_survives_a_move_within_a_list_but_not_a_new_value() {
    let project = with_rule("path = '$.jobs[*].id'\nmax_length = 2");
    let fingerprint =
        |text| project.write("a.yml", text).check(&[]).json()["findings"][0]["fingerprint"].clone();
    let first = fingerprint("jobs: [{id: long}]");
    assert_eq!(fingerprint("jobs:\n- id: ok\n- id: 'long'"), first);
    assert_ne!(fingerprint("jobs: [{id: other}]"), first);
}

#[test]
fn a_file_that_cannot_be_parsed_is_never_clean() {
    let project = with_rule("path = '$.k'\nforbidden = true");
    project
        .write("a.json", "{\n\"k\" 1}")
        .write("b.toml", "k =")
        .write("c.md", "---\nk: a: b\n---\n");
    project.write("d.yml", "[".repeat(500)).write("e.md", "---\nk: 1\n");
    let run = project.check(&[]).exits(2).says("its JSON is invalid at line 2");
    let expected =
        ["unreadable a.json", "unreadable b.toml", "unreadable c.md", "over-limit d.yml"];
    assert_eq!(run.problems(), expected);
    assert_eq!(run.findings(), NONE);
}

#[test]
fn rules_that_cannot_work_do_not_load() {
    let deep = format!("path = '${}{}'\nrequired = true", "[?@".repeat(50), "]".repeat(50));
    for (keys, error) in [
        ("path = '$.a'", "asserts nothing"),
        ("path = 'a.b'\nrequired = true", "invalid JSONPath"),
        ("path = '$.a'\nforbidden = true\nequals = 1", "leaves no value"),
        ("path = '$.a'\nmin = 2\nmax = 1", "nothing can pass"),
        ("path = '$.a'\nequal = 1", "Did you mean `equals`?"),
        ("path = '$.a'\nrequired = true\nwhen = '$.b'", "as `@`"),
        (&deep, "levels deep"),
    ] {
        with_rule(keys).run(&["check"]).exits(2).says(error);
    }
}
