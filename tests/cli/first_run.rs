//! The first five minutes: how a run ends, what is grouped, and help with a slip.

use crate::project::{NO_CONSOLE, NO_OLD, Project, Run};

fn last_lines(run: &Run, count: usize) -> Vec<&str> {
    let lines: Vec<_> = run.stdout.lines().collect();
    lines[lines.len() - count..].to_vec()
}

/// The command that a bare run ends with.
#[track_caller]
fn next(project: &Project) -> String {
    let run = project.run(&[]);
    let rest = last_lines(&run, 1)[0].strip_prefix("Next: run `goldsweep ");
    rest.unwrap_or_else(|| panic!("{}", run.stdout)).split('`').next().unwrap().to_owned()
}

#[test]
fn a_bare_run_ends_with_what_was_checked() {
    let project = Project::new();
    project.rule("no-old", NO_OLD).write("goldsweep.toml", "select = ['no-old', 'ai/dead-link']");
    project.write("a.ts", "old(1);\nold(2);\n").write("AGENTS.md", "Run the tests.\n");
    project.git(&["init", "-q", "inner"]);
    let expected = [
        "Checked 2 files (1 of them agent guidance) with 2 rules. Skipped 1 nested repository.",
        "Found 2 errors.",
        "Next: run `goldsweep fix` to apply 2 safe repairs.",
    ];
    for _cold_and_warm in 0..2 {
        assert_eq!(last_lines(&project.run(&[]).exits(1), 3), expected);
    }
    let short = project.run(&["--format", "compact"]);
    assert_eq!(
        last_lines(&short, 1),
        ["2 errors (2 files, 2 rules; 1 nested repository skipped)."]
    );
    for part in [&["a.ts"][..], &["--select", "no-old"], &["--staged"], &["--no-baseline"]] {
        assert!(!project.run(part).stdout.contains("Next:"), "{part:?}");
    }
}

#[test]
fn the_next_command_follows_from_the_facts() {
    let project = Project::new();
    project.write("a.ts", "console.log(1);\n".repeat(21));
    assert_eq!(next(&project), "init");
    assert_eq!(next(project.write("goldsweep.toml", "")), "new ID");
    assert_eq!(next(project.write("AGENTS.md", "Run the tests.\n")), "audit");
    assert_eq!(next(project.rule("no-console", NO_CONSOLE)), "baseline");
    project.run(&["baseline"]).exits(0);
    assert_eq!(next(&project), "sweep");
    assert_eq!(next(project.write("b.ts", "console.log(2);\n")), "explain no-console");
    project.rule("no-old", &NO_OLD.replace("\"safe\"", "\"review\"")).write("c.ts", "old(1);\n");
    assert_eq!(next(&project), "fix --review --diff");
    assert_eq!(next(project.rule("no-old", NO_OLD)), "fix");
    project.write("goldsweep.toml", "[limits]\nmax_file_size = 100\n");
    assert!(!project.run(&[]).exits(2).stdout.contains("Next:"));
}

#[test]
fn repeats_are_grouped_and_all_shows_each() {
    let project = Project::new();
    project.rule("no-console", &format!("rationale = 'It leaks.'{NO_CONSOLE}"));
    project.rule("todo", "message = 'Do it.'\nseverity = 'warning'\ntext.regex = 'TODO'");
    for number in 0..30 {
        project.write(format!("f{number:02}.js"), format!("console.log({number}); // TODO\n"));
    }
    let run = project.run(&[]).exits(1).says("also: f01.js:1:1 console.log(1);");
    let run = run.says("and 10 more errors in 10 files; `--all` shows them");
    let run = run.says("and 22 more warnings in 22 files").says("Found 30 errors, 30 warnings.");
    for once in ["It leaks.", "Log through the shared logger.", "Do it."] {
        assert_eq!(run.stdout.matches(once).count(), 1, "{once}");
    }
    assert!(run.stdout.find("warning[todo]").unwrap() < run.stdout.find("error[no-c").unwrap());
    project.run(&["--fail-on", "warning"]).says("and 10 more warnings");

    let all = project.run(&["--all"]).exits(1).stdout;
    assert_eq!((all.matches("╭─[f").count(), all.matches("It leaks.").count()), (60, 1));
    assert_eq!(project.run(&["--format", "compact"]).stdout.lines().count(), 61);
}

#[test]
fn many_messages_of_one_rule_are_listed_without_excerpts() {
    let keys = "language = 'javascript'\nrule.pattern = 'old($A)'";
    let project = Project::with_matcher("Drop $A.", "syntax", keys);
    project.write("a.js", (0..25).map(|it| format!("old(v{it});\n")).collect::<String>());
    let run = project.run(&[]).exits(1).says("× Drop v19. a.js:20:1 old(v19);");
    assert_eq!(run.says("and 5 more errors in 1 file").stdout.matches("╭─[").count(), 1);
}

#[test]
fn a_place_keeps_the_evidence_that_is_its_own() {
    let project = Project::new();
    let allow = "// goldsweep: allow no-console until 2020-01-01 -- for now";
    project.rule("no-console", NO_CONSOLE).write("a.js", "console.log(1);\n");
    project.write("b.js", format!("console.log(2); {allow}\n"));
    project.run(&["--select", "no-console"]).says("also: b.js:1:1").says("expired on 2020-01-01");
}

#[test]
fn problems_come_last_and_short() {
    let project = Project::new();
    project.rule("no-console", NO_CONSOLE).write("goldsweep.toml", "limits.max_file_size = 99");
    (0..9).for_each(|it| _ = project.write(format!("f{it}.js"), "console.log(1); console.log(("));
    project.write("big.js", "a;".repeat(99));
    let run = project.run(&[]).exits(2);
    let starts = [
        "problem[syntax-error] f0.js",
        "problem[syntax-error] f1.js",
        "problem[syntax-error] and 7 more; `--all` shows them",
        "problem[too-large] big.js",
        "Checked ",
        "Found ",
    ];
    for (line, start) in last_lines(&run, 6).into_iter().zip(starts) {
        assert!(line.starts_with(start), "{}", run.stdout);
    }
    assert_eq!(project.run(&["--all"]).stdout.matches("problem[syntax-error]").count(), 9);
}

#[test]
fn a_slip_gets_a_suggestion() {
    let project = Project::new();
    project.write("goldsweep.toml", "").write("swap/a.txt", "");
    for (line, help) in [
        ("swep", "`swep` is not a command or a path help: Did you mean `goldsweep sweep`?"),
        ("--threads 1 reprot --write", "`goldsweep report`?"),
        ("--no-cache chekc", "`goldsweep check`?"),
        ("lint", "`goldsweep check`?"),
        ("base", "`goldsweep baseline`?"),
        ("frobnicate", "`goldsweep --help` lists the commands"),
        ("absent.ts", "cannot open absent.ts"),
        ("explain ai/dead-pth", "`ai/dead-path`?"),
        ("explain empty-cach", "`typescript/empty-catch`?"),
        ("--select typescript", "`typescript/*`?"),
        ("--select typscript/*", "`typescript/*`?"),
        ("init --packs pyton", "`python`?"),
    ] {
        project.run(&Vec::from_iter(line.split(' '))).exits(2).says(help);
    }
    project.run(&["swap"]).exits(0);
}

#[test]
fn init_shows_the_errors_that_it_accepts() {
    let project = Project::new();
    project.rule("no-console", NO_CONSOLE).write("goldsweep.toml", "");
    project.rule("todo", "message = 'Do it.'\nseverity = 'warning'\ntext.regex = 'TODO'");
    project.write("a.js", "console.log(1); // TODO\n".repeat(25));
    let run = project.run(&["init", "--yes"]).exits(0).says("checks pass in spite of 25 errors");
    let run = run.says("error[no-console] × Log through the shared logger. a.js:1:1");
    let run = run.says("5 more errors in 1 file; `goldsweep check --no-baseline --all` shows them");
    assert!(!run.says("25 errors, 25 warnings").says("50 added").stdout.contains("Do it."));
    project.run(&["check", "--no-baseline", "--all"]).exits(1).says("a.js:25:1");
}

#[test]
fn an_audit_does_not_keep_a_rule_that_fails_its_own_example() {
    let project = Project::new();
    project.rule("no-old", NO_OLD).write("a.ts", "fine();\n");
    project.run(&["audit"]).exits(0).says("no-old keep");
    for (right, wrong) in [("[\"old(1)\"]", "[\"older(1)\"]"), ("[\"fresh(1)\"]", "[\"old(2)\"]")] {
        project.rule("no-old", &NO_OLD.replace(right, wrong));
        project.run(&["audit"]).exits(0).says("no-old failing It fails 1 of its own examples.");
        let json = project.run(&["audit", "--format", "json"]).json();
        assert_eq!(json["rules"][0]["verdict"], "failing");
    }
}

/// On a pseudo-terminal, which util-linux's `script` provides.
#[cfg(target_os = "linux")]
mod on_a_terminal {
    use super::{NO_CONSOLE, NO_OLD, Project, Run};

    fn screen(project: &Project, line: &str, typed: &str) -> String {
        let script = "printf \"$1\" | script -qec \"stty cols 100 rows 30; $0\" /dev/null";
        let mut command = project.program("sh");
        command.env("TERM", "xterm").env("G", env!("CARGO_BIN_EXE_goldsweep"));
        Run::of(command.args(["-c", script, line, typed])).exits(0).stdout
    }

    #[test]
    fn long_work_shows_progress_but_not_in_a_pipe_or_a_hook() {
        let project = Project::new();
        project.rule("no-old", NO_OLD).write("a.ts", "old(1);\n");
        project.write("goldsweep.toml", "sweep.verify = ['sleep 1']").commit("start");
        let spinner = regex::Regex::new(r"[\u{2800}-\u{28ff}] +\d+s verifying no-old").unwrap();
        let shown = screen(&project, "$G sweep --run-commands", "");
        assert!(spinner.is_match(&shown), "{shown}");
        for line in ["$G sweep --run-commands 2>&1 | cat", "PRE_COMMIT=1 $G sweep --run-commands"] {
            let shown = screen(&project, line, "");
            assert!(shown.contains("verified") && !shown.contains('\u{1b}'), "{shown}");
        }
    }

    #[test]
    fn init_asks_for_the_baseline_after_it_has_shown_the_errors() {
        let project = Project::plain();
        project.rule("no-console", NO_CONSOLE).write("goldsweep.toml", "");
        let shown = screen(project.write("a.js", "console.log(1);\n"), "$G init", "n\\nn\\nn\\n");
        assert!(shown.find("a.js:1:1").unwrap() < shown.find("as a baseline? [Y/n]").unwrap());
        assert!(!project.root().join(".goldsweep/baseline.jsonl").exists());
    }
}
