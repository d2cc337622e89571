//! `[markdown]`.

use crate::project::{NONE, Project, Run};

fn check(keys: &str, text: &str) -> Run {
    Project::with_matcher("$HEADING $REASON", "markdown", keys).write("a.md", text).check(&[])
}

#[test]
fn headings_are_compared_as_a_reader_sees_them() {
    let keys = "title = true\nheadings = ['## Run `it`', 'Notes', { regex = '^v\\d' }]";
    let text = "---\na: b\n---\nName\n====\r\n## **run** it: ##\n\n### NOTES\n# v1\n";
    assert_eq!(check(keys, text).exits(0).findings(), NONE);
    let text = "### Run it\n```\n# Notes\n```\n> # v1\n<!--\n# Notes\n-->\n";
    let expected =
        ["Notes is missing", "Run it is missing", "^v\\d is missing", "title is missing"];
    assert_eq!(check(keys, text).exits(1).messages(), expected);
}

#[test]
fn order_is_reported_at_the_heading_that_comes_too_soon() {
    let keys = "headings = ['A', { text = 'B', optional = true }, 'C']\nordered = true";
    assert_eq!(check(keys, "# A\n# X\n# C\n").findings(), NONE);
    let run = check(keys, "# A\n# C\n# B\n");
    assert_eq!(run.findings(), ["a.md:2:1 r"]);
    assert_eq!(run.messages(), ["C must come after `B`"]);
}

#[test]
fn a_section_reaches_to_the_next_heading_of_its_rank() {
    let keys = "level = 2\nnon_empty = true\nheadings = ['A', { text = 'B', contains = '^```' }]";
    assert_eq!(check(keys, "## A\n### Deep\nx\n## B\n```\n```\n").findings(), NONE);
    let run = check(keys, "## A\n<!-- fill in -->\n### Deep\n## B\nx\n## C\n```\n```\n");
    assert_eq!(run.messages(), ["A is empty", "B has nothing that matches `^````"]);
}

#[test]
fn only_and_forbid_refuse_other_headings() {
    let run = check(
        "headings = '## A'\nonly = true\nforbid = 'Todo'",
        "# T\n## A\n### B\n### TODO\n## C",
    );
    assert_eq!(run.messages(), ["TODO is forbidden", "C is not one of the allowed headings"]);
}

#[test]
fn rules_that_cannot_work_do_not_load() {
    for (keys, error) in [
        ("level = 2", "demands nothing"),
        ("title = true\nordered = true", "needs `headings`"),
        ("headings = 'A'\nlevel = 7", "Use 1 to 6"),
        ("headings = '##'", "has no text"),
    ] {
        check(keys, "").exits(2).says(error);
    }
}

#[test]
fn html_headings_count() {
    let keys = "title = true\nheadings = ['## Use & care']\nnon_empty = true";
    let project = Project::with_matcher("$HEADING $REASON", "markdown", keys);
    let cases: [(&str, &[&str]); 6] = [
        ("<h1 align=\"center\">Acme</h1>\n\n## Use & care\n\nx\n", &[]),
        ("<div>\n<H1>\n<img src=a>\n</H1>\n<h2>Use &amp; <b>care</b></h2>\nx\n</div>\n", &[]),
        ("<h3>Sponsors</h3>\n\n# Acme\n\n## Use & care\n\nx\n", &[]),
        ("<div><!-- <h1>Acme</h1> --></div>\n\n## Use & care\n\nx\n", &["title is missing"]),
        ("```\n<h1>Acme</h1>\n```\n\n## Use & care\n\nx\n", &["title is missing"]),
        ("# Acme\n\n<div><h2>Use & care</h2></div>\n", &["Use & care is empty"]),
    ];
    for (text, expected) in cases {
        assert_eq!(project.write("a.md", text).check(&[]).messages(), expected, "{text}");
    }
}
