//! The commands, rules and links that the manual and `--help` show, and the README's picture.
#![cfg(unix)]

use std::path::Path;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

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

/// The README and the pages in docs/, each as its path and its text.
pub(crate) fn pages() -> Vec<(String, String)> {
    let names = std::fs::read_dir(home().join("docs")).unwrap();
    let paths = names.map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    let paths = paths.filter(|path| path.ends_with(".md")).chain(["README.md".to_owned()]);
    paths.map(|path| (path.clone(), page(&path))).collect()
}

pub(crate) fn page(path: &str) -> String {
    std::fs::read_to_string(home().join(path)).unwrap()
}

/// Each fenced block, as its language and its text.
pub(crate) fn code_blocks(page: &str) -> Vec<(String, String)> {
    let (mut blocks, mut open) = (Vec::new(), None);
    for event in Parser::new(page) {
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))), _) => {
                open = Some((language.to_string(), String::new()));
            }
            (Event::Text(text), Some((_, code))) => code.push_str(&text),
            (Event::End(TagEnd::CodeBlock), _) => blocks.extend(open.take()),
            _ => {}
        }
    }
    blocks
}

fn commands_in(page: &str) -> Vec<String> {
    let mut commands = Vec::new();
    for (language, code) in code_blocks(page) {
        let lines = code.lines().filter_map(|line| match language.as_str() {
            "sh" => Some(line.trim()),
            "console" => line.strip_prefix("$ "),
            _ => None,
        });
        let own = lines.filter(|command| command.split(' ').next() == Some("goldsweep"));
        commands.extend(own.map(str::to_owned));
    }
    commands
}

#[test]
fn the_commands_of_each_page_run_in_order() {
    // These have tests of their own, which follow every step.
    let followed = ["tutorial", "gate", "code-scanning", "nightly", "writing-rules"];
    let mut count = 0;
    for (path, text) in pages() {
        if followed.iter().any(|name| path == format!("docs/{name}.md")) {
            continue;
        }
        let project = std::cell::LazyCell::new(sample);
        for command in commands_in(&text) {
            let run = shell(&project, &command);
            assert!(run.code < 2, "{path}: {command}\n{}", run.stderr);
            count += 1;
        }
    }
    assert!(count >= 10, "{count}");
}

#[test]
fn the_rules_on_each_page_load_and_pass_their_examples() {
    let (project, mut count) = (Project::new(), 0);
    for (path, text) in pages() {
        for (language, code) in code_blocks(&text) {
            if language == "toml" && code.starts_with("message = ") {
                count += 1;
                project.rule(&format!("{}-{count}", path.replace(['/', '.'], "-")), &code);
            }
        }
    }
    project.run(&["test"]).exits(0);
    assert!(count >= 10, "{count}");
}

fn links_in(page: &str) -> Vec<String> {
    let targets = Parser::new(page).filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => Some(dest_url),
        _ => None,
    });
    targets.filter(|target| !target.contains("://")).map(|target| target.to_string()).collect()
}

/// The anchor of each heading, as GitHub spells it.
fn anchors_in(page: &str) -> Vec<String> {
    let headings = Parser::new(page)
        .into_offset_iter()
        .filter(|(event, _)| matches!(event, Event::Start(Tag::Heading { .. })));
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    headings.map(|(_, range)| anchor(&page[range])).collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut dead = Vec::new();
    for (path, text) in pages() {
        let own = home().join(&path);
        for link in links_in(&text) {
            let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let target = if file.is_empty() { own.clone() } else { own.with_file_name(file) };
            let has_anchor = |text: String| anchors_in(&text).iter().any(|it| it == anchor);
            let is_alive = match anchor {
                "" => target.exists(),
                _ => std::fs::read_to_string(target).is_ok_and(has_anchor),
            };
            if !is_alive {
                dead.push(format!("{path}: {link}"));
            }
        }
    }
    assert!(dead.is_empty(), "{dead:#?}");
}

#[test]
fn the_readme_links_to_every_page() {
    let links = links_in(&page("README.md"));
    for (path, _) in pages() {
        assert!(path == "README.md" || links.contains(&path), "{path}");
    }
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
    project.write("goldsweep.toml", "select = ['no-console', 'ai/dead-path']");
    let run = Run::of(project.command().env("FORCE_COLOR", "1"));
    let picture =
        anstyle_svg::Term::new().render_svg(&format!("$ goldsweep\n{}", run.exits(1).stdout));
    assert_current("docs/output.svg", &picture);
}
