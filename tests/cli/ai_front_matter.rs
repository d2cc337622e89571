//! `ai/front-matter`.

use crate::project::{NONE, Project, Run};

const SKILL: &str = ".agents/skills/deploy/SKILL.md";

fn check(path: &str, content: impl AsRef<[u8]>) -> Run {
    Project::new().write(path, content).check(&["--select", "ai/front-matter"])
}

fn skill(fields: &str) -> Run {
    check(SKILL, format!("---\n{fields}\n---\nBody.\n"))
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
fn each_breach_of_the_specification_is_an_error() {
    let long = format!("name: deploy\ndescription: {}", "x".repeat(1025));
    let cases = [
        ("description: d", "`name` is missing"),
        ("name: deploy\ndescription: ' '", "`description` is empty"),
        ("name: Deploy\ndescription: d", "only lowercase letters"),
        ("name: de--ploy\ndescription: d", "single inner hyphens"),
        ("name: ship\ndescription: d", "named `ship`, and its folder `deploy`"),
        ("name: deploy\ndescription: [a, b]", "`description` to be text"),
        ("name: deploy\nname: deploy\ndescription: d", "given twice"),
        (&long, "has 1025 characters"),
    ];
    for (fields, message) in cases {
        assert_eq!(skill(fields).exits(1).says(message).findings().len(), 1, "{fields}");
    }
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
    let run = skill("description: Use when: it's late\nname: ship").exits(1);
    let at = |place| format!("{SKILL}:{place} ai/front-matter");
    assert_eq!(run.findings(), [at("2:22"), at("3:7")]);
    assert_eq!(run.json()["findings"][0]["repair"]["edits"][0]["text"], "'Use when: it''s late'");
}

#[test]
fn what_claude_code_tolerates_is_only_a_warning() {
    let run = check(".claude/skills/deploy/SKILL.md", "---\ndescription: d\n---\n").exits(0);
    assert_eq!(run.json()["findings"][0]["severity"], "warning");
}

#[cfg(unix)]
#[test]
fn a_shared_skill_is_reported_once_by_its_strictest_reader() {
    let project = Project::new();
    project.write(SKILL, "---\ndescription: d\n---\n").link(".claude/skills", "../.agents/skills");
    let run = project.check(&["--select", "ai/front-matter"]).exits(1);
    assert_eq!(run.findings(), [format!("{SKILL}:1:1 ai/front-matter")]);
}

#[test]
fn each_tool_has_its_own_fields() {
    let cases = [
        (".claude/rules/a.md", "globs: src/**", "Write `paths`"),
        (".claude/agents/a.md", "name: a\ndescription: d\nallowed-tools: Read", "Write `tools`"),
        (".claude/agents/a.md", "name: a:b\ndescription: d", "skips a subagent"),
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
