//! `sweep.format`, and what commands may write in the copy.
#![cfg(unix)]

use serde_json::Value;

use crate::project::{NO_OLD, Project, Run};
use crate::sweep::candidates;

/// Makes `fresh(1)` of `fresh( 1 )`, and takes a name that starts with a dash for an option.
pub(crate) const TIDY: &str =
    r#"for f in {files}; do t=$(sed 's/( /(/g; s/ )/)/g' "$f") && echo "$t" > "$f"; done"#;

/// A rule whose repair needs [`TIDY`].
pub(crate) fn untidy_rule() -> String {
    NO_OLD.replace("\"fresh($A)\"", "\"fresh( $A )\"")
}

pub(crate) fn settings(format: &str, verify: &str) -> String {
    format!("[sweep]\nformat = '''{format} '''\nverify = '''{verify} '''\n")
}

fn project(format: &str, verify: &str) -> Project {
    let project = Project::new();
    project.rule("no-old", &untidy_rule()).write("goldsweep.toml", settings(format, verify));
    project.write("a.ts", "old(1);\n").write("other.ts", "g( 2 );\n");
    project
}

/// The only candidate of a run with commands, whose patch is then applied.
#[track_caller]
fn applied(project: &Project) -> Value {
    let sweep = project.sweep(&["--run-commands"]);
    let [candidate] = candidates(&sweep) else { panic!("{sweep:#}") };
    project.apply(candidate);
    candidate.clone()
}

#[test]
fn the_formatters_edits_to_the_patched_files_join_the_patch_and_nothing_else_does() {
    let format = format!("{TIDY}; echo 'g(2);' > other.ts; mkdir new; touch stray; chmod +x a.ts");
    let verify = "grep -qF 'fresh(1)' a.ts || grep -q old a.ts && grep -qF '( 2' other.ts && \
        test ! -e stray && test ! -e new";
    let project = project(&format, verify);
    project.commit("start");
    let unformatted = project.sweep(&[]);
    assert!(candidates(&unformatted)[0]["unproved"].to_string().contains("formatter's edits"));
    let candidate = applied(&project);
    assert_eq!(
        [&candidate["verification"], &candidate["formatted"]],
        [&"passed".into(), &Value::Bool(true)]
    );
    assert_eq!(candidate["unproved"], serde_json::json!([]));
    assert_eq!(project.read("a.ts"), "fresh(1);\n");
    assert_eq!(project.git(&["status", "--porcelain"]), "M a.ts");
    assert_eq!(project.git(&["diff", "--summary"]), "");
}

#[test]
fn a_formatter_needs_no_verify() {
    let project = project("", "");
    project.write("goldsweep.toml", format!("[sweep]\nformat = '''{TIDY}'''"));
    assert_eq!(applied(&project)["verification"], "not-run");
    assert_eq!(project.read("a.ts"), "fresh(1);\n");
}

#[test]
fn a_files_name_is_neither_code_nor_an_option() {
    let names = [
        "-n.ts",
        "a b.ts",
        "it's.ts",
        "$(touch ran).ts",
        "`touch ran`\".ts",
        "l\n2.ts",
        "*.ts",
        "é.ts",
    ];
    let project = project("", "");
    names.iter().for_each(|name| _ = project.write(name, "old(1);\n"));
    let log = project.outside("ran");
    let format = format!(r#"echo "{{files}}"; {TIDY}; test ! -e ran || touch {}"#, log.display());
    project.write("goldsweep.toml", settings(&format, "true"));
    assert_eq!(applied(&project)["verification"], "passed");
    names.iter().for_each(|name| assert_eq!(project.read(name), "fresh(1);\n", "{name}"));
    assert!(!log.exists());
}

#[test]
fn a_patch_that_the_formatter_spoils_or_fails_on_is_blamed_and_stays_as_it_was() {
    for (format, reason) in [
        ("echo 'old(1);' > a.ts", "is still in a.ts"),
        ("echo 'old(2);' >> a.ts", "has a finding in a.ts"),
        ("echo 'old(2); // goldsweep: allow no-old -- x' >> a.ts", "new allow"),
        ("echo '(' >> a.ts", "new syntax error"),
        ("rm {files}", "removed a.ts"),
        ("rm a.ts; ln -s other.ts a.ts", "removed a.ts"),
        ("grep -q old {files}", "failed"),
    ] {
        let project = project(format, "true");
        let sweep = project.sweep(&["--run-commands"]);
        let trace = &sweep["failures"][0];
        assert_eq!(trace["stage"], "format", "{format}");
        assert!(trace["reason"].as_str().unwrap().contains(reason), "{trace}");
        assert_eq!(candidates(&sweep)[0]["verification"], "failed");
        project.apply(&candidates(&sweep)[0]);
        assert_eq!(project.read("a.ts"), "fresh( 1 );\n");
    }
}

#[test]
fn a_missing_formatter_blames_no_patch() {
    let project = project("./no-such-formatter {files}", "true");
    project.run(&["sweep", "--run-commands"]).exits(2).says("no-such-formatter");
    assert_eq!(candidates(&project.sweep(&[]))[0]["trace_adjusted"], false);
}

#[test]
fn a_kind_of_file_that_the_formatter_does_not_know_holds_up_no_other() {
    let project = project(&format!("! echo {{files}} | grep -q txt && {TIDY}"), "true");
    let rule = "message = 'm'\ntext.regex = 'old\\(1\\)'\nrepair.replace = 'fresh( 1 )'";
    project.rule("no-old", rule).write("notes.txt", "old(1)\n");
    let candidate = applied(&project);
    assert_eq!(candidate["verification"], "passed");
    assert!(candidate["unproved"].to_string().contains("Some files are not formatted"));
    assert_eq!([project.read("a.ts"), project.read("notes.txt")], ["fresh(1);\n", "fresh( 1 )\n"]);
}

#[test]
fn a_formatter_may_fail_to_say_that_it_changed_a_file() {
    let project = project(&format!("grep -qF '( ' {{files}} || exit 0; {TIDY}; exit 1"), "true");
    assert_eq!(applied(&project)["verification"], "passed");
    assert_eq!(project.read("a.ts"), "fresh(1);\n");
}

#[test]
fn failures_count_for_a_formatted_patch_and_end_when_the_formatter_changes() {
    let project = project(TIDY, "grep -q old a.ts");
    (0..2).for_each(|_| _ = project.sweep(&["--run-commands"]));
    assert!(candidates(&project.sweep(&[])).is_empty());
    project.write("goldsweep.toml", settings("true", "true"));
    assert_eq!(candidates(&project.sweep(&[]))[0]["trace_adjusted"], false);
}

#[test]
fn commands_that_edit_the_files_do_not_verify_the_patch() {
    let tidy = TIDY.replace("{files}", "a.ts");
    for (verify, reason) in [
        (format!(r#"['''{tidy}''', "! grep -qF '( ' a.ts"]"#), Some("changed a.ts")),
        ("'grep -q old a.ts || rm a.ts'".to_owned(), Some("changed a.ts")),
        ("'grep -q old a.ts || echo >> other.ts'".to_owned(), Some("change other.ts")),
        // It does so without the patch too.
        ("'echo >> other.ts; touch built'".to_owned(), None),
    ] {
        let project = project("", "");
        project.write("goldsweep.toml", format!("[sweep]\nverify = {verify}"));
        let candidate = applied(&project);
        assert_eq!(candidate["verification"], reason.map_or("passed", |_| "failed"), "{verify}");
        assert!(candidate["unproved"].to_string().contains(reason.unwrap_or("[]")), "{candidate}");
        assert_eq!(
            [project.read("a.ts"), project.read("other.ts")],
            ["fresh( 1 );\n", "g( 2 );\n"]
        );
    }
}

#[test]
fn the_copy_has_the_submodules_and_no_other_repository() {
    let add = |to: &Project, from: &Project, path| {
        from.commit("start");
        let url = from.root().display().to_string();
        to.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", &url, path]);
    };
    let (library, inner) = (Project::new(), Project::new());
    add(library.write("lib.txt", "lib\n"), inner.write("in.txt", "in\n"), "inner");
    let verify = "cat vendor/lib/lib.txt vendor/lib/inner/in.txt && test ! -e vendor/lib/.git && test ! -e own";
    let project = project("true", verify);
    add(&project, &library, "vendor/lib");
    project.commit("start");
    project.write("own/a.txt", "").git(&["init", "-q", "own"]);
    project
        .run(&["sweep", "--run-commands"])
        .exits(2)
        .says("submodule vendor/lib/inner is not checked out");
    project.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "update",
        "--init",
        "--recursive",
    ]);
    Run::of(project.command().args(["sweep", "--run-commands"])).exits(0).says("verified  Repair");
}
