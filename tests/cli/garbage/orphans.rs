//! `garbage/orphan`.

use super::{Files, assert_repairs, change, check, flagged, project};
use crate::project::{NONE, Project, Run};

const RULE: &str = "orphan";
const LIB: (&str, &str) =
    ("src/lib.ts", "export function oldWay() {}\nexport function newWay() {}\n");
const BEFORE: (&str, &str) =
    ("src/user.ts", "import { newWay, oldWay } from \"./lib\";\noldWay(newWay);\n");
const AFTER: (&str, &str) = ("src/user.ts", "import { newWay } from \"./lib\";\nnewWay();\n");

fn after(first: Files<'_>, second: Files<'_>) -> Project {
    let project = project(first);
    change(&project, second).commit("Second");
    project
}

#[test]
fn it_names_the_commit_that_took_the_last_user() {
    let project = project(&[LIB, BEFORE, ("src/new.ts", "export function neverUsed() {}\n")]);
    change(&project, &[AFTER]);
    assert_eq!(
        check(&project, RULE).messages(),
        ["`oldWay` lost its last user since the last commit."]
    );
    let commit = project.commit("Second");
    project.write("src/later.ts", "later();\n").commit("Third");
    for _ in 0..2 {
        let run = check(&project, RULE)
            .says(&format!("in commit {commit:.10}"))
            .says("src/user.ts used it");
        assert_eq!(run.findings(), ["src/lib.ts:1:17 garbage/orphan"]);
    }
}

#[test]
fn it_goes_with_its_helpers_imports_barrel_entry_and_tests() {
    let project = after(
        &[
            (
                "src/lib.ts",
                "import { join } from \"node:path\";\nimport { shared } from \"./shared\";\n\nconst ROOT = \"/\";\n\nfunction under(name: string) {\n  return join(ROOT, shared(name));\n}\n\n/** The old way. */\nexport function oldWay() {\n  return under(\"a\");\n}\n\nexport function newWay() {}\n",
            ),
            ("src/shared.ts", "export function shared(name: string) {\n  return name;\n}\n"),
            ("src/index.ts", "export { oldWay, newWay } from \"./lib\";\n"),
            (
                "src/lib.test.ts",
                "import { newWay, oldWay } from \"./lib\";\n\ndescribe(\"oldWay\", () => {\n  it(\"works\", () => oldWay());\n});\n\ntest(\"newWay\", () => newWay());\n",
            ),
            BEFORE,
        ],
        &[AFTER],
    );
    assert_repairs(
        &project,
        RULE,
        &[
            ("src/lib.ts", "export function newWay() {}\n"),
            ("src/shared.ts", ""),
            ("src/index.ts", "export { newWay } from \"./lib\";\n"),
            (
                "src/lib.test.ts",
                "import { newWay } from \"./lib\";\n\ntest(\"newWay\", () => newWay());\n",
            ),
        ],
    );
}

#[test]
fn it_goes_in_python_go_and_rust() {
    let project = after(
        &[
            (
                "app/text.py",
                "import re\n\n\ndef old_way():\n    return re.escape(\"a\")\n\n\ndef new_way():\n    pass\n",
            ),
            ("app/main.py", "from app.text import new_way, old_way\n\nold_way(new_way)\n"),
            (
                "tests/test_old.py",
                "from app.text import old_way\n\n\ndef test_old_way():\n    old_way()\n",
            ),
            ("go.mod", "module example.com/m\n"),
            (
                "text.go",
                "package main\n\nimport \"strings\"\n\nconst (\n\tmark = \"a\"\n\tlast = \"b\"\n)\n\n// goneWay is old.\nfunc goneWay() string { return strings.ToUpper(mark) }\n",
            ),
            ("main.go", "package main\n\nfunc main() { println(goneWay(), last) }\n"),
            ("Cargo.toml", "[package]\nname = \"m\"\n"),
            (
                "src/lib.rs",
                "pub fn rusty() {}\n\npub fn shiny() {}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn rusty_works() {\n        super::rusty();\n    }\n}\n",
            ),
            ("src/main.rs", "use m::rusty;\n\nfn main() {\n    rusty();\n}\n"),
        ],
        &[
            ("app/main.py", "from app.text import new_way\n\nnew_way()\n"),
            ("main.go", "package main\n\nfunc main() { println(last) }\n"),
            ("src/main.rs", "fn main() {}\n"),
        ],
    );
    assert_repairs(
        &project,
        RULE,
        &[
            ("app/text.py", "def new_way():\n    pass\n"),
            ("tests/test_old.py", ""),
            ("text.go", "package main\n\nconst (\n\tlast = \"b\"\n)\n"),
            ("src/lib.rs", "pub fn shiny() {}\n"),
        ],
    );
}

#[test]
fn a_file_that_lost_its_last_importer_goes() {
    let panel = ("src/old-panel.tsx", "export default function Panel() {\n  return <p />;\n}\n");
    let project = after(
        &[panel, ("src/app.tsx", "import Old from \"./old-panel\";\nshow(Old);\n")],
        &[("src/app.tsx", "show();\n")],
    );
    assert_eq!(
        check(&project, RULE).says("lost its last importer").findings(),
        ["src/old-panel.tsx:1:1 garbage/orphan"]
    );
    assert_repairs(&project, RULE, &[("src/old-panel.tsx", "")]);
}

#[test]
fn what_javascript_can_still_reach_is_spared() {
    let published = r#"{"name": "m", "files": ["src"], "exports": "./src/index.ts"}"#;
    let cases: &[Files<'_>] = &[
        &[("docs/usage.md", "Call `oldWay`.\n")],
        &[("src/all.ts", "import * as lib from \"./lib\";\nregister({ tools: lib });\n")],
        &[
            ("src/index.ts", "export * as tools from \"./lib\";\n"),
            ("src/all.ts", "import { tools } from \"./index\";\nregister(tools);\n"),
        ],
        &[("src/load.ts", "export const load = (name: string) => import(`./${name}`);\n")],
        &[("package.json", published), ("src/index.ts", "export * from \"./lib\";\n")],
        &[("package.json", published), ("src/index.ts", "export { oldWay } from \"./lib\";\n")],
        &[("src/lib.d.ts", "export function oldWay(): void;\n")],
        &[(
            "src/other.test.ts",
            "import { oldWay } from \"./lib\";\nbeforeEach(() => oldWay());\n",
        )],
        &[("src/lib.ts", &format!("// Kept for old plugins.\n{}", LIB.1))],
        &[(
            "src/lib.ts",
            "export const oldWay = server.listen(80);\nexport function newWay() {}\n",
        )],
    ];
    for files in cases {
        let project = after(&[&[LIB, BEFORE], *files].concat(), &[AFTER]);
        assert_eq!(check(&project, RULE).findings(), NONE, "{files:?}");
    }
    let private = published.replace("\"files\"", "\"private\": true, \"files\"");
    let project = after(
        &[LIB, BEFORE, ("package.json", &private), ("src/index.ts", "export * from \"./lib\";\n")],
        &[AFTER],
    );
    assert_eq!(flagged(&check(&project, RULE)), ["src/lib.ts"]);
}

#[test]
fn a_file_that_is_loaded_in_another_way_is_spared() {
    let code = "export default function run() {}\n";
    let cases: &[(&str, Files<'_>)] = &[
        (
            "src/crunch",
            &[
                ("src/crunch.ts", code),
                ("src/pool.ts", "new Worker(new URL(\"./crunch.ts\", import.meta.url));\n"),
            ],
        ),
        (
            "src/parts/crunch",
            &[("src/parts/crunch.ts", code), ("src/pool.ts", "import(`./parts/${name}.ts`);\n")],
        ),
        ("src/crunch", &[("src/crunch.ios.ts", code), ("src/crunch.android.ts", code)]),
        ("src/crunch", &[("src/crunch.ts", code), ("src/pool.ts", "import(process.argv[2]);\n")]),
        ("src/pages/crunch", &[("src/pages/crunch.tsx", code)]),
        ("app/crunch/route", &[("app/crunch/route.ts", "export function GET() {}\n")]),
    ];
    for (module, files) in cases {
        let user = format!("import run, {{ GET }} from \"./{module}\";\nrun(GET);\n");
        let project =
            after(&[&[("main.ts", user.as_str())], *files].concat(), &[("main.ts", "idle();\n")]);
        assert_eq!(check(&project, RULE).findings(), NONE, "{files:?}");
    }
}

#[test]
fn what_python_go_and_rust_can_still_reach_is_spared() {
    let python = ("main.py", "from app.text import old_way\n\nold_way()\n", "import app.text\n");
    let plain = "def old_way():\n    pass\n";
    let go = (
        "cmd/m/main.go",
        "package main\n\nimport \"example.com/m/api\"\n\nfunc main() { api.OldWay() }\n",
        "package main\n\nfunc main() {}\n",
    );
    let in_go = ("api/user.go", "package api\n\nvar _ = oldWay\n", "package api\n");
    let rust =
        ("src/main.rs", "use m::old_way;\n\nfn main() {\n    old_way();\n}\n", "fn main() {}\n");
    let cases: &[(_, Files<'_>)] = &[
        (python, &[("app/text.py", &format!("@app.route('/')\n{plain}"))]),
        (python, &[("app/text.py", &format!("__all__ = []\n__all__ += ['old_way']\n{plain}"))]),
        (python, &[("app/text.py", &format!("__all__: list[str] = ['old_way']\n{plain}"))]),
        (python, &[("app/text.py", &format!("{plain}\nRUN = globals()[NAME]\n"))]),
        (python, &[("app/text.py", "class old_way(Plugin):\n    pass\n")]),
        (
            python,
            &[
                ("app/text.py", plain),
                ("run.py", "from app import text\n\ngetattr(text, name)()\n"),
            ],
        ),
        (
            python,
            &[
                ("app/text.py", plain),
                ("pyproject.toml", "[project.scripts]\nm = 'app.text:old_way'\n"),
            ],
        ),
        (go, &[("api/api.go", "package api\n\nfunc OldWay() {}\n")]),
        (
            in_go,
            &[
                ("api/api.go", "package api\n\nfunc oldWay() {}\n"),
                ("api/b_windows.go", "package api\n\nvar _ = oldWay\n"),
            ],
        ),
        (in_go, &[("api/api.go", "package api\n\n//go:linkname oldWay\nfunc oldWay() {}\n")]),
        (in_go, &[("api/api.go", "package api\n\nconst (\n\toldWay = iota\n\tnewWay\n)\n")]),
        (
            rust,
            &[(
                "src/lib.rs",
                "pub fn old_way() {}\n\nstruct A {\n    #[serde(\n        default = \"old_way\"\n    )]\n    a: (),\n}\n",
            )],
        ),
        (rust, &[("src/lib.rs", "#[unsafe(no_mangle)]\npub fn old_way() {}\n")]),
        (
            rust,
            &[
                ("src/lib.rs", "pub fn old_way() {}\n"),
                ("Cargo.toml", "[package]\nname = \"m\"\ndescription = \"M\"\n"),
            ],
        ),
    ];
    for ((user, before, now), files) in cases {
        let manifests =
            [("go.mod", "module example.com/m\n"), ("Cargo.toml", "[package]\nname = \"m\"\n")];
        let project =
            after(&[&manifests[..], &[(*user, *before)], *files].concat(), &[(*user, *now)]);
        assert_eq!(check(&project, RULE).findings(), NONE, "{files:?}");
    }
}

#[test]
fn the_loss_of_a_namesake_is_no_loss() {
    let project = after(
        &[LIB, AFTER, ("src/other.ts", "function oldWay() {}\noldWay();\n")],
        &[("src/other.ts", "")],
    );
    assert_eq!(check(&project, RULE).findings(), NONE);
}

#[test]
fn a_shallow_clone_says_what_it_cannot_know() {
    let project = after(&[LIB, BEFORE], &[AFTER]);
    let clone = project.outside("clone");
    project.git(&[
        "clone",
        "-q",
        "--depth=1",
        &format!("file://{}", project.root().display()),
        clone.to_str().unwrap(),
    ]);
    let run =
        Run::of(project.command().current_dir(clone).args(["check", "--format", "json"])).exits(0);
    assert_eq!((run.findings(), run.problems()), (vec![], vec!["limited-history".to_owned()]));
}

#[test]
fn a_commit_whose_files_the_clone_lacks_costs_only_itself() {
    let project = after(&[LIB, BEFORE], &[AFTER]);
    project.write("src/big.ts", "first();\n").commit("Third");
    let blob = project.git(&["rev-parse", "HEAD:src/big.ts"]);
    project.write("src/big.ts", "second();\n").commit("Fourth");
    project.remove(&format!(".git/objects/{}/{}", &blob[..2], &blob[2..]));
    let run = check(&project, RULE).exits(0);
    assert_eq!(
        (flagged(&run), run.problems()),
        (vec!["src/lib.ts".to_owned()], vec!["limited-history".to_owned()])
    );
}

#[test]
fn the_tests_of_a_wrapper_are_those_of_live_code_and_stay() {
    let lib = "export function oldWay() {\n  return newWay(1);\n}\nexport function newWay() {}\n";
    let test = "import { oldWay } from \"./lib\";\ntest(\"oldWay\", () => oldWay());\n";
    let project = after(&[("src/lib.ts", lib), ("src/lib.test.ts", test), BEFORE], &[AFTER]);
    let run = check(&project, RULE).says("it only wraps `newWay`");
    assert!(run.json()["findings"][0]["repair"].is_null());
}

#[test]
fn a_go_group_goes_with_its_last_member() {
    let file =
        "package main\n\n// For tests.\nvar (\n\toldOne = 1\n\toldTwo = 2\n)\n\nfunc main() {}\n";
    let user = ("user.go", "package main\n\nvar _ = oldOne + oldTwo\n");
    let project = after(&[("go.mod", "module m\n"), ("main.go", file), user], &[("user.go", "")]);
    assert_repairs(&project, RULE, &[("main.go", "package main\n\nfunc main() {}\n")]);
}

#[test]
fn the_type_of_a_live_schema_stays() {
    let lib = "export const newWay = z.string();\nexport type oldWay = z.infer<typeof newWay>;\n";
    assert_eq!(check(&after(&[("src/lib.ts", lib), BEFORE], &[AFTER]), RULE).findings(), NONE);
}

#[test]
fn a_test_that_also_covers_a_live_namesake_stays() {
    let files = [
        ("app/__init__.py", "\n"),
        ("app/old.py", "def _parse_env(a):\n    return a\n\n\nKEPT = 1\n"),
        ("app/user.py", "from app.old import _parse_env\n\n_parse_env(1)\n"),
        (
            "test_env.py",
            "from app.old import _parse_env\n\n\ndef test_parse_env():\n    assert _parse_env(1) == parse_env(1)\n",
        ),
    ];
    check(&after(&files, &[("app/user.py", "")]), RULE).says("its tests are about `parse_env` too");
}
