//! The skill that `init --agents` installs: what it tells an agent to run and to write must work.
#![cfg(unix)]

use crate::manual::shell;
use crate::project::{NONE, Project};

const SKILL: &str = ".claude/skills/goldsweep/SKILL.md";

/// A repository with a ban in its guidance, whose last commit is a correction.
fn project() -> Project {
    let project = Project::new();
    project.write("CLAUDE.md", "# Notes\n\n- Never use `requests.get`.\n");
    project.write("requirements.txt", "requests\n");
    project.write("app/load.py", "import requests\n\nrequests.get(url)\n");
    project
        .write("package.json", "{\"name\": \"shop\"}\n")
        .write("src/pay.ts", "console.log(card);\n");
    project.run(&["init", "--agents", "--packs"]).exits(0);
    for (call, message) in
        [("fetchJson", "Load the data"), ("api.get", "Use api.get instead of fetchJson")]
    {
        for name in ["cart", "order"] {
            project.write(format!("src/{name}.ts"), format!("{call}(\"/{name}\");\n"));
        }
        project.commit(message);
    }
    project
}

fn blocks(skill: &str, language: &str) -> Vec<String> {
    let fenced = skill.split("\n```").skip(1).step_by(2);
    let parts = fenced.map(|block| block.split_once('\n').unwrap());
    let parts =
        parts.inspect(|(kind, _)| assert!(["sh", "toml"].contains(kind), "untested: {kind}"));
    parts.filter(|(kind, _)| *kind == language).map(|(_, code)| format!("{code}\n")).collect()
}

#[test]
fn its_commands_run_in_order_and_end_in_a_rule_that_holds() {
    let project = project();
    for block in blocks(&project.read(SKILL), "sh") {
        // An audit with findings may fail.
        let run = shell(
            &project,
            &format!("set -e\n{}", block.replace("audit\n", "audit || [ $? = 1 ]\n")),
        );
        assert_eq!(run.code, 0, "{block}\n{}\n{}", run.stdout, run.stderr);
        if block.contains("--guidance") {
            run.says("gc/unenforced").says(".goldsweep/drafts/");
        }
    }
    project.write("src/new.js", "console.info()\n");
    assert_eq!(
        project.check(&["--select", "no-console"]).exits(1).findings(),
        ["src/new.js:1:1 no-console"]
    );
}

#[test]
fn it_has_a_working_rule_for_each_matcher() {
    let project = project();
    let rules = blocks(&project.read(SKILL), "toml");
    let tables: Vec<toml::Table> = rules.iter().map(|rule| rule.parse().unwrap()).collect();
    let kinds = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/cookbook")).unwrap();
    let kinds = kinds.map(Result::unwrap).filter(|entry| entry.path().is_dir());
    for kind in
        kinds.map(|entry| entry.file_name().into_string().unwrap()).chain(["symbol".to_owned()])
    {
        assert!(tables.iter().any(|rule| rule.contains_key(&kind)), "no [{kind}]");
    }
    for (index, rule) in rules.iter().enumerate() {
        project.rule(&format!("r{index}"), rule);
    }
    let run = project.run(&["test"]).exits(0).says(&format!("{} rules,", rules.len()));
    assert!(!run.stdout.contains("No examples"), "{}", run.stdout);
}

#[test]
fn it_passes_every_built_in_check() {
    let project = project();
    for args in [&["check"][..], &["check", "--select", "ai/*,gc/*,docs/*,hygiene/*"], &["audit"]] {
        let run = project.run(&[args, &["--format", "json"]].concat());
        let mut said = [run.findings(), run.problems()].concat();
        said.retain(|it| it.contains(".claude/"));
        assert_eq!(said, NONE, "{args:?}: {:?}", run.messages());
    }
}
