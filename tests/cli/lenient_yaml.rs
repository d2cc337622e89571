//! YAML that breaks the specification, and that libyaml and js-yaml read all the same.

use crate::project::{NONE, Project};

fn with_rule() -> Project {
    Project::with_matcher("Pin it.", "data", "path = '$..uses'\nmatches = '@[0-9a-f]{40}$'")
}

#[test]
fn what_other_parsers_forgive_is_read_at_its_true_place() {
    for before in [
        "a:\n  b: [\n    \"é\",\n    'c'\n  ]\n",
        "a:\n  b: {\n  \"c\": 1,\n}\n",
        "a:\n  b: \"é\nc\"\n",
        "a: [\n\tb,\n\tc\n]\n",
        "a: \"😀\"# b\nc: [d]# e\n",
        "a:\tb\n",
    ] {
        let text = format!("{before}ü: {{ uses: &v x@v1 }}\nz: |\n  no line end");
        let run = with_rule().write("a.yml", &text).check(&[]).exits(1);
        let place = format!("a.yml:{}:12 ", before.lines().count() + 1);
        assert!(matches!(&run.findings()[..], [one] if one.starts_with(&place)), "{text}\n{run:?}");
        assert_eq!(run.problems(), NONE);
    }
}

#[test]
fn aliases_and_limits_hold_there_too() {
    let forgiven = "a: [\n\"b\"\n]\n";
    let project = with_rule();
    project.write("a.yml", format!("{forgiven}c: &c x@v1\nd: {{ uses: *c }}\n"));
    assert_eq!(project.check(&[]).findings().len(), 1);
    project.write("a.yml", format!("{forgiven}uses: {}", "[".repeat(5000)));
    assert_eq!(project.check(&[]).exits(2).problems(), ["over-limit a.yml"]);
}

#[test]
fn the_fault_that_is_named_is_the_real_one() {
    for fault in ["uses: c: d", "uses: *unknown"] {
        let project = with_rule();
        project.write("a.yml", format!("a: [\n\"b\"\n]\n{fault}\n")).check(&[]).says("line 4");
    }
}
