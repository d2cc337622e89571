//! Rules with symbols: loading, the cache, the gate, repairs and retirement.

use std::fs;

use crate::project::{NONE, Project, Run};

const GET: &str = "name = 'get'\nfrom = 'axios'";
const USER: &str = "import { load } from './http'\nexport function f() {\n  return load(1)\n}\n";
const RENAMING: &str = "export { get as load } from 'axios'";
const OWN: &str = "export function load() {}";

fn project() -> Project {
    let project = Project::with_matcher("No $NAME.", "symbol", GET);
    project.write("a.ts", USER).write("http.ts", RENAMING);
    project
}

#[test]
fn a_key_that_could_have_no_effect_is_refused() {
    let call = "language = 'python'\nrule.pattern = '$F($$$A)'\nsymbols";
    for (table, keys, cause) in [
        ("symbol", "name = 'get'".to_owned(), "needs `from`"),
        ("symbol", "name = []\nfrom = 'a'".to_owned(), "`name`"),
        ("symbol", "name = 'get()'\nfrom = 'a'".to_owned(), "is not a name"),
        ("symbol", "name = 'a'\nfrom = '../a.ts'".to_owned(), "below the root"),
        ("symbol", "name = 'a'\nfrom = 'src/*.ts'".to_owned(), "below the root"),
        ("symbol", "name = 'a'\nfrom = 'a::b'\nlanguage = 'go'".to_owned(), "names nothing in go"),
        ("syntax", format!("{call}.G = {{ name = 'a', from = 'b' }}"), "no single node as `G`"),
        ("syntax", format!("{call}.A = {{ name = 'a', from = 'b' }}"), "no single node as `A`"),
        ("syntax", format!("{call} = {{}}"), "is empty"),
        (
            "syntax",
            format!("{}.F = {{ name = 'a', from = 'b' }}", call.replace("python", "java")),
            "names nothing in java",
        ),
    ] {
        Project::with_matcher("m", table, &keys).run(&["check"]).exits(2).says(cause);
    }
}

#[test]
fn a_file_that_is_missing_or_lacks_the_name_is_told() {
    let project = Project::with_matcher("m", "symbol", "name = 'log'\nfrom = 'src/log.ts'");
    project.write("a.ts", "let a").check(&[]).exits(2).says("there is no file `src/log.ts`");
    project.write("src/log.ts", "export const logs = (log) => log");
    let run = project.check(&[]).exits(2).says("has no `log`");
    assert_eq!(run.problems(), ["missing-symbol"]);
    project.write("goldsweep.toml", "rules.r.severity = 'warning'");
    project.check(&[]).exits(0).says("has no `log`");
    project.write("src/log.ts", "export const log = 1");
    assert_eq!(project.check(&[]).exits(0).problems(), NONE);
}

#[test]
fn an_import_that_cannot_be_followed_is_told() {
    let project = Project::with_matcher("m", "symbol", GET);
    project.write("a.ts", "import { get } from './built'\nget()");
    project.write("b.ts", "import { put } from './built'\nput()");
    assert_eq!(project.check(&[]).says("`./built`").problems(), ["not-followed a.ts"]);
}

#[test]
fn a_capture_is_held_to_the_same_test() {
    let keys = "language = 'python'\nrule = { pattern = '$F($$$)', not.has.has.regex = '^timeout' }\n\
                symbols.F = { name = 'get', from = 'requests' }";
    let project = Project::with_matcher("`$F` needs a timeout.", "syntax", keys);
    let code = "import requests\nfrom requests import get as fetch\n\
                fetch(a)\nfetch(a, timeout=1)\nrequests.get(a).json()\ncache.get(a)\n";
    project.write("a.py", code).write("b.py", "print(a)");
    let run = project.check(&["--stats"]).says("parsed 1 files");
    assert_eq!(run.messages(), ["`fetch` needs a timeout.", "`requests.get` needs a timeout."]);
}

#[test]
fn captures_work_in_queries_macros_and_with_type_arguments() {
    let code = "use std::mem::transmute as cast;\nfn f() {\ncast::<A, B>(a);\nassert!(cast(a));\nother(a);\n}";
    for rule in ["rule.pattern = '$F($A)'", "query = '(call_expression function: (_) @F) @match'"] {
        let keys = format!(
            "language = 'rust'\n{rule}\nsymbols.F = {{ name = 'transmute', from = 'std::mem' }}"
        );
        let project = Project::with_matcher("m", "syntax", &keys);
        assert_eq!(project.write("a.rs", code).check(&[]).findings(), ["a.rs:3:1 r", "a.rs:4:9 r"]);
    }
}

#[test]
fn only_files_with_a_name_of_the_symbol_are_parsed() {
    let project = project();
    project.write("b.ts", "import { other } from './http'\nother()");
    assert_eq!(project.check(&["--stats"]).says("parsed 2 files").messages(), ["No load."]);
    assert_eq!(project.check(&["--stats"]).says("parsed 0 files").findings(), ["a.ts:3:10 r"]);
}

#[test]
fn a_change_to_a_barrel_reaches_files_that_did_not_change() {
    let project = project();
    project.write("http.ts", OWN).commit("start");
    project.check(&[]).exits(0);
    project.write("http.ts", RENAMING);
    assert_eq!(project.check(&[]).findings(), ["a.ts:3:10 r"]);
    assert_eq!(project.check(&["--since", "HEAD"]).findings(), ["a.ts:3:10 r"]);
    project.git(&["add", "-A"]);
    assert_eq!(project.check(&["--staged"]).findings(), ["a.ts:3:10 r"]);
    project.commit("rename");
    project.write("b.ts", "let b").check(&["--since", "HEAD"]).exits(0);
    project.write("http.ts", OWN).check(&[]).exits(0);
}

#[test]
fn moving_the_file_together_with_its_rule_weakens_nothing() {
    let rule = |from| format!("message = 'm'\n[symbol]\nname = 'load'\nfrom = '{from}'");
    let project = Project::new();
    project.rule("r", &rule("http.ts")).write("a.ts", USER).write("http.ts", OWN).commit("start");
    project.remove("http.ts").write("net.ts", OWN).write("a.ts", USER.replace("http", "net"));
    project.git(&["add", "-A"]);
    project.check(&["--since", "HEAD"]).exits(2).says("there is no file");
    project.rule("r", &rule("net.ts")).check(&["--since", "HEAD"]).exits(0);
}

#[test]
fn the_uses_of_a_definition_that_moved_to_another_module_stay_old() {
    let rule = |from| format!("message = 'm'\n[symbol]\nname = 'load'\nfrom = '{from}'");
    let project = Project::new();
    project.rule("r", &rule("old")).write("old.py", "def load(): ...");
    project.write("a.py", "from old import load\nload(1)\n").commit("start");
    project.rule("r", &rule("new")).write("old.py", "").write("new.py", "def load(): ...");
    project.write("a.py", "from new import load\nload(1)\nload(2)\n").git(&["add", "-A"]);
    assert_eq!(project.check(&["--staged"]).findings(), ["a.py:3:1 r"]);
}

#[test]
fn the_hook_follows_a_re_export() {
    let project = project();
    project.write("a.ts", "").commit("start");
    project.write("a.ts", USER);
    let event = serde_json::json!({
        "hook_event_name": "PostToolUse",
        "cwd": project.root(),
    "tool_name": "Edit",
        "tool_input": {"file_path": project.root().join("a.ts")},
    });
    let file = project.outside("event.json");
    fs::write(&file, event.to_string()).unwrap();
    Run::of(project.command().arg("hook").stdin(fs::File::open(file).unwrap())).says("No load.");
}

#[test]
fn the_packs_follow_aliases_and_still_need_no_import() {
    let project = Project::new();
    project.write("goldsweep.toml", "select = ['python/debugger', 'go/debug-print']");
    project.write("a.py", "pdb.set_trace()\nfrom ipdb import set_trace as stop\nstop()\nother()");
    let import = "package a\nimport show \"github.com/davecgh/go-spew/spew\"";
    project.write(
        "a.go",
        format!("{import}\nfunc f() {{ show.Dump(1); spew.Dump(1); other.Dump(1) }}"),
    );
    project.write("b.py", "other()").write("b.go", "package a\nfunc g() { f() }");
    let expected = [
        "a.go:3:12 go/debug-print",
        "a.go:3:26 go/debug-print",
        "a.py:1:1 python/debugger",
        "a.py:3:1 python/debugger",
    ];
    assert_eq!(project.check(&["--stats"]).says("parsed 2 files").findings(), expected);
}

#[test]
fn allows_and_the_baseline_accept_a_use() {
    let project = project();
    project.write("b.ts", "import axios from 'axios'\naxios.get() // goldsweep: allow r -- old\n");
    project.run(&["baseline"]).exits(0);
    project.commit("start");
    project.check(&[]).exits(0);
    project.write("a.ts", "export const a = 1\n").write("moved.ts", USER).check(&[]).exits(0);
    project.write("c.ts", "import { load } from './http'\nload(2)");
    assert_eq!(project.check(&[]).findings(), ["c.ts:2:1 r"]);
}

#[test]
fn a_repair_replaces_the_use_unless_it_is_also_a_key() {
    let keys = format!("{GET}\n[repair]\nreplace = 'fetch'\nsafety = 'safe'");
    let project = Project::with_matcher("m", "symbol", &keys);
    let import = "import axios, { get } from 'axios'\n";
    project.write("a.ts", format!("{import}axios.get(1)\nlet a = {{ get }}\n")).commit("start");
    project.run(&["fix"]);
    assert_eq!(project.read("a.ts"), "import { get } from 'axios'\nfetch(1)\nlet a = { get }\n");
}

#[test]
fn examples_need_neither_a_path_nor_the_file_of_the_symbol() {
    let project = Project::new();
    for (id, from, bad) in [
        ("py", "http", "import http\nhttp.get()"),
        ("ts", "http", "import * as h from 'http'\nh.get()"),
        ("go", "http", "package a\nimport \"http\"\nvar a = http.get"),
        ("rs", "http", "fn f() { http::get(); }"),
        ("file-ts", "src/net/http.ts", "import { get } from '../net/http.js'\nget()"),
        ("file-py", "app/http.py", "from app.http import get\nget()"),
        ("file-rs", "src/http.rs", "use crate::http::get;\nfn f() { get(); }"),
    ] {
        let good = bad.replace("http", "other");
        let examples = format!("bad = ['''{bad}''']\ngood = ['''{good}''']");
        project.rule(
            id,
            &format!(
                "message = 'm'\n[symbol]\nname = 'get'\nfrom = '{from}'\n[examples]\n{examples}"
            ),
        );
    }
    project.run(&["test"]).exits(0).says("7 rules");
}

#[test]
fn a_pattern_with_symbols_covers_only_what_it_surely_matches() {
    let rule = |keys: &str| {
        let examples = r#"examples.bad = ["import a\na.f()"]"#;
        format!("message = 'm'\n{examples}\n[syntax]\nlanguage = 'python'\n{keys}")
    };
    let symbols = "symbols.F = { name = 'f', from = 'a' }";
    for (narrow, wide, code) in [
        ("rule.pattern = 'a.f()'".to_owned(), format!("rule.pattern = '$F()'\n{symbols}"), 1),
        (format!("rule.pattern = '$F()'\n{symbols}"), "rule.pattern = '$F($$$)'".to_owned(), 0),
        (
            "rule.pattern = 'a.f()'".to_owned(),
            format!("rule.any = [{{ pattern = 'a.f()' }}, {{ pattern = '$F()' }}]\n{symbols}"),
            0,
        ),
    ] {
        let project = Project::new();
        project.rule("narrow", &rule(&narrow)).rule("wide", &rule(&wide));
        project.write("a.py", "x = 1").commit("start");
        let run = project.run(&["retire", "narrow"]);
        assert_eq!(run.code, code, "{narrow} in {wide}: {}{}", run.stdout, run.stderr);
    }
}

#[test]
fn a_capture_that_is_not_the_symbol_gives_way_to_the_next_node_or_alternative() {
    let code = "import requests\nfrom requests import get\nget(u)\nprint(get(u))\nprint(u)\n\
                get(requests.get(u))\nprint(requests.get(u))\nwrap(get)\nwrap(u)\nold(u)\n";
    let cases: [(&str, &[usize]); 3] = [
        (
            "kind = 'expression_statement', has = { pattern = '$F($$$)', stopBy = 'end' }",
            &[3, 4, 6, 7],
        ),
        ("any = [{ pattern = '$F(get)' }, { pattern = 'wrap($F)' }]", &[8]),
        ("any = [{ pattern = '$F(u)' }, { pattern = 'old($$$)' }]", &[3, 4, 6, 7, 10]),
    ];
    for (rule, expected) in cases {
        let keys = format!(
            "language = 'python'\nrule = {{ {rule} }}\nsymbols.F = {{ name = 'get', from = 'requests' }}"
        );
        let project = Project::with_matcher("m", "syntax", &keys);
        project.write("a.py", code);
        for args in [&[][..], &[], &["--no-prefilter"]] {
            let findings = project.check(args).findings();
            let lines = findings.iter().map(|it| it.split(':').nth(1).unwrap().parse().unwrap());
            assert_eq!(lines.collect::<Vec<usize>>(), expected, "{rule}");
        }
    }
}

#[test]
fn a_module_is_followed_into_the_callback_of_its_import() {
    let project = Project::with_matcher("m", "symbol", "name = 'get'\nfrom = 'axios'");
    let code = "import('axios').then(({ get }) => get(u));\nimport('axios').then((m) => m.get(u));\n\
                import('axios').then(function (m) { m.get(u); });\nget(u); m.get(u);\n\
                import('other').then(m => m.get(u));\nimport('axios').catch(m => m.get(u));\n";
    for file in ["a.js", "a.ts"] {
        let findings = project.write(file, code).check(&[file]).findings();
        assert_eq!(findings, ["1:35", "2:29", "3:37"].map(|at| format!("{file}:{at} r")));
    }
}

#[test]
fn a_quoted_type_counts_wherever_typing_takes_one() {
    let project = Project::with_matcher("m", "symbol", "name = 'Old'\nfrom = 'lib'");
    project.write(
        "a.py",
        "import typing\nfrom typing import cast, TypeAlias\nfrom lib import Old\n\
         cast('Old', y)\ntyping.TypeVar('T', bound='list[Old]')\nA: TypeAlias = 'Old'\n\
         cast(str, 'Old')\ncolumn.cast('Old')\ntyping.TypeVar('Old')\nb: str = 'Old'\nf(a='Old')\n",
    );
    assert_eq!(project.check(&[]).findings(), ["a.py:4:7 r", "a.py:5:33 r", "a.py:6:17 r"]);
}
