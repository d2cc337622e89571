//! Follows each guide as it is written, in a clone from a forge on loopback.
#![cfg(unix)]

use std::path::Path;

use crate::forges::{FakeGithub, Hosted};
use crate::manual::{code_blocks, page};
use crate::project::{Project, Run};

const SLUG: &str = r#"function slug(title: string): string {
  return title.trim().toLowerCase().replace(/[^a-z0-9]+/g, "-");
}
"#;

/// Pushes a shop that has no rules and no config, a copied helper and a call of `console.log`.
pub(crate) fn push_shop(forge: &Hosted) {
    let product = "export function productUrl(name: string): string {\n  \
                   return `/products/${slug(name)}`;\n}\n";
    let cart = "import { slug } from \"./text\";\n\n\
                export function add(name: string): void {\n  console.log(slug(name));\n}\n";
    forge
        .person
        .write("package.json", "{\"name\": \"shop\", \"private\": true}\n")
        .write("src/logger.ts", "export const logger = { info(...parts: unknown[]) {} };\n")
        .write("src/text.ts", format!("export {SLUG}"))
        .write("src/cart.ts", cart)
        .write("src/product.ts", format!("{SLUG}\n{product}"));
    forge.push();
}

/// Runs each `sh` block, which must succeed, and saves each `toml` block that opens with its path.
fn follow(guide: &str, forge: &Hosted) -> Project {
    push_shop(forge);
    let clone = forge.fresh_clone();
    let binary = Path::new(env!("CARGO_BIN_EXE_goldsweep")).parent().unwrap();
    let path = format!("{}:{}", binary.display(), std::env::var("PATH").unwrap());
    for (language, code) in code_blocks(&page(guide)) {
        let file = code.lines().next().and_then(|line| line.strip_prefix("# "));
        if let ("toml", Some(file)) = (language.as_str(), file) {
            clone.write(file, &code);
        } else if language == "sh" {
            let mut shell = clone.program("sh");
            shell.args(["-exc", &code]).env("PATH", &path).envs(forge.variables());
            // These are only written into a workflow.
            shell.env("GOLDSWEEP_URL", "https://example.invalid/goldsweep.git");
            shell.env("GOLDSWEEP_COMMIT", "1".repeat(40));
            Run::of(&mut shell).exits(0);
        }
    }
    clone
}

#[test]
fn the_gate_accepts_old_findings_and_refuses_new_ones() {
    let fake = FakeGithub::start();
    let clone = follow("docs/gate.md", &Hosted::on_fake(&fake));
    assert!(clone.read(".github/workflows/goldsweep.yml").contains("--since"));
    assert!(clone.read(".goldsweep/baseline.jsonl").contains("garbage/duplicate-helper"));
    clone.write("src/new.ts", "debugger;\n").run(&["check"]).exits(1);
}

#[test]
fn code_scanning_gets_a_workflow_and_logs_in_separate_categories() {
    let fake = FakeGithub::start();
    let clone = follow("docs/code-scanning.md", &Hosted::on_fake(&fake));
    assert!(clone.read(".github/workflows/goldsweep.yml").contains("upload-sarif"));
    assert!(clone.read("../goldsweep.sarif").contains("\"goldsweep/\""));
    assert!(clone.read("../guidance.sarif").contains("guidance/partial"));
}

#[test]
fn the_written_rule_is_enforced_and_repairs_with_its_import() {
    let fake = FakeGithub::start();
    let clone = follow("docs/writing-rules.md", &Hosted::on_fake(&fake));
    clone.run(&["check"]).exits(0);
    clone.write("src/new.ts", "console.log(1);\n").run(&["check"]).exits(1);
    clone.run(&["fix", "--review"]).exits(0);
    assert!(clone.read("src/new.ts").starts_with("import { logger } from \"./logger\";"));
}

fn the_first_night(forge: &Hosted) {
    follow("docs/nightly.md", forge);
    assert_eq!((forge.open_pulls().len(), forge.issues().len()), (1, 1));
}

#[test]
fn the_first_night_on_a_fake_github() {
    let fake = FakeGithub::start();
    the_first_night(&Hosted::on_fake(&fake));
}

#[test]
#[ignore = "needs Gitea: run it through .ci/with-gitea.sh"]
fn the_first_night_on_gitea() {
    the_first_night(&Hosted::on_gitea());
}
