//! Whatever the cache keeps of verdicts that span files, a run gives what one without it gives.

use std::time::Duration;

use fastrand::Rng;
use serde_json::json;

use crate::generated::{self, pick};
use crate::hook::send_with;
use crate::project::{NO_CONSOLE, Project};

/// A young file is known by its content, and one of this age by its state.
const SETTLED: Duration = Duration::from_millis(120);
const MODULES: &[&str] = &["ui/page", "ui/card", "lib/text", "lib/time", "lib/net", "db/pool"];
const NAMES: &[&str] = &["formatOrderTotal", "loadUserProfile", "parseRetryDelay"];
const RULES: &[(&str, &str)] = &[
    ("no-db", "files = 'src/ui/**'\n[imports]\nban = 'src/db'\nindirect = true"),
    ("no-cycles", "[imports]\nno_cycles = true"),
    ("no-moment", "[dependency]\nban = 'moment'"),
    ("short", "files = 'src/**'\n[layout]\nmax_lines = 9"),
    ("in-code", "layer = 'code'\n[text]\nregex = 'TODO'"),
    ("no-get", "[symbol]\nname = 'get'\nfrom = 'axios'"),
];

fn module(rng: &mut Rng) -> String {
    let mut text = String::new();
    for _ in 0..rng.usize(..3) {
        let from = pick(rng, &["../", "../", "@/"]).to_owned() + pick(rng, MODULES);
        text += &format!("import {{ {} }} from '{from}';\n", pick(rng, NAMES));
    }
    for _ in 0..rng.usize(1..4) {
        let helper = format!(
            "export function {}(items, rate) {{\n  const kept = items.filter((item) => item.price > 0);\n  \
             const sum = kept.reduce((total, item) => total + item.price * item.count, 0);\n  \
             return Math.round(sum * rate * 100) / 100;\n}}",
            pick(rng, NAMES)
        );
        let lines = [
            &helper,
            "console.log(1);",
            "console.log(2); // goldsweep: allow r -- wanted",
            "// goldsweep: allow no-db -- wanted",
            "export { get } from 'axios';",
            "import { get } from '../lib/net';\nget(1);",
            "read('src/lib/time.ts');",
            "import {",
        ];
        text += &format!("{}\n", pick(rng, &lines));
    }
    text
}

fn guidance(rng: &mut Rng) -> String {
    let (path, name) = (pick(rng, MODULES), pick(rng, NAMES));
    let more = pick(rng, &["", "@notes.md", "Never use `console.log`.", "See [it](notes.md#use)."]);
    format!("# Guide\n\nUse `src/{path}.ts`.\n\nCall `{name}`.\n\nRun `npm run build`.\n\n{more}\n")
}

fn manifest(rng: &mut Rng) -> String {
    let (script, package) = (pick(rng, &["build", "bundle"]), pick(rng, &["axios", "moment"]));
    json!({"name": "shop", "scripts": {script: "tsc"}, "dependencies": {package: "1"}}).to_string()
}

fn aliases(rng: &mut Rng) -> String {
    json!({"compilerOptions": {"paths": {"@/*": [pick(rng, &["./src/*", "./old/*"])]}}}).to_string()
}

fn start(rng: &mut Rng) -> Project {
    let project = Project::new();
    project.rule("r", NO_CONSOLE).write("goldsweep.toml", "packs = ['garbage', 'docs']");
    for (id, body) in RULES {
        project.rule(id, &format!("message = 'See `src/lib/text.ts`.'\n{body}"));
    }
    for name in MODULES {
        project.write(format!("src/{name}.ts"), module(rng));
    }
    project.write("AGENTS.md", guidance(rng)).write("README.md", guidance(rng));
    project.write("notes.md", "# Use\n\nTODO\n");
    project.write("package.json", manifest(rng)).write("tsconfig.json", aliases(rng));
    project.commit("Start");
    project.git(&["branch", "side"]);
    project
}

/// Changes the repository in some way, and gives a file that an agent may have edited.
fn change(project: &Project, rng: &mut Rng) -> String {
    let [file, other] = [(); 2].map(|()| format!("src/{}.ts", pick(rng, MODULES)));
    let is_there = project.root().join(&file).exists();
    match rng.u8(..14) {
        0 => _ = project.write(pick(rng, &["AGENTS.md", "README.md"]), guidance(rng)),
        1 => _ = project.write("package.json", manifest(rng)),
        2 => _ = project.write("tsconfig.json", aliases(rng)),
        3 => _ = project.write("notes.md", pick(rng, &["# Use\nTODO\n", "# Other\n"])),
        4 if is_there => _ = project.remove(&file),
        5 if is_there && file != other => {
            _ = project.write(&other, project.read(&file)).remove(&file)
        }
        6 => _ = project.git(&["add", "-A"]),
        7 => _ = project.commit("Work"),
        8 => {
            project.commit("Before the switch");
            project.git(&["checkout", "-q", pick(rng, &["main", "side"])]);
        }
        9 => _ = project.run(&["baseline", "--no-cache"]),
        10 => {
            let value = pick(rng, &["linguist-vendored", "-linguist-vendored"]);
            project.write(".gitattributes", format!("src/lib/** {value}\n"));
        }
        _ => _ = project.write(&file, module(rng)),
    }
    file
}

#[test]
fn the_incremental_answer_equals_the_cold_one_after_edits_moves_and_branch_switches() {
    let mut rules_that_found = std::collections::BTreeSet::new();
    for (seed, mut rng) in generated::seeds(2) {
        let project = start(&mut rng);
        for step in 0..12 {
            let file = change(&project, &mut rng);
            if rng.bool() {
                std::thread::sleep(SETTLED);
            }
            let scope: &[&str] = pick(
                &mut rng,
                &[&["--staged"][..], &["--since", "main"], &["src/ui"], &["--since", "side"]],
            );
            for args in [scope, &[]] {
                let (warm, cold) =
                    (project.check(args), project.check(&[args, &["--no-cache"]].concat()));
                let place = format!("seed {seed}, step {step}, {args:?}");
                assert_eq!((warm.code, &warm.stdout), (cold.code, &cold.stdout), "{place}");
                if args.is_empty() {
                    let ids = warm
                        .findings()
                        .into_iter()
                        .filter_map(|it| Some(it.rsplit_once(' ')?.1.to_owned()));
                    rules_that_found.extend(ids);
                }
            }
            let event = json!({
                "hook_event_name": "PostToolUse", "cwd": project.root(), "tool_name": "Edit",
                "tool_input": {"file_path": project.root().join(file)},
            });
            let [warm, cold] = [&[][..], &["--no-cache"]]
                .map(|args| send_with(&project, &event.to_string(), args));
            assert_eq!(warm.stdout, cold.stdout, "seed {seed}, step {step}, hook");
        }
    }
    assert!(rules_that_found.len() >= 8, "{rules_that_found:?}");
}

#[test]
fn an_edit_of_code_leaves_the_verdicts_on_guidance_in_the_cache_until_it_takes_a_named_symbol() {
    let project = Project::new();
    project.write("AGENTS.md", "Call `formatOrderTotal` for each sum.\n");
    project.write("a.ts", "export function formatOrderTotal() {}\n").commit("Start");
    std::thread::sleep(SETTLED);
    let is_recalled = |text: &str, findings: usize| {
        project.write("a.ts", text);
        let run = project.check(&["--stats"]);
        assert_eq!(run.findings().len(), findings, "{}", run.stdout);
        run.stderr
            .lines()
            .any(|line| line.starts_with("ai/dead-symbol") && line.contains("from the cache"))
    };
    assert!(!is_recalled("export function formatOrderTotal() {}\n", 0));
    assert!(is_recalled("export function formatOrderTotal() { return 1; }\n", 0));
    assert!(!is_recalled("export function total() {}\n", 1));
}
