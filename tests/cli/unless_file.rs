//! `unless_file`.

use crate::project::Project;

fn flagged(table: &str, keys: &str, code: &str) -> String {
    let project = Project::with_matcher("$X", table, keys);
    let messages = project.write("a.py", code).check(&[]).messages();
    assert_eq!(project.check(&["--no-prefilter"]).messages(), messages);
    messages.join(" ")
}

#[test]
fn a_regex_excuses_the_matches_whose_captures_fit() {
    let code = "use a\nuse a.b\nuse c d\nmade axb\nmade a\nmade c d\n";
    for (exception, expected) in [
        ("'^made'", ""),
        ("'^never'", "a a.b c d"),
        ("'^made $X$'", "a.b"),
        ("'(?x) ^made \\s ${X} $ # as $written'", "a.b"),
        ("['^never', '^made ${1}xb']", "a.b c d"),
        ("'^made $rare'", "a a.b c d"),
    ] {
        let keys = format!("regex = '^use (?<X>.*)(?<rare>!)?'\nunless_file = {exception}");
        assert_eq!(flagged("text", &keys, code), expected, "{exception}");
    }
}

#[test]
fn a_rule_object_excuses_the_matches_whose_captures_fit() {
    let code = "a.lock()\nb.lock()\nc.lock()\n# b.free()\ndef f():\n    a.free()\n";
    for (exception, expected) in [
        ("{ pattern = '$X.free()' }", "b c"),
        ("{ pattern = '$OTHER.free()' }", ""),
        ("{ matches = 'freed' }\nutils.freed.pattern = '$X.free()'", "b c"),
        ("'$X\\.free'", "c"),
        ("[{ kind = 'class_definition' }, 'never']", "a b c"),
    ] {
        let keys =
            format!("language = 'python'\nrule.pattern = '$X.lock()'\nunless_file = {exception}");
        assert_eq!(flagged("syntax", &keys, code), expected, "{exception}");
    }
}

#[test]
fn removing_the_excuse_introduces_the_finding() {
    let project = Project::with_matcher("m", "text", "regex = 'risky'\nunless_file = 'guard'");
    project.write("a.txt", "risky\nguard\n").commit("base");
    project.check(&[]).exits(0);
    let run = project.write("a.txt", "risky\n").check(&["--since", "HEAD"]).exits(1);
    assert_eq!(run.findings(), ["a.txt:1:1 r"]);
}

#[test]
fn a_new_exception_weakens_the_policy_and_a_dropped_one_does_not() {
    let rule =
        |exceptions| format!("message = 'm'\n[text]\nregex = 'risky'\nunless_file = {exceptions}");
    let project = Project::new();
    project.rule("r", &rule("['one', 'two']")).write("a.txt", "fine").commit("base");
    project.rule("r", &rule("'two'")).check(&["--since", "HEAD"]).exits(0);
    let run = project.rule("r", &rule("['two', 'three']")).check(&["--since", "HEAD"]);
    run.exits(1).says("gc/policy-weakened").says("has a new exception");
}

#[test]
fn a_rule_with_an_exception_takes_over_no_other() {
    for (table, keys) in
        [("text", "regex = 'risky'"), ("syntax", "language = 'python'\nrule.pattern = 'risky()'")]
    {
        for (exception, code) in [("", 0), ("unless_file = 'guard'", 1)] {
            let rule = |more| {
                format!("message = 'm'\nexamples.bad = 'risky()'\n[{table}]\n{keys}\n{more}")
            };
            let project = Project::new();
            project.rule("narrow", &rule("")).rule("wide", &rule(exception));
            project.write("a.py", "risky()\n").commit("base");
            project.run(&["retire", "narrow"]).exits(code);
        }
    }
}
