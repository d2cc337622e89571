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

/// A project with this config, and with one rule `r` that has these keys.
fn importing(config: &str, keys: &str) -> Project {
    let project = Project::new();
    project.write("sgconfig.yml", format!("ruleDirs: [rules]\n{config}"));
    project.write("rules/r.yml", format!("id: r\nmessage: No.\n{keys}"));
    project
}

fn flagged(project: &Project) -> String {
    let findings = project.check(&["--select", "r"]).findings();
    let places = findings.iter().map(|finding| finding.rsplit_once(':').unwrap().0);
    places.collect::<Vec<_>>().join(" ")
}

#[test]
fn what_ast_grep_ignores_is_left_out_and_listed() {
    let rule = "language: python\nour-pack: 1\nconstraint: {}\nurl: see the wiki\nignores: [src/]\n\
        utils: { 'f(a, b=1)': { pattern: 'f($$$ALL)' }, spare: { kind: call } }\n\
        constraints: { ALL: { regex: x }, GONE: { regex: x } }\n\
        rule: { matches: 'f(a, b=1)', inside: { kind: expression_statement, stopby: end } }";
    let project = importing("", rule);
    let run = project.write("src/a.py", "f(1)\ng(f(2))\n").run(&["import", "."]).exits(0);
    assert_eq!(run.stdout.matches("left out:").count(), 7, "{}", run.stdout);
    run.says("`our-pack`").says("Did you mean `constraints`").says("`stopby` in `inside`");
    assert_eq!(flagged(&project), "src/a.py:1");
}

#[test]
fn a_loss_that_many_rules_share_is_told_once() {
    let project = Project::new();
    project.write(
        "a.yml",
        ["language: go\nmetadata: {}\nrule: { kind: go_statement }\n"; 7].join("---\n"),
    );
    let run =
        project.run(&["import", "a.yml"]).exits(0).says("(a-0) and 6 more").says("Imported 7");
    assert_eq!(run.stdout.lines().count(), 2);
}

#[test]
fn globs_keep_their_meaning() {
    let keys = "language: js\nrule: { pattern: f() }\nfiles: ['lib/x*.js', 'qa/**', docs]\nignores: [qa, qa/chart.js]";
    let project = importing("", keys);
    for file in ["lib/x/y.js", "lib/y.js", "qa/a.js", "qa/chart.js/b.js", "docs/a.js"] {
        project.write(file, "f()");
    }
    project.run(&["import", "."]).exits(0);
    assert_eq!(flagged(&project), "lib/x/y.js:1 qa/a.js:1 qa/chart.js/b.js:1");
}

#[test]
fn language_globs_give_and_take_files() {
    for (globs, language, expected, loss) in [
        ("tsx: ['*.ts']", "tsx", "a.ts:1 a.tsx:1 a.view.ts:1", ""),
        ("tsx: ['*.view.ts']", "tsx", "a.tsx:1 a.view.ts:1", ""),
        ("tsx: ['*.view.ts']", "ts", "a.mts:1 a.ts:1", ""),
        ("ts: ['*.tsx']", "ts", "a.mts:1 a.ts:1 a.tsx:1 a.view.ts:1", ""),
        ("tsx: ['*.js']", "tsx", "a.js:1 a.tsx:1", "as javascript, not as tsx"),
        ("js: ['*.es6']", "js", "a.js:1", "the files `*.es6`"),
    ] {
        let keys = format!("language: {language}\nrule: {{ pattern: f() }}");
        let project = importing(&format!("languageGlobs: {{ {globs} }}"), &keys);
        for file in ["a.ts", "a.view.ts", "a.mts", "a.tsx", "a.js", "a.es6"] {
            project.write(file, "f()");
        }
        let run = project.run(&["import", "."]).exits(0).says(loss);
        assert_eq!(run.stdout.contains("left out"), !loss.is_empty(), "{}", run.stdout);
        assert_eq!(flagged(&project), expected, "{globs} for {language}");
    }
}

#[test]
fn global_utils_keep_their_captures_constraints_and_arguments() {
    let code = "f(a, g(b))\nf(a, g(a))\nf(a, same(b, b))\nf(a, same(b, c))\nf(a, g(1))\n";
    for (util, call, expected) in [
        ("rule: { pattern: g($A) }", "u", "a.js:1 a.js:2 a.js:5"),
        ("rule: { pattern: 'same($A, $A)' }", "u", "a.js:3"),
        ("rule: { pattern: g($A) }\nconstraints: { A: { regex: ^b } }", "u", "a.js:1"),
        (
            "arguments: [P]\nrule: { kind: call_expression, has: { has: { matches: P } } }",
            "{ u: { P: { kind: number } } }",
            "a.js:5",
        ),
    ] {
        let keys = format!(
            "language: js\nrule: {{ pattern: 'f($A, $B)' }}\nconstraints: {{ B: {{ matches: {call} }} }}"
        );
        let project = importing("utilDirs: [utils]", &keys);
        project.write("utils/u.yml", format!("id: u\nlanguage: js\n{util}")).write("a.js", code);
        project.run(&["import", "."]).exits(0);
        assert_eq!(flagged(&project), expected, "{util}");
    }
}

#[test]
fn each_suppression_comment_is_listed_with_its_replacement() {
    let project = importing("", "language: python\nrule: { pattern: f() }");
    project.write("a.py", "f()  # ast-grep-ignore: r, s\n# ast-grep-ignore\nf()\n");
    project.write("unread.go", "// ast-grep-ignore\n");
    let run = project.run(&["import", "."]).exits(0).says("a.py:1: `ast-grep-ignore`");
    let run = run.says("allow r, s -- REASON").says("a.py:2: ");
    assert!(!run.stdout.contains("unread.go"));
}
