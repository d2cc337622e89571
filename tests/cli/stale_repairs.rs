//! When the repair of a stale reference is safe.

use crate::project::{NONE, Project};

fn lines(name: &str, count: usize) -> String {
    (0..count).map(|number| format!("{name} {number}\n")).collect()
}

/// Guidance at `path` that was true, before `change`.
fn stale(path: &str, text: &str, change: impl Fn(&Project)) -> Project {
    let project = Project::new();
    project.write("src/old/a.ts", lines("a", 40)).write("src/old/b.ts", lines("b", 40));
    project.write("src/old/__init__.py", "").write("src/kept.ts", "1\n");
    project.write("package.json", r#"{"scripts": {"lint": "eslint ."}}"#);
    project.write(path, text).commit("start");
    change(&project);
    project.commit("change");
    project
}

fn moved(to: &str) -> impl Fn(&Project) {
    move |project| _ = project.git(&["mv", "src/old", to])
}

/// The text after `fix`, and after `fix --review`.
fn fixed(project: &Project, path: &str) -> [String; 2] {
    [&["fix"][..], &["fix", "--review"]].map(|args| {
        project.run(args);
        project.read(path)
    })
}

#[test]
fn a_plain_rename_is_safe() {
    let text = "See `src/old/a.ts`, `src/old/`, `src/old/__init__.py` and [b](src/old/b.ts).\n";
    for sentence in text.split(", ") {
        let project =
            stale("AGENTS.md", sentence, |project| moved("lib")(project.write("lib/c.ts", "")));
        assert_eq!(fixed(&project, "AGENTS.md")[0], sentence.replace("src/", "lib/"));
    }
}

#[test]
fn a_split_a_copy_or_a_second_move_waits_for_review() {
    let split = |project: &Project| {
        project.remove("src/old/a.ts").write("src/new/a.ts", lines("a", 24));
    };
    let copied = |project: &Project| {
        project.remove("src/old/a.ts");
        project.write("src/new/a.ts", lines("a", 40)).write("src/other/a.ts", lines("a", 40));
    };
    let twice = |project: &Project| {
        moved("src/between")(project);
        project.commit("first");
        project.git(&["mv", "src/between", "src/new"]);
    };
    let text = "Helpers are in `src/old/a.ts`.\n";
    for change in [&split as &dyn Fn(&Project), &copied, &twice] {
        let project = stale("AGENTS.md", text, change);
        assert_eq!(fixed(&project, "AGENTS.md"), [text.to_owned(), text.replace("old", "new")]);
    }
}

#[test]
fn a_move_into_an_archive_waits_for_review() {
    let text = "Helpers are in `src/old/a.ts`.\n";
    let project = stale("AGENTS.md", text, moved("src/archive"));
    assert_eq!(fixed(&project, "AGENTS.md"), [text.to_owned(), text.replace("old", "archive")]);
}

#[test]
fn an_empty_file_is_not_known_by_its_content() {
    let text = "Register it in `src/old/__init__.py`.\n";
    let project = stale("AGENTS.md", text, |project| {
        project.git(&["rm", "-rq", "src/old"]);
        project.write("tests/search/__init__.py", "");
    });
    assert_eq!(project.check(&[]).messages(), ["`src/old/__init__.py` no longer exists."]);
    assert_eq!(fixed(&project, "AGENTS.md"), [text; 2]);
}

#[test]
fn a_text_that_names_both_is_left() {
    let text = "Import from `src/new/a.ts`, not from `src/old/a.ts`.\n";
    let project = stale("AGENTS.md", "Helpers are in `src/old/a.ts`.\n", moved("src/new"));
    assert_eq!(project.write("AGENTS.md", text).check(&[]).findings(), NONE);

    let text = "Read [one](src/old/a.ts) and [the other](src/new/a.ts).\n";
    assert_eq!(fixed(&stale("AGENTS.md", text, moved("src/new")), "AGENTS.md"), [text; 2]);
}

#[test]
fn a_name_that_would_be_syntax_is_not_written_into_a_command() {
    let path = ".claude/settings.json";
    let text =
        r#"{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"node src/old/a.ts"}]}]}}"#;
    let project = stale(path, text, moved("R&D tools"));
    assert_eq!(project.check(&[]).messages(), ["`src/old/a.ts` has moved to `R&D tools/a.ts`."]);
    assert_eq!(fixed(&project, path), [text; 2]);

    let project = stale("AGENTS.md", "[a](src/old/a.ts)\n", moved("a (b) #1"));
    assert_eq!(fixed(&project, "AGENTS.md")[0], "[a](a%20%28b%29%20%231/a.ts)\n");
}

#[test]
fn a_link_keeps_the_folder_that_it_starts_from() {
    for (path, target) in [
        (".cursor/rules/r.mdc", "mdc:src/old/a.ts"),
        ("docs/AGENTS.md", "../src/old/a.ts"),
        ("docs/AGENTS.md", "/src/old/a.ts"),
    ] {
        let text = format!("---\nalwaysApply: true\n---\nSee [a]({target}).\n");
        let project = stale(path, &text, moved("src/new"));
        assert_eq!(fixed(&project, path)[0], text.replace("old", "new"));
    }
}

#[test]
fn a_script_is_renamed_only_if_one_took_its_place() {
    let text = "Run `npm run lint`.\n";
    for (scripts, expected) in [
        (r#""check": "eslint .""#, "Run `npm run check`.\n"),
        (r#""check": "eslint .", "style": "eslint .""#, text),
    ] {
        let project = stale("AGENTS.md", text, |project| {
            project.write("package.json", format!(r#"{{"scripts": {{{scripts}}}}}"#));
        });
        assert_eq!(fixed(&project, "AGENTS.md")[0], expected);
    }
}

#[test]
fn another_letter_case_may_be_meant() {
    let project = Project::new();
    project.write("tools/report.py", "").write("docs/notes.md", "");
    for text in [
        "TOOLS is the plugin's folder.\n\nRun `TOOLS/report.py`.\n",
        "```sh\nls docs/NOTES.md\nls docs/notes.md\n```\n",
    ] {
        assert_eq!(project.write("AGENTS.md", text).check(&[]).findings(), NONE, "{text}");
    }
    let text = "Read `docs/NOTES.md`.\n";
    project.write("AGENTS.md", text);
    assert_eq!(fixed(&project, "AGENTS.md"), [text, "Read `docs/notes.md`.\n"]);
}

#[test]
fn a_label_that_is_the_path_follows_it() {
    for text in ["[src/old/a.ts](src/old/a.ts)\n", "See [`src/old/a.ts`](src/old/a.ts).\n"] {
        let project = stale("AGENTS.md", text, moved("src/new"));
        assert_eq!(fixed(&project, "AGENTS.md")[0], text.replace("old", "new"));
    }
}
