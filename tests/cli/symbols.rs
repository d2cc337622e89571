//! What `[symbol]` takes for a use. In each file, a line that ends in `@` has one, `@@` two.

use crate::project::{NONE, Project};

#[track_caller]
fn assert_uses(name: &str, from: &str, files: &[(&str, &str)]) {
    let project = Project::with_matcher("m", "symbol", &format!("name = {name}\nfrom = '{from}'"));
    let mut expected = Vec::new();
    for (path, marked) in files {
        let mut text = String::new();
        for (index, line) in marked.lines().enumerate() {
            let code = line.trim_end_matches('@');
            expected.extend((code.len()..line.len()).map(|_| format!("{path}:{}", index + 1)));
            text.extend([code.trim_end(), "\n"]);
        }
        project.write(path, text);
    }
    expected.sort();
    // The last asks for one file, which skips the search for re-exports.
    let last = files[files.len() - 1].0;
    for args in [&[][..], &[], &["--no-prefilter"], &[last]] {
        let run = project.check(args);
        let place = |finding: String| finding.rsplit_once(':').unwrap().0.to_owned();
        let mut found: Vec<_> = run.findings().into_iter().map(place).collect();
        found.sort();
        expected.retain(|place| args != [last] || place.starts_with(&format!("{last}:")));
        assert_eq!(found, expected, "{args:?}");
        assert_eq!(run.problems(), NONE, "{}", run.stdout);
    }
}

#[test]
fn a_name_that_is_imported_out_of_a_module_is_a_use_of_it() {
    let python = "\
import os
from os.path import join, sep as slash
from os import getcwd
from other.path import split
join(a, getcwd()) @
slash.strip() @
os.path.join(a) @
split(a)
def local(join):
    return join(a)";
    assert_uses("'path'", "os", &[("a.py", python)]);
    let rust = "use std::env::{self, var};\nfn f() {\nvar(a); @\nenv::args(); @\nother(a);\n}";
    assert_uses("'env'", "std", &[("a.rs", rust)]);
}

#[test]
fn a_member_is_not_replaced_in_place_of_its_module() {
    let table = "name = 'path'\nfrom = 'os'\n[repair]\nreplace = 'posixpath'\nsafety = 'safe'";
    let project = Project::with_matcher("m", "symbol", table);
    let code = "import os\nfrom os.path import join\njoin(os.path.sep, os.curdir)\n";
    project.write("a.py", code);
    project.run(&["fix"]);
    assert_eq!(project.read("a.py"), code.replace("os.path.sep", "posixpath.sep"));
}

#[test]
fn a_member_of_a_global_is_found_in_files_that_do_not_name_the_global() {
    let direct = ("a.ts", "export const home = process.env.HOME @\nf(env, process.argv)");
    assert_uses("'process.env'", "globalThis", &[direct]);
    for (export, code) in [
        ("export const { env } = process", "import { env } from './m'\nf(env) @"),
        ("export default process", "import p from './m'\nf(p.env) @"),
        ("module.exports = { vars: process.env }", "import { vars } from './m'\nf(vars) @"),
    ] {
        assert_uses("'process.env'", "globalThis", &[direct, ("m.js", export), ("b.ts", code)]);
    }
}

#[test]
fn python_imports_in_every_form() {
    let code = "\
import requests, requests as r
import requests.adapters
from requests import get as fetch, post
from other import get
requests.get(url) @
r.get(url).json() @
callback = fetch @
text = f'{fetch(url)}' @
post(url, fetch=1), get(url), session.get(url), a.requests.get(url)
same = r
same.get(url) @
def lazy():
    from requests import get
    return get(url) @
def plain():
    return get(url)";
    let star = "from requests import *\nget(url) @\ndef get(): pass\nget(url)";
    assert_uses(
        "'get'",
        "requests",
        &[("a.py", code), ("b.py", star), ("c.py", "requests.get(1)")],
    );
}

#[test]
fn python_scopes() {
    let code = "\
from requests import get
def parameter(get, other=get): @
    return get()
def later():
    get()
    get = 1
def outer():
    global get
    get() @
    get = None
class A:
    first = get @
    def get(self):
        return get() @
    second = get
[get for get in get()] @
lambda get: get()
def bound():
    with open(p) as get:
        get()
def caught():
    try: pass
    except E as get: get()
def matched():
    match x:
        case [get]: get()
def looped():
    for a, get in x: get()
def quoted(a: 'get'): pass @";
    let fallback = "try:\n    from requests import get\nexcept E:\n    get = None\nget() @";
    let replaced = "from requests import get\nget = wrap(get) @\nget()";
    assert_uses("'get'", "requests", &[("a.py", code), ("b.py", fallback), ("c.py", replaced)]);
}

#[test]
fn members_and_lists_of_names() {
    let code = "\
import datetime as dt
from datetime import datetime as moment, date
dt.datetime.utcnow().year @
moment.utcnow() @
date.today() @
moment.now(), dt.utcnow(), moment.today()";
    assert_uses("['datetime.utcnow', 'date.today']", "datetime", &[("a.py", code)]);
    let code = "import os.path as p\nfrom os import path\np.join() @\npath.join() @\n''.join()";
    assert_uses("'join'", "os.path", &[("a.py", code)]);
    assert_uses("'path.join'", "os", &[("a.py", code)]);
}

#[test]
fn python_packages_pass_names_on() {
    let files = [
        ("app/net/old.py", "__all__ = ['send']\ndef send(): pass\ndef twice(): send() @"),
        ("app/net/new.py", "def send(): pass\nsend()"),
        ("app/net/__init__.py", "from .old import *\nfrom . import new"),
        ("app/__init__.py", "from .net import send as deliver"),
        ("a.py", "import app.net.old\napp.net.old.send() @\napp.net.send() @\napp.net.new.send()"),
        ("b.py", "from app import deliver\ndeliver() @"),
    ];
    for (name, from) in [("'send'", "app/net/old.py"), ("'send'", "app.net"), ("'deliver'", "app")]
    {
        assert_uses(name, from, &files);
    }
}

#[test]
fn javascript_imports_in_every_form() {
    let module = "\
import axios, { get as load } from 'axios'
import * as all from 'axios'
import { get } from 'lodash'
axios.get(url) @
all.get(url), all.default.get(url) @@
load(url) @
axios?.['get'](url) @
const options = { load } @
const same = axios, { get: taken } = axios
same.get(url), taken(url) @@
get(a), map.get(a), ({ load: 1 }).load
export { load }";
    let script = "\
const axios = require('axios'), { get: load } = require('axios'), one = require('axios').get
axios.get(url), load(url), one(url) @@@
require('axios').get(url) @
async function lazy() {
  const { get } = await import('axios')
  return get(url) @
}
get(url)";
    assert_uses("'get'", "axios", &[("a.ts", module), ("b.cjs", script)]);
    let code = "import { readFile } from 'node:fs/promises'\nimport fs from 'fs'\nreadFile() @\nfs.promises.readFile() @\nfs.readFile()";
    assert_uses("'readFile'", "fs/promises", &[("a.js", code)]);
    let code = "import when from 'moment'\nimport other from 'dayjs'\nwhen() @\nother()";
    assert_uses("'default'", "moment", &[("a.js", code)]);
    assert_uses("'moment'", "moment", &[("a.js", code)]);
}

#[test]
fn javascript_scopes_types_and_elements() {
    let code = "\
import { Box, input } from 'ui'
import type * as ui from 'ui'
function parameter(Box) { return Box }
const arrow = ({ a: [Box] }) => Box
function hoisted() { Box; if (a) { var Box } }
function block() { { let Box } return Box } @
for (const Box of a) Box
try {} catch (Box) { Box }
function generic<Box>(a: Box) {}
let typed: Box | ui.Box @@
class A extends Box { Box() { return this.Box } } @
const element = <Box Box='1'><input /></Box> @";
    assert_uses("['Box', 'input']", "ui", &[("a.tsx", code)]);
}

#[test]
fn barrels_pass_names_on() {
    let files = [
        ("src/log.ts", "export function log() {}\nlog() @\nexport default log"),
        ("src/math.ts", "export function log() {}\nlog()"),
        ("src/all.ts", "export * from './log'\nexport * from './index'"),
        (
            "src/index.ts",
            "export { log as say } from './all'\nexport * as logs from './log'\nexport * from './all'",
        ),
        ("src/old.cjs", "const { say } = require('./index')\nmodule.exports = { tell: say }"),
        (
            "a.ts",
            "import { logs } from './src'\nimport { log } from './src/math'\nlogs.log() @\nlog()",
        ),
        ("b.ts", "import anything from './src/log'\nanything() @"),
        ("c.js", "const old = require('./src/old.cjs')\nold.tell() @"),
    ];
    assert_uses("'log'", "src/log.ts", &files);
    assert_uses("'say'", "src/index.ts", &files);
    let files = [
        ("http.ts", "export { get as load } from 'axios'"),
        ("a.ts", "import { load } from './http'\nload() @"),
    ];
    assert_uses("'get'", "axios", &files);
}

#[test]
fn go_packages_and_scopes() {
    let code = "\
package a
import (
\t\"net/url\"
\tu \"net/url\"
\tother \"example.com/url\"
)
func f(url *url.URL) { url.Parse(s) }
func g() {
\tu.Parse(s) @
\tother.Parse(s)
\tif url, err := url.Parse(s); err != nil { @
\t\turl.Parse(s)
\t}
\turl.Parse(s) @
}";
    let dotted = "package b\nimport . \"net/url\"\nvar a = T{Parse: Parse} @";
    assert_uses("'Parse'", "net/url", &[("a.go", code), ("b/b.go", dotted)]);
    let files = [
        ("go.mod", "module example.com/m"),
        ("log-kit/a.go", "package logkit\nfunc Old() {}\nfunc (t T) Old() { Old(); t.Old() } @"),
        ("log-kit/b.go", "package logkit\nvar hook = Old @"),
        ("other/a.go", "package other\nfunc Old() { Old() }"),
        (
            "main.go",
            "package main\nimport \"example.com/m/log-kit\"\nfunc main() { logkit.Old() } @",
        ),
    ];
    for from in ["log-kit/a.go", "log-kit", "example.com/m/log-kit"] {
        assert_uses("'Old'", from, &files);
    }
}

#[test]
fn go_builtins_and_standard_packages_are_told_from_those_of_the_tree() {
    let files = [
        ("go.mod", "module example.com/m"),
        ("own/a.go", "package own\nvar a = min(1, 2)"),
        ("own/b.go", "package own\nfunc min(a, b int) int"),
        ("a_test.go", "package m\nfunc min(a, b int) int"),
        ("a.go", "package m\nvar a = min(1, 2) @"),
    ];
    assert_uses("'min'", "builtin", &files);
    let files = [
        ("go.mod", "module example.com/m"),
        ("errors/a.go", "package errors\nfunc New() { New() }"),
        ("a.go", "package m\nimport \"errors\"\nvar a = errors.New() @"),
    ];
    assert_uses("'New'", "errors", &files);
}

#[test]
fn python_strings_are_uses_where_they_stand_for_types() {
    let code = r#"from lib import C
from typing import Literal as L
a: "C"; b: list["C"]; c: t.Optional["C"]; d: Callable[["C"], int] = "C" @@@@
def f(a: "C | None", b: "dict[C, 'C']", c: """C[int]""") -> "x.C": ... @@@@
a: Literal["C"]; b: t.Literal["a", "C"] | None; c: L["C"]; d: "Literal['C']"
a: Annotated["C", "C"]; b: t.Annotated["C", "C"]; c: "Annotated[C, Field('C', C=1)]" @@@
a: Float[Array, "batch C"]; b: Annotated[int, Field("C")]; c = d["C"]"#;
    assert_uses("'C'", "lib", &[("a.py", code)]);
}

#[test]
fn type_parameters_hide_their_namesakes() {
    let python = "\
from lib import C
def f[A: int, C](x: C): return C
class D[*C]: x: C
type E[C] = list[C]
type F[A: C] = dict[A, C] @@";
    let typescript = "\
import { C } from 'lib'
type A<T> = T extends Array<infer C> ? C : never
type B<T> = T extends Array<infer C> ? 1 : C @
type D = { [C in keyof C]: C } @
type E = [a: 1, ...C: C[]] @";
    let go =
        "package a\nimport . \"lib\"\nfunc (l *List[C]) m(a C) {}\nfunc (l T) n(a List[C]) {} @";
    let rust = "use lib::C;\nfn f<const C: usize>() -> [u8; C] { C }\nfn g() { C; } @";
    assert_uses(
        "'C'",
        "lib",
        &[("a.py", python), ("a.ts", typescript), ("a.rs", rust), ("a.go", go)],
    );
}

#[test]
fn a_module_is_not_used_by_its_own_exports() {
    let files = [
        ("own.js", "exports.load = 1"),
        ("index.js", "export * as http from './own'"),
        ("a.js", "import { http } from './index'\nhttp.load() @"),
    ];
    assert_uses("'http'", "index.js", &files);
}

#[test]
fn a_file_may_name_what_it_only_imports() {
    let files = [
        ("m.ts", "import { get as load } from 'axios'"),
        ("a.ts", "import { get } from 'axios'\nget() @"),
    ];
    assert_uses("'load'", "m.ts", &files);
}

#[test]
fn rust_members_through_type_aliases_and_a_library_from_its_tests() {
    let code = "use std::fs::File;\ntype F = File;\nfn f() { F::open(a); <File>::open(a); } @@";
    assert_uses("'File::open'", "std::fs", &[("src/lib.rs", code)]);
    let files = [
        ("Cargo.toml", "[package]\nname = 'my-app'"),
        ("src/lib.rs", "pub mod util;\npub use util::retry as again;"),
        ("src/util.rs", "pub fn retry() {}"),
        ("tests/a.rs", "fn retry() { retry() }\nfn f() { my_app::again(); } @"),
    ];
    assert_uses("'retry'", "crate::util", &files);
}

#[test]
fn rust_paths_scopes_and_macros() {
    let code = "\
use std::env::{self, var as read};
fn f(env: Env) {
    std::env::var(k); ::std::env::var(k); @@
    env::var::<&str>(k); @
    keys.map(read); @
    let read = read(k); @
    read(k); env.var(k); var(k);
}
fn g() {
    assert!(read(k).is_ok(), \"{}\", vec![env::var(k)]); @@
    assert!(all(|read| read(k)));
    odd! { when env::var(k) then stop } @
    stringify!(read(k));
    if let Some(read) = a { read(k) } else { read(k) } @
}
mod inner { fn f() { read(k); } }
mod tests { use super::*; fn f() { read(k); } } @
fn local() { use std::env::*; var(k); } @";
    assert_uses("'var'", "std::env", &[("src/lib.rs", code)]);
    let code =
        "use log::error;\n#[error(\"a\")]\nstruct A;\nfn f(error: E) { error!(\"{error}\"); } @";
    let files = [
        ("src/main.rs", "#[macro_use]\nextern crate log;\nmod a;\nmod b;"),
        ("src/a.rs", code),
        ("src/b.rs", "fn error() { error!(); error(); } @"),
    ];
    assert_uses("'error'", "log", &files);
}

#[test]
fn rust_crates_pass_names_on() {
    let files = [
        ("Cargo.toml", "[package]\nname = 'my-app'\nversion = '1.0.0'"),
        ("src/lib.rs", "mod net;\nmod other;\npub use net::Client as Caller;"),
        ("src/net/mod.rs", "mod client;\npub use self::client::*;"),
        (
            "src/net/client.rs",
            "pub struct Client;\nimpl Client {\npub fn new() {}\nfn a() { Self::new() } @\n}",
        ),
        ("src/other.rs", "struct Client;\nfn f() { Client::new(); super::net::Client::new(); } @"),
        ("tests/a.rs", "use my_app::Caller;\nfn f() { Caller::new(); } @"),
    ];
    assert_uses("'Client::new'", "src/net/client.rs", &files);
    assert_uses("'Caller.new'", "my_app", &files);
}

#[test]
fn names_that_need_no_import() {
    assert_uses("'open'", "builtins", &[("a.py", "open(p) @\ndef f(open): open(p)\nos.open(p)")]);
    let code = "fetch(a) @\nwindow.fetch(a) @\nfunction f(fetch) { fetch(a) }";
    assert_uses("'fetch'", "globalThis", &[("a.js", code)]);
    assert_uses("'dbg!'", "std", &[("a.rs", "fn dbg() { dbg!(1); std::dbg!(1); dbg(); } @@")]);
}

#[test]
fn embedded_code_counts() {
    let component = "<script setup lang=\"ts\">\nimport { get as load } from 'http'\nload() @\n</script>\n<template>\n<p>load {{ load() }}</p> @\n</template>";
    let script = "#!/usr/bin/env python3\nimport http as h\nh.get() @";
    assert_uses("'get'", "http", &[("a.vue", component), ("bin/tool", script)]);
}

#[test]
fn a_package_may_be_named_like_a_file() {
    let files = [
        ("package.json", r#"{"dependencies": {"chart.js": "4"}}"#),
        ("a.js", "import { Bar } from 'chart.js'\nnew Bar() @"),
    ];
    assert_uses("'Bar'", "chart.js", &files);
}
