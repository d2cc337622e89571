//! `goldsweep init`, without a terminal.

use crate::project::{Project, Run};

pub(crate) const SOURCE: &str =
    "--install-from=https://example.invalid/goldsweep@0123456789abcdef0123456789abcdef01234567";

fn legacy() -> Project {
    let project = Project::new();
    project.write("a.py", "breakpoint()\n").write("CLAUDE.md", "# Notes\n");
    project
}

#[test]
fn alone_it_writes_the_config_and_names_the_rest() {
    let project = legacy();
    project
        .run(&["init"])
        .exits(0)
        .says("python")
        .says("Claude Code")
        .says("goldsweep init --workflow");
    assert_eq!(project.git(&["ls-files", "--others"]), "CLAUDE.md\na.py\ngoldsweep.toml");
    project.run(&["check"]).exits(0);
    let settings = project.read("goldsweep.toml");
    let is_setting = |line: &str| line.contains(" = ") || line.contains("[rules");
    let lines = settings
        .lines()
        .map(|line| if is_setting(line) { line.trim_start_matches("# ") } else { line });
    project.write("goldsweep.toml", lines.collect::<Vec<_>>().join("\n")).run(&["check"]).exits(1);
}

#[test]
fn yes_leaves_a_green_gate_on_the_main_branch() {
    let project = legacy();
    project.commit("start");
    project.git(&["branch", "-m", "master"]);
    project.run(&["init", "--yes", "--hook", SOURCE]).exits(0).says("1 added");
    assert!(
        project
            .read("goldsweep.toml")
            .contains("\npacks = [\"docs\", \"garbage\", \"hygiene\", \"python\"]")
    );
    let workflow = project.read(".github/workflows/goldsweep.yml");
    assert!(
        workflow.contains("branches: [\"master\"]")
            && workflow.contains("GOLDSWEEP_COMMIT: \"0123456789")
    );
    assert!(project.read(".claude/settings.json").contains("goldsweep hook"));
    project.run(&["check", "--fail-on", "note"]).exits(0);
}

#[test]
fn it_overwrites_nothing() {
    let project = legacy();
    let files = [
        "goldsweep.toml",
        ".github/workflows/goldsweep.yml",
        ".claude/settings.json",
        ".goldsweep/baseline.jsonl",
    ];
    files.iter().for_each(|file| _ = project.write(file, "\n"));
    project
        .run(&["init", "--yes", "--hook", "--workflow"])
        .exits(0)
        .says("Add the hook to it yourself");
    assert_eq!(files.map(|file| project.read(file)), ["\n"; 4]);
}

#[test]
fn an_unknown_pack_writes_nothing() {
    let project = legacy();
    project.run(&["init", "--packs", "pyton"]).exits(2).says("Did you mean `python`?");
    assert!(!project.root().join("goldsweep.toml").exists());
}

#[test]
fn the_nightly_sweep_is_offered_and_added_only_when_named() {
    let (project, path) = (Project::new(), ".github/workflows/goldsweep-nightly.yml");
    project.run(&["init", "--yes"]).exits(0).says("goldsweep init --nightly");
    assert!(!project.root().join(path).exists());
    project.run(&["init", "--nightly", SOURCE]).exits(0);
    assert!(project.read(path).contains("goldsweep sweep --publish --from"));
}

#[test]
fn no_workflow_installs_from_a_guess() {
    let project = legacy();
    project.run(&["init", "--workflow"]).exits(2).says("--install-from URL@COMMIT");
    for source in ["https://a.invalid/g@main", "https://a.invalid/g@0123456", "goldsweep@0.1.0"] {
        project.run(&["init", "--workflow", "--install-from", source]).exits(2).says("full id");
    }
    assert_eq!(project.git(&["ls-files", "--others"]), "CLAUDE.md\na.py");
    project.run(&["init", "--yes"]).exits(0).says("init --workflow --install-from");
    assert!(!project.root().join(".github").exists());

    project.run(&["init", "--workflow", "--nightly", SOURCE]).exits(0);
    for name in ["goldsweep", "goldsweep-nightly"] {
        let text = project.read(&format!(".github/workflows/{name}.yml"));
        assert!(text.contains("GOLDSWEEP_URL: \"https://example.invalid/goldsweep\""), "{text}");
        let mut installs = text.lines().filter(|line| line.contains("cargo install"));
        assert!(installs.all(|line| line.contains("--git") && line.contains("--rev")));
        assert!(text.contains("actions: read"));
    }
}

#[test]
fn each_root_has_workflows_of_its_own() {
    let project = Project::new();
    let roots = ["web", "apps/api", "apps-api"];
    for root in roots.iter().chain(&roots) {
        project.write(format!("{root}/goldsweep.toml"), "");
        let mut command = project.command();
        command.current_dir(project.root().join(root));
        Run::of(command.args(["init", "--workflow", "--nightly", SOURCE])).exits(0);
    }
    let files = project.git(&["ls-files", "--others", ".github"]);
    let texts: Vec<_> = files.lines().map(|file| project.read(file)).collect();
    assert_eq!(texts.len(), 6, "{files}");
    for root in roots {
        let folder = format!("working-directory: \"{root}\"");
        assert_eq!(texts.iter().filter(|text| text.contains(&folder)).count(), 2, "{root}");
    }
    let groups = texts.iter().filter_map(|text| text.lines().find(|line| line.contains("group:")));
    assert_eq!(groups.collect::<std::collections::BTreeSet<_>>().len(), 3);
}

#[test]
fn a_second_run_switches_on_the_packs_that_the_first_left_off_unless_the_config_was_edited() {
    for (edit, is_on) in [("", true), ("# Ours.\n", false)] {
        let project = legacy();
        project.run(&["init"]).exits(0);
        project.write("goldsweep.toml", project.read("goldsweep.toml") + edit);
        project.run(&["init", "--yes"]).exits(0);
        let config = project.read("goldsweep.toml");
        assert_eq!(config.lines().any(|line| line.starts_with("packs =")), is_on, "{config}");
    }
}
