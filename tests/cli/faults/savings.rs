//! Every kind of file that goldsweep reads, as people save it.

use super::{BASELINE, LEDGER, SKILL};
use crate::project::{NO_OLD, Project};

fn savings(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let crlf = text.replace('\n', "\r\n");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{crlf}").encode_utf16().flat_map(bytes).collect()
    };
    vec![
        ("a BOM and CRLF", format!("\u{feff}{crlf}").into()),
        ("CR", text.replace('\n', "\r").into()),
        ("UTF-16LE", utf16(u16::to_le_bytes)),
        ("UTF-16BE", utf16(u16::to_be_bytes)),
        ("trailing spaces", text.replace('\n', " \t\n").into()),
        ("blank lines", format!("{text}\n \n\n").into()),
        ("no last line end", text.trim_end().into()),
    ]
}

#[test]
fn each_gives_the_result_of_the_clean_file() {
    let project = Project::new();
    let files = [
        (".goldsweep/rules/no-old.toml", NO_OLD),
        (".goldsweep/rules/ban.toml", "message = 'Нет $PACKAGE'\n[dependency]\nban = 'pad'\n"),
        ("goldsweep.toml", "# café\n[rules.ban]\nseverity = 'warning'\n"),
        (
            "package.json",
            "{\n\"scripts\": {\"build\": \"x\"},\n\"dependencies\": {\"pad\": \"1\"}\n}\n",
        ),
        ("Cargo.toml", "[dependencies]\npad = \"1\"\n"),
        ("pyproject.toml", "[project]\ndependencies = [\"pad\"]\n"),
        ("requirements.txt", "pad==1\nother\n"),
        ("go.mod", "module m\nrequire (\n\tpad v1.0.0\n)\n"),
        ("Makefile", "build:\n\ttrue\n"),
        ("CODEOWNERS", "*.ts @équipe\n"),
        ("AGENTS.md", "# 規則\n\n```sh\nmake build\nmake biuld\nnpm run biuld\n```\n"),
        (SKILL, "---\nname: Bad_Name\ndescription: Café\n---\n[a](a.md)\n"),
        (".mcp.json", "{\"mcpServers\": {\n\"a\": {\"command\": \"./gone.sh\"}}}\n"),
        ("../trace.json", "{\"category\": \"no-old\", \"reason\": \"cassé\"}\n"),
    ];
    files.iter().for_each(|(path, text)| _ = project.write(path, text));
    project.write("a.ts", "old(1);\n").run(&["baseline", "--select", "no-old"]).exits(0);
    project.run(&["feedback", "finding", "Remboursé deux fois"]).exits(0);
    let written = [BASELINE, LEDGER].map(|path| (path, project.read(path)));

    let result = |path: &str| match path {
        LEDGER => project.run(&["feedback", "list"]).exits(0).stdout,
        "CODEOWNERS" | "../trace.json" => {
            project.run(&["sweep", "--trace", "../trace.json"]).exits(0).stdout
        }
        _ => project.run(&["--format", "compact"]).stdout,
    };
    for (path, text) in
        files.into_iter().chain(written.iter().map(|file| (file.0, file.1.as_str())))
    {
        let clean = result(path);
        project.write(
            path,
            if path.starts_with(".goldsweep/rules") {
                "message = 'm'\n[text]\nregex = 'pad'"
            } else {
                ""
            },
        );
        assert_ne!(result(path), clean, "{path} has no part in the result");
        for (name, bytes) in savings(text) {
            project.write(path, bytes);
            assert_eq!(result(path), clean, "{path} with {name}");
        }
        project.write(path, text);
    }
}

#[test]
fn a_non_breaking_space_in_front_matter_is_named_and_repaired() {
    let (project, text) = (Project::new(), "---\nname: demo\ndescription: Use it\n---\n");
    project.write(SKILL, text.replace(": Use", ":\u{a0}Use"));
    project
        .check(&["--fail-on", "warning"])
        .exits(1)
        .says("A non-breaking space follows `description:`");
    project.run(&["fix", "--review"]).exits(0);
    assert_eq!(project.read(SKILL), text);
}

#[test]
fn a_trace_may_hold_null_and_a_miscased_event_is_named() {
    let project = Project::new();
    project.rule("no-old", NO_OLD).write("a.ts", "old(1);\n");
    project.write("../t.json", r#"{"category": "no-old", "reason": null}"#);
    assert_eq!(project.sweep(&["--trace", "../t.json"])["candidates"][0]["trace_adjusted"], true);
    project
        .write(LEDGER, r#"{"type": "Finding", "ts": "2026-01-01T00:00:00Z", "severity": "high"}"#);
    project.run(&["coach"]).says("ledger.jsonl:1").says("must be written `finding`");
}
