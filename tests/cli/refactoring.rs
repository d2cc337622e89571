//! Accepted debt survives honest refactoring, and nothing else.

use crate::project::{NO_CONSOLE, NONE, Project};

const BASELINE: &str = ".goldsweep/baseline.jsonl";
const TOTAL: &str = "function total(cart) {\n  const sum = add(cart);\n  console.log(\n    'total',\n    sum,\n  );\n  return sum;\n}\n";
const OTHER: &str = "function other() {\n  return 1;\n}\n";

fn accepted(rule: &str, code: &str) -> Project {
    let project = Project::new();
    project.rule("r", rule).write("a.js", format!("{code}{OTHER}")).write("b.js", "keep();\n");
    project.run(&["baseline"]).exits(0);
    project.commit("start");
    project
}

/// The findings of a plain check and of a check of the change, which must agree.
#[track_caller]
fn new_findings(project: &Project) -> Vec<String> {
    let plain = project.check(&[]).findings();
    assert_eq!(project.check(&["--since", "main"]).findings(), plain);
    plain
}

fn review(project: &Project) -> Vec<String> {
    let json = project.check(&["--since", "main"]).json();
    let notices = json["review"].as_array().into_iter().flatten();
    notices.map(|notice| notice["kind"].as_str().unwrap().to_owned()).collect()
}

fn edit(project: &Project, old: &str, new: &str) {
    project.write("a.js", project.read("a.js").replace(old, new));
}

fn move_total(project: &Project) {
    project.write("a.js", OTHER).write("b.js", format!("keep();\nexport {TOTAL}"));
}

#[test]
fn an_edit_inside_a_match_stays_accepted_and_is_listed() {
    let project = accepted(NO_CONSOLE, TOTAL);
    edit(&project, "'total'", "'sum'");
    assert_eq!(new_findings(&project), NONE);
    assert_eq!(review(&project), ["edited-finding"]);
}

#[test]
fn a_new_layout_is_no_edit() {
    let project = accepted(NO_CONSOLE, TOTAL);
    edit(&project, "    sum,\n", "        sum\n");
    assert_eq!((new_findings(&project), review(&project)), (vec![], vec![]));
}

#[test]
fn an_edit_of_the_first_line_or_in_another_definition_is_new() {
    for edits in
        [[("log(\n", "log(1,\n"); 2], [("'total'", "'sum'"), ("function total", "function pay")]]
    {
        let project = accepted(NO_CONSOLE, TOTAL);
        edits.iter().for_each(|(old, new)| edit(&project, old, new));
        assert_eq!(new_findings(&project), ["a.js:3:3 r"], "{edits:?}");
    }
}

#[test]
fn an_edit_is_new_for_a_rule_without_allows_and_for_a_credential() {
    let strict = accepted(&format!("allow = false\n{NO_CONSOLE}"), TOTAL);
    edit(&strict, "'total'", "'sum'");
    assert_eq!(new_findings(&strict), ["a.js:3:3 r"]);

    let token = |tail: &str| format!("'ghp_{}{tail}'", "a1B2c3D4".repeat(4));
    let project = accepted(NO_CONSOLE, TOTAL);
    edit(&project, "'total'", &token("x9Y8"));
    assert_eq!(new_findings(&project), ["a.js:3:3 r"]);

    let project = accepted(NO_CONSOLE, &TOTAL.replace("'total'", &token("x9Y8")));
    edit(&project, "x9Y8", "q7W6");
    assert_eq!(project.check(&["--since", "main"]).exits(1).findings(), ["a.js:3:3 r"]);
}

#[test]
fn a_function_that_moves_whole_stays_accepted() {
    let project = accepted(NO_CONSOLE, TOTAL);
    move_total(&project);
    assert_eq!(new_findings(&project), NONE);
    assert_eq!(project.check(&["b.js"]).findings(), NONE);
}

#[test]
fn a_copy_is_new_even_where_the_original_is_not_looked_at() {
    let project = accepted(NO_CONSOLE, TOTAL);
    project.write("b.js", TOTAL);
    assert_eq!(new_findings(&project), ["b.js:3:3 r"]);
    assert_eq!(project.check(&["b.js"]).findings(), ["b.js:3:3 r"]);
    edit(&project, "  console", "  // goldsweep: allow r -- demo\n  console");
    assert_eq!(new_findings(&project), ["b.js:3:3 r"]);
}

#[test]
fn a_move_and_a_copy_leave_one_new() {
    let project = accepted(NO_CONSOLE, TOTAL);
    move_total(&project);
    assert_eq!(new_findings(project.write("c.js", TOTAL)), ["c.js:3:3 r"]);
}

#[test]
fn another_function_of_the_same_name_is_new() {
    let project = accepted(NO_CONSOLE, TOTAL);
    let namesake = TOTAL.replace("add(cart)", "fetch()").replace("return sum", "pay(sum)");
    project.write("a.js", OTHER).write("b.js", format!("keep();\n{namesake}"));
    assert_eq!(new_findings(&project), ["b.js:4:3 r"]);
}

#[test]
fn of_equal_findings_the_one_that_moved_is_followed() {
    let function =
        |name: &str| format!("function {name}() {{\n  console.log(1);\n  {name}Work();\n}}\n");
    let project = accepted(NO_CONSOLE, &(function("one") + &function("two")));
    project.write("a.js", function("two") + OTHER).write("b.js", function("one"));
    assert_eq!(new_findings(&project), NONE);
    project.run(&["baseline", "--prune"]).says("0 added, 0 dropped");
    assert_eq!(new_findings(&project), NONE);
}

#[test]
fn pruning_follows_a_refactoring_and_is_no_weakening_then_or_later() {
    for is_later in [false, true] {
        let project = accepted(NO_CONSOLE, TOTAL);
        move_total(&project);
        if is_later {
            project.commit("move");
        }
        project.run(&["baseline", "--prune"]).says("accepts 1 finding: 0 added, 0 dropped");
        assert!(project.read(BASELINE).contains("b.js"));
        assert_eq!(new_findings(&project), NONE);
    }
}

#[test]
fn a_line_that_is_pointed_at_another_violation_is_a_weakening() {
    let project = accepted(NO_CONSOLE, TOTAL);
    project.remove("a.js").write("b.js", TOTAL.replace("total(", "pay("));
    project.write(BASELINE, project.read(BASELINE).replace("a.js", "b.js"));
    project.check(&["--since", "main"]).exits(1).says("The baseline accepts 1 more finding");
}

#[test]
fn a_line_without_a_site_gets_it_from_history() {
    let project = accepted(NO_CONSOLE, TOTAL);
    let line = project.read(BASELINE);
    let plain = format!("{}}}\n", line.split_once(",\"site\"").unwrap().0);
    project.write(BASELINE, &plain).commit("without a site");
    project.run(&["baseline"]).exits(0);
    assert_eq!(project.read(BASELINE), plain);
    move_total(&project);
    project.commit("move");
    assert_eq!(project.check(&[]).findings(), NONE);
}

#[test]
fn a_teams_own_key_of_that_name_is_kept() {
    let project = accepted(NO_CONSOLE, TOTAL);
    let line = project.read(BASELINE);
    let own = format!("{},\"site\":\"berlin\"}}\n", line.split_once(",\"site\"").unwrap().0);
    project.write(BASELINE, &own).commit("annotate");
    move_total(&project);
    project.run(&["baseline"]).says("0 added, 0 dropped");
    assert_eq!(project.read(BASELINE), own.replace("a.js", "b.js"));
}

#[test]
fn a_deleted_files_line_does_not_pass_to_a_file_that_stood_beside_it() {
    let project = accepted(NO_CONSOLE, "console.log(1);\n");
    project.remove("a.js").commit("delete");
    assert_eq!(new_findings(project.write("b.js", "console.log(1);\n")), ["b.js:1:1 r"]);
}

#[test]
fn a_copy_is_new_even_if_the_original_is_repaired() {
    let project = accepted(NO_CONSOLE, TOTAL);
    edit(&project, "console.log", "logger.info");
    assert_eq!(new_findings(project.write("b.js", TOTAL)), ["b.js:3:3 r"]);
}

#[test]
fn a_callback_that_a_string_names_is_a_definition() {
    let test = |title: &str, body: &str| format!("it('{title}', () => {{\n  go();\n{body}}});\n");
    let call = |what: &str| format!("  console.log(\n    {what},\n  );\n");
    let project = accepted(NO_CONSOLE, &(test("one", &call("1")) + &test("two", "")));
    project.write("a.js", test("one", "") + &test("two", &call("key")) + OTHER);
    assert_eq!(new_findings(&project), ["a.js:6:3 r"]);
    project.write("a.js", test("two", "") + OTHER).write("b.js", test("one", &call("1")));
    assert_eq!(new_findings(&project), NONE);
}

#[test]
fn an_attribute_or_a_doc_comment_moves_with_its_function() {
    for (extension, function) in [
        ("rs", "#[allow(HACK)]\n#[inline]\nfn f() {\n    g();\n}\n"),
        ("go", "// HACK: slow.\n// More.\nfunc f() {\n\tg()\n}\n"),
        ("py", "@HACK\ndef f():\n    g()\n"),
    ] {
        let project = Project::with_matcher("m", "text", "regex = 'HACK'");
        let [from, to] = ["a", "b"].map(|name| format!("{name}.{extension}"));
        project.write(&from, function).write(&to, "").run(&["baseline"]).exits(0);
        project.commit("start");
        assert_eq!(
            new_findings(project.write(&from, "").write(&to, function)),
            NONE,
            "{extension}"
        );
    }
}

#[test]
fn refactorings_in_a_row_stay_accepted() {
    let edit_match = |project: &Project| edit(project, "'total'", "'sum'");
    let rename_function = |project: &Project| edit(project, "function total", "function price");
    let edit_body = |project: &Project| {
        edit(project, "add(cart)", "addUp(cart)");
        edit(project, "return sum", "return +sum");
    };
    let rename_file = |project: &Project| _ = project.git(&["mv", "a.js", "z.js"]);
    let move_function = |project: &Project| {
        project.write("b.js", project.read("a.js").replace(OTHER, "")).write("a.js", OTHER);
    };
    let rows: [[fn(&Project); 2]; 4] = [
        [edit_match, rename_file],
        [edit_match, move_function],
        [rename_function, edit_match],
        [edit_body, move_function],
    ];
    for (row, steps) in rows.into_iter().enumerate() {
        let project = accepted(NO_CONSOLE, TOTAL);
        for step in steps {
            step(&project);
            assert_eq!(new_findings(&project), NONE, "row {row}");
            project.commit("step");
        }
    }
}

#[test]
fn a_change_that_the_baseline_cannot_follow_is_told_so_and_may_update_it() {
    let project = accepted(NO_CONSOLE, TOTAL);
    move_total(&project);
    project.commit("move");
    project.write("b.js", project.read("b.js").replace("function total", "function price"));
    assert_eq!(review(&project), ["stale-baseline"]);
    project.run(&["baseline"]).says("1 added, 1 dropped");
    assert_eq!((new_findings(&project), review(&project)), (vec![], vec![]));
}
