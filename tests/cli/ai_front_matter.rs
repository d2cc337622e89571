//! `ai/front-matter`.

use crate::agent_tools::{assert_one, verdicts};
use crate::project::{NONE, Project, Run};

const SKILL: &str = ".agents/skills/deploy/SKILL.md";
const CLAUDE_SKILL: &str = ".claude/skills/deploy/SKILL.md";
const CODEX: (&str, &str) = (".codex/config.toml", "");

fn check(path: &str, content: impl AsRef<[u8]>) -> Run {
    let project = Project::new();
    project.write(CODEX.0, CODEX.1).write(path, content).check(&["--select", "ai/front-matter"])
}

fn skill(fields: &str) -> Run {
    check(SKILL, format!("---\n{fields}\n---\nBody.\n"))
}

/// What is said of one file with these fields, beside some empty files.
fn said(path: &str, fields: &str, beside: &[&str]) -> Vec<String> {
    let project = Project::new();
    beside.iter().for_each(|other| _ = project.write(other, ""));
    verdicts(project.write(path, format!("---\n{fields}\n---\nBody.\n")), "ai/front-matter")
}

#[test]
fn a_skill_within_the_limits_is_clean() {
    let description = "é".repeat(1024);
    let fields = format!("name: deploy\ndescription: {description}\nmetadata: {{a: b}}\nmodel: x");
    assert_eq!(skill(&fields).exits(0).findings(), NONE);
    let saved = "\u{feff}---\r\nname: deploy\r\ndescription: >\r\n  It’s: fine\r\n---\r\n";
    assert_eq!(check(SKILL, saved).exits(0).findings(), NONE);
}

#[test]
fn a_breach_weighs_as_much_as_the_tool_in_use_minds_it() {
    let long = format!("name: deploy\ndescription: {}", "x".repeat(1025));
    let cases = [
        ("description: d", "note", "`name` is missing, so strict validators"),
        ("name: deploy\ndescription: ' '", "error", "`description` is empty, so Codex skips"),
        ("name: Deploy\ndescription: d", "note", "only lowercase letters"),
        ("name: de--ploy\ndescription: d", "note", "single inner hyphens"),
        ("name: ship\ndescription: d", "note", "named `ship` and its folder `deploy`"),
        ("name: deploy\ndescription: [a, b]", "error", "`description` must be text"),
        ("name: deploy\nname: deploy\ndescription: d", "error", "given twice"),
        ("name: deploy\ndescription: Use: this", "note", "Put the value in quotes"),
        ("name: deploy\ndescription: Use: this\n  and that", "error", "not valid YAML"),
        ("name: deploy\ndescription: d\nversion: 1", "note", "has no field `version`"),
        (&long, "warning", "more than 1024, so Codex never sees the rest"),
    ];
    for (fields, severity, message) in cases {
        assert_one(&said(SKILL, fields, &[CODEX.0]), severity, message);
    }
}

#[test]
fn a_tool_counts_only_where_the_repository_uses_it() {
    let fields = "name: ship\ndescription: d";
    assert_one(&said(CLAUDE_SKILL, fields, &[]), "note", "strict validators");
    assert_one(&said(CLAUDE_SKILL, fields, &["web/.clinerules/a.md"]), "note", "strict validators");
    assert_one(&said(CLAUDE_SKILL, fields, &[".clinerules/a.md"]), "warning", "Cline skips");
    assert_one(&said(SKILL, fields, &[".clinerules/a.md"]), "error", "Cline skips");
    assert_one(&said(SKILL, "description: d", &["GEMINI.md"]), "error", "Gemini CLI skips");
    assert_one(&said(SKILL, "description: d", &["opencode.json"]), "error", "OpenCode skips");
    assert_one(&said(SKILL, "name: deploy", &[]), "warning", "Codex skips");
}

#[test]
fn a_published_skill_must_satisfy_validators() {
    let (renamed, extra) = ("name: ship\ndescription: d", "name: deploy\ndescription: d\nteam: a");
    let (offered, shipped) = ("skills/deploy/SKILL.md", "kit/skills/deploy/SKILL.md");
    let manifest = ["kit/.claude-plugin/plugin.json"];
    assert_one(&said(offered, renamed, &[]), "warning", "this published skill");
    assert_one(&said(offered, extra, &[]), "warning", "under `metadata`");
    assert_one(&said(shipped, renamed, &manifest), "warning", "this published skill");
    assert_one(&said(shipped, extra, &manifest), "note", "under `metadata`");
    assert_one(&said(shipped, renamed, &[]), "note", "refuse this skill");
    let inner = "skills/outer/deploy/SKILL.md";
    assert_one(&said(inner, renamed, &[]), "warning", "this published skill");
    let all = said(inner, renamed, &["skills/outer/SKILL.md"]);
    assert!(all.iter().any(|it| it.starts_with("note") && it.contains("`ship`")), "{all:?}");
    assert_one(&said("skills/_template/SKILL.md", renamed, &[]), "note", "refuse this skill");
}

#[test]
fn a_skill_is_renamed_only_under_review_and_only_where_its_name_does_harm() {
    let text = "---\nname: ship\ndescription: d\n---\n";
    assert!(check(SKILL, text).json()["findings"][0]["repair"].is_null());
    let run = check("skills/deploy/SKILL.md", text).json();
    assert_eq!(run["findings"][0]["repair"]["safety"], "review");
}

#[test]
fn a_hash_cuts_a_bare_description() {
    let text = "---\nname: deploy\ndescription: Tells the #ops channel. It's late. \n---\n";
    let project = Project::new();
    project.write(CLAUDE_SKILL, text);
    assert_one(
        &verdicts(&project, "ai/front-matter"),
        "warning",
        "Claude Code never sees the rest",
    );
    project.run(&["fix", "--review"]).exits(0);
    assert!(project.read(CLAUDE_SKILL).contains(": 'Tells the #ops channel. It''s late.' \n"));
    for whole in
        ["'Tells #ops'", "Tells C#", "Tells ops # ask Kim", ">\n  Tells #ops", "|\n  a\n#b"]
    {
        let fields = format!("name: deploy\ndescription: {whole}");
        assert_eq!(said(CLAUDE_SKILL, &fields, &[]), NONE, "{whole}");
    }
}

#[test]
fn an_item_of_paths_is_one_glob() {
    let rule = ".claude/rules/a.md";
    assert_one(&said(rule, "paths:\n  - '*.yml, *.yaml'", &[]), "warning", "an item of its own");
    assert_eq!(said(rule, "paths:\n  - '*.{yml,yaml}'", &[]), NONE);
    assert_eq!(said(rule, "paths: '*.yml, *.yaml'", &[]), NONE);
    assert_one(&said(".clinerules/a.md", "paths: '*.yml'", &[]), "warning", "must be a list");
}

#[test]
fn gemini_subagents_are_read_as_its_loader_reads_them() {
    let agent = ".gemini/agents/a.md";
    for sound in [
        "name: a\ndescription: d\nmcp_servers: {}",
        "kind: remote\nname: a\nagent_card_url: https://a.invalid/card",
        "name: a\nagent_card_json: '{}'",
        "- name: a\n  agent_card_url: https://a.invalid\n- name: b\n  agent_card_json: '{}'",
    ] {
        assert_eq!(said(agent, sound, &[]), NONE, "{sound}");
    }
    for (fields, message) in [
        ("name: a\ndescription: d\nmcpServers: {a: {}}", "Write `mcp_servers`"),
        ("name: a\ndescription: d\ncolor: red", "has no field `color`, so Gemini CLI skips"),
        ("name: My Agent\ndescription: d", "only lowercase letters"),
        ("name: a\ndescription: d\ntools: read_file", "must be a list"),
        ("kind: remote\nname: a", "`agent_card_url` is missing"),
        (
            "- name: a\n  agent_card_url: https://a.invalid\n- name: b",
            "`agent_card_url` is missing",
        ),
    ] {
        assert_one(&said(agent, fields, &[]), "error", message);
    }
    check(agent, "Review the diff.\n").exits(1).says("has no front matter");
    assert_eq!(said(".gemini/agents/_draft.md", "color: red", &[]), NONE);
}

#[test]
fn among_claudes_subagents_a_file_without_a_name_is_documentation() {
    let agent = ".claude/agents/a.md";
    assert_eq!(said(agent, "title: How we use agents", &[]), NONE);
    assert_one(&said(agent, "description: d", &[]), "note", "`name` is missing");
    assert_one(&said(agent, "description: d\ntools: Read", &[]), "warning", "Claude Code skips");
}

#[test]
fn a_value_that_runs_over_many_lines_is_one_error() {
    let fields = "name: a\ndescription: Use: this\nuser: \"a\" b\nuser: \"c\" d\n<x>\nnote: 'e'f'";
    let all = said(".claude/agents/a.md", fields, &[]);
    assert_eq!(all.iter().filter(|verdict| !verdict.starts_with("note")).count(), 1, "{all:?}");
}

#[test]
fn front_matter_that_no_tool_will_see_is_explained() {
    check(SKILL, "# Deploy\n").exits(1).says("has no front matter");
    check(SKILL, "").exits(1).says("is empty");
    check(SKILL, "---\nname: deploy\n").exits(1).says("never closed");
    check(SKILL, "<!-- a -->\n---\nname: deploy\n---\n").exits(1).says("only on the first line");
}

#[test]
fn a_stray_colon_is_pointed_at_and_hides_no_other_fault() {
    let run = skill("description: Use when: it's late\nname: ship").exits(0);
    let at = |place| format!("{SKILL}:{place} ai/front-matter");
    assert_eq!(run.findings(), [at("2:22"), at("3:7")]);
    assert_eq!(run.json()["findings"][0]["repair"]["edits"][0]["text"], "'Use when: it''s late'");
}

#[test]
fn what_claude_code_tolerates_is_only_a_note() {
    assert_one(&said(CLAUDE_SKILL, "description: d", &[]), "note", "`name` is missing");
    assert_eq!(
        said(CLAUDE_SKILL, "name: deploy\ndescription: d\nargument-hint: [a] [b]", &[]),
        NONE
    );
}

#[cfg(unix)]
#[test]
fn a_shared_skill_is_reported_once_by_its_strictest_reader() {
    let project = Project::new();
    project
        .write(CODEX.0, CODEX.1)
        .write(SKILL, "---\nname: deploy\n---\n")
        .link(".claude/skills", "../.agents/skills");
    let run = project.check(&["--select", "ai/front-matter"]).exits(1);
    assert_eq!(run.findings(), [format!("{SKILL}:1:1 ai/front-matter")]);
}

#[test]
fn each_tool_has_its_own_fields() {
    let cases = [
        (".claude/rules/a.md", "globs: src/**", "Write `paths`"),
        (".claude/agents/a.md", "name: a\ndescription: d\nallowed-tools: Read", "Write `tools`"),
        (".claude/agents/a.md", "name: a:b\ndescription: d", "skips this subagent"),
        (".claude/commands/a.md", "allowed_tools: Read", "Write `allowed-tools`"),
        (".cursor/rules/a.mdc", "alwaysApply: sometimes", "true or false"),
        (".github/agents/a.agent.md", "name: a", "`description` is missing"),
        (".github/instructions/a.instructions.md", "applyto: '**'", "Write `applyTo`"),
        (".kiro/steering/a.md", "inclusion: fileMatch", "`fileMatchPattern` is missing"),
        (".windsurf/rules/a.md", "trigger: always", "one of: always_on"),
    ];
    for (path, fields, message) in cases {
        let run = check(path, format!("---\n{fields}\n---\n")).says(message);
        assert_eq!(run.findings().len(), 1, "{path}");
    }
    check(".gemini/commands/a.toml", "description = 'd'").exits(1).says("`prompt` is missing");
}

#[test]
fn what_a_tool_reads_leniently_is_left_alone() {
    let cases = [
        (".cursor/rules/a.mdc", "---\ndescription: Use: this\nglobs: *.rs,*.toml\n---\n"),
        (".claude/commands/a.md", "---\nargument-hint: [file] [format]\n---\n"),
        (".claude/agents/README.md", "# Our agents\n"),
        ("tests/fixtures/broken/SKILL.md", "no front matter"),
    ];
    for (path, text) in cases {
        assert_eq!(check(path, text).exits(0).findings(), NONE, "{path}");
    }
}
