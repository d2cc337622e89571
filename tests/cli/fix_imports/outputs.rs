//! The import is part of the repair wherever that appears.

use serde_json::Value;

use super::Migration;
use crate::project::Project;

const OLD: &str = "import { old } from './old';\n\nold(1);\n";
const NEW: &str = "import { logger } from './log';\n\nlogger.info(1);\n";
const RULE: Migration<'_> = Migration {
    language: "'typescript'",
    pattern: "old($A)",
    replace: "logger.info($A)",
    import: "{ name = 'logger', from = 'log.ts' }",
    files: &[
        ("log.ts", "export const logger = {};\n"),
        ("a.ts", OLD),
        ("b.ts", "old(2);\n"),
        ("c.ts", "old(logger);\n"),
    ],
};

fn committed() -> Project {
    let project = RULE.project();
    project.git(&["init", "-q"]);
    project.commit("start");
    project
}

/// Each edit has its first and last line and column, and its text.
fn applied(text: &str, edits: impl DoubleEndedIterator<Item = [Value; 5]>) -> String {
    let offset = |line: &Value, column: &Value| {
        let lines = text.split_inclusive('\n').take(line.as_u64().unwrap() as usize - 1);
        lines.map(str::len).sum::<usize>() + column.as_u64().unwrap() as usize - 1
    };
    edits.rev().fold(text.to_owned(), |mut text, [a, b, c, d, new]| {
        text.replace_range(offset(&a, &b)..offset(&c, &d), new.as_str().unwrap());
        text
    })
}

fn json_edits(finding: &Value) -> impl DoubleEndedIterator<Item = [Value; 5]> {
    let fields = ["/start/line", "/start/column", "/end/line", "/end/column", "/text"];
    let edits = finding["repair"]["edits"].as_array().unwrap().iter();
    edits.map(move |edit| fields.map(|field| edit.pointer(field).unwrap().clone()))
}

#[test]
fn json_and_sarif_hold_the_whole_repair_or_none_also_from_the_cache() {
    let project = committed();
    let findings = project.check(&[]).json()["findings"].clone();
    assert_eq!(applied(OLD, json_edits(&findings[0])), NEW);
    assert_eq!(applied("old(2);\n", json_edits(&findings[1])), NEW.replace('1', "2"));
    assert!(
        findings[2]["repair"].is_null() && findings[2]["evidence"].to_string().contains("is taken")
    );

    let results = project.run(&["--format", "sarif"]).json()["runs"][0]["results"].clone();
    let edits =
        results[0]["fixes"][0]["artifactChanges"][0]["replacements"].as_array().unwrap().iter();
    let edits = edits.map(|edit| {
        let [a, b, c, d] = ["startLine", "startColumn", "endLine", "endColumn"]
            .map(|key| edit["deletedRegion"][key].clone());
        [a, b, c, d, edit["insertedContent"]["text"].clone()]
    });
    assert_eq!(applied(OLD, edits), NEW);
    assert!(results[2]["fixes"].is_null());

    project.run(&["--format", "agent"]).says("with `logger` from log.ts");
    project.write("log.ts", "import './a';\nexport const logger = {};\n");
    assert!(
        project.check(&[]).says("would close a cycle").json()["findings"][0]["repair"].is_null()
    );
}

#[test]
fn the_patches_of_diff_and_sweep_hold_it() {
    let project = committed();
    let patch = project.run(&["fix", "--diff"]).stdout;
    project.write("../p.patch", patch).git(&["apply", "../p.patch"]);
    assert_eq!(project.read("a.ts"), NEW);
    for args in [&[][..], &["--select", "r"]] {
        project.git(&["checkout", "."]);
        let sweep = project.sweep(args);
        let [repair, task] = [0, 1].map(|index| &sweep["candidates"][index]);
        project.apply(repair);
        assert_eq!(
            [project.read("a.ts"), applied(OLD, json_edits(&repair["findings"][0]))],
            [NEW; 2]
        );
        assert!(task["patch"].is_null() && task["unproved"].to_string().contains("is taken"));
    }
}

#[test]
fn an_import_that_a_rule_forbids_is_no_repair() {
    let project = committed();
    project
        .rule("layers", "message = 'a.ts must not log'\nfiles = ['a.ts']\n[text]\nregex = './log'");
    project.run(&["fix"]).exits(1).says("it would break `layers`");
    assert_eq!(
        [project.read("a.ts"), project.read("b.ts")],
        [OLD.to_owned(), NEW.replace('1', "2")]
    );
}

#[test]
fn the_fixed_text_of_an_example_has_it() {
    for (example, code) in [
        (format!("path = 'a.ts', code = {OLD:?}, fixed = {NEW:?}"), 0),
        (format!("code = {OLD:?}, fixed = {NEW:?}"), 0),
        ("code = 'old(1)', fixed = 'logger.info(1)'".to_owned(), 0),
        ("path = 'a.ts', code = 'old(1)', fixed = 'logger.info(1)'".to_owned(), 1),
        ("path = 'a.ts', code = 'old(logger)', fixed = 'logger.info(logger)'".to_owned(), 1),
    ] {
        let project = Project::plain();
        project.rule("r", &format!("{}[examples]\nbad = [{{ {example} }}]", RULE.rule()));
        project.run(&["test"]).exits(code);
    }
}

#[test]
fn an_import_that_cannot_be_meant_does_not_load() {
    for (old, new, cause) in [
        (
            "replace = 'logger.info($A)'\nsafety = 'safe'",
            "",
            "`import` has no effect without `replace`",
        ),
        ("'log.ts'", "'../log.ts'", "neither a module's full name nor a file"),
        ("name = 'logger'", "name = 'default'", "a default export needs the name"),
        (", from = 'log.ts'", "", "`from`"),
    ] {
        Project::plain().rule("r", &RULE.rule().replace(old, new)).check(&[]).exits(2).says(cause);
    }
}
