//! The editor shows what `check` would say.

use serde_json::{Value, json};

use super::client::{Editor, capabilities};
use crate::project::{NO_CONSOLE, NO_OLD, NONE, Project};

fn with_no_old() -> Project {
    let project = Project::new();
    project.rule("no-old", NO_OLD);
    project
}

#[test]
fn unsaved_text_gets_the_findings_that_check_gives_once_it_is_saved() {
    let project = with_no_old();
    project
        .write("goldsweep.toml", "packs = ['garbage']\n[rules.no-console]\nseverity = 'warning'\n");
    project.rule("no-console", NO_CONSOLE);
    project.rule("trial", "message = 'No $0.'\nstatus = 'trial'\n[text]\nregex = 'later'");
    project.rule("note", "message = 'Hm.'\nseverity = 'note'\n[text]\nregex = 'maybe'");
    project.rule("apart", "message = '$FROM uses $TO.'\nfiles = ['ui/**']\n[imports]\nban = ['db/**']\nindirect = true");
    project.rule("raw", "message = 'No raw query.'\n[symbol]\nname = 'query'\nfrom = 'db/pool.ts'");
    project.write("db/pool.ts", "export function query() {}\n").write("lib/mid.ts", "export {};\n");
    project.write("ui/page.ts", "old(1);\n").write("AGENTS.md", "Be brief.\n").commit("start");
    project.run(&["baseline"]).exits(0);

    let page = "import { run } from '../lib/mid';\nold(1);\nold(2); run();\n\
        // goldsweep: allow no-console -- it is a demo\nconsole.log(1);\nconsole.log(2); // later, maybe\n\
        // goldsweep: allow no-old -- stale\nfine();\n";
    let buffers = [
        ("AGENTS.md", "Read [this](docs/gone.md) and [that](lib/new.ts).\n"),
        ("lib/mid.ts", "export { query as run } from '../db/pool';\n"),
        ("lib/new.ts", "old(3);\n"),
        ("ui/page.ts", page),
    ];
    let mut editor = Editor::start(&project);
    buffers.iter().for_each(|(path, text)| _ = editor.open(path, text));
    let mut shown = Vec::new();
    for (path, _) in buffers {
        let describe =
            |it: Value| json!([path, it["code"], it["severity"], it["range"], it["message"]]);
        shown.extend(editor.diagnostics(path).into_iter().map(describe));
    }
    editor.shut_down();

    buffers.iter().for_each(|(path, text)| _ = project.write(path, text));
    let checked = project.check(&[]).exits(1).json();
    let describe = |finding: &Value| {
        let position = |at: &Value| json!({"line": at["line"].as_u64().unwrap() - 1, "character": at["column"].as_u64().unwrap() - 1});
        let evidence = finding["evidence"].as_array().unwrap().iter().map(|it| &it["message"]);
        let mut lines: Vec<_> = [&finding["message"]]
            .into_iter()
            .chain(evidence)
            .map(|it| it.as_str().unwrap())
            .collect();
        let mut severity =
            ["error", "warning", "note"].iter().position(|it| finding["severity"] == *it).unwrap()
                + 1;
        if finding["trial"] == true {
            lines.push("This rule is on trial, and fails no check.");
            severity = 3;
        }
        let range = json!({"start": position(&finding["start"]), "end": position(&finding["end"])});
        json!([finding["path"], finding["rule"], severity, range, lines.join("\n")])
    };
    assert_eq!(shown, Vec::from_iter(checked["findings"].as_array().unwrap().iter().map(describe)));
    assert_eq!(checked["summary"]["baselined"], 1);
    for rule in "ai/dead-link apart raw no-old no-console trial note gc/stale-exemption".split(' ')
    {
        assert!(shown.iter().any(|it| it[1] == rule), "{rule} is not among {shown:?}");
    }
}

#[test]
fn an_edit_in_one_file_changes_the_verdict_on_another_until_it_is_discarded() {
    let project = Project::new();
    project.rule(
        "apart",
        "message = 'm'\nfiles = ['ui/**']\n[imports]\nban = ['db/**']\nindirect = true",
    );
    project.write("ui/a.ts", "import '../mid';\n").write("mid.ts", "").write("db/b.ts", "");
    let mut editor = Editor::start(&project);
    assert_eq!(editor.open_saved("ui/a.ts").open_saved("mid.ts").places("ui/a.ts"), NONE);
    assert_eq!(editor.change("mid.ts", "import './db/b';\n").places("ui/a.ts").len(), 1);
    editor.close("mid.ts").awaits("ui/a.ts", &[]);
}

#[test]
fn positions_follow_the_encoding_line_ends_and_byte_order_mark() {
    let project = with_no_old();
    let text = "\u{feff}'é😀'; old(1);\r\n\r\n'é😀'; old(2);\r\n";
    project.write("a.ts", text);
    let mut editor = Editor::start(&project);
    assert_eq!(editor.open("a.ts", text).places("a.ts"), ["0:8 no-old", "2:7 no-old"]);
    assert_eq!(editor.change("a.ts", &text[3..]).places("a.ts"), ["0:7 no-old", "2:7 no-old"]);
    assert_eq!(editor.change("a.ts", "a;\r old(1);\r").places("a.ts"), ["1:1 no-old"]);

    let mut utf8 = capabilities();
    utf8["general"] = json!({"positionEncodings": ["utf-16", "utf-8"]});
    let mut editor = Editor::with(&project, &utf8);
    assert_eq!(editor.received[0]["result"]["capabilities"]["positionEncoding"], "utf-8");
    assert_eq!(editor.open("a.ts", text).places("a.ts"), ["0:13 no-old", "2:10 no-old"]);
}

#[test]
fn a_uri_is_understood_however_it_is_spelt_and_answered_in_the_same_spelling() {
    let project = with_no_old();
    project.write("a b/é#%[1].ts", "").write("real.ts", "").link("alias.ts", "real.ts");
    project.link("../door", project.root());
    let mut editor = Editor::start(&project);
    let (root, door) = (editor.uri(""), editor.uri(project.outside("door").to_str().unwrap()));
    let root = root.trim_end_matches('/');
    for uri in [
        format!("{root}/a%20b/%c3%a9%23%25%5b1%5d.ts"),
        format!("{root}/a b/é%23%25[1].ts"),
        format!("{}/%72eal.ts", root.replace("file://", "file://localhost")),
        format!("{door}/real.ts"),
        format!("{door}/not/yet/saved.ts"),
        format!("{root}/alias.ts"),
    ] {
        assert_eq!(editor.open(&uri, "old(1);\n").places(&uri), ["0:0 no-old"], "{uri}");
        editor.close(&uri).awaits(&uri, &[]);
    }

    editor.open("real.ts", "old(1);\n").open("alias.ts", "old(1);\n");
    assert_eq!([editor.places("real.ts"), editor.places("alias.ts")], [["0:0 no-old"]; 2]);
    editor.change("alias.ts", "\nold(1);\n");
    assert_eq!(
        [editor.places("real.ts"), editor.places("alias.ts")],
        [["0:0 not-checked"], ["1:0 no-old"]]
    );
}

#[test]
fn what_check_would_not_scan_has_no_findings_and_the_log_says_so() {
    let project = with_no_old();
    project.write("goldsweep.toml", "exclude = ['/made/']\n").write(".gitignore", "dist/\n");
    project.write("dist/a.ts", "old(1);\n").write("made/a.ts", "old(1);\n");
    project.write("../loose.ts", "old(1);\n").write(".git/a.ts", "old(1);\n");
    let (mut editor, loose) = (Editor::start(&project), project.outside("loose.ts"));
    let files = ["dist/a.ts", "dist/new.ts", "made/a.ts", ".git/a.ts", loose.to_str().unwrap()];
    for file in files.into_iter().chain(["untitled:Untitled-1", "git:/a.ts?ref", "file://far/a.ts"])
    {
        assert_eq!(editor.open(file, "old(2);\n").places(file), NONE, "{file}");
        assert_eq!(editor.hover(file, (0, 1)), Value::Null);
        let is_told =
            |it: &Value| it["params"]["message"].as_str().is_some_and(|it| it.contains(file));
        assert!(editor.received.iter().any(is_told), "{file}");
    }
    editor.shut_down();
}

#[test]
fn each_file_is_judged_by_the_rules_of_its_own_root() {
    let (one, plain) = (with_no_old(), Project::plain());
    plain.rule("no-console", NO_CONSOLE);
    one.write("sub/goldsweep.toml", "").write("sub/.goldsweep/rules/inner.toml", NO_OLD);
    let (mut editor, far) = (Editor::start(&one), plain.root().join("src/a.ts"));
    let cases = [
        ("a.ts", "0:0 no-old"),
        ("sub/a.ts", "0:0 inner"),
        (far.to_str().unwrap(), "1:0 no-console"),
    ];
    cases.iter().for_each(|(file, _)| _ = editor.open(file, "old(1);\nconsole.log(1);\n"));
    cases.iter().for_each(|(file, place)| editor.awaits(file, &[place]));
    one.remove("sub/goldsweep.toml");
    editor.awaits("sub/a.ts", &["0:0 no-old"]);
}

#[test]
fn what_could_not_be_checked_is_never_shown_as_clean() {
    let project = with_no_old();
    let mut command = project.command();
    command.env("GOLDSWEEP_PANIC_ON", "boom");
    let mut editor = Editor::spawn(&project, command).initialized(&capabilities());
    assert_eq!(editor.open("a.ts", "old(1 2;\n").places("a.ts")[0], "0:0 syntax-error");
    assert_eq!(editor.change("a.ts", "old(boom);\n").places("a.ts"), ["0:0 internal-error"]);
    let many = editor.change("a.ts", &"old(1);\n".repeat(1003)).diagnostics("a.ts");
    assert_eq!((many.len(), &many[0]["severity"]), (1001, &json!(1)));
    assert!(many[0]["message"].as_str().unwrap().contains("3 more findings"));

    project.write("goldsweep.toml", "[limits]\nmax_file_size = '2 KiB'\n");
    editor.awaits("a.ts", &["0:0 too-large"]);
    project.write(".git/index", "damaged");
    editor.change("a.ts", "fine();\n").until(|editor| {
        editor
            .publications("a.ts")
            .pop()
            .filter(|it| it["diagnostics"][0]["code"] == "git-unavailable")
            .map(drop)
    });
}

#[test]
fn hover_gives_the_rationale_and_the_repository_cannot_put_markup_there() {
    let project = Project::new();
    let rationale =
        "Use `a_b<c>`.\n\n# Big ![x](https://a.invalid/x.png) <img src=x> [run](command:quit)";
    let rule = format!("rationale = '''{rationale}'''\nurl = 'https://a.invalid/why'\n");
    project.rule(
        "r",
        &format!(
            "{rule}message = 'No $0'\n[text]\nregex = 'bad.*'\n[repair]\nguidance = 'Say `good`.'"
        ),
    );
    let mut editor = Editor::start(&project);
    let hover = editor.open("a.txt", "is bad `` *<b>` \\\n").hover("a.txt", (0, 4));
    assert_eq!(hover["kind"], "markdown");
    let (mut text, mut code) = (String::new(), Vec::new());
    for event in pulldown_cmark::Parser::new(hover["value"].as_str().unwrap()) {
        use pulldown_cmark::{Event, Tag};
        match event {
            Event::Text(part) => text += &part.replace('\u{200b}', ""),
            Event::Code(part) => code.push(part.to_string()),
            Event::Start(Tag::Paragraph | Tag::Strong) | Event::End(_) => {}
            other => panic!("{other:?} in {hover}"),
        }
    }
    assert_eq!(code, ["a_b<c>", "good", "goldsweep explain r"]);
    assert!(text.contains("No bad `` *<b>` \\") && text.contains(&rationale[16..]), "{text}");
    assert_eq!(editor.hover("a.txt", (0, 0)), Value::Null);
    assert_eq!(editor.diagnostics("a.txt")[0]["codeDescription"]["href"], "https://a.invalid/why");

    let hover = Editor::with(&project, &json!({})).open("a.txt", "bad").hover("a.txt", (0, 0));
    assert_eq!(hover["kind"], "plaintext");
    assert!(hover["value"].as_str().unwrap().contains("Why: Use `a_b<c>`. # Big ![x]"));
}

#[test]
fn unsaved_text_never_reaches_the_cache() {
    let project = Project::new();
    project.rule("r", "message = 'No $0'\n[text]\nregex = 'mark-[a-z]+'\n[repair]\nreplace = 'x'");
    project.write("a.txt", "mark-saved\n");
    let cached = || {
        let files =
            ignore::WalkBuilder::new(project.outside("cache")).standard_filters(false).build();
        let bytes = files.flatten().flat_map(|file| std::fs::read(file.path()).unwrap_or_default());
        String::from_utf8_lossy(&Vec::from_iter(bytes)).into_owned()
    };
    let mut editor = Editor::start(&project);
    assert_eq!(editor.open_saved("a.txt").places("a.txt"), ["0:0 r"]);
    for lines in 1..5 {
        editor
            .change("a.txt", &"mark-typed\n".repeat(lines))
            .quick_fix("a.txt", 0, "Repair")
            .unwrap();
    }
    editor.shut_down();
    assert!(cached().contains("mark-saved") && !cached().contains("mark-typed"));
    assert_eq!(project.check(&["--select", "r"]).messages(), ["No mark-saved"]);
}
