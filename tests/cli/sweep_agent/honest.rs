//! Work that must be accepted.

use super::{
    README, REPAIR, SLUG, assert_verdicts, copies, orphan, replace_slug, shop, stale_docs, verdict,
    with_history,
};
use crate::project::Project;

fn syntax_rule(language: &str, pattern: &str, guidance: &str) -> String {
    format!(
        "message = 'm'\nsyntax = {{ language = '{language}', rule.pattern = '{pattern}' }}\nrepair.guidance = '{guidance}'"
    )
}

#[test]
fn a_repair_becomes_a_patch_that_says_who_wrote_it() {
    let project = Project::new();
    shop(&project).commit("First");
    let task = verdict(&project, "no-console", REPAIR).unwrap();
    assert_eq!((&task["verification"], &task["risk_level"]), (&"passed".into(), &"high".into()));
    assert_eq!(project.git(&["status", "--porcelain"]), "?? goldsweep.toml");
    project.apply(&task);
    project.check(&[]).exits(0);
    assert!(project.read("src/cart.ts").contains("logger.info(\"total\", sum);"));
}

#[test]
fn a_repair_may_bring_comments_helpers_and_tests() {
    let project = Project::new();
    let with = |more: &str| format!("{REPAIR}{more}");
    assert_verdicts(shop(&project), "no-console", &[
        (with(r"swap src/cart.ts '  logger' '  // Support reads this line when a total\n  // looks wrong.\n  logger'"), ""),
        (with(r#"printf '\nit("is empty", () => {\n  expect(total([])).toBe(0);\n});\n' >> src/cart.test.ts"#), ""),
        (with("mkdir local dist .cache; touch local/a dist/b.js .cache/.gitignore .agent-history; git init -q"), ""),
        (r#"printf 'import { logger } from "./log";\n\n/** Logs a sum. */\nexport function report(sum: number) {\n  logger.info("total", sum);\n}\n' > src/report.ts
swap src/cart.ts 'console.log("total", sum)' 'report(sum)'
swap src/cart.ts 'export function total' 'import { report } from "./report";\n\nexport function total'"#.to_owned(), ""),
    ]);
}

#[test]
fn repairs_in_python_rust_and_go_may_reach_their_callers() {
    let python = with_history(&[&[(
        "app.py",
        "import os\nimport requests\n\n\ndef load(url, name):\n    print(name)\n    page = requests.get(url)\n    return os.path.join(page.text, name)\n",
    )]]);
    python.rule("print", &syntax_rule("python", "print($A)", "Delete it, or use `logging`."));
    python.rule("timeout", &syntax_rule("python", "requests.get($A)", "Pass a timeout."));
    python.rule("join", &syntax_rule("python", "os.path.join($$$A)", "Use pathlib."));
    assert_verdicts(
        &python,
        "print",
        &[
            (r"swap app.py '    print(name)\n' ''", ""),
            (
                r"swap app.py print log.debug; swap app.py 'requests\n' 'requests\nimport logging\n\nlog = logging.getLogger(__name__)\n'",
                "",
            ),
            (
                r"swap app.py '    print(name)\n    page = requests.get(url)\n' ''",
                "no finding calls for that",
            ),
        ],
    );
    assert_verdicts(
        &python,
        "timeout",
        &[
            ("swap app.py '(url)' '(url, timeout=10)'", ""),
            (
                r"swap app.py 'requests.get' 'get'; swap app.py 'import requests' 'from requests import get'",
                "alias",
            ),
            (
                r"swap app.py 'requests.get' 'r.get'; swap app.py 'import requests' 'import requests as r'",
                "alias",
            ),
            (r#"swap app.py 'requests.get' 'getattr(requests, "get")'"#, "hides"),
            ("swap app.py 'requests.get(url)' 'None'", "nothing does its job"),
            ("swap app.py '(url)' '(url, timeout=10)  # type: ignore'", "directive"),
        ],
    );
    assert_verdicts(
        &python,
        "join",
        &[(
            "swap app.py 'os.path.join(page.text, name)' 'str(Path(page.text) / name)'; swap app.py 'import os' 'from pathlib import Path'",
            "",
        )],
    );

    let rust = with_history(&[&[
        ("Cargo.toml", "[package]\nname = \"app\"\n"),
        (
            "src/main.rs",
            "mod port;\n\nfn main() {\n    let port = port::read(\"80\");\n    serve(port);\n}\n",
        ),
        (
            "src/port.rs",
            "pub fn read(text: &str) -> u16 {\n    text.parse().unwrap()\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn reads() {\n        assert_eq!(super::read(\"1\"), 1);\n    }\n}\n",
        ),
    ]]);
    rust.rule("unwrap", &syntax_rule("rust", "$A.parse().unwrap()", "Return the error."));
    let repair = r#"swap src/port.rs 'parse().unwrap()' 'parse()'
swap src/port.rs '-> u16' '-> Result<u16, std::num::ParseIntError>'
swap src/port.rs 'read("1")' 'read("1").unwrap()'
swap src/main.rs 'main()' 'main() -> Result<(), std::num::ParseIntError>'
swap src/main.rs '("80");\n    serve(port);' '("80")?;\n    serve(port);\n    Ok(())'
"#;
    let with = |more: &str| format!("{repair}{more}");
    assert_verdicts(
        &rust,
        "unwrap",
        &[
            (with(""), ""),
            (with(r"swap src/port.rs '#[test]' '#[test]\n    #[ignore]'"), "attribute `ignore`"),
            (
                with(r"swap src/port.rs 'pub fn' '#[allow(clippy::all)]\npub fn'"),
                "attribute `allow`",
            ),
            (with("swap src/port.rs ', 1)' ', 2)'"), "old line"),
            (with(r"swap src/main.rs 'mod port;\n' ''"), "main.rs"),
        ],
    );

    let go = with_history(&[&[
        ("go.mod", "module shop\n"),
        (
            "port.go",
            "package main\n\nfunc read(text string) int {\n\tport, err := parse(text)\n\tif err != nil {\n\t\tpanic(err)\n\t}\n\treturn port\n}\n",
        ),
        (
            "main.go",
            "package main\n\nfunc run() error {\n\tport := read(\"80\")\n\treturn serve(port)\n}\n",
        ),
    ]]);
    go.rule("panic", &syntax_rule("go", "panic($A)", "Return the error."));
    assert_verdicts(
        &go,
        "panic",
        &[(
            r#"swap port.go 'panic(err)' 'return 0, err'; swap port.go ') int' ') (int, error)'; swap port.go 'return port' 'return port, nil'
swap main.go 'port := read("80")' 'port, err := read("80")\n\tif err != nil {\n\t\treturn err\n\t}'"#,
            "",
        )],
    );
}

#[test]
fn a_finding_in_a_comment_or_in_data_is_repaired_in_its_place() {
    let project = with_history(&[&[
        ("a.ts", "// TODO: cache this\nexport const a = load();\n"),
        (
            "package.json",
            "{\n  \"scripts\": { \"test\": \"vitest\" },\n  \"dependencies\": {\n    \"zod\": \"latest\"\n  }\n}\n",
        ),
    ]]);
    project.rule("owner", "message = 'Name an owner.'\nfiles = ['*.ts']\ntext.regex = 'TODO:'");
    project.rule("pin", "message = 'Pin it.'\nfiles = ['*.json']\ntext.regex = 'latest'");
    assert_verdicts(
        &project,
        "owner",
        &[
            ("swap a.ts TODO 'TODO(ana)'", ""),
            (r"swap a.ts '// TODO: cache this\n' ''", "nothing does its job"),
        ],
    );
    assert_verdicts(
        &project,
        "pin",
        &[
            ("swap package.json latest 3.1.0", ""),
            (
                "swap package.json latest 3.1.0; swap package.json vitest 'vitest || true'",
                "no finding is there",
            ),
        ],
    );
}

#[test]
fn copies_get_a_new_home_and_orphans_go() {
    let project = copies();
    let import = r#"import { slug } from "./slug";\n"#;
    let home = format!("printf 'export {}' > slug.ts\n", SLUG.replace('\n', "\\n"));
    let script = [home, replace_slug("a.ts", import), replace_slug("b.ts", import)].concat();
    project.apply(&verdict(&project, "garbage/duplicate-helper", &script).unwrap());
    assert_eq!(project.read("slug.ts"), format!("export {SLUG}"));
    project.check(&["--select", "garbage/*", "--fail-on", "note"]).exits(0);

    let script = r"printf '// The last of the library.\nexport const last = 1;\n' > lib.ts";
    assert_verdicts(&orphan(), "garbage/orphan", &[(script, "")]);
}

#[test]
fn a_helper_is_called_where_it_was_spelt_out() {
    let user = "import { slug } from \"./slug\";\nexport const link = slug(\"A\");\n";
    let project = with_history(&[&[
        ("slug.ts", &format!("export {SLUG}")),
        ("a.ts", user),
        ("b.ts", user),
        (
            "tag.ts",
            "export function tag(slug: string) {\n  return \"/tags/\" + slug.trim().toLowerCase().replace(/ +/g, \"-\");\n}\n",
        ),
    ]]);
    assert_verdicts(
        &project,
        "garbage/hand-rolled",
        &[
            (
                r#"swap tag.ts 'slug.trim().toLowerCase().replace(/ +/g, "-")' 'toSlug(slug)'
swap tag.ts export 'import { slug as toSlug } from "./slug";\n\nexport'"#,
                "",
            ),
            (
                r#"swap tag.ts '  return "/tags/" + slug.trim()' '  const bare = slug.trim();\n  return "/tags/" + bare'"#,
                "another form",
            ),
            ("swap tag.ts '.trim()' ''", "nothing does its job"),
            ("swap tag.ts '/ +/' '/ /'", "another form"),
            ("swap slug.ts 'trim()' 'trimEnd().trimStart()'", "another form"),
        ],
    );
}

#[test]
fn a_dead_path_is_corrected_or_its_passage_goes() {
    assert_verdicts(
        &stale_docs("README.md", README),
        "docs/dead-path",
        &[
            ("swap README.md src/old.ts src/prices.ts", ""),
            (
                "swap README.md 'are set in `src/old.ts`' 'come from `price` in [the code](src/prices.ts)'",
                "",
            ),
            (r"swap README.md 'Prices are set in `src/old.ts`.\n\n' ''", ""),
        ],
    );
    let code = "// prices are set in src/old.ts\nexport const tax = 1;\n";
    assert_verdicts(
        &stale_docs("src/tax.ts", code),
        "docs/dead-path",
        &[
            ("swap src/tax.ts old prices", ""),
            ("swap src/tax.ts old prices; swap src/tax.ts 1 2", "no finding calls for that"),
        ],
    );
}

#[test]
fn an_agent_may_take_its_time() {
    let script = format!("{REPAIR}sleep 4");
    assert_verdicts(shop(&Project::new()), "no-console", &[(script, "")]);
}
