//! `immutable` and `unique` in `[layout]`.

use crate::project::Project;

fn frozen() -> Project {
    let project = Project::with_matcher("$PATH $REASON", "layout", "immutable = 'db/'");
    project.write("db/1.sql", "one\n").write("db/2.sql", "two\n").write("app.py", "");
    project.commit("base");
    project.git(&["tag", "base"]);
    project
}

#[test]
fn an_immutable_file_may_not_be_edited_renamed_or_deleted() {
    let project = frozen();
    project.write("db/1.sql", "one \n").write("app.py", "x = 1").remove("db/2.sql");
    let expected = ["db/2.sql was deleted or renamed", "db/1.sql was edited"];
    assert_eq!(project.check(&["--since", "base"]).exits(1).messages(), expected);
    project.write("db/3.sql", "two\n").git(&["add", "-A"]);
    assert_eq!(project.check(&["--staged"]).exits(1).messages(), expected);
}

#[test]
fn an_immutable_file_may_be_reworked_by_the_change_that_adds_it() {
    let project = frozen();
    project.write("db/3.sql", "three\n").write("db/4.sql", "four\n").commit("add");
    project.write("db/3.sql", "better\n").remove("db/4.sql").commit("rework");
    project.check(&["--since", "base"]).exits(0);
    assert_eq!(project.check(&["--since", "HEAD~1"]).exits(1).messages().len(), 2);
}

#[test]
fn immutable_says_that_it_needs_a_diff() {
    frozen().check(&[]).exits(0).says("no-diff").says("`immutable` rules were not checked");
}

const NUMBERS: &str = "match = 'm/(?<n>\\d+)_'\nunique = '$n'";

#[test]
fn the_newcomer_is_blamed_for_a_clash() {
    let project = Project::with_matcher("$OTHER", "layout", NUMBERS);
    project
        .write("m/1_x", "1")
        .write("m/2_old", "2")
        .write("m/3_a", "3")
        .write("m/3_b", "4")
        .commit("base");
    project.write("m/2_new", "5").write("m/2_old", "edited").write("m/3_a", "edited");
    let run = project.check(&["--since", "HEAD"]).exits(1);
    assert_eq!(
        (run.findings(), run.messages()),
        (vec!["m/2_new:1:1 r".into()], vec!["m/2_old".into()])
    );
    assert_eq!(project.check(&[]).exits(1).messages(), ["m/2_old", "m/2_new", "m/3_b", "m/3_a"]);
    assert_eq!(project.check(&["m/2_new"]).exits(1).messages(), ["m/2_old"]);
}

#[test]
fn joining_an_old_clash_is_new_and_renaming_within_it_is_not() {
    let project = Project::with_matcher("$OTHER", "layout", NUMBERS);
    project.write("m/3_a", "a").write("m/3_b", "b").commit("base");
    project.remove("m/3_a").write("m/3_z", "a").check(&["--since", "HEAD"]).exits(0);
    let run = project.write("m/3_c", "c").check(&["--since", "HEAD"]).exits(1);
    assert_eq!(run.findings(), ["m/3_c:1:1 r"]);
}

#[test]
fn what_counts_as_a_clash() {
    let per_folder = format!("{NUMBERS}\nin = '*/m'");
    let pair = "match = '(?<a>\\d+)-(?<b>\\d+)'\nunique = '$a$b'";
    for (keys, files, flagged) in [
        (NUMBERS, "m/7_a m/007_b m/70_c", "m/007_b m/7_a"),
        (NUMBERS, "m/1_a/up m/1_a/down m/2_b/up m/2_c/down m/2_c/up", "m/2_b/up m/2_c/down"),
        (NUMBERS, "x/m/1_a y/m/1_a", "x/m/1_a y/m/1_a"),
        (&per_folder, "x/m/1_a y/m/1_a y/m/1_b m/1_a m/1_b", "y/m/1_a y/m/1_b"),
        (pair, "1-12 11-2 1-12x", "1-12 1-12x"),
        ("unique = '$STEM'", "a/x.py b/x.rs b/07.py b/7.py", "a/x.py b/x.rs"),
        ("unique = '$FOLDER'", "a/k/1 a/k/2 b/k/1 top other", "a/k/1 b/k/1"),
    ] {
        let project = Project::with_matcher("$PATH", "layout", keys);
        files.split(' ').for_each(|file| _ = project.write(file, ""));
        assert_eq!(project.check(&[]).exits(1).messages().join(" "), flagged, "{keys}");
    }
}

#[test]
fn a_glob_that_guards_no_file_is_named() {
    let project = Project::with_matcher("m", "layout", "immutable = 'db/migratoins/'");
    project.write("db/migrations/1.sql", "a").commit("start");
    project.check(&["--since", "HEAD"]).says("`immutable` matches no file");
}

#[test]
fn a_file_that_the_default_branch_lacks_may_be_reworked_in_a_later_commit() {
    let project = frozen();
    project.git(&["checkout", "-qb", "work"]);
    project.write("db/3.sql", "three\n").write("db/4.sql", "four\n").commit("add");
    project.write("db/3.sql", "better\n").remove("db/4.sql").git(&["add", "-A"]);
    project.check(&["--staged"]).exits(0);
    project.write("db/1.sql", "other\n").git(&["add", "-A"]);
    assert_eq!(project.check(&["--staged"]).exits(1).messages(), ["db/1.sql was edited"]);
    project.git(&["branch", "-f", "main", "HEAD"]);
    assert_eq!(project.check(&["--staged"]).exits(1).messages().len(), 3);
}
