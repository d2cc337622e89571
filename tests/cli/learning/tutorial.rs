//! Runs the commands of docs/tutorial.md, and compares what they print with the page.
#![cfg(unix)]

use std::path::Path;

use crate::project::{Project, Run};

const PAGE: &str = include_str!("../../../docs/tutorial.md");
const END_OF_BLOCK: &str = "--- end of block ---";

/// Each `sh` block, with the `text` block that follows it; without one it must print nothing.
fn steps(page: &str) -> Vec<(&str, &str)> {
    let mut steps: Vec<(&str, &str)> = Vec::new();
    for block in page.split("\n```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("sh", commands) => steps.push((commands, "")),
            ("text", output) => steps.last_mut().unwrap().1 = output,
            (other, _) => panic!("a `{other}` block would go untested"),
        }
    }
    steps
}

/// `…` stands for any text in a line, and alone on its line for any lines.
fn fits(expected: &str, printed: &str) -> bool {
    let line = |line: &str| match line {
        "…" => "(?s:.*)".to_owned(),
        _ => regex::escape(line).replace('…', ".*") + "\n",
    };
    let pattern: String = expected.lines().map(line).collect();
    regex::Regex::new(&format!("^{pattern}$")).unwrap().is_match(printed)
}

fn follow(page: &str) {
    let (project, steps) = (Project::plain(), steps(page));
    let script: String =
        steps.iter().map(|(commands, _)| format!("{commands}\necho '{END_OF_BLOCK}'\n")).collect();
    let binary = Path::new(env!("CARGO_BIN_EXE_goldsweep")).parent().unwrap();
    let path = format!("{}:{}", binary.display(), std::env::var("PATH").unwrap());
    let run = Run::of(
        project.program("sh").env("PATH", path).args(["-ec", &format!("exec 2>&1\n{script}")]),
    )
    .exits(0);
    let outputs: Vec<_> = run.stdout.split_terminator(&format!("{END_OF_BLOCK}\n")).collect();
    assert_eq!(outputs.len(), steps.len());
    for ((commands, expected), printed) in steps.into_iter().zip(outputs) {
        assert!(
            fits(expected, printed),
            "{commands}\n\nprinted:\n{printed}\nand the page has:\n{expected}"
        );
    }
}

#[test]
fn the_tutorial_works_up_to_the_linter() {
    follow(PAGE.split_once("\n## 7.").unwrap().0);
}

#[test]
#[ignore = "needs ruff"]
fn the_tutorial_lives_a_whole_life_with_ruff() {
    follow(PAGE);
}
