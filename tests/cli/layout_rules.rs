//! `[layout]`.

use crate::project::{NONE, Project};

fn with_files(message: &str, keys: &str, files: &[&str]) -> Project {
    let project = Project::with_matcher(message, "layout", keys);
    for file in files {
        project.write(file, "x\n");
    }
    project
}

#[test]
fn forbid_and_allow_judge_paths() {
    let files = ["a.bak", "src/b.ts", "src/deep/c.bak", "d.md"];
    let run = with_files("$NAME in $FOLDER", "forbid = '*.bak'", &files).check(&[]).exits(1);
    assert_eq!(run.findings(), ["a.bak:1:1 r", "src/deep/c.bak:1:1 r"]);
    assert_eq!(run.messages()[1], "c.bak in deep");
    let run = with_files("$PATH", "allow = ['src/', '*.md']", &files).check(&[]);
    assert_eq!(run.messages(), ["a.bak"]);
}

#[test]
fn a_missing_file_is_reported_on_the_rule() {
    let keys = "require = ['README.md', 'LICEN{S,C}E*', 'docs/**', 'src']";
    let project = with_files("$MISSING", keys, &["LICENCE.txt", "a/README.md", "src/a.rs"]);
    let run = project.check(&[]).exits(1);
    assert_eq!(run.findings(), [".goldsweep/rules/r.toml:1:1 r"; 2]);
    assert_eq!(run.messages(), ["README.md", "docs/**"]);
}

#[test]
fn in_makes_the_demand_of_each_folder() {
    let files = ["f/a/a.ts", "f/a/deep/x.ts", "f/[b]/x.ts", "f/[c]/[c].tsx", "f/loose.ts"];
    let project = with_files("$MISSING", "in = 'f/*'\nrequire = '$NAME.ts*'", &files);
    assert_eq!(project.check(&[]).messages(), ["f/[b]/[b].ts*"]);
    assert_eq!(project.check(&["f/[b]"]).messages(), ["f/[b]/[b].ts*"]);
    assert_eq!(project.check(&["f/a"]).messages(), NONE);

    let before = project.check(&[]).json()["findings"][0]["fingerprint"].clone();
    let after = project.write("f/[b]/0.ts", "").check(&[]).json();
    assert_eq!(after["findings"][0]["fingerprint"], before);

    let run = with_files("$PATH", "in = 'f/**'\ncase = 'kebab'", &files).check(&[]);
    assert_eq!(run.messages(), ["f/[b]", "f/[c]"]);
}

#[test]
fn a_companion_is_named_by_parts_of_the_path() {
    let keys = "match = '^src/(?<rest>.*)\\.ts$'\ncompanion = '/tests/$rest.{test,spec}.ts'";
    let files = ["src/a.ts", "src/x/b.ts", "src/x/c.ts", "tests/a.spec.ts", "tests/x/b.test.ts"];
    let run = with_files("$rest: $MISSING", keys, &files).check(&[]);
    assert_eq!(run.findings(), ["src/x/c.ts:1:1 r"]);
    assert_eq!(run.messages(), ["x/c: tests/x/c.{test,spec}.ts"]);
}

#[cfg(unix)]
#[test]
fn a_symlink_companion_must_lead_to_the_same_file() {
    let keys = "match = 'A\\.md$'\ncompanion = 'B.md'\nsymlink = true";
    let files = ["ok/A.md", "copy/A.md", "copy/B.md", "astray/A.md", "back/B.md", "dead/A.md"];
    let project = with_files("m", keys, &files);
    project.link("ok/B.md", "A.md").link("astray/B.md", "../ok/A.md");
    project.link("back/A.md", "B.md").link("dead/B.md", "gone");
    let expected = ["astray/A.md:1:1 r", "copy/A.md:1:1 r", "dead/A.md:1:1 r"];
    assert_eq!(project.check(&[]).findings(), expected);
}

#[cfg(unix)]
#[test]
fn a_file_is_not_blamed_for_the_name_of_a_link_to_it() {
    let project = Project::new();
    project.rule("r", "message = 'm'\nfiles = '*.bak'\n[layout]\nforbid = true");
    project.write("a.txt", "").link("a.bak", "a.txt");
    assert_eq!(project.check(&[]).findings(), ["a.bak:1:1 r"]);
}

#[test]
fn case_looks_at_the_name_up_to_its_first_dot() {
    let files = ["a-b.Test.ts", "a_b.py", "__init__.py", "aB.ts", "Ab.ts", "A_B.md", "é2.c"];
    for (case, refused) in [
        ("'kebab'", "A_B.md Ab.ts aB.ts a_b.py"),
        ("'snake'", "A_B.md Ab.ts a-b.Test.ts aB.ts"),
        ("['camel', 'pascal']", "A_B.md a-b.Test.ts a_b.py"),
        ("'upper-snake'", "Ab.ts __init__.py a-b.Test.ts aB.ts a_b.py é2.c"),
    ] {
        let run = with_files("$NAME", &format!("case = {case}"), &files).check(&[]);
        assert_eq!(run.messages().join(" "), refused, "{case}");
    }
    let run = with_files("$STEM", "name = '^\\d{4}_'", &["0001_a.sql", "b.up.sql"]).check(&[]);
    assert_eq!(run.messages(), ["b.up"]);
}

#[test]
fn never_beside_flags_a_file_only_where_the_other_exists() {
    let files = ["a.js", "a.ts", "b.js", "sub/b.ts"];
    let project = with_files("$PATH", "match = '[.]js$'\nnever_beside = '$STEM.*'", &files);
    assert_eq!(project.check(&[]).messages(), ["a.js"]);
}

#[test]
fn sizes_are_limits_that_may_be_reached() {
    let project = with_files("$SIZE > $LIMIT", "max_lines = 2", &[]);
    project.write("a", "1\r\n2\r\n").write("b", "1\n2\n3").write("c", "");
    assert_eq!(project.check(&[]).messages(), ["3 > 2"]);
    let project = with_files("$PATH $SIZE", "max_bytes = '1 KiB'", &[]);
    project.write("a.bin", [0; 1024]).write("b.bin", [0; 1025]);
    assert_eq!(project.check(&[]).messages(), ["b.bin 1025"]);
}

#[test]
fn rules_that_cannot_work_do_not_load() {
    for (keys, error) in [
        ("", "needs one of"),
        ("forbid = []", "empty list"),
        ("forbid = 'a'\nmax_lines = 3", "cannot stand together"),
        ("forbid = 'a'\nin = 'b'", "`in` has no effect on `forbid`"),
        ("companion = '$STEAM.md'", "Did you mean `STEM`?"),
        ("require = 'a.{b,c'", "left open"),
        ("require = 'a'\nin = '..'", "not a folder below the root"),
        ("case = 'kebap'", "Did you mean `kebab`?"),
    ] {
        with_files("m", keys, &[]).run(&["check"]).exits(2).says(error);
    }
}

#[test]
fn an_exemption_covers_the_folder_that_a_finding_is_about() {
    for (glob, left) in [("f/old/**", 1), ("f/old", 1), ("f/old/", 1), ("f/old/a.ts", 2)] {
        let keys = format!(
            "in = 'f/*'\nrequire = 'index.ts'\n[[exemption]]\nfiles = ['{glob}']\nreason = 'Legacy.'"
        );
        let project = Project::with_matcher("$PATH", "layout", &keys);
        project.write("f/old/a.ts", "").write("f/new/a.ts", "");
        assert_eq!(project.check(&["--select", "r"]).messages(), ["f/new", "f/old"][..left]);
        assert_eq!(project.check(&[]).stdout.contains("covers no finding"), left == 2, "{glob}");
    }
}

#[test]
fn an_accepted_long_file_may_be_edited_but_not_grow_by_more_than_the_limit() {
    for limit in ["max_lines = 200", "max_bytes = 400"] {
        let project = Project::with_matcher("m", "layout", limit);
        project.write("a.txt", "x\n".repeat(300)).run(&["baseline"]).exits(0);
        project.commit("adopt");
        let with = |lines| project.write("a.txt", "y\n".repeat(lines)).check(&["--since", "HEAD"]);
        assert!(!with(300).exits(0).stdout.contains("grown-file"));
        with(500).exits(0).says("grown-file");
        assert_eq!(with(501).exits(1).says("more than the limit").findings(), ["a.txt:1:1 r"]);
    }
}
