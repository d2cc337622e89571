//! Files as people save them.

use crate::project::{NO_CONSOLE, NONE, Project};

const CODE: &str = "// café\nlet é; console.log(\n  é\n);\n";

/// The ways in which editors save one text.
fn savings(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let crlf = text.replace('\n', "\r\n");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{crlf}").encode_utf16().flat_map(bytes).collect()
    };
    vec![
        ("BOM", format!("\u{feff}{text}").into()),
        ("CRLF", crlf.clone().into()),
        ("UTF-16LE", utf16(u16::to_le_bytes)),
        ("UTF-16BE", utf16(u16::to_be_bytes)),
        ("Latin-1", text.chars().map(|c| c as u8).collect()),
    ]
}

fn with_rule() -> Project {
    let project = Project::new();
    project.rule("r", NO_CONSOLE);
    project
}

#[test]
fn every_encoding_gives_the_output_of_the_clean_file() {
    let files = [
        ("a.js", CODE),
        ("goldsweep.toml", "# é\n[rules.r]\nseverity = 'warning'\n"),
        (".goldsweep/rules/t.toml", "message = '''\nNo café\nhere.'''\n[text]\nregex = 'café$'\n"),
        (
            ".claude/skills/demo/SKILL.md",
            "---\nname: Bad_Name\ndescription: Café\n---\nSee [é](missing.md).\n",
        ),
    ];
    let project = with_rule();
    for (path, text) in files {
        project.write(path, text);
    }
    let clean = project.check(&[]);
    assert!(
        clean.findings().contains(&"a.js:2:8 r".to_owned()) && clean.findings().len() >= 4,
        "{clean:?}"
    );
    for (path, text) in files {
        for (name, bytes) in savings(text) {
            assert_eq!(
                project.write(path, bytes).check(&[]).stdout,
                clean.stdout,
                "{path} as {name}"
            );
        }
        project.write(path, text);
    }
}

#[test]
fn columns_count_code_points() {
    assert_eq!(
        with_rule().write("a.js", "'😀漢'; console.log(1)").check(&[]).findings(),
        ["a.js:1:7 r"]
    );
}

#[test]
fn binary_files_are_counted_and_skipped() {
    let project = Project::with_matcher("m", "text", "regex = 'log'");
    let run =
        project.write("a.bin", b"console.log(1)\0\0\x01").write("b.js", "").check(&[]).exits(0);
    assert_eq!(run.json()["summary"]["binary_files"], 1);
}

#[test]
fn deep_nesting_overflows_no_stack() {
    let project = with_rule();
    project
        .write("a.js", format!("x = {}console.log(1){}", "[".repeat(20_000), "]".repeat(20_000)));
    project.write("AGENTS.md", format!("{} text", ">".repeat(20_000)));
    project.rule("deep", "message = 'm'\n[syntax]\nlanguage = 'js'\nrule = { kind = 'program', has = { kind = 'number', stopBy = 'end' } }");
    assert_eq!(project.check(&[]).exits(1).findings(), ["a.js:1:1 deep", "a.js:1:20005 r"]);
    project
        .rule("deep", &format!("x = {}", "[".repeat(20_000)))
        .check(&[])
        .exits(2)
        .says("invalid TOML");
}

#[test]
fn a_file_over_the_limit_is_refused_and_the_others_are_reported() {
    let project = with_rule();
    project.write("big.js", " ".repeat((32 << 20) + 1)).write("a.js", "console.log(1)");
    let run = project.check(&["--fail-on", "never"]).exits(2).says("limits.max_file_size");
    assert_eq!(run.findings(), ["a.js:1:1 r"]);
    assert_eq!(run.problems(), ["too-large big.js"]);
    project.write("goldsweep.toml", "limits.max_file_size = '33 MiB'");
    assert_eq!(project.check(&[]).exits(1).problems(), NONE);
}

#[test]
fn a_large_file_that_no_rule_reads_is_no_problem() {
    let project = with_rule();
    project.write("goldsweep.toml", "limits.max_file_size = 100").write("a.js", "");
    assert_eq!(project.write("big.csv", "1,".repeat(100)).check(&[]).exits(0).problems(), NONE);
}

#[test]
fn a_file_that_takes_too_long_is_refused() {
    let project = with_rule();
    project
        .write("goldsweep.toml", "limits.seconds_per_file = 0")
        .write("a.js", "console.log(1);".repeat(5000));
    assert_eq!(
        project.check(&[]).exits(2).says("limits.seconds_per_file").problems(),
        ["over-limit a.js"]
    );
}
