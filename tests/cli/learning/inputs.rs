//! Awkward commits, files and arguments.

use super::{corrected, only_lesson, places, with_one_sibling};
use crate::project::{Project, Run};

#[test]
fn wrong_commits_are_refused_with_the_mend() {
    let project = with_one_sibling(|_| {});
    for (args, said) in [
        (&["HEAD"][..], "no fix commit"),
        (&["HEAD..HEAD"], "no fix commit"),
        (&["HEAD", "HEAD~1"], "does not come after the result"),
        (&["HEAD~1", "nothing"], "no commit `nothing`"),
        (&["HEAD~1...HEAD"], "two dots"),
        (&["HEAD~1", "HEAD", "--transcript", "nowhere"], "cannot read the transcript"),
        (&["--mine", "--since", "last week"], "neither a date nor a commit"),
    ] {
        project.run(&[&["learn"], args].concat()).exits(2).says(said);
    }
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    Project::plain().run(&["learn", "a", "b"]).exits(2).says("not in a git repository");
    Project::new().run(&["learn", "--mine"]).exits(2).says("no commits yet");
}

#[test]
fn files_as_people_save_them_teach_the_same() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 =
        |text: &str| windows(text).encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let project = Project::new();
    project
        .write("ä b.py", utf16("x = 'é'\nold_name(1)\n"))
        .write("c.py", windows("\nold_name(2)\n"))
        .commit("Build");
    project.write("ä b.py", windows("x = 'é'\nnew_name(1)\n")).commit("Correct");
    let lesson = only_lesson(&project, &[]);
    assert_eq!(
        [places(&lesson["instances"]), places(&lesson["siblings"])],
        [["ä b.py:2"], ["c.py:2"]]
    );
}

#[test]
fn a_moved_file_and_a_merged_branch_are_followed() {
    let project = Project::new();
    let body = "a = 1\nb = 2\nc = 3\nd = 4\ne = 5\n";
    project
        .write("a.py", format!("{body}old_name(1)\n"))
        .write("b.py", "old_name(2)\n")
        .commit("Build");
    project.git(&["checkout", "-qb", "fix"]);
    project.remove("a.py").write("lib/a.py", format!("{body}new_name(1)\n")).commit("Correct");
    project.git(&["checkout", "-q", "main"]);
    project.git(&["merge", "-q", "--no-ff", "-m", "Merge", "fix"]);
    assert_eq!(places(&only_lesson(&project, &[])["instances"]), ["lib/a.py:6"]);
}

#[test]
fn a_root_below_the_top_level_sees_only_its_own_files() {
    let project = with_one_sibling(|project| {
        _ = project.write("src/goldsweep.toml", "").write("c.py", "old_name(3)\n")
    });
    let run = Run::of(
        project
            .command()
            .current_dir(project.root().join("src"))
            .args(["learn", "HEAD~1..", "--format", "json"]),
    );
    assert_eq!(places(&run.exits(0).json()["lessons"][0]["siblings"]), ["b.py:1"]);
    assert!(project.root().join("src/.goldsweep/drafts/no-old-name.toml").is_file());
}

#[test]
fn an_edited_draft_is_kept_and_another_fix_takes_another_name() {
    let project = with_one_sibling(|_| {});
    let args = ["learn", "HEAD~1", "HEAD", "--out", "out", "--no-record"];
    let first = project.run(&args).exits(0);
    assert_eq!(project.run(&args).stdout, first.stdout);
    assert!(!project.root().join(".goldsweep").exists());
    let edited = project.read("out/no-old-name.toml") + "# Reviewed.\n";
    project
        .write("out/no-old-name.toml", &edited)
        .run(&args)
        .exits(0)
        .says("Kept out/no-old-name.toml");
    corrected(&project, "Correct", &[("c.py", "old_name(4)\n", "other_name(4)\n")]);
    project.run(&args).exits(0).says("out/no-old-name-2.toml");
    assert_eq!(project.read("out/no-old-name.toml"), edited);
}

#[test]
fn credentials_and_control_characters_are_neither_shown_nor_saved() {
    let token = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    let project = Project::new();
    project.write("b.py", format!("old_name('\u{1b}[2J {token}')\n"));
    let [before, after] =
        ["old_name", "new_name"].map(|name| format!("{name}('{token}')\n{name}(1)\n"));
    corrected(
        &project,
        &format!("Correct \u{1b}[2J\n\nIt leaked {token} once."),
        &[("a.py", &before, &after)],
    );
    let run =
        project.run(&["learn", "HEAD~1", "HEAD", "--prompt", &format!("Use {token}")]).exits(0);
    for text in [
        run.stdout,
        project.read(".goldsweep/drafts/no-old-name.toml"),
        project.read(".goldsweep/ledger.jsonl"),
    ] {
        assert!(!text.contains(&token) && !text.contains('\u{1b}'), "{text}");
    }
}

#[test]
fn a_file_that_cannot_be_compared_is_named() {
    let project = Project::new();
    let nested = |inner: &str| format!("x = {}{inner}{}\n", "[".repeat(3000), "]".repeat(3000));
    corrected(
        &project,
        "Correct",
        &[("a.js", &nested("1"), &nested("2")), ("broken.py", "def (:\nold(", "def (:\nnew(")],
    );
    let run = project.run(&["learn", "HEAD~1", "HEAD", "--format", "json"]).exits(2);
    assert_eq!(run.problems(), ["over-limit a.js"]);
}

#[test]
fn a_manifest_that_does_not_parse_is_named() {
    let project = Project::new();
    let before = r#"{"dependencies": {"moment": "2"}}"#;
    corrected(&project, "Use dayjs", &[("package.json", before, r#"{"dependencies": {"dayjs": "#)]);
    let run = project.run(&["learn", "HEAD~1", "HEAD"]);
    run.exits(0).says("problem[undetermined] package.json: not compared");
}

#[test]
fn a_lost_version_of_guidance_is_not_taken_for_silence() {
    let mut lost = String::new();
    let project = super::with_one_sibling(|project| {
        project.write("AGENTS.md", "Never call `old_name`.\n").commit("Guide");
        lost = project.git(&["rev-parse", "HEAD:AGENTS.md"]);
        project.write("AGENTS.md", "Be brief.\n");
    });
    project.run(&["learn", "HEAD~1", "HEAD"]).exits(0).says("it spoke of this until");
    project.remove(&format!(".git/objects/{}/{}", &lost[..2], lost[2..].trim()));
    project.run(&["learn", "HEAD~1", "HEAD"]).exits(2).says("problem[unreadable] AGENTS.md");
}

#[test]
fn the_repository_says_which_files_teach_nothing() {
    for (attributes, path, lesson_count, said) in [
        ("", "vendor/a.py", 0, "problem[skipped] not compared: the folder name `vendor`"),
        ("vendor/** -linguist-vendored\n", "vendor/a.py", 1, "to 1 source file"),
        ("lib/** linguist-vendored\n", "lib/a.py", 0, "to 0 source files"),
    ] {
        let project = Project::new();
        project.write(".gitattributes", attributes);
        corrected(&project, "Correct the call", &[(path, "old_name(1)\n", "new_name(1)\n")]);
        assert_eq!(super::lessons(&project, &["--no-record"]).len(), lesson_count, "{attributes}");
        project.run(&["learn", "HEAD~1", "HEAD"]).exits(0).says(said);
    }
}
