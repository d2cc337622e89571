//! What each agent tool loads: its files, imports, plugins, settings and hooks.

use crate::project::{NONE, Project};

const DEAD_LINK: &str = "See [the guide](missing.md).\n";
const SETTINGS: &str = ".claude/settings.json";

pub(crate) fn project_with(files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    files.iter().for_each(|(path, text)| _ = project.write(path, text));
    project
}

/// Each finding of `rule`, as its severity and its message.
pub(crate) fn verdicts(project: &Project, rule: &str) -> Vec<String> {
    let report = project.check(&["--select", rule]).json();
    let text = |finding: &serde_json::Value, key: &str| finding[key].as_str().unwrap().to_owned();
    let findings = report["findings"].as_array().unwrap().iter();
    findings.map(|it| format!("{} {}", text(it, "severity"), text(it, "message"))).collect()
}

#[track_caller]
pub(crate) fn assert_one(verdicts: &[String], severity: &str, words: &str) {
    let fits = |one: &String| one.starts_with(severity) && one.contains(words);
    assert!(matches!(verdicts, [one] if fits(one)), "no {severity} with {words}: {verdicts:#?}");
}

fn unloaded(files: &[(&str, &str)]) -> Vec<String> {
    verdicts(&project_with(files), "ai/unloaded")
}

/// The files in which a dead link is found, and which are therefore read.
fn read_among(files: &[(&str, &str)]) -> Vec<String> {
    let findings = project_with(files).check(&["--select", "ai/dead-link"]).findings();
    findings.iter().map(|finding| finding.split(':').next().unwrap().to_owned()).collect()
}

fn hook(entry: &str) -> String {
    format!(r#"{{"hooks": {{"Stop": [{{"hooks": [{entry}]}}]}}}}"#)
}

#[test]
fn every_tool_is_known_by_its_files() {
    for (file, tool) in [
        (".claude/CLAUDE.md", "Claude Code"),
        (".clinerules/a.txt", "Cline"),
        ("AGENTS.override.md", "Codex"),
        (".github/prompts/a.prompt.md", "GitHub Copilot"),
        (".cursor/rules/web/a.mdc", "Cursor"),
        ("web/GEMINI.md", "Gemini CLI"),
        (".junie/guidelines.md", "Junie"),
        (".kiro/steering/a.md", "Kiro"),
        (".opencode/command/a.md", "OpenCode"),
        (".roo/rules/a.md", "Roo Code"),
        (".roo/rules-code/deep/a.txt", "Roo Code"),
        (".roorules", "Roo Code"),
        (".roorules-code", "Roo Code"),
        (".windsurf/workflows/a.md", "Windsurf"),
        ("AGENTS.md", "none found"),
    ] {
        assert_eq!(read_among(&[(file, DEAD_LINK)]), [file]);
        project_with(&[(file, "Hello.\n")]).run(&["init"]).says(&format!("Agent tools: {tool} ("));
    }
    assert_eq!(
        read_among(&[(".clinerules/hooks/a.md", DEAD_LINK), (".github/rules/a.md", DEAD_LINK)]),
        NONE
    );
}

#[test]
fn settings_may_give_instructions_other_names() {
    let files = [("CONTEXT.md", DEAD_LINK), ("web/TEAM.md", DEAD_LINK), ("OTHER.md", DEAD_LINK)];
    let with = |more: &[(&str, &str)]| read_among(&[&files[..], more].concat());
    let gemini = |names| format!(r#"{{"context": {{"fileName": {names}}}}}"#);
    assert_eq!(with(&[]), NONE);
    assert_eq!(with(&[(".gemini/settings.json", &gemini(r#""CONTEXT.md""#))]), ["CONTEXT.md"]);
    let both = gemini(r#"["CONTEXT.md", "TEAM.md"]"#);
    assert_eq!(with(&[(".gemini/settings.json", &both)]), ["CONTEXT.md", "web/TEAM.md"]);

    // Codex falls back on them only in a folder without AGENTS.md.
    let codex =
        (".codex/config.toml", "project_doc_fallback_filenames = ['CONTEXT.md', 'TEAM.md']");
    assert_eq!(with(&[codex, ("AGENTS.md", "Hello.")]), ["web/TEAM.md"]);
    let long = "0123456789abcde\n".repeat(2049);
    let project = project_with(&[codex, ("CONTEXT.md", &long)]);
    assert_one(&verdicts(&project, "ai/budget"), "error", "Codex reads 32768 bytes");
}

#[test]
fn a_limit_weighs_as_much_as_the_signs_of_its_tool() {
    let long = "0123456789abcde\n".repeat(2049);
    for (sign, severity) in [
        ("README.md", "note"),
        (".agents/skills/a/SKILL.md", "warning"),
        (".codex/config.toml", "error"),
    ] {
        let project = project_with(&[("AGENTS.md", &long), (sign, "")]);
        assert_one(&verdicts(&project, "ai/budget"), severity, "Codex reads 32768 bytes");
    }
}

#[test]
fn a_plugin_needs_no_manifest() {
    let hooks = hook(r#"{"command": "${CLAUDE_PLUGIN_ROOT}/bin/gone.sh"}"#);
    let agent = ("kits/a/agents/helper.md", DEAD_LINK);
    assert_eq!(read_among(&[agent]), NONE);
    let files = [agent, ("kits/a/hooks/hooks.json", &hooks)];
    assert_eq!(read_among(&files), [agent.0]);
    assert_one(&verdicts(&project_with(&files), "ai/dead-path"), "error", "`bin/gone.sh`");
    for marketplace in [
        r#"{"plugins": [{"source": {"repo": "a/b"}}, {"source": "./kits/a"}]}"#,
        r#"{"metadata": {"pluginRoot": "./kits"}, "plugins": [{"source": "a"}]}"#,
    ] {
        assert_eq!(
            read_among(&[agent, (".claude-plugin/marketplace.json", marketplace)]),
            [agent.0]
        );
    }
}

#[test]
fn a_manifest_may_name_more_of_a_plugins_files() {
    let manifest = r#"{"commands": ["./extra/"], "hooks": "./more.json"}"#;
    let files = [
        (".claude/plugins/a/.claude-plugin/plugin.json", manifest),
        (".claude/plugins/a/extra/ship.md", DEAD_LINK),
        (".claude/plugins/a/notes/ship.md", DEAD_LINK),
        (".claude/plugins/a/more.json", &hook("{}").replace("Stop", "Halt")),
    ];
    assert_eq!(read_among(&files), [files[1].0]);
    assert_one(&unloaded(&files), "warning", "no event `Halt`");
    assert_one(&unloaded(&[(".claude-plugin/marketplace.json", "{")]), "error", "No tool can load");
}

#[test]
fn settings_are_read_in_their_tools_dialect() {
    let (comment, comma) = ("{\n// Why.\n\"a\": 1}", "{\"a\": 1,}");
    assert_one(&unloaded(&[(SETTINGS, comment)]), "error", "Claude Code cannot load");
    assert_one(&unloaded(&[(SETTINGS, comma)]), "error", "Claude Code cannot load");
    assert_one(&unloaded(&[(".gemini/settings.json", comma)]), "error", "Gemini CLI cannot load");
    assert_eq!(unloaded(&[(".gemini/settings.json", comment), (".vscode/mcp.json", comma)]), NONE);
}

#[test]
fn servers_under_another_tools_key_are_unread() {
    for (file, key) in
        [(".vscode/mcp.json", "mcpServers"), (".mcp.json", "servers"), (SETTINGS, "mcpServers")]
    {
        let text = format!(r#"{{"{key}": {{"a": {{"url": "http://a.invalid"}}}}}}"#);
        assert_one(&unloaded(&[(file, &text)]), "error", "reads MCP servers");
    }
}

#[test]
fn a_plugins_manifest_is_not_held_to_the_rules_of_settings() {
    let manifest =
        r#"{"mcpServers": {"a": {"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/a.js"]}}}"#;
    let files = [("kit/.claude-plugin/plugin.json", manifest)];
    assert_eq!(unloaded(&files), NONE);
    assert_one(&verdicts(&project_with(&files), "ai/dead-path"), "error", "`a.js`");
}

#[test]
fn hooks_that_never_run() {
    let sound = hook(r#"{"type": "command", "command": "true"}"#);
    let commented = sound.replace(r#""Stop""#, r#""_why": {"a": 1}, "note": "b", "Stop""#);
    assert_eq!(unloaded(&[(SETTINGS, &commented), (".codex/hooks.json", &sound)]), NONE);
    for (file, text, severity, words) in [
        (SETTINGS, sound.replace("Stop", "pre-commit"), "warning", "has no event `pre-commit`"),
        (SETTINGS, sound.replace("Stop", "stop"), "warning", "Did you mean `Stop`?"),
        (".gemini/settings.json", sound.clone(), "warning", "Gemini CLI has no event `Stop`"),
        (".cursor/hooks.json", sound.clone(), "warning", "Did you mean `stop`?"),
        (".cursor/hooks.json", sound.replace("Stop", "afterLunch"), "note", "has no event"),
        (
            SETTINGS,
            sound.replace("[{\"hooks", "[{\"matcher\": {\"tool\": \"Bash\"}, \"hooks"),
            "error",
            "whole file",
        ),
        (
            SETTINGS,
            r#"{"hooks": {"Stop": [{"command": "true"}]}}"#.into(),
            "warning",
            "a list named `hooks`",
        ),
        (
            SETTINGS,
            r#"{"hooks": {"Stop": {"command": "true"}}}"#.into(),
            "warning",
            "must be a list",
        ),
    ] {
        assert_one(&unloaded(&[(file, &text)]), severity, words);
    }
}

#[test]
fn a_hooks_script_must_exist_however_it_is_started() {
    let copilot = r#"{"hooks": {"agentStop": [{"exec": "node", "args": ["bin/NAME.js"]}]}}"#;
    for (file, text) in [
        (SETTINGS, hook(r#"{"command": "node ${CLAUDE_PROJECT_DIR:-.}/bin/NAME.js"}"#)),
        (SETTINGS, hook(r#"{"command": "node \"${CLAUDE_PROJECT_DIR:-$(pwd)}/bin/NAME.js\""}"#)),
        (SETTINGS, hook(r#"{"command": "node", "args": ["${CLAUDE_PROJECT_DIR}/bin/NAME.js"]}"#)),
        (".github/hooks/a.json", copilot.to_owned()),
    ] {
        let said = |name| {
            let files = [("bin/here.js", ""), (file, &text.replace("NAME", name))];
            verdicts(&project_with(&files), "ai/dead-path")
        };
        assert_eq!(said("here"), NONE, "{text}");
        assert_one(&said("gone"), "error", "`bin/gone.js`");
    }
}

#[test]
fn any_text_file_may_be_imported() {
    let files = [
        ("CLAUDE.md", "@docs/a.txt\n@NOTES\n@Makefile\n@bin/run\n"),
        ("Makefile", DEAD_LINK),
        ("NOTES", DEAD_LINK),
        ("bin/run", &format!("#!/bin/sh\n{DEAD_LINK}")),
        ("docs/a.txt", DEAD_LINK),
    ];
    assert_eq!(read_among(&files), ["NOTES", "docs/a.txt"]);
    let said =
        |text| verdicts(&project_with(&[("CLAUDE.md", text), ("src/a.rs", "")]), "ai/dead-path");
    for missing in ["@docs/a.txt", "@package.json", "@src/b.rs"] {
        assert_one(&said(missing), "error", &missing[1..]);
    }
    assert_eq!(said("Ask @lead about @app.cell, @types/node and @acme/web3.js."), NONE);
}

#[test]
fn an_import_ends_only_at_a_space() {
    let said = |file, text| {
        unloaded(&[(file, text), ("docs/flow.md", ""), ("docs/team notes.md", ""), ("a.rs", "")])
    };
    assert_one(&said("CLAUDE.md", "See @docs/flow.md: it helps."), "warning", "takes the `:`");
    assert_one(&said("GEMINI.md", "See @docs/flow.md."), "warning", "Gemini CLI takes the `.`");
    assert_one(&said("CLAUDE.md", "See @a.rs, too."), "note", "takes the `,`");
    assert_one(&said("CLAUDE.md", "@docs/team notes.md"), "warning", "its first space");
    for sound in [
        "See @docs/flow.md for more.",
        "See **@docs/flow.md**: it helps.",
        "@docs/flow.md\n\nAs @docs/flow.md, says.",
        "@docs/team\\ notes.md",
        "`@docs/flow.md`, then",
    ] {
        assert_eq!(said("CLAUDE.md", sound), NONE, "{sound}");
    }
    // Nothing expands these.
    assert_eq!(said("AGENTS.md", "See @docs/flow.md: it helps."), NONE);
}

#[test]
fn imports_are_followed_only_so_deep() {
    let project = project_with(&[("CLAUDE.md", "@1.md")]);
    (1..=6).for_each(|hop| _ = project.write(format!("{hop}.md"), format!("@{}.md", hop + 1)));
    let findings =
        project.check(&["--select", "ai/unloaded"]).says("Claude Code follows 4").findings();
    assert_eq!(findings, ["5.md:1:1 ai/unloaded"]);
}

#[cfg(unix)]
#[test]
fn codex_follows_a_link_to_a_skills_folder_and_none_to_its_file() {
    let skill = [("shared/ask/SKILL.md", "---\nname: ask\ndescription: Asks.\n---\n")];
    let said = |link, target| verdicts(project_with(&skill).link(link, target), "ai/unloaded");
    let file = "../../../shared/ask/SKILL.md";
    assert_one(&said(".agents/skills/ask/SKILL.md", file), "warning", "so Codex skips it");
    assert_eq!(said(".agents/skills/ask", "../../shared/ask"), NONE);
    assert_eq!(said(".claude/skills/ask/SKILL.md", file), NONE);
}

#[test]
fn a_skill_in_one_file_loads_only_in_openhands() {
    let flat = (".agents/skills/ship.md", "---\nname: ship\ndescription: Use to ship.\n---\n");
    assert_one(&unloaded(&[flat]), "error", "skips this file");
    assert_eq!(unloaded(&[flat, (".openhands/setup.sh", "make\n")]), NONE);
}
