//! Retirement to the real linters and compilers.

use crate::project::{NONE, Project, Run};
use crate::retire::{WORKFLOW, reporting};

fn syntax_rule(language: &str, pattern: &str, bad: &str, good: &str) -> String {
    format!(
        "message = 'm'\n[syntax]\nlanguage = '{language}'\nrule.pattern = \"{pattern}\"\n\
        [examples]\nbad = [{bad:?}]\ngood = [{good:?}]\n"
    )
}

fn project(rule: &str, ci: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    project.rule("r", rule).write(".github/workflows/ci.yml", WORKFLOW.replace("banner", ci));
    files.iter().for_each(|(path, text)| _ = project.write(path, text));
    project
}

/// Toolchains find themselves through the home folder, which tests otherwise hide.
fn retire(project: &Project) -> Run {
    let mut command = project.command();
    let passed = ["HOME", "CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN"];
    command.envs(passed.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    command.env("CARGO_NET_OFFLINE", "true").env("GOPROXY", "off").env("CGO_ENABLED", "0");
    Run::of(command.args(["retire", "r", "--run-commands"]))
}

#[track_caller]
fn refuses(project: &Project, why: &str) {
    retire(project).exits(1).says(why);
}

/// Retires the rule; then a violation passes until `switch` turns the owner off.
#[track_caller]
fn retires_and_wakes(
    project: &Project,
    owner: &str,
    violation: (&str, &str),
    switch: (&str, &str),
) {
    retire(project).exits(0).says(&format!("Retired `r` to {owner}"));
    project.write(violation.0, violation.1);
    assert_eq!(project.check(&[]).exits(0).findings(), NONE);
    project.write(switch.0, switch.1);
    assert_eq!(reporting(&project.check(&[]).exits(1)), ["gc/owner-lost", "r"]);
}

/// Retires the rule; then `files` reach the default branch, and it runs again for `place` alone.
#[track_caller]
fn is_backstopped(project: &Project, files: &[(&str, &str)], place: &str) {
    retire(project).exits(0);
    project.commit("retire");
    files.iter().for_each(|(path, text)| _ = project.write(path, text));
    project.commit("leak");
    let check =
        project.check(&[]).exits(1).says(&format!("let a violation through at {place}")).json();
    assert_eq!(check["findings"][0]["evidence"].as_array().unwrap().len(), 1, "{check}");
}

fn with_step<'a>(project: &'a Project, step: &str) -> &'a Project {
    project.write(".github/workflows/ci.yml", WORKFLOW.replace("run: banner", step))
}

fn python(config: &str) -> Project {
    let files = [("pyproject.toml", config), ("app/a.py", "x = 1\n"), ("app/jobs/b.py", "y = 1\n")];
    project(
        &syntax_rule("python", "print($$$)", "print(\"a\")", "log.info(\"a\")"),
        "ruff check .",
        &files,
    )
}

const T20: &str = "[tool.ruff.lint]\nselect = ['F', 'T20']\n";

#[test]
#[ignore = "needs ruff"]
fn ruff_owns_a_rule_only_where_its_check_is_on() {
    retires_and_wakes(
        &python(T20),
        "ruff (T201)",
        ("app/a.py", "print(1)\n"),
        ("pyproject.toml", &T20.replace(", 'T20'", "")),
    );
    let remedy = "in app/jobs/b.py. Have it check these, or add them to the rule's `exclude`: \"app/jobs/**\"";
    refuses(python(T20).write("app/jobs/ruff.toml", "lint.select = ['F']"), remedy);
    retire(python(T20).write("app/jobs/ruff.toml", "extend = '../../pyproject.toml'")).exits(0);
    refuses(
        &python(&format!("{T20}per-file-ignores = {{ 'b.py' = ['T201'] }}")),
        "in app/jobs/b.py",
    );
    refuses(python(T20).write("app/jobs/b.py", "# ruff: noqa\ny = 1\n"), "in app/jobs/b.py");
    retire(python(T20).write("app/a.py", "print(1)  # noqa: T201\n")).exits(0);
    let ci = WORKFLOW.replace("banner", "ruff check --ignore T201");
    refuses(python(T20).write(".github/workflows/ci.yml", ci), "does not flag bad example 1");
    refuses(&python(&format!("[tool.ruff]\ninclude = ['app/a.py']\n{T20}")), "in app/jobs/b.py");
    // With every check on, most of those that fire on an example have nothing to do with the rule.
    retire(&python("[tool.ruff.lint]\nselect = ['ALL']")).exits(0).says("ruff (T201)");
    refuses(&python("[tool.ruff.lint]\nselect = ['ALL']\nignore = ['T201']"), "does not flag");
}

#[test]
#[ignore = "needs ruff"]
fn ruff_does_not_own_a_rule_by_a_check_that_the_example_trips_by_chance() {
    let bare = r#"
        message = "m"
        syntax = { language = "python", rule = { kind = "except_clause", regex = '^except:' } }
        examples.bad = ["try:\n    f()\nexcept:\n    pass"]
    "#;
    let with = |checks| python(&format!("[tool.ruff.lint]\nselect = {checks}"));
    retire(with("['E722', 'S110']").rule("r", bare)).exits(0).says("ruff (E722)");
    refuses(with("['S110']").rule("r", bare), "S110 seems to be about another part");
}

#[test]
#[ignore = "needs ruff"]
fn ruff_has_a_ban_list_only_if_its_check_is_selected() {
    let bans =
        "flake8-tidy-imports.banned-api = { requests.msg = 'No.', 'time.sleep'.msg = 'No.' }";
    let import =
        syntax_rule("python", "import requests", "import requests", "import httpx\nhttpx.get(url)");
    let sleep = syntax_rule("python", "time.sleep($A)", "time.sleep(1)", "wait(1)");
    for rule in [import, sleep] {
        refuses(python(&format!("{T20}{bans}")).rule("r", &rule), "does not flag bad example 1");
        let selected = format!("{T20}extend-select = ['TID251']\n{bans}");
        retire(python(&selected).rule("r", &rule)).exits(0).says("ruff (TID251)");
    }
}

#[test]
#[ignore = "needs ruff"]
fn ruff_does_not_own_a_rule_that_bans_more_than_its_check() {
    let config = |length| {
        format!("[tool.ruff]\nline-length = {length}\nlint.select = ['S', 'E', 'DTZ', 'T20']\n")
    };
    let with = |pattern: &str, bad: &str| {
        let project = python(&config(100));
        project.rule("r", &syntax_rule("python", pattern, bad, "x = 1"));
        project
    };
    let now = "from datetime import datetime\ndatetime.now()";
    for (pattern, bad, why) in [
        ("requests.get($$$A)", "requests.get(url)", "`requests.get(url, timeout=value)`"),
        ("datetime.now($$$A)", now, "`datetime.now(value)`"),
        ("yaml.load($$$A)", "yaml.load(f)", "SafeLoader"),
        ("subprocess.run($$$A)", "subprocess.run(cmd, shell=True)", "which ruff allows"),
        ("hashlib.$A($$$)", "hashlib.md5(b)", "which ruff allows"),
    ] {
        refuses(&with(pattern, bad), why);
    }
    retire(&with("datetime.now()", now)).exits(0).says("DTZ005");
    retire(&with("datetime.utcnow()", &now.replace("now", "utcnow"))).exits(0).says("DTZ003");
    retire(&with("print($$$A)", "print(total, end='')")).exits(0).says("T201");
    let project = with("requests.get($$$A)", "requests.get(url)");
    let declared =
        project.read(".goldsweep/rules/r.toml") + "[[owner]]\ntool = 'ruff'\ncheck = 'S113'";
    refuses(project.rule("r", &declared), "timeout=value");

    let long = format!(
        "message = 'm'\nfiles = ['*.py']\ntext.regex = '^.{{81,}}$'\nexamples.bad = ['x = \"{}\"']",
        "a b ".repeat(30)
    );
    refuses(python(&config(100)).rule("r", &long), "(81 characters)");
    retire(python(&config(80)).rule("r", &long)).exits(0).says("E501");
}

#[test]
#[ignore = "needs ruff"]
fn ruff_is_watched_for_what_it_skips_and_not_for_order_or_formatting() {
    let violation = ("app/a.py", "print(1)\n");
    for switch in [(".ignore", "app/\n"), ("app/dist/b.py", "y = 1\n")] {
        let project = python(T20);
        retires_and_wakes(&project, "ruff (T201)", violation, switch);
        refuses(&project, "ruff does not cover it");
    }
    let (project, format) = (python(T20), "[tool.ruff.format]\nquote-style = 'single'\n");
    retire(&project).exits(0);
    project.write("pyproject.toml", T20.replace("'F', 'T20'", "'T20', 'F'") + format);
    assert_eq!(project.check(&[]).findings(), NONE);
    // Below, any table of ruff's starts a config that inherits nothing.
    project.write("app/pyproject.toml", format).check(&[]).says("holds new settings for ruff");
}

#[test]
#[ignore = "needs ruff"]
fn ruff_is_judged_as_its_step_runs_it() {
    let with = |config: &str| {
        let project = python(&format!("[tool.ruff]\nlint.select = ['G010']\n{config}"));
        project.rule("r", &syntax_rule("python", "logging.warn($$$)", "logging.warn('a')", "f()"));
        project
    };
    let hooks = |keys| format!("repos: [{{repo: r, hooks: [{{id: ruff-check, {keys}}}]}}]");
    for (config, step, why) in [
        ("", "run: ruff check --fix .", "fixes the code"),
        ("fix = true", "run: ruff check .", "fixes the code"),
        ("fix-only = true", "run: ruff check .", "fixes the code"),
        ("", "run: ruff check --fix-only .", "`--fix-only` is not known"),
        ("", "run: ruff check -e .", "`-e` is not known"),
        ("", "run: ruff check . | tee log", "a pipe hides"),
        ("", "run: ruff check --fix -e; ruff check", "which fixes the files"),
        ("", "run: ruff check app/*.py", "in app/jobs/b.py"),
        ("", "{uses: astral-sh/ruff-action@v3, with: {src: app/jobs}}", "not on app/a.py"),
        ("", "run: pytest", "No CI step"),
    ] {
        refuses(with_step(&with(config), step), why);
    }
    for (config, step) in [
        ("", "uses: astral-sh/ruff-action@v3"),
        ("", "run: ruff check --select I . && uvx ruff@0.17.8 check --output-format=github"),
        ("", "run: ruff check --fix --exit-non-zero-on-fix"),
        ("", "run: ruff check --fix && git diff --exit-code"),
        ("fix = true", "uses: pre-commit/action@v3"),
    ] {
        retire(
            with_step(&with(config), step).write(".pre-commit-config.yaml", hooks("args: [--fix]")),
        )
        .exits(0);
    }
    let project = with("");
    with_step(&project, "uses: pre-commit/action@v3")
        .write(".pre-commit-config.yaml", hooks("exclude: jobs/"));
    refuses(&project, "leaves out app/jobs/b.py");
    // A fix that it does not make leaves the step failing.
    retire(with_step(&python(T20), "run: ruff check --fix")).exits(0);
}

#[test]
#[ignore = "needs ruff"]
fn ruff_is_tried_in_other_contexts_and_in_new_files() {
    for (check, pattern, bad, why) in [
        ("ASYNC251", "time.sleep($A)", "async def f():\n    time.sleep(1)", "at the top level"),
        ("SIM115", "open($$$)", "f = open(p)", "as the subject of `with`"),
    ] {
        let project = python(&format!("[tool.ruff.lint]\nselect = ['{check}']"));
        let owner = format!("[[owner]]\ntool = 'ruff'\ncheck = '{check}'");
        refuses(project.rule("r", &(syntax_rule("python", pattern, bad, "f()") + &owner)), why);
    }
    let scoped = |config: &str, files: &str| {
        let project = python(&format!("{T20}{config}"));
        project.rule("r", &format!("files = {files}\n{}", project.read(".goldsweep/rules/r.toml")));
        project
    };
    for (config, why) in [
        ("exclude = ['app/generated/*']", "app/generated/"),
        ("per-file-ignores = { '*_cli.py' = ['T201'] }", "_cli.py"),
        ("per-file-ignores = { 'test_*' = ['T201'] }", "test_goldsweep"),
    ] {
        refuses(&scoped(config, "['app/**']"), why);
    }
    refuses(
        with_step(&scoped("", "['app/**', 'tools/**']"), "run: ruff check app"),
        "not on tools/",
    );
    let outside = "exclude = ['scripts', 'dist']\nper-file-ignores = { 'tests/*' = ['T201'] }";
    retire(&scoped(outside, "['app/**']")).exits(0).says("new files");
    let leak = "print(1)  # noqa: T201\nprint(1)  # noqa\nprint(1, file=log)  # noqa: E501\n";
    is_backstopped(&python(T20), &[("app/a.py", leak)], "app/a.py:3");
}

const WORKSPACE: &str = "[workspace]\nresolver = '2'\nmembers = ['a', 'b']\n[workspace.lints.clippy]\ntodo = 'deny'\ndbg_macro = 'deny'\n";

fn member(name: &str) -> String {
    let needs = if name == "b" { "[dependencies]\na.path = '../a'\n" } else { "" };
    format!(
        "[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n{needs}[lints]\nworkspace = true\n"
    )
}

fn rust(rule: &str) -> Project {
    let files = [
        ("Cargo.toml", WORKSPACE),
        ("a/Cargo.toml", &member("a")),
        ("a/src/lib.rs", "pub mod inner;\n"),
        ("a/src/inner.rs", "pub fn f() {}\n"),
        ("b/Cargo.toml", &member("b")),
        ("b/src/main.rs", "fn main() { a::inner::f() }\n"),
    ];
    project(rule, "cargo clippy --all-targets", &files)
}

#[test]
#[ignore = "needs clippy"]
fn clippy_owns_a_rule_only_where_it_denies() {
    let todo = syntax_rule("rust", "todo!($$$)", "fn f() { todo!() }", "fn f() -> u8 { 1 }");
    let warns = WORKSPACE.replace("deny", "warn");
    retires_and_wakes(
        &rust(&todo),
        "clippy (clippy::todo)",
        ("a/src/inner.rs", "pub fn f() { todo!() }\n"),
        ("Cargo.toml", &warns),
    );
    let project = rust(&todo);
    refuses(project.write("Cargo.toml", &warns), "clippy::todo only warns");
    refuses(with_step(&project, "run: cargo clippy -- -D warnings"), "`--all-targets`");
    let strict = "{run: cargo clippy --all-targets, env: {RUSTFLAGS: -Dwarnings}}";
    retire(with_step(&project, strict)).exits(0).says("(clippy::todo)");
    refuses(with_step(&rust(&todo), "run: cargo clippy --all-targets -p a"), "in b/src/main.rs");
    let gated = "pub fn f() {}\n#[cfg(any())]\npub fn g() {}\n";
    refuses(rust(&todo).write("a/src/inner.rs", gated), "under `#[cfg(any())]`");
    let leak = "#[allow(clippy::todo)]\npub fn f() {\n    todo!()\n}\n#[allow(clippy::todo)]\npub(crate) mod m {\n    fn g() { todo!() }\n}\n";
    is_backstopped(&rust(&todo), &[("a/src/inner.rs", leak)], "a/src/inner.rs:7");
    let apart = member("b").replace("[lints]\nworkspace = true\n", "");
    refuses(rust(&todo).write("b/Cargo.toml", apart), "in b/src/main.rs");
    refuses(
        rust(&todo).write("a/src/lib.rs", "#![allow(clippy::todo)]\npub mod inner;\n"),
        "in a/src/inner.rs",
    );
    let fragment = syntax_rule("rust", "dbg!($$$)", "dbg!(value)", "tracing::debug!(value)");
    retire(&rust(&fragment)).exits(0).says("clippy::dbg_macro");
}

#[test]
#[ignore = "needs clippy"]
fn clippy_covers_the_todo_macro_and_not_todo_comments() {
    let rule = |more| {
        format!(
            "message = 'm'\nfiles = ['*.rs']\ntext.regex = 'todo!\\(|TODO'\nexamples.bad = ['todo!()'{more}]"
        )
    };
    refuses(&rust(&rule(", '// TODO: later'")), "does not flag bad example 2 (`// TODO: later`)");
    refuses(&rust(&rule("")), "TODO");
    refuses(&rust(&rule(", 'todo!() // TODO'")), "bad example 2");
}

#[test]
#[ignore = "needs clippy"]
fn clippy_as_the_build_owns_a_ban_on_a_deleted_function() {
    let project = rust(&syntax_rule("rust", "legacy_send($$$)", "legacy_send(1)", "send(1)"));
    let defined = "pub fn f() {}\npub fn legacy_send(_: u8) {}\n";
    project.commit("never had it");
    refuses(&project, "clippy does not cover it");
    project.write("a/src/inner.rs", defined).commit("add");
    refuses(&project, "clippy does not cover it");
    project.write("a/src/inner.rs", "pub fn f() {}\n").commit("delete");
    let violation = ("b/src/main.rs", "fn main() { legacy_send(1) }\n");
    retires_and_wakes(&project, "the build", violation, ("a/src/inner.rs", defined));
    assert!(
        project
            .read(".goldsweep/rules/r.toml")
            .contains("deleted `legacy_send` from a/src/inner.rs")
    );
}

fn script(ci: &str, config: (&str, &str)) -> Project {
    let rule =
        syntax_rule("javascript", "console.log($$$)", "console.log(user);", "logger.info(user);");
    project(
        &rule,
        ci,
        &[config, ("src/a.js", "export const a = 1;\n"), ("src/web/b.js", "export const b = 1;\n")],
    )
}

const LOGS: (&str, &str) = ("src/a.js", "console.log(1);\n");

#[test]
#[ignore = "needs ESLint"]
fn eslint_owns_a_rule_only_where_it_is_an_error() {
    const FILE: &str = "eslint.config.mjs";
    let config = |level| {
        format!(
            "export default [{{ rules: {{ 'no-undef': 'error', 'no-console': '{level}' }} }}];\n"
        )
    };
    let with = |level| script("npx eslint .", (FILE, &config(level)));
    retires_and_wakes(&with("error"), "eslint (no-console)", LOGS, (FILE, &config("off")));
    refuses(&with("warn"), "no-console only warns");
    refuses(&with("off"), "no-undef is about something else");
    retire(&script("npx eslint --max-warnings 0", (FILE, &config("warn")))).exits(0);
    refuses(
        with("error").write("src/web/eslint.config.mjs", "export default [{}];"),
        "in src/web/b.js",
    );
    refuses(with("error").write("src/c.jsx", "\n"), "in src/c.jsx");

    let project = with("error");
    project
        .write(FILE, "export { default } from './shared.mjs';")
        .write("shared.mjs", config("error"));
    retire(&project).exits(0);
    project.write("shared.mjs", format!("// Formatted.\n{}", config("error").replace('\'', "\"")));
    assert_eq!(project.check(&[]).findings(), NONE);
    assert_eq!(
        reporting(&project.write("shared.mjs", config("off")).check(&[])),
        ["gc/owner-lost"]
    );
}

#[test]
#[ignore = "needs ESLint"]
fn eslint_is_tried_with_its_options_and_as_its_step_runs_it() {
    let with = |rules: &str| {
        script(
            "eslint .",
            ("eslint.config.mjs", &format!("export default [{{ rules: {{ {rules} }} }}];")),
        )
    };
    let any_method = syntax_rule("javascript", "console.$M($$$)", "console.log(1);", "f();");
    refuses(
        with("'no-console': ['error', { allow: ['warn'] }]").rule("r", &any_method),
        "`console.warn(1);`",
    );
    let loose = syntax_rule("javascript", "$A == $B", "if (a == b) {}", "a === b;");
    refuses(with("eqeqeq: ['error', 'smart']").rule("r", &loose), "null");
    let on = || with("'no-console': 'error'");
    refuses(with_step(&on(), "run: eslint --rule no-console:off ."), "does not flag");
    refuses(with_step(&on(), "uses: reviewdog/action-eslint@v1"), "Set `fail_level: error`");
    let files = [
        ("src/a.js", "// eslint-disable-next-line no-console -- why\nconsole.log(1);\n"),
        ("src/web/b.js", "console.log(1);\n"),
        ("eslint-suppressions.json", r#"{"src/web/b.js": {"no-console": {"count": 1}}}"#),
    ];
    let project = on();
    is_backstopped(&project, &files, "src/web/b.js:1");
    project
        .remove("eslint-suppressions.json")
        .write("src/web/b.js", "/* eslint-disable */\nconsole.log(1);\n");
    project.commit("off in one file");
    project.check(&[]).exits(1).says("through at src/web/b.js:2");
}

#[test]
#[ignore = "needs Biome"]
fn biome_owns_a_rule_only_where_it_is_an_error() {
    let config = |level| {
        format!(r#"{{"linter": {{"rules": {{"suspicious": {{"noConsole": "{level}"}}}}}}}}"#)
    };
    let with = |level| script("biome ci", ("biome.json", &config(level)));
    retires_and_wakes(
        &with("error"),
        "biome (lint/suspicious/noConsole)",
        LOGS,
        ("biome.json", &config("off")),
    );
    refuses(&with("warn"), "only warns");
    let strict = "run: biome ci --error-on-warnings";
    refuses(with_step(&with("info"), strict), "only warns");
    retire(with_step(&with("warn"), strict)).exits(0);
    refuses(with("error").write("src/web/biome.json", r#"{"root": false}"#), "in src/web/b.js");
    retire(with("error").write("src/web/biome.json", r#"{"root": false, "extends": "//"}"#))
        .exits(0);
}

#[test]
#[ignore = "needs oxlint"]
fn oxlint_owns_a_rule_only_where_it_is_an_error() {
    let config = |level| format!(r#"{{"rules": {{"no-console": "{level}"}}}}"#);
    let with = |level| script("oxlint", (".oxlintrc.json", &config(level)));
    retires_and_wakes(
        &with("error"),
        "oxlint (eslint(no-console))",
        LOGS,
        (".oxlintrc.json", &config("off")),
    );
    refuses(&with("warn"), "only warns");
    retires_and_wakes(&with("error"), "oxlint", LOGS, (".eslintignore", "src/a.js\n"));
    retire(with_step(&with("warn"), "run: npx oxlint --deny-warnings")).exits(0);
    refuses(with("error").write("src/web/.oxlintrc.json", "{}"), "in src/web/b.js");
}

#[test]
#[ignore = "needs TypeScript"]
fn tsc_owns_what_it_rejects_but_no_absent_package() {
    let config = |is_on| {
        format!(r#"{{"compilerOptions": {{"noImplicitAny": {is_on}}}, "include": ["src"]}}"#)
    };
    let with = |rule: &str, is_on| {
        project(
            rule,
            "tsc --noEmit",
            &[("tsconfig.json", &config(is_on)), ("src/a.ts", "export {};\n")],
        )
    };
    let untyped = "message = 'm'\nexamples = { bad = ['function f(a) {}'], good = ['function f(a: string) {}'] }\n\
        [syntax]\nlanguage = 'typescript'\nrule = { kind = 'required_parameter', not.has.kind = 'type_annotation' }";
    retires_and_wakes(
        &with(untyped, true),
        "tsc (TS7006)",
        ("src/a.ts", "function g(b) {}\n"),
        ("tsconfig.json", &config(false)),
    );
    refuses(&with(untyped, false), "does not flag");
    refuses(with(untyped, true).write("tools/b.ts", "\n"), "in tools/b.ts");

    let package = with(&syntax_rule("typescript", "moment($$$)", "moment();", "now();"), true);
    package.write("src/b.ts", "export const moment = require('moment');\n").commit("use");
    package.remove("src/b.ts").commit("drop");
    refuses(&package, "tsc does not cover it");
    package.rule(
        "r",
        &syntax_rule("typescript", "import $A from 'moment'", "import m from 'moment'", "now();"),
    );
    refuses(&package, "tsc does not cover it");
    let own = with(&syntax_rule("typescript", "oldFetch($$$)", "oldFetch();", "now();"), true);
    own.write("src/b.ts", "export function oldFetch() {}\n").commit("add");
    own.remove("src/b.ts").commit("delete");
    retire(&own).exits(0).says("the build (tsc)");
    with_step(&own, "run: npm test").check(&[]).says("No CI step is known to run tsc");
    let references = r#"{"files": [], "references": [{"path": "src"}]}"#;
    let project = with(untyped, true);
    project
        .write("tsconfig.json", references)
        .write("src/tsconfig.json", r#"{"compilerOptions": {"composite": true}}"#);
    refuses(&project, "does not flag");
    retire(with_step(&project, "run: tsc -b")).exits(0);
}

#[test]
#[ignore = "needs golangci-lint and Go"]
fn golangci_lint_owns_a_rule_only_where_its_linter_is_enabled() {
    let on = "version: '2'\nlinters:\n  default: none\n  enable: [forbidigo, unused]\n";
    let off = on.replace("forbidigo, ", "");
    let with = |config| {
        let files = [
            (".golangci.yml", config),
            ("go.mod", "module m\ngo 1.22\n"),
            ("a.go", "package m\n"),
            ("cli/b.go", "package cli\n"),
        ];
        project(
            &syntax_rule("go", "fmt.Println($$$)", "fmt.Println(err)", "log.Print(err)"),
            "golangci-lint run ./...",
            &files,
        )
    };
    let violation = ("a.go", "package m\nfunc f() { fmt.Println(1) }\n");
    retires_and_wakes(&with(on), "golangci-lint (forbidigo)", violation, (".golangci.yml", &off));
    refuses(&with(&off), "does not flag");
    for (more, why) in [
        ("  exclusions: {paths: [cli/]}", "in cli/b.go"),
        ("  exclusions: {paths: ['b\\.go$']}", "in cli/b.go"),
        ("  exclusions: {paths: ['^cli/b\\.go$']}", "singles out cli/b.go"),
        ("  exclusions: {rules: [{path: '_gen\\.go', linters: [forbidigo]}]}", "_gen.go"),
        ("issues: {new: true}", "only on some changes"),
        ("run: {issues-exit-code: 0}", "exits with success"),
    ] {
        refuses(with(on).write(".golangci.yml", format!("{on}{more}")), why);
    }
    refuses(with(on).write("cli/c.go", "//go:build tools\n\npackage cli\n"), "in cli/c.go");
}

#[test]
#[ignore = "needs ruff"]
fn ruff_is_said_to_block_only_in_the_steps_that_run_the_check() {
    let project = python(T20);
    let run =
        retire(with_step(&project, "run: ruff check .\n      - run: ruff check --select PLE"));
    assert!(!run.exits(0).says("runs `ruff check .`, and blocks").stdout.contains("PLE"));
}

#[test]
#[ignore = "needs ruff"]
fn ruff_is_refused_with_the_cause() {
    refuses(
        python(T20).write("app/jobs/b.py", "# ruff: noqa\n"),
        "`# ruff: noqa` in app/jobs/b.py",
    );
    refuses(with_step(&python(T20), "run: ruff check app/**/*.py"), "Quote the glob");
}
