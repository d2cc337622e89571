//! `gc/unenforced` and `learn --guidance`.

use crate::project::{NONE, Project};

const ONLY: [&str; 2] = ["--select", "gc/unenforced"];
const DRAFTS: &str = ".goldsweep/drafts";

fn with(files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    files.iter().for_each(|(path, text)| _ = project.write(path, text));
    project
}

/// Each finding as its names and today's count.
fn counts(project: &Project) -> Vec<String> {
    let short = |message: &String| {
        let rest = message.strip_prefix("Nothing enforces this ban on ").unwrap();
        rest.split(" use").next().unwrap().replace('`', "")
    };
    project.check(&ONLY).exits(0).messages().iter().map(short).collect()
}

/// Where the drafts find something, once they have passed their examples.
fn drafts_find(project: &Project) -> Vec<String> {
    let learnt = project.run(&["learn", "--guidance"]).exits(0);
    assert!(!learnt.stdout.contains("No draft"), "{}", learnt.stdout);
    project.run(&["test", "--rules", DRAFTS]).exits(0).says(" 0 failed");
    let json = project.check(&["--rules", DRAFTS, "--select", "no-*"]).exits(0).json();
    let findings = json["findings"].as_array().unwrap().iter();
    findings.map(|it| format!("{}:{}", it["path"].as_str().unwrap(), it["start"]["line"])).collect()
}

#[test]
fn audit_counts_then_and_now_with_the_worst_first() {
    let project =
        with(&[("a.ts", "console.log(1);\nJSON.parse(a);\nJSON.parse(b);\nJSON.parse(c);\n")]);
    project.commit("Code");
    project.write(
        "CLAUDE.md",
        "- Never use `eval`.\n- Never use `JSON.parse`.\n- Never use `console.log`.\n",
    );
    let written = project.commit("Guidance");
    project.git(&["mv", "CLAUDE.md", "AGENTS.md"]);
    project
        .write("b.ts", "console.log(2); // console.log\nconst f = (console) => console.log(3);\n");
    project.commit("More");
    assert_eq!(counts(&project), ["console.log: 2", "JSON.parse: 3", "eval: 0"]);
    let run = project.run(&["audit", "--format", "json"]).exits(0).says(&written[..10]);
    assert!(run.messages()[0].contains("2 uses today, and 1 when the line was written on 20"));
    assert_eq!(run.json()["findings"][0]["start"]["line"], 3);
    assert_eq!(run.json()["findings"][2]["severity"], "note");
    assert_eq!(project.check(&[]).exits(0).findings(), NONE);
}

#[test]
fn a_shallow_clone_has_no_earlier_count() {
    let project = with(&[("a.ts", "eval(a);\n"), ("AGENTS.md", "Never use `eval`.\n")]);
    project.commit("First");
    project.write("b.ts", "eval(b);\n");
    let head = project.commit("Second");
    project.write(".git/shallow", format!("{head}\n"));
    let run = project.check(&ONLY).exits(0).says("shallow");
    assert_eq!(run.messages(), ["Nothing enforces this ban on `eval`: 2 uses today."]);
}

#[test]
fn names_resolve_and_their_drafts_find_what_was_counted() {
    let npm = (
        "package.json",
        r#"{"dependencies": {"moment": "1", "react": "1"}, "devDependencies": {"vitest": "1"}}"#,
    );
    let go = ("go.mod", "module example.com/app\n");
    let cargo = ("Cargo.toml", "[package]\nname = \"app\"\n");
    type Files<'a> = &'a [(&'a str, &'a str)];
    let table: &[(&str, Files<'_>, &str, &[&str])] = &[
        (
            "No `console.*`.",
            &[("a.ts", "console.warn(1);\nconsole.log(2);")],
            "console.*: 2",
            &["a.ts:1", "a.ts:2"],
        ),
        (
            "Do not use `moment`.",
            &[npm, ("a.ts", "import m from 'moment';")],
            "moment: 1",
            &["a.ts:1"],
        ),
        (
            "Never use `React.FC`.",
            &[npm, ("a.tsx", "import React from 'react';\nlet a: React.FC;")],
            "React.FC: 1",
            &["a.tsx:2"],
        ),
        (
            "Never import `expect` from vitest",
            &[npm, ("a.ts", "import { expect as e } from 'vitest';\ne(1);")],
            "expect: 1",
            &["a.ts:2"],
        ),
        (
            "Never mock anything.",
            &[npm, ("a.test.ts", "import { vi } from 'vitest';\nvi.mock('a');")],
            "vi.mock: 1",
            &["a.test.ts:2"],
        ),
        (
            "Never call `oldGet()`.",
            &[
                ("g.ts", "export function oldGet() {}\noldGet();"),
                ("a.ts", "import { oldGet } from './g';\noldGet();"),
            ],
            "oldGet(): 1",
            &["a.ts:2"],
        ),
        (
            "Avoid `datetime.utcnow()`.",
            &[("a.py", "from datetime import datetime\ndatetime.utcnow()")],
            "datetime.utcnow(): 1",
            &["a.py:2"],
        ),
        (
            "Do not use `Optional`.",
            &[("a.py", "from typing import Optional\na: Optional[int]")],
            "Optional: 1",
            &["a.py:2"],
        ),
        (
            "No `print()` calls.",
            &[("a.py", "print(1)\nconsole.print(2)")],
            "print(): 1",
            &["a.py:1"],
        ),
        (
            "Never call `old_get()`.",
            &[("g.py", "def old_get(): pass"), ("a.py", "from g import old_get\nold_get()")],
            "old_get(): 1",
            &["a.py:2"],
        ),
        (
            "Never use `fmt.Println`.",
            &[go, ("a.go", "package a\nimport \"fmt\"\nfunc f() { fmt.Println(1) }")],
            "fmt.Println: 1",
            &["a.go:3"],
        ),
        (
            "Use `slog`, not `log`.",
            &[go, ("a.go", "package a\nimport \"log\"\nimport \"log/slog\"")],
            "log: 1",
            &["a.go:2"],
        ),
        (
            "Never call `old.Get()`.",
            &[
                go,
                ("old/g.go", "package old\nfunc Get() {}"),
                ("a.go", "package a\nimport \"example.com/app/old\"\nfunc f() { old.Get() }"),
            ],
            "old.Get(): 1",
            &["a.go:3"],
        ),
        (
            "Never use `std::env::var`.",
            &[cargo, ("src/lib.rs", "use std::env;\nfn f() { env::var(\"A\"); }")],
            "std::env::var: 1",
            &["src/lib.rs:2"],
        ),
        (
            "No `println!` outside tests.",
            &[
                cargo,
                (
                    "src/lib.rs",
                    "fn f() { println!(); }\n#[cfg(test)]\nmod t { fn g() { println!(); } }",
                ),
            ],
            "println!: 1",
            &["src/lib.rs:1"],
        ),
    ];
    for (line, files, count, places) in table {
        let project = with(files);
        project.write("AGENTS.md", line);
        assert_eq!(counts(&project), [*count], "{line}");
        assert_eq!(drafts_find(&project), *places, "{line}");
    }
}

#[test]
fn a_ban_is_counted_and_drafted_where_it_holds() {
    let code = [
        "web/a.ts",
        "web/a.test.ts",
        "web/scripts/b.ts",
        "web/testdata/c.ts",
        "api/d.ts",
        "api/tests/e.ts",
    ];
    for (document, text, expected) in [
        (
            "AGENTS.md",
            "Never use `eval`.",
            "api/d.ts api/tests/e.ts web/a.test.ts web/a.ts web/scripts/b.ts",
        ),
        ("web/AGENTS.md", "Never use `eval`.", "web/a.test.ts web/a.ts web/scripts/b.ts"),
        ("AGENTS.md", "Never use `eval` in production code.", "api/d.ts web/a.ts"),
        ("AGENTS.md", "Never use `eval` in `api/`, except in tests.", "api/d.ts"),
        ("AGENTS.md", "No `eval` outside `web/`.", "api/d.ts api/tests/e.ts"),
        ("AGENTS.md", "# A\n## Testing\nNever use `eval`.", "api/tests/e.ts web/a.test.ts"),
        ("web/AGENTS.md", "In tests, never use `eval`.", "web/a.test.ts"),
        ("AGENTS.md", "# A\n## API\n### Do not\n- Use `eval`", "api/d.ts api/tests/e.ts"),
        (".claude/rules/a.md", "---\npaths: [\"api/*.ts\"]\n---\nNever use `eval`.", "api/d.ts"),
    ] {
        let project = with(&code.map(|file| (file, "eval(a);\n")));
        project.write(document, text);
        let expected: Vec<_> = expected.split(' ').map(|file| format!("{file}:1")).collect();
        assert_eq!(counts(&project), [format!("eval: {}", expected.len())], "{text}");
        assert_eq!(drafts_find(&project), expected, "{text}");
    }
}

#[test]
fn doubt_gives_no_finding() {
    let project = with(&[
        (
            "package.json",
            r#"{"dependencies": {"x": "1", "y": "1"}, "devDependencies": {"jest": "1"}}"#,
        ),
        ("a.ts", "import { useIt } from 'x';\nimport 'jest';\neval(useIt());\n"),
        ("b.ts", "import { useIt } from 'y';\nuseIt();\n"),
    ]);
    for text in [
        "Never use `eval` in components.",
        "Never use `eval` in `gone/`.",
        "# A\n## When writing a parser\nNever use `eval`.",
        "# A\n## Frontend\nNever use `eval`.",
        "# A\n## Examples\nNever use `eval`.",
        "Inside a transaction:\n- Never use `eval`.",
        "- Never use `eval`.\n  - Except in the REPL.",
        "Never use `eval`.\n\nIn the REPL, `eval` is fine.",
        "These rules apply to the daemon.\n\nNever use `eval`.",
        "```\nNever use `eval`.\n```",
        "Never use `useIt`.",
        "Never use `unknownThing()`.",
        "Use `pnpm test` instead of `jest`.",
    ] {
        project.write("AGENTS.md", text);
        assert_eq!(counts(&project), NONE, "{text}");
    }
}

#[test]
fn what_a_linter_or_a_rule_enforces_is_not_listed() {
    let rule = "message = 'No.'\n[text]\nregex = 'console\\.log'\n";
    let (both, js, py) =
        (&["console.log: 1", "print(): 1"][..], &["console.log: 1"][..], &["print(): 1"][..]);
    for (file, text, expected) in [
        ("eslint.config.js", "export default [{rules: {'no-console': 'error'}}]", py),
        ("eslint.config.js", "export default [{rules: {'no-console': 'off'}}]", both),
        ("other/eslint.config.js", "export default [{rules: {'no-console': 'error'}}]", both),
        (
            ".eslintrc.json",
            r#"{"rules": {"no-restricted-properties": [2, {"object": "console", "property": "log"}]}}"#,
            py,
        ),
        ("ruff.toml", "lint.select = [\"T20\"]", js),
        ("src/a.py", "print(1)  # noqa: T201\n", js),
        ("ruff.toml", "lint.select = [\"ALL\"]\nlint.ignore = [\"T201\"]", both),
        ("goldsweep.toml", "packs = [\"typescript\"]", py),
        (".goldsweep/rules/quiet.toml", rule, py),
        (".goldsweep/rules/quiet.toml", &format!("files = 'other/**'\n{rule}"), both),
        (".goldsweep/rules/quiet.toml", &format!("status = 'trial'\n{rule}"), both),
    ] {
        let project =
            with(&[("src/a.ts", "console.log(1);\n"), ("src/a.py", "print(1)\n"), (file, text)]);
        project.write("AGENTS.md", "- Never use `console.log`.\n- Never use `print()`.\n");
        assert_eq!(counts(&project), expected, "{file}: {text}");
    }
}

#[test]
fn a_draft_goes_from_guidance_to_the_gate_and_repairs_with_an_import() {
    let project = with(&[
        ("AGENTS.md", "Use `logger.info` instead of `console.log`.\n"),
        ("src/log.ts", "export const logger = { info: (a) => console.log(a) };\n"),
        ("src/safe-console-log.ts", "console.log(0);\n"),
        ("src/a.ts", "console.log(1);\n"),
    ]);
    project.commit("First");
    let draft = ".goldsweep/drafts/no-console-log.toml";
    project.run(&["learn", "--guidance"]).exits(0).says(draft);
    project.run(&["try", draft]).exits(0).says("no-console-log: ready").says("1 with a repair");
    project.write(draft, project.read(draft) + "# mine\n");
    project.run(&["learn", "--guidance"]).exits(0).says("kept as it is");
    assert!(project.read(draft).ends_with("# mine\n"));
    let json = project
        .run(&["learn", "--guidance", "--out", "../out", "--format", "json"])
        .exits(0)
        .json();
    assert_eq!((&json["bans"][0]["today"], &json["bans"][0]["then"]), (&1.into(), &1.into()));
    assert!(project.outside("out/no-console-log.toml").is_file());

    project.run(&["promote", "no-console-log"]).exits(0);
    assert_eq!(counts(&project), NONE);
    project.write("src/b.ts", "console.log(2);\n");
    project.run(&["fix", "--review", "src/b.ts"]).exits(0);
    let fixed = project.read("src/b.ts");
    assert!(
        fixed.starts_with("import { logger } from") && fixed.contains("logger.info(2)"),
        "{fixed}"
    );
}
