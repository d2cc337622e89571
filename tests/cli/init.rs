//! `goldsweep init`, without a terminal.

use crate::project::Project;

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
    project.run(&["init", "--yes", "--hook"]).exits(0).says("1 added");
    assert!(project.read("goldsweep.toml").contains("\npacks = [\"hygiene\", \"python\"]"));
    let workflow = project.read(".github/workflows/goldsweep.yml");
    assert!(
        workflow.contains("branches: [\"master\"]") && workflow.contains(env!("CARGO_PKG_VERSION"))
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
    project.run(&["init", "--nightly"]).exits(0);
    assert!(project.read(path).contains("goldsweep sweep --publish --from"));
}
