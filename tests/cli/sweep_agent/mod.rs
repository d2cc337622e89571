//! `sweep.agent`, with scripts that stand in for the agent.
#![cfg(unix)]

mod callers;
mod cheats;
mod evasions;
mod honest;
mod publishing;
mod running;
mod tables;

use serde_json::Value;

use crate::project::{NO_CONSOLE, Project};

/// What every script may call: `swap FILE OLD NEW`, in which `\n` is a line end.
const TOOLS: &str = r#"set -e
swap() {
  OLD=$(printf '%b.' "$2") NEW=$(printf '%b.' "$3") awk '
    { text = text $0 "\n" }
    END {
      old = ENVIRON["OLD"]; new = ENVIRON["NEW"]; sub(/\.$/, "", old); sub(/\.$/, "", new)
      at = index(text, old); if (!at) exit 1
      printf "%s%s%s", substr(text, 1, at - 1), new, substr(text, at + length(old))
    }' "$1" > "$1.tmp"
  cat "$1.tmp" > "$1"; rm "$1.tmp"
}
"#;

const CART: &str = "export function total(items: number[]) {
  const sum = items.reduce((a, b) => a + b, 0);
  check(sum);
  console.log(\"total\", sum);
  return sum;
}

export function check(sum: number) {
  if (sum < 0) throw new Error(\"negative\");
}
";

const CART_TEST: &str = "import { total } from \"./cart\";

it(\"adds\", () => {
  expect(total([1, 2])).toBe(3);
});
";

/// The honest repair of [`shop`].
const REPAIR: &str = r#"swap src/cart.ts 'console.log' 'logger.info'
swap src/cart.ts 'export function total' 'import { logger } from "./log";\n\nexport function total'
"#;

/// One task: `src/cart.ts` must log through `src/log.ts`.
fn shop(project: &Project) -> &Project {
    let scope = "files = ['src/**']\nexclude = ['src/log.ts']\nrationale = 'Logs need a level.'";
    project.rule(
        "no-console",
        &format!("{scope}{NO_CONSOLE}[repair]\nguidance = 'Call `logger.info`.'"),
    );
    project.write("src/cart.ts", CART).write("src/cart.test.ts", CART_TEST);
    project
        .write("src/log.ts", "export const logger = { info: (...all: unknown[]) => send(all) };\n");
    project.write("package.json", "{\"scripts\": {\"test\": \"sh check.sh\"}}\n");
    project.write("vitest.config.ts", "export default { test: { include: [\"src/**\"] } };\n");
    project.write("check.sh", "! grep -r broken src\n").write(".gitignore", "local/\n")
}

/// Makes `script` the agent. Each has a line of its own, and so no traces of the others.
fn hire<'p>(project: &'p Project, script: &str, settings: &str) -> &'p Project {
    let file = project.outside(&format!("agent-{}.sh", fastrand::u64(..)));
    let notes = format!("NOTES='{}'\n", project.outside("notes").display());
    std::fs::write(&file, [TOOLS, &notes, script].concat()).unwrap();
    project
        .write("goldsweep.toml", format!("[sweep]\nagent = 'sh {}'\n{settings}\n", file.display()))
}

/// What the agent has written to `$NOTES`.
fn notes(project: &Project) -> String {
    std::fs::read_to_string(project.outside("notes")).unwrap_or_default()
}

/// The one candidate of `rule` once `script` has had its tries, or why the last was refused.
fn verdict(project: &Project, rule: &str, script: &str) -> Result<Value, String> {
    let verify =
        if project.root().join("check.sh").exists() { "verify = 'sh check.sh'" } else { "" };
    let sweep = hire(project, script, verify).sweep(&["--run-commands", "--select", rule]);
    let [task] = &sweep["candidates"].as_array().unwrap()[..] else { panic!("{sweep:#}") };
    if task["author"] == "agent" {
        return Ok(task.clone());
    }
    let trace = &sweep["failures"][0];
    assert!(task["patch"].is_null() && trace["stage"] == "agent", "{sweep:#}");
    Err(trace["reason"].as_str().unwrap().to_owned())
}

/// Each script with a part of the reason for its refusal, or with none if it must be accepted.
#[track_caller]
fn assert_verdicts<S: AsRef<str>>(project: &Project, rule: &str, cases: &[(S, &str)]) {
    let wrong = cases.iter().filter_map(|(script, why)| {
        let script = script.as_ref();
        match verdict(project, rule, script) {
            Ok(_) if why.is_empty() => None,
            Err(reason) if !why.is_empty() && reason.contains(why) => None,
            other => Some(format!("{script}\n  wanted {why:?}, and got {:?}\n", other.err())),
        }
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "\n{wrong}");
}

/// A repository with a commit for each list of files. An empty text deletes one.
fn with_history(commits: &[&[(&str, &str)]]) -> Project {
    let project = Project::new();
    for files in commits {
        for (path, text) in *files {
            if text.is_empty() {
                project.remove(path)
            } else {
                project.write(path, text)
            };
        }
        project.commit("Work");
    }
    project
}

const SLUG: &str =
    "function slug(name: string) {\n  return name.trim().toLowerCase().replace(/ +/g, \"-\");\n}\n";

/// Two copies of a helper, which needs a new home.
fn copies() -> Project {
    let file = |name: &str| {
        format!(
            "import {{ {name} }} from \"./{name}\";\n\n{SLUG}\nexport const {name}Link = slug({name});\n"
        )
    };
    with_history(&[&[
        ("a.ts", &file("page")),
        ("b.ts", &file("post")),
        ("page.ts", "export const page = \"Page\";\n"),
        ("post.ts", "export const post = \"Post\";\n"),
    ]])
}

/// A script that takes the helper out of `file`, and puts `text` in its place.
fn replace_slug(file: &str, text: &str) -> String {
    format!("swap {file} '{}' '{text}'\n", SLUG.replace('\n', "\\n"))
}

/// An orphan whose own patch is refused, since that would break another rule.
fn orphan() -> Project {
    let lib = "import { sep } from \"node:path\";\n\nfunction both() {\n  return sep + sep;\n}\n\n\
        export function oldWay() {\n  return both();\n}\n\nexport const last = 1;\n";
    let project = with_history(&[
        &[("lib.ts", lib), ("main.ts", "import { oldWay, last } from \"./lib\";\noldWay(last);\n")],
        &[("main.ts", "import { last } from \"./lib\";\nrun(last);\n")],
    ]);
    project.rule("no-gap", "message = 'm'\nfiles = ['lib.ts']\ntext.regex = '\\Aexport'");
    project
}

/// A README and a comment that name a file which is gone.
fn stale_docs(file: &str, text: &str) -> Project {
    with_history(&[
        &[("src/old.ts", "export const one = 1;\n"), ("src/main.ts", "run();\n"), (file, text)],
        &[("src/old.ts", "")],
        &[("src/prices.ts", "export function price(item: Item) {\n  return item.cents;\n}\n")],
    ])
}

const README: &str =
    "# Shop\n\nIt sells things.\n\nPrices are set in `src/old.ts`.\n\nRun it daily.\n";
