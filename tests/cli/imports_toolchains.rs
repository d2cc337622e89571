//! `[imports]`: the settings by which each toolchain resolves a name.

use crate::imports::project;
use crate::imports_resolution::{empty, imported};
use crate::project::NONE;

/// `from` imports exactly the files at `paths`, in that order, and nothing is unresolved.
#[track_caller]
fn reaches(from: &str, code: &str, paths: &str, others: &[(&str, &str)]) {
    let files = [&empty(paths)[..], others].concat();
    assert_eq!(imported(from, code, &files), (paths.to_owned(), 0));
}

fn banned(table: &str, files: &[(&str, &str)]) -> Vec<String> {
    let run = project(&format!("[imports]\n{table}"), files).check(&[]);
    assert_eq!(run.problems(), NONE);
    run.messages()
}

#[test]
fn a_module_covers_its_companions_and_no_dotted_namesake() {
    let mut files = empty("l/a.ts l/a.d.ts l/a.web.tsx l/a.gen.ts l/a.gen.d.ts");
    files.push((
        "m.ts",
        "import './l/a'; import './l/a.d.ts'; import './l/a.web'; import './l/a.gen';",
    ));
    assert_eq!(
        banned("ban = 'l/a'", &files),
        ["m.ts > l/a.ts", "m.ts > l/a.d.ts", "m.ts > l/a.web.tsx"]
    );
    assert_eq!(banned("ban = 'l/a.gen'", &files), ["m.ts > l/a.gen.ts"]);
}

#[test]
fn every_loader_of_node_imports() {
    let code = "const load = createRequire(import.meta.url), other = createRequire(u).resolve;\n\
        load('./a'); other('./z'); module.createRequire(import.meta.url); createRequire(u)('./b');\n\
        module.require('./c'); import('./d' as string); require('raw-loader!./e.txt?x');\n\
        require.resolve('./z'); cache.load('./z'); f(u)('./z');";
    reaches("m.ts", code, "a.js b.js c.js d.js e.txt", &[("z.js", "")]);
    let code = "const { a } = globalThis.process?.getBuiltinModule('fs');\nmine.getBuiltinModule('fs'); process.getBuiltinModule(b)";
    assert_eq!(banned("ban_packages = 'node:fs'", &[("m.js", code)]), ["m.js > fs"]);
}

#[test]
fn comments_import_types_where_the_compiler_reads_them() {
    let code = "/// <reference no-default-lib=\"true\" path='a.d.ts' />\n/** é @import {\n * B } from './b.js' */\nlet x;\n\
        /// <reference path=\"z.js\" />\n/* @type {import('./z')} */\n\
        /** @example await import('./z')\n * @param {{ c: import(\"./c\").C }} c see import('./z') */\nfunction f(c) {}\n/**@typedef {import('./d')} D */";
    reaches("m.js", code, "a.d.ts b.ts c.js d.js", &[("z.js", "")]);
    let files = [
        ("a.ts", "/// <reference types=\"p/client\" />\n/** @type {import('p')} */\nlet a;"),
        ("b.js", "/** @import * as P from 'p' */"),
    ];
    assert_eq!(banned("ban_packages = 'p'", &files), ["a.ts > p", "b.js > p"]);
    assert_eq!(banned("ban_packages = 'p'\nskip = 'types'", &files), NONE);
}

#[test]
fn tsconfig_has_more_ways_to_find_a_file() {
    let base = r#"{"compilerOptions": {"rootDirs": ["../src", "../made"], "moduleSuffixes": [".tv", ""],
        "paths": {"/~/*": ["../lib/*"], "@*": ["../lib/*"]}}}"#;
    let settings = [
        ("tsconfig.json", r#"{"extends": "./c/base.json"}"#),
        ("c/base.json", base),
        ("core/tsconfig.json", r#"{"compilerOptions": {"outDir": "o", "rootDir": "in"}}"#),
        ("package.json", r#"{"dependencies": {"@ui/kit": "1"}}"#),
    ];
    let code = "import './a'; import '/~/b'; import './c.js'; import './d'; import '../core/o/e.js'; import '/src/f.ts'; import '@ui/kit';";
    let paths = "made/a.ts lib/b.ts src/c.tv.ts src/d/index.tv.ts core/in/e.ts src/f.ts";
    reaches("src/m.ts", code, paths, &settings);
}

#[test]
fn the_project_that_includes_a_file_gives_its_aliases() {
    let config = |include: &str, to: &str| {
        format!(
            r#"{{"include": ["{include}"], "compilerOptions": {{"paths": {{"@/*": ["./{to}/*"]}}}}}}"#
        )
    };
    let (main, page, test) =
        (config("main", "main"), config("[p]/**/*.ts", "[p]"), config("t", "t"));
    let files = [
        (
            "tsconfig.json",
            r#"{"files": [], "references": [{"path": "./main.json"}, {"path": "./page.json"}]}"#,
        ),
        ("main.json", &*main),
        ("page.json", &page),
        ("tsconfig.test.json", &test),
        ("main/a.ts", ""),
        ("[p]/a.ts", ""),
        ("t/b.ts", ""),
        ("main/m.ts", "import '@/a';"),
        ("[p]/m.ts", "import '@/a';"),
        ("t/m.ts", "import '@/b';"),
    ];
    let expected = ["[p]/m.ts > [p]/a.ts", "main/m.ts > main/a.ts", "t/m.ts > t/b.ts"];
    assert_eq!(banned("ban = '**'", &files), expected);
}

#[test]
fn a_module_with_a_file_for_each_platform_is_flagged_once_for_any() {
    let files = [
        ("package.json", r#"{"dependencies": {"expo": "1"}}"#),
        ("m.ts", "import './d/a';"),
        ("d/a.ios.ts", "import './a';"),
        ("d/a.android.ts", "import './a';"),
    ];
    assert_eq!(banned("ban = 'd'", &files), ["m.ts > d/a.ios.ts"]);
    assert_eq!(banned("ban = '*.android.ts'", &files), ["m.ts > d/a.android.ts"]);
    assert_eq!(banned("no_cycles = true", &files), NONE);
}

#[test]
fn a_framework_implies_its_aliases_and_its_own_modules() {
    let cases = [
        (
            "@sveltejs/kit",
            "import '$lib/a.svelte'; import '$app/state'; import './$types';",
            "w/src/lib/a.svelte",
        ),
        ("nuxt", "import '~/a.vue'; import '~~/b'; import '#imports';", "w/app/a.vue w/b.ts"),
        ("@docusaurus/core", "import '@site/a'; import '@theme/Tabs';", "w/a.js"),
        ("@vue/cli-service", "import '@/a';", "w/src/a.vue"),
    ];
    for (framework, code, paths) in cases {
        let manifest = format!(r#"{{"devDependencies": {{"{framework}": "1"}}}}"#);
        let config = r#"{"extends": "./.svelte-kit/tsconfig.json"}"#;
        reaches(
            "w/m.ts",
            code,
            paths,
            &[("w/package.json", &manifest), ("w/tsconfig.json", config)],
        );
    }
}

#[test]
fn a_package_is_banned_under_each_of_its_names() {
    let manifest = r##"{"imports": {"#a": {"browser": "./stub.js", "default": "big/a"}}, "dependencies": {"b": "npm:big@1", "c": "catalog:"}}"##;
    let files = [
        ("package.json", manifest),
        ("pnpm-workspace.yaml", "catalog: {c: 'npm:big@2'}"),
        ("tsconfig.json", r#"{"compilerOptions": {"paths": {"d": ["./node_modules/big/d"]}}}"#),
        ("deno.jsonc", r#"{"imports": {"e": "npm:big@3"}} // a map"#),
        ("stub.js", ""),
        (
            "m.js",
            "import '#a';\nimport 'b/x';\nimport 'c';\nimport 'd';\nimport 'e/x';\nimport 'npm:big@4/x';\nimport(`b/${x}`);\nimport 'bigger';",
        ),
    ];
    assert_eq!(banned("ban_packages = 'big'", &files), ["m.js > big"; 7]);
}

#[test]
fn manifests_lead_to_sources_under_any_condition() {
    let own =
        r##"{"imports": {"#s/*": "s/*"}, "dependencies": {"t": "workspace:s@*", "u": "../u"}}"##;
    let manifests = [
        ("package.json", r#"{"workspaces": ["s", "app"]}"#),
        ("app/package.json", own),
        ("app/deno.json", r#"{"imports": {"v/": "../v/"}}"#),
        (
            "s/package.json",
            r#"{"name": "s", "exports": {"./*": {"browser": "./web/*.js", "node": "./os/*.js"}}}"#,
        ),
        ("u/package.json", r#"{"typesVersions": {"*": {"*": ["in/*"]}}}"#),
    ];
    let code = "import '#s/a'; import 't/b'; import 'u/c'; import 'v/d.ts';";
    reaches("app/m.js", code, "s/web/a.js s/os/b.js u/in/c.ts v/d.ts", &manifests);
    let files = [&manifests[..], &empty("s/web/a.js s/os/a.js"), &[("app/m.js", "import 's/a';")]];
    assert_eq!(banned("ban = 's/os'", &files.concat()), ["app/m.js > s/os/a.js"]);
}

#[test]
fn python_loads_modules_by_literal_names() {
    let code = "import importlib as lib\nfrom importlib import import_module as load\n\
        lib.import_module('.a', __package__)\nload(name='p.b')\nload('..c', package='p.s')\n\
        import p.space\nimport p.fast\nmine.import_module('p.z')\n";
    reaches(
        "p/m.py",
        code,
        "p/a.py p/b.py p/c.py p/fast.pyx",
        &empty("p/__init__.py p/z.py p/space/x.py"),
    );
}

#[test]
fn python_finds_packages_where_their_manifests_put_them() {
    let own = "project.dependencies = ['Store-Kit']\ntool.setuptools.package-dir.a = 'code'\n\
        tool.hatch.build.targets.wheel.packages = ['libs/b']";
    let others = [
        ("app/pyproject.toml", own),
        ("kit/pyproject.toml", "project.name = 'store-kit'"),
        ("old/pyproject.toml", "project.name = 'old'"),
        ("old/src/db/__init__.py", ""),
    ];
    let paths = "app/code/x.py app/libs/b/y.py kit/db/__init__.py";
    reaches("app/m.py", "import a.x\nfrom b import y\nimport db", paths, &others);
}

#[test]
fn go_follows_replace_and_go_work() {
    let own = "module x.io/app\nrequire x.io/app/v2 v2.0.0\nreplace x.io/up v1.0.0 => ../fork\n";
    let mut files = empty("fork/a/a.go live/b.go stale/b.go other/c.go app/_d/_d.go");
    files.extend([
        ("app/go.mod", own),
        ("go.work", "use (\n./app\n./live\n)\nreplace x.io/c => ./other\n"),
        ("fork/go.mod", "module x.io/fork"),
        ("live/go.mod", "module x.io/lib"),
        ("stale/go.mod", "module x.io/lib"),
    ]);
    let code =
        "package m\nimport (\n\"x.io/up/a\"\n\"x.io/lib\"\n\"x.io/c\"\n\"x.io/app/v2/e\"\n)\n";
    assert_eq!(imported("app/m.go", code, &files), ("fork/a live other".into(), 0));
}

#[test]
fn rust_follows_path_attributes_both_ways() {
    let root = "#[path = \"../made/api.rs\"]\npub(crate) mod remote;\n// #[path = \"z.rs\"]\nmod plain;\n\
        #[cfg_attr(unix, path = \"os/unix.rs\")] #[cfg_attr(windows, path = \"os/nt.rs\")] mod sys;\n\
        mod outer { #[path = \"x.rs\"] pub mod inner; }\n#[path = \"far\"] mod near { mod y; }";
    let mut files = empty(
        "made/api.rs made/deep.rs src/plain.rs src/z.rs src/os/unix.rs src/os/nt.rs src/outer/x.rs src/far/y.rs",
    );
    files.extend([("Cargo.toml", "package.name = 'p'"), ("src/lib.rs", root)]);
    let code = "use crate::remote::A; use crate::remote::deep; use crate::plain; use crate::sys::f; use crate::outer::inner; use crate::near::y;";
    let expected =
        "made/api.rs made/deep.rs src/plain.rs src/os/unix.rs src/outer/x.rs src/far/y.rs";
    assert_eq!(imported("src/m.rs", code, &files), (expected.into(), 0));
    let code = "use super::plain; use crate::Root; use self::deep::D;";
    assert_eq!(
        imported("made/api.rs", code, &files),
        ("src/plain.rs src/lib.rs made/deep.rs".into(), 0)
    );
    files.push(("src/m.rs", "use crate::sys::f;"));
    assert_eq!(banned("ban = 'src/os/nt'", &files), ["src/m.rs > src/os/nt.rs"]);
}

#[test]
fn a_rust_module_that_a_build_script_borrows_keeps_its_place() {
    let others =
        [("Cargo.toml", "package.name = 'p'"), ("build.rs", "#[path = \"src/m.rs\"] mod m;")];
    reaches("src/m.rs", "use crate::Root;", "src/lib.rs", &others);
}

#[test]
fn rust_follows_a_patch_and_the_names_that_a_test_module_takes_over() {
    let others = [
        ("Cargo.toml", "[patch.crates-io]\nup.path = 'fork'"),
        ("fork/Cargo.toml", "package.name = 'up'"),
        ("app/Cargo.toml", "package.name = 'app'\ndependencies.up = '1'"),
    ];
    let code = "use up::A; mod a; mod tests { use super::*; fn f() { a::b::g() } }";
    let mut files = empty("fork/src/lib.rs app/src/a.rs app/src/a/b.rs");
    files.extend(others);
    assert_eq!(
        imported("app/src/lib.rs", code, &files),
        ("fork/src/lib.rs app/src/a/b.rs".into(), 0)
    );
}

#[test]
fn a_svelte_library_is_built_from_its_lib_folder() {
    let library = r#"{"name": "ui", "exports": "./dist/index.js", "devDependencies": {"@sveltejs/package": "2"}}"#;
    let files = [
        ("package.json", r#"{"workspaces": ["ui"]}"#),
        ("ui/package.json", library),
        ("ui/src/lib/index.ts", ""),
        ("m.ts", "import 'ui';"),
    ];
    assert_eq!(banned("ban = 'ui/src'", &files), ["m.ts > ui/src/lib/index.ts"]);
}

#[test]
fn a_declared_dependency_is_not_taken_for_its_namesake_here() {
    let python = [
        ("pyproject.toml", "[project]\nname = 'a'\ndependencies = ['chat-protocol']"),
        ("demo/chat/__init__.py", ""),
        ("demo/chat/api.py", "from chat.core import Event"),
    ];
    assert_eq!(banned("ban_unresolved = true", &python), NONE);
    let rust = [
        ("Cargo.toml", "[package]\nname = 'a'\n[dependencies]\nhelp-lib = '1'"),
        ("src/main.rs", "mod help;\nmod b;"),
        ("src/help.rs", "use crate::b::B;"),
        ("src/b.rs", "use help::Page;"),
    ];
    assert_eq!(banned("no_cycles = true", &rust), NONE);
}
