//! Dead paths, commands, symbols, references and scopes, with history as the witness.

use crate::project::{NONE, Project, Run};

/// A repository in which `guidance` was true of `files` when both were committed.
fn written(guidance: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    files.iter().for_each(|(path, text)| _ = project.write(path, text));
    project.write("AGENTS.md", guidance).commit("start");
    project
}

fn said(run: &Run) -> Vec<String> {
    let findings = run.json()["findings"].as_array().unwrap().clone();
    findings
        .iter()
        .map(|finding| {
            format!(
                "{} {}",
                finding["severity"].as_str().unwrap(),
                finding["message"].as_str().unwrap()
            )
        })
        .collect()
}

#[test]
fn a_moved_path_names_its_commit_and_its_new_place_though_a_suffix_matches() {
    let project =
        written("Routes are in `src/api/routes.ts`.\n", &[("src/api/routes.ts", "one\n")]);
    project.write("apps/web/keep", "").git(&["mv", "src", "apps/web/src"]);
    let moved = project.commit("move");
    project.git(&["mv", "apps/web", "apps/shop"]);
    (0..9).for_each(|_| _ = project.commit("later"));
    let run = project.check(&[]).exits(1).says(&moved[..10]);
    assert_eq!(
        said(&run),
        ["error `src/api/routes.ts` has moved to `apps/shop/src/api/routes.ts`."]
    );
    assert_eq!(
        run.json()["findings"][0]["repair"]["edits"][0]["text"],
        "apps/shop/src/api/routes.ts"
    );
    assert_eq!(project.check(&[]).stdout, run.stdout, "warm");
    project.write("AGENTS.md", "## The shop (`apps/shop`)\n\nRoutes are in `src/api/routes.ts`.\n");
    assert_eq!(project.check(&[]).findings(), NONE);
}

#[test]
fn paths_are_read_in_every_form() {
    let guidance = "See tools/gen/a.py and `b_helper_module.py`.\n\n```sh\ncd tools && python gen/c.py\n```\n\n\
        ```\ntools/\n├── gen/\n│   └── a.py\n└── keep.py\n```\n\n@docs/style.md\n";
    let files = [
        "tools/gen/a.py",
        "tools/gen/b_helper_module.py",
        "tools/gen/c.py",
        "tools/keep.py",
        "docs/style.md",
    ];
    let project = written(guidance, &files.map(|file| (file, file)));
    assert_eq!(project.check(&[]).findings(), NONE);
    project.git(&["rm", "-qr", "tools/gen", "docs"]);
    let places =
        ["1:5", "1:25", "4:20", "9:5", "14:2"].map(|at| format!("AGENTS.md:{at} ai/dead-path"));
    assert_eq!(project.check(&["--staged"]).findings(), places);
    project.commit("delete");
    assert_eq!(project.check(&[]).findings(), places);
}

#[test]
fn what_only_looks_like_a_dead_path_is_left_alone() {
    let guidance = "Use `@scope/package`, and/or `client/server` modes. Mail a@b.io or ask @lead.\n\n\
        Name files like `src/my_feature.py`. Create `src/report.py` for it. Output lands in `src/out/a.js`.\n\n\
        The helper is `util/text.py`, or `src/util/text`; see `src/util/text.py:12` and `src/<name>/main.py`.\n\n\
        `src/old.py` was removed.\n";
    let project =
        written("", &[("src/util/text.py", ""), ("src/old.py", "x"), (".gitignore", "out/\n")]);
    project.remove("src/old.py").write("AGENTS.md", guidance).commit("tidy");
    assert_eq!(project.check(&["--select", "ai/*"]).findings(), NONE);
}

#[test]
fn a_skill_about_other_projects_is_not_held_to_this_one() {
    let skill = "---\nname: ui\ndescription: d\n---\nEdit `src/index.ts` and `src/app.ts`, then `npm run dev`.\n";
    let files = [
        (".agents/skills/ui/SKILL.md", skill),
        ("src/index.ts", "x"),
        ("src/lib.ts", ""),
        ("package.json", "{}"),
    ];
    let project = written("", &files);
    project.remove("src/index.ts").commit("delete");
    assert_eq!(project.check(&[]).findings(), NONE);
}

#[test]
fn hooks_and_servers_must_exist() {
    let hook = r#"{"hooks": {"Stop": [{"hooks": [{"command": "\"$CLAUDE_PROJECT_DIR\"/bin/stop.sh && npm run gone"}]}]}}"#;
    let servers = r#"{"mcpServers": {"a": {"command": "node", "args": ["tools/mcp.js"]}, "b": {"command": "npx", "args": ["@a/b"]}}}"#;
    let project = written(
        "",
        &[(".claude/settings.json", hook), (".mcp.json", servers), ("package.json", "{}")],
    );
    let expected = [
        "`bin/stop.sh` does not exist.",
        "`package.json` has no script `gone`.",
        "`tools/mcp.js` does not exist.",
    ];
    assert_eq!(project.check(&[]).exits(1).messages(), expected);
}

#[test]
fn commands_are_resolved_where_they_run() {
    let guidance = "```sh\npnpm install && pnpm vitest && pnpm lint\npnpm --filter web build:all\npnpm --filter web lint:all\n\
        make check doc\nmake deploy\njust t\njust e2e\ncargo test -p core\ncargo test -p cor\ncd ~/other && make gone\n```\n\nThen make sure of it.\n";
    let files = [
        ("package.json", r#"{"scripts": {"lint": "x"}}"#),
        ("web/package.json", r#"{"name": "@shop/web", "scripts": {"build:all": "x"}}"#),
        ("Makefile", "include more.mk\nA := b\n"),
        ("more.mk", "check doc: x\n\techo a: b\n"),
        ("justfile", "alias t := test\ntest *args:\n  echo\n"),
        ("core/Cargo.toml", "[package]\nname = 'core'"),
    ];
    let expected = [
        "warning `web/package.json` has no script `lint:all`.",
        "warning `Makefile` has no target `deploy`.",
        "warning `justfile` has no recipe `e2e`.",
        "warning No crate here is called `cor`.",
    ];
    assert_eq!(said(&written(guidance, &files).check(&[])), expected);
}

#[test]
fn a_renamed_script_or_entry_point_is_proven_by_history() {
    let files = [
        ("package.json", r#"{"scripts": {"verify": "tsc"}}"#),
        ("pyproject.toml", "project.scripts.serve = 'a:b'"),
    ];
    let project = written("Run `yarn verify` and `uv run serve` and `uv run pytest`.\n", &files);
    project
        .write("package.json", r#"{"scripts": {"types": "tsc"}}"#)
        .write("pyproject.toml", "")
        .commit("rename");
    let run = project.check(&[]).exits(1);
    assert_eq!(
        said(&run),
        [
            "error `package.json` has no script `verify`.",
            "error `pyproject.toml` has no script `serve`."
        ]
    );
    assert_eq!(run.json()["findings"][0]["repair"]["edits"][0]["text"], "types");
}

#[test]
fn a_symbol_is_dead_only_if_the_code_once_defined_it() {
    let code = "export function loadUser() {\n  return useQuery()\n}\n";
    let project =
        written("Call `loadUser()` around `useQuery`, as with `AbortSignal`.\n", &[("a.ts", code)]);
    assert_eq!(project.check(&[]).findings(), NONE);
    let renamed = project.write("a.ts", "export function fetchUser() {}\n").commit("rename");
    let run = project.check(&[]).says(&renamed[..10]);
    assert_eq!(said(&run), ["error `loadUser` is no longer in the code."]);
    assert_eq!(project.write("b.ts", "const loadUser = 1").check(&[]).findings(), NONE);
}

#[test]
fn a_deleted_skill_and_a_moved_scope_are_errors() {
    let skill = ".claude/skills/ship/SKILL.md";
    let rule = (".claude/rules/api.md", "---\npaths:\n  - api/**\n---\nValidate.\n");
    let project = written(
        "Run `/ship`, then `/compact`.\n",
        &[(skill, "---\nname: ship\ndescription: d\n---\n"), rule, ("api/a.ts", "a")],
    );
    project.git(&["mv", "api", "server"]);
    project.remove(skill).commit("change");
    let expected = [
        "error `api/**` matches no file, so this guidance is never loaded.",
        "error There is no command `ship` in this repository.",
    ];
    assert_eq!(said(&project.check(&[]).says("it is now `server`")), expected);
}

#[test]
fn without_history_it_says_so_fetches_nothing_and_prunes_nothing() {
    let project =
        written("Routes are in `lib/routes_table.ts`.\n", &[("lib/routes_table.ts", "one\n")]);
    project.remove("lib/routes_table.ts").commit("delete");
    project.run(&["baseline"]).says("1 added");
    project.commit("accept");
    project.git(&["config", "uploadpack.allowFilter", "true"]);
    let url = format!("file://{}", project.root().display());
    for (name, flag) in [("shallow", "--depth=1"), ("treeless", "--filter=tree:0")] {
        let clone = project.outside(name);
        project.git(&["clone", "-q", flag, &url, clone.to_str().unwrap()]);
        let run = |args: &[&str]| Run::of(project.command().current_dir(&clone).args(args));
        let packs = || std::fs::read_dir(clone.join(".git/objects/pack")).unwrap().count();
        let before = packs();
        assert_eq!(run(&["--format", "json"]).exits(0).problems(), ["limited-history"]);
        run(&["baseline", "--prune"]).exits(0).says("0 dropped");
        assert_eq!(packs(), before);
    }
}

#[test]
fn a_broken_manifest_is_named_where_a_verdict_depends_on_it() {
    let (broken, lint) = (r#"{"name": "{{name}}",,}"#, r#"{"scripts": {"lint": "x"}}"#);
    for (rule, guidance, file, content, is_needed) in [
        ("dead-command", "Run `npm run gone`.", "package.json", broken, true),
        ("dead-command", "Run `cd web && npm run gone`.", "web/package.json", broken, true),
        ("dead-command", "Run `pnpm --filter shop run gone`.", "web/package.json", broken, true),
        ("dead-command", "Run `cargo test -p gone`.", "web/Cargo.toml", "[package", true),
        ("dead-command", "Run `npm run lint`.", "web/package.json", broken, false),
        ("dead-command", "Run `pnpm -r run lint`.", "web/package.json", broken, false),
        ("dead-command", "Run `npm run lint`.", "Cargo.toml", "[package", false),
        ("contradiction", "Run `yarn install`.", "package.json", broken, true),
        ("contradiction", "Never run `yarn install`.", "package.json", broken, false),
    ] {
        let project = written(guidance, &[("package.json", lint), (file, content)]);
        let run = project.check(&["--select", &format!("ai/{rule}")]);
        let expected = Vec::from_iter(is_needed.then(|| format!("undetermined {file}")));
        assert_eq!(run.problems(), expected, "{guidance}");
        assert_eq!(run.findings(), NONE, "{guidance}");
    }
}

#[test]
fn broken_settings_are_named_by_the_checks_that_read_them() {
    let project = written("Hello.\n", &[(".codex/config.toml", "[hooks")]);
    for rule in ["ai/dead-path", "ai/dead-command", "ai/budget"] {
        let run = project.check(&["--select", rule]);
        assert_eq!(run.problems(), ["undetermined .codex/config.toml"], "{rule}");
    }
}

#[test]
fn a_file_that_cannot_be_read_may_hold_the_mention() {
    let long = "# padding\n".repeat(200);
    let skill = "---\nname: a\ndescription: d\n---\nRun `scripts/run.sh`.\n";
    for (rule, unmentioned, unread) in [
        ("ai/dead-reference", "skills/a/references/notes.md", "skills/a/scripts/run.sh"),
        ("ai/unloaded", ".cursor/rules/style.md", ".github/workflows/ci.yml"),
    ] {
        let files = [("skills/a/SKILL.md", skill), (unmentioned, "Text.\n"), (unread, &long)];
        let project = written("Hello.\n", &files);
        assert_eq!(
            project.check(&["--select", rule]).findings(),
            [format!("{unmentioned}:1:1 {rule}")]
        );
        project.write("goldsweep.toml", "[limits]\nmax_file_size = 1000\n");
        let run = project.check(&["--select", rule]);
        assert_eq!(run.findings(), NONE, "{rule}");
        assert!(run.problems().contains(&format!("undetermined {unread}")), "{:?}", run.problems());
    }
}
