//! Awkward but ordinary input. Each case plants a call, a bad skill name and a dead link, so that a
//! silent miss shows.

use super::{PATIENT, SKILL, with_rule};
use crate::project::{NONE, Project, Run};

const APP: &str = "src/app.js";
const CODE: &str = "const total = 1;\nconsole.log(total);\n";

fn skill(fields: &str, more: &str) -> String {
    format!(
        "---\nname: Bad_Name\ndescription: Use when a summary is wanted.\n{fields}---\n\
        # Demo\n\nRead the [guide](missing.md).\n{more}"
    )
}

fn planted(code: impl AsRef<[u8]>, skill: impl AsRef<[u8]>) -> Project {
    let project = with_rule();
    project.write("goldsweep.toml", PATIENT).write(APP, code).write(SKILL, skill);
    project
}

/// Asserts that the three faults are found, and the call at `place`.
#[track_caller]
fn finds_all(project: &Project, place: &str) -> Run {
    project.git(&["add", "-f", "."]);
    let run = project.check(&[]);
    let found = run.findings();
    for end in ["SKILL.md:2:7 ai/front-matter", ":18 ai/dead-link", &format!(".js:{place} r")] {
        assert_eq!(found.iter().filter(|it| it.ends_with(end)).count(), 1, "{end}: {found:?}");
    }
    run
}

fn has(run: &Run, problem: &str) -> bool {
    run.problems().iter().any(|listed| listed == problem)
}

#[test]
fn every_encoding_and_line_end() {
    let savings: [fn(&str) -> Vec<u8>; 6] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.chars().map(|c| c as u8).collect(),
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
    ];
    for save in savings {
        let project =
            planted(save("console.log(\n  1\n); // café\n"), save(&skill("", "\nCafé.\n")));
        assert_eq!(finds_all(&project, "1:1").exits(1).findings().len(), 3);
    }
}

#[test]
fn emoji_count_as_one_column() {
    let project = planted("\"😀😀\"; console.log(1);\n", skill("", "\n😀😀 [guide](gone.md)\n"));
    assert!(finds_all(&project, "1:7").findings().contains(&format!("{SKILL}:9:12 ai/dead-link")));
}

#[test]
fn syntax_errors_hide_nothing() {
    let code = "function broken( {\n  const s = `open;\nconsole.log(1);\n";
    let run = finds_all(&planted(code, skill("tags: [one, two\n", "")), "3:1").exits(1);
    assert!(has(&run, "syntax-error src/app.js"));
    let colon = skill("", "").replace("Use when", "Use when asked:");
    finds_all(&planted(CODE, colon), "2:1").exits(1).says("Put the value in quotes");
}

#[test]
#[ignore = "needs a gigabyte of memory"]
fn five_megabytes_on_one_line() {
    let code = "var a=1;".repeat(655_000) + "console.log(1);";
    finds_all(&planted(code, skill("", &"word ".repeat(1_048_000))), "1:5240001").exits(1);
}

#[test]
#[ignore = "needs a gigabyte of memory"]
fn five_megabytes_on_many_lines() {
    let code = "var a = 1;\n".repeat(476_000) + "console.log(1);\n";
    let rows: String = (0..200_000).map(|row| format!("\nRow {row} of the table.\n")).collect();
    finds_all(&planted(code, skill("", &rows)), "476001:1").exits(1);
}

#[test]
fn deep_code_and_quotations() {
    let code = format!("x = {}console.log(1){};\n", "[".repeat(20_000), "]".repeat(20_000));
    let quotation = format!("\n{} text\n", ">".repeat(20_000));
    finds_all(&planted(code, skill("", &quotation)), "1:20005").exits(1);
}

#[test]
fn front_matter_over_a_limit_is_a_problem_and_its_other_fields_are_checked() {
    let aliases = |levels: usize| {
        let row =
            |n: usize| format!("  l{n}: &l{n} [{}]\n", vec![format!("*l{}", n - 1); 9].join(", "));
        format!(
            "metadata:\n  l0: &l0 [a, a, a, a, a, a, a, a, a]\n{}",
            (1..levels).map(row).collect::<String>()
        )
    };
    finds_all(&planted(CODE, skill(&aliases(2), "")), "2:1").exits(1);
    let deep = format!("metadata: {}{}\n", "[".repeat(20_000), "]".repeat(20_000));
    for fields in [aliases(9), deep] {
        let run = finds_all(&planted(CODE, skill(&fields, "")), "2:1").exits(2);
        assert!(has(&run, &format!("over-limit {SKILL}")));
        assert_eq!(run.findings().len(), 3);
    }
}

#[test]
fn symlinks_that_loop_or_dangle() {
    let project = planted(CODE, skill("", ""));
    project.link("src/gone.js", "nowhere.js").link("CLAUDE.md", "AGENTS.md");
    assert!(has(&finds_all(&project, "2:1").exits(1), "not-followed src/gone.js"));
    project.link("src/up", "..").link(".claude/skills/again", ".").link("src/self.js", "self.js");
    let run = finds_all(project.link("AGENTS.md", "CLAUDE.md"), "2:1").exits(1);
    assert!(has(&run, "not-followed src/self.js") && has(&run, "not-followed AGENTS.md"));
}

#[test]
fn guidance_under_two_names_is_reported_once() {
    let project = Project::new();
    project.write("AGENTS.md", "Read the [guide](missing.md).\n").link("CLAUDE.md", "AGENTS.md");
    assert_eq!(project.check(&[]).findings(), ["AGENTS.md:1:18 ai/dead-link"]);
}

#[test]
fn a_tracked_file_that_became_a_fifo() {
    let project = planted(CODE, skill("", ""));
    project.write("pipe.js", "").write("CLAUDE.md", "").commit("start");
    project.remove("pipe.js").remove("CLAUDE.md");
    Run::of(project.program("mkfifo").args(["pipe.js", "CLAUDE.md"])).exits(0);
    let run = project.check(&[]).exits(1);
    assert!(has(&run, "not-a-file pipe.js") && has(&run, "not-a-file CLAUDE.md"));
    assert_eq!(run.findings().len(), 3);
}

#[cfg(target_os = "linux")]
#[test]
fn any_name_of_a_file_or_a_skill() {
    use std::os::unix::ffi::OsStrExt;
    for name in [&b"my file #1 100%"[..], b"two\nlines", b"caf\xe9"] {
        let name = std::path::Path::new(std::ffi::OsStr::from_bytes(name));
        let project = with_rule();
        project.write(name.with_extension("js"), CODE);
        project.write(
            std::path::Path::new(".claude/skills").join(name).join("SKILL.md"),
            skill("", ""),
        );
        finds_all(&project, "2:1").exits(1);
    }
}

#[test]
fn tracked_files_in_ignored_and_hidden_folders() {
    let project = with_rule();
    project.write(".github/scripts/app.js", CODE).write(SKILL, skill("", ""));
    finds_all(&project, "2:1").exits(1);
    finds_all(project.write(".gitignore", ".github/\n.claude/\n"), "2:1").exits(1);
}

#[test]
fn sound_guidance_raises_no_alarm() {
    let project = Project::new();
    let rule =
        "---\ndescription: Style\nglobs: *.ts,*.tsx\nalwaysApply: false\n---\nUse named exports.\n";
    project.write(".cursor/rules/ts.mdc", rule).write("a.ts", "export {};\n");
    project.write("docs/my notes.md", "# Notes\n").write("docs/x.md", "# Top\n").write(
        "CLAUDE.md",
        "See [a](docs/my%20notes.md), [b](<docs/my notes.md>), [c](/docs/x.md#top) and \
        [d](docs/x.md?plain=1).\n\nInstall @types/node.\n\n```md\n[e](sample.md)\n```\n\n\
        Write to team@example.com, add @Override, or ask @lead.\n",
    );
    assert_eq!(project.check(&[]).exits(0).findings(), NONE);
    project.run(&["fix", "--review"]).exits(0);
    assert_eq!(project.read(".cursor/rules/ts.mdc"), rule);
}

#[test]
fn nested_matches_are_each_found() {
    let run = with_rule().write(APP, "console.log(console.log(1));\n").check(&[]);
    assert_eq!(run.findings(), ["src/app.js:1:1 r", "src/app.js:1:13 r"]);
}
