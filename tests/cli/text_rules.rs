//! `[text]`.

use crate::project::{NONE, Project};

fn with_rule(table: &str) -> Project {
    let project = Project::new();
    project.rule("r", &format!("message = \"m\"\n[text]\n{table}"));
    project
}

#[test]
fn anchors_mean_lines_and_end_is_exclusive() {
    let project = with_rule("regex = '^todo.*x$'");
    let run = project.write("a.txt", "a todo x\ntodo é x\r\n").check(&[]).exits(1);
    assert_eq!(run.findings(), ["a.txt:2:1 r"]);
    assert_eq!(run.json()["findings"][0]["end"], serde_json::json!({"line": 2, "column": 9}));
}

#[test]
fn unless_excepts_a_line() {
    let project = with_rule("regex = 'TODO'\nunless = ['TODO\\(\\w+\\)', 'generated']");
    project.write("a.txt", "TODO(kim)\nTODO\nTODO generated\n");
    assert_eq!(project.check(&[]).findings(), ["a.txt:2:1 r"]);
}

#[test]
fn required_text_is_reported_once_for_each_file_that_lacks_it() {
    let project = with_rule("regex = '\\A# SPDX'\nrequired = true\nunless = '@generated'");
    project
        .write("a.py", "# SPDX\n")
        .write("b.py", "\n# SPDX\n")
        .write("c.py", "")
        .write("d.py", "# @generated");
    assert_eq!(project.check(&[]).findings(), ["b.py:1:1 r", "c.py:1:1 r"]);
}

#[test]
fn within_tells_regions_apart() {
    let files = [
        ("a.ts", "// XX\nconst a = 'XX';\nXX;\n`XX ${\nXX}`;\n"),
        ("b.py", "# XX\na = '# XX'\nXX\nf'''XX {\nXX}'''\n"),
        ("c.rs", "/// XX\nconst A: &str = r#\"XX\"#;\nconst XX: u8 = 1;\n"),
        ("d.toml", "# XX\na = \"# XX\"\nXX = 1\n"),
        ("e.md", "<!-- XX -->\n\n`XX`\n\nXX\n"),
        ("f.html", "<!-- XX -->\n<script>'XX';\nXX;\n// XX\n</script>\n"),
    ];
    let expected = [
        ("comments", "a.ts:1 b.py:1 c.rs:1 d.toml:1 e.md:1 f.html:1 f.html:4"),
        ("strings", "a.ts:2 a.ts:4 b.py:2 b.py:4 c.rs:2 d.toml:2 f.html:2"),
        ("code", "a.ts:3 a.ts:5 b.py:3 b.py:5 c.rs:3 d.toml:3 e.md:3 f.html:3"),
        ("prose", "e.md:5"),
    ];
    for (region, lines) in expected {
        let project = with_rule(&format!("regex = 'XX'\nwithin = '{region}'"));
        for (path, text) in files {
            project.write(path, text);
        }
        let findings = project.check(&[]).findings();
        let found: Vec<_> =
            findings.iter().map(|finding| finding.rsplit_once(':').unwrap().0).collect();
        assert_eq!(found.join(" "), lines, "{region}");
    }
}

#[test]
fn groups_fill_the_message_and_the_repair() {
    let project = Project::new();
    let rule = "message = '$name costs \\$5, not $2'\n[text]\nregex = '(?<name>\\w+)=(\\d+)'\n[repair]\nreplace = '${name}_x=5'";
    let run = project.rule("r", rule).write("a.txt", "tea=7").check(&[]);
    assert_eq!(run.messages(), ["tea costs $5, not 7"]);
    assert_eq!(run.json()["findings"][0]["repair"]["edits"][0]["text"], "tea_x=5");
}

#[test]
fn a_rule_does_not_trip_over_its_own_file() {
    let project = with_rule("regex = 'forbidden'");
    assert_eq!(project.write("a.txt", "fine").check(&[]).exits(0).findings(), NONE);
}
