//! Repairs and allows.

use serde_json::{Value, json};

use super::client::{Editor, capabilities, edited};
use crate::project::{NO_CONSOLE, NO_OLD, NONE, Project};

fn fix_all(editor: &mut Editor, path: &str) -> Option<Value> {
    editor.actions_of(path, (0, 0), json!(["source.fixAll"])).pop()
}

#[test]
fn a_repair_brings_its_import_and_keeps_line_ends_as_fix_does() {
    let project = Project::new();
    let repair = "[repair]\nreplace = 'logger.info($$$ARGS)'\nimport = { name = 'logger', from = 'src/log.ts' }";
    project.rule("no-console", &format!("{NO_CONSOLE}{repair}"));
    project.write("src/log.ts", "export const logger = {};\n");
    let mut editor = Editor::start(&project);
    for text in ["f('😀'); console.log('é');\n", "\u{feff}f('😀'); console.log('é');\r\ng();\r\n"]
    {
        let action = editor.open("src/a.ts", text).quick_fix("src/a.ts", 0, "Repair").unwrap();
        assert_eq!(action["title"], "Repair no-console (review the result)");
        assert_eq!(editor.apply(&action).places("src/a.ts"), NONE);
        project.write("src/a.ts", text).run(&["fix", "--review"]).exits(0);
        assert_eq!(editor.text("src/a.ts"), project.read("src/a.ts"));
        assert!(project.read("src/a.ts").contains("import { logger }"));
        editor.close("src/a.ts");
    }
}

#[test]
fn a_file_that_is_not_utf_8_on_disk_is_repaired_as_the_editor_decoded_it() {
    let project = Project::new();
    let text = "f('café'); old('é');\n";
    let wide: Vec<_> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    project
        .rule("no-old", NO_OLD)
        .write("wide.ts", wide)
        .write("latin.ts", b"f('caf\xe9'); old('\xe9');\n");
    let mut editor = Editor::start(&project);
    for path in ["wide.ts", "latin.ts"] {
        assert_eq!(editor.open(path, text).places(path), ["0:11 no-old"]);
        let action = editor.quick_fix(path, 0, "Repair").unwrap();
        assert_eq!(editor.apply(&action).text(path), "f('café'); fresh('é');\n");
    }
}

#[test]
fn a_repair_that_fails_its_proof_has_no_edit() {
    let project = Project::new();
    project.rule("no-old", NO_OLD).rule("no-fresh", "message = 'm'\n[text]\nregex = 'fresh\\(2'");
    let text = "old(1);\nold(2);\n";
    let mut editor = Editor::start(&project);
    assert_eq!(
        editor.open("a.ts", text).quick_fix("a.ts", 0, "Repair").unwrap()["isPreferred"],
        true
    );
    assert_eq!(editor.quick_fix("a.ts", 1, "Repair"), None);
    // Editors disagree on where the lines of this text are.
    assert_eq!(
        editor.change("a.ts", "a;\rb;\nold(1);\n").actions_of("a.ts", (2, 0), Value::Null),
        [""; 0]
    );

    let mut explaining = capabilities();
    explaining["textDocument"]["codeAction"] = json!({"disabledSupport": true});
    let action = Editor::with(&project, &explaining)
        .open("a.ts", text)
        .quick_fix("a.ts", 1, "Repair")
        .unwrap();
    assert_eq!(action["disabled"]["reason"], "The repair is refused: it would break `no-fresh`.");
    assert_eq!(action["edit"], Value::Null);
}

#[test]
fn fix_all_makes_only_the_safe_repairs_of_new_findings_in_one_file() {
    let project = Project::new();
    let like = |name: &str| NO_OLD.replace("old(", &format!("{name}("));
    project
        .rule("no-old", NO_OLD)
        .rule("unsure", &like("unsure").replace("\"safe\"", "\"review\""));
    project.rule("trial", &format!("status = 'trial'{}", like("tried")));
    project.write("a.ts", "old(0);\n").run(&["baseline"]).exits(0);
    project.write("b.ts", "old(1);\n");
    let mut editor = Editor::start(&project);
    editor.open("a.ts", "old(0);\nold(old(1)); unsure(2);\ntried(3); old(4);\n");
    let action = fix_all(&mut editor, "a.ts").unwrap();
    assert_eq!(action["kind"], "source.fixAll.goldsweep");
    let repaired = "old(0);\nfresh(fresh(1)); unsure(2);\ntried(3); fresh(4);\n";
    assert_eq!(editor.apply(&action).text("a.ts"), repaired);
    assert_eq!(fix_all(&mut editor, "a.ts"), None);
    assert_eq!(project.read("b.ts"), "old(1);\n");
    editor.open(".goldsweep/rules/no-old.toml", &NO_OLD.replace("fresh($A)", "fre($A)"));
    assert_eq!(fix_all(editor.open_saved("b.ts"), "b.ts"), None);

    let action = fix_all(Editor::with(&project, &json!({})).open_saved("b.ts"), "b.ts").unwrap();
    assert_eq!(edited("old(1);\n", &action["edit"]["changes"][editor.uri("b.ts")]), "fresh(1);\n");
}

#[test]
fn a_repair_may_delete_a_file_unless_that_has_unsaved_text() {
    let project = Project::new();
    project
        .write("goldsweep.toml", "packs = ['garbage']\n")
        .write("package.json", r#"{"private": true}"#);
    let helper = "export function formatPrice(cents: number) {\n  return cents / 100;\n}\n";
    project.write("src/price.ts", helper);
    project
        .write("src/main.ts", "import { formatPrice } from './price';\nformatPrice(1);\n")
        .commit("start");
    project.write("src/main.ts", "run();\n").commit("Show no price");
    project.link("../door", project.root());
    let mut editor = Editor::start(&project);
    editor.root = project.outside("door");
    assert_eq!(
        editor.open("src/price.ts", &format!("{helper}// A thought.\n")).quick_fix(
            "src/price.ts",
            0,
            "Repair"
        ),
        None
    );
    let action =
        editor.change("src/price.ts", helper).quick_fix("src/price.ts", 0, "Repair").unwrap();
    assert!(action["title"].as_str().unwrap().contains("deletes src/price.ts"), "{action}");
    assert_eq!(fix_all(&mut editor, "src/price.ts"), None);
    let mut modest = Editor::with(&project, &json!({}));
    assert_eq!(modest.open_saved("src/price.ts").quick_fix("src/price.ts", 0, "Repair"), None);
    editor.apply(&action);
    assert!(!project.root().join("src/price.ts").exists());
}

#[test]
fn a_repair_reaches_other_files_whether_they_are_open_or_not() {
    let project = Project::new();
    let helper = |name: &str| {
        format!(
            "package main\n\nfunc {name}(items []int, limit int) int {{\n\ttotal := 0\n\
            \tfor _, item := range items {{\n\t\tif item > limit {{\n\t\t\ttotal += item * 2\n\
            \t\t}}\n\t}}\n\treturn total\n}}\n"
        )
    };
    let user = |call: &str| format!("package main\r\n\r\nvar _ = {call}(nil, 2)\r\n");
    project.write("goldsweep.toml", "packs = ['garbage']\n").write("go.mod", "module m\n");
    project.write("a.go", helper("sumAbove"));
    project.write("main.go", user("sumAbove") + &"var _ = sumAbove(nil, 3)\r\n".repeat(3));
    project.commit("start");
    project.write("b.go", helper("addAbove") + "\nvar one = 1\n").write("c.go", user("addAbove"));
    project.link("../door", project.root());
    let mut editor = Editor::start(&project);
    editor.root = project.outside("door");
    editor.open_saved("b.go").open("d.go", "").change("d.go", &user("addAbove"));
    let action = editor.quick_fix("b.go", 2, "Repair").unwrap();
    assert!(action["title"].as_str().unwrap().ends_with("edits c.go; edits d.go)"), "{action}");
    assert_eq!(action["edit"]["documentChanges"][1]["textDocument"]["uri"], editor.uri("c.go"));
    assert_eq!(editor.apply(&action).text("b.go"), "package main\n\nvar one = 1\n");
    assert_eq!(
        [editor.text("d.go").to_owned(), project.read("c.go")],
        [user("sumAbove").as_str(); 2]
    );
}

#[test]
fn an_allow_covers_nothing_until_its_reason_is_written() {
    let project = Project::new();
    project.rule("no-old", NO_OLD).write("a.ts", "");
    let mut editor = Editor::start(&project);
    let action =
        editor.open("a.ts", "{\r\n  old(1);\r\n}\r\n").quick_fix("a.ts", 1, "Allow").unwrap();
    let text = editor.apply(&action).text("a.ts").to_owned();
    assert_eq!(text, "{\r\n  // goldsweep: allow no-old -- \r\n  old(1);\r\n}\r\n");
    assert_eq!(editor.places("a.ts"), ["1:5 gc/stale-exemption", "2:2 no-old"]);
    assert_eq!([1, 2].map(|line| editor.quick_fix("a.ts", line, "Allow")), [None, None]);
    project.write("a.ts", &text).check(&[]).exits(1).says("it gives no reason");

    let text = text.replace("-- ", "-- the new one is too slow");
    assert_eq!(editor.change("a.ts", &text).places("a.ts"), NONE);
    project.write("a.ts", &text).check(&[]).exits(0);

    project.rule("no-old", &format!("allow = false{NO_OLD}"));
    assert_eq!(editor.change("a.ts", "old(1);\n").quick_fix("a.ts", 0, "Allow"), None);
}

#[test]
fn an_allow_is_a_comment_of_the_language_in_its_place_or_is_not_offered() {
    // What stands between « and » is inserted, with the directive for §.
    let cases = [
        ("a.py", "if a:\n«    # §\n»    BAD\n"),
        ("a.go", "package a\n\n«// §\n»var a = BAD\n"),
        ("a.lua", "«-- §\n»a = BAD\n"),
        ("a.sql", "«-- §\n»select BAD;\n"),
        ("a.css", "a {\n«  /* § */\n»  color: BAD;\n}\n"),
        ("a.yml", "a:\n«  # §\n»  b: BAD\n"),
        ("a.toml", "«# §\n»a = 'BAD'\n"),
        ("a.jsonc", "{\n«// §\n»\"a\": \"BAD\"}\n"),
        ("a.tsx", "const a = <p>\n«  {/* § */}\n»  <b>{BAD}</b>\n</p>;\n"),
        ("a.vue", "<template>\n«  <!-- § -->\n»  <p>BAD</p>\n</template>\n"),
        ("b.vue", "<script>\n«// §\n»BAD;\n</script>\n"),
        ("a.html", "<div>\n«<!-- § -->\n»<p>BAD</p>\n</div>\n"),
        ("a.ts", "«// §\n»// @ts-expect-error\nBAD;\n"),
        ("a.md", "One.\n\n«<!-- § -->\n»BAD\n"),
        ("b.md", "One\nBAD« <!-- § -->»\n"),
        ("c.md", "| a |\n|---|\n| b |\n| BAD« <!-- § -->» |\n"),
        ("d.md", "---\n«# §\n»a: BAD\n---\n"),
        ("tool", "#!/bin/sh\n«# §\n»echo BAD\n"),
        ("a.json", "{\n\"a\": \"BAD\"}\n"),
        ("a.txt", "BAD\n"),
        ("a.unknown", "BAD\n"),
        ("a.mdx", "One.\n\nBAD\n"),
        ("e.md", "```\nBAD\n```\n"),
        ("b.ts", "const a = `\nBAD`;\n"),
        ("b.tsx", "const a = <p>\n  one\n  BAD\n</p>;\n"),
        ("b.yml", "a: |\n  b\n  BAD\n"),
        ("a.sh", "echo \\\n  BAD\n"),
        ("b.sh", "#!/bin/BAD\n"),
        ("a.xml", "<a\n  b='BAD'/>\n"),
        ("b.xml", "<a>\n«  <!-- § -->\n»  <b>BAD</b>\n</a>\n"),
    ];
    let project = Project::with_matcher("m", "text", "regex = 'BAD'");
    let mut editor = Editor::start(&project);
    let (inserted, mut wrong) = (regex::Regex::new("«[^»]*»").unwrap(), Vec::new());
    for (path, case) in cases {
        let before = inserted.replace(case, "");
        let line = before[..before.find("BAD").unwrap()].matches('\n').count() as u32;
        assert!(
            editor.open(path, &before).places(path).iter().any(|it| it.ends_with(" r")),
            "{path}"
        );
        editor.quick_fix(path, line, "Allow").inspect(|action| _ = editor.apply(action));
        let allow =
            format!("goldsweep: allow r {} ", if path.ends_with("xml") { "—" } else { "--" });
        let after = editor.text(path).to_owned();
        if after != case.replace(['«', '»'], "").replace('§', &allow) {
            wrong.push((path, after));
        } else if case.contains('§') {
            assert!(editor.places(path).iter().any(|it| it.ends_with(" r")), "{path}");
            assert_eq!(
                editor.change(path, &after.replace(&allow, &format!("{allow}so"))).places(path),
                NONE,
                "{path}"
            );
        }
        editor.close(path);
    }
    assert_eq!(wrong, []);
}

#[test]
fn a_finding_about_a_whole_file_gets_an_allow_below_the_shebang() {
    let project = Project::new();
    project.rule("r", "message = 'm'\nfiles = ['*.sh']\n[layout]\nforbid = true");
    let mut editor = Editor::start(&project);
    let action = editor.open("a.sh", "#!/bin/sh\nls\n").quick_fix("a.sh", 0, "Allow").unwrap();
    assert_eq!(
        editor.apply(&action).text("a.sh"),
        "#!/bin/sh\n# goldsweep: allow-file r -- \nls\n"
    );
}
