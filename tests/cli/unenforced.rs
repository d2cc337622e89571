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
fn a_mention_of_ci_excuses_a_ban_only_if_ci_sees_to_it() {
    for (remark, expected) in [("CI tests all three platforms.", 1), ("CI rejects that.", 0)] {
        let guidance = format!("Never use `eval`. {remark}\n");
        let project = with(&[("a.ts", "eval(a);\n"), ("AGENTS.md", &guidance)]);
        project.commit("First");
        let run = project.check(&ONLY).exits(0);
        assert_eq!(run.messages().len(), expected, "{remark}");
        assert_eq!(run.problems(), NONE);
    }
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

/// Each line of the code that ends in a comment with `!` holds one use.
#[test]
fn code_is_read_with_the_grammar_and_its_drafts_find_what_was_counted() {
    for (line, file, code) in [
        ("Never use `any`.", "a.ts", "let a: any; //!\nf(b as any[]); //!\nlet any = 'any';"),
        ("No `as any`.", "a.tsx", "f(b as any); //!\nlet a: any;"),
        ("No `any` or `as any`.", "a.ts", "f(b as any); //!\nlet a: any; //!"),
        ("Avoid `as` casts.", "a.ts", "f(b as C); //!\nimport * as d from 'd';\nf([] as const);"),
        ("No `as unknown as`.", "a.ts", "f(b as unknown as C); //!\nf(b as unknown);"),
        ("No non-null assertions (`!`).", "a.ts", "f(b!.c); //!\nf(!b);"),
        ("Do not use `enum`.", "a.ts", "enum A {} //!\nexport const enum B {} //!\nz.enum([]);"),
        ("Never use `var`.", "a.js", "var a = 1; //!\nlet b = 'var';"),
        ("Avoid `let`.", "a.js", "let a = 1; //!\nconst b = 2;"),
        ("Prefer `type` over `interface`.", "a.ts", "interface A {} //!\ntype B = {};"),
        ("No `export default`.", "a.ts", "export default f; //!\nexport const b = 1;"),
        ("No `export *`.", "a.ts", "export * from 'b'; //!\nexport { c } from 'c';"),
        ("Use `===`, not `==`.", "a.js", "f(a == b); //!\nf(a === b);"),
        ("Avoid the `{}` type.", "a.ts", "let a: {}; //!\nlet b = {};"),
        (
            "No `Record<string, any>`.",
            "a.ts",
            "let a: Record<string,any>; //!\nlet b: Record<K, V>;",
        ),
        ("Use `T[]`, not `Array<T>`.", "a.ts", "let a: Array<number>; //!\nlet b = Array(1);"),
        ("Never use `@ts-ignore`.", "a.ts", "// @ts-ignore //!\nf('@ts-ignore'); // no @ts-ignore"),
        ("No `eslint-disable` comments.", "a.js", "f(); // eslint-disable-line //!\nf();"),
        ("Prefer `for..of` over `forEach`.", "a.js", "a.forEach(f); //!\nf('forEach');"),
        ("Avoid `.then()`.", "a.js", "a\n.then(f) //!\n.then(g); //!\nf(a.then);"),
        ("Never use `require()`.", "a.js", "require('a'); //!\nf('require');"),
        ("Never use `page.pause()`.", "a.ts", "this.page.pause(); //!\nvideo.pause();"),
        (
            "No `console.log` in catch blocks.",
            "a.ts",
            "try { console.log(1); } catch {\nconsole.log(2); //!\n}",
        ),
        (
            "No inline `await import('./foo')`.",
            "a.ts",
            "import('a'); //!\nlet b: import('b').B; //!\nimport c from 'c';\nc.import(d);",
        ),
        (
            "No `console.log/warn`.",
            "a.js",
            "console.log(1); //!\nconsole.warn(2); //!\nconsole.error(3);",
        ),
        ("Never read `process.env.X`.", "a.js", "f(process.env.HOME); //!\nf(process.argv);"),
        (
            "Use `<Link>`, not raw `<a>` tags.",
            "a.tsx",
            "f(<a href={b}>c</a>); //!\nf(<a />); //!\nf(<abbr />, '<a>');",
        ),
        ("Never use `new Date()`.", "a.js", "f(new Date()); //!\nf(new Date(then));"),
        ("Never use `String.substr()`.", "a.js", "a.substr(1); //!\na.slice(1);"),
        (
            "Never use `page.wait(\"idle\")`.",
            "a.ts",
            "page.wait('idle', b); //!\npage.wait('load');",
        ),
        ("Never call `quit(1)`.", "a.py", "quit(1) #!\nquit(10)"),
        ("No raw `Path.read_text()`.", "a.py", "from pathlib import Path\nPath(a).read_text() #!"),
        (
            "Avoid `os.path`.",
            "a.py",
            "from os.path import join\njoin(a) #!\njoin(b) #!\nimport os\nos.path.join(c) #!",
        ),
        ("Never use bare `except`.", "a.py", "try: f()\nexcept E: g()\nexcept: #!\n  g()"),
        (
            "FORBIDDEN `except Exception:`",
            "a.py",
            "try: f()\nexcept ExceptionGroup: g()\nexcept Exception as e: #!\n  g()",
        ),
        ("No `# type: ignore`.", "a.py", "f()  # type: ignore[a] #!\nf('# type: ignore')"),
        ("No `# noqa` comments.", "a.py", "f()  # noqa: E501 #!"),
        ("No `from x import *`.", "a.py", "from os import * #!\nfrom os import path"),
        (
            "No `from __future__ import annotations`.",
            "a.py",
            "from __future__ import annotations #!",
        ),
        ("Avoid `Any`.", "a.py", "from typing import Any\na: Any #!\nany(b)"),
        ("Never use `shell=True`.", "a.py", "f(shell=True) #!\nf(shell=False)"),
        ("No `@mark.slow`.", "a.py", "@mark.slow #!\ndef f(): pass"),
        ("Avoid tricks like `sys.path.insert`.", "a.py", "import sys\nsys.path.insert(0, a) #!"),
        (
            "Use `logger.exception()` instead of `logger.error()` when catching exceptions.",
            "a.py",
            "try: logger.error(a)\nexcept E:\n  logger.error(b) #!\n  other.error(c)",
        ),
        ("Use `any`, not `interface{}`.", "a.go", "package a\nvar a interface{} //!\nvar b any"),
        ("No `init()` functions.", "a.go", "package a\nfunc init() {} //!\nfunc initAll() {}"),
        ("No `t.Fatal*`.", "a.go", "package a\nfunc f() {\nt.Fatalf(a) //!\nt.Log(a)\n}"),
        (
            "Try hard to avoid `panic!`, `.unwrap()` and `expect`.",
            "a.rs",
            "fn f() {\na.unwrap() //!\n.expect(b); //!\npanic!(); //!\nassert!(a.unwrap()); //!\na.unwrap_or(std::panic::catch_unwind(b));\n}",
        ),
        (
            "No `unwrap()` in production code.",
            "a.rs",
            "fn f() { a.unwrap(); } //!\n#[cfg(test)]\nmod t { fn g() { assert!(a.unwrap()); } }\n#[test]\n/// A.\nfn h() { a.unwrap(); }",
        ),
        (
            "Avoid direct `std::env::` calls outside tests.",
            "a.rs",
            "use std::env;\nfn f() {\nenv::var(a); //!\nstd::env::args(); //!\n}\n#[test]\nfn g() { env::var(a); }",
        ),
        ("No `unsafe` code.", "a.rs", "unsafe fn f() { //!\nunsafe { g() } //!\n}"),
        (
            "No `#[allow(dead_code)]`.",
            "a.rs",
            "#[allow(unused, dead_code)] //!\n#[allow(unused)]\nfn f() {}",
        ),
        ("Never use `concat!()`.", "a.rs", "fn f() {\nconcat!(a); //!\nconcat(a);\n}"),
        (
            "No `Box<dyn Error>`.",
            "a.rs",
            "type A = Box<dyn std::error::Error>; //!\ntype B = Box<C>;",
        ),
    ] {
        let project =
            with(&[("AGENTS.md", line), (file, &format!("{}\n", code.replace("//!", "// !")))]);
        let marked = code.lines().zip(1..).filter(|(text, _)| text.ends_with('!'));
        let expected: Vec<_> = marked.map(|(_, number)| format!("{file}:{number}")).collect();
        let counted = counts(&project);
        let is_right =
            matches!(&counted[..], [it] if it.ends_with(&format!(": {}", expected.len())));
        assert!(is_right, "{line}: {counted:?}");
        let mut found = drafts_find(&project);
        found.dedup();
        assert_eq!(found, expected, "{line}");
    }
}

#[test]
fn the_tests_in_a_rust_file_count_as_tests() {
    let code = "fn f() { a.unwrap(); }\n#[cfg(test)]\nmod t { fn g() { a.unwrap(); } }\n\
                #[test]\nfn h() { a.unwrap(); }\n";
    let project = with(&[
        ("AGENTS.md", "Never use `.unwrap()`.\n"),
        ("src/lib.rs", code),
        ("tests/a.rs", "fn f() { a.unwrap(); }\n"),
    ]);
    project.check(&ONLY).exits(0).says("4 uses today").says("with 3 of the uses in tests");
}

#[test]
fn a_keyword_of_two_languages_needs_one_to_be_named() {
    let project = with(&[("a.ts", "enum A {}\n"), ("a.rs", "enum A {}\nenum B {}\n")]);
    for (text, expected) in [
        ("Never use `enum`.", &NONE[..]),
        ("# A\n## Rules for TypeScript\n### Never\n- `enum`", &["enum: 1"]),
        ("Never use `enum` in Rust.", &["enum: 2"]),
    ] {
        project.write("AGENTS.md", text);
        assert_eq!(counts(&project), expected, "{text}");
    }
}

#[test]
fn the_wrappers_that_a_list_recommends_may_use_it() {
    let using = "import { useQuery } from '@a/query';\nuseQuery();\n";
    let text = "# A\n## Query hooks\nDo NOT use `useQuery` from `@a/query`. Use ours instead:\n\n\
                - `useOurs()` from `src/ours.ts`\n";
    let project = with(&[
        ("package.json", r#"{"dependencies": {"@a/query": "1"}}"#),
        ("src/ours.ts", using),
        ("src/a.ts", using),
        ("AGENTS.md", text),
    ]);
    assert_eq!(counts(&project), ["useQuery: 1"]);
    assert_eq!(drafts_find(&project), ["src/a.ts:2"]);
}

#[test]
fn a_linter_enforces_code_by_a_check_or_a_preset() {
    let preset = "export default [tseslint.configs.recommended, ";
    let off = "rules: {'@typescript-eslint/no-explicit-any': 'off'}}]";
    for (name, file, text, is_enforced) in [
        ("any", "eslint.config.js", &*format!("{preset}]"), true),
        ("any", "eslint.config.js", &format!("{preset}{{{off}"), false),
        ("any", "eslint.config.js", &format!("{preset}{{files: ['*.test.ts'], {off}"), true),
        ("any", "biome.json", "{}", true),
        ("any", "biome.json", r#"{"linter": {"rules": {"recommended": false}}}"#, false),
        ("any", "biome.json", r#"{"linter": {"enabled": false}}"#, false),
        ("any", "tsconfig.json", r#"{"compilerOptions": {"noImplicitAny": true}}"#, false),
        ("any", ".oxlintrc.json", r#"{"rules": {"typescript/no-explicit-any": "error"}}"#, true),
        ("enum", ".eslintrc", r#"{"no-restricted-syntax": [2, "TSEnumDeclaration"]}"#, true),
        ("except:", "pyproject.toml", "[tool.ruff.lint]\nfixable = [\"ALL\"]", true),
        ("except:", "pyproject.toml", "[tool.ruff.lint]\nselect = [\"I\"]", false),
        ("except:", "pyproject.toml", "[project]", false),
        (".unwrap()", "Cargo.toml", "[lints.clippy]\nunwrap_used = \"deny\"", true),
        ("panic!", "Cargo.toml", "[profile.release]\npanic = \"abort\"", false),
        ("unsafe", "Cargo.toml", "[lints.rust]\nunsafe_code = \"forbid\"", true),
    ] {
        let language = if name == "enum" { " in TypeScript" } else { "" };
        let guidance = format!("Never use `{name}`{language}.");
        let project = with(&[
            ("a.ts", ""),
            ("a.py", ""),
            ("a.rs", ""),
            ("AGENTS.md", &guidance),
            (file, text),
        ]);
        assert_eq!(counts(&project).is_empty(), is_enforced, "{name} with {text}");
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
        ("api/AGENTS.md", "No `eval`.\n\nIn tests, `eval` is fine.", "api/d.ts"),
        ("AGENTS.md", "# A\n## Backend\nNo `eval`.", "api/d.ts api/tests/e.ts"),
        ("AGENTS.md", "No `eval` outside `web/`.", "api/d.ts api/tests/e.ts"),
        ("AGENTS.md", "# A\n## Testing\nNever use `eval`.", "api/tests/e.ts web/a.test.ts"),
        ("web/AGENTS.md", "In tests, never use `eval`.", "web/a.test.ts"),
        ("api/AGENTS.md", "# A\n## Untrusted input\nNever use `eval`.", "api/d.ts api/tests/e.ts"),
        ("api/AGENTS.md", "Keep the API small. Never use `eval`.", "api/d.ts api/tests/e.ts"),
        ("AGENTS.md", "# A\n## API\n### Do not\n- Use `eval`", "api/d.ts api/tests/e.ts"),
        (
            ".claude/rules/a.md",
            "---\npaths: [\"api/*.ts\"]\n---\nApplies to sources.\n\nNo `eval`.",
            "api/d.ts",
        ),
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
        ("lexer.ts", ""),
        ("c.ts", "a.env(b.build(config.json));\nlog.error(e);\nrun(a.run());\n"),
    ]);
    for text in [
        "Never use `eval` in components.",
        "Never use `eval` in `gone/`.",
        "# A\n## When writing a parser\nNever use `eval`.",
        "# A\n## Frontend\nNever use `eval`.",
        "# A\n## Examples\nNever use `eval`.",
        "# A\n## Lexer\nNever use `eval`.",
        "**Startup**: avoid `eval`.",
        "Keep the server quiet. Avoid `eval`.",
        "Write short tests. Avoid `eval`.",
        "Use `parse` for all migrations, not `eval`.",
        "Inside a transaction:\n- Never use `eval`.",
        "- Never use `eval`.\n  - Except in the REPL.",
        "Never use `eval`.\n\nIn the REPL, `eval` is fine.",
        "These rules apply to the daemon.\n\nNever use `eval`.",
        "```\nNever use `eval`.\n```",
        "Never use `useIt`.",
        "Never commit `.env`.",
        "Never use `build`.",
        "Do not use `config.json`.",
        "Never use `log.error(e)`.",
        "Never call `run()`.",
        "Never use `git push --force`.",
        "Avoid `any` unless nothing else will do.",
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
