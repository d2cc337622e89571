//! `[sync]`.

use crate::project::{NONE, Project};

const VERSION: &str = r#"from = { files = "/package.json", path = "$.version" }
to = [{ files = "*.md", regex = 'app@(\S+)' }, { files = "app.yml", path = "$.image", regex = ':(.+)' }]"#;

fn with_rule(keys: &str) -> Project {
    Project::with_matcher("$VALUE, but $OTHER has $EXPECTED", "sync", keys)
}

fn versioned() -> Project {
    let project = with_rule(VERSION);
    project.write("package.json", r#"{"version": "1.1"}"#);
    project.write("a.md", "get app@1.1").write("app.yml", "image: 'app:1.1'");
    project
}

#[test]
fn a_wrong_value_is_reported_once_where_it_stands() {
    let project = versioned();
    assert_eq!(project.check(&[]).exits(0).problems(), NONE);
    let run = project.write("b.md", "é app@1.0").write("app.yml", "image: 'app:0.9'").check(&[]);
    assert_eq!(run.findings(), ["app.yml:1:13 r", "b.md:1:7 r"]);
    assert_eq!(run.messages()[1], "1.0, but package.json has 1.1");
}

#[test]
fn a_place_that_lost_its_value_does_not_agree() {
    assert_eq!(versioned().remove("app.yml").check(&[]).findings(), ["package.json:1:13 r"]);
}

#[test]
fn what_cannot_be_compared_is_a_problem_and_no_finding() {
    let run = versioned().write("app.yml", "image: [").check(&[]).exits(2);
    assert_eq!(run.problems(), ["unreadable app.yml"]);
    assert_eq!(run.findings(), NONE);
    let run =
        versioned().write("package.json", "{}").check(&[]).says("no values in `package.json`");
    assert_eq!(run.findings(), NONE);
}

#[test]
fn an_excluded_file_is_compared_with_but_not_reported() {
    let project = versioned();
    project.write("goldsweep.toml", "exclude = ['package.json']").write("a.md", "app@2");
    assert_eq!(project.remove("app.yml").check(&[]).findings(), ["a.md:1:5 r"]);
}

#[test]
fn a_subset_allows_extras_and_equality_does_not() {
    let places = "from = { files = 'm/', names = true, regex = '(\\d+)_' }\n\
                  to = { files = 'list.txt', regex = '\\d+' }";
    for (relation, expected) in
        [("subset", &["m/2_b.py:1:1 r"][..]), ("equal", &["list.txt:2:1 r", "m/2_b.py:1:1 r"])]
    {
        let project = with_rule(&format!("{places}\nrelation = '{relation}'"));
        project.write("m/1_a.py", "").write("m/2_b.py", "").write("list.txt", "1\n3\n");
        assert_eq!(project.check(&[]).findings(), expected);
    }
}

#[test]
fn syntax_and_keys_give_values_too() {
    let project = with_rule(
        "to = { files = 'a.json', path = '$', keys = true }\n[sync.from]\nfiles = '*.py'\n\
         syntax = { language = 'python', rule = { pattern = 'flag($VALUE)' } }\nregex = '\\w+'",
    );
    project.write("a.py", "# flag('c')\nflag('a')\nflag('b')").write("a.json", "{\"a\": 1}");
    assert_eq!(project.check(&[]).findings(), ["a.py:3:7 r"]);
}

#[test]
fn whole_files_agree_whatever_their_line_ends() {
    let project = with_rule("from = { files = '/LICENSE' }\nto = { files = '*/LICENSE' }");
    project.write("LICENSE", "a\n").write("x/LICENSE", "a\r\n").write("y/LICENSE", "b\n");
    assert_eq!(project.check(&[]).findings(), ["y/LICENSE:1:1 r"]);
}

#[test]
fn rules_that_cannot_work_do_not_load() {
    for (keys, error) in [
        ("from = { files = 'a' }", "needs `to`"),
        ("from = { files = 'a' }\nto = { files = 'a' }", "always agrees"),
        ("from = { files = 'a', keys = true }\nto = { files = 'b' }", "`keys` needs `path`"),
        ("from = { files = 'a', path = '$', names = true }\nto = { files = 'b' }", "cannot stand"),
    ] {
        with_rule(keys).run(&["check"]).exits(2).says(error);
    }
}
