//! `[imports]`: where the imports of each language lead.

use crate::imports::project;
use crate::project::{NONE, Project};

/// The files that `from` imports, then the number of its imports that are unresolved.
pub(crate) fn imported(from: &str, code: &str, others: &[(&str, &str)]) -> (String, u64) {
    let project = project(&format!("files = ['/{from}']\n[imports]\nban = ['**']"), others);
    let run = project.write(from, code).check(&[]);
    let mut problems = run.problems();
    problems.retain(|problem| !problem.starts_with("unresolved-import"));
    assert_eq!(problems, NONE);
    let files: Vec<_> = run
        .messages()
        .iter()
        .map(|message| message.split_once(" > ").unwrap().1.to_owned())
        .collect();
    (files.join(" "), run.json()["summary"]["unresolved_imports"].as_u64().unwrap())
}

pub(crate) fn empty(paths: &str) -> Vec<(&str, &str)> {
    paths.split(' ').map(|path| (path, "")).collect()
}

#[test]
fn javascript_has_many_ways_to_import() {
    let paths = "a.ts b/index.tsx c.mts d.json e.d.ts f.css g.js h.service.ts index.ts";
    let code = "import a, * as all from './a.js'\nexport { b as default } from \"./b\"\nawait import(`./c.mjs`)\n\
        import d from './d.json' with { type: 'json' }\nimport e = require('./e')\nimport './f.css?inline'\n\
        const g = require(/* why */ './g')\nexport * as h from './h.service'\nexport { a }\nimport '.'\n\
        // import './a'\nconst s = `import './a'`; o.require('./a'); export default './a'";
    assert_eq!(imported("m.ts", code, &empty(paths)), (paths.to_owned(), 0));
}

#[test]
fn an_import_after_a_syntax_error_is_found() {
    let files = [("m.ts", "let = = ;\nimport { a } from './a';"), ("a.ts", "")];
    assert_eq!(project("[imports]\nban = ['a.ts']", &files).check(&[]).messages(), ["m.ts > a.ts"]);
}

#[test]
fn tsconfig_paths_are_inherited_and_the_longest_key_wins() {
    let mut files = empty("lib/a.ts special/b.ts fallback/c.ts base.ts");
    files.extend([
        ("config/base.json", r#"{"compilerOptions": {"baseUrl": "..", "paths": {"@/*": ["lib/*", "fallback/*"], "@/s/*": ["special/*"],}}} // c"#),
        ("app/tsconfig.json", r#"{"files": [], "references": [{"path": "./tsconfig.app.json"}]}"#),
        ("app/tsconfig.app.json", r#"{"extends": ["@tsconfig/not-installed", "../config/base"]}"#),
    ]);
    let code = "import '@/a'; import '@/s/b'; import '@/c'; import 'base'; import '@/gone'; import 'react';";
    assert_eq!(
        imported("app/m.ts", code, &files),
        ("lib/a.ts special/b.ts fallback/c.ts base.ts".into(), 1)
    );
}

#[test]
fn workspace_packages_lead_to_their_sources_without_a_build() {
    for workspace in [
        ("package.json", r#"{"workspaces": ["p/*"]}"#),
        ("pnpm-workspace.yaml", "packages:\n  - 'p/*'\n"),
    ] {
        let mut files = empty(
            "p/a/src/index.ts p/a/src/util/x.ts p/b/main.js p/app/src/own.ts fixtures/react/index.js",
        );
        files.extend([
            workspace,
            ("p/a/package.json", r#"{"name": "@w/a", "exports": {".": {"types": "./dist/index.d.ts", "import": "./dist/esm/index.mjs"}, "./u/*": "./src/util/*.ts"}}"#),
            ("p/b/package.json", r#"{"name": "b", "main": "main"}"#),
            ("p/c/package.json", r#"{"name": "c", "main": "bundle.js"}"#),
            ("p/app/package.json", r##"{"imports": {"#*": "./src/*.js"}}"##),
            ("fixtures/react/package.json", r#"{"name": "react"}"#),
        ]);
        let code = "import '@w/a'; import '@w/a/u/x'; import 'b'; import 'c'; import '#own'; import 'react';";
        let expected =
            "p/a/src/index.ts p/a/src/util/x.ts p/b/main.js p/c/package.json p/app/src/own.ts";
        assert_eq!(imported("p/app/m.ts", code, &files), (expected.into(), 0));
    }
}

#[cfg(unix)]
#[test]
fn imports_pass_through_symlinks() {
    let project =
        project("[imports]\nban = ['real']", &[("m.ts", "import './link/a';"), ("real/a.ts", "")]);
    assert_eq!(project.link("link", "real").check(&[]).messages(), ["m.ts > real/a.ts"]);
}

#[test]
fn python_tells_a_submodule_from_a_name() {
    let files = empty(
        "src/p/__init__.py src/p/a.py src/p/s/__init__.py src/p/s/b.py src/p/ns/c.py src/p/s/redis.py",
    );
    let code = "from p import a, name, other\nfrom . import b\nfrom ..ns.c import *\nimport redis, p.s as s\nimport p.gone\nimportlib.import_module('p.a')\n";
    let expected =
        "src/p/__init__.py src/p/a.py src/p/s/b.py src/p/ns/c.py src/p/s/__init__.py src/p/a.py";
    assert_eq!(imported("src/p/s/m.py", code, &files), (expected.into(), 1));
}

#[test]
fn python_finds_other_projects_but_not_their_scripts() {
    let mut files = empty(
        "lib/code/acme/db.py demo/pyproject.toml demo/openai.py tools/helper.py tools/logging.py",
    );
    files.push((
        "lib/pyproject.toml",
        "project.name = 'acme-db'\ntool.setuptools.packages.find.where = ['code']",
    ));
    let code = "import acme.db\nimport openai\nimport helper\nimport logging\n";
    assert_eq!(
        imported("tools/m.py", code, &files),
        ("lib/code/acme/db.py tools/helper.py".into(), 0)
    );
}

#[test]
fn python_needs_no_init_files() {
    let files = empty("back/app/db.py back/app/redis.py");
    assert_eq!(
        imported("back/app/m.py", "from app.db import x\nimport redis", &files),
        ("back/app/db.py".into(), 0)
    );
}

#[test]
fn rust_paths_lead_to_the_deepest_module_file() {
    let files = empty("src/lib.rs src/a/mod.rs src/a/b.rs src/a/m/c.rs src/d.rs src/d/e.rs");
    let cases = [
        (
            "use crate::{a::{self, b::{X, Y}}, d::*, Root,};",
            "src/a/mod.rs src/a/b.rs src/d.rs src/lib.rs",
        ),
        ("use super::b::X; use super::super::d::e;", "src/a/b.rs src/d/e.rs"),
        ("mod c; use c::X;", "src/a/m/c.rs"),
        (
            "mod tests { use super::*; use super::super::b::X; } use super::Y;",
            "src/a/b.rs src/a/mod.rs",
        ),
        ("use crate::d as z; fn f() { z::g(); z::e::h(); }", "src/d.rs src/d/e.rs"),
        ("fn f(x: crate::d::T<u8>) { m!(crate::a::b::X); }", "src/d.rs src/a/b.rs"),
        (
            "m! { use crate::d::{e}; } macro_rules! n { () => { $crate::d::f() } }",
            "src/d/e.rs src/d.rs",
        ),
        ("/// crate::d::X\npub(in crate::a) const S: &str = \"crate::d::X\"; use Kind::*;", ""),
    ];
    for (code, expected) in cases {
        assert_eq!(imported("src/a/m.rs", code, &files), (expected.into(), 0), "{code}");
    }
}

#[test]
fn rust_finds_the_crates_of_a_workspace() {
    let mut files =
        empty("db/src/lib.rs db/src/pool.rs ui/ui.rs app/src/lib.rs app/tests/common/mod.rs");
    files.extend([
        ("Cargo.toml", "[workspace.dependencies]\nstore = { path = 'db', package = 'w-db' }"),
        ("db/Cargo.toml", "package.name = 'w-db'"),
        ("ui/Cargo.toml", "package.name = 'w-ui'\nlib = { name = 'view', path = 'ui.rs' }"),
        ("app/Cargo.toml", "package.name = 'w-app'\ndependencies.store.workspace = true\n[target.'cfg(unix)'.dev-dependencies]\nw-ui.path = '../ui'"),
    ]);
    let code = "mod common; use ::store::pool::P; extern crate view; use w_app::A; use common::C; use serde::S;";
    let expected = "db/src/pool.rs ui/ui.rs app/src/lib.rs app/tests/common/mod.rs";
    assert_eq!(imported("app/tests/t.rs", code, &files), (expected.into(), 0));
    let renamed = project("[imports]\nban_packages = ['w-db']", &files);
    assert_eq!(
        renamed.write("app/tests/t.rs", code).check(&[]).messages(),
        ["app/tests/t.rs > w_db"]
    );
}

#[test]
fn go_imports_lead_to_folders_of_the_longest_module_path() {
    let mut files = empty("db/a.go db/b.go db/inner/c.go other/api/d.go");
    files.extend([
        ("go.mod", "// The module line:\nmodule example.com/m // ours\n"),
        ("other/go.mod", "module \"example.com/m/v2\"\n"),
    ]);
    let code = "package m\nimport \"example.com/m/db\"\nimport (\n\"fmt\"\n_ `example.com/m/v2/api`\n\"example.com/m/gone\"\n\"example.com/more\"\n)\n";
    assert_eq!(imported("cmd/m.go", code, &files), ("db other/api".into(), 1));
}

#[test]
fn setuptools_names_the_source_folders() {
    for (file, text) in [
        ("setup.cfg", "[options]\npackage_dir =\n  =lib\n"),
        ("setup.cfg", "[options.packages.find]\nwhere = lib\n"),
        ("setup.py", "from setuptools import setup\nsetup(package_dir={'': 'lib'})\n"),
        ("setup.py", "from setuptools import setup\nsetup(package_dir={'app': 'lib/app'})\n"),
    ] {
        let project = Project::with_matcher("m", "imports", "ban = 'lib/app/db.py'");
        project.write(file, text).write("lib/app/__init__.py", "").write("lib/app/db.py", "");
        project.write("tools/a.py", "from app import db\n");
        assert_eq!(project.check(&[]).exits(1).findings().len(), 1, "{text}");
    }
}
