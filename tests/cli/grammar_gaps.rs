//! Valid code that the grammars do not know is matched and repaired as it is written.

use crate::project::{NO_CONSOLE, NO_OLD, NONE, Project};

const QUERIES: &str = "db.raw`a`;\ndb.raw<Row>`b`;\nawait db.raw<{\n  c: any;\n}[]>`c${d}`;\n";

fn with_pattern(pattern: &str) -> Project {
    let keys = format!("language = 'typescript'\nrule.pattern = '{pattern}'");
    Project::with_matcher("No.", "syntax", &keys)
}

fn lines(project: &Project) -> Vec<u64> {
    let run = project.check(&[]);
    assert_eq!(run.problems(), NONE);
    assert_eq!(run.findings(), project.check(&["--no-prefilter"]).findings());
    let json = run.json();
    let findings = json["findings"].as_array().unwrap().iter();
    findings.map(|finding| finding["start"]["line"].as_u64().unwrap()).collect()
}

#[test]
fn a_tagged_template_is_a_call_with_or_without_type_arguments() {
    assert_eq!(lines(with_pattern("$DB.raw`$$$`").write("a.ts", QUERIES)), [1, 2, 3]);
}

#[test]
fn a_pattern_with_type_arguments_asks_for_them() {
    assert_eq!(lines(with_pattern("$DB.raw<$T>`$$$`").write("a.ts", QUERIES)), [2, 3]);
    assert_eq!(lines(with_pattern("$DB.raw<Row>`$$$`").write("a.ts", QUERIES)), [2]);
}

#[test]
fn a_repair_keeps_what_was_masked() {
    let project = Project::new();
    let rule = NO_OLD.replace("old($A)", "$DB.raw`$$$Q`").replace("fresh($A)", "$DB.safe`$$$Q`");
    project.rule("r", &rule.replace("old(1)", "a.raw`b`"));
    project.write("a.ts", QUERIES).run(&["fix"]).exits(0);
    assert_eq!(project.read("a.ts"), QUERIES.replace("raw", "safe"));
}

#[test]
fn a_capture_has_the_true_text() {
    let project = Project::new();
    project.rule("r", NO_OLD);
    let code = "old(<a href='?b&c'>Q & A</a>);\nold(load<typeof import('./é')>());\n";
    project.write("a.tsx", code).run(&["fix"]).exits(0);
    assert_eq!(project.read("a.tsx"), code.replace("old", "fresh"));
}

#[test]
fn a_call_with_an_imported_type_is_no_comparison() {
    let code = "load<typeof import('./b')>('./b');\nload<import('./b').C>();\n";
    assert_eq!(lines(with_pattern("load<$T>($$$)").write("a.ts", code)), [1, 2]);
}

#[test]
fn a_true_syntax_error_is_still_named() {
    let project = Project::new();
    project.rule("r", NO_CONSOLE).write("a.ts", "q<A[]>`b`;\nconsole.log(1 +;\n");
    assert_eq!(project.check(&[]).says("line 2").problems(), ["syntax-error a.ts"]);
}
