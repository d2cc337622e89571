//! `import`.

use crate::project::Project;

const RULE: &str = "\
id: no-eval
language: TypeScript
severity: warning
message: Do not evaluate $CODE.
note: It runs any text.
files: ['src/**']
ignores: ['**/*.gen.ts']
rule:
  pattern: eval($CODE)
  not: { inside: { matches: sandbox, stopBy: end } }
fix: parse($CODE)
";

fn ast_grep_project() -> Project {
    let project = Project::new();
    project.write(
        "sgconfig.yml",
        "ruleDirs: [lint/rules]\nutilDirs: [lint/utils]\ntestConfigs: [{ testDir: lint/tests }]",
    );
    project.write("lint/rules/no-eval.yml", RULE);
    project.write(
        "lint/utils/sandbox.yml",
        "id: sandbox\nlanguage: TypeScript\nrule: { pattern: sandbox($$$) }",
    );
    project.write(
        "lint/tests/no-eval.yml",
        "id: no-eval\nvalid: [sandbox(eval(a))]\ninvalid: [eval(a)]",
    );
    project
}

#[test]
fn a_project_keeps_its_utils_scope_fixes_and_tests() {
    let project = ast_grep_project();
    project.run(&["import", "sgconfig.yml"]).exits(0).says("Imported 1 rule");
    project.run(&["test"]).exits(0).says("2 passed");
    for path in ["src/a.ts", "src/a.gen.ts", "src/a.tsx", "lib/a.ts"] {
        project.write(path, "eval(a); sandbox(eval(b));");
    }
    let run = project.check(&[]).exits(0);
    assert_eq!(run.findings(), ["src/a.ts:1:1 no-eval"]);
    assert_eq!(run.messages(), ["Do not evaluate a."]);
    assert_eq!(run.json()["findings"][0]["repair"]["edits"][0]["text"], "parse(a)");
}

#[test]
fn what_cannot_be_imported_is_listed_and_the_rest_is_kept() {
    let project = Project::new();
    let rule =
        |id, language, kind| format!("id: {id}\nlanguage: {language}\nrule: {{ kind: {kind} }}\n");
    let rules = [
        rule("good", "go", "go_statement"),
        rule("custom", "mojo", "call"),
        rule("typo", "go", "goo"),
    ];
    project.write("in/several.yml", rules.join("---\n")).write("in/broken.yml", "rule: [");
    let run = project.run(&["import", "in", "--out", "out"]).exits(2).says("Imported 1 rule");
    assert_eq!(run.stdout.matches("not imported:").count(), 3, "{}", run.stdout);
    run.says("mojo").says("goo").says("broken.yml");
    project.run(&["rules", "--rules", "out", "--select", "good"]).exits(0);
}

#[test]
fn an_edited_rule_is_never_overwritten() {
    let project = ast_grep_project();
    project.run(&["import", "sgconfig.yml"]).exits(0);
    project.run(&["import", "sgconfig.yml"]).exits(0);
    project
        .rule("no-eval", "# mine")
        .run(&["import", "sgconfig.yml"])
        .exits(2)
        .says("exists and differs");
    assert_eq!(project.read(".goldsweep/rules/no-eval.toml"), "# mine");
}

#[test]
fn the_benchmark_rules_import_whole() {
    let config = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/ast-grep/sgconfig.yml");
    let run = Project::new().run(&["import", config]).exits(0);
    assert_eq!(run.stdout, "Imported 40 rules into .goldsweep/rules.\n");
}
