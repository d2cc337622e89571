//! `garbage/duplicate-helper`.

use super::{Files, SLUG, assert_repairs, check, flagged, project};
use crate::project::NONE;

const RULE: &str = "duplicate-helper";
const GO_MOD: (&str, &str) = ("go.mod", "module example.com/m\n");
const CARGO: (&str, &str) = ("Cargo.toml", "[package]\nname = \"m\"\n");

#[test]
fn a_typescript_copy_gives_way_to_an_import_with_what_only_it_used() {
    let project = project(&[
        ("src/main.ts", "import { a } from \"./a\";\nimport { b } from \"./b\";\nrun(a, b);\n"),
        (
            "src/a.ts",
            "import { basename } from \"node:path\";\n\nconst DASH = \"-\";\n\nfunction slug(name: string) {\n  return basename(name).trim().replace(/ +/g, DASH);\n}\n\nexport const a = slug(\"A\");\n",
        ),
        (
            "src/b.ts",
            "import { basename } from 'node:path'\n\nconst JOINER = '-'\n\n/** For links. */\nconst toSlug = (title: string) => basename(title).trim().replace(/ +/g, JOINER)\n\nexport const b = toSlug('B')\n",
        ),
    ]);
    let run = check(&project, RULE);
    assert_eq!(
        run.messages(),
        [
            "`toSlug` is a copy of `slug` in src/a.ts:5. Share one, from there or from a common module."
        ]
    );
    assert_repairs(
        &project,
        RULE,
        &[
            (
                "src/a.ts",
                "import { basename } from \"node:path\";\n\nconst DASH = \"-\";\n\nexport function slug(name: string) {\n  return basename(name).trim().replace(/ +/g, DASH);\n}\n\nexport const a = slug(\"A\");\n",
            ),
            ("src/b.ts", "import { slug } from './a'\n\nexport const b = slug('B')\n"),
        ],
    );
}

#[test]
fn a_python_copy_gives_way_to_the_one_that_is_imported() {
    let helper = "def slug(name):\n    \"\"\"For links.\"\"\"\n    return re.sub(r\"[-_.]+\", \"-\", name).strip().lower()\n";
    let project = project(&[
        ("app/__init__.py", ""),
        (
            "app/a.py",
            &format!(
                "import re\n\n\n{}\n\ndef a():\n    return slug(\"A\")\n",
                helper.replace("links", "files")
            ),
        ),
        ("app/text.py", &format!("import re\n\n\n{helper}")),
        ("app/user.py", "from app.text import slug\n\nUSER = slug(\"B\")\n"),
    ]);
    assert_repairs(
        &project,
        RULE,
        &[("app/a.py", "from app.text import slug\n\n\ndef a():\n    return slug(\"A\")\n")],
    );
}

#[test]
fn a_go_copy_gives_way_in_every_file_of_its_package() {
    let body =
        "(s string) string {\n\treturn strings.ReplaceAll(strings.ToLower(s), \" \", \"-\")\n}\n";
    let project = project(&[
        GO_MOD,
        (
            "main.go",
            "package main\n\nimport \"example.com/m/text\"\n\nfunc main() { text.Slug(\"\") }\n",
        ),
        ("text/text.go", &format!("package text\n\nimport \"strings\"\n\nfunc Slug{body}")),
        (
            "web/a.go",
            &format!(
                "package web\n\nimport \"strings\"\n\n// slug is for links.\nfunc slug{body}\nvar A = slug(\"A\")\n"
            ),
        ),
        ("web/b.go", "package web\n\nvar B = slug(\"B\")\n"),
    ]);
    assert_repairs(
        &project,
        RULE,
        &[
            (
                "web/a.go",
                "package web\n\nimport \"example.com/m/text\"\n\nvar A = text.Slug(\"A\")\n",
            ),
            (
                "web/b.go",
                "package web\n\nimport \"example.com/m/text\"\n\nvar B = text.Slug(\"B\")\n",
            ),
        ],
    );
}

#[test]
fn a_rust_copy_gives_way_and_the_kept_one_becomes_visible() {
    let helper =
        "fn slug(name: &str) -> String {\n    name.trim().to_lowercase().replace(' ', \"-\")\n}\n";
    let user = "\npub fn link() -> String {\n    slug(\"A\")\n}\n";
    let file = format!("{helper}{user}");
    let project = project(&[
        CARGO,
        ("src/lib.rs", "pub mod a;\npub mod b;\n"),
        ("src/a.rs", &file),
        ("src/b.rs", &file),
    ]);
    assert_repairs(
        &project,
        RULE,
        &[
            ("src/a.rs", &format!("pub(crate) {file}")),
            ("src/b.rs", &format!("use crate::a::slug;\n{user}")),
        ],
    );
}

#[test]
fn a_copy_that_others_import_is_passed_on_by_its_module() {
    let project = project(&[
        ("a.ts", &format!("export {SLUG}")),
        ("b.ts", &format!("export const b = 1;\n\nexport {}", SLUG.replace("slug", "toSlug"))),
        (
            "one.ts",
            "import { slug } from \"./a\";\nimport { toSlug } from \"./b\";\nrun(slug, toSlug);\n",
        ),
        ("two.ts", "import { slug } from \"./a\";\nrun(slug);\n"),
    ]);
    assert_repairs(
        &project,
        RULE,
        &[(
            "b.ts",
            "import { slug } from \"./a\";\n\nexport const b = 1;\n\nexport { slug as toSlug };\n",
        )],
    );
}

#[test]
fn a_private_go_copy_is_exported_from_the_package_that_the_other_imports() {
    let helper = "// slug is for links.\nfunc slug(s string) string {\n\tfor _, c := range s {\n\t\ts += string(c)\n\t}\n\treturn s\n}\n";
    let head = "package app\n\nimport \"example.com/m/internal/text\"\n\n";
    let project = project(&[
        GO_MOD,
        ("internal/app/a.go", &format!("{head}{helper}\nvar _ = slug(text.A)\n")),
        ("internal/text/a.go", &format!("package text\n\n{helper}")),
        ("internal/text/b.go", "package text\n\nvar A = slug(\"A\")\n"),
    ]);
    assert_repairs(
        &project,
        RULE,
        &[
            ("internal/app/a.go", &format!("{head}var _ = text.Slug(text.A)\n")),
            ("internal/text/a.go", &format!("package text\n\n{}", helper.replace("slug", "Slug"))),
            ("internal/text/b.go", "package text\n\nvar A = Slug(\"A\")\n"),
        ],
    );
}

#[test]
fn a_copy_that_is_kept_does_not_go_with_its_caller() {
    let callee = "def _plain(a):\n    return a.strip().lower().replace(' ', '-')\n";
    let caller = "\n\ndef _link(a):\n    return '/' + _plain(a).replace('--', '-') + '/'\n\n\nLINK = _link('a')\n";
    let project =
        project(&[("app/__init__.py", "from . import first, second\n"), ("app/first.py", callee)]);
    project.write("app/second.py", format!("{callee}{caller}")).commit("Second");
    project.write("app/first.py", format!("{callee}{caller}")).commit("Third");
    check(&project, RULE).says("whose own copies must go first");
}

#[test]
fn the_older_copy_is_kept() {
    let project = project(&[("z.ts", SLUG)]);
    project.write("a.ts", SLUG).commit("Copy");
    assert_eq!(flagged(&check(&project, RULE)), ["a.ts"]);
}

#[test]
fn what_only_looks_alike_is_no_copy() {
    let with = |before: &str, body: &str| {
        format!("{before}\nexport function read(key: string) {{\n  return {body};\n}}\n")
    };
    let cached = with("const cache = new Map();", "cache.get(key.trim().toLowerCase())");
    let here = with("", "join(__dirname, key.trim().toLowerCase())");
    let go = |head: &str, kind: &str| {
        format!(
            "{head}\n\nfunc New(a, b string) *{kind} {{\n\treturn &{kind}{{name: a + b, size: len(a) * 2}}\n}}\n"
        )
    };
    let own_type = go("package p\n\ntype Client struct{}", "Client");
    let tagged = go("//go:build tagged\n\npackage p\n\nimport \"x.org/c\"", "c.C");
    let placeholder =
        "class A:\n    def run(self, a, b, c):\n        pass\n\n\ndef run(a, b, c):\n    pass\n";
    let in_trait = "impl fmt::Display for T {\n    fn fmt(&self, f: &mut Formatter) -> Result {\n        write!(f, \"{}\", self.0.trim().to_lowercase())\n    }\n}\n";
    let script = "import sys\n\n\ndef slug(a):\n    return a.strip().lower().replace(' ', '-')\n\n\nprint(slug(sys.argv[1]))\n";
    let demo = format!("import lib\n{script}");
    let module = "def slug(a):\n    return a.strip().lower().replace(' ', '-')\n";
    let part = |of: &str| SLUG.replace("slug", &format!("{of}Header"));
    let rust =
        "pub fn slug(a: &str) -> String {\n    a.trim().to_lowercase().replace(' ', \"-\")\n}\n";
    let route = SLUG.replace("function slug", "export function GET");
    let cases: &[Files<'_>] = &[
        &[("a.ts", &cached), ("b.ts", &cached)],
        &[("a.ts", &here), ("b/b.ts", &here)],
        &[
            ("a.ts", &with("import { f } from 'one';", "f(key.trim().toLowerCase())")),
            ("b.ts", &with("import { f } from 'two';", "f(key.trim().toLowerCase())")),
        ],
        &[
            ("a.ts", &with("", "key.trim().toLowerCase() === 'one'")),
            ("b.ts", &with("", "key.trim().toLowerCase() === 'two'")),
        ],
        &[("a.ts", &with("", "key.trim()")), ("b.ts", &with("", "key.trim()"))],
        &[("a.ts", SLUG), ("b.ts", &SLUG.replace("string", "Name"))],
        &[("a/route.ts", &route), ("b/route.ts", &route)],
        &[("sheet.tsx", &part("Sheet")), ("dialog.tsx", &part("Dialog"))],
        &[("a.ios.ts", SLUG), ("a.android.ts", SLUG)],
        &[
            ("a.ts", SLUG),
            ("a.test.ts", SLUG),
            ("migrations/1.ts", SLUG),
            ("b.ts", &format!("// @generated\n{SLUG}")),
        ],
        &[
            ("a/a.ts", SLUG),
            ("b/b.ts", SLUG),
            ("a/package.json", r#"{"name": "a"}"#),
            ("b/package.json", r#"{"name": "b"}"#),
        ],
        &[("a/a.ts", SLUG), ("b/b.ts", SLUG), ("a/SKILL.md", "A"), ("b/SKILL.md", "B")],
        &[("ui/a.ts", SLUG), ("ui/b.ts", SLUG), ("components.json", "{}")],
        &[("a.ts", SLUG), ("b.ts", &format!("// Duplicated to avoid an import cycle.\n{SLUG}"))],
        &[GO_MOD, ("a/a.go", &own_type), ("b/b.go", &own_type)],
        &[
            GO_MOD,
            ("a/a.go", &go("package p\n\nimport \"x.org/c\"", "c.C")),
            ("b/b.go", &go("package p\n\nimport \"y.org/c\"", "c.C")),
        ],
        &[GO_MOD, ("a/a.go", &tagged), ("a/b.go", &tagged.replace("tagged", "!tagged"))],
        &[("p/__init__.py", ""), ("p/a.py", placeholder), ("p/b.py", placeholder)],
        &[("a.py", script), ("b.py", script)],
        &[("a.py", &demo), ("b.py", &demo), ("lib.py", "A = 1\n")],
        &[("p/__init__.py", ""), ("p/a.py", module), ("q/__init__.py", ""), ("q/a.py", module)],
        &[("p/__init__.py", ""), ("p/a.py", module), ("p/_vendor/a.py", module)],
        &[
            CARGO,
            ("src/lib.rs", "#[cfg(feature = \"a\")]\npub mod a;\npub mod b;\n"),
            ("src/a/text.rs", rust),
            ("src/b.rs", rust),
        ],
        &[CARGO, ("src/a.rs", in_trait), ("src/b.rs", in_trait)],
    ];
    for files in cases {
        assert_eq!(check(&project(files), RULE).findings(), NONE, "{files:?}");
    }
}

#[cfg(unix)]
#[test]
fn a_file_is_no_copy_of_itself_through_a_symlink() {
    let project = project(&[("a.ts", SLUG)]);
    assert_eq!(check(project.link("b.ts", "a.ts"), RULE).findings(), NONE);
}

#[test]
fn a_package_takes_the_helper_of_one_that_it_depends_on() {
    let project = project(&[
        ("package.json", r#"{"workspaces": ["app", "lib"]}"#),
        ("app/package.json", r#"{"name": "app", "dependencies": {"lib": "workspace:*"}}"#),
        ("app/a.ts", &format!("{SLUG}\nexport const a = slug(\"A\");\n")),
        (
            "lib/package.json",
            r#"{"name": "lib", "main": "index.js", "exports": "./index.ts", "files": []}"#,
        ),
        ("lib/index.ts", &format!("export {SLUG}")),
    ]);
    assert_repairs(
        &project,
        RULE,
        &[("app/a.ts", "import { slug } from \"lib\";\n\nexport const a = slug(\"A\");\n")],
    );
}

#[test]
fn a_source_tree_takes_no_helper_from_one_that_it_never_imports() {
    let project = project(&[("bench/run.ts", &format!("import \"../src/a\";\nexport {SLUG}"))]);
    for name in ["a", "b", "c", "d"] {
        project.write(format!("src/{name}.ts"), "export const A = 1;\n");
        project.write(format!("bench/{name}.ts"), "import { slug } from \"./run\";\nslug(A);\n");
    }
    project.write("src/text.ts", SLUG).commit("Copy");
    assert_eq!(flagged(&check(&project, RULE)), ["bench/run.ts"]);
    project.write("bench/run.ts", format!("export {SLUG}"));
    assert_eq!(check(&project, RULE).findings(), NONE);
}

#[test]
fn a_rule_about_imports_chooses_the_copy_to_keep_or_keeps_them_apart() {
    let project = project(&[("a/x.ts", SLUG), ("b/x.ts", SLUG)]);
    for (keys, expected) in [
        ("layers = ['a', 'b']", &["a/x.ts"][..]),
        ("layers = ['b', 'a']", &["b/x.ts"]),
        ("independent = ['/*/']", &[]),
    ] {
        project.rule("r", &format!("message = 'No.'\n[imports]\n{keys}"));
        assert_eq!(flagged(&project.check(&[])), expected, "{keys}");
    }
}

#[test]
fn an_allow_on_either_copy_keeps_them_apart() {
    let allowed = format!("// goldsweep: allow garbage/duplicate-helper -- they will part\n{SLUG}");
    for (a, b) in [(&*allowed, SLUG), (SLUG, &*allowed)] {
        let project = project(&[("a.ts", a), ("b.ts", b)]);
        for paths in [&[][..], &["a.ts"], &["b.ts"]] {
            assert_eq!(project.check(paths).findings(), NONE, "{paths:?}");
        }
        project.remove(if a == SLUG { "a.ts" } else { "b.ts" });
        project.check(&[]).says("finds nothing on the line to allow");
    }
}

#[test]
fn what_stands_in_the_way_of_a_patch_is_named() {
    let used = format!("{SLUG}export const link = slug(\"A\");\n");
    let main = ("main.ts", "import \"./a\";\n");
    let python = "import re\n\n\ndef slug(a):\n    return re.sub(' +', '-', a).strip().lower()\n\n\nA = slug('A')\n";
    let cases: &[(Files<'_>, &str)] = &[
        (&[("a.ts", &used), ("b.ts", &used)], "a.ts is an entry point"),
        (
            &[
                main,
                ("a.ts", &used),
                ("b.ts", &used),
                ("b.test.ts", "vi.mock(\"./a\", () => ({}));\n"),
            ],
            "b.test.ts mocks a.ts",
        ),
        (
            &[
                ("main.ts", "import \"./gitlab\";\n"),
                ("gitlab.ts", &used.replace("slug", "gitLabSlug")),
                ("z.ts", &used),
            ],
            "needs a name that fits both",
        ),
        (&[main, ("a.ts", &format!("\"use server\";\n{used}")), ("b.ts", &used)], "is marked"),
        (
            &[main, ("a.ts", &format!("import \"pg\";\n{used}")), ("web/b.ts", &used)],
            "would bring its own imports along",
        ),
        (
            &[
                main,
                ("a.ts", &used),
                (
                    "b.ts",
                    &format!(
                        "{}export const all = {{ toSlug }};\n",
                        SLUG.replace("slug", "toSlug")
                    ),
                ),
            ],
            "plainly a call",
        ),
        (
            &[
                ("app/__init__.py", "from . import first\n"),
                ("app/first.py", python),
                ("app/second.py", python),
                ("test_b.py", "patch('app.second.re')\n"),
            ],
            "test_b.py takes `re`",
        ),
    ];
    for (files, reason) in cases {
        let run = check(&project(files), RULE).says(reason);
        assert!(run.json()["findings"][0]["repair"].is_null(), "{reason}");
    }
}
