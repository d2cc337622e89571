//! What people see, and what pipes do to it.

use std::io::Read;
use std::process::Stdio;

use crate::project::{NO_CONSOLE, Project, Run};

fn with_code(code: &str) -> Project {
    let project = Project::new();
    project.rule(
        "r",
        &format!("rationale = 'It leaks.'{NO_CONSOLE}[repair]\nguidance = 'Use the logger.'"),
    );
    project.write("a.js", code);
    project
}

#[test]
fn a_finding_shows_its_excerpt_reason_and_repair() {
    let project = with_code("let a;\nconsole.log(a) // 😀");
    let run =
        project.run(&[]).exits(1).says("error[r]").says("a.js:2:1").says("console.log(a) // 😀");
    assert_eq!(run.says("Why: It leaks.").says("Repair: Use the logger.").stderr, "");
    project.run(&["--format", "compact"]).says("a.js:2:1: error[r] Log through the shared logger.");
}

#[test]
fn a_minified_line_is_cut_around_each_finding() {
    let filler = "var a=1;".repeat(20_000);
    let run = with_code(&format!("{filler}console.log(1);{filler}")).run(&[]).says("a.js:1:160001");
    assert!(
        run.stdout.contains("console.log(1)") && run.stdout.len() < 2000,
        "{}",
        run.stdout.len()
    );
}

#[test]
fn colour_obeys_no_color_and_scanned_text_cannot_drive_the_terminal() {
    let project = with_code("console.log('\u{1b}[2J')");
    let has_escapes = |variables: &[&str]| {
        Run::of(project.command().envs(variables.iter().map(|name| (name, "1"))))
            .stdout
            .contains('\u{1b}')
    };
    assert!(has_escapes(&["FORCE_COLOR"]));
    assert!(!has_escapes(&[]) && !has_escapes(&["FORCE_COLOR", "NO_COLOR"]));
}

#[test]
fn a_closed_pipe_changes_nothing() {
    let project = with_code(&"console.log(1);\n".repeat(3000));
    for format in ["terminal", "compact", "json", "sarif"] {
        let mut command = project.command();
        command.args(["--format", format]).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()), "{format}");
    }
}

#[test]
fn output_is_the_same_with_any_number_of_threads() {
    let project = with_code("");
    for number in 0..100 {
        project.write(format!("f{number}.js"), "console.log(1); console.log(1); (");
    }
    let [one, many] =
        ["1", "7"].map(|threads| project.check(&["--no-cache", "--threads", threads]));
    assert_eq!(one.findings().len(), 200);
    assert!(one.stdout == many.stdout);
}

#[test]
fn a_fingerprint_survives_moved_lines_and_tells_twins_apart() {
    let fingerprints = |code| {
        let json = with_code(code).check(&[]).json();
        [0, 1].map(|index| json["findings"][index]["fingerprint"].as_str().unwrap().to_owned())
    };
    let first = fingerprints("console.log(1); console.log(1)");
    assert_ne!(first[0], first[1]);
    assert_eq!(first, fingerprints("\n\nconsole.log( 1 );\r\nconsole\n  .log(1)"));
}
