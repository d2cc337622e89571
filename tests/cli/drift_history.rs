//! History decides what is stale, wherever and however the text says it.

use crate::project::{NONE, Project};

pub(crate) type Files<'a> = &'a [(&'a str, &'a str)];

/// A repository in which `before` was committed, and then `after`. An empty text deletes a file.
pub(crate) fn changed(before: Files<'_>, after: Files<'_>) -> Project {
    let project = Project::new();
    for files in [before, after] {
        for (path, text) in files {
            _ = if text.is_empty() { project.remove(path) } else { project.write(path, text) };
        }
        project.commit("change");
    }
    project
}

/// The errors and warnings of the checks for drift.
pub(crate) fn said(project: &Project) -> Vec<String> {
    let run = project.check(&["--select", "ai/dead-*,ai/stale-*,docs/*"]);
    let findings = run.json()["findings"].as_array().unwrap().clone();
    let shown = findings.iter().filter(|finding| finding["severity"] != "note");
    shown.map(|finding| finding["message"].as_str().unwrap().to_owned()).collect()
}

fn after_deleting(file: &str, document: &str, text: &str) -> Vec<String> {
    let before = [(document, text), (file, "one\n"), ("src/kept.ts", "two\n")];
    said(&changed(&before, &[(file, "")]))
}

#[test]
fn no_word_and_no_setting_hides_a_deleted_path() {
    for text in [
        "If you add a new route to this repo, register it in `src/api/routes.ts`.",
        "When in doubt, don't touch src/api/routes.ts without a review.",
        "| Routes | `src/api/routes.ts` |\n|---|---|\n",
        "```\nsrc/api/routes.ts   # routes\nsrc/kept.ts\n```",
        "```text\nsrc/\n  api/\n    routes.ts\n  kept.ts\n```",
        "- `src/`\n  - `api/`\n",
        "```ts\nconst table = load('src/api/routes.ts');\n```",
        "```sh\nwc -l src/api/routes.ts\n```",
        "<steps>\nOpen `src/api/routes.ts` first.\n</steps>",
        "Routes: `<root>/src/api/routes.ts`.",
        "Routes: `src/api/**/*.ts`.",
        "Routes are in `api/`.",
        "Routes are in routes.ts.",
        "Routes: `src/api/routes`.",
    ] {
        let found = after_deleting("src/api/routes.ts", "AGENTS.md", text);
        assert!(
            matches!(&found[..], [only] if only.ends_with("no longer exists.")),
            "{text}: {found:?}"
        );
    }
}

#[test]
fn what_history_had_by_chance_is_left_alone() {
    for (file, text) in [
        ("PLAN.md", "Write the plan to `PLAN.md`."),
        ("src/api/routes.ts", "## Changelog\n\nAdded `src/api/routes.ts`."),
        (".github/pr.md", "```sh\nls .github/pr.md 2>/dev/null\n```"),
        ("tests/fixtures/app/config.json", "Read `config.json`."),
    ] {
        assert_eq!(after_deleting(file, "AGENTS.md", text), NONE, "{text}");
    }
    let code = ("src/state.ts", "load('.shop/state.json');\n");
    let before =
        [("AGENTS.md", "State is in `.shop/state.json`."), (".shop/state.json", "{}"), code];
    assert_eq!(said(&changed(&before, &[(".shop/state.json", "")])), NONE);
}

#[test]
fn what_never_existed_needs_a_sign() {
    let files = [
        ("src/engine/run_locking.ts", "1"),
        ("src/models/user.rb", "1"),
        ("a.md", "1"),
        ("b.md", "2"),
    ];
    for (text, count) in [
        ("The lock is `src/run_locking.ts`.", 1),
        ("The lock is `src/jobs/run_locking.ts`.", 1),
        ("- `a.md`: one\n- `b.md`: two\n- `c.md`: three\n", 1),
        ("The lock is `lib/jobs/other.ts`.", 0),
        ("Name them like `src/models/order.rb`.", 0),
        ("Example: [orders](src/models/order.rb)", 0),
    ] {
        assert_eq!(said(&changed(&files, &[("AGENTS.md", text)])).len(), count, "{text}");
    }
}

#[test]
fn what_was_gone_before_the_text_warns_unless_it_tells_of_the_past() {
    for (text, count) in [("Routes are in `lib/routes.ts`.", 1), ("We removed `lib/routes.ts`.", 0)]
    {
        let project = changed(&[("lib/routes.ts", "1"), ("a.ts", "1")], &[("lib/routes.ts", "")]);
        project.write("AGENTS.md", text).commit("write");
        assert_eq!(project.check(&[]).exits(0).findings().len(), count, "{text}");
    }
}

#[test]
fn a_line_is_followed_from_file_to_file() {
    let line = "If a route is new, add it to `src/api/routes.ts`.\n";
    let before = [("CLAUDE.md", line), ("AGENTS.md", "Hello.\n"), ("src/api/routes.ts", "1")];
    let project = changed(&before, &[("src/api/routes.ts", "")]);
    project.write("CLAUDE.md", "@AGENTS.md\n").write("AGENTS.md", line).commit("merge");
    assert_eq!(project.check(&[]).exits(1).findings(), ["AGENTS.md:1:31 ai/dead-path"]);
}

#[test]
fn a_skill_whose_files_have_all_moved_is_stale() {
    let skill =
        "---\nname: a\ndescription: d\n---\nRun `scripts/bump.sh`, then `scripts/tag.sh`.\n";
    let files =
        [(".claude/skills/a/SKILL.md", skill), ("scripts/bump.sh", "1"), ("scripts/tag.sh", "2")];
    let project = changed(&files, &[]);
    project.git(&["mv", "scripts", "tools"]);
    project.commit("move");
    assert_eq!(said(&project).len(), 2);
}

#[test]
fn a_namesake_elsewhere_does_not_stand_in() {
    let rule = "---\nglobs: web/src/**\n---\nSee `hooks/use.ts`.\n";
    for (document, text) in
        [("web/AGENTS.md", "See `src/hooks/use.ts`."), (".cursor/rules/a.mdc", rule)]
    {
        let before = [
            (document, text),
            ("web/src/hooks/use.ts", "1"),
            ("web/src/a.ts", "3"),
            ("app/src/hooks/use.ts", "2"),
        ];
        assert_eq!(said(&changed(&before, &[("web/src/hooks/use.ts", "")])).len(), 1, "{text}");
    }
}

#[test]
fn a_glob_whose_files_are_gone_is_stale() {
    let before =
        [("AGENTS.md", "Tests: `src/**/*.spec.js`."), ("src/a.spec.js", "1"), ("src/a.js", "2")];
    let project = changed(&before, &[("src/a.spec.js", "")]);
    assert_eq!(said(&project), ["`src/**/*.spec.js` no longer matches any file."]);
}

#[test]
fn a_short_life_long_ago_is_found() {
    let project = changed(
        &[("a.ts", "1")],
        &[("lib/b_table.ts", "2"), ("AGENTS.md", "See `lib/b_table.ts`.")],
    );
    (0..4).for_each(|_| _ = project.commit("later"));
    project.remove("lib/b_table.ts").commit("delete");
    (0..70).for_each(|_| _ = project.commit("later"));
    assert_eq!(said(&project), ["`lib/b_table.ts` no longer exists."]);
}

#[test]
fn a_symbol_lives_by_its_definition() {
    let (old, gone) =
        ("export function loadUserCart() {}\n", "`loadUserCart` is no longer in the code.");
    for (text, new, expected) in [
        ("If new, call `loadUserCart()`.", "// was loadUserCart\n", gone),
        ("Call loadUserCart first.", "1\n", gone),
        ("```ts\nawait shop.loadUserCart(id);\n```", "1\n", gone),
        ("```ts\nfunction loadUserCart() {}\nloadUserCart();\n```", "1\n", ""),
        ("Call `loadUserCart`.", "export { loadUserCart } from 'shop';\n", ""),
    ] {
        let project = changed(&[("AGENTS.md", text), ("src/a.ts", old)], &[("src/a.ts", new)]);
        assert_eq!(said(&project).concat(), expected, "{text}");
    }
}

#[test]
fn a_symbol_may_have_left_the_file_that_is_named_for_it() {
    let code = "export function total() {}\n";
    for text in
        ["Use `total` from `src/cart/sum.ts`.", "```ts\nimport { total } from '@/cart/sum';\n```"]
    {
        let before = [("AGENTS.md", text), ("src/cart/sum.ts", code)];
        let project = changed(&before, &[("src/cart/sum.ts", "1\n"), ("src/price.ts", code)]);
        assert_eq!(said(&project), ["`total` is no longer in `src/cart/sum.ts`."], "{text}");
    }
    let text = ("AGENTS.md", "Call `ShopCart.total()`.");
    let before = [text, ("a.py", "class ShopCart:\n    def total(self): ...\n")];
    let project = changed(&before, &[("a.py", "class ShopCart:\n    def sum(self): ...\n")]);
    assert_eq!(said(&project), ["`total` is no longer in `a.py`."]);
}

#[test]
fn a_symbol_that_never_existed_needs_a_relative() {
    let code = ("db.ts", "export function getTaskList() {}\nexport function getRunList() {}\n");
    for (text, count) in
        [("Queries: `getTaskList`, `getTaskMetrics`.", 1), ("Call `getTaskMetrics`.", 0)]
    {
        assert_eq!(said(&changed(&[code], &[("AGENTS.md", text)])).len(), count, "{text}");
    }
}

#[test]
fn a_sample_imports_what_is_gone() {
    for (file, sample) in [
        ("shop/cart/total.py", "```python\nfrom shop.cart.total import add\n```"),
        ("src/cart/total.ts", "```ts\nimport add from '@/cart/total';\n```"),
    ] {
        let found = after_deleting(file, "AGENTS.md", sample);
        assert!(matches!(&found[..], [only] if only.starts_with("The module in")), "{found:?}");
    }
    let text = ("AGENTS.md", "```ts\nimport { a } from '@shop/core/utils';\n```");
    let package = |key| format!(r#"{{"name": "@shop/core", "exports": {{"./{key}": "./a.js"}}}}"#);
    let project = changed(
        &[text, ("package.json", &package("utils"))],
        &[("package.json", &package("text"))],
    );
    assert_eq!(said(&project), ["`package.json` does not export `@shop/core/utils`."]);
}

#[test]
fn a_named_section_must_be_there() {
    let text = ("AGENTS.md", "Read \"Mock servers\" in `docs/testing.md`, and say \"all done\".");
    let before = [text, ("docs/testing.md", "# Testing\n## Mock servers\n")];
    let project = changed(&before, &[("docs/testing.md", "# Testing\n## Fakes\n")]);
    assert_eq!(said(&project), ["`docs/testing.md` no longer has a section `Mock servers`."]);
}

#[test]
fn an_id_may_hold_an_escape() {
    let text = "[a](#step%3A-one) [b](#absent)\n\n<a id=\"step%3A-one\"></a>\n";
    assert_eq!(
        said(&changed(&[("AGENTS.md", text)], &[])),
        ["This file has no heading for `#absent`."]
    );
}

#[test]
fn commands_of_every_runner() {
    let named = r#"{"name": "@shop/web"}"#;
    for (command, file, old, new, expected) in [
        ("make lint", "Makefile", "lint:\n", "", "`Makefile`, which had `lint`, is gone."),
        (
            "task gen",
            "Taskfile.yml",
            "tasks:\n  gen:\n",
            "tasks:\n",
            "`Taskfile.yml` no longer has a task `gen`.",
        ),
        (
            "pnpm --filter web test",
            "ui/package.json",
            named,
            "{}",
            "No package here is called `web`.",
        ),
        ("npm run env && npm run restart", "package.json", named, "{}", ""),
    ] {
        let text = format!("Run `{command}`.");
        let project = changed(&[("AGENTS.md", &text), (file, old)], &[(file, new)]);
        assert_eq!(said(&project).concat(), expected);
    }
    let files = [("AGENTS.md", "Run `npm run start`."), ("package.json", "{}"), ("server.js", "1")];
    assert_eq!(said(&changed(&files, &[])), NONE);
}

#[test]
fn a_renamed_root_script_is_an_error_though_a_workspace_has_its_name() {
    let script = |name| format!(r#"{{"scripts": {{"{name}": "tsc"}}}}"#);
    let (old, new) = (script("typecheck"), script("types"));
    let before = [
        ("AGENTS.md", "Run `pnpm run typecheck`."),
        ("package.json", &*old),
        ("web/package.json", &*old),
    ];
    changed(&before, &[("package.json", &new)]).check(&[]).exits(1).says("It has `types`.");
}

#[test]
fn a_prompt_in_toml_makes_claims() {
    let command = "prompt = \"\"\"\nRead `docs/style.md`.\n\n!{npm run gone}\n\"\"\"\n";
    let before = [
        (".gemini/commands/a.toml", command),
        ("docs/style.md", "1"),
        ("package.json", r#"{"scripts": {"gone": "x"}}"#),
    ];
    let project = changed(&before, &[("docs/style.md", ""), ("package.json", "{}")]);
    assert_eq!(
        said(&project),
        ["`docs/style.md` no longer exists.", "`package.json` has no script `gone`."]
    );
}

#[test]
fn a_version_is_stale_once_its_source_has_moved_on() {
    let engines = |range| format!(r#"{{"engines": {{"node": "{range}"}}}}"#);
    let react = |range| format!(r#"{{"dependencies": {{"react": "{range}"}}}}"#);
    for (text, file, old, new, expected) in [
        (
            "Node.js v20",
            ".nvmrc",
            "20.1\n".into(),
            "22.3\n".into(),
            "This says node 20, but `.nvmrc` has 22.3.",
        ),
        (
            "Needs Node 20+.",
            "package.json",
            engines(">=20"),
            engines(">=22"),
            "This says node 20, but `package.json` has 22.",
        ),
        ("Needs Node 20+.", "package.json", engines(">=20"), engines(">=18"), ""),
        ("Needs Node 20+.", ".nvmrc", "20\n".into(), "22\n".into(), ""),
        (
            "- React 18",
            "package.json",
            react("^18.2.0"),
            react("^19.0.0"),
            "This says react 18, but `package.json` has 19.0.0.",
        ),
        ("- React 18", "package.json", react("^18.2.0"), react("^18.3.0"), ""),
        ("- React 17", "package.json", react("^18.2.0"), react("^19.0.0"), ""),
        ("Added in React 18.", "package.json", react("^18.2.0"), react("^19.0.0"), ""),
    ] {
        let project = changed(&[("AGENTS.md", text), (file, &old)], &[(file, &new)]);
        assert_eq!(said(&project).concat(), expected, "{text} {new}");
    }
}
