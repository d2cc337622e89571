//! `[imports]`: bans, layers, independent siblings and cycles.

use serde_json::json;

use crate::project::{NONE, Project};

/// A project with `files`, and a rule whose text after its message is `rule`.
pub(crate) fn project(rule: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    project.rule("r", &format!("message = '$FROM > $TO'\n{rule}"));
    for (path, text) in files {
        project.write(path, text);
    }
    project
}

fn breaches(rule: &str, files: &[(&str, &str)]) -> Vec<String> {
    let run = project(rule, files).check(&[]);
    assert_eq!(run.problems(), NONE);
    run.messages()
}

#[test]
fn a_ban_spans_the_statement_and_can_spare_an_entry_point() {
    let files = [
        ("app/a.ts", "import '../db/api';\n  import {\n  a,\n} from '../db/pool';\n"),
        ("db/api.ts", "import './pool';"),
        ("db/pool.ts", ""),
    ];
    let rule = "files = ['app']\n[imports]\nban = ['db', '!db/api.ts']";
    let run = project(rule, &files).check(&[]).exits(1);
    assert_eq!(run.findings(), ["app/a.ts:2:3 r"]);
    assert_eq!(run.json()["findings"][0]["end"], json!({"line": 4, "column": 20}));
}

#[test]
fn a_package_ban_covers_what_is_below_the_name_and_no_lookalike() {
    let rule = "[imports]\nban_packages = ['lodash', '@acme/*', '!@acme/ui', 'node:fs', 'os.system', 'serde-json', 'std::env', 'io/ioutil']";
    let files = [
        (
            "a.js",
            "import 'lodash/fp'; import 'lodash-es'; import '@acme/db/x'; import '@acme/ui/x'; require('fs')",
        ),
        ("b.py", "import os\nfrom os import path, system\n"),
        ("c.rs", "use std::{env, fs};\nfn f() { env::var(1); m!(serde_json::json!(1)); }"),
        ("d.go", "package d\nimport (\n\"io\"\nold \"io/ioutil\"\n)\n"),
    ];
    let expected = [
        "a.js > lodash",
        "a.js > @acme/db",
        "a.js > fs",
        "b.py > os.system",
        "c.rs > std::env",
        "c.rs > serde_json",
        "d.go > io/ioutil",
    ];
    assert_eq!(breaches(rule, &files), expected);
}

#[test]
fn layers_allow_imports_downwards_and_the_inner_glob_wins() {
    let rule = "[imports]\nlayers = ['src/core/admin', ['src/api', 'src/cli'], 'src/core']";
    let files = [
        ("src/api/a.ts", "import '../core/c'; import '../cli/b'; import '../core/admin/d';"),
        ("src/cli/b.ts", "import '../api/a';"),
        ("src/core/c.ts", "import '../api/a';"),
        ("src/core/admin/d.ts", "import '../../api/a';"),
    ];
    assert_eq!(
        breaches(rule, &files),
        ["src/api/a.ts > src/core/admin/d.ts", "src/core/c.ts > src/api/a.ts"]
    );
}

#[test]
fn exhaustive_layers_name_a_file_that_is_in_none() {
    let files = [("a.py", ""), ("b.py", ""), ("c.py", "")];
    let run = project("[imports]\nlayers = ['a', 'b']\nexhaustive = true", &files).check(&[]);
    assert_eq!(run.findings(), ["c.py:1:1 r"]);
}

#[test]
fn siblings_are_independent_but_their_index_and_tests_are_no_siblings() {
    let files = [
        ("f/index.ts", "import './a/x'; import './b';"),
        ("f/a/x.ts", "import './y'; import '../b'; import '..';"),
        ("f/a/y.ts", ""),
        ("f/b.ts", ""),
        ("f/b.test.ts", "import './b';"),
    ];
    assert_eq!(breaches("[imports]\nindependent = ['f/*']", &files), ["f/a/x.ts > f/b.ts"]);
    assert_eq!(
        breaches("[imports]\nindependent = ['f/a/**', 'f/b']", &files),
        ["f/a/x.ts > f/b.ts"]
    );
}

#[test]
fn an_indirect_breach_is_reported_where_the_chain_leaves_the_rule() {
    let files = [
        ("low/a.py", "import low.b"),
        ("low/b.py", "import util"),
        ("util.py", "\nimport high.c"),
        ("high/c.py", ""),
    ];
    for rule in [
        "files = ['low']\n[imports]\nban = ['high']",
        "[imports]\nlayers = ['high', 'low']",
        "[imports]\nindependent = ['high', 'low']",
    ] {
        assert_eq!(breaches(rule, &files), NONE);
        let run = project(&format!("{rule}\nindirect = true"), &files).check(&[]);
        assert_eq!(run.messages(), ["low/b.py > high/c.py"]);
        let last = &run.json()["findings"][0]["evidence"][2];
        assert_eq!((&last["path"], &last["line"]), (&json!("util.py"), &json!(2)));
    }
}

#[test]
fn each_import_on_a_cycle_has_its_chain_even_through_files_out_of_scope() {
    let files = [
        ("a.ts", "import './b'; import './d';"),
        ("b.ts", "import './c';"),
        ("c.ts", "import './a';"),
        ("d.ts", ""),
        ("e.ts", "import './a';"),
    ];
    let run = project("exclude = ['c.ts']\n[imports]\nno_cycles = true", &files).check(&[]);
    assert_eq!(run.messages(), ["a.ts > b.ts", "b.ts > c.ts"]);
    let evidence = run.json()["findings"][0]["evidence"].clone();
    let chain: Vec<_> =
        evidence.as_array().unwrap()[1..].iter().map(|step| step["message"].clone()).collect();
    assert_eq!(chain, ["imports b.ts", "imports c.ts", "imports a.ts"]);
}

#[test]
fn folders_can_form_a_cycle_where_files_do_not() {
    let files =
        [("s/a/x.ts", "import '../b/y';"), ("s/b/y.ts", "import '../a/z';"), ("s/a/z.ts", "")];
    assert_eq!(breaches("[imports]\nno_cycles = true", &files), NONE);
    assert_eq!(
        breaches("[imports]\nno_cycles = ['s/*']", &files),
        ["s/a/x.ts > s/b/y.ts", "s/b/y.ts > s/a/z.ts"]
    );
}

#[test]
fn a_rust_module_forms_no_cycle_with_its_submodules() {
    let files = [
        ("src/lib.rs", "mod a; mod b; use a::A; struct R;"),
        ("src/a.rs", "use crate::{R, b::B};"),
        ("src/b.rs", "use super::a::A;"),
    ];
    assert_eq!(
        breaches("[imports]\nno_cycles = true", &files),
        ["src/a.rs > src/b.rs", "src/b.rs > src/a.rs"]
    );
}

#[test]
fn a_very_long_cycle_is_found_and_its_evidence_cut_short() {
    let project = project("files = ['m0.js']\n[imports]\nno_cycles = true", &[]);
    for number in 0..500 {
        project.write(format!("m{number}.js"), format!("import './m{}';", (number + 1) % 500));
    }
    assert_eq!(project.check(&[]).says("and 460 more").messages(), ["m0.js > m1.js"]);
}

#[test]
fn skip_overlooks_only_the_kinds_that_it_names() {
    let files = [
        (
            "a.ts",
            "import type A from 'x';\nimport { type B } from 'x';\nexport type * from 'x';\nlet c: import('x').C;\nimport { type D, e } from 'x';\nimport type from 'x';\nimport('x');\n() => require('x');\nrequire('x');\n",
        ),
        (
            "b.py",
            "if t.TYPE_CHECKING:\n  import x\nelse:\n  import x\nif not TYPE_CHECKING:\n  import x\ndef f():\n  import x\n",
        ),
        (
            "c.rs",
            "#[cfg(test)]\nmod tests { fn f() {} use x::A; }\nuse x::B;\n#[cfg(not(test))] use x::C;\n#[cfg(test)] use x::D;\nuse x::E;\n",
        ),
    ];
    let skipped = |kind: &str| {
        let found = |skip: &str| {
            project(&format!("[imports]\nban_packages = ['x']\nskip = [{skip}]"), &files)
                .check(&[])
                .findings()
        };
        let (all, kept) = (found(""), found(&format!("'{kind}'")));
        assert_eq!(all.len(), 18);
        let lines = all.iter().filter(|finding| !kept.contains(finding));
        lines.map(|finding| finding.rsplit_once(':').unwrap().0).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(skipped("types"), "a.ts:1 a.ts:2 a.ts:3 a.ts:4 b.py:2");
    assert_eq!(skipped("lazy"), "a.ts:7 a.ts:8 b.py:8");
    assert_eq!(skipped("tests"), "c.rs:2 c.rs:5");
}

#[test]
fn unresolved_imports_are_counted_and_can_be_banned() {
    let files = [
        ("a.ts", "import './gone'; import '@/alias'; import 'react'; import(name);"),
        ("b.py", "from .gone import x"),
    ];
    let run = project("[imports]\nno_cycles = true", &files).check(&[]).exits(0);
    assert_eq!(run.json()["summary"]["unresolved_imports"], 4);
    assert_eq!(
        breaches("[imports]\nban_unresolved = true", &files),
        ["a.ts > ./gone", "a.ts > @/alias", "b.py > .gone"]
    );
}

#[test]
fn a_part_of_a_rule_that_can_check_nothing_is_named() {
    let cases = [
        ("ban = ['src/a', 'src/typo']", "`src/typo` in `ban` matches no file"),
        ("layers = ['src/a', 'src/typo']", "`src/typo` in `layers` matches no file"),
        ("layers = ['src/a', 'src/a/**']", "every file of the layer `src/a/**` belongs to another"),
        ("independent = ['src/**']", "`independent` needs two folders or modules"),
    ];
    for (table, problem) in cases {
        let run = project(&format!("[imports]\n{table}"), &[("src/a/x.ts", "")]).check(&[]);
        assert_eq!(run.says(problem).problems(), ["nothing-to-check .goldsweep/rules/r.toml"]);
    }
}

#[test]
fn a_rule_that_cannot_work_does_not_load() {
    let cases = [
        ("no_cycles = false", "`imports` checks nothing"),
        ("layers = ['a']", "two layers or more"),
        ("layer = ['a', 'b']", "Did you mean `layers`?"),
        ("ban = []", "is an empty list"),
        ("ban_packages = ['./db']", "Move it to `ban`"),
        ("ban = ['a']\nexhaustive = true", "`exhaustive` checks nothing"),
        ("ban = ['a']\nskip = ['type']", "Did you mean `types`?"),
    ];
    for (table, error) in cases {
        project(&format!("[imports]\n{table}"), &[]).run(&["check"]).exits(2).says(error);
    }
}

#[test]
fn cached_imports_are_resolved_afresh() {
    let files = [("a.ts", "import '@/x';"), ("one/x.ts", ""), ("two/x.ts", "")];
    let project = project("[imports]\nban = ['one', 'two']", &files);
    for folder in ["one", "two"] {
        project.write(
            "tsconfig.json",
            format!(r#"{{"compilerOptions": {{"paths": {{"@/*": ["./{folder}/*"]}}}}}}"#),
        );
        assert_eq!(project.check(&[]).messages(), [format!("a.ts > {folder}/x.ts")]);
    }
    project.write("tsconfig.json", "{");
    assert_eq!(
        project.check(&[]).problems(),
        ["unresolved-import a.ts", "unreadable tsconfig.json"]
    );
}

#[test]
fn taking_one_more_name_keeps_a_findings_identity() {
    let fingerprint = |code| {
        let project = project("[imports]\nban = ['db.py']", &[("a.py", code), ("db.py", "")]);
        project.check(&[]).exits(1).json()["findings"][0]["fingerprint"].clone()
    };
    assert_eq!(fingerprint("from db import a"), fingerprint("\nfrom db import (b,\n a)"));
}

#[test]
fn a_worker_is_imported_and_other_addresses_are_not() {
    let project = Project::with_matcher("$TO", "imports", "ban = 'db'");
    project.write("db/w.ts", "").write(
        "a.ts",
        "new Worker(new URL('./db/w.ts', import.meta.url));\nread(new URL('./db/w.ts', import.meta.url));\n",
    );
    assert_eq!(project.check(&[]).findings(), ["a.ts:1:20 r"]);
}
