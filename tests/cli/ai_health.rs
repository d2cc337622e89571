//! What is loaded, repeated, contradicted or vague in the AI layer.

use crate::agent_tools::{assert_one, project_with, verdicts};
use crate::project::{NONE, Project};

fn found(rule: &str, files: &[(&str, &str)]) -> Vec<String> {
    let project = Project::new();
    files.iter().for_each(|(path, text)| _ = project.write(path, text));
    let findings = project.check(&["--select", rule]).findings();
    findings.iter().map(|finding| finding.split(' ').next().unwrap().to_owned()).collect()
}

#[test]
fn the_codex_budget_is_for_a_folders_whole_chain() {
    let half = "0123456789abcde\n".repeat(1024);
    let more = format!("{half}x\n");
    let files = [
        ("AGENTS.md", &*half),
        ("a/AGENTS.md", &half),
        ("b/AGENTS.md", &more),
        ("b/c/AGENTS.md", "x"),
    ];
    assert_eq!(found("ai/budget", &files), ["b/AGENTS.md:1025:1"]);
}

#[test]
fn misplaced_guidance_is_unloaded_unless_other_guidance_points_to_it() {
    let files = [
        (".claude/skills/ship.md", "---\nname: ship\n---\n"),
        (".claude/settings.json", "{\n\"hooks\": }"),
        (".cursor/rules/a.md", "x"),
        (".cursor/rules/b.md", "x"),
        ("AGENTS.md", "Read .cursor/rules/b.md first."),
        ("CLAUDE.md", "@AGENTS.md"),
    ];
    assert_eq!(
        found("ai/unloaded", &files),
        [".claude/settings.json:2:10", ".claude/skills/ship.md:1:1", ".cursor/rules/a.md:1:1"]
    );
}

#[test]
fn copies_may_differ_in_the_name_of_their_tool_and_in_nothing_else() {
    let text = "Notes for Codex.\nUse tabs.\nTest first.\nName things well.\nCommit often.\n";
    let copy = text.replace("Codex", "Claude Code");
    assert_eq!(found("ai/duplicate", &[("AGENTS.md", text), ("CLAUDE.md", &copy)]), NONE);
    let drifted = copy.replace("tabs", "spaces");
    assert_eq!(
        found("ai/duplicate", &[("AGENTS.md", text), ("CLAUDE.md", &drifted)]),
        ["CLAUDE.md:2:1"]
    );
}

#[test]
fn a_copy_that_differs_on_purpose_is_only_a_note() {
    let text = "Use tabs.\nTest first.\nName things well.\nCommit often.\nAsk early.\nLint last.\n";
    let said = |original: &str, (path, copy): (&str, &str)| {
        verdicts(&project_with(&[(original, text), (path, copy)]), "ai/duplicate")
    };
    let changed = text.replace("tabs", "spaces");
    assert_one(&said("AGENTS.md", ("CLAUDE.md", &changed)), "warning", "has drifted");
    let declared = format!("<!-- Adapted from AGENTS.md. -->\n{changed}");
    let extended = format!("{text}\n## In Claude Code\n\nPlan first.\n");
    for copy in [declared, extended] {
        assert_one(&said("AGENTS.md", ("CLAUDE.md", &copy)), "note", "has drifted");
    }
    let command = (".cursor/commands/a.md", &*changed);
    assert_one(&said(".claude/commands/a.md", command), "note", "has drifted");

    let (original, copy) = (".agents/skills/a/SKILL.md", ".claude/skills/a/SKILL.md");
    assert_one(&said(original, (copy, &changed)), "note", "has drifted");
    let text: String = (0..9).map(|step| format!("Take step {step}.\n")).collect();
    let longer = format!("{text}Sign it.\nTag it.\nPush it.\n");
    let said = |other| verdicts(&project_with(&[(other, &text), (copy, &longer)]), "ai/duplicate");
    assert_one(&said(original), "warning", "3 lines only here");
    assert_eq!(said("docs/fr/skills/a/SKILL.md"), NONE);
}

#[test]
fn repeating_is_a_warning_only_where_much_is_always_loaded_twice() {
    let passage =
        |n| format!("Before step {n}, run the whole test suite and then run the linter too.\n\n");
    let three: String = (1..=3).map(passage).collect();
    let said = |first: &str, (path, text): (&str, &str)| {
        verdicts(
            &project_with(&[(first, &format!("# Shop\n\nHello.\n\n{three}")), (path, text)]),
            "ai/duplicate",
        )
    };
    assert_one(&said("AGENTS.md", ("web/AGENTS.md", &three)), "warning", "is loaded too");
    let always = format!("---\nalwaysApply: true\n---\n{three}");
    assert_one(&said(".cursorrules", (".cursor/rules/a.mdc", &always)), "warning", "is loaded too");
    for (first, path, text) in [
        ("AGENTS.md", "web/AGENTS.md", passage(1)),
        ("AGENTS.md", "web/AGENTS.md", format!("This is a copy of the top one.\n\n{three}")),
        ("AGENTS.md", "templates/web/AGENTS.md", three.clone()),
        ("AGENTS.md", "docs/fr/AGENTS.md", format!("# Shop\n\nBonjour.\n\n{three}")),
        (".cursorrules", ".cursor/rules/a.mdc", always.replace("true", "false")),
        (".roorules", ".roo/rules-debug/a.md", three.clone()),
    ] {
        assert_one(&said(first, (path, &text)), "note", "This repeats");
    }
}

#[test]
fn opposite_demands_that_may_each_have_their_case_are_only_a_note() {
    let said = |files: &[(&str, &str)]| verdicts(&project_with(files), "ai/contradiction");
    let (always, never) = ("Always mock the database.\n", "Never mock the database.\n");
    assert_one(&said(&[("AGENTS.md", always), ("b/AGENTS.md", never)]), "warning", "is required");
    let sections = format!("## Unit tests\n\n{always}\n## Slow tests\n\n{never}");
    assert_one(&said(&[("AGENTS.md", &sections)]), "note", "is required");
    let confined = format!("## When you test migrations\n\n{never}");
    assert_one(&said(&[("AGENTS.md", always), ("b/AGENTS.md", &confined)]), "note", "is required");
}

#[test]
fn a_value_that_may_be_a_sample_is_only_a_note() {
    let header = "Authorization: Bearer q7Zx4Lm9Rt2Vb8Nc5Kd3Hs6W";
    let said = |files: &[(&str, &str)]| verdicts(&project_with(files), "ai/secret");
    assert_one(&said(&[("AGENTS.md", header)]), "warning", "bearer token");
    assert_one(&said(&[("AGENTS.md", &format!("{header}..."))]), "note", "bearer token");
    let bundle = [("skills/a/SKILL.md", ""), ("skills/a/references/api.md", header)];
    assert_one(&said(&bundle), "note", "bearer token");
    assert_one(&said(&[("skills/a/SKILL.md", header)]), "note", "bearer token");
}

#[test]
fn opposite_demands_clash_only_where_scopes_overlap() {
    let (always, never) = ("- **Always** mock the database.\n", "Do not mock the database.\n");
    assert_eq!(found("ai/contradiction", &[("a/AGENTS.md", always), ("b/AGENTS.md", never)]), NONE);
    assert_eq!(
        found("ai/contradiction", &[("AGENTS.md", always), ("b/AGENTS.md", never)]),
        ["b/AGENTS.md:1:1"]
    );
    let qualified = "Never mock the database in end-to-end tests.\n";
    assert_eq!(
        found("ai/contradiction", &[("AGENTS.md", always), ("b/AGENTS.md", qualified)]),
        NONE
    );
}

#[test]
fn a_rival_package_manager_or_test_runner_clashes() {
    let manifest = ("package.json", r#"{"devDependencies": {"vitest": "3"}}"#);
    let guidance = ("AGENTS.md", "Run `npm i -g x`.\n\nRun `yarn install`.\n\nRun `npx jest`.\n");
    assert_eq!(
        found("ai/contradiction", &[manifest, guidance, ("bun.lock", "")]),
        ["AGENTS.md:3:6", "AGENTS.md:5:6"]
    );
    assert_eq!(
        found("ai/contradiction", &[guidance, ("bun.lock", ""), ("docs/yarn.lock", "")]),
        NONE
    );
}

#[test]
fn a_sentence_is_vague_only_if_nothing_makes_it_concrete() {
    let text = "- Write clean, readable code.\n- Follow best practices:\n  - Pin versions.\n- Handle `None` properly.\n";
    assert_eq!(found("ai/vague", &[("AGENTS.md", text)]), ["AGENTS.md:1:3"]);
}

#[test]
fn a_regression_case_needs_its_sections_and_a_live_hook() {
    let case = "# Regression: x\n\n## Prompt fragment\n\nFix.\n\n## Framework hook\n\n- `docs/gone.md`\n- `<project-local>/a.md`\n";
    assert_eq!(
        found("ai/regression-case", &[("regressions/x.md", case)]),
        ["regressions/x.md:1:1", "regressions/x.md:9:4"]
    );
}

const DEAD_LINK: &str = "See [the guide](missing.md).\n";

#[test]
fn guidance_that_a_folder_name_hides_is_named() {
    for (file, other) in [
        ("apps/vendor/AGENTS.md", None),
        ("services/db-snapshots/AGENTS.md", None),
        ("evals/.claude/commands/run.md", None),
        ("apps/vendor/guide.md", Some(("AGENTS.md", "Read [this](apps/vendor/guide.md)."))),
        ("skills/a/golden/guide.md", Some(("skills/a/SKILL.md", "Hello."))),
    ] {
        let project = Project::new();
        project.write("CLAUDE.md", "Hello.\n").write(file, DEAD_LINK);
        other.iter().for_each(|(path, text)| _ = project.write(path, text));
        project.commit("start");
        let check = || project.check(&["--select", "ai/dead-link"]);
        assert_eq!(check().exits(0).says(&format!("`{file}`")).problems(), ["skipped"]);
        assert_eq!(project.check(&["CLAUDE.md"]).problems(), NONE, "{file}");
        project.write("goldsweep.toml", format!("exclude = ['{file}']"));
        assert_eq!(check().exits(0).problems(), NONE, "{file}");
        project.write("goldsweep.toml", format!("guidance = ['{file}']"));
        assert_eq!(check().exits(1).problems(), NONE, "{file}");
    }
}

#[test]
fn what_the_repository_says_of_a_folder_needs_no_notice() {
    let project = Project::new();
    for folder in ["apps/vendor", "lib/theirs", "node_modules/a", "tests/fixtures/a"] {
        project.write(format!("{folder}/AGENTS.md"), DEAD_LINK);
    }
    let attributes = "apps/vendor/** -linguist-vendored\nlib/theirs/** linguist-vendored\n";
    project.write(".gitattributes", attributes).commit("start");
    let run = project.check(&[]);
    assert_eq!(run.findings(), ["apps/vendor/AGENTS.md:1:17 ai/dead-link"]);
    assert_eq!(run.problems(), NONE);
}

#[test]
fn many_skipped_files_are_one_problem() {
    let project = Project::new();
    (0..40)
        .for_each(|at| _ = project.write(format!("p{}/golden/{at}/AGENTS.md", at % 8), DEAD_LINK));
    project.write("AGENTS.md", "Hello.\n").commit("start");
    let run = project.check(&[]).exits(0).says("40 guidance files not checked").says("and 35 more");
    assert_eq!(run.problems(), ["skipped"]);
    assert_eq!(project.write("AGENTS.md", "Hi.\n").check(&["--since", "HEAD"]).problems(), NONE);
}

#[test]
fn an_imported_source_file_is_in_both_layers() {
    let project = Project::new();
    for layer in ["ai", "code"] {
        project.rule(
            layer,
            &format!(
                "message = 'No.'\nlayer = '{layer}'\nfiles = ['src/']\n[text]\nregex = 'TODO'"
            ),
        );
    }
    project.write("CLAUDE.md", "See @src/a.js and @src/notes.md\n");
    let run = project.write("src/a.js", "TODO\n").write("src/notes.md", "TODO\n").check(&[]);
    assert_eq!(run.findings(), ["src/a.js:1:1 ai", "src/a.js:1:1 code", "src/notes.md:1:1 ai"]);
}

#[test]
fn a_skills_tests_need_no_mention() {
    let files = ["SKILL.md", "scripts/test_run.py", "scripts/tests/run.py", "references/latest.md"];
    let paths = files.map(|file| format!("skills/a/{file}"));
    let files = paths.each_ref().map(|path| (path.as_str(), "Hello.\n"));
    assert_eq!(found("ai/dead-reference", &files), ["skills/a/references/latest.md:1:1"]);
}
