//! `[cochange]`.

use crate::project::Project;

#[test]
fn without_a_diff_it_is_named_and_fails_nothing() {
    let project = Project::with_matcher("m", "cochange", "when = 'src/'\nthen = 'NEWS'");
    assert_eq!(project.write("src/a", "").check(&[]).exits(0).problems(), ["no-diff"]);
}

#[test]
fn each_folder_is_judged_alone_and_scope_applies_to_deleted_files() {
    let rule = r#"message = "m"
exclude = ["*.test.ts"]
[cochange]
in = "packages/*"
when = "src/"
then = "/NEWS"
[examples]
bad = [
  { changed = ["packages/a/src/x.ts", "packages/b/NEWS", "NEWS"], lines = [1] },
  { changed = ["packages/a/src/x.ts", "packages/a/src/y.ts"], lines = [1, 1] },
]
good = [
  { changed = ["packages/a/src/x.ts", "packages/a/NEWS"] },
  { changed = ["packages/a/src/x.test.ts", "src/x.ts"] },
]"#;
    Project::new().rule("r", rule).run(&["test"]).exits(0).says("4 passed");
}

#[test]
fn a_rule_that_every_change_satisfies_does_not_load() {
    let project = Project::with_matcher("m", "cochange", "when = 'a'\nthen = ['a', 'b']");
    project.run(&["check"]).exits(2).says("every change satisfies it");
}
