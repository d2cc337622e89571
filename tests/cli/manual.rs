//! The commands that the manual and `--help` show, and the README's picture.
#![cfg(unix)]

use std::path::Path;

use crate::project::{NO_OLD, Project, Run, assert_current};

fn home() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Runs a line of shell, with the binary under test as `goldsweep`.
pub(crate) fn shell(project: &Project, line: &str) -> Run {
    let script = format!("goldsweep() {{ \"$0\" \"$@\"; }}\n{line}");
    Run::of(project.program("sh").args(["-c", &script, env!("CARGO_BIN_EXE_goldsweep")]))
}

/// The sample shop, with what the manual's commands name.
fn sample() -> Project {
    let project = Project::new();
    project.copy_in(&home().join("fixtures/shop")).remove("goldsweep.toml");
    project.rule(
        "no-print",
        "message = 'm'\n[syntax]\nlanguage = 'python'\nrule.pattern = 'print($A)'",
    );
    project.write("sgconfig.yml", "ruleDirs: [old-rules]\n");
    project.write(
        "old-rules/a.yml",
        "id: no-eval\nlanguage: typescript\nmessage: m\nrule: {pattern: eval($A)}\n",
    );
    project.rule("no-old", NO_OLD).write("src/refund.ts", "old(1);\n".repeat(40)).commit("start");
    project.write("src/refund.ts", "fresh(1);\n".repeat(40)).commit("Call fresh");
    project
}

fn commands_in(page: &str) -> Vec<&str> {
    let (mut language, mut commands) = (None, Vec::new());
    for line in page.lines().map(str::trim) {
        match (line.strip_prefix("```"), language) {
            (Some(opened), None) => language = Some(opened),
            (Some(_), Some(_)) => language = None,
            (None, Some("sh")) => commands.push(line),
            (None, Some("console")) => commands.extend(line.strip_prefix("$ ")),
            _ => {}
        }
    }
    commands.retain(|command| command.split(' ').next() == Some("goldsweep"));
    commands
}

#[test]
fn the_commands_of_each_page_run_in_order() {
    let pages = std::fs::read_dir(home().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    // The tutorial has a test of its own, which also checks what it prints.
    let pages = pages.filter(|page| {
        page.extension().is_some_and(|extension| extension == "md")
            && !page.ends_with("tutorial.md")
    });
    let mut count = 0;
    for page in pages.chain([home().join("README.md")]) {
        let (text, project) =
            (std::fs::read_to_string(&page).unwrap(), std::cell::LazyCell::new(sample));
        for command in commands_in(&text) {
            let run = shell(&project, command);
            assert!(run.code < 2, "{}: {command}\n{}", page.display(), run.stderr);
            count += 1;
        }
    }
    assert!(count >= 10, "{count}");
}

/// Each command's words, such as `feedback pull`, with its `--help`.
pub(crate) fn all_help() -> Vec<(String, String)> {
    let (project, mut pending, mut all) = (Project::plain(), vec![String::new()], Vec::new());
    while let Some(command) = pending.pop() {
        let help = shell(&project, &format!("goldsweep {command} --help")).exits(0).stdout;
        let listed = help
            .lines()
            .skip_while(|line| *line != "Commands:")
            .skip(1)
            .take_while(|line| !line.is_empty());
        let names = listed
            .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
            .filter(|name| !["", "help"].contains(name));
        pending.extend(names.map(|name| format!("{command} {name}").trim().to_owned()));
        all.push((command, help));
    }
    all.sort();
    all
}

#[test]
fn every_help_has_an_example_whose_flags_exist() {
    let all = all_help();
    for (command, help) in &all {
        let (_, examples) =
            help.rsplit_once("\nExample").unwrap_or_else(|| panic!("`{command}` has no example"));
        assert!(examples.contains(format!("goldsweep {command}").trim()), "{command}");
        for flag in examples
            .lines()
            .filter(|line| line.contains("goldsweep"))
            .flat_map(str::split_whitespace)
            .filter(|word| word.starts_with("--"))
        {
            let mut own = all.iter().filter(|page| page.0.starts_with(command.as_str()));
            assert!(
                own.any(|(_, help)| help
                    .rsplit_once("\nExample")
                    .is_some_and(|it| it.0.contains(flag))),
                "{command} {flag}"
            );
        }
    }
}

#[test]
fn the_picture_is_real_output() {
    let project = Project::new();
    project.copy_in(&home().join("fixtures/shop")).remove("AGENTS.md").remove("goldsweep.toml");
    project.write(
        "src/check out.ts",
        "export function pay(cart: Cart) {\n  console.log(cart.total);\n}\n",
    );
    project
        .write("src/routes.ts", "export const routes = [];\n")
        .write("AGENTS.md", "Routes are in `src/routes.ts`.\n");
    let commit = |message| {
        project.git(&["add", "-A"]);
        let dates =
            ["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"].map(|name| (name, "2026-03-02T10:00:00Z"));
        Run::of(project.program("git").args(["commit", "-qm", message]).envs(dates)).exits(0);
    };
    std::fs::rename(project.root().join("src/check out.ts"), project.root().join("src/cart.ts"))
        .unwrap();
    commit("Start");
    project.write("src/api/routes.ts", project.read("src/routes.ts")).remove("src/routes.ts");
    commit("Move the routes");
    let run = Run::of(
        project.command().args(["--select", "no-console,ai/dead-path"]).env("FORCE_COLOR", "1"),
    );
    let picture =
        anstyle_svg::Term::new().render_svg(&format!("$ goldsweep\n{}", run.exits(1).stdout));
    assert_current("docs/output.svg", &picture);
}
