//! `[imports]`: an import that stays unresolved is named if the verdict could depend on it.

use crate::imports::project;
use crate::imports_resolution::empty;
use crate::project::{NONE, Project};

const BAN: &str = "files = 'src/ui'\n[imports]\nban = 'src/db'";

/// Whether `code` in the file `from` is named. It is never a finding, and never fails the run.
#[track_caller]
fn is_named(rule: &str, from: &str, code: &str, files: &[(&str, &str)]) -> bool {
    let problems = project(rule, files).write(from, code).check(&[]).exits(0).problems();
    assert!(
        problems.is_empty() || problems == [format!("unresolved-import {from}")],
        "{problems:?}"
    );
    !problems.is_empty()
}

#[test]
fn javascript_names_only_what_could_reach_the_ban() {
    let mut files = empty(
        "src/db/pool.ts src/db/rows/index.ts src/db/get.ts src/db/path.ts src/util.ts src/logo.svg src/i18n/en.json",
    );
    files.extend([
        ("package.json", r#"{"dependencies": {"pool": "1", "@types/rows": "1"}}"#),
        ("webpack.config.js", "module.exports = { resolve: { alias: { store: x, '@data': y } } };"),
    ]);
    let cases = [
        ("import '@/db/pool.js'", true),
        ("import '~/db/rows'", true),
        ("import '$db'", true),
        ("import 'store'", true),
        ("import '@data/pool'", true),
        ("import 'src/db/pool'", true),
        ("import '../db/made/client'", true),
        ("import(`../db/${name}.js`)", true),
        ("require('../' + name)", true),
        ("import(name)", true),
        ("import.meta.glob(['./*.ts', '../db/*.ts'])", true),
        ("require.context('../db')", true),
        ("import '@/util'; import '@/logo.svg'; import '@/gone.css'", false),
        ("import 'pool'; import 'rows'; import 'path'; import 'virtual:pool'", false),
        ("import 'undeclared'; import 'lodash/get'; import 'https://a.example/db/pool'", false),
        ("import './gone'; import(`./pages/${name}`); import(`../${name}.json`)", false),
        ("import(`pool/${name}`); import.meta.glob(['./*.ts', '!../db/*.ts'])", false),
    ];
    for (code, expected) in cases {
        assert_eq!(is_named(BAN, "src/ui/m.js", code, &files), expected, "{code}");
    }
}

#[test]
fn the_other_languages_do_the_same() {
    let mut files = empty(
        "src/db/pool.py src/db/yaml.py src/db/mod.rs src/db/db.go src/ui/__init__.py src/lib.rs",
    );
    files.push(("requirements.txt", "PyYAML"));
    let cases = [
        ("py", "sys.path.append(x)\nimport pool", true),
        ("py", "from db.made import a", true),
        ("py", "import_module(f'db.{name}')", true),
        ("py", "import yaml, json, numpy\nfrom .gone import a\nimport_module('ui.' + name)", false),
        ("rs", "use crate::*; fn f() { db::g() }", true),
        ("rs", "use crate::*; fn f() { u8::MAX; other::g() }", false),
        ("go", "package m\nimport \"x.io/app/src/db\"", true),
        ("go", "package m\nimport \"x.io/other\"", false),
    ];
    for (extension, code, expected) in cases {
        assert_eq!(
            is_named(BAN, &format!("src/ui/m.{extension}"), code, &files),
            expected,
            "{code}"
        );
    }
}

#[test]
fn each_check_weighs_it_by_its_own_terms() {
    let files = empty("s/a/x.ts s/b/y.ts s/c/z.ts");
    let cases = [
        ("layers = ['s/a', 's/b', 's/c']", "import '@/a/x'", true),
        ("layers = ['s/a', 's/b', 's/c']", "import '../a/gone'", true),
        ("layers = ['s/a', 's/b', 's/c']", "import '@/c/z'; import '../c/gone'", false),
        ("independent = 's/*'", "import '../made/gone'", true),
        ("independent = 's/*'", "import '@/b/y'; import './gone'", false),
        ("no_cycles = true", "import '@/b/y'", true),
        ("no_cycles = true", "import './gone'; import(name)", false),
        ("no_cycles = 's/*'", "import '@/a/x'", true),
        ("no_cycles = 's/*'", "import '@/b/y'", false),
        ("layers = ['s/a', 's/b']", "import '@/c/z'", false),
        ("layers = ['s/a', 's/b']\nindirect = true", "import '@/c/z'", true),
        ("ban = ['s/a', '!s/a/made']", "import '../a/made'", false),
        ("ban = 's/a'\nskip = 'types'", "import type X from '@/a/x'", false),
        ("ban_packages = 'x'", "import '@/a/x'; import(name)", false),
    ];
    for (table, code, expected) in cases {
        let rule = format!("[imports]\n{table}");
        assert_eq!(is_named(&rule, "s/b/m.ts", code, &files), expected, "{table}: {code}");
    }
}

#[test]
fn an_entry_without_a_known_source_could_be_any_file_of_its_package() {
    let files = [
        ("package.json", r#"{"workspaces": ["src/db"]}"#),
        ("src/db/package.json", r#"{"name": "db", "main": "bundle.js"}"#),
        ("src/db/inner/a.ts", ""),
    ];
    assert!(is_named("[imports]\nban = 'src/db/inner'", "m.ts", "import 'db'", &files));
    let whole =
        project("[imports]\nban = 'src/db'", &files).write("m.ts", "import 'db'").check(&[]);
    assert_eq!(whole.exits(1).problems(), NONE);
}

#[test]
fn many_alike_make_one_line_and_a_change_answers_only_for_its_own() {
    let project = project(BAN, &empty("src/db/pool.ts"));
    for name in ["a", "b", "c", "d", "e"] {
        project.write(format!("src/ui/{name}.ts"), "\nimport '@/db/pool';");
    }
    let run = project.check(&[]).says(
        "`@/db/pool` at line 2 could not be resolved: it may lead to src/db/pool.ts, and `src/db` is banned. \
        So for 4 more imports, in src/ui/b.ts, src/ui/c.ts, src/ui/d.ts and 1 more file.",
    );
    assert_eq!(run.problems(), ["unresolved-import src/ui/a.ts"]);
    project.commit("start");
    project.write("src/ui/e.ts", "import '@/db/pool';");
    assert_eq!(project.check(&["--since", "HEAD"]).problems(), ["unresolved-import src/ui/e.ts"]);
}

#[test]
fn one_that_is_a_finding_is_not_named_again() {
    let files = [("src/db/pool.ts", ""), ("src/ui/m.ts", "import '@/db/pool';")];
    let run = project(&format!("{BAN}\nban_unresolved = true"), &files).check(&[]);
    assert_eq!(run.exits(1).problems(), NONE);
}

#[test]
fn broken_settings_fail_the_run_only_where_imports_in_scope_depend_on_them() {
    for (folder, code) in [("web", 2), ("tests/fixtures/a", 0), ("old", 0)] {
        let project = Project::with_matcher("m", "imports", "ban = 'src/db'");
        project.write("goldsweep.toml", "exclude = ['old/']").write("src/db/index.ts", "");
        project.write("src/a.ts", "import 'react';").write("other/package.json", "{,,");
        project.write(format!("{folder}/tsconfig.json"), "{\"compilerOptions\": {");
        project.write(format!("{folder}/a.ts"), "import 'store';").check(&[]).exits(code);
    }
}
