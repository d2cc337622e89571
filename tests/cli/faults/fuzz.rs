//! Batches of mutated files through our own parsers. `GOLDSWEEP_SEEDS` makes the search longer.

use std::fs;
use std::path::Path;

use fastrand::Rng;

use super::mutation::{mutate, save};
use super::{BASELINE, LEDGER, after, snapshot};
use crate::generated::{self, LANGUAGES, pick};
use crate::project::{NO_OLD, Project, Run};

const BATCH: usize = 100;

const GUIDANCE: &[&str] = &[
    "# Guide\n\nSee `src/old.ts:3`, src/gone/ and [a](<src/a b.md#top> \"t\"). Never call `oldTotalPrice()`.\n\n@./b.md\n\n\
    - Always use yarn, e.g. `yarn -C web build`:\n  - Run `/deploy` or $review.\n\n| a | b |\n|---|---|\n| `lib/*.ts` | <a href=\"x.md\">x</a> |\n\n[r]: ../R.md#a\n[b](#gide) #[[file:a.md]]\n",
    "```sh\n$ cd src && FOO='a b' npm run biuld --filter=web | tee out.log # was make\ncat <<EOF > a\nx\nEOF\n(make -C lib test; cargo test -p core \\\n  --bin x)\npython3 ./tools/run.py 2>&1\nuv run just \"a\"\n```\n\n```\nsrc/\n├── old.ts # gone\n│   └── b/\n└── new.ts\n```\n<!-- goldsweep: allow ai/dead-path until 2020-01-01 -- why -->\n",
    "---\nname: Bad_Name\ndescription: Use when: \"asked\"\npaths: [src/**/*.{ts,tsx}, 'lib/']\nglobs: *.ts,gone/*\nmetadata: &m {a: [1], <<: *m}\nallowed_tools: >-\n  Read\nskills: [other]\nhooks:\n  Stop:\n    - hooks: [{type: command, command: \"$CLAUDE_PROJECT_DIR/a.sh x\"}]\n---\nRead references/a.md. token = aB3dE6gH9jK2mN5pQ8sT\n",
];
const CODE: &[(&str, &str)] = &[
    (
        "ts",
        "import a, { type B } from './a';\n// goldsweep: allow no-old, x until 2020-01-01 -- why\nold(1);\nold(old('é')); /* goldsweep: allow-file r -- x */\nexport * from \"../b\";\nconst c = require(`c`); old(\n  2\n);",
    ),
    (
        "py",
        "from ..a import (b, c as d)\nimport e.f  # goldsweep: allow no-old -- é\nif TYPE_CHECKING:\n    import g\nx = 'old'\n",
    ),
    (
        "rs",
        "#[path = \"x.rs\"]\nmod a;\nuse crate::{a::{self, B}, super::*};\n/* goldsweep: allow r -- x */\nfn f() { ::c::d(\"old\"); }\n",
    ),
    ("go", "package a\nimport (\n\tb \"m/b\" // goldsweep: allow r -- old\n)\n"),
    (
        "html",
        "<!-- goldsweep: allow r -- x -->\n<script lang=\"ts\">old(1)</script><style>a{}</style>\n",
    ),
    ("ini", "; goldsweep: allow r -- x\na = old # goldsweep: allow r\n"),
];
const MANIFESTS: &[(&str, &str)] = &[
    (
        "package.json",
        r#"{"name": "@a/b", "workspaces": ["*"], "scripts": {"a": "b"}, "exports": {"./*": {"import": "./dist/*.js"}}, "dependencies": {"a": "npm:@b/pad@^1", "c": "catalog:x", "d": "workspace:*"}}"#,
    ),
    (
        "tsconfig.json",
        r#"{"extends": ["../tsconfig"], /* c */ "compilerOptions": {"baseUrl": ".", "paths": {"@/*": ["./*"],}}}"#,
    ),
    (
        "Cargo.toml",
        "[package]\nname = 'a'\n[workspace.dependencies]\nb = '=1'\n[target.'cfg(x)'.dependencies]\nb.workspace = true\nc = { package = 'pad', git = 'x', rev = '1' }\n",
    ),
    (
        "pyproject.toml",
        "[project]\ndependencies = ['Pad[a,b] >=1,<2 ; os == \"x\"', 'b @ file:///b']\nscripts.a = 'a:b'\n[tool.poetry.dependencies]\nc = { version = '^1' }\n",
    ),
    (
        "requirements.txt",
        "-r a.txt\npad==1.0 \\\n  --hash=sha256:a # c\n-e git+file:///a@b#egg=c\nd[e]~=2; x\n",
    ),
    (
        "go.mod",
        "module \"m/a\"\nrequire (\n\tpad v1.0.0 // indirect\n\tb v2\n)\nreplace b v2 => ../c\n",
    ),
    ("Makefile", "include a.mk\n.PHONY: a\nX := 1\na b: c ; d\n\t$(X)\n%.o: %.c\n"),
    ("justfile", "import 'a'\nalias b := a\n[private]\n@a x='1': b\n  c\n"),
    ("pnpm-workspace.yaml", "packages: ['*']\ncatalog: &a\n  pad: ^1\ncatalogs:\n  x: {<<: *a}\n"),
    (
        ".mcp.json",
        r#"{"mcpServers": {"a": {"command": "node", "cwd": "b", "args": ["${CLAUDE_PROJECT_DIR}/a\u002ejs"]}}}"#,
    ),
    (".gitignore", "/a/**\n!b\\ \n*.[oa]\n"),
];

/// Any verdict will do, but no panic, and no end by a signal, such as that of the limit on time.
#[track_caller]
fn survives(project: &Project, seed: u64, args: &[&str]) -> Run {
    let output = after(project, "ulimit -c 0; ulimit -t 120", args).output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let is_sound = !stderr.contains("panicked") && !stdout.contains("internal-error");
    let code = output.status.code().filter(|code| is_sound && *code <= 2);
    let code = code.unwrap_or_else(|| panic!("seed {seed}, {args:?}: {}\n{stderr}", output.status));
    Run { code, stdout, stderr }
}

fn damaged(rng: &mut Rng, sample: &str) -> Vec<u8> {
    let text = mutate(rng, sample, &[sample, sample, GUIDANCE[0], GUIDANCE[1]]);
    save(rng, &text)
}

#[test]
fn claims_shell_and_front_matter() {
    for (seed, mut rng) in generated::seeds(1) {
        let project = Project::new();
        project
            .write("src/old.ts", "export const oldTotalPrice = 1;\n")
            .write("pnpm-lock.yaml", "");
        project.write("package.json", r#"{"scripts": {"build": "x"}}"#).write("Makefile", "a:\n");
        let places = [
            "N/AGENTS.md",
            ".claude/skills/N/SKILL.md",
            ".cursor/rules/N.mdc",
            ".kiro/steering/N.md",
            ".claude/agents/N.md",
        ];
        for number in 0..BATCH {
            let (place, sample) = (pick(&mut rng, &places), pick(&mut rng, GUIDANCE));
            project.write(
                place.replace("N/", &format!("{number}/")).replace("N.", &format!("{number}.")),
                damaged(&mut rng, sample),
            );
        }
        project.commit("start");
        project.remove("src/old.ts").write("src/new.ts", "export const price = 2;\n");
        survives(&project, seed, &["check"]).says("ai/dead-path");
    }
}

#[test]
fn directives_imports_diffs_patches_and_owners() {
    for (seed, mut rng) in generated::seeds(1) {
        let project = Project::new();
        project.rule("no-old", NO_OLD).rule("cycles", "message = 'm'\n[imports]\nno_cycles = true");
        project.rule("r", "message = 'm'\nexclude = ['*.ts', 'CODEOWNERS']\n[text]\nregex = 'old'\n[repair]\nreplace = \"é\\n\"");
        for round in 0..2 {
            for number in (0..BATCH / 2).filter(|number| round == 0 || number % 2 == 0) {
                let (extension, sample) = CODE[(number / 2 % 9).saturating_sub(3)];
                project.write(
                    format!("{}/{number}.{extension}", number % 5),
                    damaged(&mut rng, sample),
                );
            }
            let owners =
                (0..20).map(|_| mutate(&mut rng, "/1/**/*.{ts,py} @a/b c\\ d # e\n", GUIDANCE));
            project.write("CODEOWNERS", owners.collect::<String>()).commit("change");
        }
        survives(&project, seed, &["check", "--since", "HEAD~"]);
        survives(&project, seed, &["sweep"]).says("candidate");
        survives(&project, seed, &["replay", "no-old"]);
        survives(&project, seed, &["learn", "HEAD~", "HEAD", "--no-record", "--out", "../drafts"]);

        // The patch and the writer are two ways to one result.
        let patch = project.command().args(["fix", "--review", "--diff"]).output().unwrap();
        survives(&project, seed, &["fix", "--review"]);
        assert_ne!(project.git(&["status", "--porcelain"]), "", "seed {seed}");
        if !String::from_utf8_lossy(&patch.stderr).contains("masked") {
            project.write("../patch", patch.stdout).git(&[
                "apply",
                "-R",
                "--whitespace=nowarn",
                "../patch",
            ]);
            assert_eq!(project.git(&["status", "--porcelain"]), "", "seed {seed}");
        }
    }
}

#[test]
fn manifests_and_settings() {
    for (seed, mut rng) in generated::seeds(1) {
        let project = Project::plain();
        for (id, matcher) in [
            ("ban", "[dependency]\nban = '*pad'"),
            ("pin", "[dependency]\npinned = true"),
            ("data", "[data]\npath = '$..*'\nmax_length = 20"),
            ("imports", "[imports]\nno_cycles = true"),
        ] {
            project.rule(id, &format!("message = 'm'\n{matcher}"));
        }
        for number in 0..BATCH / 5 {
            for (name, sample) in MANIFESTS {
                project.write(format!("{number}/{name}"), damaged(&mut rng, sample));
            }
            for (extension, _) in &CODE[..4] {
                let code = match *extension {
                    "ts" => "import '@/a'; import '@a/b/c';",
                    _ => CODE.iter().find(|sample| sample.0 == *extension).unwrap().1,
                };
                project.write(format!("{number}/main.{extension}"), code);
            }
            project.write(
                format!("{number}/AGENTS.md"),
                "`make zz`, `just zz`, `npm run zz`, `uv run zz`, `a/b.o`",
            );
        }
        survives(&project, seed, &["check", "--format", "compact"]).says("error[ban]");
    }
}

#[test]
fn rules_and_their_prefilters() {
    let recipes = snapshot(&Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/cookbook"));
    let recipes = recipes.iter().filter(|recipe| recipe.0.extension().unwrap() == "toml");
    let recipes: Vec<_> = recipes.map(|recipe| str::from_utf8(recipe.1).unwrap()).collect();
    for (seed, mut rng) in generated::seeds(1) {
        let project = Project::plain();
        let language = &LANGUAGES[rng.usize(..LANGUAGES.len())];
        for number in 0..BATCH {
            let rule = match number % 4 {
                0 => pick(&mut rng, &recipes).to_owned(),
                1 => generated::text_rule(&mut rng),
                _ => generated::syntax_rule(language, &mut rng),
            };
            // Most damage outside a string would only make it invalid TOML.
            let mut parts: Vec<_> = rule.split('"').map(str::to_owned).collect();
            let at = rng.usize(parts.len() / 3..parts.len());
            let at = (at | 1).min(parts.len() - 1);
            parts[at] = mutate(&mut rng, &parts[at], &[&rule]);
            project.rule(&format!("r{number}"), &parts.join("\""));
        }
        let errors = survives(&project, seed, &["rules"]).stderr;
        for path in (0..BATCH).map(|number| format!(".goldsweep/rules/r{number}.toml")) {
            errors.contains(&path).then(|| project.remove(&path));
        }
        for number in 0..10 {
            let program = language.program(&mut rng);
            project.write(
                format!("{number}.{}", language.extension),
                mutate(&mut rng, &program, &[&program]),
            );
        }
        let [fast, slow] = ["--stats", "--no-prefilter"]
            .map(|flag| survives(&project, seed, &["--format", "json", flag]));
        assert!(fast.findings() == slow.findings(), "seed {seed}");
        survives(&project, seed, &["test"]);
        survives(&project, seed, &["audit"]);
    }
}

#[test]
fn the_ledger_the_baseline_and_traces() {
    for (seed, mut rng) in generated::seeds(1) {
        let project = Project::plain();
        project.rule("no-old", NO_OLD).write("a.ts", "old(1);\n").run(&["baseline"]).exits(0);
        let events = [
            r#""type":"finding","severity":"high","found_by":"user","finding":"a b c","skill":"s","skill_lines":9,"role":"r""#,
            r#""type":"cost","role":"r","rounds":18446744073709551615,"tokens":18446744073709551615"#,
            r#""type":"run","outcome":"merged""#,
            r#""type":"proposal","kind":"trial","target":"s","summary":"x","evidence":["e1"],"role":"r""#,
            r#""type":"decision","proposal":"e3","decision":"accepted""#,
        ];
        let lines = (0..BATCH).map(|n| {
            let line = format!(
                r#"{{"v":1,"id":"e{n}","ts":"2026-01-{:02}T00:00:00Z","run":"{}",{}}}"#,
                n % 28 + 1,
                n / 9,
                events[n % 5]
            );
            mutate(&mut rng, &line, &events).replace("\"v\":", "\"w\":") + "\n"
        });
        project.write(LEDGER, lines.collect::<String>());
        survives(&project, seed, &["coach", "--all"]).exits(0);
        survives(&project, seed, &["feedback", "list"]).exits(0);
        let baseline = project.read(BASELINE);
        for _ in 0..4 {
            project.write(
                "../trace",
                damaged(&mut rng, r#"[{"category": "no-old", "reason": "a", "at": "b"}]"#),
            );
            survives(&project, seed, &["sweep", "--trace", "../trace"]);
            let bytes = damaged(&mut rng, &baseline);
            if survives(project.write(BASELINE, &bytes), seed, &["baseline", "--prune"]).code == 2 {
                assert_eq!(fs::read(project.root().join(BASELINE)).unwrap(), bytes, "seed {seed}");
            }
            project.write(BASELINE, &baseline);
        }
    }
}
